/* An open module's tables, for the compiler to cut an excerpt from. */
#ifndef GRAFT_MODULE_TABLES_H
#define GRAFT_MODULE_TABLES_H

#include "module/format.h"
#include "module/module.h"

/* Of the tables, and of the Graft that reads them. */
base_fingerprint module_tables_fingerprint(const module_header *tables);
/* NULL if none that is open has that fingerprint. */
native_module *module_with_tables(base_fingerprint fingerprint);
const module_header *module_tables_of(const native_module *module);

/* The body that makes module_covers true, if it is in this module. Otherwise NULL. */
const module_body_record *module_body_for(native_module *module, vm_method *method);
/* Whether it needs no check: each assembly that it depends on is the very build that was compiled. */
bool module_body_is_unchanged(native_module *module, const module_body_record *body);

#endif
