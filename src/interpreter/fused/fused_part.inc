/* Makes the handlers that the file PART_LIST lists, and their table PART_TABLE. */
#include "interpreter/fused/fused.h"

#ifdef GRAFT_UNFUSED
const interp_fused PART_TABLE[] = {{NULL, 0, {0}}};
#else
#include "interpreter/run/run.h"

#define FUSE2(a, b) FUSE(a##__##b, 2, EACH(a) EACH(b))
#define FUSE3(a, b, c) FUSE(a##__##b##__##c, 3, EACH(a) EACH(b) EACH(c))
#define FUSE4(a, b, c, d) FUSE(a##__##b##__##c##__##d, 4, EACH(a) EACH(b) EACH(c) EACH(d))
#define FUSE5(a, b, c, d, e) FUSE(a##__##b##__##c##__##d##__##e, 5, EACH(a) EACH(b) EACH(c) EACH(d) EACH(e))
#define FUSE6(a, b, c, d, e, f) \
    FUSE(a##__##b##__##c##__##d##__##e##__##f, 6, EACH(a) EACH(b) EACH(c) EACH(d) EACH(e) EACH(f))
#define FUSE7(a, b, c, d, e, f, g)                       \
    FUSE(a##__##b##__##c##__##d##__##e##__##f##__##g, 7, \
         EACH(a) EACH(b) EACH(c) EACH(d) EACH(e) EACH(f) EACH(g))
#define FUSE8(a, b, c, d, e, f, g, h)                           \
    FUSE(a##__##b##__##c##__##d##__##e##__##f##__##g##__##h, 8, \
         EACH(a) EACH(b) EACH(c) EACH(d) EACH(e) EACH(f) EACH(g) EACH(h))

#define EACH(step) RUN(step)
#define FUSE(name, length, steps) DEFINE_HANDLER(handle_##name, steps)
#include PART_LIST
#undef FUSE
#undef EACH

const interp_fused PART_TABLE[] = {
#define EACH(step) INTERP_STEP_##step,
#define FUSE(name, length, steps) {handle_##name, length, {steps}},
#include PART_LIST
    {NULL, 0, {0}},
};
#endif
