/* An export of Nsight Compute's. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    lay_out_files(bytes, size, (const char *[]){"ncu.csv"}, 1);
    analyse_and_write("ncu.csv", &(struct request){"", "per_wave", "0,1,2,4,7"});
    return 0;
}
