#include "base/clock.h"

#include <errno.h>
#include <stdio.h>

int64_t clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t monotonic_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

int64_t wall_clock_ns(void)
{
    return clock_ns(CLOCK_REALTIME);
}

double to_seconds(int64_t time_ns)
{
    return (double)time_ns / (double)SECOND;
}

struct timespec to_timespec(int64_t time_ns)
{
    return (struct timespec){.tv_sec = time_ns / SECOND, .tv_nsec = time_ns % SECOND};
}

void sleep_until(int64_t monotonic_deadline_ns)
{
    struct timespec deadline = to_timespec(monotonic_deadline_ns);

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR)
        continue;
}

struct timestamp iso_timestamp(int64_t wall_ns)
{
    struct timestamp stamp;
    time_t seconds = wall_ns / SECOND;
    struct tm utc;

    gmtime_r(&seconds, &utc);
    size_t length = strftime(stamp.text, sizeof(stamp.text), "%Y-%m-%dT%H:%M:%S", &utc);
    snprintf(stamp.text + length, sizeof(stamp.text) - length, ".%03dZ",
             (int)(wall_ns % SECOND / MILLISECOND));
    return stamp;
}
