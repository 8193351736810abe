#include "vm/loader/set.h"

#include "vm/loader/context.h"

enum {
    FIRST_CAPACITY = 32
};

static void place(vm_set_slots *table, uint64_t hash, void *item)
{
    size_t i = hash & table->mask;
    while (table->slots[i].item)
        i = (i + 1) & table->mask;
    table->slots[i].hash = hash;
    BASE_STORE_RELEASE(&table->slots[i].item, item);
}

/* The outgrown table stays in the arena, since other threads may still be searching it. */
static bool make_room(base_arena *arena, vm_set *set)
{
    size_t capacity = set->slots ? set->slots->mask + 1 : 0;
    if (set->count < capacity / 4 * 3) return true;
    size_t larger_capacity = capacity ? capacity * 2 : FIRST_CAPACITY;
    vm_set_slots *larger = base_arena_alloc(arena, sizeof *larger + larger_capacity * sizeof *larger->slots);
    if (!larger) return false;
    larger->mask = larger_capacity - 1;
    for (size_t i = 0; i < capacity; i++) {
        const base_table_slot *slot = &set->slots->slots[i];
        if (slot->item) place(larger, slot->hash, slot->item);
    }
    BASE_STORE_RELEASE(&set->slots, larger);
    return true;
}

void *vm_set_add(vm_context *context, vm_set *set, uint64_t hash, base_table_equal *equal, const void *key,
                 void *item, base_error *error)
{
    base_mutex_lock(&context->lock);
    void *winner = vm_set_find(set, hash, equal, key);
    if (!winner && make_room(&context->arena, set)) {
        place(set->slots, hash, item);
        set->count++;
        winner = item;
    }
    base_mutex_unlock(&context->lock);
    if (!winner) base_fail_out_of_memory(error);
    return winner;
}
