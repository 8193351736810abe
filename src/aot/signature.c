/* The C types of bodies, and the thunks that carry each signature between C arguments and interpreter slots.
 */
#include "aot/module.h"
#include "base/hash.h"
#include "vm/exceptions/exception.h"

#include <string.h>

static const struct {
    const char *letter;
    const char *name;
    const char *member; /* Of a vm_slot. */
} types[] = {
    [IR_VOID] = {"v", "void", NULL},      [IR_I4] = {"i", "uint32_t", "u4"},
    [IR_I8] = {"w", "module_word", "u8"}, [IR_R4] = {"f", "float", "r4"},
    [IR_R8] = {"d", "double", "r8"},      [IR_STRUCT] = {"s", "struct words", NULL},
};

static aot_type type_of(ir_type kind, const vm_class *class)
{
    if (kind == IR_STRUCT) return (aot_type){kind, BASE_MAX(vm_class_slot_count(class), 1)};
    return (aot_type){kind == IR_REFERENCE ? IR_I8 : kind, kind != IR_VOID};
}

aot_type aot_type_of_value(const ir_value *value)
{
    return value ? type_of((ir_type)value->type, value->class) : type_of(IR_VOID, NULL);
}

aot_type aot_type_of_class(const vm_class *class)
{
    return type_of(ir_type_of(class), class);
}

const char *aot_type_name(base_arena *arena, aot_type type)
{
    const char *name = types[type.kind].name;
    return type.kind == IR_STRUCT ? base_arena_printf(arena, "%s%u", name, type.words) : name;
}

static const char *add_letter(base_arena *arena, const char *name, aot_type type)
{
    return base_arena_printf(arena, "%s%s%.0u", name, types[type.kind].letter,
                             type.kind == IR_STRUCT ? type.words : 0);
}

static bool has_name(const void *signature, const void *name)
{
    return strcmp(((const aot_signature *)signature)->name, name) == 0;
}

aot_signature *aot_signature_of(aot_module *module, aot_type result, const aot_type *parameters,
                                uint32_t count)
{
    const char *name = base_arena_printf(&module->scratch, "%s_", add_letter(&module->scratch, "", result));
    for (uint32_t i = 0; i < count; i++)
        name = add_letter(&module->scratch, name, parameters[i]);
    uint64_t hash = base_hash_string(name);
    aot_signature *signature = base_table_find(&module->signature_table, hash, has_name, name);
    if (signature) return signature;

    signature = BASE_NEW(&module->arena, aot_signature);
    *signature =
        (aot_signature){.name = base_arena_copy_string(&module->arena, name),
                        .result = result,
                        .parameters = base_arena_copy(&module->arena, parameters, count * sizeof *parameters),
                        .count = count,
                        .index = module->signatures.count};
    BASE_PUSH(&module->arena, module->signatures, signature);
    aot_must(module, base_table_insert(&module->signature_table, hash, signature));
    return signature;
}

aot_signature *aot_signature_of_method(aot_module *module, vm_method *method)
{
    const vm_signature *declared = vm_method_signature(method, NULL);
    bool is_loaded = declared && vm_class_load(declared->result, NULL);
    for (uint32_t i = 0; is_loaded && i < declared->count; i++)
        is_loaded = vm_class_load(declared->parameters[i], NULL) &&
                    declared->parameters[i]->storage != VM_STORAGE_VOID;
    vm_exception_take();
    if (!is_loaded) return NULL;

    uint32_t count = declared->has_this;
    aot_type *parameters = BASE_NEW_ARRAY(&module->scratch, aot_type, declared->count + 1U);
    parameters[0] = type_of(IR_I8, NULL);
    for (uint32_t i = 0; i < declared->count; i++)
        parameters[count++] = aot_type_of_class(declared->parameters[i]);
    return aot_signature_of(module, aot_type_of_class(declared->result), parameters, count);
}

void aot_print_head(aot_module *module, base_text *text, const aot_signature *signature, const char *name)
{
    base_text_printf(text, "BASE_FAST_CALL %s %s(module_frame *caller, ",
                     aot_type_name(&module->scratch, signature->result), name);
    for (uint32_t i = 0; i < signature->count; i++)
        base_text_printf(text, "%s v%u, ", aot_type_name(&module->scratch, signature->parameters[i]), i);
    base_text_append(text, "module_word method)");
}

void aot_print_parameters(base_text *text, const aot_signature *signature)
{
    for (uint32_t i = 0; i < signature->count; i++)
        base_text_printf(text, "v%u, ", i);
}

/* ---- Thunks ---- */

static void print_slot(aot_module *module, base_text *text, aot_type type, uint32_t slot)
{
    if (type.kind == IR_STRUCT)
        base_text_printf(text, "*(%s *)&slots[%u]", aot_type_name(&module->scratch, type), slot);
    else
        base_text_printf(text, "slots[%u].%s", slot, types[type.kind].member);
}

/* A slot is always written whole, or the read of it that follows would stall. */
static void print_store(aot_module *module, base_text *text, aot_type type, uint32_t slot, const char *value)
{
    bool is_half = type.kind == IR_I4 || type.kind == IR_R4;
    base_text_append(text, "    ");
    print_slot(module, text, is_half ? type_of(IR_I8, NULL) : type, slot);
    base_text_printf(text, type.kind == IR_R4 ? " = bits_of_r4(%s);\n" : " = %s;\n", value);
}

static void print_leaving(aot_module *module, base_text *text, const aot_signature *signature)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < signature->count; i++)
        count += signature->parameters[i].words;
    base_text_append(text, "ON_STACK ");
    aot_print_head(module, text, signature,
                   base_arena_printf(&module->scratch, "%s_leave_%s", module->prefix, signature->name));
    base_text_printf(text, "\n{\n    vm_slot slots[%u];\n",
                     BASE_MAX(BASE_MAX(count, signature->result.words), 1));
    for (uint32_t i = 0, slot = 0; i < signature->count; slot += signature->parameters[i++].words)
        print_store(module, text, signature->parameters[i], slot,
                    base_arena_printf(&module->scratch, "v%u", i));
    base_text_printf(text, "    runtime->call(caller, method, slots, %u);\n", count);
    if (signature->result.kind != IR_VOID) {
        base_text_append(text, "    return ");
        print_slot(module, text, signature->result, 0);
        base_text_append(text, ";\n");
    }
    base_text_append(text, "}\n\n");
}

static void print_entering(aot_module *module, base_text *text, const aot_signature *signature)
{
    bool has_result = signature->result.kind != IR_VOID;
    base_text_printf(text,
                     "static ON_STACK BASE_FAST_CALL void enter_%s(vm_thread *thread, vm_method *method, "
                     "vm_slot *slots)\n{\n"
                     "    module_activation activation;\n"
                     "    module_activation_enter(&activation, runtime, thread);\n    ",
                     signature->name);
    if (has_result)
        base_text_printf(text, "%s result = ", aot_type_name(&module->scratch, signature->result));
    base_text_printf(text, "((code_%s *)method->native_code)(&activation.base, ", signature->name);
    for (uint32_t i = 0, slot = 0; i < signature->count; slot += signature->parameters[i++].words) {
        print_slot(module, text, signature->parameters[i], slot);
        base_text_append(text, ", ");
    }
    base_text_append(text, "(module_word)method);\n");
    if (has_result) print_store(module, text, signature->result, 0, "result");
    base_text_append(text, "    thread->activation = activation.link.parent;\n}\n\n");
}

/* In place of a method it takes what find_callee does. */
static void print_relay(aot_module *module, base_text *text, const aot_signature *signature)
{
    aot_type result = signature->result;
    bool may_have_receiver = signature->count && signature->parameters[0].kind == IR_I8;
    base_text_append(text, "ON_STACK ");
    aot_print_head(module, text, signature,
                   base_arena_printf(&module->scratch, "%s_relay_%s", module->prefix, signature->name));
    base_text_printf(text,
                     "\n{\n    method = find_callee(caller, method, %s);\n    if (UNLIKELY(!method)) return",
                     may_have_receiver ? "v0" : "0");
    if (result.kind != IR_VOID) base_text_printf(text, " (%s){0}", aot_type_name(&module->scratch, result));
    base_text_printf(text, ";\n    %sCODE(%s, method, %s_leave_%s)(caller, ",
                     result.kind == IR_VOID ? "" : "return ", signature->name, module->prefix,
                     signature->name);
    aot_print_parameters(text, signature);
    base_text_append(text, "method);\n}\n\n");
}

void aot_print_thunks(aot_module *module, base_text *text, const aot_signature *signature)
{
    print_leaving(module, text, signature);
    if (signature->is_relayed) print_relay(module, text, signature);
    if (signature->is_entered) print_entering(module, text, signature);
}
