/* The framework is a large body of real input, with wide indexes, ReadyToRun images and facades. */
#include "base/file.h"
#include "base/memory.h"
#include "check.h"
#include "metadata/lookup.h"
#include "metadata/manifest.h"
#include "metadata/validate.h"

/* NULL for a native DLL, as Windows has among the assemblies. */
static meta_image *open_framework_file(const char *name)
{
    base_error error = {0};
    char *path = base_path_join(check_environment("GRAFT_TEST_FRAMEWORK"), name);
    meta_image *image = meta_open_file(path, &error);
    base_free(path);
    if (!image && strstr(error.message, "no CLI header")) return NULL;
    CHECK_STRING(error.message, "");
    REQUIRE(image);
    return image;
}

static bool validate_file(const char *name, void *count)
{
    if (strcmp(base_path_extension(name), ".dll") != 0) return true;
    base_error error = {0};
    meta_image *image = open_framework_file(name);
    if (!image) return true;
    *(int *)count += meta_validate(image, &error);
    CHECK_STRING(error.message, "");
    meta_close(image);
    return true;
}

static void check_owners(const meta_image *image, meta_range members, meta_token owner)
{
    for (meta_token member = members.first; member < members.end; member++)
        REQUIRE(meta_owner(image, member) == owner);
}

static void corelib_lookups_invert_each_other(void)
{
    meta_image *image = open_framework_file("System.Private.CoreLib.dll");
    REQUIRE(image);
    meta_range types = meta_table_rows(image, META_TABLE_TYPEDEF);
    uint32_t nested_count = 0;
    for (meta_token type = types.first; type < types.end; type++) {
        meta_token enclosing = meta_enclosing_type(image, type);
        CHECK_EQUAL(
            meta_find_nested_type(image, enclosing, meta_namespace(image, type), meta_name(image, type)),
            type);
        check_owners(image, meta_type_fields(image, type), type);
        check_owners(image, meta_type_methods(image, type), type);
        check_owners(image, meta_type_properties(image, type), type);
        check_owners(image, meta_type_events(image, type), type);
        for (meta_token inner = 0; (inner = meta_next_nested_type(image, type, inner));)
            nested_count++;
    }
    CHECK_EQUAL(nested_count, meta_row_count(image, META_TABLE_NESTEDCLASS));

    meta_blob data;
    REQUIRE(meta_resource_data(image, meta_find_resource(image, "System.Private.CoreLib.Strings.resources"),
                               &data));
    CHECK_EQUAL(base_read32(data.bytes), 0xBEEFCACE);
    meta_debug_info debug = meta_get_debug_info(image);
    CHECK(debug.pdb_is_portable && debug.pdb_age == 1);
    CHECK_CONTAINS(debug.pdb_path, "System.Private.CoreLib.pdb");
    meta_close(image);
}

int main(void)
{
    int count = 0;
    CHECK(base_directory_list(check_environment("GRAFT_TEST_FRAMEWORK"), validate_file, &count, NULL));
    CHECK(count > 100);
    corelib_lookups_invert_each_other();
    return check_finish();
}
