/* C#'s operators, unchecked, with those that types define. `&&`, `||` and `??` belong to the parser. */
#ifndef GRAFT_DEBUG_VALUES_OPERATORS_H
#define GRAFT_DEBUG_VALUES_OPERATORS_H

#include "debug/values/value.h"

/* An operator is given as it is written. */
debug_value debug_unary(debug_evaluation *self, char symbol, debug_value operand);
debug_value debug_binary(debug_evaluation *self, const char *symbol, debug_value left, debug_value right);

#endif
