#include "vm/debugger.h"

const vm_debugger *vm_attached_debugger;

bool vm_method_rows_have(const vm_method_rows *rows, const vm_method *method)
{
    while (rows && rows->module != method->module)
        rows = rows->next;
    uint32_t row = meta_token_row(method->token);
    return rows && method->kind == VM_METHOD_IL && row < rows->count && rows->has[row];
}
