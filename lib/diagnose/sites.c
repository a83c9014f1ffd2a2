#include "diagnose/sites.h"

#include "base/bisect.h"
#include "diagnose/mode.h"

typedef struct search {
    whittle_subject *subject;
    whittle_probe *probe;
    const whittle_sites *sites;
} search;

void whittle_sites_add(whittle_arena *arena, whittle_sites *sites, uint32_t first, uint32_t end,
                       const char *text)
{
    whittle_site site = { .token = first };

    WHITTLE_PUSH(arena, &site.edits,
                 (whittle_edit){ .first = first, .end = end, .text = whittle_text_of(text) });
    WHITTLE_PUSH(arena, &sites->list, site);
}

const char *whittle_token_location(whittle_arena *arena, const whittle_program *program,
                                   uint32_t token)
{
    const whittle_file *file = &program->files.items[whittle_program_file_of(program, token)];
    size_t line = 1;

    for (const char *byte = file->text.bytes; byte < program->tokens[token].at; byte++)
        line += *byte == '\n';
    return whittle_format(arena, "%s:%zu", file->name, line);
}

static whittle_fileset edit_all(whittle_arena *arena, const whittle_fileset *files,
                                const void *context)
{
    const whittle_sites *sites = context;
    whittle_edits all = { 0 }, distinct = { 0 };

    (void)files;
    WHITTLE_EACH (site, &sites->list)
        WHITTLE_EACH (edit, &site->edits)
            WHITTLE_PUSH(arena, &all, *edit);
    whittle_edits_sort(&all);
    WHITTLE_EACH (edit, &all)
        if (edit == all.items || edit->first != edit[-1].first)
            WHITTLE_PUSH(arena, &distinct, *edit);
    return whittle_program_apply(arena, sites->program, &distinct, false, NULL)->files;
}

/* Whether the first `count` sites are enough. If so, the probe gets their setup. */
static whittle_status ask(void *context, size_t count, whittle_reply *reply, whittle_error *error)
{
    const search *self = context;
    const whittle_tally *original = &self->subject->diagnosis->evidence.tally;
    whittle_sites *first = whittle_arena_copy(self->subject->arena, self->sites, 1, sizeof *first);
    whittle_probe step = { .question = self->probe->question, .setup = self->probe->setup };
    bool found;

    first->list.count = count;
    step.setup.edit = edit_all;
    step.setup.context = first;

    /* The probe itself is repeated in the end, so one run does for a steady failure. */
    if (whittle_is_intermittent(original))
        WHITTLE_TRY(whittle_probe_run(self->subject, original, &step, &found, error));
    else
        WHITTLE_TRY(whittle_subject_try(self->subject, &step.setup, &step.seen, error));
    whittle_comparison wanted =
        step.question == WHITTLE_ASK_CURE ? WHITTLE_WORKS : WHITTLE_SAME_FAILURE;
    *reply = step.seen.obstacle               ? WHITTLE_REPLY_STOP
             : step.seen.comparison == wanted ? WHITTLE_REPLY_YES
                                              : WHITTLE_REPLY_NO;
    if (*reply == WHITTLE_REPLY_YES)
        self->probe->setup = step.setup;
    return WHITTLE_OK;
}

whittle_status whittle_sites_search(whittle_subject *subject, whittle_probe *probe, bool *found,
                                    whittle_error *error)
{
    search self = { .subject = subject, .probe = probe, .sites = probe->context };
    whittle_bounds bounds = { .high = self.sites->list.count };
    whittle_reply all = WHITTLE_REPLY_NO;

    if (bounds.high > 0)
        WHITTLE_TRY(ask(&self, bounds.high, &all, error));
    if (all == WHITTLE_REPLY_YES)
        WHITTLE_TRY(whittle_bisect(&bounds, ask, &self, error));
    *found = all == WHITTLE_REPLY_YES && bounds.high == bounds.low + 1;
    if (*found) {
        probe->location = whittle_token_location(subject->arena, self.sites->program,
                                                 self.sites->list.items[bounds.low].token);
        probe->name = whittle_format(subject->arena, "%s at %s", probe->name, probe->location);
    }
    return WHITTLE_OK;
}
