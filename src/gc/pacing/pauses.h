/* The accounts of the collector's time, in nanoseconds. Thread-safe. */
#ifndef GRAFT_GC_PACING_PAUSES_H
#define GRAFT_GC_PACING_PAUSES_H

#include "gc/gc.h"

void gc_pauses_add(uint64_t time);
void gc_pauses_add_background(uint64_t time);
/* Ends a frame, with a call of gc_step that took so long. */
void gc_pauses_add_step(uint64_t time);

/* Fills in the times. */
void gc_pauses_report(gc_statistics *statistics);

#endif
