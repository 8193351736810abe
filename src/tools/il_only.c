#include "tools/il_only.h"

#include "base/vector.h"
#include "metadata/parts.h"
#include "metadata/pe.h"

#include <string.h>

enum {
    BLOCK = 512,          /* The least alignment of a PE file's sections. */
    LONGEST_KEPT_GAP = 8, /* In blocks. A longer one ends a section. */
    READ_ONLY_DATA = 0x40000040,
};

/* A run of the original's blocks, which becomes a section. */
typedef struct piece {
    uint32_t address;
    uint32_t offset, size;
    uint32_t new_offset;
} piece;

typedef struct cutter {
    base_arena *arena;
    const meta_image *image;
    uint32_t coff, optional, directories; /* Where the headers are in the file. */
    bool *is_kept;                        /* By block. */
    BASE_VECTOR(piece) pieces;
    uint8_t *copy;
} cutter;

static uint32_t offset_of(const cutter *self, const uint8_t *bytes)
{
    return (uint32_t)(bytes - self->image->file.bytes);
}

/* ---- Choosing ---- */

static void keep(cutter *self, meta_blob part)
{
    if (!part.size) return;
    uint32_t start = offset_of(self, part.bytes);
    for (uint32_t block = start / BLOCK; block <= (start + part.size - 1) / BLOCK; block++)
        self->is_kept[block] = true;
}

static meta_blob keep_directory(cutter *self, const uint8_t *entry)
{
    meta_blob contents = {0};
    if (meta_read_directory(self->image, entry, &contents)) keep(self, contents);
    return contents;
}

static const uint8_t *directory_entry(const cutter *self, uint32_t index)
{
    return self->image->file.bytes + self->directories + (size_t)index * PE_DIRECTORY_SIZE;
}

static void keep_debug_data(cutter *self)
{
    meta_blob entries = keep_directory(self, directory_entry(self, PE_DEBUG_DIRECTORY)), entry, data;
    for (uint32_t at = 0; meta_slice(entries, at, PE_DEBUG_ENTRY_SIZE, &entry); at += entry.size)
        if (meta_slice(self->image->file, base_read32(entry.bytes + PE_DEBUG_DATA_OFFSET),
                       base_read32(entry.bytes + PE_DEBUG_DATA_SIZE), &data))
            keep(self, data);
}

static bool cut_section(cutter *self, const uint8_t *header)
{
    uint32_t address = base_read32(header + PE_SECTION_RVA),
             start = base_read32(header + PE_SECTION_FILE_OFFSET);
    uint32_t size = base_read32(header + PE_SECTION_FILE_SIZE), first_piece = self->pieces.count;
    if ((address | start | size) % BLOCK) return false;
    for (uint32_t at = start; at < start + size; at += BLOCK) {
        if (!self->is_kept[at / BLOCK]) continue;
        piece *last = self->pieces.count > first_piece ? &BASE_LAST(self->pieces) : NULL;
        if (last && at - (last->offset + last->size) <= LONGEST_KEPT_GAP * BLOCK)
            last->size = at + BLOCK - last->offset;
        else
            BASE_PUSH(self->arena, self->pieces, ((piece){address + (at - start), at, BLOCK, 0}));
    }
    return true;
}

/* ---- Writing ---- */

static void put(cutter *self, uint32_t offset, uint32_t value)
{
    memcpy(self->copy + offset, &value, sizeof value);
}

/* Where a byte of the original is in the copy, or 0. */
static uint32_t moved(const cutter *self, uint32_t offset)
{
    for (uint32_t i = 0; i < self->pieces.count; i++) {
        const piece *run = &self->pieces.items[i];
        if (offset - run->offset < run->size) return run->new_offset + (offset - run->offset);
    }
    return 0;
}

/* In memory each section reaches to the next, as the format asks, and what was cut would read as zeros. */
static void write_sections(cutter *self)
{
    uint32_t header = offset_of(self, self->image->sections.bytes);
    for (uint32_t i = 0; i < self->pieces.count; i++, header += PE_SECTION_HEADER_SIZE) {
        const piece *run = &self->pieces.items[i];
        uint32_t end = i + 1 < self->pieces.count ? run[1].address : meta_last_address(self->image);
        memcpy(self->copy + header, ".text", sizeof ".text");
        put(self, header + PE_SECTION_VIRTUAL_SIZE, end - run->address);
        put(self, header + PE_SECTION_RVA, run->address);
        put(self, header + PE_SECTION_FILE_SIZE, run->size);
        put(self, header + PE_SECTION_FILE_OFFSET, run->new_offset);
        put(self, header + PE_SECTION_FLAGS, READ_ONLY_DATA);
        memcpy(self->copy + run->new_offset, self->image->file.bytes + run->offset, run->size);
    }
}

static void write_headers(cutter *self, meta_blob cli)
{
    uint32_t end = offset_of(self, self->image->sections.bytes);
    memcpy(self->copy, self->image->file.bytes, end);
    memcpy(self->copy + self->coff + PE_COFF_SECTION_COUNT, &(uint16_t){(uint16_t)self->pieces.count},
           sizeof(uint16_t));
    put(self, self->optional + PE_SECTION_ALIGNMENT, BLOCK);
    put(self, self->optional + PE_FILE_ALIGNMENT, BLOCK);
    put(self, self->optional + PE_HEADERS_SIZE, self->pieces.items[0].new_offset);
    put(self, self->optional + PE_CHECKSUM, 0);
    for (uint32_t i = 0, at = self->directories; at + PE_DIRECTORY_SIZE <= end; i++, at += PE_DIRECTORY_SIZE)
        if (i != PE_RESOURCE_DIRECTORY && i != PE_DEBUG_DIRECTORY && i != PE_CLI_DIRECTORY)
            memset(self->copy + at, 0, PE_DIRECTORY_SIZE);
    /* The address stays, so that reflection describes the file as it did. */
    put(self, moved(self, offset_of(self, cli.bytes) + PE_CLI_NATIVE_HEADER + sizeof(uint32_t)), 0);

    meta_blob entries = self->image->debug_directory, entry;
    for (uint32_t at = 0; meta_slice(entries, at, PE_DEBUG_ENTRY_SIZE, &entry); at += entry.size)
        put(self, moved(self, offset_of(self, entry.bytes + PE_DEBUG_DATA_OFFSET)),
            moved(self, base_read32(entry.bytes + PE_DEBUG_DATA_OFFSET)));
}

/* ---- The whole ---- */

static bool is_same(meta_blob a, meta_blob b)
{
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static bool reads_the_same(const meta_image *original, const meta_parts *expected, meta_blob bytes)
{
    meta_image *copy = meta_open_borrowed(bytes.bytes, bytes.size, original->name, NULL);
    meta_parts found;
    bool is_right = copy && meta_find_parts(copy, &found) && is_same(found.metadata, expected->metadata) &&
                    is_same(found.bodies, expected->bodies) &&
                    is_same(found.field_data, expected->field_data) &&
                    is_same(copy->resources, original->resources);
    meta_close(copy);
    return is_right;
}

meta_blob tools_il_only(base_arena *arena, const meta_image *image)
{
    meta_parts parts;
    if (!image->is_ready_to_run || !meta_find_parts(image, &parts)) return (meta_blob){0};
    cutter self = {.arena = arena,
                   .image = image,
                   .coff = base_read32(image->file.bytes + PE_DOS_COFF_OFFSET),
                   .is_kept = BASE_NEW_ARRAY(arena, bool, image->file.size / BLOCK + 1)};
    self.optional = self.coff + PE_COFF_HEADER_SIZE;
    self.directories = self.optional + (image->is_pe32_plus ? PE_32_PLUS_DIRECTORIES : PE_32_DIRECTORIES);

    meta_blob cli = keep_directory(&self, directory_entry(&self, PE_CLI_DIRECTORY));
    keep_directory(&self, cli.bytes + PE_CLI_STRONG_NAME);
    keep_directory(&self, directory_entry(&self, PE_RESOURCE_DIRECTORY));
    keep_debug_data(&self);
    const meta_blob wanted[] = {parts.metadata, parts.bodies, parts.field_data, image->resources};
    for (size_t i = 0; i < BASE_COUNT(wanted); i++)
        keep(&self, wanted[i]);
    for (uint32_t at = 0; at < image->sections.size; at += PE_SECTION_HEADER_SIZE)
        if (!cut_section(&self, image->sections.bytes + at)) return (meta_blob){0};

    size_t size = base_align(
        offset_of(&self, image->sections.bytes) + (size_t)self.pieces.count * PE_SECTION_HEADER_SIZE, BLOCK);
    if (size > self.pieces.items[0].address) return (meta_blob){0};
    for (uint32_t i = 0; i < self.pieces.count; size += self.pieces.items[i++].size)
        self.pieces.items[i].new_offset = (uint32_t)size;
    if (size >= image->file.size) return (meta_blob){0};
    self.copy = BASE_NEW_ARRAY(arena, uint8_t, size);
    write_sections(&self);
    write_headers(&self, cli);
    meta_blob copy = {self.copy, (uint32_t)size};
    return reads_the_same(image, &parts, copy) ? copy : (meta_blob){0};
}
