#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
/* There, marshalling shares COM's allocator with C, and reads the system's last error. */
#include <objbase.h>
#define malloc CoTaskMemAlloc
#define calloc(count, size) memset(malloc((count) * (size)), 0, (count) * (size))
#define strdup(text) strcpy(malloc(strlen(text) + 1), text)
#define free CoTaskMemFree
#define set_error SetLastError
#else
#define set_error(code) (errno = (code))
#endif

typedef struct {
    int32_t id;
    char *name;
    int32_t flags[2];
    struct {
        uint8_t is_set;
        uint16_t tag[4];
    } inner;
} record;

intptr_t identity(intptr_t value)
{
    return value;
}
double identity_double(double value)
{
    return value;
}
int byte_at(const uint8_t *bytes, int index)
{
    return bytes ? bytes[index] : -1;
}
void set_byte(uint8_t *bytes, int index, int value)
{
    bytes[index] = (uint8_t)value;
}
void store(intptr_t *place, intptr_t value)
{
    *place = value;
}
int fail_with(int code)
{
    if (code) set_error(code);
    return -1;
}
int32_t produce(int32_t status, int32_t *result)
{
    *result = 42;
    return status;
}

void append_mark(char **text)
{
    char *longer = malloc((*text ? strlen(*text) : 0) + 2);
    sprintf(longer, "%s!", *text ? *text : "");
    free(*text);
    *text = longer;
}

void make_words(char ***words, int *count)
{
    *count = 2;
    *words = malloc(2 * sizeof **words);
    (*words)[0] = strdup("one");
    (*words)[1] = strdup("tw\xC3\xB6");
}

void change_records(record *records, int count)
{
    for (record *item = records; item < records + count; item++) {
        item->id += 100;
        append_mark(&item->name);
        item->flags[1] = 256;
        item->inner.is_set = 2;
        item->inner.tag[0] = 'Z';
    }
}

record *make_record(void)
{
    record *made = calloc(1, sizeof *made);
    change_records(made, 1);
    return made;
}

void replace_record(record **item)
{
    change_records(*item, 1);
}

int call_with_buffers(int (*function)(int32_t *, int, char **, record *, int32_t *, char *))
{
    int32_t numbers[] = {1, 2, 3}, flag = 0;
    char *text = strdup("old"), buffer[16] = "abcdef";
    record item = {.id = 5, .name = strdup("five")};
    int result = function(numbers, 3, &text, &item, &flag, buffer);
    result +=
        numbers[2] + (int)strlen(text) * 100 + item.id * 1000 + flag * 100000 + (buffer[2] == 0) * 1000000;
    free(text);
    free(item.name);
    return result;
}

char *call_for_text(char *(*function)(const char *))
{
    return function("in");
}
int call_int(int (*function)(int), int value)
{
    return function(value);
}
