/* Load contexts, assemblies and modules.
 *
 * Whatever derives from an assembly lives in its context's arena. A type or method made of parts from several
 * contexts lives in the youngest collectible one among them, which keeps the others alive.
 *
 * A collectible context is freed some time after its owner dies. The owner is kept alive by the context's
 * instances and reflection objects, and by a stack's pointers to its methods, code and statics; but not by a
 * pointer to a class or field. So memory that may outlive the context must not point into it, unless it also
 * holds the owner, or is cleaned through vm_context_on_free. */
#ifndef GRAFT_VM_LOADER_CONTEXT_H
#define GRAFT_VM_LOADER_CONTEXT_H

#include "base/arena.h"
#include "base/table.h"
#include "base/thread.h"
#include "base/vector.h"
#include "metadata/image.h"
#include "vm/loader/set.h"

/* The unused end of the latest chunk of some kind of memory. */
typedef struct vm_space {
    uint8_t *next;
    uint32_t left;
    uint32_t chunk_size;
} vm_space;

struct vm_context {
    vm_context *next;
    uint64_t serial; /* Rises with each context made. */
    bool collectible;
    /* Collectible only: the heap object that holds the context's statics, literals and reflection objects,
     * and that its instances keep alive. This pointer does not keep it alive. */
    obj_object *owner;
    intptr_t managed_handle; /* The GCHandle of its AssemblyLoadContext, or 0. */
    /* For a collectible dynamic assembly's context: the one that binds its names. Otherwise NULL. */
    vm_context *binder;
    vm_assembly *assemblies;
    obj_object *reflection_object; /* Collectible only: its LoaderAllocator, once asked for. */
    base_mutex lock; /* Guards the arena and the context's tables. A leaf lock: no other is taken under it. */
    base_arena arena;
    struct gc_handle *owner_root;  /* Keeps the owner alive until the context is asked to unload. */
    struct gc_handle *owner_watch; /* Reads NULL once the owner has died. */
    bool is_dying;                 /* It is off the list, and about to be freed. */

    /* The rest is the loader's. */
    vm_set lists;        /* Of generic arguments. */
    vm_set classes;      /* Instances, arrays and pointers. */
    vm_set methods;      /* Those of instances, generic ones and adapters. */
    vm_set added_fields; /* Those that patches gave to its classes. */
    vm_set dependencies; /* The collectible contexts that this one keeps alive. */
    vm_class *loaded_classes;
    struct vm_binding *bindings;
    struct vm_release *releases;
    vm_space scanned, anchored;
    BASE_VECTOR(struct vm_guest) guests; /* See dispatch.c. */
};

/* What vm_context_on_free was given, latest first. */
typedef struct vm_release {
    struct vm_release *next;
    void (*release)(void *argument); /* NULL for an anchored chunk, which goes with the arena. */
    void *argument;
} vm_release;

struct vm_assembly {
    vm_context *context;
    vm_assembly *next;
    vm_module *module;
    const char *name;
    const char *path;    /* NULL if it was loaded from bytes. */
    const void *symbols; /* A portable PDB that was passed with the bytes, or NULL. */
    size_t symbols_size;
    obj_object **patch_symbols; /* Scanned. See corelib/reflection/patch.h. NULL until it is first patched. */
    bool is_framework;          /* Part of .NET's class library, and so never patched. */
    bool is_debuggable;         /* Its DebuggableAttribute asks for no optimization. */
    bool is_dynamic;            /* Made by Reflection.Emit: see dynamic.h. */
    const vm_assembly *trusted_by; /* The latest that was found to open its internals to this one. */
    obj_object *reflection_object; /* Its RuntimeAssembly, once asked for. */
};

/* An assembly's image, and what its tokens have resolved to. */
struct vm_module {
    vm_assembly *assembly;
    meta_image *image;
    obj_object *reflection_object;         /* Its RuntimeModule, once asked for. */
    struct vm_data_section *data_sections; /* Lazy: see field_data.c. */
    /* By table and then by row - 1, for the tables that vm/loader/module.h lists. NULL until resolved. */
    void **resolved[META_TABLE_COUNT];
};

typedef struct vm_assembly_name {
    const char *name;
    const char *culture;        /* NULL or empty if neutral. */
    int32_t version[4];         /* -1 where unspecified. */
    meta_blob public_key_token; /* For messages and resolve events: binding ignores it, as .NET does. */
} vm_assembly_name;

/* The name in an Assembly or AssemblyRef row. */
vm_assembly_name vm_assembly_name_at(const meta_image *image, meta_token token);

/* Opens the class library in `directory`, checks that it is one Graft can run, and fills vm_known. */
bool vm_loader_start(const char *framework_directory, base_error *error);
const char *vm_framework_directory(void);
vm_assembly *vm_corelib(void);

vm_context *vm_context_default(void);
vm_context *vm_context_new(bool collectible, base_error *error);
/* The context that stands for this one's AssemblyLoadContext. */
BASE_INLINE vm_context *vm_context_binder(vm_context *context)
{
    return context->binder ? context->binder : context;
}
/* Whether vm_context_new has ever made a collectible one. */
bool vm_context_any_may_unload(void);
/* A collectible context that will hold no classes, and is released already. The caller must hold *owner. */
vm_context *vm_context_new_for_code(obj_object **owner, base_error *error);
/* Lets a collectible context die once nothing uses it. Later calls do nothing. */
void vm_context_release(vm_context *context);

/* Goes over the live contexts, the default one first. It must be on the C stack, where it keeps the current
 * context alive:
 *
 *     for (vm_context_walk walk = {0}; vm_context_next(&walk);) ...
 */
typedef struct vm_context_walk {
    vm_context *context;
    obj_object *owner;
} vm_context_walk;

bool vm_context_next(vm_context_walk *walk);

/* Whether any context has died and is not yet freed. The caller may hold any lock. */
bool vm_contexts_have_died(void);
/* Frees those. The caller holds no lock. */
void vm_contexts_free_dead(void);

/* Zeroed memory that lives as long as the context. Thread-safe; NULL when out of memory. */
void *vm_context_allocate(vm_context *context, size_t size);
/* The same, but scanned for references. */
void *vm_context_allocate_scanned(vm_context *context, size_t size);
/* Zeroed memory that keeps the context alive while a thread points into it. May collect. The caller frees it,
 * at the latest through vm_context_on_free. */
void *vm_context_allocate_code(vm_context *context, size_t size);
void vm_context_free_code(void *code);
/* Keeps an object alive as long as the context is. */
bool vm_context_keep(vm_context *context, obj_object *object);
/* The context for a type or method that involves both: the shorter-lived one. Records that it depends on the
 * other; NULL if there is no memory for that. */
vm_context *vm_context_join(vm_context *first, vm_context *second);

/* Has `release` called just before the context's arena is freed, for what was allocated elsewhere. It may
 * read metadata, but no managed object: those of the context are gone. */
bool vm_context_on_free(vm_context *context, void (*release)(void *argument), void *argument);

/* The default context looks for NAME.dll in these, in the order added, before the framework's directory. */
bool vm_binder_add_directory(const char *directory, base_error *error);
/* Tells the default context where one assembly is, ahead of the directories. */
bool vm_binder_add_file(const char *path, base_error *error);

/* From now on, large files are read into memory too, so that any may be rewritten while it runs. */
void vm_loader_copy_all_files(void);

/* An assembly that the context already has under the same name is returned if it is the same build, and is
 * an error otherwise. */
vm_assembly *vm_assembly_load_file(vm_context *context, const char *path, base_error *error);
/* Copies the bytes. `symbols` may be NULL; `label` names the image in messages. */
vm_assembly *vm_assembly_load_bytes(vm_context *context, const void *bytes, size_t size, const void *symbols,
                                    size_t symbols_size, const char *label, base_error *error);
/* Binds a name as .NET does: what the context has, its Load override, the default context, then the resolve
 * events. `requester` may be NULL. */
vm_assembly *vm_assembly_bind(vm_context *context, const vm_assembly_name *name, vm_assembly *requester,
                              base_error *error);
/* Fails in .NET's words, which start with VM_LOAD_FAILURE, and with `name` as the error's file name. */
#define VM_LOAD_FAILURE "Could not load file or assembly '"
bool vm_fail_to_load(base_error *error, base_error_kind kind, const char *name, const char *reason,
                     ...) BASE_COLD BASE_PRINTF(4, 5);
/* Binds one of a module's AssemblyRef rows. */
vm_assembly *vm_module_reference(vm_module *module, meta_token assembly_reference, base_error *error);

/* Its RuntimeAssembly. Runs no managed code, and throws if it fails. */
obj_object *vm_assembly_object(vm_assembly *assembly);

/* A top-level type, following forwarders. Fails with BASE_ERROR_TYPE_LOAD if there is none. */
vm_class *vm_assembly_find_class(vm_assembly *assembly, const char *name_space, const char *name,
                                 base_error *error);
/* Every type that the assembly defines, in metadata order: NULL past the last. Index 0 is <Module>. */
uint32_t vm_assembly_class_count(const vm_assembly *assembly);
vm_class *vm_assembly_class_at(vm_assembly *assembly, uint32_t index, base_error *error);
/* Fails, naming the assembly, if it is a library. */
vm_method *vm_assembly_entry_point(vm_assembly *assembly, base_error *error);

#endif
