/* The limits that a container or a service manager puts on this process. Each call asks the system anew. */
#ifndef GRAFT_BASE_CONTAINER_H
#define GRAFT_BASE_CONTAINER_H

#include "base/compiler.h"

/* In bytes, or 0 if there is none. It may be more than the machine has. */
uint64_t base_container_memory_limit(void);
/* How many processors its share of time would keep busy, rounded up, or 0 if it has no quota. */
uint32_t base_container_processor_limit(void);

#endif
