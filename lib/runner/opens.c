/* A watch that has fired once is gone, so no queue of events has to be read, or can overflow. */
#include "runner/opens.h"

#include "base/fs.h"

#include <sys/inotify.h>

static size_t count_of(const whittle_input *input)
{
    return input->files.count + input->extras.count;
}

static const char *name_at(const whittle_input *input, size_t index)
{
    return index < input->files.count ? input->files.items[index].name
                                      : input->extras.items[index - input->files.count].name;
}

whittle_opens whittle_opens_watch(whittle_arena *arena, const whittle_input *input,
                                  const char *folder)
{
    whittle_opens opens = { .arena = arena,
                            .input = input,
                            .descriptor = inotify_init1(IN_CLOEXEC),
                            .watches = WHITTLE_ARRAY(arena, int, count_of(input)) };
    if (opens.descriptor >= 0)
        whittle_arena_defer_close(arena, opens.descriptor);
    for (size_t i = 0; i < count_of(input); i++)
        opens.watches[i] =
            inotify_add_watch(opens.descriptor, whittle_path_join(arena, folder, name_at(input, i)),
                              IN_OPEN | IN_ONESHOT);
    return opens;
}

static whittle_status add_to_log(whittle_arena *arena, const whittle_input *input,
                                 const whittle_strings *entries, whittle_error *error)
{
    return !entries->count || whittle_list_file_add(arena, input->log, entries)
               ? WHITTLE_OK
               : whittle_fail_errno(error, "cannot write %s", input->log);
}

whittle_status whittle_opens_log(const whittle_opens *opens, whittle_error *error)
{
    const whittle_input *input = opens->input;
    whittle_strings entries = { 0 };
    for (size_t i = 0; i < count_of(input); i++) {
        /* Of a file that could not be watched, only a source is given the benefit of the doubt. */
        bool opened = opens->watches[i] < 0
                          ? i < input->files.count
                          : inotify_rm_watch(opens->descriptor, opens->watches[i]) != 0;
        WHITTLE_PUSH(opens->arena, &entries,
                     whittle_format(opens->arena, "%c%s",
                                    opened ? WHITTLE_LOG_OPENED : WHITTLE_LOG_SEEN,
                                    name_at(input, i)));
    }
    return add_to_log(opens->arena, input, &entries, error);
}

whittle_status whittle_opens_log_reads(whittle_arena *arena, const whittle_input *input,
                                       const char *folder, const whittle_execs *execs,
                                       whittle_error *error)
{
    whittle_strings entries = { 0 };
    WHITTLE_EACH (exec, execs) {
        WHITTLE_EACH (path, &exec->reads) {
            const char *name = whittle_path_below(folder, *path);
            WHITTLE_PUSH(arena, &entries,
                         whittle_format(arena, "%c%s", WHITTLE_LOG_OPENED, name ? name : *path));
        }
        WHITTLE_EACH (path, &exec->writes) {
            const char *name = whittle_path_below(folder, *path);
            if (name)
                WHITTLE_PUSH(arena, &entries,
                             whittle_format(arena, "%c%s", WHITTLE_LOG_WRITTEN, name));
        }
    }
    entries = whittle_strings_distinct(arena, &entries);
    return add_to_log(arena, input, &entries, error);
}
