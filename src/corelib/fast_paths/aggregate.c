/* LINQ's Sum, Min and Max over an array or List of numbers. Any other source, an empty one and a sum that
 * overflows are left to the library. */
#include "corelib/fast_paths/span.h"
#include "vm/known.h"
#include "vm/mirrors.h"
#include "vm/objects/object.h"

#include <math.h>

enum {
    BLOCK_SIZE = 64 /* Enough independent comparisons to fill several vector registers. */
};

/* False unless the source is exactly an array or List of this type, with something in it. */
static bool view(obj_object *source, const vm_class *element, corelib_span *span)
{
    static vm_corelib_name list = VM_CORELIB_CLASS("System.Collections.Generic.List`1");
    if (!source) return false;
    bool is_list =
        source->class->kind == VM_CLASS_INSTANCE && source->class->definition == vm_corelib_class(&list);
    obj_array *array = is_list ? BASE_LOAD_ACQUIRE(&((vm_mirror_list *)source)->items) : (obj_array *)source;
    if (!array || array->header.class->kind != VM_CLASS_VECTOR || array->header.class->element != element)
        return false;
    uint32_t length = is_list ? BASE_LOAD_RELAXED(&((vm_mirror_list *)source)->size) : array->length;
    *span = (corelib_span){array->data, (int32_t)length};
    return length && length <= array->length; /* Another thread may be changing the list. */
}

#define DEFINE_INTEGER_SUM(name, type)                                                           \
    static bool sum_##name(void *result, const corelib_span *span)                               \
    {                                                                                            \
        type total = 0;                                                                          \
        if (obj_is_near_null(span->items)) return false;                                         \
        for (int32_t i = 0; i < span->length; i++)                                               \
            if (BASE_ADD_OVERFLOWS(total, ((const type *)span->items)[i], &total)) return false; \
        *(type *)result = total;                                                                 \
        return true;                                                                             \
    }

/* In order, since that decides the rounding. */
#define DEFINE_REAL_SUM(name, type)                                  \
    static bool sum_##name(double *result, const corelib_span *span) \
    {                                                                \
        double total = 0;                                            \
        if (obj_is_near_null(span->items)) return false;             \
        for (int32_t i = 0; i < span->length; i++)                   \
            total += ((const type *)span->items)[i];                 \
        *result = total;                                             \
        return true;                                                 \
    }

#define DEFINE_INTEGER_EXTREME(function, name, type, CHOOSE)                                         \
    static bool function##_##name(void *result, obj_object *source)                                  \
    {                                                                                                \
        corelib_span span;                                                                           \
        if (!view(source, vm_known.name, &span)) return false;                                       \
        const type *items = span.items;                                                              \
        type best = items[0], lanes[BLOCK_SIZE / sizeof(type)];                                      \
        size_t left = (size_t)span.length;                                                           \
        if (left >= 2 * BASE_COUNT(lanes)) {                                                         \
            for (size_t i = 0; i < BASE_COUNT(lanes); i++)                                           \
                lanes[i] = best;                                                                     \
            for (; left >= BASE_COUNT(lanes); left -= BASE_COUNT(lanes), items += BASE_COUNT(lanes)) \
                for (size_t i = 0; i < BASE_COUNT(lanes); i++)                                       \
                    lanes[i] = CHOOSE(items[i], lanes[i]);                                           \
            for (size_t i = 0; i < BASE_COUNT(lanes); i++)                                           \
                best = CHOOSE(lanes[i], best);                                                       \
        }                                                                                            \
        for (size_t i = 0; i < left; i++)                                                            \
            best = CHOOSE(items[i], best);                                                           \
        *(type *)result = best;                                                                      \
        return true;                                                                                 \
    }

/* In order, since the first of two zeros wins. A NaN is left to the library. */
#define DEFINE_REAL_EXTREME(function, name, type, CHOOSE)           \
    static bool function##_##name(void *result, obj_object *source) \
    {                                                               \
        corelib_span span;                                          \
        if (!view(source, vm_known.name, &span)) return false;      \
        const type *items = span.items;                             \
        type best = items[0];                                       \
        for (int32_t i = 0; i < span.length; i++) {                 \
            if (isnan(items[i])) return false;                      \
            best = CHOOSE(items[i], best);                          \
        }                                                           \
        *(type *)result = best;                                     \
        return true;                                                \
    }

#define DEFINE_EXTREMES(KIND, name, type) \
    DEFINE_##KIND##_EXTREME(min, name, type, BASE_MIN) DEFINE_##KIND##_EXTREME(max, name, type, BASE_MAX)

DEFINE_INTEGER_SUM(int32, int32_t)
DEFINE_INTEGER_SUM(int64, int64_t)
DEFINE_REAL_SUM(float32, float)
DEFINE_REAL_SUM(float64, double)
DEFINE_EXTREMES(INTEGER, uint8, uint8_t)
DEFINE_EXTREMES(INTEGER, int16, int16_t)
DEFINE_EXTREMES(INTEGER, uint16, uint16_t)
DEFINE_EXTREMES(INTEGER, int32, int32_t)
DEFINE_EXTREMES(INTEGER, uint32, uint32_t)
DEFINE_EXTREMES(INTEGER, int64, int64_t)
DEFINE_EXTREMES(INTEGER, uint64, uint64_t)
DEFINE_EXTREMES(REAL, float32, float)
DEFINE_EXTREMES(REAL, float64, double)

#define LINQ "System.Linq.Enumerable::"
#define SUM(types, name) VM_ROUTINE(LINQ "Sum<" types ">(ReadOnlySpan`1)", sum_##name, CORELIB_SHORTCUT)
#define INTEGER_ROWS(type, name)                                                           \
    VM_ROUTINE(LINQ "MinMaxInteger<" type ",MinCalc`1>", min_##name, VM_ROUTINE_SHORTCUT), \
        VM_ROUTINE(LINQ "MinMaxInteger<" type ",MaxCalc`1>", max_##name, VM_ROUTINE_SHORTCUT)
/* These also name the overloads for Nullables, whose sources are never viewed. */
#define REAL_ROWS(type, name)                                               \
    VM_ROUTINE(LINQ "MinFloat<" type ">", min_##name, VM_ROUTINE_SHORTCUT), \
        VM_ROUTINE(LINQ "MaxFloat<" type ">", max_##name, VM_ROUTINE_SHORTCUT)

const vm_routine corelib_aggregate_routines[] = {
    SUM("Int32,Int32", int32),      SUM("Int64,Int64", int64),
    SUM("Single,Double", float32),  SUM("Double,Double", float64),
    INTEGER_ROWS("Byte", uint8),    INTEGER_ROWS("Int16", int16),
    INTEGER_ROWS("UInt16", uint16), INTEGER_ROWS("Int32", int32),
    INTEGER_ROWS("UInt32", uint32), INTEGER_ROWS("Int64", int64),
    INTEGER_ROWS("UInt64", uint64), REAL_ROWS("Single", float32),
    REAL_ROWS("Double", float64),   VM_ROUTINES_END,
};
