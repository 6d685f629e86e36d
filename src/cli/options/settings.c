#include "cli/options/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/options/ini.h"

#define MAX_WARNINGS 20

struct settings_file {
    const char *path;
    bool is_trusted;
    struct strings *warnings;
    struct ini_entry entries[OPTION_TOTAL]; /* `line` is 0 for an option that the file omits */
};

void put_user_settings_path(struct buffer *path)
{
    const char *folder = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");

    if (folder && *folder == '/')
        buffer_printf(path, "%s/gpuwatt.ini", folder);
    else if (home && *home == '/')
        buffer_printf(path, "%s/.config/gpuwatt.ini", home);
}

static enum option_id find_setting(const struct settings_file *file, const struct ini_entry *entry)
{
    struct suggestion suggestion = {.typed = entry->key};

    for (enum option_id id = 0; id < OPTION_TOTAL; id++) {
        if (!(options[id].flags & IS_SETTING))
            continue;
        if (strcmp(options[id].name, entry->key) == 0)
            return id;
        suggestion_offer(&suggestion, options[id].name);
    }
    strings_add(file->warnings, "%s line %d: unknown key '%.60s'%s%s%s", file->path, entry->line,
                entry->key, suggestion.best ? ". Did you mean " : "",
                suggestion.best ? suggestion.best : "", suggestion.best ? "?" : "");
    return OPTION_TOTAL;
}

static void store_entry(struct settings_file *file, const struct ini_entry *entry)
{
    enum option_id id = entry->error ? OPTION_TOTAL : find_setting(file, entry);

    if (entry->error)
        strings_add(file->warnings, "%s line %d: %s", file->path, entry->line, entry->error);
    if (id == OPTION_TOTAL || !*entry->value)
        return;
    if (options[id].flags & IS_PATH && !file->is_trusted) {
        strings_add(file->warnings,
                    "%s line %d: '%s' is refused, since someone else may have written this file. "
                    "Set it in your own file, a variable or a flag",
                    file->path, entry->line, entry->key);
        return;
    }
    if (file->entries[id].line && strcmp(file->entries[id].value, entry->value) != 0)
        strings_add(file->warnings, "%s line %d: '%s' replaces its other value on line %d",
                    file->path, entry->line, entry->key, file->entries[id].line);
    file->entries[id] = *entry;
}

/* No shell reads the file, so "~/" is expanded here. */
static int apply_entry(struct invocation *invocation, const struct settings_file *file,
                       enum option_id id)
{
    const char *text = file->entries[id].value;
    const char *home = getenv("HOME");
    struct buffer value = {0};
    struct buffer origin = {0};

    if (options[id].flags & IS_PATH && home && scan_prefix(&text, "~/"))
        buffer_printf(&value, "%s/", home);
    buffer_put(&value, text);
    buffer_printf(&origin, "%s line %d", file->path, file->entries[id].line);

    int result = invocation_set(invocation, id, buffer_text(&value), buffer_text(&origin));

    buffer_free(&value);
    buffer_free(&origin);
    return result;
}

static int apply_file(struct invocation *invocation, const char *path, bool is_trusted,
                      struct strings *warnings)
{
    struct settings_file file = {.path = path, .is_trusted = is_trusted, .warnings = warnings};
    struct ini_entry entry;
    struct ini ini;
    int opened = ini_open(&ini, path);
    int result = 0;

    if (opened < 0 && opened != -ENOENT && opened != -ENOTDIR)
        strings_add(warnings, "%s is ignored: %s", path, last_error());
    while (opened == 0 && ini_next(&ini, &entry)) {
        size_t count = warnings->count;

        store_entry(&file, &entry);
        if (warnings->count > count && count >= MAX_WARNINGS)
            free(warnings->items[--warnings->count]);
    }
    for (enum option_id id = 0; result == 0 && id < OPTION_TOTAL; id++) {
        if (file.entries[id].line && !option_is_set(invocation, id))
            result = apply_entry(invocation, &file, id);
    }
    buffer_free(&ini.text);
    return result;
}

static int apply_variables(struct invocation *invocation)
{
    int result = 0;

    for (enum option_id id = 0; result == 0 && id < OPTION_TOTAL; id++) {
        if (!(options[id].flags & IS_SETTING))
            continue;

        struct variable_name variable = option_variable(options[id].name);
        const char *text = getenv(variable.text);

        if (text && *text && !option_is_set(invocation, id))
            result = invocation_set(invocation, id, text, variable.text);
    }
    return result;
}

int apply_settings(struct invocation *invocation, struct strings *warnings)
{
    struct buffer user_path = {0};
    int result = apply_variables(invocation);

    put_user_settings_path(&user_path);
    if (result == 0)
        result = apply_file(invocation, LOCAL_SETTINGS, false, warnings);
    if (result == 0)
        result = apply_file(invocation, buffer_text(&user_path), true, warnings);
    buffer_free(&user_path);
    for (enum option_id id = 0; result == 0 && id < OPTION_TOTAL; id++) {
        if (!option_is_set(invocation, id) && options[id].default_value)
            result = invocation_set(invocation, id, options[id].default_value, "default");
    }
    return result;
}
