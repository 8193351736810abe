/* Starting this program again in its own process, and asking its user whether to. For the tool alone: a
 * host's process is not Graft's to replace. One thread asks at a time. */
#ifndef GRAFT_BASE_RESTART_H
#define GRAFT_BASE_RESTART_H

#include "base/error.h"
#include "base/text.h"

/* Notes the executable, the working directory and the terminal's settings, and copies the arguments that
 * follow the program's name. Call it once, before any of them changes. */
bool base_restart_prepare(const char *command, int count, char *const *words, base_error *error);
/* From now on, exit() ends in a fresh start with those. Whoever started this program sees it go on, with the
 * same standard streams. */
void base_restart_at_exit(void);

typedef enum base_answer {
    BASE_ANSWER_NONE,
    BASE_ANSWER_YES,
    BASE_ANSWER_NO,
} base_answer;

/* While a question is open, SIGQUIT or Ctrl+Break means yes. Adds the words that tell the user how to answer.
 */
void base_question_open(base_text *how);
/* Does not wait. A typed line is taken only if it is as short as an answer and has lain unread since the last
 * call, so that a program which is reading the terminal loses none of its input. */
base_answer base_question_poll(void);
void base_question_close(void);

#endif
