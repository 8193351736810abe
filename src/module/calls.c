/* What a module's code calls in the runtime. Like the interpreter's slow paths, it all leaves errno alone
 * when it binds, since a P/Invoke's caller may be about to ask for that. */
#include "interpreter/interpreter.h"
#include "module/internal.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/objects/object.h"
#include "vm/threads/poll.h"
#include "vm/types/initializer.h"

static BASE_COLD void unwind_from(module_frame *frame)
{
    vm_exception_search(frame->thread);
    frame->site = MODULE_THREW;
}

/* ---- Calls ---- */

/* Gives the method that a call is for, and its binding or NULL. Returns NULL if it throws. */
static vm_method *bind_target(module_word target, const module_binding **binding)
{
    vm_method *method = (vm_method *)target;
    if (target & 1) {
        *binding = module_bind_cells((module_word *)(target - 1));
        return *binding ? (*binding)->method : NULL;
    }
    if (!vm_assembly_initialize(method->module->assembly)) return NULL;
    *binding = module_bind_method(method);
    return method;
}

/* From now on, the caller's body goes straight to the method's. */
static void fill_code_cells(const module_frame *caller, const vm_method *method)
{
    if (caller == &((const module_activation *)caller->thread->activation)->base) return;
    const module_binding *binding = module_binding_of(caller->cells);
    module_list symbols = module_list_at(binding->module, binding->body->symbols);
    module_word *cells = caller->cells + MODULE_FIRST_SYMBOL_CELL;
    for (uint32_t i = 1; i < symbols.count; i++) {
        if (symbols.items[i] & MODULE_LAZY_CELL || BASE_LOAD_RELAXED(&cells[i - 1]) != (module_word)method)
            continue;
        if (MODULE_RECORD(binding->module, module_symbol_record, symbols, symbols.items[i] >> 1)->kind ==
            MODULE_SYMBOL_CODE)
            BASE_STORE_RELEASE(&cells[i], (module_word)method->native_code);
    }
}

/* For a method that has not run yet, or whose body has refused the call. */
static BASE_NOINLINE void call_slowly(const module_frame *caller, module_word target, vm_slot *slots,
                                      size_t count)
{
    vm_thread *thread = caller->thread;
    int saved_errno = base_thread_get_errno();
    const module_binding *binding;
    vm_method *method = bind_target(target, &binding);
    if (!method || !vm_assembly_initialize(method->module->assembly)) return;
    base_thread_set_errno(saved_errno);
    if (binding && module_binding_is_usable(binding) && BASE_LOAD_ACQUIRE(&method->native_code)) {
        fill_code_cells(caller, method);
        module_binding_thunk(binding)(thread, method, slots);
        return;
    }
    if (binding) module_retire_entry(binding);
    interp_execute(thread, method, slots, count, slots);
}

/* The method, if it is known to be interpreted, and its entry no longer leads to a native body. */
static vm_method *interpreted_target(module_word target)
{
    vm_method *method = (vm_method *)target;
    const void *native_entry = NULL;
    const module_word *cells =
        target & 1 ? (module_word *)(target - 1) : BASE_LOAD_ACQUIRE(&method->native_cells);
    if (cells) {
        if (BASE_LOAD_ACQUIRE(&cells[MODULE_CELL_STATE]) != MODULE_UNUSABLE) return NULL;
        method = module_binding_of(cells)->method;
        native_entry = BASE_LOAD_ACQUIRE(&module_binding_of(cells)->entry);
    }
    const void *entry = BASE_LOAD_RELAXED(&method->entry);
    return entry != vm_hooks.first_entry && entry != native_entry ? method : NULL;
}

static void call(module_frame *caller, module_word target, vm_slot *slots, size_t count)
{
    vm_thread *thread = caller->thread;
    module_frame_expose(caller);
    if (BASE_LOAD_RELAXED(&module_crossing_watcher)) module_count_call_out(caller);
    vm_method *method = interpreted_target(target);
    if (BASE_LIKELY(method))
        interp_execute(thread, method, slots, count, slots);
    else
        call_slowly(caller, target, slots, count);
    if (BASE_UNLIKELY(caller->thread->exception)) unwind_from(caller);
}

/* ---- Requests ---- */

static void *resolve_cell(const module_frame *frame, size_t cell)
{
    module_word known = BASE_LOAD_ACQUIRE(&frame->cells[cell]);
    if (known) return (void *)known;
    const module_binding *binding = module_binding_of(frame->cells);
    uint32_t symbol =
        module_list_at(binding->module, binding->body->symbols).items[cell - MODULE_FIRST_SYMBOL_CELL] >> 1;
    int saved_errno = base_thread_get_errno();
    base_error error;
    void *value = module_resolve_for(binding, symbol, &error);
    if (!value) {
        vm_throw_error(&error);
        return NULL;
    }
    bool is_final = true;
    if (MODULE_RECORD(binding->module, module_symbol_record, symbols, symbol)->kind ==
        MODULE_SYMBOL_INITIALIZED)
        is_final = vm_class_initialize(value) && BASE_LOAD_ACQUIRE(&((vm_class *)value)->initialized);
    if (is_final) BASE_STORE_RELEASE(&frame->cells[cell], (module_word)value);
    base_thread_set_errno(saved_errno);
    return value;
}

static void throw_overflow(vm_thread *thread)
{
    vm_thread_open_reserve(thread);
    vm_throw_fault(VM_FAULT_STACK_OVERFLOW);
    vm_thread_close_reserve(thread);
}

/* A loop that allocates each time round has no other poll. */
static bool poll_before_allocating(vm_thread *thread)
{
    return !vm_poll_is_requested(thread) || vm_poll(thread);
}

static void *serve(const module_frame *frame, unsigned request, void *first, void *second)
{
    switch (request) {
    case MODULE_RESOLVE: return resolve_cell(frame, (uintptr_t)first);
    case MODULE_NEW: return poll_before_allocating(frame->thread) ? obj_new(first) : NULL;
    case MODULE_NEW_VECTOR:
        return poll_before_allocating(frame->thread) ? obj_vector_new(first, (int64_t)second) : NULL;
    case MODULE_CAST: return second && obj_check_cast(second, first) ? second : NULL;
    case MODULE_IS_INSTANCE: return second && obj_is_instance(second, first) ? second : NULL;
    case MODULE_UNBOX: return obj_unbox(second, first);
    case MODULE_THREAD_STATIC: return vm_thread_static_address(first);
    case MODULE_DISPATCH: {
        vm_method *declared = resolve_cell(frame, (uintptr_t)first);
        return declared ? obj_dispatch(second, declared) : NULL;
    }
    case MODULE_CHECK_STORE: return second && obj_array_check_store(first, second) ? second : NULL;
    case MODULE_THROW: vm_throw(first); break;
    case MODULE_RETHROW: vm_rethrow(first); break;
    case MODULE_SEARCH: break;
    case MODULE_JUDGE: module_judge_again(module_binding_of(frame->cells)); break;
    case MODULE_POLL:
        if ((uintptr_t)frame < (uintptr_t)frame->thread->native_stack_limit)
            throw_overflow(frame->thread);
        else
            vm_poll(frame->thread);
        break;
    case VM_FAULT_STACK_OVERFLOW: throw_overflow(frame->thread); break;
    default: vm_throw_fault((vm_fault)request);
    }
    return NULL;
}

static module_word assist(module_frame *frame, uint32_t request, module_word first, module_word second)
{
    if (request & MODULE_UNLESS_THROWN && frame->site == MODULE_THREW) return 0;
    frame->site = (int32_t)(request >> MODULE_REQUEST_BITS);
    module_frame_expose(frame);
    unsigned kind = request & (MODULE_UNLESS_THROWN - 1);
    if (kind >= MODULE_RESOLVE && kind <= MODULE_THREAD_STATIC && module_count_detour(frame->cells))
        module_judge_again(module_binding_of(frame->cells));
    void *result = serve(frame, kind, (void *)first, (void *)second);
    if (frame->thread->exception) unwind_from(frame);
    return (module_word)result;
}

const module_runtime module_runtime_table = {{module_next_frame, module_find_handler},
                                             call,
                                             assist,
                                             gc_barrier,
                                             gc_move,
                                             module_cache_call,
                                             module_cache_cast};
