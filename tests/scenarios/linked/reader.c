/* Runs Reader.dll as an Android host would: all assemblies come through on_read_file, aligned as in an APK.
 */
#include <graft.h>

#include <stdio.h>
#include <stdlib.h>

extern const graft_linked_app graft_linked_Reader;

enum {
    LARGEST_FILE = 16 << 20,
    MISALIGNMENT = 4,
};

static bool read_asset(void *folder, const char *name, graft_bytes *bytes)
{
    char path[4096];
    FILE *file =
        snprintf(path, sizeof path, "%s/%s", (const char *)folder, name) > 0 ? fopen(path, "rb") : NULL;
    if (!file) return false;
    char *room = malloc(MISALIGNMENT + LARGEST_FILE);
    if (room) *bytes = (graft_bytes){room + MISALIGNMENT, fread(room + MISALIGNMENT, 1, LARGEST_FILE, file)};
    (void)fclose(file);
    return room != NULL; /* NOLINT(clang-analyzer-unix.Malloc): it is Graft's until the process ends. */
}

int main(int count, char **words)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.linked_app = &graft_linked_Reader;
    options.on_read_file = read_asset;
    options.user_data = words[count - 1];
    graft_error error;
    graft_runtime *runtime = graft_runtime_create(&options, &error);
    graft_assembly *app = runtime ? graft_assembly_find(runtime, "Reader", &error) : NULL;
    int status = 0;
    if (app && graft_assembly_run_main(app, 0, NULL, &status, &error) == GRAFT_OK) return status;
    (void)fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
