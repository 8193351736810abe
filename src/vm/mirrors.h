/* The framework's types as routines read them. manifest/mirrors.def pairs each member with its field, and no
 * routine is bound to a method that would give it a type whose layout differs. */
#ifndef GRAFT_VM_MIRRORS_H
#define GRAFT_VM_MIRRORS_H

#include "vm/objects/object.h"

/* Span<T> and ReadOnlySpan<T>. */
typedef struct vm_mirror_span {
    void *items;
    int32_t length;
} vm_mirror_span;

typedef struct vm_mirror_list {
    obj_object header;
    obj_array *items;
    uint32_t size;
} vm_mirror_list;

typedef struct vm_mirror_bit_array {
    obj_object header;
    obj_array *bytes; /* A whole number of 32-bit words. */
    uint32_t length;
    uint32_t version;
} vm_mirror_bit_array;

/* BitmapCharSearchValues. The bitmap is a uint[] that ends with the highest member. */
typedef struct vm_mirror_character_set {
    obj_object header;
    const obj_array *bitmap;
} vm_mirror_character_set;

/* IndexOfAnyAsciiSearcher.AnyByteState. */
typedef struct vm_mirror_byte_set {
    uint8_t for_vector_instructions[64];
    uint32_t bitmap[8];
} vm_mirror_byte_set;

/* AhoCorasick. The filter is Graft's own, and lies in a field that only vector instructions would use. Where
 * that starts depends on the target. */
typedef struct vm_mirror_string_set {
    const obj_array *nodes;
    uint8_t unused[24];
    uint8_t filter[3][16];
} vm_mirror_string_set;

/* AhoCorasickNode. */
typedef struct vm_mirror_trie_node {
    const obj_object *children; /* An int[] or a Dictionary<char, int>. */
    int32_t suffix_link;
    int32_t match_length; /* Of the longest string that ends here, or 0. */
    int32_t first_character, first_child;
} vm_mirror_trie_node;

typedef struct vm_mirror_typed_reference {
    void *value;
    uintptr_t type;
} vm_mirror_typed_reference;

/* QCallTypeHandle, QCallAssembly and QCallModule. */
typedef struct vm_mirror_type_argument {
    obj_object **object;
    uintptr_t handle;
} vm_mirror_type_argument;

typedef struct vm_mirror_assembly_argument {
    obj_object **object;
    vm_assembly *assembly;
} vm_mirror_assembly_argument;

typedef struct vm_mirror_module_argument {
    obj_object **object;
    vm_module *module;
} vm_mirror_module_argument;

/* ConstArray. */
typedef struct vm_mirror_blob {
    uint32_t size;
    const uint8_t *bytes;
} vm_mirror_blob;

/* NativeAssemblyNameParts. */
typedef struct vm_mirror_name_parts {
    const uint16_t *name;
    uint16_t version[4]; /* UINT16_MAX where unspecified. */
    const uint16_t *culture;
    const uint8_t *public_key;
    uint32_t public_key_size;
    uint32_t flags;
} vm_mirror_name_parts;

/* Reflection.Emit's ExceptionHandler. */
typedef struct vm_mirror_handler {
    uint32_t catch_type;
    uint32_t try_start, try_end;
    uint32_t filter_start;
    uint32_t handler_start, handler_end;
    uint32_t kind;
} vm_mirror_handler;

/* NULL if all the mirrors that this routine of this method reads are true. Otherwise a refusal that names one
 * that is not. May load classes. */
const vm_routine *vm_mirrors_refusal(const vm_routine *routine, const vm_method *method,
                                     const vm_signature *signature);

#endif
