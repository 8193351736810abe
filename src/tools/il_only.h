/* A copy of a ReadyToRun image without its machine code.
 *
 * What is kept keeps its RVA, so the metadata and the IL are byte for byte the same, and a native module
 * takes the copy for the original. Readers of metadata can open it. .NET refuses to run it. */
#ifndef GRAFT_TOOLS_IL_ONLY_H
#define GRAFT_TOOLS_IL_ONLY_H

#include "base/arena.h"
#include "metadata/image.h"

/* Empty if the image has no machine code, or is of a shape that cannot be cut. The arena's on_failure is set.
 */
meta_blob tools_il_only(base_arena *arena, const meta_image *image);

#endif
