/* What the files that bind and run native modules share. */
#ifndef GRAFT_MODULE_INTERNAL_H
#define GRAFT_MODULE_INTERNAL_H

#include "base/target.h"
#include "interpreter/interpreter.h"
#include "module/abi.h"
#include "module/facts.h"
#include "module/module.h"

typedef enum module_verdict {
    MODULE_UNTESTED,
    MODULE_HOLDS,
    MODULE_BROKEN,
} module_verdict;

/* The loaded assembly that stands for one that the module was compiled from. It is the first of that
 * name to be needed, and never changes. */
typedef struct module_role {
    vm_assembly *assembly;
    uint8_t identity; /* A module_verdict: whether it is the very same build. */
} module_role;

/* A body, and the method that it runs or would have run. */
typedef struct module_binding {
    native_module *module;
    const module_body_record *body;
    vm_method *method;
    module_word *cells;
    const void *entry;            /* From the interpreter, once asked for. */
    struct module_binding *next;  /* Among the module's `patchable`. */
    uint32_t calls_in, calls_out; /* See crossings.c. */
} module_binding;

struct native_module {
    native_module *next;
    const module_image *image;
    const uint32_t *words;
    const module_header *header;
    module_role *roles;
    void **symbols;    /* What each has resolved to, unless it is shared. */
    uint8_t *verdicts; /* For each fact, a module_verdict. */
    bool has_broken_facts;
    module_binding *patchable;
};

extern const module_runtime module_runtime_table;

/* The latest module. */
native_module *module_added_list(void);

bool module_is_of_this_graft(const module_image *image);
/* For an image of this Graft. `tables` may be NULL. Gives NULL if it is none that Graft knows. */
const base_target *module_image_target(const module_image *image, const module_header *tables);

/* MODULE_RECORD(module, module_body_record, bodies, 3) */
#define MODULE_RECORD(module, type, section, index) \
    ((const type *)((module)->words + (module)->header->section.offset) + (index))

typedef struct module_list {
    const uint32_t *items;
    uint32_t count;
} module_list;

BASE_INLINE module_list module_list_at(const native_module *module, uint32_t offset)
{
    return (module_list){module->words + offset + 1, module->words[offset]};
}

/* ---- symbols.c ---- */

/* Gives the assembly its role, if the module has one for it that is not taken. */
void module_offer_assembly(vm_assembly *assembly, void *module);
/* The role, filled as code in `context` would bind the name; NULL if that gives no suitable assembly. Without
 * a context, returns the role as it is already filled. */
const module_role *module_cast_role(native_module *module, uint32_t index, vm_context *context,
                                    base_error *error);
/* Without `arguments`, placeholders stay. A MODULE_SYMBOL_INITIALIZED gives its loaded class. */
void *module_resolve(native_module *module, uint32_t symbol, const module_arguments *arguments,
                     base_error *error);
/* The same with the arguments of the binding's method. */
void *module_resolve_for(const module_binding *binding, uint32_t symbol, base_error *error);

/* ---- layouts.c ---- */

/* Whether the assembly's classes may be laid out as an earlier build's were. Once a module has the assembly's
 * name, the answer never changes. */
bool module_keeps_shipped_layouts(const vm_assembly *assembly);

/* ---- views.c ---- */

/* Whether the image casts with Unsafe.As to a class of its own that it never constructs. Such a class is a
 * view: it can only stand for another. Also true when out of memory. */
bool module_has_views(const meta_image *image);

/* ---- bind.c ---- */

/* The method's binding, which may have become unusable, or NULL. Does not throw. */
module_binding *module_bind_method(vm_method *method);
/* The binding, usable or not, of the body that owns these cells. Throws if its method cannot be found. */
module_binding *module_bind_cells(module_word *cells);
/* Makes sure that the method's entry does not lead to a body that has become unusable. */
void module_retire_entry(const module_binding *binding);
/* For a stale body that has proved hot. */
void module_judge_again(const module_binding *binding);

BASE_INLINE module_binding *module_binding_of(const module_word *cells)
{
    return (module_binding *)BASE_LOAD_ACQUIRE(&cells[MODULE_CELL_BINDING]);
}

BASE_INLINE bool module_binding_is_usable(const module_binding *binding)
{
    module_word state = BASE_LOAD_ACQUIRE(&binding->cells[MODULE_CELL_STATE]);
    return state == MODULE_READY || state == MODULE_STALE;
}

/* The body itself is function 0, and its filters follow. */
BASE_INLINE module_code *module_binding_function(const module_binding *binding, uint32_t index)
{
    return binding->module->image->contents->units[binding->body->unit]->function(binding->body->function +
                                                                                  index);
}

BASE_INLINE interp_native_thunk *module_binding_thunk(const module_binding *binding)
{
    return (interp_native_thunk *)binding->module->image->contents->thunk(binding->body->signature);
}

/* ---- crossings.c ---- */

extern module_crossing_hook *module_crossing_watcher; /* Or NULL. */

/* The interpreter's way into the body. NULL if it cannot be made. */
interp_code *module_make_bridge(module_binding *binding);
/* For a frame that is exposed, while there is a watcher. */
void module_count_call_out(const module_frame *caller);

/* ---- inline_cache.c: members of module_runtime. ---- */

void module_cache_call(module_inline_cache *cache, const vm_class *class, const vm_method *declared);
void module_cache_cast(module_inline_cache *cache, const vm_class *class, const vm_class *interface);

/* ---- frames.c: the members of the activations' kind. ---- */

bool module_next_frame(vm_frame *frame);
uintptr_t module_find_handler(const vm_frame *frame, obj_object *exception);

#endif
