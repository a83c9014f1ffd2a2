/* The search's client: snapshots, passes and the check of validity behind its interface. */
#include "engine/engine.h"

#include "engine/capture.h"
#include "engine/includes.h"
#include "engine/outside.h"
#include "engine/risk.h"
#include "engine/slicer.h"
#include "engine/validity/portability.h"
#include "engine/validity/readers.h"
#include "passes/registry.h"

/* Above this many tokens, the search deletes large pieces, for which names are enough. */
enum {
    EXACT_BELOW = 16000
};

/* C++ that is this small has little C++ left in it, so the passes of C get a turn at it too. */
enum {
    PLAIN_BELOW = 300
};

/* How often a pass from outside is assumed to succeed; see passes.def. */
static const float OUTSIDE_PASS_RATE = 0.6F;

/* A crash tends to need one place. A wrong result needs a chain from main to the output. */
static const double PLACES_IF_COMPILED = 1, PLACES_IF_RUN = 2.5;

typedef struct engine {
    whittle_search_client client;
    const whittle_engine_job *job;
    whittle_engine_progress *progress;
    whittle_search_record record;
    whittle_dialect dialect;
    whittle_inspector inspector;
    whittle_parser **parsers; /* one for each lane of the search */
    whittle_portability portability;
    whittle_slicer slicer;
    whittle_situation situation;
    whittle_value_capture capture; /* has no folder if no values are wanted */
    bool *enabled;

    /* A search may start from something larger than what the job has already: its bar. */
    const whittle_program *bar;
    bool shows_bar;
    whittle_arena *arena, *best_arena;
    whittle_fileset best; /* while there is a bar, the last that was published */
} engine;

const char *whittle_engine_pass_name(size_t index)
{
    return index < whittle_pass_count ? whittle_passes[index].traits.name : NULL;
}

const char *whittle_engine_pass_summary(size_t index)
{
    return index < whittle_pass_count ? whittle_passes[index].summary : NULL;
}

static whittle_status take_snapshot(engine *e, whittle_program_version *version,
                                    whittle_error *error)
{
    whittle_version_notes *notes = whittle_notes_of(version);
    const whittle_program *program = version->program;
    bool exact = program->count < EXACT_BELOW || whittle_program_has_directive(program, "if");
    if (whittle_program_has_cxx(program)) {
        WHITTLE_TRY(whittle_parser_snapshot_cxx(e->inspector.parser, version->arena, program,
                                                &e->dialect.units, &notes->cxx_snapshot, error));
        notes->risk = whittle_assess_risk(version->arena, notes->cxx_snapshot, e->job->suspect);
        if (!whittle_program_has_c(program) && program->count >= PLAIN_BELOW)
            return WHITTLE_OK;
    }

    if (exact && e->dialect.units.count)
        WHITTLE_TRY(whittle_parser_snapshot(e->inspector.parser, version->arena, program,
                                            &e->dialect.units, &notes->snapshot, error));
    else
        notes->snapshot = whittle_snapshot_build(version->arena, program);
    if (!notes->risk)
        notes->risk = whittle_assess_risk(version->arena, notes->snapshot, e->job->suspect);
    return WHITTLE_OK;
}

static bool touches(const whittle_program *program, const whittle_proposal *proposal, bool cxx)
{
    WHITTLE_EACH (edit, &proposal->edits)
        if (whittle_language_is_cxx(whittle_program_language(program, edit->end - 1)) == cxx)
            return true;
    return !proposal->edits.count;
}

/* Each snapshot reads all files, and speaks for those of its own language. */
static void propose(engine *e, whittle_arena *arena, const whittle_snapshot *snapshot,
                    whittle_proposals *out)
{
    const whittle_program *program = snapshot->program;
    size_t kept = out->count;
    whittle_passes_run(arena, snapshot, &e->situation, e->enabled, out);
    if (!whittle_program_has_cxx(program))
        return;
    for (size_t i = kept; i < out->count; i++) {
        whittle_proposal proposal = out->items[i];
        bool is_shared = e->client.passes[proposal.pass].flags & WHITTLE_FOR_BOTH;
        if (touches(program, &proposal, snapshot->cxx) ||
            (!snapshot->cxx && !is_shared && program->count < PLAIN_BELOW))
            out->items[kept++] = proposal;
    }
    out->count = kept;
}

static whittle_status survey(whittle_search_client *client, whittle_arena *arena,
                             whittle_program_version *version, size_t grain, whittle_survey *out,
                             whittle_error *error)
{
    engine *e = (engine *)client;
    whittle_version_notes *notes = whittle_notes_of(version);
    if (!notes->risk)
        WHITTLE_TRY(take_snapshot(e, version, error));
    out->risk = notes->risk;
    if (e->capture.folder && notes->snapshot) {
        out->instrumented = whittle_capture_update(&e->capture, arena, notes->snapshot);
        e->situation.values = e->capture.current_arena ? &e->capture.current : NULL;
    }
    e->situation.grain = grain;
    if (notes->cxx_snapshot) {
        WHITTLE_TRY(whittle_slicer_prepare(&e->slicer, version, &e->situation, error));
        propose(e, arena, notes->cxx_snapshot, &out->proposals);
    }
    if (notes->snapshot)
        propose(e, arena, notes->snapshot, &out->proposals);

    uint32_t number = (uint32_t)whittle_pass_count;
    WHITTLE_EACH (pass, &e->job->settings->outside_passes) {
        if (e->enabled[number])
            WHITTLE_TRY(whittle_outside_propose(arena, pass, number, version->program,
                                                &out->proposals, error));
        number++;
    }
    return WHITTLE_OK;
}

static whittle_status vet(whittle_search_client *client, const whittle_vetting *vetting,
                          whittle_validity *out, whittle_error *error)
{
    const engine *e = (engine *)client;
    whittle_inspector inspector = { .job = e->job,
                                    .dialect = &e->dialect,
                                    .parser = e->parsers[vetting->lane],
                                    .checks = e->inspector.checks,
                                    .portability_checks = e->inspector.portability_checks };
    return whittle_inspect(&inspector, vetting, out, error);
}

static void update_progress(engine *e)
{
    e->progress->refused = e->record.refused;
    e->progress->pass = e->record.winner;
}

static void tick(whittle_search_client *client)
{
    engine *e = (engine *)client;
    if (!e->job->on_progress)
        return;
    update_progress(e);
    e->job->on_progress(e->job->context, e->progress);
}

static void measure(engine *e, const whittle_program *program)
{
    e->progress->tokens = whittle_program_tokens(program);
    e->progress->bytes = whittle_fileset_bytes(&program->files);
}

static whittle_status publish(whittle_search_client *client, const whittle_program *best,
                              whittle_error *error)
{
    engine *e = (engine *)client;
    if (e->bar) {
        bool shown = e->shows_bar;
        e->shows_bar = !whittle_program_smaller(best, e->bar);
        if (shown && e->shows_bar)
            return WHITTLE_OK;
        best = e->shows_bar ? e->bar : best;
        whittle_arena_free(e->best_arena);
        e->best_arena = whittle_arena_new(e->arena);
        e->best = whittle_fileset_copy(e->best_arena, &best->files);
    }
    measure(e, best);
    whittle_portability_note(&e->portability, &best->files);
    WHITTLE_TRY(e->job->on_best(e->job->context, &best->files, error));
    tick(client);
    return WHITTLE_OK;
}

static void list_passes(engine *e, whittle_arena *arena)
{
    const whittle_engine_settings *settings = e->job->settings;
    size_t count = whittle_pass_count + settings->outside_passes.count;
    whittle_pass_traits *traits = WHITTLE_ARRAY(arena, whittle_pass_traits, count);
    e->enabled = WHITTLE_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        traits[i] = i < whittle_pass_count
                        ? whittle_passes[i].traits
                        : (whittle_pass_traits){
                              .name = settings->outside_passes.items[i - whittle_pass_count].name,
                              .rate = OUTSIDE_PASS_RATE,
                              .flags = WHITTLE_KEEPS_MEANING
                          };
        e->enabled[i] = !whittle_strings_contain(&settings->removed_passes, traits[i].name);
        WHITTLE_PUSH(arena, &e->progress->passes, (whittle_pass_record){ .name = traits[i].name });
    }
    e->record.passes = e->progress->passes.items;
    e->client.passes = traits;
    e->client.pass_count = count;
}

static bool is_cancelled(void *tester)
{
    return whittle_tester_cancelled(tester);
}

static whittle_status prepare(engine *e, const whittle_program *program, whittle_error *error)
{
    const whittle_engine_job *job = e->job;
    whittle_arena *arena = e->arena;
    whittle_parser *parser =
        whittle_parser_new(arena, job->settings->helper_folder, &job->input->extras);
    whittle_parser_heed(parser, is_cancelled, job->tester);
    WHITTLE_TRY(whittle_dialect_learn(arena, job, program, NULL, parser, &e->dialect, error));

    unsigned lanes = whittle_tester_jobs(job->tester) + 1;
    e->parsers = WHITTLE_ARRAY(arena, whittle_parser *, lanes);
    for (unsigned i = 0; i < lanes; i++)
        e->parsers[i] = i ? whittle_parser_sibling(arena, parser) : parser;

    e->inspector = whittle_inspector_new(arena, job, &e->dialect, parser);
    whittle_parser_stand_in(parser, whittle_probes_read, &e->inspector);
    e->portability = (whittle_portability){ .inspector = &e->inspector };
    e->slicer = (whittle_slicer){ .inspector = &e->inspector };
    e->situation = (whittle_situation){ .runs = e->dialect.runs,
                                        .keep_names = job->settings->keep_names,
                                        .named = job->named,
                                        .frozen = job->frozen,
                                        .fixed_names = job->fixed_names };

    if (e->dialect.runs && job->runner)
        WHITTLE_TRY(
            whittle_capture_open(arena, whittle_runner_folder(job->runner), &e->capture, error));

    e->client.needs = e->dialect.runs ? PLACES_IF_RUN : PLACES_IF_COMPILED;
    return WHITTLE_OK;
}

static whittle_status search(engine *e, const whittle_fileset *from, whittle_error *error)
{
    const whittle_engine_job *job = e->job;
    whittle_arena *arena = e->arena;
    whittle_search_options options = { .plain = job->settings->not_c,
                                       .thorough = job->settings->thorough,
                                       .no_cache = job->settings->no_cache };
    for (;;) {
        WHITTLE_TRY(
            whittle_search_run(arena, from, &options, &e->client, job->tester, &e->record, error));
        WHITTLE_TRY(whittle_portability_review(&e->portability, &from, error));
        if (!from)
            return WHITTLE_OK;
        WHITTLE_TRY(publish(&e->client, whittle_program_new(arena, from, options.plain), error));
    }
}

/* From now on, a result has to beat the best so far. */
static void raise_bar(engine *e)
{
    if (!e->bar || !e->shows_bar) {
        whittle_fileset best = e->bar ? whittle_fileset_copy(e->arena, &e->best) : *e->job->files;
        e->bar = whittle_program_new(e->arena, &best, false);
    }
    e->shows_bar = true;
    e->slicer = (whittle_slicer){ .inspector = &e->inspector };
}

static whittle_status search_expanded(engine *e, const whittle_expansion *expansion,
                                      whittle_error *error)
{
    whittle_dialect original = e->dialect;
    whittle_arena *scratch = whittle_arena_new(e->arena);
    WHITTLE_TRY(whittle_dialect_learn(
        e->arena, e->job, whittle_program_new(scratch, &expansion->files, false),
        &expansion->preludes, e->inspector.parser, &e->dialect, error));
    whittle_arena_free(scratch);
    WHITTLE_TRY(search(e, &expansion->files, error));
    e->dialect = original;
    raise_bar(e);
    return WHITTLE_OK;
}

static whittle_status reduce_with_includes(engine *e, whittle_error *error)
{
    const whittle_engine_job *job = e->job;
    whittle_expansion expansion;
    raise_bar(e);
    WHITTLE_TRY(whittle_includes_expand(e->arena, job, e->bar, &e->dialect, &expansion, error));
    bool settled = expansion.too_large;
    if (settled) {
        WHITTLE_TRY(search(e, job->files, error));
        raise_bar(e);
        WHITTLE_TRY(whittle_includes_expand(e->arena, job, e->bar, &e->dialect, &expansion, error));
    }
    if (expansion.files.count)
        WHITTLE_TRY(search_expanded(e, &expansion, error));

    /* Where much of a header had to stay, a program that includes it may be the smaller. */
    settled |= expansion.files.count && e->bar->cost < WHITTLE_INCLUDE_COST;
    return settled || whittle_tester_spent(job->tester) ? WHITTLE_OK : search(e, job->files, error);
}

static whittle_status reduce(engine *e, whittle_error *error)
{
    const whittle_engine_job *job = e->job;
    whittle_arena *scratch = whittle_arena_new(e->arena);
    const whittle_program *program = whittle_program_new(scratch, job->files, job->settings->not_c);
    measure(e, program);
    WHITTLE_TRY(prepare(e, program, error));
    bool includes = whittle_includes_apply(job, program, &e->dialect);
    whittle_arena_free(scratch);
    return includes ? reduce_with_includes(e, error) : search(e, job->files, error);
}

whittle_status whittle_engine_run(whittle_arena *arena, const whittle_engine_job *job,
                                  whittle_engine_progress *progress, whittle_error *error)
{
    *progress = (whittle_engine_progress){ 0 };
    engine e = { .client = { .survey = survey, .vet = vet, .publish = publish, .tick = tick },
                 .job = job,
                 .progress = progress };
    list_passes(&e, arena);

    e.arena = whittle_arena_new(arena);
    whittle_status status = reduce(&e, error);
    update_progress(&e);
    whittle_arena_free(e.arena);
    return status;
}
