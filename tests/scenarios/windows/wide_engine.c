/* Starts .NET as Godot does on Windows, where hostfxr's text is UTF-16:  wide_engine LIBRARY
 * The working directory has "游戏/Game.dll". */
#include <stdio.h>
#include <windows.h>

#define CALL(name, ...) ((int (*)())GetProcAddress(library, #name))(__VA_ARGS__)

static void show(const wchar_t *text)
{
    char narrow[1024] = "";
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, sizeof narrow, NULL, NULL);
    puts(narrow);
}

static void log_line(const char *line)
{
    puts(line);
}

int main(int count, char **words)
{
    HMODULE library = LoadLibraryA(words[count - 1]);
    void *context;
    CALL(hostfxr_set_error_writer, show);
    CALL(hostfxr_initialize_for_runtime_config, L"无.json", NULL, &context);
    const wchar_t *line[] = {L"游戏\\Game.dll", L"--verbose"}, *value = L"";
    if (CALL(hostfxr_initialize_for_dotnet_command_line, 2, line, NULL, &context)) return 1;
    CALL(hostfxr_set_runtime_property_value, context, L"Game.Mode", L"简单");
    CALL(hostfxr_get_runtime_property_value, context, L"APP_CONTEXT_BASE_DIRECTORY", &value);
    show(value);

    int (*load)(const wchar_t *, const wchar_t *, const wchar_t *, const wchar_t *, void *, void *);
    char (*initialize)(void (*)(const char *), void **);
    wchar_t path[MAX_PATH];
    void *update;
    GetFullPathNameW(line[0], MAX_PATH, path, NULL);
    if (CALL(hostfxr_get_runtime_delegate, context, 5, &load) || CALL(hostfxr_close, context) ||
        load(path, L"Game.Entry, Game", L"Initialize", (const wchar_t *)-1, NULL, &initialize))
        return 2;
    FreeLibrary(library);
    return initialize(log_line, &update) ? 0 : 3;
}
