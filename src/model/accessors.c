/* The public view of devices, sensors and sources. */
#include <string.h>

#include "base/error.h"
#include "gpuwatt.h"
#include "model/device.h"
#include "model/source.h"
#include "version.h"

const char *gpuwatt_version(void)
{
    return GPUWATT_VERSION;
}

const char *gpuwatt_last_error(void)
{
    return last_error();
}

const char *gpuwatt_source_name(const gpuwatt_source *source)
{
    return source->name;
}

gpuwatt_state gpuwatt_source_state(const gpuwatt_source *source)
{
    return source->state;
}

const char *gpuwatt_source_reason(const gpuwatt_source *source)
{
    return source->reason;
}

const char *gpuwatt_source_remedy(const gpuwatt_source *source)
{
    return source->remedy ? source->remedy : "";
}

const char *gpuwatt_device_id(const gpuwatt_device *device)
{
    return device->id;
}

gpuwatt_kind gpuwatt_device_kind(const gpuwatt_device *device)
{
    return device->kind;
}

const gpuwatt_device *gpuwatt_device_parent(const gpuwatt_device *device)
{
    return device->parent;
}

const char *gpuwatt_device_property(const gpuwatt_device *device, const char *key)
{
    for (size_t i = 0; i < PROPERTY_COUNT; i++) {
        if (strcmp(property_names[i], key) == 0)
            return device->properties[i];
    }
    return NULL;
}

const gpuwatt_sensor *gpuwatt_device_sensor(const gpuwatt_device *device, size_t index)
{
    FOR_EACH_METRIC (metric, device->present) {
        if (index-- == 0)
            return &device->sensors[metric];
    }
    return NULL;
}

const gpuwatt_sensor *gpuwatt_device_find_sensor(const gpuwatt_device *device, const char *metric)
{
    return device ? device_sensor(device, metric_by_name(metric)) : NULL;
}

const gpuwatt_device *gpuwatt_sensor_device(const gpuwatt_sensor *sensor)
{
    return sensor->device;
}

const char *gpuwatt_sensor_metric(const gpuwatt_sensor *sensor)
{
    return metrics[sensor->metric].name;
}

const char *gpuwatt_sensor_unit(const gpuwatt_sensor *sensor)
{
    return metrics[sensor->metric].unit->symbol;
}

const char *gpuwatt_sensor_meaning(const gpuwatt_sensor *sensor)
{
    return metrics[sensor->metric].meaning;
}

bool gpuwatt_sensor_is_counter(const gpuwatt_sensor *sensor)
{
    return metrics[sensor->metric].type == COUNTER;
}

bool gpuwatt_sensor_is_estimate(const gpuwatt_sensor *sensor)
{
    return sensor->flags & SENSOR_ESTIMATE;
}
