/* System.Diagnostics.StackTrace. The runtime lists the frames and says where each one's symbols may be; the
 * framework's own PDB reader then finds files and lines. */
#include "base/memory.h"
#include "base/target.h"
#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "corelib/reflection/patch.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/loader/symbols.h"
#include "vm/types/field.h"
#include "vm/types/method.h"

#include <string.h>

/* StackFrameHelper has an array for each fact about a frame: our name, the element's type, its field. */
#define COLUMNS(X)                                                          \
    X(method, vm_method *, rgMethodHandle)                                  \
    X(native_offset, uint32_t, rgiOffset)                                   \
    X(il_offset, uint32_t, rgiILOffset)                                     \
    X(ends_earlier_trace, bool, rgiLastFrameFromForeignExceptionStackTrace) \
    X(token, meta_token, rgiMethodToken)                                    \
    X(assembly, obj_object *, rgAssembly)                                   \
    X(path, obj_string *, rgAssemblyPath)                                   \
    X(image, const void *, rgLoadedPeAddress)                               \
    X(image_size, uint32_t, rgiLoadedPeSize)                                \
    X(is_file_layout, bool, rgiIsFileLayout)                                \
    X(symbols, const void *, rgInMemoryPdbAddress)                          \
    X(symbols_size, uint32_t, rgiInMemoryPdbSize)                           \
    X(file, obj_string *, rgFilename)                                       \
    X(line, int32_t, rgiLineNumber)                                         \
    X(column, int32_t, rgiColumnNumber)

typedef struct columns {
#define X(name, type, field) type *name;
    COLUMNS(X)
#undef X
} columns;

#define HELPER_FIELD(name) VM_CORELIB_FIELD("System.Diagnostics.StackFrameHelper", name)

static void *new_column(obj_object *helper, vm_corelib_name *name, size_t count)
{
    base_error error;
    vm_field *field = vm_corelib_field(name);
    if (!field) return NULL;
    vm_class *class = vm_field_type(field, &error);
    if (!class) {
        vm_throw_error(&error);
        return NULL;
    }
    obj_array *array = obj_vector_new(class, (int64_t)count);
    gc_store(vm_corelib_field_in(helper, name), array);
    return array ? array->data : NULL;
}

static bool new_columns(obj_object *helper, size_t count, columns *result)
{
#define X(name, type, field)                             \
    static vm_corelib_name field = HELPER_FIELD(#field); \
    result->name = new_column(helper, &field, count);    \
    if (!result->name) return false;
    COLUMNS(X)
#undef X
    return true;
}

/* False if the latest build has no symbols, or does not have the method. */
static bool describe_patched_source(const columns *frames, size_t index, const vm_method *method)
{
    obj_object **place = BASE_LOAD_ACQUIRE(&method->module->assembly->patch_symbols);
    const corelib_patch_symbols *symbols = place ? (corelib_patch_symbols *)BASE_LOAD_ACQUIRE(place) : NULL;
    if (!symbols || meta_token_row(method->token) >= symbols->tokens->length) return false;
    meta_token token = ((const meta_token *)symbols->tokens->data)[meta_token_row(method->token)];
    if (!token) return false;
    frames->token[index] = token;
    gc_store(&frames->assembly[index], symbols->key);
    if (symbols->pdb) {
        frames->symbols[index] = symbols->pdb->data;
        frames->symbols_size[index] = symbols->pdb->length;
    } else {
        frames->image[index] = symbols->image->data;
        frames->image_size[index] = symbols->image->length;
        frames->is_file_layout[index] = true;
    }
    return true;
}

/* The framework's reader keeps a PDB's file open, and on Windows no compiler could then write it. */
static void read_symbols_into_memory(vm_assembly *assembly)
{
    if (!base_target_host()->locks_mapped_files || !assembly->path || BASE_LOAD_ACQUIRE(&assembly->symbols))
        return;
    size_t size;
    char *bytes = vm_read_pdb_beside(assembly->module->image, &size);
    void *kept = bytes ? vm_context_allocate(assembly->context, size) : NULL;
    if (kept) {
        BASE_STORE_RELAXED(&assembly->symbols_size, size);
        BASE_STORE_RELEASE(&assembly->symbols, memcpy(kept, bytes, size));
    }
    base_free(bytes);
}

/* A frame whose token stays 0 gets no file and line. Only the first build's symbols and the latest's are
 * kept. */
static bool describe_source(const columns *frames, size_t index, const vm_trace_entry *entry)
{
    const vm_method *method = entry->method;
    const vm_module *module = method->module;
    vm_assembly *assembly = module->assembly;
    if (method->kind != VM_METHOD_IL || assembly->is_framework) return true;
    const meta_patched_body *patched = meta_patched_body_of(module->image, method->token);
    bool is_current = !patched || entry->edition >= patched->edition;
    if (is_current && describe_patched_source(frames, index, method)) return true;
    if (patched && entry->edition >= patched->first_edition) return true;
    frames->token[index] = method->token;
    frames->image[index] = module->image->file.bytes;
    frames->image_size[index] = module->image->file.size;
    frames->is_file_layout[index] = true;
    read_symbols_into_memory(assembly);
    frames->symbols[index] = BASE_LOAD_ACQUIRE(&assembly->symbols);
    frames->symbols_size[index] = (uint32_t)assembly->symbols_size;
    if (assembly->path) {
        /* The file that was read, which may have replaced the one at its path, has the PDB beside it. */
        gc_store(&frames->path[index], obj_string_from_utf8(assembly->module->image->name));
        if (!frames->path[index]) return false;
    }
    gc_store(&frames->assembly[index], vm_assembly_object(assembly));
    return frames->assembly[index] != NULL;
}

static obj_object *current_trace(void)
{
    obj_object *trace = NULL;
    vm_trace_recorder recorder = {.trace = &trace};
    for (vm_frame frame = {0}; vm_stack_next(&frame);)
        vm_trace_record(&recorder, &frame);
    return trace;
}

static void get_frames(corelib_object_slot helper, corelib_bool needs_source, corelib_object_slot exception)
{
    static vm_corelib_name count_field = HELPER_FIELD("iFrameCount");
    static vm_corelib_name keep_alive_field = HELPER_FIELD("dynamicMethods");
    if (!vm_corelib_field(&count_field) || !vm_corelib_field(&keep_alive_field)) return;
    obj_object *trace = *exception ? *vm_exception_trace_field(*exception) : current_trace();
    gc_store(vm_corelib_field_in(*helper, &keep_alive_field), trace);

    size_t count;
    const vm_trace_entry *entries = vm_trace_entries(trace, &count);
    columns frames;
    if (!new_columns(*helper, count, &frames)) return;
    for (size_t i = 0; i < count; i++) {
        frames.method[i] = entries[i].method;
        frames.native_offset[i] = frames.il_offset[i] = entries[i].il_offset;
        frames.ends_earlier_trace[i] = entries[i].ends_earlier_trace;
        if (needs_source && !describe_source(&frames, i, &entries[i])) return;
    }
    *(int32_t *)vm_corelib_field_in(*helper, &count_field) = (int32_t)count;
}

const vm_routine corelib_stack_trace_routines[] = {
    VM_ROUTINE("StackTrace_GetStackFramesInternal", get_frames, VM_ROUTINE_WALKS_STACK),
    VM_REFUSED("StackFrame_GetMethodDescFromNativeIP", "managed methods have no addresses of machine code"),
    VM_ROUTINES_END,
};
