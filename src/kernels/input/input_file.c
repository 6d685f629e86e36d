#include "kernels/input/input_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/text_file.h"
#include "base/xalloc.h"

#define CHUNK_SIZE (64 << 10)
#define LARGEST_CONVERTED (1 << 30)

static int refuse(const struct input_file *file, int code)
{
    return fail(code, "cannot read %s: %s", file->path, last_error());
}

static ssize_t read_some(struct input_file *file, char *bytes, size_t size)
{
    if (file->pipe)
        return pipe_copy_read(file->pipe, bytes, size, file->offset);

    ssize_t length = pread(file->fd, bytes, size, (off_t)file->offset);

    return length < 0 ? fail(errno, "%s", errno_text(errno)) : length;
}

/* Reads the bytes as they are stored, and stops short only at the end. */
static ssize_t read_stored(struct input_file *file, char *bytes, size_t size)
{
    size_t filled = 0;

    for (ssize_t length = 1; length > 0 && filled < size; filled += (size_t)length) {
        length = read_some(file, bytes + filled, size - filled);
        if (length < 0)
            return length;
        file->offset += (uint64_t)length;
    }
    return (ssize_t)filled;
}

static int open_regular_file(struct input_file *file)
{
    struct stat status;

    file->fd = open_input(file->path);
    if (file->fd < 0)
        return fail(-file->fd, "%s", errno_text(-file->fd));
    if (fstat(file->fd, &status) < 0 || !S_ISREG(status.st_mode))
        return fail(EBADMSG, "it is not a file");
    return 0;
}

int input_open(struct input_file *file, const char *path)
{
    char magic[sizeof(GZIP_MAGIC)] = "";

    *file = (struct input_file){.path = path, .fd = -1, .pipe = pipe_copy_find(path)};

    ssize_t result = file->pipe ? 0 : open_regular_file(file);

    if (result == 0)
        result = read_stored(file, magic, strlen(GZIP_MAGIC));
    if (result < 0)
        return refuse(file, (int)-result);
    file->offset = 0;
    if (strcmp(magic, GZIP_MAGIC) != 0)
        return 0;
    file->packed = alloc_or_exit(malloc(CHUNK_SIZE));
    file->unused.next = file->packed;
    file->inflater = inflater_new();
    return file->inflater ? 0 : refuse(file, ENOENT);
}

void input_open_text(struct input_file *file, const char *name, const char *text)
{
    *file = (struct input_file){.path = name, .fd = -1};
    buffer_put(&file->text, text);
    alloc_or_exit(buffer_reserve(&file->text, 1) ? file : NULL);
}

static ssize_t read_text(struct input_file *file, char *bytes, size_t size)
{
    size_t length = MIN(file->text.length - file->bytes_read, size);

    memcpy(bytes, file->text.data + file->bytes_read, length);
    return (ssize_t)length;
}

static ssize_t read_inflated(struct input_file *file, char *bytes, size_t size)
{
    struct byte_span room = {bytes, size};

    if (file->bytes_read > INFLATED_WITHOUT_CHECK &&
        file->bytes_read / HIGHEST_GZIP_RATIO > file->offset)
        return fail(EFBIG, "its gzip inflates more than %d times, which no profile does",
                    HIGHEST_GZIP_RATIO);
    while (room.size > 0) {
        if (inflater_run(file->inflater, &file->unused, &room) < 0)
            return -EBADMSG;
        if (file->unused.size > 0 || room.size == 0)
            continue;

        ssize_t length = read_stored(file, file->packed, CHUNK_SIZE);

        if (length < 0)
            return length;
        file->unused = (struct byte_span){file->packed, (size_t)length};
        file->is_cut = length == 0 && !inflater_is_complete(file->inflater);
        if (length == 0)
            break;
    }
    return (ssize_t)(size - room.size);
}

ssize_t input_read(struct input_file *file, void *bytes, size_t size)
{
    ssize_t length = file->text.data  ? read_text(file, bytes, size)
                     : file->inflater ? read_inflated(file, bytes, size)
                                      : read_stored(file, bytes, size);

    if (length < 0)
        return refuse(file, (int)-length);
    file->bytes_read += (uint64_t)length;
    return length;
}

int input_check_whole(const struct input_file *file)
{
    return file->is_cut ? fail(EBADMSG, "%s is cut short: its gzip has no end", file->path) : 0;
}

void input_close(struct input_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    inflater_free(file->inflater);
    free(file->packed);
    buffer_free(&file->text);
}

static int append_content(struct input_file *file, size_t most, struct buffer *bytes)
{
    for (ssize_t length = 1; length > 0 && file->bytes_read < most;) {
        size_t size = MIN(most - file->bytes_read, CHUNK_SIZE);

        alloc_or_exit(buffer_reserve(bytes, size) ? bytes : NULL);
        length = input_read(file, bytes->data + bytes->length, size);
        bytes->length += (size_t)MAX(length, 0);
        bytes->data[bytes->length] = '\0';
        if (length < 0)
            return (int)length;
    }
    return 0;
}

int read_input_start(const char *path, size_t most, struct buffer *bytes)
{
    struct input_file file;
    int result = input_open(&file, path);

    if (result == 0)
        result = append_content(&file, most, bytes);
    input_close(&file);
    return result;
}

bool is_utf16(const char *bytes, size_t size)
{
    return size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
}

/* Appends what is left of the content to `text`, as decode_text() gives it. */
static int append_text(struct input_file *file, size_t largest, struct buffer *text)
{
    struct buffer bytes = {0};
    int result = append_content(file, largest + 1, &bytes);

    if (result == 0 && decode_text(buffer_text(&bytes), bytes.length, largest, text) < 0)
        result = refuse(file, EBADMSG);
    buffer_free(&bytes);
    return result;
}

int read_input_text(const char *path, size_t largest, struct buffer *text)
{
    struct input_file file;
    int result = input_open(&file, path);

    if (result == 0)
        result = append_text(&file, largest, text);
    if (result == 0)
        result = input_check_whole(&file);
    input_close(&file);
    return result;
}

int input_restart_as_text(struct input_file *file)
{
    struct input_file again;
    int result = input_open(&again, file->path);

    if (result == 0)
        result = append_text(&again, LARGEST_CONVERTED, &file->text);
    alloc_or_exit(buffer_reserve(&file->text, 1) ? file : NULL);
    file->bytes_read = 0;
    file->is_cut = again.is_cut;
    input_close(&again);
    return result;
}

static int copy_content(struct input_file *file, const char *suffix, struct path *copy)
{
    char bytes[CHUNK_SIZE];
    int fd = open_temporary_file(suffix, copy);
    ssize_t length;

    if (fd < 0)
        return refuse(file, -fd);
    do {
        length = input_read(file, bytes, sizeof(bytes));
        if (length > 0 && write_temporary_file(fd, bytes, (size_t)length) < 0)
            length = refuse(file, EIO);
    } while (length > 0);
    close(fd);

    int result = length < 0 ? (int)length : input_check_whole(file);

    if (result < 0)
        unlink(copy->text);
    return result;
}

int plain_file_get(struct plain_file *plain, const char *path, const char *suffix)
{
    struct input_file file;
    int result = input_open(&file, path);

    *plain = (struct plain_file){.path = path_of("%s", path),
                                 .is_copy = file.pipe || file.inflater || !ends_with(path, suffix)};
    if (result == 0 && plain->is_copy)
        result = copy_content(&file, suffix, &plain->path);
    plain->is_copy &= result == 0;
    input_close(&file);
    return result;
}

void plain_file_release(const struct plain_file *plain)
{
    if (plain->is_copy)
        unlink(plain->path.text);
}
