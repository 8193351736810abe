/* Holds the tables of routines against the installed CoreLib: each internal call and QCall has a row, and
 * each row has a method and a signature in the manifest, whose roles must name what exists. With --shapes it
 * also prints what each row's C function must take and return. With --runtime RID the class library is that
 * target's. */
#include "base/table.h"
#include "base/target.h"
#include "check.h"
#include "corelib/corelib.h"
#include "manifest/manifest.h"
#include "metadata/lookup.h"
#include "vm/hooks.h"
#include "vm/known.h"
#include "vm/loader/context.h"
#include "vm/threads/thread.h"
#include "vm/types/field.h"
#include "vm/types/method.h"
#include "vm/types/name.h"

static base_map used;
static bool prints_shapes;

/* As vm/routine.h passes it: nothing, a float, a double, or a word. */
static char shape_of(const vm_class *class)
{
    switch (class->storage) {
    case VM_STORAGE_VOID: return 'v';
    case VM_STORAGE_R4: return 'f';
    case VM_STORAGE_R8: return 'd';
    default: return 'w';
    }
}

static void print_shape(const vm_routine *routine, vm_method *method)
{
    const vm_signature *signature = vm_method_signature(method, NULL);
    REQUIRE(signature && vm_class_load(signature->result, NULL));
    bool is_shortcut = routine->flags & VM_ROUTINE_SHORTCUT;
    bool returns_indirectly = signature->result->size > (is_shortcut ? 0 : sizeof(vm_slot));
    printf("%s\t%c(%s%s", routine->name,
           is_shortcut          ? 'w'
           : returns_indirectly ? 'v'
                                : shape_of(signature->result),
           returns_indirectly ? "w" : "", signature->has_this ? "w" : "");
    for (uint32_t i = 0; i < signature->count; i++)
        putchar(shape_of(signature->parameters[i]));
    puts(")");
}

/* Callers give each argument on the stack a word, and with these the packed places are the same. */
static bool is_never_packed(const vm_routine *routine, vm_method *method)
{
    enum {
        WORD_REGISTERS = 8
    };
    const vm_signature *signature = vm_method_signature(method, NULL);
    REQUIRE(signature && vm_class_load(signature->result, NULL));
    uint32_t words = signature->has_this +
                     (signature->result->size > (routine->flags & VM_ROUTINE_SHORTCUT ? 0 : sizeof(vm_slot)));
    bool follows_narrow = false;
    for (uint32_t i = 0; i < signature->count; i++) {
        const vm_class *class = signature->parameters[i];
        if (shape_of(class) != 'w' || words++ < WORD_REGISTERS) continue;
        bool is_narrow = class->storage < VM_STORAGE_I8;
        if (is_narrow && follows_narrow) return false;
        follows_narrow = is_narrow;
    }
    return true;
}

static const vm_routine *note_routine(vm_method *method)
{
    const vm_routine *routine = vm_method_routine(method);
    if (!routine) return NULL;
    REQUIRE(base_map_put(&used, (uintptr_t)routine, method));
    if (routine->function && prints_shapes) print_shape(routine, method);
    if (routine->function && !CHECK(is_never_packed(routine, method)))
        fprintf(stderr, "    %s has narrow parameters on the stack\n", routine->name);
    if (routine->function && !CHECK(manifest_signatures_of(routine->name)))
        fprintf(stderr, "    signatures.def lacks SIGNATURE(\"%s\", \"%s\")\n", routine->name,
                vm_routine_form_of(vm_method_signature(method->definition, NULL)).text);
    /* A refusal that no table has comes from a check against the manifest. */
    if (!CHECK(routine->function || vm_routine_find(routine->name)))
        fprintf(stderr, "    %s: %s\n", vm_method_name(method).text, routine->refusal);
    return routine;
}

static bool needs_routine(const vm_method *method)
{
    const meta_image *image = method->module->image;
    meta_token library = meta_cell(image, meta_impl_map(image, method->token), META_IMPLMAP_IMPORT_SCOPE);
    if (strcmp(meta_name(image, library), "QCall") == 0) return true;
    /* The importer turns each of String's constructors into a call of its static twin. */
    bool is_expanded = method->owner == vm_known.string && strcmp(method->name, ".ctor") == 0;
    return (method->implementation & META_IMPL_INTERNAL_CALL) && !is_expanded;
}

/* Reads "A,B>". Each is a type in System, or one that is nested in `owner` or among the casings of searches.
 */
static const vm_class_list *read_arguments(const char *text, vm_class *owner)
{
    vm_class *arguments[4];
    uint32_t count = 0;
    for (; count < BASE_COUNT(arguments) && text[-1] != '>'; text += strcspn(text, ",>") + 1) {
        char name[80];
        snprintf(name, sizeof name, "System.%.*s", (int)strcspn(text, ",>"), text);
        vm_class *nested = vm_class_find_nested(owner, strchr(name, '.') + 1, NULL);
        vm_class *casings = vm_corelib_find_class("System.Buffers.StringSearchValuesHelper", NULL);
        if (!nested && casings) nested = vm_class_find_nested(casings, strchr(name, '.') + 1, NULL);
        arguments[count] = nested ? nested : vm_corelib_find_class(name, NULL);
        REQUIRE(arguments[count++]);
    }
    return vm_class_list_of(arguments, count, NULL);
}

static vm_assembly *framework_assembly(const char *simple_name)
{
    vm_assembly_name name = {.name = simple_name, .version = {-1, -1, -1, -1}};
    vm_assembly *assembly = vm_assembly_bind(vm_context_default(), &name, NULL, NULL);
    REQUIRE(assembly);
    return assembly;
}

/* Makes the instances that a row with type arguments may mean. */
static void note_instances(const char *row)
{
    const char *open = strchr(row, '<'), *member = strstr(row, "::");
    if (!open || !member || open == member + 2) return;
    char name[120];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(row, "<:"), row);
    vm_class *class =
        strcmp(name, "System.Linq.Enumerable") == 0
            ? vm_assembly_find_class(framework_assembly("System.Linq"), "System.Linq", "Enumerable", NULL)
            : vm_corelib_find_class(name, NULL);
    REQUIRE(class);
    const vm_class_list *arguments = read_arguments(open + 1, class);
    if (open < member) class = vm_class_instantiate(class, arguments, NULL);
    REQUIRE(class);
    for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
        vm_method *method = vm_class_method_at(class, i, NULL);
        if (method && open > member && method->arguments && method->arguments->count == arguments->count)
            method = vm_method_instantiate(method, arguments, NULL);
        REQUIRE(method);
        note_routine(method);
    }
}

static void note_routines_in(vm_assembly *assembly)
{
    for (uint32_t i = 0; i < vm_assembly_class_count(assembly); i++) {
        vm_class *class = vm_assembly_class_at(assembly, i, NULL);
        REQUIRE(class);
        for (uint32_t j = 0; j < vm_class_method_count(class); j++) {
            vm_method *method = vm_class_method_at(class, j, NULL);
            REQUIRE(method);
            if (!note_routine(method) && !CHECK(!needs_routine(method)))
                fprintf(stderr, "    %s has no row\n", vm_method_name(method).text);
        }
    }
}

static void every_extern_has_a_row(void)
{
    note_routines_in(vm_corelib());
    note_routines_in(framework_assembly("System.Private.DataContractSerialization"));
    note_routines_in(framework_assembly("System.Private.Xml"));
}

static bool is_in(const vm_routine *routine, const vm_routine *table)
{
    while (table->name && table != routine)
        table++;
    return table == routine;
}

/* Each class library answers for the rows that are for it: one for another system only for its own. */
static bool is_for_this_library(const vm_routine *routine)
{
    bool is_for_windows = is_in(routine, corelib_com_routines) || is_in(routine, corelib_kernel_routines);
    base_system system = is_for_windows                           ? BASE_SYSTEM_WINDOWS
                         : is_in(routine, corelib_apple_routines) ? BASE_SYSTEM_DARWIN
                                                                  : BASE_SYSTEM_LINUX;
    return system == base_target_current()->system;
}

static void every_row_has_a_method(void)
{
    size_t position = 0;
    for (const vm_routine *routine; (routine = vm_routine_next(&position));) {
        note_instances(routine->name);
        if (!is_for_this_library(routine)) continue;
        /* A patch release turned this internal call into a QCall, so one of its rows is always idle. */
        if (strstr(routine->name, "GetMarshalAs") && !base_map_get(&used, (uintptr_t)routine)) continue;
        if (!CHECK(base_map_get(&used, (uintptr_t)routine)))
            fprintf(stderr, "    %s names no method, or another row hides it\n", routine->name);
        CHECK(routine->function || routine->refusal);
    }
}

static bool has_item(vm_assembly *assembly, const manifest_item *item)
{
    vm_class *class = vm_assembly_find_class(assembly, item->name_space, item->type, NULL);
    return class && (!item->member || vm_class_find_method(class, item->member, -1, NULL) ||
                     vm_class_find_field(class, item->member, NULL));
}

static void every_role_names_what_exists(void)
{
    for (manifest_role role = 0; role < MANIFEST_ROLE_COUNT; role++) {
        for (const manifest_item *item = manifest_items(role); item->name_space; item++) {
            if (!CHECK(strcmp(item->name_space, "Graft") == 0 || has_item(vm_corelib(), item) ||
                       has_item(framework_assembly("System.Linq.Expressions"), item) ||
                       has_item(framework_assembly("System.Text.Json"), item)))
                fprintf(stderr, "    there is no %s.%s %s\n", item->name_space, item->type,
                        item->member ? item->member : "");
        }
    }
}

static void other_signatures_are_ruled_out(void)
{
    const char *name = "AssemblyNative_GetCodeBase";
    CHECK(!manifest_rules_out_signature(name, "i:ss"));
    CHECK(manifest_rules_out_signature(name, "i:s") && manifest_rules_out_signature(name, "i:ssl"));
    CHECK(manifest_rules_out_signature(name, "i.ss") && manifest_rules_out_signature(name, "v:ss"));
}

static void ignore_assembly(vm_assembly *assembly)
{
    (void)assembly;
}

int main(int count, char **arguments)
{
    prints_shapes = count > 1 && strcmp(arguments[1], "--shapes") == 0;
    if (count > 2 && strcmp(arguments[1], "--runtime") == 0)
        base_target_choose(base_target_find(arguments[2]));
    vm_hooks.assembly_loaded = ignore_assembly;
    REQUIRE(vm_thread_stay_inside(NULL) && corelib_register(NULL));
    REQUIRE(vm_loader_start(check_environment("GRAFT_TEST_FRAMEWORK"), NULL));
    every_extern_has_a_row();
    every_row_has_a_method();
    every_role_names_what_exists();
    other_signatures_are_ruled_out();
    base_map_free(&used);
    return check_finish();
}
