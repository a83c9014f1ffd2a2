/* Reports look like UBSan's, and go to $WHITTLE_REPORT.PID or else to standard error. */
#include "checker/runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_CALLERS = 12
};

void whittle_report(whittle_checked_site *site, const whittle_checked_frame *frame,
                    const char *declared, const char *format, ...)
{
    if (site->reported)
        return;
    site->reported = true;

    const char *prefix = getenv("WHITTLE_REPORT");
    int saved = errno, out = STDERR_FILENO;
    char text[PATH_MAX];
    va_list arguments;

    if (prefix) {
        snprintf(text, sizeof text, "%s.%d", prefix, (int)getpid());
        out = open(text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    }
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(out, "%s: runtime error: %s\n", site->place, text);
    for (int depth = 1; frame && (frame = frame->caller) && depth <= MOST_CALLERS; depth++)
        dprintf(out, "    #%d call %s\n", depth, frame->call->place);
    if (*declared)
        dprintf(out, "%s: note: declared here\n", declared);
    if (prefix)
        close(out);
    errno = saved;
}

void whittle_on_requirement(whittle_checked_site *site, uint64_t holds)
{
    if (holds)
        return;
    whittle_report(site, NULL, site->declared, "%s", site->name);
    if (site->flags & WHITTLE_SITE_FATAL)
        _exit(EXIT_FAILURE);
}
