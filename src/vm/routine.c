#include "vm/routine.h"

#include "base/hash.h"
#include "manifest/manifest.h"
#include "metadata/lookup.h"
#include "vm/mirrors.h"
#include "vm/types/method.h"

#include <string.h>

/* Written only during start-up. A routine is hashed by its method's bare name or its entry point, so that a
 * method with no routine costs one hash and one probe. */
static base_table routines;

static uint64_t hash_name(const char *name)
{
    const char *colon = strchr(name, ':');
    const char *member = colon ? colon + 2 : name;
    /* The names that the C# compiler makes begin with '<'. */
    return base_hash_bytes(member, 1 + strcspn(member + 1, "<("));
}

bool vm_routines_register(const vm_routine *table, base_error *error)
{
    for (const vm_routine *routine = table; routine->name; routine++)
        if (!base_table_insert(&routines, hash_name(routine->name), (void *)routine))
            return base_fail_out_of_memory(error);
    return true;
}

const vm_routine *vm_routine_next(size_t *position)
{
    return base_table_next(&routines, position);
}

static bool has_name(const void *routine, const void *name)
{
    return strcmp(((const vm_routine *)routine)->name, name) == 0;
}

const vm_routine *vm_routine_find(const char *name)
{
    return *name ? base_table_find(&routines, hash_name(name), has_name, name) : NULL;
}

/* Each of these matches the start of *pattern, and moves it past what matched. */

static bool match_text(const char **pattern, const char *text)
{
    size_t length = strlen(text);
    if (strncmp(*pattern, text, length) != 0) return false;
    *pattern += length;
    return true;
}

static bool match_full_name(const char **pattern, const meta_image *image, meta_token type)
{
    meta_token enclosing = meta_enclosing_type(image, type);
    const char *name_space = meta_namespace(image, type);
    if (enclosing && !(match_full_name(pattern, image, enclosing) && match_text(pattern, "+"))) return false;
    if (*name_space && !(match_text(pattern, name_space) && match_text(pattern, "."))) return false;
    return match_text(pattern, meta_name(image, type));
}

static bool match_simple_name(const char **pattern, const vm_class *class)
{
    switch (class->kind) {
    case VM_CLASS_VECTOR: return match_simple_name(pattern, class->element) && match_text(pattern, "[]");
    case VM_CLASS_POINTER: return match_simple_name(pattern, class->element) && match_text(pattern, "*");
    case VM_CLASS_BYREF: return match_simple_name(pattern, class->element) && match_text(pattern, "&");
    case VM_CLASS_FUNCTION_POINTER: return match_text(pattern, "fnptr");
    default: return class->name && match_text(pattern, class->name);
    }
}

bool vm_class_fits_name(const vm_class *class, const char *name)
{
    return match_simple_name(&name, class) && !*name;
}

static bool match_list(const char **pattern, vm_class *const *classes, uint32_t count, const char *close)
{
    for (uint32_t i = 0; i < count; i++)
        if ((i && !match_text(pattern, ",")) || !match_simple_name(pattern, classes[i])) return false;
    return match_text(pattern, close);
}

/* A pattern that names no arguments fits any. */
static bool match_instance(const char **pattern, const vm_class_list *arguments)
{
    return !match_text(pattern, "<") ||
           (arguments && match_list(pattern, arguments->items, arguments->count, ">"));
}

static bool serves_method(const void *routine, const void *key)
{
    const vm_method *method = key;
    const char *pattern = ((const vm_routine *)routine)->name;
    /* An internal call often has a managed overload around it. */
    if (method->kind == VM_METHOD_IL &&
        !(((const vm_routine *)routine)->flags & (VM_ROUTINE_REPLACES | VM_ROUTINE_SHORTCUT)))
        return false;
    if (!match_full_name(&pattern, method->module->image, method->owner->definition->token) ||
        !match_instance(&pattern, method->owner->arguments) || !match_text(&pattern, "::") ||
        !match_text(&pattern, method->name) || !match_instance(&pattern, method->arguments))
        return false;
    if (!match_text(&pattern, "(")) return *pattern == '\0';
    const vm_signature *signature = vm_method_signature(method->definition, NULL);
    return signature && match_list(&pattern, signature->parameters, signature->count, ")");
}

static const vm_routine *find_qcall(const vm_method *method)
{
    const meta_image *image = method->module->image;
    meta_token import = meta_impl_map(image, method->token);
    if (strcmp(meta_name(image, meta_cell(image, import, META_IMPLMAP_IMPORT_SCOPE)), "QCall") != 0)
        return NULL;
    return vm_routine_find(meta_cell_string(image, import, META_IMPLMAP_IMPORT_NAME));
}

static const vm_routine *find_routine(vm_method *method)
{
    const vm_routine *routine =
        base_table_find(&routines, base_hash_string(method->name), serves_method, method);
    bool may_be_qcall = method->kind == VM_METHOD_PINVOKE && method->module == vm_corelib()->module;
    return routine || !may_be_qcall ? routine : find_qcall(method);
}

static char letter_of(const vm_class *class)
{
    static const char by_storage[] = {
        [VM_STORAGE_VOID] = 'v',   [VM_STORAGE_I1] = 'b', [VM_STORAGE_U1] = 'b', [VM_STORAGE_I2] = 'h',
        [VM_STORAGE_U2] = 'h',     [VM_STORAGE_I4] = 'i', [VM_STORAGE_U4] = 'i', [VM_STORAGE_I8] = 'l',
        [VM_STORAGE_U8] = 'l',     [VM_STORAGE_R4] = 'f', [VM_STORAGE_R8] = 'd', [VM_STORAGE_REFERENCE] = 'o',
        [VM_STORAGE_STRUCT] = 's',
    };
    return class->kind == VM_CLASS_PARAMETER ? (char)'t' : by_storage[class->storage];
}

vm_routine_form vm_routine_form_of(const vm_signature *signature)
{
    vm_routine_form form = {{letter_of(signature->result), signature->has_this ? '.' : ':'}};
    for (uint32_t i = 0; i < signature->count && i + 3 < sizeof form.text; i++)
        form.text[i + 2] = letter_of(signature->parameters[i]);
    return form;
}

/* NULL if the routine may serve the method. */
static const vm_routine *find_refusal(const vm_routine *routine, vm_method *method)
{
    static const vm_routine misdeclared =
        VM_REFUSED("signature", "this CoreLib gives it another signature than Graft expects");
    /* Whoever compiles the call reports a signature that cannot be read. */
    const vm_signature *signature = vm_method_signature(method->definition, NULL);
    if (!signature) return NULL;
    if (manifest_rules_out_signature(routine->name, vm_routine_form_of(signature).text)) return &misdeclared;
    return vm_mirrors_refusal(routine, method, signature);
}

const vm_routine *vm_method_routine(vm_method *method)
{
    if (method->kind > VM_METHOD_PINVOKE || !method->module->assembly->is_framework) return NULL;
    const vm_routine *routine = find_routine(method);
    const vm_routine *refusal = routine && routine->function ? find_refusal(routine, method) : NULL;
    return !refusal ? routine : method->kind == VM_METHOD_IL ? NULL : refusal;
}
