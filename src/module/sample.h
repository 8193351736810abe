/* The native frames of a thread that is stopped, for a patch to tell what is still running. */
#ifndef GRAFT_MODULE_SAMPLE_H
#define GRAFT_MODULE_SAMPLE_H

#include "vm/threads/thread.h"

/* Tells of each frame of the activation, if it is native. */
void module_sample_frames(const vm_activation *activation, void (*visit)(void *context, const void *body),
                          void *context);
/* The method of what that gave, or NULL if no patch can change it. The world may be running. */
vm_method *module_method_of(const void *body);

#endif
