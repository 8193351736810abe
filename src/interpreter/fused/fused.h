/* Fused instructions: handlers that run several steps with one dispatch. Each is composed of the steps' own
 * code, so it needs no test of its own meaning. scripts/fuse chooses them from profiles and writes fused/,
 * in parts that compile side by side. */
#ifndef GRAFT_INTERPRETER_FUSED_FUSED_H
#define GRAFT_INTERPRETER_FUSED_FUSED_H

#include "interpreter/run/machine.h"

enum {
    INTERP_FUSED_LIMIT = 8,            /* Steps in an instruction. */
    INTERP_FUSED_PART_LIMIT = 1 << 12, /* Instructions in a part. */
    INTERP_FUSED_EDGE_LIMIT = 1 << 14, /* Steps in all of them, but for the first of each. */
};

typedef struct interp_fused {
    interp_handler *handler; /* NULL ends a part. */
    uint16_t length;
    uint16_t steps[INTERP_FUSED_LIMIT];
} interp_fused;

extern const interp_fused interp_fused_0[], interp_fused_1[], interp_fused_2[], interp_fused_3[];

#endif
