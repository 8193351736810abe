/* Adding modules, and refusing those that do not fit. */
#include "base/file.h"
#include "base/system.h"
#include "module/foreign.h"
#include "module/identity.h"
#include "module/internal.h"
#include "module/tables.h"

static base_mutex lock = BASE_MUTEX_INIT;
static native_module *latest;

native_module *module_added_list(void)
{
    return BASE_LOAD_ACQUIRE(&latest);
}

base_fingerprint module_tables_fingerprint(const module_header *tables)
{
    base_fingerprint fingerprint = module_runtime_identity;
    base_fingerprint_add_bytes(&fingerprint, tables, tables->size * sizeof(uint32_t));
    return fingerprint;
}

native_module *module_with_tables(base_fingerprint fingerprint)
{
    native_module *module = module_added_list();
    while (module && !base_fingerprints_equal(module_tables_fingerprint(module->header), fingerprint))
        module = module->next;
    return module;
}

const module_header *module_tables_of(const native_module *module)
{
    return module->header;
}

static native_module *refuse(const char *name, const char *reason, base_error *error)
{
    base_fail(error, BASE_ERROR_BAD_IMAGE, "%s %s: rebuild it with 'graft aot'", name, reason);
    return NULL;
}

/* `target` may be NULL. */
static native_module *refuse_target(const char *name, const base_target *target, base_error *error)
{
    base_fail(error, BASE_ERROR_BAD_IMAGE,
              "%s was built for another type of machine%s%s: rebuild it with 'graft aot -r %s'", name,
              target ? ", " : "", target ? target->runtime_identifier : "",
              base_target_current()->runtime_identifier);
    return NULL;
}

bool module_is_of_this_graft(const module_image *image)
{
    return image->identity_low == module_runtime_identity.low &&
           image->identity_high == module_runtime_identity.high;
}

const base_target *module_image_target(const module_image *image, const module_header *tables)
{
    const base_target *named = tables ? base_target_at(tables->target) : NULL;
    if (named && named->system == image->system && named->architecture == image->architecture) return named;
    return base_target_find_machine((base_system)image->system, (base_architecture)image->architecture);
}

static native_module *make_module(const module_image *image)
{
    const module_header *header = image->contents->tables;
    size_t roles = header->assemblies.count * sizeof(module_role);
    size_t symbols = header->symbols.count * sizeof(void *);
    native_module *module = base_allocate(sizeof *module + roles + symbols + header->facts.count);
    if (!module) return NULL;
    uint8_t *rest = (uint8_t *)(module + 1);
    *module = (native_module){.next = latest,
                              .image = image,
                              .words = image->contents->tables,
                              .header = header,
                              .roles = (module_role *)rest,
                              .symbols = (void **)(rest + roles),
                              .verdicts = rest + roles + symbols};
    module->roles[MODULE_CORELIB].assembly = vm_corelib();
    *image->contents->runtime = &module_runtime_table;
    return module;
}

static native_module *add(const module_image *image, const char *label, base_error *error)
{
    if (image->magic != MODULE_MAGIC) return refuse(label, "is not a native module", error);
    if (!module_is_of_this_graft(image)) return refuse(label, "was built by another version of Graft", error);
    const base_target *target = module_image_target(image, image->contents->tables);
    if (target != base_target_current()) return refuse_target(label, target, error);
    base_mutex_lock(&lock);
    native_module *module = latest;
    while (module && module->image != image)
        module = module->next;
    if (!module && (module = make_module(image))) BASE_STORE_RELEASE(&latest, module);
    base_mutex_unlock(&lock);
    if (!module) base_fail_out_of_memory(error);
    return module;
}

native_module *module_add(const module_image *image, base_error *error)
{
    return add(image, "The module that is linked in", error);
}

native_module *module_open(const char *path, base_error *error)
{
    const char *separator = base_target_host()->archive_separator;
    if (!(separator && strstr(path, separator)) && !base_file_exists(path)) {
        base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "There is no native module %s: build it with 'graft aot'",
                  path);
        return NULL;
    }
    if (module_seal_is_broken(path)) return refuse(path, "is damaged", error);
    if (base_target_is_foreign()) {
        const module_image *image = module_read_image(path);
        return image ? add(image, path, error) : refuse(path, "is not a native module", error);
    }
    /* The system would search its own folders for a name without one. */
    char *absolute = base_path_absolute(path);
    if (!absolute) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    base_error cause;
    base_library *library = base_library_open(absolute, &cause);
    base_free(absolute);
    if (!library) {
        const base_target *target = module_file_target(path);
        if (target && target != base_target_current()) return refuse_target(path, target, error);
        base_fail(error, BASE_ERROR_BAD_IMAGE,
                  "%s is not a native module for this type of machine: rebuild it with 'graft aot' (%s)",
                  path, cause.message);
        return NULL;
    }
    const module_image *image = base_library_symbol(library, MODULE_EXPORT);
    native_module *module = image ? add(image, path, error) : refuse(path, "is not a native module", error);
    if (!module) base_library_close(library);
    return module;
}
