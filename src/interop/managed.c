#include "interop/managed.h"

#include "interop/cache.h"
#include "interop/interop.h"
#include "vm/exceptions/exception.h"
#include "vm/objects/invoke.h"
#include "vm/types/name.h"

#include <string.h>

bool interop_invoke_corelib(vm_corelib_name *name, const vm_slot *arguments, size_t count, vm_slot *result)
{
    vm_method *method = vm_corelib_method(name);
    return method && vm_invoke(method, arguments, count, result);
}

obj_object *interop_construct(vm_class *class)
{
    base_error error;
    vm_method *constructor = vm_class_find_method(class, ".ctor", 0, &error);
    if (constructor) return vm_construct(constructor, NULL, 0);
    vm_throw_error(&error);
    return NULL;
}

vm_class *interop_class_from_name(vm_assembly *assembly, const char *name, size_t size)
{
    static vm_corelib_name resolve =
        VM_CORELIB_METHOD("System.Reflection.TypeNameResolver", "GetTypeReferencedByCustomAttribute", 2);
    static vm_corelib_name get_module =
        VM_CORELIB_METHOD("System.Reflection.RuntimeAssembly", "get_ManifestModule", 0);
    vm_slot text = {.pointer = obj_string_from_utf8_bytes(name, size)};
    vm_slot scope = {.object = text.pointer ? vm_assembly_object(assembly) : NULL};
    vm_slot type;
    if (!scope.object || !INTEROP_INVOKE(&get_module, &scope, scope) ||
        !INTEROP_INVOKE(&resolve, &type, text, scope))
        return NULL;
    return obj_type_class(type.object);
}

/* ---- Custom marshalers ---- */

/* A class's marshalers are a list whose head is empty. Nodes are only ever added. */
typedef struct marshaler_node {
    struct marshaler_node *next;
    obj_object *marshaler;
    obj_string *cookie;
} marshaler_node;

static obj_object *create_marshaler(vm_class *class, obj_string *cookie)
{
    static vm_corelib_name interface = VM_CORELIB_CLASS("System.Runtime.InteropServices.ICustomMarshaler");
    vm_method *factory = vm_class_find_method(class, "GetInstance", 1, NULL);
    const vm_signature *signature = factory ? vm_method_signature(factory, NULL) : NULL;
    vm_slot result = {0};
    if (signature && !signature->has_this && signature->parameters[0] == vm_known.string &&
        signature->result == vm_corelib_class(&interface) &&
        !vm_invoke(factory, &(vm_slot){.pointer = cookie}, 1, &result))
        return NULL;
    if (!result.object)
        vm_throw_new(
            "System.ApplicationException",
            "Custom marshaler '%s' has no static GetInstance(string) that returns an ICustomMarshaler.",
            vm_class_name(class).text);
    return result.object;
}

static marshaler_node *new_node(vm_class *class)
{
    marshaler_node *node = vm_context_allocate_scanned(class->context, sizeof *node);
    if (!node) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return node;
}

static marshaler_node *marshalers_of(vm_class *class)
{
    marshaler_node *head = interop_cache_find(class, INTEROP_TOPIC_MARSHALERS);
    if (head) return head;
    head = new_node(class);
    base_error error;
    if (head && !(head = interop_cache_add(class->context, class, INTEROP_TOPIC_MARSHALERS, head, &error)))
        vm_throw_error(&error);
    return head;
}

static obj_object *find_marshaler(vm_class *class, obj_string *cookie)
{
    marshaler_node *head = marshalers_of(class);
    if (!head) return NULL;
    for (marshaler_node *node = BASE_LOAD_ACQUIRE(&head->next); node; node = node->next)
        if (node->cookie->length == cookie->length &&
            memcmp(node->cookie->characters, cookie->characters, cookie->length * sizeof(uint16_t)) == 0)
            return node->marshaler;

    obj_object *marshaler = create_marshaler(class, cookie);
    marshaler_node *node = marshaler ? new_node(class) : NULL;
    if (!node) return NULL;
    gc_store(&node->marshaler, marshaler);
    gc_store(&node->cookie, cookie);
    node->next = BASE_LOAD_ACQUIRE(&head->next); /* The context keeps every node alive. */
    while (!BASE_COMPARE_EXCHANGE(&head->next, &node->next, node)) {
    }
    return marshaler;
}

obj_object *interop_custom_marshaler(const interop_type *type)
{
    obj_object *marshaler = interop_cache_find(type, INTEROP_TOPIC_MARSHALERS);
    if (marshaler) return marshaler;
    vm_assembly *assembly = type->module->assembly;
    vm_class *class = interop_class_from_name(assembly, (const char *)type->marshaler_name.bytes,
                                              type->marshaler_name.size);
    obj_string *cookie =
        class ? obj_string_from_utf8_bytes((const char *)type->cookie.bytes, type->cookie.size) : NULL;
    marshaler = cookie ? find_marshaler(class, cookie) : NULL;
    if (marshaler && vm_context_keep(assembly->context, marshaler))
        interop_cache_add(assembly->context, type, INTEROP_TOPIC_MARSHALERS, marshaler, NULL);
    return marshaler;
}
