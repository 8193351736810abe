/* The parts of RuntimeHelpers that concern types, methods and the stack. */
#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/types/initializer.h"
#include "vm/types/method.h"

static void run_class_constructor(const corelib_type_argument *type)
{
    vm_class *class = corelib_class_of(type);
    if (class->kind > VM_CLASS_INSTANCE || vm_class_is(class, VM_CLASS_OPEN)) return;
    if (vm_assembly_initialize(class->module->assembly)) vm_class_initialize(class);
}

static void run_module_constructor(const corelib_module_argument *module)
{
    vm_assembly_initialize(module->module->assembly);
}

static void compile_method(vm_method *method)
{
    if (method && BASE_LOAD_ACQUIRE(&method->entry) == vm_hooks.first_entry) vm_hooks.prepare(method);
}

static const vm_class_list *list_of_handles(const uintptr_t *handles, uint32_t count, base_error *error)
{
    vm_class *classes[count];
    for (uint32_t i = 0; i < count; i++)
        classes[i] = vm_class_from_handle(handles[i]);
    return vm_class_list_of(classes, count, error);
}

/* The handles are the class's type arguments and then the method's. */
static vm_method *instantiate(vm_method *method, const uintptr_t *handles, uint32_t count, base_error *error)
{
    uint32_t for_class = method->owner->arguments ? method->owner->arguments->count : 0;
    uint32_t for_method = method->arguments ? method->arguments->count : 0;
    bool valid = count == for_class + for_method;
    for (uint32_t i = 0; i < count; i++)
        valid &= handles[i] != 0;
    if (!valid) {
        base_fail(error, BASE_ERROR_ARGUMENT, "The given generic instantiation was invalid.");
        return NULL;
    }
    if (for_class) {
        const vm_class_list *list = list_of_handles(handles, for_class, error);
        vm_class *owner = list ? vm_class_instantiate(method->owner->definition, list, error) : NULL;
        method = owner ? vm_method_in_class(method, owner, error) : NULL;
    }
    if (!method || !for_method) return method;
    const vm_class_list *list = list_of_handles(handles + for_class, for_method, error);
    return list ? vm_method_instantiate(method, list, error) : NULL;
}

static void prepare_method(vm_method *method, const uintptr_t *handles, uint32_t count)
{
    base_error error;
    if (count) method = instantiate(method, handles, count, &error);
    if (!method)
        vm_throw_error(&error);
    else if (method->kind == VM_METHOD_ABSTRACT)
        vm_throw_new("System.ArgumentException", "Abstract methods cannot be prepared.");
    else if (vm_method_is_open(method))
        vm_throw_new("System.ArgumentException", "The given generic instantiation was invalid.");
    else
        compile_method(method);
}

/* It does nothing in .NET either. */
static void prepare_delegate(corelib_object_slot delegate)
{
    (void)delegate;
}

/* 0 for a type that no variable can have. */
static int32_t size_of(const corelib_type_argument *type)
{
    const vm_class *class = corelib_class_of(type);
    return class->storage == VM_STORAGE_VOID || vm_class_is(class, VM_CLASS_OPEN) ? 0 : (int32_t) class->size;
}

static void *allocate_type_memory(const corelib_type_argument *type, uint32_t size)
{
    void *memory = vm_context_allocate(corelib_class_of(type)->context, size);
    if (!memory) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return memory;
}

static bool has_sufficient_stack(void)
{
    enum {
        SUFFICIENT = 128 * 1024
    }; /* As in .NET. */
    return vm_thread_stack_room(vm_thread_current()) > SUFFICIENT;
}

static int32_t offset_to_string_data(void)
{
    return OBJ_STRING_DATA_OFFSET;
}

#define HELPERS "System.Runtime.CompilerServices.RuntimeHelpers::"

const vm_routine corelib_runtime_helpers_routines[] = {
    VM_ROUTINE("ReflectionInvocation_RunClassConstructor", run_class_constructor, 0),
    VM_ROUTINE("ReflectionInvocation_RunModuleConstructor", run_module_constructor, 0),
    VM_ROUTINE("ReflectionInvocation_CompileMethod", compile_method, 0),
    VM_ROUTINE("ReflectionInvocation_PrepareMethod", prepare_method, 0),
    VM_ROUTINE("ReflectionInvocation_PrepareDelegate", prepare_delegate, VM_ROUTINE_LEAF),
    VM_ROUTINE("ReflectionInvocation_SizeOf", size_of, VM_ROUTINE_LEAF),
    VM_ROUTINE("RuntimeTypeHandle_AllocateTypeAssociatedMemory", allocate_type_memory, 0),
    /* Not a leaf, so that the interpreter says where its stack ends. */
    VM_ROUTINE(HELPERS "TryEnsureSufficientExecutionStack", has_sufficient_stack, 0),
    VM_ROUTINE(HELPERS "get_OffsetToStringData", offset_to_string_data,
               VM_ROUTINE_REPLACES | VM_ROUTINE_PURE | VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
