/* Spill slots. Values share one if the blocks in which they are live lie apart in the function's order. */
#include "jit/allocate/allocator.h"

#include <stdlib.h>

typedef struct tenant {
    uint32_t first_rank, last_rank;
    uint32_t size, offset;
    jit_register value;
} tenant;

static int compare_tenants(const void *first, const void *second)
{
    const tenant *a = first, *b = second;
    if (a->size != b->size) return a->size > b->size ? -1 : 1;
    return a->first_rank != b->first_rank ? (a->first_rank > b->first_rank ? 1 : -1) : a->value - b->value;
}

void jit_assign_slots(jit_allocator *self)
{
    jit_function *function = self->function;
    BASE_VECTOR(tenant) tenants = {0}, slots = {0};
    for (uint32_t value = JIT_FIRST_VIRTUAL; value < function->virtuals.count; value++) {
        const jit_value_facts *facts = &self->values[value];
        jit_virtual *virtual = &function->virtuals.items[value];
        if (!facts->has_slot && !virtual->is_read_after_throw) continue;
        virtual->is_stored_when_set |= facts->spills > facts->assignments;
        bool is_anywhere = virtual->is_read_after_throw;
        BASE_PUSH(self->arena, tenants,
                  (tenant){is_anywhere ? 0 : facts->first_rank, is_anywhere ? UINT32_MAX : facts->last_rank,
                           virtual->type == JIT_VECTOR ? 16 : 8, 0, (jit_register)value});
    }
    if (tenants.count) qsort(tenants.items, tenants.count, sizeof(tenant), compare_tenants);
    for (tenant *next = tenants.items; next && next < tenants.items + tenants.count; next++) {
        uint32_t index = 0;
        while (index < slots.count &&
               (slots.items[index].size != next->size || slots.items[index].last_rank >= next->first_rank))
            index++;
        if (index == slots.count) {
            BASE_PUSH(self->arena, slots, (tenant){.size = next->size, .offset = function->spills_size});
            function->spills_size += next->size;
        }
        slots.items[index].last_rank = next->last_rank;
        function->virtuals.items[next->value].slot = slots.items[index].offset;
    }
}
