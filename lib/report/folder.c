/* Beside what the user sees, an output folder holds:
 *
 *     .whittle/lock          locked while a run has the folder
 *     .whittle/output.json   the key, whether the run finished, and its figures
 *     .whittle/manifest      what whittle has written here; see manifest.h
 *     .whittle/best          all files of the best so far, until the run finishes
 *
 * Each file is replaced atomically. A kill between two sources leaves them mixed, and then `best`
 * is what the next run carries on from. */
#include "report/folder.h"

#include "base/fs.h"
#include "base/message.h"
#include "input/products.h"
#include "report/json.h"
#include "report/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define STATE_FOLDER ".whittle"
#define BEST STATE_FOLDER "/best"
#define LOCK STATE_FOLDER "/lock"
#define MANIFEST STATE_FOLDER "/manifest"

enum {
    STATE_FORMAT = 1
};

whittle_status whittle_output_record(whittle_arena *arena, const whittle_output *output,
                                     const whittle_output_state *state, whittle_error *error)
{
    json_t *top = whittle_json_own(
        arena, json_pack("{si ss sb sI sf}", "format", STATE_FORMAT, "key",
                         whittle_hash_text(arena, output->key), "finished", state->finished,
                         "tests", (json_int_t)state->tests, "seconds", state->seconds));
    whittle_json_set_history(arena, top, &state->history);
    WHITTLE_TRY(whittle_file_replace(whittle_path_join(arena, output->path, WHITTLE_OUTPUT_STATE),
                                     whittle_json_text(arena, top, JSON_COMPACT), 0644, error));
    if (!state->finished)
        return WHITTLE_OK;
    return whittle_tree_remove(whittle_path_join(arena, output->path, BEST), error);
}

/* True if the folder was made for this key, by this version of the format. */
static bool read_state(whittle_arena *arena, const whittle_output *output,
                       whittle_output_state *state)
{
    json_t *top =
        whittle_json_read(arena, whittle_path_join(arena, output->path, WHITTLE_OUTPUT_STATE));
    json_t *points, *point;
    int format, finished;
    const char *key;
    json_int_t tests, tokens;
    if (!top ||
        json_unpack(top, "{si ss sb sI sF so}", "format", &format, "key", &key, "finished",
                    &finished, "tests", &tests, "seconds", &state->seconds, "history",
                    &points) != 0 ||
        format != STATE_FORMAT || strcmp(key, whittle_hash_text(arena, output->key)) != 0)
        return false;
    state->finished = finished;
    state->tests = (size_t)tests;
    size_t i;
    json_array_foreach (points, i, point)
        if (json_unpack(point, "[II]", &tests, &tokens) == 0)
            WHITTLE_PUSH(
                arena, &state->history,
                (whittle_history_point){ .tests = (size_t)tests, .tokens = (size_t)tokens });
    return true;
}

typedef enum standing {
    FREE,     /* missing or empty */
    FOREIGN,  /* not whittle's */
    OCCUPIED, /* some run's output */
} standing;

static standing standing_of(whittle_arena *arena, const char *path)
{
    whittle_strings names = { 0 };
    whittle_error ignored;
    if (access(path, F_OK) != 0)
        return FREE;
    if (whittle_folder_list(arena, path, &names, &ignored) != WHITTLE_OK)
        return FOREIGN;
    if (access(whittle_path_join(arena, path, WHITTLE_OUTPUT_STATE), F_OK) == 0)
        return OCCUPIED;
    return names.count == whittle_strings_contain(&names, STATE_FOLDER) ? FREE : FOREIGN;
}

static whittle_status lock(whittle_arena *arena, const whittle_output *output, whittle_error *error)
{
    WHITTLE_TRY(whittle_folder_make(whittle_path_join(arena, output->path, STATE_FOLDER), error));
    const char *name = whittle_path_join(arena, output->path, LOCK);
    int descriptor = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (descriptor < 0)
        return whittle_fail_errno(error, "cannot write %s", name);
    whittle_arena_defer_close(arena, descriptor);
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return WHITTLE_OK;
    if (errno != EWOULDBLOCK)
        return whittle_fail_errno(error, "cannot lock %s", name);
    return whittle_fail(error, WHITTLE_ERR_BUSY, "another run of whittle is writing to %s",
                        output->shown);
}

whittle_status whittle_output_remove(whittle_arena *arena, const char *path, whittle_error *error)
{
    const char *names[] = { LOCK, WHITTLE_OUTPUT_STATE, BEST, MANIFEST };
    whittle_manifest manifest = whittle_manifest_read(arena, path, MANIFEST);
    return whittle_manifest_remove_all(
        &manifest, &(whittle_strings){ .items = names, .count = WHITTLE_COUNT(names) }, error);
}

/* Empty if the record is missing or damaged. */
static whittle_fileset read_best(whittle_arena *arena, const whittle_output *output)
{
    whittle_fileset best = { 0 };
    whittle_reader reader = { 0 };
    whittle_error ignored;
    whittle_file_read(arena, whittle_path_join(arena, output->path, BEST), &reader.rest, &ignored);
    reader.broken = whittle_message_number(&reader) != STATE_FORMAT;
    for (uint64_t count = whittle_message_number(&reader); count > 0 && !reader.broken; count--) {
        whittle_text name = whittle_message_text(&reader), text = whittle_message_text(&reader);
        WHITTLE_PUSH(arena, &best, (whittle_file){ .name = name.bytes, .text = text });
    }
    return reader.broken ? (whittle_fileset){ 0 } : best;
}

/* In a folder without a manifest, the saved best is all that shows what whittle wrote. */
static whittle_status start_manifest(whittle_arena *arena, const whittle_output *output,
                                     whittle_error *error)
{
    whittle_manifest manifest = whittle_manifest_read(arena, output->path, MANIFEST);
    whittle_fileset best = manifest.hashes.size ? (whittle_fileset){ 0 } : read_best(arena, output);
    WHITTLE_EACH (file, &best)
        WHITTLE_TRY(whittle_manifest_add(&manifest, file, error));
    return WHITTLE_OK;
}

static whittle_status try_folder(whittle_arena *arena, bool exact, whittle_output *output,
                                 bool *taken, whittle_error *error)
{
    standing before = standing_of(arena, output->path);
    whittle_output_state state = { 0 };
    bool usable = before == FREE ||
                  (before == OCCUPIED && read_state(arena, output, &state) && !state.finished);
    if (!usable && !exact)
        return WHITTLE_OK;
    if (!usable && before == OCCUPIED) {
        whittle_arena *brief = whittle_arena_new(arena);
        WHITTLE_TRY(lock(brief, output, error));
        whittle_arena_free(brief);
    }
    if (!usable)
        WHITTLE_TRY(whittle_output_remove(arena, output->path, error));
    WHITTLE_TRY(lock(arena, output, error));

    /* Another run may have come and gone before the lock was ours. */
    state = (whittle_output_state){ 0 };
    output->resumed = read_state(arena, output, &state) && !state.finished;
    *taken = output->resumed || standing_of(arena, output->path) == FREE;
    if (output->resumed) {
        output->earlier = state;
        return start_manifest(arena, output, error);
    }
    return *taken ? whittle_output_record(arena, output, &output->earlier, error) : WHITTLE_OK;
}

whittle_status whittle_output_claim(whittle_arena *arena, const whittle_output_request *request,
                                    whittle_output *out, whittle_error *error)
{
    char *name = whittle_format(arena, "%s", request->name);
    for (size_t size = strlen(name); size > 1 && name[size - 1] == '/';)
        name[--size] = '\0';
    const char *base = whittle_path_base(name);
    if (!*base || strcmp(base, ".") == 0 || strcmp(base, "..") == 0)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "the output folder needs a name of its own, which '%s' is not", name);

    bool taken = false;
    for (unsigned number = 1; !taken; number++) {
        *out = (whittle_output){ .key = request->key };
        out->shown = number == 1 ? name : whittle_format(arena, "%s-%u", name, number);
        out->path = whittle_path_absolute(arena, request->folder, out->shown);
        WHITTLE_TRY(try_folder(arena, request->exact, out, &taken, error));
    }
    return WHITTLE_OK;
}

whittle_status whittle_output_save(whittle_arena *arena, const whittle_output *output,
                                   const whittle_fileset *best, whittle_error *error)
{
    whittle_buffer record = { .arena = arena };
    whittle_buffer_reserve(&record, whittle_fileset_bytes(best) + 256 * best->count);
    whittle_message_put_number(&record, STATE_FORMAT);
    whittle_message_put_number(&record, best->count);
    WHITTLE_EACH (file, best) {
        whittle_message_put_text(&record, whittle_text_of(file->name));
        whittle_message_put_text(&record, file->text);
    }
    return whittle_file_replace(whittle_path_join(arena, output->path, BEST),
                                whittle_buffer_view(&record), 0644, error);
}

whittle_status whittle_output_load(whittle_arena *arena, const whittle_output *output,
                                   const whittle_fileset *original, whittle_fileset *saved,
                                   whittle_fileset *present, whittle_error *error)
{
    *present = (whittle_fileset){ 0 };
    *saved = read_best(arena, output);

    /* Only names of the original are believed. */
    WHITTLE_EACH (file, saved) {
        const whittle_file *known = whittle_fileset_find(original, file->name);
        if (known)
            file->mode = known->mode;
        else
            saved->count = 0;
    }
    WHITTLE_EACH (file, original) {
        const char *path = whittle_path_join(arena, output->path, file->name);
        whittle_text text;
        if (!whittle_path_is_file(path))
            continue;
        WHITTLE_TRY(whittle_file_read(arena, path, &text, error));
        WHITTLE_PUSH(arena, present,
                     (whittle_file){ .name = file->name, .text = text, .mode = file->mode });
    }
    return WHITTLE_OK;
}

/* Sets are mostly in the same order, so the search starts where the last one ended. */
static const whittle_file *find_near(const whittle_fileset *files, const char *name, size_t *near)
{
    for (size_t i = 0; i < files->count; i++) {
        size_t at = (*near + i) % files->count;
        if (strcmp(files->items[at].name, name) == 0) {
            *near = at;
            return &files->items[at];
        }
    }
    return NULL;
}

whittle_status whittle_output_update(whittle_arena *arena, const whittle_output *output,
                                     const whittle_fileset *before, const whittle_fileset *after,
                                     whittle_error *error)
{
    whittle_manifest manifest = whittle_manifest_read(arena, output->path, MANIFEST);
    size_t near = 0;
    WHITTLE_EACH (file, after) {
        const whittle_file *old = before ? find_near(before, file->name, &near) : NULL;
        if (!old || !whittle_text_equal(old->text, file->text))
            WHITTLE_TRY(whittle_manifest_write(&manifest, file, error));
    }
    for (size_t i = 0; before && i < before->count; i++)
        if (!find_near(after, before->items[i].name, &near))
            WHITTLE_TRY(whittle_manifest_remove(&manifest, before->items[i].name, error));
    return WHITTLE_OK;
}

whittle_status whittle_output_report(whittle_arena *arena, const whittle_output *output,
                                     const whittle_fileset *attachments, const char *report,
                                     const char *json, whittle_error *error)
{
    whittle_fileset files = { 0 };
    WHITTLE_APPEND(arena, &files, attachments);
    WHITTLE_PUSH(arena, &files,
                 (whittle_file){ .name = "report.md", .text = whittle_text_of(report) });
    WHITTLE_PUSH(arena, &files,
                 (whittle_file){ .name = "result.json", .text = whittle_text_of(json) });
    return whittle_output_update(arena, output, NULL, &files, error);
}
