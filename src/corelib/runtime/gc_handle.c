/* GCHandle and DependentHandle. CoreLib tries each internal call before the matching QCall, which is left
 * to report that memory ran out. */
#include "corelib/corelib.h"

#include "corelib/qcall.h"
#include "gc/handle.h"
#include "vm/exceptions/exception.h"

#define HANDLE "System.Runtime.InteropServices.GCHandle"
#define DEPENDENT "System.Runtime.DependentHandle"

static gc_handle *checked(gc_handle *handle)
{
    if (!handle) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return handle;
}

/* The types beyond GCHandleType's are for Objective-C, Java and COM bridges. */
static gc_handle *new_handle(obj_object *target, uint32_t type)
{
    return type <= GC_HANDLE_PINNED ? gc_handle_new((gc_handle_kind)type, target) : NULL;
}

static gc_handle *new_handle_or_throw(corelib_object_slot target, uint32_t type)
{
    if (type <= GC_HANDLE_PINNED) return checked(new_handle(*target, type));
    vm_throw_new("System.PlatformNotSupportedException", "GC handles of type %u are not supported.", type);
    return NULL;
}

static bool free_handle(gc_handle *handle)
{
    gc_handle_free(handle);
    return true;
}

/* CoreLib's own plain load could take a weak target that the collector has just given up. */
static obj_object *get_target(const gc_handle *handle)
{
    if (BASE_UNLIKELY(obj_is_near_null(handle))) return vm_throw_fault(VM_FAULT_NULL_REFERENCE), NULL;
    return gc_handle_get(handle);
}

/* Unlike a read of the target, this cannot keep it alive, however often a game polls it. */
static bool is_alive(obj_object *weak_reference)
{
    enum {
        TAGS = 3
    };
    uintptr_t tagged = BASE_LOAD_RELAXED((const uintptr_t *)obj_data(weak_reference));
    const gc_handle *handle = (const gc_handle *)(tagged & ~(uintptr_t)TAGS);
    return handle && !gc_handle_is_dead(handle);
}

static void set_target(gc_handle *handle, obj_object *target)
{
    gc_handle_set(handle, target);
}

static void *compare_exchange_target(gc_handle *handle, void *target, void *expected)
{
    return gc_handle_compare_exchange(handle, target, expected);
}

static gc_handle *new_dependent_or_throw(corelib_object_slot target, corelib_object_slot dependent)
{
    return checked(gc_handle_new_dependent(*target, *dependent));
}

static obj_object *get_target_and_dependent(gc_handle *handle, obj_object **dependent)
{
    obj_object *target = gc_handle_get(handle);
    gc_store(dependent, target ? gc_handle_get_dependent(handle) : NULL);
    return target;
}

static obj_object *get_dependent(gc_handle *handle)
{
    const obj_object *target = gc_handle_get(handle);
    obj_object *dependent = target ? gc_handle_get_dependent(handle) : NULL;
    gc_keep_alive(target);
    return dependent;
}

static void set_dependent(gc_handle *handle, obj_object *dependent)
{
    gc_handle_set_dependent(handle, dependent);
}

static void clear_target(gc_handle *handle)
{
    gc_handle_set(handle, NULL);
}

const vm_routine corelib_gc_handle_routines[] = {
    VM_ROUTINE(HANDLE "::_InternalAlloc", new_handle, 0),
    VM_ROUTINE("GCHandle_InternalAllocWithGCTransition", new_handle_or_throw, 0),
    VM_ROUTINE(HANDLE "::_InternalFree", free_handle, 0),
    VM_ROUTINE("GCHandle_InternalFreeWithGCTransition", gc_handle_free, 0),
    VM_ROUTINE(HANDLE "::InternalGet", get_target, VM_ROUTINE_REPLACES | VM_ROUTINE_FAULTS),
    VM_ROUTINE(HANDLE "::InternalSet", set_target, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "::InternalCompareExchange", compare_exchange_target, VM_ROUTINE_LEAF),
    VM_ROUTINE(DEPENDENT "::InternalAlloc", gc_handle_new_dependent, 0),
    VM_ROUTINE("DependentHandle_InternalAllocWithGCTransition", new_dependent_or_throw, 0),
    VM_ROUTINE(DEPENDENT "::InternalFree", free_handle, 0),
    VM_ROUTINE("DependentHandle_InternalFreeWithGCTransition", gc_handle_free, 0),
    VM_ROUTINE(DEPENDENT "::InternalGetTarget", get_target, VM_ROUTINE_REPLACES | VM_ROUTINE_FAULTS),
    VM_ROUTINE(DEPENDENT "::InternalGetTargetAndDependent", get_target_and_dependent, VM_ROUTINE_LEAF),
    VM_ROUTINE(DEPENDENT "::InternalGetDependent", get_dependent, VM_ROUTINE_LEAF),
    VM_ROUTINE(DEPENDENT "::InternalSetDependent", set_dependent, VM_ROUTINE_LEAF),
    VM_ROUTINE(DEPENDENT "::InternalSetTargetToNull", clear_target, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.WeakReference::get_IsAlive", is_alive, VM_ROUTINE_REPLACES | VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
