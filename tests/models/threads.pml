/* Inside, outside, claiming and stopping the world, as thread.c has them: one of the program's threads, the
 * conductor, which scans it in each of CYCLES minor cycles, and a thread that stops the world once.
 *
 * It checks that nobody touches a thread's roots while it runs, that each handshake is answered once, that
 * skipping a parked thread loses nothing, and that nobody sleeps for ever. */

#define CYCLES 3

#define PLACE 1
#define ROOT 2 /* The age of what the thread holds. */
#define PLACES 3
#define THREAD 0
#define CONDUCTOR 1
#define STOPPER 2
#define PROCESSORS 3
#include "memory.pml"

#define INSIDE 0
#define OUTSIDE 1
#define PARKED 2
#define CLAIMED 3

/* Or else it is the number of the cycle that condemns it. */
#define OLD 0

bool is_locked, is_wanted, is_world_stopping;
byte unanswered, scan_cycle, first_scan, last_scan;
bool is_announced; /* claim_ended, since the thread took its ticket. */

#define CAN_MOVE (memory[PLACE] == OUTSIDE || memory[PLACE] == PARKED)

/* Only for the checks. */
byte users, cycle = 1;

#ifdef FAULT_RELAXED_LEAVING
#define LEAVING RELAXED
#else
#define LEAVING RELEASE
#endif

inline try_to_claim() {
    d_step {
        IS_DRAINED(me);
        has_claimed = CAN_MOVE;
#ifndef FAULT_STAY_PARKED
        if
        :: memory[PLACE] == OUTSIDE -> first_scan = 0; last_scan = 0
        :: else
        fi;
#endif
        memory[PLACE] = (has_claimed -> CLAIMED : memory[PLACE]);
        users = users + has_claimed; assert(users <= 1)
    }
}

inline announce() {
    d_step { IS_DRAINED(me); is_announced = true }
}

#ifdef FAULT_SKIP_AFTER_ONE_SCAN
#define NEEDS_SCAN (!last_scan)
#else
#define NEEDS_SCAN (last_scan != scan_cycle && last_scan <= first_scan)
#endif

inline try_job() {
    if
    :: is_wanted -> try_to_claim()
    :: else -> has_claimed = false
    fi;
    if
    :: has_claimed ->
        if
#ifdef FAULT_NO_SECOND_LOOK
        :: true ->
#else
        :: is_wanted ->
#endif
            if
            :: NEEDS_SCAN ->
                d_step {
                    memory[ROOT] = (memory[ROOT] == scan_cycle -> OLD : memory[ROOT]);
                    last_scan = scan_cycle; first_scan = (first_scan -> first_scan : scan_cycle)
                }
            :: else
            fi;
            is_wanted = false;
            d_step { IS_DRAINED(me); assert(unanswered == 1); unanswered-- }
        :: else
        fi;
        users--;
        store(PLACE, PARKED, RELEASE);
        announce()
    :: else
    fi
}

inline come_inside() {
    do
    ::  is_announced = false;
        atomic {
            IS_DRAINED(me);
            if
            :: CAN_MOVE -> memory[PLACE] = INSIDE; users++; assert(users == 1); break
            :: else
            fi
        };
        is_announced
    od;
    assert(LOAD(ROOT) == OLD || LOAD(ROOT) >= cycle)
}

inline go_outside() {
    users--;
    store(PLACE, OUTSIDE, LEAVING)
}

proctype thread() {
    byte me = THREAD;
    bool has_claimed;
    come_inside();
    do
    ::  /* It allocates: in the condemned colour until a cycle has asked it to change. */
        d_step { IS_DRAINED(me); older_place[me] = ROOT; older_value[me] = (scan_cycle == cycle -> cycle + 1 : cycle) }
    :: go_outside(); come_inside()
    :: go_outside(); break
    ::  is_wanted || is_world_stopping -> /* gc_poll */
        go_outside();
        try_job();
        do
        ::  is_announced = false;
            if
            :: is_world_stopping -> is_announced
            :: else -> break
            fi
        od;
        come_inside()
    od
}

/* It and the conductor sleep with a deadline, so here they simply wait until trying again is of use. */
proctype stopper() {
    byte me = STOPPER;
    bool has_claimed;
    d_step { !is_locked; is_locked = true };
    is_world_stopping = true;
    atomic { CAN_MOVE -> try_to_claim() };
    users--;
    store(PLACE, OUTSIDE, RELEASE);
    d_step { IS_DRAINED(me); is_world_stopping = false };
    is_locked = false;
#ifndef FAULT_NO_WAKING
    announce()
#endif
}

init {
    byte me = CONDUCTOR;
    bool has_claimed;
    atomic {
        memory[PLACE] = OUTSIDE;
        run thread(); run stopper(); run buffer(THREAD); run buffer(CONDUCTOR); run buffer(STOPPER)
    };
    do
    :: cycle <= CYCLES ->
        d_step { !is_locked; scan_cycle = cycle; unanswered = 1; is_wanted = true };
        do
        :: d_step { unanswered && CAN_MOVE && !is_locked; is_locked = true };
            try_job();
            d_step { IS_DRAINED(me); is_locked = false; has_claimed = false }
        :: !unanswered -> break
        od;
        atomic { assert(memory[ROOT] != cycle); cycle++ }
    :: else -> break
    od
}
