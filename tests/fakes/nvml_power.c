/*
 * The test NVML's energy counter and power readings. In a GPU's section:
 *
 *   power_mw N           the plain power call, and the average field where there is an instant one
 *   instant_mw N         the instant field; average_mw N overrides the average field
 *   module_mw N          the average field at module scope, and the instant one if the GPU has it
 *   wave MILLIWATTS MS   power is this much higher for MS, then as given for MS, and so on
 *   busy_mw N            power is this much higher while the GPU is busy
 *   busy_log PATH        when that is: a line "BEGIN END" for each time, in ms of CLOCK_MONOTONIC
 *   window_ms N          what the plain call averages a wave or load over (100, as instant power)
 *   counter_mw N         the counter's growth, without a wave or load
 *   counter_step_ms N    how often the counter moves (100)
 *   drain_us N           the accumulation that a read of the counter or of instant power costs
 */
#include <stdio.h>

#include "nvml_fake.h"

#define UPDATE_MS 100
#define FIRST_MILLIJOULES 123456789

static _Atomic int64_t drained_microjoules[SCRIPT_SECTIONS];
static _Atomic int64_t published_ms[SCRIPT_SECTIONS];
static _Atomic int64_t published_millijoules[SCRIPT_SECTIONS];

static int64_t setting(const struct section *gpu, const char *key, int64_t otherwise)
{
    return script_field(script_text(gpu, key, 0), 0, otherwise);
}

static int64_t last_step_ms(int64_t step_ms)
{
    return script_counter(1000, step_ms);
}

static int64_t busy_ms_until(const struct section *gpu, int64_t time_ms)
{
    const char *path = script_text(gpu, "busy_log", 0);
    FILE *log = path ? fopen(path, "re") : NULL;
    int64_t busy_ms = 0;
    char line[64];

    while (log && fgets(line, sizeof(line), log)) {
        int64_t begin_ms = script_field(line, 0, 0);
        int64_t end_ms = script_field(line, 1, begin_ms);

        if (begin_ms < time_ms)
            busy_ms += (end_ms < time_ms ? end_ms : time_ms) - begin_ms;
    }
    if (log)
        fclose(log);
    return busy_ms;
}

/* What the wave and the load have added up to this time, in microjoules. */
static int64_t added_microjoules(const struct section *gpu, int64_t time_ms)
{
    const char *wave = script_text(gpu, "wave", 0);
    int64_t half_ms = script_field(wave, 1, 1);
    int64_t into_ms = time_ms % (2 * half_ms);
    int64_t high_ms = time_ms / (2 * half_ms) * half_ms + (into_ms < half_ms ? into_ms : half_ms);

    return script_field(wave, 0, 0) * high_ms +
           setting(gpu, "busy_mw", 0) * busy_ms_until(gpu, time_ms);
}

static unsigned added_milliwatts(const struct section *gpu, int64_t window_ms)
{
    int64_t end_ms = last_step_ms(UPDATE_MS);

    return (
        unsigned)((added_microjoules(gpu, end_ms) - added_microjoules(gpu, end_ms - window_ms)) /
                  window_ms);
}

static void drain(const struct section *gpu)
{
    int64_t milliwatts = setting(gpu, "counter_mw", 0) + added_milliwatts(gpu, 1);

    drained_microjoules[gpu->gpu] += milliwatts * setting(gpu, "drain_us", 0) / 1000;
}

int nvmlDeviceGetPowerUsage(struct section *gpu, unsigned *milliwatts)
{
    int code = fake_unsigned(gpu, __func__, "power_mw", milliwatts);

    if (code == NVML_OK)
        *milliwatts += added_milliwatts(gpu, setting(gpu, "window_ms", UPDATE_MS));
    return code;
}

int nvmlDeviceGetTotalEnergyConsumption(struct section *gpu, uint64_t *millijoules)
{
    unsigned milliwatts = 0;
    int code = fake_unsigned(gpu, __func__, "counter_mw", &milliwatts);

    if (code != NVML_OK)
        return code;

    int64_t time_ms = last_step_ms(setting(gpu, "counter_step_ms", UPDATE_MS));
    int64_t microjoules =
        milliwatts * time_ms + added_microjoules(gpu, time_ms) - drained_microjoules[gpu->gpu];

    if (time_ms != published_ms[gpu->gpu] && microjoules / 1000 > published_millijoules[gpu->gpu])
        published_millijoules[gpu->gpu] = microjoules / 1000;
    published_ms[gpu->gpu] = time_ms;
    *millijoules = FIRST_MILLIJOULES + (uint64_t)published_millijoules[gpu->gpu];
    drain(gpu);
    return NVML_OK;
}

/* The field's value without a wave or load, or 0 if the GPU lacks the field. */
static int64_t field_milliwatts(const struct section *gpu, const struct nvml_field *field)
{
    int64_t instant = setting(gpu, "instant_mw", 0);

    if (field->scope == NVML_MODULE_SCOPE)
        return field->id == NVML_FIELD_POWER_AVERAGE || instant ? setting(gpu, "module_mw", 0) : 0;
    if (field->id == NVML_FIELD_POWER_INSTANT || instant == 0)
        return instant;
    return setting(gpu, "average_mw", setting(gpu, "power_mw", 0));
}

bool fake_power_field(struct section *gpu, struct nvml_field *field)
{
    bool is_instant = field->id == NVML_FIELD_POWER_INSTANT;

    if (!is_instant && field->id != NVML_FIELD_POWER_AVERAGE)
        return false;

    int64_t milliwatts = field_milliwatts(gpu, field);

    field->result = milliwatts ? NVML_OK : NVML_UNSUPPORTED;
    field->type = NVML_U32;
    field->value.u32 = (uint32_t)milliwatts + added_milliwatts(gpu, is_instant ? UPDATE_MS : 1000);
    if (milliwatts && is_instant) {
        script_call(gpu, "instant_power");
        drain(gpu);
    }
    return true;
}
