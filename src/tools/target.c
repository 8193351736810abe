#include "tools/target.h"

#include "tools/report.h"

#include "app/framework.h"
#include "base/file.h"
#include "base/text.h"
#include "metadata/image.h"
#include "module/foreign.h"
#include "module/format.h"

#include <string.h>

static bool is_chosen;

/* ---- Choosing ---- */

static void choose(const base_target *target)
{
    base_target_choose(target);
    is_chosen = true;
}

bool tools_target_choose(const char *runtime_identifier)
{
    if (!runtime_identifier) return true;
    const base_target *target = base_target_find(runtime_identifier);
    if (target) {
        choose(target);
        return true;
    }
    base_text known = {0};
    for (size_t i = 0; (target = base_target_at(i)); i++)
        base_text_printf(&known, "%s%s",
                         !i                      ? ""
                         : base_target_at(i + 1) ? ", "
                                                 : " or ",
                         target->runtime_identifier);
    tools_fail("Graft does not run on %s: choose %s", runtime_identifier, base_text_string(&known));
    base_text_free(&known);
    return false;
}

void tools_target_choose_for_module(const char *path)
{
    const base_target *target = path && !is_chosen ? module_file_target(path) : NULL;
    if (target) choose(target);
}

/* NULL if it does not tell, as one that has been trimmed. */
static const base_target *target_of_framework(const char *directory)
{
    char *path = base_path_join(directory, APP_CORELIB_FILE);
    meta_image *image = path ? meta_open_file(path, NULL) : NULL;
    const base_target *target =
        image && image->is_ready_to_run ? base_target_find_image_machine(image->machine) : NULL;
    meta_close(image);
    base_free(path);
    return target;
}

bool tools_target_settle(const char *app_path, const char *framework_directory)
{
    char *beside = app_path && !framework_directory ? base_path_directory(app_path) : NULL;
    const char *place = beside ? beside : framework_directory;
    char *framework = place ? app_find_framework(place, NULL, NULL, NULL) : NULL;
    const base_target *own = framework ? target_of_framework(framework) : NULL,
                      *wanted = base_target_current();
    bool fits = !own || own == wanted || !is_chosen ||
                tools_fail("%s holds the class library of %s, not of %s", place, own->runtime_identifier,
                           wanted->runtime_identifier);
    if (own && fits) choose(own);
    base_free(framework);
    base_free(beside);
    return fits;
}

/* ---- Graft's files ---- */

const char *tools_target_program(base_arena *arena, const char *name)
{
    return base_arena_printf(arena, "%s%s", name, base_target_current()->program_suffix);
}

const char *tools_target_framework_module(base_arena *arena)
{
    const char *file = GRAFT_FRAMEWORK_MODULE_FILE;
    return base_arena_printf(arena, "%.*s%s", (int)(base_path_extension(file) - file), file,
                             base_target_current()->library_suffix);
}

bool tools_file_mentions(const char *path, const char *text, size_t size)
{
    base_mapping file;
    if (!base_file_map(path, &file, NULL)) return false;
    bool is_found = false;
    for (size_t at = 0; !is_found && at + size <= file.size; at++) {
        const uint8_t *start = memchr(file.bytes + at, *text, file.size - size + 1 - at);
        if (!start) break;
        at = (size_t)(start - file.bytes);
        is_found = memcmp(start, text, size) == 0;
    }
    base_file_unmap(&file);
    return is_found;
}

static bool is_graft_for(base_arena *arena, const char *tool, const base_target *target)
{
    const char *mark = base_arena_printf(arena, "%.*s %s", (int)strcspn(module_runtime_mark, " "),
                                         module_runtime_mark, target->runtime_identifier);
    return tools_file_mentions(tool, mark, strlen(mark) + 1);
}

/* Any other would pass over the modules that this tool writes. */
static bool check_tool(base_arena *arena, const char *tool, base_error *error)
{
    const base_target *wanted = base_target_current(), *other;
    if (is_graft_for(arena, tool, wanted)) return true;
    for (size_t i = 0; (other = base_target_at(i)); i++)
        if (is_graft_for(arena, tool, other))
            return base_fail(error, BASE_ERROR_BAD_IMAGE, "%s is Graft for %s, not for %s", tool,
                             other->runtime_identifier, wanted->runtime_identifier);
    return base_fail(error, BASE_ERROR_BAD_IMAGE,
                     "%s is not this version of Graft: build it for %s from the same sources as this tool",
                     tool, wanted->runtime_identifier);
}

/* A file that every build and installation of Graft for the target has among its companions. */
static const char *marked_file(base_arena *arena)
{
    const base_target *target = base_target_current();
    if (!target->only_embeds) return tools_target_program(arena, "graft");
    return base_arena_printf(arena, "%sgraft-host%s", target->library_prefix, target->library_suffix);
}

const char *tools_target_find_graft(base_arena *arena, const char *named, base_error *error)
{
    const char *identifier = base_target_current()->runtime_identifier;
    const char *own = base_scratch_keep(arena, base_executable_path());
    own = base_scratch_keep(arena, base_path_directory(own));
    /* The second is for the prefix of an installation, or for the folders of a NuGet package. */
    const char *const places[] = {
        named ? named : base_arena_printf(arena, "%s/%s", own, identifier),
        named ? base_arena_printf(arena, "%s/%s", named,
                                  base_target_current()->system == BASE_SYSTEM_WINDOWS ? "bin" : "lib/graft")
              : base_arena_printf(arena, "%s/../%s", own, identifier),
    };
    for (size_t i = 0; i < BASE_COUNT(places); i++) {
        const char *place = base_scratch_keep(arena, base_path_absolute(places[i]));
        const char *tool = base_arena_printf(arena, "%s/%s", place, marked_file(arena));
        if (base_file_exists(tool)) return check_tool(arena, tool, error) ? place : NULL;
    }
    base_fail(error, BASE_ERROR_FILE_NOT_FOUND,
              "there is no Graft for %s in %s. Build or unpack one, as shipping.md describes, and name its "
              "folder with --graft%s.",
              identifier, places[0], named ? "" : " or put it there");
    return NULL;
}

void tools_target_open_framework_module(base_arena *arena, const char *directory)
{
    const char *path = base_arena_printf(arena, "%s/%s", directory, tools_target_framework_module(arena));
    base_error error;
    if (base_file_exists(path) && !module_open(path, &error))
        tools_fail("warning: the framework will be interpreted: %s", error.message);
}
