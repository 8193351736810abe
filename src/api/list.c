/* Listing types and members, and their attributes. The class library's reflection chooses the members, so a
 * host sees what C# sees, after a patch too. What returns false or NULL here has thrown. */
#include "api/api.h"

#include "corelib/reflection/reflection.h"
#include "vm/hooks.h"
#include "vm/loader/patch.h"
#include "vm/objects/invoke.h"
#include "vm/types/name.h"

#include <stdlib.h>

#define REFLECTION "System.Reflection."

enum {
    /* BindingFlags: DeclaredOnly, Instance, Static, Public and NonPublic. */
    ALL_DECLARED = 0x2 | 0x4 | 0x8 | 0x10 | 0x20
};

typedef struct entry {
    graft_item item;
    int32_t token;
} entry;

typedef struct lister {
    BASE_VECTOR(entry) entries;
    vm_class *class;   /* Whose members are listed. */
    vm_method *method; /* Whose parameters are. */
} lister;

/* Fills in the rest of an entry that has its name, info and token. */
typedef bool describer(const lister *self, obj_object *info, entry *described);

/* ---- Asking reflection ---- */

/* The argument is ignored by a method that takes none. */
static bool ask(obj_object *object, vm_corelib_name *name, int32_t argument, vm_slot *answer)
{
    vm_method *method = vm_corelib_method(name);
    vm_slot slots[] = {{.object = object}, {.i8 = argument}};
    return method && vm_invoke_virtual(method, slots, 1 + (size_t)name->parameter_count, answer);
}

/* Something that one member needs may be missing, and the list goes on without it. */
static bool goes_on_after(const base_error *cause)
{
    if (cause->kind == BASE_ERROR_OUT_OF_MEMORY) return vm_throw_error(cause);
    vm_exception_take();
    return true;
}

static entry *add(lister *self, obj_object *info, vm_corelib_name *get_name)
{
    vm_slot name;
    if (!ask(info, get_name, 0, &name)) return NULL;
    if (!BASE_PUSH(NULL, self->entries, (entry){.token = (int32_t)self->entries.count})) {
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
        return NULL;
    }
    entry *added = &BASE_LAST(self->entries);
    added->item.name = name.pointer ? obj_string_to_utf8(name.pointer) : base_copy_string("");
    if (added->item.name && !api_handle_new(info, &added->item.info, NULL)) return added;
    if (!vm_exception_is_pending()) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return NULL;
}

static bool add_members(lister *self, vm_corelib_name *get_members, describer *describe)
{
    static vm_corelib_name get_name = VM_CORELIB_METHOD(REFLECTION "MemberInfo", "get_Name", 0);
    static vm_corelib_name get_token = VM_CORELIB_METHOD(REFLECTION "MemberInfo", "get_MetadataToken", 0);
    obj_object *type = obj_type_of(self->class);
    vm_slot members, token;
    if (!type || !ask(type, get_members, ALL_DECLARED, &members)) return false;
    for (uint32_t i = 0; i < ((obj_array *)members.pointer)->length; i++) {
        obj_object *info = corelib_elements(members.pointer)[i];
        entry *added = add(self, info, &get_name);
        if (!added || !ask(info, &get_token, 0, &token)) return false;
        added->token = token.i4;
        if (!describe(self, info, added)) return false;
    }
    return true;
}

/* ---- Describing ---- */

static uint32_t flag_if(bool holds, uint32_t flag)
{
    return holds ? flag : 0;
}

static bool set_type(graft_item *item, vm_class *class)
{
    if (class->kind == VM_CLASS_BYREF) {
        item->flags |= GRAFT_IS_REF;
        class = class->element;
    }
    base_error cause;
    if (!vm_class_load(class, &cause)) return goes_on_after(&cause);
    item->type = (graft_type *)class;
    return true;
}

static bool describe_field(const lister *self, obj_object *info BASE_UNUSED, entry *described)
{
    vm_module *module = self->class->module;
    meta_token token = (meta_token)described->token;
    base_error cause;
    vm_field *field = vm_class_any_field_at(
        self->class, meta_member_index(module->image, self->class->token, token), &cause);
    if (!field) return vm_throw_error(&cause);
    graft_item *item = &described->item;
    uint32_t flags = vm_stated_flags(module, token, field->attributes);
    item->flags = flag_if((flags & META_ACCESS_MASK) == META_ACCESS_PUBLIC, GRAFT_IS_PUBLIC) |
                  flag_if(flags & META_FIELD_STATIC, GRAFT_IS_STATIC) |
                  flag_if(flags & (META_FIELD_INIT_ONLY | META_FIELD_LITERAL), GRAFT_IS_READ_ONLY);
    vm_class *type = vm_field_type(field, &cause);
    if (!type) return goes_on_after(&cause);
    if (!api_field_check(field, NULL)) item->field = (graft_field *)field;
    return set_type(item, type);
}

static uint32_t flags_of_method(const vm_method *method)
{
    uint32_t flags = vm_stated_flags(method->module, method->token, method->attributes);
    return flag_if((flags & META_ACCESS_MASK) == META_ACCESS_PUBLIC, GRAFT_IS_PUBLIC) |
           flag_if(flags & META_METHOD_STATIC, GRAFT_IS_STATIC) |
           flag_if(flags & META_METHOD_ABSTRACT, GRAFT_IS_ABSTRACT) |
           flag_if(vm_method_is_open(method), GRAFT_IS_GENERIC);
}

static graft_method *give_method(vm_method *method)
{
    return api_give_method(method, api_method_check(method, NULL) == GRAFT_OK);
}

static bool describe_method(const lister *self BASE_UNUSED, obj_object *info, entry *described)
{
    vm_method *method = corelib_method_of(info);
    if (!method) return false;
    described->item.flags = flags_of_method(method);
    described->item.method = give_method(method);
    return !method->signature || set_type(&described->item, method->signature->result);
}

static bool describe_property(const lister *self BASE_UNUSED, obj_object *info, entry *described)
{
    static vm_corelib_name getters[] = {VM_CORELIB_METHOD(REFLECTION "PropertyInfo", "GetGetMethod", 1),
                                        VM_CORELIB_METHOD(REFLECTION "PropertyInfo", "GetSetMethod", 1)};
    graft_item *item = &described->item;
    vm_class *type = NULL;
    for (size_t is_setter = 0; is_setter < BASE_COUNT(getters); is_setter++) {
        vm_slot accessor;
        if (!ask(info, &getters[is_setter], true, &accessor)) return false;
        if (!accessor.object) continue;
        vm_method *method = corelib_method_of(accessor.object);
        if (!method) return false;
        *(is_setter ? &item->setter : &item->method) = give_method(method);
        item->flags |= flags_of_method(method);
        const vm_signature *signature = method->signature;
        if (signature && !is_setter) type = signature->result;
        if (signature && is_setter && signature->count) type = signature->parameters[signature->count - 1];
    }
    item->flags |= flag_if(!item->setter, GRAFT_IS_READ_ONLY);
    return !type || set_type(item, type);
}

static bool add_parameters(lister *self)
{
    static vm_corelib_name from_handle = VM_CORELIB_METHOD(REFLECTION "MethodBase", "GetMethodFromHandle", 2);
    static vm_corelib_name get_parameters = VM_CORELIB_METHOD(REFLECTION "MethodBase", "GetParameters", 0);
    static vm_corelib_name get_name = VM_CORELIB_METHOD(REFLECTION "ParameterInfo", "get_Name", 0);
    const vm_signature *signature = corelib_signature_of(self->method);
    vm_slot handles[2], parameters;
    if (!signature || !(handles[0].object = obj_method_stub(self->method)) ||
        !(handles[1].object = obj_type_of(self->method->owner)))
        return false;
    obj_object *info = corelib_call(&from_handle, handles, BASE_COUNT(handles));
    if (!info || !ask(info, &get_parameters, 0, &parameters)) return false;
    for (uint32_t i = 0; i < signature->count; i++) {
        entry *added = add(self, corelib_elements(parameters.pointer)[i], &get_name);
        if (!added || !set_type(&added->item, signature->parameters[i])) return false;
        uint32_t direction = api_parameter_flags(self->method, i) & (META_PARAM_IN | META_PARAM_OUT);
        if (added->item.flags & GRAFT_IS_REF)
            added->item.flags |= flag_if(direction == META_PARAM_IN, GRAFT_IS_READ_ONLY) |
                                 flag_if(direction == META_PARAM_OUT, GRAFT_IS_OUT);
    }
    return true;
}

static bool add_type(lister *self, vm_class *class)
{
    static vm_corelib_name get_name = VM_CORELIB_METHOD("System.Type", "get_FullName", 0);
    obj_object *info = obj_type_of(class);
    entry *added = info ? add(self, info, &get_name) : NULL;
    if (!added) return false;
    uint32_t flags = vm_stated_flags(class->module, class->token, class->attributes);
    added->item.type = (graft_type *)class;
    added->item.flags = flag_if(corelib_class_is_visible(class), GRAFT_IS_PUBLIC) |
                        flag_if((flags & META_TYPE_ABSTRACT) && (flags & META_TYPE_SEALED), GRAFT_IS_STATIC) |
                        flag_if(flags & META_TYPE_ABSTRACT, GRAFT_IS_ABSTRACT) |
                        flag_if(vm_class_is(class, VM_CLASS_OPEN), GRAFT_IS_GENERIC);
    return true;
}

static bool add_types(lister *self, vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    /* The first is <Module>. */
    for (uint32_t i = 1; i < vm_assembly_class_count(assembly); i++) {
        meta_token token = meta_make_token(META_TABLE_TYPEDEF, i + 1);
        if (meta_is_removed(image, token)) continue;
        base_error cause;
        vm_class *class = vm_assembly_class_at(assembly, i, &cause);
        if (class && vm_class_load(class, &cause)) {
            if (!add_type(self, class)) return false;
        } else if (goes_on_after(&cause)) {
            vm_log(VM_LOG_WARNING, "warning: %s is left out of the types of %s: %s",
                   meta_current_name(image, token), assembly->name, cause.message);
        } else {
            return false;
        }
    }
    return true;
}

/* ---- The host's list ---- */

static void free_item(const graft_item *item)
{
    base_free((void *)item->name);
    graft_object_release(item->info);
}

static int compare_tokens(const void *first, const void *second)
{
    int32_t token = ((const entry *)first)->token, other = ((const entry *)second)->token;
    return (token > other) - (token < other);
}

static graft_list *finish(lister *self, bool is_whole, graft_error *error)
{
    size_t count = self->entries.count;
    graft_list *list = is_whole ? base_allocate(sizeof *list + count * sizeof(graft_item)) : NULL;
    if (list) {
        graft_item *items = (graft_item *)(list + 1);
        *list = (graft_list){items, count};
        /* Reflection's own order depends on what it was asked for before. */
        if (count) qsort(self->entries.items, count, sizeof(entry), compare_tokens);
        for (size_t i = 0; i < count; i++)
            items[i] = self->entries.items[i].item;
    } else {
        for (size_t i = 0; i < count; i++)
            free_item(&self->entries.items[i].item);
        if (is_whole)
            api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
        else
            api_fail_with_exception(error);
    }
    BASE_VECTOR_FREE(self->entries);
    return list;
}

void graft_list_free(graft_list *list)
{
    for (size_t i = 0; list && i < list->count; i++)
        free_item(&list->items[i]);
    base_free(list);
}

graft_list *graft_assembly_types(graft_assembly *assembly, graft_error *error)
{
    VM_SCOPE;
    lister self = {0};
    return api_enter(assembly, error) ? NULL
                                      : finish(&self, add_types(&self, (vm_assembly *)assembly), error);
}

graft_list *graft_type_fields(graft_type *type, graft_error *error)
{
    VM_SCOPE;
    static vm_corelib_name get = VM_CORELIB_METHOD("System.Type", "GetFields", 1);
    lister self = {.class = (vm_class *)type};
    return api_enter(type, error) ? NULL : finish(&self, add_members(&self, &get, describe_field), error);
}

graft_list *graft_type_properties(graft_type *type, graft_error *error)
{
    VM_SCOPE;
    static vm_corelib_name get = VM_CORELIB_METHOD("System.Type", "GetProperties", 1);
    lister self = {.class = (vm_class *)type};
    return api_enter(type, error) ? NULL : finish(&self, add_members(&self, &get, describe_property), error);
}

graft_list *graft_type_methods(graft_type *type, graft_error *error)
{
    VM_SCOPE;
    static vm_corelib_name get_constructors = VM_CORELIB_METHOD("System.Type", "GetConstructors", 1);
    static vm_corelib_name get_methods = VM_CORELIB_METHOD("System.Type", "GetMethods", 1);
    if (api_enter(type, error)) return NULL;
    lister self = {.class = (vm_class *)type};
    bool is_whole = add_members(&self, &get_constructors, describe_method) &&
                    add_members(&self, &get_methods, describe_method);
    return finish(&self, is_whole, error);
}

graft_list *graft_method_parameters(graft_method *method, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(method, error)) return NULL;
    lister self = {.method = api_method(method)};
    return finish(&self, add_parameters(&self), error);
}

/* ---- Attributes ---- */

#define HOLDER(name)                                                                \
    {                                                                               \
        VM_CORELIB_CLASS(REFLECTION name),                                          \
            VM_CORELIB_OVERLOAD("System.Attribute", "GetCustomAttributes", 3, name) \
    }

static obj_object *get_attributes(vm_corelib_name *getter, obj_object *info, vm_class *kind)
{
    static vm_corelib_name attribute = VM_CORELIB_CLASS("System.Attribute");
    if (!kind) kind = vm_corelib_class(&attribute);
    vm_slot arguments[] = {{.object = info}, {.object = kind ? obj_type_of(kind) : NULL}, {.i8 = true}};
    obj_object *array = arguments[1].object ? corelib_call(getter, arguments, BASE_COUNT(arguments)) : NULL;
    /* An app's own subclass of MemberInfo may answer null. */
    return array || vm_exception_is_pending() ? array
                                              : (obj_object *)obj_vector_new(vm_known.object_array, 0);
}

graft_object *graft_attributes(graft_object *info, graft_type *kind, graft_error *error)
{
    VM_SCOPE;
    static struct {
        vm_corelib_name class, getter;
    } holders[] = {HOLDER("MemberInfo"), HOLDER("ParameterInfo"), HOLDER("Assembly")};
    if (api_enter(info, error)) return NULL;
    obj_object *holder = api_object(info);
    for (size_t i = 0; i < BASE_COUNT(holders); i++) {
        vm_class *class = vm_corelib_class(&holders[i].class);
        if (!class) return api_give_object(NULL, error);
        if (vm_class_derives_from(holder->class, class))
            return api_give_object(get_attributes(&holders[i].getter, holder, (vm_class *)kind), error);
    }
    api_fail(error, GRAFT_ERROR_ARGUMENT,
             "Expected a Type, MemberInfo, ParameterInfo or Assembly, but got a %s",
             vm_class_name(holder->class).text);
    return NULL;
}
