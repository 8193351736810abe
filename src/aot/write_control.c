/* Calls, jumps and throws as C. */
#include "aot/writer.h"
#include "compiler/support.h"
#include "vm/types/dispatch.h"

#include <math.h>

#define RARE_SHARE 0.11F

/* ---- Calls ---- */

/* ", a, b" */
static const char *arguments(aot_writer *self)
{
    const char *list = "";
    for (uint32_t i = 1; i < self->instruction->operand_count; i++)
        list = aot_format(self, "%s, %s", list, aot_operand(self, i));
    return list;
}

static aot_signature *signature_of_call(aot_writer *self)
{
    const ir_instruction *call = self->instruction;
    aot_type *types = BASE_NEW_ARRAY(self->arena, aot_type, call->operand_count);
    for (uint32_t i = 1; i < call->operand_count; i++)
        types[i - 1] = aot_type_of_value(call->operands[i]);
    return aot_signature_of(self->module, aot_type_of_value(call->result), types, call->operand_count - 1U);
}

static void test_for_exception(aot_writer *self)
{
    if (self->instruction->opcode != IR_CALL_NATIVE)
        aot_unwind_if_threw(self);
    else if (aot_needs_frame(self->instruction))
        aot_line(self, "ASK_IF(frame->thread->exception, MODULE_SEARCH, %u, %s)", aot_site(self),
                 aot_exit_label(self, self->block->region, AOT_EXIT_ASSIST));
}

static void assign_call(aot_writer *self, const char *call)
{
    const ir_value *result = self->instruction->result;
    if (aot_handler_may_read(self, result)) {
        aot_line(self, "{");
        self->indent++;
        aot_line(self, "%s result = %s;", aot_use_type(self, aot_type_of_value(result)), call);
        test_for_exception(self);
        aot_assign(self, "result");
        aot_close(self);
        return;
    }
    if (result)
        aot_assign(self, "%s", call);
    else
        aot_line(self, "%s;", call);
    test_for_exception(self);
}

static void make_call(aot_writer *self, const char *call)
{
    if (aot_needs_frame(self->instruction)) aot_line(self, "frame->site = %u;", aot_site(self));
    assign_call(self, call);
}

static void call_through(aot_writer *self, const char *method, const char *list)
{
    aot_signature *signature = signature_of_call(self);
    make_call(self, aot_format(self, "CODE(%s, %s, %s)(frame%s, %s)", signature->name, method,
                               aot_use_signature(self, signature), list, method));
}

static void call_by_cell(aot_writer *self, vm_method *method, const char *list)
{
    aot_signature *signature = signature_of_call(self);
    aot_use_signature(self, signature);
    uint32_t cell = aot_code_cell(self, method, signature);
    make_call(self,
              aot_format(self, "CODE_IN(%s, %u)(frame%s, cells[%u])", signature->name, cell, list, cell - 1));
}

static const char *cached_dispatch(aot_writer *self, const char *receiver)
{
    const char *declared = aot_operand(self, 0);
    return aot_format(self, "CACHED_CALL(%u, %s, %s, %s)", aot_inline_cache(self), receiver, declared,
                      aot_thread(self));
}

static void dispatch(aot_writer *self, const char *list)
{
    vm_method *declared = self->instruction->operands[0]->method;
    const char *receiver = aot_operand(self, 1);
    uint32_t slot;
    aot_require(self->module, vm_method_slot(declared, &slot, &self->module->refusal));
    const char *fast_path = slot == VM_SLOT_NONE ? cached_dispatch(self, receiver)
                                                 : aot_format(self, "try_vtable(%s, %u)", receiver, slot);
    uint32_t cell = aot_cell(self, aot_method_symbol(self->module, declared), true);
    aot_line(self, "{");
    self->indent++;
    aot_line(self, "module_word target = %s;", fast_path);
    aot_open(self, "if (!target)");
    aot_ask(self, "target", "DISPATCH", aot_format(self, "%u", cell), receiver);
    aot_close(self);
    call_through(self, "target", list);
    aot_close(self);
}

/* The relay does all that any other call does in line, from checking the stack to dispatching. */
static void call_by_relay(aot_writer *self)
{
    if (!self->is_linked) aot_line(self, "LINK();");
    self->is_linked = true;
    const char *list = arguments(self);
    vm_method *declared = self->instruction->operands[0]->method;
    uint32_t cell = aot_cell(self, aot_method_symbol(self->module, declared), true), slot;
    const char *callee = aot_format(self, "BY_CELL(%u)", cell);
    if (self->instruction->opcode == IR_CALL_VIRTUAL) {
        aot_require(self->module, vm_method_slot(declared, &slot, &self->module->refusal));
        callee = slot == VM_SLOT_NONE ? aot_format(self, "BY_DISPATCH(%u)", cell)
                                      : aot_format(self, "BY_VTABLE(%u, %u)", cell, slot);
    }
    aot_signature *signature = signature_of_call(self);
    aot_use_signature(self, signature);
    signature->is_relayed = true;
    bool checks_null = self->instruction->operand_count > 1 && self->instruction->flags & IR_NULL_CHECKED;
    assign_call(self, aot_format(self, "%s_relay_%s(frame%s, %s | AT_SITE(%u)%s%s)", self->module->prefix,
                                 signature->name, list, callee, aot_site(self),
                                 checks_null ? " | CHECKING_NULL" : "", self->is_in_chain ? " | NEXT" : ""));
}

static void write_call(aot_writer *self)
{
    const ir_instruction *call = self->instruction;
    /* C promises no tail calls. In a body that the importer made up, one is only a saving. */
    if (call->flags & IR_TAIL && call->site.frame->method->kind == VM_METHOD_IL)
        aot_refuse(self->module, "it makes an explicit tail call");
    const ir_value *callee = call->operands[0];
    if (callee->kind == IR_METHOD && aot_is_brief(self)) {
        call_by_relay(self);
        return;
    }
    aot_link(self);
    const char *list = arguments(self);
    if (call->operand_count > 1) aot_check_null(self, 1);

    aot_body *direct = callee->kind == IR_METHOD ? aot_direct_callee(self->module, callee->method) : NULL;
    if (call->opcode == IR_CALL && direct) {
        BASE_PUSH(&self->module->arena, self->body->callees, direct);
        make_call(self, aot_format(self, "%s(frame%s, 0)", direct->identifier, list));
    } else if (call->opcode == IR_CALL_VIRTUAL) {
        dispatch(self, list);
    } else if (callee->kind == IR_METHOD) {
        call_by_cell(self, callee->method, list);
    } else {
        call_through(self, aot_operand(self, 0), list);
    }
}

/* What was missing here may be there when the app runs. */
static bool reports_missing_code(const ir_instruction *call)
{
    const ir_value *callee = call->operands[0];
    if (callee->kind != IR_ROUTINE || callee->routine != &ir_support_routines[IR_SUPPORT_THROW_ERROR])
        return false;
    int64_t kind = call->operands[1]->integer;
    return (kind >= BASE_ERROR_IO && kind <= BASE_ERROR_FIELD_ACCESS) || kind == BASE_ERROR_VERIFICATION;
}

/* Says whether the call is of one of the C library's roundings, which need none. */
static bool write_rounding(aot_writer *self)
{
    static const struct {
        const char *way;
        float (*of_single)(float);
        double (*of_double)(double);
    } roundings[] = {{"round", rintf, rint},
                     {"floor", floorf, floor},
                     {"ceiling", ceilf, ceil},
                     {"truncate", truncf, trunc}};
    const ir_value *callee = self->instruction->operands[0];
    if (callee->kind != IR_ROUTINE || !self->instruction->result) return false;
    for (size_t i = 0; i < BASE_COUNT(roundings); i++) {
        bool is_single = callee->routine->function == (void (*)(void))roundings[i].of_single;
        if (!is_single && callee->routine->function != (void (*)(void))roundings[i].of_double) continue;
        aot_assign(self, "TO_WHOLE(%s, %s, %s)", roundings[i].way, is_single ? "r4" : "r8",
                   aot_operand(self, 1));
        return true;
    }
    return false;
}

static void write_native_call(aot_writer *self)
{
    const ir_instruction *call = self->instruction;
    if (write_rounding(self)) return;
    if (reports_missing_code(call)) aot_refuse(self->module, "it uses something that cannot be found");
    if (aot_needs_frame(call)) aot_link(self);
    const char *types = "", *function = aot_operand(self, 0), *list = arguments(self);
    for (uint32_t i = 1; i < call->operand_count; i++)
        types = aot_format(self, "%s, %s", types, aot_use_type(self, aot_type_of_value(call->operands[i])));
    if (call->operand_count > 1) aot_check_null(self, 1);
    if (aot_needs_frame(call)) aot_line(self, "module_frame_expose(frame);");
    make_call(self,
              aot_format(self, "((%s (*)(%s))%s)(%s)", aot_use_type(self, aot_type_of_value(call->result)),
                         *types ? types + 2 : "void", function, *list ? list + 2 : ""));
}

/* ---- Jumps ---- */

static bool must_link_for(const aot_writer *self, const ir_block *target)
{
    return self->needs_link[target->id] && !self->is_linked;
}

/* `start` is the `if` or `case` that the jump belongs to. */
static void jump_after(aot_writer *self, const char *start, const ir_block *target)
{
    self->is_jumped_to[target->id] = true;
    if (!must_link_for(self, target)) {
        aot_line(self, "%s goto b%u;", start, target->id);
        return;
    }
    aot_open(self, "%s", start);
    aot_link(self);
    aot_line(self, "goto b%u;", target->id);
    aot_close(self);
    self->is_linked = false;
}

static void jump(aot_writer *self, const ir_block *target)
{
    if (must_link_for(self, target)) aot_link(self);
    if (target->id == self->block->id + 1) return;
    self->is_jumped_to[target->id] = true;
    aot_line(self, "goto b%u;", target->id);
}

/* Without a profile only cold code weighs so little. The C compiler's own guesses serve for the rest. */
static bool is_rare_way(const ir_block *from, const ir_block *to, const ir_block *other)
{
    if (aot_block_is_cold(to) || aot_block_is_cold(other)) return !aot_block_is_cold(other);
    return to->weight < RARE_SHARE * BASE_MIN(from->weight, other->weight);
}

static void branch(aot_writer *self, const char *condition)
{
    const ir_block *taken = self->block->successors[0], *other = self->block->successors[1];
    if (taken->id == self->block->id + 1) {
        condition = aot_format(self, "!(%s)", condition);
        taken = self->block->successors[1];
        other = self->block->successors[0];
    }
    if (is_rare_way(self->block, taken, other))
        condition = aot_format(self, aot_block_is_cold(taken) ? "RARELY(%s)" : "UNLIKELY(%s)", condition);
    else if (is_rare_way(self->block, other, taken))
        condition = aot_format(self, aot_block_is_cold(other) ? "!RARELY(!(%s))" : "LIKELY(%s)", condition);
    jump_after(self, aot_format(self, "if (%s)", condition), taken);
    jump(self, other);
}

static void write_switch(aot_writer *self)
{
    const ir_block *block = self->block, *otherwise = block->successors[block->successor_count - 1];
    aot_line(self, "switch (%s) {", aot_operand(self, 0));
    for (uint32_t i = 0; i + 1 < block->successor_count; i++)
        if (block->successors[i] != otherwise)
            jump_after(self, aot_format(self, "case %u:", i), block->successors[i]);
    jump_after(self, "default:", otherwise);
    aot_line(self, "}");
}

/* The test on entry shares its load with the one that decides whether the body runs at all. */
static const char *staleness(const aot_writer *self)
{
    bool is_first = !self->outer_name && self->block->id == 0;
    for (const ir_instruction *earlier = self->block->first; earlier; earlier = earlier->next)
        is_first &= !(ir_effects(earlier) & IR_RUNS_CODE);
    return is_first ? "state != MODULE_READY" : "IS_STALE";
}

/* ---- Exceptions ---- */

static void unwind(aot_writer *self)
{
    self->is_in_chain = false;
    aot_line(self, "goto %s;", aot_exit_label(self, self->block->region, AOT_EXIT_UNWIND));
}

static void write_throw(aot_writer *self, const char *request)
{
    aot_ask(self, NULL, request, aot_operand(self, 0), "0");
    unwind(self);
}

/* The call before it always throws. */
static void write_unreachable(aot_writer *self)
{
    if (self->is_in_chain)
        unwind(self);
    else
        aot_line(self, "__builtin_trap();");
}

static void write_resume(aot_writer *self)
{
    const char *exception = aot_operand(self, 0), *target = aot_operand(self, 1);
    if (!self->is_linked) aot_line(self, "LINK();");
    aot_line(self, "frame->thread->exception = (obj_object *)%s;", exception);
    aot_line(self, "frame->thread->catch_target = %s;", target);
    unwind(self);
}

static void take_from_thread(aot_writer *self, const char *member)
{
    self->uses_frame = true;
    aot_assign(self, "(module_word)frame->thread->%s", member);
    aot_line(self, "frame->thread->%s = 0;", member);
}

bool aot_write_control(aot_writer *self)
{
    const ir_instruction *instruction = self->instruction;
    switch (instruction->opcode) {
    case IR_CALL:
    case IR_CALL_VIRTUAL: write_call(self); break;
    case IR_CALL_NATIVE: write_native_call(self); break;
    case IR_POLL:
        self->uses_polled = true;
        aot_poll_if(self, "IS_POLL_REQUESTED()");
        break;
    case IR_JUMP: jump(self, self->block->successors[0]); break;
    case IR_BRANCH: branch(self, aot_condition(self)); break;
    case IR_BRANCH_REPLACED: branch(self, staleness(self)); break;
    case IR_SWITCH: write_switch(self); break;
    case IR_RETURN:
        aot_line(self, "return%s%s;", instruction->operand_count ? " " : "",
                 instruction->operand_count ? aot_operand(self, 0) : "");
        break;
    case IR_CAUGHT: take_from_thread(self, "exception"); break;
    case IR_CAUGHT_TARGET: take_from_thread(self, "catch_target"); break;
    case IR_THROW: write_throw(self, "THROW"); break;
    case IR_RETHROW: write_throw(self, "RETHROW"); break;
    case IR_RESUME: write_resume(self); break;
    case IR_UNREACHABLE: write_unreachable(self); break;
    default: return false;
    }
    return true;
}
