/* Imports and verifies the methods of CoreLib and of some of the framework: each as it stands, each again
 * from every loop, and the generic ones as portable code over placeholders. */
#include "base/target.h"
#include "check.h"
#include "compiler/build.h"
#include "compiler/import.h"
#include "compiler/verify.h"
#include "graft.h"
#include "vm/threads/thread.h"
#include "vm/types/name.h"

static base_arena arena;
static unsigned imported;

static ir_function *import(vm_method *method, const ir_import_options *options)
{
    base_error error;
    ir_function *function = ir_function_new(&arena, method);
    function->portable = function->records_assumptions = vm_method_is_shared(method);
    imported++;
    bool is_imported = ir_import(function, options, &error);
    /* new T() has no shared body, by design. */
    if (!is_imported && function->portable && strstr(error.message, "depends on the exact type")) return NULL;
    /* CoreLib for Windows declares functions of ICU and COM, which Graft neither finds nor calls there. */
    if (!is_imported && method->kind == VM_METHOD_PINVOKE &&
        base_target_host()->system == BASE_SYSTEM_WINDOWS)
        return NULL;
    /* .NET's host needs a C++ library, of which Debian has no build for musl. */
    if (!is_imported && strstr(error.message, "libstdc++")) return NULL;
    if (CHECK(is_imported && ir_verify(function, &error))) return function;
    fprintf(stderr, "    %s: %s\n", vm_method_name(method).text, error.message);
    return NULL;
}

static void import_every_way(vm_method *method)
{
    base_arena_reset(&arena);
    ir_function *function = import(method, NULL);
    if (!function) return;
    IR_EACH_BLOCK(block, function) {
        if (block->flags & IR_BLOCK_LOOP_ENTRY)
            import(method,
                   &(ir_import_options){.starts_in_loop = true, .loop_offset = block->site.il_offset});
    }
}

/* NULL if one of the parameters cannot be a reference type. */
static const vm_class_list *placeholders_for(const vm_class_list *parameters, uint32_t first)
{
    vm_class **items = BASE_NEW_ARRAY(&arena, vm_class *, parameters->count);
    for (uint32_t i = 0; i < parameters->count; i++) {
        if (parameters->items[i]->attributes & META_GENERIC_VALUE_TYPE) return NULL;
        REQUIRE((items[i] = vm_class_placeholder(first + i, NULL)));
    }
    return vm_class_list_of(items, parameters->count, NULL);
}

static void import_class(vm_class *class)
{
    uint32_t arity = class->arguments ? class->arguments->count : 0;
    if (arity) {
        const vm_class_list *arguments = placeholders_for(class->arguments, 0);
        if (!arguments) return;
        REQUIRE((class = vm_class_instantiate(class, arguments, NULL)));
    }
    for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
        vm_method *method = vm_class_method_at(class, i, NULL);
        REQUIRE(method);
        if (method->arguments) {
            const vm_class_list *arguments = placeholders_for(method->arguments, arity);
            if (!arguments) continue;
            REQUIRE((method = vm_method_instantiate(method, arguments, NULL)));
        }
        const vm_signature *signature = vm_method_signature(method, NULL);
        REQUIRE(signature);
        if (signature->convention != META_SIGNATURE_VARARG) import_every_way(method);
    }
}

int main(void)
{
    static const char *const names[] = {"System.Private.CoreLib",       "System.Linq",
                                        "System.Collections.Immutable", "System.Text.Json",
                                        "System.Runtime.Numerics",      "Microsoft.VisualBasic.Core"};
    REQUIRE(graft_runtime_create(NULL, NULL) && vm_thread_stay_inside(NULL));
    for (size_t i = 0; i < BASE_COUNT(names); i++) {
        vm_assembly_name name = {.name = names[i], .version = {-1, -1, -1, -1}};
        vm_assembly *assembly = vm_assembly_bind(vm_context_default(), &name, NULL, NULL);
        REQUIRE(assembly);
        for (uint32_t index = 0; index < vm_assembly_class_count(assembly); index++) {
            vm_class *class = vm_assembly_class_at(assembly, index, NULL);
            REQUIRE(class);
            import_class(class);
        }
    }
    CHECK(imported > 40000);
    base_arena_free(&arena);
    return check_finish();
}
