/* Which methods have probes. A change takes effect at each method's next call, as a patch does, and a running
 * tier-0 loop follows at its head. A method that loses its probes gets its native or optimized code back. */
#ifndef GRAFT_DEBUG_CONTROL_CODE_H
#define GRAFT_DEBUG_CONTROL_CODE_H

#include "vm/debugger.h"

/* Beside those with breakpoints. */
typedef enum debug_probed {
    DEBUG_PROBE_NOTHING,
    DEBUG_PROBE_DEBUG_BUILDS,
    DEBUG_PROBE_ALL,
} debug_probed;

void debug_choose_probed(debug_probed choice);
/* A step may lead anywhere, so all methods have probes from the first one until the program runs freely. */
void debug_probe_for_steps(bool is_stepping);
/* After assemblies or breakpoints have changed: binds the breakpoints, and recompiles what needs it. */
void debug_update_code(void);

const vm_probes *debug_probes_for(const vm_method *method, const vm_routine *routine);

#endif
