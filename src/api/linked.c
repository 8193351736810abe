/* An app that is linked into the program, and the files that the host reads for Graft. */
#include "api/api.h"

#include "interop/linked.h"
#include "tier/tier.h"
#include "vm/loader/supplied.h"

#include <string.h>
#include <strings.h>

_Static_assert(sizeof(graft_linked_function) == sizeof(interop_linked_function) &&
                   offsetof(graft_linked_function, name) == offsetof(interop_linked_function, name),
               "graft_linked_function mirrors interop_linked_function");

static const graft_linked_app no_app = {.size = sizeof no_app, .opens_libraries = true};
static const graft_linked_app *app = &no_app;
static bool (*read_file)(void *user_data, const char *name, graft_bytes *bytes);
static void *user_data;

const graft_linked_app *api_linked_app(void)
{
    return app;
}

static bool find_linked(const char *name, graft_bytes *bytes)
{
    for (size_t i = 0; i < app->file_count; i++) {
        if (strcmp(app->files[i].name, name) != 0) continue;
        *bytes = app->files[i].bytes;
        return true;
    }
    return false;
}

static bool supply(const char *name, const void **data, size_t *size)
{
    bool (*read)(void *, const char *, graft_bytes *) = BASE_LOAD_ACQUIRE(&read_file);
    graft_bytes bytes = {0};
    if (!(read && read(user_data, name, &bytes)) && !find_linked(name, &bytes)) return false;
    *data = bytes.data;
    *size = bytes.size;
    return true;
}

/* Only so can a name in other letter case lead to an update, which goes by the linked file's name. */
static void respell(char *name)
{
    for (size_t i = 0; i < app->file_count; i++)
        if (strcasecmp(app->files[i].name, name) == 0) memcpy(name, app->files[i].name, strlen(name) + 1);
}

static const vm_supplier supplier = {supply, respell};

static bool is_whole(const graft_linked_app *given)
{
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < given->file_count; i++)
        is_sound = given->files && given->files[i].name && given->files[i].bytes.data;
    for (size_t i = 0; is_sound && i < given->function_count; i++)
        is_sound = given->functions && given->functions[i].library && given->functions[i].name &&
                   given->functions[i].address;
    for (size_t i = 0; is_sound && i < given->module_count; i++)
        is_sound = given->modules && given->modules[i];
    for (size_t i = 0; is_sound && i < given->property_count; i++)
        is_sound = given->properties && given->properties[i].name && given->properties[i].value;
    return is_sound;
}

bool api_link(const graft_options *options, const char *base_directory, base_error *error)
{
    const graft_linked_app *given = options->linked_app ? options->linked_app : &no_app;
    if (given->size != sizeof *given)
        return base_fail(error, BASE_ERROR_ARGUMENT,
                         "The linked app's size is not that of Graft %s: write it again with 'graft link'",
                         graft_version());
    if (!is_whole(given))
        return base_fail(error, BASE_ERROR_ARGUMENT, "The linked app has NULL in one of its lists");
    app = given;
    tier_forbid_machine_code(app->opens_libraries ? NULL : "the app was linked for a system that forbids it");
    read_file = options->on_read_file;
    user_data = options->user_data;
    interop_linked_set((const interop_linked_function *)app->functions, app->function_count,
                       !app->opens_libraries);
    return vm_supplied_set(read_file || app->file_count ? &supplier : NULL, base_directory, error);
}

void api_stop_reading_files(void)
{
    BASE_STORE_RELEASE(&read_file, NULL);
}
