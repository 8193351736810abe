/* What an editor shows of a value: one line, and the members and elements that it expands to. Both may call
 * the program's getters and ToString. */
#ifndef GRAFT_DEBUG_VALUES_DISPLAY_H
#define GRAFT_DEBUG_VALUES_DISPLAY_H

#include "debug/values/value.h"

enum {
    DEBUG_HEXADECIMAL = 1 << 0,
    DEBUG_UNQUOTED = 1 << 1, /* A string or character is its bare text. */
};

/* Never fails: what throws is shown as such. */
void debug_format(const debug_evaluation *self, base_text *text, debug_value value, unsigned style);
/* Replaces each "{expression}", or "{expression,nq}", by its value. "{{" and "}}" are the braces themselves.
 */
void debug_interpolate(const debug_evaluation *self, base_text *text, const char *pattern, unsigned style);

/* ---- children.c ---- */

/* `reading` has failed if the child cannot be read. An element's name is in brackets. */
typedef void debug_child_visitor(void *context, const debug_evaluation *reading, const char *name,
                                 debug_value value);

bool debug_has_children(debug_value value);
/* Its fields and properties: the static ones if it is a type. Of the framework's, only the public ones. */
void debug_list_members(const debug_evaluation *self, debug_value value, debug_child_visitor *visit,
                        void *context);
/* 0 unless it is an array, a span, or a collection that knows its count. Other sequences are never
 * enumerated, since that may change them. */
uint32_t debug_element_count(const debug_evaluation *self, debug_value value);
void debug_list_elements(const debug_evaluation *self, debug_value value, uint32_t first, uint32_t count,
                         debug_child_visitor *visit, void *context);

/* For work whose failure must not be that of the whole. */
BASE_INLINE debug_evaluation debug_attempt(const debug_evaluation *whole)
{
    debug_evaluation part = *whole;
    part.has_failed = false;
    return part;
}

#endif
