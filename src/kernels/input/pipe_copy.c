#include "kernels/input/pipe_copy.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/xalloc.h"

struct pipe_copy {
    char *path;
    int source; /* -1 after its end */
    int file;
    uint64_t size; /* of `file` */
    struct pipe_copy *next;
};

static struct pipe_copy *copies;

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : P_tmpdir;
}

static int refuse_temporary_folder(int code)
{
    return fail(code, "a temporary copy cannot be written in %s (%s). Set TMPDIR to another folder",
                temporary_folder(), errno_text(code));
}

int open_temporary_file(const char *suffix, struct path *path)
{
    *path = path_of("%s/gpuwatt-XXXXXX%s", temporary_folder(), suffix);

    int fd = mkostemps(path->text, (int)strlen(suffix), O_CLOEXEC);

    return fd < 0 ? refuse_temporary_folder(errno) : fd;
}

int write_temporary_file(int fd, const void *bytes, size_t length)
{
    int result = write_fully(fd, bytes, length);

    return result < 0 ? refuse_temporary_folder(-result) : 0;
}

struct pipe_copy *pipe_copy_find(const char *path)
{
    struct pipe_copy *copy = copies;

    while (copy && strcmp(copy->path, path) != 0)
        copy = copy->next;
    return copy;
}

bool is_stream(const char *path)
{
    struct stat status;

    return strcmp(path, STANDARD_INPUT) == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

int pipe_copy_start(const char *path)
{
    bool is_standard = strcmp(path, STANDARD_INPUT) == 0;
    struct path name;

    if (pipe_copy_find(path) || !is_stream(path))
        return 0;
    note_input(is_standard ? "/dev/stdin" : path);

    int file = open_temporary_file("", &name);

    if (file < 0)
        return fail(-file, "cannot read %s: %s", path, last_error());
    unlink(name.text);

    int source =
        is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);

    if (source < 0) {
        int result = fail(errno, "cannot read %s: %s", path, errno_text(errno));

        close(file);
        return result;
    }

    struct pipe_copy *copy = NEW_ARRAY(struct pipe_copy, 0);

    *copy = (struct pipe_copy){
        .path = alloc_or_exit(strdup(path)), .source = source, .file = file, .next = copies};
    copies = copy;
    return 0;
}

ssize_t pipe_copy_read(struct pipe_copy *copy, void *bytes, size_t size, uint64_t offset)
{
    bool is_copied = offset < copy->size || copy->source < 0;
    ssize_t length =
        is_copied ? pread(copy->file, bytes, size, (off_t)offset) : read(copy->source, bytes, size);

    if (length < 0)
        return fail(errno, "%s", errno_text(errno));
    if (is_copied)
        return length;
    if (length == 0) {
        close(copy->source);
        copy->source = -1;
    }
    copy->size += (uint64_t)length;

    int result = write_temporary_file(copy->file, bytes, (size_t)length);

    return result < 0 ? result : length;
}
