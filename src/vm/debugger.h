/* What the runtime tells an attached debugger, and asks of it. With none attached, each place that would do
 * so tests one pointer, and none of them is on the path of an ordinary call. */
#ifndef GRAFT_VM_DEBUGGER_H
#define GRAFT_VM_DEBUGGER_H

#include "vm/routine.h"
#include "vm/types/method.h"

/* Why there is a probe before an IL instruction. */
enum {
    VM_PROBE_STATEMENT = 1 << 0,
    VM_PROBE_YIELD = 1 << 1,  /* An `await` is about to suspend its method... */
    VM_PROBE_RESUME = 1 << 2, /* ...or has resumed it. */
    /* The importer finds these two by itself. */
    VM_PROBE_RETURN = 1 << 3,
    VM_PROBE_AFTER_CALL = 1 << 4, /* This one follows its instruction. */
};

/* Where one body of IL calls the debugger. Code with probes is never optimized, and keeps each argument and
 * local in its slot. This lasts as long as the method's context. */
typedef struct vm_probes {
    uint32_t code_size;
    const uint8_t *kinds; /* By IL offset. */
    /* A probe calls `routine` if its byte of `armed`, or the byte at `all_armed`, is not zero. */
    uint8_t *armed;
    const uint8_t *all_armed;
    const vm_routine *routine; /* (probes, I4 offset, I4 kinds) */
} vm_probes;

/* A set of definitions, as a list with at most one entry for a module. */
typedef struct vm_method_rows {
    struct vm_method_rows *next;
    vm_module *module;
    uint32_t count;
    bool has[]; /* By MethodDef row. */
} vm_method_rows;

bool vm_method_rows_have(const vm_method_rows *rows, const vm_method *method);

/* Any of these may still be called just after the debugger has gone. No exception is pending then. */
typedef struct vm_debugger {
    /* What the method's next code must have, or NULL. It runs no managed code. */
    const vm_probes *(*probes_for)(const vm_method *method);
    /* An assembly was loaded or patched. The caller holds no lock that compiling needs. */
    void (*code_changed)(void);
    /* These may block while the program is stopped. The thrower's frames are still on the stack. */
    void (*thrown)(obj_object *exception);
    void (*unhandled)(obj_object *exception);
    void (*user_break)(void);
    void (*log)(const char *message);
} vm_debugger;

extern const vm_debugger *vm_attached_debugger;

/* NULL if there is none. */
BASE_INLINE const vm_debugger *vm_debugger_get(void)
{
    return BASE_LOAD_ACQUIRE(&vm_attached_debugger);
}

BASE_INLINE const vm_probes *vm_probes_for(const vm_method *method)
{
    const vm_debugger *debugger = vm_debugger_get();
    return BASE_UNLIKELY(debugger) ? debugger->probes_for(method) : NULL;
}

BASE_INLINE void vm_note_code_change(void)
{
    const vm_debugger *debugger = vm_debugger_get();
    if (BASE_UNLIKELY(debugger)) debugger->code_changed();
}

#endif
