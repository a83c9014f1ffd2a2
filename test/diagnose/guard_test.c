/* Which guards a candidate meets, under a mode that runs nothing. A guard's setup is a flag of one
 * letter, and refuses the candidates that have that letter. */
#include "diagnose/mode.h"
#include "support/support.h"

#include <string.h>

static atomic_uint asked[128], side_runs[2];

static whittle_status run(whittle_subject *subject, const whittle_setup *setup,
                          whittle_observation *out, whittle_error *error)
{
    bool fails = setup->side == WHITTLE_FAILING;

    (void)error;
    if (setup->override.add.count == 0) {
        side_runs[setup->side]++;
        fails &= !whittle_text_contains(subject->files->items[0].text, "cured");
    }
    WHITTLE_EACH (flag, &setup->override.add) {
        asked[(size_t)(*flag)[0]]++;
        fails = whittle_text_contains(subject->files->items[0].text, *flag);
    }
    out->failure.kind = fails ? WHITTLE_FAILURE_STATUS : WHITTLE_FAILURE_NONE;
    return WHITTLE_OK;
}

static const whittle_override shortcut = { .add = { (const char *[]){ "s" }, 1 },
                                           .drop = { (const char *[]){ "c" }, 1 } };

static bool shows_alone(whittle_failure_kind kind)
{
    return kind == WHITTLE_FAILURE_STATUS;
}

/* The guard c is cheap and has the shortcut s. The guards x and y are costly. */
static whittle_diagnosis *make_diagnosis(whittle_arena *arena)
{
    static const whittle_mode mode = { .run = run, .shows_alone = shows_alone };
    whittle_diagnosis *self = WHITTLE_NEW(arena, whittle_diagnosis);

    *self = (whittle_diagnosis){ .mode = &mode,
                                 .arena = arena,
                                 .runner = whittle_test_runner(),
                                 .settings.jobs = 2,
                                 .evidence.failure.kind = WHITTLE_FAILURE_STATUS,
                                 .guards = WHITTLE_NEW(arena, whittle_guards) };
    for (const char *letter = "cxy"; *letter; letter++) {
        whittle_probe *probe = WHITTLE_NEW(arena, whittle_probe);
        probe->setup =
            whittle_setup_of(arena, WHITTLE_WORKING, whittle_format(arena, "%c", *letter));
        probe->seen.comparison = WHITTLE_WORKS;
        if (*letter == 'c')
            probe->shortcut = &shortcut;
        whittle_guard_add(self, probe, WHITTLE_WORKS, *letter != 'c');
    }
    return self;
}

typedef struct step {
    const char *candidate; /* is audited if it starts with ! */
    bool passes;
    const char *asked; /* in the order of the alphabet; NULL if that depends on the threads */
} step;

static const struct row {
    const char *name;
    step steps[4];
} rows[] = {
    { "an audit asks what the candidate was spared", { { "", true, "s" }, { "!", true, "cxy" } } },
    { "a shortcut that has said yes is believed", { { "", true, "s" }, { "s", false, "s" } } },
    { "one that refuses the original is given up", { { "s", true, "cs" }, { "s", true, "c" } } },
    { "and so is one that an audit catches out",
      { { "c", true, "s" }, { "!c", false }, { "c", false, "c" } } },
    { "a costly guard that has refused is asked from then on",
      { { "y", true, "s" }, { "!y", false }, { "", true, "sy" } } },
    { "no guard is asked after one has refused",
      { { "", true, "s" }, { "!y", false }, { "s", false, "s" }, { "sy", false, "s" } } },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_oracle *oracle = &make_diagnosis(arena)->oracle;
    whittle_error error;

    for (size_t i = 0; i < WHITTLE_COUNT(row->steps) && row->steps[i].candidate; i++) {
        const step *each = &row->steps[i];
        whittle_fileset files = whittle_fileset_with(arena, &(whittle_fileset){ 0 }, "a.c",
                                                     whittle_text_of(each->candidate));
        whittle_trial trial = { .arena = arena, .files = &files };
        whittle_buffer letters = { .arena = arena };

        assert_int_equal((*each->candidate == '!'
                              ? whittle_guards_audit_trial
                              : whittle_guards_judge_trial)(oracle, &trial, &error),
                         WHITTLE_OK);
        assert_int_equal(trial.answer, each->passes ? WHITTLE_ANSWER_YES : WHITTLE_ANSWER_NO);
        for (size_t letter = 0; letter < WHITTLE_COUNT(asked); letter++)
            for (; asked[letter] > 0; asked[letter]--)
                whittle_buffer_format(&letters, "%c", (int)letter);
        if (each->asked)
            assert_string_equal(whittle_buffer_view(&letters).bytes, each->asked);
    }
}

/* How many runs of each side it takes to judge the candidate 20 times. */
static void expect_runs(whittle_diagnosis *diagnosis, whittle_trial trial, unsigned failing,
                        unsigned working)
{
    whittle_error error;

    side_runs[WHITTLE_FAILING] = side_runs[WHITTLE_WORKING] = 0;
    for (int i = 0; i < 20; i++) {
        assert_int_equal(whittle_guards_judge_trial(&diagnosis->oracle, &trial, &error),
                         WHITTLE_OK);
        assert_int_not_equal(trial.answer, WHITTLE_ANSWER_YES);
    }
    assert_int_equal(side_runs[WHITTLE_FAILING], failing);
    assert_int_equal(side_runs[WHITTLE_WORKING], working);
}

static void the_side_that_refuses_goes_first_if_it_can(void **state)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_diagnosis *diagnosis = make_diagnosis(arena);
    whittle_fileset files =
        whittle_fileset_with(arena, &(whittle_fileset){ 0 }, "a.c", whittle_text_of("cured"));
    whittle_trial trial = { .arena = arena, .files = &files };

    (void)state;
    expect_runs(diagnosis, trial, 20, 1);

    /* As when a reproducer takes the place of a project. */
    diagnosis->evidence.failure.kind = WHITTLE_FAILURE_OUTPUT;
    expect_runs(diagnosis, trial, 20, 20);
    diagnosis->evidence.failure.kind = WHITTLE_FAILURE_STATUS;
    trial.observes = true;
    expect_runs(diagnosis, trial, 0, 20);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    WHITTLE_ADD_TEST(the_side_that_refuses_goes_first_if_it_can);
    return whittle_test_run(NULL, NULL);
}
