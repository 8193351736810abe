/* Fields. A class makes all of its own at once, when it is loaded. */
#ifndef GRAFT_VM_TYPES_FIELD_H
#define GRAFT_VM_TYPES_FIELD_H

#include "vm/types/class.h"

typedef enum vm_field_kind {
    VM_FIELD_INSTANCE,
    VM_FIELD_STATIC,
    VM_FIELD_THREAD_STATIC,
    VM_FIELD_LITERAL, /* A constant: it has no storage. */
    VM_FIELD_DATA,    /* A static whose value is in the image. */
    VM_FIELD_ADDED,   /* An instance field that a patch added: it is kept outside the object. */
} vm_field_kind;

/* Only patches make a static anything but ready. */
typedef enum vm_static_readiness {
    VM_STATIC_READY,
    VM_STATIC_MISSED, /* No static constructor that has the field has run. */
    VM_STATIC_HELD,   /* The patch that is going in may give it another value. */
    VM_STATIC_FAILED, /* The initializer that a patch gave it threw. */
} vm_static_readiness;

struct vm_field {
    vm_class *owner;
    vm_module *module;
    const char *name;
    meta_token token;
    uint16_t attributes; /* FieldAttributes. */
    uint8_t kind;        /* A vm_field_kind. */
    uint8_t readiness;   /* A vm_static_readiness. */
    /* For an instance field: from the start of the object, header included, or of the unboxed struct. */
    uint32_t offset;
    uint32_t thread_static_index; /* 0 until vm/threads/thread.h first needs one. */
    vm_class *type;               /* Lazy: use vm_field_type. */
    void *address;                /* Lazy: use vm_field_static_address. */
};

/* The fields that a loaded class itself declares, static ones too, in metadata order. */
uint32_t vm_class_field_count(const vm_class *class);
vm_field *vm_class_field_at(const vm_class *class, uint32_t index);
/* The same, followed by those that patches added, which have no part in its layout. */
uint32_t vm_class_all_field_count(const vm_class *class);
vm_field *vm_class_any_field_at(vm_class *class, uint32_t index, base_error *error);
/* Loads the class, and searches its ancestors too. Fails with BASE_ERROR_MISSING_FIELD. */
vm_field *vm_class_find_field(vm_class *class, const char *name, base_error *error);

/* The field's type, loaded. */
vm_class *vm_field_type(vm_field *field, base_error *error);

/* Where a VM_FIELD_STATIC or VM_FIELD_DATA is, for good. Does not run the static constructor. */
void *vm_field_static_address(vm_field *field, base_error *error);

#endif
