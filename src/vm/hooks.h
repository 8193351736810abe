/* The calls that go upward, from a module to one that depends on it. The api module fills the table before
 * anything else runs, and it never changes afterwards. */
#ifndef GRAFT_VM_HOOKS_H
#define GRAFT_VM_HOOKS_H

#include "vm/loader/context.h"

typedef struct ir_function ir_function;

typedef enum vm_log_level {
    VM_LOG_ERROR,
    VM_LOG_WARNING,
    VM_LOG_INFORMATION,
} vm_log_level;

enum {
    VM_ABORT_STATUS = 134 /* What a shell reports where .NET ends with SIGABRT. */
};

typedef struct vm_hook_table {
    /* The entry of a method that has not run yet. It calls `prepare`. */
    const void *first_entry;
    /* Gives the method an entry that runs it, and returns that. Throws if it cannot. */
    const void *(*prepare)(vm_method *method);
    /* As vm_invoke, but with no barrier: an exception returns false, and keeps its catch target. */
    bool (*execute)(vm_thread *thread, vm_method *method, const vm_slot *arguments, size_t count,
                    vm_slot *result);
    /* Zeroes the dead slots of this thread's frames, so that a collection the program asks for is exact. */
    void (*scrub_stack)(vm_thread *thread);

    /* Where native code would like a field of a class that is being laid out, or 0. The class is not generic.
     */
    uint32_t (*shipped_offset)(const vm_field *field, const vm_class *parent);

    /* Fills an empty function for a P/Invoke, a VM_METHOD_OPEN_NATIVE or one of the host's internal calls. */
    bool (*build_marshalling)(ir_function *function, base_error *error);
    /* A method that calls a C function with this signature. Its extra first parameter is the function. */
    vm_method *(*native_call)(vm_module *module, const vm_signature *signature, base_error *error);
    /* The C function pointer of an UnmanagedCallersOnly method. Throws if it cannot make one. */
    void *(*native_entry)(vm_method *method);

    /* The host's answer to a name that the default context cannot find. NULL with no error if it has none. */
    vm_assembly *(*resolve_assembly)(vm_context *context, const vm_assembly_name *name, base_error *error);
    /* Called once for each assembly, when other threads can already find it. */
    void (*assembly_loaded)(vm_assembly *assembly);

    /* An exception has reached the base of a thread. If this returns, the thread unwinds. */
    void (*unhandled_exception)(obj_object *exception);
    /* Whether the thread then calls exit_requested with VM_ABORT_STATUS. */
    bool exits_after_unhandled;
    /* Environment.Exit or FailFast. The host decides whether the process ends; if this returns, they throw.
     */
    void (*exit_requested)(int status);
    void (*log)(vm_log_level level, const char *message);
} vm_hook_table;

extern vm_hook_table vm_hooks;

void vm_log(vm_log_level level, const char *format, ...) BASE_PRINTF(2, 3);

#endif
