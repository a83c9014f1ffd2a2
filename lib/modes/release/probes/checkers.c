/* Runs the program under every checker at hand.
 *
 * Checkers get unoptimised code where there is a choice: if the optimiser is at fault, its wrong
 * code would draw reports that the source does not deserve. */
#include "modes/release/probes/probes.h"

#include "base/fs.h"
#include "base/shell.h"
#include "modes/release/probes/borrow.h"

#include <string.h>

enum {
    VALGRIND_MOST_SECONDS = 5 /* of the program's limit */
};

static const whittle_checker asan = { .slowdown = WHITTLE_SANITIZER_SLOWDOWN,
                                      .symbol = "__asan_init" };
static const whittle_checker msan = { .slowdown = WHITTLE_SANITIZER_SLOWDOWN,
                                      .symbol = "__msan_init" };
static const whittle_checker tsan = { .slowdown = WHITTLE_SANITIZER_SLOWDOWN,
                                      .symbol = "__tsan_init" };
static const whittle_checker traps = { .slowdown = WHITTLE_SANITIZER_SLOWDOWN, .traps = true };
static const whittle_checker valgrind = {
    .slowdown = 80,
    .launcher = "valgrind -q --read-inline-info=no --vgdb=no --log-file=\"$WHITTLE_REPORT.%p\"",
};

static const char fill_flag[] = "-ftrivial-auto-var-init=pattern";

/* With a family's compiler: in the user's own build if it can be, or else from the recipe. */
static whittle_probe *add_checker(whittle_plan *plan, whittle_probe probe, whittle_family family,
                                  const char *flags)
{
    const whittle_facts *facts = whittle_facts_of(plan);
    const whittle_compiler *own = &facts->calls[probe.setup.side].compiler;
    const char *host = whittle_host_compiler(plan->arena, family, own->program);

    probe.question = WHITTLE_ASK_DEFECTS;
    whittle_setup_add(plan->arena, &probe.setup, flags);
    /* Valgrind before 3.20 cannot read clang's DWARF 5. Line tables are all that is needed. */
    whittle_setup_add(plan->arena, &probe.setup, "-w -gdwarf-4 -g1");
    /* A shared library leaves the sanitizer's functions to the program. */
    probe.setup.override.drop =
        whittle_shell_split(plan->arena, "-static -s -Wl,--no-undefined -Wl,-z,defs");

    if (!host && (facts->emulated || own->family != family)) {
        probe.obstacle = "it is not installed";
    } else if (facts->emulated) {
        probe.name = whittle_format(plan->arena, "%s, on the host", probe.name);
        probe.setup = *whittle_setup_on_host(plan, probe.setup, host);
    } else {
        probe.setup.override.compiler = own->family == family ? NULL : host;
        probe.fallback = host ? whittle_setup_on_host(plan, probe.setup, host) : NULL;
    }
    whittle_borrow_any(plan, &probe, family);
    return whittle_plan_add(plan, &probe);
}

whittle_family whittle_checker_family(const whittle_plan *plan, whittle_side side)
{
    return whittle_family_on(plan, side) == WHITTLE_FAMILY_CLANG ? WHITTLE_FAMILY_CLANG
                                                                 : WHITTLE_FAMILY_GCC;
}

static whittle_family own_family(const whittle_plan *plan)
{
    return whittle_checker_family(plan, whittle_debug_side(plan));
}

static whittle_family other_family(const whittle_plan *plan)
{
    return own_family(plan) == WHITTLE_FAMILY_GCC ? WHITTLE_FAMILY_CLANG : WHITTLE_FAMILY_GCC;
}

/* Whether the failure has a suspect already. */
static bool is_explained(const whittle_plan *plan)
{
    WHITTLE_EACH (probe, &plan->evidence->probes)
        if (whittle_is_sure_checker(*probe) && (*probe)->result == WHITTLE_PROBE_FOUND)
            return true;
    return whittle_plan_blames(plan, WHITTLE_CAUSE_CONFIGURATION);
}

/* clang's own option for the path knows only one of its two layouts, and not Debian's. */
static const char *clang_shared(const whittle_plan *plan)
{
    const char *folder =
        whittle_format(plan->arena, "%s/lib/linux", whittle_facts_of(plan)->clang_resources);

    return whittle_format(plan->arena, "-shared-libsan -frtlib-add-rpath -Wl,-rpath,%s",
                          whittle_shell_quote(plan->arena, folder));
}

static void sanitize(whittle_plan *plan, whittle_family family, whittle_side side,
                     const char *remark, const char *flags)
{
    bool gcc = family == WHITTLE_FAMILY_GCC;
    whittle_probe probe = {
        .name = whittle_format(plan->arena, "ASan and UBSan (%s%s)", gcc ? "gcc" : "clang", remark),
        .topic = WHITTLE_TOPIC_SANITIZERS,
        .setup = { .side = side, .checker = &asan },
        .costly = whittle_probe_ran(plan->evidence, WHITTLE_TOPIC_SANITIZERS),
    };

    /* Where one has seen the whole program, the others look at what the optimiser trips over. */
    probe.setup.reach = probe.costly ? WHITTLE_REACH_GUILTY : WHITTLE_REACH_ALL;

    /* gcc's shared libraries disagree about where reports go, but a library has to bring them. */
    const char *linking = gcc ? "-static-libasan -static-libubsan" : "";
    const char *sharing = gcc ? "" : clang_shared(plan);
    whittle_override shared = { .add = whittle_shell_split(plan->arena, sharing),
                                .drop = whittle_shell_split(plan->arena, linking) };
    if (whittle_facts_of(plan)->loaded)
        linking = sharing;

    /* That link takes longer than all the rest of a small candidate's test. It can do without,
     * unless a report on standard error would pass for the failure. */
    else if (!probe.costly && plan->evidence->failure.kind != WHITTLE_FAILURE_STDERR)
        probe.shortcut = whittle_arena_copy(plan->arena, &shared, 1, sizeof shared);
    add_checker(plan, probe, family,
                whittle_format(plan->arena,
                               "-fsanitize=address,undefined,float-cast-overflow "
                               "-fsanitize-recover=address %s %s",
                               linking, flags));
}

/* If other garbage in fresh memory gives another result, the program reads that garbage. This sees
 * what MSan misses in calls of the C library, and works on any target. */
void whittle_plan_fill(whittle_plan *plan)
{
    whittle_probe probe = { .name = "fresh memory filled",
                            .topic = WHITTLE_TOPIC_FILL,
                            .question = WHITTLE_ASK_CHANGE,
                            .setup = whittle_setup_of(plan->arena, WHITTLE_WORKING, fill_flag) };

    probe.setup.variable = "MALLOC_PERTURB_=165";
    if (whittle_family_on(plan, WHITTLE_WORKING) == WHITTLE_FAMILY_OTHER)
        probe.obstacle = "this compiler cannot do it";
    if (whittle_plan_checks(plan))
        whittle_plan_add(plan, &probe);
}

void whittle_plan_sanitizers(whittle_plan *plan)
{
    /* Filling rides along, so that one build guards against both. */
    bool fills = whittle_probe_with(plan->evidence, WHITTLE_TOPIC_FILL, WHITTLE_PROBE_CLEAN) &&
                 !whittle_facts_of(plan)->emulated;

    if (whittle_plan_checks(plan))
        sanitize(plan, own_family(plan), whittle_debug_side(plan), "", fills ? fill_flag : "");
}

bool whittle_depends_on_addresses(const whittle_evidence *evidence)
{
    WHITTLE_EACH (each, &evidence->probes) {
        const whittle_probe *probe = *each;
        whittle_failure_kind kind = probe->seen.failure.kind;
        if (probe->topic == WHITTLE_TOPIC_SANITIZERS)
            return probe->setup.side == WHITTLE_WORKING && !probe->setup.on_host &&
                   probe->seen.defects.count == 0 &&
                   (kind == WHITTLE_FAILURE_STATUS || kind == WHITTLE_FAILURE_OUTPUT);
    }
    return false;
}

/* The other ways to look, for a failure that the first has not explained. */
static void add_more_sanitizers(whittle_plan *plan)
{
    whittle_side debug = whittle_debug_side(plan);

    if (!whittle_plan_checks(plan) || is_explained(plan))
        return;
    /* gcc folds some overflows away before it instruments them. */
    sanitize(plan, other_family(plan), debug, "", "");
    /* UBSan lets an array at the end of a struct be longer than declared. gcc's loops do not. */
    if (whittle_cure_by(plan->evidence, "-fno-aggressive-loop-optimizations"))
        sanitize(plan, WHITTLE_FAMILY_GCC, debug, ", strict bounds", "-fsanitize=bounds-strict");
    if (debug == WHITTLE_FAILING)
        sanitize(plan, own_family(plan), !debug, ", release build", "");
    else if (whittle_facts_of(plan)->settings_differ)
        sanitize(plan, own_family(plan), !debug, ", release settings", "-O0");
}

/* Needs no run-time library, so it works on any target. */
void whittle_plan_traps(whittle_plan *plan)
{
    bool sanitized = whittle_probe_ran(plan->evidence, WHITTLE_TOPIC_SANITIZERS);
    whittle_probe probe = {
        .name = "UBSan, trapping",
        .topic = WHITTLE_TOPIC_TRAPS,
        .question = WHITTLE_ASK_DEFECTS,
        .setup = whittle_setup_of(plan->arena, whittle_debug_side(plan),
                                  "-w -fsanitize=undefined -fsanitize-undefined-trap-on-error"),
        .costly = sanitized,
    };

    probe.setup.checker = &traps;
    if (whittle_plan_checks(plan) &&
        whittle_family_on(plan, probe.setup.side) != WHITTLE_FAMILY_OTHER &&
        (whittle_facts_of(plan)->emulated || !sanitized))
        whittle_plan_add(plan, &probe);
}

void whittle_plan_races(whittle_plan *plan)
{
    unsigned features = plan->evidence->features;
    whittle_probe probe = {
        .name = "TSan",
        .topic = features & WHITTLE_HAS_OPENMP ? WHITTLE_TOPIC_OPENMP_RACES : WHITTLE_TOPIC_RACES,
        .setup = { .side = whittle_debug_side(plan), .checker = &tsan },
    };

    if (!whittle_plan_checks(plan) || !(features & WHITTLE_HAS_THREADS))
        return;
    whittle_probe *added = add_checker(plan, probe, own_family(plan), "-fsanitize=thread");
    const char *other =
        whittle_host_compiler(plan->arena, other_family(plan),
                              whittle_facts_of(plan)->calls[probe.setup.side].call.program);
    if (other)
        added->fallback = whittle_setup_on_host(plan, added->setup, other);
}

/* MSan takes whatever another library wrote for uninitialised. */
static bool links_other_libraries(const whittle_call *call)
{
    static const char *standard[] = { "m", "c", "pthread", "dl", "rt" };
    const whittle_strings known = { .items = standard, .count = WHITTLE_COUNT(standard) };

    WHITTLE_EACH (argument, &call->arguments)
        if (strcmp(argument->name, "-l") == 0 && !whittle_strings_contain(&known, argument->value))
            return true;
    return whittle_compiler_is_cxx(call->program) || whittle_call_find(call, "-fopenmp");
}

static void add_msan(whittle_plan *plan)
{
    whittle_probe probe = { .name = "MSan",
                            .topic = WHITTLE_TOPIC_INITIALISATION,
                            .setup = { .side = whittle_debug_side(plan), .checker = &msan },
                            .costly = true };

    if (!whittle_plan_checks(plan))
        return;
    const whittle_recipe *recipe = &whittle_facts_of(plan)->recipes[probe.setup.side];
    size_t inputs =
        whittle_call_only(plan->arena, &recipe->call, WHITTLE_ROLE_INPUT).arguments.count;
    if (inputs > recipe->sources || links_other_libraries(&recipe->call))
        probe.obstacle = "the program links libraries that are not instrumented";
    /* It has one kind of report, and would repeat that for every read. So it stops at the first. */
    add_checker(plan, probe, WHITTLE_FAMILY_CLANG, "-fsanitize=memory");
}

/* Whether a flag that cures points elsewhere, so that the verdict will hardly need more checkers.
 */
static bool points_elsewhere(const whittle_plan *plan)
{
    const whittle_evidence *evidence = plan->evidence;

    return !whittle_probe_with(evidence, WHITTLE_TOPIC_FILL, WHITTLE_PROBE_FOUND) &&
           !whittle_probe_with(evidence, WHITTLE_TOPIC_CHECKABLE, WHITTLE_PROBE_CURES) &&
           (whittle_probe_with(evidence, WHITTLE_TOPIC_PROMISE_FLAG, WHITTLE_PROBE_CURES) ||
            whittle_probe_with(evidence, WHITTLE_TOPIC_FLOATING_POINT, WHITTLE_PROBE_CURES));
}

void whittle_plan_more_checkers(whittle_plan *plan)
{
    if (!plan->verdict && !points_elsewhere(plan))
        whittle_plan_remaining_checkers(plan);
}

void whittle_plan_remaining_checkers(whittle_plan *plan)
{
    WHITTLE_EACH (probe, &plan->evidence->probes)
        if ((*probe)->topic == WHITTLE_TOPIC_INITIALISATION)
            return;
    add_more_sanitizers(plan);
    add_msan(plan);
}

/* By far the slowest, so it is kept for programs that look clean, or that MSan cannot guard. */
void whittle_plan_valgrind(whittle_plan *plan)
{
    whittle_probe probe = { .name = "Valgrind",
                            .topic = WHITTLE_TOPIC_INITIALISATION,
                            .setup = { .side = whittle_debug_side(plan), .checker = &valgrind },
                            .costly = true };

    WHITTLE_EACH (each, &plan->evidence->probes)
        if ((*each)->setup.checker == &valgrind)
            return;
    if (!whittle_plan_checks(plan) ||
        (whittle_probe_ran(plan->evidence, WHITTLE_TOPIC_INITIALISATION) &&
         (plan->verdict || is_explained(plan))))
        return;
    if (whittle_release_of(plan->subject)->cpu_limit > VALGRIND_MOST_SECONDS)
        probe.obstacle = "it would take too long";
    else if (!whittle_path_search(plan->arena, "valgrind"))
        probe.obstacle = "it is not installed";
    add_checker(plan, probe, own_family(plan), "")->fallback = NULL;
}

void whittle_plan_last_checkers(whittle_plan *plan)
{
    if (plan->verdict)
        return;
    whittle_plan_remaining_checkers(plan);
    whittle_plan_valgrind(plan);
}
