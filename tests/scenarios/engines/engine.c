/* Starts .NET in the ways that engines do, from whichever library it is given, and prints what it is told.
 *
 *     engine LIBRARY SEQUENCE FOLDER [DOTNET_ROOT]
 *
 * The folder has Game.dll, which was built from Game.cs. */
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COM_ACTIVATION, LOAD_AND_GET_POINTER = 5, GET_POINTER, LOAD_ASSEMBLY, LOAD_BYTES };
#define UNMANAGED_CALLERS_ONLY ((const char *)-1)
#define ENTRY "Game.Entry, Game"

typedef struct parameters { size_t size; const char *host_path, *dotnet_root; } parameters;
typedef void error_writer(const char *message);
typedef int load_and_get_pointer(const char *path, const char *type, const char *method, const char *delegate, void *, void *result);
typedef int get_pointer(const char *type, const char *method, const char *delegate, void *, void *, void *result);

static int (*hostfxr_initialize_for_runtime_config)(const char *, const parameters *, void **);
static int (*hostfxr_initialize_for_dotnet_command_line)(int, const char **, const parameters *, void **);
static int (*hostfxr_get_runtime_delegate)(void *, int, void *);
static int (*hostfxr_get_runtime_property_value)(void *, const char *, const char **);
static int (*hostfxr_set_runtime_property_value)(void *, const char *, const char *);
static int (*hostfxr_get_runtime_properties)(void *, size_t *, const char **, const char **);
static error_writer *(*hostfxr_set_error_writer)(error_writer *);
static int (*hostfxr_run_app)(void *);
static int (*hostfxr_close)(void *);
static int (*coreclr_initialize)(const char *, const char *, int, const char **, const char **, void **, unsigned *);
static int (*coreclr_create_delegate)(void *, unsigned, const char *, const char *, const char *, void *);
static int (*coreclr_execute_assembly)(void *, unsigned, int, const char **, const char *, unsigned *);
static int (*coreclr_shutdown_2)(void *, unsigned, int *);

static void *library, *context;
static const char *folder;
static parameters root = {sizeof root};
static int messages;

static void count_message(const char *message)
{
    fprintf(stderr, "%s\n", message);
    messages++;
}

static int show(const char *call, int status)
{
    printf("%s: %x\n", call, status);
    return status;
}

#define SHOW(call) show(#call, call)
#define NEED(call) (SHOW(call) ? exit(1) : (void)0)
/* The wording is each library's own. */
#define EXPLAINED(call) (messages = 0, SHOW(call), puts(messages ? "  explained" : "  in silence"))
#define FIND(name) ((*(void **)&name = dlsym(library, #name)) ? (void)0 : exit(puts("no " #name)))

static const char *in_folder(const char *name)
{
    char *path = malloc(strlen(folder) + strlen(name) + 2);
    sprintf(path, "%s/%s", folder, name);
    return path;
}

static void find_hostfxr(void)
{
    FIND(hostfxr_initialize_for_runtime_config); FIND(hostfxr_initialize_for_dotnet_command_line);
    FIND(hostfxr_get_runtime_delegate); FIND(hostfxr_get_runtime_property_value);
    FIND(hostfxr_set_runtime_property_value); FIND(hostfxr_get_runtime_properties);
    FIND(hostfxr_set_error_writer); FIND(hostfxr_run_app); FIND(hostfxr_close);
}

static void find_coreclr(void)
{
    FIND(coreclr_initialize); FIND(coreclr_create_delegate); FIND(coreclr_execute_assembly); FIND(coreclr_shutdown_2);
}

/* ---- What every engine does next: swap tables of functions, and run frames, on another thread too ---- */

typedef struct vector { float x, y; } vector;
typedef struct script_functions { vector (*update)(vector position, double seconds); } script_functions;
typedef uint8_t initializer(void (*log)(const char *), script_functions *functions);

static void log_line(const char *line) { printf("the game says: %s\n", line); }

static void *run_frames(void *functions)
{
    vector position = {1, 2};
    for (int i = 0; i < 100; i++) position = ((script_functions *)functions)->update(position, 0.5);
    printf("at %g, %g\n", position.x, position.y);
    return NULL;
}

static void play(initializer *initialize)
{
    script_functions functions;
    printf("initialized: %d\n", initialize(log_line, &functions));
    run_frames(&functions);
    pthread_t thread;
    pthread_create(&thread, NULL, run_frames, &functions);
    pthread_join(thread, NULL);
}

static load_and_get_pointer *take_loader(void)
{
    load_and_get_pointer *load;
    NEED(hostfxr_get_runtime_delegate(context, LOAD_AND_GET_POINTER, &load));
    return load;
}

static void load_and_play(load_and_get_pointer *load)
{
    initializer *initialize;
    NEED(load(in_folder("Game.dll"), ENTRY, "Initialize", UNMANAGED_CALLERS_ONLY, NULL, &initialize));
    play(initialize);
}

static int open_config(const char *name, void **handle)
{
    return hostfxr_initialize_for_runtime_config(in_folder(name), &root, handle);
}

static int open_app(const char *name, void **handle)
{
    const char *words[] = {in_folder(name), "--level", "the café"};
    return hostfxr_initialize_for_dotnet_command_line(3, words, &root, handle);
}

/* ---- The engines ---- */

static void godot_editor(void)
{
    find_hostfxr();
    NEED(hostfxr_initialize_for_runtime_config(in_folder("Game.runtimeconfig.json"), NULL, &context));
    load_and_get_pointer *load = take_loader();
    NEED(hostfxr_close(context));
    load_and_play(load);
    dlclose(library);
    load_and_play(load);
}

static void godot_export(void)
{
    find_hostfxr();
    const char *words[] = {in_folder("Game.dll"), "--verbose"};
    NEED(hostfxr_initialize_for_dotnet_command_line(2, words, NULL, &context));
    load_and_get_pointer *load = take_loader();
    NEED(hostfxr_close(context));
    load_and_play(load);
}

static void *host;
static unsigned domain;

static int start_coreclr(void)
{
    static char list[1 << 17];
    int is_lax = getenv("AS_FOR_MONO") != NULL;
    DIR *listing = opendir(folder);
    *list = '\0';
    for (struct dirent *entry; (entry = readdir(listing));)
        if (is_lax ? entry->d_name[0] != '.' : !!strstr(entry->d_name, ".dll")) strcat(strcat(list, in_folder(entry->d_name)), ":");
    closedir(listing);
    const char *names[] = {"TRUSTED_PLATFORM_ASSEMBLIES"}, *values[] = {list};
    /* Godot passes NULL for both names and lists other files too, which Mono takes and CoreCLR does not. */
    return coreclr_initialize(is_lax ? NULL : "engine", is_lax ? NULL : "game", 1, names, values, &host, &domain);
}

static void godot_coreclr(void)
{
    find_coreclr();
    NEED(start_coreclr());
    initializer *initialize;
    NEED(coreclr_create_delegate(host, domain, "Game", "Game.Entry", "Initialize", &initialize));
    play(initialize);
}

static void unreal_sharp(void)
{
    find_hostfxr();
    NEED(open_app("Game.dll", &context));
    load_and_get_pointer *load = take_loader();
    NEED(hostfxr_close(context));
    load_and_play(load);
}

static void coral(void)
{
    find_hostfxr();
    hostfxr_set_error_writer(count_message);
    NEED(hostfxr_initialize_for_runtime_config(in_folder("Game.runtimeconfig.json"), NULL, &context));
    NEED(hostfxr_set_runtime_property_value(context, "APP_CONTEXT_BASE_DIRECTORY", folder));
    load_and_play(take_loader());
    NEED(hostfxr_close(context));
}

static void flax(void)
{
    find_hostfxr();
    NEED(open_app("Game.dll", &context));
    get_pointer *get;
    NEED(hostfxr_get_runtime_delegate(context, GET_POINTER, &get));
    NEED(hostfxr_close(context));
    initializer *initialize;
    NEED(get(ENTRY, "Initialize", UNMANAGED_CALLERS_ONLY, NULL, NULL, &initialize));
    play(initialize);
}

/* ---- The rest of the API, and its failures ---- */

static void show_property(void *handle, const char *name)
{
    const char *value = NULL;
    int status = hostfxr_get_runtime_property_value(handle, name, &value);
    printf("%s = %s: %x\n", name, value ? value : "(none)", status);
}

static void app(void)
{
    find_hostfxr();
    NEED(open_app("Game.dll", &context));
    const char *const names[] = {"APP_CONTEXT_BASE_DIRECTORY", "APP_CONTEXT_DEPS_FILES", "FX_DEPS_FILE", "PROBING_DIRECTORIES",
                                 "NATIVE_DLL_SEARCH_DIRECTORIES", "PLATFORM_RESOURCE_ROOTS", "RUNTIME_IDENTIFIER"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) show_property(context, names[i]);
    void *function;
    SHOW(hostfxr_get_runtime_delegate(context, COM_ACTIVATION, &function));
    SHOW(hostfxr_run_app(context));
    SHOW(hostfxr_close(context));
}

static void exec(void)
{
    find_hostfxr();
    const char *words[] = {"exec", "--runtimeconfig", in_folder("other.json"), "--depsfile", in_folder("other.deps.json"),
                           in_folder("Game.dll"), "last"};
    NEED(hostfxr_initialize_for_dotnet_command_line(6, words, &root, &context));
    SHOW(hostfxr_run_app(context));
}

static void properties(void)
{
    find_hostfxr();
    show_property(NULL, "Game.Mode");
    NEED(open_config("Game.runtimeconfig.json", &context));
    show_property(context, "Game.Mode");
    show_property(context, "Game.Lives");
    show_property(context, "Game.Absent");
    show_property(context, "APP_CONTEXT_BASE_DIRECTORY");
    SHOW(hostfxr_set_runtime_property_value(context, "Game.Mode", "from the engine"));
    SHOW(hostfxr_set_runtime_property_value(context, "Game.Lives", NULL));
    SHOW(hostfxr_set_runtime_property_value(context, "Game.Absent", NULL));
    SHOW(hostfxr_set_runtime_property_value(context, NULL, "value"));
    SHOW(hostfxr_set_runtime_property_value(NULL, "name", "value"));

    /* The default context finds the game only because of this. */
    const char *trusted, *names[64], *values[64];
    NEED(hostfxr_get_runtime_property_value(context, "TRUSTED_PLATFORM_ASSEMBLIES", &trusted));
    char *longer = malloc(strlen(trusted) + 2 * strlen(folder) + 64);
    sprintf(longer, "%s:%s:%s", trusted, in_folder("Game.dll"), in_folder("Part.dll"));
    NEED(hostfxr_set_runtime_property_value(context, "TRUSTED_PLATFORM_ASSEMBLIES", longer));

    size_t count = 0;
    SHOW(hostfxr_get_runtime_properties(context, NULL, names, values));
    SHOW(hostfxr_get_runtime_properties(context, &count, names, values));
    SHOW(hostfxr_get_runtime_properties(context, &count, NULL, NULL));
    NEED(hostfxr_get_runtime_properties(context, &count, names, values));
    for (size_t i = 0; i < count; i++)
        if (strncmp(names[i], "Game.", 5) == 0) printf("listed: %s = %s\n", names[i], values[i]);

    get_pointer *get;
    initializer *initialize;
    NEED(hostfxr_get_runtime_delegate(context, GET_POINTER, &get));
    SHOW(hostfxr_set_runtime_property_value(context, "Game.Mode", "too late"));
    NEED(get(ENTRY, "Initialize", UNMANAGED_CALLERS_ONLY, NULL, NULL, &initialize));
    play(initialize);
    NEED(hostfxr_close(context));
    show_property(NULL, "Game.Mode");
    show_property(context, "Game.Mode");
    SHOW(hostfxr_close(context));
}

static void *open_later(void *status)
{
    void *later;
    *(int *)status = open_config("Game.runtimeconfig.json", &later);
    return NULL;
}

static void later_contexts(void)
{
    find_hostfxr();
    void *later, *function;
    SHOW(hostfxr_get_runtime_delegate(NULL, GET_POINTER, &function));
    NEED(open_config("other.json", &context));
    NEED(hostfxr_close(context));
    NEED(open_config("Game.runtimeconfig.json", &context));
    pthread_t thread;
    int status;
    pthread_create(&thread, NULL, open_later, &status);
    take_loader();
    pthread_join(thread, NULL);
    show("opened meanwhile", status);

    SHOW(open_config("other.json", &later));
    show_property(later, "Game.Mode");
    show_property(later, "Game.Lives");
    SHOW(hostfxr_set_runtime_property_value(later, "name", "value"));
    SHOW(hostfxr_run_app(later));
    SHOW(hostfxr_get_runtime_delegate(NULL, GET_POINTER, &function));
    context = later;
    load_and_play(take_loader());
    SHOW(hostfxr_close(later));
    SHOW(open_config("future.json", &later));
    SHOW(open_config("patch.json", &later));
    SHOW(open_config("web.json", &later));
    SHOW(open_config("frameless.json", &later));
    SHOW(open_app("Game.dll", &later));
}

static void failures(void)
{
    find_hostfxr();
    printf("%d\n", hostfxr_set_error_writer(count_message) == NULL);
    printf("%d\n", hostfxr_set_error_writer(count_message) == count_message);
    EXPLAINED(hostfxr_close(NULL));
    EXPLAINED(hostfxr_run_app(NULL));
    EXPLAINED(hostfxr_initialize_for_runtime_config(NULL, NULL, &context));
    EXPLAINED(open_config("Game.runtimeconfig.json", NULL));
    EXPLAINED(hostfxr_initialize_for_dotnet_command_line(0, &folder, NULL, &context));
    EXPLAINED(open_config("absent.json", &context));
    EXPLAINED(open_config("damaged.json", &context));
    EXPLAINED(open_config("frameless.json", &context));
    EXPLAINED(open_config("future.json", &context));
    EXPLAINED(open_config("patch.json", &context));
    EXPLAINED(open_config("unknown.json", &context));
    SHOW(open_app("Absent.dll", &context));
    SHOW(open_app("other.json", &context));
    EXPLAINED(open_app("BadDeps.dll", &context));
    parameters nowhere = {sizeof nowhere, NULL, folder};
    EXPLAINED(hostfxr_initialize_for_runtime_config(in_folder("other.json"), &nowhere, &context));
    printf("%d\n", context == NULL);

    NEED(open_config("Game.runtimeconfig.json", &context));
    void *function;
    EXPLAINED(hostfxr_run_app(context));
    EXPLAINED(hostfxr_get_runtime_delegate(context, 99, &function));
    EXPLAINED(hostfxr_get_runtime_delegate(context, GET_POINTER, NULL));
    load_and_get_pointer *load = take_loader();
    const char *game = in_folder("Game.dll");
    SHOW(load(in_folder("Absent.dll"), ENTRY, "Initialize", UNMANAGED_CALLERS_ONLY, NULL, &function));
    SHOW(load(game, "Game.Absent, Game", "Initialize", UNMANAGED_CALLERS_ONLY, NULL, &function));
    SHOW(load(game, "Game.Entry, Absent", "Initialize", UNMANAGED_CALLERS_ONLY, NULL, &function));
    SHOW(load(game, ENTRY, "Absent", UNMANAGED_CALLERS_ONLY, NULL, &function));
    SHOW(load(game, ENTRY, "Measure", UNMANAGED_CALLERS_ONLY, NULL, &function));
    SHOW(load(game, ENTRY, "Measure", NULL, NULL, &function));
    SHOW(load(game, NULL, "Measure", NULL, NULL, &function));
    get_pointer *get;
    NEED(hostfxr_get_runtime_delegate(context, GET_POINTER, &get));
    SHOW(get(ENTRY, "Initialize", UNMANAGED_CALLERS_ONLY, NULL, NULL, &function));
}

static void delegates(void)
{
    find_hostfxr();
    NEED(open_config("Game.runtimeconfig.json", &context));
    int (*component)(void *, int), (*measure)(const char *), (*load)(const char *, void *, void *);
    NEED(take_loader()(in_folder("Game.dll"), ENTRY, "Component", NULL, NULL, &component));
    NEED(take_loader()(in_folder("Game.dll"), ENTRY, "Measure", "Game.Entry+Measurer, Game", NULL, &measure));
    printf("%d %d\n", component((int[]){20, 22}, 8), measure("café"));

    int (*load_bytes)(const void *, size_t, const void *, size_t, void *, void *);
    get_pointer *get;
    NEED(hostfxr_get_runtime_delegate(context, LOAD_ASSEMBLY, &load));
    NEED(hostfxr_get_runtime_delegate(context, LOAD_BYTES, &load_bytes));
    NEED(hostfxr_get_runtime_delegate(context, GET_POINTER, &get));
    static char bytes[1 << 16];
    size_t size = fread(bytes, 1, sizeof bytes, fopen(in_folder("Part.dll"), "rb"));
    SHOW(load_bytes(bytes, 100, NULL, 0, NULL, NULL));
    NEED(load_bytes(bytes, size, NULL, 0, NULL, NULL));
    NEED(load(in_folder("Game.dll"), NULL, NULL));
    initializer *initialize;
    NEED(get(ENTRY, "Initialize", UNMANAGED_CALLERS_ONLY, NULL, NULL, &initialize));
    play(initialize);
}

static void coreclr(void)
{
    find_coreclr();
    NEED(start_coreclr());
    SHOW(start_coreclr());
    int (*measure)(const char *);
    SHOW(coreclr_create_delegate(host, domain, "Absent", "Game.Entry", "Measure", &measure));
    SHOW(coreclr_create_delegate(host, domain, "Game", "Game.Absent", "Measure", &measure));
    SHOW(coreclr_create_delegate(host, domain, "Game", "Game.Entry", "Absent", &measure));
    SHOW(coreclr_create_delegate(host, domain, "Game", "Game.Entry", "Overloaded", &measure));
    SHOW(coreclr_create_delegate(host, domain, "Game", "Game.Entry", "Generic", &measure));
    SHOW(coreclr_create_delegate(host, domain, "Game", "Game.Entry", "Instance", &measure));
    SHOW(coreclr_create_delegate(host, domain, "Game", "Game.Entry", "Measure", NULL));
    SHOW(coreclr_create_delegate(host, domain, "Game", "Game.Derived", "Measure", &measure));
    NEED(coreclr_create_delegate(host, domain, "Game, Version=0.0.0.0", "Game.Entry", "Measure", &measure));
    printf("%d\n", measure("café"));
    unsigned result;
    int latched;
    SHOW(coreclr_execute_assembly(host, domain, 1, (const char *[]){"only"}, in_folder("Game.dll"), &result));
    SHOW(coreclr_shutdown_2(host, domain, &latched));
    printf("%u %d\n", result, latched);
}

static void end_by(const char *method)
{
    find_hostfxr();
    NEED(open_config("Game.runtimeconfig.json", &context));
    void (*end)(void);
    NEED(take_loader()(in_folder("Game.dll"), ENTRY, method, UNMANAGED_CALLERS_ONLY, NULL, &end));
    end();
    puts("the engine goes on");
}

static void exits(void) { end_by("Exit"); }
static void throws(void) { end_by("Throw"); }

int main(int count, char **words)
{
#define SEQUENCE(name) {#name, name}
    static const struct { const char *name; void (*run)(void); } sequences[] = {
        SEQUENCE(godot_editor), SEQUENCE(godot_export), SEQUENCE(godot_coreclr), SEQUENCE(unreal_sharp), SEQUENCE(coral),
        SEQUENCE(flax), SEQUENCE(app), SEQUENCE(exec), SEQUENCE(properties), SEQUENCE(later_contexts), SEQUENCE(failures),
        SEQUENCE(delegates), SEQUENCE(coreclr), SEQUENCE(exits), SEQUENCE(throws),
    };
    setvbuf(stdout, NULL, _IONBF, 0);
    if (count < 4 || !(library = dlopen(words[1], RTLD_NOW))) return puts(count < 4 ? "too few arguments" : dlerror());
    folder = words[3];
    root.dotnet_root = words[4];
    for (size_t i = 0; i < sizeof sequences / sizeof *sequences; i++)
        if (strcmp(words[2], sequences[i].name) == 0) return sequences[i].run(), 0;
    return puts("no such sequence");
}
