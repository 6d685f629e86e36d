#include "jobs/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/parse.h"

#define LONGEST_NAME_PART 64
#define MOST_TRIES 100000

/* The recording keeps the true text; file names get a tame copy. */
static void put_name_part(struct buffer *path, const char *text)
{
    for (size_t i = 0; text[i] && i < LONGEST_NAME_PART; i++) {
        char lower = (char)(text[i] | 0x20);
        bool is_tame =
            (lower >= 'a' && lower <= 'z') || is_digit(text[i]) || (i > 0 && strchr("-.", text[i]));

        buffer_append(path, is_tame ? text + i : "_", 1);
    }
}

static struct buffer recording_path(const struct run_folder *folder, const char *hostname)
{
    struct buffer path = {0};

    buffer_printf(&path, "%s/", buffer_text(&folder->path));
    put_name_part(&path, hostname);
    buffer_put(&path, RECORDING_SUFFIX);
    return path;
}

static int make_new_folder(struct run_folder *folder)
{
    size_t path_length = folder->path.length;
    size_t id_length = folder->run_id.length;

    for (int attempt = 1; !folder->path.failed && !folder->run_id.failed; attempt++) {
        if (mkdir(folder->path.data, 0777) == 0)
            return 0;
        if (errno != EEXIST || attempt == MOST_TRIES)
            return -errno;
        buffer_truncate(&folder->path, path_length);
        buffer_truncate(&folder->run_id, id_length);
        buffer_printf(&folder->path, "_%d", attempt);
        buffer_printf(&folder->run_id, "_%d", attempt);
    }
    return -ENOMEM;
}

int run_folder_create(struct run_folder *folder, const char *results, const char *name,
                      const char *run_id, const char *hostname)
{
    *folder = (struct run_folder){.fd = -1};
    buffer_put(&folder->run_id, run_id);
    buffer_printf(&folder->path, "%s%s", results, ends_with(results, "/") ? "" : "/");
    put_name_part(&folder->path, name);
    buffer_put_char(&folder->path, '-');
    put_name_part(&folder->path, run_id);

    int result = make_folders(results);

    if (result == 0)
        result = make_new_folder(folder);
    if (result == 0) {
        struct buffer path = recording_path(folder, hostname);

        folder->fd =
            open(buffer_text(&path), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
        result = folder->fd < 0 ? -errno : 0;
        if (result < 0)
            rmdir(folder->path.data);
        buffer_free(&path);
    }
    return result < 0 ? fail(-result, "cannot record in %s: %s", results, errno_text(-result)) : 0;
}

void run_folder_discard(struct run_folder *folder, const char *hostname)
{
    if (folder->fd < 0)
        return;

    struct buffer path = recording_path(folder, hostname);

    close(folder->fd);
    folder->fd = -1;
    unlink(buffer_text(&path));
    rmdir(buffer_text(&folder->path));
    buffer_free(&path);
}

void run_folder_close(struct run_folder *folder)
{
    if (folder->fd >= 0)
        close(folder->fd);
    buffer_free(&folder->path);
    buffer_free(&folder->run_id);
    folder->fd = -1;
}

/* Copying a folder changes its files' times, so those serve only for an unreadable recording. */
static int64_t start_of_run(const char *recording)
{
    struct description description;
    struct stat status;
    int64_t started_ns = 0;

    if (recording_read_description(recording, &description) == 0)
        started_ns = description.started_ns;
    else if (stat(recording, &status) == 0)
        started_ns = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
    description_free(&description);
    return started_ns;
}

static void find_latest_run(const char *results, struct strings *recordings)
{
    struct strings folders = {0};
    int64_t latest_ns = -1;

    list_folder(results, "", &folders);
    for (size_t i = 0; i < folders.count; i++) {
        struct strings files = {0};

        list_folder(folders.items[i], RECORDING_SUFFIX, &files);

        int64_t started_ns = files.count > 0 ? start_of_run(files.items[0]) : INT64_MIN;

        if (started_ns < latest_ns) {
            strings_free(&files);
            continue;
        }
        latest_ns = started_ns;
        strings_free(recordings);
        *recordings = files;
    }
    strings_free(&folders);
}

static int find_recordings(const char *path, struct strings *recordings)
{
    int result = list_folder(path, RECORDING_SUFFIX, recordings);

    if (result == -ENOTDIR)
        return strings_add(recordings, "%s", path);
    if (result < 0)
        return fail(-result, "cannot read %s: %s", path, errno_text(-result));
    if (recordings->count == 0)
        find_latest_run(path, recordings);
    if (recordings->count == 0)
        return fail(ENOENT, "there is no run in %s: neither it nor its folders hold a %s file",
                    path, RECORDING_SUFFIX);
    return 0;
}

int run_folder_read(const char *path, struct summary *summary)
{
    struct strings recordings = {0};
    int result = find_recordings(path, &recordings);

    for (size_t i = 0; i < recordings.count; i++) {
        result = summary_read_file(summary, recordings.items[i]);
        if (result < 0) {
            strings_add(&summary->findings.warnings, "%s", last_error());
            summary->findings.is_incomplete |= result != -EEXIST;
        }
    }
    strings_free(&recordings);
    if (summary->host_count == 0)
        return result;
    summary_settle(summary);
    return 0;
}
