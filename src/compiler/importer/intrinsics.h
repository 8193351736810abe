/* Intrinsics: CoreLib's methods that the importer expands in place of a call. Some have no usable IL; the
 * rest fold, or are far cheaper than a call. The same expansion is the method's own body, so it must not call
 * it. */
#ifndef GRAFT_COMPILER_IMPORTER_INTRINSICS_H
#define GRAFT_COMPILER_IMPORTER_INTRINSICS_H

#include "compiler/importer/importer.h"

typedef struct intrinsic_call {
    vm_method *method;
    const vm_signature *signature;
    int variant; /* From the table. */
} intrinsic_call;

/* A row serves all overloads of its name. The function replaces the arguments on the stack with the result,
 * or returns false having done nothing. It is also given virtual calls. A table ends with a row of zeros. */
typedef struct import_intrinsic {
    const char *class_name;
    const char *name;
    bool (*expand)(importer *self, const intrinsic_call *call);
    int variant;
} import_intrinsic;

extern const import_intrinsic import_unsafe_intrinsics[];
extern const import_intrinsic import_atomic_intrinsics[];
extern const import_intrinsic import_type_intrinsics[];
extern const import_intrinsic import_object_intrinsics[];
extern const import_intrinsic import_number_intrinsics[];

/* The vector types' methods, which are told apart by their signatures too. */
bool import_try_simd(importer *self, const intrinsic_call *call);

/* One of a generic method's arguments, loaded. */
vm_class *import_generic_argument(importer *self, const intrinsic_call *call, uint32_t position);
/* Drops the arguments, and leaves this as the result unless the method returns nothing. */
bool import_answer(importer *self, const intrinsic_call *call, int32_t answer);
/* The same as an expansion, with the variant as the answer. */
bool import_expand_constant(importer *self, const intrinsic_call *call);

#endif
