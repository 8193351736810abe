/* Starts the loader, and finds the parts of CoreLib that the runtime uses. */
#include "vm/known.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/loader/binder.h"
#include "vm/loader/module.h"
#include "vm/loader/name_index.h"
#include "vm/types/field.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_CORELIB_NAME = 256
};

vm_known_classes vm_known;

static const struct {
    vm_class **class;
    const char *name_space;
    const char *name;
} known_classes[] = {
#define KNOWN(member, name_space, name) {&vm_known.member, name_space, name},
#include "manifest/known.def"
#undef KNOWN
};

static vm_class **const element_classes[] = {
    [META_ELEMENT_VOID] = &vm_known.void_type, [META_ELEMENT_BOOLEAN] = &vm_known.boolean,
    [META_ELEMENT_CHAR] = &vm_known.character, [META_ELEMENT_I1] = &vm_known.int8,
    [META_ELEMENT_U1] = &vm_known.uint8,       [META_ELEMENT_I2] = &vm_known.int16,
    [META_ELEMENT_U2] = &vm_known.uint16,      [META_ELEMENT_I4] = &vm_known.int32,
    [META_ELEMENT_U4] = &vm_known.uint32,      [META_ELEMENT_I8] = &vm_known.int64,
    [META_ELEMENT_U8] = &vm_known.uint64,      [META_ELEMENT_R4] = &vm_known.float32,
    [META_ELEMENT_R8] = &vm_known.float64,     [META_ELEMENT_STRING] = &vm_known.string,
    [META_ELEMENT_I] = &vm_known.intptr,       [META_ELEMENT_TYPEDBYREF] = &vm_known.typed_reference,
    [META_ELEMENT_U] = &vm_known.uintptr,      [META_ELEMENT_OBJECT] = &vm_known.object,
};

vm_class *vm_known_element(meta_element element)
{
    return element < BASE_COUNT(element_classes) && element_classes[element] ? *element_classes[element]
                                                                             : NULL;
}

/* ---- Start-up ---- */

/* Metadata shows these as ordinary structs and classes. No other thread has seen them yet. */
static void complete_identities(void)
{
    for (size_t element = 0; element < BASE_COUNT(element_classes); element++) {
        vm_class *class = vm_known_element(element);
        if (!class) continue;
        class->element_type = (uint8_t)element;
        class->storage = vm_element_storage(element);
        if (class->storage > VM_STORAGE_VOID && class->storage < VM_STORAGE_REFERENCE)
            class->flags |= VM_CLASS_PRIMITIVE;
    }
    vm_known.nullable->flags |= VM_CLASS_NULLABLE;
}

static bool load_vector(vm_class *element, vm_class **vector, base_error *error)
{
    *vector = vm_class_vector_of(element, error);
    return *vector && vm_class_load(*vector, error);
}

static bool load_known_classes(base_error *error)
{
    for (size_t i = 0; i < BASE_COUNT(known_classes); i++) {
        *known_classes[i].class =
            vm_assembly_find_class(vm_corelib(), known_classes[i].name_space, known_classes[i].name, error);
        if (!*known_classes[i].class) return false;
    }
    complete_identities();
    for (size_t i = 0; i < BASE_COUNT(known_classes); i++) {
        if (!vm_class_load(*known_classes[i].class, error)) return false;
    }
    return load_vector(vm_known.object, &vm_known.object_array, error) &&
           load_vector(vm_known.uint8, &vm_known.byte_array, error);
}

bool vm_loader_start(const char *framework_directory, base_error *error)
{
    if (!vm_binder_start(framework_directory, error) || !load_known_classes(error) ||
        !vm_corelib_check_contract(error))
        return false;
    if (vm_hooks.assembly_loaded) vm_hooks.assembly_loaded(vm_corelib());
    return true;
}

/* ---- By name ---- */

/* Ends the string at its next '+', and returns what follows that; NULL if there is none. */
static char *split_nested(char *name)
{
    char *plus = strchr(name, '+');
    if (plus) *plus++ = '\0';
    return plus;
}

vm_class *vm_corelib_find_class(const char *full_name, base_error *error)
{
    char path[MAX_CORELIB_NAME];
    snprintf(path, sizeof path, "%s", full_name);
    char *nested = split_nested(path);
    char *dot = strrchr(path, '.');
    if (dot) *dot = '\0';
    vm_class *class = vm_assembly_find_class(vm_corelib(), dot ? path : "", dot ? dot + 1 : path, error);
    while (class && nested) {
        const char *name = nested;
        nested = split_nested(nested);
        class = vm_class_find_nested(class, name, error);
    }
    return class;
}

static bool has_simple_name(const vm_class *class, const char *name)
{
    if (class->kind != VM_CLASS_POINTER) return strcmp(class->name, name) == 0;
    size_t length = strlen(class->element->name);
    return strncmp(class->element->name, name, length) == 0 && strcmp(name + length, "*") == 0;
}

/* The order of overloads changes from one build of CoreLib to the next, so a name must fit only one. */
static vm_method *find_only_method(vm_class *class, const vm_corelib_name *name, base_error *error)
{
    vm_method *found = NULL;
    uint32_t count = 0;
    for (uint32_t i = VM_NO_MEMBER;
         (i = vm_class_next_method_named(class, name->member, i)) != VM_NO_MEMBER;) {
        vm_method *method = vm_class_method_at(class, i, error);
        const vm_signature *signature = method ? vm_method_signature(method, error) : NULL;
        if (!signature) return NULL;
        if (name->parameter_count >= 0 && signature->count != name->parameter_count) continue;
        if (name->first_parameter && !has_simple_name(signature->parameters[0], name->first_parameter))
            continue;
        found = method;
        count++;
    }
    if (count == 1) return found;
    base_fail(error, BASE_ERROR_MISSING_METHOD,
              "This CoreLib has %u methods %s::%s, where Graft expects one.", count, name->class_name,
              name->member);
    return NULL;
}

typedef enum member_kind {
    MEMBER_CLASS,
    MEMBER_METHOD,
    MEMBER_FIELD,
} member_kind;

static BASE_NOINLINE void *find_slowly(vm_corelib_name *name, member_kind kind)
{
    base_error error;
    vm_class *class = vm_corelib_find_class(name->class_name, &error);
    void *found = class && vm_class_load(class, &error) ? class : NULL;
    if (found && kind == MEMBER_METHOD) found = find_only_method(class, name, &error);
    if (found && kind == MEMBER_FIELD) found = vm_class_find_field(class, name->member, &error);
    if (!found) vm_throw_error(&error);
    return vm_publish((void *)&name->found, found);
}

static void *find(vm_corelib_name *name, member_kind kind)
{
    void *found = BASE_LOAD_ACQUIRE(&name->found);
    return BASE_LIKELY(found) ? found : find_slowly(name, kind);
}

vm_class *vm_corelib_class(vm_corelib_name *name)
{
    return find(name, MEMBER_CLASS);
}

vm_method *vm_corelib_method(vm_corelib_name *name)
{
    return find(name, MEMBER_METHOD);
}

vm_field *vm_corelib_field(vm_corelib_name *name)
{
    return find(name, MEMBER_FIELD);
}

void *vm_corelib_field_in(obj_object *object, vm_corelib_name *name)
{
    const vm_field *field = vm_corelib_field(name);
    return field ? (uint8_t *)object + field->offset : NULL;
}
