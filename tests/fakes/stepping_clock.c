/*
 * Preloaded, it sets the wall clock back an hour whenever the file named by FAKE_CLOCK_STEP exists.
 */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    const char *trigger = getenv("FAKE_CLOCK_STEP");
    int result = (int)syscall(SYS_clock_gettime, clock, time);

    if (clock == CLOCK_REALTIME && trigger && access(trigger, F_OK) == 0)
        time->tv_sec -= 3600;
    return result;
}
