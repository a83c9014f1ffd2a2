/* A step is staged in a hidden folder beside the first place:
 *
 *     .NAME.whittle-update/0, 1, ...   the new files
 *     .NAME.whittle-update/journal     where each goes, and which files are removed
 *
 * All writing, and so any full disk, comes before the journal appears. After it there are only
 * renames. A folder with a journal is carried through, and one without is thrown away. The
 * journal names no absolute path, so a copy of the user's folder recovers by itself. */
#include "workspace/journal.h"

#include "base/fs.h"
#include "base/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    FORMAT = 1
};

uint64_t whittle_digest(whittle_text text)
{
    return XXH3_64bits(text.bytes, text.size) | 1;
}

static const char *stage_of(whittle_arena *arena, const whittle_places *places)
{
    return whittle_place_state(arena, &places->items[0], "-update");
}

static const char *target_of(whittle_arena *arena, const whittle_places *places,
                             const whittle_change *change)
{
    const whittle_place *place = &places->items[change->place];
    return change->below ? whittle_path_join(arena, place->path, change->below)
                         : whittle_place_state(arena, place, "");
}

static whittle_status is_untouched(whittle_arena *arena, const char *target,
                                   const whittle_change *change, bool *untouched,
                                   whittle_error *error)
{
    whittle_text text;
    *untouched = !change->below || change->before == WHITTLE_ABSENT;
    if (!change->below || (access(target, F_OK) != 0 && errno == ENOENT))
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_file_read(arena, target, &text, error));
    *untouched = whittle_digest(text) == change->before;
    return WHITTLE_OK;
}

whittle_status whittle_journal_check(whittle_arena *arena, const whittle_places *places,
                                     const whittle_changes *changes, whittle_error *error)
{
    WHITTLE_EACH (change, changes) {
        bool untouched;
        const char *target = target_of(arena, places, change);
        WHITTLE_TRY(is_untouched(arena, target, change, &untouched, error));
        if (!untouched)
            return whittle_fail(error, WHITTLE_ERR_BUSY,
                                "%s was changed during the run, and is left as it is", target);
    }
    return WHITTLE_OK;
}

static whittle_status remove_file(whittle_arena *arena, const whittle_place *place,
                                  const char *target, whittle_error *error)
{
    if (unlink(target) != 0 && errno != ENOENT)
        return whittle_fail_errno(error, "cannot remove %s", target);

    /* The test passed without the folders that are now empty. */
    do
        target = whittle_path_folder(arena, target);
    while (strlen(target) > strlen(place->path) && rmdir(target) == 0);
    return WHITTLE_OK;
}

static whittle_status move_file(whittle_arena *arena, const char *staged, const char *target,
                                whittle_error *error)
{
    struct stat about;
    whittle_text text;

    if (stat(staged, &about) != 0 && errno == ENOENT)
        return WHITTLE_OK; /* moved before the kill */
    if (rename(staged, target) == 0)
        return WHITTLE_OK;

    /* The target is on another file system, or its folder went with an earlier step. */
    WHITTLE_TRY(whittle_file_read(arena, staged, &text, error));
    struct stat old;
    if (lstat(target, &old) == 0 && S_ISLNK(old.st_mode) && unlink(target) != 0)
        return whittle_fail_errno(error, "cannot replace %s", target);
    return whittle_file_replace(target, text, about.st_mode & 07777, error);
}

static whittle_status apply(whittle_arena *arena, const whittle_places *places,
                            const whittle_change *change, size_t index, whittle_error *error)
{
    const char *target = target_of(arena, places, change);
    if (!change->after)
        return remove_file(arena, &places->items[change->place], target, error);
    return move_file(arena, whittle_format(arena, "%s/%zu", stage_of(arena, places), index), target,
                     error);
}

static whittle_status stage_file(const char *staged, const char *target, const whittle_file *file,
                                 whittle_error *error)
{
    struct stat old;
    if (stat(target, &old) != 0)
        return whittle_file_write(staged, file->text, file->mode, error);

    WHITTLE_TRY(whittle_file_write(staged, file->text, old.st_mode & 0777, error));

    /* Only root can give a file away, and only root would otherwise take it from its owner. */
    if (chown(staged, old.st_uid, old.st_gid) != 0 && errno == EDQUOT)
        return whittle_fail_errno(error, "cannot write %s", target);
    chmod(staged, old.st_mode & 07777);
    return WHITTLE_OK;
}

static whittle_status stage(whittle_arena *arena, const whittle_places *places,
                            const whittle_changes *changes, whittle_error *error)
{
    const char *folder = stage_of(arena, places);
    whittle_buffer journal = { .arena = arena };

    if (mkdir(folder, 0700) != 0)
        return whittle_fail_errno(error, "cannot write beside %s", places->items[0].given);
    whittle_message_put_number(&journal, FORMAT);
    for (size_t i = 0; i < changes->count; i++) {
        const whittle_change *change = &changes->items[i];
        const char *base = whittle_path_base(places->items[change->place].path);
        if (change->after)
            WHITTLE_TRY(stage_file(whittle_format(arena, "%s/%zu", folder, i),
                                   target_of(arena, places, change), change->after, error));
        whittle_message_put_number(&journal, change->place);
        whittle_message_put_text(&journal, whittle_text_of(base));
        whittle_message_put_text(&journal, whittle_text_of(change->below ? change->below : "/"));
        whittle_message_put_number(&journal, change->before);
        whittle_message_put_number(&journal, change->after != NULL);
    }
    whittle_message_put_number(&journal, whittle_digest(whittle_buffer_view(&journal)));

    /* As late as can be, so that an editor has the least time to slip in. */
    WHITTLE_TRY(whittle_journal_check(arena, places, changes, error));

    const char *draft = whittle_path_join(arena, folder, "draft");
    WHITTLE_TRY(whittle_file_write(draft, whittle_buffer_view(&journal), 0600, error));
    if (rename(draft, whittle_path_join(arena, folder, "journal")) != 0)
        return whittle_fail_errno(error, "cannot write in %s", folder);
    return WHITTLE_OK;
}

whittle_status whittle_journal_commit(whittle_arena *arena, const whittle_places *places,
                                      const whittle_changes *changes, whittle_error *error)
{
    const char *folder = stage_of(arena, places);
    whittle_status status = stage(arena, places, changes, error);
    if (status != WHITTLE_OK) {
        whittle_tree_remove(folder, &(whittle_error){ 0 });
        return status;
    }
    for (size_t i = 0; i < changes->count; i++)
        WHITTLE_TRY(apply(arena, places, &changes->items[i], i, error));
    return whittle_tree_remove(folder, error);
}

/* Whether the change, read from disk, leads to a file inside its place and through no link. */
static bool stays_inside(whittle_arena *arena, const whittle_place *place, const char *below)
{
    if (!below || !*below)
        return !below || !place->is_folder;
    const char *target = whittle_format(arena, "%s/%s", place->path, below);
    if (strcmp(whittle_path_absolute(arena, NULL, target), target) != 0)
        return false;

    const char *real = NULL;
    while (!real && strlen(target) > 1)
        real = whittle_path_real(arena, target = whittle_path_folder(arena, target));
    return real && strcmp(real, target) == 0;
}

static bool decode(whittle_arena *arena, const whittle_places *places, whittle_text journal,
                   whittle_changes *out)
{
    static const whittle_file staged;
    size_t size = journal.size - WHITTLE_MIN(journal.size, sizeof(uint64_t));
    whittle_reader reader = { .rest = { journal.bytes, size } };
    whittle_reader seal = { .rest = { journal.bytes + size, journal.size - size } };

    if (whittle_message_number(&seal) != whittle_digest(reader.rest) ||
        whittle_message_number(&reader) != FORMAT)
        return false;
    while (reader.rest.size > 0) {
        whittle_change change = { .place = whittle_message_number(&reader) };
        whittle_text base = whittle_message_text(&reader), below = whittle_message_text(&reader);
        change.below = whittle_text_is(below, "/") ? NULL : whittle_text_copy(arena, below).bytes;
        change.before = whittle_message_number(&reader);
        change.after = whittle_message_number(&reader) ? &staged : NULL;

        if (reader.broken || change.place >= places->count)
            return false;
        const whittle_place *place = &places->items[change.place];
        if (!whittle_text_is(base, whittle_path_base(place->path)) ||
            !stays_inside(arena, place, change.below))
            return false;
        WHITTLE_PUSH(arena, out, change);
    }
    return true;
}

whittle_status whittle_journal_recover(whittle_arena *arena, const whittle_places *places,
                                       whittle_error *error)
{
    const char *folder = stage_of(arena, places);
    const char *path = whittle_path_join(arena, folder, "journal");
    whittle_changes changes = { 0 };
    whittle_text journal;

    if (access(path, F_OK) == 0) {
        WHITTLE_TRY(whittle_file_read(arena, path, &journal, error));
        if (!decode(arena, places, journal, &changes))
            return whittle_fail(error, WHITTLE_ERR_BUSY,
                                "%s holds an unfinished update of other files, or is damaged: run "
                                "the command that was interrupted, or remove it",
                                folder);
    }
    for (size_t i = 0; i < changes.count; i++) {
        const whittle_change *change = &changes.items[i];
        bool untouched;
        WHITTLE_TRY(
            is_untouched(arena, target_of(arena, places, change), change, &untouched, error));
        if (untouched)
            WHITTLE_TRY(apply(arena, places, change, i, error));
    }
    return whittle_tree_remove(folder, error);
}
