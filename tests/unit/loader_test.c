/* The loader without the interpreter: layouts, dispatch, casts and binding, and then all of the framework. */
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "check.h"
#include "vm/known.h"
#include "vm/loader/patch.h"
#include "vm/loader/resolve.h"
#include "vm/threads/thread.h"
#include "vm/types/class_list.h"
#include "vm/types/dispatch.h"
#include "vm/types/name.h"

enum {
    SWEEPING_THREADS = 4,
    DAMAGED_COPIES = 1000,
};

static vm_assembly *cases;
static base_error error;

static void *required(const void *result)
{
    if (!result) fprintf(stderr, "%s\n", error.message);
    REQUIRE(result);
    return (void *)result;
}

static vm_class *named(const char *name)
{
    return required(vm_assembly_find_class(cases, "Cases", name, &error));
}

static vm_class *load(vm_class *class)
{
    return required(vm_class_load(class, &error) ? class : NULL);
}

static vm_class *instance(vm_class *definition, vm_class *argument)
{
    return required(vm_class_instantiate(definition, vm_class_list_of(&argument, 1, &error), &error));
}

static vm_class *core(const char *name)
{
    return required(vm_corelib_find_class(name, &error));
}

static vm_class *vector(vm_class *element)
{
    return required(vm_class_vector_of(element, &error));
}

static uint32_t offset(const char *class, const char *field)
{
    return ((vm_field *)required(vm_class_find_field(named(class), field, &error)))->offset;
}

static void test_class_layout(void)
{
    CHECK_EQUAL(load(named("ThreeInts"))->gc.size, 32);
    CHECK_EQUAL(named("ThreeInts")->gc.kind, GC_KIND_POINTER_FREE);
    CHECK_EQUAL(offset("FillsTheGap", "last"), 17);
    CHECK_EQUAL(offset("FillsTheGap", "narrow"), 18);
    CHECK_EQUAL(offset("FillsTheGap", "middle"), 20);
    CHECK_EQUAL(named("FillsTheGap")->base_size, 32);
    CHECK_EQUAL(load(named("Mixed"))->references[0], 0xC);
    CHECK_EQUAL(load(named("InheritsFinalizer"))->gc.finalizer, GC_FINALIZER_ORDINARY);
    CHECK_EQUAL(load(core("Microsoft.Win32.SafeHandles.SafeFileHandle"))->gc.finalizer,
                GC_FINALIZER_CRITICAL);
    CHECK_EQUAL(vm_known.object->gc.finalizer, GC_FINALIZER_NONE);
}

static void test_struct_layout(void)
{
    CHECK_EQUAL(load(named("Sequential"))->size, 24);
    CHECK_EQUAL(load(named("Packed"))->size, 11);
    CHECK_EQUAL(load(named("Sized"))->size, 21);
    CHECK_EQUAL(load(named("WithReference"))->size, 24);
    CHECK_EQUAL(load(named("WithInt128"))->size, 32);
    CHECK_EQUAL(load(named("FiveReferences"))->references[0], 011111);
    CHECK_EQUAL(offset("WithByref", "b"), 8);
    CHECK_EQUAL(load(named("Union"))->size, 8);
    CHECK(!vm_class_load(named("Overlapped"), &error));
    CHECK_CONTAINS(error.message, "'Cases.Overlapped'");
    CHECK(!vm_class_load(named("Misaligned"), &error));
    CHECK_CONTAINS(error.message, "at offset 4");

    vm_class *maybe = load(instance(vm_known.nullable, vm_known.float64));
    CHECK(**maybe->nullable_argument == vm_known.float64);
    CHECK_EQUAL(maybe->nullable_value_offset, 8);
    CHECK_EQUAL(load(instance(core("System.ValueTuple`1"), vm_class_placeholder(0, &error)))->references[0],
                1);
}

static void test_recursion(void)
{
    CHECK_STRING(vm_class_name(load(named("Curious"))->parent).text, "Cases.Base<Cases.Curious>");
    CHECK_EQUAL(load(named("HoldsItself"))->size, 1);
    CHECK(vm_field_static_address(vm_class_find_field(named("HoldsItself"), "maybe", &error), &error));

    int levels = 0;
    for (vm_class *class = load(instance(named("Expanding`1"), vm_known.int32)); class; levels++)
        class = vm_field_type(vm_class_field_at(class, 0), &error);
    CHECK_EQUAL(levels, BASE_MAX_GENERIC_DEPTH);
    CHECK_CONTAINS(error.message, "nested more than");
}

static vm_name dispatched(vm_class *class, vm_class *declarer, const char *name)
{
    vm_method *declared = required(vm_class_find_method(declarer, name, -1, &error));
    return vm_method_name(required(vm_dispatch(class, declared, &error)));
}

static void test_dispatch(void)
{
    CHECK_STRING(dispatched(named("Puppy"), named("Animal"), "Clone").text, "Cases.Puppy::Clone");
    CHECK_STRING(dispatched(named("Puppy"), named("Animal"), "Speak").text, "Cases.Animal::Speak");
    CHECK_STRING(dispatched(named("Puppy"), named("Dog"), "Speak").text, "Cases.Puppy::Speak");
    CHECK_STRING(dispatched(named("Shouter"), named("IGreeter"), "Greet").text,
                 "Cases.ILoud::Cases.IGreeter.Greet");
    vm_class *list = instance(core("System.Collections.Generic.IList`1"), vm_known.uint32);
    CHECK_STRING(dispatched(vector(vm_known.int32), list, "get_Item").text,
                 "System.SZArrayHelper::get_Item<System.UInt32>");

    vm_method *greet = vm_class_find_method(named("IGreeter"), "Greet", 0, &error);
    vm_method *boxed = required(vm_dispatch(named("Counter"), greet, &error));
    CHECK_EQUAL(boxed->kind, VM_METHOD_UNBOXING);
    CHECK(boxed->target == vm_dispatch_constrained(named("Counter"), greet, &error));
    CHECK(vm_dispatch_find(named("Counter"), greet, greet->hash));
    vm_hierarchy every_class = {.has_interface = true};
    vm_dispatch_suspend(&every_class);
    vm_dispatch_resume();
    CHECK(!vm_dispatch_find(named("Counter"), greet, greet->hash));
    CHECK(vm_dispatch(named("Counter"), greet, &error) == boxed);
    CHECK(!vm_dispatch(named("Dog"), greet, &error));
}

static void test_casts(void)
{
    vm_class *sequence = core("System.Collections.Generic.IEnumerable`1");
    vm_class *action = core("System.Action`1");
    CHECK(vm_class_is_assignable(vector(named("Dog")), instance(sequence, named("Animal"))));
    CHECK(!vm_class_is_assignable(vector(vm_known.int32), instance(sequence, vm_known.object)));
    CHECK(vm_class_is_assignable(vector(core("System.DayOfWeek")), vector(vm_known.uint32)));
    CHECK(!vm_class_is_assignable(vector(vm_known.character), vector(vm_known.uint16)));
    CHECK(vm_class_is_assignable(instance(action, named("Animal")), instance(action, named("Dog"))));
    CHECK(!vm_class_is_assignable(instance(action, named("Dog")), instance(action, named("Animal"))));
    CHECK(!vm_class_check_constraints(instance(vm_known.nullable, vm_known.string), &error));
    CHECK_CONTAINS(error.message, "violates the constraint");
}

static void check_spelling(const vm_class *class, vm_spelling how, const char *expected)
{
    base_text text = {0};
    vm_class_spell(&text, class, how);
    CHECK_STRING(base_text_string(&text), expected);
    base_text_free(&text);
}

static void test_names(void)
{
    vm_class *grid = instance(named("Base`1"), required(vm_class_array_of(vm_known.int32, 2, &error)));
    check_spelling(grid, VM_SPELL_AS_CSHARP, "Base<int[,]>");
    check_spelling(grid, VM_SPELL_SIMPLY, "Base<Int32[,]>");
    check_spelling(grid, VM_SPELL_IN_FULL, "Cases.Base<System.Int32[,]>");
    vm_class *nested = core("System.Environment+SpecialFolder");
    check_spelling(nested, VM_SPELL_AS_CSHARP, "SpecialFolder");
    check_spelling(nested, VM_SPELL_AS_DOTNET, "SpecialFolder");
    check_spelling(instance(named("Base`1"), nested), VM_SPELL_AS_DOTNET,
                   "Cases.Base`1[System.Environment+SpecialFolder]");

    vm_class *doubled = vm_known.int32;
    for (int i = 0; i < 100; i++) {
        const vm_class_list *pair = required(vm_class_list_of((vm_class *[]){doubled, doubled}, 2, &error));
        doubled = required(vm_class_instantiate(core("System.Tuple`2"), pair, &error));
    }
    base_text text = {0};
    vm_class_spell(&text, doubled, VM_SPELL_AS_DOTNET);
    CHECK(!text.failed && text.length < 1 << 17);
    base_text_free(&text);
}

static void test_binding(void)
{
    vm_context *context = vm_context_default();
    vm_assembly_name name = {.name = "MSCORLIB", .version = {4, 0, -1, -1}};
    vm_assembly *facade = required(vm_assembly_bind(context, &name, NULL, &error));
    CHECK(vm_assembly_find_class(facade, "System", "String", &error) == vm_known.string);

    name = (vm_assembly_name){.name = "System.Linq", .version = {99, 0, 0, 0}};
    CHECK(!vm_assembly_bind(context, &name, cases, &error));
    CHECK_CONTAINS(error.message, "Could not load file or assembly 'System.Linq, Version=99.0.0.0");
    CHECK_CONTAINS(error.message, cases->name);

    vm_context *collectible = required(vm_context_new(true, &error));
    vm_assembly *again = required(vm_assembly_load_file(collectible, cases->path, &error));
    vm_class *three = required(vm_assembly_find_class(again, "Cases", "ThreeInts", &error));
    CHECK(three != named("ThreeInts"));
    CHECK(load(three)->gc.owner == collectible->owner);
    CHECK(instance(named("Base`1"), three)->context == collectible);
}

/* ---- The whole framework, on several threads at once ---- */

static unsigned sweep_failures, swept_classes;

static bool dispatch_all(vm_class *class, vm_class *declarer, base_error *failure)
{
    for (uint32_t i = 0; i < vm_class_method_count(declarer); i++) {
        vm_method *declared = vm_class_method_at(declarer, i, failure);
        const vm_method *found = declared ? vm_dispatch(class, declared, failure) : NULL;
        if (!found || !vm_method_signature(declared, failure)) return false;
        if (found->kind == VM_METHOD_ABSTRACT)
            return base_fail(failure, BASE_ERROR_TYPE_LOAD, "%s is abstract", vm_method_name(found).text);
    }
    return true;
}

static bool sweep_class(vm_class *class, base_error *failure)
{
    const vm_class_list *interfaces;
    if (!class || !vm_class_interfaces(class, &interfaces, failure)) return false;
    for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
        if (!vm_field_type(vm_class_field_at(class, i), failure)) return false;
    }
    if (vm_class_is(class, VM_CLASS_ABSTRACT)) return true;
    for (vm_class *ancestor = class; ancestor; ancestor = ancestor->parent) {
        if (!dispatch_all(class, ancestor, failure)) return false;
    }
    for (uint32_t i = 0; i < vm_class_list_count(interfaces); i++) {
        vm_class *interface = interfaces->items[i];
        for (uint32_t j = 0; j < vm_class_method_count(interface); j++) {
            vm_method *declared = vm_class_method_at(interface, j, failure);
            if (!declared) return false;
            bool is_override = declared->attributes & META_METHOD_FINAL;
            if (!is_override && !vm_dispatch(class, declared, failure)) return false;
        }
    }
    return true;
}

static void report(bool ok, const vm_assembly *assembly, const base_error *failure)
{
    if (!ok && BASE_FETCH_ADD(&sweep_failures, 1) < 20)
        fprintf(stderr, "%s: %s\n", assembly->name, failure->message);
}

static void sweep_references(vm_assembly *assembly)
{
    base_error failure;
    vm_class *placeholders[32];
    for (uint32_t i = 0; i < BASE_COUNT(placeholders); i++)
        placeholders[i] = vm_class_placeholder(i, &failure);
    const vm_class_list *any = vm_class_list_of(placeholders, BASE_COUNT(placeholders), &failure);
    vm_scope scope = {assembly->module, any, any, NULL};
    static const meta_table tables[] = {META_TABLE_TYPESPEC, META_TABLE_MEMBERREF, META_TABLE_METHODSPEC};
    for (size_t i = 0; i < BASE_COUNT(tables); i++) {
        meta_range rows = meta_table_rows(scope.module->image, tables[i]);
        vm_member member;
        for (meta_token row = rows.first; row < rows.end; row++)
            report(vm_resolve_member(&scope, row, &member, &failure), assembly, &failure);
    }
}

static bool sweep_file(const char *file, void *unused BASE_UNUSED)
{
    if (strcmp(base_path_extension(file), ".dll") != 0) return true;
    base_error failure;
    char *path = base_path_join(vm_framework_directory(), file);
    vm_assembly *assembly = vm_assembly_load_file(vm_context_default(), path, &failure);
    base_free(path);
    if (!assembly && strstr(failure.message, "no CLI header")) return true; /* A native one, on Windows. */
    report(assembly, vm_corelib(), &failure);
    if (assembly && !assembly->is_framework) {
        base_fail(&failure, BASE_ERROR_FILE_LOAD, "it does not count as the framework");
        report(NULL, assembly, &failure);
    }
    for (uint32_t i = 0; assembly && i < vm_assembly_class_count(assembly); i++) {
        report(sweep_class(vm_assembly_class_at(assembly, i, &failure), &failure), assembly, &failure);
        BASE_FETCH_ADD(&swept_classes, 1);
    }
    if (assembly) sweep_references(assembly);
    return true;
}

static void sweep(void *unused BASE_UNUSED)
{
    if (vm_thread_stay_inside(NULL)) base_directory_list(vm_framework_directory(), sweep_file, NULL, NULL);
}

static void test_framework(void)
{
    base_thread threads[SWEEPING_THREADS];
    for (size_t i = 0; i < BASE_COUNT(threads); i++)
        REQUIRE(base_thread_start(&threads[i], sweep, NULL, 0, &error));
    for (size_t i = 0; i < BASE_COUNT(threads); i++)
        base_thread_join(&threads[i]);
    CHECK_EQUAL(sweep_failures, 0);
    CHECK(swept_classes > SWEEPING_THREADS * 10000);
}

/* ---- Damage ---- */

/* Loads a class from a copy of the cases in which one two-byte cell is changed. */
static bool load_with_cell(const char *name, meta_token row, meta_column column, uint16_t value)
{
    const meta_image *image = cases->module->image;
    const meta_column_layout *cells = &image->columns[column];
    uint8_t *bytes = memcpy(required(base_allocate(image->file.size)), image->file.bytes, image->file.size);
    memcpy(bytes + (cells->first_cell - image->file.bytes) + (meta_token_row(row) - 1) * cells->row_size,
           &value, sizeof value);
    vm_context *context = required(vm_context_new(false, &error));
    vm_assembly *copy =
        required(vm_assembly_load_bytes(context, bytes, image->file.size, NULL, 0, name, &error));
    base_free(bytes);
    return vm_class_load(required(vm_assembly_find_class(copy, "Cases", name, &error)), &error);
}

static void test_cycles(void)
{
    uint16_t puppy = (uint16_t)(meta_token_row(named("Puppy")->token) << 2);
    CHECK(!load_with_cell("Dog", named("Animal")->token, META_TYPEDEF_EXTENDS, puppy));
    CHECK_CONTAINS(error.message, "'Cases.Dog'");
    CHECK_CONTAINS(error.message, "derives from or contains itself");

    const vm_field *field = required(vm_class_find_field(named("HoldsItself"), "maybe", &error));
    CHECK(!load_with_cell("HoldsItself", field->token, META_FIELD_FLAGS, META_ACCESS_PRIVATE));
    CHECK_CONTAINS(error.message, "derives from or contains itself");
}

/* Whatever the bytes, each step must succeed or give a reason. */
static void test_damage(void)
{
    const meta_image *image = cases->module->image;
    uint8_t *bytes = required(base_allocate(image->file.size));
    size_t first = (size_t)(image->metadata.bytes - image->file.bytes);
    unsigned refusals = 0, silent = 0;
    for (uint64_t seed = 0; seed < DAMAGED_COPIES; seed++) {
        memcpy(bytes, image->file.bytes, image->file.size);
        for (uint64_t i = 0; i < 4; i++) {
            uint64_t random = base_hash_combine(seed, i);
            bytes[first + (random >> 8) % image->metadata.size] ^=
                (uint8_t)(i % 2 ? random : 1U << random % 8);
        }
        vm_context *context = required(vm_context_new(false, &error));
        vm_assembly *copy =
            vm_assembly_load_bytes(context, bytes, image->file.size, NULL, 0, "damaged", &error);
        for (uint32_t i = 0; copy && i < vm_assembly_class_count(copy); i++) {
            error.kind = BASE_ERROR_NONE;
            if (sweep_class(vm_assembly_class_at(copy, i, &error), &error)) continue;
            refusals++;
            silent += error.kind == BASE_ERROR_NONE;
        }
    }
    CHECK(refusals > 3 * DAMAGED_COPIES);
    CHECK_EQUAL(silent, 0);
    base_free(bytes);
}

int main(void)
{
    required(vm_thread_stay_inside(&error));
    required(vm_loader_start(check_environment("GRAFT_TEST_FRAMEWORK"), &error) ? vm_corelib() : NULL);
    cases = required(
        vm_assembly_load_file(vm_context_default(), check_environment("GRAFT_TEST_ASSEMBLY"), &error));
    test_class_layout();
    test_struct_layout();
    test_recursion();
    test_dispatch();
    test_casts();
    test_names();
    test_binding();
    test_framework();
    test_cycles();
    test_damage();
    return check_finish();
}
