/* The parts of CoreLib that the runtime itself uses. */
#ifndef GRAFT_VM_KNOWN_H
#define GRAFT_VM_KNOWN_H

#include "metadata/signature.h"
#include "vm/vm.h"

/* All are loaded by vm_loader_start. */
typedef struct vm_known_classes {
#define KNOWN(member, name_space, name) vm_class *member;
#include "manifest/known.def"
#undef KNOWN
    vm_class *object_array;
    vm_class *byte_array;
} vm_known_classes;

extern vm_known_classes vm_known;

/* Any other type or member, named where it is used and found once:
 *
 *     static vm_corelib_name start = VM_CORELIB_METHOD("System.Threading.Thread", "StartCallback", 0);
 *     vm_method *method = vm_corelib_method(&start);
 *
 * Each loads the class, and throws if this CoreLib has no such member, or several. */
typedef struct vm_corelib_name {
    const char *class_name; /* Nested types follow a '+'. */
    const char *member;
    int parameter_count;         /* -1 for any. */
    const char *first_parameter; /* The simple name of its type, as "String" or "Char*"; NULL for any. */
    void *found;
} vm_corelib_name;

#define VM_CORELIB_CLASS(class_name) VM_CORELIB_OVERLOAD(class_name, NULL, 0, NULL)
#define VM_CORELIB_FIELD(class_name, field) VM_CORELIB_OVERLOAD(class_name, field, 0, NULL)
#define VM_CORELIB_METHOD(class_name, method, parameter_count) \
    VM_CORELIB_OVERLOAD(class_name, method, parameter_count, NULL)
#define VM_CORELIB_OVERLOAD(class_name, method, parameter_count, first_parameter) \
    {                                                                             \
        class_name, method, parameter_count, first_parameter, NULL                \
    }

vm_class *vm_corelib_class(vm_corelib_name *name);
vm_method *vm_corelib_method(vm_corelib_name *name);
vm_field *vm_corelib_field(vm_corelib_name *name);
/* The address of that field in an object of its class. */
void *vm_corelib_field_in(obj_object *object, vm_corelib_name *name);

/* The class that an element type stands for by itself, or NULL. */
vm_class *vm_known_element(meta_element element);
/* By a name as vm_corelib_name has it. */
vm_class *vm_corelib_find_class(const char *full_name, base_error *error);
/* The first needs only the image; the second needs vm_known. */
bool vm_corelib_check_version(const meta_image *image, base_error *error);
bool vm_corelib_check_contract(base_error *error);

#endif
