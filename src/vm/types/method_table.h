/* The bits of vm_class.table_flags, as CoreLib's MethodTable tests them. contract.c checks them at start. */
#ifndef GRAFT_VM_TYPES_METHOD_TABLE_H
#define GRAFT_VM_TYPES_METHOD_TABLE_H

#define VM_TABLE_HAS_ELEMENT_SIZE 0x80000000U

enum {
    VM_TABLE_HAS_GENERIC_VARIABLES = 0x20000000,
    VM_TABLE_HAS_REFERENCES = 0x01000000,
    VM_TABLE_HAS_FINALIZER = 0x00100000,

    /* Exactly one of these. */
    VM_TABLE_CLASS = 0x00000,
    VM_TABLE_STRUCT = 0x40000,
    VM_TABLE_NULLABLE = 0x50000,
    VM_TABLE_ENUM = 0x60000,
    VM_TABLE_PRIMITIVE = 0x70000,
    VM_TABLE_ARRAY = 0x80000,
    VM_TABLE_VECTOR = 0xA0000,
    VM_TABLE_INTERFACE = 0xC0000,

    /* Only where there is no element size. */
    VM_TABLE_BYREF_LIKE = 0x1000,
    VM_TABLE_HAS_DEFAULT_CONSTRUCTOR = 0x200,
    VM_TABLE_INSTANCE = 0x10,
    VM_TABLE_DEFINITION = 0x30,
};

#endif
