/* The PE container (ECMA-335 II.25). A ReadyToRun image is an ordinary one with native code added, so only
 * the fact is noted. */
#include "metadata/pe.h"

#include "metadata/flags.h"
#include "metadata/internal.h"

#include <string.h>

enum {
    MAX_SECTIONS = 96
};

meta_blob meta_bytes_at_rva(const meta_image *image, uint32_t rva)
{
    for (uint32_t at = 0; rva && at < image->sections.size; at += PE_SECTION_HEADER_SIZE) {
        const uint8_t *section = image->sections.bytes + at;
        uint32_t start = base_read32(section + PE_SECTION_RVA);
        uint32_t size = base_read32(section + PE_SECTION_FILE_SIZE);
        uint32_t virtual_size = base_read32(section + PE_SECTION_VIRTUAL_SIZE);
        if (virtual_size) size = BASE_MIN(size, virtual_size);
        if (rva < start || rva - start >= size) continue;
        const uint8_t *data = image->file.bytes + base_read32(section + PE_SECTION_FILE_OFFSET);
        return (meta_blob){data + (rva - start), size - (rva - start)};
    }
    return (meta_blob){0};
}

uint32_t meta_last_address(const meta_image *image)
{
    const uint8_t *last = image->sections.bytes + image->sections.size - PE_SECTION_HEADER_SIZE;
    return base_read32(last + PE_SECTION_RVA) + base_read32(last + PE_SECTION_VIRTUAL_SIZE);
}

bool meta_read_directory(const meta_image *image, const uint8_t *entry, meta_blob *contents)
{
    return meta_slice(meta_bytes_at_rva(image, base_read32(entry)), 0, base_read32(entry + 4), contents);
}

static bool fail_truncated(base_error *error)
{
    return base_fail(error, BASE_ERROR_BAD_IMAGE, "the file is truncated, or its PE headers are damaged");
}

static bool read_sections(meta_image *image, uint64_t offset, uint32_t count, base_error *error)
{
    if (count > MAX_SECTIONS ||
        !meta_slice(image->file, offset, count * PE_SECTION_HEADER_SIZE, &image->sections))
        return fail_truncated(error);
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *section = image->sections.bytes + i * PE_SECTION_HEADER_SIZE;
        uint32_t size = base_read32(section + PE_SECTION_FILE_SIZE);
        meta_blob data;
        if (size && !meta_slice(image->file, base_read32(section + PE_SECTION_FILE_OFFSET), size, &data))
            return fail_truncated(error);
    }
    return true;
}

static bool read_cli_header(meta_image *image, const uint8_t *header, base_error *error)
{
    if (!meta_read_directory(image, header + PE_CLI_METADATA, &image->metadata))
        return base_fail(error, BASE_ERROR_BAD_IMAGE, "the metadata lies outside the file");
    image->cli_flags = base_read32(header + PE_CLI_FLAGS);
    if (!(image->cli_flags & META_CLI_NATIVE_ENTRY_POINT))
        image->entry_point = base_read32(header + PE_CLI_ENTRY_POINT);
    meta_read_directory(image, header + PE_CLI_RESOURCES, &image->resources);
    image->is_ready_to_run = base_read32(header + PE_CLI_NATIVE_HEADER) != 0;
    return true;
}

static bool read_optional_header(meta_image *image, meta_blob header, base_error *error)
{
    uint16_t magic = header.size >= PE_32_DIRECTORIES ? base_read16(header.bytes) : 0;
    if (magic != PE_32_MAGIC && magic != PE_32_PLUS_MAGIC) return fail_truncated(error);
    image->is_pe32_plus = magic == PE_32_PLUS_MAGIC;

    meta_blob directories, cli;
    uint32_t offset = image->is_pe32_plus ? PE_32_PLUS_DIRECTORIES : PE_32_DIRECTORIES;
    if (!meta_slice(header, offset, (PE_CLI_DIRECTORY + 1) * PE_DIRECTORY_SIZE, &directories) ||
        !meta_read_directory(image, directories.bytes + PE_CLI_DIRECTORY * PE_DIRECTORY_SIZE, &cli) ||
        cli.size < PE_CLI_HEADER_SIZE)
        return base_fail(error, BASE_ERROR_BAD_IMAGE, "not a .NET assembly: it has no CLI header");
    meta_read_directory(image, directories.bytes + PE_DEBUG_DIRECTORY * PE_DIRECTORY_SIZE,
                        &image->debug_directory);
    return read_cli_header(image, cli.bytes, error);
}

bool meta_read_pe_headers(meta_image *image, base_error *error)
{
    meta_blob file = image->file, coff, optional;
    if (!file.size) return base_fail(error, BASE_ERROR_BAD_IMAGE, "not a .NET assembly: it is empty");
    if (file.size < 2 || memcmp(file.bytes, "MZ", 2) != 0)
        return base_fail(error, BASE_ERROR_BAD_IMAGE, "not a .NET assembly: it has no PE header");
    if (file.size < PE_DOS_HEADER_SIZE) return fail_truncated(error);

    uint64_t offset = base_read32(file.bytes + PE_DOS_COFF_OFFSET);
    if (!meta_slice(file, offset, PE_COFF_HEADER_SIZE, &coff) || memcmp(coff.bytes, "PE\0", 4) != 0)
        return fail_truncated(error);
    image->machine = base_read16(coff.bytes + PE_COFF_MACHINE);

    offset += PE_COFF_HEADER_SIZE;
    if (!meta_slice(file, offset, base_read16(coff.bytes + PE_COFF_OPTIONAL_HEADER_SIZE), &optional))
        return fail_truncated(error);
    return read_sections(image, offset + optional.size, base_read16(coff.bytes + PE_COFF_SECTION_COUNT),
                         error) &&
           read_optional_header(image, optional, error);
}
