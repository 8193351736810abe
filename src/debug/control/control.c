/* Where the program's threads come into the debugger. */
#include "debug/control/control.h"

#include "debug/control/breakpoints.h"
#include "debug/control/code.h"
#include "debug/control/stepping.h"
#include "debug/control/suspension.h"
#include "vm/exceptions/exception.h"
#include "vm/types/name.h"

const debug_listener *debug_events;

/* ---- Probes ---- */

static void react(debug_body *body, uint32_t il_offset, unsigned kinds)
{
    bool was_shown = debug_park_if_suspended(true) && debug_is_stepping_here();
    if (debug_is_evaluating() || vm_exception_is_pending()) return;
    debug_stop stop = {.reason = DEBUG_STOPPED_BY_STEP};
    if (!was_shown) {
        bool is_armed = kinds & VM_PROBE_STATEMENT && BASE_LOAD_RELAXED(&body->probes.armed[il_offset]);
        bool hits = is_armed && debug_hits_breakpoint(body, il_offset, &stop);
        /* While it waits for its turn, the breakpoint may be removed, or this thread be told to step. */
        while (hits && !debug_stop_here(stop) && !debug_is_stepping_here() &&
               debug_has_breakpoint(stop.breakpoint))
            continue;
        if (!hits && debug_step_arrives(body, il_offset, kinds, &stop)) debug_stop_here(stop);
    }
    if (debug_step_leaves(body, il_offset, kinds, &stop)) debug_stop_here(stop);
}

static void hit_probe(debug_body *body, uint32_t il_offset, uint32_t kinds)
{
    int saved_errno = base_thread_get_errno();
    react(body, il_offset, kinds);
    base_thread_set_errno(saved_errno);
}

static const vm_routine probe_routine = VM_ROUTINE("debug_probe", hit_probe, VM_ROUTINE_WALKS_STACK);

static const vm_probes *probes_for(const vm_method *method)
{
    return debug_probes_for(method, &probe_routine);
}

static void stop_in_turn(debug_stop stop)
{
    int saved_errno = base_thread_get_errno();
    while (vm_debugger_get() && !debug_stop_here(stop))
        continue;
    base_thread_set_errno(saved_errno);
}

static void user_break(void)
{
    if (!debug_is_evaluating()) stop_in_turn((debug_stop){.reason = DEBUG_STOPPED_BY_PROGRAM});
}

static void log_message(const char *message)
{
    debug_events->output(message);
}

/* ---- Exceptions ---- */

static base_mutex filter_lock = BASE_MUTEX_INIT;
static char *thrown_filter, *unhandled_filter;

bool debug_break_on_exceptions(const char *thrown, const char *unhandled)
{
    base_mutex_lock(&filter_lock);
    base_free(thrown_filter);
    base_free(unhandled_filter);
    thrown_filter = thrown ? base_copy_string(thrown) : NULL;
    unhandled_filter = unhandled ? base_copy_string(unhandled) : NULL;
    bool is_set = !thrown == !thrown_filter && !unhandled == !unhandled_filter;
    base_mutex_unlock(&filter_lock);
    return is_set;
}

static bool is_named(const vm_class *type, const char *name, size_t length)
{
    for (; type; type = type->parent) {
        vm_name full = vm_class_name(type);
        size_t own = strlen(full.text);
        if (own >= length && memcmp(full.text + own - length, name, length) == 0 &&
            (own == length || strchr(".+", full.text[own - length - 1])))
            return true;
    }
    return false;
}

static bool passes(char *const *filter, const vm_class *type)
{
    base_mutex_lock(&filter_lock);
    bool is_excluded = !*filter, names_any = false, is_included = false;
    for (const char *word = *filter; word && *(word += strspn(word, ", ")); word += strcspn(word, ", ")) {
        bool is_negated = *word == '!',
             matches = is_named(type, word + is_negated, strcspn(word, ", ") - is_negated);
        is_excluded |= is_negated && matches;
        is_included |= matches;
        names_any |= !is_negated;
    }
    base_mutex_unlock(&filter_lock);
    return !is_excluded && (is_included || !names_any);
}

static bool is_in_app_code(void)
{
    for (vm_frame frame = {0}; vm_stack_next(&frame);)
        if (!frame.method->module->assembly->is_framework) return true;
    return false;
}

static void thrown(obj_object *exception)
{
    /* Unwinding would take away frames that the controller may be looking at. */
    debug_park_without_throwing(false);
    if (!debug_is_evaluating() && passes(&thrown_filter, exception->class) && is_in_app_code())
        stop_in_turn((debug_stop){.reason = DEBUG_STOPPED_BY_THROW, .exception = exception});
}

static void unhandled(obj_object *exception)
{
    if (!debug_is_evaluating() && passes(&unhandled_filter, exception->class))
        stop_in_turn((debug_stop){.reason = DEBUG_STOPPED_BY_UNHANDLED, .exception = exception});
}

/* ---- Attaching ---- */

void debug_attach(const debug_listener *listener, bool keeps_optimized, uint32_t milliseconds)
{
    static const vm_debugger hooks = {probes_for, debug_update_code, thrown,
                                      unhandled,  user_break,        log_message};
    debug_events = listener;
    debug_begin_control(milliseconds);
    BASE_STORE_RELEASE(&vm_attached_debugger, &hooks);
    debug_choose_probed(keeps_optimized ? DEBUG_PROBE_DEBUG_BUILDS : DEBUG_PROBE_ALL);
}

void debug_detach(void)
{
    BASE_STORE_RELEASE(&vm_attached_debugger, NULL);
    debug_break_on_exceptions(NULL, NULL);
    debug_clear_breakpoints();
    debug_cancel_step();
    debug_choose_probed(DEBUG_PROBE_NOTHING);
    debug_end_control();
}
