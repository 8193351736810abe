/* Where an app's files and its frameworks are, and the properties by which .NET's host passes that on. Making
 * one lists folders, and needs no runtime. */
#ifndef GRAFT_APP_LAYOUT_H
#define GRAFT_APP_LAYOUT_H

#include "app/assets.h"

#define APP_BASE_DIRECTORY "APP_CONTEXT_BASE_DIRECTORY"
#define APP_TRUSTED_ASSEMBLIES "TRUSTED_PLATFORM_ASSEMBLIES"
#define APP_NATIVE_DIRECTORIES "NATIVE_DLL_SEARCH_DIRECTORIES"

typedef struct app_layout {
    base_arena *arena;     /* Its on_failure is set. */
    const char *directory; /* NULL if there is no app, as when an engine starts .NET for its components. */
    const char *deps_path; /* It need not exist, and may be empty. */
    BASE_VECTOR(const char *) frameworks; /* .NET's own is the last. */
} app_layout;

typedef struct app_layout_property {
    const char *name;
    /* A file that cannot be read is left out, since a property has no way to report an error. */
    const char *(*make)(const app_layout *layout);
} app_layout_property;

enum {
    APP_LAYOUT_PROPERTY_COUNT = 6
};

extern const app_layout_property app_layout_properties[APP_LAYOUT_PROPERTY_COUNT];

#endif
