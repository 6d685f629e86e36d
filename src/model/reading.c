#include "model/reading.h"

#include <errno.h>
#include <string.h>

#include "base/macros.h"

static const char *const state_names[] = {
    [GPUWATT_OK] = "ok",           [GPUWATT_UNSUPPORTED] = "unsupported",
    [GPUWATT_DENIED] = "denied",   [GPUWATT_ASLEEP] = "asleep",
    [GPUWATT_LOST] = "lost",       [GPUWATT_FAILED] = "failed",
    [GPUWATT_PENDING] = "pending", [GPUWATT_SHARED] = "shared",
};

const char *gpuwatt_state_name(gpuwatt_state state)
{
    return (size_t)state < ARRAY_LENGTH(state_names) ? state_names[state] : "unknown";
}

gpuwatt_state state_by_name(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(state_names); i++) {
        if (strcmp(state_names[i], name) == 0)
            return (gpuwatt_state)i;
    }
    return GPUWATT_FAILED;
}

gpuwatt_state state_of_errno(int result)
{
    if (result >= 0)
        return GPUWATT_OK;
    switch (-result) {
    case ENOENT:
    case EOPNOTSUPP:
    case ENODATA:
        return GPUWATT_UNSUPPORTED;
    case EACCES:
    case EPERM:
        return GPUWATT_DENIED;
    case ENODEV:
    case ENXIO:
        return GPUWATT_LOST;
    default:
        return GPUWATT_FAILED;
    }
}
