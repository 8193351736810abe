/* A tiny editor. It makes one of each Script in a DLL, shows their [Inspect] fields, and edits one. Then it
 * waits for the DLL to be rebuilt, and shows the same objects under the new code. */
#include <graft.h>

#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <threads.h>
#endif

enum {
    MOST_SCRIPTS = 64,
    FRAME_NANOSECONDS = 16000000,
};

static graft_error error;
static graft_assembly *game;
static graft_type *script_type, *inspect_type;
static graft_object *scene[MOST_SCRIPTS];
static size_t scene_size;

static void require(bool succeeded)
{
    if (succeeded) return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static graft_type *type_named(const char *name)
{
    graft_type *type = graft_type_find(game, name, &error);
    require(type);
    return type;
}

/* Releases the object. */
static void print(const char *before, graft_object *object)
{
    char *text = object ? graft_object_to_string(object, &error) : NULL;
    printf("%s%s", before, text ? text : "null");
    graft_free(text);
    graft_object_release(object);
}

/* ---- The scene ---- */

static graft_object *script_of(graft_type *type)
{
    for (size_t i = 0; i < scene_size; i++)
        if (graft_object_type(scene[i]) == type) return scene[i];
    graft_method *constructor = graft_method_find(type, ".ctor()", &error);
    graft_value script;
    require(constructor && !graft_call(constructor, NULL, 0, &script, &error));
    if (scene_size == MOST_SCRIPTS) exit(EXIT_FAILURE);
    return scene[scene_size++] = script.object;
}

static void run_frame(void)
{
    graft_method *update = graft_method_find(script_type, "Update", &error);
    for (size_t i = 0; i < scene_size; i++) {
        graft_value news;
        require(update && !graft_call(update, &(graft_value){.object = scene[i]}, 1, &news, &error));
        print("> ", news.object);
        putchar('\n');
    }
}

/* ---- The inspector ---- */

static graft_object *boxed_value(graft_object *script, const graft_item *field)
{
    max_align_t room[64];
    graft_kind kind = graft_type_kind(field->type);
    graft_value value = {.pointer = room};
    if (!field->field || graft_type_size(field->type) > sizeof room) return NULL;
    require(!graft_field_get(field->field, script, &value, &error));
    return kind == GRAFT_KIND_OBJECT ? value.object : graft_box(field->type, value, &error);
}

static void show_field(graft_object *script, const graft_item *field, graft_object *attribute)
{
    graft_field *label_field = graft_field_find(inspect_type, "Label", &error);
    graft_value label;
    require(label_field && !graft_field_get(label_field, attribute, &label, &error));
    print("  ", label.object);
    print(": ", boxed_value(script, field));
    putchar('\n');
}

static void show_fields(graft_object *script, graft_type *type)
{
    if (type != script_type) show_fields(script, graft_type_base(type));
    graft_list *fields = graft_type_fields(type, &error);
    require(fields);
    for (const graft_item *field = fields->items; field < fields->items + fields->count; field++) {
        graft_object *attributes = graft_attributes(field->info, inspect_type, &error);
        require(attributes);
        if (graft_array_length(attributes)) {
            graft_value first;
            require(!graft_array_get(attributes, 0, &first, &error));
            show_field(script, field, first.object);
            graft_object_release(first.object);
        }
        graft_object_release(attributes);
    }
    graft_list_free(fields);
}

static void show_scripts(void)
{
    graft_list *types = graft_assembly_types(game, &error);
    require(types);
    for (const graft_item *item = types->items; item < types->items + types->count; item++) {
        if (!graft_type_is(item->type, script_type) || item->flags & (GRAFT_IS_ABSTRACT | GRAFT_IS_GENERIC))
            continue;
        puts(item->name);
        show_fields(script_of(item->type), item->type);
    }
    graft_list_free(types);
}

static void edit_speed(void)
{
    graft_type *guard = type_named("Game.Guard");
    graft_field *speed = graft_field_find(guard, "Speed", &error);
    require(speed && !graft_field_set(speed, script_of(guard), (graft_value){.f32 = 5}, &error));
    puts("editor: the guard's speed is now 5");
}

/* ---- Reloading ---- */

/* Says whether a patch went in. */
static bool between_frames(graft_watcher *watcher)
{
    graft_report *report;
    graft_status status = graft_watcher_poll(watcher, &report, &error);
    if (status) (void)fprintf(stderr, "%s\n", report ? report->text : error.message);
    bool is_patched = !status && report && report->count;
    graft_report_free(report);
    return is_patched;
}

int main(int count, char **words)
{
    graft_runtime *runtime = graft_runtime_create(NULL, &error);
    graft_watcher *watcher = runtime ? graft_watcher_create(runtime, &error) : NULL;
    game = watcher ? graft_assembly_load_file(runtime, count > 1 ? words[1] : "first/Scripts.dll", &error)
                   : NULL;
    require(game);
    script_type = type_named("Game.Script");
    inspect_type = type_named("Game.InspectAttribute");

    show_scripts();
    edit_speed();
    run_frame();
    puts("editor: waiting for a rebuild");
    (void)fflush(stdout);
    while (!between_frames(watcher))
#ifdef _WIN32
        Sleep(FRAME_NANOSECONDS / 1000000);
#else
        (void)thrd_sleep(&(struct timespec){.tv_nsec = FRAME_NANOSECONDS}, NULL);
#endif
    show_scripts();
    run_frame();

    for (size_t i = 0; i < scene_size; i++)
        graft_object_release(scene[i]);
    graft_watcher_release(watcher);
    return graft_runtime_shutdown(runtime);
}
