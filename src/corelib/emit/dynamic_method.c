/* DynamicMethod. Its IL and what its tokens mean are copied from the managed Resolver at the start, since
 * the method may be compiled on a thread that runs no managed code. It has a collectible context of its own,
 * which keeps the Resolver and whatever the method mentions. */
#include "corelib/reflection/reflection.h"

#include "vm/loader/module.h"
#include "vm/loader/signature.h"
#include "vm/objects/invoke.h"
#include "vm/roles.h"
#include "vm/threads/thread.h"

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
    obj_object *resolver;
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
        if (!ask_for_member(self->resolver, token, member))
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

/* ---- Making one ---- */

static bool out_of_memory(void)
{
    return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
}

static void *allocate(vm_context *context, size_t size)
{
    void *memory = vm_context_allocate(context, size);
    if (!memory) out_of_memory();
    return memory;
}

/* Copies a byte[] that the Resolver answered with, unless it threw. None is an empty blob. */
static bool copy_bytes(const dynamic_method *self, const obj_array *bytes, meta_blob *blob)
{
    uint8_t *copy = bytes && bytes->length ? allocate(self->context, bytes->length) : NULL;
    *blob = copy ? (meta_blob){memcpy(copy, bytes->data, bytes->length), bytes->length} : (meta_blob){0};
    return !vm_exception_is_pending();
}

static bool mention(const dynamic_method *self, vm_context *context)
{
    return vm_context_depend(self->context, context, NULL) || out_of_memory();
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

/* The Resolver keeps alive the members that it names. */
static bool read_token(dynamic_method *self, uint32_t row, obj_object *item)
{
    meaning *result = &self->meanings[row];
    if (item->class == vm_known.string) {
        const obj_string *text = (obj_string *)item;
        result->string = obj_string_intern(self->context, text->characters, text->length);
        return result->string || out_of_memory();
    }
    if (item->class == vm_known.byte_array) return copy_bytes(self, (obj_array *)item, &result->signature);
    result->is_deferred = vm_class_has_role(item->class, MANIFEST_DEFERRED_METHOD);
    return result->is_deferred || ask_for_member(self->resolver, row, &result->member);
}

static bool read_tokens(dynamic_method *self)
{
    obj_array *items = scope_items(self->resolver);
    self->meanings = items ? allocate(self->context, items->length * sizeof(meaning)) : NULL;
    if (!self->meanings) return false;
    self->token_count = items->length;
    for (uint32_t row = 0; row < items->length; row++) {
        obj_object *item = corelib_elements(items)[row];
        if (item && !read_token(self, row, item)) return false;
    }
    return true;
}

/* A signature has bare type handles, which keep nothing alive. */
static const vm_signature *read_signature(dynamic_method *self, vm_module *module, meta_blob blob)
{
    base_error error;
    vm_scope scope = {.module = module, .dynamic = &self->interface};
    const vm_signature *signature = vm_decode_lasting_signature(&scope, blob, self->context, &error);
    if (!signature) {
        vm_throw_error(&error);
        return NULL;
    }
    for (uint32_t i = 0; i < signature->count; i++)
        if (!mention(self, signature->parameters[i]->context)) return NULL;
    return !signature->result || mention(self, signature->result->context) ? signature : NULL;
}

static bool read_clauses(const dynamic_method *self, uint32_t count, meta_blob *section)
{
    static vm_corelib_name get_section = VM_CORELIB_METHOD(RESOLVER, "GetRawEHInfo", 0);
    static vm_corelib_name get_clause = VM_CORELIB_METHOD(RESOLVER, "GetEHInfo", 2);
    vm_slot resolver = {.object = self->resolver};
    if (!copy_bytes(self, count ? corelib_call(&get_section, &resolver, 1) : NULL, section)) return false;
    if (count == 0 || section->size) return true;

    uint32_t size = SECTION_HEADER_SIZE + count * FAT_CLAUSE_SIZE;
    uint32_t *words = allocate(self->context, size);
    if (!words) return false;
    words[0] = size << 8 | SECTION_IS_FAT_HANDLER_TABLE;
    *section = (meta_blob){(const uint8_t *)words, size};
    for (uint32_t i = 0; i < count && !vm_exception_is_pending(); i++) {
        uint8_t *clause = (uint8_t *)words + SECTION_HEADER_SIZE + (size_t)i * FAT_CLAUSE_SIZE;
        corelib_call(&get_clause, (vm_slot[]){resolver, {.u4 = i}, {.pointer = clause}}, 3);
    }
    return !vm_exception_is_pending();
}

static bool read_body(dynamic_method *self, vm_module *module)
{
    static vm_corelib_name get_code = VM_CORELIB_METHOD(RESOLVER, "GetCodeInfo", 3);
    static vm_corelib_name get_locals = VM_CORELIB_METHOD(RESOLVER, "GetLocalsSignature", 0);
    uint32_t max_stack = 0, init_locals = 0, clause_count = 0;
    vm_slot arguments[] = {{.object = self->resolver},
                           {.pointer = &max_stack},
                           {.pointer = &init_locals},
                           {.pointer = &clause_count}};
    meta_blob code, section;
    if (!copy_bytes(self, corelib_call(&get_code, arguments, BASE_COUNT(arguments)), &code) ||
        !copy_bytes(self, corelib_call(&get_locals, arguments, 1), &self->locals) ||
        (self->locals.size && !read_signature(self, module, self->locals)) ||
        !read_clauses(self, clause_count, &section))
        return false;
    self->il = (meta_body){
        .code = code.bytes, .code_size = code.size, .max_stack = max_stack, .init_locals = init_locals};
    base_error error;
    return meta_read_clauses(section, code.size, &self->il.clauses, &error) ||
           vm_throw_new("System.InvalidProgramException", "the DynamicMethod %s: %s", self->name,
                        error.message);
}

static vm_method *new_method(vm_context *context, vm_module *module, const char *name, meta_blob blob,
                             obj_object *resolver)
{
    dynamic_method *self = allocate(context, sizeof *self);
    if (!self || !(vm_context_keep(context, resolver) || out_of_memory())) return NULL;
    *self = (dynamic_method){.interface = {get_body, get_member, get_signature, get_string},
                             .context = context,
                             .name = name,
                             .resolver = resolver};
    const vm_signature *signature =
        read_tokens(self) && read_body(self, module) ? read_signature(self, module, blob) : NULL;
    if (!signature) return NULL;
    base_error error;
    vm_method *method = vm_method_new_dynamic(context, module, name, signature, &self->interface, &error);
    if (method) self->name = method->name;
    return corelib_checked_method(method, &error);
}

static void create(const corelib_module_argument *argument, const char *name, const uint8_t *bytes,
                   uint32_t size, corelib_object_slot resolver, corelib_object_slot result)
{
    gc_finalizer_suppress(*resolver); /* It is there to destroy the native method. */
    base_error error;
    obj_object *owner = NULL;
    vm_context *context = vm_context_new_for_code(&owner, &error);
    vm_method *method = context
                            ? new_method(context, argument->module, name, (meta_blob){bytes, size}, *resolver)
                            : corelib_checked_method(NULL, &error);
    if (method) *result = obj_method_stub(method);
    gc_keep_alive(owner);
}

static obj_object *get_resolver(const vm_method *method)
{
    bool is_ours = method->kind == VM_METHOD_DYNAMIC && method->dynamic->body == get_body;
    return is_ours ? ((dynamic_method *)method->dynamic)->resolver : NULL;
}

const vm_routine corelib_dynamic_method_routines[] = {
    VM_ROUTINE("ModuleHandle_GetDynamicMethod", create, 0),
    VM_ROUTINE("System.RuntimeMethodHandle::GetResolver", get_resolver, VM_ROUTINE_LEAF),
    VM_BYPASSED("RuntimeMethodHandle_Destroy"),
    VM_ROUTINES_END,
};
