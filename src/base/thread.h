/* Threads that stay out of the host program's way. */
#ifndef GPUWATT_BASE_THREAD_H
#define GPUWATT_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* The new thread blocks every signal, so the program's handlers never run on it. */
int thread_start(pthread_t *thread, void *(*body)(void *), void *argument);

/* A condition whose deadlines are on the monotonic clock. */
void condition_init(pthread_cond_t *condition);
/* False once the deadline has passed. */
bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns);

#endif
