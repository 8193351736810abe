#include "interpreter/lower.h"
#include "interpreter/machine.h"

void interp_fuse(interp_lowering *lowering)
{
    for (uint32_t i = 0; i < lowering->items.count; i++)
        lowering->items.items[i].handler = (const void *)interp_step_handlers[lowering->items.items[i].step];
}
