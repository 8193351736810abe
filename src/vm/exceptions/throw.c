/* Makes the exceptions that the runtime itself throws. */
#include "base/memory.h"
#include "vm/exceptions/abort.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/invoke.h"
#include "vm/objects/object.h"
#include "vm/types/field.h"

#include <string.h>

/* A fault's exception is filled in as its constructor would, since there may be no stack or memory to run
 * that, and since fetching the message from resources costs more than the throw. */
typedef struct fault_description {
    vm_corelib_name class;
    uint32_t result; /* Its HResult. */
    const char *message;
    obj_string *interned_message;
} fault_description;

#define FAULT(fault, name, result, message) \
    [VM_FAULT_##fault] = {VM_CORELIB_CLASS("System." name "Exception"), result, message, NULL}

static fault_description faults[] = {
    FAULT(NULL_REFERENCE, "NullReference", 0x80004003,
          "Object reference not set to an instance of an object."),
    FAULT(INDEX_OUT_OF_RANGE, "IndexOutOfRange", 0x80131508, "Index was outside the bounds of the array."),
    FAULT(OVERFLOW, "Overflow", 0x80131516, "Arithmetic operation resulted in an overflow."),
    FAULT(DIVIDE_BY_ZERO, "DivideByZero", 0x80020012, "Attempted to divide by zero."),
    FAULT(ARRAY_TYPE_MISMATCH, "ArrayTypeMismatch", 0x80131503,
          "Attempted to access an element as a type incompatible with the array."),
    FAULT(INVALID_CAST, "InvalidCast", 0x80004002, "Specified cast is not valid."),
    FAULT(OUT_OF_MEMORY, "OutOfMemory", 0x8007000E,
          "Insufficient memory to continue the execution of the program."),
    FAULT(STACK_OVERFLOW, "StackOverflow", 0x800703E9, "Operation caused a stack overflow."),
};

static vm_corelib_name message_field = VM_CORELIB_FIELD("System.Exception", "_message");
static vm_corelib_name result_field = VM_CORELIB_FIELD("System.Exception", "_HResult");
static obj_object *reserved;

/* Does not throw. */
static obj_object *make_directly(vm_class *class, obj_string *message, uint32_t result)
{
    obj_object *exception = gc_allocate(&vm_thread_current()->gc, class);
    if (!exception) return NULL;
    gc_store(vm_corelib_field_in(exception, &message_field), message);
    *(uint32_t *)vm_corelib_field_in(exception, &result_field) = result;
    return exception;
}

static obj_string *fault_message(fault_description *fault)
{
    obj_string *message = BASE_LOAD_ACQUIRE(&fault->interned_message);
    if (message) return message;
    uint16_t units[80];
    BASE_ASSERT(strlen(fault->message) <= BASE_COUNT(units));
    size_t length = base_utf8_to_utf16(fault->message, strlen(fault->message), units);
    message = obj_string_intern(vm_context_default(), units, length);
    BASE_STORE_RELEASE(&fault->interned_message, message);
    return message;
}

static bool throw_fault(fault_description *fault, obj_string *message)
{
    vm_class *class = vm_corelib_class(&fault->class);
    if (!class) return false;
    obj_object *exception = make_directly(class, message ? message : fault_message(fault), fault->result);
    return exception ? vm_throw(exception) : vm_exception_resume(reserved);
}

bool vm_throw_fault(vm_fault fault)
{
    return throw_fault(&faults[fault], NULL);
}

bool vm_throw_fault_saying(vm_fault fault, const char *message)
{
    obj_string *string = obj_string_from_utf8(message);
    return string && throw_fault(&faults[fault], string);
}

void vm_abort_throw(vm_abort_force force)
{
    static fault_description aborted = {VM_CORELIB_CLASS("System.Threading.ThreadAbortException"), 0x80131530,
                                        "The host's watchdog has aborted this call.", NULL};
    vm_thread_current()->abort_force = (uint8_t)force;
    throw_fault(&aborted, NULL);
}

bool vm_exception_reserve(void)
{
    fault_description *fault = &faults[VM_FAULT_OUT_OF_MEMORY];
    vm_class *class = vm_corelib_class(&fault->class);
    if (!class || !vm_corelib_field(&message_field) || !vm_corelib_field(&result_field)) return false;
    obj_object *exception = make_directly(class, fault_message(fault), fault->result);
    if (!exception || !vm_exception_trace_field(exception) ||
        !vm_context_keep(vm_context_default(), exception))
        return false;
    reserved = exception;
    return true;
}

bool vm_exception_is_reserved(const obj_object *exception)
{
    return exception == reserved;
}

bool vm_exception_is_stack_overflow(const obj_object *exception)
{
    return exception->class == BASE_LOAD_RELAXED(&faults[VM_FAULT_STACK_OVERFLOW].class.found);
}

/* The constructor that takes a message and an inner exception. The one-string constructors are no use: in
 * some classes that string is a parameter's or type's name. */
static vm_method *message_constructor(vm_class *class)
{
    for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
        vm_method *method = vm_class_method_at(class, i, NULL);
        if (!method || strcmp(method->name, ".ctor") != 0) continue;
        const vm_signature *signature = vm_method_signature(method, NULL);
        if (signature && signature->count == 2 && signature->parameters[0] == vm_known.string &&
            signature->parameters[1] == vm_known.exception)
            return method;
    }
    return NULL;
}

static obj_object *construct(vm_class *class, obj_string *message)
{
    enum {
        NESTING_LIMIT = 2
    };
    static const uint32_t general_result = 0x80131501;
    static BASE_THREAD_LOCAL int nesting;

    vm_method *constructor = message ? message_constructor(class) : NULL;
    size_t count = constructor ? 2 : 0;
    if (!constructor) constructor = vm_class_find_method(class, ".ctor", 0, NULL);
    /* If constructors keep failing, it is the first message that matters. */
    if (!constructor || nesting == NESTING_LIMIT || vm_thread_current()->forbids_managed_code) {
        obj_object *exception = make_directly(class, message, general_result);
        if (!exception) vm_exception_resume(reserved);
        return exception;
    }
    nesting++;
    obj_object *exception =
        vm_construct(constructor, (vm_slot[]){{.pointer = message}, {.object = NULL}}, count);
    nesting--;
    if (exception && message) gc_store(vm_corelib_field_in(exception, &message_field), message);
    return exception;
}

bool vm_throw_new(const char *class_name, const char *format, ...)
{
    obj_string *message = NULL;
    vm_exception_take();
    if (format) {
        base_text text = {0};
        va_list arguments;
        va_start(arguments, format);
        base_text_vprintf(&text, format, arguments);
        va_end(arguments);
        bool failed = text.failed;
        message = obj_string_from_utf8(base_text_string(&text));
        base_text_free(&text);
        if (failed || !message) return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    }
    vm_corelib_name name = VM_CORELIB_CLASS(class_name);
    vm_class *class = vm_corelib_class(&name);
    obj_object *exception = class ? construct(class, message) : NULL;
    return exception && vm_throw(exception);
}

static void set_file_name(const base_error *error)
{
    obj_object *exception = vm_exception_take();
    const vm_field *field = vm_class_find_field(exception->class, "<FileName>k__BackingField", NULL);
    if (!field) field = vm_class_find_field(exception->class, "_fileName", NULL);
    if (field) {
        obj_string *name =
            obj_string_from_utf8_bytes(error->message + error->file_name_start, error->file_name_length);
        if (!name) return;
        gc_store((uint8_t *)exception + field->offset, name);
    }
    vm_throw(exception);
}

bool vm_throw_error(const base_error *error)
{
    static const char *const class_names[] = {
        [BASE_ERROR_NONE] = "System.InvalidOperationException",
        [BASE_ERROR_IO] = "System.IO.IOException",
        [BASE_ERROR_FILE_NOT_FOUND] = "System.IO.FileNotFoundException",
        [BASE_ERROR_FILE_LOAD] = "System.IO.FileLoadException",
        [BASE_ERROR_BAD_IMAGE] = "System.BadImageFormatException",
        [BASE_ERROR_TYPE_LOAD] = "System.TypeLoadException",
        [BASE_ERROR_MISSING_METHOD] = "System.MissingMethodException",
        [BASE_ERROR_MISSING_FIELD] = "System.MissingFieldException",
        [BASE_ERROR_TYPE_ACCESS] = "System.TypeAccessException",
        [BASE_ERROR_METHOD_ACCESS] = "System.MethodAccessException",
        [BASE_ERROR_FIELD_ACCESS] = "System.FieldAccessException",
        [BASE_ERROR_INVALID_PROGRAM] = "System.InvalidProgramException",
        [BASE_ERROR_NOT_SUPPORTED] = "System.NotSupportedException",
        [BASE_ERROR_PLATFORM_NOT_SUPPORTED] = "System.PlatformNotSupportedException",
        [BASE_ERROR_ARGUMENT] = "System.ArgumentException",
        [BASE_ERROR_INVALID_OPERATION] = "System.InvalidOperationException",
        [BASE_ERROR_DLL_NOT_FOUND] = "System.DllNotFoundException",
        [BASE_ERROR_ENTRY_POINT_NOT_FOUND] = "System.EntryPointNotFoundException",
        [BASE_ERROR_MARSHAL] = "System.Runtime.InteropServices.MarshalDirectiveException",
        [BASE_ERROR_AMBIGUOUS] = "System.Runtime.AmbiguousImplementationException",
        [BASE_ERROR_AMBIGUOUS_MATCH] = "System.Reflection.AmbiguousMatchException",
        [BASE_ERROR_VERIFICATION] = "System.Security.VerificationException",
        [BASE_ERROR_EXCEPTION] = "System.InvalidOperationException",
    };
    if (error->kind == BASE_ERROR_EXCEPTION && vm_exception_is_pending()) return false;
    if (error->kind == BASE_ERROR_OUT_OF_MEMORY) return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    vm_throw_new(class_names[error->kind], "%s", error->message);
    if (error->file_name_length && vm_exception_is_pending()) set_file_name(error);
    return false;
}
