/* A host that knows Graft only as a package: it runs a program, and prints Graft's log. */
#include <graft.h>

#include <stdio.h>

/* Graft has a function of this name too, which must not clash with a host's. */
int vm_log(const char *message)
{
    return fprintf(stderr, "%s\n", message);
}

static void on_log(void *user_data, graft_log_level level, const char *message)
{
    (void)user_data;
    (void)level;
    vm_log(message);
}

int main(int count, char **words)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    options.on_log = on_log;
    graft_error error;
    int status;
    graft_runtime *runtime = graft_runtime_create(&options, &error);
    graft_assembly *app = runtime ? graft_assembly_load_file(runtime, words[count - 1], &error) : NULL;
    if (!app || graft_assembly_run_main(app, 0, NULL, &status, &error) != GRAFT_OK) {
        vm_log(error.message);
        return 1;
    }
    graft_runtime_shutdown(runtime);
    return status;
}
