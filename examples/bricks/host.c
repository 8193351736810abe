/* A game on SDL2. Its engine is C# that was compiled natively, and its rules are patched while it plays.
 *
 * With no arguments, play with the mouse: whenever Rules.dll is rebuilt, the running game becomes the new
 * one. With some, it plays itself: a number is so many frames, X.dll a patch, X.update a signed
 * update to install, X.bmp a screenshot, and X.stacks a profile of some more frames. */
#include <SDL.h>
#include <graft.h>
#include <graft_updates.h>

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#define RULES "Rules.dll"

enum {
    WIDTH = 640,
    HEIGHT = 400,
    FRAMES_PER_SECOND = 60,
    FRAMES_BETWEEN_LOOKS = 15,
    PROFILED_FRAMES = 3000,
};

static graft_error error;
static graft_runtime *runtime;
static graft_updates *updates;
static graft_value game;
static graft_method *autopilot, *step, *draw;

static SDL_Renderer *renderer;
static SDL_Texture *texture;
static uint32_t pixels[HEIGHT][WIDTH];

static void *require(void *result)
{
    if (result) return result;
    (void)fprintf(stderr, "bricks: %s\n", error.status ? error.message : SDL_GetError());
    graft_updates_note_failure(updates, error.message);
    exit(EXIT_FAILURE);
}

/* ---- Signed updates ---- */

/* From here on, RULES means the latest version that works. */
static void choose_version(void)
{
    /* A real game has its keys compiled in. The demo makes a new one each time. */
    char *key = SDL_LoadFile("studio.pub", NULL);
    graft_updates_options options = {.size = sizeof options,
                                     .app = "bricks",
                                     .shipped_directory = ".",
                                     .keys = (const char *[]){key},
                                     .key_count = key ? 1 : 0};
    updates = require(graft_updates_open(&options, &error));
    SDL_free(key);
    if (graft_updates_launch(updates, &error)) require(NULL);

    graft_updates_status status;
    graft_updates_get_status(updates, &status, sizeof status);
    if (*status.warning) printf("host: %s\n", status.warning);
    if (status.running)
        printf("host: launched version %" PRIu64 "%s\n", status.running,
               status.is_on_trial ? ", on trial" : "");
}

/* The file stands for a download. An update that cannot go in live waits for the next launch. */
static bool install(const char *path)
{
    size_t size;
    uint64_t version = 0;
    graft_error failure;
    void *bytes = SDL_LoadFile(path, &size);
    bool is_installed = bytes && graft_updates_install(updates, bytes, size, &version, &failure) == GRAFT_OK;
    if (!is_installed)
        (void)fprintf(stderr, "bricks: %s: %s\n", path, bytes ? failure.message : SDL_GetError());
    else if (graft_updates_apply(updates, runtime, NULL, &failure) == GRAFT_OK)
        printf("host: installed version %" PRIu64 ", and patched the running game\n", version);
    else
        printf("host: installed version %" PRIu64 " for the next launch. %s\n", version, failure.message);
    SDL_free(bytes);
    return is_installed;
}

/* ---- Graft ---- */

static void start_game(void)
{
    runtime = require(graft_runtime_create(NULL, &error));
    require(graft_module_open(runtime, "./engine.so", &error));
    graft_assembly *rules = require(graft_assembly_load_file(runtime, RULES, &error));
    graft_type *type = require(graft_type_find(rules, "Rules", &error));
    autopilot = require(graft_method_find(type, "Autopilot", &error));
    step = require(graft_method_find(type, "Step", &error));
    draw = require(graft_method_find(type, "Draw", &error));
    if (graft_call(require(graft_method_find(type, ".ctor", &error)), NULL, 0, &game, &error)) require(NULL);
}

/* If the patch is refused, nothing has changed, and the game goes on. */
static bool patch(const char *path)
{
    graft_patch rebuilt = {0};
    void *bytes = SDL_LoadFile(path, &rebuilt.size);
    rebuilt.bytes = bytes;
    graft_error failure;
    graft_report *report = NULL;
    bool went_in =
        bytes && graft_patch_apply_with_report(runtime, &rebuilt, 1, &report, &failure) == GRAFT_OK;
    if (went_in)
        printf("host: patched with %s\n", path);
    else
        (void)fprintf(stderr, "bricks: %s: %s\n", path, bytes ? failure.message : SDL_GetError());
    for (size_t i = 0; report && i < report->count; i++) {
        const graft_report_entry *entry = &report->entries[i];
        if (entry->outcome != GRAFT_OUTCOME_WENT_IN)
            (void)fprintf(stderr, "bricks: %s: %s\n", entry->name, entry->reason);
    }
    graft_report_free(report);
    SDL_free(bytes);
    return went_in;
}

static void advance(float aim)
{
    graft_value arguments[] = {game, {.f32 = 1.0F / FRAMES_PER_SECOND}, {.f32 = aim}};
    if (graft_call(step, arguments, 3, NULL, &error)) require(NULL);
}

/* ---- SDL ---- */

static void open_window(void)
{
    if (SDL_Init(SDL_INIT_VIDEO) != 0) require(NULL);
    SDL_Window *window =
        require(SDL_CreateWindow("Bricks", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT, 0));
    renderer = require(SDL_CreateRenderer(window, -1, 0));
    texture = require(
        SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING, WIDTH, HEIGHT));
}

static void render(void)
{
    if (graft_call(draw, (graft_value[]){game, {.pointer = pixels}}, 2, NULL, &error)) require(NULL);
    SDL_UpdateTexture(texture, NULL, pixels, sizeof pixels[0]);
    SDL_RenderCopy(renderer, texture, NULL, NULL);
}

static void take_screenshot(const char *path)
{
    render();
    SDL_Surface *shot = require(SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 24, SDL_PIXELFORMAT_BGR24));
    if (SDL_RenderReadPixels(renderer, NULL, shot->format->format, shot->pixels, shot->pitch) ||
        SDL_SaveBMP(shot, path))
        require(NULL);
    SDL_FreeSurface(shot);
}

/* ---- The two ways to play ---- */

/* Waits until the file has been left alone between two looks, since a compiler may be half way through it. */
static bool rules_were_rebuilt(void)
{
    static struct stat applied, earlier;
    struct stat now;
    if (stat(RULES, &now) != 0) return false;
    if (!applied.st_mtime) applied = now;
    bool is_still = now.st_mtime == earlier.st_mtime && now.st_size == earlier.st_size;
    earlier = now;
    if (!is_still || now.st_mtime == applied.st_mtime) return false;
    applied = now;
    return true;
}

static void play(void)
{
    for (uint64_t frame = 0; !SDL_QuitRequested(); frame++) {
        uint64_t due = SDL_GetTicks64() + 1000 / FRAMES_PER_SECOND;
        if (frame % FRAMES_BETWEEN_LOOKS == 0 && rules_were_rebuilt()) patch(RULES);
        int mouse;
        SDL_GetMouseState(&mouse, NULL);
        SDL_FlushEvents(SDL_QUIT + 1, SDL_LASTEVENT);
        advance((float)mouse);
        render();
        SDL_RenderPresent(renderer);
        uint64_t now = SDL_GetTicks64();
        if (now < due) SDL_Delay((uint32_t)(due - now));
    }
}

static void play_itself(long frames)
{
    for (long frame = 0; frame < frames; frame++) {
        graft_value aim;
        if (graft_call(autopilot, &game, 1, &aim, &error)) require(NULL);
        advance(aim.f32);
        render();
        SDL_RenderPresent(renderer);
    }
    char *state = require(graft_object_to_string(game.object, &error));
    printf("game: after %ld frames, %s\n", frames, state);
    graft_free(state);
}

static void take_profile(const char *path)
{
    if (graft_sampler_start(runtime, NULL, &error)) require(NULL);
    play_itself(PROFILED_FRAMES);
    graft_profile *profile = require(graft_sampler_stop(runtime, &error));
    SDL_RWops *file = require(SDL_RWFromFile(path, "w"));
    size_t size = SDL_strlen(profile->stacks);
    if (SDL_RWwrite(file, profile->stacks, 1, size) != size || SDL_RWclose(file)) require(NULL);
    graft_profile_free(profile);
}

static bool follow(const char *word)
{
    char *rest;
    long frames = strtol(word, &rest, 10);
    const char *extension = SDL_strrchr(word, '.');
    if (!*rest)
        play_itself(frames);
    else if (extension && SDL_strcmp(extension, ".bmp") == 0)
        take_screenshot(word);
    else if (extension && SDL_strcmp(extension, ".update") == 0)
        return install(word);
    else if (extension && SDL_strcmp(extension, ".stacks") == 0)
        take_profile(word);
    else
        return patch(word);
    return true;
}

int main(int count, char **words)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    choose_version();
    start_game();
    open_window();
    bool is_well = true;
    if (count == 1) play();
    for (int i = 1; i < count && is_well; i++)
        is_well = follow(words[i]);
    SDL_Quit();
    graft_object_release(game.object);
    graft_runtime_shutdown(runtime);
    int status = is_well ? EXIT_SUCCESS : EXIT_FAILURE;
    graft_updates_close(updates, status);
    return status;
}
