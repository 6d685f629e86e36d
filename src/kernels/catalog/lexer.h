/* The words of the catalogue language. */
#ifndef GPUWATT_KERNELS_CATALOG_LEXER_H
#define GPUWATT_KERNELS_CATALOG_LEXER_H

#include "kernels/catalog/catalog.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_UNIT,
    TOKEN_SIGN
};

struct token {
    enum token_kind kind;
    const char *start; /* without quotes or brackets */
    size_t length;
    double number;
    struct position position;
};

/* After the first mistake every token is the end, so a parser checks `failed` only once. */
struct lexer {
    struct catalog *catalog;
    const char *next;
    const char *line_start;
    const char *previous_end; /* of the token before `token` */
    struct position position;
    struct token token;
    bool failed;
};

void lexer_start(struct lexer *lexer, struct catalog *catalog, struct named_text text);
void lexer_advance(struct lexer *lexer);
bool lexer_is(const struct lexer *lexer, const char *word_or_sign);
/* Whether the token after the present one starts with this character. */
bool lexer_is_before(const struct lexer *lexer, char character);
/* Advances if it is that. */
bool lexer_accept(struct lexer *lexer, const char *word_or_sign);
void lexer_expect(struct lexer *lexer, const char *word_or_sign);
/* Returns the token's text, which the catalogue keeps. `what` completes "expected ...". */
const char *lexer_take(struct lexer *lexer, enum token_kind kind, const char *what);

void lexer_fail(struct lexer *lexer, struct position position, const char *format, ...)
    PRINTF_LIKE(3);
/* Memory that lasts as long as the catalogue. */
void *catalog_allocate(struct catalog *catalog, size_t size);
const char *catalog_copy(struct catalog *catalog, const char *text, size_t length);

/* In formula.c. Never NULL. */
const struct formula *parse_formula(struct lexer *lexer);

#endif
