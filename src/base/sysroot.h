/* The only way to /sys and /proc, so that a captured tree can stand in for a machine. */
#ifndef GPUWATT_BASE_SYSROOT_H
#define GPUWATT_BASE_SYSROOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"

/* Paths are absolute, as on a live machine. Failures are negative errno values, with no message. */
struct sysroot {
    int fd;
    bool is_live; /* the running machine's own root */
};

/* NULL stands for the live machine. A failure here does leave a message. */
int sysroot_open(struct sysroot *root, const char *directory);
void sysroot_close(struct sysroot *root);

bool sysroot_exists(const struct sysroot *root, const char *path, ...) PRINTF_LIKE(2);
/*
 * Whether this process could open the file to read and write. Nothing is opened, so no device
 * wakes. The kernel's answer takes the device cgroup into account.
 */
bool sysroot_may_open(const struct sysroot *root, const char *path, ...) PRINTF_LIKE(2);
/* Reads the start of a file as text, without its final white space. Returns the length. */
int sysroot_text(const struct sysroot *root, char *text, size_t size, const char *path, ...)
    PRINTF_LIKE(4);
/* Reads where a symbolic link points, cut to fit. Returns the length. */
int sysroot_link(const struct sysroot *root, char *target, size_t size, const char *path);
/* Reads a file that holds one number. */
int sysroot_uint(const struct sysroot *root, unsigned base, uint64_t *value, const char *path, ...)
    PRINTF_LIKE(4);
/* Adds a folder's entries that start with `prefix`, in an order where card2 precedes card10. */
int sysroot_list(const struct sysroot *root, struct strings *names, const char *prefix,
                 const char *path, ...) PRINTF_LIKE(4);

/*
 * A file that is read again and again. Naming it touches nothing, which lets a sleeping device
 * sleep. The first read opens it, and later ones are a single pread(). Zeroed, it names no file.
 */
struct sysfile {
    const struct sysroot *root;
    char *path;
    int fd;
    bool is_open;
    bool is_missing;
};

void sysfile_name(struct sysfile *file, const struct sysroot *root, const char *path, ...)
    PRINTF_LIKE(3);
int sysfile_open(struct sysfile *file);
/* Returns the number of bytes read from the start of the file. */
ssize_t sysfile_read(struct sysfile *file, void *bytes, size_t size);
/* As sysfile_read(), with a NUL after the text. */
ssize_t sysfile_text(struct sysfile *file, char *text, size_t size);
/* Replaces the buffer's contents with the whole file. */
int sysfile_read_all(struct sysfile *file, struct buffer *text);
/* -EBADMSG unless the file holds exactly one decimal integer. */
int sysfile_int(struct sysfile *file, int64_t *value);
void sysfile_close(struct sysfile *file);

/* A folder whose entries are numbers, as in /proc. Made for speed: it allocates nothing. */
struct number_folder {
    int fd;
    size_t offset;
    size_t length;
    const char *name; /* of the current entry */
    _Alignas(8) char entries[8192];
};

int number_folder_open(struct number_folder *folder, const struct sysroot *root, const char *path,
                       ...) PRINTF_LIKE(3);
/* False at the end. */
bool number_folder_next(struct number_folder *folder, unsigned *number);
/* Reads where the current entry links to, cut to fit. Empty if the entry is no link. */
void number_folder_link(const struct number_folder *folder, char *target, size_t size);
void number_folder_close(struct number_folder *folder);

/*
 * From now on, tells `observer` of each file that any thread opens or looks for. Call it before
 * threads start.
 */
void sysroot_observe(void (*observer)(const char *path));

#endif
