/* A whole signature as C sees it. A plan is made once for a method and direction, and lives as long as the
 * method does. */
#ifndef GRAFT_INTEROP_PLAN_H
#define GRAFT_INTEROP_PLAN_H

#include "interop/abi.h"
#include "vm/types/method.h"

typedef struct interop_parameter {
    interop_type type; /* For a `ref` or `out`, of what it points to. */
    bool by_reference;
    bool is_in;
    bool is_out;
    bool is_pinned; /* C gets the address of the managed value itself. */
    interop_location location;
    uint32_t slot;   /* Of the managed argument. The result follows the last of them. */
    uint32_t offset; /* Of the C value, in a call's scratch memory. */
} interop_parameter;

typedef struct interop_plan {
    bool sets_last_error;
    bool stays_inside; /* SuppressGCTransition: the function is brief, and neither blocks nor calls back. */
    bool returns_hresult;     /* PreserveSig = false: the result comes back through a further argument. */
    bool result_follows_this; /* The result comes back through the second argument: see abi.h. */
    bool needs_conversion;    /* Something is more than a number, a bool or a pinned address. */
    bool fits_registers;      /* As IR_CALL_NATIVE requires. */
    uint32_t slot_count;      /* With the result's. */
    uint32_t scratch_size;
    uint32_t packed_stack_size;                      /* Not 0 if the call has a packed stack: see packed.h. */
    interop_location result_argument;                /* Under returns_hresult or result_follows_this. */
    const struct interop_foreign_call *foreign_call; /* Lazy: call.c's. */
    interop_parameter result;
    uint32_t count;
    interop_parameter parameters[];
} interop_plan;

/* For a P/Invoke, an internal call of the host's, an interop_indirect_call or a delegate's Invoke. The plan
 * leaves out the C function and the delegate. */
interop_plan *interop_plan_call(vm_method *method, base_error *error);
/* For an UnmanagedCallersOnly method or a delegate's Invoke. Slot 0 is kept for the delegate in both. */
const interop_plan *interop_plan_callback(vm_method *method, base_error *error);

/* What the C function receives for this parameter. */
const interop_type *interop_parameter_passed(const interop_parameter *parameter);

/* How many elements an array that comes from C has. `slots` are the managed arguments. Throws. */
bool interop_array_length(const interop_plan *plan, const interop_type *array, const vm_slot *slots,
                          size_t *length);

/* Of a P/Invoke with these flags. */
bool interop_import_is_unicode(uint32_t flags);

#endif
