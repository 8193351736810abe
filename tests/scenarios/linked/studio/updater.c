/* updater SHIPPED DATA KEY: runs the linked game, and then installs the signed update on standard input. */
#include <graft_updates.h>

#include <stdio.h>
#include <stdlib.h>

extern const graft_linked_app graft_linked_Reader;

static graft_error error;

static void require(bool has_succeeded)
{
    if (has_succeeded) return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

int main(int count, char **words)
{
    require(count == 4);
    const char *key = words[3];
    graft_updates_options channel = {.size = sizeof channel,
                                     .app = "Reader",
                                     .shipped_directory = words[1],
                                     .data_directory = words[2],
                                     .keys = &key,
                                     .key_count = 1};
    graft_updates *updates = graft_updates_open(&channel, &error);
    require(updates && graft_updates_launch(updates, &error) == GRAFT_OK);

    graft_options options = GRAFT_OPTIONS_INIT;
    options.linked_app = &graft_linked_Reader;
    options.base_directory = words[1];
    graft_runtime *runtime = graft_runtime_create(&options, &error);
    graft_assembly *app = runtime ? graft_assembly_find(runtime, "Reader", &error) : NULL;
    int status = 0;
    require(app && graft_assembly_run_main(app, 0, NULL, &status, &error) == GRAFT_OK);

    static char bytes[1 << 16];
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    require(!size || graft_updates_install(updates, bytes, size, NULL, &error) == GRAFT_OK);
    graft_updates_close(updates, status);
    return status;
}
