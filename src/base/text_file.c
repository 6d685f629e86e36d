#include "base/text_file.h"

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

int read_text_file(const char *path, size_t largest, struct buffer *text)
{
    struct buffer decoded = {0};
    struct mapping file;
    int result = mapping_open(&file, path);

    if (result < 0)
        return fail(-result, "%s", result == -EINVAL ? "it is not a file" : errno_text(-result));
    if (file.size > largest)
        result = fail(EFBIG, "it is larger than %zu KiB", largest >> 10);
    else
        put_decoded(&decoded, file);
    mapping_close(&file);
    if (strlen(buffer_text(&decoded)) != decoded.length)
        result = fail(EBADMSG, "it is not text in UTF-8, or in UTF-16 with a byte order mark");
    put_plain(text, buffer_text(&decoded));
    if (decoded.failed || text->failed)
        result = fail_no_memory();
    buffer_free(&decoded);
    return result;
}
