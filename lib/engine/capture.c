#include "engine/capture.h"

#include "base/fs.h"

#include <stdlib.h>
#include <string.h>

whittle_status whittle_capture_open(whittle_arena *arena, const char *parent,
                                    whittle_value_capture *out, whittle_error *error)
{
    *out = (whittle_value_capture){ .arena = arena };
    return whittle_folder_make_temporary(arena, parent, &out->folder, error);
}

/* The program may not have compiled or ended normally. Then there are just no values. */
static void collect(whittle_value_capture *capture)
{
    whittle_arena *arena = capture->awaited_arena;
    whittle_values values = { .run = capture->runs };
    whittle_text traces = { 0 };
    whittle_error ignored;
    WHITTLE_EACH (site, &capture->awaited.sites) {
        if (site->number == 0) {
            const char *path = whittle_format(arena, "%s%zu", capture->awaited_path, site->file);
            if (whittle_file_read(arena, path, &traces, &ignored) != WHITTLE_OK)
                traces.size = 0;
        }
        if (traces.size / sizeof site->trace > site->number) {
            memcpy(&site->trace, traces.bytes + site->number * sizeof site->trace,
                   sizeof site->trace);
            WHITTLE_PUSH(arena, &values.sites, *site);
        }
    }
    if (!values.sites.count)
        return;
    whittle_values_index(&values);
    whittle_arena_free(capture->current_arena);
    capture->current_arena = arena;
    capture->current = values;
    capture->awaited_arena = NULL;
}

const whittle_fileset *whittle_capture_update(whittle_value_capture *capture, whittle_arena *arena,
                                              const whittle_snapshot *snapshot)
{
    if (capture->awaited_arena)
        collect(capture);
    size_t cost = snapshot->program->count;
    if (!snapshot->exact || (capture->cost && cost > capture->cost * 2 / 3))
        return NULL;

    whittle_arena_free(capture->awaited_arena);
    whittle_arena *own = capture->awaited_arena = whittle_arena_new(capture->arena);
    capture->cost = cost;
    capture->awaited = (whittle_values){ 0 };
    capture->awaited_path = whittle_format(own, "%s/%zu-", capture->folder, capture->runs++);
    whittle_fileset files =
        whittle_instrument(own, snapshot, capture->awaited_path, &capture->awaited);
    return capture->awaited.sites.count ? whittle_arena_copy(arena, &files, 1, sizeof files) : NULL;
}
