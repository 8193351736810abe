/* The native half of pinvoke_marshalling.cs. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <objbase.h>
#define strdup(text) strcpy(CoTaskMemAlloc(strlen(text) + 1), text)
#define set_error SetLastError
#else
#define set_error(code) (errno = (code))
#endif

typedef struct {
    float x, y, z;
} Vec3;
typedef struct {
    int32_t id;
    double mass;
} Body;
typedef struct {
    const char *name;
    int32_t alive;
    char code[8];
    int16_t slots[3];
} Player;
typedef struct {
    int32_t (*callback)(int32_t);
    int32_t value;
} Job;

static int32_t open_banks;

int32_t utf8_length(const char *text)
{
    return text ? (int32_t)strlen(text) : -1;
}
int32_t utf16_unit(const uint16_t *text, int32_t index)
{
    return text[index];
}
char *duplicate(const char *text)
{
    return strdup(text);
}
void describe(char *buffer, int32_t size, int32_t level)
{
    snprintf(buffer, size, "level-%d", level);
}

Vec3 scale(Vec3 v, float by)
{
    return (Vec3){v.x * by, v.y * by, v.z * by};
}
Body merge(Body a, Body b)
{
    return (Body){a.id + b.id, a.mass + b.mass};
}
int32_t summarize(Player p)
{
    return (int32_t)strlen(p.name) * 1000 + p.alive * 100 + p.slots[2];
}

void promote(Player *p, Body *body)
{
    p->alive = 0;
    p->slots[0] += 10;
    strcat(p->code, "+");
    *body = (Body){p->name[0], 0.25};
}

void sort_ints(int32_t *items, int32_t count, int (*compare)(const void *, const void *))
{
    qsort(items, count, sizeof *items, compare);
}

int32_t each_word(const char **words, int32_t count, int32_t (*visit)(const char *, Vec3))
{
    int32_t accepted = 0;
    for (int32_t i = 0; i < count; i++)
        accepted += visit(words[i], (Vec3){i, 0.5f, -1});
    return accepted;
}

static void *run_job(void *argument)
{
    Job *job = argument;
    job->value = job->callback(job->callback(job->value));
    return NULL;
}

int32_t on_new_thread(int32_t (*callback)(int32_t), int32_t value)
{
    Job job = {callback, value};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_job, &job) != 0) return -1;
    pthread_join(thread, NULL);
    return job.value;
}

int32_t fail_with(int32_t code)
{
    set_error(code);
    return -1;
}

int32_t *bank_open(int32_t id)
{
    int32_t *bank = malloc(sizeof *bank);
    *bank = id;
    open_banks++;
    return bank;
}

int32_t bank_id(const int32_t *bank)
{
    return *bank;
}
void bank_close(int32_t *bank)
{
    free(bank);
    open_banks--;
}
int32_t bank_count(void)
{
    return open_banks;
}
