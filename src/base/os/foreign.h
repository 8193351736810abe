/* What C libraries and .NET's marshalling take for granted of each other on this system. */
#ifndef GRAFT_BASE_OS_FOREIGN_H
#define GRAFT_BASE_OS_FOREIGN_H

#include "base/compiler.h"

/* Zeroed memory that either side may free: Marshal.AllocCoTaskMem's. Neither number is 0. */
void *base_foreign_allocate(size_t count, size_t size);
void base_foreign_free(void *block);

/* As text.h's two, for "ANSI": the legacy code page on Windows, and otherwise UTF-8. */
size_t base_ansi_to_utf16(const char *bytes, size_t size, uint16_t *output);
size_t base_utf16_to_ansi(const void *units, size_t count, char *output);

#endif
