/* The layout of a PE file (ECMA-335 II.25). */
#ifndef GRAFT_METADATA_PE_H
#define GRAFT_METADATA_PE_H

#include "metadata/image.h"

/* Sizes of headers, and offsets within them. */
enum {
    PE_DOS_HEADER_SIZE = 64,
    PE_DOS_COFF_OFFSET = 60,

    PE_COFF_HEADER_SIZE = 24, /* With the signature before it. */
    PE_COFF_MACHINE = 4,
    PE_COFF_SECTION_COUNT = 6,
    PE_COFF_OPTIONAL_HEADER_SIZE = 20,

    PE_SECTION_ALIGNMENT = 32, /* In the optional header, as are the next five. */
    PE_FILE_ALIGNMENT = 36,
    PE_HEADERS_SIZE = 60,
    PE_CHECKSUM = 64,
    PE_32_DIRECTORIES = 96,
    PE_32_PLUS_DIRECTORIES = 112,
    PE_DIRECTORY_SIZE = 8,

    PE_SECTION_HEADER_SIZE = 40,
    PE_SECTION_VIRTUAL_SIZE = 8,
    PE_SECTION_RVA = 12,
    PE_SECTION_FILE_SIZE = 16,
    PE_SECTION_FILE_OFFSET = 20,
    PE_SECTION_FLAGS = 36,

    PE_CLI_HEADER_SIZE = 72,
    PE_CLI_METADATA = 8,
    PE_CLI_FLAGS = 16,
    PE_CLI_ENTRY_POINT = 20,
    PE_CLI_RESOURCES = 24,
    PE_CLI_STRONG_NAME = 32,
    PE_CLI_NATIVE_HEADER = 64,

    PE_DEBUG_ENTRY_SIZE = 28,
    PE_DEBUG_DATA_SIZE = 16,
    PE_DEBUG_DATA_OFFSET = 24,
};

enum {
    PE_32_MAGIC = 0x10B,
    PE_32_PLUS_MAGIC = 0x20B,
    PE_RESOURCE_DIRECTORY = 2,
    PE_DEBUG_DIRECTORY = 6,
    PE_CLI_DIRECTORY = 14,
};

/* False, leaving *part alone, if the part is not wholly inside. */
BASE_INLINE bool meta_slice(meta_blob whole, uint64_t offset, uint64_t size, meta_blob *part)
{
    if (!whole.bytes || offset > whole.size || size > whole.size - offset) return false;
    *part = (meta_blob){whole.bytes + offset, (uint32_t)size};
    return true;
}

/* An entry is an address and a size. */
bool meta_read_directory(const meta_image *image, const uint8_t *entry, meta_blob *contents);
/* The RVA at which the last section ends. The image must be a PE file's. */
uint32_t meta_last_address(const meta_image *image);

#endif
