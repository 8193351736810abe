/* Numbers that people type, as options and environment variables. */
#ifndef GRAFT_BASE_NUMBER_H
#define GRAFT_BASE_NUMBER_H

#include "base/compiler.h"

/* Decimal digits and nothing else, for a value up to `greatest`. On failure the number is left as it is. */
bool base_parse_number(const char *text, uint32_t greatest, uint32_t *number);

#endif
