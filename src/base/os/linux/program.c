/* Programs, which are ELF files here. */
#include "base/program.h"

#include "base/file.h"
#include "base/os/posix/failure.h"
#include "base/text.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool read_at(const base_mapping *file, uint64_t offset, void *value, size_t size)
{
    if (offset > file->size || size > file->size - offset) return false;
    memcpy(value, file->bytes + offset, size);
    return true;
}

static bool read_section(const base_mapping *file, const Elf64_Ehdr *header, size_t index,
                         Elf64_Shdr *section)
{
    return read_at(file, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

/* Where the last thing that the system loads ends, or 0. */
static uint64_t end_of_segments(const base_mapping *file, const Elf64_Ehdr *header)
{
    uint64_t end = 0;
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        if (!read_at(file, header->e_phoff + i * sizeof segment, &segment, sizeof segment)) return 0;
        end = BASE_MAX(end, segment.p_offset + segment.p_filesz);
    }
    return end <= file->size ? end : 0;
}

/* A linker puts the sections that are loaded first, in the file and in its table. Those stay, and their
 * names. False if the file is of another shape. */
static bool strip(const base_mapping *file, base_text *copy)
{
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    if (!read_at(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !header.e_shstrndx || !read_section(file, &header, header.e_shstrndx, &names) ||
        names.sh_offset > file->size || names.sh_size > file->size - names.sh_offset)
        return false;
    uint64_t end = end_of_segments(file, &header);
    uint16_t count = 1;
    for (uint16_t i = 1; i < header.e_shnum; i++) {
        if (!read_section(file, &header, i, &section)) return false;
        if (section.sh_flags & SHF_ALLOC && count++ != i) return false;
    }
    if (end < sizeof header) return false;

    base_text_append_bytes(copy, (const char *)file->bytes, end);
    base_text_append_bytes(copy, (const char *)file->bytes + names.sh_offset, names.sh_size);
    names.sh_offset = end;
    while (!copy->failed && copy->length % _Alignof(Elf64_Shdr))
        base_text_append_char(copy, '\0');
    uint64_t table = copy->length;
    base_text_append_bytes(copy, (const char *)file->bytes + header.e_shoff, count * sizeof section);
    base_text_append_bytes(copy, (const char *)&names, sizeof names);
    header.e_shoff = table;
    header.e_shstrndx = count;
    header.e_shnum = count + 1;
    if (!copy->failed) memcpy(copy->data, &header, sizeof header);
    return !copy->failed;
}

/* Whoever the umask lets read it may run it. */
static bool make_executable(const char *path, base_error *error)
{
    struct stat status;
    const mode_t readable = S_IRUSR | S_IRGRP | S_IROTH;
    if (stat(path, &status) == 0 && chmod(path, status.st_mode | (status.st_mode & readable) >> 2) == 0)
        return true;
    return base_fail_with_errno(errno, "make a program of", path, error);
}

bool base_program_copy_stripped(const char *from, const char *to, base_error *error)
{
    base_mapping file;
    if (!base_file_map(from, &file, error)) return false;
    base_text copy = {0};
    bool is_stripped = strip(&file, &copy);
    base_file_unmap(&file);
    /* A link in the way would be written through. */
    base_file_remove(to);
    bool is_copied = is_stripped
                         ? base_file_write(to, copy.data, copy.length, error) && make_executable(to, error)
                         : base_file_copy(from, to, error);
    base_text_free(&copy);
    return is_copied;
}
