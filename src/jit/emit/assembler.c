#include "jit/target.h"

enum {
    CONSTANTS_ALIGNMENT = 16
};

void jit_assembler_start(jit_assembler *self)
{
    self->earlier_labels = self->labels;
    self->earlier_jumps = self->jumps;
    self->labels = self->jumps = (jit_positions){0};
    self->bytes.count = self->fixups.count = 0;
    while (self->labels.count < self->function->block_count)
        jit_label_new(self);
    self->constants = jit_label_new(self);
}

void jit_assembler_finish(jit_assembler *self)
{
    jit_function *function = self->function;
    function->target->pad(self, -self->bytes.count % CONSTANTS_ALIGNMENT);
    jit_label_here(self, self->constants);
    for (uint32_t i = 0; i < function->constants.count; i++)
        jit_put(self, function->constants.items[i], 1);
    for (uint32_t i = 0; i < self->fixups.count; i++) {
        const jit_fixup *fixup = &self->fixups.items[i];
        BASE_ASSERT(self->labels.items[fixup->label] != UINT32_MAX);
        int64_t distance = (int64_t)self->labels.items[fixup->label] + fixup->addend - fixup->position;
        if (!function->target->resolve(self->bytes.items + fixup->position, fixup->kind, distance))
            function->refusal = "it is too large";
    }
}

jit_label jit_label_new(jit_assembler *self)
{
    BASE_PUSH(self->function->arena, self->labels, UINT32_MAX);
    return self->labels.count - 1;
}

void jit_label_here(jit_assembler *self, jit_label label)
{
    self->labels.items[label] = self->bytes.count;
}

void jit_put(jit_assembler *self, uint64_t little_endian, unsigned size)
{
    BASE_RESERVE(self->function->arena, self->bytes, (size_t)self->bytes.count + size);
    for (; size; size--, little_endian >>= 8)
        self->bytes.items[self->bytes.count++] = (uint8_t)little_endian;
}

void jit_refer(jit_assembler *self, unsigned kind, jit_label label, int32_t addend)
{
    BASE_PUSH(self->function->arena, self->fixups,
              (jit_fixup){self->bytes.count, label, addend, (uint8_t)kind});
}

uint32_t jit_note_jump(jit_assembler *self, jit_label label)
{
    uint32_t number = self->jumps.count;
    BASE_PUSH(self->function->arena, self->jumps, self->bytes.count);
    if (!self->earlier_labels.count) return UINT32_MAX;
    uint32_t from = self->earlier_jumps.items[number], to = self->earlier_labels.items[label];
    return from < to ? to - from : from - to;
}
