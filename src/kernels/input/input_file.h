/*
 * Reads a profiler's file from its start, whether it is plain or gzipped, and whether it lies on a
 * disk or comes from a pipe that pipe_copy_start() was told of. Errors name the file.
 */
#ifndef GPUWATT_KERNELS_INPUT_INPUT_FILE_H
#define GPUWATT_KERNELS_INPUT_INPUT_FILE_H

#include <errno.h>

#include "kernels/input/inflater.h"
#include "kernels/input/pipe_copy.h"

/*
 * Past this many bytes, gzip that inflates by more than the ratio is refused. Profiles reach 100.
 */
#define INFLATED_WITHOUT_CHECK (256 << 20)
#define HIGHEST_GZIP_RATIO 500

struct input_file {
    const char *path;
    uint64_t bytes_read; /* of the content, after decompression */
    bool is_cut;         /* the end came in the middle of a gzip member */

    int fd;                    /* -1 for a pipe */
    struct pipe_copy *pipe;    /* NULL for a file on a disk */
    uint64_t offset;           /* of the next stored byte */
    struct inflater *inflater; /* NULL for a plain file */
    char *packed;              /* a buffer for gzip's input */
    struct byte_span unused;   /* the part of `packed` that is still to be decompressed */
    struct buffer text;        /* if it has data, the content is read from here */
};

/* `path` must outlive the file. Call input_close() even after a failure. */
int input_open(struct input_file *file, const char *path);
/* Opens a copy of a text. `name` stands for the path in messages. */
void input_open_text(struct input_file *file, const char *name, const char *text);
/* Whether the first bytes of a file are the byte order mark of UTF-16. */
bool is_utf16(const char *bytes, size_t size);
/*
 * Starts again from the beginning, with the content as read_text_file() gives it. That holds the
 * whole file in memory, so it is for the rare files in UTF-16 or with CR line ends.
 */
int input_restart_as_text(struct input_file *file);
/* Returns the number of bytes read, which is below `size` only at the end, or a negative errno. */
ssize_t input_read(struct input_file *file, void *bytes, size_t size);
/* Returns -EBADMSG, with a message, if `is_cut` is set, and otherwise 0. */
int input_check_whole(const struct input_file *file);
void input_close(struct input_file *file);

/* Appends the content, or its first `most` bytes, to `bytes`. */
int read_input_start(const char *path, size_t most, struct buffer *bytes);
/* Like read_text_file(), but also for gzip and pipes, and its errors name the file. */
int read_input_text(const char *path, size_t largest, struct buffer *text);

/* A plain file on a disk with an input's content, for a library or program that needs one. */
struct plain_file {
    struct path path;
    bool is_copy;
};

/*
 * Gives the input's own path if that will do, and otherwise makes a temporary copy. The path ends
 * in `suffix`. Call plain_file_release() afterwards.
 */
int plain_file_get(struct plain_file *plain, const char *path, const char *suffix);
void plain_file_release(const struct plain_file *plain);

#endif
