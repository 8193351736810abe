/* Monitors and identity hashes, which share an object's monitor word:
 *
 *     63 ........ 56  | 55 ..... 30 | 29 ...... 8 | 7 ........ 2 | 1 | 0
 *     the collector's | hash, or 0  | owner's id  | extra depth  | 0 | the collector's     thin
 *     the collector's | hash, or 0  | index of the monitor       | 1 | the collector's     inflated
 *
 * A lock inflates when a thread must block on it, and stays so until its object dies. The objects passed in
 * are not NULL. */
#ifndef GRAFT_VM_THREADS_MONITOR_H
#define GRAFT_VM_THREADS_MONITOR_H

#include "vm/objects/object.h"

/* These two are leaves. If the first returns false, call vm_monitor_enter. */
bool vm_monitor_enter_quickly(obj_object *object);
bool vm_monitor_is_entered(obj_object *object);

/* The values are those of Monitor.LeaveHelperAction. */
typedef enum vm_monitor_outcome {
    VM_MONITOR_LEFT = 0,
    VM_MONITOR_MUST_WAKE = 1,
    VM_MONITOR_NOT_OWNED = 4,
} vm_monitor_outcome;

/* The first is a leaf. The second does what that leaves: it wakes a contender, or throws. */
vm_monitor_outcome vm_monitor_exit_quickly(obj_object *object);
bool vm_monitor_finish_exit(obj_object *object, vm_monitor_outcome outcome);

/* Waits for up to so many milliseconds, or for ever if -1. False if it timed out, and if it threw. */
bool vm_monitor_enter(obj_object *object, int32_t milliseconds);

/* These throw SynchronizationLockException if the caller is not the owner. */
bool vm_monitor_exit(obj_object *object);
bool vm_monitor_pulse(obj_object *object, bool all);
/* False if it timed out, and if it threw. */
bool vm_monitor_wait(obj_object *object, int32_t milliseconds);

/* How often a thread has had to block to enter. */
uint64_t vm_monitor_contention_count(void);

/* RuntimeHelpers.GetHashCode: positive, and the same for the object's life. It never fails. */
int32_t obj_identity_hash(obj_object *object);

/* 0 if the object has not been given one yet. */
int32_t obj_identity_hash_if_any(const obj_object *object);

#endif
