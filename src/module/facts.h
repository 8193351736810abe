/* Whether what a body assumed still holds. The C writer stores a hash of each assumption, and the binder
 * works the same hash out again from the assemblies that are really loaded.
 *
 * The framework is compared like any other assembly. All of this is thread-safe, and may load assemblies. */
#ifndef GRAFT_MODULE_FACTS_H
#define GRAFT_MODULE_FACTS_H

#include "compiler/ir.h"
#include "module/sharing.h"

/* ir_fingerprint_name and ir_fingerprint_find for a loaded image. */
base_fingerprint module_stable_name(vm_module *module, meta_token token);
meta_token module_find_stable_name(vm_module *module, meta_token owner, const module_name_record *name);

/* Zero if it cannot be worked out. If `visit` is not NULL, it sees each assembly but CoreLib that the answer
 * rests on. An IR_ASSUMES_BODY covers the IL and all that its tokens resolve to, but not the method's own
 * name. */
base_fingerprint module_fact_hash(const ir_assumption *fact, module_assembly_visitor *visit, void *context);

/* For an IR_ASSUMES_BODY or IR_ASSUMES_DISPATCH of this method: equal to that of any method whose change by a
 * patch can make the assumption false, or 0 if none can. A chance match only makes a body stale. */
uint32_t module_fact_trigger(ir_assumption_kind kind, const vm_method *method);
uint32_t module_body_trigger(vm_module *module, meta_token method);
uint32_t module_dispatch_trigger(const char *name);

#endif
