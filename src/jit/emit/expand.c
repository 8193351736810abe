/* Slow paths, and the instructions that are several of the target's: calls, checks and barriers. */
#include "jit/emit/emit.h"

void jit_branch(jit_emitter *self, jit_type type, jit_operand a, unsigned condition, jit_operand b,
                jit_label label)
{
    JIT_PUT(self, BRANCH, type, .condition = (uint8_t)condition, .a = a, .b = b, .label = label);
}

static void add_stop(jit_emitter *self, uint32_t position, const jit_instruction *instruction, bool is_call)
{
    BASE_PUSH(self->function->arena, self->stops, (jit_stop){position, instruction->site, is_call});
}

/* ---- Detours ---- */

jit_label jit_add_detour(jit_emitter *self, jit_detour detour)
{
    detour.start = jit_label_new(&self->assembler);
    BASE_PUSH(self->function->arena, self->detours, detour);
    return detour.start;
}

static void emit_question(jit_emitter *self, const jit_detour *detour)
{
    const jit_instruction *asker = &detour->instruction;
    jit_assembler *assembler = &self->assembler;
    if (asker->request >= JIT_ASK_NEW) jit_put(assembler, (uintptr_t)asker->subject, sizeof(void *));
    jit_question question = {asker->request, (uint8_t)asker->a.base, (uint8_t)asker->b.base,
                             asker->result.kind ? (uint8_t)asker->result.base : JIT_NO_REGISTER};
    jit_put(assembler, base_read32(&question), sizeof question);
    jit_label_here(assembler, detour->start);
    bool may_return = asker->request >= JIT_ASK_POLL;
    JIT_PUT(self, CALL, 0, .a = self->assist, .label = may_return ? detour->other : 0);
    if (detour->other) add_stop(self, assembler->return_position, asker, false);
    JIT_PUT(self, JUMP, 0, .label = may_return ? detour->resume : detour->other);
}

jit_label jit_add_question(jit_emitter *self, const jit_instruction *instruction, unsigned request,
                           jit_label resume)
{
    enum {
        SEARCHED_FAULTS = 4
    };
    jit_label landing = instruction->landing ? instruction->landing->id : instruction->label;
    for (uint32_t i = self->detours.count;
         request <= JIT_ASK_SEARCH && i-- && i + SEARCHED_FAULTS >= self->detours.count;) {
        const jit_detour *same = &self->detours.items[i];
        if (same->emit == emit_question && same->other == landing && same->instruction.request == request &&
            same->instruction.site == instruction->site)
            return same->start;
    }
    jit_detour detour = {emit_question, .resume = resume, .other = landing, .instruction = *instruction};
    detour.instruction.request = (uint8_t)request;
    return jit_add_detour(self, detour);
}

/* ---- Checks ---- */

static void expand_check(jit_emitter *self, const jit_instruction *check)
{
    jit_label resume = jit_label_new(&self->assembler);
    jit_branch(self, (jit_type)check->type, check->a, check->condition, check->b,
               jit_add_question(self, check, check->request, resume));
    jit_label_here(&self->assembler, resume);
}

static void expand_saturation(jit_emitter *self, jit_instruction convert)
{
    convert.opcode = JIT_CONVERT;
    if (self->target->saturates) {
        self->target->emit(&self->assembler, &convert);
        return;
    }
    jit_type type = (jit_type)convert.type;
    convert.type = type == JIT_I4 ? JIT_I4 : JIT_I8;
    self->target->emit(&self->assembler, &convert);
    jit_label resume = jit_label_new(&self->assembler);
    convert.b.base = (jit_register)(convert.from + 16 * type);
    jit_label slow = jit_add_question(self, &convert, JIT_ASK_SATURATE, resume);
    if (type == JIT_U4)
        jit_branch(self, JIT_I8, convert.result, IR_ABOVE, jit_immediate(UINT32_MAX), slow);
    else if (type == JIT_U8)
        jit_branch(self, JIT_I8, convert.result, IR_LESS, jit_immediate(0), slow);
    else
        jit_branch(self, type, convert.result, IR_EQUAL,
                   jit_immediate(type == JIT_I4 ? INT32_MIN : INT64_MIN), slow);
    jit_label_here(&self->assembler, resume);
}

/* ---- Barriers: see gc/abi.h ---- */

static jit_operand of_collector(const jit_emitter *self, size_t offset)
{
    return jit_at(self->target->thread, (int64_t)(offsetof(vm_thread, gc.head) + offset));
}

static void emit_barrier_call(jit_emitter *self, const jit_detour *detour)
{
    jit_instruction asker = detour->instruction;
    jit_label_here(&self->assembler, detour->start);
    asker.a = jit_in(asker.temporaries[0]);
    JIT_PUT(self, ADDRESS, JIT_I8, .result = asker.a, .a = detour->instruction.a);
    JIT_PUT(self, JUMP, 0, .label = jit_add_question(self, &asker, JIT_ASK_BARRIER, detour->resume));
}

static void test_card(jit_emitter *self, const jit_instruction *barrier, unsigned condition, jit_label label)
{
    jit_operand card = jit_in(barrier->temporaries[0]);
    JIT_PUT(self, ADDRESS, JIT_I8, .result = card, .a = barrier->a);
    JIT_PUT(self, SHIFT_RIGHT, JIT_U8, .result = card, .a = card, .b = jit_immediate(GC_CARD_SHIFT));
    JIT_PUT(self, AND, JIT_I8, .result = card, .a = card,
            .b = of_collector(self, offsetof(gc_thread_head, card_mask)));
    JIT_PUT(self, ADD, JIT_I8, .result = card, .a = card,
            .b = of_collector(self, offsetof(gc_thread_head, cards)));
    JIT_PUT(self, MOVE, JIT_U1, .result = card, .a = jit_at(card.base, 0));
    jit_branch(self, JIT_U1, card, condition, of_collector(self, offsetof(gc_thread_head, quiet_card)),
               label);
}

static void emit_card_test(jit_emitter *self, const jit_detour *detour)
{
    jit_label_here(&self->assembler, detour->start);
    test_card(self, &detour->instruction, IR_EQUAL, detour->resume);
    jit_detour call = *detour;
    call.start = jit_label_new(&self->assembler);
    emit_barrier_call(self, &call);
}

static void expand_barrier(jit_emitter *self, const jit_instruction *barrier)
{
    jit_detour detour = {barrier->c.kind ? emit_card_test : emit_barrier_call,
                         .resume = jit_label_new(&self->assembler), .instruction = *barrier};
    jit_label slow = jit_add_detour(self, detour);
    if (barrier->c.kind) {
        jit_operand age = jit_in(barrier->temporaries[0]);
        JIT_PUT(self, MOVE, JIT_U1, .result = age, .a = jit_at(barrier->c.base, GC_AGE_OFFSET));
        jit_branch(self, JIT_U1, age, IR_ABOVE_EQUAL, of_collector(self, offsetof(gc_thread_head, least_age)),
                   slow);
    } else {
        test_card(self, barrier, IR_NOT_EQUAL, slow);
    }
    jit_label_here(&self->assembler, detour.resume);
}

/* ---- Calls ---- */

static void emit_way_out(jit_emitter *self, const jit_detour *detour)
{
    jit_label_here(&self->assembler, detour->start);
    JIT_PUT(self, MOVE, JIT_I8, .result = jit_in(self->target->scratch), .a = jit_pointer(jit_host.leave));
    JIT_PUT(self, JUMP, 0, .label = detour->resume);
}

/* Lowering has seen to it that a known callee's machine_code is not NULL. */
static void expand_method_call(jit_emitter *self, const jit_instruction *call)
{
    jit_operand code = jit_at(self->target->method, offsetof(vm_method, machine_code));
    if (!call->subject) {
        jit_detour detour = {emit_way_out, .resume = jit_label_new(&self->assembler)};
        JIT_PUT(self, MOVE, JIT_I8, .result = jit_in(self->target->scratch), .a = code);
        code = jit_in(self->target->scratch);
        jit_branch(self, JIT_I8, code, IR_EQUAL, jit_immediate(0), jit_add_detour(self, detour));
        jit_label_here(&self->assembler, detour.resume);
    }
    JIT_PUT(self, CALL, 0, .a = code, .label = call->landing->id);
    add_stop(self, self->assembler.return_position, call, true);
}

static void expand_exposure(jit_emitter *self, const jit_instruction *expose)
{
    jit_operand activation = jit_in(expose->temporaries[0]), place = jit_in(expose->temporaries[1]);
    jit_label here = jit_label_new(&self->assembler);
    JIT_PUT(self, MOVE, JIT_I8, .result = activation,
            .a = jit_at(self->target->thread, offsetof(vm_thread, activation)));
    JIT_PUT(self, LABEL_ADDRESS, JIT_I8, .result = place, .label = here);
    jit_label_here(&self->assembler, here);
    add_stop(self, self->assembler.bytes.count, expose, true);
    JIT_PUT(self, STORE, JIT_I8, .a = jit_at(activation.base, offsetof(jit_activation, innermost.caller)),
            .b = jit_in(self->target->frame));
    JIT_PUT(self, STORE, JIT_I8,
            .a = jit_at(activation.base, offsetof(jit_activation, innermost.return_address)), .b = place);
}

void jit_expand(jit_emitter *self, const jit_instruction *instruction)
{
    switch (instruction->opcode) {
    case JIT_SPILL: JIT_PUT(self, STORE, instruction->type, .a = instruction->a, .b = instruction->b); break;
    case JIT_CALL_METHOD: expand_method_call(self, instruction); break;
    case JIT_CALL_C: JIT_PUT(self, CALL, 0, .a = instruction->a); break;
    case JIT_CHECK: expand_check(self, instruction); break;
    case JIT_ASK:
        JIT_PUT(self, JUMP, 0, .label = jit_add_question(self, instruction, instruction->request, 0));
        break;
    case JIT_EXPOSE: expand_exposure(self, instruction); break;
    case JIT_SATURATE: expand_saturation(self, *instruction); break;
    case JIT_BARRIER: expand_barrier(self, instruction); break;
    default:
        if (jit_expand_object(self, instruction)) break;
        jit_instruction plain = *instruction;
        if (plain.landing) plain.label = jit_add_question(self, instruction, instruction->request, 0);
        self->target->emit(&self->assembler, &plain);
    }
}
