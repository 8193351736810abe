/* What Graft refuses to load. Each limit is far above what real programs need, and is there so that a
 * damaged or cyclic input fails quickly, with bounded stack and memory. docs/limits.md lists them. */
#ifndef GRAFT_BASE_LIMITS_H
#define GRAFT_BASE_LIMITS_H

enum {
    BASE_MAX_FILE_SIZE = 1 << 30,      /* Bytes in one DLL. */
    BASE_MAX_METHOD_SIZE = 1 << 24,    /* Bytes of IL in one method. */
    BASE_MAX_VARIABLES = 65535,        /* Parameters, or locals, of one method: all that IL can name. */
    BASE_MAX_FRAME_SIZE = 1 << 30,     /* Bytes in one method's variables. */
    BASE_MAX_CLAUSES = 65000,          /* Exception clauses in one method. */
    BASE_MAX_CLAUSE_DEPTH = 1024,      /* Exception clauses within clauses. */
    BASE_MAX_SIGNATURE_DEPTH = 128,    /* Types within types in one signature, through TypeSpecs too. */
    BASE_MAX_GENERIC_DEPTH = 256,      /* Type arguments within type arguments, in a type made at run time. */
    BASE_MAX_INHERITANCE_DEPTH = 1024, /* Base classes above one class. */
    BASE_MAX_NESTING_DEPTH = 128,      /* Types declared within types. */
    BASE_MAX_ARRAY_RANK = 32,          /* As in .NET. */
};

#endif
