#include "sampling/ticker.h"

#include "base/clock.h"
#include "base/thread.h"

bool cadence_advance(struct cadence *cadence, int64_t now_ns)
{
    int64_t tick = (now_ns - cadence->origin_ns) / cadence->period_ns;

    if (tick <= cadence->tick)
        return false;
    cadence->missed += (uint64_t)(tick - cadence->tick - 1);
    cadence->tick = tick;
    return true;
}

int64_t cadence_next_ns(const struct cadence *cadence)
{
    return cadence->origin_ns + (cadence->tick + 1) * cadence->period_ns;
}

void cadence_sleep(struct cadence *cadence)
{
    sleep_until(cadence_next_ns(cadence));
    cadence_advance(cadence, monotonic_ns());
}

static void *run_ticker(void *argument)
{
    struct ticker *ticker = argument;

    for (bool is_running = true; is_running;) {
        int64_t next_ns = ticker->step(ticker->context);

        pthread_mutex_lock(&ticker->lock);
        while (ticker->is_running && condition_wait_until(&ticker->wake, &ticker->lock, next_ns))
            continue;
        is_running = ticker->is_running;
        pthread_mutex_unlock(&ticker->lock);
    }
    return NULL;
}

static void release(struct ticker *ticker)
{
    ticker->is_running = false;
    pthread_cond_destroy(&ticker->wake);
    pthread_mutex_destroy(&ticker->lock);
}

int ticker_start(struct ticker *ticker, int64_t (*step)(void *context), void *context)
{
    *ticker = (struct ticker){.step = step, .context = context, .is_running = true};
    pthread_mutex_init(&ticker->lock, NULL);
    condition_init(&ticker->wake);

    int result = thread_start(&ticker->thread, run_ticker, ticker);

    if (result < 0)
        release(ticker);
    return result;
}

void ticker_stop(struct ticker *ticker)
{
    if (!ticker->is_running)
        return;
    pthread_mutex_lock(&ticker->lock);
    ticker->is_running = false;
    pthread_cond_signal(&ticker->wake);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
    release(ticker);
}
