/* From signatures to classes (ECMA-335 II.23.2). */
#include "base/memory.h"
#include "metadata/print.h"
#include "vm/loader/loader.h"

static BASE_COLD void *fail(const vm_decoder *decoder, const char *problem)
{
    meta_fail(decoder->scope->module->image, 0, decoder->error, "a signature %s", problem);
    return NULL;
}

static meta_cursor cursor_in(const vm_scope *scope, meta_blob blob)
{
    meta_cursor cursor = meta_cursor_at(blob);
    cursor.allows_handles = scope->dynamic != NULL;
    return cursor;
}

/* ---- Lists of types ---- */

/* Reads up to the first type. */
static bool read_header(const vm_decoder *decoder, meta_cursor *cursor, vm_signature *header)
{
    meta_method_header read = {.convention = meta_peek_byte(cursor)};
    if (read.convention == META_SIGNATURE_LOCALS) {
        meta_read_byte(cursor);
        read.parameter_count = meta_read_count(cursor);
    } else {
        read = meta_read_method_header(cursor);
    }
    if (cursor->failed) return fail(decoder, "has a damaged header");
    _Static_assert(BASE_MAX_VARIABLES == 65535, "the message states it");
    if (read.parameter_count > BASE_MAX_VARIABLES)
        return fail(decoder, "has more than 65535 parameters or locals");
    header->count = (uint16_t)read.parameter_count;
    header->convention = read.convention & META_SIGNATURE_KIND_MASK;
    /* An explicit `this` is the first of the parameters. */
    header->has_this = (read.convention & (META_SIGNATURE_HAS_THIS | META_SIGNATURE_EXPLICIT_THIS)) ==
                       META_SIGNATURE_HAS_THIS;
    return true;
}

/* `signature` has room for the header's parameters, or is NULL if there was no memory for them. */
static vm_signature *read_types(vm_decoder *decoder, meta_cursor *cursor, const vm_signature *header,
                                vm_signature *signature)
{
    if (!signature) {
        base_fail_out_of_memory(decoder->error);
        return NULL;
    }
    *signature = *header;
    bool is_locals = header->convention == META_SIGNATURE_LOCALS;
    signature->result = is_locals ? vm_known.void_type : vm_decoder_read_class(decoder, cursor);
    if (!signature->result) return NULL;
    for (uint32_t i = 0; i < header->count; i++) {
        vm_class *type = vm_decoder_read_class(decoder, cursor);
        if (!type) return NULL;
        if (type->storage == VM_STORAGE_VOID) return fail(decoder, "has a void parameter or local");
        signature->parameters[i] = type;
    }
    return signature;
}

const vm_class_list *vm_decoder_read_list(vm_decoder *decoder, meta_cursor *cursor)
{
    uint32_t count = meta_read_count(cursor);
    if (!count) return fail(decoder, "has an empty list of type arguments");
    vm_class_buffer buffer = {0};
    bool ok = true;
    while (ok && buffer.count < count)
        ok = vm_class_buffer_add(&buffer, vm_decoder_read_class(decoder, cursor), decoder->error);
    const vm_class_list *list;
    return vm_class_buffer_finish(&buffer, ok, &list, decoder->error) ? list : NULL;
}

/* ---- One type ---- */

static vm_class *read_named(vm_decoder *decoder, meta_cursor *cursor, meta_element element)
{
    vm_class *class = vm_decoder_resolve_class(decoder, meta_read_token(cursor));
    if (!class) return NULL;
    /* Layout trusts the element type, and does not look at the class. */
    bool agrees = element == META_ELEMENT_VALUETYPE ? vm_class_is(class, VM_CLASS_VALUE_TYPE)
                                                    : class->storage == VM_STORAGE_REFERENCE;
    if (agrees) return class;
    vm_class_fail(class, decoder->error, "of a value type mismatch in a signature of '%s'",
                  decoder->scope->module->assembly->name);
    return NULL;
}

static vm_class *read_argument(vm_decoder *decoder, meta_cursor *cursor, const vm_class_list *arguments)
{
    uint32_t position = meta_read_unsigned(cursor);
    decoder->used_arguments = true;
    if (position < vm_class_list_count(arguments)) return arguments->items[position];
    return fail(decoder, "uses a generic parameter that does not exist there");
}

static vm_class *read_instance(vm_decoder *decoder, meta_cursor *cursor)
{
    uint8_t element = meta_peek_byte(cursor);
    if (element != META_ELEMENT_CLASS && element != META_ELEMENT_VALUETYPE &&
        element != META_ELEMENT_INTERNAL)
        return fail(decoder, "instantiates something that is not a generic type");
    vm_class *definition = vm_decoder_read_class(decoder, cursor);
    const vm_class_list *arguments = definition ? vm_decoder_read_list(decoder, cursor) : NULL;
    return arguments ? vm_class_instantiate(definition, arguments, decoder->error) : NULL;
}

static vm_class *read_over_element(vm_decoder *decoder, meta_cursor *cursor, meta_element kind)
{
    vm_class *element = vm_decoder_read_class(decoder, cursor);
    if (!element) return NULL;
    if (kind == META_ELEMENT_SZARRAY) return vm_class_vector_of(element, decoder->error);
    if (kind == META_ELEMENT_PTR) return vm_class_pointer_to(element, decoder->error);
    if (kind == META_ELEMENT_BYREF) return vm_class_byref_to(element, decoder->error);
    return vm_class_array_of(element, meta_read_array_shape(cursor), decoder->error);
}

/* As in .NET, the type keeps only whether the function is managed. */
static vm_class *read_function_pointer(vm_decoder *decoder, meta_cursor *cursor)
{
    vm_signature header = {0};
    if (!read_header(decoder, cursor, &header)) return NULL;
    if (header.convention >= META_SIGNATURE_CDECL && header.convention <= META_SIGNATURE_FASTCALL)
        header.convention = META_SIGNATURE_UNMANAGED;
    vm_signature *signature = base_allocate(vm_signature_size(header.count));
    vm_class *class = NULL;
    if (read_types(decoder, cursor, &header, signature))
        class = vm_class_function_pointer(signature, decoder->error);
    base_free(signature);
    return class;
}

static vm_class *read_class(vm_decoder *decoder, meta_cursor *cursor)
{
    meta_element element = meta_read_element(cursor);
    while (element == META_ELEMENT_PINNED || element == META_ELEMENT_SENTINEL)
        element = meta_read_element(cursor);
    switch (element) {
    case META_ELEMENT_CLASS:
    case META_ELEMENT_VALUETYPE: return read_named(decoder, cursor, element);
    case META_ELEMENT_VAR: return read_argument(decoder, cursor, decoder->scope->class_arguments);
    case META_ELEMENT_MVAR: return read_argument(decoder, cursor, decoder->scope->method_arguments);
    case META_ELEMENT_GENERICINST: return read_instance(decoder, cursor);
    case META_ELEMENT_SZARRAY:
    case META_ELEMENT_ARRAY:
    case META_ELEMENT_PTR:
    case META_ELEMENT_BYREF: return read_over_element(decoder, cursor, element);
    case META_ELEMENT_FNPTR: return read_function_pointer(decoder, cursor);
    case META_ELEMENT_INTERNAL: {
        uint64_t handle = cursor->allows_handles ? meta_read_u64(cursor) : 0;
        return handle ? vm_class_from_handle(handle) : fail(decoder, "holds a type handle");
    }
    default: {
        vm_class *class = vm_known_element(element);
        return class ? class : fail(decoder, "is cut short, or has an unknown element type");
    }
    }
}

vm_class *vm_decoder_read_class(vm_decoder *decoder, meta_cursor *cursor)
{
    if (decoder->depth >= BASE_MAX_SIGNATURE_DEPTH)
        return fail(decoder, "is nested too deep, or is circular");
    decoder->depth++;
    vm_class *class = read_class(decoder, cursor);
    decoder->depth--;
    return class && cursor->failed ? fail(decoder, "is cut short") : class;
}

/* ---- Whole blobs ---- */

vm_class *vm_decode_class(const vm_scope *scope, meta_cursor *cursor, base_error *error)
{
    if (scope->dynamic) cursor->allows_handles = true;
    return vm_decoder_read_class(&(vm_decoder){.scope = scope, .error = error}, cursor);
}

/* Into the arena or, if that is NULL, the context. */
static const vm_signature *decode(const vm_scope *scope, meta_blob blob, base_arena *arena,
                                  vm_context *context, base_error *error)
{
    vm_decoder decoder = {.scope = scope, .error = error};
    meta_cursor cursor = cursor_in(scope, blob);
    vm_signature header = {0};
    if (!read_header(&decoder, &cursor, &header)) return NULL;
    size_t size = vm_signature_size(header.count);
    return read_types(&decoder, &cursor, &header,
                      arena ? base_arena_alloc(arena, size) : vm_context_allocate(context, size));
}

const vm_signature *vm_decode_signature(const vm_scope *scope, meta_blob blob, base_arena *arena,
                                        base_error *error)
{
    return decode(scope, blob, arena, NULL, error);
}

const vm_signature *vm_decode_lasting_signature(const vm_scope *scope, meta_blob blob, vm_context *context,
                                                base_error *error)
{
    return decode(scope, blob, NULL, context, error);
}
