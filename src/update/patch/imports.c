/* Checks what a patch needs of other assemblies. One of them may be another part of the patch, which cannot
 * be loaded to ask, so members are found in the images, by their names and those of their parameters' types.
 */
#include "metadata/print.h"
#include "update/patch/part.h"
#include "vm/exceptions/exception.h"
#include "vm/types/class.h"

#include <string.h>
#include <strings.h>

typedef struct checker {
    const update_part *part;
    const update_part *parts;
    size_t count;
    base_error *error;
} checker;

/* A type: a row of another part, or else a class. Both are 0 if it was not found. */
typedef struct found_type {
    const meta_image *image;
    meta_token row;
    vm_class *class;
} found_type;

vm_assembly *update_bind(vm_context *context, const char *name, vm_assembly *requester, base_error *error)
{
    vm_assembly_name any_version = {.name = name, .version = {-1, -1, -1, -1}};
    vm_assembly *assembly = vm_assembly_bind(context, &any_version, requester, error);
    vm_exception_take();
    if (assembly || error->kind != BASE_ERROR_OUT_OF_MEMORY) error->kind = BASE_ERROR_NONE;
    return assembly;
}

static found_type as_found(vm_class *class)
{
    return class ? (found_type){class->module->image, class->token, class} : (found_type){0};
}

static found_type find_type(const checker *self, meta_token reference, unsigned depth)
{
    const meta_image *image = self->part->image;
    const char *name_space = meta_namespace(image, reference), *name = meta_name(image, reference);
    meta_token scope = meta_cell(image, reference, META_TYPEREF_SCOPE);
    if (meta_token_table(scope) == META_TABLE_TYPEREF) {
        found_type outer =
            depth < BASE_MAX_NESTING_DEPTH ? find_type(self, scope, depth + 1) : (found_type){0};
        if (outer.class) return as_found(vm_class_find_nested_in(outer.class, name_space, name, self->error));
        if (outer.row) outer.row = meta_find_nested_type(outer.image, outer.row, name_space, name);
        return outer;
    }
    const char *home =
        meta_name(image, meta_token_table(scope) == META_TABLE_ASSEMBLYREF ? scope : META_ASSEMBLY_TOKEN);
    for (size_t i = 0; i < self->count; i++) {
        const meta_image *other = self->parts[i].image;
        if (other && strcasecmp(meta_name(other, META_ASSEMBLY_TOKEN), home) == 0)
            return (found_type){other, meta_find_type(other, name_space, name), NULL};
    }
    vm_assembly *requester = self->part->assembly;
    vm_assembly *assembly = update_bind(requester->context, home, requester, self->error);
    return as_found(assembly ? vm_assembly_find_class(assembly, name_space, name, self->error) : NULL);
}

/* An ancestor may spell the signature with other type parameters, so there the name has to do. */
static bool has_member(const checker *self, found_type type, meta_token reference)
{
    const meta_image *image = self->part->image;
    meta_blob signature = meta_signature(image, reference);
    meta_table table = signature.size && signature.bytes[0] == META_SIGNATURE_FIELD ? META_TABLE_FIELD
                                                                                    : META_TABLE_METHODDEF;
    const char *name = meta_name(image, reference);
    base_text wanted = {0}, offered = {0};
    meta_print_signature(&wanted, image, signature, META_PRINT_SHORT);
    bool is_found = meta_token_table(type.row) != META_TABLE_TYPEDEF;
    for (bool is_ancestor = false; type.row && !is_found; is_ancestor = true) {
        bool needs_signature = !is_ancestor || !type.class->arguments;
        meta_token member;
        for (uint32_t i = 0; !is_found && (member = meta_member_at(type.image, type.row, table, i)); i++) {
            if (!meta_has_had_name(type.image, member, "", name)) continue;
            base_text_truncate(&offered, 0);
            meta_print_signature(&offered, type.image, meta_signature(type.image, member), META_PRINT_SHORT);
            is_found = !needs_signature || strcmp(base_text_string(&wanted), base_text_string(&offered)) == 0;
        }
        bool is_inherited =
            !is_found && type.class && table == META_TABLE_METHODDEF && strcmp(name, ".ctor") != 0;
        type = as_found(is_inherited && vm_class_load(type.class, self->error) ? type.class->parent : NULL);
    }
    if (wanted.failed || offered.failed) base_fail_out_of_memory(self->error);
    base_text_free(&wanted);
    base_text_free(&offered);
    return is_found;
}

static bool is_present(const checker *self, meta_token import)
{
    const meta_image *image = self->part->image;
    if (meta_token_table(import) == META_TABLE_TYPEREF) return find_type(self, import, 0).row;
    meta_token type = meta_type_definition(image, meta_cell(image, import, META_MEMBERREF_CLASS));
    if (!type) return true; /* An array's, which the runtime makes. */
    found_type found = meta_token_table(type) == META_TABLE_TYPEDEF ? (found_type){image, type, NULL}
                                                                    : find_type(self, type, 0);
    return found.row && has_member(self, found, import);
}

bool update_check_imports(const update_part *part, const update_part *parts, size_t count,
                          update_report *report, base_error *error)
{
    checker self = {part, parts, count, error};
    for (uint32_t i = 0; i < part->plan->imports.count; i++) {
        meta_token import = part->plan->imports.items[i];
        error->kind = BASE_ERROR_NONE;
        bool is_found = is_present(&self, import);
        vm_exception_take();
        if (error->kind == BASE_ERROR_OUT_OF_MEMORY) return false;
        if (!is_found)
            update_report_add(report, UPDATE_REFUSED, part->image, import,
                              "the new %s needs it, and the app does not have it", part->assembly->name);
    }
    return true;
}
