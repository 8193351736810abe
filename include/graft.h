/* Graft: an embeddable .NET runtime that needs no JIT.
 *
 *     graft_error error;
 *     graft_runtime *runtime = graft_runtime_create(NULL, &error);
 *     graft_assembly *game = runtime ? graft_assembly_load_file(runtime, "Game.dll", &error) : NULL;
 *     graft_type *rules = game ? graft_type_find(game, "Game.Rules", &error) : NULL;
 *     graft_method *add = rules ? graft_method_find(rules, "Add", &error) : NULL;
 *     graft_value sum;
 *     if (!add || graft_call(add, (graft_value[]){{.i32 = 2}, {.i32 = 3}}, 2, &sum, &error) != GRAFT_OK)
 *         puts(error.message);
 *
 * Failure.   A function that can fail returns NULL or a status other than GRAFT_OK, and then fills `error`,
 *            which may be NULL. A NULL where something is required is such a failure. Graft never ends the
 *            process, and no exception ever unwinds the host's frames.
 *
 * Threads.   Any thread may call any function. Graft attaches a thread at its first call, and lets it go when
 *            it ends.
 *
 * Ownership. Assemblies, types, methods and fields belong to Graft, and last until their code is unloaded.
 *            The caller releases each graft_object that Graft returns, and gives each `char *` to
 *            graft_free. Graft copies what it needs from its arguments.
 *
 * Text.      All strings and paths are UTF-8. */
#ifndef GRAFT_H
#define GRAFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GRAFT_VERSION_MAJOR 0
#define GRAFT_VERSION_MINOR 1
#define GRAFT_VERSION_PATCH 0

#if defined(__GNUC__) && !defined(_WIN32)
#define GRAFT_API __attribute__((visibility("default")))
#else
#define GRAFT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_runtime graft_runtime;
typedef struct graft_context graft_context;
typedef struct graft_assembly graft_assembly;
typedef struct graft_type graft_type;
typedef struct graft_method graft_method;
typedef struct graft_field graft_field;
typedef struct graft_module graft_module;
/* What the C from `graft aot --emit-c` defines: extern const graft_module_image graft_native_NAME; */
typedef struct graft_module_image graft_module_image;
/* A handle that keeps a managed object alive. NULL stands for C#'s null. */
typedef struct graft_object graft_object;

/* The library's own version, such as "0.1.0". */
GRAFT_API const char *graft_version(void);

/* Frees a string that Graft returned. NULL is ignored. */
GRAFT_API void graft_free(char *text);

/* ---- Errors ---- */

typedef enum graft_status {
    GRAFT_OK,
    GRAFT_ERROR_ARGUMENT,      /* The host passed something that does not fit. */
    GRAFT_ERROR_STATE,         /* The call came at a time when it cannot be served, as after shutdown. */
    GRAFT_ERROR_NOT_FOUND,     /* A file, framework, assembly, type or member is missing. */
    GRAFT_ERROR_BAD_IMAGE,     /* A DLL is damaged, is no .NET assembly, or cannot be loaded. */
    GRAFT_ERROR_NOT_SUPPORTED, /* It is valid, but Graft cannot do it. */
    GRAFT_ERROR_OUT_OF_MEMORY,
    GRAFT_ERROR_EXCEPTION, /* Managed code threw: see graft_exception_take. */
    GRAFT_ERROR_REFUSED,   /* A patch or an update cannot go in. Nothing has changed. */
    GRAFT_ERROR_STORAGE,   /* An update's files cannot be read or written, as on a full disk. */
} graft_status;

typedef struct graft_error {
    graft_status status;
    char message[512]; /* Names the file, type or member at fault. For an exception, "Type: message". */
} graft_error;

/* ---- The runtime ---- */

typedef enum graft_log_level {
    GRAFT_LOG_ERROR,
    GRAFT_LOG_WARNING,
    GRAFT_LOG_INFORMATION,
} graft_log_level;

/* What AppContext.GetData and TryGetSwitch answer, such as "System.Globalization.Invariant" and "true". */
typedef struct graft_property {
    const char *name;
    const char *value;
} graft_property;

/* The host's own source of pages for the managed heap. Each range that is committed or decommitted is a
 * multiple of 64 KB, and aligned to that. The functions may be called on any thread for as long as the
 * process lives, and must not call Graft. */
typedef struct graft_page_allocator {
    void *user_data;
    /* The most that the heap can ever take, or 0 for physical memory. It may be given with no functions. */
    size_t heap_bytes;
    /* Address space with no memory behind it, or NULL: then Graft asks for less. It is never given back. */
    void *(*reserve)(void *user_data, size_t size);
    /* Makes pages readable and writable, or fails. Those that already are keep their contents, and the others
     * must be zero. */
    bool (*commit)(void *user_data, void *pages, size_t size);
    void (*decommit)(void *user_data, void *pages, size_t size);
} graft_page_allocator;

/* The whole of a file that the host holds. It is read in place, so it stays as it is until the process ends.
 * One that is not aligned to 8 bytes is copied. */
typedef struct graft_bytes {
    const void *data;
    size_t size;
} graft_bytes;

typedef void (*graft_function)(void);

typedef struct graft_linked_file {
    const char *name; /* "Game.dll", "Game.pdb" or "de/Game.resources.dll". */
    graft_bytes bytes;
} graft_linked_file;

typedef struct graft_linked_function {
    const char *library; /* As a DllImport names it, with or without the system's prefix and suffix. */
    const char *name;
    graft_function address;
} graft_linked_function;

/* An app that is linked into the program. It and all that it points to last until the process ends.
 * The C from `graft link` defines one: extern const graft_linked_app graft_linked_NAME; */
typedef struct graft_linked_app {
    size_t size; /* sizeof(graft_linked_app) */
    const graft_linked_file *files;
    size_t file_count;
    const graft_linked_function *functions;
    size_t function_count;
    const graft_module_image *const *modules;
    size_t module_count;
    const graft_property *properties; /* Those of the graft_options win. */
    size_t property_count;
    /* Whether the system may open the libraries that are not linked in. If not, as iOS and consoles demand,
     * Graft and the class library also leave signals alone, start no process and make no code. */
    bool opens_libraries;
} graft_linked_app;

/* Start from GRAFT_OPTIONS_INIT; every other field may stay zero. The callbacks get user_data, may be called
 * on any thread, and are not called after shutdown. */
typedef struct graft_options {
    size_t size;

    /* The folder of System.Private.CoreLib.dll from .NET 10, or a .NET installation. By default Graft looks
     * in base_directory, beside the executable, in DOTNET_ROOT, with `dotnet` on PATH, and then where .NET's
     * installers put it. */
    const char *framework_directory;
    /* AppContext.BaseDirectory, which is searched for assemblies. By default the executable's folder. */
    const char *base_directory;
    const graft_property *properties;
    size_t property_count;

    void *user_data;
    /* By default errors and warnings go to stderr, or on Android to logcat. It must not call Graft. */
    void (*on_log)(void *user_data, graft_log_level level, const char *message);
    /* Asked for an assembly, by its simple name, that is not on any search path. Load it and return it, or
     * return NULL. */
    graft_assembly *(*on_missing_assembly)(void *user_data, graft_runtime *runtime, const char *name);
    /* An exception has escaped from Main, a managed thread, a finalizer or a callback from C. The handle is
     * lent for the call. If this returns, that thread unwinds and the rest go on. By default it is logged. */
    void (*on_unhandled_exception)(void *user_data, graft_object *exception);
    /* Managed code has called Environment.Exit, which has raised ProcessExit, or FailFast. If this
     * returns, that call throws OperationCanceledException. */
    void (*on_exit)(void *user_data, int status);
    /* If not 0, a thread that an unhandled exception has unwound calls on_exit with 134: there .NET ends the
     * process, after the finally blocks have run. */
    int exit_after_unhandled_exception;

    /* The class library's common methods run natively if GRAFT_FRAMEWORK_MODULE_FILE is beside the executable
     * or the library, and was built with it. These two ignore that file, or use a linked-in module. */
    bool interprets_framework;
    const graft_module_image *framework_module;

    /* A patch has gone in, whether the host or C# applied it. Called on the thread that did. */
    void (*on_patch)(void *user_data);

    const graft_page_allocator *pages; /* It is copied. By default the heap's pages are the system's. */

    /* These two supply assemblies and PDBs as if they were in base_directory, and go before the files that
     * are. If they have CoreLib, and there is no framework_directory, they are the framework too. */
    const graft_linked_app *linked_app;
    /* Asked first, with a name like a graft_linked_file's, so it can give an update's DLL in place of a
     * linked one. Returns false if it has none. The first bytes that a name gets are kept. Several threads
     * may ask at once, even for one name. It must not call Graft. */
    bool (*on_read_file)(void *user_data, const char *name, graft_bytes *bytes);
} graft_options;

#ifdef _WIN32
#define GRAFT_FRAMEWORK_MODULE_FILE "graft-framework.dll"
#elif defined(__APPLE__)
#define GRAFT_FRAMEWORK_MODULE_FILE "graft-framework.dylib"
#else
#define GRAFT_FRAMEWORK_MODULE_FILE "graft-framework.so"
#endif

#ifdef __cplusplus
#define GRAFT_OPTIONS_INIT             \
    ([] {                              \
        graft_options options{};       \
        options.size = sizeof options; \
        return options;                \
    }())
#else
#define GRAFT_OPTIONS_INIT            \
    {                                 \
        .size = sizeof(graft_options) \
    }
#endif

/* Starts the process's one runtime. `options` may be NULL. It may be retried if no framework was found. */
GRAFT_API graft_runtime *graft_runtime_create(const graft_options *options, graft_error *error);

/* Raises AppDomain.ProcessExit, after which calls fail with GRAFT_ERROR_STATE; releasing and freeing still
 * work. As in .NET, background threads are not stopped and no finalizers are forced. So the library and the
 * host's functions must stay loaded, and no second runtime can be made. Returns Environment.ExitCode, which
 * starts as Main's status and which a handler may have changed. */
GRAFT_API int graft_runtime_shutdown(graft_runtime *runtime);

/* Where the class library was found. */
GRAFT_API const char *graft_runtime_framework_directory(graft_runtime *runtime);

typedef enum graft_path_kind {
    GRAFT_PATH_ASSEMBLY_FILE,      /* Where one assembly is, should it be needed. Comes before all folders. */
    GRAFT_PATH_ASSEMBLY_DIRECTORY, /* Searched for NAME.dll after base_directory, in the order added. */
    GRAFT_PATH_NATIVE_DIRECTORY,   /* Searched for the libraries that DllImport names. */
    GRAFT_PATH_FRAMEWORK_DIRECTORY, /* A further framework. The app's copy of a DLL wins if it is newer. */
} graft_path_kind;

GRAFT_API graft_status graft_runtime_add_path(graft_runtime *runtime, graft_path_kind kind, const char *path,
                                              graft_error *error);

typedef struct graft_replacement {
    const char *path; /* Of a DLL, a runtimeconfig.json or a deps.json. It need not exist. */
    const char *file; /* A DLL's PDB goes beside it. */
} graft_replacement;

/* From now on, Graft reads each `file` where it would have read the one at `path`, which stays the assembly's
 * Location. The list takes the place of any earlier one. It works before the runtime is created too.
 * graft_updates.h runs an installed update this way. */
GRAFT_API graft_status graft_files_replace(const graft_replacement *replacements, size_t count,
                                           graft_error *error);

/* Says that the next patch on this thread takes the whole app to another version of its files. It is then
 * refused if several load contexts have one of its DLLs, and calls `on_switch` as soon as it is in, before
 * any initializer or handler runs: that is the time to replace the files. NULL withdraws this. */
GRAFT_API void graft_files_switch_with_patch(void (*on_switch)(void *user_data), void *user_data);

/* ---- Assemblies ---- */

/* Loads a DLL from memory. `symbols` is its portable PDB, for line numbers in traces, or NULL. Loading the
 * same build again gives the same assembly; another build with the same name is refused. */
GRAFT_API graft_assembly *graft_assembly_load(graft_runtime *runtime, const void *bytes, size_t size,
                                              const void *symbols, size_t symbols_size, graft_error *error);
/* A file over 2 MB is mapped: replace it by renaming, or load its bytes instead. The file's folder
 * is searched for its references only if it is base_directory or was added as a path. */
GRAFT_API graft_assembly *graft_assembly_load_file(graft_runtime *runtime, const char *path,
                                                   graft_error *error);
/* By simple name, such as "System.Runtime". Loads it if need be, as a reference from C# would. */
GRAFT_API graft_assembly *graft_assembly_find(graft_runtime *runtime, const char *name, graft_error *error);

/* Runs the assembly's Main, waits for its foreground threads, and gives the status that `dotnet` would exit
 * with. An exception that escapes goes to on_unhandled_exception, and then fails the call. */
GRAFT_API graft_status graft_assembly_run_main(graft_assembly *assembly, int argument_count,
                                               const char *const *arguments, int *exit_status,
                                               graft_error *error);

/* ---- Native modules ---- */

/* A module from `graft aot` holds native code for some assemblies, which are still loaded as usual, and may
 * be later builds: a method runs natively if nothing that it depends on has changed, and is otherwise
 * interpreted. Add a module before that code first runs. It stays until the process ends. One that is
 * damaged, or for another version of Graft or machine type, fails with GRAFT_ERROR_BAD_IMAGE; the app can
 * still run without it. */
GRAFT_API graft_module *graft_module_open(graft_runtime *runtime, const char *path, graft_error *error);
/* The same for one that is linked into the program. */
GRAFT_API graft_module *graft_module_add(graft_runtime *runtime, const graft_module_image *image,
                                         graft_error *error);

/* Counts the methods that the module has for the assembly, and those that this build of it can use. */
GRAFT_API graft_status graft_module_survey(graft_module *module, graft_assembly *assembly, size_t *compiled,
                                           size_t *usable, graft_error *error);

/* ---- Patching a running app ---- */

/* One rebuilt DLL. Only the first two members are required. */
typedef struct graft_patch {
    const void *bytes;
    size_t size;
    const void *symbols; /* Its portable PDB, for line numbers in traces. */
    size_t symbols_size;
    graft_assembly *target; /* Needed only if several load contexts have an assembly of the DLL's name. */
} graft_patch;

/* Makes the loaded assemblies into these builds of them, all at the same instant or not at all, while other
 * threads run. Objects and handles keep their state, and a graft_method calls the new code. A DLL
 * that the app lacks is loaded. Applying an earlier build rolls back.
 *
 * A patch that is damaged or cannot go in safely fails with GRAFT_ERROR_REFUSED. If `reasons` is not NULL, it
 * then gets every reason, a line for each, for graft_free; otherwise it gets NULL. */
GRAFT_API graft_status graft_patch_apply(graft_runtime *runtime, const graft_patch *patches, size_t count,
                                         char **reasons, graft_error *error);

/* What became of an edit. Later versions may add to these. */
typedef enum graft_outcome {
    GRAFT_OUTCOME_WENT_IN,
    GRAFT_OUTCOME_REINITIALIZED, /* A static took its edited initializer. */
    GRAFT_OUTCOME_RUNS_OLD_CODE, /* A running method, a delegate or a coroutine keeps its old body. */
    GRAFT_OUTCOME_NO_EFFECT,     /* The app will not show the edit until it is restarted. */
    GRAFT_OUTCOME_WARNING,       /* It went in, but what the app had made before may not agree with it. */
    GRAFT_OUTCOME_REFUSED,       /* It ruled out the whole patch. */
} graft_outcome;

typedef struct graft_report_entry {
    graft_outcome outcome;
    const char *name;   /* As in the source: "a lambda in Game.Menu.Open". Empty for the patch as a whole. */
    const char *symbol; /* As in the DLL. */
    const char *reason; /* For people. The wording may change between versions. */
} graft_report_entry;

/* It owns all that it points to. A patch that was refused has only the refusals. */
typedef struct graft_report {
    const graft_report_entry *entries; /* In the order of their outcomes. */
    size_t count;
    const char *text; /* A line for each entry. */
} graft_report;

/* As graft_patch_apply, and tells what became of each edit. *report is set with GRAFT_OK and with
 * GRAFT_ERROR_REFUSED. It is NULL after any other failure, or if memory for it ran out. */
GRAFT_API graft_status graft_patch_apply_with_report(graft_runtime *runtime, const graft_patch *patches,
                                                     size_t count, graft_report **report, graft_error *error);

/* Within on_patch, a copy of the report of the patch that has gone in. Fails at any other time. */
GRAFT_API graft_report *graft_patch_report(graft_runtime *runtime, graft_error *error);

/* Frees a report from either function. NULL is ignored. */
GRAFT_API void graft_report_free(graft_report *report);

/* ---- Watching for rebuilt DLLs ---- */

typedef struct graft_watcher graft_watcher;

/* Watches the file of every assembly outside the framework, in any context, as `graft watch` does. It has no
 * thread, so patches go in only where the host polls. Create it before loading: from then on large files are
 * copied, and not mapped, so that a build may overwrite them. */
GRAFT_API graft_watcher *graft_watcher_create(graft_runtime *runtime, graft_error *error);

/* Call it between frames. Once rebuilt files have been still for 200 ms, it applies them as one patch, and
 * answers as graft_patch_apply_with_report. Otherwise *report is NULL. A file that is not whole fails once
 * with GRAFT_ERROR_BAD_IMAGE, and is tried again when it changes. After a refusal, going back to the running
 * build gives an empty report. One thread polls at a time. */
GRAFT_API graft_status graft_watcher_poll(graft_watcher *watcher, graft_report **report, graft_error *error);

/* NULL is ignored. */
GRAFT_API void graft_watcher_release(graft_watcher *watcher);

/* ---- Unloading ---- */

/* A home for assemblies that can be unloaded together: a collectible AssemblyLoadContext. They may refer to
 * each other and to the runtime's own assemblies. Do not use one on a thread while another unloads it. */
GRAFT_API graft_context *graft_context_create(graft_runtime *runtime, const char *name, graft_error *error);

/* As graft_assembly_load and graft_assembly_load_file. Load an assembly before those that refer to it run. */
GRAFT_API graft_assembly *graft_context_load(graft_context *context, const void *bytes, size_t size,
                                             const void *symbols, size_t symbols_size, graft_error *error);
GRAFT_API graft_assembly *graft_context_load_file(graft_context *context, const char *path,
                                                  graft_error *error);

/* Raises its Unloading event. It is then freed after the first collection that finds it unused. From now on
 * its assemblies, types, methods and fields are good only while the host holds an object of one of those
 * types. If a handler throws, the call fails and may be repeated. */
GRAFT_API graft_status graft_context_unload(graft_context *context, graft_error *error);

/* Whether it has been freed. Does not collect. */
GRAFT_API bool graft_context_is_gone(graft_context *context);

/* Collects, and says what still holds it: the root, and then an object a line. "" if nothing does. Other
 * threads are paused while the heap is searched. */
GRAFT_API char *graft_context_explain(graft_context *context, graft_error *error);

/* Frees the handle. A context that was not unloaded will be, once nothing uses it. NULL is ignored. */
GRAFT_API void graft_context_release(graft_context *context);

/* ---- Types ---- */

/* By its full name as reflection spells it: "Game.World+Cell", "Game.Pool`1[System.Int32]". */
GRAFT_API graft_type *graft_type_find(graft_assembly *assembly, const char *name, graft_error *error);
/* For people: "Game.Pool<System.Int32>". NULL if memory runs out. */
GRAFT_API char *graft_type_name(graft_type *type);
/* The bytes in a struct or number of this type, to compare with the host's sizeof; 0 for a class. */
GRAFT_API size_t graft_type_size(graft_type *type);
/* The class that it derives from. NULL for Object, an interface or a pointer. */
GRAFT_API graft_type *graft_type_base(graft_type *type);
/* Whether a `type` is an `other`: the same, a subclass, or one that implements that interface. */
GRAFT_API bool graft_type_is(graft_type *type, graft_type *other);

/* To and from a System.Type. */
GRAFT_API graft_object *graft_type_to_object(graft_type *type, graft_error *error);
GRAFT_API graft_type *graft_type_from_object(graft_object *object, graft_error *error);

/* ---- Listing types and members ---- */

enum {
    GRAFT_IS_PUBLIC = 1 << 0,
    GRAFT_IS_STATIC = 1 << 1,
    GRAFT_IS_ABSTRACT = 1 << 2,  /* Interfaces and static classes too. */
    GRAFT_IS_GENERIC = 1 << 3,   /* A type or method that still lacks type arguments. */
    GRAFT_IS_READ_ONLY = 1 << 4, /* readonly, const, `in`, or a property with no setter. */
    GRAFT_IS_REF = 1 << 5,       /* It refers to a `type`: `ref`, `in` or `out`. */
    GRAFT_IS_OUT = 1 << 6,
};

/* A type, field, property, method or parameter. What does not apply is NULL. */
typedef struct graft_item {
    const char *name; /* A type's is its full name. */
    uint32_t flags;
    graft_type *type;     /* The type itself, or that of the value or result. NULL if it cannot be loaded. */
    graft_field *field;   /* NULL too where graft_field_find would fail. */
    graft_method *method; /* The method, or a property's getter. */
    graft_method *setter;
    graft_object *info; /* Its Type, MemberInfo or ParameterInfo. The handle is the list's. */
} graft_item;

/* In the order of declaration. It shows one moment, so list again after a patch. It keeps its code from being
 * unloaded until it is freed. */
typedef struct graft_list {
    const graft_item *items;
    size_t count;
} graft_list;

/* Nested ones too. A type that cannot be loaded is left out, with a warning. */
GRAFT_API graft_list *graft_assembly_types(graft_assembly *assembly, graft_error *error);
/* What the type itself declares, public or not: graft_type_base leads to the rest. Constructors and
 * accessors are among the methods. */
GRAFT_API graft_list *graft_type_fields(graft_type *type, graft_error *error);
GRAFT_API graft_list *graft_type_properties(graft_type *type, graft_error *error);
GRAFT_API graft_list *graft_type_methods(graft_type *type, graft_error *error);
GRAFT_API graft_list *graft_method_parameters(graft_method *method, graft_error *error);
/* NULL is ignored. */
GRAFT_API void graft_list_free(graft_list *list);

/* An array of the attributes of an item's `info`, or of any Type or Assembly, with those that it inherits.
 * Only those that are a `kind`, unless that is NULL. Their constructors run. */
GRAFT_API graft_object *graft_attributes(graft_object *info, graft_type *kind, graft_error *error);

/* ---- Values ---- */

/* An argument, result, field or element. Its managed type decides which member is meant:
 *
 *     bool, char, numbers, enums            the member of that width; char is u16
 *     pointers, nint, nuint                 pointer
 *     classes, strings, arrays              object
 *     structs that hold references          object, boxed
 *     other structs                         pointer to the struct, laid out as Unsafe.SizeOf sees it. To
 *                                           receive one, first point it at room for the struct.
 *     `ref` and `out` of what holds none    pointer
 *
 * These are only for arguments:
 *
 *     `ref` and `out` of any other type     pointer to a `graft_object *`. A call that succeeds stores a new
 *                                           handle there, and does not release the old. `in` stores nothing.
 *     spans of what holds no references     pointer to a graft_span
 *     other spans                           object, an array */
typedef union graft_value {
    int64_t i64;
    uint64_t u64;
    int32_t i32;
    uint32_t u32;
    int16_t i16;
    uint16_t u16;
    int8_t i8;
    uint8_t u8;
    bool boolean;
    float f32;
    double f64;
    void *pointer;
    graft_object *object;
} graft_value;

/* Which member of a graft_value stands for a type. */
typedef enum graft_kind {
    GRAFT_KIND_NONE, /* void, or a type that cannot be passed. */
    GRAFT_KIND_I8,
    GRAFT_KIND_U8,
    GRAFT_KIND_I16,
    GRAFT_KIND_U16,
    GRAFT_KIND_I32,
    GRAFT_KIND_U32,
    GRAFT_KIND_I64,
    GRAFT_KIND_U64,
    GRAFT_KIND_F32,
    GRAFT_KIND_F64,
    GRAFT_KIND_OBJECT,
    GRAFT_KIND_STRUCT, /* pointer, to graft_type_size bytes. */
    GRAFT_KIND_BOOLEAN,
    GRAFT_KIND_POINTER,
    GRAFT_KIND_SPAN, /* pointer, to a graft_span. */
} graft_kind;

GRAFT_API graft_kind graft_type_kind(graft_type *type);

/* The host's memory, lent for a call. */
typedef struct graft_span {
    void *data;
    size_t length; /* In elements. */
} graft_span;

/* ---- Calling C# ---- */

/* A method of the type or its ancestors, public or not: "Update", "get_Score", ".ctor". An overload is chosen
 * by its parameters' types: "Spawn(string,float[],Vector3)", with `&` after a `ref` or `out`. Find it once,
 * and call it many times. */
GRAFT_API graft_method *graft_method_find(graft_type *type, const char *name, graft_error *error);

/* A generic method over these types. Only then can it be called. */
GRAFT_API graft_method *graft_method_instantiate(graft_method *method, graft_type *const *types, size_t count,
                                                 graft_error *error);

/* An instance method takes its object first, and is dispatched as C# would. A constructor takes no object,
 * and gives the new one as its result. `result` may be NULL. The count of arguments and the types of objects
 * are checked. A struct is passed as graft_value says, but boxed to a method that it inherits, such as
 * object's ToString. A call that passes and returns only numbers allocates nothing. */
GRAFT_API graft_status graft_call(graft_method *method, const graft_value *arguments, size_t count,
                                  graft_value *result, graft_error *error);

/* The same for a delegate, which is not among the arguments. */
GRAFT_API graft_status graft_call_delegate(graft_object *delegate, const graft_value *arguments, size_t count,
                                           graft_value *result, graft_error *error);

/* An [UnmanagedCallersOnly] method as a C function, to be cast to its signature. It follows patches, and is
 * good until its code is unloaded. An exception that escapes from it is unhandled. */
GRAFT_API graft_function graft_method_address(graft_method *method, graft_error *error);

/* ---- Being called by C# ---- */

/* Makes a C function of any signature callable from C#, in two ways:
 *
 *     [DllImport("__Internal")] static extern void play_sound(string name, float volume);
 *
 * finds the name "play_sound", and marshals as any P/Invoke does.
 *
 *     [MethodImpl(MethodImplOptions.InternalCall)] static extern string Describe(Enemy enemy);
 *
 * finds "Namespace.Class::Describe", and converts nothing: an object, `this` too, comes as a graft_object
 * that is lent for the call, and a graft_object that is returned is released by Graft.
 *
 * Register a name once, before its first call. */
GRAFT_API graft_status graft_function_register(graft_runtime *runtime, const char *name,
                                               graft_function function, graft_error *error);

/* From a host function: has its C# caller throw an InvalidOperationException with this message, or this
 * exception, once the function returns. Until then the thread's other calls to Graft fail with
 * GRAFT_ERROR_STATE. */
GRAFT_API graft_status graft_throw_message(const char *message, graft_error *error);
GRAFT_API graft_status graft_throw(graft_object *exception, graft_error *error);

/* ---- Exceptions ---- */

/* The exception behind this thread's latest GRAFT_ERROR_EXCEPTION, or NULL if it was taken already. */
GRAFT_API graft_object *graft_exception_take(void);

/* Its Message and StackTrace. graft_object_type gives its type, and graft_object_to_string all three. */
GRAFT_API char *graft_exception_message(graft_object *exception, graft_error *error);
GRAFT_API char *graft_exception_trace(graft_object *exception, graft_error *error);

/* ---- Objects ---- */

/* A further handle to the same object, as is needed to keep one that was lent. */
GRAFT_API graft_object *graft_object_retain(graft_object *object, graft_error *error);
/* NULL is ignored. */
GRAFT_API void graft_object_release(graft_object *object);
/* Whether two handles lead to one object. */
GRAFT_API bool graft_object_is_same(graft_object *first, graft_object *second);
/* NULL for NULL. */
GRAFT_API graft_type *graft_object_type(graft_object *object);
/* A string's text, or what any other object's ToString says. */
GRAFT_API char *graft_object_to_string(graft_object *object, graft_error *error);

/* Between a number or struct and its box. */
GRAFT_API graft_object *graft_box(graft_type *type, graft_value value, graft_error *error);
GRAFT_API graft_status graft_unbox(graft_object *object, graft_type *type, graft_value *value,
                                   graft_error *error);

/* `size` is in bytes, without a terminating zero. */
GRAFT_API graft_object *graft_string_new(graft_runtime *runtime, const char *text, size_t size,
                                         graft_error *error);

/* ---- Weak handles ---- */

/* Refers to an object, and keeps neither it alive nor its code loaded. */
typedef struct graft_weak graft_weak;

GRAFT_API graft_weak *graft_weak_new(graft_object *object, graft_error *error);
/* Gives a new handle, or NULL once the object has been found unreachable, which is before its finalizer. */
GRAFT_API graft_status graft_weak_get(graft_weak *weak, graft_object **object, graft_error *error);
/* NULL is ignored. */
GRAFT_API void graft_weak_release(graft_weak *weak);

/* ---- Fields ---- */

/* A field of the type or its ancestors, public or not. A constant, such as an enum's member, can be read. */
GRAFT_API graft_field *graft_field_find(graft_type *type, const char *name, graft_error *error);
/* `object` is NULL for a static field, and a box for a struct's. */
GRAFT_API graft_status graft_field_get(graft_field *field, graft_object *object, graft_value *value,
                                       graft_error *error);
GRAFT_API graft_status graft_field_set(graft_field *field, graft_object *object, graft_value value,
                                       graft_error *error);

/* ---- Arrays ---- */

GRAFT_API graft_object *graft_array_new(graft_type *element_type, size_t length, graft_error *error);
/* Of all dimensions together; 0 for what is no array. */
GRAFT_API size_t graft_array_length(graft_object *array);
/* The elements themselves, if they hold no references. Objects never move, so this is good for as long as
 * the handle is. */
GRAFT_API void *graft_array_data(graft_object *array, graft_error *error);
GRAFT_API graft_status graft_array_get(graft_object *array, size_t index, graft_value *value,
                                       graft_error *error);
GRAFT_API graft_status graft_array_set(graft_object *array, size_t index, graft_value value,
                                       graft_error *error);

/* ---- Fibers ---- */

/* A job system's fibers may call Graft as threads do. Only one that yields in a function that C# has called
 * needs more: a graft_fiber, which holds its C# frames meanwhile. To C# that is a thread of its own, with a
 * ManagedThreadId, thread statics and locks that follow it to whichever thread resumes it. */
typedef struct graft_fiber graft_fiber;

GRAFT_API graft_fiber *graft_fiber_create(graft_runtime *runtime, graft_error *error);

/* From now on the calling thread runs C# as that fiber, or with NULL as itself. Call it with each switch of
 * context, just before or just after; it takes no lock. It fails while another thread has the fiber. */
GRAFT_API graft_status graft_fiber_switch(graft_fiber *fiber, graft_error *error);

/* Call this before the fiber's stack is freed. If it has yielded, its C# frames are dropped, and their
 * finally blocks never run. It fails while any thread has the fiber. NULL is ignored. */
GRAFT_API graft_status graft_fiber_destroy(graft_fiber *fiber, graft_error *error);

/* ---- Tiered compilation ---- */

typedef enum graft_tier {
    GRAFT_TIER_ADAPTIVE, /* Optimize what proves hot. */
    GRAFT_TIER_0,        /* Never optimize. */
    GRAFT_TIER_1,        /* Optimize each method at its first call. */
    GRAFT_TIER_PROFILE,  /* Go on profiling instead, so that the statistics cover the whole run. */
} graft_tier;

typedef enum graft_jit {
    GRAFT_JIT_OFF, /* Graft generates no machine code. */
    /* What is optimized becomes machine code. Where the system or the build does not allow that, Graft logs
     * one warning and interprets. */
    GRAFT_JIT_ON,
    GRAFT_JIT_WITH_PERF_MAP, /* And Linux's perf finds the methods' names in /tmp/perf-PID.map. */
} graft_jit;

/* Set `size`, have graft_tiering_get fill the rest, change what you like, and call graft_tiering_set. */
typedef struct graft_tiering {
    size_t size;
    graft_tier tier;
    /* A method is profiled after so many calls, and optimized after as many again. A loop needs ten times as
     * many rounds. */
    uint32_t threshold;
    /* The app is taken to be starting until no new method has run for so long. Meanwhile a method needs ten
     * times the threshold to be profiled. */
    uint32_t delay_milliseconds;
    /* If false, there is no background thread: the thread that finds a method hot optimizes it. */
    bool uses_thread;
    graft_jit jit;
} graft_tiering;

/* Both work before the runtime is created too. The settings start as the environment's GRAFT_TIER and
 * GRAFT_JIT variables give them, and apply to what is compiled afterwards. */
GRAFT_API graft_status graft_tiering_get(graft_tiering *tiering, graft_error *error);
GRAFT_API graft_status graft_tiering_set(const graft_tiering *tiering, graft_error *error);

/* A JSON document that lists each method that the interpreter has run, and its tier. It also works after
 * shutdown, and from the callbacks. */
GRAFT_API char *graft_runtime_statistics(graft_runtime *runtime, graft_error *error);

/* ---- Debugging ---- */

/* Set `size`, and zero what you do not use. */
typedef struct graft_debugger_options {
    size_t size;
    /* At least 16 characters. Whoever has it can run any code in the process, so do not ship it. */
    const char *secret;
    /* A socket to make in the file system, which only this user can open. If it is NULL... */
    const char *socket_path;
    /* ...a TCP port of 127.0.0.1. 0 is replaced by a free one. */
    uint16_t port;
} graft_debugger_options;

/* Lets one debugger at a time attach with `graft debug`. Until one does, the app runs as it would otherwise.
 * Fails with GRAFT_ERROR_NOT_SUPPORTED in a Graft that was built with GRAFT_DEBUGGER=OFF. */
GRAFT_API graft_status graft_debugger_listen(graft_runtime *runtime, graft_debugger_options *options,
                                             graft_error *error);

#define GRAFT_WAIT_FOREVER UINT32_MAX

/* Waits until a debugger has attached and set its breakpoints, and says whether one has. */
GRAFT_API bool graft_debugger_wait(graft_runtime *runtime, uint32_t milliseconds);

/* Detaches the debugger, if any, and stops listening. Shutdown does this too. */
GRAFT_API void graft_debugger_close(graft_runtime *runtime);

/* ---- The collector ---- */

/* It needs none of these. It works on threads of its own, and in short slices on those that allocate. */

/* Gives it up to so much time, so that it takes less from the next frame. Call it once between frames. Says
 * whether there is more to do. */
GRAFT_API bool graft_gc_step(graft_runtime *runtime, uint32_t microseconds);

/* Lets old objects grow by so many percent between major collections: less saves memory, and more saves time.
 * The default is 50. */
GRAFT_API void graft_gc_set_headroom(graft_runtime *runtime, uint32_t percent);

/* How many threads of its own it may use, up to 64. With none, it works in allocations and steps. The default
 * is one for every four processors, from 1 to 4. */
GRAFT_API void graft_gc_set_threads(graft_runtime *runtime, uint32_t count);

/* Past this many bytes of heap, allocation throws OutOfMemoryException. 0 means no limit. */
GRAFT_API void graft_gc_set_limit(graft_runtime *runtime, size_t bytes);

/* Between these, which nest, the heap grows instead of being collected. A resume with no hold is ignored. */
GRAFT_API void graft_gc_hold(graft_runtime *runtime);
GRAFT_API void graft_gc_resume(graft_runtime *runtime);

/* Waits for a full collection, unless it is held off. Other threads go on. */
GRAFT_API void graft_gc_collect(graft_runtime *runtime);

/* A pause is a stretch of the collector's work, or of waiting for it, on one of the app's threads. */
typedef struct graft_gc_statistics {
    uint64_t collections;
    uint64_t heap_bytes;      /* Held from the system. */
    uint64_t used_bytes;      /* Of those, in objects that are not yet known to be dead. */
    uint64_t allocated_bytes; /* Since the start. */
    uint64_t last_pause_nanoseconds;
    uint64_t longest_pause_nanoseconds;
    uint64_t total_pause_nanoseconds;
    uint64_t major_collections; /* Those that took old objects too. */
    uint64_t frame_nanoseconds; /* The sum of the pauses between the last two calls of graft_gc_step. */
    uint64_t longest_frame_nanoseconds;
    uint64_t step_nanoseconds;       /* Spent in graft_gc_step, in all. It is no pause. */
    uint64_t background_nanoseconds; /* Spent on the collector's own threads, in all. */
} graft_gc_statistics;

/* `size` is sizeof *statistics. */
GRAFT_API void graft_gc_get_statistics(graft_runtime *runtime, graft_gc_statistics *statistics, size_t size);

/* ---- The sampling profiler ---- */

typedef struct graft_sampling {
    size_t size;                    /* sizeof(graft_sampling) */
    uint32_t interval_microseconds; /* On average, and at least 100. 0 means 1000. */
    bool includes_waiting;          /* Also sample threads that are blocked within a call of C#. */
} graft_sampling;

/* Numbers of samples. Those of waiting threads are not among them. */
typedef struct graft_profile_method {
    const char *name;     /* As "Game.Pool<Game.Loot>::Add". Overloads count together. */
    uint64_t own;         /* It was the innermost C# method. */
    uint64_t total;       /* It was anywhere on the stack. */
    uint64_t interpreted; /* Of `own`. */
} graft_profile_method;

typedef struct graft_profile {
    /* Collapsed stacks, which speedscope and flame graph tools read: lines such as
     * "[thread 1];Game::Main;Game::Step 57". */
    const char *stacks;
    /* Numbers of samples. Each is in one of these. */
    uint64_t interpreted, native;
    uint64_t in_c;       /* In a C function that C# had called. */
    uint64_t in_runtime; /* In Graft's own work, with no C# on the stack. */
    uint64_t returned;   /* In a call from the host that was over before its stack could be read. */
    uint64_t waiting;
    const graft_profile_method *methods; /* By falling `own`. */
    size_t method_count;
} graft_profile;

/* Samples the C# stacks of all threads, with no signals. `sampling` may be NULL. There is one sampler, and it
 * may be started again once it has been stopped. It may also be stopped after shutdown. */
GRAFT_API graft_status graft_sampler_start(graft_runtime *runtime, const graft_sampling *sampling,
                                           graft_error *error);
GRAFT_API graft_profile *graft_sampler_stop(graft_runtime *runtime, graft_error *error);
/* NULL is ignored. */
GRAFT_API void graft_profile_free(graft_profile *profile);

/* ---- The heap census ---- */

typedef struct graft_census_row {
    const char *type; /* As "System.Collections.Generic.List<Game.Loot>". */
    int64_t count;
    int64_t bytes; /* In the heap, without the objects that they refer to. */
} graft_census_row;

typedef struct graft_census {
    const graft_census_row *rows; /* By falling bytes. */
    size_t row_count;
    int64_t count, bytes; /* The sums of the rows. */
} graft_census;

/* Collects, and then pauses the other threads while it counts the live objects. While collection is held off,
 * it counts those that survived the last one. A census keeps nothing alive. */
GRAFT_API graft_census *graft_census_take(graft_runtime *runtime, graft_error *error);
/* `later` minus `earlier`, without the types that have not changed. Graft must have made both. */
GRAFT_API graft_census *graft_census_since(const graft_census *later, const graft_census *earlier,
                                           graft_error *error);
/* NULL is ignored. */
GRAFT_API void graft_census_free(graft_census *census);
/* What keeps one object of a row's type alive, in the words of graft_context_explain. */
GRAFT_API char *graft_census_explain(graft_runtime *runtime, const char *type, graft_error *error);

/* ---- Crash reports ---- */

/* Its strings last until the visitor returns, and very long ones are cut. */
typedef struct graft_frame {
    const char *method;
    const char *assembly;
    const char *file;  /* "" if it is not known... */
    uint32_t line;     /* ...and then this is 0. */
    int32_t il_offset; /* -1 if it is not known. With the token, it finds the line in a PDB that was not
                          shipped. */
    uint32_t token;
    bool is_native;
} graft_frame;

/* Returns whether to go on. */
typedef bool graft_frame_visitor(void *user_data, const graft_frame *frame);

/* For the signal handler of a crash reporter: visits the calling thread's C# frames, from the innermost
 * outward. It takes no lock, uses no heap, and needs 16 KB of stack. `signal_context` is the handler's third
 * argument. It may be NULL, but a fault in C# code itself then loses the innermost frames. Graft installs no
 * handler. */
GRAFT_API void graft_crash_frames(const void *signal_context, graft_frame_visitor *visit, void *user_data);

/* ---- The watchdog ---- */

/* A stretch of one thread's calls. No number is used twice, so an abort that comes late hits nothing. */
typedef uint64_t graft_watch;

/* Watches the calling thread until it calls graft_watchdog_end. Watches may nest. Gives 0 if it fails. */
GRAFT_API graft_watch graft_watchdog_begin(graft_runtime *runtime, graft_error *error);
/* Says whether the watch was aborted. Either way, the thread's next call runs as usual. */
GRAFT_API bool graft_watchdog_end(graft_watch watch);
/* From another thread: makes the watched call throw ThreadAbortException, and waits until the watch has
 * ended. Finally blocks run. Code that goes on for longer than the grace, for which 0 means 100, is aborted
 * again, and then its catch blocks are passed over. Returns false if the watch has not ended after seven such
 * rounds: the thread is then stuck in C, and throws when it returns. */
GRAFT_API bool graft_watchdog_abort(graft_watch watch, uint32_t grace_milliseconds);

#ifdef __cplusplus
}
#endif

#endif
