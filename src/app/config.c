#include "app/config.h"

#include "app/framework.h"
#include "base/file.h"
#include "base/json.h"
#include "base/scratch.h"
#include "base/system.h"
#include "base/target.h"
#include "vm/loader/replacement.h"

#include <string.h>
#include <strings.h>

#define HOOKS_PROPERTY "STARTUP_HOOKS"

typedef struct config_reader {
    app_config *config;
    const char *path;
    const char *framework_directory;
    json_object *options; /* The file's runtimeOptions, or NULL. */
    bool is_published;    /* The app brings the frameworks that were chosen when it was published. */
} config_reader;

/* ---- Frameworks ---- */

/* Leaves the request as it is if the text is NULL or empty. */
static bool read_policy(const char *source, const char *text, app_version_request *request, base_error *error)
{
    static const struct {
        const char *name;
        app_roll_forward policy;
    } policies[] = {
        {"Disable", APP_ROLL_NEVER},     {"LatestPatch", APP_ROLL_PATCH}, {"Minor", APP_ROLL_MINOR},
        {"LatestMinor", APP_ROLL_MINOR}, {"Major", APP_ROLL_MAJOR},       {"LatestMajor", APP_ROLL_MAJOR},
    };
    if (!text || !*text) return true;
    for (size_t i = 0; i < BASE_COUNT(policies); i++) {
        if (strcasecmp(text, policies[i].name) != 0) continue;
        request->roll_forward = policies[i].policy;
        return true;
    }
    return base_fail(
        error, BASE_ERROR_ARGUMENT,
        "%s: '%s' is no way to roll forward. Choose Disable, LatestPatch, Minor, LatestMinor, Major or "
        "LatestMajor.",
        source, text);
}

/* What rollForward has replaced: 0, 1 or 2. */
static void read_older_policy(const char *text, app_version_request *request)
{
    if (text && *text >= '0' && *text <= '2')
        request->roll_forward = (app_roll_forward)(APP_ROLL_PATCH + *text - '0');
}

static bool read_rules(const config_reader *self, json_object *holder, app_version_request *request,
                       base_error *error)
{
    json_object *applies_patches = base_json_member(holder, "applyPatches", json_type_boolean);
    if (applies_patches) request->prefers_earliest_patch = !json_object_get_boolean(applies_patches);
    read_older_policy(
        json_object_get_string(base_json_member(holder, "rollForwardOnNoCandidateFx", json_type_int)),
        request);
    return read_policy(self->path, base_json_string(holder, "rollForward"), request, error);
}

/* Later sources win, in .NET's order. Graft has no earlier .NET to offer, so unless the app says otherwise it
 * rolls forward across major versions, where `dotnet` would not. */
static bool read_request(const config_reader *self, json_object *reference, app_version_request *request,
                         base_error *error)
{
    const char *name = base_json_string(reference, "name"), *version = base_json_string(reference, "version");
    const char *previews = base_environment_get("DOTNET_ROLL_FORWARD_TO_PRERELEASE");
    *request = (app_version_request){.roll_forward = APP_ROLL_MAJOR,
                                     .ranks_previews_as_releases = previews && strcmp(previews, "1") == 0};
    if (!*version || self->is_published) return true;
    if (!app_version_parse(version, &request->least))
        return base_fail(error, BASE_ERROR_ARGUMENT, "%s asks for %s '%s', which is not a version",
                         self->path, name, version);
    read_older_policy(base_environment_get("DOTNET_ROLL_FORWARD_ON_NO_CANDIDATE_FX"), request);
    if (!read_rules(self, self->options, request, error) || !read_rules(self, reference, request, error) ||
        !read_policy("DOTNET_ROLL_FORWARD", base_environment_get("DOTNET_ROLL_FORWARD"), request, error))
        return false;

    const unsigned major = APP_FRAMEWORK_MAJOR_VERSION;
    if (request->least.major > major || (request->least.major == major && request->least.minor))
        return base_fail(error, BASE_ERROR_FILE_NOT_FOUND,
                         "%s asks for %s %s, but Graft runs .NET %u.0. Build the app for net%u.0.",
                         self->path, name, version, major, major);
    if (request->least.major < major && request->roll_forward != APP_ROLL_MAJOR)
        return base_fail(
            error, BASE_ERROR_FILE_NOT_FOUND,
            "%s asks for %s %s and may not roll forward to .NET %u, which Graft runs. Build the app for "
            "net%u.0, or set DOTNET_ROLL_FORWARD=Major.",
            self->path, name, version, major, major);
    return true;
}

static bool is_core(json_object *reference)
{
    const char *name = base_json_string(reference, "name");
    return !*name || strcmp(name, APP_CORE_FRAMEWORK) == 0;
}

/* One "framework", and then a list of "frameworks". Either may be missing, which gives NULL. */
static json_object *reference_at(const config_reader *self, size_t index)
{
    if (index == 0) return base_json_member(self->options, "framework", json_type_object);
    return json_object_array_get_idx(base_json_member(self->options, "frameworks", json_type_array),
                                     index - 1);
}

static bool choose_frameworks(config_reader *self, base_error *error)
{
    app_config *config = self->config;
    const char *named = self->framework_directory;
    const char *app_directory = base_scratch_keep(config->arena, base_path_directory(self->path));
    self->is_published =
        base_file_exists(base_arena_printf(config->arena, "%s/" APP_BUNDLE_MANIFEST, app_directory)) &&
        (!named || config->prefers_own_framework || base_paths_are_one_file(named, app_directory));
    json_object *list = base_json_member(self->options, "frameworks", json_type_array), *core = NULL;
    size_t count = 1 + (list ? json_object_array_length(list) : 0);
    for (size_t i = 0; i < count && !core; i++)
        if (is_core(reference_at(self, i))) core = reference_at(self, i);

    config->names_framework = reference_at(self, 0) || count > 1;
    /* A self-contained app and a published one bring their own. */
    if (config->prefers_own_framework && (self->is_published || app_folder_is_framework(app_directory)))
        named = app_directory;

    app_version_request request;
    if (!read_request(self, core, &request, error)) return false;
    char *directory = app_find_framework(named, app_directory, &request, error);
    if (!directory && core) base_error_add_context(error, "%s", self->path);
    if (!directory) return false;
    config->core_framework = base_scratch_keep(config->arena, directory);

    for (size_t i = 0; i < count; i++) {
        json_object *reference = reference_at(self, i);
        if (is_core(reference)) continue;
        if (!read_request(self, reference, &request, error)) return false;
        directory = app_find_further_framework(config->core_framework, base_json_string(reference, "name"),
                                               &request, error);
        if (!directory) return base_error_add_context(error, "%s", self->path);
        BASE_PUSH(config->arena, config->further_frameworks, base_scratch_keep(config->arena, directory));
    }
    return true;
}

/* ---- Properties ---- */

static void collect_properties(const config_reader *self)
{
    app_config *config = self->config;
    base_arena *arena = config->arena;
    json_object *settings = base_json_member(self->options, "configProperties", json_type_object);
    BASE_JSON_EACH(setting, settings) {
        const char *value = setting.val ? json_object_get_string(setting.val) : "null";
        BASE_PUSH(
            arena, config->properties,
            (app_property){base_arena_copy_string(arena, setting.key), base_arena_copy_string(arena, value)});
    }
    /* The environment's hooks run before the app's own. */
    const char *hooks = base_environment_get("DOTNET_STARTUP_HOOKS");
    const char *own = base_json_string(settings, HOOKS_PROPERTY);
    if (hooks && *hooks && !config->is_for_elsewhere)
        BASE_PUSH(
            arena, config->properties,
            (app_property){HOOKS_PROPERTY, *own ? base_arena_printf(arena, "%s%c%s", hooks,
                                                                    base_target_host()->list_separator, own)
                                                : hooks});
}

/* ---- The file ---- */

static bool take_config(json_object *root, void *context, base_error *error)
{
    config_reader *self = context;
    self->options = base_json_member(root, "runtimeOptions", json_type_object);
    collect_properties(self);
    return choose_frameworks(self, error);
}

const char *app_config_path(base_arena *arena, const char *assembly_path)
{
    int stem = (int)(base_path_extension(assembly_path) - assembly_path);
    return base_arena_printf(arena, "%.*s.runtimeconfig.json", stem, assembly_path);
}

bool app_config_read(app_config *config, const char *path, const char *framework_directory, base_error *error)
{
    config_reader reader = {.config = config, .path = path, .framework_directory = framework_directory};
    const char *file = vm_replacement_for(path);
    return base_file_exists(file) ? base_json_read(file, config->arena, take_config, &reader, error)
                                  : take_config(NULL, &reader, error);
}
