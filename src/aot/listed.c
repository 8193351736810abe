/* Finding the method that a profile names. module/sharing.h has the grammar. */
#include "aot/module.h"
#include "base/limits.h"
#include "vm/exceptions/exception.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    base_arena *arena;
    const char *next;
    uint32_t placeholders;
    uint32_t depth;
} reader;

static bool take(reader *self, char character)
{
    bool is_next = *self->next == character;
    self->next += is_next;
    return is_next;
}

static uint32_t read_number(reader *self)
{
    char *end;
    unsigned long number = strtoul(self->next, &end, 10);
    self->next = end;
    return (uint32_t)BASE_MIN(number, UINT32_MAX);
}

/* `last_dot` is left at the last dot that had no backslash, or NULL. */
static char *read_name(reader *self, char **last_dot)
{
    char *name = base_arena_alloc(self->arena, strlen(self->next) + 1), *end = name;
    *last_dot = NULL;
    for (;; end++) {
        bool is_escaped = take(self, '\\');
        if (!*self->next || (!is_escaped && strchr(MODULE_NAME_SYNTAX, *self->next))) return name;
        *end = *self->next++;
        if (*end == '.' && !is_escaped) *last_dot = end;
    }
}

static vm_class *read_definition(reader *self)
{
    char *dot, *name = read_name(self, &dot);
    vm_assembly *assembly = vm_corelib();
    if (take(self, '!')) {
        vm_assembly_name wanted = {.name = name, .version = {-1, -1, -1, -1}};
        if (!(assembly = vm_assembly_bind(vm_context_default(), &wanted, NULL, NULL))) return NULL;
        name = read_name(self, &dot);
    }
    if (dot) *dot = '\0';
    vm_class *class = vm_assembly_find_class(assembly, dot ? name : "", dot ? dot + 1 : name, NULL);
    while (class && take(self, '+'))
        class = vm_class_find_nested(class, read_name(self, &dot), NULL);
    return class;
}

static vm_class *read_type(reader *self);

/* What follows a '['. */
static const vm_class_list *read_arguments(reader *self)
{
    BASE_VECTOR(vm_class *) items = {0};
    if (++self->depth > BASE_MAX_SIGNATURE_DEPTH) return NULL;
    do {
        vm_class *item = read_type(self);
        if (!item) return NULL;
        BASE_PUSH(self->arena, items, item);
    } while (take(self, ','));
    self->depth--;
    return take(self, ']') ? vm_class_list_of(items.items, items.count, NULL) : NULL;
}

static vm_class *read_type(reader *self)
{
    if ((self->next[0] == '_' || self->next[0] == '?') && (self->next[1] == ',' || self->next[1] == ']')) {
        self->next++;
        return vm_class_placeholder(self->placeholders++, NULL);
    }
    vm_class *class = read_definition(self);
    if (!class || !take(self, '[')) return class;
    const vm_class_list *arguments = read_arguments(self);
    return arguments ? vm_class_instantiate(class, arguments, NULL) : NULL;
}

static vm_method *find_overload(vm_class *owner, const char *name, uint32_t overload)
{
    for (uint32_t i = 0; i < vm_class_method_count(owner); i++) {
        vm_method *method = vm_class_method_at(owner, i, NULL);
        if (method && strcmp(method->name, name) == 0 && overload-- == 0) return method;
    }
    return NULL;
}

static vm_method *read_method(reader *self)
{
    vm_class *owner = read_type(self);
    if (!owner || strncmp(self->next, "::", 2) != 0) return NULL;
    self->next += 2;
    char *dot;
    const char *name = read_name(self, &dot);
    vm_method *method = find_overload(owner, name, take(self, '#') ? read_number(self) : 0);
    if (method && take(self, '[')) {
        const vm_class_list *arguments = read_arguments(self);
        method = arguments ? vm_method_instantiate(method, arguments, NULL) : NULL;
    }
    if (!method || !take(self, '@')) return method;
    uint32_t adapter = read_number(self);
    bool fits = adapter ? adapter <= VM_METHOD_OPEN_VIRTUAL - VM_METHOD_UNBOXING &&
                              method->kind == VM_METHOD_DELEGATE_INVOKE
                        : vm_class_is(owner, VM_CLASS_VALUE_TYPE) && !vm_method_is_static(method);
    return fits ? vm_method_adapter((vm_method_kind)(VM_METHOD_UNBOXING + adapter), method, NULL) : NULL;
}

vm_method *aot_find_listed(base_arena *arena, const char *name)
{
    reader self = {.arena = arena, .next = name};
    vm_method *method = read_method(&self);
    vm_exception_take();
    return *self.next ? NULL : method;
}

vm_class *aot_find_class(base_arena *arena, const char *name)
{
    reader self = {.arena = arena, .next = name};
    vm_class *class = read_type(&self);
    vm_exception_take();
    return *self.next ? NULL : class;
}
