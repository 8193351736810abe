#include "frameworks.h"

#include "app/framework.h"
#include "base/file.h"
#include "base/system.h"
#include "bundle.h"
#include "cli.h"

#include <string.h>
#include <strings.h>

/* Leaves the request as it is if the text is NULL or empty. */
static bool read_policy(const char *source, const char *text, api_version_request *request)
{
    static const struct {
        const char *name;
        api_roll_forward policy;
    } policies[] = {
        {"Disable", API_ROLL_NEVER},     {"LatestPatch", API_ROLL_PATCH}, {"Minor", API_ROLL_MINOR},
        {"LatestMinor", API_ROLL_MINOR}, {"Major", API_ROLL_MAJOR},       {"LatestMajor", API_ROLL_MAJOR},
    };
    if (!text || !*text) return true;
    for (size_t i = 0; i < BASE_COUNT(policies); i++) {
        if (strcasecmp(text, policies[i].name) != 0) continue;
        request->roll_forward = policies[i].policy;
        return true;
    }
    return !cli_fail(
        "%s: '%s' is no way to roll forward. Choose Disable, LatestPatch, Minor, LatestMinor, Major or "
        "LatestMajor.",
        source, text);
}

/* What rollForward has replaced: 0, 1 or 2. */
static void read_older_policy(const char *text, api_version_request *request)
{
    if (text && *text >= '0' && *text <= '2')
        request->roll_forward = (api_roll_forward)(API_ROLL_PATCH + *text - '0');
}

static bool read_rules(const cli_frameworks *self, json_object *holder, api_version_request *request)
{
    json_object *applies_patches = cli_json_member(holder, "applyPatches", json_type_boolean);
    if (applies_patches) request->prefers_earliest_patch = !json_object_get_boolean(applies_patches);
    read_older_policy(
        json_object_get_string(cli_json_member(holder, "rollForwardOnNoCandidateFx", json_type_int)),
        request);
    return read_policy(self->config_path, cli_json_string(holder, "rollForward"), request);
}

/* Later sources win, in .NET's order. Graft has no earlier .NET to offer, so unless the app says otherwise it
 * rolls forward across major versions, where `dotnet` would not. */
static bool read_request(const cli_frameworks *self, json_object *reference, api_version_request *request)
{
    const char *name = cli_json_string(reference, "name"), *version = cli_json_string(reference, "version");
    const char *previews = base_environment_get("DOTNET_ROLL_FORWARD_TO_PRERELEASE");
    *request = (api_version_request){.roll_forward = API_ROLL_MAJOR,
                                     .ranks_previews_as_releases = previews && strcmp(previews, "1") == 0};
    if (!*version || self->is_published) return true;
    if (!api_version_parse(version, &request->least))
        return !cli_fail("%s asks for %s '%s', which is not a version", self->config_path, name, version);
    read_older_policy(base_environment_get("DOTNET_ROLL_FORWARD_ON_NO_CANDIDATE_FX"), request);
    if (!read_rules(self, self->options, request) || !read_rules(self, reference, request) ||
        !read_policy("DOTNET_ROLL_FORWARD", base_environment_get("DOTNET_ROLL_FORWARD"), request))
        return false;

    const unsigned major = API_FRAMEWORK_MAJOR_VERSION;
    if (request->least.major > major || (request->least.major == major && request->least.minor))
        return !cli_fail("%s asks for %s %s, but Graft runs .NET %u.0. Build the app for net%u.0.",
                         self->config_path, name, version, major, major);
    if (request->least.major < major && request->roll_forward != API_ROLL_MAJOR)
        return !cli_fail(
            "%s asks for %s %s and may not roll forward to .NET %u, which Graft runs. Build the app for "
            "net%u.0, or set DOTNET_ROLL_FORWARD=Major.",
            self->config_path, name, version, major, major);
    return true;
}

static bool is_core(json_object *reference)
{
    const char *name = cli_json_string(reference, "name");
    return !*name || strcmp(name, API_CORE_FRAMEWORK) == 0;
}

/* One "framework", and then a list of "frameworks". Either may be missing, which gives NULL. */
static json_object *reference_at(const cli_frameworks *self, size_t index)
{
    if (index == 0) return cli_json_member(self->options, "framework", json_type_object);
    return json_object_array_get_idx(cli_json_member(self->options, "frameworks", json_type_array),
                                     index - 1);
}

bool cli_frameworks_choose(cli_frameworks *self, const char *named, const char *app_directory)
{
    self->is_published =
        base_file_exists(base_arena_printf(self->arena, "%s/" CLI_BUNDLE_MANIFEST, app_directory)) &&
        (!named || base_paths_are_one_file(named, app_directory));
    json_object *list = cli_json_member(self->options, "frameworks", json_type_array), *core = NULL;
    size_t count = 1 + (list ? json_object_array_length(list) : 0);
    for (size_t i = 0; i < count && !core; i++)
        if (is_core(reference_at(self, i))) core = reference_at(self, i);

    api_version_request request;
    base_error error;
    if (!read_request(self, core, &request)) return false;
    char *directory = api_find_framework(named, app_directory, &request, &error);
    if (!directory && core) base_error_add_context(&error, "%s", self->config_path);
    if (!directory) return !cli_fail("%s", error.message);
    self->core = cli_keep(self->arena, directory);

    for (size_t i = 0; i < count; i++) {
        json_object *reference = reference_at(self, i);
        if (is_core(reference)) continue;
        if (!read_request(self, reference, &request)) return false;
        directory =
            api_find_further_framework(self->core, cli_json_string(reference, "name"), &request, &error);
        if (!directory) return !cli_fail("%s: %s", self->config_path, error.message);
        BASE_PUSH(self->arena, self->further, cli_keep(self->arena, directory));
    }
    return true;
}
