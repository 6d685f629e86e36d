/* Xid errors. NVML keeps no count of them, so they are counted from the first reading on. */
#include "sources/nvml/nvml.h"

#define MOST_EVENTS_A_PASS 1000

static int start_watching(struct nvml *nvml, const struct nvml_device *device)
{
    int result = nvml->events ? NVML_OK : NVML_CALL(nvml->api.events_new, &nvml->events);

    if (result != NVML_OK)
        return result;
    if (!nvml->api.events_next)
        return NVML_NO_FUNCTION;
    return NVML_CALL(nvml->api.events_watch, device->handle, NVML_XID_EVENT, nvml->events);
}

static void take_events(struct source *source)
{
    const struct nvml *nvml = source->state;
    struct nvml_event event;

    for (int i = 0;
         i < MOST_EVENTS_A_PASS && nvml->api.events_next(nvml->events, &event, 0) == NVML_OK; i++) {
        for (size_t j = 0; j < source->found.count; j++) {
            struct nvml_device *device = source->found.devices[j]->handle;

            if (device->handle == event.device && event.type == NVML_XID_EVENT) {
                device->xid_count++;
                device->last_xid = (int64_t)event.data;
            }
        }
    }
}

static gpuwatt_state read_xids(struct source *source, struct gpuwatt_sensor *sensor, int64_t *raw)
{
    struct nvml *nvml = source->state;
    struct nvml_device *device = sensor->device->handle;

    if (device->watch_call.pass == 0)
        device->watch_call = (struct shared_call){source->pass, start_watching(nvml, device)};
    if (device->watch_call.result != NVML_OK)
        return nvml_state(device->watch_call.result);
    if (device->watch_call.pass == source->pass)
        return GPUWATT_PENDING; /* "0 errors" would speak of no time at all */
    if (source_is_new_pass(source, &nvml->events_pass))
        take_events(source);
    *raw = sensor->metric == METRIC_XID_ERRORS ? device->xid_count : device->last_xid;
    return GPUWATT_OK;
}

void nvml_add_xids(struct gpuwatt_device *device)
{
    static const struct nvml_family family = {read_xids};

    device_add_sensor(device, METRIC_XID_ERRORS, 1)->channel = &family;
    device_add_sensor(device, METRIC_XID_LAST, 1)->channel = &family;
}
