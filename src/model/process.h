/* A process on one GPU or partition. A plain value, so that lists copy freely. */
#ifndef GPUWATT_MODEL_PROCESS_H
#define GPUWATT_MODEL_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

#include "model/device.h"

enum process_figure {
    PROCESS_MEMORY,
    PROCESS_GTT,
    PROCESS_UTILIZATION,
    PROCESS_CPU, /* 100 is one core */
    PROCESS_RESIDENT,
    PROCESS_FIGURE_COUNT,
};

enum process_text {
    PROCESS_USER,
    PROCESS_COMMAND,
    PROCESS_SLURM_JOB,
    PROCESS_CONTAINER,
    PROCESS_NOTE, /* why it has no name; a source sets it if the PID must not be looked up */
    PROCESS_TEXT_COUNT,
};

extern const char *const process_figure_names[PROCESS_FIGURE_COUNT];
extern const char *const process_text_names[PROCESS_TEXT_COUNT];

struct gpuwatt_process {
    const struct gpuwatt_device *device;
    int pid;
    int64_t uid; /* -1 if unknown */
    struct {
        gpuwatt_state state;
        double value;
    } figures[PROCESS_FIGURE_COUNT];
    char texts[PROCESS_TEXT_COUNT][128]; /* empty if unknown */
    size_t arguments_length;
    char arguments[4096]; /* each ends with a NUL */
};

/* Makes the figure known, and at least `value`. */
void process_raise(struct gpuwatt_process *process, enum process_figure figure, double value);
/* Makes the figure known, and adds `value` to it. */
void process_add(struct gpuwatt_process *process, enum process_figure figure, double value);
void process_set_text(struct gpuwatt_process *process, enum process_text which, const char *text,
                      size_t length);
/* Takes the bytes of /proc/PID/cmdline, and names the command after them. */
void process_set_arguments(struct gpuwatt_process *process, const char *bytes, size_t length);
/* Leaves only its program's name, even if it has made one title of all its arguments. */
void process_hide_arguments(struct gpuwatt_process *process);

struct process_list {
    struct gpuwatt_process *items;
    size_t count;
    bool failed; /* ran out of memory */
};

/* The entry of this process on this device, made if need be. NULL without memory. */
struct gpuwatt_process *process_list_get(struct process_list *list,
                                         const struct gpuwatt_device *device, int pid);
void process_list_copy(struct process_list *list, const struct gpuwatt_process *process);
/* Removes from `card` the processes that are also on its partition. */
void process_list_prefer(struct process_list *list, const struct gpuwatt_device *partition,
                         const struct gpuwatt_device *card);
void process_list_free(struct process_list *list);

#endif
