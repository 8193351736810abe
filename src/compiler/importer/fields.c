/* Instance and static fields, and when static constructors run (ECMA-335 II.10.5.3). */
#include "compiler/importer/importer.h"

#include "vm/loader/patch.h"
#include "vm/roles.h"
#include "vm/types/initializer.h"

#include <string.h>

static bool is_static_constructor(const vm_method *method)
{
    return vm_method_is_static(method) && (method->attributes & META_METHOD_RT_SPECIAL_NAME) &&
           strcmp(method->name, ".cctor") == 0;
}

static bool is_initialized(importer *self, vm_class *class)
{
    if (!(class->layout_flags & VM_LAYOUT_HAS_INITIALIZER)) return true;
    if (self->function->portable || !BASE_LOAD_ACQUIRE(&class->initialized)) return false;
    ir_assume(self->function, IR_ASSUMES_INITIALIZED, class, NULL);
    return true;
}

static void initialize(importer *self, vm_class *class)
{
    if (class == self->initialized || is_initialized(self, class)) return;
    import_before_write(self);
    IR_EMIT(&self->builder, IR_INITIALIZE, NULL, ir_class_symbol(self->function, class));
    self->initialized = class;
}

void import_initialize_owner(importer *self)
{
    const vm_method *method = self->method;
    vm_class *owner = import_use_class(self, method->owner);
    if (!(owner->layout_flags & VM_LAYOUT_PRECISE_INITIALIZER) || method->kind == VM_METHOD_DYNAMIC) return;
    /* Any other method needs an object, whose constructor has already run the static constructor. */
    if (vm_method_is_static(method) ? !is_static_constructor(method)
                                    : vm_class_is(owner, VM_CLASS_VALUE_TYPE | VM_CLASS_INTERFACE) ||
                                          strcmp(method->name, ".ctor") == 0)
        initialize(self, owner);
}

static void initialize_for_field(importer *self, vm_field *field)
{
    const vm_method *method = self->method;
    bool has_started =
        method->owner == field->owner && method->kind == VM_METHOD_IL &&
        ((field->owner->layout_flags & VM_LAYOUT_PRECISE_INITIALIZER) || is_static_constructor(method));
    if (!has_started) initialize(self, field->owner);
    static const vm_routine await = VM_ROUTINE("static_await", vm_static_await, 0);
    if (self->function->portable || !vm_static_must_be_awaited(field)) return;
    import_before_write(self);
    import_call_routine(self, &await, vm_known.boolean, (ir_value *[]){import_field_symbol(self, field)}, 1);
}

static bool is_static(const vm_field *field)
{
    return field->kind != VM_FIELD_INSTANCE && field->kind != VM_FIELD_ADDED;
}

ir_value *import_field_symbol(importer *self, vm_field *field)
{
    return ir_symbol(self->function, IR_FIELD, field,
                     vm_class_is(field->owner, VM_CLASS_SHARED) ? NULL : field);
}

ir_value *import_static_symbol(importer *self, vm_field *field)
{
    bool is_shared = vm_class_is(field->owner, VM_CLASS_SHARED);
    void *address = is_shared ? NULL : import_found(self, vm_field_static_address(field, self->error));
    return ir_symbol(self->function, IR_STATIC, field, address);
}

static import_item static_address(importer *self, vm_field *field)
{
    if (field->kind == VM_FIELD_LITERAL)
        import_fail(self, BASE_ERROR_MISSING_FIELD, "%s is a constant, and has no storage",
                    vm_field_name(field).text);
    if (field->kind != VM_FIELD_THREAD_STATIC) return import_item_of(import_static_symbol(self, field));
    return import_item_not_null(
        IR_COMPUTE(&self->builder, IR_THREAD_STATIC, IR_I8, import_field_symbol(self, field)));
}

static import_item added_address(importer *self, vm_field *field)
{
    static const vm_routine for_use = VM_ROUTINE("added_field_address", vm_added_field_address, 0);
    static const vm_routine for_store = VM_ROUTINE("added_field_place", vm_added_field_place, 0);
    const vm_routine *routine = self->instruction.opcode->action == IL_STORE_FIELD ? &for_store : &for_use;
    import_item object = import_pop_object(self);
    import_check_null(self, &object);
    ir_value *arguments[] = {object.value, import_field_symbol(self, field)};
    return import_item_not_null(import_call_routine(self, routine, vm_known.intptr, arguments, 2));
}

/* Takes the object, if the instruction has one: ldfld and its kin may also name a static field. */
static import_item pop_field_address(importer *self, vm_field *field, bool has_object)
{
    if (is_static(field)) {
        import_drop(self, has_object);
        return static_address(self, field);
    }
    if (!has_object) import_reject(self, "%s is not static", vm_field_name(field).text);
    if (field->kind == VM_FIELD_ADDED) return added_address(self, field);
    return import_offset(self, import_pop_address(self), field->offset);
}

/* CoreLib's fields that the runtime supplies, or that much code expects to fold. */
static ir_value *known_constant(importer *self, const vm_field *field)
{
    const vm_class *owner = field->owner;
    if (owner->module != vm_known.object->module) return NULL;
    if (vm_member_has_role(owner, field->name, MANIFEST_EMPTY_STRING)) return import_literal(self, "");
    if (vm_member_has_role(owner, field->name, MANIFEST_NATIVE_ZERO))
        return ir_integer(self->function, IR_I8, 0);
    if (vm_member_has_role(owner, field->name, MANIFEST_IS_LITTLE_ENDIAN))
        return ir_integer(self->function, IR_I4, 1);
    return NULL;
}

static ir_value *constant_value(importer *self, vm_field *field, const vm_class *type)
{
    if (field->kind != VM_FIELD_STATIC || !(field->attributes & META_FIELD_INIT_ONLY)) return NULL;
    ir_value *known = known_constant(self, field);
    if (known || !vm_class_is(type, VM_CLASS_PRIMITIVE | VM_CLASS_ENUM)) return known;
    /* Only the optimizer can fold an app's own, since it lets a running loop notice a patch. */
    if (vm_static_is_patchable(field) || !(field->owner->layout_flags & VM_LAYOUT_HAS_INITIALIZER) ||
        !is_initialized(self, field->owner))
        return NULL;

    int64_t bits = 0;
    memcpy(&bits, import_found(self, vm_field_static_address(field, self->error)), type->size);
    ir_assume(self->function, IR_ASSUMES_VALUE, field, NULL);
    ir_value *integer = ir_integer(self->function, type->size == 8 ? IR_I8 : IR_I4, bits);
    if (ir_is_float(ir_type_of(type))) return import_reinterpret(self, integer);
    return import_convert_value(self, integer, type->storage, 0);
}

/* A field of a struct that is itself on the stack. If that was just read, only the field is. */
static ir_value *field_of_value(importer *self, vm_field *field, vm_class *type)
{
    import_item item = import_pop_item(self);
    ir_value *value = import_coerce(self, &item, field->owner);
    if (value->type != IR_STRUCT) return value;
    ir_instruction *read = import_producer(self, &item);
    if (!read || (read->opcode != IR_LOAD && read->opcode != IR_GET) ||
        read->offset > INT32_MAX - (int64_t)field->offset)
        return import_get(self, value, type, (int32_t)field->offset);
    read->offset += (int32_t)field->offset;
    read->storage = type->storage;
    if (read->opcode == IR_LOAD) read->field = field;
    value->type = (uint8_t)ir_type_of(type);
    value->class = type;
    return value;
}

void import_load_field(importer *self, vm_field *field, bool has_object)
{
    vm_class *type = import_field_type(self, field);
    ir_value *value = constant_value(self, field, type);
    if (value) {
        import_drop(self, has_object);
    } else if (has_object && field->kind == VM_FIELD_INSTANCE &&
               vm_class_is(field->owner, VM_CLASS_VALUE_TYPE) &&
               import_type_of(import_peek(self, 0)) != IR_I8 &&
               import_type_of(import_peek(self, 0)) != IR_REFERENCE) {
        value = field_of_value(self, field, type);
    } else {
        if (is_static(field)) initialize_for_field(self, field);
        value = import_load(self, pop_field_address(self, field, has_object), type, field);
    }
    import_push(self, value);
}

void import_store_field(importer *self, vm_field *field, bool has_object)
{
    vm_class *type = import_field_type(self, field);
    if (is_static(field)) initialize_for_field(self, field);
    import_item item = import_pop_item(self);
    import_store(self, pop_field_address(self, field, has_object), type, field, item);
}

void import_field_address(importer *self, vm_field *field, bool has_object)
{
    import_field_type(self, field);
    if (is_static(field)) initialize_for_field(self, field);
    import_item address = pop_field_address(self, field, has_object);
    import_check_null(self, &address);
    import_push_item(self, address);
}
