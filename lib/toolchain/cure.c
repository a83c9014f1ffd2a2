/* Looks for one flag that makes the failure go away, and for the pass that brings it in.
 *
 * Switching off the first N optimisations cures for some N and not for N - 1, so a bisection finds
 * one that matters. The same holds for the first N passes that clang runs. */
#include "toolchain/flags.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "runner/command.h"

#include <stdlib.h>
#include <string.h>

typedef struct curing {
    const whittle_flag_search *search;
    const whittle_strings *call;
    whittle_cure *cure;
    whittle_error *error;
    whittle_call_result result; /* of the last question */
    whittle_text messages;
} curing;

static whittle_status ask_with(curing *find, const char *flags)
{
    whittle_strings call = whittle_call_with(find->search->arena, find->call, flags);
    find->messages = (whittle_text){ 0 };
    return find->search->ask(find->search->context, &call, &find->result, &find->messages,
                             find->error);
}

static whittle_status try_alone(curing *find, const char *flag)
{
    WHITTLE_TRY(ask_with(find, flag));
    if (find->result == WHITTLE_CALL_WORKS)
        WHITTLE_PUSH(find->search->arena, &find->cure->flags, flag);
    return WHITTLE_OK;
}

/* These are listed among the optimisations, but change what the program means or how it is
 * called. */
static const char not_passes[] =
    "math|trapping|signed-zeros|rounding|exceptions|short-|pack-struct|unwind|^-fcx-|^-fsingle-|"
    "^-fwrapv|^-ftrapv|^-frtti|threadsafe|^-ffp-|^-fstack-|^-fbit-tests";

/* The -fno- form of each optimisation that the call has switched on. */
static whittle_status gcc_switches(const curing *find, whittle_strings *switches)
{
    whittle_arena *arena = find->search->arena;
    whittle_strings asked = { 0 };
    WHITTLE_EACH (word, find->call)
        if (word == find->call->items || whittle_starts_with(*word, "-O") ||
            whittle_starts_with(*word, "-m") || whittle_call_finds_cc1(find->call, word) ||
            (whittle_starts_with(*word, "-f") && strcmp(*word, "-fsyntax-only") != 0))
            WHITTLE_PUSH(arena, &asked, *word);
    whittle_command command = { .arguments =
                                    whittle_call_with(arena, &asked, "-Q --help=optimizers"),
                                .environment = whittle_tool_environment(arena) };
    whittle_outcome outcome;
    WHITTLE_TRY(
        whittle_run_once(arena, find->search->runner, NULL, NULL, &command, &outcome, find->error));

    const whittle_pattern *enabled = whittle_pattern_of(arena, "^ +(-f[\\w-]+)\\s+\\[enabled\\]");
    const whittle_pattern *excluded = whittle_pattern_of(arena, not_passes);
    for (whittle_match match; whittle_pattern_next(arena, enabled, &outcome.out, &match);)
        if (!whittle_pattern_find(arena, excluded, match.groups[1], NULL))
            WHITTLE_PUSH(arena, switches,
                         whittle_format(arena, "-fno-%.*s", (int)match.groups[1].size - 2,
                                        match.groups[1].bytes + 2));
    return WHITTLE_OK;
}

/* The bisection finds the first switch that cures, so those that say most about the fault come
 * first, and last those that only keep the faulty pass from meeting the code. */
static int bluntness(const char *flag)
{
    static const char *const enablers[] = { "inlin",        "-ipa-",
                                            "guess-branch", "tree-loop-optimize",
                                            "tree-ch",      "strict-" };
    for (size_t i = 0; i < WHITTLE_COUNT(enablers); i++)
        if (strstr(flag, enablers[i]))
            return 2;
    return !strstr(flag, "vectorize");
}

static whittle_status cure_gcc(curing *find)
{
    enum {
        ROUNDS = 3
    };
    whittle_arena *arena = find->search->arena;
    whittle_strings all = { 0 }, switches = { 0 };
    WHITTLE_TRY(gcc_switches(find, &all));
    for (int blunt = 0; blunt <= 2; blunt++)
        WHITTLE_EACH (flag, &all)
            if (bluntness(*flag) == blunt)
                WHITTLE_PUSH(arena, &switches, *flag);

    /* A switch may cure only together with earlier ones. Then it is left out for another round. */
    for (int round = 0; round < ROUNDS && switches.count && !find->cure->flags.count; round++) {
        WHITTLE_TRY(ask_with(find, whittle_shell_join(arena, &switches)));
        if (find->result == WHITTLE_CALL_FAILS)
            break;
        size_t fails = 0, cures = switches.count;
        while (cures - fails > 1) {
            whittle_strings first = { switches.items, (fails + cures) / 2, 0 };
            WHITTLE_TRY(ask_with(find, whittle_shell_join(arena, &first)));
            *(find->result == WHITTLE_CALL_FAILS ? &fails : &cures) = first.count;
        }
        WHITTLE_TRY(try_alone(find, switches.items[fails]));
        memmove((void *)&switches.items[fails], (void *)&switches.items[cures],
                (switches.count - cures) * sizeof *switches.items);
        switches.count--;
    }
    return WHITTLE_OK;
}

static const char *bisect_limit(whittle_arena *arena, long limit)
{
    return whittle_format(arena, "-mllvm -opt-bisect-limit=%ld", limit);
}

/* The number of the last pass that ran, and its name. */
static long last_pass(const curing *find, const char **name)
{
    whittle_arena *arena = find->search->arena;
    const whittle_pattern *running =
        whittle_pattern_of(arena, "^BISECT: running pass \\((\\d+)\\) (.+?) on ");
    whittle_match match, last = { 0 };
    for (whittle_text rest = find->messages; whittle_pattern_next(arena, running, &rest, &match);)
        last = match;
    if (!last.groups[0].size)
        return 0;
    *name = whittle_text_copy(arena, last.groups[2]).bytes;
    return strtol(whittle_text_copy(arena, last.groups[1]).bytes, NULL, 10);
}

static whittle_status bisect_clang(curing *find)
{
    whittle_arena *arena = find->search->arena;
    WHITTLE_TRY(ask_with(find, bisect_limit(arena, 0)));
    if (find->result != WHITTLE_CALL_WORKS)
        return WHITTLE_OK;
    WHITTLE_TRY(ask_with(find, bisect_limit(arena, -1)));
    const char *pass = NULL;
    long works = 0, fails = find->result == WHITTLE_CALL_FAILS ? last_pass(find, &pass) : 0;
    while (fails - works > 1) {
        long middle = (works + fails) / 2;
        WHITTLE_TRY(ask_with(find, bisect_limit(arena, middle)));
        *(find->result == WHITTLE_CALL_WORKS ? &works : &fails) = middle;
        if (fails == middle && last_pass(find, &pass) != middle)
            pass = NULL;
    }
    find->cure->pass = pass;
    return WHITTLE_OK;
}

static whittle_status cure_clang(curing *find)
{
    static const char *const switches[] = {
        "-fno-vectorize",   "-fno-slp-vectorize",          "-fno-unroll-loops",
        "-fno-jump-tables", "-fno-optimize-sibling-calls", "-fno-builtin",
        "-fno-inline",
    };
    whittle_strings all = { (const char **)switches, WHITTLE_COUNT(switches), 0 };
    WHITTLE_TRY(ask_with(find, whittle_shell_join(find->search->arena, &all)));
    bool hopeful = find->result != WHITTLE_CALL_FAILS;
    for (size_t i = 0; hopeful && i < all.count && !find->cure->flags.count; i++)
        WHITTLE_TRY(try_alone(find, switches[i]));
    return bisect_clang(find);
}

whittle_status whittle_flags_cure(const whittle_flag_search *search, const whittle_strings *call,
                                  whittle_cure *out, whittle_error *error)
{
    *out = (whittle_cure){ 0 };
    curing find = { .search = search, .call = call, .cure = out, .error = error };
    if (search->compiler->family == WHITTLE_FAMILY_OTHER)
        return WHITTLE_OK;
    WHITTLE_TRY(search->compiler->family == WHITTLE_FAMILY_GCC ? cure_gcc(&find)
                                                               : cure_clang(&find));

    const char *level = "-O0";
    WHITTLE_EACH (word, call)
        level = whittle_starts_with(*word, "-O") ? *word : level;
    int own = level[2] >= '0' && level[2] <= '3' ? level[2] - '0' : level[2] ? 3 : 1;
    while (own-- > 0 && !out->flags.count)
        WHITTLE_TRY(try_alone(&find, whittle_format(search->arena, "-O%d", own)));
    return WHITTLE_OK;
}
