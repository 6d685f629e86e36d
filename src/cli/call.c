#include "cli/call.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/parse.h"

static int check_value(const struct option *option, const char *text, int64_t *number)
{
    bool is_on = false;
    int result = 0;

    switch (option->type) {
    case VALUE_SWITCH:
        result = parse_switch(text, &is_on);
        *number = is_on;
        return result;
    case VALUE_COUNT:
        if (!parse_int(text, number) || *number < 1)
            return fail(EINVAL, "'%s' is not a whole number from 1", text);
        return 0;
    case VALUE_PERIOD:
        result = parse_duration(text, number);
        if (result == 0 && *number < MILLISECOND)
            return fail(EINVAL, "'%s' is less than the shortest time, 1ms", text);
        return result;
    default:
        return *text ? 0 : fail(EINVAL, "the value is empty");
    }
}

int call_set(struct call *call, enum option_id id, const char *text, const char *origin)
{
    struct value *value = &call->values[id];
    struct gpuwatt_options trial;
    int64_t number = 0;
    int result = check_value(&options[id], text, &number);

    if (result == 0 && options[id].flags & FOR_LIBRARY)
        result = gpuwatt_options_set(&trial, options[id].name, text);
    if (result < 0)
        return fail(EINVAL, "%s: %s", origin, last_error());
    free(value->text);
    free(value->origin);
    *value = (struct value){strdup(text), strdup(origin), number};
    return value->text && value->origin ? 0 : fail_no_memory();
}

void call_free(struct call *call)
{
    for (size_t i = 0; i < OPTION_TOTAL; i++) {
        free(call->values[i].text);
        free(call->values[i].origin);
    }
    free(call->operands);
}

bool call_has(const struct call *call, enum option_id id)
{
    return call->values[id].text != NULL;
}

const char *call_text(const struct call *call, enum option_id id)
{
    return call_has(call, id) ? call->values[id].text : "";
}

int64_t call_number(const struct call *call, enum option_id id)
{
    return call->values[id].number;
}

void call_machine_options(const struct call *call, struct gpuwatt_options *machine_options)
{
    options_init(machine_options);
    for (enum option_id id = 0; id < OPTION_TOTAL; id++) {
        if (options[id].flags & FOR_LIBRARY && call_has(call, id))
            gpuwatt_options_set(machine_options, options[id].name, call_text(call, id));
    }
}
