/* Whose fault is it? Oclgrind looks for flaws in the kernel. Then the differences between the two
 * sides are taken away one kind at a time, to see which of them cures. A kernel that runs wrongly
 * is blamed on the compiler only if every check ran clean and Oclgrind takes the working side. */
#include "modes/kernel/state.h"

#include <string.h>

typedef struct diagnosis {
    whittle_kernel *kernel;
    whittle_bench *bench;
    whittle_finding *finding;
    bool configuration, floating_point; /* a probe of this kind cures */
    bool unsteady;                      /* the working side disagrees with itself */
    bool optimiser_differs, aliasing;
} diagnosis;

static void add_probe(diagnosis *self, const char *name, whittle_probe_result result,
                      const char *detail)
{
    WHITTLE_PUSH(self->kernel->arena, &self->finding->probes,
                 (whittle_probe_row){ name, result, detail });
}

static void add_evidence(diagnosis *self, const char *sentence)
{
    WHITTLE_PUSH(self->kernel->arena, &self->finding->evidence, sentence);
}

static const char *why_not_simulated(const whittle_kernel *kernel)
{
    if (!kernel->simulator.path)
        return "Oclgrind is not installed";
    if (kernel->simulation.run.symptom == WHITTLE_SYMPTOM_HANG)
        return "Oclgrind does not finish this launch in time";
    return whittle_format(kernel->arena, "Oclgrind cannot run this kernel: %s",
                          kernel->simulation.run.signature.text);
}

static void report_checks(diagnosis *self)
{
    const whittle_kernel *kernel = self->kernel;
    const whittle_simulation *simulation = &kernel->simulation;
    const struct {
        const char *name;
        whittle_flaw first, last;
        bool ran;
    } checks[] = {
        { "data races", WHITTLE_FLAW_RACE, WHITTLE_FLAW_RACE, true },
        { "barrier divergence", WHITTLE_FLAW_DIVERGENCE, WHITTLE_FLAW_DIVERGENCE, true },
        { "invalid accesses", WHITTLE_FLAW_ACCESS, WHITTLE_FLAW_ACCESS, true },
        { "uninitialised values", WHITTLE_FLAW_UNINITIALISED, WHITTLE_FLAW_UNINITIALISED,
          kernel->simulator.uninitialised },
        { "signed overflow, division and conversions", WHITTLE_FLAW_OVERFLOW,
          WHITTLE_FLAW_CONVERSION, simulation->run.checked_arithmetic },
        { "built-ins and warnings", WHITTLE_FLAW_OTHER, WHITTLE_FLAW_WARNING, true },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(checks); i++) {
        const char *name = whittle_format(kernel->arena, "Oclgrind: %s", checks[i].name);
        whittle_flaw flaw = checks[i].first;
        while (flaw <= checks[i].last && !(simulation->flaws & 1U << flaw))
            flaw++;
        if (flaw <= checks[i].last)
            add_probe(self, name, WHITTLE_PROBE_FOUND,
                      whittle_format(kernel->arena, "%s at %s", whittle_flaw_name(flaw),
                                     whittle_flaw_place(simulation, flaw)));
        else if (!simulation->finished)
            add_probe(self, name, WHITTLE_PROBE_NOT_RUN, why_not_simulated(kernel));
        else if (!checks[i].ran)
            add_probe(self, name, WHITTLE_PROBE_NOT_RUN, "this check does not work here");
        else
            add_probe(self, name, WHITTLE_PROBE_CLEAN, NULL);
    }
}

static bool same_side(whittle_arena *arena, const whittle_side *a, const whittle_side *b)
{
    return strcmp(a->device, b->device) == 0 &&
           !whittle_options_minus(arena, &a->options, &b->options).count &&
           !whittle_options_minus(arena, &b->options, &a->options).count;
}

/* Tries a pairing on the original. With `keep`, the answer binds every reduced program. */
static whittle_status probe(diagnosis *self, const char *name, const whittle_pairing *pairing,
                            bool keep, bool *cures)
{
    whittle_kernel *kernel = self->kernel;
    whittle_showing showing = { .works = kernel->has_working };
    bool same_working =
        !pairing->rewrite && same_side(kernel->arena, &pairing->working, &kernel->sides.working);
    if (!same_working || !same_side(kernel->arena, &pairing->failing, &pairing->working)) {
        whittle_bench bench = *self->bench;
        bench.arena = whittle_arena_new(kernel->arena);
        whittle_status status = whittle_kernel_show(
            kernel, &bench, &kernel->original, pairing,
            same_working && kernel->has_working ? &kernel->shown.working : NULL, &showing);
        whittle_arena_free(bench.arena);
        WHITTLE_TRY(status);
        if (keep && (showing.works || showing.fails))
            WHITTLE_PUSH(kernel->arena, &kernel->invariants,
                         (whittle_invariant){ *pairing, showing.works });
    }
    *cures = showing.works;
    add_probe(self, name, *cures ? WHITTLE_PROBE_CURES : WHITTLE_PROBE_NO_EFFECT,
              showing.works || showing.fails ? NULL : "it fails in another way");
    if (*cures && (same_working || pairing->rewrite == WHITTLE_REWRITE_CONTRACTION))
        WHITTLE_PUSH(kernel->arena, &self->finding->workarounds, name);
    return WHITTLE_OK;
}

/* Gives the failing side these options, and names the probe after the change. */
static whittle_status probe_options(diagnosis *self, whittle_strings options, bool keep,
                                    bool *cures)
{
    whittle_arena *arena = self->kernel->arena;
    whittle_pairing pairing = self->kernel->sides;
    whittle_strings added = whittle_options_minus(arena, &options, &pairing.failing.options);
    whittle_strings dropped = whittle_options_minus(arena, &pairing.failing.options, &options);
    *cures = false;
    if (!added.count && !dropped.count)
        return WHITTLE_OK;
    const char *name = whittle_format(arena, "%s%s%s", whittle_options_line(arena, &added),
                                      !dropped.count ? ""
                                      : added.count  ? " in place of "
                                                     : "without ",
                                      whittle_options_line(arena, &dropped));
    pairing.failing.options = options;
    return probe(self, name, &pairing, keep, cures);
}

/* Takes the working side's options of these kinds. If that cures, finds the ones that matter. */
static whittle_status probe_kinds(diagnosis *self, unsigned kinds, bool keep, bool *cures)
{
    whittle_arena *arena = self->kernel->arena;
    const whittle_pairing *sides = &self->kernel->sides;
    whittle_strings options =
        whittle_options_swap(arena, &sides->failing.options, kinds, &sides->working.options);
    WHITTLE_TRY(probe_options(self, options, keep, cures));
    whittle_strings dropped = whittle_options_minus(arena, &sides->failing.options, &options);
    for (size_t i = 0; *cures && dropped.count > 1 && i < dropped.count; i++) {
        const whittle_strings one = { &dropped.items[i], 1, 1 };
        bool alone;
        WHITTLE_TRY(probe_options(self, whittle_options_minus(arena, &sides->failing.options, &one),
                                  false, &alone));
    }
    return WHITTLE_OK;
}

/* Without contraction and without relaxed math, on both sides. */
static whittle_status probe_strict_math(diagnosis *self)
{
    whittle_arena *arena = self->kernel->arena;
    whittle_pairing pairing = self->kernel->sides;
    whittle_strings relaxed =
        whittle_options_pick(arena, &pairing.failing.options, WHITTLE_OPTION_MATH);
    pairing.rewrite = WHITTLE_REWRITE_CONTRACTION;
    pairing.failing.options = whittle_options_minus(arena, &pairing.failing.options, &relaxed);
    pairing.working.options =
        whittle_options_pick(arena, &pairing.working.options, ~(unsigned)WHITTLE_OPTION_MATH);
    const char *name =
        whittle_format(arena, "#pragma OPENCL FP_CONTRACT OFF%s%s",
                       relaxed.count ? ", without " : "", whittle_options_line(arena, &relaxed));
    return probe(self, name, &pairing, true, &self->floating_point);
}

/* Oclgrind has seen only the working side's text, and options define macros too. */
static whittle_status probe_option_macros(diagnosis *self, bool keep)
{
    static const char *const macros[] = { WHITTLE_OPTION_MACROS, NULL };
    whittle_pairing pairing = self->kernel->sides;
    pairing.rewrite = WHITTLE_REWRITE_MACROS;
    if (!whittle_files_mention(self->kernel->arena, &self->kernel->original, macros))
        return WHITTLE_OK;
    return probe(self, "hiding __FAST_RELAXED_MATH__, __OPTIMIZE__ and their like", &pairing, keep,
                 &self->configuration);
}

static whittle_status probe_builds(diagnosis *self)
{
    static const char *const floats[] = { "float", "double", "half", NULL };
    whittle_kernel *kernel = self->kernel;
    bool runs = !whittle_symptom_in_build(kernel->symptom), cures;
    bool has_floats = runs && whittle_files_mention(kernel->arena, &kernel->original, floats);
    bool keep = !whittle_flaws_proven(kernel->simulation.flaws);
    WHITTLE_TRY(probe_kinds(self, WHITTLE_OPTION_TEXT | WHITTLE_OPTION_WARNING, keep,
                            &self->configuration));
    if (runs && !self->configuration)
        WHITTLE_TRY(probe_option_macros(self, keep));
    WHITTLE_TRY(probe_kinds(self, WHITTLE_OPTION_MATH, keep, &cures));
    self->floating_point = cures && has_floats;
    if (has_floats && keep && !cures && !self->configuration)
        WHITTLE_TRY(probe_strict_math(self));
    WHITTLE_TRY(probe_kinds(self, WHITTLE_OPTION_OTHER, false, &cures));

    const whittle_strings *options = &kernel->sides.failing.options;
    whittle_strings other_level =
        whittle_options_pick(kernel->arena, options, ~(unsigned)WHITTLE_OPTION_LEVEL);
    if (!whittle_strings_contain(options, WHITTLE_NO_OPTIMISATION))
        WHITTLE_PUSH(kernel->arena, &other_level, WHITTLE_NO_OPTIMISATION);
    return probe_options(self, other_level, false, &cures);
}

static whittle_status probe_steadiness(diagnosis *self)
{
    whittle_kernel *kernel = self->kernel;
    whittle_run_request request = { &kernel->original, &kernel->sides.working, kernel->patience };
    whittle_kernel_run again;
    WHITTLE_TRY(whittle_bench_run(self->bench, &request, &again));
    self->unsteady =
        again.symptom || whittle_dumps_compare(kernel->arena, &kernel->launch, &again,
                                               &kernel->shown.working, kernel->tolerance)
                             .count;
    add_probe(self, whittle_format(kernel->arena, "a second %s run", kernel->sides.working.name),
              self->unsteady ? WHITTLE_PROBE_DISAGREES : WHITTLE_PROBE_AGREES, NULL);
    return WHITTLE_OK;
}

/* Oclgrind checks neither type punning nor `restrict`, but its optimiser relies on both. */
static whittle_status probe_optimiser(diagnosis *self)
{
    whittle_kernel *kernel = self->kernel;
    const whittle_fileset *files = &kernel->input->files;
    const whittle_kernel_run *reference = &kernel->simulation.run;
    whittle_answer agrees;
    WHITTLE_TRY(whittle_kernel_optimise(kernel, self->bench, files, reference, NULL, &agrees));
    self->optimiser_differs = agrees == WHITTLE_ANSWER_NO;
    kernel->optimiser_agrees = !self->optimiser_differs;
    add_probe(self, "Oclgrind with optimisation",
              agrees == WHITTLE_ANSWER_YES ? WHITTLE_PROBE_AGREES
              : self->optimiser_differs    ? WHITTLE_PROBE_DISAGREES
                                           : WHITTLE_PROBE_NOT_RUN,
              agrees == WHITTLE_ANSWER_UNKNOWN ? "it cannot run the optimised kernel" : NULL);
    if (!self->optimiser_differs)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_kernel_optimise(kernel, self->bench, files, reference, "-relaxed-aliasing",
                                        &agrees));
    self->aliasing = agrees == WHITTLE_ANSWER_YES;
    add_probe(self, "Oclgrind with optimisation, without strict aliasing",
              self->aliasing ? WHITTLE_PROBE_CURES : WHITTLE_PROBE_NO_EFFECT, NULL);
    return WHITTLE_OK;
}

static whittle_cause blame_flaw(diagnosis *self)
{
    whittle_kernel *kernel = self->kernel;
    const whittle_simulation *simulation = &kernel->simulation;
    kernel->required_flaws = 1U << simulation->first;
    self->finding->location = simulation->places[simulation->first];
    for (whittle_flaw flaw = 0; flaw < WHITTLE_FLAW_WARNING; flaw++)
        if (simulation->flaws & 1U << flaw)
            add_evidence(self, whittle_format(kernel->arena, "Oclgrind finds %s at %s.",
                                              whittle_flaw_name(flaw),
                                              whittle_flaw_place(simulation, flaw)));
    if (kernel->symptom == WHITTLE_SYMPTOM_FAULT)
        add_evidence(self, "Both sides gave the same buffers this time, which nothing guarantees.");
    if (kernel->derived)
        add_evidence(self, "The launch was derived from the kernel's signature. If the kernel is "
                           "never given such sizes or data, edit it and pass it with --launch.");
    return WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR;
}

static whittle_cause judge_build(diagnosis *self)
{
    const whittle_kernel *kernel = self->kernel;
    if (kernel->symptom != WHITTLE_SYMPTOM_BUILD_ERROR) {
        add_evidence(self, "A driver must not crash or hang in a build, whatever the source says.");
        return WHITTLE_CAUSE_COMPILER_BUG;
    }
    if (self->configuration) {
        add_evidence(self, "The build works with the other side's macros, standard and warnings.");
        return WHITTLE_CAUSE_CONFIGURATION;
    }
    if (kernel->has_working &&
        strcmp(kernel->shown.failing.device, kernel->shown.working.device) == 0) {
        add_evidence(self, "The same driver builds the same source with other options.");
        return WHITTLE_CAUSE_COMPILER_BUG;
    }
    add_evidence(self, "Another compiler accepts the source, but it may use an extension or a "
                       "feature that this device lacks.");
    return WHITTLE_CAUSE_UNKNOWN;
}

static bool asks_about_device(const whittle_kernel *kernel)
{
    const whittle_pattern *question =
        whittle_pattern_of(kernel->arena, "^\\s*#\\s*(?:el)?if.*\\b(?:__|cl_|CL_|POCL_|FP_FAST)");
    WHITTLE_EACH (file, &kernel->original)
        if (whittle_pattern_find(kernel->arena, question, file->text, NULL))
            return true;
    return false;
}

/* Why a clean kernel that Oclgrind can run still cannot be blamed on the compiler; or NULL. */
static const char *find_doubt(const diagnosis *self)
{
    static const char *const loose[] = { "atom_", "atomic_", "native_", "half_", NULL };
    const whittle_kernel *kernel = self->kernel;
    bool compares = whittle_symptom_in_buffers(kernel->symptom);
    bool two_devices = strcmp(kernel->shown.failing.device, kernel->shown.working.device) != 0;
    if (!kernel->simulator.uninitialised || !kernel->simulation.run.checked_arithmetic)
        return "Not all of Oclgrind's checks could be run, so the kernel may have a fault.";
    if (self->unsteady)
        return "Two runs of the same build give different buffers.";
    if (compares && !kernel->reference_agrees)
        return "Oclgrind agrees with neither side, so nothing shows which is right.";
    if (self->optimiser_differs)
        return "Oclgrind's own optimiser changes the result too. Either both compilers have one "
               "bug, or the kernel breaks a promise that nothing checks, such as `restrict`.";
    if ((two_devices || !kernel->has_working) && asks_about_device(kernel))
        return "The source tests macros that the driver defines, so the device may be given code "
               "that Oclgrind has not seen.";
    if (compares && two_devices && whittle_files_mention(kernel->arena, &kernel->original, loose))
        return "The kernel uses atomics or functions of unspecified precision, whose results may "
               "rightly differ between devices.";
    return NULL;
}

static whittle_cause judge_run(diagnosis *self)
{
    const whittle_kernel *kernel = self->kernel;
    if (whittle_flaws_proven(kernel->simulation.flaws))
        return blame_flaw(self);
    if (!kernel->simulation.finished)
        add_evidence(self, whittle_format(kernel->arena,
                                          "Data races, barrier divergence, invalid accesses, "
                                          "uninitialised values and signed overflow were not "
                                          "checked (%s).",
                                          why_not_simulated(kernel)));
    if (self->configuration) {
        add_evidence(self, "The two sides build different programs: with the same macros and "
                           "standard they agree.");
        return WHITTLE_CAUSE_CONFIGURATION;
    }
    if (kernel->only_rounding)
        add_evidence(self, "Only floating-point values differ, by less than one part in 10,000, "
                           "which rounding explains.");
    if (self->floating_point)
        add_evidence(self, "The failure goes away when the compiler may neither contract nor "
                           "rearrange floating-point arithmetic.");
    if (self->floating_point || kernel->only_rounding)
        return WHITTLE_CAUSE_FLOATING_POINT;
    if (!kernel->simulation.finished)
        return WHITTLE_CAUSE_UNKNOWN;
    if (self->aliasing) {
        add_evidence(self, "The kernel reads memory through a pointer of another type: Oclgrind's "
                           "optimiser changes the result too, unless strict aliasing is off.");
        return WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR;
    }

    const char *doubt = find_doubt(self);
    add_evidence(self, "Oclgrind finds no fault in the kernel.");
    if (doubt)
        add_evidence(self, doubt);
    else if (kernel->reference_agrees)
        add_evidence(self,
                     whittle_format(kernel->arena, "It gives the same buffers as the %s side.",
                                    kernel->sides.working.name));
    else
        add_evidence(self, "It runs the launch to its end.");
    return doubt ? WHITTLE_CAUSE_UNKNOWN : WHITTLE_CAUSE_COMPILER_BUG;
}

static whittle_status diagnose(whittle_kernel *kernel, whittle_bench *bench, void *finding)
{
    diagnosis self = { kernel, bench, finding };
    const whittle_simulation *simulation = &kernel->simulation;
    bool runs = !whittle_symptom_in_build(kernel->symptom);
    bool clean = runs && simulation->finished && !whittle_flaws_proven(simulation->flaws);
    if (runs)
        report_checks(&self);
    if (clean && whittle_symptom_in_buffers(kernel->symptom)) {
        add_probe(&self, "Oclgrind as the reference",
                  kernel->reference_agrees ? WHITTLE_PROBE_AGREES : WHITTLE_PROBE_DISAGREES,
                  whittle_format(kernel->arena, "with the %s side", kernel->sides.working.name));
        WHITTLE_TRY(probe_steadiness(&self));
    }
    if (kernel->symptom != WHITTLE_SYMPTOM_FAULT)
        WHITTLE_TRY(probe_builds(&self));
    if (clean && !self.floating_point && !self.configuration && !kernel->only_rounding)
        WHITTLE_TRY(probe_optimiser(&self));
    self.finding->cause = runs ? judge_run(&self) : judge_build(&self);

    /* Oclgrind rounds in its own way, so it cannot stand in where rounding is the cause. */
    if (self.finding->cause == WHITTLE_CAUSE_FLOATING_POINT)
        kernel->reference_agrees = false;
    kernel->guarded = simulation->finished;
    kernel->simulator.patience =
        WHITTLE_MIN(4 * whittle_run_effort(&simulation->run) + 1, kernel->patience);
    return whittle_kernel_present(kernel, bench, finding);
}

whittle_status whittle_kernel_diagnose(whittle_oracle *oracle, whittle_finding *finding,
                                       whittle_error *error)
{
    return whittle_kernel_with_bench((whittle_kernel *)oracle, diagnose, finding, error);
}
