/* A tiny engine. It loads a C# script from bytes and calls it every frame, and the script calls back. */
#include <graft.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 64,
    HEIGHT = 18,
    FRAMES_PER_SECOND = 60,
    FRAME_TO_SHOW = 130,
};

static char screen[HEIGHT][WIDTH];
static graft_error error;

/* ---- What the script calls ---- */

typedef struct vector2 {
    float x, y;
} vector2;

static void engine_draw(vector2 position, char glyph)
{
    if (position.x >= 0 && position.x < WIDTH && position.y >= 0 && position.y < HEIGHT)
        screen[(int)position.y][(int)position.x] = glyph;
}

static void engine_log(const char *message)
{
    printf("script: %s\n", message);
}

/* ---- The host ---- */

static void require(bool succeeded)
{
    if (succeeded) return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* A real game would download these bytes, or take them from its asset bundle. */
static graft_assembly *load_script(graft_runtime *runtime, const char *path)
{
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t size = fread(bytes, 1, sizeof bytes, file);
    (void)fclose(file);
    return graft_assembly_load(runtime, bytes, size, NULL, 0, &error);
}

static void show_screen(void)
{
    for (int row = HEIGHT - 1; row >= 0; row--)
        printf("|%.*s|\n", WIDTH, screen[row]);
}

int main(void)
{
    graft_runtime *runtime = graft_runtime_create(NULL, &error);
    require(runtime);
    require(!graft_function_register(runtime, "engine_draw", (graft_function)engine_draw, &error));
    require(!graft_function_register(runtime, "engine_log", (graft_function)engine_log, &error));

    graft_assembly *script = load_script(runtime, "Game.dll");
    require(script);
    graft_type *game_type = graft_type_find(script, "Fireworks.Game", &error);
    require(game_type);
    graft_method *constructor = graft_method_find(game_type, ".ctor", &error);
    require(constructor);
    graft_method *update = graft_method_find(game_type, "Update", &error);
    require(update);

    graft_value game;
    require(!graft_call(constructor, &(graft_value){.f32 = WIDTH}, 1, &game, &error));

    int frame = 0;
    for (graft_value sparks = {.i32 = 1}; sparks.i32 > 0; frame++) {
        memset(screen, ' ', sizeof screen);
        graft_value arguments[] = {game, {.f32 = 1.0F / FRAMES_PER_SECOND}};
        require(!graft_call(update, arguments, 2, &sparks, &error));
        if (frame == FRAME_TO_SHOW) show_screen();
    }
    printf("host: the last spark fell after %d frames\n", frame);

    graft_object_release(game.object);
    graft_runtime_shutdown(runtime);
    return EXIT_SUCCESS;
}
