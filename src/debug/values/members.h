/* Fields, properties and elements, whatever their access. A receiver may be a type, for its statics. */
#ifndef GRAFT_DEBUG_VALUES_MEMBERS_H
#define GRAFT_DEBUG_VALUES_MEMBERS_H

#include "debug/values/value.h"

enum {
    DEBUG_NAME_SIZE = 256
};

/* A static's class is initialized first. */
debug_value debug_field(debug_evaluation *self, debug_value receiver, vm_field *field);
/* By its name in metadata; NULL if there is none. */
vm_field *debug_find_field(vm_class *type, const char *name);
/* The name that the source has for a field, which may stand behind a property or a primary constructor's
 * parameter. False if the compiler made it for something else. */
bool debug_source_name(const vm_field *field, char name[DEBUG_NAME_SIZE]);

bool debug_has_member(debug_value receiver, const char *name);
debug_value debug_member(debug_evaluation *self, debug_value receiver, const char *name);
void debug_set_member(debug_evaluation *self, debug_value receiver, const char *name, debug_value value);

/* An inline array, or a fixed buffer. */
bool debug_is_buffer(const vm_class *type);
/* Of an array, a span or a buffer, by its place among all. */
bool debug_is_contiguous(const vm_class *type);
uint32_t debug_contiguous_length(debug_evaluation *self, debug_value sequence);
debug_value debug_contiguous_element(debug_evaluation *self, debug_value sequence, uint32_t place);

debug_value debug_element(debug_evaluation *self, debug_value receiver, const debug_value *indexes,
                          uint32_t count);
void debug_set_element(debug_evaluation *self, debug_value receiver, const debug_value *indexes,
                       uint32_t count, debug_value value);

#endif
