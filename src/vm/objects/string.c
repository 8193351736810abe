/* Making strings, and interning them. */
#include "base/hash.h"
#include "base/memory.h"
#include "gc/handle.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/object.h"

#include <string.h>

enum {
    MAX_LENGTH = 0x3FFFFFDF /* As in .NET. */
};

/* Does not throw. */
static obj_string *try_string(uint64_t length)
{
    if (BASE_UNLIKELY(length > MAX_LENGTH)) return NULL;
    size_t size = OBJ_STRING_DATA_OFFSET + length * sizeof(uint16_t);
    obj_string *string = gc_allocate_variable(&vm_thread_current()->gc, vm_known.string, size);
    if (BASE_LIKELY(string)) string->length = (uint32_t)length;
    return string;
}

obj_string *obj_string_new(int64_t length)
{
    obj_string *string = try_string((uint64_t)length);
    if (BASE_UNLIKELY(!string)) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return string;
}

obj_string *obj_string_from_utf16(const void *characters, size_t length)
{
    obj_string *string = obj_string_new((int64_t)length);
    if (string && length) memcpy(string->characters, characters, length * sizeof(uint16_t));
    return string;
}

obj_string *obj_string_from_utf8(const char *text)
{
    return obj_string_from_utf8_bytes(text, strlen(text));
}

obj_string *obj_string_from_utf8_bytes(const char *text, size_t size)
{
    obj_string *string = obj_string_new((int64_t)base_utf8_to_utf16(text, size, NULL));
    if (string) base_utf8_to_utf16(text, size, string->characters);
    return string;
}

char *obj_string_to_utf8(const obj_string *string)
{
    char *text = base_allocate(base_utf16_to_utf8(string->characters, string->length, NULL) + 1);
    if (text)
        base_utf16_to_utf8(string->characters, string->length, text);
    else
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return text;
}

/* A string that only collectible contexts have asked for. */
typedef struct loan {
    gc_handle *string;
    size_t count;
} loan;

static base_mutex pool_lock = BASE_MUTEX_INIT;
static base_table lasting_pool; /* Of strings, which the default context keeps. */
static base_table loans;

typedef struct pool_key {
    const void *characters;
    size_t length;
    uint64_t hash;
} pool_key;

static pool_key key_of(const void *characters, size_t length)
{
    return (pool_key){characters, length, base_hash_bytes(characters, length * sizeof(uint16_t))};
}

static bool has_key(const void *item, const void *argument)
{
    const obj_string *string = item;
    const pool_key *key = argument;
    return string->length == key->length &&
           (!key->length || memcmp(string->characters, key->characters, key->length * sizeof(uint16_t)) == 0);
}

static bool lends_key(const void *item, const void *key)
{
    return has_key(gc_handle_get(((const loan *)item)->string), key);
}

static void end_loan(void *argument)
{
    loan *ended = argument;
    const obj_string *string = gc_handle_get(ended->string);
    pool_key key = key_of(string->characters, string->length);
    base_mutex_lock(&pool_lock);
    bool was_last = --ended->count == 0;
    if (was_last) base_table_remove(&loans, key.hash, lends_key, &key);
    base_mutex_unlock(&pool_lock);
    if (!was_last) return;
    gc_handle_free(ended->string);
    base_free(ended);
}

static loan *new_loan(const pool_key *key, obj_string *string)
{
    loan *added = base_allocate(sizeof *added);
    if (!added) return NULL;
    added->string = gc_handle_new(GC_HANDLE_STRONG, string);
    if (added->string && base_table_insert(&loans, key->hash, added)) return added;
    gc_handle_free(added->string);
    base_free(added);
    return NULL;
}

/* Makes the pools' string for the key, or else `candidate`, last as long as the context. Under the lock.
 * `root` is for a context that is never unloaded. */
static obj_string *add(vm_context *context, const pool_key *key, obj_string *candidate, void *root)
{
    BASE_ASSERT(base_mutex_is_held(&pool_lock));
    loan *lent = base_table_find(&loans, key->hash, lends_key, key);
    obj_string *string = lent ? gc_handle_get(lent->string) : candidate;
    if (root) {
        gc_store(root, string);
        return base_table_insert(&lasting_pool, key->hash, string) ? string : NULL;
    }
    if (!lent) lent = new_loan(key, string);
    if (!lent || !vm_context_on_free(context, end_loan, lent)) return NULL;
    lent->count++;
    return string;
}

/* With no candidate, it only searches the strings that are never unloaded. */
static obj_string *find_or_add(vm_context *context, const pool_key *key, obj_string *candidate)
{
    void *root = NULL; /* Allocating it may collect, so that comes before the lock. */
    if (candidate && !context->collectible &&
        !(root = vm_context_allocate_scanned(vm_context_default(), sizeof(obj_string *))))
        return NULL;
    base_mutex_lock(&pool_lock);
    obj_string *string = base_table_find(&lasting_pool, key->hash, has_key, key);
    if (!string && candidate) string = add(context, key, candidate, root);
    base_mutex_unlock(&pool_lock);
    return string;
}

obj_string *obj_string_intern(vm_context *context, const void *characters, size_t length)
{
    pool_key key = key_of(characters, length);
    obj_string *string = find_or_add(context, &key, NULL);
    if (string) return string;
    string = try_string(length);
    if (!string) return NULL;
    if (length) memcpy(string->characters, characters, length * sizeof(uint16_t));
    return find_or_add(context, &key, string);
}

static obj_string *find_lent(const pool_key *key)
{
    base_mutex_lock(&pool_lock);
    const loan *lent = base_table_find(&loans, key->hash, lends_key, key);
    obj_string *string = lent ? gc_handle_get(lent->string) : NULL;
    base_mutex_unlock(&pool_lock);
    return string;
}

obj_string *obj_string_find_interned(obj_string *string, bool may_add)
{
    pool_key key = key_of(string->characters, string->length);
    obj_string *found = find_or_add(vm_context_default(), &key, NULL);
    if (!found && may_add) found = find_or_add(vm_context_default(), &key, string);
    if (!found && may_add) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return found || may_add ? found : find_lent(&key);
}
