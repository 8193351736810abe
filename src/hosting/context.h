/* A host context: the properties that a runtimeconfig.json, and for an app its deps.json, come to. Nothing
 * here needs the runtime or takes a lock. */
#ifndef GRAFT_HOSTING_CONTEXT_H
#define GRAFT_HOSTING_CONTEXT_H

#include "app/layout.h"
#include "hosting/hosting.h"

/* hostfxr's codes. The first two are successes. */
#define HOSTING_ALREADY_INITIALIZED 1
#define HOSTING_DIFFERENT_PROPERTIES 2
#define HOSTING_INVALID_ARGUMENT ((hosting_status)0x80008081)
#define HOSTING_START_FAILURE ((hosting_status)0x80008089)
#define HOSTING_RUN_FAILURE ((hosting_status)0x8000808A)
#define HOSTING_INVALID_DEPS ((hosting_status)0x8000808B)
#define HOSTING_UNKNOWN_DELEGATE ((hosting_status)0x80008092)
#define HOSTING_INVALID_CONFIG ((hosting_status)0x80008093)
#define HOSTING_NOT_RUNNABLE ((hosting_status)0x80008094)
#define HOSTING_FRAMEWORK_MISSING ((hosting_status)0x80008096)
#define HOSTING_BUFFER_TOO_SMALL ((hosting_status)0x80008098)
#define HOSTING_INVALID_STATE ((hosting_status)0x800080A3)
#define HOSTING_PROPERTY_NOT_FOUND ((hosting_status)0x800080A4)
#define HOSTING_INCOMPATIBLE_CONFIG ((hosting_status)0x800080A5)
#define HOSTING_UNSUPPORTED_SCENARIO ((hosting_status)0x800080A6)

/* What an engine asks a context for. */
typedef struct hosting_request {
    const char *app_path;    /* NULL for a component. */
    const char *config_path; /* For an app, these two are NULL unless they are not beside it. */
    const char *deps_path;
    const char *dotnet_root; /* NULL or empty to search. */
    const char **arguments;
    int argument_count;
} hosting_request;

struct hosting_context {
    hosting_context *next; /* Of those that are open. */
    base_arena arena;      /* Holds all that follows. */
    app_layout layout;
    const char *home;     /* The folder of its runtimeconfig.json. */
    const char *app_path; /* NULL for a component. */
    BASE_VECTOR(const char *) arguments;
    BASE_VECTOR(graft_property) properties; /* From hosting_keep. No two have one name. */
};

/* `running` is the context that started the runtime, or NULL if none has. With one, the new context has only
 * its own file's properties, and the status says whether those agree with the runtime's. */
hosting_status hosting_context_new(const hosting_request *request, const hosting_context *running,
                                   hosting_context **context);
void hosting_context_free(hosting_context *context);

/* NULL if it is not set. */
const char *hosting_context_get(const hosting_context *context, const char *name);
/* Copies both. A NULL value removes the property. False when out of memory. */
bool hosting_context_set(hosting_context *context, const char *name, const char *value);

#endif
