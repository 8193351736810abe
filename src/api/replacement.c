/* Reading other files in place of an app's own. */
#include "vm/loader/replacement.h"
#include "api/api.h"

_Static_assert(sizeof(graft_replacement) == sizeof(vm_replacement) &&
                   offsetof(graft_replacement, file) == offsetof(vm_replacement, file),
               "graft_replacement mirrors vm_replacement");

graft_status graft_files_replace(const graft_replacement *replacements, size_t count, graft_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!replacements || !replacements[i].path || !replacements[i].file)
            return api_fail(error, GRAFT_ERROR_ARGUMENT, "Replacement %zu lacks a path or a file", i);
    base_error cause;
    return vm_replacements_set((const vm_replacement *)replacements, count, &cause)
               ? GRAFT_OK
               : api_fail_with(error, &cause);
}
