/* A file's text in memory, as cmake/embed.cmake compiles them in. */
#ifndef GPUWATT_BASE_NAMED_TEXT_H
#define GPUWATT_BASE_NAMED_TEXT_H

struct named_text {
    const char *name;
    const char *text;
};

#endif
