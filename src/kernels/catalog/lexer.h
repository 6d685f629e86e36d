/* Splits a catalogue file into tokens. */
#ifndef GPUWATT_KERNELS_CATALOG_LEXER_H
#define GPUWATT_KERNELS_CATALOG_LEXER_H

#include <string.h>

#include "base/named_text.h"
#include "kernels/catalog/catalog.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING, /* in double quotes */
    TOKEN_UNIT,   /* in square brackets */
    TOKEN_SIGN    /* an operator or punctuation */
};

struct token {
    enum token_kind kind;
    const char *start; /* points into the file's text, past any opening quote or bracket */
    size_t length;
    double number; /* for TOKEN_NUMBER */
    struct position position;
};

/*
 * After the first error every token is TOKEN_END, so a parser need only check `failed` at its end.
 */
struct lexer {
    struct catalog *catalog; /* owns the texts that lexer_take() returns */
    const char *next;        /* the first byte after `token` */
    const char *line_start;
    const char *previous_end; /* the first byte after the previous token */
    struct position position;
    struct token token; /* the current token */
    bool failed;
};

/* Reads the first token. The text must outlive the lexer. */
void lexer_start(struct lexer *lexer, struct catalog *catalog, struct named_text text);
void lexer_advance(struct lexer *lexer);
/* Whether the token after the current one starts with this character. */
bool lexer_is_before(const struct lexer *lexer, char character);
/* Consumes the current token if it is this word or sign, and returns whether it was. */
bool lexer_accept(struct lexer *lexer, const char *word_or_sign);
/* Like lexer_accept(), but any other token is an error. */
void lexer_expect(struct lexer *lexer, const char *word_or_sign);
/*
 * Consumes a token of this kind and returns its text, which the catalogue owns. Any other token
 * gives the error "expected WHAT", and an empty text.
 */
const char *lexer_take(struct lexer *lexer, enum token_kind kind, const char *what);

/* Sets the error message, prefixed with the position, unless the lexer has failed already. */
void lexer_fail(struct lexer *lexer, struct position position, const char *format, ...)
    PRINTF_LIKE(3);

/* Whether the current token is this word or sign. Inline, since parsers call it most. */
static inline bool lexer_is(const struct lexer *lexer, const char *word_or_sign)
{
    const struct token *token = &lexer->token;

    return *token->start == *word_or_sign &&
           (token->kind == TOKEN_WORD || token->kind == TOKEN_SIGN) &&
           strncmp(token->start, word_or_sign, token->length) == 0 && !word_or_sign[token->length];
}

#endif
