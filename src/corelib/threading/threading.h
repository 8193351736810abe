/* What the rest of this module needs of the threading and collector areas. */
#ifndef GRAFT_CORELIB_THREADING_THREADING_H
#define GRAFT_CORELIB_THREADING_THREADING_H

#include "corelib/corelib.h"
#include "vm/threads/wait.h"

/* From now on, a collection that finds finalizers due starts the finalizer thread, or wakes it. */
void corelib_enable_finalizers(void);

/* Of a Thread. Throws. */
struct vm_identity *corelib_identity_of(obj_object *object);

/* vm_wait for the calling thread. An interruption throws. */
int32_t corelib_wait(vm_waitable *const *objects, uint32_t count, int32_t milliseconds, unsigned flags);

#endif
