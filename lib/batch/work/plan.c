/* The plan follows from the ledger and the notes alone, so every process comes to the same one. */
#include "batch/work/plan.h"

#include <stdlib.h>
#include <string.h>

whittle_id whittle_batch_budget(const whittle_batch *batch)
{
    const double limits[] = { batch->request->model.max_seconds,
                              (double)batch->request->model.max_tests };
    return whittle_id_of((whittle_text){ (const char *)limits, sizeof limits }) | 1;
}

bool whittle_reduction_is_done(const whittle_batch *batch, whittle_arena *arena, whittle_id id,
                               bool or_hopeless)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_reduction_note note;
    json_t *result = whittle_reduction_result(scratch, &batch->store, id, &note);
    bool done = json_is_true(json_object_get(result, "finished")) ||
                (result && note.budget == whittle_batch_budget(batch)) ||
                (or_hopeless && *note.problem);
    whittle_arena_free(scratch);
    return done;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Copies of one file come together. */
static int by_size(const whittle_record *a, const whittle_record *b)
{
    int order = compare_numbers(a->bytes, b->bytes);
    if (!order)
        order = compare_numbers(a->content, b->content);
    return order ? order : strcmp(a->file, b->file);
}

static int by_kind(const whittle_record *a, const whittle_record *b)
{
    return a->weak != b->weak ? a->weak - b->weak : strcmp(a->signature, b->signature);
}

static int by_kind_then_size(const void *first, const void *second)
{
    const whittle_record *a = *(const whittle_record *const *)first;
    const whittle_record *b = *(const whittle_record *const *)second;
    int order = by_kind(a, b);
    return order ? order : by_size(a, b);
}

static int by_urgency(const void *first, const void *second)
{
    const whittle_reduction *a = first, *b = second;
    int order = compare_numbers(a->rank, b->rank);
    return order ? order : by_size(a->files[0], b->files[0]);
}

/* Work that was begun on one file goes on with that file, though a smaller one has come since. */
static whittle_reduction share(const whittle_batch *batch, whittle_arena *arena,
                               const whittle_records *kind)
{
    whittle_reduction shared = { .id = whittle_signature_id(kind->items[0]),
                                 .files = { kind->items[0] } };
    whittle_reduction_note note = whittle_reduction_recall(arena, &batch->store, shared.id);
    WHITTLE_EACH (record, kind)
        if (!*note.problem && strcmp((*record)->file, note.file) == 0)
            shared.files[0] = *record;
    size_t count = 1;
    WHITTLE_EACH (record, kind)
        if (count < WHITTLE_MOST_STAND_INS && *record != shared.files[0])
            shared.files[count++] = *record;
    return shared;
}

static void plan_kind(const whittle_batch *batch, whittle_arena *arena, const whittle_records *kind,
                      whittle_reductions *plan)
{
    const whittle_record *covered = NULL;
    size_t rank = 0;
    if (!kind->items[0]->weak) {
        WHITTLE_PUSH(arena, plan, share(batch, arena, kind));
        covered = plan->items[plan->count - 1].files[0];
        rank++;
        if (!batch->request->options.reduce_all)
            return;
    }
    WHITTLE_EACH (record, kind) {
        whittle_id content = (*record)->content;
        if ((!covered || covered->content != content) &&
            (record == kind->items || record[-1]->content != content))
            WHITTLE_PUSH(
                arena, plan,
                (whittle_reduction){ .id = content, .files = { *record }, .rank = rank++ });
    }
}

whittle_reductions whittle_batch_plan(const whittle_batch *batch, whittle_arena *arena)
{
    whittle_records failing = { 0 };
    whittle_reductions plan = { 0 };
    WHITTLE_EACH (record, &batch->ledger.records)
        if ((*record)->status == WHITTLE_FILE_FAILED)
            WHITTLE_PUSH(arena, &failing, *record);
    if (!failing.count)
        return plan;

    qsort(failing.items, failing.count, sizeof *failing.items, by_kind_then_size);
    for (size_t first = 0, end = 1; end <= failing.count; end++) {
        if (end < failing.count && by_kind(failing.items[first], failing.items[end]) == 0)
            continue;
        plan_kind(batch, arena,
                  &(whittle_records){ .items = failing.items + first, .count = end - first },
                  &plan);
        first = end;
    }
    if (plan.count)
        qsort(plan.items, plan.count, sizeof *plan.items, by_urgency);
    return plan;
}
