/* replay FOLDER: gives the target each file in it. */
#include <stdlib.h>

#include "base/file.h"
#include "fuzz.h"

int main(int argc, char **argv)
{
    struct strings paths = {0};
    int result = argc == 2 ? list_folder(argv[1], "", &paths) : -1;
    size_t count = paths.count;

    for (size_t i = 0; result == 0 && i < count; i++) {
        struct mapping input;

        result = mapping_open(&input, paths.items[i]);
        if (result == 0)
            LLVMFuzzerTestOneInput((const uint8_t *)input.bytes, input.size);
        mapping_close(&input);
    }
    strings_free(&paths);
    return result == 0 && count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
