/* Activity within the GPU, from GPM (Hopper on): each figure compares two samples. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "sources/nvml/nvml.h"

#define SHORTEST_SPAN_NS (100 * MILLISECOND)
#define RAW_PER_PERCENT 100

/* In the order of the metrics from METRIC_SM_ACTIVE on. */
static const unsigned ids[NVML_ACTIVITY_COUNT] = {NVML_GPM_SM_ACTIVE, NVML_GPM_OCCUPANCY,
                                                  NVML_GPM_TENSOR_ACTIVE, NVML_GPM_DRAM_ACTIVE};

_Static_assert(METRIC_DRAM_ACTIVE - METRIC_SM_ACTIVE + 1 == NVML_ACTIVITY_COUNT,
               "keep them together");

static nvml_handle card_handle(const struct gpuwatt_device *device)
{
    return ((const struct nvml_device *)device_card(device)->handle)->handle;
}

static int prepare(const struct nvml_api *api, const struct gpuwatt_device *device,
                   struct nvml_activity *activity)
{
    struct nvml_gpm_support support = {NVML_GPM_VERSION};
    int result = NVML_CALL(api->gpm_support, card_handle(device), &support);

    if (result == NVML_OK && !support.is_supported)
        return NVML_UNSUPPORTED;
    for (size_t i = 0; result == NVML_OK && i < 2; i++) {
        if (!activity->samples[i])
            result = NVML_CALL(api->gpm_new, &activity->samples[i]);
    }
    return result;
}

static int take_sample(const struct nvml_api *api, const struct gpuwatt_device *device,
                       nvml_handle sample)
{
    const struct nvml_device *gpu = device->handle;

    if (device->parent)
        return NVML_CALL(api->gpm_instance_sample, card_handle(device), gpu->gpu_instance, sample);
    return NVML_CALL(api->gpm_sample, gpu->handle, sample);
}

static gpuwatt_state compare_samples(const struct nvml_api *api, struct nvml_activity *activity)
{
    struct nvml_gpm_request *request = calloc(1, sizeof(*request));

    if (!request)
        return GPUWATT_FAILED;
    request->version = NVML_GPM_VERSION;
    request->count = NVML_ACTIVITY_COUNT;
    request->earlier = activity->samples[0];
    request->later = activity->samples[1];
    for (size_t i = 0; i < NVML_ACTIVITY_COUNT; i++)
        request->metrics[i].id = ids[i];

    int result = NVML_CALL(api->gpm_metrics, request);

    memcpy(activity->results, request->metrics, sizeof(activity->results));
    free(request);
    return nvml_state(result);
}

static gpuwatt_state refresh(const struct nvml_api *api, const struct gpuwatt_device *device,
                             struct nvml_activity *activity)
{
    int64_t now_ns = monotonic_ns();

    if (activity->sampled_ns && now_ns - activity->sampled_ns < SHORTEST_SPAN_NS)
        return activity->state;

    int result = activity->samples[1] ? NVML_OK : prepare(api, device, activity);

    if (result == NVML_OK)
        result = take_sample(api, device, activity->samples[1]);
    if (result != NVML_OK)
        return nvml_state(result);

    gpuwatt_state state = activity->sampled_ns ? compare_samples(api, activity) : GPUWATT_PENDING;
    nvml_handle newer = activity->samples[1];

    activity->samples[1] = activity->samples[0];
    activity->samples[0] = newer;
    activity->sampled_ns = now_ns;
    return state;
}

static gpuwatt_state read_activity(struct source *source, struct gpuwatt_sensor *sensor,
                                   int64_t *raw)
{
    const struct nvml *nvml = source->state;
    struct nvml_activity *activity = &((struct nvml_device *)sensor->device->handle)->activity;
    const struct nvml_gpm_metric *result = &activity->results[sensor->metric - METRIC_SM_ACTIVE];

    if (source_is_new_pass(source, &activity->pass))
        activity->state = refresh(&nvml->api, sensor->device, activity);
    if (activity->state != GPUWATT_OK)
        return activity->state;
    if (result->result != NVML_OK)
        return nvml_state(result->result);
    if (!(result->value >= 0))
        return GPUWATT_FAILED;
    *raw = (int64_t)(RAW_PER_PERCENT * MIN(result->value, 100) + 0.5);
    return GPUWATT_OK;
}

void nvml_add_activity(struct gpuwatt_device *device)
{
    static const struct nvml_family family = {read_activity};

    for (enum metric metric = METRIC_SM_ACTIVE; metric <= METRIC_DRAM_ACTIVE; metric++)
        device_add_sensor(device, metric, 1.0 / RAW_PER_PERCENT)->channel = &family;
}

void nvml_release_activity(const struct nvml *nvml, struct nvml_device *device)
{
    for (size_t i = 0; i < 2; i++) {
        if (device->activity.samples[i])
            NVML_CALL(nvml->api.gpm_free, device->activity.samples[i]);
    }
}
