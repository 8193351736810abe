/* The loader's side of live patching. A patch amends an assembly's image (metadata/amendments.h), and its
 * classes, methods and fields then appear on demand like any others. */
#ifndef GRAFT_VM_LOADER_PATCH_H
#define GRAFT_VM_LOADER_PATCH_H

#include "metadata/amendments.h"
#include "vm/types/field.h"
#include "vm/types/method.h"

/* What a patch removed still works for the code that uses it, but is not found by name or by reflection. */
BASE_INLINE bool vm_method_is_removed(const vm_method *method)
{
    return meta_is_amended(method->module->image) && meta_is_removed(method->module->image, method->token);
}

BASE_INLINE bool vm_field_is_removed(const vm_field *field)
{
    return meta_is_amended(field->module->image) && meta_is_removed(field->module->image, field->token);
}

BASE_INLINE bool vm_class_is_removed(const vm_class *class)
{
    return class->kind <= VM_CLASS_INSTANCE && meta_is_removed(class->module->image, class->token);
}

/* A definition's flags as the app's source has them, given those that the runtime goes by. */
BASE_INLINE uint32_t vm_stated_flags(const vm_module *module, meta_token token, uint32_t flags)
{
    return token && meta_is_amended(module->image) ? flags ^ meta_withheld_flags(module->image, token)
                                                   : flags;
}

/* `name` stays as it was when a patch renames something. These give the name that the app's source has. */
BASE_INLINE const char *vm_method_current_name(const vm_method *method)
{
    const meta_image *image = method->module->image;
    return meta_is_amended(image) && method->token ? meta_current_name(image, method->token) : method->name;
}

BASE_INLINE const char *vm_field_current_name(const vm_field *field)
{
    const meta_image *image = field->module->image;
    return meta_is_amended(image) ? meta_current_name(image, field->token) : field->name;
}

BASE_INLINE const char *vm_class_current_name(const vm_class *class)
{
    return class->kind <= VM_CLASS_INSTANCE && meta_is_amended(class->module->image)
               ? meta_current_name(class->module->image, class->token)
               : class->name;
}

/* Where an object's value of a VM_FIELD_ADDED is. It lives as long as the object, and never moves. An object
 * that has none yet gets what the field's initializer gives, or zero. Throws if it cannot be made. */
void *vm_added_field_address(obj_object *object, vm_field *field);
/* The same for a store, which runs no initializer. */
void *vm_added_field_place(obj_object *object, vm_field *field);
bool vm_added_field_has_value(obj_object *object, const vm_field *field);
/* Gives a clone the values that the original has for such fields. Throws if it fails. */
bool vm_added_fields_copy(obj_object *clone, obj_object *original);

/* For a static of an initialized class: whether it has its value too, so that a readonly one may be
 * folded. */
BASE_INLINE bool vm_static_is_ready(const vm_field *field)
{
    return BASE_LOAD_ACQUIRE(&field->readiness) == VM_STATIC_READY;
}

/* Whether a patch may give a static another value, though it is readonly. */
BASE_INLINE bool vm_static_is_patchable(const vm_field *field)
{
    return !field->module->assembly->is_framework;
}

/* The classes, as a set of definitions, in which a patch changes something that their subclasses see too. */
typedef struct vm_hierarchy {
    base_map definitions;
    bool has_interface;
    bool has_new_interfaces; /* Interfaces changed, so variance may alter any cast. */
    bool has_all;
} vm_hierarchy;

BASE_INLINE bool vm_hierarchy_is_empty(const vm_hierarchy *hierarchy)
{
    return !hierarchy->definitions.table.count && !hierarchy->has_interface && !hierarchy->has_all;
}

bool vm_hierarchy_add(vm_hierarchy *hierarchy, vm_class *definition);
/* Whether a loaded class may be one of those, an instance of one, or a subclass. */
bool vm_hierarchy_covers(const vm_hierarchy *hierarchy, const vm_class *class);

/* Makes those classes forget their virtual calls, and all their casts if need be, and keeps any from being
 * remembered until vm_dispatch_resume, which takes no lock. Other threads may be running. */
void vm_dispatch_suspend(const vm_hierarchy *hierarchy);
void vm_dispatch_resume(void);

/* Whether a patch that gives a class an interface could make this cast succeed, if it fails now. Such a cast
 * is not folded, since a frame that has folded it may outlive the patch. A struct's own interfaces do not
 * count: generic code owes its speed to folding those. */
bool vm_patch_may_allow_cast(const vm_class *from, const vm_class *to);

/* Every class that has been built. The walk holds no lock, and keeps the class's context loaded.
 *
 *     for (vm_class_walk walk = {0}; vm_class_next(&walk);) */
typedef struct vm_class_walk {
    vm_context_walk contexts;
    vm_class *class;
} vm_class_walk;

bool vm_class_next(vm_class_walk *walk);

/* Copies the flags of an amended image to the classes, methods and fields that were made before. */
void vm_module_refresh(vm_module *module);

#endif
