/* The module that is being compiled.
 *
 * Running out of memory jumps to the on_failure of the module's arena, and ends the compilation. A failure
 * that concerns one method calls aot_refuse, and that method is left to the interpreter. */
#ifndef GRAFT_AOT_MODULE_H
#define GRAFT_AOT_MODULE_H

#include "aot/aot.h"
#include "aot/compiler.h"
#include "base/output.h"
#include "base/table.h"
#include "module/abi.h"
#include "module/facts.h"

typedef struct aot_body aot_body;
typedef BASE_VECTOR(uint32_t) aot_numbers;

/* The C type of a value: its ir_type, and for a struct how many words it has. */
typedef struct aot_type {
    ir_type kind;
    uint32_t words;
} aot_type;

/* Unique for each list of C types. */
typedef struct aot_signature {
    const char *name; /* Such as "i_wws3": the result's letter, and then the parameters'. */
    aot_type result;
    aot_type *parameters;
    uint32_t count;
    uint32_t index;
    bool is_entered;    /* Some body has it, so it needs a thunk from the interpreter. */
    bool is_relayed;    /* Cold code makes such a call. */
    bool has_code_cell; /* See MODULE_SYMBOL_CODE. */
} aot_signature;

/* In bytes, of the arrays of a module_body_record. */
typedef struct aot_array_sizes {
    uint32_t sites, inlined, clauses;
} aot_array_sizes;

struct aot_body {
    vm_method *method; /* Over placeholders. */
    const char *name;  /* See module_print_body_name. */
    const char *identifier;
    aot_signature *signature;
    bool is_queued;
    bool is_borrowed; /* It is not for this module, and is read only to learn what it reaches. */
    bool is_listed;
    bool was_inlined;
    bool is_cold; /* It is written and compiled for a short build, and not for speed. */
    aot_file_kind kind;
    bool is_slow_when_stale;
    /* How many calls away from a loop it is, counting down to 0 for far or never. */
    uint8_t heat;
    BASE_VECTOR(aot_body *) usual_callees;

    const char *code; /* Its C, once written. */
    uint64_t group;   /* Bodies of different groups never share a file. */
    uint32_t cell_count;
    uint32_t filter_count;
    module_body_record record;
    aot_array_sizes array_sizes;
    const char *unit_name;
    uint32_t index; /* Among the module's, once they are sorted. */
    /* What its code needs declared. */
    BASE_VECTOR(aot_body *) callees;
    BASE_VECTOR(aot_signature *) signatures;
    aot_numbers struct_sizes;
};

/* Part of the tables, in which equal runs of bytes are stored once. */
typedef struct aot_words {
    aot_numbers all;
    base_table runs;
} aot_words;

typedef struct aot_file {
    const char *name;
    const char *text;
    aot_file_kind kind;
} aot_file;

typedef struct aot_module {
    const aot_options *options;
    const base_target *target;
    const char *name;
    /* Of its C names. That is its name if it may be linked with others into one program. Otherwise it is the
     * same for all modules, so that they can share objects. */
    const char *prefix;
    base_arena arena;
    base_arena scratch; /* For one method at a time. */
    base_text text;     /* Likewise. */
    jmp_buf *on_refusal;
    base_error refusal;

    /* reach.c */
    base_map body_of;   /* From a method. */
    base_map families;  /* From a class or interface. */
    base_map allocated; /* A set of classes. */
    BASE_VECTOR(aot_body *) queue;
    BASE_VECTOR(aot_body *) listed;
    size_t instances_left;
    const aot_body *caller; /* Whose code is being searched, or NULL. */

    /* profile/counts.c */
    base_map given_profiles; /* From the hash of a body's name. */
    base_map profile_of;     /* From a method. */

    /* profile/serialized.c */
    base_map serialized; /* A set of classes. */

    /* signature.c */
    base_table signature_table;
    BASE_VECTOR(aot_signature *) signatures;

    /* tables.c */
    aot_words words;
    aot_words checks; /* See module_header. */
    BASE_VECTOR(vm_assembly *) assemblies;
    BASE_VECTOR(module_assembly_record) assembly_records;
    BASE_VECTOR(module_symbol_record) symbols;
    base_table symbol_table;
    base_map symbol_of; /* From a class, method or field. */

    /* assumptions.c */
    BASE_VECTOR(module_fact_record) facts;
    base_table fact_table;

    /* lines.c */
    base_map lines_of; /* From a method's definition. */

    /* units.c */
    BASE_VECTOR(aot_body *) bodies;
    BASE_VECTOR(module_unit_record) units;
    BASE_VECTOR(aot_file) files;

    /* build.c */
    base_output_turn turns[2]; /* At the folders of the sources and of the objects. */
} aot_module;

/* ---- aot.c ---- */

_Noreturn void aot_refuse(aot_module *module, const char *format, ...) BASE_PRINTF(2, 3);
/* Refuses the method, with the error in module->refusal, unless `succeeded`. */
void aot_require(aot_module *module, bool succeeded);
/* For a call that fails only when out of memory. */
void aot_must(aot_module *module, bool succeeded);
/* Copies module->text into an arena, and empties it. */
const char *aot_take_text(aot_module *module, base_arena *arena);

/* ---- reach.c: what to compile. ---- */

BASE_INLINE bool aot_is_excerpt(const aot_module *module)
{
    return module->options->longest_excerpt;
}

void aot_queue_roots(aot_module *module, aot_report *report);
/* Queues what the function reaches, unless that is too rare to be worth compiling. */
void aot_queue_reached(aot_module *module, const ir_function *function);
/* Queues the listed methods that were kept back in case every caller would inline them. */
void aot_queue_rest_of_list(aot_module *module);
/* The body in this module that a direct call of the method goes to, or NULL. */
aot_body *aot_direct_callee(aot_module *module, vm_method *method);
bool aot_is_given(const aot_module *module, const vm_assembly *assembly);

/* Queues a method that something will call where no code shows it. */
void aot_queue_unseen(aot_module *module, vm_method *method);
/* Fills in the classes under one of the assemblies' own types, and counts them. 0 if there are more. With a
 * `maker`, the type may be anyone's, and they are those that this assembly gives out as it. */
uint32_t aot_few_classes_under(aot_module *module, vm_class *declared, const vm_assembly *maker,
                               vm_class **classes, uint32_t most);

/* ---- effort.c ---- */

/* Whether it is expected never to run. */
bool aot_block_is_cold(const ir_block *block);
/* Each tells a body that is cold as a whole. */
bool aot_only_initializes(const ir_function *imported);
bool aot_only_throws(const ir_function *optimized);
/* Of a body that is not cold. The C compiler's costly passes can improve one that works on floats or vectors,
 * calls itself, or is mostly loops that seldom call. Other code waits for its loads and calls however it is
 * compiled.
 */
aot_file_kind aot_kind_of_code(const ir_function *optimized);
/* Whether its stale copy, which inlines none of the app's code, would lose to the interpreter, which does. */
bool aot_is_slow_when_stale(base_arena *arena, const ir_function *imported);

/* ---- listed.c ---- */

/* Reads what module_print_body_name wrote. NULL if there is no such method. */
vm_method *aot_find_listed(base_arena *arena, const char *name);
/* The same for module_print_class_name. Each argument that it leaves open, as "_" or "?", is a placeholder.
 */
vm_class *aot_find_class(base_arena *arena, const char *name);

/* ---- signature.c ---- */

aot_type aot_type_of_value(const ir_value *value);
aot_type aot_type_of_class(const vm_class *class);
const char *aot_type_name(base_arena *arena, aot_type type);
aot_signature *aot_signature_of(aot_module *module, aot_type result, const aot_type *parameters,
                                uint32_t count);
/* NULL if one of its types cannot be loaded. */
aot_signature *aot_signature_of_method(aot_module *module, vm_method *method);
/* "RESULT name(module_frame *caller, TYPE v0, ..., module_word method)" */
void aot_print_head(aot_module *module, base_text *text, const aot_signature *signature, const char *name);
/* "v0, v1, " */
void aot_print_parameters(base_text *text, const aot_signature *signature);
/* The function that leaves native code, and where they are needed the one that enters and the relay. */
void aot_print_thunks(aot_module *module, base_text *text, const aot_signature *signature);

/* ---- tables.c. Each returns an offset or an index that is the same for equal arguments. ---- */

void aot_start_tables(aot_module *module);
uint32_t aot_add_bytes(aot_module *module, const void *bytes, size_t size);
uint32_t aot_add_string(aot_module *module, const char *string);
uint32_t aot_add_list(aot_module *module, const uint32_t *items, uint32_t count);
/* Two of those, among the checks. */
uint32_t aot_add_check_bytes(aot_module *module, const void *bytes, size_t size);
uint32_t aot_add_check_list(aot_module *module, const uint32_t *items, uint32_t count);
uint16_t aot_assembly_index(aot_module *module, vm_assembly *assembly);
uint32_t aot_add_symbol(aot_module *module, module_symbol_record record);
uint32_t aot_class_symbol(aot_module *module, vm_class *class);
uint32_t aot_method_symbol(aot_module *module, vm_method *method);
uint32_t aot_field_symbol(aot_module *module, const vm_field *field);
/* A symbol whose only field is its subject. */
uint32_t aot_derived_symbol(aot_module *module, module_symbol_kind kind, uint32_t subject);
uint32_t aot_code_symbol(aot_module *module, vm_method *method, aot_signature *signature);
uint32_t aot_value_symbol(aot_module *module, const ir_value *value);
/* Makes the assembly_records, once no more can be mentioned. */
void aot_describe_assemblies(aot_module *module);
/* Completes module->words. */
void aot_finish_tables(aot_module *module);

/* ---- assumptions.c ---- */

/* Whether it can go on running once it is stale. */
bool aot_has_guards(const ir_function *function);
/* Fills the record's hash, facts and assemblies. */
void aot_record_assumptions(aot_module *module, aot_body *body, const ir_function *function);

/* ---- body.c ---- */

/* Without a function, the body passes every call on to the interpreter. */
void aot_write_body(aot_module *module, aot_body *body, ir_function *function);

/* ---- lines.c ---- */

/* A file's text, after a directive that names it without its folder. */
const char *aot_start_lines(aot_module *module, const char *name, const char *text);
/* After a body's code, so that what follows is not taken for more of its source. */
void aot_end_lines(aot_module *module, const char *code);
/* Each passes over the #line directives of some C. */
size_t aot_size_without_lines(const char *text);
void aot_fingerprint_without_lines(base_fingerprint *whole, const char *text);

/* ---- units.c ---- */

/* The header that all generated files include, which the build makes of the module ABI. */
extern const char aot_prelude[];

/* Sorts the bodies into module->files. */
void aot_write_files(aot_module *module);
/* The files of an excerpt that has been cut, which has no code of its own. */
void aot_write_cut_files(aot_module *module);

/* ---- build.c ---- */

/* An output that cannot be written is better found before the work than after it. */
bool aot_check_outputs(aot_module *module, base_error *error);
bool aot_build(aot_module *module, aot_report *report, base_error *error);

#endif
