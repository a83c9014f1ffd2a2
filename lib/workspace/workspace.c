/* The workspace remembers a digest of every file as it last read or wrote it. That tells what a
 * new best changes, and whether someone else has changed it first.
 *
 * Beside each place, the state file `.NAME.whittle` says which backup holds its original, and
 * has the digest of whittle's last output. It is updated in the same step as the place. A later
 * run that finds that output carries on under the same backup; anything else is the user's work
 * and gets a new one. */
#include "workspace/workspace.h"

#include "base/fs.h"
#include "workspace/backup.h"
#include "workspace/claim.h"
#include "workspace/journal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct held {
    const char *name, *below;
    size_t place;
    uint64_t digest;
} held;

struct whittle_workspace {
    whittle_arena *arena;
    const whittle_places *places;
    WHITTLE_LIST(held) files; /* sorted by name */
    unsigned *backups;        /* the number for each place; NULL without backups */
};

whittle_status whittle_workspace_open(whittle_arena *arena, const whittle_places *places,
                                      whittle_workspace **out, whittle_error *error)
{
    WHITTLE_EACH (place, places) {
        if (place->is_link && place->is_folder)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "%s is a symbolic link, and whittle modifies nothing through one: "
                                "name the folder itself, or a copy",
                                place->given);
        if (access(whittle_path_folder(arena, place->path), W_OK) != 0)
            return whittle_fail_errno(error, "cannot write beside %s", place->given);
    }
    WHITTLE_TRY(whittle_claim(arena, places, error));
    *out = WHITTLE_NEW(arena, whittle_workspace);
    **out = (whittle_workspace){ .arena = arena, .places = places };
    return whittle_journal_recover(arena, places, error);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const held *)a)->name, ((const held *)b)->name);
}

static held *find(const whittle_workspace *workspace, const char *name)
{
    return bsearch(&(held){ .name = name }, workspace->files.items, workspace->files.count,
                   sizeof(held), by_name);
}

/* What a file adds to the digest of its place, which is a sum. */
static uint64_t share(const held *file, uint64_t digest)
{
    return whittle_digest(whittle_text_of(file->below)) * digest;
}

static uint64_t *place_digests(whittle_arena *arena, const whittle_workspace *workspace)
{
    uint64_t *sums = WHITTLE_ARRAY(arena, uint64_t, workspace->places->count);
    WHITTLE_EACH (file, &workspace->files)
        sums[file->place] += share(file, file->digest);
    return sums;
}

static const char *state_prefix(whittle_arena *arena, uint64_t digest)
{
    return whittle_format(arena, "format 1\noutput %016" PRIx64 "\nbackup ", digest);
}

static bool is_own_output(whittle_arena *arena, const whittle_place *place, uint64_t digest,
                          unsigned *backup)
{
    const char *prefix = state_prefix(arena, digest);
    whittle_error ignored;
    whittle_text state;

    if (whittle_file_read(arena, whittle_place_state(arena, place, ""), &state, &ignored) !=
            WHITTLE_OK ||
        !whittle_starts_with(state.bytes, prefix))
        return false;
    *backup = (unsigned)strtoul(state.bytes + strlen(prefix), NULL, 10);
    return access(whittle_backup_name(arena, place->path, ".orig", *backup), F_OK) == 0;
}

/* "." has no neighbour of that spelling. */
static const char *shown(const whittle_place *place)
{
    return strcmp(whittle_path_base(place->given), whittle_path_base(place->path)) == 0
               ? place->given
               : place->path;
}

static whittle_status back_up_places(whittle_workspace *workspace, whittle_strings *notes,
                                     whittle_error *error)
{
    whittle_arena *arena = workspace->arena;
    const uint64_t *digests = place_digests(arena, workspace);

    workspace->backups = WHITTLE_ARRAY(arena, unsigned, workspace->places->count);
    for (size_t i = 0; i < workspace->places->count; i++) {
        const whittle_place *place = &workspace->places->items[i];
        unsigned *number = &workspace->backups[i];
        whittle_arena *brief = whittle_arena_new(arena);
        bool carries_on = is_own_output(brief, place, digests[i], number);
        if (!carries_on)
            WHITTLE_TRY(whittle_backup_make(brief, place, number, error));
        whittle_arena_free(brief);
        WHITTLE_PUSH(arena, notes,
                     whittle_format(arena, "%s %s",
                                    carries_on ? "carrying on; the original is still in"
                                               : "the original is saved as",
                                    whittle_backup_name(arena, shown(place), ".orig", *number)));
    }
    return WHITTLE_OK;
}

whittle_status whittle_workspace_begin(whittle_workspace *workspace, const whittle_fileset *files,
                                       bool back_up, whittle_strings *notes, whittle_error *error)
{
    const whittle_places *places = workspace->places;
    held each = { .place = 0 };

    WHITTLE_EACH (file, files) {
        each.name = file->name;
        each.digest = whittle_digest(file->text);
        while (!(each.below = whittle_place_holds(&places->items[each.place], each.name)))
            each.place = (each.place + 1) % places->count;
        WHITTLE_PUSH(workspace->arena, &workspace->files, each);
    }
    if (workspace->files.count)
        qsort(workspace->files.items, workspace->files.count, sizeof(held), by_name);
    return back_up ? back_up_places(workspace, notes, error) : WHITTLE_OK;
}

/* Keeps the work of a run that cannot save in place, and adds where to the message. */
static whittle_status set_aside(whittle_arena *arena, const whittle_workspace *workspace,
                                const whittle_fileset *best, whittle_error *error)
{
    const char *cause = whittle_format(arena, "%s", error->message);
    const char **asides = WHITTLE_ARRAY(arena, const char *, workspace->places->count);

    for (size_t i = 0; i < workspace->places->count; i++) {
        struct stat about;
        unsigned number = 0;
        do
            asides[i] =
                whittle_backup_name(arena, shown(&workspace->places->items[i]), ".best", number++);
        while (lstat(asides[i], &about) == 0);
    }
    WHITTLE_EACH (file, best) {
        const held *known = find(workspace, file->name);
        const char *path = whittle_path_join(arena, asides[known->place], known->below);
        WHITTLE_TRY(whittle_file_write(path, file->text, file->mode, error));
    }
    return whittle_fail(error, WHITTLE_ERR_BUSY, "%s; the best result so far is in %s%s", cause,
                        asides[0], workspace->places->count > 1 ? " and the like" : "");
}

static void add_state_change(whittle_arena *arena, const whittle_workspace *workspace, size_t place,
                             uint64_t digest, whittle_changes *changes)
{
    whittle_file *state = WHITTLE_NEW(arena, whittle_file);
    state->mode = 0644;
    state->text = whittle_text_of(
        whittle_format(arena, "%s%u\n", state_prefix(arena, digest), workspace->backups[place]));
    WHITTLE_PUSH(arena, changes, (whittle_change){ .place = place, .after = state });
}

static whittle_status save(whittle_arena *arena, whittle_workspace *workspace,
                           const whittle_fileset *best, bool check_all, whittle_error *error)
{
    size_t count = workspace->files.count, places = workspace->places->count;
    const whittle_file **after = WHITTLE_ARRAY(arena, const whittle_file *, count);
    uint64_t *digests = WHITTLE_ARRAY(arena, uint64_t, count);
    uint64_t *sums = WHITTLE_ARRAY(arena, uint64_t, places);
    const uint64_t *old_sums = place_digests(arena, workspace);
    whittle_changes all = { 0 }, changes = { 0 };

    WHITTLE_EACH (file, best) {
        size_t index = (size_t)(find(workspace, file->name) - workspace->files.items);
        after[index] = file;
        digests[index] = whittle_digest(file->text);
    }
    for (size_t i = 0; i < count; i++) {
        const held *file = &workspace->files.items[i];
        whittle_change change = {
            .place = file->place, .below = file->below, .before = file->digest, .after = after[i]
        };
        sums[file->place] += share(file, digests[i]);
        if (check_all)
            WHITTLE_PUSH(arena, &all, change);
        if (digests[i] != file->digest)
            WHITTLE_PUSH(arena, &changes, change);
    }
    for (size_t i = 0; workspace->backups && i < places; i++)
        if (sums[i] != old_sums[i])
            add_state_change(arena, workspace, i, sums[i], &changes);

    WHITTLE_TRY(whittle_journal_check(arena, workspace->places, &all, error));
    if (changes.count)
        WHITTLE_TRY(whittle_journal_commit(arena, workspace->places, &changes, error));
    for (size_t i = 0; i < count; i++)
        workspace->files.items[i].digest = digests[i];
    return WHITTLE_OK;
}

whittle_status whittle_workspace_save(whittle_workspace *workspace, const whittle_fileset *best,
                                      bool check_all, whittle_error *error)
{
    whittle_arena *arena = whittle_arena_new(workspace->arena);
    whittle_status status = save(arena, workspace, best, check_all, error);
    if (status == WHITTLE_ERR_BUSY)
        status = set_aside(arena, workspace, best, error);
    whittle_arena_free(arena);
    return status;
}
