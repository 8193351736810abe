#include "vm/types/initializer.h"

#include "vm/exceptions/abort.h"
#include "vm/exceptions/exception.h"
#include "vm/objects/invoke.h"
#include "vm/objects/object.h"
#include "vm/threads/identity.h"
#include "vm/types/construction.h"

#include <string.h>

/* A thread that is running, or waiting for, a class's static constructor. It lives on that thread's stack. */
typedef struct claim {
    struct claim *next;
    vm_class *class;
    vm_thread *thread;
} claim;

enum {
    POLL_MILLISECONDS = 10
};

typedef enum outcome {
    OUTCOME_PROCEED, /* It has finished, or waiting for it would never end. */
    OUTCOME_FAILED,
    OUTCOME_CLAIMED,
} outcome;

/* Guards both lists, and every class's initializer_failure. */
static base_mutex lock = BASE_MUTEX_INIT;
static base_condition finished = BASE_CONDITION_INIT;
static claim *running, *waiting;

static void add_claim(claim **list, claim *item)
{
    item->next = *list;
    *list = item;
}

static void remove_claim(claim **list, const claim *item)
{
    while (*list != item)
        list = &(*list)->next;
    *list = item->next;
}

static vm_thread *thread_running(const vm_class *class)
{
    for (const claim *item = running; item; item = item->next)
        if (item->class == class) return item->thread;
    return NULL;
}

static vm_class *class_awaited(const vm_thread *thread)
{
    for (const claim *item = waiting; item; item = item->next)
        if (item->thread == thread) return item->class;
    return NULL;
}

/* No thread waits when this holds, so the waits never form a cycle and the walk ends. */
static bool would_deadlock(const vm_class *class, const vm_thread *self)
{
    for (const vm_thread *thread = thread_running(class); thread;
         thread = thread_running(class_awaited(thread)))
        if (thread == self) return true;
    return false;
}

static outcome claim_or_wait(claim *mine)
{
    for (vm_class *class = mine->class;;) {
        if (class->initializer_failure && !class->initialized) return OUTCOME_FAILED;
        if (class->initialized || would_deadlock(class, mine->thread)) return OUTCOME_PROCEED;
        if (!thread_running(class)) break;
        add_claim(&waiting, mine);
        base_condition_wait(&finished, &lock);
        remove_claim(&waiting, mine);
    }
    add_claim(&running, mine);
    return OUTCOME_CLAIMED;
}

/* Turns the pending exception into the one that the class will throw from now on. A stack overflow or an
 * abort says nothing about the class, so that stays pending, and the constructor is tried again at the next
 * use. */
static obj_object *make_failure(vm_class *class)
{
    static vm_corelib_name create =
        VM_CORELIB_OVERLOAD("System.TypeInitializationException", ".ctor", 2, "String");
    if (vm_exception_is_stack_overflow(vm_thread_current()->exception) || vm_abort_current()) return NULL;
    obj_object *inner = vm_exception_take();
    base_text text = {0};
    base_text_printf(&text, "%s%s%s", class->name_space, *class->name_space ? "." : "", class->name);
    obj_string *name = obj_string_from_utf8(base_text_string(&text));
    base_text_free(&text);
    vm_method *constructor = name ? vm_corelib_method(&create) : NULL;
    obj_object *failure =
        constructor ? vm_construct(constructor, (vm_slot[]){{.pointer = name}, {.object = inner}}, 2) : NULL;
    if (!failure) {
        vm_exception_take();
        failure = inner;
    }
    if (vm_context_keep(class->context, failure)) return failure;
    vm_throw(failure);
    return NULL;
}

/* The static constructor of a class in a patched assembly knows the fields that it has now. */
static bool test_patched_class(vm_class *class, bool *is_needed, base_error *error)
{
    *is_needed = vm_class_find_method(class, ".cctor", 0, error) != NULL;
    if (!*is_needed && error->kind != BASE_ERROR_MISSING_METHOD) return false;
    for (uint32_t i = 0; i < vm_class_all_field_count(class); i++) {
        vm_field *field = vm_class_any_field_at(class, i, error);
        if (!field) return false;
        BASE_STORE_RELEASE(&field->readiness,
                           *is_needed && !vm_field_is_removed(field) ? VM_STATIC_READY : VM_STATIC_MISSED);
    }
    return true;
}

static bool run_constructor(vm_class *class)
{
    if (!(class->layout_flags & VM_LAYOUT_HAS_INITIALIZER)) return true;
    base_error error;
    bool is_needed = true;
    if (meta_is_patched(class->module->image) && !test_patched_class(class, &is_needed, &error))
        return vm_throw_error(&error);
    if (!is_needed) return true;
    vm_method *constructor = vm_class_find_method(class, ".cctor", 0, &error);
    return constructor ? vm_invoke(constructor, NULL, 0, NULL) : vm_throw_error(&error);
}

bool vm_class_initialize_slow(vm_class *class)
{
    BASE_ASSERT(vm_class_is_built(class));
    claim mine = {.class = class, .thread = vm_thread_current()};
    if (mine.thread->forbids_managed_code)
        return vm_throw_new("System.InvalidOperationException",
                            "The compiler's thread runs no static constructor");
    /* Before the class is claimed, or the module's initializer would find its statics empty. */
    if (class->token != META_GLOBAL_TYPE_TOKEN && !vm_assembly_initialize(class->module->assembly))
        return false;
    base_mutex_lock(&lock);
    outcome next = claim_or_wait(&mine);
    base_mutex_unlock(&lock);
    if (next == OUTCOME_PROCEED) return true;
    if (next == OUTCOME_FAILED) return vm_throw(class->initializer_failure);

    bool succeeded = run_constructor(class);
    obj_object *failure = succeeded ? NULL : make_failure(class);

    base_mutex_lock(&lock);
    class->initializer_failure = failure;
    BASE_STORE_RELEASE(&class->initialized, succeeded);
    remove_claim(&running, &mine);
    if (waiting) base_condition_broadcast(&finished);
    base_mutex_unlock(&lock);
    return failure ? vm_throw(failure) : succeeded;
}

bool vm_field_initialize(const vm_field *field)
{
    return vm_assembly_initialize(field->module->assembly) && vm_class_initialize(field->owner) &&
           (!(field->attributes & META_FIELD_STATIC) || vm_static_await(field));
}

bool vm_assembly_initialize(vm_assembly *assembly)
{
    base_error error;
    if (assembly->is_dynamic || vm_assembly_class_count(assembly) == 0) return true;
    vm_class *module_class = vm_assembly_class_at(assembly, 0, &error);
    if (!module_class || !vm_class_load(module_class, &error)) return vm_throw_error(&error);
    return vm_class_initialize(module_class);
}

/* ---- Patches ---- */

/* The patching thread claims this as it would a class, so that waits for it are checked for deadlock too. */
static vm_class gate;
static claim gate_claim;
static vm_static_filler *filler; /* NULL unless statics are held. */

void vm_statics_hold(vm_static_filler *given)
{
    base_mutex_lock(&lock);
    gate_claim = (claim){.class = &gate, .thread = vm_thread_current()};
    add_claim(&running, &gate_claim);
    BASE_STORE_RELEASE(&filler, given);
    base_mutex_unlock(&lock);
}

void vm_statics_release(void)
{
    base_mutex_lock(&lock);
    BASE_STORE_RELEASE(&filler, NULL);
    remove_claim(&running, &gate_claim);
    if (waiting) base_condition_broadcast(&finished);
    base_mutex_unlock(&lock);
}

void vm_static_set_readiness(vm_field *field, vm_static_readiness readiness)
{
    base_mutex_lock(&lock);
    BASE_STORE_RELEASE(&field->readiness, readiness);
    if (waiting) base_condition_broadcast(&finished);
    base_mutex_unlock(&lock);
}

bool vm_static_must_be_awaited(const vm_field *field)
{
    bool are_held = BASE_LOAD_ACQUIRE(&filler) != NULL; /* First: once it is false, the readiness is final. */
    uint8_t readiness = BASE_LOAD_ACQUIRE(&field->readiness);
    return readiness == VM_STATIC_MISSED ? are_held : readiness != VM_STATIC_READY;
}

/* An edited initializer may be waiting for a lock that this thread holds. The old value then has to do. */
static bool is_worth_waiting_for(const vm_field *field)
{
    return field->readiness == VM_STATIC_MISSED ||
           (field->readiness == VM_STATIC_HELD &&
            !BASE_LOAD_RELAXED(&gate_claim.thread->identity->waiter.is_waiting));
}

bool vm_static_await(const vm_field *field)
{
    if (!vm_static_must_be_awaited(field)) return true;
    claim mine = {.class = &gate, .thread = vm_thread_current()};
    base_mutex_lock(&lock);
    while (filler && is_worth_waiting_for(field) && !would_deadlock(&gate, mine.thread)) {
        add_claim(&waiting, &mine);
        base_condition_wait_until(&finished, &lock, vm_wait_deadline(POLL_MILLISECONDS));
        remove_claim(&waiting, &mine);
    }
    vm_static_filler *own = gate_claim.thread == mine.thread ? filler : NULL;
    base_mutex_unlock(&lock);
    if (own) own->fill(own, field->owner);
    if (BASE_LOAD_ACQUIRE(&field->readiness) != VM_STATIC_FAILED) return true;
    obj_object *failure = BASE_LOAD_ACQUIRE(&field->owner->initializer_failure);
    return failure ? vm_throw(failure) : vm_throw_fault(VM_FAULT_STACK_OVERFLOW);
}

void vm_class_fail_statics(vm_class *class)
{
    obj_object *failure = make_failure(class);
    base_mutex_lock(&lock);
    if (failure && class->initialized) BASE_STORE_RELEASE(&class->initializer_failure, failure);
    base_mutex_unlock(&lock);
}

bool vm_class_has_started(const vm_class *class)
{
    return class->initialized || class->initializer_failure || thread_running(class);
}

bool vm_class_is_starting_elsewhere(const vm_class *class)
{
    base_mutex_lock(&lock);
    const vm_thread *thread = thread_running(class);
    base_mutex_unlock(&lock);
    return thread && thread != vm_thread_current();
}

bool vm_class_forget_failure(vm_class *class)
{
    base_mutex_lock(&lock);
    bool has_failed = class->initializer_failure && !class->initialized;
    base_mutex_unlock(&lock);
    if (!has_failed) return false;
    for (uint32_t i = 0; i < vm_class_all_field_count(class); i++) {
        base_error error;
        const vm_field *field = vm_class_any_field_at(class, i, &error);
        void *address = field && field->kind == VM_FIELD_STATIC ? BASE_LOAD_ACQUIRE(&field->address) : NULL;
        if (address) memset(address, 0, field->type->size);
    }
    base_mutex_lock(&lock);
    class->initializer_failure = NULL;
    base_mutex_unlock(&lock);
    return true;
}
