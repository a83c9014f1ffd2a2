/* Locks are open-file-description locks, which the kernel drops when a run is killed, and which
 * network file systems pass on to their server. */
#include "batch/state/store.h"

#include "base/fs.h"
#include "input/products.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

#define STATE "state"
#define LOCK STATE "/whittle-batch.lock"

whittle_id whittle_id_of(whittle_text text)
{
    return XXH3_64bits(text.bytes, text.size) >> 16;
}

const char *whittle_id_name(whittle_arena *arena, whittle_id id)
{
    return whittle_format(arena, "%012" PRIx64, id);
}

bool whittle_store_is_at(whittle_arena *arena, const char *folder)
{
    return access(whittle_path_join(arena, folder, LOCK), F_OK) == 0;
}

/* A shard that starts in the same instant may have made state/ and not yet the lock. */
static bool is_available(whittle_arena *arena, const char *path)
{
    whittle_strings names;
    whittle_error ignored;
    if (access(path, F_OK) != 0)
        return true;
    if (whittle_folder_list(arena, path, &names, &ignored) != WHITTLE_OK)
        return false;
    if (names.count == 1 && whittle_strings_contain(&names, STATE))
        whittle_folder_list(arena, whittle_path_join(arena, path, STATE), &names, &ignored);
    return names.count == 0 || whittle_store_is_at(arena, path);
}

whittle_status whittle_store_choose(whittle_arena *arena, const char *name, whittle_store *out,
                                    whittle_error *error)
{
    *out = (whittle_store){ .shown = name ? name : WHITTLE_OUTPUT_NAME, .lock = -1 };
    for (unsigned number = 2; !is_available(arena, out->shown); number++) {
        if (name)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "%s exists, and is not the output folder of a batch", name);
        out->shown = whittle_format(arena, WHITTLE_OUTPUT_NAME "-%u", number);
    }
    out->path = whittle_path_absolute(arena, NULL, out->shown);
    return WHITTLE_OK;
}

whittle_status whittle_store_open(whittle_arena *arena, whittle_store *store, whittle_error *error)
{
    const char *name = whittle_path_join(arena, store->path, LOCK);
    WHITTLE_TRY(whittle_folder_make(whittle_path_folder(arena, name), error));
    store->lock = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (store->lock < 0)
        return whittle_fail_errno(error, "cannot write %s", name);
    whittle_arena_defer_close(arena, store->lock);
    return WHITTLE_OK;
}

static bool set_lock(const whittle_store *store, int command, uint64_t byte, short type)
{
    struct flock range = { .l_type = type, .l_start = (off_t)byte, .l_len = 1 };
    return TEMP_FAILURE_RETRY(fcntl(store->lock, command, &range)) == 0;
}

bool whittle_store_lock(const whittle_store *store, uint64_t byte, short type)
{
    return set_lock(store, F_OFD_SETLK, byte, type);
}

static void leave(void *store)
{
    whittle_store_lock(store, WHITTLE_LOCK_GATE, F_UNLCK);
}

whittle_status whittle_store_enter(whittle_arena *arena, whittle_store *store, whittle_error *error)
{
    if (!set_lock(store, F_OFD_SETLKW, WHITTLE_LOCK_GATE, F_WRLCK))
        return whittle_fail_errno(error, "cannot lock %s", store->shown);
    whittle_arena_defer(arena, leave, store);
    return WHITTLE_OK;
}

whittle_status whittle_store_set_aside(whittle_arena *arena, const whittle_store *store,
                                       const char **name, whittle_error *error)
{
    /* The identity goes last, so that a run that is killed here leaves the rest to the next. */
    static const char *const parts[] = {
        "results.jsonl", "index.html",           "bugs",
        STATE "/sorted", STATE "/reductions",    STATE "/slurm",
        STATE "/inputs", WHITTLE_STORE_MANIFEST, STATE "/identity"
    };
    unsigned number = 0;
    do
        *name = whittle_format(arena, "earlier-%u", ++number);
    while (access(whittle_path_join(arena, store->path, *name), F_OK) == 0);

    const char *aside = whittle_path_join(arena, store->path, *name);
    WHITTLE_TRY(whittle_file_write(whittle_path_join(arena, aside, LOCK), (whittle_text){ 0 }, 0644,
                                   error));
    for (size_t i = 0; i < WHITTLE_COUNT(parts); i++) {
        const char *from = whittle_path_join(arena, store->path, parts[i]);
        if (rename(from, whittle_path_join(arena, aside, parts[i])) != 0 && errno != ENOENT)
            return whittle_fail_errno(error, "cannot move %s", from);
    }
    return WHITTLE_OK;
}

const char *whittle_store_path(whittle_arena *arena, const whittle_store *store, const char *name)
{
    return whittle_format(arena, "%s/" STATE "/%s", store->path, name);
}

whittle_reader whittle_store_read(whittle_arena *arena, const whittle_store *store,
                                  const char *name)
{
    whittle_reader reader = { 0 };
    whittle_error ignored;
    whittle_file_read(arena, whittle_store_path(arena, store, name), &reader.rest, &ignored);
    if (whittle_message_number(&reader) != WHITTLE_BATCH_FORMAT)
        reader.broken = true;
    return reader;
}

whittle_buffer whittle_store_record(whittle_arena *arena)
{
    whittle_buffer record = { .arena = arena };
    whittle_message_put_number(&record, WHITTLE_BATCH_FORMAT);
    return record;
}

whittle_status whittle_store_write(const whittle_store *store, const char *name,
                                   whittle_buffer *record, whittle_error *error)
{
    return whittle_file_replace(whittle_store_path(record->arena, store, name),
                                whittle_buffer_view(record), 0644, error);
}
