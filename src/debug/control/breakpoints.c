#include "debug/control/breakpoints.h"

#include "base/file.h"
#include "base/number.h"
#include "debug/control/code.h"
#include "debug/control/frames.h"
#include "debug/control/suspension.h"
#include "debug/values/display.h"
#include "debug/values/expression.h"
#include "metadata/amendments.h"

#include <stdio.h>

typedef enum hit_test {
    HIT_ALWAYS,
    HIT_EXACTLY,
    HIT_AT_LEAST,
    HIT_ABOVE,
    HIT_EVERY,
} hit_test;

/* One block, with its strings. What was asked for never changes, so a holder may read it with no lock. */
typedef struct breakpoint {
    debug_breakpoint asked;
    const char *path; /* NULL for a function's. */
    uint32_t holders;
    bool is_faulty;
    bool is_news;  /* The listener has not heard of its binding. */
    bool is_quiet; /* debug_set_breakpoints is about to return that. */
    hit_test test;
    uint32_t hit_number, hits;
    debug_binding binding;
} breakpoint;

typedef struct folder {
    char *compiled, *local;
} folder;

/* Guarded by debug_code_lock. Only the controller changes the two lists. */
static BASE_VECTOR(breakpoint *) breakpoints;
static BASE_VECTOR(folder) folders;
static uint32_t last_id;

/* ---- Paths ---- */

static void use_slashes(char *path)
{
    for (char *slash = path; slash && (slash = strchr(slash, '\\'));)
        *slash = '/';
}

/* With a drive or a server. The compiler and the editor may each be on another system than the program. */
static bool is_windows_path(const char *path)
{
    return (*path && path[1] == ':') || (strspn(path, "/\\") == 2);
}

static char fold(char letter)
{
    return (char)(letter == '\\' ? '/' : letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* The rest of the path, or NULL if it does not start so. */
static const char *after_start(const char *path, const char *start)
{
    if (!is_windows_path(path)) return base_after_prefix(path, start);
    for (; *start; start++, path++)
        if (fold(*path) != fold(*start)) return NULL;
    return path;
}

bool debug_map_folder(const char *compiled, const char *local)
{
    folder added = {base_copy_string(compiled), base_copy_string(local)};
    use_slashes(added.compiled);
    if (is_windows_path(local)) use_slashes(added.local);
    base_mutex_lock(&debug_code_lock);
    bool is_added = added.compiled && added.local && BASE_PUSH(NULL, folders, added);
    base_mutex_unlock(&debug_code_lock);
    if (!is_added) base_free(added.compiled);
    if (!is_added) base_free(added.local);
    return is_added;
}

void debug_local_path(const meta_pdb *pdb, uint32_t document, base_text *path)
{
    base_text compiled = {0};
    meta_pdb_document_path(pdb, document, &compiled);
    use_slashes(compiled.data);
    const char *whole = base_text_string(&compiled), *rest = whole, *local = NULL;
    for (uint32_t i = 0; i < folders.count; i++) {
        const char *after = after_start(whole, folders.items[i].compiled);
        if (!after || after <= rest || (*after != '/' && after[-1] != '/')) continue;
        rest = after;
        local = folders.items[i].local;
    }
    bool needs_slash = local && *local && local[strlen(local) - 1] != '/';
    base_text_printf(path, "%s%s%s", local ? local : "", needs_slash ? "/" : "",
                     rest + (local && *rest == '/'));
    base_text_free(&compiled);
}

static bool have_one_name(const char *own, const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && fold(name[-1]) != '/')
        name--;
    for (own = base_path_name(own); *own && fold(*own) == fold(*name); own++)
        name++;
    return !*own && !*name;
}

static bool are_one_file(const char *own, const char *path)
{
    const char *rest = after_start(own, path);
    return (rest && !*rest) || (have_one_name(own, path) && base_paths_are_one_file(own, path));
}

/* 0 if none passes the test. */
static uint32_t find_document(const meta_pdb *pdb, const char *path, bool (*test)(const char *, const char *))
{
    base_text own = {0};
    uint32_t document = meta_pdb_document_count(pdb);
    for (; document; document--) {
        base_text_truncate(&own, 0);
        debug_local_path(pdb, document, &own);
        if (test(base_text_string(&own), path)) break;
    }
    base_text_free(&own);
    return document;
}

/* Says whether the file is known only by its name, and if so where that one is. */
static bool find_namesake(const char *path, base_text *found)
{
    for (const debug_module *module = debug_modules; module; module = module->next) {
        const meta_pdb *pdb = debug_latest_pdb(module);
        uint32_t document = pdb ? find_document(pdb, path, have_one_name) : 0;
        if (document && find_document(pdb, path, are_one_file)) return false;
        if (document && !found->length) meta_pdb_document_path(pdb, document, found);
    }
    return found->length != 0;
}

/* ---- Binding ---- */

/* The statements of a module's latest build, with the live method that each is in. */
typedef struct statement_walk {
    debug_module *module;
    meta_token method;
    meta_point_walk points;
} statement_walk;

static bool next_statement(statement_walk *walk)
{
    const meta_image *image = walk->module->assembly->module->image;
    const meta_pdb *latest = debug_latest_pdb(walk->module);
    for (;;) {
        while (walk->method && meta_next_point(&walk->points))
            if (walk->points.point.line) return true;
        walk->method = meta_row_token(image, META_TABLE_METHODDEF, meta_token_row(walk->method) + 1);
        if (!walk->method) return false;
        debug_source source = debug_source_of(walk->module, walk->method, UINT32_MAX);
        walk->points =
            latest && source.pdb == latest ? meta_pdb_points(latest, source.token) : (meta_point_walk){0};
    }
}

static uint64_t position(uint32_t line, uint32_t column)
{
    return (uint64_t)line << 32 | column;
}

static uint64_t start_of(const meta_sequence_point *point)
{
    return position(point->line, point->column);
}

/* Where the statement starts that a place in the source means, or 0. That is the innermost one around the
 * place, unless another starts after it on its line or, as in a lambda's body, within that one. */
static uint64_t choose_statement(debug_module *module, uint32_t document, const debug_breakpoint *asked)
{
    uint64_t place = position(asked->line, asked->column), next = UINT64_MAX, around = 0, around_end = 0;
    for (statement_walk walk = {.module = module}; next_statement(&walk);) {
        const meta_sequence_point *point = &walk.points.point;
        uint64_t start = start_of(point), end = position(point->end_line, point->end_column);
        if (point->document != document) continue;
        if (start >= place) next = BASE_MIN(next, start);
        if (start >= place || end <= place || start < around) continue;
        around = start;
        around_end = end;
    }
    bool is_next_better =
        !around || next == place || (!asked->column && (next >> 32 == asked->line || next < around_end));
    return !is_next_better ? around : next == UINT64_MAX ? 0 : next;
}

static void add_site(const statement_walk *at, breakpoint *self)
{
    const meta_sequence_point *point = &at->points.point;
    debug_body *body = debug_body_of(at->module, at->method);
    if (body && point->il_offset < body->probes.code_size)
        BASE_PUSH(NULL, at->module->sites,
                  (debug_site){body, at->method, point->il_offset, self->binding.id});
}

static void bind_line(debug_module *module, breakpoint *self)
{
    uint32_t document = find_document(debug_latest_pdb(module), self->path, are_one_file);
    uint64_t start = document ? choose_statement(module, document, &self->asked) : 0;
    /* A field's initializer is in every constructor. */
    for (statement_walk walk = {.module = module}; start && next_statement(&walk);)
        if (walk.points.point.document == document && start_of(&walk.points.point) == start)
            add_site(&walk, self);
}

static void bind_function(debug_module *module, breakpoint *self)
{
    size_t length = strcspn(self->asked.function, "( ");
    base_text name = {0};
    for (statement_walk walk = {.module = module}; next_statement(&walk);
         walk.points = (meta_point_walk){0}) {
        base_text_truncate(&name, 0);
        base_text_append_char(&name, '.');
        debug_print_method(&name, module->assembly->module->image, walk.method);
        const char *tail = name.length > length && !name.failed ? name.data + name.length - length : NULL;
        if (tail && tail[-1] == '.' && memcmp(tail, self->asked.function, length) == 0) add_site(&walk, self);
    }
    base_text_free(&name);
}

static void bind_module(debug_module *module)
{
    enum {
        FRESH = 1,
        STALE = 2
    };
    /* A breakpoint that stays is never disarmed in between. */
    uint32_t stale_count = module->sites.count;
    for (uint32_t i = 0; i < stale_count; i++)
        BASE_STORE_RELAXED(&module->sites.items[i].body->probes.armed[module->sites.items[i].il_offset],
                           STALE);
    for (uint32_t i = 0; debug_latest_pdb(module) && i < breakpoints.count; i++)
        if (!breakpoints.items[i]->is_faulty)
            (breakpoints.items[i]->path ? bind_line : bind_function)(module, breakpoints.items[i]);
    for (uint32_t i = module->sites.count; i-- > 0;) {
        uint8_t *armed = &module->sites.items[i].body->probes.armed[module->sites.items[i].il_offset];
        if (i >= stale_count || *armed == STALE) BASE_STORE_RELAXED(armed, i >= stale_count ? FRESH : 0);
    }
    module->sites.count -= stale_count;
    if (stale_count)
        memmove(module->sites.items, module->sites.items + stale_count,
                module->sites.count * sizeof(debug_site));
    module->has_stale_sites = false;
}

static void describe_binding(breakpoint *self)
{
    meta_sequence_point point = {0};
    for (const debug_module *module = debug_modules; module && !point.line; module = module->next)
        for (uint32_t i = 0; i < module->sites.count && !point.line; i++)
            if (module->sites.items[i].breakpoint == self->binding.id)
                point = debug_statement_at(module->sites.items[i].body->source,
                                           module->sites.items[i].il_offset, NULL);
    self->is_news |= point.line != self->binding.line || point.column != self->binding.column;
    self->binding.line = point.line;
    self->binding.column = point.column;
    base_text namesake = {0};
    bool is_elsewhere = !point.line && self->path && find_namesake(self->path, &namesake);
    (void)snprintf(self->binding.problem, sizeof self->binding.problem, "%s%s",
                   point.line     ? ""
                   : is_elsewhere ? "Set sourceFileMap if this is the file that was compiled as "
                   : self->path   ? "No loaded assembly has a PDB with code at or after this line"
                                  : "No loaded assembly has a PDB with a method of this name",
                   is_elsewhere ? base_text_string(&namesake) : "");
    base_text_free(&namesake);
}

void debug_bind_breakpoints(void)
{
    for (debug_module *module = debug_modules; module; module = module->next)
        if (module->has_stale_sites) bind_module(module);
    for (uint32_t i = 0; i < breakpoints.count; i++)
        if (!breakpoints.items[i]->is_faulty) describe_binding(breakpoints.items[i]);
}

void debug_announce_bindings(void)
{
    for (bool has_news = true; has_news;) {
        debug_binding binding;
        has_news = false;
        base_mutex_lock(&debug_code_lock);
        for (uint32_t i = 0; i < breakpoints.count && !has_news; i++) {
            has_news = breakpoints.items[i]->is_news && !breakpoints.items[i]->is_quiet;
            breakpoints.items[i]->is_news = false;
            binding = breakpoints.items[i]->binding;
        }
        base_mutex_unlock(&debug_code_lock);
        if (has_news) debug_events->rebound(&binding);
    }
}

/* ---- Setting ---- */

static bool read_hit_condition(breakpoint *self, base_error *error)
{
    static const struct {
        char prefix[4];
        hit_test test;
    } tests[] = {{"==", HIT_EXACTLY}, {"=", HIT_EXACTLY}, {">=", HIT_AT_LEAST},
                 {">", HIT_ABOVE},    {"%", HIT_EVERY},   {"", HIT_EXACTLY}};
    const char *text = self->asked.hit_condition + strspn(self->asked.hit_condition, " "), *number = NULL;
    if (!*text) return true;
    for (size_t i = 0; !number; i++) {
        number = base_after_prefix(text, tests[i].prefix);
        self->test = tests[i].test;
    }
    return (base_parse_number(number + strspn(number, " "), UINT32_MAX, &self->hit_number) &&
            (self->hit_number || self->test != HIT_EVERY)) ||
           base_fail(error, BASE_ERROR_ARGUMENT, "A hit count is like 3, >= 3, > 3 or %% 3");
}

static const char *place_string(char **next, const char *string)
{
    size_t size = strlen(string) + 1;
    *next += size;
    return memcpy(*next - size, string, size);
}

static breakpoint *new_breakpoint(const char *path, const debug_breakpoint *asked)
{
    size_t size = strlen(path ? path : "") + strlen(asked->function) + strlen(asked->condition) +
                  strlen(asked->hit_condition) + strlen(asked->log_message) + 5;
    breakpoint *self = base_allocate(sizeof *self + size);
    if (!self) return NULL;
    char *next = (char *)(self + 1);
    *self = (breakpoint){.asked = *asked, .holders = 1, .binding.id = ++last_id};
    self->path = path ? place_string(&next, path) : NULL;
    self->asked.function = place_string(&next, asked->function);
    self->asked.condition = place_string(&next, asked->condition);
    self->asked.hit_condition = place_string(&next, asked->hit_condition);
    self->asked.log_message = place_string(&next, asked->log_message);
    base_error error;
    self->is_faulty = !read_hit_condition(self, &error) ||
                      (*asked->condition && !debug_check_expression(asked->condition, &error));
    if (self->is_faulty)
        (void)snprintf(self->binding.problem, sizeof self->binding.problem, "%.390s", error.message);
    return self;
}

static void release(breakpoint *self)
{
    if (self && BASE_FETCH_ADD(&self->holders, -1) == 1) base_free(self);
}

static bool is_in(const breakpoint *self, const char *path)
{
    return path && self->path ? strcmp(self->path, path) == 0 : path == self->path;
}

/* Puts the one that there is already in place of an equal new one. */
static void prefer_existing(breakpoint **fresh)
{
    const debug_breakpoint *asked = &(*fresh)->asked;
    for (uint32_t i = 0; i < breakpoints.count; i++) {
        breakpoint *old = breakpoints.items[i];
        if (!is_in(old, (*fresh)->path) || old->is_quiet || old->asked.line != asked->line ||
            old->asked.column != asked->column || strcmp(old->asked.function, asked->function) != 0 ||
            strcmp(old->asked.condition, asked->condition) != 0 ||
            strcmp(old->asked.hit_condition, asked->hit_condition) != 0 ||
            strcmp(old->asked.log_message, asked->log_message) != 0)
            continue;
        release(*fresh);
        BASE_FETCH_ADD(&old->holders, 1);
        *fresh = old;
        break;
    }
    (*fresh)->is_quiet = true;
}

static void unbind_all(void)
{
    for (debug_module *module = debug_modules; module; module = module->next)
        module->has_stale_sites = true;
}

static bool replace(const char *path, breakpoint **fresh, uint32_t count)
{
    if (!BASE_RESERVE(NULL, breakpoints, (size_t)breakpoints.count + count)) return false;
    for (uint32_t i = 0; i < count; i++)
        prefer_existing(&fresh[i]);
    for (uint32_t i = breakpoints.count; i-- > 0;) {
        if (!is_in(breakpoints.items[i], path)) continue;
        release(breakpoints.items[i]);
        breakpoints.items[i] = BASE_POP(breakpoints);
    }
    for (uint32_t i = 0; i < count; i++)
        breakpoints.items[breakpoints.count++] = fresh[i];
    unbind_all();
    return true;
}

bool debug_set_breakpoints(const char *path, const debug_breakpoint *wanted, uint32_t count,
                           debug_binding *bindings)
{
    breakpoint **fresh = (breakpoint **)base_allocate_array(count, sizeof(breakpoint *));
    bool is_set = fresh != NULL;
    for (uint32_t i = 0; is_set && i < count; i++)
        is_set = (fresh[i] = new_breakpoint(path, &wanted[i])) != NULL;
    base_mutex_lock(&debug_code_lock);
    is_set = is_set && replace(path, fresh, count);
    base_mutex_unlock(&debug_code_lock);
    if (is_set) debug_update_code();

    base_mutex_lock(&debug_code_lock);
    for (uint32_t i = 0; fresh && i < count; i++) {
        if (!is_set) {
            release(fresh[i]);
            continue;
        }
        bindings[i] = fresh[i]->binding;
        fresh[i]->is_quiet = fresh[i]->is_news = false;
    }
    base_mutex_unlock(&debug_code_lock);
    base_free((void *)fresh);
    return is_set;
}

void debug_clear_breakpoints(void)
{
    base_mutex_lock(&debug_code_lock);
    while (breakpoints.count)
        release(BASE_POP(breakpoints));
    for (; folders.count; folders.count--) {
        base_free(BASE_LAST(folders).compiled);
        base_free(BASE_LAST(folders).local);
    }
    unbind_all();
    base_mutex_unlock(&debug_code_lock);
}

/* ---- Hitting ---- */

static breakpoint *find(uint32_t id)
{
    for (uint32_t i = 0; i < breakpoints.count; i++)
        if (breakpoints.items[i]->binding.id == id) return breakpoints.items[i];
    return NULL;
}

bool debug_has_breakpoint(uint32_t id)
{
    base_mutex_lock(&debug_code_lock);
    bool has = find(id) != NULL;
    base_mutex_unlock(&debug_code_lock);
    return has;
}

/* Holds the one at that place whose id follows `previous`, or gives NULL. */
static breakpoint *hold_next(const debug_body *body, uint32_t il_offset, uint32_t previous)
{
    breakpoint *next = NULL;
    base_mutex_lock(&debug_code_lock);
    for (uint32_t i = 0; i < body->module->sites.count; i++) {
        const debug_site *site = &body->module->sites.items[i];
        bool is_here = site->body == body && site->il_offset == il_offset && site->breakpoint > previous;
        breakpoint *found = is_here ? find(site->breakpoint) : NULL;
        if (found && (!next || found->binding.id < next->binding.id)) next = found;
    }
    if (next) BASE_FETCH_ADD(&next->holders, 1);
    base_mutex_unlock(&debug_code_lock);
    return next;
}

static bool counts(breakpoint *self)
{
    uint32_t hits = BASE_FETCH_ADD(&self->hits, 1) + 1;
    switch (self->test) {
    case HIT_EXACTLY: return hits == self->hit_number;
    case HIT_AT_LEAST: return hits >= self->hit_number;
    case HIT_ABOVE: return hits > self->hit_number;
    case HIT_EVERY: return hits % self->hit_number == 0;
    default: return true;
    }
}

/* A condition that fails stops the program: silence would look as if it had never held. */
static bool stops(breakpoint *self, const debug_scope *scope, const debug_job *job)
{
    debug_evaluation evaluation = {.scope = scope, .is_cancelled = &job->is_cancelled};
    const debug_breakpoint *asked = &self->asked;
    bool holds =
        !*asked->condition || debug_truth(&evaluation, debug_evaluate(&evaluation, asked->condition));
    if (!evaluation.has_failed && (!holds || !counts(self))) return false;
    if (!evaluation.has_failed && !*asked->log_message) return true;
    base_text text = {0};
    if (evaluation.has_failed)
        base_text_printf(&text, "The condition '%s' failed: %s", asked->condition, evaluation.error.message);
    else
        debug_interpolate(&evaluation, &text, asked->log_message, DEBUG_UNQUOTED);
    base_text_append_char(&text, '\n');
    debug_events->output(base_text_string(&text));
    base_text_free(&text);
    return evaluation.has_failed;
}

bool debug_hits_breakpoint(const debug_body *body, uint32_t il_offset, debug_stop *stop)
{
    debug_scope scope = debug_scope_here(body);
    bool hits = false;
    uint32_t id = 0;
    for (breakpoint *next; (next = hold_next(body, il_offset, id)); release(next)) {
        id = next->binding.id;
        debug_job job = {0};
        debug_begin_evaluation(&job);
        bool is_stop = stops(next, &scope, &job);
        debug_end_evaluation(&job);
        if (!is_stop || hits) continue;
        *stop = (debug_stop){.reason = next->path ? DEBUG_STOPPED_AT_LINE : DEBUG_STOPPED_AT_FUNCTION,
                             .breakpoint = id};
        hits = true;
    }
    return hits;
}
