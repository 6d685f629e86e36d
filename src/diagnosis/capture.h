/* A copy of the files that were read, fit to attach to a public bug report. */
#ifndef GPUWATT_DIAGNOSIS_CAPTURE_H
#define GPUWATT_DIAGNOSIS_CAPTURE_H

#include "base/buffer.h"
#include "base/sysroot.h"

/*
 * Starts to note every file that is opened under a system root. Call it before any thread starts.
 */
void capture_begin(void);

/*
 * Reads the noted files again, and appends them to `tar` without serial numbers, the host's name,
 * user names or command lines. Returns how many there are.
 */
size_t capture_finish(const struct sysroot *root, struct buffer *tar);

#endif
