/* Beside what the user sees, an output folder holds:
 *
 *     .whittle/lock          locked while a run has the folder
 *     .whittle/output.json   the key, whether the run finished, and its figures
 *     .whittle/best          all files of the best so far, until the run finishes
 *
 * Each file is replaced atomically. A kill between two sources leaves them mixed, and then `best`
 * is what the next run carries on from. */
#include "report/folder.h"

#include "base/fs.h"
#include "base/message.h"
#include "report/json.h"
#include "workspace/products.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define STATE_FOLDER ".whittle"
#define BEST STATE_FOLDER "/best"

enum {
    STATE_FORMAT = 1
};

static const char *key_text(whittle_arena *arena, whittle_hash key)
{
    return whittle_format(arena, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
}

whittle_status whittle_output_record(whittle_arena *arena, const whittle_output *output,
                                     const whittle_output_state *state, whittle_error *error)
{
    json_t *top = whittle_json_own(
        arena, json_pack("{si ss sb sI sf}", "format", STATE_FORMAT, "key",
                         key_text(arena, output->key), "finished", state->finished, "tests",
                         (json_int_t)state->tests, "seconds", state->seconds));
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
    whittle_text text;
    whittle_error ignored;
    if (whittle_file_read(arena, whittle_path_join(arena, output->path, WHITTLE_OUTPUT_STATE),
                          &text, &ignored) != WHITTLE_OK)
        return false;
    json_t *top = json_loadb(text.bytes, text.size, 0, NULL), *points, *point;
    if (!top)
        return false;
    whittle_json_own(arena, top);

    int format, finished;
    const char *key;
    json_int_t tests, tokens;
    if (json_unpack(top, "{si ss sb sI sF so}", "format", &format, "key", &key, "finished",
                    &finished, "tests", &tests, "seconds", &state->seconds, "history",
                    &points) != 0 ||
        format != STATE_FORMAT || strcmp(key, key_text(arena, output->key)) != 0)
        return false;
    state->finished = finished;
    state->tests = (size_t)tests;
    size_t i;
    json_array_foreach (points, i, point)
        if (json_unpack(point, "[II]", &tests, &tokens) == 0)
            WHITTLE_PUSH(arena, &state->history,
                         (whittle_history_point){ (size_t)tests, (size_t)tokens });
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

static whittle_status lock(whittle_arena *arena, const char *path, bool *locked,
                           whittle_error *error)
{
    WHITTLE_TRY(whittle_folder_make(whittle_path_join(arena, path, STATE_FOLDER), error));
    const char *name = whittle_path_join(arena, path, STATE_FOLDER "/lock");
    int descriptor = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (descriptor < 0)
        return whittle_fail_errno(error, "cannot write %s", name);
    whittle_arena_defer_close(arena, descriptor);
    *locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    if (!*locked && errno != EWOULDBLOCK)
        return whittle_fail_errno(error, "cannot lock %s", name);
    return WHITTLE_OK;
}

static whittle_status clear(whittle_arena *arena, const char *path, whittle_error *error)
{
    whittle_strings names = { 0 };
    WHITTLE_TRY(whittle_folder_list(arena, path, &names, error));
    WHITTLE_EACH (name, &names)
        if (strcmp(*name, STATE_FOLDER) != 0)
            WHITTLE_TRY(whittle_tree_remove(whittle_path_join(arena, path, *name), error));
    return whittle_tree_remove(whittle_path_join(arena, path, BEST), error);
}

static whittle_status try_folder(whittle_arena *arena, bool exact, whittle_output *output,
                                 bool *taken, whittle_error *error)
{
    standing before = standing_of(arena, output->path);
    if (before == FOREIGN)
        return exact ? whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                    "%s exists, and is not an output folder of whittle's",
                                    output->shown)
                     : WHITTLE_OK;
    whittle_output_state state = { 0 };
    if (before == OCCUPIED && !exact && (!read_state(arena, output, &state) || state.finished))
        return WHITTLE_OK;

    bool locked = false;
    WHITTLE_TRY(lock(arena, output->path, &locked, error));
    if (!locked)
        return whittle_fail(error, WHITTLE_ERR_BUSY, "another run of whittle is writing to %s",
                            output->shown);

    /* Another run may have come and gone before the lock was ours. */
    output->earlier = (whittle_output_state){ 0 };
    output->resumed = read_state(arena, output, &output->earlier) && !output->earlier.finished;
    *taken = output->resumed || exact || standing_of(arena, output->path) == FREE;
    if (output->resumed || !*taken)
        return WHITTLE_OK;
    output->earlier = (whittle_output_state){ 0 };
    WHITTLE_TRY(clear(arena, output->path, error));
    return whittle_output_record(arena, output, &output->earlier, error);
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

/* Empty if the record is damaged. Only names of the original are believed. */
static whittle_fileset read_best(whittle_arena *arena, whittle_text record,
                                 const whittle_fileset *original)
{
    whittle_fileset best = { 0 }, none = { 0 };
    whittle_reader reader = { record, false };
    if (whittle_message_number(&reader) != STATE_FORMAT)
        return none;
    for (uint64_t count = whittle_message_number(&reader); count > 0; count--) {
        whittle_text name = whittle_message_text(&reader), text = whittle_message_text(&reader);
        const whittle_file *file =
            reader.broken ? NULL : whittle_fileset_find(original, name.bytes);
        if (!file)
            return none;
        WHITTLE_PUSH(arena, &best, (whittle_file){ file->name, text, file->mode });
    }
    return best;
}

whittle_status whittle_output_load(whittle_arena *arena, const whittle_output *output,
                                   const whittle_fileset *original, whittle_fileset *saved,
                                   whittle_fileset *present, whittle_error *error)
{
    *saved = *present = (whittle_fileset){ 0 };
    const char *path = whittle_path_join(arena, output->path, BEST);
    whittle_text text;
    if (whittle_path_is_file(path)) {
        WHITTLE_TRY(whittle_file_read(arena, path, &text, error));
        *saved = read_best(arena, text, original);
    }
    WHITTLE_EACH (file, original) {
        path = whittle_path_join(arena, output->path, file->name);
        if (!whittle_path_is_file(path))
            continue;
        WHITTLE_TRY(whittle_file_read(arena, path, &text, error));
        WHITTLE_PUSH(arena, present, (whittle_file){ file->name, text, file->mode });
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
    size_t near = 0;
    WHITTLE_EACH (file, after) {
        const whittle_file *old = before ? find_near(before, file->name, &near) : NULL;
        if (!old || !whittle_text_equal(old->text, file->text))
            WHITTLE_TRY(whittle_file_replace(whittle_path_join(arena, output->path, file->name),
                                             file->text, file->mode ? file->mode | 0600 : 0644,
                                             error));
    }
    for (size_t i = 0; before && i < before->count; i++) {
        if (find_near(after, before->items[i].name, &near))
            continue;
        const char *path = whittle_path_join(arena, output->path, before->items[i].name);
        WHITTLE_TRY(whittle_tree_remove(path, error));

        /* Folders go with their last file, as they do in a job. */
        do
            path = whittle_path_folder(arena, path);
        while (strcmp(path, output->path) != 0 && rmdir(path) == 0);
    }
    return WHITTLE_OK;
}

whittle_status whittle_output_report(whittle_arena *arena, const whittle_output *output,
                                     const whittle_report *report, whittle_error *error)
{
    whittle_fileset files = { 0 };
    WHITTLE_EACH (file, &report->finding->attachments)
        WHITTLE_PUSH(arena, &files, *file);
    WHITTLE_PUSH(arena, &files,
                 (whittle_file){ "report.md", whittle_report_markdown(arena, report) });
    WHITTLE_PUSH(arena, &files,
                 (whittle_file){ "result.json", whittle_report_json(arena, report) });
    return whittle_output_update(arena, output, NULL, &files, error);
}
