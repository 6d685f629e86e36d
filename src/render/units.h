/* Quantities as people read them. The programs never call setlocale(), so none of this varies. */
#ifndef GPUWATT_RENDER_UNITS_H
#define GPUWATT_RENDER_UNITS_H

#include "base/macros.h"

/* Returned by value, so that several can be arguments of one call. */
struct shown {
    char text[48];
};

struct shown show(const char *format, ...) PRINTF_LIKE(1);

/* For programs: whole numbers in full, others to 15 digits. Empty for NaN. */
struct shown show_exact(double value);
/* Three digits and no exponent: 1234, 12.3, 0.00123. */
struct shown show_rounded(double value);

struct shown show_joules(double joules);   /* 412.6 kJ */
struct shown show_watts(double watts);     /* 416 W, 3.4 W */
struct shown show_percent(double share);   /* 91 % */
struct shown show_change(double percent);  /* +4.1 % */
struct shown show_bytes(double bytes);     /* 61.2 GiB */
struct shown show_seconds(double seconds); /* 12 min 04 s */

#endif
