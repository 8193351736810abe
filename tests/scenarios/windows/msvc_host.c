/* A host for Microsoft's toolchain, whose C runtime is not here. It exits with what Game.dll answers. */
#include <graft.h>

__declspec(dllimport) void ExitProcess(unsigned status);

void start(void)
{
    graft_error error;
    graft_value price = {.i32 = 1};
    graft_runtime *runtime = graft_runtime_create(NULL, &error);
    graft_assembly *game = runtime ? graft_assembly_load_file(runtime, "Game.dll", &error) : NULL;
    graft_type *shop = game ? graft_type_find(game, "Game.Shop", &error) : NULL;
    graft_method *open = shop ? graft_method_find(shop, "Open", &error) : NULL;
    if (open) graft_call(open, NULL, 0, &price, &error);
    ExitProcess((unsigned)price.i32);
}
