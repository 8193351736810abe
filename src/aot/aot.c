/* Takes each queued method through the importer, the optimizer and the C writer. */
#include "aot/excerpt/excerpt.h"
#include "aot/profile/profile.h"
#include "base/interrupt.h"
#include "compiler/build.h"
#include "compiler/import.h"
#include "transform/transform.h"
#include "vm/exceptions/exception.h"
#include "vm/types/name.h"

#include <string.h>

_Noreturn void aot_refuse(aot_module *module, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(&module->refusal, BASE_ERROR_NOT_SUPPORTED, format, arguments);
    va_end(arguments);
    longjmp(*module->on_refusal, 1);
}

void aot_require(aot_module *module, bool succeeded)
{
    if (succeeded) return;
    aot_must(module, module->refusal.kind != BASE_ERROR_OUT_OF_MEMORY);
    longjmp(*module->on_refusal, 1);
}

void aot_must(aot_module *module, bool succeeded)
{
    if (!succeeded) longjmp(*module->arena.on_failure, 1);
}

const char *aot_take_text(aot_module *module, base_arena *arena)
{
    aot_must(module, !module->text.failed);
    const char *copy = base_arena_copy_string(arena, base_text_string(&module->text));
    base_text_truncate(&module->text, 0);
    return copy;
}

const char *aot_identifier(base_arena *arena, const char *text, size_t longest)
{
    char *identifier = base_arena_alloc(arena, longest + 1);
    size_t length = 0;
    for (; *text && length < longest; text++) {
        bool is_letter = (*text | ' ') >= 'a' && (*text | ' ') <= 'z';
        if (is_letter || (length && *text >= '0' && *text <= '9'))
            identifier[length++] = *text;
        else if (length && identifier[length - 1] != '_')
            identifier[length++] = '_';
    }
    return length ? identifier : "unnamed";
}

static void translate(aot_module *module, aot_body *body)
{
    ir_function *function = ir_function_new(&module->scratch, body->method);
    function->portable = function->records_assumptions = true;
    aot_require(module, ir_import(function, NULL, &module->refusal));
    body->is_cold = aot_only_initializes(function);
    body->is_slow_when_stale = aot_is_slow_when_stale(&module->scratch, function);
    opt_config config = {.target = OPT_TARGET_C,
                         .makes_no_fallback = body->is_cold,
                         .find_profile = aot_find_counts,
                         .guess_targets = aot_guess_targets,
                         .context = module};
    if (!(body->method->implementation & META_IMPL_NO_OPTIMIZATION))
        aot_require(module, opt_run(function, &config, &module->refusal));
    body->is_cold |= aot_only_throws(function);
    body->kind = body->is_cold ? AOT_FILE_COLD_CODE : aot_kind_of_code(function);
    aot_queue_reached(module, function);
    if (body->is_borrowed || module->options->cut_from) return;
    opt_add_polls(function);
    aot_write_body(module, body, function);
    aot_record_assumptions(module, body, function);
}

static BASE_NOINLINE bool try_phase(aot_module *module, aot_body *body,
                                    void (*phase)(aot_module *, aot_body *))
{
    jmp_buf refused;
    module->on_refusal = &refused;
    module->refusal.kind = BASE_ERROR_NONE;
    base_arena_reset(&module->scratch);
    base_text_truncate(&module->text, 0);
    if (setjmp(refused)) return false;
    phase(module, body);
    return true;
}

static void stand_in(aot_module *module, aot_body *body)
{
    body->kind = AOT_FILE_CODE;
    aot_write_body(module, body, NULL);
    aot_record_assumptions(module, body, NULL);
}

static bool compile_body(aot_module *module, aot_body *body, aot_report *report, base_error *error)
{
    const aot_options *options = module->options;
    if (try_phase(module, body, translate)) {
        report->methods += !body->is_borrowed;
    } else if (!body->is_borrowed) {
        vm_exception_take();
        const vm_assembly *home = body->method->module->assembly;
        bool is_asked_for = aot_is_given(module, home) || (body->is_listed && !home->is_framework);
        if (is_asked_for && options->on_skipped)
            options->on_skipped(options->context, vm_method_name(body->method).text, module->refusal.message);
        if (!options->cut_from && !try_phase(module, body, stand_in))
            return base_fail(error, module->refusal.kind, "%s: %s", vm_method_name(body->method).text,
                             module->refusal.message);
    }
    if (!body->is_borrowed) BASE_PUSH(&module->arena, module->bodies, body);
    return true;
}

static bool compile(aot_module *module, aot_report *report, base_error *error)
{
    module->name = aot_identifier(&module->arena, module->options->name, AOT_LONGEST_NAME);
    module->prefix = module->options->source_directory ? module->name : "native";
    if (!aot_check_outputs(module, error)) return false;
    aot_start_tables(module);
    const char *cut_from = module->options->cut_from;
    aot_catalogue catalogue;
    if (cut_from && !aot_read_catalogue(module, cut_from, &catalogue, error)) return false;
    aot_start_profiles(module);
    if (!module->options->keeps_every_body) aot_queue_roots(module, report);
    for (uint32_t next = 0;; next++) {
        if (next == module->queue.count) aot_queue_rest_of_list(module);
        if (next == module->queue.count) break;
        if (!base_check_interrupt(error) || !compile_body(module, module->queue.items[next], report, error))
            return false;
        if (aot_is_excerpt(module) && report->methods > module->options->longest_excerpt) return true;
    }
    if (cut_from) {
        aot_cut(module, &catalogue);
        aot_write_cut_files(module);
    } else {
        aot_write_files(module);
    }
    return aot_build(module, report, error);
}

static BASE_NOINLINE bool compile_or_run_out(aot_module *module, aot_report *report, base_error *error)
{
    jmp_buf out_of_memory;
    module->arena.on_failure = module->scratch.on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    return compile(module, report, error);
}

bool aot_compile(const aot_options *options, aot_report *report, base_error *error)
{
    aot_module module = {.options = options, .target = base_target_current()};
    *report = (aot_report){0};
    bool compiled = compile_or_run_out(&module, report, error);

    for (size_t i = 0; i < BASE_COUNT(module.turns); i++)
        base_output_end_turn(&module.turns[i]);
    base_map *maps[] = {&module.body_of,  &module.families,   &module.allocated,      &module.symbol_of,
                        &module.lines_of, &module.profile_of, &module.given_profiles, &module.serialized};
    for (size_t i = 0; i < BASE_COUNT(maps); i++)
        base_map_free(maps[i]);
    base_table *tables[] = {&module.signature_table, &module.words.runs, &module.checks.runs,
                            &module.symbol_table, &module.fact_table};
    for (size_t i = 0; i < BASE_COUNT(tables); i++)
        base_table_free(tables[i]);
    base_text_free(&module.text);
    base_arena_free(&module.scratch);
    base_arena_free(&module.arena);
    return compiled;
}
