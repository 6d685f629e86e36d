/*
 * libgpuwatt: what a machine's GPUs and CPUs are doing, and what that costs in energy.
 *
 * Failure. A function that can fail returns 0 or a negative errno value, and leaves a sentence for
 * gpuwatt_last_error(). A sensor that cannot be read is no failure: its reading has a state.
 *
 * Ownership. What *_new() or *_open() returns is the caller's to release. Every other pointer is
 * borrowed, and lives as long as the object that it came from. Release functions accept NULL.
 *
 * Threads. A machine and its sources, devices and sensors may be used by any number of threads at
 * once. Any other object belongs to one thread at a time. The child of a fork() opens its own
 * machine and leaves the parent's alone.
 *
 * The library never prints, exits, sets a signal handler or changes a device's settings.
 * Enumerations only grow, so expect values that are not listed here. Names come from drivers and
 * need not be valid UTF-8.
 */
#ifndef GPUWATT_H
#define GPUWATT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct gpuwatt_options gpuwatt_options;
typedef struct gpuwatt_machine gpuwatt_machine;
typedef struct gpuwatt_source gpuwatt_source;
typedef struct gpuwatt_device gpuwatt_device;
typedef struct gpuwatt_sensor gpuwatt_sensor;
typedef struct gpuwatt_sample gpuwatt_sample;
typedef struct gpuwatt_process gpuwatt_process;
typedef struct gpuwatt_monitor gpuwatt_monitor;
typedef struct gpuwatt_meter gpuwatt_meter;

/* Whether there is a value, and if not, why. */
typedef enum gpuwatt_state {
    GPUWATT_OK = 0,
    GPUWATT_UNSUPPORTED = 1, /* the hardware or its driver does not have it */
    GPUWATT_DENIED = 2,      /* this user may not read it */
    GPUWATT_ASLEEP = 3,      /* reading would wake the device */
    GPUWATT_LOST = 4,        /* the device fell off its bus, or needs a reset */
    GPUWATT_FAILED = 5,      /* an error, an impossible value, or no answer in time */
    GPUWATT_PENDING = 6,     /* it needs a later sample */
    GPUWATT_SHARED = 7,      /* another device's sensor measures both */
} gpuwatt_state;

typedef enum gpuwatt_kind {
    GPUWATT_KIND_GPU = 0,
    GPUWATT_KIND_PARTITION = 1, /* a MIG instance or an AMD partition */
    GPUWATT_KIND_CPU = 2,       /* a socket, or a die that has its own counter */
    GPUWATT_KIND_MEMORY = 3,    /* a socket's DRAM */
    GPUWATT_KIND_HOST = 4,      /* the operating system's view: load, memory, I/O */
    GPUWATT_KIND_CORE = 5,
    GPUWATT_KIND_RAIL = 6,     /* a part of its parent's power */
    GPUWATT_KIND_PLATFORM = 7, /* RAPL's psys, whose extent differs between machines */
    GPUWATT_KIND_MODULE = 8,   /* a CPU with its GPUs and memory, as in Grace Hopper */
    GPUWATT_KIND_NODE = 9,     /* the whole machine */
} gpuwatt_kind;

/* The bits of the metric "throttle_mask": why a GPU runs below its top clock. */
enum gpuwatt_throttle {
    GPUWATT_THROTTLE_IDLE = 1 << 0,
    GPUWATT_THROTTLE_CLOCK_SETTING = 1 << 1,
    GPUWATT_THROTTLE_POWER_LIMIT = 1 << 2,
    GPUWATT_THROTTLE_HARDWARE_SLOWDOWN = 1 << 3,
    GPUWATT_THROTTLE_SYNC_BOOST = 1 << 4,
    GPUWATT_THROTTLE_THERMAL = 1 << 5,
    GPUWATT_THROTTLE_HARDWARE_THERMAL = 1 << 6,
    GPUWATT_THROTTLE_POWER_BRAKE = 1 << 7,
    GPUWATT_THROTTLE_DISPLAY = 1 << 8,
    GPUWATT_THROTTLE_CURRENT_LIMIT = 1 << 16,
};

/* "0.1.0" */
const char *gpuwatt_version(void);
/* Why this thread's last failing call failed. Valid until its next call into the library. */
const char *gpuwatt_last_error(void);
/* "ok", "denied", ... and "gpu", "cpu", ..., as in JSON output. */
const char *gpuwatt_state_name(gpuwatt_state state);
const char *gpuwatt_kind_name(gpuwatt_kind kind);

/* ---- Options: how to open a machine. ---- */

/* The defaults. NULL without memory. */
gpuwatt_options *gpuwatt_options_new(void);
void gpuwatt_options_free(gpuwatt_options *options);
/*
 * Names and values are those of the command's flags: "sysroot", "simulate", "gpu", and the others
 * in docs/library.md. The value is copied. -ENOENT for an unknown name, -EINVAL for a bad value.
 */
int gpuwatt_options_set(gpuwatt_options *options, const char *name, const char *value);
/* Sets each option whose variable (GPUWATT_SYSROOT, ...) is set and not empty. */
int gpuwatt_options_read_environment(gpuwatt_options *options);

/* ---- The machine. ---- */

/*
 * Finds every device. NULL options mean the defaults and the environment. A source that cannot
 * start, and having no GPU, are no failures. -ENODEV if the option "gpu" names one that is absent.
 */
int gpuwatt_machine_open(const gpuwatt_options *options, gpuwatt_machine **machine);
/*
 * Release its samples and monitors first. Returns -ETIMEDOUT if a driver call has not returned;
 * the machine is released all the same, and that call's thread cleans up if it ever does.
 */
int gpuwatt_machine_close(gpuwatt_machine *machine);

const char *gpuwatt_machine_hostname(const gpuwatt_machine *machine);
bool gpuwatt_machine_is_simulated(const gpuwatt_machine *machine);

/* Lists are read by index, from 0. Past the end the result is NULL. */
const gpuwatt_source *gpuwatt_machine_source(const gpuwatt_machine *machine, size_t index);
const gpuwatt_device *gpuwatt_machine_device(const gpuwatt_machine *machine, size_t index);
/* By id, such as "gpu0". NULL if there is none. */
const gpuwatt_device *gpuwatt_machine_find_device(const gpuwatt_machine *machine, const char *id);

/* ---- Sources: the drivers and libraries that were asked, whether or not they answered. ---- */

const char *gpuwatt_source_name(const gpuwatt_source *source);
gpuwatt_state gpuwatt_source_state(const gpuwatt_source *source);
/* Why it does not work, and what would make it work. Empty when there is nothing to say. */
const char *gpuwatt_source_reason(const gpuwatt_source *source);
const char *gpuwatt_source_remedy(const gpuwatt_source *source);

/* ---- Devices. ---- */

const char *gpuwatt_device_id(const gpuwatt_device *device);
gpuwatt_kind gpuwatt_device_kind(const gpuwatt_device *device);
/* The device that it is a part of, or NULL. */
const gpuwatt_device *gpuwatt_device_parent(const gpuwatt_device *device);
/* "vendor", "source", "name", "uuid", "pci" or another key of docs/metrics.md. NULL if unknown. */
const char *gpuwatt_device_property(const gpuwatt_device *device, const char *key);
/* Whether the power and energy of `device` include those of `other`. Never add two such. */
bool gpuwatt_device_covers(const gpuwatt_device *device, const gpuwatt_device *other);

const gpuwatt_sensor *gpuwatt_device_sensor(const gpuwatt_device *device, size_t index);
/* By metric, such as "power_w". NULL if the device has no such sensor, or is NULL itself. */
const gpuwatt_sensor *gpuwatt_device_find_sensor(const gpuwatt_device *device, const char *metric);

/* ---- Sensors: one metric of one device. ---- */

const gpuwatt_device *gpuwatt_sensor_device(const gpuwatt_sensor *sensor);
const char *gpuwatt_sensor_metric(const gpuwatt_sensor *sensor);
const char *gpuwatt_sensor_unit(const gpuwatt_sensor *sensor);
const char *gpuwatt_sensor_meaning(const gpuwatt_sensor *sensor);
/* A counter's origin is arbitrary, and it may wrap or be reset. */
bool gpuwatt_sensor_is_counter(const gpuwatt_sensor *sensor);
/* Its values come from a model, not from a measurement. */
bool gpuwatt_sensor_is_estimate(const gpuwatt_sensor *sensor);

/* ---- Samples: a reading of every sensor. ---- */

/* Every reading is GPUWATT_PENDING until the first update. NULL without memory. */
gpuwatt_sample *gpuwatt_sample_new(gpuwatt_machine *machine);
void gpuwatt_sample_free(gpuwatt_sample *sample);
/*
 * Reads every sensor. Rates cover the time since this sample's previous update. A driver that
 * stops answering is given up on after a second, and only its own readings fail. Reading can
 * drain an NVIDIA GPU's energy counter, so after 8 quick updates that is renewed once a second.
 */
void gpuwatt_sample_update(gpuwatt_sample *sample);
/* When the last update began, on CLOCK_MONOTONIC. */
int64_t gpuwatt_sample_time_ns(const gpuwatt_sample *sample);
/* Gives the value in the sensor's unit, or NaN. A NULL sensor is GPUWATT_UNSUPPORTED. */
gpuwatt_state gpuwatt_sample_value(const gpuwatt_sample *sample, const gpuwatt_sensor *sensor,
                                   double *value);

/* ---- Processes. They last until their sample's next update. ---- */

/* Whether later updates also list the processes of each GPU and partition. At first they do not. */
void gpuwatt_sample_list_processes(gpuwatt_sample *sample, bool enable);
/* Whether the device's list is known. A partition's processes are not also listed on its GPU. */
gpuwatt_state gpuwatt_sample_process_state(const gpuwatt_sample *sample,
                                           const gpuwatt_device *device);
const gpuwatt_process *gpuwatt_sample_process(const gpuwatt_sample *sample,
                                              const gpuwatt_device *device, size_t index);

int gpuwatt_process_pid(const gpuwatt_process *process);
/* "user", "command", "slurm_job", "container", or "note": why it has no name. NULL if unknown. */
const char *gpuwatt_process_property(const gpuwatt_process *process, const char *key);
/* Its command line, of which the first 4 KiB are kept. */
const char *gpuwatt_process_argument(const gpuwatt_process *process, size_t index);
/* "memory_bytes", "gtt_bytes", "utilization_pct", "cpu_pct" or "resident_bytes". */
gpuwatt_state gpuwatt_process_value(const gpuwatt_process *process, const char *key, double *value);

/* ---- Monitors: sampling in the background, with running statistics in constant memory. ---- */

typedef enum gpuwatt_statistic {
    GPUWATT_COUNT = 0, /* of readings that had a value; the others leave no trace */
    GPUWATT_MEAN = 1,
    GPUWATT_DEVIATION = 2, /* the standard deviation of a sample; it needs two readings */
    GPUWATT_MINIMUM = 3,
    GPUWATT_MAXIMUM = 4,
} gpuwatt_statistic;

/* Runs on the monitor's thread. The sample is valid until it returns. */
typedef void gpuwatt_callback(const gpuwatt_sample *sample, void *context);

/* A stopped monitor with a period of 100 ms. NULL without memory. */
gpuwatt_monitor *gpuwatt_monitor_new(gpuwatt_machine *machine);
/* Stops it first. Not from its callback. */
void gpuwatt_monitor_free(gpuwatt_monitor *monitor);

/* These give -EBUSY while it runs. The shortest period is 1 ms. */
int gpuwatt_monitor_set_period_ns(gpuwatt_monitor *monitor, int64_t period_ns);
/* The first samples after a start reach neither the statistics nor the callback. */
int gpuwatt_monitor_set_warmup(gpuwatt_monitor *monitor, uint64_t samples);
int gpuwatt_monitor_set_callback(gpuwatt_monitor *monitor, gpuwatt_callback *callback,
                                 void *context);

/* Clears the statistics, and samples now and at every whole period from now. */
int gpuwatt_monitor_start(gpuwatt_monitor *monitor);
/* No callback runs once this has returned. -EDEADLK from the callback itself. */
int gpuwatt_monitor_stop(gpuwatt_monitor *monitor);

/* Any thread may call these three at any time, the callback too. */
uint64_t gpuwatt_monitor_samples(gpuwatt_monitor *monitor);
/* Periods that passed without a sample, because a driver or the callback was slow. */
uint64_t gpuwatt_monitor_missed(gpuwatt_monitor *monitor);
/* NaN until there are enough readings. */
double gpuwatt_monitor_statistic(gpuwatt_monitor *monitor, const gpuwatt_sensor *sensor,
                                 gpuwatt_statistic statistic);

/* ---- Meters: the energy of a stretch of this program. Any number may run at once. ---- */

/* A stopped meter. NULL without memory. */
gpuwatt_meter *gpuwatt_meter_new(gpuwatt_machine *machine);
void gpuwatt_meter_free(gpuwatt_meter *meter);

/* Starts from 0 J, with a thread that follows the sensors. -EBUSY if it runs already. */
int gpuwatt_meter_start(gpuwatt_meter *meter);
/* Both bring its figures up to now. Neither does anything to a stopped meter. */
void gpuwatt_meter_read(gpuwatt_meter *meter);
void gpuwatt_meter_stop(gpuwatt_meter *meter);

/*
 * The figures as of the last read or stop: GPUWATT_PENDING and NaN before the first. A NULL device
 * stands for the total, which adds the CPUs, the DRAM, and the GPUs that the option "gpu" or else
 * *_VISIBLE_DEVICES chose, each joule once.
 */
gpuwatt_state gpuwatt_meter_energy(const gpuwatt_meter *meter, const gpuwatt_device *device,
                                   double *joules);
/* How far the sensors' lag can have moved that figure. */
double gpuwatt_meter_error_j(const gpuwatt_meter *meter, const gpuwatt_device *device);
double gpuwatt_meter_seconds(const gpuwatt_meter *meter);
/* "counter", "integral" or "estimate". NULL if the device has no figure. */
const char *gpuwatt_meter_method(const gpuwatt_meter *meter, const gpuwatt_device *device);
/* Whether the device belongs in the total. */
bool gpuwatt_meter_counts(const gpuwatt_meter *meter, const gpuwatt_device *device);
/* False if a GPU that belongs in the total was not measured. */
bool gpuwatt_meter_is_complete(const gpuwatt_meter *meter);

/* ---- Regions: named stretches of a job, which `gpuwatt run` accounts for. ---- */

/*
 * Any thread or process of the job may call these. They never block, and do nothing outside a run.
 * An end closes one begin of that name in the same process, so regions may nest, recurse and
 * overlap. A name is copied, up to 127 bytes.
 */
void gpuwatt_region_begin(const char *name);
void gpuwatt_region_end(const char *name);
/* False outside a run, and in a process that has outlived its run. */
bool gpuwatt_region_is_recording(void);
/*
 * For bindings that start `gpuwatt run --attach`: looks at the environment again, and returns
 * whether regions are now recorded. One thread at a time may call it.
 */
bool gpuwatt_region_reconnect(void);

/*
 * During a run, `sync` is called before each edge, on the marking thread, to wait for queued GPU
 * work. It must not mark regions itself. Set it before other threads mark any; NULL removes it.
 */
typedef void gpuwatt_sync(void *context);
void gpuwatt_region_set_sync(gpuwatt_sync *sync, void *context);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
