/* graft pack: makes a signed update from a new build and the folder that shipped. */
#include "tools/against.h"
#include "tools/app.h"
#include "tools/contents.h"
#include "tools/keys.h"
#include "tools/report.h"
#include "tools/target.h"

#include "api/api.h"
#include "app/config.h"
#include "update/channel/delta.h"
#include "update/channel/writer.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_KEY_FILE = 4096
};

typedef struct packer {
    const tools_pack_options *options;
    base_arena *arena;
    tools_bundle folder; /* Made up, if `graft publish` did not write it. */
    bool is_published;
    channel_key secret, public;
    channel_recipient recipient;
    tools_contents contents;
    channel_file *files; /* One for each of the contents. */
    graft_runtime *runtime;
    graft_module *module; /* The one that shipped, or NULL. */

    channel_writer writer;
    base_text update;
} packer;

#define TEXT(self, ...) base_arena_printf((self)->arena, __VA_ARGS__)

/* ---- What shipped ---- */

static bool add_to_folder(const char *name, void *context)
{
    tools_bundle *folder = context;
    return BASE_PUSH(folder->arena, folder->files,
                     (tools_bundle_file){.name = base_arena_copy_string(folder->arena, name)});
}

static bool read_published(packer *self, base_error *error)
{
    const tools_pack_options *options = self->options;
    if (options->app || options->runtime.framework_directory || options->module)
        return tools_fail("%s was published, so --app, --framework and --aot are its own",
                          options->directory);
    if (!tools_bundle_read(&self->folder, error) || !tools_target_choose(self->folder.runtime_identifier))
        return false;
    if (strcmp(base_path_name(options->paths[0]), self->folder.app) != 0)
        return tools_fail("%s is a build of %s: name the new %s first", options->directory, self->folder.app,
                          self->folder.app);

    channel_key_text own = channel_key_print(CHANNEL_PUBLIC_LABEL, &self->public);
    for (uint32_t i = 0; i < self->folder.updates.keys.count; i++)
        if (strcmp(self->folder.updates.keys.items[i], own.text) == 0) return true;
    tools_fail("warning: %s does not trust %s, and will refuse this update", options->directory,
               options->key);
    return true;
}

static bool read_folder(packer *self, base_error *error)
{
    const tools_pack_options *options = self->options;
    tools_bundle *folder = &self->folder;
    *folder = (tools_bundle){.arena = self->arena, .directory = options->directory};
    if ((self->is_published = base_path_is_taken(tools_bundle_path(folder, APP_BUNDLE_MANIFEST)))) {
        if (!read_published(self, error)) return false;
    } else {
        tools_target_choose_for_module(options->module);
        folder->app = base_path_name(options->paths[0]);
        if (!base_directory_list(folder->directory, add_to_folder, folder, error)) return false;
        if (!tools_bundle_has(folder, folder->app))
            return tools_fail("%s has no %s: name the folder that shipped", folder->directory, folder->app);
    }
    self->recipient = (channel_recipient){.app = options->app ? options->app : tools_bundle_app_name(folder),
                                          .keys = &self->public,
                                          .key_count = 1};
    const char *fault = channel_name_fault(self->recipient.app);
    if (fault) return tools_fail("the app's name %s", fault);
    return channel_build_of(self->arena, folder->directory, &self->recipient.build, error);
}

/* ---- What has changed ---- */

static bool check_size(const char *path, base_error *error)
{
    base_file_status status;
    return !base_file_get_status(path, &status) || status.size <= CHANNEL_MAX_FILE_SIZE ||
           base_fail(error, BASE_ERROR_ARGUMENT, "%s is over the limit of %d MB", path,
                     CHANNEL_MAX_FILE_SIZE >> 20);
}

/* The caller unmaps both, also after a failure. */
static bool map_both(const packer *self, uint32_t index, base_mapping *content, base_mapping *shipped,
                     base_error *error)
{
    const char *source = self->contents.files.items[index].source;
    const char *path = tools_bundle_path(&self->folder, self->files[index].name);
    *content = *shipped = (base_mapping){0};
    return check_size(source, error) && base_file_map(source, content, error) &&
           (self->files[index].kind == CHANNEL_FILE_ADDED ||
            (check_size(path, error) && base_file_map(path, shipped, error)));
}

/* A PDB is looked for beside the DLL that was read, so it goes with that even if it has not changed. */
static bool follows_its_assembly(const packer *self, uint32_t index)
{
    const char *name = self->files[index].name;
    if (!channel_name_ends_with(name, ".pdb")) return false;
    const char *assembly = TEXT(self, "%.*s.dll", (int)(base_path_extension(name) - name), name);
    return channel_find_carried(&(channel_manifest){.files = self->files, .file_count = index}, assembly);
}

static bool compare_files(packer *self, base_error *error)
{
    uint64_t total = 0;
    self->files = BASE_NEW_ARRAY(self->arena, channel_file, self->contents.files.count);
    for (uint32_t i = 0; i < self->contents.files.count; i++) {
        channel_file *file = &self->files[i];
        file->name = self->contents.files.items[i].name;
        bool has_shipped = base_file_exists(tools_bundle_path(&self->folder, file->name));
        bool must_go = follows_its_assembly(self, i);
        file->kind = has_shipped ? CHANNEL_FILE_CHANGED : CHANNEL_FILE_ADDED;
        base_mapping content, shipped;
        bool is_mapped = map_both(self, i, &content, &shipped, error);
        if (is_mapped && has_shipped && !must_go && content.size == shipped.size &&
            (!content.size || memcmp(content.bytes, shipped.bytes, content.size) == 0))
            file->kind = CHANNEL_FILE_KEPT;
        else
            total += content.size;
        base_file_unmap(&content);
        base_file_unmap(&shipped);
        if (!is_mapped) return false;
    }
    return total <= CHANNEL_MAX_TOTAL_SIZE ||
           tools_fail("the changed files together are over the limit of %d MB", CHANNEL_MAX_TOTAL_SIZE >> 20);
}

/* Before any class of the update is loaded, since its layout follows the module's. */
static void open_module(packer *self)
{
    const char *path =
        self->folder.module ? tools_bundle_path(&self->folder, self->folder.module) : self->options->module;
    graft_error error;
    if (path && !(self->module = graft_module_open(self->runtime, path, &error)))
        tools_fail("warning: what stays native is not known: %s", error.message);
}

/* The runtime starts as a player's would, under the update's settings and with the Graft.Runtime.dll that
 * shipped, which may lack what this tool's has. */
static bool check(packer *self)
{
    BASE_VECTOR(char *) assemblies = {0};
    BASE_VECTOR(graft_replacement) settings = {0};
    for (uint32_t i = 0; i < self->contents.files.count; i++) {
        const tools_content *file = &self->contents.files.items[i];
        if (self->files[i].kind == CHANNEL_FILE_KEPT) continue;
        if (file->assembly) BASE_PUSH(self->arena, assemblies, (char *)file->source);
        if (channel_name_ends_with(file->name, ".json"))
            BASE_PUSH(self->arena, settings,
                      (graft_replacement){tools_bundle_path(&self->folder, file->name), file->source});
    }
    const char *shipped = tools_bundle_path(&self->folder, API_MANAGED_LIBRARY ".dll");
    char *own = base_file_exists(shipped) ? api_find_companion(API_MANAGED_LIBRARY ".dll") : NULL;
    if (own)
        BASE_PUSH(self->arena, settings, (graft_replacement){base_scratch_keep(self->arena, own), shipped});
    graft_error error;
    if (graft_files_replace(settings.items, settings.count, &error)) return tools_fail("%s", error.message);
    graft_options options = self->options->runtime;
    if (self->is_published) options.framework_directory = self->folder.directory;
    tools_app app;
    if (!tools_app_prepare(&app, tools_bundle_path(&self->folder, self->folder.app), options)) return false;
    self->runtime = app.runtime;
    open_module(self);
    return tools_check_update(&self->folder, self->runtime, (int)assemblies.count, assemblies.items) ||
           tools_fail("the update would not work in %s, so none was made", self->folder.directory);
}

/* ---- Writing ---- */

/* Each file is unpacked again, so that no update leaves here that a player could not install. */
static bool add_file(packer *self, uint32_t index, base_error *error)
{
    channel_file *file = &self->files[index];
    base_text *payload = &self->writer.payload;
    size_t start = payload->length;
    base_mapping content, shipped;
    bool is_added = map_both(self, index, &content, &shipped, error) &&
                    channel_writer_add(&self->writer, file, content, shipped, error) &&
                    (!payload->failed || base_fail_out_of_memory(error));
    if (is_added && file->kind != CHANNEL_FILE_KEPT) {
        uint8_t *unpacked = channel_unpack(file, (uint8_t *)payload->data + start, shipped, error);
        is_added = unpacked != NULL;
        base_free(unpacked);
    }
    base_file_unmap(&content);
    base_file_unmap(&shipped);
    return is_added;
}

static bool write_update(packer *self, base_error *error)
{
    for (uint32_t i = 0; i < self->contents.files.count; i++)
        if (!add_file(self, i, error)) return false;
    if (!channel_writer_finish(&self->writer, &self->recipient, self->options->version, &self->secret,
                               &self->update, error))
        return false;
    if (!channel_read_update(self->arena, &self->recipient, (uint8_t *)self->update.data, self->update.length,
                             &(channel_manifest){0}, error))
        return base_error_add_context(error, "the update would be refused");
    return base_file_write(self->options->output, self->update.data, self->update.length, error);
}

static bool file_starts_with(const char *path, const char *start)
{
    base_mapping file = {0};
    bool starts = base_file_map(path, &file, NULL) && file.size >= strlen(start) &&
                  memcmp(file.bytes, start, strlen(start)) == 0;
    base_file_unmap(&file);
    return starts;
}

/* What the output's place holds that cannot be made again, or NULL. */
static const char *find_precious(const packer *self)
{
    const char *output = self->options->output;
    base_file_status status;
    if (!base_file_exists(output) || !base_file_get_status(output, &status) || !status.size ||
        file_starts_with(output, CHANNEL_MAGIC))
        return NULL;
    channel_key key;
    if (status.size <= LONGEST_KEY_FILE &&
        (tools_key_read(CHANNEL_SECRET_LABEL, output, &key, &(base_error){0}) ||
         tools_key_read(CHANNEL_PUBLIC_LABEL, output, &key, &(base_error){0})))
        return "a key";
    char *file = base_path_resolve(output), *folder = base_path_resolve(self->folder.directory);
    const char *rest = file && folder ? base_after_prefix(file, folder) : NULL;
    bool has_shipped = rest && *rest == '/';
    base_free(file);
    base_free(folder);
    return has_shipped ? "a file that shipped" : NULL;
}

static bool check_output(const packer *self, base_error *error)
{
    const char *output = self->options->output;
    bool is_input = base_paths_are_one_file(output, self->options->key) ||
                    base_paths_are_one_file(output, tools_bundle_path(&self->folder, APP_BUNDLE_MANIFEST));
    for (uint32_t i = 0; i < self->contents.files.count; i++)
        is_input |= base_paths_are_one_file(output, self->contents.files.items[i].source);
    for (uint32_t i = 0; i < self->folder.files.count; i++)
        is_input |= base_paths_are_one_file(
            output, tools_bundle_path(&self->folder, self->folder.files.items[i].name));
    if (is_input) return tools_fail("-o would overwrite %s, which the update is made from", output);
    const char *precious = find_precious(self);
    if (precious) return tools_fail("-o would overwrite %s, which is %s", output, precious);
    return base_file_check_writable(output, error);
}

/* ---- Describing ---- */

static void describe_files(const packer *self)
{
    tools_print("%s: version %" PRIu64 " of %s, %zu bytes, for build %s\n", self->options->output,
                self->options->version, self->recipient.app, self->update.length,
                channel_build_print(self->recipient.build).text);
    uint32_t kept = 0;
    for (const channel_file *file = self->files; file < self->files + self->contents.files.count; file++) {
        if (file->kind == CHANNEL_FILE_KEPT)
            kept++;
        else
            tools_print("  %-7s %s: %u bytes, packed to %u\n",
                        file->kind == CHANNEL_FILE_ADDED ? "added" : "changed", file->name,
                        file->content.size, file->packed_size);
    }
    if (kept) tools_print("  %u %s as shipped\n", kept, kept == 1 ? "file stays" : "files stay");
}

static void describe_native(const packer *self)
{
    if (!self->folder.module && !self->options->module)
        tools_print(self->is_published ? "Nothing stays native: the app shipped with no native module.\n"
                                       : "To see what stays native, name the shipped module with --aot.\n");
    if (!self->module) return;

    /* A method of a DLL that is kept may have inlined one that changed. */
    size_t all_compiled = 0, all_usable = 0;
    for (uint32_t i = 0; i < self->folder.files.count; i++) {
        const char *name = self->folder.files.items[i].name;
        if (!channel_name_ends_with(name, ".dll") ||
            (strchr(name, '/') && !base_after_prefix(name, "runtimes/")))
            continue;
        name = base_path_name(name);
        const char *simple_name = TEXT(self, "%.*s", (int)(base_path_extension(name) - name), name);
        graft_assembly *assembly = graft_assembly_find(self->runtime, simple_name, NULL);
        size_t compiled, usable;
        if (!assembly || graft_module_survey(self->module, assembly, &compiled, &usable, NULL)) continue;
        all_compiled += compiled;
        all_usable += usable;
    }
    tools_print("%zu of %zu native methods stay native.\n", all_usable, all_compiled);
}

static void print_concern(tools_diff_concern concern)
{
    tools_print("  %s%s%s\n", concern.name, *concern.name ? ": " : "", concern.reason);
}

/* From the shipped build. A player who runs another update starts from that. */
static void describe_liveness(const packer *self)
{
    bool is_refused = false, is_whole = true;
    const channel_manifest manifest = {.files = self->files, .file_count = self->contents.files.count};
    for (uint32_t i = 0; i < self->contents.files.count; i++) {
        const channel_file *file = &self->files[i];
        const tools_content *content = &self->contents.files.items[i];
        if (file->kind != CHANNEL_FILE_KEPT && channel_name_needs_restart(file->name)) {
            print_concern((tools_diff_concern){file->name, "it takes a restart", true});
            is_refused = true;
        } else if (file->kind == CHANNEL_FILE_CHANGED && content->assembly &&
                   channel_has_namesake(&manifest, file->name)) {
            print_concern((tools_diff_concern){file->name, "another DLL has its name", true});
            is_refused = true;
        } else if (file->kind == CHANNEL_FILE_CHANGED && content->assembly) {
            tools_diff *diff = tools_diff_make(tools_bundle_path(&self->folder, file->name), content->source);
            if (diff) tools_diff_list_concerns(diff, print_concern);
            is_refused |= !diff || tools_diff_is_refused(diff);
            is_whole &= diff && tools_diff_is_live(diff);
            tools_diff_free(diff);
        }
    }
    tools_print("%s\n", is_refused ? "It cannot go in live, and takes effect at the next launch."
                        : is_whole
                            ? "It can go in live."
                            : "It can go in live, but some edits take effect only at the next launch.");
}

static bool pack(base_arena *arena, void *context, base_error *error)
{
    packer *self = context;
    const tools_pack_options *options = self->options;
    self->arena = arena;
    self->contents = (tools_contents){.arena = arena, .shipped = options->directory};
    if (!tools_key_read(CHANNEL_SECRET_LABEL, options->key, &self->secret, error)) return false;
    self->public = channel_key_public(&self->secret);
    if (!read_folder(self, error) ||
        !tools_contents_find(&self->contents, options->count, options->paths, error) ||
        !check_output(self, error) || !compare_files(self, error) || !check(self) ||
        !write_update(self, error))
        return false;
    describe_files(self);
    describe_native(self);
    describe_liveness(self);
    return true;
}

bool tools_pack(const tools_pack_options *options)
{
    packer self = {.options = options};
    bool is_packed = tools_with_scratch(pack, &self);
    channel_writer_free(&self.writer);
    base_text_free(&self.update);
    return is_packed;
}
