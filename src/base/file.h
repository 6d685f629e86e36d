/* Ordinary files, outside /sys and /proc. Failures are negative errno values, with no message. */
#ifndef GPUWATT_BASE_FILE_H
#define GPUWATT_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/buffer.h"

/* Writes every byte, through interruptions and short writes. */
int write_fully(int fd, const void *bytes, size_t length);

typedef void file_producer(void *context, FILE *file);

/* The file appears whole or not at all. */
int replace_file_with(const char *path, file_producer *produce, void *context);
int replace_file(const char *path, const struct buffer *text);

/*
 * Creates a file that must not exist, and returns a descriptor for appending. Where the file system
 * has unnamed files, it is never seen without its first bytes, even if this process is killed.
 */
int create_file(const char *path, mode_t mode, const struct buffer *first);

/* Creates a folder and its missing parents. */
int make_folders(const char *path);
/* Removes a folder with all in it, as far as it can. Links are not followed. */
void remove_tree(const char *path);
/* Adds the paths of what ends in `suffix` and is not hidden, in order. "" is the current folder. */
int list_folder(const char *path, const char *suffix, struct strings *paths);
bool is_folder(const char *path);
/* What follows the last slash. */
const char *file_name(const char *path);

struct mapping {
    const char *bytes;
    size_t size;
};

/* Maps a regular file for reading. An empty file maps to no bytes. */
int mapping_open(struct mapping *mapping, const char *path);
void mapping_close(struct mapping *mapping);

#endif
