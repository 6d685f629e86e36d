/*
 * Lets a pipe be read more than once, by keeping what has come from it in a temporary file. The
 * pipe is read only as far as somebody asks, so an endless one can still be refused. Copies last
 * until the process ends, and are for one thread.
 */
#ifndef GPUWATT_KERNELS_INPUT_PIPE_COPY_H
#define GPUWATT_KERNELS_INPUT_PIPE_COPY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/file.h"

#define STANDARD_INPUT "-"

struct pipe_copy;

/* Whether `path` is STANDARD_INPUT, a pipe or a device, and so can be read only once. */
bool is_stream(const char *path);
/*
 * Starts a copy if `path` is a stream, and otherwise does nothing. This waits for a FIFO's writer,
 * so call it only for paths that the user named.
 */
int pipe_copy_start(const char *path);
/* Returns the copy that was started for this path, or NULL. */
struct pipe_copy *pipe_copy_find(const char *path);
/* Like pread(), but returns a negative errno value, with a message, on failure. */
ssize_t pipe_copy_read(struct pipe_copy *copy, void *bytes, size_t size, uint64_t offset);

/*
 * Creates a file in $TMPDIR whose name ends in `suffix`, and returns its descriptor, or a negative
 * errno value with a message. The caller removes the file.
 */
int open_temporary_file(const char *suffix, struct path *path);
/* Writes to such a file, with a message on failure. */
int write_temporary_file(int fd, const void *bytes, size_t length);

#endif
