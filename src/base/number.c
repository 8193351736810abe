#include "base/number.h"

#include <stdlib.h>

bool base_parse_number(const char *text, uint32_t greatest, uint32_t *number)
{
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    if (*end || *text < '0' || *text > '9' || value > greatest) return false;
    *number = (uint32_t)value;
    return true;
}
