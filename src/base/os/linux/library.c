/* Shared libraries, which are ELF files here. */
#include "base/file.h"
#include "base/memory.h"
#include "base/os/posix/blocking.h"
#include "base/system.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static bool lies_within(const base_mapping *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

static bool has_whole_segments(const base_mapping *file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    if (!lies_within(file, header->e_phoff, header->e_phnum * sizeof segment)) return false;
    for (size_t i = 0; i < header->e_phnum; i++) {
        memcpy(&segment, file->bytes + header->e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_LOAD && !lies_within(file, segment.p_offset, segment.p_filesz)) return false;
    }
    return true;
}

/* The table of sections comes last, so it also shows an unfinished download that has its full size. */
static bool has_whole_sections(const base_mapping *file, const Elf64_Ehdr *header)
{
    Elf64_Shdr names;
    if (!lies_within(file, header->e_shoff, header->e_shnum * sizeof names)) return false;
    if (!header->e_shstrndx || header->e_shstrndx >= header->e_shnum) return true;
    memcpy(&names, file->bytes + header->e_shoff + header->e_shstrndx * sizeof names, sizeof names);
    return names.sh_type == SHT_STRTAB;
}

/* The system's loader does not check this, and dies of SIGBUS. */
static bool is_cut_short(const char *path)
{
    base_mapping file;
    if (!base_file_map(path, &file, NULL)) return false;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.bytes;
    bool is_short = file.size >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
                    header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
                    !(has_whole_segments(&file, header) && has_whole_sections(&file, header));
    base_file_unmap(&file);
    return is_short;
}

base_library *base_library_open(const char *path, base_error *error)
{
    /* Each P/Invoke opens its library anew, and one that is loaded needs no checking. */
    base_library *library =
        path && path[0] == '/' ? base_os_dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD) : NULL;
    if (library) return library;
    if (path && path[0] == '/' && is_cut_short(path)) {
        base_fail(error, BASE_ERROR_DLL_NOT_FOUND, "%s: the file is cut short", path);
        return NULL;
    }
    library = base_os_dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) base_fail(error, BASE_ERROR_DLL_NOT_FOUND, "%s", dlerror());
    return library;
}

char *base_own_library_path(void)
{
    Dl_info found;
    return dladdr((void *)base_own_library_path, &found) && found.dli_fname && strstr(found.dli_fname, ".so")
               ? base_path_resolve(found.dli_fname)
               : NULL;
}

typedef struct library_search {
    const char *prefix;
    char *path;
} library_search;

static int match_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    library_search *search = context;
    if (strncmp(base_path_name(library->dlpi_name), search->prefix, strlen(search->prefix)) != 0) return 0;
    search->path = base_copy_string(library->dlpi_name);
    return 1;
}

char *base_loaded_library_path(const char *prefix)
{
    library_search search = {prefix, NULL};
    dl_iterate_phdr(match_library, &search);
    return search.path;
}
