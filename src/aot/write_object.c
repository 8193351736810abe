/* Allocation, casts and statics as C. Each has its common case in line, and asks the runtime about the rest.
 */
#include "aot/writer.h"
#include "compiler/barrier.h"
#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/types/dispatch.h"

/* Opens a scope in which `found` is what the fast path gave, or else what the request gives. */
static void open_with_fallback(aot_writer *self, const char *fast_path, const char *request,
                               const char *first, const char *second)
{
    aot_open(self, "do");
    if (aot_is_brief(self)) {
        aot_ask(self, "module_word found", request, first, second);
        return;
    }
    aot_line(self, "module_word found = %s;", fast_path);
    aot_open(self, "if (UNLIKELY(!found))");
    aot_ask(self, "found", request, first, second);
    aot_close(self);
}

static void close_with_result(aot_writer *self)
{
    aot_assign(self, "found");
    self->indent--;
    aot_line(self, "} while (0);");
}

static void write_new(aot_writer *self)
{
    const ir_instruction *instruction = self->instruction;
    const char *class = aot_operand(self, 0);
    open_with_fallback(self, aot_format(self, "try_new(%s, %s)", aot_thread(self), class), "NEW", class, "0");
    aot_place data = {.address = aot_format(self, "FIELD(found, %d)", OBJ_HEADER_SIZE), .is_shared = true};
    if (ir_barrier_of(instruction) != IR_BARRIER_NONE)
        aot_store_references(self, "found", data, instruction->operands[1]);
    else if (instruction->opcode == IR_BOX)
        aot_store(self, (vm_storage)instruction->operands[0]->class->storage, data, instruction->operands[1]);
    close_with_result(self);
}

static void write_new_vector(aot_writer *self)
{
    const char *class = aot_operand(self, 0), *length = aot_operand(self, 1);
    uint32_t size = self->instruction->operands[0]->class->element->size;
    open_with_fallback(
        self, aot_format(self, "try_new_vector(%s, %s, %s, %u)", aot_thread(self), class, length, size),
        "NEW_VECTOR", class, length);
    close_with_result(self);
}

static void write_thread_static(aot_writer *self)
{
    const char *field = aot_operand(self, 0);
    open_with_fallback(self, aot_format(self, "try_thread_static(%s, %s)", aot_thread(self), field),
                       "THREAD_STATIC", field, "0");
    close_with_result(self);
}

static void write_unbox(aot_writer *self)
{
    const char *class = aot_operand(self, 0), *object = aot_operand(self, 1);
    aot_open(self, "if (!%s || CLASS_OF(%s) != %s)", object, object, class);
    aot_ask(self, NULL, "UNBOX", class, object);
    aot_close(self);
    aot_assign(self, "%s + %d", object, OBJ_HEADER_SIZE);
}

/* The module_cast_answer for an object that is not null. */
static const char *interface_answer(aot_writer *self, const char *object, const char *symbol,
                                    const char *castable)
{
    return aot_format(self, "CACHED_CAST(%u, %s, %s, %s, %s)", aot_inline_cache(self), object, symbol,
                      castable, aot_thread(self));
}

/* A test of an object that is not null. Unless the class is plain, false only means that it is not known. */
static const char *instance_test(aot_writer *self, const char *object, const char *symbol)
{
    const vm_class *class = self->instruction->operands[0]->class;
    if (vm_class_is(class, VM_CLASS_INTERFACE))
        return aot_format(self, "(%s == MODULE_CAST_SUCCEEDS)", interface_answer(self, object, symbol, "0"));
    if (!vm_class_is_plain(class)) return aot_format(self, "is_known_instance(%s, %s)", object, symbol);
    if (vm_class_is(class, VM_CLASS_SEALED)) return aot_format(self, "(CLASS_OF(%s) == %s)", object, symbol);
    return aot_format(self, "derives_from(%s, %s, %u)", object, symbol, class->depth);
}

static void write_cast(aot_writer *self)
{
    const char *class = aot_operand(self, 0), *object = aot_operand(self, 1);
    aot_open(self, "if (%s && !%s)", object, instance_test(self, object, class));
    aot_ask(self, NULL, "CAST", class, object);
    aot_close(self);
    aot_assign(self, "%s", object);
}

/* For an object that instance_test did not accept. */
static const char *is_in_doubt(aot_writer *self, const char *object, const char *symbol)
{
    const vm_class *class = self->instruction->operands[0]->class;
    if (class->kind == VM_CLASS_PLACEHOLDER || vm_class_is(class, VM_CLASS_NULLABLE)) return "true";
    return aot_format(self, "!is_known_cast(%s, %s, false)", object, symbol);
}

static void write_interface_test(aot_writer *self)
{
    const char *class = aot_operand(self, 0), *object = aot_operand(self, 1);
    const char *castable = aot_value(self, &(ir_value){.kind = IR_CLASS, .class = vm_known.dynamic_castable});
    aot_open(self, "do");
    aot_line(self, "module_word found = %s;", object);
    aot_line(self, "module_word answer = found ? %s : MODULE_CAST_FAILS;",
             interface_answer(self, object, class, castable));
    aot_line(self, "if (answer != MODULE_CAST_SUCCEEDS) found = 0;");
    aot_open(self, "if (answer == MODULE_CAST_UNKNOWN)");
    aot_ask(self, "found", "IS_INSTANCE", class, object);
    aot_close(self);
    close_with_result(self);
}

static void write_is_instance(aot_writer *self)
{
    if (vm_class_is(self->instruction->operands[0]->class, VM_CLASS_INTERFACE)) {
        write_interface_test(self);
        return;
    }
    const char *class = aot_operand(self, 0), *object = aot_operand(self, 1);
    const char *test = instance_test(self, object, class);
    if (vm_class_is_plain(self->instruction->operands[0]->class)) {
        aot_assign(self, "%s && %s ? %s : 0", object, test, object);
        return;
    }
    aot_open(self, "do");
    aot_line(self, "module_word found = %s;", object);
    aot_open(self, "if (found && !%s)", test);
    aot_line(self, "found = 0;");
    aot_open(self, "if (%s)", is_in_doubt(self, object, class));
    aot_ask(self, "found", "IS_INSTANCE", class, object);
    aot_close(self);
    aot_close(self);
    close_with_result(self);
}

static void write_initialize(aot_writer *self)
{
    uint32_t class = aot_class_symbol(self->module, self->instruction->operands[0]->class);
    aot_fill_cell(self,
                  aot_cell(self, aot_derived_symbol(self->module, MODULE_SYMBOL_INITIALIZED, class), true));
}

/* NULL unless cold code leaves all of the instruction to the runtime. */
static const char *brief_request(ir_opcode opcode)
{
    switch (opcode) {
    case IR_NEW: return "NEW";
    case IR_NEW_VECTOR: return "NEW_VECTOR";
    case IR_UNBOX: return "UNBOX";
    case IR_CAST: return "CAST";
    case IR_IS_INSTANCE: return "IS_INSTANCE";
    case IR_THREAD_STATIC: return "THREAD_STATIC";
    default: return NULL;
    }
}

static void write_briefly(aot_writer *self, const char *request)
{
    const ir_instruction *instruction = self->instruction;
    const char *first = aot_operand(self, 0);
    const char *second = instruction->operand_count > 1 ? aot_operand(self, 1) : "0";
    if (self->may_chain) {
        aot_ask(self, aot_value(self, instruction->result), request, first, second);
        return;
    }
    open_with_fallback(self, NULL, request, first, second);
    close_with_result(self);
}

bool aot_write_object(aot_writer *self)
{
    const char *request = aot_is_brief(self) ? brief_request((ir_opcode)self->instruction->opcode) : NULL;
    if (request) {
        write_briefly(self, request);
        return true;
    }
    switch (self->instruction->opcode) {
    case IR_NEW:
    case IR_BOX: write_new(self); break;
    case IR_NEW_VECTOR: write_new_vector(self); break;
    case IR_UNBOX: write_unbox(self); break;
    case IR_CAST: write_cast(self); break;
    case IR_IS_INSTANCE: write_is_instance(self); break;
    case IR_INITIALIZE: write_initialize(self); break;
    case IR_THREAD_STATIC: write_thread_static(self); break;
    default: return false;
    }
    return true;
}
