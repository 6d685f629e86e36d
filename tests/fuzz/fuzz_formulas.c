/* A user's catalogue, which is then worked out for a small profile. */
#include <string.h>

#include "fuzz.h"

#define PROFILE                                                                               \
    "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES,TCC_HIT_sum,TCC_HIT[0]\n" \
    "0,k,0,100,4,7,1\n1,k,100,300,0,9,2\n" FILE_BREAK                                         \
    "gpu_arch,cu_per_gpu\ngfx90a,104\n" FILE_BREAK

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = {"pmc_perf.csv", "sysinfo.csv", "mine.gw"};
    char *catalogs[] = {"mine.gw"};
    struct buffer files = {0};

    buffer_put(&files, PROFILE);
    buffer_append(&files, bytes, size);
    lay_out_files((const uint8_t *)files.data, files.length, names, ARRAY_LENGTH(names));
    analyse_and_write(
        ".", &(struct request){"", "per_wave", "99,l2.hit_rate,my*", .catalogs = {catalogs, 1}});
    buffer_free(&files);
    return 0;
}
