/* Checks that a CoreLib reads memory as Graft lays it out. That contract is private to .NET and changes
 * between versions, so a mismatch must be refused at the start, by name, and not found as a crash later. */
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "metadata/body.h"
#include "vm/known.h"
#include "vm/objects/delegate.h"
#include "vm/types/field.h"
#include "vm/types/method.h"
#include "vm/types/method_table.h"

#include <string.h>

#define TESTED_VERSIONS "10.0.0 to 10.0.15"
#define SERVICES "System.Runtime.CompilerServices"

enum {
    MAJOR_VERSION = 10,
    MINOR_VERSION = 0,
    FEWEST_METHODS = 36000, /* A whole CoreLib has over 40,000, and a trimmed one a fraction of that. */
    IL_LDC_I4 = 0x20,
    IL_LDC_I4_S = 0x1F,
};

static const struct {
    const char *class;
    const char *field;
    uint32_t offset;
} mirrored_fields[] = {
#define FIELD(class, field, offset) {class, field, offset},
#define FLAG(getter, constant)
#include "manifest/object_model.def"
#undef FIELD
#undef FLAG
};

static const struct {
    const char *getter;
    uint32_t constant;
} tested_flags[] = {
#define FIELD(class, field, offset)
#define FLAG(getter, constant) {getter, constant},
#include "manifest/object_model.def"
#undef FIELD
#undef FLAG
};

/* The difference is described in two parts, which are joined by a dot if there is a second. */
static BASE_COLD bool refuse(const meta_image *image, const char *what, const char *member, base_error *error)
{
    meta_token attribute =
        manifest_find_attribute(image, META_ASSEMBLY_TOKEN, MANIFEST_INFORMATIONAL_VERSION);
    meta_cursor arguments = meta_attribute_arguments(image, attribute);
    meta_blob version = meta_read_text(&arguments);
    if (!version.bytes) version = (meta_blob){(const uint8_t *)"unknown", sizeof "unknown" - 1};
    const uint8_t *commit = memchr(version.bytes, '+', version.size);
    int length = (int)(commit ? (size_t)(commit - version.bytes) : version.size);
    return base_fail(
        error, BASE_ERROR_NOT_SUPPORTED,
        "%s (version %.*s) is not a class library that Graft can run: %s%s%s differs. Install the "
        ".NET %d.%d runtime; Graft is tested with " TESTED_VERSIONS ".",
        image->name, length, (const char *)version.bytes, what, member ? "." : "", member ? member : "",
        MAJOR_VERSION, MINOR_VERSION);
}

bool vm_corelib_check_version(const meta_image *image, base_error *error)
{
    vm_assembly_name name = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN);
    if (name.version[0] != MAJOR_VERSION || name.version[1] != MINOR_VERSION)
        return refuse(image, "its version", NULL, error);
    /* Mono's and Native AOT's have the same name and version. */
    if (!meta_find_type(image, SERVICES, "MethodTable")) return refuse(image, SERVICES, "MethodTable", error);
    /* The trimmer keeps what CoreCLR calls, which is not all that Graft does. */
    if (meta_row_count(image, META_TABLE_METHODDEF) >= FEWEST_METHODS) return true;
    return base_fail(error, BASE_ERROR_NOT_SUPPORTED,
                     "%s has been trimmed, and Graft needs the whole class library. Publish without "
                     "PublishTrimmed, or use 'graft publish', which leaves out unused assemblies.",
                     image->name);
}

static bool loads_constant(const vm_method *method, uint32_t constant)
{
    meta_body body;
    if (!method || !meta_read_body(method->module->image, method->token, &body, NULL)) return false;
    uint8_t instruction[1 + sizeof constant] = {constant <= INT8_MAX ? IL_LDC_I4_S : IL_LDC_I4};
    memcpy(instruction + 1, &constant, sizeof constant);
    size_t size = constant <= INT8_MAX ? 2 : sizeof instruction;
    for (size_t at = 0; at + size <= body.code_size; at++) {
        if (memcmp(body.code + at, instruction, size) == 0) return true;
    }
    return false;
}

bool vm_corelib_check_contract(base_error *error)
{
    const meta_image *image = vm_corelib()->module->image;
    base_error cause = {0};
    for (size_t i = 0; i < BASE_COUNT(mirrored_fields); i++) {
        vm_class *class = vm_corelib_find_class(mirrored_fields[i].class, &cause);
        const vm_field *field = class ? vm_class_find_field(class, mirrored_fields[i].field, &cause) : NULL;
        if (cause.kind == BASE_ERROR_OUT_OF_MEMORY) return base_fail_out_of_memory(error);
        if (!field || field->offset != mirrored_fields[i].offset)
            return refuse(image, mirrored_fields[i].class, mirrored_fields[i].field, error);
    }
    vm_class *table = vm_corelib_find_class(SERVICES ".MethodTable", error);
    for (size_t i = 0; table && i < BASE_COUNT(tested_flags); i++) {
        const vm_method *getter = vm_class_find_method(table, tested_flags[i].getter, 0, &cause);
        if (cause.kind == BASE_ERROR_OUT_OF_MEMORY) return base_fail_out_of_memory(error);
        if (!loads_constant(getter, tested_flags[i].constant))
            return refuse(image, SERVICES ".MethodTable", tested_flags[i].getter, error);
    }
    return table != NULL;
}
