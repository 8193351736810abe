/* graft keygen, and reading what it wrote. */
#include "tools/keys.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/storage.h"
#include "tools/report.h"
#include "update/channel/writer.h"

#include <string.h>

bool tools_key_read(const char *label, const char *path, channel_key *key, base_error *error)
{
    char *text = channel_start(error) ? base_file_read_text(path, error) : NULL;
    bool is_read = text && channel_key_parse(label, text, path, key, error);
    base_free(text);
    return is_read;
}

static bool write_key(base_arena *arena, const char *path, const char *label, channel_key key,
                      base_readers readers, base_error *error)
{
    const char *line = base_arena_printf(arena, "%s\n", channel_key_print(label, &key).text);
    return base_file_create(path, line, strlen(line), readers, error);
}

static bool generate(base_arena *arena, void *name, base_error *error)
{
    const char *paths[] = {base_arena_printf(arena, "%s.key", (char *)name),
                           base_arena_printf(arena, "%s.pub", (char *)name)};
    for (size_t i = 0; i < BASE_COUNT(paths); i++)
        if (base_path_is_taken(paths[i]))
            return base_fail(error, BASE_ERROR_IO, "%s exists, and a key is never overwritten", paths[i]);
    if (!channel_start(error)) return false;

    channel_key secret = channel_key_generate();
    if (!write_key(arena, paths[0], CHANNEL_SECRET_LABEL, secret, BASE_READERS_OWNER, error)) return false;
    if (!write_key(arena, paths[1], CHANNEL_PUBLIC_LABEL, channel_key_public(&secret), BASE_READERS_ANY,
                   error)) {
        base_file_remove(paths[0]);
        return false;
    }
    base_directory_sync(base_scratch_keep(arena, base_path_directory(paths[0])), NULL);
    tools_print("%s signs updates. Keep it secret, and keep a copy: it cannot be made again.\n"
                "%s is for 'graft publish --trust'.\n",
                paths[0], paths[1]);
    return true;
}

bool tools_keygen(const char *name)
{
    return tools_with_scratch(generate, (void *)name);
}
