/* Stands in for dotnet.exe, which no runtime pack has:  dotnet_for_wine FRAMEWORK APP.dll [ARGUMENT]... */
#include <stdio.h>
#include <string.h>
#include <windows.h>

static char assemblies[1 << 17];

static void add_assemblies(const char *folder)
{
    char pattern[MAX_PATH];
    WIN32_FIND_DATAA file;
    snprintf(pattern, sizeof pattern, "%s\\*.dll", folder);
    HANDLE search = FindFirstFileA(pattern, &file);
    do {
        size_t length = strlen(assemblies);
        snprintf(assemblies + length, sizeof assemblies - length, "%s\\%s;", folder, file.cFileName);
    } while (FindNextFileA(search, &file));
}

int main(int count, const char **words)
{
    char library[MAX_PATH], home[MAX_PATH], both[2 * MAX_PATH];
    snprintf(library, sizeof library, "%s\\coreclr.dll", words[1]);
    snprintf(home, sizeof home, "%.*s", (int)(strrchr(words[2], '\\') + 1 - words[2]), words[2]);
    snprintf(both, sizeof both, "%s;%s\\", home, words[1]);
    add_assemblies(words[1]);
    const char *names[] = {"TRUSTED_PLATFORM_ASSEMBLIES", "APP_PATHS", "APP_CONTEXT_BASE_DIRECTORY",
                           "NATIVE_DLL_SEARCH_DIRECTORIES", "System.Globalization.Invariant"};
    const char *values[] = {assemblies, home, home, both, "true"};

    HMODULE coreclr = LoadLibraryA(library);
    int (*start)(const char *, const char *, int, const char **, const char **, void **, unsigned *) =
        (void *)GetProcAddress(coreclr, "coreclr_initialize");
    int (*run)(void *, unsigned, int, const char **, const char *, unsigned *) =
        (void *)GetProcAddress(coreclr, "coreclr_execute_assembly");
    void *host;
    unsigned domain, status;
    if (!start || start(words[0], "app", ARRAYSIZE(names), names, values, &host, &domain) < 0) return 100;
    return run(host, domain, count - 3, words + 3, words[2], &status) < 0 ? 101 : (int)status;
}
