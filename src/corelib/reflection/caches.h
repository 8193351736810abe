/* What the class library remembers of the build before a patch, where no MetadataUpdateHandler of its own
 * clears it. Other threads may be using these caches, so each is replaced or emptied in a way that its
 * readers allow for. The patch is in by now: what fails here is logged. One thread calls these at a time. */
#ifndef GRAFT_CORELIB_REFLECTION_CACHES_H
#define GRAFT_CORELIB_REFLECTION_CACHES_H

#include "vm/loader/patch.h"

/* What reflection, a struct's default Equals, the binder of `dynamic`, data contracts and validators know of
 * these classes. */
void corelib_forget_classes(const vm_hierarchy *hierarchy);

/* The resource sets of each ResourceManager in a static field, which is where generated code keeps it. */
void corelib_forget_resources(void);

/* The contracts in each JsonSerializerContext that is in a static field. They would come back from its
 * options, so System.Text.Json's own handler must have cleared those. Any thread may call this at any time.
 */
void corelib_forget_json_contracts(void);

/* Comparer<T>.Default and EqualityComparer<T>.Default were chosen by the interfaces that T had. Each that is
 * outdated changes its class, so that collections which hold it follow. Says whether any did: optimized code
 * may have relied on its class. */
bool corelib_choose_comparers_again(void);

#endif
