/* Making and searching lists of classes. A NULL list is the empty one. */
#ifndef GRAFT_VM_TYPES_CLASS_LIST_H
#define GRAFT_VM_TYPES_CLASS_LIST_H

#include "vm/types/class.h"

/* A growing list that needs no heap while it is short. Start it zeroed, and do not copy it. */
typedef struct vm_class_buffer {
    vm_class **items;
    uint32_t count;
    uint32_t capacity;
    vm_class *first_items[8];
} vm_class_buffer;

/* A NULL class means that the caller failed and has filled `error`. */
bool vm_class_buffer_add(vm_class_buffer *buffer, vm_class *class, base_error *error);
/* Frees the buffer. If `ok`, gives its items as a list first. */
bool vm_class_buffer_finish(vm_class_buffer *buffer, bool ok, const vm_class_list **list, base_error *error);

BASE_INLINE uint32_t vm_class_list_count(const vm_class_list *list)
{
    return list ? list->count : 0;
}

bool vm_class_list_has(const vm_class_list *list, const vm_class *class);
/* Whether any item has one of these VM_CLASS_ flags. */
bool vm_class_list_is(const vm_class_list *list, unsigned flags);
/* Fails if an item is something that cannot be a generic argument. */
bool vm_class_list_check_arguments(const vm_class_list *list, base_error *error);

#endif
