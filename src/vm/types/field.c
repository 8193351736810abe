/* Fields, and the storage of static ones. Each static gets its memory by itself when it is first used, so
 * that the types of the others stay unloaded, and only those with references are scanned. */
#include "base/hash.h"
#include "base/memory.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "metadata/print.h"
#include "vm/loader/renames.h"
#include "vm/types/construction.h"

static vm_field_kind kind_of(const meta_image *image, meta_token token, uint32_t attributes)
{
    if (!(attributes & META_FIELD_STATIC)) return VM_FIELD_INSTANCE;
    if (attributes & META_FIELD_LITERAL) return VM_FIELD_LITERAL;
    if (attributes & META_FIELD_HAS_RVA) return VM_FIELD_DATA;
    return manifest_has_attribute(image, token, MANIFEST_THREAD_STATIC) ? VM_FIELD_THREAD_STATIC
                                                                        : VM_FIELD_STATIC;
}

static vm_field describe(vm_class *class, meta_token row)
{
    const meta_image *image = class->module->image;
    uint32_t attributes = meta_flags(image, row);
    return (vm_field){
        .owner = class,
        .module = class->module,
        .name = meta_cell_string(image, row, META_FIELD_NAME),
        .token = row,
        .attributes = (uint16_t)attributes,
        .kind = kind_of(image, row, attributes),
    };
}

bool vm_declare_fields(vm_class *class, vm_layout *layout, base_error *error)
{
    const meta_image *image = class->module->image;
    meta_members rows = meta_declared_members(image, class->token, META_TABLE_FIELD);
    layout->fields = base_allocate_array(rows.count, sizeof *layout->fields);
    if (!layout->fields) return base_fail_out_of_memory(error);
    for (uint32_t i = 0; i < rows.count; i++)
        layout->fields[layout->field_count++] = describe(class, meta_members_at(&rows, i));
    return true;
}

uint32_t vm_class_field_count(const vm_class *class)
{
    return class->field_count;
}

vm_field *vm_class_field_at(const vm_class *class, uint32_t index)
{
    BASE_ASSERT(index < class->field_count);
    return &class->fields[index];
}

uint32_t vm_class_all_field_count(const vm_class *class)
{
    if (class->kind > VM_CLASS_INSTANCE || !meta_is_patched(class->module->image)) return class->field_count;
    return meta_member_count(class->module->image, class->token, META_TABLE_FIELD);
}

static bool is_same_field(const void *item, const void *key)
{
    const vm_field *first = item, *second = key;
    return first->owner == second->owner && first->token == second->token;
}

vm_field *vm_class_any_field_at(vm_class *class, uint32_t index, base_error *error)
{
    if (BASE_LIKELY(index < class->field_count)) return &class->fields[index];
    vm_field key =
        describe(class, meta_member_at(class->module->image, class->token, META_TABLE_FIELD, index));
    uint64_t hash = base_hash_combine(class->hash, key.token);
    vm_set *set = &class->context->added_fields;
    vm_field *field = vm_set_find(set, hash, is_same_field, &key);
    if (field) return field;
    field = vm_allocate(class->context, sizeof *field, error);
    if (!field) return NULL;
    *field = key;
    field->readiness = VM_STATIC_MISSED;
    if (field->kind == VM_FIELD_INSTANCE) field->kind = VM_FIELD_ADDED;
    return vm_set_add(class->context, set, hash, is_same_field, &key, field, error);
}

vm_field *vm_class_find_field(vm_class *class, const char *name, base_error *error)
{
    if (!vm_class_load(class, error)) return NULL;
    for (vm_class *owner = class; owner; owner = owner->parent) {
        for (uint32_t i = VM_NO_MEMBER;
             (i = vm_class_next_member_called(owner, META_TABLE_FIELD, name, i)) != VM_NO_MEMBER;) {
            vm_field *field = vm_class_any_field_at(owner, i, error);
            if (!field || !vm_field_is_removed(field)) return field;
        }
    }
    base_fail(error, BASE_ERROR_MISSING_FIELD, "Field not found: '%s.%s'.", vm_class_name(class).text, name);
    return NULL;
}

static vm_class *decode_type(const vm_field *field, base_error *error)
{
    const meta_image *image = field->module->image;
    meta_cursor cursor = meta_cursor_at(meta_cell_blob(image, field->token, META_FIELD_SIGNATURE));
    if (meta_read_byte(&cursor) != META_SIGNATURE_FIELD) {
        meta_fail(image, field->token, error, "its signature is not a field's");
        return NULL;
    }
    vm_scope scope = {.module = field->module, .class_arguments = field->owner->arguments};
    vm_class *type = vm_decode_class(&scope, &cursor, error);
    if (!type || type->storage != VM_STORAGE_VOID) return type;
    meta_fail(image, field->token, error, "a field cannot be void");
    return NULL;
}

vm_class *vm_field_type(vm_field *field, base_error *error)
{
    vm_class *type = BASE_LOAD_ACQUIRE(&field->type);
    if (BASE_LIKELY(type)) return type;
    type = decode_type(field, error);
    if (!type || !vm_class_load(type, error)) return NULL;
    BASE_STORE_RELEASE(&field->type, type);
    return type;
}

static void *new_storage(const vm_field *field, const vm_class *type, base_error *error)
{
    vm_context *context = field->owner->context;
    if (type->kind == VM_CLASS_BYREF || (type->layout_flags & VM_LAYOUT_BYREF_LIKE)) {
        vm_class_fail(field->owner, error, "static field '%s' is a ByRef or ByRef-like", field->name);
        return NULL;
    }
    if (!vm_class_holds_references(type))
        return vm_allocate_anchored(context, type->size, BASE_MAX(type->alignment, sizeof(void *)), error);
    void *storage = vm_context_allocate_scanned(context, type->size);
    if (!storage) base_fail_out_of_memory(error);
    return storage;
}

void *vm_field_static_address(vm_field *field, base_error *error)
{
    BASE_ASSERT(field->kind == VM_FIELD_STATIC || field->kind == VM_FIELD_DATA);
    void *address = BASE_LOAD_ACQUIRE(&field->address);
    if (BASE_LIKELY(address)) return address;
    if ((field->kind != VM_FIELD_STATIC && field->kind != VM_FIELD_DATA) ||
        vm_class_is(field->owner, VM_CLASS_OPEN | VM_CLASS_SHARED)) {
        base_fail(error,
                  field->kind == VM_FIELD_LITERAL ? BASE_ERROR_MISSING_FIELD : BASE_ERROR_INVALID_PROGRAM,
                  "The field '%s' has no static storage.", vm_field_name(field).text);
        return NULL;
    }
    vm_class *type = vm_field_type(field, error);
    if (!type) return NULL;
    address =
        field->kind == VM_FIELD_DATA ? vm_field_data(field, type, error) : new_storage(field, type, error);
    return vm_publish((void *)&field->address, address);
}
