/* The fast paths of allocation, casts, dispatch and statics. aot/prelude.h has the same in C. */
#include "jit/emit/emit.h"
#include "vm/known.h"
#include "vm/types/dispatch.h"

#define OF_CLASS(class, member) jit_at((class).base, offsetof(vm_class, member))
#define OF_THREAD(self, member) jit_at((self)->target->thread, offsetof(vm_thread, member))

/* One instruction that is being expanded. */
typedef struct expansion {
    const jit_instruction *instruction;
    jit_operand result, object, temporaries[JIT_MOST_TEMPORARIES];
    jit_label done;
} expansion;

static expansion expansion_of(const jit_instruction *instruction, jit_label done)
{
    expansion it = {instruction, instruction->result, instruction->a, .done = done};
    for (unsigned i = 0; i < JIT_MOST_TEMPORARIES; i++)
        it.temporaries[i] = jit_in(instruction->temporaries[i]);
    return it;
}

static jit_label ask(jit_emitter *self, const expansion *it, jit_request request)
{
    return jit_add_question(self, it->instruction, request, it->done);
}

static void load(jit_emitter *self, jit_operand to, jit_operand from)
{
    JIT_PUT(self, MOVE, JIT_I8, .result = to, .a = from);
}

static void store(jit_emitter *self, jit_operand to, jit_operand from)
{
    JIT_PUT(self, STORE, JIT_I8, .a = to, .b = from);
}

static void jump(jit_emitter *self, jit_label label)
{
    JIT_PUT(self, JUMP, 0, .label = label);
}

static void if_null(jit_emitter *self, jit_operand value, jit_label label)
{
    jit_branch(self, JIT_I8, value, IR_EQUAL, jit_immediate(0), label);
}

static jit_operand class_of(jit_operand object)
{
    return jit_at(object.base, 0);
}

/* ---- Allocation: see gc/abi.h ---- */

static jit_operand list_at(const jit_emitter *self, unsigned list)
{
    return jit_beyond(OF_THREAD(self, gc.head.lists), (int64_t)(list * sizeof(void *)));
}

static void take_cell(jit_emitter *self, const expansion *it, jit_operand list, jit_operand next,
                      jit_label slow)
{
    load(self, it->result, list);
    if_null(self, it->result, slow);
    load(self, next, jit_at(it->result.base, 0));
    store(self, list, next);
    store(self, class_of(it->result), jit_pointer(it->instruction->subject));
}

static void expand_new_vector(jit_emitter *self, const expansion *it)
{
    const vm_class *class = it->instruction->subject;
    uint32_t size = class->element->size;
    uint64_t too_long = (GC_LARGEST_CELL - OBJ_VECTOR_DATA_OFFSET + size - 1) / size;
    jit_instruction asker = *it->instruction;
    jit_operand length = asker.a, list = it->temporaries[0];
    bool is_constant = length.kind == JIT_IMMEDIATE;
    if (is_constant) load(self, asker.a = it->temporaries[0], length);
    jit_label slow = jit_add_question(self, &asker, JIT_ASK_NEW_VECTOR, it->done);
    if (is_constant && (uint64_t)length.value >= too_long) {
        jump(self, slow);
        return;
    }
    if (is_constant) {
        list = list_at(self, gc_variable_list((gc_kind) class->gc.kind,
                                              OBJ_VECTOR_DATA_OFFSET + (size_t)length.value * size));
    } else {
        jit_branch(self, JIT_I8, length, IR_ABOVE_EQUAL, jit_immediate((int64_t)too_long), slow);
        JIT_PUT(self, MULTIPLY, JIT_I4, .result = list, .a = length, .b = jit_immediate(size));
        JIT_PUT(self, ADD, JIT_I4, .result = list, .a = list, .b = jit_immediate(OBJ_VECTOR_DATA_OFFSET));
        JIT_PUT(self, SHIFT_RIGHT, JIT_U4, .result = list, .a = list,
                .b = jit_immediate(__builtin_ctz(GC_GRANULE)));
        list = jit_at_index(self->target->thread, list.base, 3,
                            list_at(self, gc_variable_list((gc_kind) class->gc.kind, 0)).value);
    }
    take_cell(self, it, list, it->temporaries[1], slow);
    JIT_PUT(self, STORE, JIT_I4, .a = jit_at(it->result.base, OBJ_LENGTH_OFFSET), .b = asker.a);
}

/* ---- Dispatch caches: see vm/abi.h ---- */

typedef struct probe {
    jit_operand cache, index; /* The index counts words. */
    jit_operand key;
    jit_label miss;
} probe;

static jit_operand in_entry(const probe *at, size_t member)
{
    return jit_at_index(at->cache.base, at->index.base, 3,
                        (int64_t)(offsetof(vm_dispatch_cache, entries) + member));
}

static void wrap_index(jit_emitter *self, const probe *at)
{
    JIT_PUT(self, AND, JIT_I4, .result = at->index, .a = at->index,
            .b = jit_at(at->cache.base, offsetof(vm_dispatch_cache, mask)));
    JIT_PUT(self, ADD, JIT_I4, .result = at->index, .a = at->index, .b = at->index);
}

static void emit_next_probe(jit_emitter *self, const jit_detour *detour)
{
    probe at = {detour->instruction.a, detour->instruction.b, detour->instruction.c, detour->other};
    jit_label_here(&self->assembler, detour->start);
    if_null(self, in_entry(&at, offsetof(vm_dispatch_entry, key)), at.miss);
    JIT_PUT(self, SHIFT_RIGHT, JIT_U4, .result = at.index, .a = at.index, .b = jit_immediate(1));
    JIT_PUT(self, ADD, JIT_I4, .result = at.index, .a = at.index, .b = jit_immediate(1));
    wrap_index(self, &at);
    jump(self, detour->resume);
}

/* Gives the memory with the entry's value. The key is not read with acquire, so a new entry's value may still
 * look like NULL. */
static jit_operand find_entry(jit_emitter *self, jit_operand object, probe at, jit_operand hash)
{
    load(self, at.cache, class_of(object));
    load(self, at.cache, OF_CLASS(at.cache, dispatch_cache));
    JIT_PUT(self, MOVE, JIT_I4, .result = at.index, .a = hash);
    wrap_index(self, &at);
    jit_detour next = {emit_next_probe, .resume = jit_label_new(&self->assembler), .other = at.miss,
                       .instruction = {.a = at.cache, .b = at.index, .c = at.key}};
    jit_label_here(&self->assembler, next.resume);
    jit_branch(self, JIT_I8, in_entry(&at, offsetof(vm_dispatch_entry, key)), IR_NOT_EQUAL, at.key,
               jit_add_detour(self, next));
    return in_entry(&at, offsetof(vm_dispatch_entry, value));
}

static jit_operand find_cast(jit_emitter *self, const expansion *it, const vm_class *class, jit_label miss)
{
    return find_entry(self, it->object,
                      (probe){it->temporaries[0], it->temporaries[1], jit_pointer(class), miss},
                      jit_immediate((int32_t) class->hash));
}

static void expand_find_interface(jit_emitter *self, const expansion *it)
{
    const vm_method *declared = it->instruction->subject;
    probe at = {it->result, it->temporaries[0], jit_pointer(declared), ask(self, it, JIT_ASK_DISPATCH)};
    load(self, it->result, find_entry(self, it->object, at, jit_immediate((int32_t)declared->hash)));
    if_null(self, it->result, at.miss);
}

static void expand_find_virtual(jit_emitter *self, const expansion *it)
{
    load(self, it->result, class_of(it->object));
    load(self, it->result, OF_CLASS(it->result, vtable));
    load(self, it->result, jit_at(it->result.base, it->instruction->b.value * (int64_t)sizeof(void *)));
    if_null(self, it->result, ask(self, it, JIT_ASK_DISPATCH));
}

/* ---- Casts ---- */

/* For a plain class, and an object that is not null. */
static void unless_derived(jit_emitter *self, const expansion *it, jit_label otherwise)
{
    const vm_class *class = it->instruction->subject;
    jit_operand actual = it->temporaries[0];
    if (vm_class_is(class, VM_CLASS_SEALED)) {
        jit_branch(self, JIT_I8, class_of(it->object), IR_NOT_EQUAL, jit_pointer(class), otherwise);
        return;
    }
    load(self, actual, class_of(it->object));
    jit_branch(self, JIT_U2, OF_CLASS(actual, depth), IR_BELOW, jit_immediate(class->depth), otherwise);
    load(self, actual, OF_CLASS(actual, ancestors));
    jit_branch(self, JIT_I8, jit_at(actual.base, class->depth * (int64_t)sizeof(void *)), IR_NOT_EQUAL,
               jit_pointer(class), otherwise);
}

static void expand_cast(jit_emitter *self, const expansion *it)
{
    const vm_class *class = it->instruction->subject;
    jit_label slow = ask(self, it, JIT_ASK_CAST);
    if_null(self, it->object, it->done);
    if (vm_class_is_plain(class)) {
        unless_derived(self, it, slow);
        return;
    }
    if (!vm_class_is(class, VM_CLASS_INTERFACE))
        jit_branch(self, JIT_I8, class_of(it->object), IR_EQUAL, jit_pointer(class), it->done);
    if_null(self, find_cast(self, it, class, slow), slow);
}

/* The entry that has been found seemed to say no. If it is new, it is worth asking again. */
static void confirm_failure(jit_emitter *self, jit_operand value, jit_label slow)
{
    JIT_PUT(self, FENCE, 0, .flags = JIT_ACQUIRES);
    jit_branch(self, JIT_I8, value, IR_NOT_EQUAL, jit_immediate(0), slow);
}

/* An object whose class is dynamically castable may have an interface that its class lacks. */
static void emit_failed_test(jit_emitter *self, const jit_detour *detour)
{
    expansion it = expansion_of(&detour->instruction, detour->resume);
    jit_label_here(&self->assembler, detour->start);
    confirm_failure(self, detour->instruction.d, detour->other);
    if (vm_class_is(detour->instruction.subject, VM_CLASS_INTERFACE))
        confirm_failure(self, find_cast(self, &it, vm_known.dynamic_castable, detour->other), detour->other);
    load(self, it.result, jit_immediate(0));
    jump(self, it.done);
}

static void expand_is_instance(jit_emitter *self, const expansion *it)
{
    const vm_class *class = it->instruction->subject;
    jit_label slow = ask(self, it, JIT_ASK_IS_INSTANCE);
    load(self, it->result, it->object);
    if_null(self, it->object, it->done);
    if (vm_class_is(class, VM_CLASS_NULLABLE)) {
        jump(self, slow);
        return;
    }
    if (!vm_class_is(class, VM_CLASS_INTERFACE))
        jit_branch(self, JIT_I8, class_of(it->object), IR_EQUAL, jit_pointer(class), it->done);
    jit_detour failed = {emit_failed_test, .resume = it->done, .other = slow,
                         .instruction = *it->instruction};
    failed.instruction.d = find_cast(self, it, class, slow);
    if_null(self, failed.instruction.d, jit_add_detour(self, failed));
}

/* The value's class is in the first temporary, and is not the array's element class, which is in the third.
 */
static void emit_store_of_other_class(jit_emitter *self, const jit_detour *detour)
{
    expansion it = expansion_of(&detour->instruction, detour->resume);
    jit_operand actual = it.temporaries[0], depth = it.temporaries[1], element = it.temporaries[2];
    jit_label not_derived = jit_label_new(&self->assembler), slow = ask(self, &it, JIT_ASK_CHECK_STORE);
    jit_label_here(&self->assembler, detour->start);
    JIT_PUT(self, MOVE, JIT_U2, .result = depth, .a = OF_CLASS(element, depth));
    jit_branch(self, JIT_U2, depth, IR_ABOVE, OF_CLASS(actual, depth), not_derived);
    load(self, actual, OF_CLASS(actual, ancestors));
    jit_branch(self, JIT_I8, element, IR_EQUAL, jit_at_index(actual.base, depth.base, 3, 0), it.done);
    jit_label_here(&self->assembler, not_derived);
    if_null(self,
            find_entry(self, detour->instruction.b, (probe){actual, depth, element, slow},
                       OF_CLASS(element, hash)),
            slow);
    jump(self, it.done);
}

static void expand_check_store(jit_emitter *self, const expansion *it)
{
    jit_operand value = it->instruction->b, actual = it->temporaries[0], element = it->temporaries[2];
    if_null(self, value, it->done);
    load(self, element, class_of(it->object));
    load(self, element, OF_CLASS(element, element));
    load(self, actual, class_of(value));
    jit_branch(self, JIT_I8, actual, IR_NOT_EQUAL, element,
               jit_add_detour(self, (jit_detour){emit_store_of_other_class, .resume = it->done,
                                                 .instruction = *it->instruction}));
}

static void expand_unbox(jit_emitter *self, const expansion *it)
{
    jit_label slow = ask(self, it, JIT_ASK_UNBOX);
    if_null(self, it->object, slow);
    jit_branch(self, JIT_I8, class_of(it->object), IR_NOT_EQUAL, jit_pointer(it->instruction->subject), slow);
}

/* ---- Statics ---- */

static void expand_initialize(jit_emitter *self, const expansion *it)
{
    const vm_class *class = it->instruction->subject;
    jit_operand flag = it->temporaries[0];
    load(self, flag, jit_pointer(&class->initialized));
    JIT_PUT(self, MOVE, JIT_U1, .flags = JIT_ACQUIRES, .result = flag, .a = jit_at(flag.base, 0));
    if_null(self, flag, ask(self, it, JIT_ASK_INITIALIZE));
}

static void expand_thread_static(jit_emitter *self, const expansion *it)
{
    const vm_field *field = it->instruction->subject;
    jit_operand index = it->temporaries[0];
    jit_label slow = ask(self, it, JIT_ASK_THREAD_STATIC);
    load(self, index, jit_pointer(&field->thread_static_index));
    JIT_PUT(self, MOVE, JIT_I4, .result = index, .a = jit_at(index.base, 0));
    jit_branch(self, JIT_I4, index, IR_ABOVE_EQUAL, OF_THREAD(self, static_count), slow);
    load(self, it->result, OF_THREAD(self, statics));
    load(self, it->result, jit_at_index(it->result.base, index.base, 3, 0));
    if_null(self, it->result, slow);
}

bool jit_expand_object(jit_emitter *self, const jit_instruction *instruction)
{
    if (instruction->opcode < JIT_NEW) return false;
    expansion it = expansion_of(instruction, jit_label_new(&self->assembler));
    switch (instruction->opcode) {
    case JIT_NEW:
        take_cell(self, &it, list_at(self, ((const vm_class *)instruction->subject)->gc.list),
                  it.temporaries[0], ask(self, &it, JIT_ASK_NEW));
        break;
    case JIT_NEW_VECTOR: expand_new_vector(self, &it); break;
    case JIT_CAST: expand_cast(self, &it); break;
    case JIT_IS_INSTANCE: expand_is_instance(self, &it); break;
    case JIT_BRANCH_IF_INSTANCE:
        if_null(self, it.object, instruction->label);
        unless_derived(self, &it, instruction->label);
        break;
    case JIT_UNBOX: expand_unbox(self, &it); break;
    case JIT_CHECK_STORE: expand_check_store(self, &it); break;
    case JIT_INITIALIZE: expand_initialize(self, &it); break;
    case JIT_THREAD_STATIC: expand_thread_static(self, &it); break;
    case JIT_FIND_VIRTUAL: expand_find_virtual(self, &it); break;
    case JIT_FIND_INTERFACE: expand_find_interface(self, &it); break;
    default: BASE_UNREACHABLE();
    }
    jit_label_here(&self->assembler, it.done);
    return true;
}
