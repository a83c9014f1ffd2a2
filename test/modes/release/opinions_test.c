#include "modes/release/probes/opinions.h"

#include "modes/release/probes/probes.h"
#include "support/support.h"

static void add(whittle_evidence *evidence, whittle_opinion opinion, whittle_comparison optimised,
                whittle_comparison unoptimised)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_probe *probes = WHITTLE_ARRAY(arena, whittle_probe, 2);

    probes[1].seen.comparison = unoptimised;
    opinion.unoptimised = unoptimised ? &probes[1] : NULL;
    probes[0] =
        (whittle_probe){ .topic = WHITTLE_TOPIC_REFERENCE,
                         .seen.comparison = optimised,
                         .context = whittle_arena_copy(arena, &opinion, 1, sizeof opinion) };
    WHITTLE_PUSH(arena, &evidence->probes, probes);
}

static void sorts_each_compiler_once(void **state)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_evidence evidence = { 0 };

    (void)state;
    add(&evidence, (whittle_opinion){ .name = "a", .kin = true }, WHITTLE_WORKS, WHITTLE_WORKS);
    add(&evidence, (whittle_opinion){ .name = "b" }, WHITTLE_WORKS, 0);
    add(&evidence, (whittle_opinion){ .name = "c" }, WHITTLE_WORKS, WHITTLE_INCONCLUSIVE);
    add(&evidence, (whittle_opinion){ .name = "d", .kin = true }, WHITTLE_SAME_FAILURE,
        WHITTLE_WORKS);
    add(&evidence, (whittle_opinion){ .name = "e" }, WHITTLE_OTHER_FAILURE, WHITTLE_WORKS);
    add(&evidence, (whittle_opinion){ .name = "f" }, WHITTLE_WORKS, WHITTLE_OTHER_OUTPUT);
    add(&evidence, (whittle_opinion){ .name = "g" }, WHITTLE_SAME_FAILURE, WHITTLE_SAME_FAILURE);
    add(&evidence, (whittle_opinion){ .name = "h" }, WHITTLE_INCONCLUSIVE, 0);
    add(&evidence, (whittle_opinion){ .name = "i" }, WHITTLE_SAME_FAILURE, WHITTLE_INCONCLUSIVE);

    whittle_opinions all = whittle_opinions_of(arena, &evidence);
    assert_string_equal(whittle_opinions_names(arena, &all.right), "a, b and c");
    assert_string_equal(whittle_opinions_names(arena, &all.fails_alike), "d");
    assert_string_equal(whittle_opinions_names(arena, &all.other), "e");
    assert_string_equal(whittle_opinions_names(arena, &all.differs), "f and g");
    assert_string_equal(whittle_opinions_unrelated(&all.right)->name, "b");
    assert_null(whittle_opinions_unrelated(&all.fails_alike));
    assert_int_equal(all.failing_unoptimised, WHITTLE_WORKS);

    whittle_probe own = { .topic = WHITTLE_TOPIC_FAILING_COMPILER,
                          .seen.comparison = WHITTLE_SAME_FAILURE };
    WHITTLE_PUSH(arena, &evidence.probes, &own);
    assert_int_equal(whittle_opinions_of(arena, &evidence).failing_unoptimised,
                     WHITTLE_SAME_FAILURE);
}

int main(void)
{
    WHITTLE_ADD_TEST(sorts_each_compiler_once);
    return whittle_test_run(NULL, NULL);
}
