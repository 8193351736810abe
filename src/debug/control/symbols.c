#include "debug/control/symbols.h"

#include "base/file.h"
#include "base/target.h"
#include "corelib/reflection/patch.h"
#include "interop/interop.h"
#include "manifest/manifest.h"
#include "metadata/manifest.h"
#include "vm/loader/symbols.h"

typedef struct debug_build {
    struct debug_build *next;
    meta_pdb *pdb; /* Or NULL. */
    /* For a patch, as in corelib_patch_symbols. The first build has the tokens of the loaded image. */
    uint32_t token_count;
    meta_token tokens[];
} debug_build;

base_mutex debug_code_lock = BASE_MUTEX_INIT;
debug_module *debug_modules;

/* ---- Finding PDBs ---- */

/* The framework's own zlib, which is what .NET reads embedded PDBs with. */
static bool inflate(meta_blob deflated, uint8_t *bytes, uint32_t size)
{
    enum {
        RAW_DEFLATE = -15,
        FINISH = 4,
    };
    struct zlib_stream {
        const uint8_t *input;
        uint8_t *output;
        void *message, *state;
        uint32_t input_left, output_left;
    } stream = {.input = deflated.bytes, .output = bytes, .input_left = deflated.size, .output_left = size};
    const base_target *target = base_target_host();
    base_text path = {0};
    base_text_printf(&path, "%s/%sSystem.IO.Compression.Native%s", vm_framework_directory(),
                     target->library_prefix, target->library_suffix);
    base_library *library = interop_library_open(base_text_string(&path), NULL);
    base_text_free(&path);
    if (!library) return false;
    int32_t (*start)(struct zlib_stream *, int32_t) =
        interop_library_symbol(library, "CompressionNative_InflateInit2_");
    int32_t (*run)(struct zlib_stream *, int32_t) =
        interop_library_symbol(library, "CompressionNative_Inflate");
    int32_t (*end)(struct zlib_stream *) = interop_library_symbol(library, "CompressionNative_InflateEnd");
    if (start && run && end && start(&stream, RAW_DEFLATE) == 0) {
        run(&stream, FINISH);
        end(&stream);
    }
    interop_library_close(library);
    return !stream.output_left;
}

static meta_pdb *open_embedded(const meta_image *image)
{
    meta_debug_info info = meta_get_debug_info(image);
    uint32_t size = info.embedded_pdb_size;
    uint8_t *bytes = size && size <= BASE_MAX_FILE_SIZE ? base_allocate(size) : NULL;
    meta_pdb *pdb =
        bytes && inflate(info.embedded_pdb, bytes, size) ? meta_pdb_open(bytes, size, NULL) : NULL;
    base_free(bytes);
    return pdb;
}

static meta_pdb *open_first(const vm_assembly *assembly)
{
    const meta_image *image = assembly->module->image;
    meta_pdb *pdb = assembly->symbols ? meta_pdb_open(assembly->symbols, assembly->symbols_size, NULL) : NULL;
    if (pdb && vm_pdb_is_of(pdb, image)) return pdb;
    meta_pdb_close(pdb);
    size_t size;
    char *bytes = assembly->path ? vm_read_pdb_beside(image, &size) : NULL;
    pdb = bytes ? meta_pdb_open(bytes, size, NULL) : open_embedded(image);
    base_free(bytes);
    return pdb;
}

static meta_pdb *open_patched(const corelib_patch_symbols *symbols)
{
    if (symbols->pdb) return meta_pdb_open(symbols->pdb->data, symbols->pdb->length, NULL);
    meta_image *image = meta_open_borrowed(symbols->image->data, symbols->image->length, "the patch", NULL);
    meta_pdb *pdb = image ? open_embedded(image) : NULL;
    meta_close(image);
    return pdb;
}

/* ---- Modules ---- */

static void free_module(void *argument)
{
    debug_module *module = argument, **link = &debug_modules;
    base_mutex_lock(&debug_code_lock);
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    base_mutex_unlock(&debug_code_lock);
    for (debug_build *build; (build = module->builds); base_free(build)) {
        module->builds = build->next;
        meta_pdb_close(build->pdb);
    }
    for (debug_body *body; (body = module->bodies); base_free(body))
        module->bodies = body->next;
    gc_handle_free(module->seen_patch);
    base_map_free(&module->current_bodies);
    base_free(module->probed);
    BASE_VECTOR_FREE(module->sites);
    base_free(module);
}

static debug_module *add_module(vm_assembly *assembly)
{
    debug_module *module = base_allocate(sizeof *module);
    debug_build *build = base_allocate(sizeof *build);
    gc_handle *handle = gc_handle_new(GC_HANDLE_WEAK, NULL);
    if (!module || !build || !handle || !vm_context_on_free(assembly->context, free_module, module)) {
        base_free(module);
        base_free(build);
        gc_handle_free(handle);
        return NULL;
    }
    build->pdb = open_first(assembly);
    *module = (debug_module){debug_modules, assembly, build, handle, .has_stale_sites = true};
    return debug_modules = module;
}

static uint32_t current_edition(const debug_module *module, meta_token method)
{
    const meta_patched_body *patched = meta_patched_body_of(module->assembly->module->image, method);
    return patched ? patched->edition : 0;
}

static void mark_probes(debug_body *body)
{
    uint32_t size = body->probes.code_size;
    for (meta_point_walk walk = meta_pdb_points(body->source.pdb, body->source.token);
         meta_next_point(&walk);)
        if (walk.point.line && walk.point.il_offset < size)
            body->bytes[walk.point.il_offset] |= VM_PROBE_STATEMENT;
    meta_await await;
    for (meta_cursor awaits = meta_pdb_awaits(body->source.pdb, body->source.token);
         meta_next_await(&awaits, &await);) {
        if (await.yield < size) body->bytes[await.yield] |= VM_PROBE_YIELD;
        if (await.resume < size) body->bytes[await.resume] |= VM_PROBE_RESUME;
    }
}

/* A body that the patch has left alone may still have moved in its file. */
static void follow_latest_build(debug_module *module)
{
    uint64_t method;
    debug_body *body;
    for (size_t position = 0; (body = base_map_next(&module->current_bodies, &position, &method));) {
        debug_source source = debug_source_of(module, (meta_token)method, UINT32_MAX);
        if (source.pdb && body->edition == current_edition(module, (meta_token)method)) body->source = source;
    }
    module->has_stale_sites = true;
}

static void notice_patch(debug_module *module)
{
    obj_object **place = BASE_LOAD_ACQUIRE(&module->assembly->patch_symbols);
    corelib_patch_symbols *symbols = place ? (corelib_patch_symbols *)BASE_LOAD_ACQUIRE(place) : NULL;
    /* A patch without symbols leaves NULL, which an earlier patch's handle may read too by now. */
    if (symbols ? symbols == gc_handle_peek(module->seen_patch) : !module->builds->token_count) return;
    uint32_t count = symbols ? symbols->tokens->length : 0;
    debug_build *build = base_allocate(sizeof *build + count * sizeof(meta_token));
    if (!build) return;
    *build = (debug_build){module->builds, symbols ? open_patched(symbols) : NULL, count};
    if (symbols) memcpy(build->tokens, symbols->tokens->data, count * sizeof(meta_token));
    module->builds = build;
    gc_handle_set(module->seen_patch, symbols);
    follow_latest_build(module);
}

debug_module *debug_module_of(vm_assembly *assembly)
{
    BASE_ASSERT(base_mutex_is_held(&debug_code_lock));
    if (assembly->is_framework || assembly->is_dynamic) return NULL;
    debug_module *module = debug_modules;
    while (module && module->assembly != assembly)
        module = module->next;
    if (!module) module = add_module(assembly);
    if (module) notice_patch(module);
    return module;
}

static const debug_build *first_build(const debug_module *module)
{
    const debug_build *build = module->builds;
    while (build->next)
        build = build->next;
    return build;
}

const meta_pdb *debug_latest_pdb(const debug_module *module)
{
    return module->builds->token_count ? module->builds->pdb : first_build(module)->pdb;
}

debug_source debug_source_of(const debug_module *module, meta_token method, uint32_t edition)
{
    const meta_image *image = module->assembly->module->image;
    const meta_patched_body *patched = meta_patched_body_of(image, method);
    const debug_build *latest = module->builds;
    uint32_t row = meta_token_row(method);
    bool is_current = !patched || edition >= patched->edition;
    if (is_current && row && row < latest->token_count && latest->tokens[row])
        return (debug_source){latest->pdb, latest->tokens[row]};
    bool is_first =
        (!patched || edition < patched->first_edition) && row <= image->rows[META_TABLE_METHODDEF];
    return (debug_source){is_first ? first_build(module)->pdb : NULL, method};
}

/* ---- Bodies ---- */

static bool is_stepped_through(const meta_image *image, meta_token member)
{
    for (int depth = 0; member && depth < BASE_MAX_NESTING_DEPTH; depth++) {
        if (manifest_has_attribute(image, member, MANIFEST_DEBUGGER_HIDDEN) ||
            manifest_has_attribute(image, member, MANIFEST_DEBUGGER_STEP_THROUGH) ||
            manifest_has_attribute(image, member, MANIFEST_DEBUGGER_NON_USER_CODE))
            return true;
        member = depth ? meta_enclosing_type(image, member) : meta_owner(image, member);
    }
    return false;
}

debug_body *debug_body_of(debug_module *module, meta_token method)
{
    const meta_image *image = module->assembly->module->image;
    uint32_t edition = current_edition(module, method);
    debug_body *body = base_map_get(&module->current_bodies, method);
    if (body && body->edition == edition) return body;
    debug_source source = debug_source_of(module, method, UINT32_MAX);
    meta_body il;
    if (!debug_statement_at(source, 0, NULL).line || !meta_has_body(image, method) ||
        !meta_read_body(image, method, &il, NULL))
        return NULL;
    body = base_allocate(sizeof *body + 2 * (size_t)il.code_size);
    if (!body || !base_map_put(&module->current_bodies, method, body)) {
        base_free(body);
        return NULL;
    }
    *body = (debug_body){
        .probes = {.code_size = il.code_size, .kinds = body->bytes, .armed = body->bytes + il.code_size},
        .next = module->bodies,
        .module = module,
        .locals = il.locals,
        .edition = edition,
        .source = source,
        .is_stepped_through = is_stepped_through(image, method),
    };
    mark_probes(body);
    return module->bodies = body;
}

meta_sequence_point debug_statement_at(debug_source source, uint32_t il_offset, bool *is_hidden)
{
    meta_sequence_point found = {0};
    if (is_hidden) *is_hidden = true;
    if (!source.pdb) return found;
    for (meta_point_walk walk = meta_pdb_points(source.pdb, source.token); meta_next_point(&walk);) {
        bool is_past = walk.point.il_offset > il_offset;
        if (is_past && found.line) break;
        if (walk.point.line) found = walk.point;
        if (is_hidden && !is_past) *is_hidden = !walk.point.line;
    }
    return found;
}

/* ---- Names ---- */

/* "<Open>b__3_0" is a lambda in Open, "<Open>g__Help|3_1" its local function, "<Open>d__3" its state machine.
 */
static void print_member(base_text *text, const char *name, size_t length, int depth)
{
    size_t closer = length;
    while (closer && name[closer - 1] != '>')
        closer--;
    if (*name != '<' || !closer || depth == BASE_MAX_NESTING_DEPTH) {
        base_text_append_bytes(text, name, length);
        return;
    }
    print_member(text, name + 1, closer - 2, depth + 1);
    const char *local = closer < length ? base_after_prefix(name + closer, "g__") : NULL;
    if (local) base_text_printf(text, ".%.*s", (int)strcspn(local, "|"), local);
    if (closer < length && name[closer] == 'b') base_text_append(text, ".<lambda>");
}

static void print_type(base_text *text, const meta_image *image, meta_token type, int depth)
{
    meta_token enclosing = meta_enclosing_type(image, type);
    const char *name_space = meta_current_namespace(image, type), *name = meta_current_name(image, type);
    if (enclosing && depth < BASE_MAX_NESTING_DEPTH) print_type(text, image, enclosing, depth + 1);
    if (*name_space) base_text_printf(text, "%s.", name_space);
    if (*name != '<' || !enclosing) base_text_printf(text, "%.*s.", (int)strcspn(name, "`"), name);
}

void debug_print_method(base_text *text, const meta_image *image, meta_token method)
{
    meta_token type = meta_owner(image, method);
    const char *name = meta_current_name(image, method), *type_name = meta_current_name(image, type);
    print_type(text, image, type, 0);
    if (*type_name == '<' && strstr(type_name, ">d")) name = type_name;
    if (strcmp(name, ".ctor") == 0)
        base_text_append_bytes(text, type_name, strcspn(type_name, "`"));
    else
        print_member(text, name, strlen(name), 0);
}
