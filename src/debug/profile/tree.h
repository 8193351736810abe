/* The samples of a profile, as a tree of calls for each thread, and the report that is made of them.
 *
 * Nothing here is thread-safe. A tree keeps no context loaded: it copies the names of the methods that it
 * meets. */
#ifndef GRAFT_DEBUG_PROFILE_TREE_H
#define GRAFT_DEBUG_PROFILE_TREE_H

#include "base/table.h"
#include "debug/profile/frames.h"

/* What a thread was doing. */
typedef enum debug_activity {
    DEBUG_INTERPRETED,
    DEBUG_NATIVE,
    DEBUG_IN_C,       /* Outside, in a call from managed code. */
    DEBUG_WAITING,    /* The same, but blocked. */
    DEBUG_IN_RUNTIME, /* Inside, with no managed call: the background compiler, for one. */
    DEBUG_RETURNED,   /* In a call that returned to the host without polling. */
    DEBUG_ACTIVITY_COUNT,
} debug_activity;

enum {
    DEBUG_DEEPEST_SAMPLE = 512 /* Calls. It bounds the cost of a sample. */
};

typedef struct debug_node debug_node;

/* A zeroed one is empty. */
typedef struct debug_tree {
    base_arena arena;
    base_table nodes, labels;
    debug_call stack[DEBUG_DEEPEST_SAMPLE]; /* Of the sample that is being added. */
    uint32_t depth;
    bool failed; /* Memory ran out. */
} debug_tree;

/* The root of a thread's calls, which no other thread shares. NULL if the tree has failed. */
debug_node *debug_tree_add_thread(debug_tree *tree, uint32_t id);
void debug_tree_name_thread(debug_tree *tree, debug_node *root, const obj_string *name);
/* Counts the thread's calls as debug_walk_calls gives them. DEBUG_INTERPRETED stands for managed code of
 * either kind, and with DEBUG_IN_RUNTIME the thread is not looked at. Takes no lock but the C heap's. */
void debug_tree_add(debug_tree *tree, debug_node *root, const vm_thread *thread, debug_activity activity,
                    uint32_t samples);
void debug_tree_free(debug_tree *tree);

typedef struct debug_method_samples {
    const char *name;
    uint64_t own, total, interpreted; /* See graft_profile_method. */
} debug_method_samples;

typedef struct debug_profile {
    const char *stacks;
    uint64_t samples[DEBUG_ACTIVITY_COUNT];
    debug_method_samples *methods; /* By falling `own`. */
    size_t method_count;
} debug_profile;

/* The result lives in the arena, whose on_failure is not set. The caller is inside: this loads the methods
 * that native code had inlined. */
bool debug_tree_report(debug_tree *tree, base_arena *arena, debug_profile *profile);

#endif
