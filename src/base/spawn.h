/* Finding other programs, and running them for their output. */
#ifndef GPUWATT_BASE_SPAWN_H
#define GPUWATT_BASE_SPAWN_H

#include "base/buffer.h"

/* Looks on PATH, unless the name has a slash. Appends the path and returns true if it is there. */
bool find_program(const char *name, struct buffer *path);
/* Adds the programs that a shell pattern fits, the highest version first. */
void list_programs(const char *pattern, struct strings *paths);

/*
 * Runs it in the C locale, without input. Returns a descriptor from which all that it printed on
 * standard output can be read, or a failure. `status` is as a shell has it.
 */
int capture_output(const struct strings *arguments, int *status);
/* The same, as text. */
int capture_text(const struct strings *arguments, int *status, struct buffer *text);
/* A copy that ends with NULL, and borrows the strings. NULL without memory. */
char **as_argv(const struct strings *arguments);

#endif
