/* Flags that make the failure go away. A telling flag withdraws one licence that the language gives
 * the compiler, so its effect points at a cause. The search over single optimisations points at
 * none, and gives a workaround. */
#include "modes/release/inquiry.h"

#include "base/fs.h"
#include "base/shell.h"
#include "toolchain/flags.h"

#include <string.h>

enum {
    GCC = 1,
    CLANG = 2,
    NVCC = 4,
    FAST_MATH = 8,  /* only if the failing side relaxes IEEE arithmetic */
    SWEEPING = 16,  /* only if no narrower flag of its kind cures */
    X87 = 32,       /* only where floating point may be kept in wider registers */
    ROUNDING = 64,  /* only if the outputs differ in their last digits */
    BUILDING = 128, /* only for a build that fails, and the others never */
    GUARDED = 256   /* a rewrite could bring in the fault that it hides */
};

static const struct telling {
    const char *flags;
    whittle_hint hint;
    unsigned traits;
    const char *meaning;
    const char *mention; /* what the source must hold for the flag to mean that; may be NULL */
} tellings[] = {
    { "-fno-strict-aliasing", WHITTLE_HINT_UNCHECKABLE, GCC | CLANG | GUARDED,
      "An object is accessed through a pointer of an incompatible type. Copy it with memcpy, or "
      "access it as unsigned char.",
      "\\*\\s*\\)|\\bvoid\\b[\\s\\w]*\\*|\\bunion\\b|alloc\\s*\\(|_cast\\b|typedef.*\\*" },
    { "-fwrapv", WHITTLE_HINT_CHECKABLE, GCC | CLANG | GUARDED },
    { "-fno-aggressive-loop-optimizations", WHITTLE_HINT_CHECKABLE, GCC | GUARDED },
    { "-fno-delete-null-pointer-checks", WHITTLE_HINT_CHECKABLE, GCC | CLANG | GUARDED },
    { "-Drestrict= -D__restrict= -D__restrict__=", WHITTLE_HINT_UNCHECKABLE, GCC | CLANG,
      "An object that is reached through a restrict pointer is also accessed in another way.",
      "\\*\\s*(const\\s+)?(__)?restrict|define.*restrict" },

    { "-ffp-contract=off", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG,
      "The compiler fuses a*b+c into one operation, which rounds once instead of twice." },
    { "--fmad=false", WHITTLE_HINT_FLOATING_POINT, NVCC,
      "The compiler fuses a*b+c into one operation, which rounds once instead of twice." },
    { "-fno-finite-math-only", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | FAST_MATH,
      "The build lets the compiler assume that no value is NaN or infinite, so it removes tests "
      "such as isnan(). The program does meet such values." },
    { "-fno-associative-math", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | FAST_MATH,
      "The build lets the compiler regroup sums and products, which changes their rounding." },
    { "-fno-reciprocal-math", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | FAST_MATH,
      "The build lets the compiler turn x/y into x*(1/y), which rounds twice." },
    { "-fsigned-zeros", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | FAST_MATH | SWEEPING,
      "The build lets the compiler ignore the sign of zero." },
    { "-fmath-errno", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | FAST_MATH | SWEEPING,
      "The build lets the compiler assume that mathematical functions do not set errno." },
    { "-ftrapping-math", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | FAST_MATH | SWEEPING,
      "The build lets the compiler ignore floating-point exceptions." },
    { "-fno-cx-limited-range", WHITTLE_HINT_FLOATING_POINT, GCC | FAST_MATH | SWEEPING,
      "The build uses complex arithmetic that overflows early.", "(?i)complex" },
    { "-fno-unsafe-math-optimizations", WHITTLE_HINT_FLOATING_POINT,
      GCC | CLANG | FAST_MATH | SWEEPING,
      "The build lets the compiler rewrite arithmetic in ways that change its result." },
    { "-fno-fast-math -fno-unsafe-math-optimizations -ffp-contract=off",
      WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | FAST_MATH | SWEEPING,
      "The build gives up IEEE arithmetic, in more than one way or by flushing subnormal numbers "
      "to zero." },
    { "--ftz=false --prec-div=true --prec-sqrt=true --fmad=false", WHITTLE_HINT_FLOATING_POINT,
      NVCC | SWEEPING, "The build uses approximate arithmetic." },
    { "-fexcess-precision=standard", WHITTLE_HINT_FLOATING_POINT, GCC | X87 | SWEEPING,
      "The x87 keeps values at a higher precision for as long as they stay in registers." },
    { "-ffloat-store", WHITTLE_HINT_FLOATING_POINT, GCC | X87 | SWEEPING,
      "The x87 keeps values at a higher precision for as long as they stay in registers." },
    { "-frounding-math", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | SWEEPING,
      "The program changes the rounding mode, and the compiler assumes that it does not.",
      "\\bfesetround\\b" },
    { "-fno-builtin", WHITTLE_HINT_FLOATING_POINT, GCC | CLANG | ROUNDING | SWEEPING,
      "The compiler computes mathematical functions itself, and rounds differently from the "
      "library.",
      "\\b(float|double)\\b" },

    { "-Wno-error", WHITTLE_HINT_CONFIGURATION, GCC | CLANG | BUILDING,
      "The build turns warnings into errors, and only this one draws the warning." },
    { "-fgnu89-inline", WHITTLE_HINT_UNCHECKABLE, GCC | CLANG | BUILDING,
      "An inline function has no external definition, so it links only where it is inlined. Make "
      "it static inline.",
      "\\binline\\b" },
};

static unsigned compiler_trait(const whittle_compiler *compiler)
{
    if (whittle_starts_with(whittle_path_base(compiler->program), "nvcc"))
        return NVCC;
    if (compiler->family == WHITTLE_FAMILY_GCC)
        return GCC;
    return compiler->family == WHITTLE_FAMILY_CLANG ? CLANG : 0;
}

static bool has_any(const whittle_recipe *recipe, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (whittle_recipe_option(recipe, prefixes[i]))
            return true;
    return false;
}

static unsigned situation(const whittle_inquiry *inquiry)
{
    static const char *const fast[] = { "-ffast-math",        "-Ofast",
                                        "-funsafe-math",      "-ffinite-math",
                                        "-fassociative-math", "-freciprocal-math",
                                        "-fno-signed-zeros",  "-fno-math-errno",
                                        "-fno-trapping-math", "-fcx-limited",
                                        "-ffp-model=fast",    "-fno-honor-" };
    static const char *const narrow[] = { "-m32", "-mfpmath=387" };
    const whittle_session *session = inquiry->session;
    const whittle_recipe *recipe = &inquiry->recipes[inquiry->pair->failing];
    const char *target = inquiry->compilers[inquiry->pair->failing].target;
    whittle_leeway rounding = inquiry->pair->leeway;
    unsigned traits = 0;

    if (has_any(recipe, fast, WHITTLE_COUNT(fast)))
        traits |= FAST_MATH;
    if (has_any(recipe, narrow, WHITTLE_COUNT(narrow)) ||
        (target && target[0] == 'i' && strstr(target, "86-")))
        traits |= X87;

    rounding.tolerance = 1e-6;
    if (inquiry->pair->failure.kind == WHITTLE_FAILURE_OUTPUT &&
        !whittle_outputs_differ(inquiry->arena, &rounding, session->expected.out,
                                session->again.out, session->actual.out, NULL))
        traits |= ROUNDING;
    return traits;
}

static bool is_mentioned(const whittle_inquiry *inquiry, const struct telling *telling)
{
    return !telling->mention ||
           whittle_sources_mention(inquiry->arena, inquiry->session->files, telling->mention);
}

static bool applies(const whittle_inquiry *inquiry, const struct telling *telling, unsigned traits)
{
    bool building = inquiry->pair->failure.kind == WHITTLE_FAILURE_BUILD_ERROR;

    if (telling->traits & (FAST_MATH | X87 | ROUNDING) & ~traits)
        return false;
    if (building != ((telling->traits & BUILDING) != 0))
        return false;
    if ((telling->traits & SWEEPING) && whittle_inquiry_hinted(inquiry, telling->hint))
        return false;
    return (telling->traits & GUARDED) || is_mentioned(inquiry, telling);
}

whittle_status whittle_probe_flags(whittle_inquiry *inquiry, whittle_error *error)
{
    const whittle_recipe *recipe = &inquiry->recipes[inquiry->pair->failing];
    const char *level = whittle_recipe_option(recipe, "-O");
    unsigned compiler = compiler_trait(&inquiry->compilers[inquiry->pair->failing]);
    unsigned traits = situation(inquiry);

    if (compiler == 0)
        whittle_inquiry_note(inquiry, "telling flags", WHITTLE_PROBE_NOT_RUN,
                             "this compiler may ignore them in silence");

    for (size_t i = 0; i < WHITTLE_COUNT(tellings); i++) {
        const struct telling *telling = &tellings[i];
        whittle_remedy remedy = { telling->flags, telling->hint, telling->meaning };
        bool cures = false;

        if (!(telling->traits & compiler))
            continue;

        /* -Ofast links the code that flushes subnormals, and only another level takes it back. */
        if (level && strcmp(level, "-Ofast") == 0 && strstr(remedy.flags, "-fno-fast-math"))
            remedy.flags = "-O3 -ffp-contract=off";

        /* Without a cast or a union there is no aliasing fault, whatever the flag does. */
        if ((telling->traits & GUARDED) && !is_mentioned(inquiry, telling))
            remedy = (whittle_remedy){ telling->flags, WHITTLE_HINT_OPTIMISATION };

        if (applies(inquiry, telling, traits))
            WHITTLE_TRY(whittle_inquiry_try_remedy(inquiry, &remedy, &cures, error));
        if (!cures && (telling->traits & GUARDED))
            WHITTLE_PUSH(inquiry->arena, &inquiry->idle_flags, telling->flags);
    }
    return WHITTLE_OK;
}

typedef struct search {
    whittle_inquiry *inquiry;
    whittle_strings call;
} search;

/* The search edits a call, and the user's line is what must be cured: it gets the new words. */
static whittle_status ask(void *context, const whittle_strings *call, whittle_call_result *result,
                          whittle_text *messages, whittle_error *error)
{
    const search *state = context;
    whittle_inquiry *inquiry = state->inquiry;
    whittle_variant variant = { .side = inquiry->pair->failing };
    whittle_lead lead;

    for (size_t i = state->call.count; i < call->count; i++)
        WHITTLE_PUSH(inquiry->arena, &variant.override.add, call->items[i]);
    WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, &lead, error));

    *result = whittle_sight_result(&lead.sight, inquiry->configurations_differ);
    *messages = lead.sight.run.outcome.err;
    return WHITTLE_OK;
}

whittle_status whittle_probe_optimisations(whittle_inquiry *inquiry, whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    whittle_side side = inquiry->pair->failing;
    search state = { inquiry, whittle_recipe_call(arena, &inquiry->recipes[side]) };
    whittle_flag_search flags = { arena, inquiry->pair->runner, &inquiry->compilers[side], ask,
                                  &state };
    whittle_cure cure = { 0 };
    bool cures;

    if (side == WHITTLE_SIDE_RELEASE && !inquiry->pair->unreliable)
        WHITTLE_TRY(whittle_flags_cure(&flags, &state.call, &cure, error));
    WHITTLE_EACH (flag, &cure.flags) {
        whittle_remedy remedy = { *flag, WHITTLE_HINT_OPTIMISATION,
                                  .fragile = strstr(*flag, "-opt-bisect-limit") };
        if (cure.pass)
            remedy.meaning =
                whittle_format(arena, "The failure comes in with the pass %s.", cure.pass);
        if (!whittle_inquiry_remedy(inquiry, *flag))
            WHITTLE_TRY(whittle_inquiry_try_remedy(inquiry, &remedy, &cures, error));
    }
    return WHITTLE_OK;
}

whittle_status whittle_probe_levels(whittle_inquiry *inquiry, whittle_error *error)
{
    const whittle_pair *pair = inquiry->pair;
    const char *own = whittle_recipe_option(&inquiry->recipes[pair->failing], "-O");
    const char *working = whittle_recipe_option(&inquiry->recipes[pair->working], "-O");
    const char *levels[] = { "-O1", working ? working : "-O0" };
    bool cures = compiler_trait(&inquiry->compilers[pair->failing]) == 0;

    for (size_t i = 0; i < WHITTLE_COUNT(levels) && !cures; i++) {
        whittle_remedy remedy = { levels[i], WHITTLE_HINT_OPTIMISATION };
        if (strcmp(levels[i], own ? own : "-O0") != 0)
            WHITTLE_TRY(whittle_inquiry_try_remedy(inquiry, &remedy, &cures, error));
    }
    return WHITTLE_OK;
}
