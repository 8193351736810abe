/* Evaluating C# expressions. docs/debugging.md lists what they may hold. */
#ifndef GRAFT_DEBUG_VALUES_EXPRESSION_H
#define GRAFT_DEBUG_VALUES_EXPRESSION_H

#include "debug/values/value.h"

enum {
    DEBUG_LONGEST_EXPRESSION = 8192
};

/* Only its syntax, with nothing looked up or run. */
bool debug_check_expression(const char *text, base_error *error);
/* Nothing runs unless the whole text has that syntax. */
debug_value debug_evaluate(debug_evaluation *self, const char *text);

#endif
