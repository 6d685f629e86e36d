#include "base/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "base/error.h"

void *library_open(const char *const *names)
{
    for (size_t i = 0; names[i]; i++) {
        void *library = dlopen(names[i], RTLD_LAZY | RTLD_LOCAL);

        if (library)
            return library;
        if (i == 0)
            fail(ENOENT, "%s", dlerror());
    }
    return NULL;
}

void library_resolve(void *library, const struct symbol *symbols, size_t count, void *table)
{
    for (size_t i = 0; i < count; i++) {
        char *slot = (char *)table + symbols[i].offset;
        void *function;

        memcpy(&function, slot, sizeof(function));
        if (!function)
            function = dlsym(library, symbols[i].name);
        memcpy(slot, &function, sizeof(function));
    }
}
