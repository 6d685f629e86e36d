#include "cli/messages.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static void say(const char *lead, const char *format, va_list arguments)
{
    struct buffer text = {0};
    struct buffer line = {0};

    buffer_vprintf(&text, format, arguments);
    buffer_put(&line, lead);
    text_put_safe(&line, buffer_text(&text));
    buffer_put_char(&line, '\n');
    write_fully(STDERR_FILENO, line.data, line.length);
    buffer_free(&text);
    buffer_free(&line);
}

void warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say("gpuwatt: warning: ", format, arguments);
    va_end(arguments);
}

int complain(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say("gpuwatt: ", format, arguments);
    va_end(arguments);
    return status;
}
