/* Environment variables. As in .NET, managed code works on a copy, taken at first use: changing the real
 * environment is not safe while other threads may read it. */
#include "corelib/corelib.h"

#include "base/system.h"
#include "base/vector.h"
#include "corelib/threading/win32.h"
#include "vm/exceptions/exception.h"

#include <string.h>

static base_mutex lock = BASE_MUTEX_INIT;
static BASE_VECTOR(char *) variables; /* Each is NAME=VALUE. */
static bool is_copied;

static bool add_variable(char *variable)
{
    if (variable && BASE_PUSH(NULL, variables, variable)) return true;
    base_free(variable);
    return false;
}

/* Takes the lock even if it fails. A copy that ran out of memory goes on from where it was. */
static bool lock_variables(void)
{
    base_mutex_lock(&lock);
    if (is_copied) return true;
    const char *const *all = base_environment_list();
    while (all[variables.count])
        if (!add_variable(base_copy_string(all[variables.count]))) return false;
    return is_copied = true;
}

static char **find_variable(const char *name)
{
    size_t length = strlen(name);
    for (uint32_t i = 0; i < variables.count; i++)
        if (strncmp(variables.items[i], name, length) == 0 && variables.items[i][length] == '=')
            return &variables.items[i];
    return NULL;
}

/* Gives the length, or the size needed with a terminator if that is more than the capacity. */
static uint32_t copy_wide(const char *text, uint16_t *buffer, size_t capacity)
{
    size_t size = strlen(text) + 1;
    size_t needed = base_utf8_to_utf16(text, size, NULL);
    if (needed > capacity) return (uint32_t)needed;
    return (uint32_t)base_utf8_to_utf16(text, size, buffer) - 1;
}

static uint32_t get_variable(const uint16_t *wide_name, uint16_t *buffer, uint32_t capacity)
{
    char *name = corelib_utf8_from_wide(wide_name);
    bool is_ready = lock_variables() && name;
    char **variable = is_ready && *name && !strchr(name, '=') ? find_variable(name) : NULL;
    uint32_t length = variable ? copy_wide(*variable + strlen(name) + 1, buffer, capacity) : 0;
    base_mutex_unlock(&lock);
    base_free(name);
    if (!is_ready) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    corelib_win32_result(variable ? WIN32_SUCCESS : WIN32_VARIABLE_NOT_FOUND);
    return length;
}

/* A NULL value removes the variable. */
static bool store_variable(const char *name, const char *value)
{
    if (value) {
        base_text text = {0};
        base_text_printf(&text, "%s=%s", name, value);
        if (!add_variable(base_text_take(&text))) return false;
    }
    char **old = find_variable(name);
    if (old && !(value && old == &BASE_LAST(variables))) {
        base_free(*old);
        *old = BASE_POP(variables);
    }
    return true;
}

static corelib_bool set_variable(const uint16_t *wide_name, const uint16_t *wide_value)
{
    char *name = corelib_utf8_from_wide(wide_name);
    char *value = wide_value ? corelib_utf8_from_wide(wide_value) : NULL;
    bool stored = lock_variables() && name && (value || !wide_value) && store_variable(name, value);
    base_mutex_unlock(&lock);
    base_free(name);
    base_free(value);
    return corelib_win32_result(stored ? WIN32_SUCCESS : WIN32_NOT_ENOUGH_MEMORY);
}

/* Terminated strings one after another, and then an empty one. */
static uint16_t *get_all_variables(void)
{
    bool is_ready = lock_variables();
    size_t capacity = 1;
    for (uint32_t i = 0; i < variables.count; i++)
        capacity += strlen(variables.items[i]) + 1;
    uint16_t *block = is_ready ? base_allocate_array(capacity, sizeof *block) : NULL;
    size_t used = 0;
    for (uint32_t i = 0; block && i < variables.count; i++)
        if (*variables.items[i]) used += copy_wide(variables.items[i], block + used, capacity - used) + 1;
    base_mutex_unlock(&lock);
    return block;
}

static corelib_bool free_all_variables(uint16_t *block)
{
    base_free(block);
    return true;
}

const vm_routine corelib_environment_variables_routines[] = {
    VM_ROUTINE("GetEnvironmentVariableW", get_variable, 0),
    VM_ROUTINE("SetEnvironmentVariableW", set_variable, 0),
    VM_ROUTINE("GetEnvironmentStringsW", get_all_variables, 0),
    VM_ROUTINE("FreeEnvironmentStringsW", free_all_variables, 0),
    VM_ROUTINES_END,
};
