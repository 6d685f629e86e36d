/* Counting every joule once. */
#ifndef GPUWATT_SAMPLING_TOTALS_H
#define GPUWATT_SAMPLING_TOTALS_H

#include "sampling/ledger.h"

/* Decides which of the settled devices are counted, and sums them. */
void add_up(struct ledger *ledger);

#endif
