/* Runs the program under every checker at hand.
 *
 * Checkers get unoptimised code where there is a choice: if the optimiser is at fault, its wrong
 * code would draw reports that the source does not deserve. Each checker has a list of ways to
 * run, and the first that works counts. Those that run on every candidate are the cheap ones. */
#include "modes/release/inquiry.h"

#include "base/fs.h"

#include <string.h>

/* gcc's shared libraries disagree about where reports go, so the static ones are tried first. */
static const char sanitizer_flags[] = "-fsanitize=address,undefined,float-cast-overflow "
                                      "-fsanitize-recover=address";
static const char static_runtimes[] = "-static-libasan -static-libubsan";
static const char fill_flag[] = "-ftrivial-auto-var-init=pattern";

enum {
    SANITIZER_SLOWDOWN = 6,
    VALGRIND_SLOWDOWN = 80,
    VALGRIND_MOST_SECONDS = 5 /* of the pair's limit */
};

typedef WHITTLE_LIST(whittle_variant) ways;

static whittle_variant checker(whittle_arena *arena, const char *name, whittle_side side,
                               const char *flags, const char *marker)
{
    whittle_variant variant = whittle_variant_of(arena, name, side, flags);

    /* Valgrind before 3.20 cannot read clang's DWARF 5. Line tables are all that is needed. */
    whittle_variant_add(arena, &variant, "-w -gdwarf-4 -g1");
    WHITTLE_PUSH(arena, &variant.override.drop, "-static");
    WHITTLE_PUSH(arena, &variant.override.drop, "-s");
    variant.marker = marker;
    variant.slowdown = SANITIZER_SLOWDOWN;
    return variant;
}

/* With a family's compiler: in the user's own build if it can be, or else from the recipe. */
static void add_ways(const whittle_inquiry *inquiry, ways *list, whittle_variant variant,
                     whittle_family family)
{
    const whittle_compiler *own = &inquiry->compilers[variant.side];
    const char *host = whittle_host_compiler(inquiry->arena, family, own->program);

    if (!inquiry->emulated && (own->family == family || host)) {
        variant.override.compiler = own->family == family ? NULL : host;
        WHITTLE_PUSH(inquiry->arena, list, variant);
    }
    if (host)
        WHITTLE_PUSH(inquiry->arena, list, whittle_variant_on_host(inquiry, variant, host));
}

static void note(whittle_inquiry *inquiry, const whittle_lead *lead)
{
    const whittle_defect *first = lead->sight.defects.items;

    if (lead->sight.defects.count == 0)
        whittle_inquiry_note(inquiry, lead->variant.name, WHITTLE_PROBE_CLEAN, NULL);
    else if (first->location)
        whittle_inquiry_note(
            inquiry, lead->variant.name, WHITTLE_PROBE_FOUND,
            whittle_format(inquiry->arena, "%s: %s", first->location, first->message));
    else
        whittle_inquiry_note(inquiry, lead->variant.name, WHITTLE_PROBE_FOUND, first->message);
}

/* Sets `*ran` if one way works, and leaves it alone otherwise. */
static whittle_status check(whittle_inquiry *inquiry, const char *name, const ways *list,
                            bool costly, bool *ran, whittle_error *error)
{
    const char *obstacle = "it is not installed";

    WHITTLE_EACH (variant, list) {
        whittle_lead lead;
        WHITTLE_TRY(whittle_inquiry_try(inquiry, variant, &lead, error));
        if (!lead.sight.obstacle) {
            lead.costly = costly;
            note(inquiry, &lead);
            WHITTLE_PUSH(inquiry->arena, &inquiry->checks, lead);
            *ran = true;
            return WHITTLE_OK;
        }
        if (variant == list->items)
            obstacle = lead.sight.obstacle;

        /* Another way to build it will not get the program to its end. */
        if (lead.sight.behaviour == WHITTLE_FAILS && lead.sight.run.marked)
            break;
    }
    whittle_inquiry_note(inquiry, name, WHITTLE_PROBE_NOT_RUN, obstacle);
    return WHITTLE_OK;
}

static whittle_status sanitize(whittle_inquiry *inquiry, whittle_family family, whittle_side side,
                               const char *remark, const char *flags, whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    const char *name = whittle_format(arena, "ASan and UBSan (%s%s)",
                                      family == WHITTLE_FAMILY_GCC ? "gcc" : "clang", remark);
    whittle_variant variant = checker(arena, name, side, sanitizer_flags, "__asan_init");
    ways list = { 0 };

    whittle_variant_add(arena, &variant, flags);

    whittle_variant linked = variant;
    if (family == WHITTLE_FAMILY_GCC)
        whittle_variant_add(arena, &linked, static_runtimes);

    /* Linking the runtimes is most of this build's time, and gold takes a third less. */
    if (whittle_path_search(arena, "ld.gold") &&
        !whittle_recipe_option(&inquiry->recipes[side], "-fuse-ld")) {
        whittle_variant quick = linked;
        whittle_variant_add(arena, &quick, "-fuse-ld=gold");
        add_ways(inquiry, &list, quick, family);
        list.count = WHITTLE_MIN(list.count, 1U);
    }
    if (family == WHITTLE_FAMILY_GCC)
        add_ways(inquiry, &list, linked, family);
    add_ways(inquiry, &list, variant, family);
    return check(inquiry, name, &list, inquiry->sanitized, &inquiry->sanitized, error);
}

/* Needs no run-time library, so it works on any target. */
static whittle_status trap(whittle_inquiry *inquiry, whittle_error *error)
{
    static const char name[] = "UBSan, trapping";
    whittle_variant variant =
        whittle_variant_of(inquiry->arena, name, WHITTLE_SIDE_DEBUG,
                           "-w -fsanitize=undefined -fsanitize-undefined-trap-on-error");
    ways list = { &variant, 1 };
    bool ran;

    variant.slowdown = SANITIZER_SLOWDOWN;
    variant.traps = true;
    return check(inquiry, name, &list, inquiry->sanitized, &ran, error);
}

/* If other garbage in fresh memory gives another result, the program reads that garbage. This sees
 * what MSan misses in calls of the C library, and works on any target. */
static whittle_status fill_memory(whittle_inquiry *inquiry, bool *harmless, whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    whittle_side side = inquiry->pair->working;
    whittle_variant variant = whittle_variant_of(arena, "fresh memory filled", side, fill_flag);
    whittle_lead lead = { .sight.obstacle = "this compiler cannot do it" };

    variant.setting = "MALLOC_PERTURB_=165";
    if (inquiry->compilers[side].family != WHITTLE_FAMILY_OTHER)
        WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, &lead, error));
    if (lead.sight.obstacle) {
        whittle_inquiry_note(inquiry, variant.name, WHITTLE_PROBE_NOT_RUN, lead.sight.obstacle);
        return WHITTLE_OK;
    }

    *harmless = lead.sight.behaviour == WHITTLE_AGREES;
    inquiry->initialisation_checked = true;
    inquiry->filled = lead;
    whittle_inquiry_note(inquiry, variant.name,
                         *harmless ? WHITTLE_PROBE_CLEAN : WHITTLE_PROBE_FOUND,
                         *harmless ? NULL : "the result changes");
    return WHITTLE_OK;
}

/* MSan takes whatever another library wrote for uninitialised. */
static bool links_other_libraries(const whittle_recipe *recipe)
{
    static const char *standard[] = { "-lm", "-lc", "-lpthread", "-ldl", "-lrt" };
    const whittle_strings known = { standard, WHITTLE_COUNT(standard) };

    WHITTLE_EACH (library, &recipe->libraries)
        if (!whittle_strings_contain(&known, *library) && !whittle_starts_with(*library, "-Wl,") &&
            !whittle_starts_with(*library, "-L"))
            return true;
    return strstr(recipe->compiler, "++") || whittle_recipe_option(recipe, "-fopenmp");
}

static bool is_explained(const whittle_inquiry *inquiry)
{
    WHITTLE_EACH (lead, &inquiry->checks)
        if (lead->sight.defects.count > 0)
            return true;
    return inquiry->converse.variant.name;
}

static whittle_status check_memory(whittle_inquiry *inquiry, whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    const whittle_recipe *recipe = &inquiry->recipes[WHITTLE_SIDE_DEBUG];
    ways list = { 0 };
    bool ran = false;

    if (links_other_libraries(recipe)) {
        whittle_inquiry_note(inquiry, "MSan", WHITTLE_PROBE_NOT_RUN,
                             "the program links libraries that are not instrumented");
    } else {
        add_ways(inquiry, &list,
                 checker(arena, "MSan", WHITTLE_SIDE_DEBUG,
                         "-fsanitize=memory -fsanitize-recover=memory", "__msan_init"),
                 WHITTLE_FAMILY_CLANG);
        WHITTLE_TRY(check(inquiry, "MSan", &list, true, &ran, error));
        inquiry->initialisation_checked |= ran;
    }

    /* Valgrind is by far the slowest, and is kept for programs that look clean. */
    if (ran && is_explained(inquiry))
        return WHITTLE_OK;

    if (inquiry->pair->cpu_limit > VALGRIND_MOST_SECONDS) {
        whittle_inquiry_note(inquiry, "Valgrind", WHITTLE_PROBE_NOT_RUN, "it would take too long");
        return WHITTLE_OK;
    }

    whittle_variant variant = checker(arena, "Valgrind", WHITTLE_SIDE_DEBUG, "", NULL);
    const char *host = whittle_host_compiler(arena, WHITTLE_FAMILY_GCC, recipe->compiler);
    variant.launcher =
        "valgrind -q --read-inline-info=no --vgdb=no --log-file=\"$WHITTLE_REPORT.%p\"";
    variant.slowdown = VALGRIND_SLOWDOWN;
    if (inquiry->emulated && host)
        variant = whittle_variant_on_host(inquiry, variant, host);
    list =
        (ways){ &variant, whittle_path_search(arena, "valgrind") && (!inquiry->emulated || host) };
    return check(inquiry, "Valgrind", &list, true, &inquiry->initialisation_checked, error);
}

static whittle_status check_threads(whittle_inquiry *inquiry, whittle_family family,
                                    whittle_error *error)
{
    whittle_variant variant =
        checker(inquiry->arena, "TSan", WHITTLE_SIDE_DEBUG, "-fsanitize=thread", "__tsan_init");
    ways list = { 0 };

    inquiry->races_checked = !whittle_sources_use_threads(inquiry->arena, inquiry->session->files);
    if (inquiry->races_checked)
        return WHITTLE_OK;
    add_ways(inquiry, &list, variant, family);
    add_ways(inquiry, &list, variant,
             family == WHITTLE_FAMILY_GCC ? WHITTLE_FAMILY_CLANG : WHITTLE_FAMILY_GCC);
    return check(inquiry, "TSan", &list, false, &inquiry->races_checked, error);
}

/* The other ways to look, for a failure that the first has not explained. */
static whittle_status look_further(whittle_inquiry *inquiry, whittle_family family,
                                   whittle_error *error)
{
    /* UBSan lets an array at the end of a struct be longer than declared. gcc's loops do not. */
    if (whittle_inquiry_remedy(inquiry, "-fno-aggressive-loop-optimizations"))
        WHITTLE_TRY(sanitize(inquiry, WHITTLE_FAMILY_GCC, WHITTLE_SIDE_DEBUG, ", strict bounds",
                             "-fsanitize=bounds-strict", error));

    if (inquiry->pair->failing == WHITTLE_SIDE_DEBUG)
        return sanitize(inquiry, family, WHITTLE_SIDE_RELEASE, ", release build", "", error);
    if (inquiry->configurations_differ)
        return sanitize(inquiry, family, WHITTLE_SIDE_RELEASE, ", release settings", "-O0", error);
    return WHITTLE_OK;
}

whittle_status whittle_probe_checkers(whittle_inquiry *inquiry, whittle_error *error)
{
    whittle_family own = inquiry->compilers[WHITTLE_SIDE_DEBUG].family;
    whittle_family first = own == WHITTLE_FAMILY_CLANG ? own : WHITTLE_FAMILY_GCC;
    whittle_family second = own == WHITTLE_FAMILY_CLANG ? WHITTLE_FAMILY_GCC : WHITTLE_FAMILY_CLANG;
    bool fills = false;

    /* Filling rides along with the sanitizers, so that one build guards against both. */
    WHITTLE_TRY(fill_memory(inquiry, &fills, error));
    fills = fills && !inquiry->emulated;
    WHITTLE_TRY(sanitize(inquiry, first, WHITTLE_SIDE_DEBUG, "", fills ? fill_flag : "", error));
    if (fills && inquiry->sanitized && inquiry->checks.items[0].sight.behaviour == WHITTLE_AGREES)
        inquiry->filled.variant.name = NULL;
    if (own != WHITTLE_FAMILY_OTHER && (inquiry->emulated || !inquiry->sanitized))
        WHITTLE_TRY(trap(inquiry, error));
    WHITTLE_TRY(check_threads(inquiry, first, error));

    if (!is_explained(inquiry)) {
        /* gcc folds some overflows away before it instruments them. */
        WHITTLE_TRY(sanitize(inquiry, second, WHITTLE_SIDE_DEBUG, "", "", error));
        WHITTLE_TRY(look_further(inquiry, first, error));
    }
    return check_memory(inquiry, error);
}
