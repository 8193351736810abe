/* The collector's own threads. They start when first needed, and sleep while there is nothing to do. */
#ifndef GRAFT_GC_PACING_WORKERS_H
#define GRAFT_GC_PACING_WORKERS_H

#include "gc/gc.h"

/* Has them work until the collector is idle, and surplus pages are released. */
void gc_wake_workers(void);

#endif
