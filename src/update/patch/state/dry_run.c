#include "update/patch/state/dry_run.h"

#include "vm/exceptions/exception.h"
#include "vm/loader/module.h"
#include "vm/loader/resolve.h"
#include "vm/objects/invoke.h"

#include <string.h>

/* Marks a token whose method or field must be the real one, since a delegate or handle would outlive a
 * stand-in. */
#define REAL_TOKEN 0x80000000U

enum {
    NOP = 0x00,
    RET = 0x2A
};

typedef struct stand_in stand_in;

/* On the stack. Stand-ins are only ever called directly, so none runs once this is gone. */
typedef struct run {
    const update_dry_run *plan;
    vm_field *shadow_fields; /* Beside plan->shadows. */
    stand_in *stand_ins;
} run;

struct stand_in {
    vm_dynamic_method interface;
    run *run;
    stand_in *next;
    const vm_method *original;
    vm_method *method;
    vm_scope scope;
    meta_body il;
};

static stand_in *stand_in_for(run *self, vm_method *original, base_error *error);

static bool uses_shadow(const run *self, const vm_method *method)
{
    const update_dry_run *plan = self->plan;
    if (method->kind != VM_METHOD_IL || vm_method_is_virtual(method)) return false;
    const update_method *known =
        update_find_method(plan->program, method->module->image, plan->side, method->token);
    for (uint32_t i = 0; known && i < plan->shadow_count; i++)
        if (update_set_has(known->effects.reads, plan->shadows[i].number) ||
            update_set_has(known->effects.writes, plan->shadows[i].number))
            return true;
    return false;
}

static bool get_member(vm_dynamic_method *interface, meta_token token, vm_member *member, base_error *error)
{
    const stand_in *self = (stand_in *)interface;
    const update_dry_run *plan = self->run->plan;
    if (!vm_resolve_member(&self->scope, token & ~REAL_TOKEN, member, error)) return false;
    if (token & REAL_TOKEN) return true;
    for (uint32_t i = 0; member->field && i < plan->shadow_count; i++)
        if (member->field == plan->shadows[i].real) member->field = &self->run->shadow_fields[i];
    if (!member->method || !uses_shadow(self->run, member->method)) return true;
    const stand_in *callee = stand_in_for(self->run, member->method, error);
    member->method = callee ? callee->method : NULL;
    return callee != NULL;
}

static bool get_body(vm_dynamic_method *interface, meta_body *il, meta_blob *locals,
                     base_error *error BASE_UNUSED)
{
    const stand_in *self = (stand_in *)interface;
    *il = self->il;
    *locals = meta_signature(self->scope.module->image, il->locals);
    return true;
}

static bool get_signature(vm_dynamic_method *interface, meta_token token, meta_blob *blob,
                          base_error *error BASE_UNUSED)
{
    *blob = meta_signature(((stand_in *)interface)->scope.module->image, token);
    return true;
}

static obj_string *get_string(vm_dynamic_method *interface, meta_token token, base_error *error)
{
    return vm_resolve_string(&((stand_in *)interface)->scope, token, error);
}

/* With room for one more instruction. */
static uint8_t *copy_code(vm_context *stage, const meta_body *body, base_error *error)
{
    uint8_t *code = vm_allocate(stage, (size_t)body->code_size + 1, error);
    if (!code) return NULL;
    memcpy(code, body->code, body->code_size);
    for (il_token_walk walk = {0}; il_next_token(body, &walk);) {
        il_action action = walk.opcode->action;
        meta_token marked = walk.token | REAL_TOKEN;
        if (action == IL_FUNCTION || action == IL_VIRTUAL_FUNCTION || action == IL_HANDLE)
            memcpy(code + walk.end - sizeof marked, &marked, sizeof marked);
    }
    return code;
}

static stand_in *new_stand_in(run *self, vm_method *original, base_error *error)
{
    vm_context *stage = self->plan->stage;
    const vm_signature *signature = vm_method_signature(original, error);
    stand_in *made = signature ? vm_allocate(stage, sizeof *made, error) : NULL;
    if (!made || !vm_context_depend(stage, original->context, error)) return NULL;
    *made = (stand_in){.interface = {get_body, get_member, get_signature, get_string},
                       .run = self,
                       .original = original,
                       .scope = {original->module, original->owner->arguments, original->arguments, NULL}};
    if (!meta_read_body(original->module->image, original->token, &made->il, error)) return NULL;
    made->il.code = copy_code(stage, &made->il, error);
    made->method = made->il.code ? vm_method_new_dynamic(stage, original->module, original->name, signature,
                                                         &made->interface, error)
                                 : NULL;
    if (!made->method) return NULL;
    made->method->owner = original->owner;
    made->method->arguments = original->arguments;
    made->method->attributes = original->attributes;
    return made;
}

static stand_in *stand_in_for(run *self, vm_method *original, base_error *error)
{
    stand_in *found = self->stand_ins;
    while (found && found->original != original)
        found = found->next;
    if (found || !(found = new_stand_in(self, original, error))) return found;
    found->next = self->stand_ins;
    return self->stand_ins = found;
}

/* The other statements become nops, so every offset stays. A patch keeps the offsets of a body too. */
static bool keep_statements(const update_dry_run *plan, meta_body *il, base_error *error)
{
    const update_statements *body = &plan->initializer->bodies[plan->side];
    size_t clause_size = il->clauses.is_fat ? 24 : 12; /* ECMA-335 II.25.4.6 */
    uint8_t *code = vm_allocate(plan->stage, (size_t)il->code_size + 1, error);
    uint8_t *clauses = code ? vm_allocate(plan->stage, il->clauses.count * clause_size + 1, error) : NULL;
    if (!clauses) return false;
    BASE_ASSERT(il->code_size == body->flow.body.code_size);
    memset(code, NOP, il->code_size);
    meta_clauses all = il->clauses;
    il->clauses = (meta_clauses){clauses, 0, all.is_fat};
    for (uint32_t i = 0; i < plan->statement_count; i++) {
        const update_statement *statement = &body->list.items[plan->statements[i]];
        for (uint32_t j = 0; j < statement->count; j++) {
            const il_instruction *instruction = &update_op_of(body, statement, j)->instruction;
            memcpy(code + instruction->offset, il->code + instruction->offset,
                   instruction->end - instruction->offset);
        }
    }
    /* A handler ends in an instruction that is no nop. */
    for (uint32_t i = 0; i < all.count; i++) {
        meta_clause clause = meta_get_clause(&all, i);
        uint32_t last = body->flow.op_at[clause.handler_offset + clause.handler_length] - 1;
        if (code[body->flow.ops.items[last].instruction.offset] != NOP)
            memcpy(clauses + il->clauses.count++ * clause_size, all.bytes + i * clause_size, clause_size);
    }
    code[il->code_size++] = RET;
    il->code = code;
    return true;
}

static vm_method *prepare(run *self, base_error *error)
{
    const update_dry_run *plan = self->plan;
    self->shadow_fields = vm_allocate(plan->stage, (plan->shadow_count + 1) * sizeof(vm_field), error);
    if (!self->shadow_fields) return NULL;
    for (uint32_t i = 0; i < plan->shadow_count; i++) {
        vm_field *shadow = &self->shadow_fields[i];
        *shadow = *plan->shadows[i].real;
        shadow->attributes &= (uint16_t)~META_FIELD_INIT_ONLY;
        shadow->kind = VM_FIELD_STATIC;
        shadow->readiness = VM_STATIC_READY;
        shadow->address = plan->shadows[i].value;
    }
    vm_method *constructor = vm_class_find_method(plan->class, ".cctor", 0, error);
    stand_in *made = constructor ? new_stand_in(self, constructor, error) : NULL;
    return made && keep_statements(plan, &made->il, error) ? made->method : NULL;
}

bool update_do_dry_run(const update_dry_run *dry_run)
{
    if (!dry_run->statement_count) return true;
    base_error error;
    run self = {.plan = dry_run};
    vm_method *method = prepare(&self, &error);
    return method ? vm_invoke(method, NULL, 0, NULL) : vm_throw_error(&error);
}
