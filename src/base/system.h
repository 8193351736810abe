/* The clock, the environment, pages of memory, shared libraries and other programs. */
#ifndef GRAFT_BASE_SYSTEM_H
#define GRAFT_BASE_SYSTEM_H

#include "base/error.h"

/* What goes before .NET's standard folders, the kernel's files about containers and those of named mutexes:
 * "", unless a test has set GRAFT_SYSTEM_ROOT. */
const char *base_system_root(void);

/* The folder in one of base_target.dotnet_records, for base_free. NULL if there is none. */
char *base_installed_location(const char *record);

/* Monotonic, from an arbitrary start. */
uint64_t base_time_nanoseconds(void);

/* NULL if the variable is not set. */
const char *base_environment_get(const char *name);
/* All of them, as NAME=VALUE, ending with NULL. */
const char *const *base_environment_list(void);
/* Those that this process may run on, or fewer if its container has a quota; at least 1. */
uint32_t base_processor_count(void);
uint64_t base_physical_memory(void);
uint32_t base_process_id(void);

/* What .NET programs count on, and only the owner of a process may decide: writing to a broken pipe fails
 * instead of ending it, and it may open as many files as the system allows. */
void base_process_adopt_dotnet_settings(void);
/* For main: has its arguments, and what it prints, be UTF-8. False when out of memory. */
bool base_process_use_utf8(int *count, char ***words);

/* Reserved pages are readable, writable and zero, and take no memory until they are touched. NULL on
 * failure. Discarding gives the memory back and leaves the pages reserved and zero again; its range is
 * page-aligned. */
size_t base_page_size(void);
void *base_pages_reserve(size_t size);
void base_pages_discard(void *pages, size_t size);
void base_pages_release(void *pages, size_t size);

/* The same for a range so large that Windows must not charge for all of it. Pages may be touched only while
 * they are committed. Ranges are page-aligned, and base_pages_release frees the whole. */
void *base_space_reserve(size_t size);
bool base_space_commit(void *pages, size_t size);
void base_space_decommit(void *pages, size_t size);

/* For base_thread_call_on_stack, and then base_pages_release. Its lowest bytes are not to be used. Both sizes
 * are multiples of 64 KB. */
void *base_stack_reserve(size_t size, size_t guard_size);

/* The system's own handle, so one that the host opened can be used too. */
typedef struct base_library base_library;

/* A NULL path opens the program itself. Fails with BASE_ERROR_DLL_NOT_FOUND and the loader's reason. */
base_library *base_library_open(const char *path, base_error *error);
/* The same, in only the places that a DllImportSearchPath names, on a system that can tell them apart. */
base_library *base_library_find(const char *name, uint32_t search_path, base_error *error);
/* Whether the system would find a library for this machine there, or by that name. Does not load it. */
bool base_library_exists(const char *path);
/* NULL if there is none of that name. */
void *base_library_symbol(base_library *library, const char *name);
void base_library_close(base_library *library);

/* The file that holds this code, for base_free. NULL if that is not known, as for the program itself. */
char *base_own_library_path(void);
/* The same for a library in this process whose file's name starts so. */
char *base_loaded_library_path(const char *prefix);

bool base_errors_go_to_terminal(void);
/* An error or a warning that the host has not asked for, to where this system's developers look. */
void base_log_write(bool is_error, const char *message);

/* Runs arguments[0], searched for on PATH, with no shell; the list ends with NULL. The program shares the
 * standard streams unless output_path names a file for its output and errors. Waits, and gives its exit
 * status, or 128 plus the signal that ended it. Fails only if it could not be run, or after an interrupt
 * (interrupt.h), which ends it and all that it started. Thread-safe. */
bool base_process_run(const char *const *arguments, const char *output_path, int *status, base_error *error);

#endif
