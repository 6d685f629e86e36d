/* Failures: a function returns a negative errno value and leaves a sentence for its thread. */
#ifndef GPUWATT_BASE_ERROR_H
#define GPUWATT_BASE_ERROR_H

#include "base/macros.h"

/* Keeps the sentence and returns -code. The arguments may include last_error(). */
int fail(int code, const char *format, ...) PRINTF_LIKE(2);
int fail_no_memory(void);

const char *last_error(void);

/* strerror() without the locale or shared storage. Valid until the thread's next call. */
const char *errno_text(int code);

#endif
