/* Reads metadata_test.cs: first as it was compiled, then with chosen and with random damage. */
#include "../fuzz/metadata_walk.h"
#include "base/hash.h"
#include "base/memory.h"
#include "check.h"

static meta_image *sample;
static meta_token pool, code;

static meta_token named(meta_range rows, const char *name)
{
    meta_token row = rows.first;
    while (row < rows.end && strcmp(meta_name(sample, row), name) != 0)
        row++;
    REQUIRE(row < rows.end);
    return row;
}

static meta_token type_named(const char *name)
{
    return meta_find_type(sample, "Game", name);
}

static meta_token method_named(const char *name)
{
    return named(meta_table_rows(sample, META_TABLE_METHODDEF), name);
}

static meta_token field_named(const char *name)
{
    return named(meta_table_rows(sample, META_TABLE_FIELD), name);
}

static void check_name(meta_token token, meta_print_style style, const char *expected)
{
    base_text text = {0};
    meta_print_token(&text, sample, token, style);
    CHECK_STRING(base_text_string(&text), expected);
    base_text_free(&text);
}

static void types_are_found_by_name(const meta_image *image)
{
    CHECK_EQUAL(meta_find_type(image, "Game", "Pool`1"), pool);
    CHECK(!meta_find_type(image, "", "Pool`1") && !meta_find_type(image, "", "First"));
    meta_token first = meta_find_nested_type(image, pool, "", "First");
    meta_token second = meta_next_nested_type(image, pool, first);
    CHECK(meta_next_nested_type(image, pool, 0) == first && !meta_next_nested_type(image, pool, second));
    check_name(second, META_PRINT_SHORT, "Game.Pool`1/Second");
    check_name(meta_find_nested_type(image, first, "", "Inner"), META_PRINT_SHORT, "Game.Pool`1/First/Inner");

    meta_token forwarded = meta_find_type(image, "System", "Environment");
    check_name(meta_find_nested_type(image, forwarded, "", "SpecialFolder"), META_PRINT_FULL,
               "[System.Runtime]System.Environment/SpecialFolder");
}

static void members_belong_to_their_type(void)
{
    meta_range accessors = meta_method_semantics(sample, named(meta_type_properties(sample, pool), "Last"));
    CHECK_EQUAL(meta_range_count(accessors), 2);
    CHECK_EQUAL(meta_owner(sample, named(meta_type_events(sample, pool), "Emptied")), pool);
    CHECK_EQUAL(meta_range_count(meta_type_events(sample, code)), 0);
    check_name(meta_cell(sample, meta_type_interfaces(sample, pool).first, META_INTERFACEIMPL_INTERFACE),
               META_PRINT_SHORT, "System.IDisposable");
    check_name(meta_cell(sample, meta_type_method_impls(sample, pool).first, META_METHODIMPL_DECLARATION),
               META_PRINT_FULL, "[System.Runtime]System.IDisposable::Dispose instance void()");

    meta_token param = named(meta_generic_params(sample, pool), "T");
    CHECK_EQUAL(meta_cell(sample, param, META_GENERICPARAM_FLAGS), META_GENERIC_REFERENCE_TYPE);
    check_name(meta_cell(sample, meta_generic_constraints(sample, param).first,
                         META_GENERICPARAMCONSTRAINT_CONSTRAINT),
               META_PRINT_SHORT, "System.IComparable`1<!0>");

    meta_token third = meta_method_param(sample, method_named("Convert"), 3);
    CHECK_EQUAL(meta_owner(sample, third), method_named("Convert"));
    CHECK_EQUAL(base_read32(meta_cell_blob(sample, meta_constant(sample, third), META_CONSTANT_VALUE).bytes),
                7);
}

static void layout_and_interop(void)
{
    uint32_t packing, size, offset;
    CHECK(meta_class_layout(sample, type_named("Packet"), &packing, &size) && packing == 2 && size == 24);
    CHECK(!meta_class_layout(sample, pool, &packing, &size));
    CHECK(meta_field_offset(sample, field_named("Flag"), &offset) && offset == 6);
    CHECK(meta_field_marshal(sample, field_named("Flag")).size == 1 &&
          !meta_field_marshal(sample, field_named("Kind")).size);

    meta_token field = meta_cell(sample, meta_make_token(META_TABLE_FIELDRVA, 1), META_FIELDRVA_FIELD);
    meta_blob data = meta_field_data(sample, field);
    CHECK(data.size >= 5 && memcmp(data.bytes, "\1\2\3\4\5", 5) == 0);

    meta_token import = meta_impl_map(sample, method_named("Draw"));
    CHECK_STRING(meta_cell_string(sample, import, META_IMPLMAP_IMPORT_NAME), "draw");
    CHECK_STRING(meta_name(sample, meta_cell(sample, import, META_IMPLMAP_IMPORT_SCOPE)), "engine");
    CHECK(meta_cell(sample, import, META_IMPLMAP_FLAGS) & META_PINVOKE_SET_LAST_ERROR);
}

static void attributes_and_identity(const meta_image *image)
{
    CHECK(meta_has_attribute(image, pool, "System", "ObsoleteAttribute"));
    CHECK(!meta_has_attribute(image, pool, "Game", "ObsoleteAttribute"));
    meta_cursor arguments =
        meta_attribute_arguments(image, meta_find_attribute(image, pool, "Game", "TagAttribute`1"));
    CHECK_EQUAL(meta_read_u32(&arguments), 42);
    meta_blob text = meta_read_text(&arguments);
    CHECK(text.size == 6 && memcmp(text.bytes, "héllo", 6) == 0);

    meta_assembly_name name;
    CHECK(meta_get_assembly_name(image, META_ASSEMBLY_TOKEN, &name) && name.version[0] == 1 &&
          name.version[3] == 4);
    CHECK(meta_get_assembly_name(
        image, named(meta_table_rows(image, META_TABLE_ASSEMBLYREF), "System.Runtime"), &name));
    CHECK(name.version[0] == 10 && name.public_key.size == 8 && !name.culture[0]);
    CHECK(base_read64(meta_mvid(image).bytes) && !image->entry_point && !image->is_ready_to_run);
}

/* The operand of a method's first instruction. */
static meta_token first_operand(const char *method)
{
    meta_body body;
    REQUIRE(meta_read_body(sample, method_named(method), &body, NULL));
    return base_read32(body.code + 1);
}

static void check_signature(meta_token member, meta_print_style style, const char *expected)
{
    base_text text = {0};
    meta_print_signature(&text, sample, meta_signature(sample, member), style);
    CHECK_STRING(base_text_string(&text), expected);
    base_text_free(&text);
}

static void names_hold_no_tokens(void)
{
    check_name(first_operand("Text"), META_PRINT_FULL, "\"a\\\"\\ud800\"");
    check_name(first_operand("Empty"), META_PRINT_FULL,
               "[System.Runtime]System.Array::Empty<int32> generic(1) !!0[]()");
    check_name(meta_make_token(META_TABLE_TYPEDEF, 9999), META_PRINT_FULL, "?");
    check_signature(
        method_named("Convert"), META_PRINT_SHORT,
        "instance generic(1) System.Collections.Generic.Dictionary`2<!0, !!0[]>(int32&, !!0[,], int32)");
    check_signature(method_named("Pointer"), META_PRINT_FULL, "void(method cdecl void(uint8*))");
    check_signature(field_named("Count"), META_PRINT_FULL,
                    "modreq([System.Runtime]System.Runtime.CompilerServices.IsVolatile) int32");
}

static void bodies_have_clauses(void)
{
    meta_body body;
    base_error error;
    CHECK(meta_read_body(sample, method_named("Text"), &body, &error) && body.code_size == 6 &&
          body.max_stack == 8);
    REQUIRE(meta_read_body(sample, method_named("Guarded"), &body, &error) && body.clauses.count == 3);
    CHECK(body.init_locals && body.locals);
    check_name(meta_get_clause(&body.clauses, 0).catch_type, META_PRINT_SHORT, "System.ArgumentException");
    CHECK_EQUAL(meta_get_clause(&body.clauses, 1).kind, META_CLAUSE_FILTER);
    CHECK_EQUAL(meta_get_clause(&body.clauses, 2).kind, META_CLAUSE_FINALLY);
    CHECK(!meta_read_body(sample, method_named("Draw"), &body, &error));
    CHECK_CONTAINS(error.message, ".dll: Game.Code::Draw: the method has no IL");
}

/* The sample's bytes, with the edits made since the last open_edited. */
static uint8_t *edited;

static void edit(const uint8_t *place, const void *bytes, size_t size)
{
    memcpy(edited + (place - sample->file.bytes), bytes, size);
}

static const uint8_t *cell_of(meta_token row, meta_column column)
{
    return sample->columns[column].first_cell + (meta_token_row(row) - 1) * sample->columns[column].row_size;
}

static void edit_cell(meta_token row, meta_column column, uint32_t value)
{
    edit(cell_of(row, column), &value, sample->columns[column].width);
}

static meta_image *open_edited(base_error *error)
{
    meta_image *image = meta_open_bytes(edited, sample->file.size, "edited.dll", error);
    memcpy(edited, sample->file.bytes, sample->file.size);
    return image;
}

static void check_refusal(const char *expected)
{
    base_error error = {0};
    meta_image *image = open_edited(&error);
    CHECK(!image || !walk_image(image, &error));
    CHECK_CONTAINS(error.message, "edited.dll: ");
    CHECK_CONTAINS(error.message, expected);
    meta_close(image);
}

static void faults_are_named(void)
{
    edit(sample->metadata.bytes, "X", 1);
    check_refusal("the metadata header is damaged");
    edit_cell(method_named("Text"), META_METHODDEF_RVA, 0x7FFFFFFF);
    check_refusal("Game.Code::Text: the method's body lies outside the file");
    edit_cell(field_named("Flag"), META_FIELD_SIGNATURE, 0xFFFF);
    check_refusal("Game.Packet::Flag: column SIGNATURE of Field row");
    edit_cell(code, META_TYPEDEF_METHOD_LIST, 1);
    check_refusal("Game.Code: column METHOD_LIST");
    edit(meta_signature(sample, field_named("Flag")).bytes + 1, "\1", 1);
    check_refusal("Game.Packet::Flag: its signature has void");

    edit_cell(type_named("Base"), META_TYPEDEF_EXTENDS, meta_token_row(type_named("Derived")) << 2);
    check_refusal("Base: its base types form a cycle");
    meta_token nesting = meta_make_token(META_TABLE_NESTEDCLASS, 1);
    edit_cell(nesting, META_NESTEDCLASS_ENCLOSING, meta_raw_cell(sample, nesting, META_NESTEDCLASS_NESTED));
    check_refusal("its enclosing types form a cycle");
    static const uint8_t first_type_spec[] = {META_ELEMENT_CLASS, 1 << 2 | 2};
    edit(meta_signature(sample, meta_make_token(META_TABLE_TYPESPEC, 1)).bytes, first_type_spec, 2);
    check_refusal("TypeSpec row 1 nests too deeply, or contains itself");
}

static void reverse_table(meta_column first_column)
{
    meta_range rows = meta_table_rows(sample, meta_column_schemas[first_column].table);
    for (meta_token row = rows.first; row < rows.end; row++) {
        edit(cell_of(row, first_column), cell_of(rows.end - 1 - (row - rows.first), first_column),
             sample->columns[first_column].row_size);
    }
}

/* The mask of sorted tables precedes the row counts, which precede the Module table. */
static void declare_unsorted(void)
{
    const uint8_t *mask = sample->columns[META_MODULE_GENERATION].first_cell - sizeof(uint64_t);
    for (meta_table table = 0; table < META_TABLE_COUNT; table++)
        mask -= meta_row_count(sample, table) ? 4 : 0;
    edit(mask, &(uint64_t){0}, sizeof(uint64_t));
}

static void unsorted_tables_are_searched_or_refused(void)
{
    reverse_table(META_CUSTOMATTRIBUTE_PARENT);
    check_refusal("the CustomAttribute table is not sorted");
    reverse_table(META_GENERICPARAM_NUMBER);
    declare_unsorted();
    check_refusal("the GenericParam table is out of order");

    reverse_table(META_CUSTOMATTRIBUTE_PARENT);
    declare_unsorted();
    meta_token map = meta_make_token(META_TABLE_PROPERTYMAP, 1);
    edit_cell(map, META_PROPERTYMAP_PARENT, meta_token_row(code));
    edit_cell(map + 2, META_PROPERTYMAP_PARENT, meta_token_row(pool));
    meta_image *image = open_edited(NULL);
    REQUIRE(image);
    attributes_and_identity(image);
    CHECK_STRING(meta_name(image, meta_type_properties(image, pool).first), "Data");
    meta_close(image);
}

static void every_truncation_is_refused(void)
{
    for (size_t size = 0; size < sample->file.size; size++) {
        base_error error;
        REQUIRE(!meta_open_bytes(sample->file.bytes, size, "cut.dll", &error) &&
                error.kind == BASE_ERROR_BAD_IMAGE);
    }
}

static void random_damage_is_survived(void)
{
    enum {
        SEEDS = 1000
    };
    int refused = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        for (uint64_t i = 0; i <= seed % 8; i++) {
            uint64_t random = base_hash_combine(seed, i);
            edited[(random >> 8) % sample->file.size] = (uint8_t)random;
        }
        base_error error = {0};
        meta_image *image = open_edited(&error);
        if (!image || !walk_image(image, &error)) refused += CHECK_CONTAINS(error.message, "edited.dll: ");
        meta_close(image);
    }
    CHECK(refused > SEEDS / 4 && refused < SEEDS);
}

static void any_allocation_may_fail(void)
{
    for (size_t nth = 1, unused = 0; !unused; nth++) {
        base_error error = {0};
        base_fail_allocation(nth);
        meta_image *image = open_edited(&error);
        if (image) {
            CHECK_EQUAL(meta_find_type(image, "Game", "Code"), code);
            CHECK_STRING(meta_name(image, meta_next_nested_type(image, pool, 0)), "First");
        }
        CHECK((image && meta_validate(image, &error)) || error.kind == BASE_ERROR_OUT_OF_MEMORY);
        unused = base_fail_allocation(0);
        meta_close(image);
    }
}

int main(void)
{
    sample = meta_open_file_copy(check_environment("GRAFT_TEST_ASSEMBLY"), NULL);
    REQUIRE(sample && walk_image(sample, NULL));
    pool = type_named("Pool`1");
    code = type_named("Code");
    types_are_found_by_name(sample);
    members_belong_to_their_type();
    layout_and_interop();
    attributes_and_identity(sample);
    names_hold_no_tokens();
    bodies_have_clauses();

    edited = base_allocate(sample->file.size);
    REQUIRE(edited);
    memcpy(edited, sample->file.bytes, sample->file.size);
    faults_are_named();
    unsorted_tables_are_searched_or_refused();
    every_truncation_is_refused();
    random_damage_is_survived();
    any_allocation_may_fail();
    base_free(edited);
    meta_close(sample);
    return check_finish();
}
