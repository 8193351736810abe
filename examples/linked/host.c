/* A game in one executable. It opens no file or library, takes no signal and makes no code, and can still run
 * a later build of its DLL, which it reads from standard input where a real game would download it. */
#include <graft.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Defined by the C from graft_link_app, in CMakeLists.txt. */
extern const graft_linked_app graft_linked_game;
extern const graft_module_image graft_native_game;

static graft_error error;

static void require(bool has_succeeded)
{
    if (has_succeeded) return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

typedef struct point {
    float x, y;
} point;

void engine_visit_enemies(point player, void (*visit)(point enemy))
{
    visit((point){player.x + 1, player.y});
    visit((point){player.x + 2, player.y});
}

static graft_bytes download(void)
{
    static _Alignas(8) char bytes[1 << 20];
    return (graft_bytes){bytes, fread(bytes, 1, sizeof bytes, stdin)};
}

static bool read_update(void *update, const char *name, graft_bytes *bytes)
{
    *bytes = *(graft_bytes *)update;
    return bytes->size && strcmp(name, "Game.dll") == 0;
}

int main(int count, char **words)
{
    bool starts_updated = count == 2 && strcmp(words[1], "update") == 0;
    bool is_patched = count == 2 && strcmp(words[1], "patch") == 0;
    if (count > 1 && !starts_updated && !is_patched) {
        (void)fputs("usage: linked [update | patch] < Game.dll\n", stderr);
        return EXIT_FAILURE;
    }
    static graft_bytes update;
    if (starts_updated) update = download();

    graft_options options = GRAFT_OPTIONS_INIT;
    options.linked_app = &graft_linked_game;
    options.on_read_file = read_update;
    options.user_data = &update;
    graft_runtime *runtime = graft_runtime_create(&options, &error);
    require(runtime);
    graft_assembly *game = graft_assembly_find(runtime, "Game", &error);
    require(game);

    graft_type *type = graft_type_find(game, "Game", &error);
    graft_method *play = type ? graft_method_find(type, "Play", &error) : NULL;
    require(play && graft_call(play, NULL, 0, NULL, &error) == GRAFT_OK);

    /* Adding a module again only gives its handle. */
    graft_module *module = graft_module_add(runtime, &graft_native_game, &error);
    size_t compiled = 0, usable = 0;
    require(module && graft_module_survey(module, game, &compiled, &usable, &error) == GRAFT_OK);
    printf("host: %zu of the %zu shipped methods run natively\n", usable, compiled);
    (void)fflush(stdout);

    if (is_patched) {
        graft_bytes later = download();
        graft_patch patch = {.bytes = later.data, .size = later.size};
        require(graft_patch_apply(runtime, &patch, 1, NULL, &error) == GRAFT_OK);
        require(graft_call(play, NULL, 0, NULL, &error) == GRAFT_OK);
    }
    return graft_runtime_shutdown(runtime);
}
