/* The files of a profile of AMD's, in any of its layouts. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = {"pmc_perf.csv", "sysinfo.csv", "SQ_INST_LEVEL_LDS.csv",
                                        "roofline.csv"};
    const struct request request = {"", "per_wave", "0,1,2.1.20,4,12.2.2,18.3",
                                    .grouping = size % 2 ? BY_DISPATCH : BY_NOTHING};

    lay_out_files(bytes, size, names, ARRAY_LENGTH(names));
    analyse_and_write(".", &request);
    return 0;
}
