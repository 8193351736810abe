/* The optimizer's work grows in step with a method's size, and stops at its limit. */
#include "check.h"
#include "compiler/build.h"
#include "compiler/import.h"
#include "graft.h"
#include "transform/transform.h"
#include "vm/objects/object.h"
#include "vm/threads/thread.h"
#include "vm/types/initializer.h"

static vm_class *cases;

static vm_method *method_named(const char *name)
{
    vm_method *method = vm_class_find_method(cases, name, -1, NULL);
    REQUIRE(method);
    return method;
}

static void emit_call(ir_builder *builder, const char *name, ir_value *x)
{
    ir_emit_call(builder, IR_CALL, x, ir_method_symbol(builder->function, method_named(name)), &x, 1);
}

/* for (int i = 0; i < items.Length; i++) { if (items[i] == x) return x; x += items[i] ^ n; } x =
 * Small(Real(x)); */
static void emit_part(ir_builder *builder, ir_block *exit, int n)
{
    ir_function *function = builder->function;
    ir_value *items = function->variables.items[0], *x = function->variables.items[1];
    ir_value *i = IR_COMPUTE(builder, IR_MOVE, IR_I4, ir_integer(function, IR_I4, 0));
    ir_block *blocks[4];
    for (size_t k = 0; k < BASE_COUNT(blocks); k++)
        blocks[k] = ir_block_new(function, NULL, builder->site);
    ir_emit_jump(builder, blocks[0]);

    builder->block = blocks[0];
    ir_value *length = IR_COMPUTE(builder, IR_LENGTH, IR_I4, items);
    builder->block->last->flags = IR_NULL_CHECKED;
    ir_emit_branch(builder, IR_LESS, i, length, blocks[1], blocks[3]);

    builder->block = blocks[1];
    ir_instruction *load =
        IR_EMIT(builder, IR_LOAD_ELEMENT, ir_variable_new(function, IR_I4, NULL), items, i);
    load->flags = IR_NULL_CHECKED | IR_RANGE_CHECKED;
    load->storage = VM_STORAGE_I4;
    load->offset = OBJ_VECTOR_DATA_OFFSET;
    load->size = sizeof(int32_t);
    ir_emit_branch(builder, IR_EQUAL, load->result, x, exit, blocks[2]);

    builder->block = blocks[2];
    IR_EMIT(builder, IR_ADD, x, x,
            IR_COMPUTE(builder, IR_XOR, IR_I4, load->result, ir_integer(function, IR_I4, n)));
    IR_EMIT(builder, IR_ADD, i, i, ir_integer(function, IR_I4, 1));
    ir_emit_jump(builder, blocks[0]);

    builder->block = blocks[3];
    emit_call(builder, "Real", x);
    emit_call(builder, "Small", x);
}

static uint64_t work_for(int parts)
{
    base_arena arena = {0};
    ir_function *function = ir_function_new(&arena, method_named("Large"));
    REQUIRE(ir_function_declare(function, NULL));
    ir_builder builder = ir_builder_start(function);
    ir_block *exit = ir_block_new(function, NULL, builder.site);
    for (int n = 0; n < parts; n++)
        emit_part(&builder, exit, n);
    ir_emit_jump(&builder, exit);
    builder.block = exit;
    emit_call(&builder, "Real", function->variables.items[1]);
    ir_emit_return(&builder, function->variables.items[1]);

    uint64_t work = 0;
    base_error error = {0};
    if (!CHECK(opt_run(function, &(opt_config){.work = &work}, &error))) CHECK_STRING(error.message, "");
    base_arena_free(&arena);
    return work;
}

static void works_in_linear_time(void)
{
    uint64_t large = work_for(100), tenfold = work_for(1000);
    printf("%llu units of work, and %llu at ten times the size\n", (unsigned long long)large,
           (unsigned long long)tenfold);
    CHECK(large > 0 && tenfold > large);
    CHECK(tenfold < 15 * large);
    CHECK_EQUAL(work_for(OPT_SIZE_LIMIT / 10), 0);
}

static bool note_object(void *kept, void *object)
{
    *(obj_array **)kept = object;
    return true;
}

static void asks_to_keep_what_it_folds(vm_class *class)
{
    REQUIRE(class && vm_class_load(class, NULL) && vm_class_initialize(class));
    base_arena arena = {0};
    base_error error;
    obj_array *kept = NULL;
    ir_function *function = ir_function_new(&arena, vm_class_find_method(class, "Length", 0, NULL));
    REQUIRE(ir_import(function, NULL, &error));
    CHECK(opt_run(function, &(opt_config){.keep_object = note_object, .context = (void *)&kept}, &error));
    CHECK(kept && kept->length == 7);
    base_arena_free(&arena);
}

static void reads_names_of_passes(void)
{
    uint32_t passes;
    base_error error;
    CHECK(opt_parse_passes("inline,dead", &passes, &error));
    CHECK_EQUAL(passes, 1U << OPT_INLINE | 1U << OPT_DEAD);
    CHECK(!opt_parse_passes("dead,in", &passes, &error));
    CHECK_CONTAINS(error.message, "no pass 'in'");
    CHECK_CONTAINS(error.message, "inline");
}

int main(void)
{
    REQUIRE(graft_runtime_create(NULL, NULL) && vm_thread_stay_inside(NULL));
    vm_assembly *assembly =
        vm_assembly_load_file(vm_context_default(), check_environment("GRAFT_TEST_ASSEMBLY"), NULL);
    REQUIRE(assembly);
    cases = vm_assembly_find_class(assembly, "", "Cases", NULL);
    REQUIRE(cases);
    works_in_linear_time();
    asks_to_keep_what_it_folds(vm_assembly_find_class(assembly, "", "Constants", NULL));
    reads_names_of_passes();
    return check_finish();
}
