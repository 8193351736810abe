#include "app/version.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    MOST_DIGITS = 9
};

bool app_version_parse(const char *text, app_version *version)
{
    *version = (app_version){0};
    uint32_t *const numbers[] = {&version->major, &version->minor, &version->patch};
    for (size_t i = 0; i < BASE_COUNT(numbers) && (i == 0 || *text == '.'); i++) {
        text += i != 0;
        size_t length = strspn(text, DIGITS);
        if (!length || length > MOST_DIGITS) return false;
        *numbers[i] = (uint32_t)strtoul(text, NULL, 10);
        text += length;
    }
    if (*text != '-') return !*text || *text == '+';
    size_t length = strcspn(++text, "+");
    if (!length || length >= sizeof version->preview) return false;
    memcpy(version->preview, text, length);
    return true;
}

/* Numbers go by their value, so that "preview.10" follows "preview.9". */
static int compare_previews(const char *first, const char *second)
{
    if (!*first || !*second) return !*first - !*second;
    for (; *first || *second; first++, second++) {
        size_t digits = strspn(first, DIGITS), other_digits = strspn(second, DIGITS);
        if (digits && other_digits && digits != other_digits) return digits < other_digits ? -1 : 1;
        if (*first != *second) return (unsigned char)*first - (unsigned char)*second;
    }
    return 0;
}

int app_version_compare(const app_version *first, const app_version *second)
{
    if (first->major != second->major) return first->major < second->major ? -1 : 1;
    if (first->minor != second->minor) return first->minor < second->minor ? -1 : 1;
    if (first->patch != second->patch) return first->patch < second->patch ? -1 : 1;
    return compare_previews(first->preview, second->preview);
}

bool app_version_is_allowed(const app_version_request *request, const app_version *version)
{
    const app_version *least = &request->least;
    int order = app_version_compare(version, least);
    if (order <= 0) return order == 0;
    switch (request->roll_forward) {
    case APP_ROLL_NEVER: return false;
    case APP_ROLL_PATCH:
        return version->major == least->major && version->minor == least->minor &&
               (!request->prefers_earliest_patch || version->patch == least->patch);
    case APP_ROLL_MINOR: return version->major == least->major;
    case APP_ROLL_MAJOR: break;
    }
    return true;
}

bool app_version_is_better(const app_version_request *request, const app_version *version,
                           const app_version *other)
{
    if (!request->ranks_previews_as_releases && !*version->preview != !*other->preview)
        return !*version->preview;
    int order = app_version_compare(version, other);
    return request->prefers_earliest_patch ? order < 0 : order > 0;
}
