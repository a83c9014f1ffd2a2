/* Other crashes that candidates run into are bugs too. Each is written to the output folder at
 * once, under other-crashes/ID, and is never followed. */
#include "modes/crash/state.h"

#include "base/fs.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_SAVED = 32
};

/* Of a fixed size, since nothing may be allocated under the lock. */
struct whittle_aside {
    pthread_mutex_t lock;
    size_t count;
    struct saved {
        uint32_t id;
        size_t bytes;
        char signature[400];
    } saved[MOST_SAVED];
};

whittle_aside *whittle_aside_new(whittle_arena *arena)
{
    whittle_aside *aside = WHITTLE_NEW(arena, whittle_aside);
    aside->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return aside;
}

static const char *folder_of(whittle_arena *arena, uint32_t id)
{
    return whittle_format(arena, "other-crashes/%08" PRIx32, id);
}

/* Whether this is the first candidate with its signature, or the smallest. */
static bool take_place(whittle_aside *aside, uint32_t id, const char *signature, size_t bytes)
{
    struct saved *saved = aside->saved;
    while (saved < aside->saved + aside->count && saved->id != id)
        saved++;
    if (saved == aside->saved + MOST_SAVED)
        return false;
    if (saved == aside->saved + aside->count)
        aside->count++;
    else if (saved->bytes <= bytes)
        return false;
    saved->id = id;
    saved->bytes = bytes;
    snprintf(saved->signature, sizeof saved->signature, "%s", signature);
    return true;
}

static whittle_status write_all(const char *folder, const whittle_fileset *files,
                                whittle_error *error)
{
    WHITTLE_TRY(whittle_tree_remove(folder, error));
    WHITTLE_EACH (file, files)
        WHITTLE_TRY(whittle_file_write(file->name, file->text, 0644, error));
    return WHITTLE_OK;
}

whittle_status whittle_aside_save(const whittle_crash *crash, const whittle_trial *trial,
                                  const whittle_signature *seen, whittle_error *error)
{
    whittle_arena *arena = trial->arena;
    if (!crash->oracle.output)
        return WHITTLE_OK;
    uint32_t id = (uint32_t)XXH3_64bits(seen->text, strlen(seen->text));
    const char *folder = whittle_path_join(arena, crash->oracle.output, folder_of(arena, id));

    whittle_fileset files = { 0 };
    WHITTLE_EACH (file, trial->files)
        WHITTLE_PUSH(arena, &files,
                     (whittle_file){ whittle_path_join(arena, folder, file->name), file->text });
    const char *note = whittle_format(arena, "%s\n%s\n", seen->text,
                                      whittle_crash_line(arena, crash, &crash->call));
    WHITTLE_PUSH(
        arena, &files,
        (whittle_file){ whittle_path_join(arena, folder, "crash.txt"), whittle_text_of(note) });

    whittle_status status = WHITTLE_OK;
    pthread_mutex_lock(&crash->aside->lock);
    if (take_place(crash->aside, id, seen->text, whittle_fileset_bytes(trial->files)))
        status = write_all(folder, &files, error);
    pthread_mutex_unlock(&crash->aside->lock);
    return status;
}

void whittle_aside_list(const whittle_crash *crash, whittle_strings *lines)
{
    for (size_t i = 0; i < crash->aside->count; i++) {
        const struct saved *saved = &crash->aside->saved[i];
        WHITTLE_PUSH(crash->arena, lines,
                     whittle_format(crash->arena, "%s: %s", folder_of(crash->arena, saved->id),
                                    saved->signature));
    }
}
