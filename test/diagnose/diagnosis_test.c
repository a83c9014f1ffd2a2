/* The course of a diagnosis, under a mode that runs nothing. Its failing side fails as a pattern
 * says, the flag -cure always works, and -idle changes nothing. */
#include "base/clock.h"
#include "diagnose/mode.h"
#include "support/support.h"

#include <string.h>

enum {
    FLAG
};

/* For each side, one letter a run, over and over: f fails, and anything else works. */
static const char *patterns[2];
static atomic_uint runs[2];

static whittle_status start(whittle_diagnosis *diagnosis, whittle_error *error)
{
    (void)error;
    diagnosis->evidence.side_names[WHITTLE_FAILING] = "release";
    diagnosis->evidence.side_names[WHITTLE_WORKING] = "debug";
    return WHITTLE_OK;
}

static whittle_status run(whittle_subject *subject, const whittle_setup *setup,
                          whittle_observation *out, whittle_error *error)
{
    const char *pattern = patterns[setup->side];

    if (whittle_strings_contain(&setup->override.add, "-slow"))
        return whittle_subject_execute(subject, &(whittle_command){ .shell = "sleep 1000" },
                                       &out->outcome, error);
    if (!whittle_strings_contain(&setup->override.add, "-cure") &&
        pattern[atomic_fetch_add(&runs[setup->side], 1) % strlen(pattern)] == 'f')
        out->failure = (whittle_failure){ .kind = WHITTLE_FAILURE_STATUS, .code = 1 };
    return WHITTLE_OK;
}

static whittle_status observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                              whittle_error *error)
{
    WHITTLE_TRY(whittle_subject_run_side(&diagnosis->original, WHITTLE_FAILING, error));
    diagnosis->evidence.failure = diagnosis->original.sides[WHITTLE_FAILING].failure;
    *out = diagnosis->evidence.failure.kind ? WHITTLE_TRIAGE_FAILS : WHITTLE_TRIAGE_WORKS;
    whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "it works");
    return WHITTLE_OK;
}

static void add_flag(whittle_plan *plan, const char *flag)
{
    whittle_plan_add(
        plan, &(whittle_probe){ .name = flag,
                                .topic = FLAG,
                                .setup = whittle_setup_of(plan->arena, WHITTLE_FAILING, flag),
                                .workaround = true });
}

static void plan_flags(whittle_plan *plan)
{
    add_flag(plan, "-idle");
    add_flag(plan, "-cure");
}

static void plan_slow(whittle_plan *plan)
{
    if (plan->subject->deadline > 0)
        add_flag(plan, "-slow");
}

static bool cured(const whittle_evidence *evidence, whittle_verdict *verdict)
{
    verdict->cause = WHITTLE_CAUSE_FLOATING_POINT;
    return whittle_probe_with(evidence, FLAG, WHITTLE_PROBE_CURES);
}

static const whittle_planner planners[] = { { 1, plan_flags }, { 2, plan_slow } };
static const whittle_rule rules[] = { { 1, cured }, { 0 } };
static const whittle_mode mode = { .name = "test",
                                   .size = sizeof(whittle_diagnosis),
                                   .start = start,
                                   .observe = observe,
                                   .run = run,
                                   .planners = planners,
                                   .planner_count = WHITTLE_COUNT(planners),
                                   .rules = rules };

static whittle_status diagnose(const whittle_oracle_settings *settings, whittle_finding *finding,
                               whittle_error *error)
{
    static whittle_input input = { .root = "/nonexistent", .folder = "" };
    whittle_oracle *oracle;

    runs[0] = runs[1] = 0;
    WHITTLE_TRY(whittle_mode_open(&mode, whittle_test_arena(), whittle_test_runner(), settings,
                                  &input, finding, &oracle, error));
    return oracle->diagnose(oracle, finding, error);
}

static const struct row {
    const char *name, *failing, *working;
    const char *refusal; /* or NULL */
    const char *cure;    /* the start of its detail */
} rows[] = {
    { "a steady failure", "f", ".", .cure = "in all of 5 runs" },
    { "luck is no cure", "ffffffff....", ".", .cure = "in all of 5 runs" },
    { "a failure that hides at first", ".....f", ".", .cure = "in all of 69 runs, which chance" },
    { "both sides toss a coin", "f...", "...........f",
      .refusal = "both builds fail now and then" },
    { "no failure", ".", ".", .refusal = "it works" },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_finding finding = { 0 };
    whittle_error error;

    patterns[WHITTLE_FAILING] = row->failing;
    patterns[WHITTLE_WORKING] = row->working;
    whittle_status status = diagnose(&(whittle_oracle_settings){ .jobs = 2 }, &finding, &error);
    assert_int_equal(status, row->refusal ? WHITTLE_ERR_UNINTERESTING : WHITTLE_OK);
    if (row->refusal) {
        assert_non_null(strstr(error.message, row->refusal));
        return;
    }
    assert_int_equal(finding.workarounds.count, 1);
    assert_string_equal(finding.workarounds.items[0], "-cure");
    if (!whittle_starts_with(finding.probes.items[1].detail, row->cure))
        fail_msg("%s", finding.probes.items[1].detail);
}

static bool decided_before_the_end;

static void on_probe(void *finding, const char *name)
{
    decided_before_the_end |=
        name && strcmp(name, "-slow") == 0 && ((const whittle_finding *)finding)->decided;
}

static void the_verdict_comes_early_and_outlives_the_budget(void **state)
{
    whittle_finding finding = { 0 };
    whittle_oracle_settings settings = { .deadline = whittle_now() + 0.5,
                                         .on_probe = on_probe,
                                         .context = &finding };
    whittle_error error;

    (void)state;
    patterns[WHITTLE_FAILING] = "f";
    assert_int_equal(diagnose(&settings, &finding, &error), WHITTLE_OK);
    assert_true(decided_before_the_end && finding.cut_short);
    assert_int_equal(finding.cause, WHITTLE_CAUSE_FLOATING_POINT);
    assert_int_equal(finding.probes.count, 3);
    assert_int_equal(finding.probes.items[2].result, WHITTLE_PROBE_NOT_RUN);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    WHITTLE_ADD_TEST(the_verdict_comes_early_and_outlives_the_budget);
    return whittle_test_run(NULL, NULL);
}
