/* The tokens of a C# expression. A debug_lexer is a value: copy it to look ahead. */
#ifndef GRAFT_DEBUG_VALUES_TOKENS_H
#define GRAFT_DEBUG_VALUES_TOKENS_H

#include "debug/values/value.h"

typedef enum debug_token_kind {
    DEBUG_TOKEN_END,
    DEBUG_TOKEN_WORD,
    DEBUG_TOKEN_LITERAL, /* A number, character or string, which may be ill-formed. */
    DEBUG_TOKEN_SYMBOL,
} debug_token_kind;

typedef struct debug_lexer {
    debug_token_kind kind;
    const char *start, *end; /* Of the current token. */
} debug_lexer;

debug_lexer debug_lexer_start(const char *text);
void debug_lexer_advance(debug_lexer *lexer);
bool debug_lexer_is(const debug_lexer *lexer, const char *token);
/* Advances if it is. */
bool debug_lexer_take(debug_lexer *lexer, const char *token);

/* The value of the current token, which is a literal. */
debug_value debug_literal(debug_evaluation *self, const debug_lexer *lexer);

#endif
