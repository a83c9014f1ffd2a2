/* The course of a diagnosis, which is the same for every mode. See mode.h. */
#include "diagnose/mode.h"

#include "base/clock.h"
#include "diagnose/rounds.h"
#include "diagnose/sites/patch.h"
#include "diagnose/sites/sites.h"
#include "diagnose/spread.h"

/* Once the budget is spent, the report gets this much more: seconds, and a share of the budget. */
static const double grace_seconds = 5, grace_share = 0.2;

static whittle_diagnosis *create(const whittle_mode *mode, whittle_arena *arena,
                                 whittle_runner *runner, const whittle_oracle_settings *settings,
                                 whittle_input *input, whittle_finding *finding)
{
    whittle_diagnosis *self = whittle_arena_alloc(arena, 1, mode->size);

    *self = (whittle_diagnosis){ .mode = mode,
                                 .arena = arena,
                                 .runner = runner,
                                 .settings = *settings,
                                 .input = input,
                                 .finding = finding,
                                 .original = { .diagnosis = self,
                                               .arena = arena,
                                               .files = &input->files,
                                               .explains = true,
                                               .deadline = settings->deadline },
                                 .guards = WHITTLE_NEW(arena, whittle_guards) };
    if (!settings->rules)
        self->settings.rules = whittle_signature_rules_new(arena);
    finding->kind = mode->name;
    return self;
}

void whittle_diagnosis_exchange_sides(whittle_diagnosis *diagnosis)
{
    WHITTLE_SWAP(diagnosis->original.sides[0], diagnosis->original.sides[1]);
    WHITTLE_SWAP(diagnosis->evidence.side_names[0], diagnosis->evidence.side_names[1]);
    diagnosis->debug_fails = !diagnosis->debug_fails;
}

void whittle_diagnosis_tell(const whittle_diagnosis *diagnosis, const char *activity)
{
    if (diagnosis->settings.on_probe)
        diagnosis->settings.on_probe(diagnosis->settings.context, activity);
}

void whittle_diagnosis_note(const whittle_diagnosis *diagnosis, const char *note)
{
    if (diagnosis->settings.on_note)
        diagnosis->settings.on_note(diagnosis->settings.context, note);
}

/* Whether the status says only that the budget is spent. */
static bool ran_out(const whittle_subject *subject, whittle_status status)
{
    return status == WHITTLE_ERR_LIMIT && subject->deadline > 0 &&
           whittle_now() >= subject->deadline - 0.1;
}

static void grant_grace(whittle_subject *subject)
{
    const whittle_oracle_settings *settings = &subject->diagnosis->settings;

    if (settings->deadline > 0)
        subject->deadline = WHITTLE_MAX(settings->deadline, whittle_now()) + grace_seconds +
                            grace_share * settings->budget;
}

static whittle_status see_failure(whittle_diagnosis *self, whittle_error *error)
{
    whittle_observation *failing = &self->original.sides[WHITTLE_FAILING];
    whittle_tally *tally = &self->evidence.tally;
    whittle_triage triage;

    for (;;) {
        WHITTLE_TRY(self->mode->observe(self, &triage, error));
        if (triage == WHITTLE_TRIAGE_FAILS)
            break;
        *tally = (whittle_tally){ .runs = tally->runs + 1,
                                  .passes = tally->passes + 1,
                                  .seconds = self->original.time_spent };
        if (triage != WHITTLE_TRIAGE_WORKS || !whittle_should_retry(tally))
            return WHITTLE_ERR_UNINTERESTING;
    }
    failing->comparison = WHITTLE_SAME_FAILURE;
    failing->obstacle = NULL;
    whittle_tally_add(tally, failing);
    return WHITTLE_OK;
}

static whittle_status sample(whittle_subject *subject, size_t index, void *context, bool *enough,
                             whittle_error *error)
{
    *enough = false;
    return whittle_subject_try(subject, &(whittle_setup){ .side = WHITTLE_FAILING },
                               (whittle_observation *)context + index, error);
}

static whittle_status measure_rate(whittle_diagnosis *self, whittle_error *error)
{
    whittle_tally *tally = &self->evidence.tally;
    unsigned jobs = WHITTLE_MAX(self->settings.jobs, 1U);

    /* The first run of a hang had a far longer limit than these. */
    double before = whittle_failure_is_hang(self->evidence.failure.kind) ? tally->seconds : 0;
    for (unsigned wanted; (wanted = whittle_samples_wanted(tally, tally->seconds - before)) > 0;) {
        size_t count = WHITTLE_MIN(wanted, jobs);
        whittle_subject scratch = self->original;
        scratch.arena = whittle_arena_new(self->arena);
        scratch.repeats = true;
        whittle_observation *seen = WHITTLE_ARRAY(scratch.arena, whittle_observation, count);
        WHITTLE_TRY(whittle_subject_spread(&scratch, count, sample, seen, error));
        for (size_t i = 0; i < count; i++)
            whittle_tally_add(tally, &seen[i]);
        whittle_arena_free(scratch.arena);
    }
    return WHITTLE_OK;
}

/* If the failure comes and goes, the working side may only have been lucky. */
static whittle_status check_working_side(whittle_diagnosis *self, whittle_error *error)
{
    const whittle_evidence *evidence = &self->evidence;
    whittle_probe probe = { .question = WHITTLE_ASK_CURE, .setup.side = WHITTLE_WORKING };
    bool found;

    if (self->one_sided || self->known_faulty || !whittle_is_intermittent(&evidence->tally))
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_probe_run(&self->original, &evidence->tally, &probe, &found, error));
    if (probe.result == WHITTLE_PROBE_CURES)
        return WHITTLE_OK;
    return whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                        "both builds fail now and then: the %s build in %u runs of %u, and the %s "
                        "build in 1 of %u, when it %s",
                        evidence->side_names[WHITTLE_FAILING], evidence->tally.failures,
                        evidence->tally.runs, evidence->side_names[WHITTLE_WORKING],
                        probe.tally.runs,
                        whittle_failure_describe(self->arena, &probe.seen.failure));
}

static whittle_status prepare(whittle_diagnosis *self, whittle_error *error)
{
    if (self->mode->prepare)
        WHITTLE_TRY(self->mode->prepare(self, error));
    WHITTLE_TRY(measure_rate(self, error));
    return check_working_side(self, error);
}

static void advise_user(whittle_diagnosis *self)
{
    enum {
        MOST_QUOTED = 100 /* bytes of a line */
    };
    const whittle_verdict *verdict = &self->verdict;
    const whittle_fileset *files = self->original.files;
    whittle_finding *finding = self->finding;
    whittle_arena *arena = self->arena, *scratch = whittle_arena_new(arena);

    if (verdict->advice) {
        const whittle_program *program = whittle_program_new(scratch, files, false);
        whittle_range line = whittle_tokens_at(program, verdict->location);
        while (line.end > line.first && program->tokens[line.end - 1].kind == WHITTLE_TOKEN_COMMENT)
            line.end--;
        whittle_text text = whittle_program_text(program, line.first, line.end);
        WHITTLE_PUSH(
            arena, &finding->evidence,
            text.size > 0 && text.size <= MOST_QUOTED && !whittle_text_contains(text, "`")
                ? whittle_format(arena, "To fix `%.*s`, %s", WHITTLE_SHOW(text), verdict->advice)
                : whittle_format(arena, "To fix it, %s", verdict->advice));
    }
    if (verdict->fix) {
        const whittle_setup *setup = &verdict->fix->setup;
        whittle_fileset fixed = setup->edit(scratch, files, setup->context);
        whittle_text patch = whittle_patch_of(arena, files, &fixed);
        if (patch.size > 0) {
            finding->attachments =
                whittle_fileset_with(arena, &finding->attachments, "fix.patch", patch);
            WHITTLE_PUSH(
                arena, &finding->evidence,
                whittle_format(arena, "fix.patch (%s) cures the original.", verdict->fix->name));
        }
    }
    whittle_arena_free(scratch);
}

static void report(whittle_diagnosis *self)
{
    const whittle_verdict *verdict = &self->verdict;
    const whittle_tally *tally = &self->evidence.tally;
    whittle_finding *finding = self->finding;

    finding->decided = true;
    finding->cause = verdict->cause;
    finding->location = verdict->location;
    WHITTLE_APPEND(self->arena, &finding->evidence, &verdict->sentences);
    advise_user(self);
    if (finding->cut_short)
        WHITTLE_PUSH(self->arena, &finding->evidence,
                     "The diagnosis was stopped before all its probes had run.");
    if (tally->failures < tally->runs)
        WHITTLE_PUSH(self->arena, &finding->evidence,
                     whittle_format(self->arena, "The failure showed in %u runs of %u.",
                                    tally->failures, tally->runs));

    /* The workaround that speaks to the cause comes first. */
    const whittle_probe *basis = verdict->basis;
    if (basis && basis->workaround && basis->result == WHITTLE_PROBE_CURES)
        WHITTLE_PUSH(self->arena, &finding->workarounds, basis->name);
    WHITTLE_EACH (probe, &self->evidence.probes)
        whittle_probe_report(self->arena, *probe, finding);
}

static whittle_status find_cause(whittle_diagnosis *self, whittle_error *error)
{
    bool swapped = false;

    WHITTLE_TRY(whittle_rounds_run(&self->original, &self->evidence, &self->verdict, error));
    if (self->verdict.cause == WHITTLE_CAUSE_UNKNOWN && self->mode->swap_sides)
        WHITTLE_TRY(self->mode->swap_sides(self, &swapped, error));
    if (!swapped)
        return WHITTLE_OK;
    self->finding->failure = whittle_failure_name(self->evidence.failure.kind);
    self->evidence.probes = (whittle_probes){ 0 };
    return whittle_rounds_run(&self->original, &self->evidence, &self->verdict, error);
}

static whittle_status diagnose(whittle_oracle *oracle, whittle_finding *finding,
                               whittle_error *error)
{
    whittle_diagnosis *self = (whittle_diagnosis *)oracle;
    const whittle_mode *mode = self->mode;
    whittle_subject *original = &self->original;
    whittle_status status = finding->cut_short ? WHITTLE_OK : find_cause(self, error);

    finding->cut_short |= status != WHITTLE_OK;
    report(self);
    if (!ran_out(original, status))
        WHITTLE_TRY(status);
    if (mode->guard && !finding->cut_short)
        mode->guard(self);
    if (self->guards->list.count > 0 || mode->screen ||
        (whittle_failure_is_hang(self->evidence.failure.kind) &&
         self->hang.least < self->hang.original))
        oracle->audit = whittle_guards_audit_trial;
    return WHITTLE_OK;
}

static whittle_status isolate(whittle_oracle *oracle, bool may_replace, bool *done,
                              whittle_error *error)
{
    whittle_diagnosis *self = (whittle_diagnosis *)oracle;
    whittle_status status = self->mode->isolate(self, may_replace, done, error);

    self->finding->cut_short |= status != WHITTLE_OK;
    return ran_out(&self->original, status) ? WHITTLE_OK : status;
}

static whittle_status describe(whittle_oracle *oracle, whittle_finding *finding,
                               whittle_error *error)
{
    whittle_diagnosis *self = (whittle_diagnosis *)oracle;
    const whittle_mode *mode = self->mode;
    whittle_subject *original = &self->original;

    grant_grace(original);
    whittle_status status = self->settings.diagnose_only && !finding->cut_short
                                ? mode->conclude(original, finding, error)
                                : mode->describe(original, finding, error);
    finding->cut_short |= status != WHITTLE_OK;
    return ran_out(original, status) ? WHITTLE_OK : status;
}

/* What kept the original from a verdict may be gone from the result. */
static whittle_status diagnose_result(whittle_subject result, whittle_finding *finding,
                                      whittle_error *error)
{
    whittle_evidence evidence = result.diagnosis->evidence;
    whittle_comparison comparison;
    whittle_verdict verdict;

    WHITTLE_TRY(whittle_subject_shows(&result, &comparison, error));
    if (comparison != WHITTLE_SAME_FAILURE)
        return WHITTLE_OK;
    evidence.probes = (whittle_probes){ 0 };
    WHITTLE_TRY(whittle_rounds_run(&result, &evidence, &verdict, error));
    if (verdict.cause != WHITTLE_CAUSE_COMPILER_BUG)
        return WHITTLE_OK;

    finding->cause = verdict.cause;
    WHITTLE_PUSH(result.arena, &finding->evidence,
                 "That doubt is about the original. The reduced program is free of it, and was "
                 "diagnosed again.");
    WHITTLE_APPEND(result.arena, &finding->evidence, &verdict.sentences);
    WHITTLE_EACH (probe, &evidence.probes) {
        (*probe)->name = whittle_format(result.arena, "reduced program: %s", (*probe)->name);
        (*probe)->workaround = false;
        whittle_probe_report(result.arena, *probe, finding);
    }
    return WHITTLE_OK;
}

static whittle_status conclude(whittle_oracle *oracle, const whittle_fileset *files,
                               whittle_finding *finding, whittle_error *error)
{
    whittle_diagnosis *self = (whittle_diagnosis *)oracle;
    whittle_subject result = { .diagnosis = self,
                               .arena = self->arena,
                               .files = files,
                               .commands = self->original.commands,
                               .explains = true };
    whittle_status status = WHITTLE_OK;

    grant_grace(&result);
    if (finding->cause == WHITTLE_CAUSE_UNKNOWN && self->mode->diagnoses_result)
        status = diagnose_result(result, finding, error);
    if (status == WHITTLE_OK)
        status = self->mode->conclude(&result, finding, error);
    finding->cut_short |= status != WHITTLE_OK;
    return ran_out(&result, status) ? WHITTLE_OK : status;
}

whittle_status whittle_mode_open(const whittle_mode *mode, whittle_arena *arena,
                                 whittle_runner *runner, const whittle_oracle_settings *settings,
                                 whittle_input *input, whittle_finding *finding,
                                 whittle_oracle **out, whittle_error *error)
{
    whittle_diagnosis *self = create(mode, arena, runner, settings, input, finding);

    self->oracle = (whittle_oracle){ .judge = whittle_guards_judge_trial,
                                     .diagnose = diagnose,
                                     .isolate = mode->isolate ? isolate : NULL,
                                     .describe = describe,
                                     .conclude = conclude,
                                     .advise = mode->advise,
                                     .learns = true };
    WHITTLE_TRY(mode->start(self, error));
    whittle_status status = see_failure(self, error);
    if (ran_out(&self->original, status))
        return whittle_fail(error, WHITTLE_ERR_LIMIT,
                            "the %g s of --max-time ran out before a failure was seen",
                            settings->budget);
    WHITTLE_TRY(status);

    if (!finding->failure)
        finding->failure = whittle_failure_name(self->evidence.failure.kind);
    status = prepare(self, error);
    finding->cut_short = ran_out(&self->original, status) || status == WHITTLE_ERR_CANCELLED;
    self->oracle.suspect = self->evidence.failure.signature.function;
    *out = &self->oracle;
    return finding->cut_short ? WHITTLE_OK : status;
}

whittle_status whittle_mode_look(const whittle_mode *mode, whittle_arena *arena,
                                 whittle_runner *runner, const whittle_oracle_settings *settings,
                                 whittle_input *input, whittle_first_look *look,
                                 whittle_error *error)
{
    whittle_diagnosis *self = create(mode, arena, runner, settings, input, &look->finding);
    const whittle_observation *sides = self->original.sides;

    self->triage_limit = look->time_limit;
    self->original.watch = look->watch;
    WHITTLE_TRY(mode->start(self, error));
    WHITTLE_TRY(mode->observe(self, &look->triage, error));
    look->kind = self->evidence.failure.kind;
    look->outcome =
        sides[sides[WHITTLE_FAILING].comparison ? WHITTLE_FAILING : WHITTLE_WORKING].outcome;
    for (size_t side = 0; look->watch && side < WHITTLE_COUNT(self->original.sides); side++)
        WHITTLE_APPEND(arena, &look->execs, &sides[side].outcome.execs);
    if (look->triage != WHITTLE_TRIAGE_FAILS)
        look->reason = whittle_format(arena, "%s", error->message);
    return WHITTLE_OK;
}
