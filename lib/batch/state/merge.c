/* Shards that share a folder have nothing to merge but the summary. Those with folders of their own
 * are copied in: journals have unique names, and of two reductions with one ID the better stays. */
#include "batch/batch.h"

#include "base/fs.h"
#include "batch/state/identity.h"
#include "batch/state/reduction.h"
#include "report/folder.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static whittle_status copy_tree(whittle_arena *arena, const char *from, const char *to,
                                whittle_error *error)
{
    struct stat about;
    if (lstat(from, &about) != 0)
        return WHITTLE_OK;
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_strings names = { 0 };
    whittle_text text;
    if (S_ISDIR(about.st_mode)) {
        WHITTLE_TRY(whittle_folder_list(scratch, from, &names, error));
    } else if (S_ISREG(about.st_mode)) {
        WHITTLE_TRY(whittle_file_read(scratch, from, &text, error));
        WHITTLE_TRY(whittle_file_replace(to, text, (about.st_mode & 0777) | 0600, error));
    }
    WHITTLE_EACH (name, &names)
        WHITTLE_TRY(copy_tree(scratch, whittle_path_join(scratch, from, *name),
                              whittle_path_join(scratch, to, *name), error));
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

static off_t size_of(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 ? about.st_size : 0;
}

static whittle_strings list(whittle_arena *arena, const whittle_store *store, const char *name)
{
    whittle_strings names;
    whittle_error ignored;
    whittle_folder_list(arena, whittle_store_path(arena, store, name), &names, &ignored);
    return names;
}

static whittle_status take_journals(const whittle_batch *batch, whittle_arena *arena,
                                    const whittle_store *shard)
{
    whittle_strings names = list(arena, shard, "sorted");
    WHITTLE_EACH (each, &names) {
        const char *name = whittle_path_join(arena, "sorted", *each);
        const char *from = whittle_store_path(arena, shard, name);
        const char *to = whittle_store_path(arena, &batch->store, name);
        if (size_of(from) > size_of(to))
            WHITTLE_TRY(copy_tree(arena, from, to, batch->error));
    }
    return WHITTLE_OK;
}

/* Less is better: finished, then small, then at least attempted. */
static double badness(whittle_arena *arena, const whittle_store *store, whittle_id id)
{
    whittle_reduction_note note;
    const json_t *result = whittle_reduction_result(arena, store, id, &note);
    if (!*note.file)
        return INFINITY;
    return (result ? json_number_value(json_object_get(result, "tokens_after")) : 1e12) +
           (json_is_true(json_object_get(result, "finished")) ? 0 : 1e12);
}

static whittle_status take_reduction(const whittle_batch *batch, whittle_arena *arena,
                                     const whittle_store *shard, whittle_id id)
{
    const whittle_store *own = &batch->store;
    if (badness(arena, shard, id) >= badness(arena, own, id))
        return WHITTLE_OK;

    /* Without its note, a folder that is half copied does not count. */
    const char *folder = whittle_reduction_folder(arena, id);
    const char *to = whittle_path_join(arena, own->path, folder);
    whittle_reduction_note note = whittle_reduction_recall(arena, shard, id);
    WHITTLE_TRY(whittle_reduction_forget(arena, own, id, batch->error));
    WHITTLE_TRY(whittle_output_remove(arena, to, batch->error));
    WHITTLE_TRY(copy_tree(arena, whittle_path_join(arena, shard->path, folder), to, batch->error));
    return whittle_reduction_write(arena, own, id, &note, batch->error);
}

static whittle_status take_shard(const whittle_batch *batch, whittle_arena *arena,
                                 const whittle_store *shard)
{
    WHITTLE_TRY(take_journals(batch, arena, shard));
    whittle_strings names = list(arena, shard, "reductions");
    WHITTLE_EACH (name, &names) {
        whittle_arena *scratch = whittle_arena_new(arena);
        WHITTLE_TRY(take_reduction(batch, scratch, shard, strtoull(*name, NULL, 16)));
        whittle_arena_free(scratch);
    }
    return WHITTLE_OK;
}

typedef WHITTLE_LIST(whittle_store) stores;

static whittle_status find_shards(const whittle_batch *batch, stores *out)
{
    WHITTLE_EACH (path, &batch->request->model.paths)
        WHITTLE_PUSH(batch->arena, out,
                     (whittle_store){ .shown = *path,
                                      .path = whittle_path_absolute(batch->arena, NULL, *path),
                                      .lock = -1 });
    if (!out->count)
        WHITTLE_PUSH(batch->arena, out, batch->store);

    whittle_identity first = { 0 }, other;
    WHITTLE_EACH (shard, out) {
        if (!whittle_identity_load(batch->arena, shard, &other))
            return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                                "%s is not the output folder of a batch in format %d", shard->shown,
                                WHITTLE_BATCH_FORMAT);
        first = shard == out->items ? other : first;
        const char *change = whittle_identity_compare(&first, &other);
        if (change)
            return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                                "%s and %s cannot be merged: %s differs", out->items[0].shown,
                                shard->shown, change);
    }
    return WHITTLE_OK;
}

static whittle_status adopt_identity(whittle_batch *batch, const whittle_store *shard)
{
    whittle_identity theirs, ours;
    whittle_identity_load(batch->arena, shard, &theirs);
    batch->description = theirs.description;
    if (!whittle_identity_load(batch->arena, &batch->store, &ours))
        return whittle_identity_save(batch->arena, &batch->store, &theirs, batch->error);
    const char *change = whittle_identity_compare(&ours, &theirs);
    if (change)
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                            "%s cannot be merged into %s: %s differs", shard->shown,
                            batch->store.shown, change);
    return WHITTLE_OK;
}

whittle_status whittle_batch_merge(whittle_batch *batch)
{
    whittle_store *own = &batch->store;
    stores shards = { 0 };
    WHITTLE_TRY(find_shards(batch, &shards));
    WHITTLE_TRY(whittle_store_open(batch->arena, own, batch->error));

    whittle_arena *gate = whittle_arena_new(batch->arena);
    WHITTLE_TRY(whittle_store_enter(gate, own, batch->error));
    if (!whittle_store_lock(own, WHITTLE_LOCK_USE,
                            batch->request->model.paths.count ? F_WRLCK : F_RDLCK))
        return whittle_fail(batch->error, WHITTLE_ERR_BUSY,
                            "another run of whittle is writing to %s", own->shown);

    whittle_strings files = whittle_inputs_load(batch->arena, own);
    WHITTLE_EACH (shard, &shards) {
        WHITTLE_TRY(adopt_identity(batch, shard));
        WHITTLE_TRY(take_shard(batch, gate, shard));
        whittle_strings more = whittle_inputs_load(batch->arena, shard);
        WHITTLE_APPEND(batch->arena, &files, &more);

        /* Each shard lists the whole corpus, so repeats are dropped as they come. */
        files = whittle_strings_distinct(batch->arena, &files);
        WHITTLE_TRY(whittle_inputs_save(gate, own, &files, batch->error));
    }
    whittle_store_lock(own, WHITTLE_LOCK_USE, F_RDLCK);
    whittle_arena_free(gate);
    return whittle_ledger_open(batch->arena, own, &files, &batch->ledger, batch->error);
}
