/* Executable memory. No address of it is ever writable: see base/os/code.h. All of this is thread-safe. */
#ifndef GRAFT_JIT_RUN_CODE_HEAP_H
#define GRAFT_JIT_RUN_CODE_HEAP_H

#include "jit/jit.h"

enum {
    JIT_CODE_ALIGNMENT = 64
};

/* Copies the bytes, and readies every processor to run them. `owner` may be NULL. */
uint8_t *jit_code_add(const void *bytes, size_t size, const jit_body *owner, base_error *error);
void jit_code_remove(const uint8_t *code, size_t size);
/* For what the code reads as data. */
void jit_code_set_byte(const uint8_t *address, uint8_t value);

/* NULL if the address is in no body. It takes no lock, so the caller must know that the body stays. */
const jit_body *jit_code_owner(const void *address);

#endif
