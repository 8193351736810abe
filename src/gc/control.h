/* What allocation needs of the host's controls. */
#ifndef GRAFT_GC_CONTROL_H
#define GRAFT_GC_CONTROL_H

#include "gc/gc.h"

/* Ends gc_hold_for's hold if its bytes are spent. */
void gc_lapse_hold(void);

/* Returns every free page to the system, from outside. */
void gc_release_all_pages(void);

#endif
