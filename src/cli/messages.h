/* Messages on standard error. Whatever text they quote is made safe for a terminal. */
#ifndef GPUWATT_CLI_MESSAGES_H
#define GPUWATT_CLI_MESSAGES_H

#include "base/macros.h"

void warn(const char *format, ...) PRINTF_LIKE(1);
/* Returns `status`. */
int complain(int status, const char *format, ...) PRINTF_LIKE(2);

#endif
