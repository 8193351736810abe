#include "tools/link_source.h"

#include "aot/aot.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define BANNER "/* Written by 'graft link'. */\n"
#define FILE_INFIX "_file_"

enum {
    BYTES_PER_LINE = 256,
    LONGEST_LABEL = 64,
};

#define TEXT(app, ...) base_arena_printf((app)->arena, __VA_ARGS__)

/* ---- The files' bytes ---- */

/* Names the array, and the C file that has it. The hash tells "A.B.dll" from "A_B.dll". */
static const char *label_of(const tools_linked_app *app, const tools_linked_file *file)
{
    return TEXT(app, "%s" FILE_INFIX "%s_%08" PRIx32, app->name,
                aot_identifier(app->arena, file->name, LONGEST_LABEL),
                (uint32_t)base_fingerprint_bytes(file->name, strlen(file->name)).low);
}

static bool is_octal_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '7';
}

/* A string, since compilers read one many times faster than a list of numbers. */
static void append_line(base_text *text, const uint8_t *bytes, size_t count)
{
    char line[4 * BYTES_PER_LINE], *next = line;
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = bytes[i];
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
            *next++ = (char)byte;
            continue;
        }
        bool is_padded = i + 1 < count && is_octal_digit(bytes[i + 1]);
        *next++ = '\\';
        if (is_padded || byte >> 6) *next++ = (char)('0' + (byte >> 6));
        if (is_padded || byte >> 3) *next++ = (char)('0' + (byte >> 3 & 7));
        *next++ = (char)('0' + (byte & 7));
    }
    base_text_append(text, "\n\"");
    base_text_append_bytes(text, line, (size_t)(next - line));
    base_text_append_char(text, '"');
}

static bool write_bytes(const char *path, const char *label, meta_blob bytes, base_error *error)
{
    base_text text = {0};
    base_text_printf(&text,
                     BANNER "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                            "extern const char graft_linked_%s[];\n"
                            "_Alignas(64) const char graft_linked_%s[] = \"\"",
                     label, label);
    for (size_t done = 0; done < bytes.size; done += BYTES_PER_LINE)
        append_line(&text, bytes.bytes + done, BASE_MIN(bytes.size - done, (size_t)BYTES_PER_LINE));
    base_text_append(&text, ";\n");
    return tools_save_if_changed(path, &text, error);
}

/* ---- The tables ---- */

static void append_files(base_text *text, const tools_linked_app *app, const char *const *labels)
{
    for (uint32_t i = 0; i < app->files.count; i++)
        base_text_printf(text, "extern const char graft_linked_%s[];\n", labels[i]);
    base_text_append(text, "\nstatic const graft_linked_file graft_app_files[] = {\n");
    for (uint32_t i = 0; i < app->files.count; i++) {
        base_text_append(text, "    {");
        base_text_append_c_string(text, app->files.items[i].name);
        base_text_printf(text, ", {graft_linked_%s, %" PRIu32 "}},\n", labels[i],
                         app->files.items[i].bytes.size);
    }
    base_text_append(text, "};\n\n");
}

/* Each is declared under another name, since the compiler may know the real one with another type. */
static void append_functions(base_text *text, const tools_linked_app *app)
{
    base_text_append(text, "#define TEXT(word) #word\n"
                           "#define SYMBOL(prefix, name) __asm__(TEXT(prefix) name)\n"
                           "#define FUNCTION(number, name) extern void function_##number(void) "
                           "SYMBOL(__USER_LABEL_PREFIX__, name);\n\n");
    for (uint32_t i = 0; i < app->functions.count; i++)
        base_text_printf(text, "FUNCTION(%" PRIu32 ", \"%s\")\n", i, app->functions.items[i].name);
    base_text_append(
        text, "\n/* If the linker lacks one, link its library, or give 'graft link' --omit and its name. */\n"
              "static const graft_linked_function graft_app_functions[] = {\n");
    for (uint32_t i = 0; i < app->functions.count; i++) {
        base_text_append(text, "    {");
        base_text_append_c_string(text, app->functions.items[i].library);
        base_text_printf(text, ", \"%s\", function_%" PRIu32 "},\n", app->functions.items[i].name, i);
    }
    base_text_append(text, "};\n\n");
}

static void append_modules(base_text *text, const tools_linked_app *app)
{
    for (uint32_t i = 0; i < app->modules.count; i++)
        base_text_printf(text, "extern const graft_module_image graft_native_%s;\n", app->modules.items[i]);
    base_text_append(text, "\nstatic const graft_module_image *const graft_app_modules[] = {\n");
    for (uint32_t i = 0; i < app->modules.count; i++)
        base_text_printf(text, "    &graft_native_%s,\n", app->modules.items[i]);
    base_text_append(text, "};\n\n");
}

static void append_properties(base_text *text, const tools_linked_app *app)
{
    base_text_append(text, "static const graft_property graft_app_properties[] = {\n");
    for (uint32_t i = 0; i < app->properties.count; i++) {
        base_text_append(text, "    {");
        base_text_append_c_string(text, app->properties.items[i].name);
        base_text_append(text, ", ");
        base_text_append_c_string(text, app->properties.items[i].value);
        base_text_append(text, "},\n");
    }
    base_text_append(text, "};\n\n");
}

/* C has no empty arrays. Their names have a prefix, or one could take the place of an imported function. */
static void append_member(base_text *text, const char *list, const char *count_name, uint32_t count)
{
    if (count)
        base_text_printf(text, "    .%s = graft_app_%s,\n    .%s = %" PRIu32 ",\n", list, list, count_name,
                         count);
}

static bool write_tables(const char *path, const tools_linked_app *app, const char *const *labels,
                         base_error *error)
{
    base_text text = {0};
    base_text_append(&text, BANNER "#include <graft.h>\n\n");
    if (app->files.count) append_files(&text, app, labels);
    if (app->functions.count) append_functions(&text, app);
    if (app->modules.count) append_modules(&text, app);
    if (app->properties.count) append_properties(&text, app);
    base_text_printf(&text,
                     "extern const graft_linked_app graft_linked_%s;\n"
                     "const graft_linked_app graft_linked_%s = {\n    .size = sizeof(graft_linked_app),\n",
                     app->name, app->name);
    append_member(&text, "files", "file_count", app->files.count);
    append_member(&text, "functions", "function_count", app->functions.count);
    append_member(&text, "modules", "module_count", app->modules.count);
    append_member(&text, "properties", "property_count", app->properties.count);
    base_text_printf(&text, "    .opens_libraries = %s,\n};\n", app->opens_libraries ? "true" : "false");
    return tools_save_if_changed(path, &text, error);
}

/* ---- The folder ---- */

typedef struct sweep {
    const tools_linked_app *app;
    const char *directory;
    const char *const *labels;
} sweep;

static bool remove_if_stale(const char *file, void *context)
{
    const sweep *self = context;
    if (!base_after_prefix(file, TEXT(self->app, "%s" FILE_INFIX, self->app->name))) return true;
    for (uint32_t i = 0; i < self->app->files.count; i++) {
        const char *rest = base_after_prefix(file, self->labels[i]);
        if (rest && strcmp(rest, ".c") == 0) return true;
    }
    const char *path = TEXT(self->app, "%s/%s", self->directory, file);
    base_mapping text;
    bool is_ours = base_file_map(path, &text, NULL) && text.size > strlen(BANNER) &&
                   memcmp(text.bytes, BANNER, strlen(BANNER)) == 0;
    base_file_unmap(&text);
    if (is_ours) base_file_remove(path);
    return true;
}

bool tools_link_write_source(const tools_linked_app *app, const char *directory, base_error *error)
{
    if (!base_directory_create(directory, error)) return false;
    BASE_VECTOR(const char *) labels = {0};
    for (uint32_t i = 0; i < app->files.count; i++) {
        const char *label = label_of(app, &app->files.items[i]);
        BASE_PUSH(app->arena, labels, label);
        if (!write_bytes(TEXT(app, "%s/%s.c", directory, label), label, app->files.items[i].bytes, error))
            return false;
    }
    return write_tables(TEXT(app, "%s/%s_linked.c", directory, app->name), app, labels.items, error) &&
           base_directory_list(directory, remove_if_stale, &(sweep){app, directory, labels.items}, error);
}
