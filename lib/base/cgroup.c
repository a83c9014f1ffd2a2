#include "base/cgroup.h"

#include "base/fs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static whittle_text text_at(whittle_arena *arena, const char *folder, const char *name)
{
    whittle_text text;
    whittle_error ignored;
    const char *path = whittle_format(arena, "%s/%s", folder, name);

    return whittle_file_read(arena, path, &text, &ignored) == WHITTLE_OK ? text
                                                                         : whittle_text_of("");
}

whittle_cgroup_limits whittle_cgroup_read(whittle_arena *arena, const char *root)
{
    whittle_cgroup_limits limits = { .cpus = INFINITY, .bytes = INFINITY };
    whittle_text rest = text_at(arena, root, "proc/self/cgroup");
    const char *group = "/";

    for (whittle_text line; whittle_text_next_line(&rest, &line);)
        if (whittle_starts_with(line.bytes, "0::/"))
            group = whittle_text_copy(arena, line).bytes + strlen("0::");
    for (;; group = whittle_path_folder(arena, group)) {
        const char *folder = whittle_format(arena, "%s/sys/fs/cgroup%s", root, group);
        char *after;

        /* "max" reads as 0. */
        double bytes = strtod(text_at(arena, folder, "memory.max").bytes, NULL);
        double time = strtod(text_at(arena, folder, "cpu.max").bytes, &after);
        double period = strtod(after, NULL);
        if (bytes > 0)
            limits.bytes = fmin(limits.bytes, bytes);
        if (time > 0 && period > 0)
            limits.cpus = fmin(limits.cpus, ceil(time / period));
        if (strcmp(group, "/") == 0)
            return limits;
    }
}
