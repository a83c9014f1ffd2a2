/* Is a candidate interesting? A driver takes several times as long as Oclgrind, so Oclgrind goes
 * first: it refuses faulty candidates before they reach a device, and its values stand in for the
 * working side's until a candidate looks interesting. What seldom refuses anything is left to the
 * audit. */
#include "modes/kernel/state.h"

#include <string.h>

enum {
    AUDIT_PATIENCE_FACTOR = 3
};

static whittle_fileset without_contraction(const whittle_bench *bench, const whittle_fileset *files)
{
    whittle_arena *arena = bench->arena;
    const whittle_pattern *on = whittle_pattern_of(arena, "\\bFP_CONTRACT\\s+(?:ON|DEFAULT)\\b");
    whittle_fileset changed = whittle_fileset_copy(arena, files);
    WHITTLE_EACH (file, &changed) {
        whittle_buffer text = { .arena = arena };
        if (strcmp(file->name, bench->launcher->source) == 0)
            whittle_buffer_string(&text, "#pragma OPENCL FP_CONTRACT OFF\n");
        whittle_text body = whittle_pattern_replace(arena, on, file->text, "FP_CONTRACT OFF");
        size_t mark = whittle_starts_with(body.bytes, "\xEF\xBB\xBF") ? 3 : 0;
        whittle_buffer_add(&text, body.bytes + mark, body.size - mark);
        file->text = whittle_buffer_view(&text);
    }
    return changed;
}

static whittle_fileset without_option_macros(whittle_arena *arena, const whittle_fileset *files)
{
    static const char *const macros[] = { WHITTLE_OPTION_MACROS };
    whittle_fileset changed = whittle_fileset_copy(arena, files);
    for (size_t i = 0; i < WHITTLE_COUNT(macros); i++) {
        const whittle_pattern *macro =
            whittle_pattern_of(arena, whittle_format(arena, "\\b(%s)\\b", macros[i]));
        WHITTLE_EACH (file, &changed)
            file->text = whittle_pattern_replace(arena, macro, file->text, "whittle$1");
    }
    return changed;
}

static whittle_status run_failing(const whittle_kernel *kernel, whittle_bench *bench,
                                  const whittle_fileset *files, const whittle_side *side,
                                  whittle_kernel_run *out)
{
    whittle_run_request request = { files, side, kernel->patience };
    if (!whittle_symptom_is_hang(kernel->symptom))
        return whittle_bench_run(bench, &request, out);
    whittle_bench unhurried = *bench;
    unhurried.time_limit = 0;
    request.patience = kernel->hang_patience;
    return whittle_bench_run(&unhurried, &request, out);
}

/* It gains no flaw, and keeps the one that the verdict names. */
static bool keeps_flaws(const whittle_kernel *kernel, const whittle_simulation *simulation)
{
    return simulation->finished && !(simulation->flaws & ~kernel->simulation.flaws) &&
           (simulation->flaws & kernel->required_flaws) == kernel->required_flaws &&
           (simulation->run.checked_arithmetic || !kernel->simulation.run.checked_arithmetic);
}

static whittle_status show_fault(const whittle_kernel *kernel, whittle_bench *bench,
                                 const whittle_fileset *files, whittle_showing *out)
{
    whittle_simulation simulation;
    WHITTLE_TRY(whittle_simulate(bench, &kernel->simulator, files, &simulation));
    *out = (whittle_showing){ .fails = keeps_flaws(kernel, &simulation),
                              .works = simulation.finished && !simulation.flaws,
                              .failing = simulation.run };
    return WHITTLE_OK;
}

whittle_status whittle_kernel_show(const whittle_kernel *kernel, whittle_bench *bench,
                                   const whittle_fileset *files, const whittle_pairing *pairing,
                                   const whittle_kernel_run *known, whittle_showing *out)
{
    if (kernel->symptom == WHITTLE_SYMPTOM_FAULT)
        return show_fault(kernel, bench, files, out);
    *out = (whittle_showing){ 0 };
    whittle_fileset program = *files;
    if (pairing->rewrite == WHITTLE_REWRITE_CONTRACTION)
        program = without_contraction(bench, files);
    else if (pairing->rewrite == WHITTLE_REWRITE_MACROS)
        program = without_option_macros(bench->arena, files);
    WHITTLE_TRY(run_failing(kernel, bench, &program, &pairing->failing, &out->failing));
    bool ended = out->failing.symptom == WHITTLE_SYMPTOM_NONE;
    bool same = out->failing.symptom == kernel->symptom &&
                strcmp(out->failing.signature.text, kernel->shown.failing.signature.text) == 0;
    if (!whittle_symptom_in_buffers(kernel->symptom) && !same) {
        out->works = ended;
        return WHITTLE_OK;
    }
    if (!ended && !same)
        return WHITTLE_OK;

    whittle_run_request request = { &program, &pairing->working, kernel->patience };
    if (known)
        out->working = *known;
    else if (kernel->has_working)
        WHITTLE_TRY(whittle_bench_run(bench, &request, &out->working));
    if (out->working.symptom != WHITTLE_SYMPTOM_NONE)
        return WHITTLE_OK;

    out->fails = same;
    if (ended) {
        whittle_launch launch = whittle_kernel_launch_of(kernel, bench->arena, files);
        out->mismatch = whittle_dumps_compare(bench->arena, &launch, &out->working, &out->failing,
                                              kernel->tolerance);
        out->works = out->mismatch.count == 0;
        out->fails = kernel->symptom == WHITTLE_SYMPTOM_NAN
                         ? out->mismatch.nans > 0
                         : out->mismatch.count > out->mismatch.nans;
    }
    return WHITTLE_OK;
}

whittle_status whittle_kernel_optimise(const whittle_kernel *kernel, whittle_bench *bench,
                                       const whittle_fileset *files,
                                       const whittle_kernel_run *reference, const char *option,
                                       whittle_answer *out)
{
    whittle_kernel_run run;
    WHITTLE_TRY(whittle_simulate_optimised(bench, &kernel->simulator, files, option, &run));
    whittle_launch launch = whittle_kernel_launch_of(kernel, bench->arena, files);
    double tolerance = WHITTLE_MAX(kernel->tolerance, WHITTLE_ROUNDING);
    if (run.symptom != WHITTLE_SYMPTOM_NONE)
        *out = WHITTLE_ANSWER_UNKNOWN;
    else if (whittle_dumps_compare(bench->arena, &launch, reference, &run, tolerance).count)
        *out = WHITTLE_ANSWER_NO;
    else
        *out = WHITTLE_ANSWER_YES;
    return WHITTLE_OK;
}

/* Leaves the answer that a discerning oracle gives if it is not yes. */
static whittle_status judge(const whittle_kernel *kernel, whittle_bench *bench,
                            whittle_trial *trial, bool *yes)
{
    trial->answer = WHITTLE_ANSWER_UNKNOWN;
    whittle_simulation simulation = { 0 };
    if (kernel->guarded && kernel->symptom != WHITTLE_SYMPTOM_FAULT) {
        WHITTLE_TRY(whittle_simulate(bench, &kernel->simulator, trial->files, &simulation));
        trial->outcome = simulation.run.outcome;
        if (!keeps_flaws(kernel, &simulation) ||
            (whittle_symptom_in_buffers(kernel->symptom) && !simulation.run.dumps.count))
            return WHITTLE_OK;
    }

    /* Only the working side can tell that an error is not deserved, or that a kernel with a
     * fault, or rounded in its own way, still gives what it should. */
    bool stands_in = kernel->guarded && kernel->symptom != WHITTLE_SYMPTOM_BUILD_ERROR &&
                     !kernel->required_flaws &&
                     (kernel->reference_agrees || !whittle_symptom_in_buffers(kernel->symptom));

    /* A miscompiled kernel easily turns into one that never ends, which is another failure. */
    whittle_kernel brisk = *kernel;
    brisk.patience = kernel->hang_patience;
    whittle_showing showing;
    WHITTLE_TRY(whittle_kernel_show(&brisk, bench, trial->files, &kernel->sides,
                                    stands_in ? &simulation.run : NULL, &showing));
    trial->outcome = showing.failing.outcome;
    *yes = showing.fails;
    if (showing.works)
        trial->answer = WHITTLE_ANSWER_NO;
    if (!*yes || !stands_in || !whittle_symptom_in_buffers(kernel->symptom))
        return WHITTLE_OK;

    /* A driver's bug may spread to the working side. Finding that out at the next audit would cost
     * all progress since the last, and few candidates get this far. */
    whittle_run_request request = { trial->files, &kernel->sides.working, brisk.patience };
    WHITTLE_TRY(whittle_bench_run(bench, &request, &showing.working));
    whittle_launch launch = whittle_kernel_launch_of(kernel, bench->arena, trial->files);
    *yes = showing.working.symptom == WHITTLE_SYMPTOM_NONE &&
           !whittle_dumps_compare(bench->arena, &launch, &simulation.run, &showing.working,
                                  kernel->tolerance)
                .count;
    return WHITTLE_OK;
}

static whittle_status audit_reference(const whittle_kernel *kernel, whittle_bench *bench,
                                      const whittle_fileset *files,
                                      const whittle_kernel_run *working, bool *yes)
{
    whittle_simulation simulation;
    WHITTLE_TRY(whittle_simulate(bench, &kernel->simulator, files, &simulation));
    whittle_launch launch = whittle_kernel_launch_of(kernel, bench->arena, files);
    *yes = keeps_flaws(kernel, &simulation) &&
           !(kernel->reference_agrees && whittle_dumps_compare(bench->arena, &launch, working,
                                                               &simulation.run, kernel->tolerance)
                                             .count);
    if (!*yes || !kernel->optimiser_agrees)
        return WHITTLE_OK;
    whittle_answer agrees;
    WHITTLE_TRY(whittle_kernel_optimise(kernel, bench, files, &simulation.run, NULL, &agrees));
    *yes = agrees != WHITTLE_ANSWER_NO;
    return WHITTLE_OK;
}

static whittle_status audit(const whittle_kernel *kernel, whittle_bench *bench,
                            whittle_trial *trial, bool *yes)
{
    whittle_kernel patient = *kernel;
    patient.hang_patience =
        WHITTLE_MIN(kernel->hang_patience * AUDIT_PATIENCE_FACTOR, kernel->patience);
    whittle_showing showing, probe;
    WHITTLE_TRY(whittle_kernel_show(&patient, bench, trial->files, &kernel->sides, NULL, &showing));
    trial->outcome = showing.failing.outcome;
    *yes = showing.fails;
    if (*yes && (kernel->reference_agrees || kernel->optimiser_agrees))
        WHITTLE_TRY(audit_reference(kernel, bench, trial->files, &showing.working, yes));
    WHITTLE_EACH (invariant, &kernel->invariants) {
        if (!*yes)
            break;
        WHITTLE_TRY(
            whittle_kernel_show(kernel, bench, trial->files, &invariant->pairing, NULL, &probe));
        *yes = probe.works == invariant->cures;
    }
    return WHITTLE_OK;
}

static whittle_status decide(whittle_oracle *oracle, whittle_trial *trial,
                             whittle_status (*question)(const whittle_kernel *, whittle_bench *,
                                                        whittle_trial *, bool *),
                             whittle_error *error)
{
    const whittle_kernel *kernel = (const whittle_kernel *)oracle;
    whittle_bench bench = { &kernel->launcher, trial->arena, trial->slot, error,
                            trial->time_limit };
    bool yes = false;
    whittle_status status = question(kernel, &bench, trial, &yes);
    if (status == WHITTLE_ERR_CANCELLED)
        trial->answer = WHITTLE_ANSWER_UNKNOWN;
    else if (bench.out_of_time)
        trial->answer = WHITTLE_ANSWER_TIMED_OUT;
    else if (yes)
        trial->answer = WHITTLE_ANSWER_YES;
    else if (!oracle->discerning)
        trial->answer = WHITTLE_ANSWER_NO;
    return status == WHITTLE_ERR_CANCELLED ? WHITTLE_OK : status;
}

whittle_status whittle_kernel_judge(whittle_oracle *oracle, whittle_trial *trial,
                                    whittle_error *error)
{
    return decide(oracle, trial, judge, error);
}

whittle_status whittle_kernel_audit(whittle_oracle *oracle, whittle_trial *trial,
                                    whittle_error *error)
{
    /* Each run has a limit of its own, and one learnt from single runs says nothing here. */
    trial->time_limit = 0;
    return decide(oracle, trial, audit, error);
}
