/* What the commands that look into code share. */
#ifndef GRAFT_TOOLS_INSPECT_H
#define GRAFT_TOOLS_INSPECT_H

#include "compiler/ir.h"

typedef bool tools_function_visitor(ir_function *function, void *context, base_error *error);

/* Calls `visit` with an empty function for the method, in an arena that is freed afterwards. */
bool tools_with_function(vm_method *method, tools_function_visitor *visit, void *context, base_error *error);

/* The error's message, or that of the exception that it stands for. Takes the exception. */
const char *tools_explain(base_error *error);

#endif
