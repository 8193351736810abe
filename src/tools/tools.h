/* All that the `graft` command needs beyond graft.h. This is no part of the libraries, and no stable API.
 *
 * Nothing here prints. A function that returns false or NULL has told the listener why. Those that take a
 * graft_options create the process's one runtime, so only one of them can be called. */
#ifndef GRAFT_TOOLS_TOOLS_H
#define GRAFT_TOOLS_TOOLS_H

#include "graft.h"

/* ---- What the tools have to say ---- */

typedef struct tools_listener {
    /* Whole lines of what was asked for. */
    void (*on_result)(const char *lines);
    /* An error or a warning, without a line end. */
    void (*on_problem)(const char *message);
    /* Whole lines about a watched app, from the watcher's thread. */
    void (*on_watch)(const char *lines);
    /* Whole lines that sum up a profile. */
    void (*on_profile)(const char *lines);
    /* While a native module is compiled, from one thread at a time. */
    void (*on_skipped)(const char *method, const char *reason);
    void (*on_progress)(size_t files_done, size_t file_count, double seconds_left);
    /* Another process is writing to the folder, and goes first. */
    void (*on_wait)(const char *directory);
} tools_listener;

/* Call this first, with every member set. The listener is not copied. */
void tools_listen(const tools_listener *listener);

bool tools_errors_go_to_terminal(void);
/* Has the arguments of main, and what is printed, be UTF-8 on every system. */
bool tools_use_utf8(int *count, char ***words);

/* ---- Running ---- */

typedef struct tools_app {
    graft_runtime *runtime;
    graft_assembly *assembly;
} tools_app;

/* Creates the runtime as the DLL's runtimeconfig.json and deps.json ask, on top of `options`, and loads the
 * DLL. Also gives the process the settings that .NET programs count on. */
bool tools_app_open(tools_app *app, const char *path, graft_options options);

/* Reports nothing. Does not open an empty file, which may be a named pipe. */
bool tools_is_assembly(const char *path);

/* Checks that the file can be written, and gives its absolute path, for graft_free. */
char *tools_output_prepare(const char *path);
bool tools_statistics_write(graft_runtime *runtime, const char *path);

/* Samples until the second is called, or Ctrl-C ends the process. Then the file gets the collapsed stacks,
 * and the listener a summary. The second does nothing if there is no sampling. */
bool tools_sampling_start(graft_runtime *runtime, const char *path, const graft_sampling *sampling);
void tools_sampling_finish(void);
/* From now on, a native crash writes its thread's C# frames to standard error, since no listener is safe to
 * call. */
void tools_report_crashes(void);

/* Call this before the app is opened, with the arguments that would start the tool again. */
bool tools_watch_prepare(const char *command, int count, char *const *words);
/* From now on, a thread patches the app whenever the file of a loaded assembly is rebuilt. */
bool tools_watch_start(graft_runtime *runtime, bool restarts_unasked);

/* ---- Debugging ---- */

/* Serves one editor on the standard streams, until it disconnects. */
bool tools_debug_adapt(void);
/* For a program that may be debugged: the first before it is opened, and the second before it runs. The
 * address is a port or a path. */
bool tools_debug_prepare(void);
bool tools_debug_listen(graft_runtime *runtime, const char *address, bool waits);

/* ---- Checking ---- */

/* Whether an assembly's metadata, IL and references are sound. Runs none of its code. */
bool tools_check(const char *path, graft_options options);
/* The same for an update's assemblies, with nothing but what is in a published folder; and for the folder's
 * other assemblies with the update. Creates the runtime. */
bool tools_check_against(const char *directory, int count, char *const *paths);

/* ---- Dumping ---- */

typedef struct tools_dump_options {
    graft_options runtime;
    const char *path;
    const char *name; /* Of a type or a method, or NULL for every type. */
    bool optimizes;
    /* Lists of the optimizer's passes, or NULL. */
    const char *shown_passes;
    const char *disabled_passes;
} tools_dump_options;

/* Says what is wrong in `error`, and not to the listener. The list may be NULL. */
bool tools_dump_check_passes(const char *list, graft_error *error);
bool tools_dump(const tools_dump_options *options);

/* ---- Comparing two builds ---- */

typedef struct tools_diff tools_diff;

/* An edit that may not take effect in a running app. */
typedef struct tools_diff_concern {
    const char *name;
    const char *reason;
    bool is_certain; /* Otherwise it depends on the app's state. */
} tools_diff_concern;

tools_diff *tools_diff_make(const char *old_path, const char *new_path);
void tools_diff_free(tools_diff *diff);
/* Counts the methods of a native module that the new build can still use, and their share of the time in a
 * profile of the old build, unless that is NULL. */
bool tools_diff_survey(tools_diff *diff, const char *module_path, const char *profile, const char *new_path,
                       graft_options options);
/* Gives the listener the report. */
bool tools_diff_describe(const tools_diff *diff, bool as_json);

bool tools_diff_is_refused(const tools_diff *diff);
/* Whether it can be patched live with every edit able to take effect. */
bool tools_diff_is_live(const tools_diff *diff);
void tools_diff_list_concerns(const tools_diff *diff, void (*visit)(tools_diff_concern concern));
/* 0 without a survey. */
double tools_diff_native_percent(const tools_diff *diff);
/* 0 without a profile. */
double tools_diff_native_time_percent(const tools_diff *diff);

/* ---- Compiling ahead of time ---- */

typedef struct tools_target_options {
    const char *runtime_identifier; /* NULL for that of the class library, which is usually this machine's. */
    const char *graft_directory;    /* Graft's files for a foreign one. NULL to look beside the tool. */
} tools_target_options;

typedef struct tools_aot_options {
    graft_options runtime;
    tools_target_options target;
    int count;
    char *const *paths;
    const char *profile; /* A file of further methods to compile. It is required if there are no paths. */
    bool only_profile;
    const char *name; /* The module's, or NULL to take it from a file's. */
    /* At least one of these is set. */
    const char *output;
    const char *source_directory;
    const char *objects; /* See aot_options. */
    bool is_quiet;       /* The listener hears only of problems. */
} tools_aot_options;

typedef struct tools_aot_summary {
    size_t methods;
    size_t files;
    size_t files_compiled; /* The rest had been compiled before. */
    size_t missing;        /* Of the profile's methods. */
} tools_aot_summary;

/* After Ctrl-C, this and tools_publish clear up and then let the signal end the process. */
bool tools_aot(const tools_aot_options *options, tools_aot_summary *summary);

/* ---- Publishing ---- */

/* The values of an option that may be repeated. */
typedef struct tools_words {
    const char **items;
    int count;
} tools_words;

typedef struct tools_publish_options {
    graft_options runtime;
    tools_target_options target;
    int count;
    char *const *paths; /* The app, and then what it loads by name. */
    const char *directory;
    const char *keep;   /* A list of further framework assemblies, "native" or "all"; or NULL. */
    const char *module; /* NULL to compile one. */
    bool has_no_module;
    bool is_small;    /* The framework's module is cut to what the app can reach, however long that takes. */
    tools_words keys; /* The files of those that it trusts. */
    uint64_t trial_seconds; /* 0 for the default. */
} tools_publish_options;

typedef struct tools_publish_summary {
    char *launcher; /* Its path, or where there is none the app's. For graft_free. */
    uint32_t files;
    uint64_t bytes;
} tools_publish_summary;

bool tools_publish(const tools_publish_options *options, tools_publish_summary *summary);

/* Absolute paths, each for graft_free. */
typedef struct tools_published_app {
    char *directory;
    char *path;
    char *module; /* NULL if there is none. */
} tools_published_app;

/* The app whose launcher this executable is. All is left NULL if it is not in a published folder. If it
 * takes updates, this also chooses the version that its paths then lead to. */
bool tools_find_published_app(tools_published_app *app);

/* ---- Linking an app into a program ---- */

typedef struct tools_link_options {
    graft_options runtime;
    const char *runtime_identifier; /* As in tools_target_options. */
    int count;
    char *const *paths;          /* The app, and then what it loads by name. */
    const char *directory;       /* Gets the C. */
    const char *files_directory; /* Gets the assemblies, which are then not in the C. Or NULL. */
    const char *depfile;         /* Gets a rule for make that names all that was read. Or NULL. */
    const char *name;            /* NULL for the app's. */
    const char *keep;            /* A list of further framework assemblies, or "all"; or NULL. */
    tools_words libraries;
    tools_words functions; /* Each is "LIBRARY:NAME". */
    tools_words omitted;   /* Libraries and functions. */
    tools_words modules;
    bool opens_libraries;
} tools_link_options;

typedef struct tools_link_summary {
    uint32_t files;
    uint64_t bytes;
    uint32_t functions;
} tools_link_summary;

bool tools_link(const tools_link_options *options, tools_link_summary *summary);

/* ---- Updates ---- */

/* For a launcher, once its runtime exists and as its app ends. Each does nothing for any other app. */
bool tools_updates_attach(graft_runtime *runtime);
void tools_updates_note_failure(const char *text);
void tools_updates_exit(int status);

#define TOOLS_MAX_UPDATE_VERSION ((uint64_t)INT64_MAX)

typedef struct tools_pack_options {
    graft_options runtime;
    int count;
    char *const *paths;    /* The app, and then further DLLs, data files and folders. */
    const char *directory; /* What shipped. */
    const char *key;
    uint64_t version;
    const char *output;
    /* Only for a folder that was not published. Either may be NULL. */
    const char *app;
    const char *module;
} tools_pack_options;

/* Each tells the listener what it did. tools_pack creates the runtime. */
bool tools_keygen(const char *name);
bool tools_pack(const tools_pack_options *options);
bool tools_install(const char *path, const char *directory);

#endif
