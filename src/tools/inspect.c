#include "tools/inspect.h"

#include "compiler/build.h"
#include "vm/exceptions/exception.h"

static bool visit_in(base_arena *arena, vm_method *method, tools_function_visitor *visit, void *context,
                     base_error *error)
{
    jmp_buf out_of_memory;
    arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    return visit(ir_function_new(arena, method), context, error);
}

bool tools_with_function(vm_method *method, tools_function_visitor *visit, void *context, base_error *error)
{
    base_arena arena = {0};
    bool succeeded = visit_in(&arena, method, visit, context, error);
    base_arena_free(&arena);
    return succeeded;
}

const char *tools_explain(base_error *error)
{
    obj_object *exception = vm_exception_take();
    if (exception) {
        base_text text = {0};
        vm_exception_print(&text, exception);
        base_fail(error, error->kind, "%s", base_text_string(&text));
        base_text_free(&text);
    }
    return error->message;
}
