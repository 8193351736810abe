/* Ties the views that generated C has of the runtime's structs to the structs themselves. */
#include "vm/abi.h"

#include "vm/threads/thread.h"
#include "vm/types/field.h"
#include "vm/types/method.h"

#define CHECK(real, type, name)                                                           \
    _Static_assert(offsetof(real, name) == offsetof(struct real##_view, name) &&          \
                       __builtin_types_compatible_p(__typeof__(((real *)0)->name), type), \
                   #real "." #name " is not as vm/abi.h has it");
#define SKIP(name, bytes)

#define CHECK_THREAD(type, name) CHECK(vm_thread, type, name)
VM_DEFINE_VIEW(vm_thread_view, VM_THREAD_VIEW);
VM_THREAD_VIEW(CHECK_THREAD, SKIP)

#define CHECK_CLASS(type, name) CHECK(vm_class, type, name)
VM_DEFINE_VIEW(vm_class_view, VM_CLASS_VIEW);
VM_CLASS_VIEW(CHECK_CLASS, SKIP)

#define CHECK_METHOD(type, name) CHECK(vm_method, type, name)
VM_DEFINE_VIEW(vm_method_view, VM_METHOD_VIEW);
VM_METHOD_VIEW(CHECK_METHOD, SKIP)

#define CHECK_FIELD(type, name) CHECK(vm_field, type, name)
VM_DEFINE_VIEW(vm_field_view, VM_FIELD_VIEW);
VM_FIELD_VIEW(CHECK_FIELD, SKIP)

/* Generated C has only the head of a gc_thread, so nothing in a thread's view may follow it. */
_Static_assert(offsetof(gc_thread, head) == 0, "gc_head_of relies on it");
_Static_assert(_Alignof(gc_thread) == _Alignof(gc_thread_head), "they must have one place in a thread");
_Static_assert(offsetof(vm_thread, gc) + sizeof(gc_thread) == sizeof(struct vm_thread_view),
               "the cache must end the thread's view");
