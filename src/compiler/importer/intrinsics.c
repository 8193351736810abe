/* Finding a method's intrinsic. */
#include "compiler/importer/intrinsics.h"

#include "base/hash.h"
#include "base/table.h"
#include "manifest/manifest.h"
#include "metadata/lookup.h"

#include <string.h>

/* Filled at start-up, and only read afterwards. */
static base_table intrinsics;

static uint64_t hash_names(const char *simple_class_name, const char *name)
{
    return base_hash_combine(base_hash_string(simple_class_name), base_hash_string(name));
}

bool import_register_intrinsics(base_error *error)
{
    static const import_intrinsic *const families[] = {import_unsafe_intrinsics, import_atomic_intrinsics,
                                                       import_type_intrinsics, import_object_intrinsics,
                                                       import_number_intrinsics};
    if (intrinsics.count) return true;
    for (size_t i = 0; i < BASE_COUNT(families); i++) {
        for (const import_intrinsic *row = families[i]; row->name; row++) {
            if (base_table_insert(&intrinsics, hash_names(strrchr(row->class_name, '.') + 1, row->name),
                                  (void *)row))
                continue;
            base_table_free(&intrinsics);
            return base_fail_out_of_memory(error);
        }
    }
    return true;
}

static bool is_row_of(const void *item, const void *key)
{
    const import_intrinsic *row = item;
    const vm_method *method = key;
    size_t length = strlen(method->owner->name_space);
    return strncmp(row->class_name, method->owner->name_space, length) == 0 &&
           row->class_name[length] == '.' && strcmp(row->class_name + length + 1, method->owner->name) == 0 &&
           strcmp(row->name, method->name) == 0;
}

bool import_is_hardware_instruction(const vm_method *method)
{
    const char *name_space = method->owner->name_space;
    const meta_image *image = method->module->image;
    for (meta_token type = method->owner->token; !*name_space && (type = meta_enclosing_type(image, type));)
        name_space = meta_namespace(image, type);
    return manifest_is_named(name_space, MANIFEST_NAMES_HARDWARE_NAMESPACE);
}

bool import_try_intrinsic(importer *self, vm_method *method)
{
    if (method->module != vm_known.object->module || !method->token) return false;
    const import_intrinsic *row =
        base_table_find(&intrinsics, hash_names(method->owner->name, method->name), is_row_of, method);
    intrinsic_call call = {method, import_signature(self, method), row ? row->variant : 0};
    if (row) return row->expand(self, &call);
    if (import_try_simd(self, &call)) return true;
    return manifest_is_named(method->name, MANIFEST_NAMES_IS_SUPPORTED) &&
           import_is_hardware_instruction(method) && import_answer(self, &call, false);
}

vm_class *import_generic_argument(importer *self, const intrinsic_call *call, uint32_t position)
{
    vm_class *class = call->method->arguments->items[position];
    if (class->storage == VM_STORAGE_VOID) import_reject(self, "void is not a generic argument");
    return import_use_class(self, class);
}

bool import_answer(importer *self, const intrinsic_call *call, int32_t answer)
{
    import_drop(self, call->signature->count + call->signature->has_this);
    ir_type type = ir_type_of(call->signature->result);
    if (type != IR_VOID) import_push_integer(self, type, answer);
    return true;
}

bool import_expand_constant(importer *self, const intrinsic_call *call)
{
    return import_answer(self, call, call->variant);
}
