/* What a run cost: every figure of a report, derived from its hosts' recordings. */
#ifndef GPUWATT_JOBS_SUMMARY_H
#define GPUWATT_JOBS_SUMMARY_H

#include "jobs/findings.h"
#include "jobs/host_account.h"

/* The world's mean in the IEA's 2019 report, and a round European price. */
#define DEFAULT_CO2_G_PER_KWH 475.0
#define DEFAULT_PRICE_PER_KWH 0.30
#define DEFAULT_CURRENCY "EUR"

/* Zeroed, it is empty. */
struct summary {
    struct host_account **hosts;
    size_t host_count;
    struct findings findings;

    /* Set by summary_settle(). Figures are NaN if nothing could be measured. */
    const struct description *run; /* the first host's */
    const struct ending *ending;   /* the first that failed, else the first; NULL if none ended */
    int64_t duration_ns;
    double joules;
    double error_j;
    double kwh;
    double co2_g;
    double cost;
    bool is_simulated;
    bool has_estimate;
};

/* A new, zeroed host. NULL without memory. */
struct host_account *summary_add_host(struct summary *summary);
/* Adds the host in a recording. A cut or damaged file gives all that is left of it. */
int summary_read_file(struct summary *summary, const char *path);
/* Needs at least one host. */
void summary_settle(struct summary *summary);
void summary_free(struct summary *summary);

/* Reads only a recording's description. Free that whether or not this succeeds. */
int recording_read_description(const char *path, struct description *description);

#endif
