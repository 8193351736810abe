/* Which methods can be inlined, and which are worth it. Sizes of methods are in bytes of IL. */
#include "transform/inline/inline.h"

#include "compiler/il.h"
#include "compiler/import.h"
#include "transform/profile.h"
#include "vm/debugger.h"
#include "vm/known.h"
#include "vm/roles.h"

enum {
    TINY = 20, /* No larger than the call. */
    DEEPEST = 16,
    /* In instructions added. */
    EASY_GROWTH = 250,
    MOST_GROWTH = 2000,
    MOST_GROWTH_IN_C = 600,
    /* Callees no larger than their calls add no instructions, but can double the calls at each level. */
    MOST_ADDED_CALLS = 512,
    MOST_ADDED_CALLS_IN_C = 192,
    MOST_RECURSION = 2,
    LARGEST_RECURSIVE = 80,
    LARGEST_AGGRESSIVE = 1200,
    LARGEST_FORMULA = 300,
    MOST_CALLS_IN_FORMULA = 2,
    /* One that is marked so and given several constants is a template, of which the constants leave a part.
     */
    LARGEST_TEMPLATE = 6000,
    LEAST_TEMPLATE_CONSTANTS = 2,
    /* For C, any other callee that is given a constant may be so much too large, until that has pruned it. */
    MOST_PRUNED = 160,
    IL_BYTES_PER_INSTRUCTION = 4,
    MOST_BLOCK_BYTES = 320, /* By which the blocks of inlined localloc may enlarge a frame. */
    /* In steps. A call costs about six, and that is not worth saving in a callee that runs for longer than
     * this. */
    LONG_RUNNING = 120,
    /* A longer one is faster left as native code, despite the cost of the call. */
    LONG_FOR_NATIVE = 40,
};

#define IN_A_LOOP 2.0F /* A weight. */

/* The largest callee for a call of at least this weight. */
static const struct {
    float weight;
    uint16_t size[2]; /* The second is for C, unless a profile shows that the call is hot. */
} size_limits[] = {
    {4, {500, 200}}, {0.9F, {160, 72}}, {0.2F, {100, 56}}, {0.04F, {40, 28}}, {0, {TINY, TINY}}};

bool inline_is_patchable(const vm_method *method)
{
    return method->kind == VM_METHOD_IL && !method->module->assembly->is_framework;
}

/* No method of an assembly may run before its module's initializer has. */
static bool has_started(const inliner *self, vm_assembly *assembly)
{
    if (assembly == self->function->method->module->assembly || assembly == vm_corelib()) return true;
    base_error error;
    vm_class *module = vm_assembly_class_at(assembly, 0, &error);
    if (!module || !vm_class_load(module, &error)) return opt_do_without(&error);
    ir_assume(self->function, IR_ASSUMES_CLASS, module, NULL);
    return !(module->layout_flags & VM_LAYOUT_HAS_INITIALIZER) ||
           (!self->function->portable && BASE_LOAD_ACQUIRE(&module->initialized));
}

static bool is_allowed(const inliner *self, vm_method *method)
{
    if (method->kind == VM_METHOD_UNBOXING || method->kind == VM_METHOD_OPEN_STATIC) return true;
    if (method->kind != VM_METHOD_IL || method->attributes & META_METHOD_REQUIRE_SECURITY_OBJECT ||
        method->implementation & (META_IMPL_NO_INLINING | META_IMPL_NO_OPTIMIZATION | META_IMPL_SYNCHRONIZED))
        return false;
    if (vm_member_has_role(method->owner, method->name, MANIFEST_RUNS_POOL_JOBS)) return false;
    if (vm_probes_for(method)) return false;
    vm_assembly *assembly = method->module->assembly;
    if (assembly->is_debuggable && !self->function->method->module->assembly->is_debuggable) return false;
    for (uint32_t i = 0; i < self->refused.count; i++)
        if (self->refused.items[i] == method) return false;
    return has_started(self, assembly);
}

static bool is_struct_method(const vm_method *method)
{
    return vm_class_is(method->owner, VM_CLASS_VALUE_TYPE) && !vm_method_is_static(method);
}

static bool is_for_c(const inliner *self)
{
    return self->optimizer->config->target == OPT_TARGET_C;
}

/* Whether the interpreter has a profile of the function, but none of the method. */
static bool lacks_profile(const inliner *self, vm_method *method)
{
    return self->is_profiled && !is_for_c(self) && !opt_find_profile(self->optimizer, method);
}

/* Such a method gets no profile however often it runs. The C compiler may have inlined it in its caller. */
static bool runs_natively(const inliner *self, inline_site site, vm_method *method)
{
    if (!lacks_profile(self, method)) return false;
    for (const ir_frame *frame = site.call->site.frame; frame->caller.frame; frame = frame->caller.frame)
        if (BASE_LOAD_RELAXED(&frame->method->native_code)) return true;
    return BASE_LOAD_RELAXED(&method->native_code) != NULL;
}

static uint32_t count_constants(const ir_instruction *call)
{
    uint32_t constants = 0;
    for (uint32_t i = 1; i < call->operand_count; i++)
        constants += call->operands[i]->kind == IR_INTEGER;
    return constants;
}

/* A struct's method with no branch, as a vector's operators are. The C compiler's time goes by branches, so a
 * copy costs it no more than the call, and the operands can stay in registers. */
static bool is_formula(const vm_method *method)
{
    const vm_method *definition = method->definition;
    meta_body body;
    if (method->kind != VM_METHOD_IL || !vm_class_is(method->owner, VM_CLASS_VALUE_TYPE) ||
        !meta_read_body(definition->module->image, definition->token, &body, NULL) ||
        body.code_size > LARGEST_FORMULA)
        return false;
    uint32_t calls = 0;
    for (il_instruction at = {0}; at.end < body.code_size;) {
        if (!il_decode(&body, at.end, &at) || at.opcode->operand >= IL_OPERAND_SHORT_TARGET) return false;
        il_action action = (il_action)at.opcode->action;
        calls += action == IL_CALL || action == IL_CALL_VIRTUAL || action == IL_NEW_OBJECT;
    }
    return calls <= MOST_CALLS_IN_FORMULA;
}

/* Such a call, however rare, keeps the variable in memory for all the rest of the function. */
static bool passes_address_of_struct(const inliner *self, const ir_instruction *call)
{
    if (self->optimizer->config->target == OPT_TARGET_C) return false;
    const ir_instruction *at = call->previous;
    for (uint32_t distance = 0; at && distance < 2U * call->operand_count; distance++, at = at->previous)
        if (at->opcode == IR_ADDRESS && at->operands[0]->type == IR_STRUCT && opt_reads(call, at->result))
            return true;
    return false;
}

static uint32_t size_limit(const inliner *self, inline_site site, vm_method *method, float weight)
{
    uint32_t copies = 0;
    for (const ir_frame *frame = site.call->site.frame; frame; frame = frame->caller.frame)
        copies += frame->method == method;
    if (copies > MOST_RECURSION || (copies && weight < 0.1F) || site.call->site.frame->depth >= DEEPEST)
        return 0;
    int32_t growth = self->optimizer->growth;
    if (growth >= 2 * MOST_GROWTH) return 0;
    /* Even in cold code, a struct's small methods must not keep it in memory. */
    if (opt_is_cold(site.block)) return is_struct_method(method) && method->kind == VM_METHOD_IL ? TINY : 0;
    if (copies) return growth < MOST_GROWTH_IN_C ? LARGEST_RECURSIVE : 0;
    if (is_for_c(self) && growth <= MOST_GROWTH && is_formula(method)) return LARGEST_FORMULA;
    const opt_profile *profile = opt_find_profile(self->optimizer, self->function->method);
    bool is_thrifty = is_for_c(self) && (!profile || weight < profile->hot_weight);
    if (growth > (is_thrifty ? MOST_GROWTH_IN_C : MOST_GROWTH)) return TINY;

    /* The more has been inlined, the more often a call must run. */
    float pressure = (float)growth / EASY_GROWTH;
    weight /= 1 + pressure * pressure;
    if (method->implementation & META_IMPL_AGGRESSIVE_INLINING) {
        if (weight < 0.04F) return passes_address_of_struct(self, site.call) ? 10 * TINY : 3 * TINY;
        bool is_template =
            !is_thrifty && growth < EASY_GROWTH && count_constants(site.call) >= LEAST_TEMPLATE_CONSTANTS;
        return is_template ? LARGEST_TEMPLATE : LARGEST_AGGRESSIVE;
    }
    /* A method that was called often would have a profile by the time its caller has one. */
    if (method->kind == VM_METHOD_IL && lacks_profile(self, method))
        weight = BASE_MIN(weight, runs_natively(self, site, method) ? 0.9F : 0.1F);
    if (passes_address_of_struct(self, site.call) && !method->module->assembly->is_framework)
        weight = BASE_MAX(weight, 0.2F);
    uint32_t row = 0;
    while (weight < size_limits[row].weight)
        row++;
    uint32_t limit = size_limits[row].size[is_thrifty];
    return is_struct_method(method) ? limit + limit / 2 : limit;
}

static bool is_alike(const ir_value *value, ir_type type, const vm_class *class)
{
    if (type == IR_STRUCT) return value->type == IR_STRUCT && value->class->size == class->size;
    return value->type == type || (ir_value_size(value) == 8 && value->type != IR_R8 &&
                                   value->type != IR_STRUCT && (type == IR_I8 || type == IR_REFERENCE));
}

/* A call through a pointer may have any signature. */
static bool fits_call(const ir_function *callee, const ir_instruction *call)
{
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        if (!is_alike(call->operands[i + 1], callee->variables.items[i]->type,
                      callee->variables.items[i]->class))
            return false;
    return !call->result || is_alike(call->result, ir_type_of(callee->result), callee->result);
}

static bool needs_own_frame(const ir_function *callee, const ir_instruction *instruction)
{
    if (instruction->opcode == IR_CALL_NATIVE)
        return instruction->operands[0]->kind == IR_ROUTINE &&
               instruction->operands[0]->routine->flags & VM_ROUTINE_WALKS_STACK;
    return instruction->opcode == IR_ALLOCATE_STACK ||
           (instruction->flags & IR_TAIL && callee->method->kind == VM_METHOD_IL);
}

static bool can_share_frame(const ir_function *callee)
{
    /* A trace ends at the frame that catches, and that must be a real one. */
    for (uint32_t id = 0; id < callee->regions.count; id++)
        if (callee->regions.items[id]->kind != IR_REGION_CLEANUP) return false;
    bool returns = false;
    IR_EACH_BLOCK(block, callee) {
        IR_EACH_INSTRUCTION(instruction, block)
            if (needs_own_frame(callee, instruction)) return false;
        returns |= block->last->opcode == IR_RETURN;
    }
    return returns;
}

static ir_function *import(inliner *self, const ir_instruction *call, vm_method *method, uint32_t *block_room)
{
    base_error error;
    const vm_signature *signature = vm_method_signature(method, &error);
    if (!signature) opt_do_without(&error);
    if (!signature || signature->count + signature->has_this != call->operand_count - 1) return NULL;
    ir_value **constants = OPT_ARRAY(self->optimizer, ir_value *, call->operand_count);
    for (uint32_t i = 1; i < call->operand_count; i++)
        if (!ir_is_variable(call->operands[i]) && call->operands[i]->kind != IR_OBJECT)
            constants[i - 1] = call->operands[i];

    ir_function *callee = ir_function_new(self->function->arena, method);
    callee->portable = self->function->portable;
    callee->records_assumptions = self->function->records_assumptions;
    if (!ir_import(callee, &(ir_import_options){.constant_arguments = constants, .block_room = block_room},
                   &error))
        opt_do_without(&error);
    else if (can_share_frame(callee))
        return fits_call(callee, call) ? callee : NULL;
    BASE_PUSH(self->optimizer->scratch, self->refused, method);
    return NULL;
}

/* How many more calls there are once it has replaced one. */
static uint32_t count_added_calls(const ir_function *callee)
{
    uint32_t count = 0;
    IR_EACH_BLOCK(block, callee) {
        IR_EACH_INSTRUCTION(instruction, block)
            count += instruction->opcode == IR_CALL || instruction->opcode == IR_CALL_VIRTUAL;
    }
    return count ? count - 1 : 0;
}

/* An app's method that makes several calls is copied into the fallback too, and saves the least by being
 * inlined. So without a profile it needs a loop. Static methods and those of structs mostly call formulas,
 * which vanish. */
static bool is_too_costly_for_c(const inliner *self, vm_method *method, const ir_function *callee,
                                float weight)
{
    bool is_of_object = !vm_method_is_static(method) && !is_struct_method(method);
    return is_for_c(self) && !self->is_profiled && inline_is_patchable(method) && is_of_object &&
           weight < IN_A_LOOP && opt_il_size(method) > TINY && count_added_calls(callee);
}

ir_function *inline_import(inliner *self, inline_site site, vm_method *method, float weight)
{
    uint32_t limit = is_allowed(self, method) ? size_limit(self, site, method, weight) : 0;
    uint32_t excess = BASE_MAX(opt_il_size(method), limit) - limit;
    bool may_shrink = is_for_c(self) && !opt_is_cold(site.block) && count_constants(site.call);
    if (!limit || excess > (may_shrink ? MOST_PRUNED : 0)) return NULL;
    optimizer *owner = self->optimizer;
    uint32_t block_room = MOST_BLOCK_BYTES - owner->block_bytes;
    /* The framework's users of localloc format and parse, which would only swell their callers. */
    ir_function *callee =
        import(self, site.call, method, method->module->assembly->is_framework ? NULL : &block_room);
    if (!callee) return NULL;
    opt_prepare_blocks(owner, callee);

    uint32_t size = opt_function_size(callee);
    if (excess && size * IL_BYTES_PER_INSTRUCTION > limit) return NULL;
    float steps = 0;
    owner->work += size;
    IR_EACH_BLOCK(block, callee)
        steps += block->weight * (float)opt_block_size(block, size);
    bool is_long = owner->config->target != OPT_TARGET_MACHINE && runs_natively(self, site, method)
                       ? steps > LONG_FOR_NATIVE
                       : steps > LONG_RUNNING && !is_struct_method(method);
    if (is_long && !(method->implementation & META_IMPL_AGGRESSIVE_INLINING)) return NULL;
    if (is_too_costly_for_c(self, method, callee, weight)) return NULL;
    uint32_t added_calls = owner->added_calls + count_added_calls(callee);
    if (added_calls > (owner->config->target == OPT_TARGET_C ? MOST_ADDED_CALLS_IN_C : MOST_ADDED_CALLS))
        return NULL;
    owner->added_calls = added_calls;
    owner->growth += BASE_MAX((int32_t)size - site.call->operand_count - 1, 0);
    owner->block_bytes = MOST_BLOCK_BYTES - block_room;

    optimizer inner = *owner;
    inner.function = callee;
    if (!(owner->config->disabled & 1U << OPT_FINALLY)) opt_finally(&inner);
    return callee;
}
