/* From an assembly's name to the assembly, in .NET's order. binder_events.c has the calls to managed code. */
#include "vm/loader/binder.h"

#include "base/memory.h"
#include "base/target.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/loader/framework.h"
#include "vm/loader/loader.h"
#include "vm/loader/replacement.h"
#include "vm/loader/supplied.h"
#include "vm/threads/thread.h"

#include <string.h>
#include <strings.h>

#define CORELIB_NAME "System.Private.CoreLib"
#define SATELLITE_SUFFIX ".resources"

/* An assembly of another context that a name was bound to. A context's answer for a name and version
 * never changes. */
typedef struct vm_binding {
    struct vm_binding *next;
    vm_assembly *assembly;
    int32_t version[4]; /* What was asked for. A Load override or an event may answer with an older one. */
    char name[];
} vm_binding;

typedef struct location {
    struct location *next;
    char path[];
} location;

typedef struct bind_request {
    const vm_assembly_name *name;
    vm_assembly *requester;
    vm_assembly *found;
    bool saw_older; /* An assembly of that name was passed over for its version. */
    base_error *error;
} bind_request;

static char *framework_directory;
static vm_assembly *corelib;
static location *directories;
static location *files;
static location *further_frameworks;

const char *vm_framework_directory(void)
{
    return framework_directory;
}

vm_assembly *vm_corelib(void)
{
    return corelib;
}

bool vm_binder_start(const char *directory, base_error *error)
{
    base_free(framework_directory);
    framework_directory = base_path_absolute(directory);
    char *path = framework_directory ? base_path_join(framework_directory, CORELIB_NAME ".dll") : NULL;
    if (!path) return base_fail_out_of_memory(error);
    meta_image *image = vm_supplied_open(path, error);
    bool ok = image && vm_corelib_check_version(image, error);
    if (ok) {
        corelib = vm_assembly_adopt(vm_context_default(), image, path, (meta_blob){0}, error);
    } else if (image) {
        meta_close(image);
    }
    base_free(path);
    return ok && corelib;
}

static bool add_location(location **list, const char *path, base_error *error)
{
    char *absolute = base_path_absolute(path);
    if (!absolute) return base_fail_out_of_memory(error);
    size_t size = strlen(absolute) + 1;
    location *added = vm_allocate(vm_context_default(), sizeof *added + size, error);
    if (added) memcpy(added->path, absolute, size);
    base_free(absolute);
    if (!added) return false;
    for (location *last; (last = vm_publish((void *)list, added)) != added;)
        list = &last->next;
    return true;
}

bool vm_binder_add_directory(const char *directory, base_error *error)
{
    return add_location(&directories, directory, error);
}

bool vm_binder_add_file(const char *path, base_error *error)
{
    return add_location(&files, path, error);
}

bool vm_binder_add_framework(const char *directory, base_error *error)
{
    return add_location(&further_frameworks, directory, error);
}

void vm_binder_list_frameworks(base_directory_visitor *visit, void *context)
{
    for (location *further = BASE_LOAD_ACQUIRE(&further_frameworks); further;
         further = BASE_LOAD_ACQUIRE(&further->next))
        if (!visit(further->path, context)) return;
    visit(framework_directory, context);
}

/* ---- Versions ---- */

static bool is_at_least(const int32_t *version, const vm_assembly_name *wanted)
{
    for (size_t i = 0; i < BASE_COUNT(wanted->version) && wanted->version[i] >= 0; i++) {
        if (version[i] != wanted->version[i]) return version[i] > wanted->version[i];
    }
    return true;
}

static bool is_recent_enough(bind_request *request, const meta_image *image)
{
    vm_assembly_name own = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN);
    if (is_at_least(own.version, request->name)) return true;
    request->saw_older = true;
    return false;
}

/* ---- Files ---- */

static bool has_culture(const vm_assembly_name *name)
{
    return name->culture && *name->culture;
}

static bool names_file(const char *file, const char *assembly_name)
{
    size_t length = strlen(assembly_name);
    return strncasecmp(file, assembly_name, length) == 0 && strcasecmp(file + length, ".dll") == 0;
}

typedef struct file_search {
    const char *assembly_name;
    base_text *path; /* The directory, to which the file's name is added. */
} file_search;

static bool try_file_name(const char *file, void *argument)
{
    const file_search *search = argument;
    if (!names_file(file, search->assembly_name)) return true;
    base_text_append(search->path, file);
    return false;
}

/* Opens DIRECTORY/[CULTURE/]NAME.dll, or leaves *image NULL if there is none. Listing a directory is slow,
 * so a name in other letter case is looked for only on request. */
static bool open_in(const bind_request *request, const char *directory, bool any_case, meta_image **image)
{
    const vm_assembly_name *name = request->name;
    base_text path = {0};
    base_text_printf(&path, "%s/", directory);
    if (has_culture(name)) base_text_printf(&path, "%s/", name->culture);
    size_t folder_length = path.length;
    if (any_case) {
        char *folder = base_copy_string(base_text_string(&path));
        if (folder) base_directory_list(folder, try_file_name, &(file_search){name->name, &path}, NULL);
        base_free(folder);
    }
    if (path.length == folder_length) base_text_printf(&path, "%s.dll", name->name);
    bool ok = !path.failed || base_fail_out_of_memory(request->error);
    if (ok && any_case) vm_supplied_respell(path.data);
    if (ok && (vm_supplied_has(path.data) || base_file_exists(vm_replacement_for(path.data)))) {
        *image = vm_assembly_open(path.data, request->error);
        ok = *image != NULL;
    }
    base_text_free(&path);
    return ok;
}

static bool open_in_application(const bind_request *request, bool any_case, meta_image **image)
{
    for (location *file = BASE_LOAD_ACQUIRE(&files); file; file = BASE_LOAD_ACQUIRE(&file->next)) {
        if (has_culture(request->name) || !names_file(base_path_name(file->path), request->name->name))
            continue;
        *image = vm_assembly_open(file->path, request->error);
        return *image != NULL;
    }
    for (location *directory = BASE_LOAD_ACQUIRE(&directories); directory && !*image;
         directory = BASE_LOAD_ACQUIRE(&directory->next)) {
        /* A self-contained app shares the framework's folder, so a file there is the framework's, not the
         * app's copy. */
        if (strcmp(directory->path, framework_directory) == 0 && vm_name_is_framework(request->name->name))
            continue;
        if (!open_in(request, directory->path, any_case, image)) return false;
    }
    return true;
}

typedef struct newest_search {
    const bind_request *request;
    bool any_case;
    meta_image *image;
    bool failed;
} newest_search;

static bool try_framework(const char *directory, void *argument)
{
    newest_search *search = argument;
    if (search->image && directory == framework_directory &&
        !vm_name_is_framework(search->request->name->name))
        return true;
    meta_image *shared = NULL;
    search->failed = !open_in(search->request, directory, search->any_case, &shared);
    if (shared && search->image && vm_image_is_newer(search->image, shared)) {
        meta_close(shared);
    } else if (shared) {
        meta_close(search->image);
        search->image = shared;
    }
    return !search->failed;
}

/* An app's own copy of a framework assembly is used only if it is newer than the framework's. */
static bool open_newest(const bind_request *request, bool any_case, meta_image **image)
{
    newest_search search = {.request = request, .any_case = any_case};
    if (!open_in_application(request, any_case, &search.image)) return false;
    vm_binder_list_frameworks(try_framework, &search);
    if (search.failed) meta_close(search.image);
    *image = search.failed ? NULL : search.image;
    return !search.failed;
}

/* Takes over the image, which may be NULL, and loads it if it is what was asked for. */
static bool consider(bind_request *request, vm_context *context, meta_image *image)
{
    if (!image) return true;
    vm_assembly_name own = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN);
    if (!vm_assembly_name_equal(&own, request->name) || !is_recent_enough(request, image)) {
        meta_close(image);
        return true;
    }
    request->found =
        vm_assembly_adopt(context, image, vm_replaced_by(image->name), (meta_blob){0}, request->error);
    return request->found != NULL;
}

/* A name comes from a DLL, and must not lead out of the directory. */
static bool is_file_name(const vm_assembly_name *name)
{
    return !strpbrk(name->name, "/\\") && !(has_culture(name) && strpbrk(name->culture, "/\\."));
}

static bool probe_default(bind_request *request)
{
    meta_image *image = NULL;
    if (!is_file_name(request->name)) return true;
    if (!open_newest(request, false, &image)) return false;
    if (!image && !open_newest(request, true, &image)) return false;
    return consider(request, vm_context_default(), image);
}

/* X.resources is in its culture's folder beside X. */
static bool probe_satellite(bind_request *request, vm_context *context)
{
    const char *name = request->name->name;
    const char *suffix = strrchr(name, '.');
    if (!has_culture(request->name) || !is_file_name(request->name) || !suffix ||
        strcasecmp(suffix, SATELLITE_SUFFIX) != 0)
        return true;
    base_text main_name = {0};
    base_text_append_bytes(&main_name, name, (size_t)(suffix - name));
    vm_assembly *main_assembly =
        vm_context_find_assembly(context, &(vm_assembly_name){.name = base_text_string(&main_name)});
    base_text_free(&main_name);
    if (!main_assembly) return true;
    const meta_image *main_image = main_assembly->module->image;
    const char *path = vm_image_is_supplied(main_image) ? main_image->name : main_assembly->path;
    if (!path) return true;

    char *directory = base_path_directory(path);
    if (!directory) return base_fail_out_of_memory(request->error);
    meta_image *image = NULL;
    bool ok = open_in(request, directory, true, &image);
    base_free(directory);
    return ok && consider(request, context, image);
}

/* ---- The order of binding ---- */

/* The oldest binding that satisfies the request. The list has the newest first. */
static vm_assembly *find_binding(const vm_binding *binding, const vm_assembly_name *name)
{
    vm_assembly *found = NULL;
    for (; binding; binding = binding->next) {
        if (strcasecmp(binding->name, name->name) != 0) continue;
        vm_assembly_name bound = vm_assembly_name_at(binding->assembly->module->image, META_ASSEMBLY_TOKEN);
        bound.name = binding->name;
        if (vm_assembly_name_equal(&bound, name) &&
            (is_at_least(bound.version, name) || is_at_least(binding->version, name)))
            found = binding->assembly;
    }
    return found;
}

static void find_known(bind_request *request, vm_context *context)
{
    vm_assembly *own = vm_context_find_assembly(context, request->name);
    request->found = own && is_recent_enough(request, own->module->image)
                         ? own
                         : find_binding(BASE_LOAD_ACQUIRE(&context->bindings), request->name);
}

bool vm_fail_to_load(base_error *error, base_error_kind kind, const char *name, const char *reason, ...)
{
    if (!error) return false;
    va_list arguments;
    va_start(arguments, reason);
    base_fail_list(error, kind, reason, arguments);
    va_end(arguments);
    base_fail(error, kind, VM_LOAD_FAILURE "%s'. %s", name, error->message);
    base_error_mark_file_name(error, strlen(VM_LOAD_FAILURE), strlen(name));
    return false;
}

static bool depend_on_found(const bind_request *request, vm_context *context)
{
    vm_context *other = request->found->context;
    if (context->collectible || !other->collectible) return vm_context_depend(context, other, request->error);
    return vm_fail_to_load(request->error, BASE_ERROR_FILE_LOAD, vm_assembly_display_name(request->name).text,
                           "A non-collectible assembly may not reference a collectible assembly.");
}

static bool remember(bind_request *request, vm_context *context)
{
    vm_assembly *assembly = request->found;
    if (assembly->context == context) return true;
    if (!depend_on_found(request, context)) return false;
    size_t size = strlen(request->name->name) + 1;
    vm_binding *binding = vm_allocate(context, sizeof *binding + size, request->error);
    if (!binding) return false;
    memcpy(binding->name, request->name->name, size);
    memcpy(binding->version, request->name->version, sizeof binding->version);
    binding->assembly = assembly;
    while (!BASE_COMPARE_EXCHANGE(&context->bindings, &binding->next, binding)) {
        vm_assembly *earlier = find_binding(binding->next, request->name);
        if (earlier) {
            request->found = earlier;
            break;
        }
    }
    return true;
}

/* Files are of no use if the context has an assembly of that name, even one that is too old. */
static bool find_or_probe_default(bind_request *request)
{
    bool is_taken = vm_context_find_assembly(vm_context_default(), request->name) != NULL;
    find_known(request, vm_context_default());
    return request->found || is_taken || probe_default(request);
}

static bool ask_host(bind_request *request)
{
    if (!vm_hooks.resolve_assembly) return true;
    base_error error = {0};
    request->found = vm_hooks.resolve_assembly(vm_context_default(), request->name, &error);
    if (request->found || error.kind == BASE_ERROR_NONE) return true;
    if (request->error) *request->error = error;
    return false;
}

/* Each place is tried only while nothing is found; false is an error. */
static bool search_context(bind_request *request, vm_context *context)
{
    const vm_assembly_name *name = request->name;
    vm_context *fallback = vm_context_default();
    if (context == fallback) {
        if (!find_or_probe_default(request)) return false;
    } else {
        if (!vm_ask_load_override(context, name, &request->found, request->error)) return false;
        if (!request->found && !search_context(request, fallback)) return false;
    }
    if (!request->found && !probe_satellite(request, context)) return false;
    if (!request->found && context == fallback && !ask_host(request)) return false;
    return request->found || vm_ask_resolving_event(context, name, &request->found, request->error);
}

static const char *explain_absence(const bind_request *request)
{
    if (request->saw_older) return " Only an older version was found.";
    return vm_name_is_framework(request->name->name) && !has_culture(request->name)
               ? " This part of .NET did not ship with the app: name it with --keep."
               : "";
}

static BASE_COLD void fail_not_found(const bind_request *request)
{
    const vm_assembly *requester = request->requester;
    vm_fail_to_load(request->error, BASE_ERROR_FILE_NOT_FOUND, vm_assembly_display_name(request->name).text,
                    "The system cannot find the file specified.%s%s%s%s", explain_absence(request),
                    requester ? " It is needed by '" : "", requester ? requester->name : "",
                    requester ? "'." : "");
}

vm_assembly *vm_assembly_bind(vm_context *context, const vm_assembly_name *name, vm_assembly *requester,
                              base_error *error)
{
    if (strcasecmp(name->name, CORELIB_NAME) == 0) return corelib;
    context = vm_context_binder(context);
    bind_request request = {.name = name, .requester = requester, .error = error};
    find_known(&request, context);
    if (request.found) return request.found;

    const vm_thread *thread = vm_thread_current();
    /* Where no code has ever run, there is no handler to ask. */
    if (thread && thread->forbids_managed_code && !base_target_is_foreign()) {
        base_fail(error, BASE_ERROR_NOT_SUPPORTED, "Binding '%s' may run managed code.", name->name);
        return NULL;
    }
    if (!search_context(&request, context)) return NULL;
    if (request.found) return remember(&request, context) ? request.found : NULL;

    /* As in .NET, this last resort is asked again each time. */
    if (!vm_ask_domain_event(name, requester, &request.found, error)) return NULL;
    if (!request.found) fail_not_found(&request);
    return request.found && (!requester || depend_on_found(&request, requester->context)) ? request.found
                                                                                          : NULL;
}

/* ---- Files that a program loads ---- */

/* As in .NET, a plug-in's copy of one of the app's libraries stands for the app's. But while that is not
 * loaded, a file of the same version or a higher one is an update, and takes its place. */
static bool app_keeps_its_own(const meta_image *own, const meta_image *offered, const vm_assembly_name *name)
{
    const vm_assembly *earlier = vm_context_find_assembly(vm_context_default(), name);
    if (!earlier) return vm_image_compare_versions(own, offered) > 0;
    bool is_own = earlier->path ? strcmp(earlier->path, vm_replaced_by(own->name)) == 0
                                : vm_image_is_supplied(earlier->module->image);
    return is_own && vm_image_compare_versions(earlier->module->image, offered) >= 0;
}

bool vm_binder_keeps_its_own(const meta_image *offered)
{
    vm_assembly_name name = vm_assembly_name_at(offered, META_ASSEMBLY_TOKEN);
    meta_image *own = NULL;
    if (!is_file_name(&name) || !open_newest(&(bind_request){.name = &name}, false, &own) || !own)
        return false;
    vm_assembly_name own_name = vm_assembly_name_at(own, META_ASSEMBLY_TOKEN);
    bool keeps = vm_assembly_name_equal(&own_name, &name) &&
                 (vm_image_is_framework(own) || app_keeps_its_own(own, offered, &name));
    meta_close(own);
    return keeps;
}

vm_assembly *vm_binder_bind_own(const meta_image *offered, base_error *error)
{
    vm_assembly_name name = vm_assembly_name_at(offered, META_ASSEMBLY_TOKEN);
    vm_assembly_name any_version = {.name = name.name, .culture = name.culture, .version = {-1, -1, -1, -1}};
    vm_assembly *assembly = vm_assembly_bind(vm_context_default(), &any_version, NULL, error);
    if (assembly == corelib) return vm_refuse_second_corelib(error);
    if (!assembly || vm_image_compare_versions(assembly->module->image, offered) >= 0) return assembly;
    vm_fail_to_load(error, BASE_ERROR_FILE_LOAD, vm_assembly_display_name(&name).text,
                    "The framework has an older version of it.");
    return NULL;
}
