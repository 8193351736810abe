/* Which body serves which methods. Generic code is compiled once for all reference types: each reference type
 * among a method's generic arguments, within structs too, becomes a placeholder, numbered in order. So
 * List<KeyValuePair<string, int>>::Add runs the body of List<KeyValuePair<P0, int>>::Add. */
#ifndef GRAFT_MODULE_SHARING_H
#define GRAFT_MODULE_SHARING_H

#include "base/text.h"
#include "module/format.h"
#include "vm/types/method.h"

/* What each placeholder stands for. */
typedef struct module_arguments {
    uint32_t count;
    vm_class *items[MODULE_MAX_PLACEHOLDERS];
} module_arguments;

/* Returns false if there are too many. Creates nothing. */
bool module_method_arguments(const vm_method *method, module_arguments *arguments);

/* The method whose body serves this one. */
vm_method *module_shared_method(vm_method *method, base_error *error);
/* Likewise for a generic instance; any other class is returned as it is. */
vm_class *module_shared_class(vm_class *class, base_error *error);

/* A quick hash that is equal for all the methods that a body may serve, in any build of their assemblies. */
uint32_t module_method_key(const vm_method *method);

/* Whether it is a lambda, whose name may be a sibling's in another build. */
bool module_method_is_anonymous(const vm_method *method);

/* Appends the name by which a profile asks for the body that serves the method:
 *
 *     type   = "_" | [assembly "!"] name {"+" name} ["[" type {"," type} "]"]
 *     method = type "::" name ["#" overload] ["[" type {"," type} "]"] ["@" adapter]
 *
 * "_" is any reference type, the assembly is left out for CoreLib, and a backslash goes before each of
 * MODULE_NAME_SYNTAX in a name. Appends nothing for a method that is in no assembly's metadata. */
void module_print_body_name(base_text *text, const vm_method *method);
/* The same for a type, which is no array or pointer. */
void module_print_class_name(base_text *text, const vm_class *class);

#define MODULE_NAME_SYNTAX "\\!+[],:#@"

typedef void module_assembly_visitor(vm_assembly *assembly, void *context);

/* Visit the assembly of each definition that the name mentions, perhaps more than once. */
void module_class_assemblies(const vm_class *class, module_assembly_visitor *visit, void *context);
void module_method_assemblies(const vm_method *method, module_assembly_visitor *visit, void *context);

/* Whether all of those are the framework's. */
bool module_class_is_framework(const vm_class *class);
bool module_method_is_framework(const vm_method *method);

#endif
