/* Making strings, and interning them. */
#include "base/hash.h"
#include "base/memory.h"
#include "vm/exception.h"
#include "vm/known.h"
#include "vm/object.h"

#include <string.h>

enum {
    MAX_LENGTH = 0x3FFFFFDF /* As in .NET. */
};

/* Does not throw. */
static obj_string *try_string(uint64_t length)
{
    if (BASE_UNLIKELY(length > MAX_LENGTH)) return NULL;
    size_t size = OBJ_STRING_DATA_OFFSET + length * sizeof(uint16_t);
    obj_string *string = gc_allocate_variable(&vm_thread_current()->cache, vm_known.string, size);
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

/* A collectible context has a pool of its own, for the literals that the lasting pool does not have. */
static base_mutex pool_lock = BASE_MUTEX_INIT;
static base_table lasting_pool;
static base_map collectible_pools;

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

static void free_pool(void *context)
{
    base_mutex_lock(&pool_lock);
    base_table *pool = base_map_remove(&collectible_pools, (uintptr_t)context);
    base_mutex_unlock(&pool_lock);
    if (pool) base_table_free(pool);
}

static base_table *pool_of(vm_context *context)
{
    if (!context->collectible) return &lasting_pool;
    base_table *pool = base_map_get(&collectible_pools, (uintptr_t)context);
    if (pool) return pool;
    pool = vm_context_allocate(context, sizeof *pool);
    bool added = pool && vm_context_on_free(context, free_pool, context) &&
                 base_map_put(&collectible_pools, (uintptr_t)context, pool);
    return added ? pool : NULL;
}

/* Adds `candidate`, which the context already keeps, if there is one and the pools have no such string. */
static obj_string *find_or_add(vm_context *context, const pool_key *key, obj_string *candidate)
{
    base_mutex_lock(&pool_lock);
    base_table *pool = pool_of(context);
    obj_string *string = pool ? base_table_find(pool, key->hash, has_key, key) : NULL;
    if (!string && pool != &lasting_pool) string = base_table_find(&lasting_pool, key->hash, has_key, key);
    if (!string && pool && candidate && base_table_insert(pool, key->hash, candidate)) string = candidate;
    base_mutex_unlock(&pool_lock);
    return string;
}

static obj_string *add(vm_context *context, const pool_key *key, obj_string *string)
{
    return vm_context_keep(context, &string->header) ? find_or_add(context, key, string) : NULL;
}

obj_string *obj_string_intern(vm_context *context, const void *characters, size_t length)
{
    pool_key key = key_of(characters, length);
    obj_string *string = find_or_add(context, &key, NULL);
    if (string) return string;
    string = try_string(length);
    if (!string) return NULL;
    if (length) memcpy(string->characters, characters, length * sizeof(uint16_t));
    return add(context, &key, string);
}

obj_string *obj_string_find_interned(obj_string *string, bool may_add)
{
    pool_key key = key_of(string->characters, string->length);
    obj_string *found = find_or_add(vm_context_default(), &key, NULL);
    if (found || !may_add) return found;
    found = add(vm_context_default(), &key, string);
    if (!found) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return found;
}
