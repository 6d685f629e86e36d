#include "kernels/catalog/lexer.h"

#include <limits.h>
#include <string.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/xalloc.h"

static bool is_word_character(char character)
{
    __extension__ static const bool is_in_words[UCHAR_MAX + 1] = {['a' ... 'z'] = true,
                                                                  ['A' ... 'Z'] = true,
                                                                  ['0' ... '9'] = true,
                                                                  ['_'] = true,
                                                                  ['.'] = true};

    return is_in_words[(unsigned char)character];
}

void lexer_fail(struct lexer *lexer, struct position position, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (!lexer->failed)
        fail(EINVAL, "%s line %d column %d: %s", position.file, position.line, position.column,
             buffer_text(&text));
    buffer_free(&text);
    lexer->failed = true;
    lexer->token = (struct token){TOKEN_END, "", .position = position};
}

static void skip_space(struct lexer *lexer)
{
    for (;;) {
        while (*lexer->next == ' ' || *lexer->next == '\t')
            lexer->next++;
        if (*lexer->next == '#')
            lexer->next += strcspn(lexer->next, "\n");
        if (*lexer->next != '\n')
            return;
        lexer->line_start = ++lexer->next;
        lexer->position.line++;
    }
}

static void read_enclosed(struct lexer *lexer, enum token_kind kind, const char *closing)
{
    struct token *token = &lexer->token;

    token->kind = kind;
    token->start++;
    token->length = strcspn(token->start, closing);
    if (token->start[token->length] == closing[0])
        lexer->next = token->start + token->length + 1;
    else
        lexer_fail(lexer, token->position, "there is no closing %c on this line", closing[0]);
}

/* A table's id, such as 4.ai, starts like a number and goes on as a word. */
static void read_word(struct lexer *lexer)
{
    struct token *token = &lexer->token;
    const char *end = token->start;
    bool is_number = *end <= '9' && scan_decimal(&end, &token->number) && !is_word_character(*end);

    for (end = is_number ? end : token->start; is_word_character(*end);)
        end++;
    token->kind = is_number ? TOKEN_NUMBER : TOKEN_WORD;
    token->length = (size_t)(end - token->start);
    lexer->next += token->length;
}

void lexer_advance(struct lexer *lexer)
{
    if (lexer->failed)
        return;
    lexer->previous_end = lexer->next;
    skip_space(lexer);
    lexer->position.column = (int)(lexer->next - lexer->line_start) + 1;
    lexer->token = (struct token){TOKEN_END, lexer->next, .position = lexer->position};

    char first = *lexer->next;

    if (first == '\0')
        return;
    if (first == '"') {
        read_enclosed(lexer, TOKEN_STRING, "\"\n");
    } else if (first == '[') {
        read_enclosed(lexer, TOKEN_UNIT, "]\n");
    } else if (is_word_character(first)) {
        read_word(lexer);
    } else if (strchr("+-*/()<>=,:", first)) {
        lexer->token.kind = TOKEN_SIGN;
        lexer->token.length = 1;
        lexer->next++;
    } else {
        lexer_fail(lexer, lexer->position, "this character has no meaning here");
    }
}

void lexer_start(struct lexer *lexer, struct catalog *catalog, struct named_text text)
{
    *lexer = (struct lexer){.catalog = catalog,
                            .next = text.text,
                            .line_start = text.text,
                            .position = {.file = text.name, .line = 1}};
    lexer_advance(lexer);
}

bool lexer_is_before(const struct lexer *lexer, char character)
{
    struct lexer ahead = *lexer;

    skip_space(&ahead);
    return *ahead.next == character;
}

bool lexer_accept(struct lexer *lexer, const char *word_or_sign)
{
    bool is_it = lexer_is(lexer, word_or_sign);

    if (is_it)
        lexer_advance(lexer);
    return is_it;
}

void lexer_expect(struct lexer *lexer, const char *word_or_sign)
{
    if (!lexer_accept(lexer, word_or_sign))
        lexer_fail(lexer, lexer->token.position, "expected '%s'", word_or_sign);
}

const char *lexer_take(struct lexer *lexer, enum token_kind kind, const char *what)
{
    if (lexer->token.kind != kind)
        lexer_fail(lexer, lexer->token.position, "expected %s", what);

    const char *text = catalog_copy(lexer->catalog, lexer->token.start, lexer->token.length);

    lexer_advance(lexer);
    return text;
}
