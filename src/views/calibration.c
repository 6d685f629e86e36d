/* The results of `gpuwatt doctor --measure`. */
#include <math.h>

#include "render/units.h"
#include "views/doctor.h"

static const struct {
    const char *name;
    const char *words;
} verdicts[] = {
    [COUNTER_UNCHECKED] = {"unchecked", "too close to call; try a longer --window"},
    [COUNTER_AGREES] = {"agrees", "they agree"},
    [COUNTER_DIFFERS] = {"differs", "they differ"},
    [COUNTER_FAR_OFF] = {"far_off", "far apart: runs will use power"},
    [COUNTER_FROZEN] = {"frozen", "the counter did not move"},
    [COUNTER_UNPROVEN] = {"unproven", "unknown unit: runs will use power"},
};

static bool has_both(const struct energy_figure *energy)
{
    return !isnan(energy->counter_j) && !isnan(energy->integral_j);
}

static struct shown show_span(int64_t span_ns)
{
    if (span_ns < MILLISECOND)
        return show("%s us", show_rounded((double)span_ns / MICROSECOND).text);
    return show_seconds(to_seconds(span_ns));
}

static struct shown show_update(const struct sensor_timing *timing)
{
    if (timing->update_ns == 0)
        return show("%s", timing->poll_ns ? "steady" : "not watched");
    /* A value that was new at nearly every look may change far more often. */
    if (timing->update_ns < timing->poll_ns + timing->poll_ns / 2)
        return show("%s or less", show_span(timing->update_ns).text);
    return show_span(timing->update_ns);
}

void calibration_document(const struct inventory *inventory,
                          const struct device_calibration *calibrations, struct document *document)
{
    static const struct column columns[] = {
        {"device"}, {"sensor"}, {"a read takes", COLUMN_RIGHT}, {"changes every"}};

    document_gap(document);
    document_table(document, columns, ARRAY_LENGTH(columns));
    for (size_t i = 0; i < inventory->count; i++) {
        FOR_EACH_METRIC (metric, inventory->devices[i]->readable) {
            const struct sensor_timing *timing = &calibrations[i].timings[metric];

            if (!timing->works)
                continue;
            document_cell(document, inventory->devices[i]->id);
            document_cell(document, metrics[metric].name);
            document_cell(document, show_span(timing->read_ns).text);
            document_cell(document, show_update(timing).text);
        }
    }
    document_gap(document);
    for (size_t i = 0; i < inventory->count; i++) {
        const struct energy_figure *energy = &calibrations[i].energy;

        if (has_both(energy))
            document_add(document, BLOCK_PARAGRAPH, "%s: counter %s, integrated power %s: %s.",
                         inventory->devices[i]->id, show_joules(energy->counter_j).text,
                         show_joules(energy->integral_j).text, verdicts[energy->verdict].words);
    }
}

static void put_timing(const struct gpuwatt_device *device, enum metric metric,
                       const struct sensor_timing *timing, struct json *json)
{
    json_begin_object(json, NULL);
    json_string(json, "device", device->id);
    json_string(json, "metric", metrics[metric].name);
    json_number(json, "read_s", to_seconds(timing->read_ns));
    json_number(json, "update_period_s", timing->update_ns ? to_seconds(timing->update_ns) : NAN);
    json_number(json, "poll_period_s", timing->poll_ns ? to_seconds(timing->poll_ns) : NAN);
    json_end_object(json);
}

void calibration_json(const struct inventory *inventory,
                      const struct device_calibration *calibrations, struct json *json)
{
    json_begin_array(json, "sensors");
    for (size_t i = 0; i < inventory->count; i++) {
        FOR_EACH_METRIC (metric, inventory->devices[i]->readable) {
            if (calibrations[i].timings[metric].works)
                put_timing(inventory->devices[i], metric, &calibrations[i].timings[metric], json);
        }
    }
    json_end_array(json);
    json_begin_array(json, "counters");
    for (size_t i = 0; i < inventory->count; i++) {
        const struct energy_figure *energy = &calibrations[i].energy;

        if (!has_both(energy))
            continue;
        json_begin_object(json, NULL);
        json_string(json, "device", inventory->devices[i]->id);
        json_number(json, "counter_j", energy->counter_j);
        json_number(json, "integral_j", energy->integral_j);
        json_string(json, "verdict", verdicts[energy->verdict].name);
        json_end_object(json);
    }
    json_end_array(json);
}
