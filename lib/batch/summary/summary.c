/* A line of results.jsonl carries all that a later batch needs to know its bug again, so that this
 * one file serves as a baseline. */
#include "batch/summary/summary.h"

#include "base/fs.h"
#include "report/manifest.h"

#include <string.h>

enum {
    RESULTS_FORMAT = 1,
    MARKS = 3
};

/* A bug is an old one if any of its files has a strong signature that was seen before, reduces to
 * the same program, or is itself a file that failed in the same way. */
static void marks_of(whittle_arena *arena, const json_t *line, const char *marks[MARKS])
{
    const char *signature = whittle_string_at(line, "signature");
    const char *fingerprint = whittle_string_at(line, "fingerprint");
    marks[0] = whittle_format(arena, "file %s %s", whittle_string_at(line, "content"), signature);
    marks[1] = json_is_false(json_object_get(line, "weak"))
                   ? whittle_format(arena, "signature %s", signature)
                   : marks[0];
    marks[2] = *fingerprint ? whittle_format(arena, "fingerprint %s", fingerprint) : marks[0];
}

static bool learn_line(whittle_batch *batch, whittle_arena *arena, whittle_text text)
{
    json_t *line = whittle_json_parse(arena, text);
    if (json_integer_value(json_object_get(line, "format")) != RESULTS_FORMAT)
        return false;
    const char *marks[MARKS];
    marks_of(arena, line, marks);
    for (size_t i = 0; i < MARKS && *whittle_string_at(line, "group"); i++)
        whittle_dictionary_add(batch->baseline, whittle_text_of(marks[i]));
    return true;
}

whittle_status whittle_batch_read_baseline(whittle_batch *batch)
{
    const char *path = batch->request->options.baseline;
    if (!path)
        return WHITTLE_OK;
    whittle_arena *scratch = whittle_arena_new(batch->arena);
    whittle_text rest;
    if (!whittle_ends_with(path, ".jsonl"))
        path = whittle_path_join(scratch, path, "results.jsonl");
    if (whittle_file_read(scratch, path, &rest, batch->error) != WHITTLE_OK)
        return WHITTLE_ERR_ARGUMENT;

    batch->baseline = WHITTLE_NEW(batch->arena, whittle_dictionary);
    batch->baseline->arena = batch->arena;
    size_t number = 1;
    for (whittle_text line; whittle_text_next_line(&rest, &line); number++) {
        whittle_arena *brief = whittle_arena_new(scratch);
        if (line.size && !learn_line(batch, brief, line))
            return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                                "%s:%zu is no line of a batch's results in format %d", path, number,
                                RESULTS_FORMAT);
        whittle_arena_free(brief);
    }
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

typedef struct writer {
    whittle_arena *arena;
    const whittle_publisher *cleaner;
    json_t *line;
} writer;

/* NULL and "" are null. */
static void set_text(const writer *out, const char *key, const char *text)
{
    whittle_json_set(out->arena, out->line, key,
                     whittle_json_string(out->cleaner, text && *text ? text : NULL));
}

static void set_id(const writer *out, const char *key, const whittle_id *id)
{
    whittle_json_set(out->arena, out->line, key,
                     id ? json_string(whittle_id_name(out->arena, *id)) : json_null());
}

static json_t *line_of(whittle_arena *arena, const whittle_publisher *cleaner,
                       const whittle_record *record, const whittle_membership *member)
{
    const writer out = { .arena = arena,
                         .cleaner = cleaner,
                         .line = whittle_json_own(arena, json_object()) };
    const whittle_bug *bug = member->bug;
    const whittle_reduced *own = member->reduced, *shown = own || !bug ? own : bug->best;

    whittle_json_set(arena, out.line, "format", json_integer(RESULTS_FORMAT));
    set_text(&out, "file", record->file);
    whittle_json_set(arena, out.line, "status",
                     json_string(whittle_file_status_name(record->status)));
    set_text(&out, "signature", record->signature);
    set_id(&out, "group", bug ? &bug->id : NULL);
    set_text(&out, "detail", record->detail);
    if (!bug)
        return out.line;

    whittle_json_set(arena, out.line, "weak", json_boolean(record->weak));
    set_text(&out, "output", shown ? whittle_reduction_folder(arena, shown->id) : NULL);
    set_text(&out, "verdict", shown ? shown->verdict : NULL);
    json_t *flags = whittle_json_set(arena, out.line, "workarounds", json_array());
    for (size_t i = 0; shown && i < shown->workarounds.count; i++)
        whittle_json_append(arena, flags, json_string(shown->workarounds.items[i]));
    set_id(&out, "content", &record->content);
    set_id(&out, "fingerprint", own && own->over ? &own->fingerprint : NULL);
    return out.line;
}

static void find_new(const whittle_batch *batch, whittle_arena *arena,
                     const whittle_publisher *cleaner, whittle_bugs *bugs)
{
    WHITTLE_EACH (bug, &bugs->list)
        (*bug)->is_new = true;
    for (size_t i = 0; i < batch->ledger.records.count; i++) {
        whittle_bug *bug = bugs->members[i].bug;
        if (!bug || !bug->is_new)
            continue;
        whittle_arena *scratch = whittle_arena_new(arena);
        const char *marks[MARKS];
        marks_of(scratch,
                 line_of(scratch, cleaner, batch->ledger.records.items[i], &bugs->members[i]),
                 marks);
        for (size_t mark = 0; mark < MARKS; mark++)
            bug->is_new &= !whittle_dictionary_get(batch->baseline, whittle_text_of(marks[mark]));
        whittle_arena_free(scratch);
    }
}

static whittle_text results_text(const whittle_batch *batch, whittle_arena *arena,
                                 const whittle_publisher *cleaner, const whittle_bugs *bugs)
{
    whittle_buffer out = { .arena = arena };
    for (size_t i = 0; i < batch->ledger.records.count; i++) {
        whittle_arena *scratch = whittle_arena_new(arena);
        const whittle_membership *member = &bugs->members[i];
        json_t *line = line_of(scratch, cleaner, batch->ledger.records.items[i], member);
        if (member->bug && batch->baseline)
            whittle_json_set(scratch, line, "new", json_boolean(member->bug->is_new));
        whittle_buffer_text(&out, whittle_json_text(scratch, line, 0));
        whittle_arena_free(scratch);
    }
    return whittle_buffer_view(&out);
}

static const char *describe(const whittle_batch *batch, whittle_arena *arena,
                            const whittle_bug *bug)
{
    const whittle_reduced *best = bug->best;
    whittle_buffer line = { .arena = arena };
    whittle_buffer_format(&line, "%s%s (%zu file%s", bug->is_new ? "new: " : "",
                          whittle_bug_title(bug), bug->files.count,
                          bug->files.count == 1 ? "" : "s");
    if (best)
        whittle_buffer_format(&line, ", %s, %zu token%s in %s)", best->verdict, best->tokens,
                              best->tokens == 1 ? "" : "s",
                              whittle_path_join(arena, batch->store.shown,
                                                whittle_reduction_folder(arena, best->id)));
    else
        whittle_buffer_string(&line, ", not reduced)");
    return whittle_buffer_view(&line).bytes;
}

static void tell_result(whittle_batch *batch, whittle_arena *arena, const whittle_bugs *bugs)
{
    whittle_batch_result result = { .folder = batch->store.shown,
                                    .tallies = whittle_ledger_tallies(arena, &batch->ledger) };
    batch->summarised = true;
    batch->progress->bugs = bugs->list.count;
    batch->progress->new_bugs = 0;
    WHITTLE_EACH (bug, &bugs->list) {
        WHITTLE_PUSH(arena, &result.bugs, describe(batch, arena, *bug));
        batch->progress->new_bugs += (*bug)->is_new;
    }
    batch->request->on_summary(batch->request->context, &result);
}

static whittle_status summarise(whittle_batch *batch, whittle_arena *arena)
{
    const whittle_store *store = &batch->store;
    const whittle_publisher *cleaner = whittle_publisher_plain(arena);

    /* Inside the gate, so that the last to write is also the last to have read. */
    WHITTLE_TRY(whittle_store_enter(arena, &batch->store, batch->error));
    WHITTLE_TRY(whittle_ledger_refresh(&batch->ledger, batch->error));
    whittle_bugs bugs = whittle_bugs_find(batch, arena);
    if (batch->baseline)
        find_new(batch, arena, cleaner, &bugs);
    tell_result(batch, arena, &bugs);

    whittle_manifest manifest = whittle_manifest_read(arena, store->path, WHITTLE_STORE_MANIFEST);
    whittle_file results = { .name = "results.jsonl",
                             .text = results_text(batch, arena, cleaner, &bugs) };
    whittle_file page = { .name = "index.html", .text = whittle_batch_page(batch, arena, &bugs) };
    WHITTLE_TRY(whittle_manifest_write(&manifest, &results, batch->error));
    return whittle_manifest_write(&manifest, &page, batch->error);
}

whittle_status whittle_batch_summarise(whittle_batch *batch)
{
    whittle_arena *arena = whittle_arena_new(batch->arena);
    whittle_status status = summarise(batch, arena);
    whittle_arena_free(arena);
    return status;
}
