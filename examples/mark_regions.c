/* Names the phases of a program. Try: gpuwatt run --simulate -- build/examples/mark_regions */
#include <gpuwatt.h>
#include <poll.h>
#include <stddef.h>

static void work_for(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

int main(void)
{
    gpuwatt_region_begin("load");
    work_for(200);
    gpuwatt_region_end("load");

    for (int i = 0; i < 10; i++) {
        gpuwatt_region_begin("step");
        work_for(50);
        gpuwatt_region_end("step");
    }
    return 0;
}
