#include "kernels/formats/formats.h"

#include <string.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/formats/folder_search.h"
#include "kernels/formats/other_files.h"
#include "kernels/formats/side_files.h"
#include "kernels/input/pipe_copy.h"

#define MOST_NAMED_FILES 5

extern const struct profile_format pmc_perf_format, pass_files_format, rocprofv3_counters_format,
    rocpd_counters_format, rocprofv3_json_counters_format, rocprofv3_trace_format,
    ncu_export_format, ncu_report_format, rocprof_csv_format, rocpd_trace_format,
    rocprofv3_json_trace_format, kineto_format, nsys_sqlite_format, nsys_report_format,
    nsys_csv_format;

/*
 * Counters come before traces, and an export before a report, which only the vendor's tool reads.
 */
const struct profile_format *const profile_formats[] = {
    &pmc_perf_format,
    &pass_files_format,
    &rocprofv3_counters_format,
    &rocpd_counters_format,
    &rocprofv3_json_counters_format,
    &rocprofv3_trace_format,
    &ncu_export_format,
    &ncu_report_format,
    &rocpd_trace_format,
    &rocprofv3_json_trace_format,
    &kineto_format,
    &nsys_sqlite_format,
    &nsys_report_format,
    &nsys_csv_format,
    &rocprof_csv_format,
    NULL,
};

/* Adds the folder of `path`, relative to the search's root. The root is "", and may be left out. */
static void add_folder_of(const struct folder_search *search, const char *path, bool with_root,
                          struct strings *folders)
{
    const char *start = search_relative_path(search, path);
    int length = (int)MAX(file_name(path) - start - 1, 0);

    if (length > 0 || with_root)
        strings_add_once(folders, "%.*s", length, start);
}

/* Whether `nodes` is empty, or names any folder between the search's root and the file. */
static bool is_chosen(const struct folder_search *search, const char *nodes, const char *path)
{
    char node[256];

    for (const char *list = nodes; next_item(&list, node, sizeof(node));) {
        for (const char *rest = path + strlen(search->root); *rest; rest += strcspn(rest, "/")) {
            rest += strspn(rest, "/");
            if (scan_prefix(&rest, node) && *rest == '/')
                return true;
        }
    }
    return !*nodes;
}

static bool is_companion(const char *path, const struct profile_format *format)
{
    return file_fits(path, format->companions) && !is_lone_trace(path);
}

/* Appends the chosen files that neither are of `format`, which may be NULL, nor belong to it. */
static void put_other_files(const struct folder_search *search, const char *nodes,
                            const struct profile_format *format, struct buffer *list)
{
    size_t count = 0;

    for (size_t i = 0; i < search->paths.count + search->too_deep.count; i++) {
        bool is_file = i < search->paths.count;
        const char *path =
            is_file ? search->paths.items[i] : search->too_deep.items[i - search->paths.count];
        bool belongs =
            is_file && format && (search->files[i].format == format || is_companion(path, format));

        if (!belongs && is_chosen(search, nodes, path) && count++ < MOST_NAMED_FILES)
            buffer_join(list, ", ", search_relative_path(search, path));
    }
    if (count > MOST_NAMED_FILES)
        buffer_printf(list, " and %zu more", count - MOST_NAMED_FILES);
}

static int refuse_folder(const struct folder_search *search, const char *nodes)
{
    struct strings names = {0};
    struct buffer list = {0};
    struct buffer others = {0};

    if (*nodes)
        return fail(ENOENT, "%s has no subfolder '%s' with a profile in it", search->root, nodes);
    for (const struct profile_format *const *format = profile_formats; *format; format++)
        strings_add_once(&names, "%s", (*format)->name);
    for (size_t i = 0; i < names.count; i++)
        buffer_join(&list, i + 1 < names.count ? ", " : " or ", names.items[i]);
    put_other_files(search, nodes, NULL, &others);
    if (others.length > 0)
        buffer_printf(&list, ". Passed over: %s. Name one to learn why", others.data);

    int result = fail(ENOENT, "there is no profile in %s: no %s", search->root, buffer_text(&list));

    strings_free(&names);
    buffer_free(&list);
    buffer_free(&others);
    return result;
}

/*
 * Returns the place of the first path whose successor lies in the same folder, or else the count.
 */
static size_t first_of_neighbours(const struct strings *paths)
{
    for (size_t i = 0; i + 1 < paths->count; i++) {
        if (are_neighbours(paths->items[i], paths->items[i + 1]))
            return i;
    }
    return paths->count;
}

static int load_files(struct workload *workload, const struct folder_search *search,
                      const char *nodes, const struct profile_format *format,
                      const struct profile_files *files)
{
    size_t first = first_of_neighbours(&files->paths);
    struct buffer others = {0};

    if (format->is_whole_profile && first < files->paths.count)
        return fail(EINVAL, "%s and %s lie in one folder: name the one that you mean",
                    files->paths.items[first], file_name(files->paths.items[first + 1]));
    put_other_files(search, nodes, format, &others);
    if (others.length > 0)
        strings_add(&workload->warnings, "passed over in %s: %s. Name one to analyse it.",
                    search->root, others.data);
    buffer_free(&others);
    return format->load(workload, files);
}

/* Loads the chosen files of the first format that has any. */
static int load_folder(struct workload *workload, struct folder_search *search, const char *nodes)
{
    for (const struct profile_format *const *format = profile_formats; *format; format++) {
        struct profile_files files = {.found = &search->paths};

        for (size_t i = 0; i < search->paths.count; i++) {
            if (!search_is_of_format(search, i, *format))
                continue;
            add_folder_of(search, search->paths.items[i], false, &workload->nodes);
            if (is_chosen(search, nodes, search->paths.items[i]))
                strings_add(&files.paths, "%s", search->paths.items[i]);
        }
        if (files.paths.count > 0) {
            int result = load_files(workload, search, nodes, *format, &files);

            strings_free(&files.paths);
            return result;
        }
    }
    return refuse_folder(search, nodes);
}

/* Returns NULL, with a message, for a file that no reader takes. */
static const struct profile_format *detect_format(const char *path)
{
    const struct profile_format *const *format = profile_formats;
    struct file_probe probe;
    int result = probe_open(&probe, path);

    if (result == 0)
        result = refuse_other_file(&probe);
    while (result == 0 && *format && !((*format)->detect && (*format)->detect(&probe)))
        format++;
    if (result == 0 && !*format)
        result = refuse_unknown_file(&probe);
    probe_close(&probe);
    return result == 0 ? *format : NULL;
}

static int load_file(struct workload *workload, const char *path)
{
    const struct profile_format *format = pipe_copy_start(path) == 0 ? detect_format(path) : NULL;
    struct profile_files files = {.found = &files.paths};

    strings_add(&files.paths, "%s", path);

    int result = format ? format->load(workload, &files) : -EBADMSG;

    strings_free(&files.paths);
    return result;
}

int workload_open(struct workload *workload, const char *path, const char *nodes)
{
    struct folder_search search;

    workload_init(workload);
    if (!is_folder(path))
        return load_file(workload, path);
    search_start(&search, path);

    int result = load_folder(workload, &search, nodes);

    search_free(&search);
    return result;
}

/* Returns the length of a relative folder, without the pmc_N in which rocprofv3 keeps a pass. */
static int length_without_pass(const char *folder)
{
    const char *pass = strstr(folder, "/pmc_");

    return pass && is_digit(pass[strlen("/pmc_")]) ? (int)(pass - folder) : (int)strlen(folder);
}

/* Whether opening `folder` would find one of the first `count` folders. */
static bool covers_any(const char *folder, const struct strings *folders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *rest = folders->items[i];

        if (scan_prefix(&rest, folder) && (!*folder || !*rest || *rest == '/'))
            return true;
    }
    return false;
}

/*
 * Adds the profiles of one format. A file is listed itself where its folder would open as something
 * else. Returns whether some of them cannot be merged.
 */
static bool list_of_format(struct folder_search *search, const struct profile_format *format,
                           struct strings *taken_folders, struct strings *workloads)
{
    struct strings paths = {0};
    size_t taken_count = taken_folders->count;

    for (size_t i = 0; i < search->paths.count; i++) {
        if (search_is_of_format(search, i, format))
            strings_add(&paths, "%s", search->paths.items[i]);
    }

    bool has_neighbours = first_of_neighbours(&paths) < paths.count;
    bool is_ambiguous = format->is_whole_profile && has_neighbours;

    for (size_t i = 0; i < paths.count; i++) {
        struct strings folders = {0};

        add_folder_of(search, paths.items[i], true, &folders);

        const char *folder = folders.items[0];
        bool is_taken = covers_any(folder, taken_folders, taken_count);

        if ((format->is_whole_profile || format->is_one_rank) && (has_neighbours || is_taken))
            strings_add(workloads, "%s", search_relative_path(search, paths.items[i]));
        if (!is_taken && !is_ambiguous)
            strings_add_once(workloads, "%.*s", length_without_pass(folder), folder);
        strings_merge(taken_folders, &folders);
        strings_free(&folders);
    }
    strings_free(&paths);
    return is_ambiguous;
}

bool list_workloads(const char *path, struct strings *workloads)
{
    struct folder_search search;
    struct strings taken_folders = {0};
    bool can_merge = true;

    search_start(&search, path);
    for (const struct profile_format *const *format = profile_formats; *format; format++) {
        bool is_first = workloads->count == 0;

        if (list_of_format(&search, *format, &taken_folders, workloads) && is_first)
            can_merge = false;
    }
    strings_free(&taken_folders);
    search_free(&search);
    return can_merge;
}
