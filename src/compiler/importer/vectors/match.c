/* Finding a vector method's row, and passing its arguments to that. */
#include "compiler/importer/vectors/vectors.h"

#include "vm/roles.h"

#include <string.h>

static bool is_number(const vm_class *class)
{
    return vm_class_is(class, VM_CLASS_PRIMITIVE) && class->storage != VM_STORAGE_VOID &&
           class != vm_known.boolean && class != vm_known.character;
}

vm_storage import_lanes_of(const vm_class *class)
{
    if (class->storage != VM_STORAGE_STRUCT || !(class->layout_flags & (VM_LAYOUT_SIMD | VM_LAYOUT_MATRIX)))
        return VM_STORAGE_VOID;
    if (!class->arguments) return VM_STORAGE_R4;
    const vm_class *element = class->arguments->items[0];
    return is_number(element) ? (vm_storage)element->storage : VM_STORAGE_VOID;
}

/* ---- Forms ---- */

static char letter_of_struct(const vm_class *class)
{
    vm_storage lanes = import_lanes_of(class);
    if (!lanes) return '?';
    if (class->arguments) return lanes == VM_STORAGE_R4 ? 'g' : lanes == VM_STORAGE_R8 ? 'd' : 'n';
    if (class->layout_flags & VM_LAYOUT_MATRIX) return 'm';
    if (vm_class_has_role(class, MANIFEST_QUATERNION)) return 'q';
    if (vm_class_has_role(class, MANIFEST_PLANE)) return 'p';
    return class->size == 12 ? '3' : 'v';
}

static char letter_of(importer *self, vm_class *class)
{
    if (class == vm_known.void_type) return '-';
    if (class == vm_known.float32) return 'f';
    if (class == vm_known.int32 || class == vm_known.uint32) return 'i';
    if (class == vm_known.boolean) return 'b';
    if (class->kind == VM_CLASS_BYREF || class->kind == VM_CLASS_POINTER) return 'a';
    if (class->storage == VM_STORAGE_STRUCT) return letter_of_struct(import_use_class(self, class));
    return is_number(class) ? 's' : '?';
}

static const char *letters_for(char wanted)
{
    switch (wanted) {
    case 'v': return "3g";
    case 'V': return "v3gq";
    case 'F': return "v3gqp";
    case 'R': return "v3gd";
    case 'X': return "v3gdn";
    case 'Q':
    case 'W': return "gdn";
    case 'N': return "dn";
    case '*': return "v3gqpdn";
    case 'S': return "fis";
    case 'k': return "i";
    default: return "";
    }
}

static bool fits(const char *pattern, const char *form)
{
    for (; *pattern && *form; pattern++, form++) {
        if (*pattern == '+') return form[1] && !form[strspn(form, letters_for('S'))];
        if (*pattern != *form && !strchr(letters_for(*pattern), *form)) return false;
    }
    return *pattern == *form;
}

static bool has_name(const import_vector_row *row, const char *name)
{
    const char *wanted = row->name;
    for (; *wanted && *wanted == *name; wanted++)
        name++;
    return *wanted == '*' ? *name < 'a' : *wanted == *name;
}

/* Any row of that name, if `form` is NULL. */
static const import_vector_row *find_row(const char *name, const char *form)
{
    static const import_vector_row *const tables[] = {import_geometry_rows, import_element_rows,
                                                      import_arithmetic_rows};
    for (size_t i = 0; i < BASE_COUNT(tables); i++)
        for (const import_vector_row *row = tables[i]; row->name; row++)
            if (has_name(row, name) && (!form || fits(row->form, form))) return row;
    return NULL;
}

/* ---- Calls ---- */

static bool has_simd_methods(importer *self, vm_class *class)
{
    if (class->storage == VM_STORAGE_STRUCT) return import_lanes_of(import_use_class(self, class));
    return vm_class_has_role(class, MANIFEST_SIMD_FUNCTIONS);
}

/* `classes` are those of the arguments. */
static void choose_vector(import_expansion *self, vm_class *const *classes, vm_class *owner)
{
    self->vector = import_lanes_of(self->result) ? self->result : owner;
    for (uint32_t i = self->count; i--;)
        if (import_lanes_of(classes[i])) self->vector = classes[i];
    self->lanes = import_lanes_of(self->vector);
    self->temporary = import_lanes_of(self->result) ? self->result : self->vector;
}

/* What a form asks for beyond the types' letters. */
static bool can_take(const import_expansion *self, const import_vector_row *row)
{
    if (strchr(row->form, 'Q') && import_is_half(self)) return false;
    const char *lane = strchr(row->form, 'k');
    if (!lane) return true;
    const import_item *item = import_peek(self->importer, self->count - (uint32_t)(lane - row->form));
    return item->form == IMPORT_VALUE && item->value->kind == IR_INTEGER &&
           (uint64_t)item->value->integer < import_lane_count(self);
}

/* IL may pass any struct of the right size for a vector. */
static ir_value *pop_argument(importer *self, vm_class *class)
{
    ir_value *value = import_pop_as(self, class);
    if (value->type != IR_STRUCT || ir_structs_match(value->class, class)) return value;
    return IR_EMIT(&self->builder, IR_MOVE, import_temporary(self, class), value)->result;
}

bool import_try_simd(importer *self, const intrinsic_call *call)
{
    const vm_signature *signature = call->signature;
    vm_class *owner = call->method->owner;
    if (!has_simd_methods(self, owner)) return false;
    bool constructs = strcmp(call->method->name, ".ctor") == 0;
    const char *qualified =
        strrchr(call->method->name, '.'); /* By an interface, through which it is called. */
    const char *name = constructs ? "Create" : qualified ? qualified + 1 : call->method->name;
    uint32_t first = signature->has_this && !constructs;
    import_expansion state = {self, constructs ? owner : signature->result,
                              .count = first + signature->count};
    if (state.count > IMPORT_MOST_LANES || !find_row(name, NULL)) return false;

    vm_class *classes[IMPORT_MOST_LANES];
    char form[IMPORT_MOST_LANES + 2] = {letter_of(self, state.result)};
    for (uint32_t i = 0; i < state.count; i++) {
        classes[i] = i < first ? owner : signature->parameters[i - first];
        form[i + 1] = letter_of(self, classes[i]);
    }
    choose_vector(&state, classes, owner);
    const import_vector_row *row = find_row(name, form);
    if (!row || !state.lanes || !can_take(&state, row)) return false;

    for (uint32_t i = state.count; i-- > first;) {
        if (form[i + 1] == 'a')
            state.address = import_pop_address(self);
        else
            state.in[i] = pop_argument(self, classes[i]);
    }
    if (first) state.in[0] = import_load(self, import_pop_address(self), owner, NULL);
    state.variant = row->variant;
    ir_value *result = row->expand(&state);
    if (constructs)
        import_store(self, import_pop_address(self), owner, NULL, import_item_of(result));
    else if (result)
        import_push(self, result);
    return true;
}
