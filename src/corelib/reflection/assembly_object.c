/* The managed objects for assemblies, modules and collectible contexts. */
#include "corelib/reflection/reflection.h"

#include "vm/loader/module.h"

/* The first object to be stored wins. */
static obj_object *publish(obj_object **place, vm_context *context, obj_object *object)
{
    if (!object) return NULL;
    if (vm_context_keep(context, object)) return vm_publish((void *)place, object);
    vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return NULL;
}

obj_object *corelib_context_keeper(vm_context *context)
{
    static vm_corelib_name class = VM_CORELIB_CLASS("System.Reflection.LoaderAllocator");
    obj_object *object = BASE_LOAD_ACQUIRE(&context->reflection_object);
    if (object || !context->collectible) return object;
    obj_array *slots = obj_vector_new(vm_known.object_array, 1);
    if (!slots) return NULL;
    obj_vector_set(slots, 0, context->owner);
    const corelib_field_value fields[] = {{"m_slots", {.pointer = slots}}, {0}};
    return publish(&context->reflection_object, context, corelib_new_with_fields(&class, fields));
}

obj_object *corelib_module_object(vm_module *module)
{
    static vm_corelib_name class = VM_CORELIB_CLASS("System.Reflection.RuntimeModule");
    obj_object *object = BASE_LOAD_ACQUIRE(&module->reflection_object);
    if (object) return object;
    const corelib_field_value fields[] = {
        {"m_runtimeAssembly", {.object = vm_assembly_object(module->assembly)}},
        {"m_pData", {.pointer = module}},
        {0},
    };
    if (!fields[0].value.object) return NULL;
    return publish(&module->reflection_object, module->assembly->context,
                   corelib_new_with_fields(&class, fields));
}

vm_assembly *corelib_assembly_of(obj_object *runtime_assembly)
{
    static vm_corelib_name field = VM_CORELIB_FIELD("System.Reflection.RuntimeAssembly", "m_assembly");
    return corelib_read_pointer(runtime_assembly, &field);
}

vm_module *corelib_module_of(obj_object *runtime_module)
{
    static vm_corelib_name field = VM_CORELIB_FIELD("System.Reflection.RuntimeModule", "m_pData");
    return corelib_read_pointer(runtime_module, &field);
}
