/* A method made of bare IL, for the importer's tests and its fuzzer:
 *
 *     static int Bare(int, long, double, object, string, int[], ref int, Guid, Span<int>, int?, byte, float)
 *
 * with a local of each of those types. A token's bytes are, from the lowest: a member's index, the class that
 * has it, the argument for whatever is generic, and the kind. Any token names something. */
#ifndef GRAFT_TESTS_BARE_IL_H
#define GRAFT_TESTS_BARE_IL_H

#include "base/memory.h"
#include "compiler/build.h"
#include "compiler/import.h"
#include "graft.h"
#include "vm/known.h"
#include "vm/loader/resolve.h"
#include "vm/objects/object.h"
#include "vm/threads/thread.h"

#include <stdlib.h>
#include <string.h>

enum {
    BARE_CLASS,
    BARE_METHOD,
    BARE_FIELD,
    BARE_KINDS,

    BARE_VARIABLE_COUNT = 12,
};

static const char *const bare_class_names[][2] = {
    {"System", "Int32"},
    {"System", "Object"},
    {"System", "String"},
    {"System", "Guid"},
    {"System", "Span`1"},
    {"System", "Nullable`1"},
    {"System", "Byte"},
    {"System", "Int64"},
    {"System", "Single"},
    {"System", "Double"},
    {"System", "Void"},
    {"System", "DayOfWeek"},
    {"System", "Enum"},
    {"System", "Type"},
    {"System", "Array"},
    {"System", "Math"},
    {"System", "MathF"},
    {"System", "BitConverter"},
    {"System", "GC"},
    {"System", "Func`2"},
    {"System", "Exception"},
    {"System", "ReadOnlySpan`1"},
    {"System", "IComparable`1"},
    {"System", "IParsable`1"},
    {"System", "TypedReference"},
    {"System", "ValueTuple`2"},
    {"System.Numerics", "BitOperations"},
    {"System.Threading", "Interlocked"},
    {"System.Threading", "Volatile"},
    {"System.Threading", "Thread"},
    {"System.Runtime.CompilerServices", "Unsafe"},
    {"System.Runtime.CompilerServices", "RuntimeHelpers"},
    {"System.Runtime.InteropServices", "MemoryMarshal"},
};

static struct {
    vm_dynamic_method resolver;
    vm_method *method;
    meta_body il;
    uint8_t locals[2 + BARE_VARIABLE_COUNT * (1 + sizeof(uintptr_t))];
} bare;

static const vm_class_list *bare_repeat(vm_class *class, const vm_class_list *parameters, base_error *error)
{
    vm_class *items[] = {class, class, class, class};
    return vm_class_list_of(items, BASE_MIN(parameters->count, BASE_COUNT(items)), error);
}

/* Past the named classes come a vector, an array and a pointer over the argument. */
static vm_class *bare_class(unsigned index, vm_class *argument, base_error *error)
{
    index %= BASE_COUNT(bare_class_names) + 3;
    if (index == BASE_COUNT(bare_class_names)) return vm_class_vector_of(argument, error);
    if (index == BASE_COUNT(bare_class_names) + 1) return vm_class_array_of(argument, 2, error);
    if (index == BASE_COUNT(bare_class_names) + 2) return vm_class_pointer_to(argument, error);
    vm_class *class =
        vm_assembly_find_class(vm_corelib(), bare_class_names[index][0], bare_class_names[index][1], error);
    if (!class || !class->arguments) return class;
    const vm_class_list *arguments = bare_repeat(argument, class->arguments, error);
    return arguments ? vm_class_instantiate(class, arguments, error) : NULL;
}

static bool bare_member(vm_dynamic_method *self BASE_UNUSED, meta_token token, vm_member *member,
                        base_error *error)
{
    vm_class *argument = bare_class(token >> 16 & 0xFF, vm_known.int32, error);
    vm_class *class = argument ? bare_class(token >> 8 & 0xFF, argument, error) : NULL;
    if (!class || !vm_class_load(class, error)) return false;
    uint32_t index = token & 0xFF, kind = (token >> 24) % BARE_KINDS;
    if (kind == BARE_FIELD && vm_class_field_count(class)) {
        *member = (vm_member){.field = vm_class_field_at(class, index % vm_class_field_count(class))};
    } else if (kind == BARE_METHOD && vm_class_method_count(class)) {
        vm_method *method = vm_class_method_at(class, index % vm_class_method_count(class), error);
        if (method && method->arguments) {
            const vm_class_list *arguments = bare_repeat(argument, method->arguments, error);
            method = arguments ? vm_method_instantiate(method, arguments, error) : NULL;
        }
        *member = (vm_member){.method = method};
        return method != NULL;
    } else {
        *member = (vm_member){.class = class};
    }
    return true;
}

static bool bare_body(vm_dynamic_method *self BASE_UNUSED, meta_body *il, meta_blob *locals,
                      base_error *error BASE_UNUSED)
{
    *il = bare.il;
    *locals = (meta_blob){bare.locals, sizeof bare.locals};
    return true;
}

/* The token's bytes are the signature. */
static bool bare_signature(vm_dynamic_method *self BASE_UNUSED, meta_token token, meta_blob *blob,
                           base_error *error BASE_UNUSED)
{
    static meta_token bytes;
    bytes = token;
    *blob = (meta_blob){(const uint8_t *)&bytes, sizeof bytes};
    return true;
}

static obj_string *bare_string(vm_dynamic_method *self BASE_UNUSED, meta_token token BASE_UNUSED,
                               base_error *error BASE_UNUSED)
{
    return obj_string_intern(vm_context_default(), u"text", 4);
}

/* Starts the runtime. */
static bool bare_start(void)
{
    if (!graft_runtime_create(NULL, NULL) || !vm_thread_stay_inside(NULL)) return false;
    vm_class *int32 = vm_known.int32;
    vm_class *const types[BARE_VARIABLE_COUNT] = {int32,
                                                  vm_known.int64,
                                                  vm_known.float64,
                                                  vm_known.object,
                                                  vm_known.string,
                                                  vm_class_vector_of(int32, NULL),
                                                  vm_class_byref_to(int32, NULL),
                                                  bare_class(3, NULL, NULL),
                                                  bare_class(4, int32, NULL),
                                                  bare_class(5, int32, NULL),
                                                  vm_known.uint8,
                                                  vm_known.float32};
    vm_signature *signature = vm_context_allocate(vm_context_default(), sizeof *signature + sizeof types);
    if (!signature) return false;
    *signature = (vm_signature){.result = int32, .count = BARE_VARIABLE_COUNT};
    uint8_t *local = bare.locals;
    *local++ = META_SIGNATURE_LOCALS;
    *local++ = BARE_VARIABLE_COUNT;
    for (size_t i = 0; i < BARE_VARIABLE_COUNT; i++, local += sizeof(uintptr_t)) {
        uintptr_t handle = vm_class_to_handle(signature->parameters[i] = types[i]);
        *local++ = META_ELEMENT_INTERNAL;
        memcpy(local, &handle, sizeof handle);
    }
    bare.resolver = (vm_dynamic_method){bare_body, bare_member, bare_signature, bare_string};
    bare.method = vm_method_new_dynamic(vm_context_default(), vm_corelib()->module, "Bare", signature,
                                        &bare.resolver, NULL);
    return bare.method != NULL;
}

/* `clauses` is an exception section with its header, or is empty. NULL if the IL is refused. */
static ir_function *bare_import(base_arena *arena, meta_blob code, meta_blob clauses, base_error *error)
{
    bare.il = (meta_body){.code = code.bytes, .code_size = code.size, .max_stack = 8};
    if (!meta_read_clauses(clauses, code.size, &bare.il.clauses, error)) return NULL;
    ir_function *function = ir_function_new(arena, bare.method);
    return ir_import(function, NULL, error) ? function : NULL;
}

#endif
