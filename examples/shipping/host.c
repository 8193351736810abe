/* An app with native code linked in. It runs whichever build of the game it is given, and that build's
 * unchanged methods still run natively. */
#include <graft.h>

#include <stdio.h>
#include <stdlib.h>

/* Defined by the C from `graft aot --emit-c native --name arena`. */
extern const graft_module_image graft_native_arena;

static graft_error error;

static void *require(void *result)
{
    if (result) return result;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

int main(int count, char **words)
{
    if (count != 2) {
        (void)fputs("usage: shipping Arena.dll\n", stderr);
        return EXIT_FAILURE;
    }
    graft_runtime *runtime = require(graft_runtime_create(NULL, &error));
    graft_module *module = require(graft_module_add(runtime, &graft_native_arena, &error));
    graft_assembly *game = require(graft_assembly_load_file(runtime, words[1], &error));

    graft_type *arena = require(graft_type_find(game, "Arena", &error));
    graft_method *fight = require(graft_method_find(arena, "Fight", &error));
    size_t compiled = 0, usable = 0;
    if (graft_call(fight, NULL, 0, NULL, &error) ||
        graft_module_survey(module, game, &compiled, &usable, &error))
        require(NULL);
    printf("host: %zu of the %zu shipped methods run natively\n", usable, compiled);

    graft_runtime_shutdown(runtime);
    return EXIT_SUCCESS;
}
