/* What the importer's files share.
 *
 * The importer runs IL on a stack of items, each of which describes a value that may not have been computed
 * yet. Only the instruction that consumes an item decides what to emit for it. These rules keep that exact:
 * - An item may name an argument or local itself. Whatever assigns one, or may write memory, first copies the
 *   items that it could change (import_assign, import_before_write).
 * - Anything else that an item names is a constant, or a temporary that nothing assigns while the item lives.
 * - What can throw is never put off.
 *
 * No function here returns a failure: they jump out to ir_import, with the error filled. */
#ifndef GRAFT_COMPILER_IMPORTER_IMPORTER_H
#define GRAFT_COMPILER_IMPORTER_IMPORTER_H

#include "base/bitset.h"
#include "compiler/build.h"
#include "compiler/il.h"
#include "compiler/import.h"
#include "compiler/support.h"
#include "vm/known.h"
#include "vm/loader/resolve.h"
#include "vm/objects/object.h"
#include "vm/types/name.h"

typedef struct import_block import_block;
typedef struct import_clause import_clause;
typedef struct import_scope import_scope;

typedef enum import_form {
    IMPORT_VALUE,            /* value */
    IMPORT_POINTER,          /* value + offset */
    IMPORT_VARIABLE_ADDRESS, /* &value + offset */
    IMPORT_BOX,              /* value, boxed as `class` */
    IMPORT_TYPE,             /* The RuntimeType of the type handle in `value`. */
    IMPORT_TYPE_HANDLE,      /* The RuntimeTypeHandle of the same. */
    IMPORT_FIELD_HANDLE,     /* The RuntimeFieldHandle of the IR_FIELD in `value`. */
} import_form;

typedef struct import_item {
    ir_value *value;
    vm_class *class;
    int32_t offset;
    uint8_t form;  /* An import_form. */
    bool not_null; /* Not even near null, so an access needs no check. */
} import_item;

/* An argument or a local. */
typedef struct import_variable {
    ir_value *value;
    ir_value *constant; /* What the caller passes, if it is known and never replaced. */
    uint64_t bit;       /* In a set of variables, or 0 if it is in none. */
    bool assigned;
    bool address_taken;
    bool pinned;
} import_variable;

/* A place on the stack at a loop's start, which turned out to need 64 bits. */
typedef struct import_widening {
    struct import_widening *next;
    uint32_t offset;
    uint32_t slot;
} import_widening;

typedef struct importer {
    ir_function *function; /* The method's. The builder's may be one of its filters. */
    vm_method *method;
    base_arena *arena;
    ir_builder builder;
    ir_import_options options;
    base_error *error;
    jmp_buf on_failure;

    vm_body body;
    import_variable *variables; /* By id. */
    uint32_t variable_count;
    uint32_t argument_count;
    bool has_pinned;
    bool has_localloc;

    import_block **block_at; /* By IL offset. */
    BASE_VECTOR(import_block *) blocks;
    import_clause *clauses;
    import_scope *whole;
    base_bitset pending;    /* The blocks that have been reached but not imported. */
    uint32_t first_pending; /* None is pending before this one. */
    int64_t budget;         /* For the work that is not linear in the method's size by nature. */
    ir_value *monitor;      /* What a synchronized method locks. */

    import_widening *widenings; /* If the list grows, the method is imported again. */

    import_block *block;
    uint64_t not_null;     /* The set of variables that are known not to be null. */
    vm_class *initialized; /* The last class initialized in this block. */
    BASE_VECTOR(import_item) stack;
    const ir_value *duplicated; /* The latest result that more than one item names. */
    il_instruction instruction;
    unsigned prefixes;
    vm_class *constraint;
} importer;

/* ---- Failing and resolving: resolve.c ---- */

/* Invalid IL at the current instruction. */
_Noreturn void import_reject(importer *self, const char *format, ...) BASE_COLD BASE_PRINTF(2, 3);
_Noreturn void import_fail(importer *self, base_error_kind kind, const char *format, ...) BASE_COLD
    BASE_PRINTF(3, 4);
/* For an error that is already filled. */
_Noreturn void import_abandon(importer *self) BASE_COLD;

BASE_INLINE void import_require(importer *self, bool succeeded)
{
    if (BASE_UNLIKELY(!succeeded)) import_abandon(self);
}

/* Passes on the result of a call that was given self->error, unless it is NULL. */
BASE_INLINE void *import_found(importer *self, void *result)
{
    import_require(self, result != NULL);
    return result;
}

/* The same for a call that throws. */
void *import_made(importer *self, void *result);
/* The same for resolving one of the IL's tokens. */
void *import_resolved(importer *self, void *result);
void import_spend(importer *self, uint32_t work);

/* Loads a class that the code needs the layout of, and records that. */
vm_class *import_use_class(importer *self, vm_class *class);
/* Each resolves the current instruction's token. */
vm_class *import_class_operand(importer *self);
vm_method *import_method_operand(importer *self);
vm_field *import_field_operand(importer *self);
/* From the instruction's token if it has one, and otherwise from its storage. */
vm_class *import_accessed_class(importer *self);
vm_class *import_class_of_storage(vm_storage storage);
const vm_signature *import_signature(importer *self, vm_method *method);
vm_field *import_find_field(importer *self, vm_class *class, const char *name);
vm_class *import_field_type(importer *self, vm_field *field);
/* What a virtual method is for exactly this class, or NULL if only trying at run time can tell. */
vm_method *import_dispatch(importer *self, vm_class *class, vm_method *declared);
bool import_is_assignable(importer *self, vm_class *from, vm_class *to);
ir_value *import_literal(importer *self, const char *text);

/* ---- The stack: stack.c ---- */

BASE_INLINE import_item import_item_of(ir_value *value)
{
    return (import_item){.value = value, .not_null = value->kind > IR_REAL};
}

BASE_INLINE import_item import_item_not_null(ir_value *value)
{
    return (import_item){.value = value, .not_null = true};
}

void import_push_item(importer *self, import_item item);
void import_push(importer *self, ir_value *value);
void import_push_integer(importer *self, ir_type type, int64_t integer);
/* Below the top `depth` items, which the caller is about to consume. */
void import_insert(importer *self, uint32_t depth, import_item item);
/* Valid until the next push. */
import_item *import_peek(importer *self, uint32_t depth);
import_item import_pop_item(importer *self);
void import_drop(importer *self, uint32_t count);
ir_value *import_pop(importer *self);
/* These convert as a store does, and reject what does not fit. A word is an address or a reference. */
ir_value *import_pop_as(importer *self, vm_class *class);
ir_value *import_pop_word(importer *self);
import_item import_pop_address(importer *self);
import_item import_as_address(importer *self, import_item item);
import_item import_pop_object(importer *self);

ir_type import_type_of(const import_item *item);
/* Makes the item an IMPORT_VALUE, and gives that. */
ir_value *import_compute(importer *self, import_item *item);
ir_value *import_coerce(importer *self, import_item *item, vm_class *class);
/* Whether an I4 is known to lie in a storage's range. */
bool import_fits(const ir_value *value, vm_storage storage);
bool import_is_integer(const import_item *item, int64_t integer);

ir_instruction *import_last(const importer *self);
/* The instruction just emitted, if it made the item's value and nothing else reads that. */
ir_instruction *import_producer(const importer *self, const import_item *item);
ir_value *import_temporary(importer *self, vm_class *class);
ir_value *import_copy(importer *self, ir_value *value);
ir_value *import_zero(importer *self, vm_class *class);
/* A computed item of the variable's type. */
void import_assign(importer *self, ir_value *variable, const import_item *item);
void import_before_update(importer *self, const ir_value *variable);
void import_before_write(importer *self);

bool import_is_not_null(const importer *self, const import_item *item);
/* The flag that the next instruction needs to use the item's `value` as an address. Only moves may come
 * between. */
uint16_t import_null_flag(importer *self, const import_item *item);
void import_check_null(importer *self, import_item *item);

/* The argument or local that the value is, or NULL. */
BASE_INLINE import_variable *import_variable_of(const importer *self, const ir_value *value)
{
    bool is_named = ir_is_variable(value) && value->id < self->variable_count;
    return is_named && self->builder.function == self->function ? &self->variables[value->id] : NULL;
}

/* ---- Arguments and locals: variables.c ---- */

void import_declare_arguments(importer *self);
void import_declare_locals(importer *self);
/* After the scan, and before any temporary. */
void import_declare_stack_mark(importer *self);
/* After the scan: settles what is known of each variable, and zeroes the locals. */
void import_start_variables(importer *self);
import_variable *import_variable_operand(importer *self, const il_instruction *instruction);
void import_load_variable(importer *self, const import_variable *variable);
void import_store_variable(importer *self, import_variable *variable);
import_item import_variable_address(importer *self, const import_variable *variable);
void import_push_arguments(importer *self, uint32_t first);
void import_duplicate(importer *self);
/* Before a return, since the method may be inlined. Gives what to return in place of `result`, or NULL. */
ir_value *import_unpin(importer *self, ir_value *result);

/* ---- Arithmetic: arithmetic.c ---- */

/* A condition, or else its outcome. */
typedef struct import_test {
    ir_value *first, *second; /* NULL if it is decided. */
    ir_condition condition;
    bool holds;
} import_test;

/* Each folds if it can. `second` is NULL for an operation on one value. */
ir_value *import_operate(importer *self, ir_opcode opcode, ir_type type, ir_value *first, ir_value *second,
                         unsigned flags);
ir_value *import_convert_value(importer *self, ir_value *value, vm_storage storage, unsigned flags);
ir_value *import_reinterpret(importer *self, ir_value *value);
ir_value *import_comparison(importer *self, ir_condition condition, ir_value *first, ir_value *second);
import_test import_pop_test(importer *self, ir_condition condition);
void import_push_zero_for_test(importer *self);
void import_binary(importer *self, ir_opcode opcode, unsigned flags);
void import_shift(importer *self, ir_opcode opcode, unsigned flags);
void import_unary(importer *self, ir_opcode opcode);
void import_convert(importer *self, vm_storage storage, unsigned flags);
void import_compare(importer *self, ir_condition condition);
void import_check_finite(importer *self);

/* ---- Memory and fields: memory.c, fields.c ---- */

import_item import_offset(importer *self, import_item address, int64_t offset);
import_item import_address_of(ir_value *variable);
ir_value *import_get(importer *self, ir_value *variable, vm_class *class, int32_t offset);
void import_set(importer *self, ir_value *variable, vm_class *class, int32_t offset, ir_value *value);
/* Leaves an I4 as wide as it is, since a store drops the upper bits by itself. */
ir_value *import_coerce_for_store(importer *self, import_item *item, vm_class *class);
/* `field` may be NULL. */
ir_value *import_load(importer *self, import_item address, vm_class *class, vm_field *field);
void import_store(importer *self, import_item address, vm_class *class, vm_field *field, import_item item);
void import_load_indirect(importer *self, vm_class *class);
void import_store_indirect(importer *self, vm_class *class);
void import_copy_object(importer *self, vm_class *class);
void import_clear_object(importer *self, vm_class *class);
void import_copy_block(importer *self);
void import_fill_block(importer *self);
void import_allocate_stack(importer *self);

/* Runs the owner's static constructor, if calling the method must. */
void import_initialize_owner(importer *self);
ir_value *import_field_symbol(importer *self, vm_field *field);
ir_value *import_static_symbol(importer *self, vm_field *field);
void import_load_field(importer *self, vm_field *field, bool has_object);
void import_store_field(importer *self, vm_field *field, bool has_object);
void import_field_address(importer *self, vm_field *field, bool has_object);

/* ---- Objects and arrays: objects.c, arrays.c ---- */

/* For the forms from IMPORT_BOX on. */
ir_value *import_make_object(importer *self, const import_item *item);
ir_value *import_type_object(importer *self, vm_class *class);
ir_value *import_nullable_has_value(importer *self, const import_item *box);
ir_value *import_new(importer *self, vm_class *class);
import_item import_boxed(importer *self, import_item item, vm_class *class);
void import_box(importer *self, vm_class *class);
void import_unbox(importer *self, vm_class *class);
void import_unbox_any(importer *self, vm_class *class);
void import_cast(importer *self, ir_opcode opcode, vm_class *class);
void import_string(importer *self);
void import_handle(importer *self);
void import_typed_reference(importer *self, vm_class *class);
void import_typed_reference_value(importer *self, vm_class *class);
void import_typed_reference_type(importer *self);

void import_new_vector(importer *self, vm_class *element);
ir_value *import_length_of(importer *self, const import_item *array);
void import_length(importer *self);
/* Of a vector or string, whose elements start at `offset`. */
void import_load_element(importer *self, vm_class *element, int32_t offset);
void import_store_element(importer *self, vm_class *element);
void import_element_address(importer *self, vm_class *element);
ir_value *import_index(importer *self, ir_value *base, ir_value *index, uint32_t size, unsigned flags);
void import_new_array(importer *self, vm_method *constructor);
void import_array_accessor(importer *self, vm_method *method);

/* ---- Calls: calls.c, routines.c, delegates.c ---- */

typedef struct import_arguments {
    ir_value **values;
    uint32_t count;
    import_item receiver; /* If there is a `this`. */
} import_arguments;

_Noreturn void import_refuse_varargs(importer *self);
import_arguments import_pop_arguments(importer *self, const vm_signature *signature);
/* Pushes the result. */
ir_instruction *import_emit_call(importer *self, ir_opcode opcode, ir_value *callee,
                                 const vm_signature *signature, const import_arguments *arguments);
void import_call(importer *self, vm_method *method, bool is_virtual);
void import_call_indirect(importer *self);
void import_new_object(importer *self, vm_method *constructor);
void import_function(importer *self, vm_method *method);
void import_virtual_function(importer *self, vm_method *method);
/* Returns what the stack holds, by a tail call if a call was just emitted that can be one. */
void import_return_by_tail_call(importer *self);

/* `result` is NULL if there is none, and then so is what is returned. */
ir_value *import_call_routine(importer *self, const vm_routine *routine, vm_class *result,
                              ir_value *const *arguments, uint32_t count);
#define IMPORT_SUPPORT(self, name, result, ...)                                \
    import_call_routine(self, &ir_support_routines[IR_SUPPORT_##name], result, \
                        (ir_value *const[]){__VA_ARGS__},                      \
                        sizeof((ir_value *const[]){__VA_ARGS__}) / sizeof(ir_value *))

/* Calls the routine that stands for the method, if it has one. */
bool import_try_routine(importer *self, vm_method *method);
/* Starts a body with its VM_ROUTINE_SHORTCUT, if it has one. */
void import_shortcut(importer *self);
/* Code that throws the exception for this kind of error. */
void import_throw_error(importer *self, base_error_kind kind, const char *message);
/* The same in place of a call: takes the arguments and leaves a result. */
void import_refuse_call(importer *self, vm_method *method, base_error_kind kind, const char *reason);

void import_new_delegate(importer *self, vm_class *class);
void import_invoke_delegate(importer *self, const vm_signature *signature);
/* The bodies of a delegate's adapters. */
void import_multicast(importer *self);
void import_open_call(importer *self);

/* ---- Other bodies than IL: intrinsics.c, stubs.c, accessors.c, activator.c ---- */

bool import_register_intrinsics(base_error *error);
/* Expands a call to a CoreLib method, if it can; otherwise it changes nothing. */
bool import_try_intrinsic(importer *self, vm_method *method);
bool import_is_hardware_instruction(const vm_method *method);
/* Whether src/interop makes the body. */
bool import_is_marshalled(vm_method *method);
/* Makes the whole body, unless it is to come from IL. */
bool import_try_stub(importer *self);
bool import_try_accessor(importer *self);
bool import_try_activator(importer *self);

/* ---- For a debugger, if the options have probes: probes.c ---- */

/* After the scan: keeps each argument and local in memory, where a debugger reads and writes it. */
void import_expose_variables(importer *self);
bool import_has_probe_at(const importer *self, uint32_t offset);
void import_probe_before(importer *self);
void import_probe_after(importer *self, uint32_t offset, il_action action);

/* ---- Control flow: flow.c, instructions.c ---- */

/* A further block for the current instruction. */
ir_block *import_new_block(importer *self);
/* Ends the block with a branch: the builder goes on where the condition fails, and import_join leads from
 * there to the returned block, where it holds. The stack must not change in between. */
ir_block *import_skip_if(importer *self, ir_condition condition, ir_value *first, ir_value *second);
void import_join(importer *self, ir_block *block);
void import_return(importer *self);
/* Whether the next instruction is in this block and has this action. */
bool import_next_is(const importer *self, il_action action, il_instruction *next);
/* Consumes that instruction. */
void import_take_next(importer *self, const il_instruction *next);
void import_il(importer *self);

#endif
