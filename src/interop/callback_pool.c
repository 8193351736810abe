/* Handing out entry points. Those of dead delegates and contexts are taken back only when the pool runs dry,
 * so that a call through a stale pointer is most likely reported rather than sent to another delegate. */
#include "interop/callback.h"

#include "interop/cache.h"
#include "interop/interop.h"
#include "vm/exceptions/exception.h"
#include "vm/types/dispatch.h"
#include "vm/types/name.h"

interop_callback interop_callbacks[INTEROP_ENTRY_POINT_COUNT];

static base_mutex lock = BASE_MUTEX_INIT;
static base_map by_delegate;
static uint32_t next_to_try;

static void *entry_point_of(const interop_callback *callback)
{
    return (void *)interop_entry_points[callback - interop_callbacks];
}

static void release(interop_callback *callback)
{
    if (base_map_get(&by_delegate, callback->delegate) == callback)
        base_map_remove(&by_delegate, callback->delegate);
    gc_handle_free(callback->holder);
    *callback = (interop_callback){0};
}

/* Goes once round the pool, under the lock. */
static interop_callback *find_free(void)
{
    BASE_ASSERT(base_mutex_is_held(&lock));
    for (uint32_t tried = 0; tried < INTEROP_ENTRY_POINT_COUNT; tried++) {
        interop_callback *callback = &interop_callbacks[next_to_try++ % INTEROP_ENTRY_POINT_COUNT];
        if (callback->holder && gc_handle_is_dead(callback->holder)) release(callback);
        if (!callback->method) return callback;
    }
    return NULL;
}

/* Under the lock. An address may have belonged to an earlier delegate. */
static interop_callback *find_existing(const obj_delegate *delegate)
{
    BASE_ASSERT(base_mutex_is_held(&lock));
    interop_callback *callback = delegate ? base_map_get(&by_delegate, (uintptr_t)delegate) : NULL;
    return callback && gc_handle_peek(callback->holder) == delegate ? callback : NULL;
}

static interop_callback *try_claim(const interop_callback *wanted, bool *is_full)
{
    base_mutex_lock(&lock);
    interop_callback *callback = find_existing((const obj_delegate *)wanted->delegate);
    if (!callback) {
        callback = find_free();
        *is_full = !callback;
        if (callback && wanted->delegate && !base_map_put(&by_delegate, wanted->delegate, callback))
            callback = NULL;
        if (callback) *callback = *wanted;
    }
    base_mutex_unlock(&lock);
    return callback;
}

/* `delegate` is NULL for a static method. */
static interop_callback *claim(vm_method *method, obj_delegate *delegate, base_error *error)
{
    interop_callback wanted = {interop_plan_callback(method, error), method, NULL, (uintptr_t)delegate};
    if (!wanted.plan) return NULL;
    obj_object *holder = delegate ? &delegate->header : method->context->owner;
    if (holder && !(wanted.holder = gc_handle_new(GC_HANDLE_WEAK_TRACKING, holder))) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    bool is_full = false;
    interop_callback *callback = try_claim(&wanted, &is_full);
    if (is_full) {
        gc_collect();
        callback = try_claim(&wanted, &is_full);
    }
    if (!callback || callback->holder != wanted.holder) gc_handle_free(wanted.holder);
    if (!callback && !is_full) base_fail_out_of_memory(error);
    if (!callback && is_full)
        base_fail(error, BASE_ERROR_INVALID_OPERATION,
                  "There is no C function pointer left for %s: all %d belong to live delegates or methods, "
                  "or collection is held off.",
                  vm_method_name(method).text, INTEROP_ENTRY_POINT_COUNT);
    return callback;
}

static void *new_method_entry_point(vm_method *method, base_error *error)
{
    if (!vm_method_is_static(method) || method->arguments || method->owner->arguments) {
        base_fail(error, BASE_ERROR_INVALID_PROGRAM,
                  "%s is UnmanagedCallersOnly, but is generic or not static.", vm_method_name(method).text);
        return NULL;
    }
    interop_callback *callback = claim(method, NULL, error);
    if (!callback) return NULL;
    return interop_cache_add(method->context, method, INTEROP_TOPIC_ENTRY_POINT, entry_point_of(callback),
                             error);
}

void *interop_callback_for_method(vm_method *method)
{
    base_error error;
    void *entry_point = interop_cache_find(method, INTEROP_TOPIC_ENTRY_POINT);
    if (!entry_point && !(entry_point = new_method_entry_point(method, &error))) vm_throw_error(&error);
    return entry_point;
}

void *interop_callback_for_delegate(obj_delegate *delegate)
{
    if (delegate->method->kind == VM_METHOD_OPEN_NATIVE) return delegate->auxiliary;
    base_mutex_lock(&lock);
    interop_callback *callback = find_existing(delegate);
    base_mutex_unlock(&lock);
    if (callback) return entry_point_of(callback);

    vm_class *class = delegate->header.class;
    base_error error;
    if (class->arguments) {
        base_fail(&error, BASE_ERROR_ARGUMENT, "The delegate type %s is generic, and cannot be marshalled.",
                  vm_class_name(class).text);
    } else {
        vm_method *invoke = vm_delegate_invoke_method(class, &error);
        callback = invoke ? claim(invoke, delegate, &error) : NULL;
    }
    if (!callback) vm_throw_error(&error);
    return callback ? entry_point_of(callback) : NULL;
}

static obj_object *delegate_behind(const void *function)
{
    uintptr_t index = ((uintptr_t)function - (uintptr_t)interop_entry_points) / INTEROP_ENTRY_POINT_SIZE;
    if (index >= INTEROP_ENTRY_POINT_COUNT) return NULL;
    base_mutex_lock(&lock);
    const gc_handle *handle = interop_callbacks[index].holder;
    obj_object *delegate = interop_callbacks[index].delegate ? gc_handle_get(handle) : NULL;
    base_mutex_unlock(&lock);
    return delegate;
}

obj_object *interop_delegate_for_function(void *function, vm_class *delegate_class)
{
    obj_object *original = delegate_behind(function);
    if (original && vm_class_derives_from(original->class, delegate_class)) return original;

    base_error error;
    vm_method *invoke = vm_delegate_invoke_method(delegate_class, &error);
    vm_method *adapter = invoke ? vm_method_adapter(VM_METHOD_OPEN_NATIVE, invoke, &error) : NULL;
    if (!adapter) {
        vm_throw_error(&error);
        return NULL;
    }
    obj_delegate *delegate = (obj_delegate *)obj_new(delegate_class);
    if (!delegate) return NULL;
    gc_store(&delegate->target, &delegate->header);
    delegate->method = adapter;
    delegate->auxiliary = function;
    delegate->invocation_count = -1; /* CoreLib's mark for a C function. */
    return &delegate->header;
}
