/* Checks each mirror against the loaded CoreLib, once, when a routine that reads it is first bound. */
#include "vm/mirrors.h"

#include "vm/hooks.h"
#include "vm/known.h"
#include "vm/loader/context.h"
#include "vm/routine.h"
#include "vm/types/field.h"
#include "vm/types/method.h"

#include <string.h>

#define SERVICES "System.Runtime.CompilerServices"

typedef struct mirrored_field {
    const char *name; /* NULL ends a list. */
    const char *type;
    uint32_t offset, size;
    bool is_part;
} mirrored_field;

typedef struct mirror {
    const char *name_space, *enclosing, *name;
    const char *other_users;
    const mirrored_field *fields;
    vm_routine refusal;
} mirror;

static const mirror mirrors[] = {
#define MEMBER(c_type, member) offsetof(c_type, member), sizeof(__typeof__(((c_type *)0)->member))
#define AT(name, type, c_type, member)            \
    {                                             \
        name, type, MEMBER(c_type, member), false \
    }
#define AROUND(name, type, c_type, member)       \
    {                                            \
        name, type, MEMBER(c_type, member), true \
    }
#define MIRROR(name_space, enclosing, name, other_users, ...) \
    {name_space,                                              \
     enclosing,                                               \
     name,                                                    \
     other_users,                                             \
     (const mirrored_field[]){__VA_ARGS__, {0}},              \
     VM_REFUSED(name, "this CoreLib lays out " name " in another way than Graft expects")},
#include "manifest/mirrors.def"
};

typedef enum verdict {
    UNCHECKED,
    MATCHES,
    DIFFERS,
} verdict;

/* Threads that race find the same. */
static uint8_t verdicts[BASE_COUNT(mirrors)];

static bool has_field(vm_class *class, const mirrored_field *wanted, base_error *error)
{
    vm_field *field = vm_class_find_field(class, wanted->name, error);
    if (!field || field->kind != VM_FIELD_INSTANCE) return false;
    const vm_class *type = vm_field_type(field, error);
    if (!type || !vm_class_fits_name(type, wanted->type)) return false;
    return field->offset <= wanted->offset && wanted->offset + wanted->size <= field->offset + type->size &&
           (wanted->is_part || type->size == wanted->size);
}

static bool matches(const mirror *self, base_error *error)
{
    vm_class *class = vm_assembly_find_class(vm_corelib(), self->name_space,
                                             self->enclosing ? self->enclosing : self->name, error);
    if (class && self->enclosing) class = vm_class_find_nested(class, self->name, error);
    if (!class) return false;
    /* No mirrored generic type holds a T by value, so any instance stands for all. */
    if (class->arguments) {
        const vm_class_list *arguments = vm_class_list_of(&vm_known.character, 1, error);
        class =
            arguments && class->arguments->count == 1 ? vm_class_instantiate(class, arguments, error) : NULL;
    }
    for (const mirrored_field *field = self->fields; class && field->name; field++)
        if (!has_field(class, field, error)) return false;
    return class != NULL;
}

/* A lack of memory says nothing of the layout, so the next use asks again. */
static bool differs(size_t index)
{
    verdict found = BASE_LOAD_RELAXED(&verdicts[index]);
    if (found != UNCHECKED) return found == DIFFERS;
    base_error error = {0};
    found = matches(&mirrors[index], &error)         ? MATCHES
            : error.kind == BASE_ERROR_OUT_OF_MEMORY ? UNCHECKED
                                                     : DIFFERS;
    BASE_STORE_RELAXED(&verdicts[index], (uint8_t)found);
    /* A refusal may be of something that printing an exception needs. */
    if (found == DIFFERS)
        vm_log(VM_LOG_WARNING, "The routines that read a %s are turned off: %s.", mirrors[index].name,
               mirrors[index].refusal.refusal);
    return found == DIFFERS;
}

static const vm_routine *refusal_for(const vm_class *class)
{
    while (class->kind == VM_CLASS_BYREF || class->kind == VM_CLASS_POINTER)
        class = class->element;
    if (class->kind > VM_CLASS_INSTANCE || vm_class_is(class, VM_CLASS_PRIMITIVE)) return NULL;
    for (size_t i = 0; i < BASE_COUNT(mirrors); i++)
        if (*mirrors[i].name == *class->name && strcmp(mirrors[i].name, class->name) == 0)
            return differs(i) ? &mirrors[i].refusal : NULL;
    return NULL;
}

const vm_routine *vm_mirrors_refusal(const vm_routine *routine, const vm_method *method,
                                     const vm_signature *signature)
{
    const vm_routine *refusal = refusal_for(method->owner);
    if (!refusal) refusal = refusal_for(signature->result);
    for (uint32_t i = 0; !refusal && i < signature->count; i++)
        refusal = refusal_for(signature->parameters[i]);
    for (size_t i = 0; !refusal && i < BASE_COUNT(mirrors); i++) {
        const char *users = mirrors[i].other_users;
        if (users && strncmp(routine->name, users, strlen(users)) == 0 && differs(i))
            refusal = &mirrors[i].refusal;
    }
    return refusal;
}
