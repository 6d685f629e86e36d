/*
 * The folder that a profile goes to. Its record names the plan and every file that was written,
 * so that a profile can be resumed, and nothing else is ever replaced or removed.
 */
#ifndef GPUWATT_KERNELS_COLLECT_PROFILE_FOLDER_H
#define GPUWATT_KERNELS_COLLECT_PROFILE_FOLDER_H

#include "base/file.h"

#define PROFILE_RECORD "gpuwatt-profile.txt"
/* For a collector with its own layout. It is ours with all that is in it. */
#define KEPT_FOLDER "rocscope"

enum folder_use {
    FOLDER_NEW,    /* it must be empty */
    FOLDER_FORCE,  /* an earlier profile's files go, and others stay */
    FOLDER_RESUME, /* an earlier profile must have the same plan */
};

/* Zeroed, it is closed. */
struct profile_folder {
    char *path;
    struct buffer plan;
    struct strings files; /* ours, relative to the path */
    struct buffer scratch_path;
    bool is_outdated; /* those files are of a profile that is to be replaced */
};

/* `plan` is lines of text. `names` are the files that may be written. Nothing is made yet. */
int profile_folder_open(struct profile_folder *folder, const char *path, enum folder_use use,
                        const char *plan, const struct strings *names);
void profile_folder_close(struct profile_folder *folder);

/* Whether we wrote it, and it is still there. */
bool profile_folder_has(struct profile_folder *folder, const char *name);
/* Valid until the next call. */
const char *profile_folder_path(struct profile_folder *folder, const char *name);
/* Enters a file in the record, and makes its folder, before another program writes it. */
int profile_folder_claim(struct profile_folder *folder, const char *name);
/* The file appears whole or not at all. */
int profile_folder_write(struct profile_folder *folder, const char *name,
                         const struct buffer *text);
/* The same for what `produce` writes. */
int profile_folder_stream(struct profile_folder *folder, const char *name, file_producer *produce,
                          void *context);

/* The same for the file at the path `draft`, which is moved. */
int profile_folder_adopt(struct profile_folder *folder, const char *name, const char *draft);
/* From the record too, so that a user may put a file of that name there. */
void profile_folder_remove(struct profile_folder *folder, const char *name);

#endif
