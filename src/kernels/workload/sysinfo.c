#include "kernels/workload/sysinfo.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/xalloc.h"
#include "kernels/chips/chip.h"
#include "kernels/input/csv_numbers.h"

#define KEY_SIZE 64
#define HBM_BYTES_PER_CLOCK 32 /* per memory channel */

/*
 * Each key, with its title in other releases of Omniperf, and in rocprofv3's lists of agents. The
 * rows from FIRST_FIGURE on are numeric.
 */
static const struct {
    const char *key;
    const char *other;
    const char *of_agent;
} keys[] = {
    {"gpu_arch", "gpu_soc", "Name"},
    {"gpu_model", "name", "Product_Name"},
    {"gpu_chip_id", NULL, "Device_Id"},
    {"cu_per_gpu", "numCU", "Cu_Count"},
    {"simd_per_cu", "numSIMD", "Simd_Per_Cu"},
    {"se_per_gpu", "numSE", "Num_Shader_Banks"},
    {"wave_size", "waveSize", "Wave_Front_Size"},
    {"max_waves_per_cu", "maxWavesPerCU", "Max_Waves_Per_Cu"},
    {"workgroup_max_size", "maxWorkgroupSize", "Workgroup_Max_Size"},
    {"max_sclk", "sclk", "Max_Engine_Clk_Fcompute"},
    {"num_xcd", NULL, "Num_Xcc"},
    {"max_mclk", "mclk"},
    {"gpu_l1", "L1"},
    {"gpu_l2", "L2"},
    {"total_l2_chan", "L2Banks"},
    {"sqc_per_gpu", "numSQC"},
    {"hbm_bw", "hbmBW"},
    {"num_hbm_channels", "num_memory_channels"},
    {"lds_banks_per_cu"},
    {"pipes_per_gpu"},
};

#define FIRST_FIGURE 3
#define IMPOSSIBLE_MEMORY_CLOCK_FACTOR 1.2 /* times the data sheet's */

static void to_key(const char *text, char key[KEY_SIZE])
{
    *stpncpy(key, text, KEY_SIZE - 1) = '\0';
    for (char *letter = key; *letter; letter++) {
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
        else if (*letter == ' ' || *letter == '-')
            *letter = '_';
    }
}

void sysinfo_set(struct sysinfo *info, const char *name, const char *value)
{
    char key[KEY_SIZE];

    to_key(name, key);

    int index = intern(&info->keys, key, strlen(key));
    char **slot = index < 0 || (size_t)index == info->values.count
                      ? PUSH(info->values.items, info->values.count)
                      : &info->values.items[index];

    free(*slot);
    *slot = alloc_or_exit(strdup(value));
}

void sysinfo_set_number(struct sysinfo *info, const char *key, double value)
{
    char text[32] = "";

    if (!isnan(value))
        snprintf(text, sizeof(text), "%.15g", value);
    sysinfo_set(info, key, text);
}

void sysinfo_supply(struct sysinfo *info, const char *name, const char *value)
{
    if (*value && !*sysinfo_text(info, name))
        sysinfo_set(info, name, value);
}

const char *sysinfo_text(const struct sysinfo *info, const char *name)
{
    char key[KEY_SIZE];

    to_key(name, key);

    int index = interner_find(&info->keys, key);

    return index == NOT_FOUND ? "" : info->values.items[index];
}

double sysinfo_number(const struct sysinfo *info, const char *key)
{
    double value;

    return parse_decimal(sysinfo_text(info, key), &value) && value > 0 ? value : NAN;
}

bool is_sysinfo_figure(const char *key)
{
    for (size_t i = FIRST_FIGURE; i < ARRAY_LENGTH(keys); i++) {
        if (*keys[i].key == *key && strcmp(keys[i].key, key) == 0)
            return true;
    }
    return false;
}

static const char *modern_key(const char *name, bool of_agent)
{
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        const char *other = of_agent ? keys[i].of_agent : keys[i].other;

        if (other && strcasecmp(other, name) == 0)
            return keys[i].key;
    }
    return of_agent ? NULL : name;
}

const char *sysinfo_key_of_agent(const char *title)
{
    return modern_key(title, true);
}

static int take_cell(struct sysinfo *info, struct csv_reader *reader, size_t column,
                     const char *name)
{
    char key[KEY_SIZE];
    double value = NAN;

    to_key(name, key);
    if (!is_sysinfo_figure(key) && !starts_with(key, MEASURED_PREFIX)) {
        sysinfo_set(info, key, csv_cell(reader, column, NULL));
        return 0;
    }

    int result = csv_cell_number(reader, column, &value);

    sysinfo_set_number(info, key, value);
    return result;
}

static bool names_chip(const char *cell)
{
    char key[KEY_SIZE];

    to_key(cell, key);
    return strcmp(modern_key(key, false), "gpu_arch") == 0;
}

static bool is_memory_ceiling(const char *cell)
{
    return strcasecmp(cell, "HBMBw") == 0;
}

/* Reads the first row, and stores each cell under `prefix` and its title. */
static int read_row(struct sysinfo *info, const char *path, bool (*is_header_cell)(const char *),
                    const char *prefix)
{
    struct csv_reader reader;
    int result = csv_open(&reader, path, is_header_cell);

    if (result == 0 && (result = csv_next(&reader)) == 0)
        result = fail(EBADMSG, "%s has a header but no row for a GPU", path);
    for (size_t i = 0; result >= 0 && i < MIN(reader.header.count, reader.cell_count); i++) {
        const char *title = reader.header.items[i];
        char key[KEY_SIZE];

        snprintf(key, sizeof(key), "%s%s", prefix, *prefix ? title : modern_key(title, false));
        if (*title)
            result = take_cell(info, &reader, i, key);
    }
    csv_close(&reader);
    return MIN(result, 0);
}

int sysinfo_read(struct sysinfo *info, const char *path)
{
    return read_row(info, path, names_chip, "");
}

int sysinfo_read_roofline(struct sysinfo *info, const char *path)
{
    return read_row(info, path, is_memory_ceiling, MEASURED_PREFIX);
}

int sysinfo_correct(struct sysinfo *info, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    char typed[KEY_SIZE];
    char key[KEY_SIZE];
    struct suggestion suggestion = {.typed = key};
    double value;

    if (!equals)
        return fail(EINVAL, "--set takes KEY=VALUE, such as num_xcd=8, not '%s'", assignment);
    snprintf(typed, sizeof(typed), "%.*s", (int)(equals - assignment), assignment);
    to_key(trim(typed), key);
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        if (strcmp(keys[i].key, modern_key(key, false)) != 0) {
            suggestion_offer(&suggestion, keys[i].key);
            continue;
        }
        if (i >= FIRST_FIGURE && (!parse_decimal(equals + 1, &value) || value <= 0))
            return fail(EINVAL, "--set %s: '%s' is not a number above 0", key, equals + 1);
        strings_add_once(&info->corrected, "%s", keys[i].key);
        sysinfo_set(info, keys[i].key, equals + 1);
        return 0;
    }
    if (suggestion.best)
        return fail(EINVAL, "--set: there is no figure '%s'. Did you mean %s?", key,
                    suggestion.best);
    return fail(EINVAL, "--set: there is no figure '%s'; `--metrics 1` lists them", key);
}

static void supply(struct sysinfo *info, const char *key, double value)
{
    if (isnan(sysinfo_number(info, key)) && !isnan(value))
        sysinfo_set_number(info, key, value);
}

static void assume(struct sysinfo *info, const char *key, double value)
{
    if (isnan(sysinfo_number(info, key)) && value > 0) {
        sysinfo_set_number(info, key, value);
        strings_add_once(&info->assumed, "%s", key);
    }
}

/* Omniperf 3.0 calls the card's id chip_id. */
static const struct chip_model *model_of(const struct sysinfo *info, const struct chip *chip)
{
    double id =
        sysinfo_number(info, *sysinfo_text(info, "gpu_chip_id") ? "gpu_chip_id" : "chip_id");

    return chip_model_of(chip, (int)MIN(id, (double)UINT16_MAX));
}

static int rated_memory_mhz(const struct chip *chip, const struct chip_model *model)
{
    return model && model->memory_mhz ? model->memory_mhz : chip->memory_mhz;
}

/* On an MI300A, rocprof-compute may record the engine's clock in place of the memory's. */
void sysinfo_drop_impossible(struct sysinfo *info, struct strings *warnings)
{
    const struct chip *chip = chip_matching(sysinfo_text(info, "gpu_arch"));
    const struct chip_model *model = model_of(info, chip);
    double recorded_mhz = sysinfo_number(info, "max_mclk");

    if (strings_contain(&info->corrected, "max_mclk") || !model ||
        !(recorded_mhz > IMPOSSIBLE_MEMORY_CLOCK_FACTOR * rated_memory_mhz(chip, model)))
        return;
    strings_add(warnings, "sysinfo.csv has max_mclk=%g, which no %s reaches, so that is ignored.",
                recorded_mhz, model->name);
    sysinfo_set(info, "max_mclk", "");
    if (!strings_contain(&info->corrected, "hbm_bw"))
        sysinfo_set(info, "hbm_bw", "");
}

/* Fills in the clocks of the card, or else of the chip's usual card, from its data sheet. */
static void assume_data_sheet(struct sysinfo *info, const struct chip *chip)
{
    const struct chip_model *model = model_of(info, chip);

    assume(info, "max_sclk", model ? model->engine_mhz : 0);
    if (!isnan(sysinfo_number(info, "hbm_bw")))
        return;
    assume(info, "max_mclk", rated_memory_mhz(chip, model));
    supply(info, "hbm_bw",
           HBM_BYTES_PER_CLOCK * sysinfo_number(info, "max_mclk") *
               sysinfo_number(info, "num_hbm_channels") / 1000);
    assume(info, "hbm_bw", chip_memory_bandwidth(chip, sysinfo_number(info, "max_mclk")));
}

void sysinfo_complete(struct sysinfo *info)
{
    char arch[KEY_SIZE];

    to_key(sysinfo_text(info, "gpu_arch"), arch);
    arch[strcspn(arch, ":")] = '\0'; /* drops features, as in gfx90a:sramecc+ */
    sysinfo_set(info, "gpu_arch", arch);

    const struct chip *chip = chip_matching(arch);

    if (chip->vendor == CHIP_NVIDIA)
        return;
    supply(info, "lds_banks_per_cu", chip->lds_banks);
    supply(info, "pipes_per_gpu", 4);
    supply(info, "num_xcd", chip->has_xcds || !*arch ? NAN : 1);
    if (chip->l2_channels > 0)
        supply(info, "total_l2_chan", chip->l2_channels * sysinfo_number(info, "num_xcd"));
    assume_data_sheet(info, chip);
}

void sysinfo_free(struct sysinfo *info)
{
    interner_free(&info->keys);
    strings_free(&info->values);
    strings_free(&info->assumed);
    strings_free(&info->corrected);
}
