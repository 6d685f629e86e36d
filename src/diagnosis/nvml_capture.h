/* NVML's answers and timings, for a bug report. tests/fakes/nvml_replay.c plays them back. */
#ifndef GPUWATT_DIAGNOSIS_NVML_CAPTURE_H
#define GPUWATT_DIAGNOSIS_NVML_CAPTURE_H

#include "base/buffer.h"
#include "model/options.h"

#define NVML_CAPTURE_FILE "nvml.txt"

/*
 * Asks NVML everything that gpuwatt may ask, a few times, and puts the transcript into `text`, with
 * UUIDs replaced. `text` stays empty if there is no library. Fails as transcript_record() does.
 */
int capture_nvml(const struct gpuwatt_options *options, struct buffer *text);

#endif
