/* What the files that bind and run native modules share. */
#ifndef GRAFT_MODULE_INTERNAL_H
#define GRAFT_MODULE_INTERNAL_H

#include "interpreter/interpreter.h"
#include "module/abi.h"
#include "module/facts.h"
#include "module/module.h"

typedef enum native_verdict {
    NATIVE_UNTESTED,
    NATIVE_HOLDS,
    NATIVE_BROKEN,
} native_verdict;

/* The loaded assembly that stands for one that the module was compiled from. It is the first of that
 * name to be needed, and never changes. */
typedef struct native_role {
    vm_assembly *assembly;
    uint8_t identity; /* A native_verdict: whether it is the very same build. */
} native_role;

/* A body, and the method that it runs or would have run. */
typedef struct native_binding {
    native_module *module;
    const native_body_record *body;
    vm_method *method;
    native_word *cells;
    const void *entry;           /* From the interpreter, once asked for. */
    struct native_binding *next; /* Among the module's `patchable`. */
} native_binding;

struct native_module {
    native_module *next;
    const native_module_image *image;
    const uint32_t *words;
    const native_header *header;
    native_role *roles;
    void **symbols;    /* What each has resolved to, unless it is shared. */
    uint8_t *verdicts; /* For each fact, a native_verdict. */
    bool has_broken_facts;
    native_binding *patchable;
};

extern const native_runtime native_module_runtime;

/* The latest module. */
native_module *native_modules(void);

/* NATIVE_RECORD(module, native_body_record, bodies, 3) */
#define NATIVE_RECORD(module, type, section, index) \
    ((const type *)((module)->words + (module)->header->section.offset) + (index))

typedef struct native_list {
    const uint32_t *items;
    uint32_t count;
} native_list;

BASE_INLINE native_list native_list_at(const native_module *module, uint32_t offset)
{
    return (native_list){module->words + offset + 1, module->words[offset]};
}

/* ---- symbols.c ---- */

/* Gives the assembly its role, if the module has one for it that is not taken. */
void native_offer_assembly(vm_assembly *assembly, void *module);
/* The role, filled as code in `context` would bind the name; NULL if that gives no suitable assembly. Without
 * a context, returns the role as it is already filled. */
const native_role *native_cast_role(native_module *module, uint32_t index, vm_context *context,
                                    base_error *error);
/* Without `arguments`, placeholders stay. A NATIVE_SYMBOL_INITIALIZED gives its loaded class. */
void *native_resolve(native_module *module, uint32_t symbol, const native_arguments *arguments,
                     base_error *error);
/* The same with the arguments of the binding's method. */
void *native_resolve_for(const native_binding *binding, uint32_t symbol, base_error *error);

/* ---- bind.c ---- */

/* The method's binding, which may have become unusable, or NULL. Does not throw. */
native_binding *native_bind_method(vm_method *method);
/* The binding, usable or not, of the body that owns these cells. Throws if its method cannot be found. */
native_binding *native_bind_cells(native_word *cells);
/* Makes sure that the method's entry does not lead to a body that has become unusable. */
void native_retire_entry(const native_binding *binding);

BASE_INLINE native_binding *native_binding_of(const native_word *cells)
{
    return (native_binding *)BASE_LOAD_ACQUIRE(&cells[NATIVE_CELL_BINDING]);
}

BASE_INLINE bool native_binding_is_usable(const native_binding *binding)
{
    native_word state = BASE_LOAD_ACQUIRE(&binding->cells[NATIVE_CELL_STATE]);
    return state == NATIVE_READY || state == NATIVE_STALE;
}

/* The body itself is function 0, and its filters follow. */
BASE_INLINE native_code *native_binding_function(const native_binding *binding, uint32_t index)
{
    return binding->module->image->contents->units[binding->body->unit]->function(binding->body->function +
                                                                                  index);
}

BASE_INLINE interp_native_thunk *native_binding_thunk(const native_binding *binding)
{
    return (interp_native_thunk *)binding->module->image->contents->thunk(binding->body->signature);
}

/* ---- frames.c: the members of the activations' kind. ---- */

bool native_next_frame(vm_frame *frame);
uintptr_t native_find_handler(const vm_frame *frame, obj_object *exception);

#endif
