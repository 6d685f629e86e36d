#include "kernels/formats/file_probe.h"

#include <fnmatch.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/text_file.h"
#include "kernels/formats/csv_layout.h"
#include "kernels/input/sqlite_file.h"

#define PROBED_BYTES (16 << 10)

int probe_open(struct file_probe *probe, const char *path)
{
    struct buffer text = {0};

    *probe = (struct file_probe){.path = path};

    int result = read_input_start(path, PROBED_BYTES, &probe->start);

    if (is_utf16(probe->start.data, probe->start.length)) {
        decode_text(probe->start.data, probe->start.length, PROBED_BYTES, &text);
        buffer_free(&probe->start);
        probe->start = text;
    }
    if (result < 0 || strcmp(buffer_text(&probe->start), SQLITE_MAGIC) != 0)
        return result;
    probe->database = sqlite_file_open(path);
    return probe->database ? 0 : -EBADMSG;
}

void probe_close(struct file_probe *probe)
{
    buffer_free(&probe->start);
    strings_free(&probe->titles);
    sqlite_file_close(probe->database);
}

bool probe_contains(const struct file_probe *probe, const char *text)
{
    return memmem(buffer_text(&probe->start), probe->start.length, text, strlen(text)) != NULL;
}

/* A program's output before a CSV table may start with a bracket too, as in "[Vector addition]". */
bool probe_is_json(const struct file_probe *probe)
{
    const char *text = buffer_text(&probe->start);

    scan_prefix(&text, UTF8_MARK);
    text += strspn(text, " \t\r\n");
    if (*text == '[')
        text += 1 + strspn(text + 1, " \t\r\n");
    return *text == '{' && text[1 + strspn(text + 1, " \t\r\n")] == '"';
}

bool probe_has_table(const struct file_probe *probe, const char *table)
{
    return probe->database && sqlite_file_has(probe->database, table, NULL);
}

const struct strings *probe_titles(struct file_probe *probe)
{
    struct csv_reader reader;

    if (probe->has_titles || probe->database || probe_is_json(probe))
        return &probe->titles;
    if (csv_open(&reader, probe->path, is_kernel_title) == 0)
        strings_add_all(&probe->titles, (const char *const *)reader.header.items,
                        reader.header.count);
    csv_close(&reader);
    probe->has_titles = true;
    return &probe->titles;
}

bool file_fits(const char *path, const char *patterns)
{
    struct path name = path_of("%s", file_name(path));
    char pattern[64];

    if (ends_with_any_case(name.text, ".gz"))
        name.text[strlen(name.text) - strlen(".gz")] = '\0';
    for (const char *list = or_empty(patterns); next_item(&list, pattern, sizeof(pattern));) {
        if (fnmatch(pattern, name.text, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}
