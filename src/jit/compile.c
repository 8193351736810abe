/* The stages of a compilation, and the body that comes of it. */
#include "base/os/code.h"
#include "base/system.h"
#include "jit/allocate/allocate.h"
#include "jit/emit/emit.h"
#include "jit/lower/lower.h"
#include "jit/run/code_heap.h"
#include "vm/types/name.h"

#include <string.h>

jit_machine jit_host;

/* ---- Starting ---- */

static bool choose_target(jit_target *target, base_error *error)
{
    const base_target *host = base_target_host();
    uint32_t features = base_processor_features();
    /* FMA stays, since vectors must round as they do in the other tiers. */
    if (base_environment_get("GRAFT_JIT_BASELINE")) features &= BASE_PROCESSOR_BASELINE | BASE_PROCESSOR_FMA;
    if (!(features & BASE_PROCESSOR_BASELINE))
        return base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED, "the processor lacks SSE4.2 or POPCNT");
    *target = host->architecture == BASE_ARCHITECTURE_X64 ? jit_x64_target(host->convention, features)
                                                          : jit_arm64_target();
    return true;
}

bool jit_start(base_error *error)
{
    static base_mutex lock = BASE_MUTEX_INIT;
    static bool is_started;
    if (BASE_LOAD_ACQUIRE(&is_started)) return true;
    base_mutex_lock_briefly(&lock);
    bool has_started =
        is_started || (choose_target(&jit_host.target, error) && jit_make_stubs(&jit_host, error));
    BASE_STORE_RELEASE(&is_started, has_started);
    base_mutex_unlock(&lock);
    return has_started;
}

/* ---- Tables ---- */

typedef struct tables {
    base_arena *arena;
    BASE_VECTOR(const ir_frame *) frames;
    BASE_VECTOR(jit_inlined) inlined;
} tables;

static uint16_t index_of_inlined(tables *self, const ir_frame *frame)
{
    if (!frame->caller.frame) return JIT_NONE;
    for (uint32_t i = self->frames.count; i-- > 0;)
        if (self->frames.items[i] == frame) return (uint16_t)i;
    jit_inlined inlined = {frame->method, frame->caller.il_offset,
                           index_of_inlined(self, frame->caller.frame)};
    BASE_PUSH(self->arena, self->frames, frame);
    BASE_PUSH(self->arena, self->inlined, inlined);
    return (uint16_t)(self->frames.count - 1);
}

static uint16_t index_of_clause(const ir_region *region)
{
    return region ? (uint16_t)region->id : JIT_NONE;
}

static bool add_sites(jit_body *body, const jit_emitter *emitted, base_error *error)
{
    const jit_function *function = emitted->function;
    tables found = {.arena = function->arena};
    uint16_t *inlined = BASE_NEW_ARRAY(function->arena, uint16_t, function->origins.count);
    for (uint32_t i = 0; i < function->origins.count; i++)
        inlined[i] = index_of_inlined(&found, function->origins.items[i].site.frame);
    size_t inlined_size = found.inlined.count * sizeof(jit_inlined);
    body->inlined = base_allocate(inlined_size + emitted->stops.count * sizeof(jit_site));
    if (!body->inlined) return base_fail_out_of_memory(error);
    if (inlined_size) memcpy(body->inlined, found.inlined.items, inlined_size);
    body->sites = (jit_site *)(body->inlined + found.inlined.count);
    for (; body->site_count < emitted->stops.count; body->site_count++) {
        const jit_stop *stop = &emitted->stops.items[body->site_count];
        const jit_origin *origin = &function->origins.items[stop->origin];
        body->sites[body->site_count] = (jit_site){stop->position, origin->site.il_offset, stop->is_call,
                                                   inlined[stop->origin], index_of_clause(origin->region)};
    }
    return true;
}

static bool add_way_in(jit_body *body, const ir_function *function, base_error *error)
{
    jit_passing *passings = BASE_NEW_ARRAY(function->arena, jit_passing, function->parameter_count + 2);
    uint32_t count = 0, slots = 0;
    passings[count++] = body->result;
    for (uint32_t id = 0; id < function->parameter_count; id++) {
        const ir_value *parameter = function->variables.items[id];
        passings[count] = jit_passing_of((ir_type)parameter->type, parameter->class);
        slots += passings[count++].slots;
    }
    if (function->outer) passings[count++] = jit_passing_of(IR_I8, NULL);
    bool may_overflow = !body->starts_in_loop && slots >= jit_host.target.argument_count;
    body->bridge_slots = may_overflow ? 2 * slots : slots;
    body->enter = (interp_callee *)(uintptr_t)(body->starts_in_loop
                                                   ? jit_thunk_for(JIT_ENTERS_LOOP, passings, 1, error)
                                                   : jit_thunk_for(JIT_ENTERS, passings, count, error));
    return body->enter != NULL;
}

static jit_body *body_new(const ir_function *function, const jit_options *options)
{
    jit_body *body = vm_context_allocate_code(function->method->context,
                                              sizeof *body + function->regions.count * sizeof(jit_clause));
    if (!body) return NULL;
    *body = (jit_body){.method = function->method,
                       .find_stand_in = function->outer ? NULL : options->find_stand_in,
                       .edition = options->edition,
                       .clause_count = function->regions.count,
                       .starts_in_loop = options->starts_in_loop && !function->outer,
                       .result = jit_passing_of(ir_type_of(function->result), function->result),
                       .clauses = (jit_clause *)(body + 1)};
    for (uint32_t id = 0; id < body->clause_count; id++) {
        const ir_region *region = function->regions.items[id];
        body->clauses[id] = (jit_clause){region->kind == IR_REGION_CATCH ? region->class : NULL, NULL,
                                         index_of_clause(region->outer)};
    }
    return body;
}

/* ---- Compiling ---- */

static void add_to_perf_map(const jit_body *body, const ir_function *function)
{
    base_text name = {0};
    vm_method_print(&name, body->method);
    base_text_append(&name, function->outer ? " [filter]" : body->starts_in_loop ? " [loop]" : "");
    base_code_name_for_profilers(body->code, body->size, base_text_string(&name));
    base_text_free(&name);
}

/* The body is in place from its first moment, so that the caller can free it whatever happens. */
static bool compile(jit_body **made, const ir_function *source, const jit_lowering *outer,
                    const jit_options *options, base_error *error)
{
    jit_body *body = *made = body_new(source, options);
    if (!body) return base_fail_out_of_memory(error);
    jit_lowering *lowering = jit_lower(source, body, outer);
    jit_function *function = lowering->function;
    if (!function->refusal) jit_combine(function);
    if (!function->refusal) jit_allocate(function);
    const jit_emitter *emitted = function->refusal ? NULL : jit_emit(function);
    if (!emitted || function->refusal)
        return base_fail(error, BASE_ERROR_NOT_SUPPORTED, "%s", function->refusal);
    if (!add_sites(body, emitted, error) || !add_way_in(body, source, error)) return false;

    const jit_assembler *assembler = &emitted->assembler;
    body->size = assembler->bytes.count;
    body->stale_flag = assembler->labels.items[assembler->constants];
    body->frame_size = assembler->frame.size;
    body->code = jit_code_add(assembler->bytes.items, body->size, body, error);
    if (!body->code) return false;
    if (options->writes_perf_map) add_to_perf_map(body, source);

    lowering->variables_offset = (int32_t)emitted->variables_offset - (int32_t)body->frame_size;
    for (uint32_t id = 0; id < source->regions.count; id++) {
        const ir_function *filter = source->regions.items[id]->filter;
        if (filter && !compile(&body->clauses[id].filter, filter, lowering, options, error)) return false;
    }
    return true;
}

static BASE_NOINLINE bool compile_guarded(jit_body **made, const ir_function *function,
                                          const jit_options *options, base_error *error)
{
    jmp_buf out_of_memory;
    function->arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    return compile(made, function, NULL, options, error);
}

jit_body *jit_compile(const ir_function *function, const jit_options *options, base_error *error)
{
    jmp_buf *on_failure = function->arena->on_failure;
    jit_body *body = NULL;
    bool is_compiled = compile_guarded(&body, function, options, error);
    function->arena->on_failure = on_failure;
    if (!is_compiled) jit_free(body);
    return is_compiled ? body : NULL;
}

/* ---- Bodies ---- */

void jit_free(jit_body *body)
{
    if (!body) return;
    for (uint32_t i = 0; i < body->clause_count; i++)
        jit_free(body->clauses[i].filter);
    if (body->code) jit_code_remove(body->code, body->size);
    base_free(body->inlined);
    vm_context_free_code(body);
}

void jit_mark_stale(jit_body *body)
{
    jit_code_set_byte(body->code + body->stale_flag, 1);
    for (uint32_t i = 0; i < body->clause_count; i++)
        if (body->clauses[i].filter) jit_mark_stale(body->clauses[i].filter);
}

jit_extent jit_extent_of(const jit_body *body)
{
    return (jit_extent){body->code, body->size, body->frame_size};
}
