/* Names of types and members, for messages, dumps and statistics: "Game.Pool<Game.Loot>::Add". Nested types
 * are joined by '+', and a generic type's arity suffix is dropped. Reflection has its own format. */
#ifndef GRAFT_VM_TYPES_NAME_H
#define GRAFT_VM_TYPES_NAME_H

#include "base/text.h"
#include "vm/loader/context.h"

typedef enum vm_spelling {
    VM_SPELL_AS_CSHARP, /* List<int> */
    VM_SPELL_SIMPLY,    /* List<Int32> */
    VM_SPELL_IN_FULL,   /* System.Collections.Generic.List<System.Int32>, as the other functions here do. */
    /* System.Collections.Generic.List`1[System.Int32], as in the messages of .NET's exceptions. Only a type
     * argument shows the types that it is nested in. */
    VM_SPELL_AS_DOTNET,
} vm_spelling;

void vm_class_spell(base_text *text, const vm_class *class, vm_spelling how);
/* In parentheses. */
void vm_parameters_spell(base_text *text, const vm_signature *signature, vm_spelling how);

void vm_class_print(base_text *text, const vm_class *class);
void vm_method_print(base_text *text, const vm_method *method);
/* The same for a MethodDef row that may not be loaded, and so without generic arguments. */
void vm_definition_print(base_text *text, const meta_image *image, meta_token method);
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
