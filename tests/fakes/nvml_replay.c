/*
 * An NVML that answers from $NVML_CAPTURE, the nvml.txt of `gpuwatt doctor --capture`, whose lines
 * src/diagnosis/transcript.h describes. Each question gets its captured answers in turn, each after
 * the time that it took, and then the last one again. One that was not captured is unsupported.
 * A device's handle is its label in the capture.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sources/nvml/nvml_api.h"

#define NONE "-"
#define ENTRY_SIZE 32

struct answer {
    char function[64];
    char device[16]; /* or "absent" */
    char argument[32];
    int result;
    long microseconds;
    char *words;
    _Atomic bool is_used;
};

static struct answer *answers;
static size_t answer_count;

static void add_answer(const char *line)
{
    struct answer *more = realloc(answers, (answer_count + 1) * sizeof(*answers));
    char result[16] = "";
    int length = 0;

    if (!more)
        abort();
    answers = more;

    struct answer *answer = memset(&answers[answer_count++], 0, sizeof(*answer));

    sscanf(line, "%63s %15s %31s %15s%n", answer->function, answer->device, answer->argument,
           result, &length);
    answer->result = strcmp(result, "hung") == 0 ? NVML_TIMEOUT : (int)strtol(result, NULL, 10);

    char *words;

    answer->microseconds = strtol(line + length, &words, 10);
    answer->words = strdup(words);
}

__attribute__((constructor)) static void load_capture(void)
{
    const char *path = getenv("NVML_CAPTURE");
    FILE *file = path ? fopen(path, "re") : NULL;
    char *line = NULL;
    size_t size = 0;

    if (!file) {
        fprintf(stderr, "NVML_CAPTURE must name the nvml.txt of a capture\n");
        return;
    }
    while (getline(&line, &size, file) > 0)
        add_answer(line);
    free(line);
    fclose(file);
}

/* The first that is unused, or else the last. NULL if there is none. */
static struct answer *find(const char *function, const char *device, const char *argument)
{
    struct answer *found = NULL;

    for (size_t i = 0; i < answer_count && (!found || found->is_used); i++) {
        if (strcmp(answers[i].function, function) == 0 && strcmp(answers[i].device, device) == 0 &&
            strcmp(answers[i].argument, argument) == 0)
            found = &answers[i];
    }
    return found;
}

/* Takes as long as the call took, and returns its result. `words` is left at its answer. */
static int play(const char *function, const char *device, const char *argument, char **words)
{
    struct answer *answer = find(function, device, argument);

    *words = answer ? answer->words : "";
    if (!answer)
        return NVML_UNSUPPORTED;
    answer->is_used = true;
    if (answer->microseconds >= 50) /* no sleep is shorter */
        nanosleep(&(struct timespec){answer->microseconds / 1000000,
                                     answer->microseconds % 1000000 * 1000},
                  NULL);
    return answer->result;
}

static uint64_t next_number(char **words)
{
    return strtoull(*words, words, 10);
}

static bool has_more(const char *words)
{
    return words[strspn(words, " \n")] != '\0';
}

static void copy_numbers(char **words, void *output, size_t size, size_t width)
{
    for (size_t offset = 0; offset + width <= size && has_more(*words); offset += width) {
        uint64_t wide = next_number(words);
        uint32_t narrow = (uint32_t)wide;

        memcpy((char *)output + offset, width == sizeof(wide) ? (void *)&wide : &narrow, width);
    }
}

static int give_numbers(const char *function, const char *device, const char *argument,
                        void *output, size_t size, size_t width)
{
    char *words;
    int result = play(function, device, argument, &words);

    copy_numbers(&words, output, size, width);
    return result;
}

static int give_result(const char *function, const char *device, const char *argument)
{
    char *words;

    return play(function, device, argument, &words);
}

static int give_text(const char *function, const char *device, char *text, unsigned size)
{
    char *words;
    int result = play(function, device, NONE, &words);
    size_t length = 0;

    for (words += strspn(words, " "); *words > ' ' && length + 1 < size; length++) {
        bool is_escape = words[0] == '%' && words[1] && words[2];

        text[length] =
            (char)(is_escape ? strtol((char[]){words[1], words[2], 0}, NULL, 16) : *words);
        words += is_escape ? 3 : 1;
    }
    text[length] = '\0';
    return result;
}

static int give_list(const char *function, const char *device, unsigned *count, void *entries,
                     size_t width)
{
    unsigned room = *count;
    char *words;
    int result = play(function, device, NONE, &words);

    *count = (unsigned)next_number(&words);
    if (*count > room)
        return NVML_TOO_SMALL;
    copy_numbers(&words, entries, (size_t)*count * ENTRY_SIZE, width);
    return result;
}

static int give_handle(const char *function, const char *label, const char **handle)
{
    const struct answer *answer = find(function, label, NONE);

    *handle = answer ? answer->device : NULL;
    return give_result(function, label, NONE);
}

struct number_text {
    char text[32];
};

static struct number_text text_of(unsigned number)
{
    struct number_text shown;

    snprintf(shown.text, sizeof(shown.text), "%u", number);
    return shown;
}

/*
 * Defines a function by the expression that it returns, in which `function` is its name. The symbol
 * is indirect, so that dlsym() gives NULL for one that the captured library lacked.
 */
#define DEFINE(name, parameters, ...)                                            \
    static int replay_##name parameters                                          \
    {                                                                            \
        const char *function = #name;                                            \
        return __VA_ARGS__;                                                      \
    }                                                                            \
    __attribute__((used)) static __typeof__(replay_##name) *resolve_##name(void) \
    {                                                                            \
        return find(#name, "absent", "") ? NULL : replay_##name;                 \
    }                                                                            \
    __typeof__(replay_##name)(name) __attribute__((ifunc("resolve_" #name)))

#define SYSTEM_NUMBER(name) \
    DEFINE(name, (void *output), give_numbers(function, NONE, NONE, output, 4, 4))
#define ONE_OUTPUT(name, type, width)                \
    DEFINE(name, (const char *device, void *output), \
           give_numbers(function, device, NONE, output, sizeof(type), (width)))
#define TWO_OUTPUTS(name)                                                 \
    DEFINE(name, (const char *device, unsigned *first, unsigned *second), \
           give_pair(function, device, first, second))
#define CHOICE_AND_OUTPUT(name)                                       \
    DEFINE(name, (const char *device, unsigned choice, void *output), \
           give_numbers(function, device, text_of(choice).text, output, 4, 4))
#define TEXT(name)                                                \
    DEFINE(name, (const char *device, char *text, unsigned size), \
           give_text(function, device, text, size))
#define PROCESS_LIST(name)                                             \
    DEFINE(name, (const char *device, unsigned *count, void *entries), \
           give_list(function, device, count, entries, 8))

static int give_pair(const char *function, const char *device, unsigned *first, unsigned *second)
{
    unsigned pair[2] = {0};
    int result = give_numbers(function, device, NONE, pair, sizeof(pair), sizeof(*pair));

    *first = pair[0];
    *second = pair[1];
    return result;
}

static int give_instance(const char *function, const char *card, unsigned slot, const char **handle)
{
    char label[32];

    snprintf(label, sizeof(label), "%s.%u", card, slot);
    return give_handle(function, label, handle);
}

static int give_fields(const char *function, const char *device, int count,
                       struct nvml_field *fields)
{
    for (struct nvml_field *field = fields; field < fields + count; field++) {
        char argument[32];
        char *words;

        snprintf(argument, sizeof(argument), "%u/%u", field->id, field->scope);
        field->result = NVML_UNSUPPORTED;
        if (!find(function, device, argument))
            continue;

        int result = play(function, device, argument, &words);

        if (result != NVML_OK)
            return result;
        field->result = (int)next_number(&words);
        field->type = (int)next_number(&words);
        field->value.u64 = next_number(&words);
    }
    return NVML_OK;
}

/* An event set or a GPM sample: which device it was last used on. */
struct subject {
    const char *device;
    struct number_text argument;
};

static int new_subject(const char *function, struct subject **subject)
{
    int result = give_result(function, NONE, NONE);

    *subject = result == NVML_OK ? calloc(1, sizeof(**subject)) : NULL;
    return result;
}

static int free_subject(const char *function, struct subject *subject)
{
    free(subject);
    return give_result(function, NONE, NONE);
}

static int use_subject(const char *function, const char *device, struct number_text argument,
                       struct subject *subject)
{
    *subject = (struct subject){device, argument};
    return give_result(function, device, argument.text);
}

/* Unlike other answers, an event is not repeated. */
static int give_event(const char *function, const struct subject *set, struct nvml_event *event)
{
    const struct answer *answer = set->device ? find(function, set->device, NONE) : NULL;
    char *words;

    if (!answer || (answer->is_used && answer->result == NVML_OK))
        return NVML_TIMEOUT;

    int result = play(function, set->device, NONE, &words);

    event->device = (nvml_handle)set->device;
    event->type = next_number(&words);
    event->data = next_number(&words);
    return result;
}

static void find_gpm_metric(char *words, struct nvml_gpm_metric *metric)
{
    metric->result = NVML_UNSUPPORTED;
    for (size_t left = strlen(words); left > 0 && has_more(words); left--) {
        unsigned id = (unsigned)next_number(&words);
        int result = (int)next_number(&words);
        double value = strtod(words, &words);

        if (id == metric->id)
            *metric = (struct nvml_gpm_metric){id, result, value};
    }
}

static int give_gpm_metrics(const char *function, struct nvml_gpm_request *request)
{
    const struct subject *sample = (const void *)request->later;
    char *words;
    int result = play(function, sample->device, sample->argument.text, &words);

    for (unsigned i = 0; i < request->count; i++)
        find_gpm_metric(words, &request->metrics[i]);
    return result;
}

#define NO_ARGUMENT ((struct number_text){NONE})

/* clang-format off */
DEFINE(nvmlInit_v2, (void), give_result(function, NONE, NONE));
DEFINE(nvmlShutdown, (void), give_result(function, NONE, NONE));
DEFINE(nvmlSystemGetDriverVersion, (char *text, unsigned size),
       give_text(function, NONE, text, size));
SYSTEM_NUMBER(nvmlSystemGetCudaDriverVersion);
SYSTEM_NUMBER(nvmlSystemGetCudaDriverVersion_v2);
SYSTEM_NUMBER(nvmlDeviceGetCount_v2);
DEFINE(nvmlDeviceGetHandleByIndex_v2, (unsigned index, const char **handle),
       give_handle(function, text_of(index).text, handle));
DEFINE(nvmlDeviceGetMigDeviceHandleByIndex, (const char *card, unsigned slot, const char **handle),
       give_instance(function, card, slot, handle));

TEXT(nvmlDeviceGetName);
TEXT(nvmlDeviceGetUUID);
ONE_OUTPUT(nvmlDeviceGetPciInfo_v3, struct nvml_pci, 4);
ONE_OUTPUT(nvmlDeviceGetArchitecture, unsigned, 4);
ONE_OUTPUT(nvmlDeviceGetMaxMigDeviceCount, unsigned, 4);
ONE_OUTPUT(nvmlDeviceGetGpuInstanceId, unsigned, 4);
ONE_OUTPUT(nvmlDeviceGetComputeInstanceId, unsigned, 4);
ONE_OUTPUT(nvmlDeviceGetTotalEnergyConsumption, uint64_t, 8);
ONE_OUTPUT(nvmlDeviceGetPowerUsage, unsigned, 4);
ONE_OUTPUT(nvmlDeviceGetEnforcedPowerLimit, unsigned, 4);
ONE_OUTPUT(nvmlDeviceGetPowerManagementDefaultLimit, unsigned, 4);
ONE_OUTPUT(nvmlDeviceGetUtilizationRates, struct nvml_utilization, 4);
ONE_OUTPUT(nvmlDeviceGetMemoryInfo, struct nvml_memory_v1, 8);
ONE_OUTPUT(nvmlDeviceGetMemoryInfo_v2, struct nvml_memory_v2, 8);
ONE_OUTPUT(nvmlDeviceGetTemperatureV, struct nvml_temperature, 4);
ONE_OUTPUT(nvmlDeviceGetFanSpeed, unsigned, 4);
ONE_OUTPUT(nvmlDeviceGetCurrentClocksEventReasons, uint64_t, 8);
ONE_OUTPUT(nvmlDeviceGetCurrentClocksThrottleReasons, uint64_t, 8);
ONE_OUTPUT(nvmlGpmQueryDeviceSupport, struct nvml_gpm_support, 4);
TWO_OUTPUTS(nvmlDeviceGetCudaComputeCapability);
TWO_OUTPUTS(nvmlDeviceGetMigMode);
TWO_OUTPUTS(nvmlDeviceGetEncoderUtilization);
TWO_OUTPUTS(nvmlDeviceGetDecoderUtilization);
CHOICE_AND_OUTPUT(nvmlDeviceGetTemperature);
CHOICE_AND_OUTPUT(nvmlDeviceGetClockInfo);
CHOICE_AND_OUTPUT(nvmlDeviceGetMaxClockInfo);
DEFINE(nvmlDeviceGetFieldValues, (const char *device, int count, struct nvml_field *fields),
       give_fields(function, device, count, fields));

PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses_v3);
PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses_v2);
PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses);
PROCESS_LIST(nvmlDeviceGetGraphicsRunningProcesses_v3);
PROCESS_LIST(nvmlDeviceGetGraphicsRunningProcesses_v2);
PROCESS_LIST(nvmlDeviceGetGraphicsRunningProcesses);
PROCESS_LIST(nvmlDeviceGetMPSComputeRunningProcesses_v3);
PROCESS_LIST(nvmlDeviceGetMPSComputeRunningProcesses_v2);
PROCESS_LIST(nvmlDeviceGetMPSComputeRunningProcesses);
DEFINE(nvmlDeviceGetProcessUtilization,
       (const char *device, void *loads, unsigned *count, uint64_t since_us),
       (void)since_us, give_list(function, device, count, loads, 4));

DEFINE(nvmlEventSetCreate, (struct subject **set), new_subject(function, set));
DEFINE(nvmlEventSetFree, (struct subject *set), free_subject(function, set));
DEFINE(nvmlDeviceRegisterEvents, (const char *device, uint64_t types, struct subject *set),
       (void)types, use_subject(function, device, NO_ARGUMENT, set));
DEFINE(nvmlEventSetWait_v2, (struct subject *set, struct nvml_event *event, unsigned timeout_ms),
       (void)timeout_ms, give_event(function, set, event));

DEFINE(nvmlGpmSampleAlloc, (struct subject **sample), new_subject(function, sample));
DEFINE(nvmlGpmSampleFree, (struct subject *sample), free_subject(function, sample));
DEFINE(nvmlGpmSampleGet, (const char *device, struct subject *sample),
       use_subject(function, device, NO_ARGUMENT, sample));
DEFINE(nvmlGpmMigSampleGet, (const char *card, unsigned instance, struct subject *sample),
       use_subject(function, card, text_of(instance), sample));
DEFINE(nvmlGpmMetricsGet, (struct nvml_gpm_request *request), give_gpm_metrics(function, request));
/* clang-format on */
