/* The system's own fibers, on stacks of 64 KB. */
#ifndef GRAFT_TESTS_COROUTINE_H
#define GRAFT_TESTS_COROUTINE_H

#include "base/system.h"

enum {
    COROUTINE_STACK_SIZE = 64 << 10
};

#ifdef _WIN32

#include "base/os/windows/win32.h"

typedef struct coroutine {
    void *own, *resumer;
} coroutine;

static inline bool coroutine_make(coroutine *self, void (*run)(void))
{
    return (self->own = CreateFiberEx(0, COROUTINE_STACK_SIZE, 0, (LPFIBER_START_ROUTINE)run, NULL));
}

/* GCC takes the way that GetCurrentFiber reads it for a bad pointer. */
static inline void coroutine_resume(coroutine *self)
{
    if (!IsThreadAFiber()) ConvertThreadToFiber(NULL);
    __asm__ volatile("movq %%gs:0x20, %0" : "=r"(self->resumer));
    SwitchToFiber(self->own);
}

static inline void coroutine_yield(coroutine *self)
{
    SwitchToFiber(self->resumer);
}

static inline void coroutine_free(coroutine *self)
{
    DeleteFiber(self->own);
}

#elif defined(__linux__) && !defined(__GLIBC__)

/* musl has none, but its longjmp goes to any stack. */
#include "base/thread.h"

#include <setjmp.h>

typedef struct coroutine {
    jmp_buf own, resumer;
    void (*run)(void); /* NULL once it has started. */
    uint8_t *stack;
} coroutine;

static inline bool coroutine_make(coroutine *self, void (*run)(void))
{
    self->run = run;
    return (self->stack = base_stack_reserve(2 * (size_t)COROUTINE_STACK_SIZE, COROUTINE_STACK_SIZE));
}

static inline void coroutine_start(void *argument)
{
    coroutine *self = argument;
    void (*run)(void) = self->run;
    self->run = NULL;
    run();
}

static inline void coroutine_resume(coroutine *self)
{
    if (_setjmp(self->resumer)) return;
    if (!self->run) _longjmp(self->own, 1);
    base_thread_call_on_stack(self, coroutine_start, self->stack + 2 * (size_t)COROUTINE_STACK_SIZE - 16);
}

static inline void coroutine_yield(coroutine *self)
{
    if (!_setjmp(self->own)) _longjmp(self->resumer, 1);
}

static inline void coroutine_free(coroutine *self)
{
    base_pages_release(self->stack, 2 * (size_t)COROUTINE_STACK_SIZE);
}

#else

#include <ucontext.h>

typedef struct coroutine {
    ucontext_t own, resumer;
    uint8_t *stack;
} coroutine;

static inline bool coroutine_make(coroutine *self, void (*run)(void))
{
    self->stack = base_stack_reserve(2 * (size_t)COROUTINE_STACK_SIZE, COROUTINE_STACK_SIZE);
    if (!self->stack || getcontext(&self->own) != 0) return false;
    self->own.uc_stack =
        (stack_t){.ss_sp = self->stack + COROUTINE_STACK_SIZE, .ss_size = COROUTINE_STACK_SIZE};
    makecontext(&self->own, run, 0);
    return true;
}

static inline void coroutine_resume(coroutine *self)
{
    swapcontext(&self->resumer, &self->own);
}

static inline void coroutine_yield(coroutine *self)
{
    swapcontext(&self->own, &self->resumer);
}

static inline void coroutine_free(coroutine *self)
{
    base_pages_release(self->stack, 2 * (size_t)COROUTINE_STACK_SIZE);
}

#endif

#endif
