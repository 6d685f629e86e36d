/* Counting every joule once. */
#ifndef GPUWATT_JOBS_TOTALS_H
#define GPUWATT_JOBS_TOTALS_H

#include "jobs/host_account.h"

/* Decides which of a host's settled devices are counted, and sums them. */
void add_up_host(struct host_account *host);

bool has_energy(const struct device_account *account);

#endif
