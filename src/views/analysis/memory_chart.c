#include "views/analysis/memory_chart.h"

#include <math.h>
#include <string.h>

#define FIELD_WIDTH 7

/* Each "#######" is replaced by the value of the next term in its line's `names`. */
static const struct {
    const char *drawing;
    const char *names[5];
} lines[] = {
    {"+--------------------------------------------------------------------------+"},
    {"| CUs  active #######  of #######   waves/CU #######   wave life #######   |",
     {"cu.active", "cu.count", "occupancy.waves_per_cu", "wave.life"}},
    {"| instr  VALU #######  MFMA #######  SALU #######  branch #######          |",
     {"mix.vector", "mix.mfma", "mix.salu", "mix.branch"}},
    {"+---+------------------+------------------+------------------+-------------+"},
    {"    | req #######      | rd  #######      | req #######      | req #######",
     {"mix.lds", "l1.reads", "sl1.requests", "l1i.requests"}},
    {"    |                  | wr  #######      |                  |", {"l1.writes"}},
    {"    v                  v at  #######      v                  v", {"l1.atomics"}},
    {"+-- LDS ---------+ +-- vector L1 ---+ +-- scalar L1 ---+ +-- instructions -+"},
    {"| busy % ####### | | hit %  ####### | | hit %  ####### | | hit %   ####### |",
     {"lds.busy", "l1.hit_rate", "sl1.hits_of_requests", "l1i.hits_of_requests"}},
    {"| cycles ####### | | cycles ####### | | cycles ####### | | cycles  ####### |",
     {"lds.latency", "l1.latency", "sl1.latency", "l1i.latency"}},
    {"+----------------+ +---+------------+ +---+------------+ +---+-------------+"},
    {"                       | rd  #######      | rd  #######      | rd  #######",
     {"l1.l2_reads", "sl1.l2_reads", "l1i.l2_reads"}},
    {"                       | wr  #######      | wr  #######      |",
     {"l1.l2_writes", "sl1.l2_writes"}},
    {"                       v at  #######      v at  #######      v",
     {"l1.l2_atomics", "sl1.l2_atomics"}},
    {"                   +-- L2 -------------------------------------------------+"},
    {"                   | hit % #######   cycles: read #######  write #######   |",
     {"l2.hit_rate_or_0", "l2.read_latency", "l2.write_latency"}},
    {"                   +---+---------------------------------------------------+"},
    {"                       v rd  #######   wr #######   at #######",
     {"fabric.reads", "fabric.writes", "fabric.atomics"}},
    {"                   +-- fabric ---------------------------------------------+"},
    {"                   | cycles: read #######  write #######  atomic #######   |",
     {"fabric.read_latency_or_0", "fabric.write_latency_or_0", "fabric.atomic_latency_or_0"}},
    {"                   +---+---------------------------------------------------+"},
    {"                       v rd  #######   wr #######",
     {"fabric.hbm_reads", "fabric.hbm_writes"}},
    {"                     HBM"},
};

static struct short_text show_field(const struct result *first, const struct result *end,
                                    const char *name)
{
    while (first < end && strcmp(first->term->name, name) != 0)
        first++;

    double value = first < end ? first->statistics[STAT_OVERALL] : NAN;

    if (!isfinite(value))
        return short_printf("-");
    return fabs(value) < 999999 ? short_printf("%.*f", fabs(value) < 10 && value != 0, value)
                                : short_printf("%.1e", value);
}

void add_memory_chart(const struct analysis *analysis, const struct result *first,
                      const struct result *end, struct document *document)
{
    struct buffer line = {0};

    for (size_t i = 0; i < ARRAY_LENGTH(lines); i++) {
        const char *rest = lines[i].drawing;

        buffer_truncate(&line, 0);
        for (const char *const *name = lines[i].names; *name; name++) {
            int length = (int)strcspn(rest, "#");

            buffer_printf(&line, "%.*s%*s", length, rest, FIELD_WIDTH,
                          show_field(first, end, *name).text);
            rest += length + FIELD_WIDTH;
        }
        document_add(document, BLOCK_DRAWING, "%s%s", buffer_text(&line), rest);
    }
    document_add(document, BLOCK_PARAGRAPH, "Overall values. Instructions and requests are per %s.",
                 analysis->normalisation->unit);
    buffer_free(&line);
}
