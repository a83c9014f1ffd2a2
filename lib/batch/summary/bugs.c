/* Every ID that a failing file belongs to is a node, and a bug is a set of nodes joined by what
 * their reductions have in common. A file with a weak signature stays with the others of that
 * signature until it has been reduced, and then goes by its result alone.
 *
 * A bug takes the lowest ID among its nodes, so its name does not depend on the order of work. */
#include "batch/summary/bugs.h"

#include "base/fs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct node {
    whittle_id id;
    bool strong;
    size_t parent;
    const whittle_reduced *reduced; /* may be NULL */
    const char *problem;            /* may be NULL */
    whittle_bug *bug;               /* of a root */
} node;

typedef struct grouping {
    const whittle_store *store;
    whittle_arena *arena;
    WHITTLE_LIST(node) nodes;
    whittle_dictionary
        places; /* from IDs, and from what reductions may share, to the first such node */
} grouping;

whittle_fileset whittle_reduced_files(whittle_arena *arena, const whittle_store *store,
                                      whittle_id id, const json_t *result)
{
    const char *folder = whittle_path_join(arena, store->path, whittle_reduction_folder(arena, id));
    whittle_fileset files = { 0 };
    whittle_error ignored;
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(result, "files"), i, name) {
        whittle_file file = { .name = json_is_string(name) ? json_string_value(name) : "" };
        const char *path = whittle_path_absolute(arena, folder, file.name);
        if (!whittle_path_below(folder, path))
            continue;

        /* JSON cannot spell a name that is not UTF-8, but the note can. */
        if (whittle_file_read(arena, path, &file.text, &ignored) != WHITTLE_OK) {
            const char *own = whittle_path_base(whittle_reduction_recall(arena, store, id).file);
            path = whittle_path_join(arena, whittle_path_folder(arena, path), own);
            if (!strstr(file.name, "\xEF\xBF\xBD") ||
                whittle_file_read(arena, path, &file.text, &ignored) != WHITTLE_OK)
                continue;
        }
        WHITTLE_PUSH(arena, &files, file);
    }
    return files;
}

static size_t root_of(grouping *self, size_t at)
{
    node *nodes = self->nodes.items;
    while (nodes[at].parent != at)
        at = nodes[at].parent = nodes[nodes[at].parent].parent;
    return at;
}

static void unite(grouping *self, size_t one, size_t other)
{
    node *a = &self->nodes.items[root_of(self, one)], *b = &self->nodes.items[root_of(self, other)];
    if (a->strong != b->strong ? a->strong : a->id < b->id)
        b->parent = a->parent;
    else
        a->parent = b->parent;
}

/* Returns the first node that was filed under the key, which is `at` if there was none. */
static size_t file_under(grouping *self, const char *kind, uint64_t number, size_t at)
{
    whittle_text key = whittle_text_of(
        whittle_format(self->arena, "%s%s", kind, whittle_id_name(self->arena, number)));
    const size_t *first = whittle_dictionary_get(&self->places, key);
    if (!first)
        whittle_dictionary_put(&self->places, key,
                               whittle_arena_copy(self->arena, &at, 1, sizeof at));
    return first ? *first : at;
}

static const whittle_reduced *digest(grouping *self, whittle_arena *scratch, whittle_id id,
                                     const json_t *result, bool over)
{
    whittle_arena *arena = self->arena;
    whittle_fileset files = whittle_reduced_files(scratch, self->store, id, result);
    if (!files.count)
        return NULL;

    /* Only a program at fault keeps its names. Any other name that is left, the failure needs. */
    const char *verdict = whittle_string_at(result, "verdict");
    bool rename = strcmp(verdict, whittle_cause_name(WHITTLE_CAUSE_COMPILER_BUG)) != 0 &&
                  strcmp(verdict, whittle_cause_name(WHITTLE_CAUSE_UNKNOWN)) != 0;
    whittle_reduced *reduced = WHITTLE_NEW(arena, whittle_reduced);
    *reduced = (whittle_reduced){
        .id = id,
        .verdict = whittle_format(arena, "%s", verdict),
        .tokens = whittle_fileset_tokens(scratch, &files),
        .over = over,
        .likeness = whittle_likeness_of(scratch, &files, rename),
    };
    size_t i;
    json_t *flag;
    json_array_foreach (json_object_get(result, "workarounds"), i, flag)
        if (json_is_string(flag))
            WHITTLE_PUSH(arena, &reduced->workarounds,
                         whittle_format(arena, "%s", json_string_value(flag)));

    whittle_buffer all = { .arena = scratch };
    whittle_buffer_string(&all, reduced->verdict);
    whittle_message_put_strings(&all, &reduced->workarounds);
    reduced->cause = whittle_id_of(whittle_buffer_view(&all));
    whittle_message_put_number(&all, reduced->likeness.text);
    reduced->fingerprint = whittle_id_of(whittle_buffer_view(&all));
    return reduced;
}

static void read_reduction(grouping *self, size_t at)
{
    node *own = &self->nodes.items[at];
    whittle_arena *scratch = whittle_arena_new(self->arena);
    whittle_reduction_note note;
    json_t *result = whittle_reduction_result(scratch, self->store, own->id, &note);
    bool over = note.budget || json_is_true(json_object_get(result, "finished"));
    if (*note.problem)
        own->problem = whittle_format(self->arena, "%s: %s", note.file, note.problem);
    if (result && (over || own->strong))
        own->reduced = digest(self, scratch, own->id, result, over);

    if (own->reduced && over)
        unite(self, at, file_under(self, "fingerprint ", own->reduced->fingerprint, at));
    if (own->reduced && over && own->strong)
        unite(self, at, file_under(self, "text ", own->reduced->likeness.text, at));
    whittle_arena_free(scratch);
}

static size_t node_of(grouping *self, whittle_id id, bool strong, bool reducible)
{
    size_t at = file_under(self, reducible ? "reduction " : "waiting ", id, self->nodes.count);
    if (at < self->nodes.count)
        return at;
    WHITTLE_PUSH(self->arena, &self->nodes, (node){ .id = id, .strong = strong, .parent = at });
    if (reducible)
        read_reduction(self, at);
    return at;
}

typedef struct seat {
    size_t own, group;
} seat;

static seat take_seat(grouping *self, const whittle_record *record)
{
    size_t own = node_of(self, record->content, false, true);
    if (record->weak && self->nodes.items[own].reduced)
        return (seat){ .own = own, .group = own };
    size_t group = node_of(self, whittle_signature_id(record), !record->weak, !record->weak);
    if (self->nodes.items[own].reduced)
        unite(self, own, group);
    return (seat){ .own = own, .group = group };
}

static void consider(whittle_bug *bug, const node *part)
{
    const whittle_reduced *best = bug->best, *next = part->reduced;
    if (next && (!best || next->tokens < best->tokens ||
                 (next->tokens == best->tokens && next->id < best->id)))
        bug->best = next;
    if (!bug->problem)
        bug->problem = part->problem;
}

static whittle_membership enrol(grouping *self, const whittle_record *record, seat place,
                                whittle_bugs *out)
{
    node *root = &self->nodes.items[root_of(self, place.group)];
    const node *own = &self->nodes.items[place.own], *group = &self->nodes.items[place.group];
    if (!root->bug) {
        root->bug = WHITTLE_NEW(self->arena, whittle_bug);
        *root->bug = (whittle_bug){ .id = root->id, .example = record };
        WHITTLE_PUSH(self->arena, &out->list, root->bug);
    }
    if (group == root && root->strong)
        root->bug->example = record;
    WHITTLE_PUSH(self->arena, &root->bug->files, record);
    consider(root->bug, own);
    consider(root->bug, group);
    return (whittle_membership){ .bug = root->bug,
                                 .reduced = own->reduced ? own->reduced : group->reduced };
}

static int tier(const whittle_bug *bug)
{
    return !bug->example->weak ? 0 : bug->best ? 1 : 2;
}

static int by_weight(const void *first, const void *second)
{
    const whittle_bug *a = *(whittle_bug *const *)first, *b = *(whittle_bug *const *)second;
    if (tier(a) != tier(b))
        return tier(a) - tier(b);
    if (a->files.count != b->files.count)
        return a->files.count > b->files.count ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static double distance(const whittle_bug *a, const whittle_bug *b)
{
    return whittle_likeness_distance(&a->best->likeness, &b->best->likeness) +
           (a->best->cause != b->best->cause) + (strcmp(a->best->verdict, b->best->verdict) != 0) +
           (strcmp(a->example->signature, b->example->signature) != 0);
}

/* Farthest point first. The cost grows with the square of the places, so only those that anyone
 * will read are filled this way. */
static void spread(whittle_arena *arena, whittle_bug **bugs, size_t count)
{
    enum {
        MOST_PLACES = 500
    };
    double *nearest = WHITTLE_ARRAY(arena, double, count);
    for (size_t place = 1; place < WHITTLE_MIN(count, MOST_PLACES); place++) {
        size_t farthest = place;
        for (size_t i = place; i < count; i++) {
            nearest[i] =
                fmin(place > 1 ? nearest[i] : INFINITY, distance(bugs[place - 1], bugs[i]));
            farthest = nearest[i] > nearest[farthest] ? i : farthest;
        }
        whittle_bug *chosen = bugs[farthest];
        bugs[farthest] = bugs[place];
        nearest[farthest] = nearest[place];
        bugs[place] = chosen;
    }
}

static void put_in_order(whittle_arena *arena, whittle_bugs *bugs)
{
    size_t counts[3] = { 0 };
    if (!bugs->list.count)
        return;
    qsort(bugs->list.items, bugs->list.count, sizeof *bugs->list.items, by_weight);
    WHITTLE_EACH (bug, &bugs->list)
        counts[tier(*bug)]++;
    spread(arena, bugs->list.items + counts[0], counts[1]);
}

whittle_bugs whittle_bugs_find(const whittle_batch *batch, whittle_arena *arena)
{
    const whittle_records *records = &batch->ledger.records;
    grouping self = { .store = &batch->store, .arena = arena, .places.arena = arena };
    whittle_bugs out = { .members = WHITTLE_ARRAY(arena, whittle_membership, records->count) };
    seat *seats = WHITTLE_ARRAY(arena, seat, records->count);

    for (size_t i = 0; i < records->count; i++)
        if (records->items[i]->status == WHITTLE_FILE_FAILED)
            seats[i] = take_seat(&self, records->items[i]);
    for (size_t i = 0; self.nodes.count && i < records->count; i++)
        if (records->items[i]->status == WHITTLE_FILE_FAILED)
            out.members[i] = enrol(&self, records->items[i], seats[i], &out);
    put_in_order(arena, &out);
    return out;
}
