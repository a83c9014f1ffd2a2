#include "diagnose/sites/sites.h"

#include "base/bisect.h"
#include "diagnose/mode.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SPLITS = 12 /* of a set of sites that does not build */
};

typedef struct search {
    whittle_subject *subject;
    whittle_probe *probe;
    whittle_sites sites; /* that are still in question */
    unsigned splits;
} search;

whittle_site *whittle_sites_add(whittle_sites *sites, uint32_t token)
{
    WHITTLE_PUSH(sites->arena, &sites->list, (whittle_site){ .token = token });
    return &sites->list.items[sites->list.count - 1];
}

void whittle_site_replace(whittle_sites *sites, uint32_t first, uint32_t end, const char *text)
{
    WHITTLE_PUSH(sites->arena, &sites->list.items[sites->list.count - 1].edits,
                 (whittle_edit){ .first = first, .end = end, .text = whittle_text_of(text) });
}

void whittle_site_insert(whittle_sites *sites, uint32_t before, const char *text)
{
    whittle_site_replace(sites, before, before, text);
}

bool whittle_token_is_within(const whittle_program *program, uint32_t token,
                             const whittle_strings *files)
{
    return files->count == 0 ||
           whittle_strings_contain(
               files, program->files.items[whittle_program_file_of(program, token)].name);
}

const char *whittle_token_location(whittle_arena *arena, const whittle_program *program,
                                   uint32_t token)
{
    const whittle_file *file = &program->files.items[whittle_program_file_of(program, token)];
    return whittle_format(arena, "%s:%zu", file->name, whittle_program_line_of(program, token));
}

long whittle_location_line_in(const char *location, const char *file)
{
    const char *colon = location ? strrchr(location, ':') : NULL;

    if (!colon || !whittle_text_is((whittle_text){ location, (size_t)(colon - location) }, file))
        return 0;
    return strtol(colon + 1, NULL, 10);
}

whittle_range whittle_tokens_at(const whittle_program *program, const char *location)
{
    for (size_t i = 0; i < program->files.count; i++) {
        const whittle_file *file = &program->files.items[i];
        whittle_text rest = file->text, line = { 0 };
        long number = whittle_location_line_in(location, file->name);
        if (number == 0)
            continue;
        while (number > 0 && whittle_text_next_line(&rest, &line))
            number--;
        if (number > 0 || !line.bytes)
            break;
        size_t offset = (size_t)(line.bytes - file->text.bytes);
        return (whittle_range){ .first = whittle_program_token_at(program, i, offset),
                                .end = whittle_program_token_at(program, i, offset + line.size) };
    }
    return (whittle_range){ 0 };
}

typedef struct ranked {
    whittle_edit edit;
    size_t rank;
} ranked;

static int order_edits(const void *left, const void *right)
{
    const ranked *a = left, *b = right;

    if (a->edit.first != b->edit.first)
        return a->edit.first < b->edit.first ? -1 : 1;
    if (a->edit.end != b->edit.end)
        return a->edit.end < b->edit.end ? -1 : 1;
    return a->rank < b->rank ? -1 : 1;
}

whittle_fileset whittle_sites_edit(whittle_arena *arena, const whittle_fileset *files,
                                   const void *context)
{
    const whittle_sites *sites = context;
    WHITTLE_LIST(ranked) all = { 0 };
    whittle_edits merged = { 0 };

    (void)files;
    WHITTLE_EACH (site, &sites->list)
        WHITTLE_EACH (edit, &site->edits) {
            ranked next = { .edit = *edit, .rank = all.count };
            WHITTLE_PUSH(arena, &all, next);
        }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, order_edits);
    WHITTLE_EACH (each, &all) {
        whittle_edit *last = merged.count > 0 ? &merged.items[merged.count - 1] : NULL;
        if (last && each->edit.first < last->end)
            continue;
        if (!last || each->edit.first > last->first) {
            WHITTLE_PUSH(arena, &merged, each->edit);
            continue;
        }
        last->end = each->edit.end;
        last->text = whittle_text_of(whittle_format(arena, "%.*s%.*s", WHITTLE_SHOW(last->text),
                                                    WHITTLE_SHOW(each->edit.text)));
    }
    return whittle_program_apply(arena, sites->snapshot->program, &merged, false)->files;
}

static whittle_sites find_sites(whittle_arena *arena, const whittle_rewrite *rewrite,
                                const whittle_snapshot *snapshot)
{
    whittle_sites sites = { .arena = arena, .snapshot = snapshot, .context = rewrite->context };
    size_t kept = 0;

    rewrite->find(&sites);
    WHITTLE_EACH (site, &sites.list)
        if (whittle_token_is_within(snapshot->program, site->token, &rewrite->within))
            sites.list.items[kept++] = *site;
    sites.list.count = kept;
    return sites;
}

/* For whittle_setup.edit. */
static whittle_fileset rewrite_anew(whittle_arena *arena, const whittle_fileset *files,
                                    const void *context)
{
    whittle_rewrite rewrite = *(const whittle_rewrite *)context;

    /* Those files may have been merged into another. */
    if (rewrite.within.count > 0 && !whittle_fileset_find(files, rewrite.within.items[0]))
        rewrite.within.count = 0;
    whittle_sites sites = find_sites(
        arena, &rewrite, whittle_snapshot_build(arena, whittle_program_new(arena, files, false)));
    return whittle_sites_edit(arena, files, &sites);
}

static whittle_sites slice(const whittle_sites *sites, size_t first, size_t end)
{
    whittle_sites part = *sites;

    part.list.items += first;
    part.list.count = part.list.capacity = end - first;
    return part;
}

static whittle_setup setup_with(const search *self, const whittle_sites *sites)
{
    whittle_setup setup = self->probe->setup;

    setup.edit = whittle_sites_edit;
    setup.context = whittle_arena_copy(self->subject->arena, sites, 1, sizeof *sites);
    return setup;
}

/* Whether those sites are enough. If so, the probe gets their setup. */
static whittle_status ask(const search *self, whittle_sites sites, whittle_reply *reply,
                          whittle_error *error)
{
    const whittle_tally *original = &self->subject->diagnosis->evidence.tally;
    whittle_probe step = { .question = self->probe->question,
                           .setup = setup_with(self, &sites),
                           .may_differ = self->probe->may_differ };
    bool found;

    /* The probe itself is repeated in the end, so one run does for a steady failure. */
    if (whittle_is_intermittent(original))
        WHITTLE_TRY(whittle_probe_run(self->subject, original, &step, &found, error));
    else
        WHITTLE_TRY(whittle_subject_try(self->subject, &step.setup, &step.seen, error));
    bool enough = step.question == WHITTLE_ASK_CURE ? whittle_probe_works(&step, &step.seen)
                                                    : step.seen.comparison == WHITTLE_SAME_FAILURE;
    *reply = step.seen.obstacle ? WHITTLE_REPLY_STOP
             : enough           ? WHITTLE_REPLY_YES
                                : WHITTLE_REPLY_NO;
    if (*reply == WHITTLE_REPLY_YES)
        self->probe->setup = step.setup;
    return WHITTLE_OK;
}

/* Leaves in `self` some of the sites that are enough, and that build. */
static whittle_status find_enough(search *self, whittle_sites sites, bool *found,
                                  whittle_error *error)
{
    size_t count = sites.list.count;
    whittle_reply reply;

    WHITTLE_TRY(ask(self, sites, &reply, error));
    *found = reply == WHITTLE_REPLY_YES;
    self->sites = sites;
    if (reply != WHITTLE_REPLY_STOP || count == 1 || ++self->splits > MOST_SPLITS)
        return WHITTLE_OK;
    WHITTLE_TRY(find_enough(self, slice(&sites, 0, count / 2), found, error));
    return *found ? WHITTLE_OK : find_enough(self, slice(&sites, count / 2, count), found, error);
}

static whittle_status ask_first(void *context, size_t count, whittle_reply *reply,
                                whittle_error *error)
{
    const search *self = context;
    return ask(self, slice(&self->sites, 0, count), reply, error);
}

/* The last site stays in any case. */
static whittle_status ask_some(void *context, const bool *kept, whittle_reply *reply,
                               whittle_error *error)
{
    const search *self = context;
    whittle_sites some = slice(&self->sites, 0, 0);

    some.list.items = NULL;
    for (size_t i = 0; i < self->sites.list.count; i++)
        if (i + 1 == self->sites.list.count || kept[i])
            WHITTLE_PUSH(some.arena, &some.list, self->sites.list.items[i]);
    WHITTLE_TRY(ask(self, some, reply, error));
    *reply = *reply == WHITTLE_REPLY_YES ? *reply : WHITTLE_REPLY_NO;
    return WHITTLE_OK;
}

static whittle_status run_control(const search *self, bool *works, whittle_error *error)
{
    whittle_sites control = self->sites;
    whittle_observation seen;

    control.list.items = whittle_arena_copy(control.arena, control.list.items, control.list.count,
                                            sizeof *control.list.items);
    WHITTLE_EACH (site, &control.list)
        site->edits = site->control;
    whittle_setup setup = setup_with(self, &control);
    WHITTLE_TRY(whittle_subject_try(self->subject, &setup, &seen, error));
    *works = seen.comparison == WHITTLE_WORKS;
    return WHITTLE_OK;
}

whittle_status whittle_sites_search(whittle_subject *subject, whittle_probe *probe, bool *found,
                                    whittle_error *error)
{
    const whittle_rewrite *rewrite = probe->context;
    whittle_arena *arena = subject->arena;
    whittle_sites all = find_sites(arena, rewrite, rewrite->snapshot);
    search self = { .subject = subject, .probe = probe };

    *found = false;
    if (all.list.count > 0)
        WHITTLE_TRY(find_enough(&self, all, found, error));
    if (!*found)
        return WHITTLE_OK;

    whittle_bounds bounds = { .high = self.sites.list.count };
    WHITTLE_TRY(whittle_bisect(&bounds, ask_first, &self, error));
    self.sites = slice(&self.sites, 0, bounds.high);
    const whittle_site *site = &self.sites.list.items[bounds.high - 1];
    *found = bounds.high == bounds.low + 1;
    if (*found && site->control.count > 0)
        WHITTLE_TRY(run_control(&self, found, error));
    if (*found && site->fixes && bounds.high > 1)
        WHITTLE_TRY(whittle_minimise(WHITTLE_ARRAY(arena, bool, bounds.high), bounds.high - 1,
                                     ask_some, &self, error));

    probe->context = self.splits == 0 ? rewrite : NULL;
    probe->location = whittle_token_location(arena, rewrite->snapshot->program, site->token);
    probe->name = whittle_format(arena, "%s at %s", probe->name, probe->location);
    probe->meaning = site->meaning ? site->meaning : probe->meaning;
    probe->fixes = probe->question == WHITTLE_ASK_CURE;
    WHITTLE_EACH (each, &((const whittle_sites *)probe->setup.context)->list)
        probe->fixes &= each->fixes;
    return WHITTLE_OK;
}

const whittle_probe *whittle_sites_guard(whittle_arena *arena, const whittle_probe *probe)
{
    if (!probe || probe->search != whittle_sites_search || !probe->context)
        return NULL;
    whittle_probe *guard = whittle_arena_copy(arena, probe, 1, sizeof *probe);
    guard->setup.edit = rewrite_anew;
    guard->setup.context = probe->context;
    return guard;
}
