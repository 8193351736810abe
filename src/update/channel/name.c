/* The names of an update's files. The rules are the same on every system, and so are Windows' too. */
#include "update/channel/format.h"

#include <string.h>

/* tolower would follow the host's locale. */
static int folded(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : (unsigned char)character;
}

int channel_compare_names(const char *first, const char *second)
{
    for (; *first && folded(*first) == folded(*second); first++)
        second++;
    return folded(*first) - folded(*second);
}

bool channel_name_ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name), ending_length = strlen(ending);
    return length >= ending_length && channel_compare_names(name + length - ending_length, ending) == 0;
}

/* The runtime reads its settings once, and a satellite that is loaded cannot be patched. */
bool channel_name_needs_restart(const char *name)
{
    return channel_name_ends_with(name, ".runtimeconfig.json") ||
           channel_name_ends_with(name, ".resources.dll");
}

/* To Windows, "nul.txt" is a device in any folder. */
static bool is_device(const char *part)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul", "com#", "lpt#", "conin$", "conout$"};
    char stem[8] = "";
    size_t length = strcspn(part, "./");
    while (length && part[length - 1] == ' ')
        length--;
    if (length >= sizeof stem) return false;
    memcpy(stem, part, length);
    if (stem[3] >= '0' && stem[3] <= '9') stem[3] = '#';
    for (size_t i = 0; i < BASE_COUNT(devices); i++)
        if (channel_compare_names(stem, devices[i]) == 0) return true;
    return false;
}

const char *channel_name_fault(const char *name)
{
    if (!*name) return "is empty";
    if (strlen(name) > CHANNEL_MAX_NAME) return "is over the limit of 200 bytes";
    for (const char *next = name; *next; next++)
        if ((unsigned char)*next < ' ' || strchr("\\:*?\"<>|\x7F", *next))
            return "has a control character, or one of \\ : * ? \" < > |";
    for (const char *part = name;;) {
        size_t length = strcspn(part, "/");
        if ((!length && part == name) || (length == 2 && memcmp(part, "..", 2) == 0))
            return "leaves the folder";
        if (!length || part[length - 1] == '.' || part[length - 1] == ' ')
            return "has a part that is empty, or ends with a dot or a space";
        if (is_device(part)) return "is that of a device on Windows";
        if (!part[length]) return NULL;
        part += length + 1;
    }
}
