#include "cli/settings.h"

#include <stdlib.h>

static int apply_variable(struct call *call, enum option_id id)
{
    struct variable_name variable = option_variable(options[id].name);
    const char *text = options[id].flags & IS_SETTING ? getenv(variable.text) : NULL;

    return text && *text ? call_set(call, id, text, variable.text) : 0;
}

int apply_settings(struct call *call)
{
    int result = 0;

    for (enum option_id id = 0; result == 0 && id < OPTION_TOTAL; id++) {
        if (!call_has(call, id))
            result = apply_variable(call, id);
        if (result == 0 && !call_has(call, id) && options[id].fallback)
            result = call_set(call, id, options[id].fallback, "default");
    }
    return result;
}
