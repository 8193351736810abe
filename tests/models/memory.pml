/* Memory with store buffers. A processor sees its own stores at once, and the others see them later. A store
 * may overtake an earlier one to another place, unless it releases. A lock, or an atomic read-modify-write,
 * waits until the buffer is empty.
 *
 * The including model defines PLACES and PROCESSORS, and gives each process a number, `me`. Place 0 is none. */

#define RELAXED false
#define RELEASE true

byte memory[PLACES];

/* Each processor's older and newer pending store. */
byte older_place[PROCESSORS], older_value[PROCESSORS];
byte newer_place[PROCESSORS], newer_value[PROCESSORS];
bool newer_may_overtake[PROCESSORS];

#define IS_DRAINED(processor) (older_place[processor] == 0)
#define LOAD(place) \
    (newer_place[me] == (place) -> newer_value[me] : (older_place[me] == (place) -> older_value[me] : memory[place]))

inline store(place, value, releases) {
    d_step {
        newer_place[me] == 0;
        if
        :: IS_DRAINED(me) -> older_place[me] = place; older_value[me] = value
        :: else ->
            newer_place[me] = place; newer_value[me] = value;
            newer_may_overtake[me] = !(releases) && older_place[me] != place
        fi
    }
}

inline forget_newer(processor) {
    newer_place[processor] = 0; newer_value[processor] = 0; newer_may_overtake[processor] = false
}

proctype buffer(byte processor) {
end:
    do
    :: d_step {
        !IS_DRAINED(processor);
        memory[older_place[processor]] = older_value[processor];
        older_place[processor] = newer_place[processor]; older_value[processor] = newer_value[processor];
        forget_newer(processor)
    }
    :: d_step {
        newer_may_overtake[processor];
        memory[newer_place[processor]] = newer_value[processor];
        forget_newer(processor)
    }
    od
}
