#include "debug/values/names.h"

#include "debug/values/members.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/module.h"
#include "vm/loader/patch.h"
#include "vm/loader/resolve.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DEEPEST_CLOSURE = 32
};

/* ---- Variables ---- */

typedef struct listing {
    const debug_scope *scope;
    base_arena *arena;
    debug_locals locals;
    const vm_signature *local_types;
    uint8_t *first_local;
} listing;

bool debug_is_closure(const vm_class *type)
{
    return type && type->kind <= VM_CLASS_INSTANCE && type->name[0] == '<' &&
           (base_after_prefix(type->name, "<>c") || strstr(type->name, ">d"));
}

/* A later one wins: a closure's copy of a captured argument is the one that the code uses. */
static void add(listing *self, const char *name, size_t length, debug_value value)
{
    debug_local local = {base_arena_copy_text(self->arena, name, length), value};
    for (uint32_t i = 0; local.name && i < self->locals.count; i++) {
        if (strcmp(self->locals.items[i].name, local.name) != 0) continue;
        self->locals.items[i] = local;
        return;
    }
    if (local.name) BASE_PUSH(self->arena, self->locals, local);
}

/* A state machine keeps a local in the field "<name>5__N", and a closure's object in "<>8__N". */
static bool is_out_of_scope(const debug_scope *scope, const vm_field *field)
{
    const char *end = strchr(field->name, '>');
    if (field->name[0] != '<' || !end || (end[1] != '5' && end[1] != '8') ||
        !base_after_prefix(end + 2, "__"))
        return false;
    return scope->pdb && field->owner == scope->method->owner &&
           !meta_pdb_hoisted_is_in_scope(scope->pdb, scope->pdb_token, (uint32_t)strtoul(end + 4, NULL, 10),
                                         scope->il_offset);
}

static void add_variable(listing *self, const char *name, debug_value value, unsigned depth);

static void add_captured(listing *self, debug_value closure, unsigned depth)
{
    for (uint32_t i = 0; !debug_is_null(&closure) && i < vm_class_all_field_count(closure.type); i++) {
        debug_evaluation attempt = {0};
        vm_field *field = vm_class_any_field_at(closure.type, i, NULL);
        if (!field || field->attributes & META_FIELD_STATIC || vm_field_is_removed(field)) continue;
        if (is_out_of_scope(self->scope, field)) continue;
        debug_value value = debug_field(&attempt, closure, field);
        const char *name = vm_field_current_name(field);
        if (!attempt.has_failed)
            add_variable(self, strcmp(name, "<>4__this") == 0 ? "this" : name, value, depth + 1);
    }
}

static void add_variable(listing *self, const char *name, debug_value value, unsigned depth)
{
    const char *end = strchr(name, '>');
    if (strcmp(name, "this") == 0) value.is_variable &= !debug_is_reference(&value);
    if (debug_is_closure(value.type)) {
        if (depth < DEEPEST_CLOSURE) add_captured(self, value, depth);
    } else if (name[0] == '<' && end && end > name + 1 && end[1] == '5') {
        add(self, name + 1, (size_t)(end - name) - 1, value);
    } else if (*name && !strpbrk(name, "<$")) {
        add(self, name, strlen(name), value);
    }
}

static void add_at(listing *self, const char *name, vm_class *type, void *address)
{
    debug_evaluation attempt = {0};
    debug_value value = debug_variable(&attempt, type, address);
    if (!attempt.has_failed) add_variable(self, name, value, 0);
}

/* The method has been compiled, so the types of its variables are loaded. */
static size_t size_in_frame(const vm_class *type)
{
    return vm_class_slot_count(type) * sizeof(vm_slot);
}

/* Gives the address that follows them. */
static uint8_t *add_arguments(listing *self, uint8_t *place)
{
    vm_method *method = self->scope->method;
    const vm_signature *signature = vm_method_signature(method, NULL);
    if (signature->has_this) {
        bool is_struct = vm_class_is(method->owner, VM_CLASS_VALUE_TYPE);
        add_at(self, "this", method->owner, is_struct ? *(void **)place : place);
        place += sizeof(vm_slot);
    }
    for (uint32_t i = 0; i < signature->count; place += size_in_frame(signature->parameters[i++])) {
        const meta_image *image = method->module->image;
        add_at(self, meta_name(image, meta_method_param(image, method->token, i + 1)),
               signature->parameters[i], place);
    }
    return place;
}

static vm_scope generics_of(const vm_method *method)
{
    return (vm_scope){.module = method->module,
                      .class_arguments = method->owner->arguments,
                      .method_arguments = method->arguments};
}

/* NULL if it is not known. A patch's PDB has the tokens of its own DLL, which are not the live module's. */
static vm_class *read_constant_type(const debug_scope *scope, meta_cursor *cursor)
{
    const vm_method *method = scope->method;
    meta_token token = meta_read_token(cursor);
    if (!token || method->module->assembly->patch_symbols) return NULL;
    vm_scope generics = generics_of(method);
    vm_class *type = vm_resolve_class(&generics, token, NULL);
    if (type && (vm_class_is(type, VM_CLASS_OPEN | VM_CLASS_SHARED) || !vm_class_load(type, NULL)))
        type = NULL;
    vm_exception_take();
    return type;
}

/* A Portable PDB's LocalConstantSig. */
static debug_value read_constant(debug_evaluation *self, const debug_scope *scope, meta_cursor cursor)
{
    enum {
        DECIMAL_SIZE = 13 /* The sign and scale in a byte, and then 96 bits. */
    };
    meta_element element = meta_read_element(&cursor);
    if (element == META_ELEMENT_STRING && cursor.remaining == 1) return debug_zero(self, vm_known.string);
    if (element == META_ELEMENT_STRING)
        return debug_constant(self, vm_known.string, element, meta_read_bytes(&cursor, cursor.remaining));
    if (element >= META_ELEMENT_BOOLEAN && element <= META_ELEMENT_R8) {
        vm_class *number = vm_known_element(element);
        meta_blob bytes = meta_read_bytes(&cursor, number->size);
        vm_class *type = cursor.remaining ? read_constant_type(scope, &cursor) : NULL;
        return debug_constant(self, type && vm_class_is(type, VM_CLASS_ENUM) ? type : number, element, bytes);
    }
    if (element == META_ELEMENT_OBJECT) return debug_zero(self, vm_known.object);
    vm_class *type = read_constant_type(scope, &cursor);
    if (element == META_ELEMENT_CLASS) return debug_zero(self, type ? type : vm_known.object);
    if (element != META_ELEMENT_VALUETYPE || cursor.remaining != DECIMAL_SIZE)
        return debug_fail(self, "C# has no such constant");
    uint32_t head = meta_read_byte(&cursor);
    uint64_t low = meta_read_u64(&cursor);
    return debug_decimal(self, (head & 0x80) << 24 | (head & 0x7F) << 16, meta_read_u32(&cursor), low);
}

static void add_constant(listing *self, const meta_local *local)
{
    debug_evaluation attempt = {0};
    debug_value value = read_constant(&attempt, self->scope, meta_cursor_at(local->constant));
    if (attempt.has_failed) return;
    /* A decimal is in a box, which nothing in the arena would keep alive. */
    if (value.address) {
        void *copy = BASE_NEW_ARRAY(self->arena, uint64_t, 2);
        if (!copy) return;
        value.address = memcpy(copy, value.address, value.type->size);
        value.is_constant = true;
    }
    add(self, local->name, strlen(local->name), value);
}

static void add_local(void *context, const meta_local *local)
{
    listing *self = context;
    if (local->constant.size) {
        add_constant(self, local);
    } else if (self->local_types && local->slot < self->local_types->count) {
        uint8_t *place = self->first_local;
        for (uint32_t i = 0; i < local->slot; i++)
            place += size_in_frame(self->local_types->parameters[i]);
        add_at(self, local->name, self->local_types->parameters[local->slot], place);
    }
}

debug_locals debug_list_locals(debug_evaluation *self, base_arena *arena)
{
    const debug_scope *scope = self->scope;
    listing found = {.scope = scope, .arena = arena};
    if (self->has_failed || !scope || !scope->variables) return found.locals;
    vm_scope generics = generics_of(scope->method);
    if (scope->locals) found.local_types = vm_resolve_signature(&generics, scope->locals, arena, NULL);
    found.first_local = add_arguments(&found, scope->variables);
    if (scope->pdb) meta_pdb_locals(scope->pdb, scope->pdb_token, scope->il_offset, add_local, &found);
    return found.locals;
}

bool debug_find_local(debug_evaluation *self, const char *name, debug_value *value)
{
    base_arena arena = {0};
    debug_locals locals = debug_list_locals(self, &arena);
    uint32_t index = 0;
    while (index < locals.count && strcmp(locals.items[index].name, name) != 0)
        index++;
    if (index < locals.count) *value = locals.items[index].value;
    if (index < locals.count && value->is_constant) *value = debug_copy(self, *value);
    base_arena_free(&arena);
    return index < locals.count;
}

/* ---- Types ---- */

/* A nested type's first type parameters are those of the type around it. */
static vm_class *share_arguments(vm_class *definition, const vm_class *other)
{
    if (!definition || !definition->arguments || !other->arguments ||
        definition->arguments->count > other->arguments->count)
        return definition;
    const vm_class_list *arguments =
        vm_class_list_of(other->arguments->items, definition->arguments->count, NULL);
    return arguments ? vm_class_instantiate(definition, arguments, NULL) : NULL;
}

vm_class *debug_enclosing_type(vm_class *type)
{
    vm_class *outer =
        type->kind <= VM_CLASS_INSTANCE ? share_arguments(vm_class_enclosing(type, NULL), type) : NULL;
    if (outer && !vm_class_load(outer, NULL)) outer = NULL;
    vm_exception_take();
    return outer;
}

vm_class *debug_home_type(const debug_evaluation *self)
{
    vm_class *type = self->scope ? self->scope->method->owner : self->subject ? self->subject->type : NULL;
    while (debug_is_closure(type))
        type = debug_enclosing_type(type);
    return type;
}

vm_class *debug_keyword_type(const char *name)
{
    static const struct {
        char keyword[8];
        meta_element element;
    } types[] = {
        {"bool", META_ELEMENT_BOOLEAN},  {"char", META_ELEMENT_CHAR}, {"sbyte", META_ELEMENT_I1},
        {"byte", META_ELEMENT_U1},       {"short", META_ELEMENT_I2},  {"ushort", META_ELEMENT_U2},
        {"int", META_ELEMENT_I4},        {"uint", META_ELEMENT_U4},   {"long", META_ELEMENT_I8},
        {"ulong", META_ELEMENT_U8},      {"float", META_ELEMENT_R4},  {"double", META_ELEMENT_R8},
        {"nint", META_ELEMENT_I},        {"nuint", META_ELEMENT_U},   {"string", META_ELEMENT_STRING},
        {"object", META_ELEMENT_OBJECT},
    };
    for (size_t i = 0; i < BASE_COUNT(types); i++)
        if (strcmp(types[i].keyword, name) == 0) return vm_known_element(types[i].element);
    return strcmp(name, "decimal") == 0 ? vm_corelib_find_class("System.Decimal", NULL) : NULL;
}

vm_class *debug_find_nested_type(vm_class *outer, const char *name)
{
    vm_class *found = NULL;
    for (; outer && outer->kind <= VM_CLASS_INSTANCE && !found; outer = outer->parent) {
        found = share_arguments(vm_class_find_nested(outer->definition, name, NULL), outer);
        vm_exception_take();
    }
    return found;
}

/* A NULL namespace is any, in the app's own assemblies. Nothing is loaded for the search. */
static vm_class *find_in_assembly(vm_assembly *assembly, const char *name_space, const char *name)
{
    const meta_image *image = assembly->module->image;
    meta_token type = name_space ? meta_find_type(image, name_space, name) : 0;
    meta_range all =
        name_space || assembly->is_framework ? (meta_range){0} : meta_table_rows(image, META_TABLE_TYPEDEF);
    for (meta_token row = all.first; row < all.end && !type; row++)
        if (!meta_type_is_nested(image, row) && strcmp(meta_current_name(image, row), name) == 0) type = row;
    if (meta_token_table(type) != META_TABLE_TYPEDEF || meta_is_removed(image, type)) return NULL;
    vm_class *found = vm_module_class(assembly->module, type, NULL);
    vm_exception_take();
    return found;
}

static vm_class *find_in_namespace(const vm_class *home, const char *name_space, const char *name)
{
    vm_class *found = home ? find_in_assembly(home->module->assembly, name_space, name) : NULL;
    for (vm_context_walk walk = {0}; !found && vm_context_next(&walk);) {
        /* Nothing would keep another context loaded for as long as the debugger has its type. */
        if (walk.context->collectible && (!home || home->context != walk.context)) continue;
        for (vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies); assembly && !found;
             assembly = BASE_LOAD_ACQUIRE(&assembly->next))
            found = find_in_assembly(assembly, name_space, name);
    }
    return found;
}

static vm_class *find_parameter(const vm_class_list *parameters, const vm_class_list *arguments,
                                const char *name)
{
    for (uint32_t i = 0; parameters && arguments && i < parameters->count; i++)
        if (strcmp(parameters->items[i]->name, name) == 0) return arguments->items[i];
    return NULL;
}

static vm_class *find_simple(const debug_evaluation *self, const char *name)
{
    static const char *const usual[] = {
        "System",      "System.Collections.Generic", "System.Diagnostics",    "System.IO", "System.Numerics",
        "System.Text", "System.Threading",           "System.Threading.Tasks"};
    const vm_method *method = self->scope ? self->scope->method : NULL;
    vm_class *found = debug_keyword_type(name), *outermost = NULL;
    if (!found && method && method->kind == VM_METHOD_IL) {
        found = find_parameter(method->definition->arguments, method->arguments, name);
        if (!found)
            found = find_parameter(method->owner->definition->arguments, method->owner->arguments, name);
    }
    for (vm_class *type = debug_home_type(self); type && !found; type = debug_enclosing_type(type))
        found = debug_find_nested_type(outermost = type, name);
    char name_space[DEBUG_NAME_SIZE];
    (void)snprintf(name_space, sizeof name_space, "%s",
                   outermost && outermost->name_space ? outermost->name_space : "");
    while (!found && *name_space) {
        found = find_in_namespace(outermost, name_space, name);
        char *dot = strrchr(name_space, '.');
        *(dot ? dot : name_space) = '\0';
    }
    if (!found) found = find_in_namespace(outermost, NULL, name);
    for (size_t i = 0; !found && i < BASE_COUNT(usual); i++)
        found = find_in_namespace(NULL, usual[i], name);
    return found;
}

vm_class *debug_find_type(const debug_evaluation *self, const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot) return find_simple(self, name);
    char name_space[DEBUG_NAME_SIZE];
    (void)snprintf(name_space, sizeof name_space, "%.*s", (int)(dot - name), name);
    return find_in_namespace(debug_home_type(self), name_space, dot + 1);
}
