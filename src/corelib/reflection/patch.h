/* What the class library must be told of a patch. */
#ifndef GRAFT_CORELIB_REFLECTION_PATCH_H
#define GRAFT_CORELIB_REFLECTION_PATCH_H

#include "vm/loader/patch.h"
#include "vm/objects/object.h"

/* The line numbers of an assembly's latest build: an object[] that vm_assembly.patch_symbols leads to. The
 * framework's PDB reader keeps what it has opened for as long as `key` lives, and `key` keeps the rest. */
typedef struct corelib_patch_symbols {
    obj_object header;
    uint64_t length;
    obj_object *key;   /* A RuntimeAssembly that nobody else sees. */
    obj_array *pdb;    /* Or NULL... */
    obj_array *image;  /* ...if this DLL has it embedded. */
    obj_array *tokens; /* By live MethodDef row: the method's token in that build, or 0. */
} corelib_patch_symbols;

/* Copies the bytes, and leaves the tokens for the caller to fill. Throws if it fails. */
obj_object *corelib_new_patch_symbols(vm_assembly *assembly, meta_blob bytes, bool is_image,
                                      uint32_t token_count, meta_token **tokens);

/* Calls ClearCache, and then UpdateApplication, on each type that a loaded assembly names in a
 * MetadataUpdateHandlerAttribute. What they throw is logged. */
void corelib_call_update_handlers(vm_class *const *changed, uint32_t count);

#endif
