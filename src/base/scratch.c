#include "base/scratch.h"

#include "base/memory.h"

static BASE_NOINLINE bool work_or_run_out(base_arena *arena, base_scratch_work *work, void *context,
                                          base_error *error)
{
    jmp_buf out_of_memory;
    arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    return work(arena, context, error);
}

bool base_with_scratch(base_scratch_work *work, void *context, base_error *error)
{
    base_arena arena = {0};
    bool succeeded = work_or_run_out(&arena, work, context, error);
    base_arena_free(&arena);
    return succeeded;
}

const char *base_scratch_keep(base_arena *arena, char *string)
{
    jmp_buf *on_failure = arena->on_failure;
    arena->on_failure = NULL;
    const char *kept = string ? base_arena_copy_string(arena, string) : NULL;
    arena->on_failure = on_failure;
    base_free(string);
    if (!kept) longjmp(*on_failure, 1);
    return kept;
}
