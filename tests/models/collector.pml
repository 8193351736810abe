/* The collector's cycle, as src/gc has it: two of the program's threads, a marker and the conductor.
 *
 * Each object has one field and a card of its own. ROOT is a root block. Each of CYCLES cycles is minor or
 * major, and meanwhile the threads do any ACTIONS actions between them. STRAYS adds words that only look like
 * references. HANDLES, which is TRACKING or DEPENDENT, has them use such a handle and a weak one instead, to an
 * object that may have a finalizer. */

#ifndef CYCLES
#define CYCLES 1
#endif

#define ROOT 1
#define KEY 2   /* With HANDLES: finalizable, and the dependent handle's target. */
#define VALUE 3 /* With HANDLES: that handle's dependent. */
#define OBJECTS 3
#define BIT(object) (1 << (object))
#define CARD_ENTRY(object) (8 << (object))

#define FIELD(object) (object)
#define COLOUR(object) (OBJECTS + (object))
#define AGE(object) (2 * OBJECTS + (object))
#define CARD(object) (3 * OBJECTS + (object))
#define PLACES 13

#define THREADS 2
#define MARKER 2
#define CONDUCTOR 3
#define PROCESSORS 4
#include "memory.pml"

/* heap.h and queue.h */
#define FREE 0
#define YOUNG_A 1
#define YOUNG 3
#define OLD_A 4
#define OLD 12
#define CONDEMNED 15
#define ENDING 16
#define WEAK_SETTLED 32
#define SETTLED 64
#define READS_SHADE 128

byte marking, old_colour = OLD_A;
byte shaded[PROCESSORS], published; /* Sets of entries. */
bool is_open, is_reserved, is_marker_busy;

bool mode_is_shading, mode_scans;
byte mode_young = YOUNG_A;
bool is_wanted[THREADS], is_shading[THREADS];
byte young[THREADS] = YOUNG_A;
byte held[THREADS]; /* A thread's stack. */

#define WEAK 0
#define TRACKING 1
#define DEPENDENT 2
byte target[3];
bool is_dependent_waiting, is_finalizable, is_found_dead;

/* Only for the checks. */
byte actions = ACTIONS;
bool is_acting[THREADS], has_weak_given_null;

#define IS_CONDEMNED(object, state) ((object) && (LOAD(COLOUR(object)) & (state) & CONDEMNED))
#define IS_VERDICT_IN(handle) ((state & SETTLED) || ((state & WEAK_SETTLED) && handle == WEAK))
#define IS_AT_REST(thread) (!is_acting[thread] && IS_DRAINED(thread))

/* ---- mark.c and queue.c ---- */

inline reopen() {
    d_step { IS_DRAINED(me); must_paint = marking && !(marking & SETTLED); marking = marking & ~ENDING }
}

inline paint(object) {
    atomic { store(COLOUR(object), old_colour, RELEASE); shaded[me] = shaded[me] | BIT(object) }
}

/* gc_shade. It leaves its result in is_young. */
inline shade(object) {
    state = marking;
    if
    :: atomic { !IS_CONDEMNED(object, state) -> is_young = (LOAD(COLOUR(object)) & YOUNG) != 0; state = 0 }
    :: atomic { IS_CONDEMNED(object, state) && !(state & (ENDING | SETTLED)) -> state = 0 }; paint(object)
    :: atomic { IS_CONDEMNED(object, state) && (state & (ENDING | SETTLED)) -> state = 0 };
#ifdef FAULT_PAINT_BEFORE_REOPENING
        paint(object); reopen(); must_paint = false
#else
        reopen();
        if
        :: atomic { must_paint -> must_paint = false; paint(object) }
        :: else
        fi
#endif
    fi
}

/* Part of a step that has taken the queue's lock. */
inline put() {
#ifndef FAULT_PUBLISH_WITHOUT_REOPENING
    marking = (shaded[me] -> marking & ~ENDING : marking);
#endif
    published = published | shaded[me];
    shaded[me] = 0
}

inline publish() {
    atomic { IS_DRAINED(me); put() }
}

#define TAKE(entry, number, card) \
    atomic { is_open && (published & (entry)) -> \
        published = published & ~(entry); object = number; is_card = card; is_marker_busy = true }

proctype marker() {
    byte me = MARKER, object, child, state;
    bool is_card, must_paint, is_young;
end:
    do
    ::  if
        :: TAKE(BIT(1), 1, false)
        :: TAKE(BIT(2), 2, false)
        :: TAKE(BIT(3), 3, false)
        :: TAKE(CARD_ENTRY(1), 1, true)
        :: TAKE(CARD_ENTRY(2), 2, true)
        :: TAKE(CARD_ENTRY(3), 3, true)
        fi;
#ifdef HANDLES
        if
        :: !is_card && is_reserved && is_dependent_waiting && target[DEPENDENT] == object ->
            is_dependent_waiting = false; shade(VALUE)
        :: else
        fi;
#endif
#ifndef FAULT_NO_AGE
        if
        :: atomic { !is_card && !LOAD(AGE(object)) -> store(AGE(object), 1, RELAXED) }
        :: else
        fi;
#endif
        child = (!is_card || (LOAD(COLOUR(object)) & OLD) -> LOAD(FIELD(object)) : 0);
        if
        :: IS_CONDEMNED(child, marking) ->
            atomic { store(COLOUR(child), old_colour, RELAXED); shaded[me] = shaded[me] | BIT(child) }
        :: else
        fi;
        atomic { IS_DRAINED(me); put(); is_marker_busy = false; object = 0; child = 0; is_card = false }
    od
}

/* ---- The program's threads: barrier.c, handle.c and thread.c ---- */

inline begin_action() {
    actions--; is_acting[me] = true
}

inline end_action() {
    atomic {
        assert(!held[me] || memory[COLOUR(held[me])] != FREE);
        holder = 0; value = 0; state = 0; is_young = false; was_null = false; is_acting[me] = false
    }
}

inline write_field() {
    atomic {
        assert(memory[COLOUR(holder)] != FREE && (!value || memory[COLOUR(value)] != FREE));
        store(FIELD(holder), value, RELEASE)
    };
    if
    :: value && is_shading[me] -> shade(value)
    :: atomic { value && !is_shading[me] && LOAD(AGE(holder)) -> is_young = (LOAD(COLOUR(value)) & YOUNG) != 0 }
    :: else
    fi;
    atomic {
        if
        :: is_young && !LOAD(CARD(holder)) -> store(CARD(holder), 1, RELAXED)
        :: else
        fi;
        end_action()
    }
}

inline read_field(object) {
    atomic {
        actions && LOAD(FIELD(object)) && LOAD(FIELD(object)) != held[me];
        begin_action(); held[me] = LOAD(FIELD(object)); end_action()
    }
}

#define ALLOCATE(object) memory[COLOUR(object)] == FREE -> memory[COLOUR(object)] = young[me]; value = object

inline use_heap() {
    if
    :: read_field(ROOT)
    :: read_field(held[me])
    ::  atomic {
            actions -> begin_action();
            if
            :: holder = ROOT
            :: held[me] -> holder = held[me]
            :: LOAD(FIELD(ROOT)) -> holder = LOAD(FIELD(ROOT))
            fi;
            if
            :: held[me] && held[me] != holder -> value = held[me]
            :: value = 0
            :: ALLOCATE(2)
            :: ALLOCATE(3)
            fi
        };
        write_field()
    fi
}

/* gc_handle_get, into `value`. `state` has been read. */
inline get(handle) {
    do
    ::  value = target[handle];
        atomic {
            if
            :: state <= CONDEMNED || !IS_CONDEMNED(value, state) -> break
#ifdef FAULT_READ_WITHOUT_REOPENING
            :: !IS_VERDICT_IN(handle) -> break
#else
            :: !IS_VERDICT_IN(handle) && !(state & (ENDING | READS_SHADE)) -> break
#endif
            :: else
            fi
        };
        if
        :: d_step { IS_VERDICT_IN(handle) && IS_DRAINED(me); target[handle] = 0 }
        :: atomic { !IS_VERDICT_IN(handle) && IS_DRAINED(me) && marking == state -> marking = state & ~ENDING };
            shade(value);
            break
        :: !IS_VERDICT_IN(handle) && IS_DRAINED(me) && marking != state
        fi;
        atomic { value = 0; state = marking }
    od
}

/* gc_handle_is_dead, for the weak handle. `state` has been read. */
inline ask_if_dead() {
    if
    :: IS_VERDICT_IN(WEAK) && IS_CONDEMNED(target[WEAK], state) ->
        atomic {
            IS_DRAINED(me);
#ifndef FAULT_DEAD_WITHOUT_CLEARING
            target[WEAK] = 0;
#endif
            has_weak_given_null = true;
            end_action()
        }
    :: atomic { else -> has_weak_given_null = has_weak_given_null || !target[WEAK]; end_action() }
    fi
}

#define BEGIN_READING atomic { actions -> begin_action(); state = marking }

inline use_handle() {
    if
    ::  atomic { actions -> begin_action(); was_null = has_weak_given_null; state = marking };
        get(WEAK);
        atomic {
            assert(!(value && was_null));      /* It does not come back. */
            assert(!(value && is_found_dead)); /* It gives nothing that is to be finalized. */
            has_weak_given_null = has_weak_given_null || !value;
            held[me] = value;
            end_action()
        }
    :: BEGIN_READING; ask_if_dead()
#if HANDLES == TRACKING
    :: BEGIN_READING; get(TRACKING); atomic { held[me] = value; end_action() }
    :: read_field(held[me])
#else
    :: BEGIN_READING; get(DEPENDENT); atomic { held[me] = (value -> VALUE : 0); end_action() }
#endif
    :: atomic { actions && held[me] -> begin_action(); holder = ROOT; value = held[me] }; write_field()
    fi
}

#define IS_CALLED (is_wanted[me] && IS_DRAINED(me))

inline answer() {
    is_shading[me] = mode_is_shading; young[me] = mode_young; is_young = false;
    put();
    is_wanted[me] = false
}

proctype thread(byte me) {
    byte holder, value, state;
    bool must_paint, is_young, was_null;
end:
    do
    ::  /* A safe point. threads.pml checks that it is the same if another does the job. */
        d_step { IS_CALLED && !(mode_scans && held[me]); answer() }
    :: d_step { IS_CALLED && mode_scans && held[me]; held[me] = 0; answer() } /* It has let go by then. */
    :: IS_CALLED && mode_scans && held[me] -> shade(held[me]); d_step { IS_DRAINED(me); answer() }
#ifdef HANDLES
    :: use_handle()
#else
    :: use_heap()
#endif
#ifdef STRAYS
    :: atomic { actions && is_shading[me] -> begin_action(); select(value : 2 .. OBJECTS) }; shade(value); end_action()
#endif
    od
}

/* ---- cycle.c ---- */

inline handshake(shading, scans) {
    atomic {
        IS_DRAINED(me);
        mode_is_shading = shading; mode_scans = scans; mode_young = next_young;
        is_wanted[0] = true; is_wanted[1] = true
    };
    !is_wanted[0] && !is_wanted[1]
}

/* cards.pml has this in detail. */
inline take_cards() {
    for (i : 1 .. OBJECTS) {
        if
        :: !(marking & OLD) && memory[CARD(i)] ->
            d_step { memory[CARD(i)] = 0; shaded[me] = shaded[me] | CARD_ENTRY(i) }
        :: else
        fi
    };
    atomic { put(); i = 0 }
}

inline clear_if_dead(handle) {
    target[handle] = (IS_CONDEMNED(target[handle], marking) -> 0 : target[handle])
}

#define IS_QUEUE_IDLE (!published && !is_marker_busy)
#define LACKS_DEPENDENTS (target[DEPENDENT] && !is_reserved)

/* MARK, ADD_DEPENDENTS and SCAN_STACKS, until there is a verdict. */
inline mark_until(verdict) {
    do
    :: d_step { IS_QUEUE_IDLE && tries && LACKS_DEPENDENTS; is_reserved = true; is_open = false };
        if
        :: IS_CONDEMNED(KEY, marking) -> is_dependent_waiting = IS_CONDEMNED(VALUE, marking)
        :: else -> shade(VALUE)
        fi;
        atomic { IS_DRAINED(me); put(); is_open = true }
    :: d_step {
            IS_QUEUE_IDLE && !(tries && LACKS_DEPENDENTS);
            /* The cycle ends. Beside one try for dependents and one for each verdict, an object can spoil two:
             * when it is painted, and when it is published. */
            tries++; assert(tries <= 3 + 2 * (OBJECTS - 1));
            marking = marking | ENDING | (tries > 2 && target[WEAK] -> READS_SHADE : 0)
        };
        handshake(true, true);
        atomic {
            if
#ifdef FAULT_NO_DEPENDENTS
            :: marking & ENDING -> marking = (marking ^ ENDING) | verdict; break
#else
            :: (marking & ENDING) && !LACKS_DEPENDENTS -> marking = (marking ^ ENDING) | verdict; break
#endif
            :: else -> marking = marking & ~ENDING
            fi
        }
    od
}

#define IS_LOST(object) ((object) && (memory[COLOUR(object)] & condemned))

/* Nothing reachable is freed, since no root and no survivor refers to what is. */
inline sweep() {
    d_step {
        assert(!IS_LOST(ROOT) && !IS_LOST(held[0]) && !IS_LOST(held[1]));
        assert(!IS_LOST(target[WEAK]) && !IS_LOST(target[TRACKING]) && !IS_LOST(target[DEPENDENT]));
        assert(!(has_weak_given_null && target[WEAK]));
        assert(!(target[DEPENDENT] && IS_LOST(VALUE)) && !((is_finalizable || is_found_dead) && IS_LOST(KEY)));
        for (i : 1 .. OBJECTS) { assert(IS_LOST(i) || !IS_LOST(memory[FIELD(i)])) };
        for (i : 1 .. OBJECTS) {
            if
            :: IS_LOST(i) -> memory[COLOUR(i)] = FREE; memory[FIELD(i)] = 0; memory[AGE(i)] = 0
            :: else
            fi
        };
        i = 0; condemned = 0; tries = 0; is_reserved = false; is_dependent_waiting = false
    }
}

/* Between cycles, an old object has its age, and its reference to a young one is on a dirty card. */
inline check_cards() {
    for (i : 1 .. OBJECTS) {
        if
        :: IS_AT_REST(0) && IS_AT_REST(1) && (memory[COLOUR(i)] & OLD) ->
            assert(memory[AGE(i)]);
            assert(!memory[FIELD(i)] || !(memory[COLOUR(memory[FIELD(i)])] & YOUNG) || memory[CARD(i)])
        :: else
        fi
    };
    i = 0
}

inline collect() {
    atomic {
        check_cards();
        if
        :: condemned = next_young
#ifndef HANDLES
        :: condemned = next_young | old_colour; old_colour = old_colour ^ OLD
#endif
        fi;
        marking = condemned
    };
#ifndef FAULT_ONE_HANDSHAKE
    handshake(true, false); /* START_SHADING */
#endif
#ifndef FAULT_LATE_CARDS
    take_cards();
#endif
    next_young = next_young ^ YOUNG;
    handshake(true, false); /* CHANGE_COLOUR */
#ifdef FAULT_LATE_CARDS
    take_cards();
#endif
    is_open = true;
    if
    :: condemned & OLD -> shade(ROOT); publish()
    :: else
    fi;
    if
    :: is_finalizable ->
        mark_until(WEAK_SETTLED);
        clear_if_dead(WEAK);
#ifndef FAULT_NO_AWAIT_READERS
        handshake(true, false);
#endif
        d_step { is_found_dead = IS_CONDEMNED(KEY, marking); is_finalizable = !is_found_dead };
        if
        :: is_found_dead -> shade(KEY); publish()
        :: else
        fi
    :: else
    fi;
    mark_until(SETTLED);
    is_open = false;
#ifdef FAULT_STOP_BEFORE_CLEARING
    marking = 0;
    for (i : WEAK .. DEPENDENT) { target[i] = (IS_LOST(target[i]) -> 0 : target[i]) };
#elif defined HANDLES
    clear_if_dead(WEAK); clear_if_dead(TRACKING); clear_if_dead(DEPENDENT);
#endif
    marking = 0;
    handshake(false, false); /* STOP_SHADING */
    sweep()
}

inline choose_heap() {
    memory[COLOUR(ROOT)] = OLD_A; memory[AGE(ROOT)] = 1;
    memory[COLOUR(2)] = YOUNG_A;
#ifdef HANDLES
    memory[COLOUR(VALUE)] = YOUNG_A;
    target[WEAK] = KEY; target[HANDLES] = KEY;
    memory[FIELD(KEY)] = (HANDLES == TRACKING -> VALUE : 0);
    if
    :: is_finalizable = true
    :: skip
    fi;
    if
    :: held[0] = KEY
    :: skip
    fi
#else
    if
    :: held[0] = 2
    :: memory[FIELD(ROOT)] = 2; memory[CARD(ROOT)] = 1
    :: memory[FIELD(ROOT)] = 2; memory[COLOUR(2)] = OLD_A; memory[AGE(2)] = 1
    fi;
    if
    :: memory[COLOUR(3)] = memory[COLOUR(2)]; memory[AGE(3)] = memory[AGE(2)]; memory[FIELD(2)] = 3
    :: skip
    fi
#endif
}

init {
    byte me = CONDUCTOR, next_young = YOUNG_A, condemned, tries, cycle, i, state;
    bool must_paint, is_young;
    atomic {
        choose_heap();
        run thread(0); run thread(1); run marker();
        run buffer(0); run buffer(1); run buffer(MARKER); run buffer(CONDUCTOR)
    };
    for (cycle : 1 .. CYCLES) { collect() };
    atomic { IS_AT_REST(0) && IS_AT_REST(1); check_cards() }
}
