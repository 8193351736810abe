#include "vm/loader/dynamic.h"

#include "metadata/print.h"
#include "vm/loader/loader.h"
#include "vm/threads/thread.h"

enum {
    TYPICAL_IMAGE_BYTES = 24 << 10
};

vm_assembly *vm_dynamic_assembly_new(vm_context *binder, const meta_assembly_name *name,
                                     uint32_t hash_algorithm, bool is_collectible, obj_object **owner,
                                     base_error *error)
{
    vm_context *context = is_collectible ? vm_context_new(true, error) : binder;
    if (!context) return NULL;
    *owner = context->owner;
    if (is_collectible) {
        gc_add_pressure(TYPICAL_IMAGE_BYTES); /* Only a collection frees it. */
        context->binder = binder;
        vm_context_release(context);
        if (!vm_context_depend(context, binder, error)) return NULL;
    }
    meta_image *image = meta_new_emitted(name, hash_algorithm, error);
    return image ? vm_assembly_adopt(context, image, NULL, (meta_blob){0}, error) : NULL;
}

bool vm_require_created(vm_module *module, meta_token type, base_error *error)
{
    const meta_image *image = module->image;
    if (meta_type_is_created(image, type)) return true;
    /* A caller that takes no error is only printing a name, perhaps under a lock. */
    if (error && !vm_thread_current()->forbids_managed_code && !vm_raise_type_resolve(module, type, error))
        return false;
    if (meta_type_is_created(image, type)) return true;
    const char *name_space = meta_namespace(image, type);
    vm_assembly_name assembly = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN);
    return base_fail(error, BASE_ERROR_TYPE_LOAD,
                     "Could not load type '%s%s%s' from assembly '%s' because it has not been created.",
                     name_space, *name_space ? "." : "", meta_name(image, type),
                     vm_assembly_display_name(&assembly).text);
}

/* ---- References to assemblies and types ---- */

static meta_token add_assembly_reference(vm_module *user, const vm_assembly *used, base_error *error)
{
    meta_assembly_name name;
    meta_get_assembly_name(used->module->image, META_ASSEMBLY_TOKEN, &name);
    const uint16_t *version = name.version;
    meta_draft draft;
    meta_emit_begin(&draft, user->image);
    uint32_t cells[] = {version[0],
                        version[1],
                        version[2],
                        version[3],
                        name.flags,
                        meta_draft_blob(&draft, name.public_key),
                        meta_draft_string(&draft, name.name),
                        meta_draft_string(&draft, name.culture),
                        0};
    meta_token row = meta_draft_row(&draft, META_TABLE_ASSEMBLYREF, cells);
    return meta_emit_end(&draft, error) ? row : 0;
}

/* Threads that race may each add a row, which does no harm. */
static meta_token assembly_reference(vm_module *user, vm_assembly *used, base_error *error)
{
    meta_range rows = meta_table_rows(user->image, META_TABLE_ASSEMBLYREF);
    for (meta_token row = rows.first; row < rows.end; row++)
        if (BASE_LOAD_ACQUIRE(vm_module_slot(user, row)) == used) return row;
    vm_context *context = user->assembly->context;
    if (used->context->collectible && !context->collectible)
        return base_fail(error, BASE_ERROR_NOT_SUPPORTED,
                         "A non-collectible assembly may not reference a collectible assembly.");
    meta_token row =
        vm_context_depend(context, used->context, error) ? add_assembly_reference(user, used, error) : 0;
    if (row) vm_publish(vm_module_slot(user, row), used);
    return row;
}

meta_token vm_dynamic_type_reference(vm_module *user, vm_assembly *home, meta_token scope,
                                     const char *name_space, const char *name, base_error *error)
{
    if (home == user->assembly) {
        meta_token type = meta_find_nested_type(user->image, scope, name_space, name);
        if (!type) base_fail(error, BASE_ERROR_TYPE_LOAD, "'%s' has no type '%s'.", home->name, name);
        return type;
    }
    if (!scope && !(scope = assembly_reference(user, home, error))) return 0;
    meta_draft draft;
    meta_emit_begin(&draft, user->image);
    uint32_t cells[] = {scope, meta_draft_string(&draft, name), meta_draft_string(&draft, name_space)};
    meta_token row = meta_draft_reference(&draft, META_TABLE_TYPEREF, cells);
    return meta_emit_end(&draft, error) ? row : 0;
}

/* ---- References to members. Their signatures are translated by name, since a type in one may not be created
 * yet. ---- */

typedef struct translation {
    vm_module *user, *home;
    meta_cursor cursor;
    const uint8_t *copied; /* How far the original has been copied to `result`. */
    base_text result;
    uint32_t depth;
    base_error *error;
} translation;

static bool fail_damaged(const translation *self)
{
    return meta_fail(self->home->image, 0, self->error, "a signature is damaged");
}

/* Of a TypeDef or TypeRef. Leaves in *assembly the one that is said to have the type. */
static meta_token translate_name(translation *self, meta_token type, uint32_t depth, vm_assembly **assembly)
{
    const meta_image *image = self->home->image;
    if (depth > BASE_MAX_NESTING_DEPTH) return fail_damaged(self);
    meta_token enclosing = meta_enclosing_type(image, type), scope = 0;
    meta_token outer = meta_cell(image, type, META_TYPEREF_SCOPE);
    if (enclosing) {
        scope = translate_name(self, enclosing, depth + 1, assembly);
        if (!scope) return 0;
    } else {
        bool is_foreign = meta_token_table(outer) == META_TABLE_ASSEMBLYREF;
        *assembly = is_foreign ? vm_module_reference(self->home, outer, self->error) : self->home->assembly;
        if (!*assembly) return 0;
    }
    return vm_dynamic_type_reference(self->user, *assembly, scope, meta_namespace(image, type),
                                     meta_name(image, type), self->error);
}

static bool translate_type(translation *self);

static void copy_unchanged(translation *self)
{
    base_text_append_bytes(&self->result, (const char *)self->copied,
                           (size_t)(self->cursor.next - self->copied));
    self->copied = self->cursor.next;
}

static meta_blob result_of(const translation *self)
{
    return (meta_blob){(const uint8_t *)self->result.data, (uint32_t)self->result.length};
}

static bool translate_all(translation *self, meta_blob signature, bool (*translate)(translation *))
{
    self->cursor = meta_cursor_at(signature);
    self->copied = signature.bytes;
    if (!translate(self)) return false;
    if (self->cursor.failed) return fail_damaged(self);
    copy_unchanged(self);
    return !self->result.failed || base_fail_out_of_memory(self->error);
}

/* Only a custom modifier can be one. */
static meta_token translate_specification(const translation *outer, meta_token type)
{
    translation self = {outer->user, outer->home, .depth = outer->depth, .error = outer->error};
    meta_token row = 0;
    if (translate_all(&self, meta_signature(self.home->image, type), translate_type)) {
        meta_draft draft;
        meta_emit_begin(&draft, self.user->image);
        row = meta_draft_reference(&draft, META_TABLE_TYPESPEC,
                                   (uint32_t[]){meta_draft_blob(&draft, result_of(&self))});
        if (!meta_emit_end(&draft, self.error)) row = 0;
    }
    base_text_free(&self.result);
    return row;
}

static bool translate_token(translation *self)
{
    copy_unchanged(self);
    meta_token type = meta_read_token(&self->cursor);
    self->copied = self->cursor.next;
    if (!meta_token_exists(self->home->image, type)) return fail_damaged(self);
    vm_assembly *assembly = NULL;
    type = meta_token_table(type) == META_TABLE_TYPESPEC ? translate_specification(self, type)
                                                         : translate_name(self, type, 0, &assembly);
    meta_compressed coded = meta_compress(meta_encode_token(META_TYPEDEF_EXTENDS, type));
    base_text_append_bytes(&self->result, (const char *)coded.bytes, coded.size);
    return type != 0;
}

static bool translate_types(translation *self, uint32_t count)
{
    while (count--)
        if (!translate_type(self)) return false;
    return true;
}

static bool translate_signature(translation *self)
{
    if (meta_peek_byte(&self->cursor) != META_SIGNATURE_FIELD)
        return translate_types(self, meta_read_method_header(&self->cursor).parameter_count + 1);
    meta_read_byte(&self->cursor);
    return translate_type(self);
}

static bool translate_element(translation *self)
{
    meta_cursor *cursor = &self->cursor;
    switch (meta_read_byte(cursor)) {
    case META_ELEMENT_CLASS:
    case META_ELEMENT_VALUETYPE: return translate_token(self);
    case META_ELEMENT_CMOD_OPT:
    case META_ELEMENT_CMOD_REQD: return translate_token(self) && translate_type(self);
    case META_ELEMENT_BYREF:
    case META_ELEMENT_PTR:
    case META_ELEMENT_SENTINEL:
    case META_ELEMENT_SZARRAY: return translate_type(self);
    case META_ELEMENT_GENERICINST:
        return translate_type(self) && translate_types(self, meta_read_count(cursor));
    case META_ELEMENT_FNPTR: return translate_signature(self);
    case META_ELEMENT_ARRAY:
        if (!translate_type(self)) return false;
        meta_read_array_shape(cursor);
        return true;
    case META_ELEMENT_VAR:
    case META_ELEMENT_MVAR: meta_read_unsigned(cursor); return true;
    default: return true;
    }
}

static bool translate_type(translation *self)
{
    bool ok = ++self->depth <= BASE_MAX_SIGNATURE_DEPTH ? translate_element(self) : fail_damaged(self);
    self->depth--;
    return ok;
}

meta_token vm_dynamic_member_reference(vm_module *user, meta_token parent, vm_module *home, meta_token member,
                                       base_error *error)
{
    translation self = {user, home, .error = error};
    meta_token row = 0;
    if (translate_all(&self, meta_signature(home->image, member), translate_signature)) {
        meta_draft draft;
        meta_emit_begin(&draft, user->image);
        uint32_t cells[] = {parent, meta_draft_string(&draft, meta_current_name(home->image, member)),
                            meta_draft_blob(&draft, result_of(&self))};
        row = meta_draft_reference(&draft, META_TABLE_MEMBERREF, cells);
        if (!meta_emit_end(&draft, error)) row = 0;
    }
    base_text_free(&self.result);
    return row;
}
