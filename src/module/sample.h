/* The native frames of a thread that is stopped, for a patch to tell what is still running. */
#ifndef GRAFT_MODULE_SAMPLE_H
#define GRAFT_MODULE_SAMPLE_H

#include "vm/threads/thread.h"

/* Tells of each frame of the activation, if it is native. */
void module_sample_frames(const vm_activation *activation, void (*visit)(void *context, const void *body),
                          void *context);
/* The method of what that gave, or NULL if no patch can change it. The world may be running. */
vm_method *module_method_of(const void *body);

/* A native frame, copied from a thread that is outside (gc/thread.h). */
typedef struct module_call {
    const void *body;
    int32_t site;
} module_call;

/* Tells of each frame of the activation, and says whether it is native. Takes no lock. */
bool module_list_calls(const vm_activation *activation, void (*visit)(void *context, module_call call),
                       void *context);
/* Tells of the calls that are inlined there, from the innermost, and then of the frame's own method. Only the
 * method and the IL offset mean anything. It may load classes, so the world must be running. */
void module_describe_call(module_call call, void (*visit)(void *context, const vm_frame *frame),
                          void *context);

#endif
