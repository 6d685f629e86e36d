#include "jobs/memory_watch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parse.h"
#include "sources/procfs.h"

#define FIRST_INTERVAL_NS (125 * MILLISECOND)
#define LONGEST_INTERVAL_NS SECOND
/*
 * The kernel walks a process's page tables to divide its shared pages. So that a large job costs no
 * more than a small one, scans get this much CPU time, and then one part in so many of the run.
 */
#define FIRST_ALLOWANCE_NS (50 * MILLISECOND)
#define RUN_TIME_PER_SCAN_TIME 2000
/* A job is measured again once it has grown by one part in so many, or after this time. */
#define NOTABLE_GROWTH_DIVISOR 100
#define LONGEST_UNMEASURED_NS (30 * SECOND)

struct known_process {
    unsigned pid;
    bool is_the_jobs;
    bool is_new; /* the scan before did not see it */
    struct process_stat stat;
};

static int compare_pids(const void *a, const void *b)
{
    unsigned first = ((const struct known_process *)a)->pid;
    unsigned second = ((const struct known_process *)b)->pid;

    return (first > second) - (first < second);
}

static const struct known_process *find_known(const struct memory_watch *watch, unsigned pid)
{
    struct known_process key = {pid};

    if (watch->known_count == 0)
        return NULL;
    return bsearch(&key, watch->known, watch->known_count, sizeof(key), compare_pids);
}

/* A process that is known not to be the job's is not read again, which keeps a scan cheap. */
static struct known_process look_at(const struct memory_watch *watch, unsigned pid)
{
    const struct known_process *earlier = find_known(watch, pid);
    struct known_process process = {pid};
    char text[1024];

    if (earlier && !earlier->is_the_jobs)
        return process;
    sysroot_text(&watch->root, text, sizeof(text), "/proc/%u/stat", pid);
    if (!procfs_process_stat(text, &process.stat))
        return process;
    process.is_new = !earlier || earlier->stat.start_tick != process.stat.start_tick;
    process.is_the_jobs = !process.is_new || pid == (unsigned)watch->job;
    return process;
}

/* PIDs wrap around, so a child may precede its parent in the list. */
static void mark_descendants(struct memory_watch *watch)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < watch->known_count; i++) {
            struct known_process *process = &watch->known[i];

            if (!process->is_new || process->is_the_jobs)
                continue;

            const struct known_process *parent = find_known(watch, (unsigned)process->stat.parent);

            process->is_the_jobs = parent && parent->is_the_jobs;
            has_grown |= process->is_the_jobs;
        }
    }
}

static void list_processes(struct memory_watch *watch)
{
    struct known_process *known = NULL;
    size_t count = 0;
    struct number_folder folder;
    unsigned pid;

    number_folder_open(&folder, &watch->root, "/proc");
    while (number_folder_next(&folder, &pid) && ARRAY_PUSH(known, count))
        known[count - 1] = look_at(watch, pid);
    number_folder_close(&folder);
    if (count > 1)
        qsort(known, count, sizeof(*known), compare_pids);
    free(watch->known);
    watch->known = known;
    watch->known_count = count;
    mark_descendants(watch);
    watch->member_count = 0;
    for (size_t i = 0; i < count; i++)
        watch->member_count += known[i].is_the_jobs;
}

/* The last field of /proc/loadavg is the newest PID. Some sandboxes leave it at 0. */
static bool may_have_new_processes(struct memory_watch *watch)
{
    char text[128];
    uint64_t earlier = watch->newest_pid;

    sysroot_text(&watch->root, text, sizeof(text), "/proc/loadavg");

    const char *field = strrchr(text, ' ');

    return !field || !parse_uint(field, 10, &watch->newest_pid) || watch->newest_pid == 0 ||
           watch->newest_pid != earlier;
}

static uint64_t sum_resident_pages(const struct memory_watch *watch)
{
    uint64_t pages = 0;

    for (size_t i = 0; i < watch->known_count; i++)
        pages += watch->known[i].is_the_jobs ? watch->known[i].stat.resident_pages : 0;
    return pages;
}

static int64_t sum_proportional_sizes(const struct memory_watch *watch)
{
    uint64_t total_kib = 0;

    for (size_t i = 0; i < watch->known_count && watch->ticker.is_running; i++) {
        char text[512];
        uint64_t kib;

        if (!watch->known[i].is_the_jobs)
            continue;
        sysroot_text(&watch->root, text, sizeof(text), "/proc/%u/smaps_rollup",
                     watch->known[i].pid);
        if (find_uint(text, "Pss", &kib))
            total_kib += kib;
    }
    return (int64_t)total_kib * 1024;
}

/*
 * Resident sizes count a shared page again and again, so they are a cheap upper bound of the sum.
 * They do not grow when a worker gets its own copy of such a page, so time counts too.
 */
static void measure_if_due(struct memory_watch *watch)
{
    uint64_t pages = sum_resident_pages(watch);
    bool has_grown = pages > watch->measured_pages + watch->measured_pages / NOTABLE_GROWTH_DIVISOR;

    watch->measured_pages = MIN(watch->measured_pages, pages);
    if (pages <= (uint64_t)(watch->peak_bytes / sysconf(_SC_PAGESIZE)) ||
        (!has_grown && monotonic_ns() - watch->measured_ns < LONGEST_UNMEASURED_NS))
        return;

    int64_t bytes = sum_proportional_sizes(watch);

    watch->peak_bytes = MAX(watch->peak_bytes, bytes);
    watch->measured_pages = pages;
    watch->measured_ns = monotonic_ns();
}

static int64_t thread_cpu_ns(void)
{
    struct timespec time = {0};

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

/* The ticker's first call comes as the job starts, and only sets the time of the first scan. */
static int64_t scan(void *context)
{
    struct memory_watch *watch = context;

    if (watch->interval_ns > 0 && (may_have_new_processes(watch) || watch->member_count > 1))
        list_processes(watch);
    if (watch->member_count > 1)
        measure_if_due(watch);
    watch->interval_ns = MIN(MAX(2 * watch->interval_ns, FIRST_INTERVAL_NS), LONGEST_INTERVAL_NS);

    int64_t due_ns = monotonic_ns() + watch->interval_ns;
    int64_t affordable_ns =
        watch->started_ns + (thread_cpu_ns() - FIRST_ALLOWANCE_NS) * RUN_TIME_PER_SCAN_TIME;

    return MAX(due_ns, affordable_ns);
}

void memory_watch_start(struct memory_watch *watch, pid_t job)
{
    *watch = (struct memory_watch){.job = job, .started_ns = monotonic_ns()};
    sysroot_open(&watch->root, NULL); /* the job is real, even where the machine is a capture */
    ticker_start(&watch->ticker, scan, watch);
}

int64_t memory_watch_stop(struct memory_watch *watch)
{
    ticker_stop(&watch->ticker);
    free(watch->known);
    return watch->peak_bytes;
}
