/* Native frames, for whoever must not load, lock or allocate: a sampler, and a signal handler. */
#ifndef GRAFT_MODULE_PEEK_H
#define GRAFT_MODULE_PEEK_H

#include "base/os/crash.h"
#include "vm/threads/stack.h"
#include "vm/types/method.h"

enum {
    MODULE_UNKNOWN_OFFSET = INT32_MAX
};

/* A call. Its method is a symbol, since an inlined one may never have been loaded. */
typedef struct module_call {
    const struct native_module *module;
    uint32_t symbol;
    uint32_t il_offset;
    vm_method *host; /* The method whose body it runs in, or NULL if that is not known. */
    bool is_inlined;
} module_call;

/* Returns whether to go on. */
typedef bool module_call_visitor(void *context, const module_call *call);

bool module_owns_activation(const vm_activation *activation);
/* From the innermost call outward, for a thread that has left the module's code. Says whether it got to the
 * end.
 */
bool module_peek_calls(const vm_activation *activation, module_call_visitor *visit, void *context);
/* The same for the calling thread's innermost activation, wherever in it a fault has struck. Running code
 * does not say which frame is its own, so that is looked for on the C stack. */
bool module_guess_calls(const vm_activation *activation, const base_crash_context *crash,
                        module_call_visitor *visit, void *context);

/* The call's method if that has been loaded, or else NULL. */
vm_method *module_call_known_method(const module_call *call);
/* Its definition, if its assembly is the very build that was compiled. Otherwise the result is NULL. */
vm_module *module_call_definition(const module_call *call, meta_token *token);
/* Loads the method, and so is for neither of those two callers. NULL if it cannot. Does not throw. */
vm_method *module_call_load_method(const module_call *call);

#endif
