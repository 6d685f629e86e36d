#include "kernels/formats/side_files.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "base/xalloc.h"
#include "kernels/formats/file_probe.h"
#include "kernels/formats/rocprofv3_agents.h"
#include "kernels/input/pipe_copy.h"

#define AGENT_FILES "*agent_info.csv"

/* The files of one run differ only in the end of their names. */
bool is_lone_trace(const char *path)
{
    static const char *const ends[] = {"counter_collection.csv", "results.db", "results.json"};
    const char *end = strcasestr(file_name(path), KERNEL_TRACE_FILE);

    for (size_t i = 0; end && i < ARRAY_LENGTH(ends); i++) {
        struct path other = path_of("%.*s%s", (int)(end - path), path, ends[i]);

        if (access(other.text, F_OK) == 0 || access(path_of("%s.gz", other.text).text, F_OK) == 0)
            return false;
    }
    return end != NULL;
}

bool are_neighbours(const char *path, const char *other)
{
    size_t length = (size_t)(file_name(path) - path);

    return file_name(other) == other + length && strncmp(path, other, length) == 0;
}

void list_neighbours(const char *path, struct strings *paths)
{
    if (!pipe_copy_find(path))
        list_folder(path_of("%.*s", (int)(file_name(path) - path), path).text, "", paths);
}

const char *find_file(const struct strings *paths, const char *patterns)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (file_fits(paths->items[i], patterns))
            return paths->items[i];
    }
    return NULL;
}

/* A machine may have GPUs of several kinds, so the one that ran the first dispatch is described. */
static int read_agents(struct workload *workload, const char *path, struct sysinfo *info)
{
    const struct dispatch_store *store = &workload->inputs[workload->input_count - 1].store;
    struct agents agents = {0};
    int result = agents_read_csv(&agents, path);
    int64_t index = store->count > 0 ? store->items[0].dispatch.gpu : -1;

    if (result == 0 && agents.count == 0)
        result = fail(EBADMSG, "%s has a header but no row for a GPU", path);
    if (result == 0)
        agents_describe(&agents, agents_find(&agents, index) ? index : agents.items[0].index, info);
    agents_free(&agents);
    return result;
}

/* Every node is analysed with the first node's figures, so all must have the same chip. */
int read_side_files(struct workload *workload, const char *path, const struct strings *found)
{
    struct strings files = {0};
    struct sysinfo other = {0};
    bool is_first = workload->sysinfo.values.count == 0;
    struct sysinfo *info = is_first ? &workload->sysinfo : &other;

    list_neighbours(path, &files);

    const char *sysinfo = find_file(&files, "sysinfo.csv");
    const char *roofline = find_file(&files, "roofline.csv");
    const char *agents = find_file(find_file(&files, AGENT_FILES) ? &files : found, AGENT_FILES);
    int result = sysinfo  ? sysinfo_read(info, sysinfo)
                 : agents ? read_agents(workload, agents, info)
                          : 0;
    const char *arch = sysinfo_text(&workload->sysinfo, "gpu_arch");

    if (result == 0 && is_first && roofline && sysinfo_read_roofline(info, roofline) < 0)
        strings_add(&workload->warnings, "%s. Ceilings are theoretical.", last_error());
    if (result == 0 && sysinfo && strcasecmp(sysinfo_text(info, "gpu_arch"), arch) != 0)
        result = fail(EINVAL, "%s is of %s, but other folders are of %s: choose some with --node",
                      sysinfo, sysinfo_text(info, "gpu_arch"), arch);
    sysinfo_free(&other);
    strings_free(&files);
    return result;
}
