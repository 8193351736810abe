/* The PDBs of the app's assemblies, across patches, and the probes of each body of IL.
 *
 * debug_code_lock guards all of this, and the breakpoints. Nothing is loaded and no managed code runs under
 * it. A module's PDBs and bodies last until its context is freed, whoever attaches or detaches, since running
 * frames may use them. */
#ifndef GRAFT_DEBUG_CONTROL_SYMBOLS_H
#define GRAFT_DEBUG_CONTROL_SYMBOLS_H

#include "gc/handle.h"
#include "metadata/pdb.h"
#include "vm/debugger.h"

/* A method in a PDB. */
typedef struct debug_source {
    const meta_pdb *pdb; /* NULL if none has it. */
    meta_token token;
} debug_source;

typedef struct debug_body {
    vm_probes probes; /* First, so that one leads to the other. */
    struct debug_body *next;
    struct debug_module *module;
    meta_token locals;
    uint32_t edition;    /* Of the patch that brought the IL, or 0. */
    debug_source source; /* In the latest build that had this IL. */
    bool is_stepped_through;
    uint8_t bytes[];
} debug_body;

/* Where a breakpoint is bound. */
typedef struct debug_site {
    debug_body *body;
    meta_token method;
    uint32_t il_offset;
    uint32_t breakpoint;
} debug_site;

typedef struct debug_module {
    struct debug_module *next;
    vm_assembly *assembly;
    struct debug_build *builds; /* The latest first. */
    gc_handle *seen_patch;      /* Weak: the assembly's patch_symbols when the latest was added. */
    debug_body *bodies;
    base_map current_bodies; /* By token. */

    /* These belong to code.c and breakpoints.c. */
    vm_method_rows *probed;
    BASE_VECTOR(debug_site) sites;
    bool has_stale_sites;
} debug_module;

extern base_mutex debug_code_lock;
extern debug_module *debug_modules;

/* The rest needs the lock. */

/* Up to date with the latest patch. NULL for the framework, for what was emitted, and when out of memory. The
 * caller keeps the assembly's context alive. */
debug_module *debug_module_of(vm_assembly *assembly);
/* That of the latest build, or NULL. */
const meta_pdb *debug_latest_pdb(const debug_module *module);
/* For the IL that code compiled at that edition has. UINT32_MAX stands for now. */
debug_source debug_source_of(const debug_module *module, meta_token method, uint32_t edition);
/* For the method's current IL. NULL if it has no statements, or when out of memory. The caller fills in what
 * its probes call. */
debug_body *debug_body_of(debug_module *module, meta_token method);

/* These need no lock. */

/* The statement that the offset belongs to: in hidden code, the one before, or else the first. Its line is 0
 * if there is none. `is_hidden` may be NULL. */
meta_sequence_point debug_statement_at(debug_source source, uint32_t il_offset, bool *is_hidden);
/* As the source has it: "Game.Menu.Open.<lambda>". An async method's or iterator's MoveNext is that method.
 */
void debug_print_method(base_text *text, const meta_image *image, meta_token method);

#endif
