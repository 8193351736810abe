/* Names of types and members, for messages, dumps and statistics: "Game.Pool<Game.Loot>::Add". Nested types
 * are joined by '+', and a generic type's arity suffix is dropped. Reflection has its own format. */
#ifndef GRAFT_VM_NAME_H
#define GRAFT_VM_NAME_H

#include "base/text.h"
#include "vm/context.h"

void vm_class_print(base_text *text, const vm_class *class);
void vm_method_print(base_text *text, const vm_method *method);
void vm_field_print(base_text *text, const vm_field *field);
/* As AssemblyName.FullName: "Game, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null". */
void vm_assembly_name_print(base_text *text, const vm_assembly_name *name);

/* A name that is cut to fit, to use within one expression: base_fail(..., vm_class_name(class).text). */
typedef struct vm_name {
    char text[240];
} vm_name;

vm_name vm_class_name(const vm_class *class);
vm_name vm_method_name(const vm_method *method);
vm_name vm_field_name(const vm_field *field);
vm_name vm_assembly_display_name(const vm_assembly_name *name);

#endif
