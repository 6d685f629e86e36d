#include "cli/ini.h"

#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

#define BYTE_ORDER_MARK 0xFEFF
#define NO_BREAK_SPACE "\xC2\xA0"

static uint32_t utf16_unit(const char *bytes, bool is_big_endian)
{
    return (uint32_t)(unsigned char)bytes[!is_big_endian] << 8 |
           (unsigned char)bytes[is_big_endian];
}

/* PowerShell's ">" and Notepad's "Unicode" write this. */
static void put_utf16(struct buffer *out, struct mapping file, bool is_big_endian)
{
    for (size_t i = 2; i + 1 < file.size; i += 2) {
        uint32_t character = utf16_unit(file.bytes + i, is_big_endian);

        if (character >> 10 == 0xD800 >> 10 && i + 3 < file.size) {
            i += 2;
            character = 0x10000 + ((character & 0x3FF) << 10) +
                        (utf16_unit(file.bytes + i, is_big_endian) & 0x3FF);
        }
        utf8_put(out, character);
    }
}

static void put_decoded(struct buffer *out, struct mapping file)
{
    size_t mark = file.size >= 3 && memcmp(file.bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;

    if (file.size >= 2 && utf16_unit(file.bytes, false) == BYTE_ORDER_MARK)
        put_utf16(out, file, false);
    else if (file.size >= 2 && utf16_unit(file.bytes, true) == BYTE_ORDER_MARK)
        put_utf16(out, file, true);
    else
        buffer_append(out, file.bytes + mark, file.size - mark);
}

/* Ends every line with a line feed. Text copied from a web page brings no-break spaces. */
static void put_plain(struct buffer *out, const char *text)
{
    while (*text) {
        if (scan_prefix(&text, "\r\n") || scan_prefix(&text, "\r"))
            buffer_put_char(out, '\n');
        else if (scan_prefix(&text, NO_BREAK_SPACE))
            buffer_put_char(out, ' ');
        else
            buffer_put_char(out, *text++);
    }
}

int ini_open(struct ini *ini, const char *path)
{
    struct buffer decoded = {0};
    struct mapping file;
    int result = mapping_open(&file, path);

    *ini = (struct ini){0};
    if (result < 0)
        return fail(-result, "%s", result == -EINVAL ? "it is not a file" : errno_text(-result));
    if (file.size > LARGEST_SETTINGS_FILE)
        result = fail(EFBIG, "it is larger than %d KiB", LARGEST_SETTINGS_FILE >> 10);
    else
        put_decoded(&decoded, file);
    mapping_close(&file);
    if (strlen(buffer_text(&decoded)) != decoded.length)
        result = fail(EBADMSG, "it is not text in UTF-8, or in UTF-16 with a byte order mark");
    put_plain(&ini->text, buffer_text(&decoded));
    if (decoded.failed || ini->text.failed)
        result = fail_no_memory();
    buffer_free(&decoded);
    return result;
}

/* A comment starts a value or follows a blank, so that "run#2" is whole. */
static char *cut_comment(char *text)
{
    for (char *mark = strpbrk(text, "#;"); mark; mark = strpbrk(mark + 1, "#;")) {
        if (mark == text || mark[-1] == ' ' || mark[-1] == '\t') {
            *mark = '\0';
            break;
        }
    }
    return trim(text);
}

/* NULL if a quote is left open, or has text after it. */
static char *unquote(char *text)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201C", "\u201D"}, {"\u2018", "\u2019"}};

    for (size_t i = 0; i < ARRAY_LENGTH(quotes); i++) {
        if (!starts_with(text, quotes[i][0]))
            continue;
        text += strlen(quotes[i][0]);

        char *end = strstr(text, quotes[i][1]);

        if (!end || *cut_comment(end + strlen(quotes[i][1])))
            return NULL;
        *end = '\0';
        return text;
    }
    return cut_comment(text);
}

/* Flags get pasted in with their dashes. */
static const char *normalise_key(char *key)
{
    for (char *letter = key; *letter; letter++) {
        if (*letter == '_' || *letter == ' ')
            *letter = '-';
        else if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    }
    return key + strspn(key, "-");
}

static void parse_line(char *line, struct ini_entry *entry)
{
    char *separator = strpbrk(line, "=:");

    if (!separator) {
        entry->fault = "this line is not `key = value`";
        return;
    }
    *separator = '\0';

    char *key = unquote(trim(line));

    entry->value = unquote(trim(separator + 1));
    if (key && entry->value)
        entry->key = normalise_key(key);
    else
        entry->fault = "a quote is not closed, or has text after it";
}

bool ini_next(struct ini *ini, struct ini_entry *entry)
{
    while (ini->offset < ini->text.length) {
        char *line = ini->text.data + ini->offset;
        size_t length = strcspn(line, "\n");

        line[length] = '\0';
        ini->offset += length + 1;
        *entry = (struct ini_entry){.line = ++ini->line};
        line = trim(line);
        if (*line && !strchr("#;[", *line)) {
            parse_line(line, entry);
            return true;
        }
    }
    return false;
}
