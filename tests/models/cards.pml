/* Cards and their region's summary, as cards.h and cards.c have them: two threads dirty two cards, which share
 * a word, and the conductor takes them, cycle after cycle. Each taking must find every card that a thread has
 * dirtied, or found dirty, since the last. */

#define SUMMARY 1
#define CARD(number) (2 + (number))
#define PLACES 4
#define CONDUCTOR 2
#define PROCESSORS 3
#include "memory.pml"

bool is_wanted[2];

bool is_new_colour[2] = true, mode_is_new_colour = true;
bool is_needed[2]; /* Only for the check. */

/* From its answer to START_SHADING until some thread may have changed colour, a thread dirties no card: every
 * young object is condemned, so it is shaded instead. */
#ifdef FAULT_DIRTY_WHILE_TAKING
#define MAY_DIRTY true
#else
#define MAY_DIRTY (is_new_colour[me] || mode_is_new_colour)
#endif

proctype thread(byte me) {
    byte card;
end:
    do
    :: d_step { is_wanted[me] && IS_DRAINED(me); is_new_colour[me] = mode_is_new_colour; is_wanted[me] = false }
    ::  atomic {
            MAY_DIRTY;
            select(card : 0 .. 1);
            is_needed[card] = is_needed[card] || is_new_colour[me] || mode_is_new_colour
        };
        if
        :: !LOAD(CARD(card)) -> store(CARD(card), 1, RELAXED); store(SUMMARY, 1, RELEASE)
        :: else
        fi
    od
}

inline handshake(new_colour) {
#ifndef FAULT_RELAXED_HANDSHAKE
    IS_DRAINED(me);
#endif
    d_step { mode_is_new_colour = new_colour; is_wanted[0] = true; is_wanted[1] = true };
    !is_wanted[0] && !is_wanted[1]
}

init {
    byte me = CONDUCTOR;
    bool is_taken[2];
    atomic { run thread(0); run thread(1); run buffer(0); run buffer(1); run buffer(CONDUCTOR) };
    do
    ::  handshake(false); /* START_SHADING */
        if
        :: LOAD(SUMMARY) ->
            d_step { IS_DRAINED(me); memory[SUMMARY] = 0 };
            d_step { is_taken[0] = LOAD(CARD(0)); is_taken[1] = LOAD(CARD(1)) };
            if
            :: is_taken[0] || is_taken[1] -> store(CARD(0), 0, RELAXED); store(CARD(1), 0, RELAXED)
            :: else
            fi
        :: else
        fi;
        atomic {
            assert((is_taken[0] || !is_needed[0]) && (is_taken[1] || !is_needed[1]));
            is_taken[0] = false; is_taken[1] = false; is_needed[0] = false; is_needed[1] = false
        };
        handshake(true) /* CHANGE_COLOUR */
    od
}
