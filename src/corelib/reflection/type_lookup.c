/* Finding an assembly's types: all of them, or one by name. CoreLib parses the names. */
#include "corelib/reflection/reflection.h"

#include "base/memory.h"
#include "metadata/lookup.h"
#include "vm/loader/patch.h"
#include "vm/objects/invoke.h"

typedef struct type_query {
    const void *const *nested_names; /* UTF-8, or UTF-16 if case is ignored. */
    int32_t nested_count;
    bool ignores_case;
} type_query;

static bool same_ignoring_case(const char *first, const char *second)
{
    return corelib_equal_ignoring_case(corelib_blob_of(first), corelib_blob_of(second));
}

static meta_token scan_ignoring_case(const meta_image *image, meta_table table, const char *name_space,
                                     const char *name)
{
    meta_range rows = meta_table_rows(image, table);
    for (meta_token row = rows.first; row < rows.end && !vm_exception_is_pending(); row++)
        if (same_ignoring_case(meta_current_name(image, row), name) &&
            same_ignoring_case(meta_current_namespace(image, row), name_space) &&
            !meta_enclosing_type(image, row))
            return row;
    return 0;
}

/* Each of these two gives NULL without throwing if there is no such type. */
static vm_class *find_outermost(vm_assembly *assembly, const char *name_space, const char *name,
                                bool ignores_case)
{
    const meta_image *image = assembly->module->image;
    if (ignores_case) {
        meta_token row = scan_ignoring_case(image, META_TABLE_TYPEDEF, name_space, name);
        if (!row) row = scan_ignoring_case(image, META_TABLE_EXPORTEDTYPE, name_space, name);
        if (!row) return NULL;
        name_space = meta_current_namespace(image, row);
        name = meta_current_name(image, row);
    }
    base_error error;
    vm_class *class = vm_assembly_find_class(assembly, name_space, name, &error);
    if (!class && error.kind != BASE_ERROR_TYPE_LOAD) vm_throw_error(&error);
    return class;
}

static vm_class *find_nested(vm_class *enclosing, const char *name_space, const char *name, bool ignores_case)
{
    const meta_image *image = enclosing->module->image;
    for (meta_token row = 0; ignores_case && (row = meta_next_nested_type(image, enclosing->token, row));) {
        if (same_ignoring_case(meta_current_name(image, row), name) &&
            same_ignoring_case(meta_current_namespace(image, row), name_space))
            return find_nested(enclosing, meta_current_namespace(image, row), meta_current_name(image, row),
                               false);
        if (vm_exception_is_pending()) return NULL;
    }
    base_error error;
    vm_class *class = vm_class_find_nested_in(enclosing, name_space, name, &error);
    if (!class && error.kind != BASE_ERROR_TYPE_LOAD) vm_throw_error(&error);
    return class;
}

/* NULL after throwing. */
static char *copy_name(const void *name, const type_query *query)
{
    if (query->ignores_case) return corelib_utf8_from_characters(name);
    char *copy = base_copy_string(name);
    if (!copy) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return copy;
}

/* A type is also found by a name that a patch has taken from it, for the code that still uses that. */
static bool is_called(const vm_class *class, const char *name_space, const char *name)
{
    const meta_image *image = class->module->image;
    return !meta_is_amended(image) || (strcmp(meta_current_name(image, class->token), name) == 0 &&
                                       strcmp(meta_current_namespace(image, class->token), name_space) == 0);
}

/* With no enclosing type, the name is an outermost one. */
static vm_class *find_part(vm_assembly *assembly, vm_class *enclosing, const void *full_name,
                           const type_query *query)
{
    char *copy = copy_name(full_name, query), *name = copy;
    if (!copy) return NULL;
    const char *name_space = corelib_split_type_name(&name);
    vm_class *class = enclosing ? find_nested(enclosing, name_space, name, query->ignores_case)
                                : find_outermost(assembly, name_space, name, query->ignores_case);
    if (class && !query->ignores_case && !is_called(class, name_space, name)) class = NULL;
    base_free(copy);
    return class;
}

static obj_object *find_type(vm_assembly *assembly, const void *full_name, const type_query *query)
{
    vm_class *class = find_part(assembly, NULL, full_name, query);
    for (int32_t i = 0; class && i < query->nested_count; i++)
        class = find_part(assembly, class, query->nested_names[i], query);
    return class && !vm_class_is_removed(class) ? obj_type_of(class) : NULL;
}

static void get_type(const corelib_assembly_argument *argument, const char *name,
                     const void *const *nested_names, int32_t nested_count, corelib_object_slot result)
{
    *result = find_type(argument->assembly, name, &(type_query){nested_names, nested_count, false});
}

static void get_type_ignoring_case(const corelib_assembly_argument *argument, const uint16_t *name,
                                   const void *const *nested_names, int32_t nested_count,
                                   corelib_object_slot result)
{
    *result = find_type(argument->assembly, name, &(type_query){nested_names, nested_count, true});
}

static void get_forwarded_type(const corelib_assembly_argument *argument, meta_token row,
                               corelib_object_slot result)
{
    const meta_image *image = argument->assembly->module->image;
    if (meta_token_table(meta_cell(image, row, META_EXPORTEDTYPE_IMPLEMENTATION)) != META_TABLE_ASSEMBLYREF)
        return;
    base_error error;
    vm_class *class =
        vm_assembly_find_class(argument->assembly, meta_namespace(image, row), meta_name(image, row), &error);
    *result = corelib_type_object(class, &error);
}

static obj_array *shortened(obj_array *vector, uint32_t length)
{
    obj_array *copy = obj_vector_new(vector->header.class, length);
    if (copy) gc_move(copy->data, vector->data, length * sizeof(obj_object *));
    return copy;
}

static void throw_with_failures(obj_array *types, obj_array *failures)
{
    static vm_corelib_name constructor =
        VM_CORELIB_METHOD("System.Reflection.ReflectionTypeLoadException", ".ctor", 3);
    vm_method *method = vm_corelib_method(&constructor);
    obj_string *message =
        method ? obj_string_from_utf8("Unable to load one or more of the requested types.") : NULL;
    vm_slot arguments[] = {{.pointer = types}, {.pointer = failures}, {.pointer = message}};
    obj_object *exception = message ? vm_construct(method, arguments, 3) : NULL;
    if (exception) vm_throw(exception);
}

/* The types that cannot be loaded are reported together, and leave nulls at the end. */
static void get_defined_types(const corelib_module_argument *argument, corelib_object_slot result)
{
    vm_assembly *assembly = argument->module->assembly;
    uint32_t count = BASE_MAX(vm_assembly_class_count(assembly), 1) - 1;
    obj_array *types = obj_vector_of(vm_known.runtime_type, count);
    obj_array *failures = types ? obj_vector_of(vm_known.exception, count) : NULL;
    if (!failures) return;
    uint32_t type_count = 0, failure_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (meta_is_removed(argument->module->image, meta_make_token(META_TABLE_TYPEDEF, i + 2))) continue;
        base_error error;
        obj_object *type = corelib_type_object(vm_assembly_class_at(assembly, i + 1, &error), &error);
        if (type)
            obj_vector_set(types, type_count++, type);
        else
            obj_vector_set(failures, failure_count++, vm_exception_take());
    }
    if (type_count + failure_count < count && !(types = shortened(types, type_count + failure_count))) return;
    if (failure_count == 0)
        *result = &types->header;
    else if ((failures = shortened(failures, failure_count)))
        throw_with_failures(types, failures);
}

static void get_exported_types(const corelib_assembly_argument *argument, corelib_object_slot result)
{
    uint32_t count = vm_assembly_class_count(argument->assembly);
    obj_array *types = obj_vector_of(vm_known.type, count);
    if (!types) return;
    uint32_t used = 0;
    for (uint32_t i = 1; i < count; i++) {
        /* A hidden type is not even named, since its base type's assembly may be missing. */
        const meta_image *image = argument->assembly->module->image;
        meta_token row = meta_row_token(image, META_TABLE_TYPEDEF, i + 1);
        uint32_t visibility = meta_flags(image, row) & META_TYPE_VISIBILITY_MASK;
        if (row && visibility != META_TYPE_PUBLIC && visibility != META_TYPE_NESTED_PUBLIC) continue;
        base_error error;
        vm_class *class = vm_assembly_class_at(argument->assembly, i, &error);
        if (class && (!corelib_class_is_visible(class) || vm_class_is_removed(class))) continue;
        obj_object *type = corelib_type_object(class, &error);
        if (!type) return;
        obj_vector_set(types, used++, type);
    }
    *result = (obj_object *)shortened(types, used);
}

/* What "!0" or "!!0" means in the name that an UnsafeAccessorType gives. */
static uintptr_t resolve_generic_parameter(const vm_method *accessor, corelib_bool of_method, uint32_t index)
{
    const vm_class_list *arguments = of_method ? accessor->arguments : accessor->owner->arguments;
    base_error error;
    if (!arguments || index >= arguments->count || !corelib_loaded(arguments->items[index], &error)) return 0;
    return vm_class_to_handle(arguments->items[index]);
}

const vm_routine corelib_type_lookup_routines[] = {
    VM_ROUTINE("AssemblyNative_GetExportedTypes", get_exported_types, 0),
    VM_ROUTINE("AssemblyNative_GetForwardedType", get_forwarded_type, 0),
    VM_ROUTINE("AssemblyNative_GetTypeCore", get_type, 0),
    VM_ROUTINE("AssemblyNative_GetTypeCoreIgnoreCase", get_type_ignoring_case, 0),
    VM_ROUTINE("RuntimeModule_GetTypes", get_defined_types, 0),
    VM_ROUTINE("UnsafeAccessors_ResolveGenericParamToTypeHandle", resolve_generic_parameter, 0),
    VM_ROUTINES_END,
};
