#include "kernels/workload/column_names.h"

#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "base/parse.h"

const char *const launch_figure_titles[LAUNCH_FIGURE_COUNT][4] = {
    [FIGURE_GRID] = {"Grid_Size", "grd"},
    [FIGURE_WORKGROUP] = {"Workgroup_Size", "wgr"},
    [FIGURE_LDS] = {"LDS_Per_Workgroup", "lds", "LDS_Block_Size", "Group_Segment_Size"},
    [FIGURE_SCRATCH] = {"Scratch_Per_Workitem", "scr", "Scratch_Size", "Private_Segment_Size"},
    [FIGURE_VGPRS] = {"Arch_VGPR", "vgpr", "VGPR_Count"},
    [FIGURE_AGPRS] = {"Accum_VGPR", "Accum_VGPR_Count"},
    [FIGURE_SGPRS] = {"SGPR", "SGPR_Count"},
};

static char normalise_character(char character)
{
    if (character >= 'a' && character <= 'z')
        return (char)(character - 'a' + 'A');
    return (char)(character == '-' || character == ' ' ? '_' : character);
}

/* Most counters' names are in capitals already, so only what follows such a start is converted. */
void normalise_name(const char *text, char name[COUNTER_NAME_SIZE])
{
    size_t length = strnlen(text, COUNTER_NAME_SIZE - 1);
    size_t i = 0;

    memcpy(name, text, length);
    name[length] = '\0';
    while (text[i] >= '0' && text[i] <= '_')
        i++;
    for (; i < length; i++)
        name[i] = normalise_character(text[i]);
}

bool is_name_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && names[i]; i++) {
        if ((*names[i] | 0x20) == (*name | 0x20) && strcasecmp(names[i], name) == 0)
            return true;
    }
    return false;
}

bool has_any_prefix(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (*name == *prefixes[i] && starts_with(name, prefixes[i]))
            return true;
    }
    return false;
}

bool is_of_hardware_block(const char *name)
{
    const char *const blocks[] = {"TCC_", "SQ_",  "SQC_", "TA_",   "TD_",  "TCP_", "TCA_",
                                  "CPC_", "CPF_", "SPI_", "GRBM_", "GDS_", "GL2C_"};

    return has_any_prefix(name, blocks, ARRAY_LENGTH(blocks));
}

int find_launch_figure(const char *name)
{
    /* A wide file has a thousand such names. */
    if (is_of_hardware_block(name))
        return -1;
    for (int i = 0; i < LAUNCH_FIGURE_COUNT; i++) {
        if (is_name_among(name, launch_figure_titles[i], ARRAY_LENGTH(launch_figure_titles[i])))
            return i;
    }
    return -1;
}

bool is_launch_figure(const char *name)
{
    return find_launch_figure(name) >= 0;
}

bool ends_with_any_case(const char *name, const char *suffix)
{
    return strlen(name) >= strlen(suffix) &&
           strcasecmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

/* ncu's counts of excessive sectors and wavefronts are sums too, without the suffix. */
bool is_weighted_counter(const char *name)
{
    return strstr(name, "__") && !ends_with_any_case(name, ".sum") &&
           !ends_with_any_case(name, "_excessive");
}
