/* The bodies of UnsafeAccessor methods, which reach a member of another type whatever its accessibility. */
#include "compiler/importer/importer.h"

#include "compiler/importer/modules.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "vm/loader/patch.h"
#include "vm/loader/signature.h"
#include "vm/objects/invoke.h"
#include "vm/threads/thread.h"
#include "vm/types/class_list.h"

#include <string.h>

/* UnsafeAccessorKind. */
typedef enum accessor_kind {
    ACCESSES_CONSTRUCTOR,
    ACCESSES_METHOD,
    ACCESSES_STATIC_METHOD,
    ACCESSES_FIELD,
    ACCESSES_STATIC_FIELD,
} accessor_kind;

typedef struct accessor {
    accessor_kind kind;
    const char *name;
    vm_class *target;
    /* The result and then the parameters, with each UnsafeAccessorType applied. */
    vm_class **types;
    uint32_t parameter_count;
    uint32_t first; /* The first parameter that the member itself takes. */
} accessor;

static _Noreturn void reject(importer *self, const char *reason)
{
    import_fail(self, BASE_ERROR_BAD_IMAGE, "invalid usage of UnsafeAccessorAttribute: %s", reason);
}

/* CoreLib has the parser for type names, and knows how they bind. */
static vm_class *class_named(importer *self, meta_blob name)
{
    static vm_corelib_name get_assembly = VM_CORELIB_METHOD("System.RuntimeType", "get_Assembly", 0);
    static vm_corelib_name get_type =
        VM_CORELIB_OVERLOAD("System.Reflection.TypeNameResolver", "GetTypeHelper", 5, "Char*");
    if (vm_thread_current()->forbids_managed_code)
        import_fail(self, BASE_ERROR_NOT_SUPPORTED, "finding an UnsafeAccessorType runs managed code");
    uint16_t *units = BASE_NEW_ARRAY(self->arena, uint16_t, (size_t)name.size + 1);
    base_utf8_to_utf16((const char *)name.bytes, name.size, units);

    vm_slot owner = {.object = import_made(self, obj_type_of(self->method->owner))}, assembly, type = {0};
    if (vm_invoke(import_made(self, vm_corelib_method(&get_assembly)), &owner, 1, &assembly)) {
        vm_slot arguments[] = {
            {.pointer = units}, assembly, {.i4 = true}, {.i4 = false}, {.pointer = self->method}};
        if (!vm_invoke(import_made(self, vm_corelib_method(&get_type)), arguments, BASE_COUNT(arguments),
                       &type))
            type.object = NULL;
    }
    return obj_type_class(import_made(self, type.object));
}

/* Sequence 0 is the result. */
static vm_class *type_at(const vm_signature *signature, uint32_t sequence)
{
    return sequence ? signature->parameters[sequence - 1] : signature->result;
}

static vm_class *real_type(importer *self, uint32_t sequence, vm_class *declared)
{
    const meta_image *image = self->method->module->image;
    meta_token parameter = meta_method_param(image, self->method->token, sequence);
    meta_token attribute =
        parameter ? manifest_find_attribute(image, parameter, MANIFEST_UNSAFE_ACCESSOR_TYPE) : 0;
    if (!attribute) return declared;
    meta_cursor cursor = meta_attribute_arguments(image, attribute);
    meta_blob name = meta_read_text(&cursor);
    if (!name.bytes) reject(self, "an UnsafeAccessorType has no name");

    vm_class *real = class_named(self, name);
    bool is_byref = declared->kind == VM_CLASS_BYREF;
    if (is_byref && real->kind != VM_CLASS_BYREF)
        real = import_found(self, vm_class_byref_to(real, self->error));
    const vm_class *stated = is_byref ? declared->element : declared,
                   *meant = is_byref ? real->element : real;
    bool fits = stated == vm_known.object
                    ? meant->storage == VM_STORAGE_REFERENCE
                    : stated->kind == VM_CLASS_POINTER && meant->kind == VM_CLASS_POINTER;
    if (!fits || (is_byref && sequence == 0))
        import_fail(self, BASE_ERROR_NOT_SUPPORTED, "UnsafeAccessorType cannot make this a %s",
                    vm_class_name(real).text);
    return real;
}

static accessor read_accessor(importer *self, meta_token attribute)
{
    meta_cursor cursor = meta_attribute_arguments(self->method->module->image, attribute);
    accessor access = {.kind = meta_read_u32(&cursor), .name = vm_method_current_name(self->method)};
    meta_blob name = {0};
    if (meta_read_u16(&cursor)) { /* Name is the only property: its kind, type and own name come first. */
        meta_read_u16(&cursor);
        meta_read_text(&cursor);
        name = meta_read_text(&cursor);
    }
    if (cursor.failed || access.kind > ACCESSES_STATIC_FIELD) reject(self, "its kind is unknown");
    if (!vm_method_is_static(self->method)) reject(self, "the method is not static");
    if (name.bytes) access.name = base_arena_copy_text(self->arena, (const char *)name.bytes, name.size);

    const vm_signature *signature = import_signature(self, self->method);
    access.parameter_count = signature->count;
    access.types = BASE_NEW_ARRAY(self->arena, vm_class *, signature->count + 1);
    for (uint32_t i = 0; i <= signature->count; i++)
        access.types[i] = real_type(self, i, type_at(signature, i));

    access.first = access.kind != ACCESSES_CONSTRUCTOR;
    if (access.first > signature->count) reject(self, "no parameter gives the type");
    if (type_at(import_signature(self, self->method->definition), access.first)->kind == VM_CLASS_PARAMETER)
        reject(self, "the type is a generic parameter");
    vm_class *target = access.types[access.first];
    bool is_byref = target->kind == VM_CLASS_BYREF;
    access.target = is_byref ? target->element : target;
    if (access.kind == ACCESSES_CONSTRUCTOR) {
        if (name.size || is_byref || target == vm_known.void_type)
            reject(self, "a constructor has no name, and returns its type");
        access.name = ".ctor";
    } else if ((access.kind == ACCESSES_METHOD || access.kind == ACCESSES_FIELD) && !is_byref &&
               vm_class_is(target, VM_CLASS_VALUE_TYPE)) {
        reject(self, "a struct must be passed by reference");
    }
    if (access.target->kind >= VM_CLASS_POINTER) reject(self, "the type has no members");
    import_use_class(self, access.target);
    return access;
}

/* The candidate over the accessor's generic arguments, if it then has the accessor's signature. */
static vm_method *matching(importer *self, const accessor *access, vm_method *candidate)
{
    const vm_class_list *arguments = self->method->arguments;
    if (strcmp(vm_method_current_name(candidate), access->name) != 0 ||
        vm_method_is_static(candidate) != (access->kind == ACCESSES_STATIC_METHOD))
        return NULL;
    if ((candidate->arguments ? candidate->arguments->count : 0) != (arguments ? arguments->count : 0))
        return NULL;
    if (arguments) candidate = import_found(self, vm_method_instantiate(candidate, arguments, self->error));
    const vm_signature *signature = import_signature(self, candidate);
    if (signature->count != access->parameter_count - access->first ||
        (access->first && signature->result != access->types[0]))
        return NULL;
    return memcmp(signature->parameters, access->types + 1 + access->first,
                  signature->count * sizeof(vm_class *)) == 0
               ? candidate
               : NULL;
}

/* Whether two types that some arguments make equal have the same generic parameters in the same places. */
static bool are_written_alike(const vm_class *own, const vm_class *declared)
{
    if (!((own->flags | declared->flags) & VM_CLASS_OPEN)) return true;
    if (own->kind == VM_CLASS_PARAMETER || declared->kind == VM_CLASS_PARAMETER)
        return own->element_type == declared->element_type && own->position == declared->position;
    if (own->element) return declared->element && are_written_alike(own->element, declared->element);
    uint32_t count = vm_class_list_count(own->arguments);
    bool alike = count == vm_class_list_count(declared->arguments);
    for (uint32_t i = 0; alike && i < count; i++)
        alike = are_written_alike(own->arguments->items[i], declared->arguments->items[i]);
    return alike;
}

/* This tells M(T) from M(U) and M(int) in an instance over int. Sequence 0 is the result. */
static bool is_generic_alike(importer *self, const accessor *access, uint32_t sequence,
                             const vm_class *declared)
{
    bool is_named = access->types[sequence] != type_at(import_signature(self, self->method), sequence);
    const vm_class *own = type_at(import_signature(self, self->method->definition), sequence);
    /* A field's accessor returns a reference to the field's type. */
    return is_named || are_written_alike(access->kind >= ACCESSES_FIELD ? own->element : own, declared);
}

static bool is_method_alike(importer *self, const accessor *access, vm_method *candidate)
{
    const vm_signature *declared = import_signature(self, candidate->definition);
    for (uint32_t i = 0; i < declared->count; i++)
        if (!is_generic_alike(self, access, 1 + access->first + i, declared->parameters[i])) return false;
    return !access->first || is_generic_alike(self, access, 0, declared->result);
}

static bool is_field_alike(importer *self, const accessor *access, uint32_t index)
{
    if (!access->target->arguments) return true;
    vm_class *definition = access->target->definition;
    import_require(self, vm_class_load(definition, self->error));
    vm_field *field = import_found(self, vm_class_any_field_at(definition, index, self->error));
    return is_generic_alike(self, access, 0, import_found(self, vm_field_type(field, self->error)));
}

/* The accessor's own generic parameters must meet the target's constraints, whatever their arguments are. */
static void check_constraints(importer *self, vm_method *target)
{
    const vm_method *own = self->method->definition;
    if (!own->arguments) return;
    vm_class *owner = target->owner;
    if (own->owner->arguments && owner->arguments && own->owner->arguments->count == owner->arguments->count)
        owner =
            import_found(self, vm_class_instantiate(owner->definition, own->owner->arguments, self->error));
    vm_method *open = import_found(self, vm_method_in_class(target, owner, self->error));
    open = import_found(self, vm_method_instantiate(open, own->arguments, self->error));
    if (vm_method_check_constraints(open, self->error)) return;
    import_require(self, self->error->kind == BASE_ERROR_VERIFICATION);
    import_reject(self, "its type parameters lack constraints that those of %s have", target->name);
}

/* The method's signature from that type on. Sequence 0 is the result. */
static vm_raw_signature signature_from(const vm_method *method, uint32_t sequence)
{
    vm_raw_signature signature = vm_raw_signature_of(method->module, method->token, method->owner);
    meta_cursor cursor = meta_cursor_at(signature.blob);
    meta_read_method_header(&cursor);
    while (sequence--)
        meta_skip_type(&cursor);
    signature.blob = (meta_blob){cursor.next, cursor.remaining};
    return signature;
}

/* Whether their custom modifiers and the calling conventions of their function pointers agree too. */
static bool matches_exactly(importer *self, const accessor *access, const vm_method *candidate)
{
    bool equal = true;
    for (uint32_t i = !access->first; equal && i + access->first <= access->parameter_count; i++) {
        vm_raw_signature own = signature_from(self->method, i ? i + access->first : 0),
                         declared = signature_from(candidate, i);
        import_require(self, vm_types_match(&own, &declared, self->method->arguments, &equal, self->error));
    }
    return equal;
}

static vm_method *find_method(importer *self, const accessor *access)
{
    vm_method *found = NULL, *exact = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < vm_class_method_count(access->target); i++) {
        vm_method *method =
            matching(self, access, import_found(self, vm_class_method_at(access->target, i, self->error)));
        if (!method || !is_method_alike(self, access, method)) continue;
        if (matches_exactly(self, access, method)) exact = method;
        found = method;
        count++;
    }
    if (count > 1 && !exact)
        import_fail(self, BASE_ERROR_AMBIGUOUS_MATCH, "%s has several such methods as %s",
                    vm_class_name(access->target).text, access->name);
    if (exact) found = exact;
    if (!found)
        import_fail(self, BASE_ERROR_MISSING_METHOD, "%s has no such method as %s",
                    vm_class_name(access->target).text, access->name);
    check_constraints(self, found);
    return found;
}

static vm_field *find_field(importer *self, const accessor *access)
{
    if (access->parameter_count != 1 || access->types[0]->kind != VM_CLASS_BYREF)
        reject(self, "a field's accessor takes one parameter, and returns a reference");
    for (uint32_t i = 0; i < vm_class_all_field_count(access->target); i++) {
        vm_field *field = import_found(self, vm_class_any_field_at(access->target, i, self->error));
        bool is_static = field->attributes & META_FIELD_STATIC;
        if (strcmp(vm_field_current_name(field), access->name) == 0 &&
            is_static == (access->kind == ACCESSES_STATIC_FIELD) &&
            import_field_type(self, field) == access->types[0]->element && is_field_alike(self, access, i)) {
            import_start_modules_of_field(self, field);
            return field;
        }
    }
    import_fail(self, BASE_ERROR_MISSING_FIELD, "%s has no such field as %s",
                vm_class_name(access->target).text, access->name);
}

static void push_arguments(importer *self, const accessor *access)
{
    bool has_instance = access->kind == ACCESSES_METHOD || access->kind == ACCESSES_FIELD;
    for (uint32_t id = has_instance ? 0 : access->first; id < access->parameter_count; id++) {
        vm_class *type = access->types[id + 1];
        import_load_variable(self, &self->variables[id]);
        if (id < access->first && type->kind == VM_CLASS_BYREF &&
            access->target->storage == VM_STORAGE_REFERENCE) {
            import_load_indirect(self, vm_known.object);
            import_cast(self, IR_CAST, access->target);
        } else if (type != self->variables[id].value->class && type->storage == VM_STORAGE_REFERENCE) {
            import_cast(self, IR_CAST, import_use_class(self, type));
        }
    }
}

bool import_try_accessor(importer *self)
{
    meta_token attribute =
        manifest_find_attribute(self->method->module->image, self->method->token, MANIFEST_UNSAFE_ACCESSOR);
    if (!attribute) return false;
    accessor access = read_accessor(self, attribute);
    self->stack.count = 0;
    push_arguments(self, &access);
    if (access.kind >= ACCESSES_FIELD)
        import_field_address(self, find_field(self, &access), access.kind == ACCESSES_FIELD);
    else if (access.kind == ACCESSES_CONSTRUCTOR)
        import_new_object(self, find_method(self, &access));
    else
        import_call(self, find_method(self, &access), access.kind == ACCESSES_METHOD);
    return true;
}
