/* small_thread LIBRARY WORD...: opens a host that was built as a library, and so Graft, on a thread that was
 * there before it and has the stack that musl gives by default. */
#include <pthread.h>
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym GetProcAddress
#define dlerror() "the library or its main is missing"
#else
#include <dlfcn.h>
#endif

static int count, status = 1;

static void *run(void *argument)
{
    char **words = argument;
    void *library = dlopen(words[0], RTLD_NOW);
    int (*host)(int, char **) = library ? (int (*)(int, char **))dlsym(library, "main") : NULL;
    if (host)
        status = host(count, words);
    else
        (void)fprintf(stderr, "%s\n", dlerror());
    return NULL;
}

int main(int all_count, char **words)
{
    count = all_count - 1;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    if (pthread_create(&thread, &attributes, run, words + 1) == 0) pthread_join(thread, NULL);
    return status;
}
