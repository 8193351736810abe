/* setjmp and longjmp. Include this in place of setjmp.h. */
#ifndef GRAFT_BASE_OS_JUMP_H
#define GRAFT_BASE_OS_JUMP_H

#include <setjmp.h>

/* Given a frame, Windows' longjmp would unwind each function on the way, which is slow and needs tables that
 * no assembly code has. */
#if defined(_WIN64) && defined(__x86_64__)
#undef setjmp
#define setjmp(buffer) _setjmp(buffer, NULL)
#endif

/* There the plain ones save and restore the mask of signals, by system calls. */
#if defined(__APPLE__) || defined(__ANDROID__)
#undef setjmp
#define setjmp _setjmp
#define longjmp _longjmp
#endif

#endif
