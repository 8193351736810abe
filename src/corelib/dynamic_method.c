/* DynamicMethod. Its IL and tokens come from a managed Resolver, and each answer is kept: the method may be
 * compiled again on a thread that runs no managed code, or while it runs on after its DynamicMethod died.
 * Like any other method, it takes up memory until its load context is unloaded. */
#include "corelib/reflection.h"

#include "vm/initializer.h"
#include "vm/invoke.h"
#include "vm/loader.h"
#include "vm/stack.h"

#define RESOLVER "System.Reflection.Emit.DynamicResolver"

/* An exception section in the fat format (ECMA-335 II.25.4.5), whose clauses are as the Resolver gives them.
 */
enum {
    SECTION_IS_FAT_HANDLER_TABLE = 0x41,
    SECTION_HEADER_SIZE = 4,
    FAT_CLAUSE_SIZE = 24,
};

/* What a token stands for. One part is set, and wrong IL may ask for another. */
typedef struct answer {
    vm_member member;
    meta_blob signature;
    obj_string *string;
} answer;

typedef struct emitted_body {
    meta_body il;
    meta_blob locals;
    uint32_t token_count;
    const answer *answers[]; /* By the token's row; NULL until it is asked about. */
} emitted_body;

typedef struct dynamic_method {
    vm_dynamic_method interface;
    vm_context *context;
    const char *name;
    gc_handle *resolver;
    emitted_body *body; /* NULL until it is first compiled. */
} dynamic_method;

static bool thrown(base_error *error)
{
    return base_fail(error, BASE_ERROR_EXCEPTION, "a DynamicMethod could not be compiled");
}

static obj_object *resolver_of(const dynamic_method *self, base_error *error)
{
    obj_object *resolver = gc_handle_get(self->resolver);
    if (resolver && !vm_thread_current()->forbids_managed_code) return resolver;
    base_fail(error, BASE_ERROR_INVALID_OPERATION, "the DynamicMethod %s cannot be consulted now",
              self->name);
    return NULL;
}

/* Copies the byte[] that the Resolver answered with. None is an empty blob. */
static bool keep_bytes(const dynamic_method *self, const obj_array *bytes, meta_blob *blob, base_error *error)
{
    *blob = (meta_blob){0};
    if (vm_exception_is_pending()) return thrown(error);
    if (!bytes || !bytes->length) return true;
    uint8_t *copy = vm_context_allocate(self->context, bytes->length);
    if (!copy) return base_fail_out_of_memory(error);
    *blob = (meta_blob){memcpy(copy, bytes->data, bytes->length), bytes->length};
    return true;
}

static bool fetch_clauses(const dynamic_method *self, obj_object *resolver, uint32_t count,
                          meta_blob *section, base_error *error)
{
    static vm_corelib_name get_section = VM_CORELIB_METHOD(RESOLVER, "GetRawEHInfo", 0);
    static vm_corelib_name get_clause = VM_CORELIB_METHOD(RESOLVER, "GetEHInfo", 2);
    *section = (meta_blob){0};
    if (count == 0) return true;
    if (!keep_bytes(self, corelib_call(&get_section, &(vm_slot){.object = resolver}, 1), section, error))
        return false;
    if (section->size) return true;

    uint32_t size = SECTION_HEADER_SIZE + count * FAT_CLAUSE_SIZE;
    uint32_t *words = vm_context_allocate(self->context, size);
    if (!words) return base_fail_out_of_memory(error);
    words[0] = size << 8 | SECTION_IS_FAT_HANDLER_TABLE;
    *section = (meta_blob){(const uint8_t *)words, size};
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *clause = (uint8_t *)words + SECTION_HEADER_SIZE + (size_t)i * FAT_CLAUSE_SIZE;
        corelib_call(&get_clause, (vm_slot[]){{.object = resolver}, {.u4 = i}, {.pointer = clause}}, 3);
        if (vm_exception_is_pending()) return thrown(error);
    }
    return true;
}

/* A token's row is its index in the scope's list. */
static uint32_t count_tokens(obj_object *resolver)
{
    static vm_corelib_name scope_field = VM_CORELIB_FIELD(RESOLVER, "m_scope");
    static vm_corelib_name tokens_field = VM_CORELIB_FIELD("System.Reflection.Emit.DynamicScope", "m_tokens");
    obj_object *scope = corelib_read_pointer(resolver, &scope_field);
    obj_object *tokens = scope ? corelib_read_pointer(scope, &tokens_field) : NULL;
    const vm_field *size = tokens ? vm_class_find_field(tokens->class, "_size", NULL) : NULL;
    return size ? base_read32((uint8_t *)tokens + size->offset) : 0;
}

static emitted_body *fetch_body(const dynamic_method *self, obj_object *resolver, base_error *error)
{
    static vm_corelib_name get_code = VM_CORELIB_METHOD(RESOLVER, "GetCodeInfo", 3);
    static vm_corelib_name get_locals = VM_CORELIB_METHOD(RESOLVER, "GetLocalsSignature", 0);
    uint32_t max_stack = 0, init_locals = 0, clause_count = 0;
    vm_slot arguments[] = {
        {.object = resolver}, {.pointer = &max_stack}, {.pointer = &init_locals}, {.pointer = &clause_count}};
    meta_blob code, locals, section;
    meta_clauses clauses;
    if (!keep_bytes(self, corelib_call(&get_code, arguments, 4), &code, error) ||
        !keep_bytes(self, corelib_call(&get_locals, arguments, 1), &locals, error) ||
        !fetch_clauses(self, resolver, clause_count, &section, error) ||
        !meta_read_clauses(section, code.size, &clauses, error))
        return NULL;

    uint32_t token_count = count_tokens(resolver);
    emitted_body *body = vm_context_allocate(self->context, sizeof *body + token_count * sizeof(answer *));
    if (!body) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    body->il = (meta_body){code.bytes, code.size, max_stack, 0, init_locals != 0, clauses};
    body->locals = locals;
    body->token_count = token_count;
    return body;
}

static bool get_body(vm_dynamic_method *interface, meta_body *il, meta_blob *locals, base_error *error)
{
    dynamic_method *self = (dynamic_method *)interface;
    emitted_body *body = BASE_LOAD_ACQUIRE(&self->body);
    if (!body) {
        obj_object *resolver = resolver_of(self, error);
        emitted_body *fetched = resolver ? fetch_body(self, resolver, error) : NULL;
        if (!fetched) return false;
        if (BASE_COMPARE_EXCHANGE(&self->body, &body, fetched)) body = fetched;
    }
    *il = body->il;
    *locals = body->locals;
    return true;
}

static bool fail_token(const dynamic_method *self, meta_token token, base_error *error)
{
    return base_fail(error, BASE_ERROR_INVALID_PROGRAM, "the DynamicMethod %s has the bad token 0x%08X",
                     self->name, token);
}

/* `arguments` starts with the Resolver and the token, and has room for three more. */
typedef bool question(const dynamic_method *self, vm_slot *arguments, answer *result, base_error *error);

static const answer *ask(vm_dynamic_method *interface, meta_token token, question *put, base_error *error)
{
    const dynamic_method *self = (dynamic_method *)interface;
    emitted_body *body = BASE_LOAD_ACQUIRE(&self->body);
    if (!body || meta_token_row(token) >= body->token_count) {
        fail_token(self, token, error);
        return NULL;
    }
    const answer *known = BASE_LOAD_ACQUIRE(&body->answers[meta_token_row(token)]);
    if (known) return known;

    vm_slot arguments[5] = {{.object = resolver_of(self, error)}, {.u4 = token}};
    if (!arguments[0].object) return NULL;
    answer *result = vm_context_allocate(self->context, sizeof *result);
    if (!result) base_fail_out_of_memory(error);
    if (!result || !put(self, arguments, result, error)) return NULL;
    BASE_STORE_RELEASE(&body->answers[meta_token_row(token)], result);
    return result;
}

static bool ask_for_member(const dynamic_method *self, vm_slot *arguments, answer *result, base_error *error)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(RESOLVER, "ResolveToken", 4);
    uintptr_t type = 0;
    arguments[2].pointer = &type;
    arguments[3].pointer = (void *)&result->member.method;
    arguments[4].pointer = (void *)&result->member.field;
    corelib_call(&resolve, arguments, 5);
    if (vm_exception_is_pending()) return thrown(error);
    if (result->member.method || result->member.field) return true;
    result->member.class = vm_class_from_handle(type);
    return type || fail_token(self, arguments[1].u4, error);
}

static bool ask_for_signature(const dynamic_method *self, vm_slot *arguments, answer *result,
                              base_error *error)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(RESOLVER, "ResolveSignature", 2);
    return keep_bytes(self, corelib_call(&resolve, arguments, 3), &result->signature, error);
}

static bool ask_for_string(const dynamic_method *self, vm_slot *arguments, answer *result, base_error *error)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(RESOLVER, "GetStringLiteral", 1);
    const obj_string *text = corelib_call(&resolve, arguments, 2);
    if (!text) return vm_exception_is_pending() ? thrown(error) : fail_token(self, arguments[1].u4, error);
    result->string = obj_string_intern(self->context, text->characters, text->length);
    return result->string || base_fail_out_of_memory(error);
}

static bool get_member(vm_dynamic_method *interface, meta_token token, vm_member *member, base_error *error)
{
    const answer *result = ask(interface, token, ask_for_member, error);
    if (!result) return false;
    *member = result->member;
    return member->class || member->method || member->field ||
           fail_token((dynamic_method *)interface, token, error);
}

static bool get_signature(vm_dynamic_method *interface, meta_token token, meta_blob *blob, base_error *error)
{
    const answer *result = ask(interface, token, ask_for_signature, error);
    if (result) *blob = result->signature;
    return result != NULL;
}

static obj_string *get_string(vm_dynamic_method *interface, meta_token token, base_error *error)
{
    const answer *result = ask(interface, token, ask_for_string, error);
    if (result && !result->string) fail_token((dynamic_method *)interface, token, error);
    return result ? result->string : NULL;
}

/* The method lives in the context that its signature needs. Its Resolver keeps the others alive. */
static vm_method *new_method(vm_module *module, const char *name, const vm_signature *signature,
                             obj_object *resolver, base_error *error)
{
    vm_context *context = vm_context_join(module->assembly->context, signature->result->context);
    for (uint32_t i = 0; context && i < signature->count; i++)
        context = vm_context_join(context, signature->parameters[i]->context);
    size_t signature_size = vm_signature_size(signature->count);
    dynamic_method *self = context ? vm_context_allocate(context, sizeof *self + signature_size) : NULL;
    gc_handle *handle = self ? corelib_context_handle(context, GC_HANDLE_WEAK_TRACKING) : NULL;
    if (!handle) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    gc_handle_set(handle, resolver);
    *self = (dynamic_method){{get_body, get_member, get_signature, get_string}, context, NULL, handle, NULL};
    vm_method *method = vm_method_new_dynamic(
        context, module, name, memcpy(self + 1, signature, signature_size), &self->interface, error);
    if (method) self->name = method->name;
    return method;
}

static void create(const corelib_module_argument *module, const char *name, const uint8_t *bytes,
                   uint32_t size, corelib_object_slot resolver, corelib_object_slot result)
{
    /* With no body yet it has no tokens, but it tells the decoder to expect type handles. */
    dynamic_method unborn = {.interface = {get_body, get_member, get_signature, get_string}, .name = name};
    vm_scope scope = {.module = module->module, .dynamic = &unborn.interface};
    base_arena arena = {0};
    base_error error;
    const vm_signature *signature = vm_decode_signature(&scope, (meta_blob){bytes, size}, &arena, &error);
    vm_method *method = signature ? new_method(module->module, name, signature, *resolver, &error) : NULL;
    base_arena_free(&arena);
    if (corelib_checked_method(method, &error)) *result = obj_method_stub(method);
}

static obj_object *get_resolver(const vm_method *method)
{
    return method->kind == VM_METHOD_DYNAMIC ? gc_handle_get(((dynamic_method *)method->dynamic)->resolver)
                                             : NULL;
}

static void do_nothing(void)
{
}

/* .NET defines an assembly for the methods that were given no module. Graft checks no access rights, so any
 * will do. */
static obj_object *get_anonymous_module(void)
{
    return corelib_module_object(vm_corelib()->module);
}

/* Libraries take IsDynamicCodeSupported to promise TypeBuilder, so unless the app's settings say otherwise it
 * is false. But these parts of the framework need only DynamicMethod, and are far slower without it. */
static bool is_dynamic_code_supported(void)
{
    static const char *const content_with_methods[] = {"System.Linq.Expressions", "System.Text.Json"};
    static vm_corelib_name setting = VM_CORELIB_FIELD("System.Runtime.CompilerServices.RuntimeFeature",
                                                      "<IsDynamicCodeSupported>k__BackingField");
    vm_frame frame = {0};
    while (vm_stack_next(&frame) && strcmp(frame.method->name, "get_IsDynamicCodeSupported") == 0)
        continue;
    for (size_t i = 0; frame.method && i < BASE_COUNT(content_with_methods); i++)
        if (strcmp(frame.method->module->assembly->name, content_with_methods[i]) == 0) return true;

    vm_field *field = vm_corelib_field(&setting);
    if (!field || !vm_class_initialize(field->owner)) return false;
    base_error error;
    const bool *value = vm_field_static_address(field, &error);
    return value ? *value : vm_throw_error(&error);
}

static bool is_dynamic_code_compiled(void)
{
    return false;
}

#define FEATURE "System.Runtime.CompilerServices.RuntimeFeature::"

const vm_routine corelib_dynamic_method_routines[] = {
    VM_ROUTINE("ModuleHandle_GetDynamicMethod", create, 0),
    VM_ROUTINE("System.RuntimeMethodHandle::GetResolver", get_resolver, VM_ROUTINE_LEAF),
    /* The finalizer is there to destroy the native method. */
    VM_ROUTINE(RESOLVER "::Finalize", do_nothing, VM_ROUTINE_REPLACES | VM_ROUTINE_LEAF),
    VM_BYPASSED("RuntimeMethodHandle_Destroy"),
    VM_ROUTINE("System.Reflection.Emit.AssemblyBuilder::EnsureDynamicCodeSupported", do_nothing,
               VM_ROUTINE_REPLACES | VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Reflection.Emit.DynamicMethod::GetDynamicMethodsModule", get_anonymous_module,
               VM_ROUTINE_REPLACES),
    VM_ROUTINE(FEATURE "get_IsDynamicCodeCompiled", is_dynamic_code_compiled,
               VM_ROUTINE_REPLACES | VM_ROUTINE_LEAF),
    VM_ROUTINE(FEATURE "get_IsDynamicCodeSupported", is_dynamic_code_supported,
               VM_ROUTINE_REPLACES | VM_ROUTINE_WALKS_STACK),
    VM_ROUTINES_END,
};
