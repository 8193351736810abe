/* Native modules: methods that `graft aot` compiled to C.
 *
 * A module is a cache, and the loaded DLL is always the truth. A body is bound at its first call, and only if
 * its IL and all that it assumed match what is loaded; any other method is interpreted. Modules stay until
 * the process ends, and never serve a collectible load context. Everything here is thread-safe. */
#ifndef GRAFT_MODULE_MODULE_H
#define GRAFT_MODULE_MODULE_H

#include "compiler/ir.h"

typedef struct graft_module_image module_image;
typedef struct native_module native_module;

/* The class library must be open. What is no module, is damaged, or was built for another Graft or machine
 * fails with BASE_ERROR_BAD_IMAGE. A later module is asked before an earlier one. Adding one twice
 * is harmless. For a foreign target (base/target.h), opening one reads its tables and loads no code. */
native_module *module_add(const module_image *image, base_error *error);
native_module *module_open(const char *path, base_error *error);

/* For a method that has not run yet: an entry that calls its native body, or NULL if it has none that it can
 * use. Does not throw, but may load assemblies. The entry is never freed. */
const void *module_entry(vm_method *method);

/* Hears of a body that is often called from code of another kind, or that is on the stack while native code
 * often calls out. `times` says how many periods that has lasted. It must not throw. */
typedef void module_crossing_hook(vm_method *method, uint32_t times);

/* Starts counting those calls, each `period` of which is reported. Entries that exist already do not count.
 */
void module_watch_crossings(module_crossing_hook *hook, uint32_t period);
/* If the method's entry leads to its native body, it becomes vm_hooks.first_entry. Native callers are not
 * affected. */
void module_give_up_entry(vm_method *method);

/* Whether some module has a body that the method can use, or has found that it cannot be compiled. */
bool module_covers(vm_method *method);

/* For vm_hooks.shipped_offset. */
uint32_t module_shipped_offset(const vm_field *field, const vm_class *parent);

/* A patch calls these before it changes anything. Bodies that hold a copy of what it names become stale, also
 * where they are running. The program cannot tell, so there is nothing to undo if the patch then fails. They
 * take a lock: do not stop the world around them.
 *
 * The first is for a definition whose IL changes. The native bodies of it and its instances are never entered
 * again, and where they were the entry, that becomes vm_hooks.first_entry. False when out of memory. */
bool module_revoke_body(vm_method *definition);
/* For a method with which some class starts or stops overriding another. */
void module_revoke_dispatch(const char *name);
/* For a type whose interfaces change, if code may have folded a cast that this turns. May load assemblies. */
void module_revoke_casts(const vm_class *definition);

/* Empties the inline caches. It must follow vm_dispatch_suspend, before anything changes. */
void module_forget_dispatch(void);

/* For a debugger: as module_revoke_body for each of these, but only until the next call, which gives back the
 * bodies that it does not name. NULL names none. False when out of memory, with nothing changed. */
struct vm_method_rows;
bool module_set_aside(const struct vm_method_rows *methods);

typedef struct module_survey {
    uint32_t compiled; /* The module's bodies for methods that the assembly defines, or did define. */
    uint32_t usable;
} module_survey;

/* Hears of those bodies whose methods still exist, and of what each that cannot be used had inlined. It is
 * told what would hold if they were hot. */
typedef struct module_surveyor {
    void *context;
    void (*on_body)(void *context, const vm_method *method, bool is_usable);
    void (*on_inlined)(void *context, const vm_method *lost, const vm_method *inlined);
} module_surveyor;

/* Checks them all, without running anything. The surveyor may be NULL. */
module_survey module_take_survey(native_module *module, vm_assembly *assembly,
                                 const module_surveyor *surveyor);

#endif
