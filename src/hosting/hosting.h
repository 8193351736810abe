/* .NET's hosting API, for an engine that loads libgraft-host in place of libhostfxr or libcoreclr.
 *
 * It has .NET's two layers. hostfxr turns an app's files into properties, and coreclr starts the runtime from
 * properties alone. Each answers with .NET's own codes, and says why to the error writer.
 *
 * An engine has no callbacks here and expects what .NET does. So, unlike graft.h, this module ends the
 * process on Environment.Exit and on an unhandled exception. */
#ifndef GRAFT_HOSTING_HOSTING_H
#define GRAFT_HOSTING_HOSTING_H

#include "base/arena.h"
#include "base/error.h"
#include "graft.h"

/* An HRESULT, or one of the host's codes. Failures are negative. */
typedef int32_t hosting_status;

#define HOSTING_SUCCESS 0
#define HOSTING_OUT_OF_MEMORY ((hosting_status)0x8007000E)

/* ---- text.c ---- */

/* What hostfxr takes and gives: UTF-16 on Windows, and otherwise UTF-8. coreclr's is always UTF-8. */
typedef void hosting_text;

/* It holds a call's arguments as UTF-8. */
typedef struct hosting_reader {
    base_arena arena;
    bool has_failed; /* For lack of memory. What was read is then of no use. */
} hosting_reader;
#define HOSTING_READER BASE_CLEANUP(hosting_reader_end) hosting_reader

/* NULL stays NULL. */
const char *hosting_read(hosting_reader *reader, const hosting_text *text);
const char **hosting_read_all(hosting_reader *reader, int count, const hosting_text **texts);
void hosting_reader_end(hosting_reader *reader);

/* A copy that hosting_text_of can give to an engine. */
const char *hosting_keep(base_arena *arena, const char *text);
const hosting_text *hosting_text_of(const char *kept);

/* ---- errors.c ---- */

typedef void (*hosting_error_writer)(const hosting_text *message);

/* Tells the thread's error writer, or else the process's, or else stderr. Returns the status. */
hosting_status hosting_fail(hosting_status status, const char *format, ...) BASE_COLD BASE_PRINTF(2, 3);
void hosting_report(const char *message);

GRAFT_API hosting_error_writer hostfxr_set_error_writer(hosting_error_writer writer);
GRAFT_API hosting_status coreclr_set_error_writer(void (*writer)(const char *message));

/* ---- start.c ---- */

/* The folder of this library. The arena's on_failure is set. */
const char *hosting_own_directory(base_arena *arena);

/* Once in a process. A native module's path is relative to `home`, which is NULL for the library's folder. */
hosting_status hosting_start(const graft_property *properties, size_t count, const char *home,
                             graft_runtime **runtime);

/* ---- coreclr.c. The host's handle is the graft_runtime. ---- */

GRAFT_API hosting_status coreclr_initialize(const char *executable, const char *domain_name, int count,
                                            const char **names, const char **values, void **host,
                                            unsigned *domain);
GRAFT_API hosting_status coreclr_create_delegate(void *host, unsigned domain, const char *assembly_name,
                                                 const char *type_name, const char *method_name,
                                                 void **function);
GRAFT_API hosting_status coreclr_execute_assembly(void *host, unsigned domain, int count,
                                                  const char **arguments, const char *path,
                                                  unsigned *exit_code);
GRAFT_API hosting_status coreclr_shutdown(void *host, unsigned domain);
GRAFT_API hosting_status coreclr_shutdown_2(void *host, unsigned domain, int *exit_code);

/* ---- hostfxr.c ---- */

typedef struct hosting_context hosting_context;

typedef struct hosting_parameters {
    size_t size;
    const hosting_text *host_path;
    const hosting_text *dotnet_root;
} hosting_parameters;

GRAFT_API hosting_status hostfxr_initialize_for_runtime_config(const hosting_text *path,
                                                               const hosting_parameters *parameters,
                                                               hosting_context **handle);
GRAFT_API hosting_status hostfxr_initialize_for_dotnet_command_line(int count, const hosting_text **words,
                                                                    const hosting_parameters *parameters,
                                                                    hosting_context **handle);
GRAFT_API hosting_status hostfxr_get_runtime_property_value(hosting_context *handle, const hosting_text *name,
                                                            const hosting_text **value);
GRAFT_API hosting_status hostfxr_set_runtime_property_value(hosting_context *handle, const hosting_text *name,
                                                            const hosting_text *value);
GRAFT_API hosting_status hostfxr_get_runtime_properties(hosting_context *handle, size_t *count,
                                                        const hosting_text **names,
                                                        const hosting_text **values);
GRAFT_API hosting_status hostfxr_get_runtime_delegate(hosting_context *handle, int kind, void **function);
GRAFT_API hosting_status hostfxr_run_app(hosting_context *handle);
GRAFT_API hosting_status hostfxr_close(hosting_context *handle);
/* What the launcher that `dotnet build` puts beside an app calls. */
GRAFT_API hosting_status hostfxr_main_startupinfo(int count, const hosting_text **words,
                                                  const hosting_text *host_path,
                                                  const hosting_text *dotnet_root,
                                                  const hosting_text *app_path);

#endif
