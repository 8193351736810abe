#include "vm/objects/bulk.h"

#include "vm/threads/poll.h"

/* It lies in a frame that is scanned, and so keeps its objects alive. */
typedef struct job {
    void *destination;
    const void *source;
    size_t size;
    uint8_t value;
} job;

static void move(void *argument)
{
    const job *self = argument;
    memmove(self->destination, self->source, self->size);
}

static void fill(void *argument)
{
    const job *self = argument;
    memset(self->destination, self->value, self->size);
}

void obj_move_many_bytes(void *destination, const void *source, size_t size)
{
    gc_run_outside(move, &(job){destination, source, size, 0});
}

void obj_fill_many_bytes(void *destination, uint8_t value, size_t size)
{
    gc_run_outside(fill, &(job){destination, NULL, size, value});
}

void obj_move_many_references(void *destination, const void *source, size_t size)
{
    bool goes_forward = (uintptr_t)destination - (uintptr_t)source >= size;
    for (size_t done = 0; done < size; done += OBJ_LONGEST_AT_ONCE) {
        size_t piece = BASE_MIN(size - done, (size_t)OBJ_LONGEST_AT_ONCE);
        size_t start = goes_forward ? done : size - done - piece;
        gc_move((uint8_t *)destination + start, (const uint8_t *)source + start, piece);
        vm_safe_point();
    }
    gc_keep_alive(destination);
    gc_keep_alive(source);
}
