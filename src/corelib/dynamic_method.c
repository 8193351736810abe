/* DynamicMethod. Its IL and what its tokens mean are copied from the managed Resolver at the start, since
 * the method may be compiled on a thread that runs no managed code, or run on after its DynamicMethod has
 * died. It lives in the load context of what it mentions, and takes up memory until that is unloaded. */
#include "corelib/reflection.h"

#include "vm/initializer.h"
#include "vm/invoke.h"
#include "vm/loader.h"
#include "vm/stack.h"

#define RESOLVER "System.Reflection.Emit.DynamicResolver"

/* An exception section in the fat format (ECMA-335 II.25.4.5) has clauses as the Resolver gives them. */
enum {
    SECTION_IS_FAT_HANDLER_TABLE = 0x41,
    SECTION_HEADER_SIZE = 4,
    FAT_CLAUSE_SIZE = 24,
};

/* What a token stands for. At most one part is set, and wrong IL may ask for another. */
typedef struct meaning {
    vm_member member;
    meta_blob signature;
    obj_string *string;
    /* Another DynamicMethod, which may not be finished before this one runs. Its `member` is set late. */
    bool is_deferred;
} meaning;

typedef struct dynamic_method {
    vm_dynamic_method interface;
    vm_context *context;
    const char *name;
    gc_handle *resolver; /* Weak. If a token is deferred, the context keeps the Resolver. */
    meta_body il;
    meta_blob locals;
    uint32_t token_count;
    meaning *meanings; /* By the token's row. */
} dynamic_method;

static bool fail_token(const vm_dynamic_method *interface, meta_token token, base_error *error)
{
    return base_fail(error, BASE_ERROR_INVALID_PROGRAM, "the DynamicMethod %s has the bad token 0x%08X",
                     ((const dynamic_method *)interface)->name, token);
}

static meaning *meaning_of(const vm_dynamic_method *interface, meta_token token)
{
    static meaning nothing;
    const dynamic_method *self = (const dynamic_method *)interface;
    return meta_token_row(token) < self->token_count ? &self->meanings[meta_token_row(token)] : &nothing;
}

static bool ask_for_member(obj_object *resolver, meta_token token, vm_member *member)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(RESOLVER, "ResolveToken", 4);
    uintptr_t type = 0;
    vm_slot arguments[] = {{.object = resolver},
                           {.u4 = token},
                           {.pointer = &type},
                           {.pointer = (void *)&member->method},
                           {.pointer = (void *)&member->field}};
    corelib_call(&resolve, arguments, BASE_COUNT(arguments));
    if (!member->method && !member->field) member->class = vm_class_from_handle(type);
    return !vm_exception_is_pending();
}

static bool get_body(vm_dynamic_method *interface, meta_body *il, meta_blob *locals,
                     base_error *error BASE_UNUSED)
{
    *il = ((dynamic_method *)interface)->il;
    *locals = ((dynamic_method *)interface)->locals;
    return true;
}

static bool get_member(vm_dynamic_method *interface, meta_token token, vm_member *member, base_error *error)
{
    const dynamic_method *self = (dynamic_method *)interface;
    meaning *known = meaning_of(interface, token);
    *member = (vm_member){known->member.class, BASE_LOAD_ACQUIRE(&known->member.method), known->member.field};
    if (known->is_deferred && !member->method) {
        if (vm_thread_current()->forbids_managed_code)
            return base_fail(error, BASE_ERROR_INVALID_OPERATION,
                             "finishing a DynamicMethod runs managed code");
        if (!ask_for_member(gc_handle_get(self->resolver), token, member))
            return base_fail(error, BASE_ERROR_EXCEPTION, "%s calls an unfinished DynamicMethod", self->name);
        BASE_STORE_RELEASE(&known->member.method, member->method);
    }
    return member->class || member->method || member->field || fail_token(interface, token, error);
}

static bool get_signature(vm_dynamic_method *interface, meta_token token, meta_blob *blob, base_error *error)
{
    *blob = meaning_of(interface, token)->signature;
    return blob->size || fail_token(interface, token, error);
}

static obj_string *get_string(vm_dynamic_method *interface, meta_token token, base_error *error)
{
    obj_string *string = meaning_of(interface, token)->string;
    if (!string) fail_token(interface, token, error);
    return string;
}

/* ---- Drafting: the parts still point into managed objects and a scratch arena ---- */

static meta_blob blob_of(const obj_array *bytes)
{
    return bytes ? (meta_blob){bytes->data, bytes->length} : (meta_blob){0};
}

static bool out_of_memory(void)
{
    return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
}

static bool mention(dynamic_method *draft, vm_context *context)
{
    draft->context = vm_context_join(draft->context, context);
    return draft->context || out_of_memory();
}

/* The items of a DynamicScope, which a token's row indexes. */
static obj_array *scope_items(obj_object *resolver)
{
    static vm_corelib_name scope_field = VM_CORELIB_FIELD(RESOLVER, "m_scope");
    static vm_corelib_name tokens_field = VM_CORELIB_FIELD("System.Reflection.Emit.DynamicScope", "m_tokens");
    obj_object *scope = corelib_read_pointer(resolver, &scope_field);
    vm_slot tokens = {.object = scope ? corelib_read_pointer(scope, &tokens_field) : NULL};
    if (!tokens.object) return NULL;
    base_error error;
    vm_method *to_array = vm_class_find_method(tokens.object->class, "ToArray", 0, &error);
    vm_slot items;
    return corelib_checked_method(to_array, &error) && vm_invoke(to_array, &tokens, 1, &items) ? items.pointer
                                                                                               : NULL;
}

static bool draft_token(dynamic_method *draft, obj_object *resolver, uint32_t row, obj_object *item)
{
    meaning *result = &draft->meanings[row];
    const char *kind = item->class->name;
    if (item->class == vm_known.string) {
        result->string = (obj_string *)item;
    } else if (item->class == vm_known.byte_array) {
        result->signature = blob_of((obj_array *)item);
    } else if (strcmp(kind, "DynamicMethod") == 0 || strcmp(kind, "VarArgMethod") == 0) {
        result->is_deferred = true;
    } else {
        const vm_member *member = &result->member;
        if (!ask_for_member(resolver, row, &result->member)) return false;
        if (member->method) return mention(draft, member->method->context);
        const vm_class *class = member->field ? member->field->owner : member->class;
        return !class || mention(draft, class->context);
    }
    return true;
}

static bool draft_tokens(dynamic_method *draft, obj_object *resolver, base_arena *arena)
{
    obj_array *items = scope_items(resolver);
    if (!items) return false;
    draft->token_count = items->length;
    draft->meanings = BASE_NEW_ARRAY(arena, meaning, items->length);
    if (!draft->meanings) return out_of_memory();
    for (uint32_t row = 0; row < items->length; row++) {
        obj_object *item = corelib_elements(items)[row];
        if (item && !draft_token(draft, resolver, row, item)) return false;
    }
    return true;
}

static const vm_signature *draft_signature(dynamic_method *draft, vm_module *module, meta_blob blob,
                                           base_arena *arena)
{
    base_error error;
    vm_scope scope = {.module = module, .dynamic = &draft->interface};
    const vm_signature *signature = vm_decode_signature(&scope, blob, arena, &error);
    if (!signature) {
        vm_throw_error(&error);
        return NULL;
    }
    for (uint32_t i = 0; i < signature->count; i++)
        if (!mention(draft, signature->parameters[i]->context)) return NULL;
    return !signature->result || mention(draft, signature->result->context) ? signature : NULL;
}

/* ---- Settling in the context ---- */

static void *copy_into(vm_context *context, const void *bytes, size_t size)
{
    void *copy = vm_context_allocate(context, size);
    if (!copy) out_of_memory();
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

static bool settle_blob(const dynamic_method *self, meta_blob *blob)
{
    if (blob->size) blob->bytes = copy_into(self->context, blob->bytes, blob->size);
    return !vm_exception_is_pending();
}

static bool settle_tokens(dynamic_method *self, obj_object *resolver)
{
    self->meanings = copy_into(self->context, self->meanings, self->token_count * sizeof(meaning));
    if (!self->meanings) return false;
    bool needs_resolver = false;
    for (meaning *each = self->meanings; each < self->meanings + self->token_count; each++) {
        needs_resolver |= each->is_deferred;
        if (!settle_blob(self, &each->signature)) return false;
        if (!each->string) continue;
        each->string = obj_string_intern(self->context, each->string->characters, each->string->length);
        if (!each->string) return out_of_memory();
    }
    return !needs_resolver || vm_context_keep(self->context, resolver) || out_of_memory();
}

static bool settle_clauses(const dynamic_method *self, obj_object *resolver, uint32_t count,
                           meta_blob *section)
{
    static vm_corelib_name get_section = VM_CORELIB_METHOD(RESOLVER, "GetRawEHInfo", 0);
    static vm_corelib_name get_clause = VM_CORELIB_METHOD(RESOLVER, "GetEHInfo", 2);
    *section = blob_of(count ? corelib_call(&get_section, &(vm_slot){.object = resolver}, 1) : NULL);
    if (count == 0 || section->size || vm_exception_is_pending()) return settle_blob(self, section);

    uint32_t size = SECTION_HEADER_SIZE + count * FAT_CLAUSE_SIZE;
    uint32_t *words = vm_context_allocate(self->context, size);
    if (!words) return out_of_memory();
    words[0] = size << 8 | SECTION_IS_FAT_HANDLER_TABLE;
    *section = (meta_blob){(const uint8_t *)words, size};
    for (uint32_t i = 0; i < count && !vm_exception_is_pending(); i++) {
        uint8_t *clause = (uint8_t *)words + SECTION_HEADER_SIZE + (size_t)i * FAT_CLAUSE_SIZE;
        corelib_call(&get_clause, (vm_slot[]){{.object = resolver}, {.u4 = i}, {.pointer = clause}}, 3);
    }
    return !vm_exception_is_pending();
}

static bool settle_body(dynamic_method *self, obj_object *resolver)
{
    static vm_corelib_name get_code = VM_CORELIB_METHOD(RESOLVER, "GetCodeInfo", 3);
    uint32_t max_stack = 0, init_locals = 0, clause_count = 0;
    vm_slot arguments[] = {
        {.object = resolver}, {.pointer = &max_stack}, {.pointer = &init_locals}, {.pointer = &clause_count}};
    meta_blob code = blob_of(corelib_call(&get_code, arguments, BASE_COUNT(arguments)));
    meta_blob section;
    if (!settle_blob(self, &code) || !settle_blob(self, &self->locals) ||
        !settle_clauses(self, resolver, clause_count, &section))
        return false;
    self->il = (meta_body){
        .code = code.bytes, .code_size = code.size, .max_stack = max_stack, .init_locals = init_locals};
    base_error error;
    return meta_read_clauses(section, code.size, &self->il.clauses, &error) ||
           vm_throw_new("System.InvalidProgramException", "the DynamicMethod %s: %s", self->name,
                        error.message);
}

static vm_method *settle(const dynamic_method *draft, vm_module *module, const vm_signature *signature,
                         obj_object *resolver)
{
    dynamic_method *self = copy_into(draft->context, draft, sizeof *draft);
    if (!self || !settle_tokens(self, resolver) || !settle_body(self, resolver)) return NULL;
    signature = copy_into(self->context, signature, vm_signature_size(signature->count));
    self->resolver = signature ? corelib_context_handle(self->context, GC_HANDLE_WEAK_TRACKING) : NULL;
    if (!self->resolver) return NULL;
    gc_handle_set(self->resolver, resolver);
    base_error error;
    vm_method *method =
        vm_method_new_dynamic(self->context, module, self->name, signature, &self->interface, &error);
    if (method) self->name = method->name;
    return corelib_checked_method(method, &error);
}

static void create(const corelib_module_argument *argument, const char *name, const uint8_t *bytes,
                   uint32_t size, corelib_object_slot resolver, corelib_object_slot result)
{
    static vm_corelib_name get_locals = VM_CORELIB_METHOD(RESOLVER, "GetLocalsSignature", 0);
    vm_module *module = argument->module;
    dynamic_method draft = {
        .interface = {get_body, get_member, get_signature, get_string},
        .context = module->assembly->context,
        .name = name,
        .locals = blob_of(corelib_call(&get_locals, &(vm_slot){.object = *resolver}, 1)),
    };
    base_arena arena = {0};
    bool drafted = !vm_exception_is_pending() && draft_tokens(&draft, *resolver, &arena) &&
                   (!draft.locals.size || draft_signature(&draft, module, draft.locals, &arena));
    const vm_signature *signature =
        drafted ? draft_signature(&draft, module, (meta_blob){bytes, size}, &arena) : NULL;
    vm_method *method = signature ? settle(&draft, module, signature, *resolver) : NULL;
    base_arena_free(&arena);
    if (method) *result = obj_method_stub(method);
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
