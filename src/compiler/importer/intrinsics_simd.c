/* The vectors of System.Numerics, and the Vector128 that they are written on. Each expansion does the very
 * arithmetic that .NET does, in its order. What is not here runs CoreLib's IL. */
#include "compiler/importer/intrinsics.h"

#include "vm/roles.h"

#include <string.h>

enum {
    MOST_ARGUMENTS = 4,
    /* Added to a comparison, in a row's variant. */
    SWAPPED = 1 << 8,
    ANY_LANE = 1 << 9,
    NEGATED = 1 << 10,
    OPERATION_MASK = 0xFF,
};

typedef struct expansion {
    importer *importer;
    vm_class *result;
    ir_value *in[MOST_ARGUMENTS]; /* With the value of `this`, but for a constructor. */
    uint32_t count;
    unsigned variant;
} expansion;

static uint32_t lane_count(const vm_class *class)
{
    return class->size / sizeof(float);
}

static uint32_t lanes_of(const ir_value *vector)
{
    return (1U << lane_count(vector->class)) - 1;
}

static ir_value *emit_list(const expansion *self, unsigned operation, vm_class *class, uint32_t lanes,
                           ir_value *const *operands, uint32_t count)
{
    ir_value *result = import_temporary(self->importer, class);
    ir_instruction *simd = ir_emit_list(&self->importer->builder, IR_SIMD, result, operands, count);
    simd->simd = (uint8_t)operation;
    simd->offset = (int32_t)lanes;
    return result;
}

#define EMIT_ON_LANES(self, operation, class, lanes, ...)                      \
    emit_list(self, operation, class, lanes, (ir_value *const[]){__VA_ARGS__}, \
              sizeof((ir_value *const[]){__VA_ARGS__}) / sizeof(ir_value *))
/* Into a variable of the method's result type. */
#define EMIT(self, operation, ...) EMIT_ON_LANES(self, operation, (self)->result, 0, __VA_ARGS__)

static ir_value *real(const expansion *self, double value)
{
    return ir_real(self->importer->function, IR_R4, value);
}

static ir_value *scalar(const expansion *self, ir_opcode opcode, ir_value *first, ir_value *second)
{
    return import_operate(self->importer, opcode, (ir_type)first->type, first, second, 0);
}

/* ---- Making vectors ---- */

/* Gives the lanes that the vector lacks this value. */
static ir_value *widen(const expansion *self, ir_value *vector, double padding)
{
    uint32_t lacking = 15 & ~lanes_of(vector);
    if (!lacking) return vector;
    return EMIT_ON_LANES(self, IR_SIMD_INSERT, self->result, lacking, vector, real(self, padding));
}

/* The variant says whether new lanes must be zero. */
static ir_value *expand_cast(const expansion *self)
{
    uint32_t size = ir_value_size(self->in[0]);
    if (size < self->result->size && self->variant) return widen(self, self->in[0], 0);
    if (size != self->result->size) return EMIT(self, IR_SIMD_COPY, self->in[0]);
    ir_value *result = import_temporary(self->importer, self->result);
    return IR_EMIT(&self->importer->builder, IR_MOVE, result, self->in[0])->result;
}

static ir_value *as_lane(const expansion *self, ir_value *value)
{
    return value->type == IR_I4 ? import_reinterpret(self->importer, value) : value;
}

static ir_value *expand_broadcast(const expansion *self)
{
    return EMIT(self, IR_SIMD_BROADCAST, as_lane(self, self->in[0]));
}

static ir_value *expand_create(const expansion *self)
{
    ir_value *lanes[4];
    for (uint32_t i = 0; i < 4; i++)
        lanes[i] = i < self->count ? as_lane(self, self->in[i]) : real(self, 0);
    return emit_list(self, IR_SIMD_CREATE, self->result, 0, lanes, 4);
}

static ir_value *expand_append(const expansion *self)
{
    ir_value *vector = self->in[0];
    for (uint32_t i = 1, lane = lane_count(vector->class); i < self->count; i++, lane++)
        vector = EMIT_ON_LANES(self, IR_SIMD_INSERT, self->result, 1U << lane, vector, self->in[i]);
    return vector;
}

/* ---- Arithmetic ---- */

static ir_value *operate(const expansion *self, vm_class *class)
{
    unsigned operation = self->variant & OPERATION_MASK;
    if (self->variant & SWAPPED) return EMIT_ON_LANES(self, operation, class, 0, self->in[1], self->in[0]);
    uint32_t lanes = ir_simd_operations[operation].takes_lanes ? lanes_of(self->in[0]) : 0;
    return emit_list(self, operation, class, lanes, self->in, self->count);
}

/* The variant is the operation. */
static ir_value *expand_plain(const expansion *self)
{
    return operate(self, self->result);
}

static ir_value *expand_clamp(const expansion *self)
{
    return EMIT(self, IR_SIMD_MINIMUM, EMIT(self, IR_SIMD_MAXIMUM, self->in[0], self->in[1]), self->in[2]);
}

/* The first where the variant's comparison holds, and else the second. */
static ir_value *expand_choice(const expansion *self)
{
    return EMIT(self, IR_SIMD_SELECT, operate(self, self->result), self->in[0], self->in[1]);
}

static ir_value *expand_copy_sign(const expansion *self)
{
    return EMIT(self, IR_SIMD_SELECT, EMIT(self, IR_SIMD_BROADCAST, real(self, -0.0)), self->in[1],
                self->in[0]);
}

static ir_value *expand_lerp_by_lane(const expansion *self)
{
    ir_value *rest = EMIT(self, IR_SIMD_SUBTRACT, EMIT(self, IR_SIMD_BROADCAST, real(self, 1)), self->in[2]);
    return EMIT(self, IR_SIMD_MULTIPLY_ADD, self->in[0], rest,
                EMIT(self, IR_SIMD_MULTIPLY, self->in[1], self->in[2]));
}

/* ---- Comparing whole vectors ---- */

static ir_value *signs(const expansion *self, ir_value *vector)
{
    return EMIT_ON_LANES(self, IR_SIMD_SIGNS, vm_known.int32, lanes_of(vector), vector);
}

static ir_value *test_lanes(const expansion *self, ir_value *set)
{
    bool is_any = self->variant & ANY_LANE;
    ir_value *expected = ir_integer(self->importer->function, IR_I4, is_any ? 0 : lanes_of(self->in[0]));
    return import_comparison(self->importer, self->variant & (ANY_LANE | NEGATED) ? IR_NOT_EQUAL : IR_EQUAL,
                             set, expected);
}

static ir_value *expand_test(const expansion *self)
{
    return test_lanes(self, signs(self, operate(self, self->in[0]->class)));
}

/* Unlike the operator, Equals takes two NaNs to be the same. */
static ir_value *expand_equals(const expansion *self)
{
    ir_value *a = self->in[0], *b = self->in[1];
    expansion vectors = {self->importer, .result = a->class};
    ir_value *is_number = EMIT(&vectors, IR_SIMD_EQUAL, a, a);
    is_number = EMIT(&vectors, IR_SIMD_OR, EMIT(&vectors, IR_SIMD_EQUAL, b, b), is_number);
    ir_value *differs = EMIT(&vectors, IR_SIMD_AND_NOT, is_number, EMIT(&vectors, IR_SIMD_EQUAL, a, b));
    return test_lanes(self, signs(self, EMIT(&vectors, IR_SIMD_NOT, differs)));
}

/* ---- Geometry ---- */

static ir_value *dot(const expansion *self, ir_value *first, ir_value *second)
{
    return EMIT_ON_LANES(self, IR_SIMD_DOT, vm_known.float32, lanes_of(first), first, second);
}

/* Of a vector, or between two. The variant says whether it is squared. */
static ir_value *expand_length(const expansion *self)
{
    ir_value *vector = self->in[0];
    if (self->count == 2)
        vector = EMIT_ON_LANES(self, IR_SIMD_SUBTRACT, vector->class, 0, vector, self->in[1]);
    ir_value *square = dot(self, vector, vector);
    return self->variant ? square : scalar(self, IR_SQUARE_ROOT, square, NULL);
}

static ir_value *expand_normalize(const expansion *self)
{
    return EMIT(self, IR_SIMD_DIVIDE_BY, self->in[0], expand_length(self));
}

static ir_value *expand_reflect(const expansion *self)
{
    ir_value *along = dot(self, self->in[0], self->in[1]);
    ir_value *factor = scalar(self, IR_NEGATE, scalar(self, IR_ADD, along, along), NULL);
    return EMIT(self, IR_SIMD_MULTIPLY_ADD, EMIT(self, IR_SIMD_BROADCAST, factor), self->in[1], self->in[0]);
}

static ir_value *expand_transform(const expansion *self)
{
    uint32_t lanes = lanes_of(self->in[0]);
    return emit_list(self, lanes == 15 ? IR_SIMD_TRANSFORM : IR_SIMD_TRANSFORM_POINT, self->result, lanes,
                     self->in, 2);
}

static ir_value *expand_rotate(const expansion *self)
{
    ir_value *vector = self->in[0];
    uint32_t count = lane_count(vector->class);
    expansion wide = {self->importer, .result = self->in[1]->class};
    if (count == 2) vector = widen(&wide, vector, 0);
    if (count < 4) vector = EMIT_ON_LANES(self, IR_SIMD_INSERT, wide.result, 8, vector, real(self, 1));
    return EMIT(self, IR_SIMD_ROTATE, vector, self->in[1]);
}

/* ---- The table ---- */

/* A form has a letter for the result and for each argument, `this` too:
 *     v  a Vector2 or Vector4, or a Vector128 or Vector of floats       q  a Quaternion       p  a Plane
 *     n  a Vector128 or Vector of other numbers                      m  a Matrix4x4
 *     f  a float            i  an int or uint            b  a bool
 *     3  a Vector3, for which a row may say v
 * A row may also have
 *     V  for v or q         F  for v, q or p             *  for those or n
 * A constructor counts as the Create that returns its class. */
typedef struct row {
    const char *name;
    const char *form;
    ir_value *(*expand)(const expansion *self);
    unsigned variant;
} row;

#define PLAIN(name, form, operation)                  \
    {                                                 \
        name, form, expand_plain, IR_SIMD_##operation \
    }
#define OPERATOR(operator, method, form, operation) \
    PLAIN("op_" operator, form, operation), PLAIN(method, form, operation)
#define COMPARISON(name, operation)                                                       \
    PLAIN(name, "*vv", operation), {name "All", "bvv", expand_test, IR_SIMD_##operation}, \
    {                                                                                     \
        name "Any", "bvv", expand_test, IR_SIMD_##operation | ANY_LANE                    \
    }
#define CAST(name, pads)                   \
    {                                      \
        "As" name, "**", expand_cast, pads \
    }

static const row rows[] = {
#include "manifest/simd_methods.def"
};

static char letter_of_simd(const vm_class *class)
{
    if (vm_class_has_role(class, MANIFEST_QUATERNION)) return 'q';
    if (vm_class_has_role(class, MANIFEST_PLANE)) return 'p';
    if (!class->arguments) return class->size == 12 ? '3' : 'v';
    const vm_class *element = class->arguments->items[0];
    if (element == vm_known.float32) return 'v';
    bool is_number = vm_class_is(element, VM_CLASS_PRIMITIVE) && element != vm_known.boolean &&
                     element != vm_known.character;
    return is_number ? 'n' : '?';
}

static char letter_of(importer *self, vm_class *class)
{
    if (class == vm_known.float32) return 'f';
    if (class == vm_known.int32 || class == vm_known.uint32) return 'i';
    if (class == vm_known.boolean) return 'b';
    if (class->storage != VM_STORAGE_STRUCT) return '?';
    import_use_class(self, class);
    if (class->layout_flags & VM_LAYOUT_SIMD) return letter_of_simd(class);
    return class->layout_flags & VM_LAYOUT_MATRIX ? 'm' : '?';
}

static bool fits(const char *pattern, const char *form)
{
    for (; *pattern && *form; pattern++, form++) {
        const char *also = *pattern == 'v'   ? "3"
                           : *pattern == 'V' ? "3vq"
                           : *pattern == 'F' ? "3vqp"
                           : *pattern == '*' ? "3vqpn"
                                             : "";
        if (*pattern != *form && !strchr(also, *form)) return false;
    }
    return *pattern == *form;
}

static const row *find_row(const char *name, const char *form)
{
    for (size_t i = 0; i < BASE_COUNT(rows); i++)
        if (strcmp(rows[i].name, name) == 0 && fits(rows[i].form, form)) return &rows[i];
    return NULL;
}

static bool has_simd_methods(importer *self, vm_class *class)
{
    if (class->storage == VM_STORAGE_STRUCT)
        return import_use_class(self, class)->layout_flags & (VM_LAYOUT_SIMD | VM_LAYOUT_MATRIX);
    return vm_class_has_role(class, MANIFEST_SIMD_FUNCTIONS);
}

bool import_try_simd(importer *self, const intrinsic_call *call)
{
    const vm_signature *signature = call->signature;
    vm_class *owner = call->method->owner;
    if (!has_simd_methods(self, owner)) return false;
    bool constructs = strcmp(call->method->name, ".ctor") == 0;
    uint32_t first = signature->has_this && !constructs;
    expansion state = {self, constructs ? owner : signature->result, .count = first + signature->count};
    if (state.count > MOST_ARGUMENTS) return false;

    char form[MOST_ARGUMENTS + 2] = {letter_of(self, state.result)};
    for (uint32_t i = 0; i < state.count; i++)
        form[i + 1] = letter_of(self, i < first ? owner : signature->parameters[i - first]);
    const row *found = find_row(constructs ? "Create" : call->method->name, form);
    if (!found) return false;

    for (uint32_t i = state.count; i-- > first;)
        state.in[i] = import_pop_as(self, signature->parameters[i - first]);
    if (first) state.in[0] = import_load(self, import_pop_address(self), owner, NULL);
    state.variant = found->variant;
    ir_value *result = found->expand(&state);
    if (constructs)
        import_store(self, import_pop_address(self), owner, NULL, import_item_of(result));
    else
        import_push(self, result);
    return true;
}
