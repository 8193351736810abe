#include "gc/cycle/queue.h"

#include "base/memory.h"
#include "gc/cycle/event.h"

#include <string.h>

enum {
    KEPT_PACKETS = 32,
    FEWEST_TO_SHARE = 4,
};

uint32_t gc_marking;
uint8_t gc_old_colour = GC_OLD_A;

static base_mutex lock = BASE_MUTEX_INIT;
static gc_packet *published, *spares;
static size_t spare_count, busy_markers;
static gc_access access;
static bool has_overflowed;

bool gc_queue_reopen(void)
{
    uint32_t marking = BASE_FETCH_AND(&gc_marking, ~(uint32_t)GC_ENDING);
    return marking && !(marking & GC_SETTLED);
}

/* Under the lock. */
static void put(gc_packet *packet)
{
    if (!packet) return;
    if (packet->count && BASE_LOAD_RELAXED(&gc_marking) & GC_ENDING) gc_queue_reopen();
    gc_packet **list = packet->count ? &published : &spares;
    spare_count += !packet->count;
    packet->next = *list;
    BASE_STORE_RELAXED(list, packet);
}

static gc_packet *take_spare(void)
{
    gc_packet *packet = spares;
    if (!packet) return NULL;
    spares = packet->next;
    spare_count--;
    return packet;
}

gc_packet *gc_queue_exchange(gc_packet *packet)
{
    int saved_errno = base_thread_get_errno();
    base_mutex_lock_briefly(&lock);
    put(packet);
    gc_packet *empty = take_spare();
    base_mutex_unlock(&lock);
    if (!empty && (empty = base_reallocate(NULL, sizeof *empty))) empty->count = 0;
    if (!empty) (void)BASE_EXCHANGE(&has_overflowed, true);
    base_thread_set_errno(saved_errno);
    return empty;
}

void gc_queue_publish(gc_packet **packet)
{
    if (!*packet) return;
    base_mutex_lock_briefly(&lock);
    put(*packet);
    base_mutex_unlock(&lock);
    *packet = NULL;
}

void gc_queue_set_access(gc_access next)
{
    base_mutex_lock_briefly(&lock);
    BASE_STORE_RELAXED(&access, next);
    base_mutex_unlock(&lock);
}

bool gc_queue_try_to_reserve(void)
{
    base_mutex_lock_briefly(&lock);
    bool is_idle = !published && !busy_markers;
    if (is_idle) BASE_STORE_RELAXED(&access, GC_ACCESS_CONDUCTOR);
    base_mutex_unlock(&lock);
    return is_idle;
}

gc_packet *gc_queue_take(gc_access taker)
{
    if (BASE_LOAD_RELAXED(&access) != taker || !BASE_LOAD_RELAXED(&published)) return NULL;
    base_mutex_lock_briefly(&lock);
    gc_packet *packet = access == taker ? published : NULL;
    if (packet) {
        BASE_STORE_RELAXED(&published, packet->next);
        busy_markers++;
    }
    base_mutex_unlock(&lock);
    return packet;
}

/* The older entries are nearer the roots, so they lead to more. */
static void share_older_half(gc_packet *packet)
{
    gc_packet *half = take_spare();
    if (!half) return;
    half->count = packet->count / 2;
    packet->count -= half->count;
    memcpy(half->entries, packet->entries, half->count * sizeof(gc_entry));
    memmove(packet->entries, packet->entries + half->count, packet->count * sizeof(gc_entry));
    put(half);
}

void gc_queue_give_back(gc_packet *packet)
{
    base_mutex_lock_briefly(&lock);
    if (!published && packet && packet->count >= FEWEST_TO_SHARE) share_older_half(packet);
    put(packet);
    busy_markers--;
    bool has_work_to_spare = published && published->next && access == GC_ACCESS_ANYONE;
    base_mutex_unlock(&lock);
    if (has_work_to_spare) gc_event_announce(&gc_progress);
}

bool gc_queue_take_overflow(void)
{
    return BASE_LOAD_RELAXED(&has_overflowed) && BASE_EXCHANGE(&has_overflowed, false);
}

bool gc_queue_try_to_end(void)
{
    base_mutex_lock_briefly(&lock);
    bool is_idle = !published && !busy_markers;
    if (is_idle) BASE_FETCH_OR(&gc_marking, GC_ENDING);
    base_mutex_unlock(&lock);
    return is_idle;
}

bool gc_queue_try_to_settle(uint32_t verdict)
{
    if (BASE_LOAD_ORDERED(&has_overflowed)) gc_queue_reopen();
    uint32_t marking = BASE_LOAD_ORDERED(&gc_marking);
    return marking & GC_ENDING &&
           BASE_COMPARE_EXCHANGE(&gc_marking, &marking, (marking ^ GC_ENDING) | verdict);
}

void gc_queue_trim(void)
{
    gc_packet *unwanted = NULL;
    base_mutex_lock_briefly(&lock);
    while (spare_count > KEPT_PACKETS) {
        gc_packet *packet = take_spare();
        packet->next = unwanted;
        unwanted = packet;
    }
    base_mutex_unlock(&lock);
    for (gc_packet *next; unwanted; unwanted = next) {
        next = unwanted->next;
        base_free(unwanted);
    }
}
