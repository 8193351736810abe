/* The sets that make lists, classes and methods unique. A zeroed one is empty. Any thread may search with no
 * lock; adding takes the context's. Items are never removed, and the memory is the context's. */
#ifndef GRAFT_VM_LOADER_SET_H
#define GRAFT_VM_LOADER_SET_H

#include "base/table.h"
#include "vm/vm.h"

typedef struct vm_set_slots {
    size_t mask;
    base_table_slot slots[];
} vm_set_slots;

typedef struct vm_set {
    vm_set_slots *slots;
    size_t count;
} vm_set;

BASE_INLINE void *vm_set_find(const vm_set *set, uint64_t hash, base_table_equal *equal, const void *key)
{
    const vm_set_slots *table = BASE_LOAD_ACQUIRE(&set->slots);
    if (!table) return NULL;
    for (size_t i = hash;; i++) {
        const base_table_slot *slot = &table->slots[i & table->mask];
        void *item = BASE_LOAD_ACQUIRE(&slot->item);
        if (!item || (slot->hash == hash && equal(item, key))) return item;
    }
}

/* Returns the item, or an equal one that another thread added first. */
void *vm_set_add(vm_context *context, vm_set *set, uint64_t hash, base_table_equal *equal, const void *key,
                 void *item, base_error *error);

#endif
