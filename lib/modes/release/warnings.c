/* What the compiler itself has to say. Most warnings are weak evidence, since they may be about
 * code that never runs. They serve better as guards: a warning that the original does not draw
 * marks a fault that the reduction brought in. */
#include "modes/release/inquiry.h"

#include <string.h>

enum {
    GCC = 1 << WHITTLE_FAMILY_GCC,
    CLANG = 1 << WHITTLE_FAMILY_CLANG,
    UNCHECKABLE = 8, /* see whittle_warning */
    EMERGES = 16     /* a fault that is there may draw it once the program is simple */
};

static const struct {
    const char *option;
    unsigned traits;
} known[] = {
    { "implicit-function-declaration", GCC | CLANG },
    { "implicit-int", GCC | CLANG },
    { "int-conversion", GCC | CLANG },
    { "incompatible-pointer-types", GCC | CLANG },
    { "format", GCC | CLANG },
    { "main", GCC | CLANG },
    { "return-type", GCC | CLANG | UNCHECKABLE },
    { "sequence-point", GCC | UNCHECKABLE },
    { "unsequenced", CLANG | UNCHECKABLE },
    { "clobbered", GCC | UNCHECKABLE | EMERGES },
    { "return-local-addr", GCC | UNCHECKABLE | EMERGES },
    { "return-stack-address", CLANG | UNCHECKABLE | EMERGES },
    { "uninitialized", GCC | CLANG | EMERGES },
    { "maybe-uninitialized", GCC | EMERGES },
    { "sometimes-uninitialized", CLANG | EMERGES },
    { "array-bounds", GCC | CLANG | EMERGES },
    { "aggressive-loop-optimizations", GCC | EMERGES },
    { "strict-aliasing", GCC | EMERGES },
};

/* Some warnings need the optimiser. */
static const whittle_side warned_side = WHITTLE_SIDE_RELEASE;

static bool has(const whittle_inquiry *inquiry, whittle_side side, size_t index)
{
    return known[index].traits & (1U << inquiry->compilers[side].family) & (GCC | CLANG);
}

static bool draws(const whittle_inquiry *inquiry, const char *option)
{
    WHITTLE_EACH (warning, &inquiry->warnings)
        if (strcmp(warning->option, option) == 0)
            return true;
    return false;
}

static whittle_status ask(whittle_inquiry *inquiry, const char *flags, whittle_lead *lead,
                          whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    whittle_variant variant = whittle_variant_of(arena, "warnings", warned_side, flags);

    whittle_variant_add(arena, &variant, "-Wno-error -fdiagnostics-color=never");
    WHITTLE_PUSH(arena, &variant.override.drop, "-w");
    WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, lead, error));

    const whittle_pattern *pattern = whittle_pattern_of(
        arena, "^.*: (?:warning|error): (.*) \\[-W(?:error[=,](?:-W)?)?([-\\w]+)");
    whittle_text streams[] = { lead->sight.run.outcome.err, lead->sight.run.outcome.out };
    whittle_match match;

    for (size_t stream = 0; stream < WHITTLE_COUNT(streams); stream++)
        while (whittle_pattern_next(arena, pattern, &streams[stream], &match))
            for (size_t i = 0; i < WHITTLE_COUNT(known); i++)
                if (whittle_text_is(match.groups[2], known[i].option))
                    WHITTLE_PUSH(arena, &inquiry->warnings,
                                 (whittle_warning){ known[i].option,
                                                    whittle_text_copy(arena, match.groups[1]).bytes,
                                                    whittle_defect_locate(arena, inquiry->reader,
                                                                          match.groups[0],
                                                                          inquiry->session->files),
                                                    known[i].traits & UNCHECKABLE });
    return WHITTLE_OK;
}

whittle_status whittle_probe_warnings(whittle_inquiry *inquiry, whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    whittle_buffer flags = { .arena = arena };
    whittle_lead lead = { .sight.obstacle = "this compiler's warnings are not known" };

    for (size_t i = 0; i < WHITTLE_COUNT(known); i++)
        if (has(inquiry, warned_side, i))
            whittle_buffer_format(&flags, " -W%s", known[i].option);
    if (flags.size > 0)
        WHITTLE_TRY(ask(inquiry, whittle_buffer_view(&flags).bytes, &lead, error));

    inquiry->warnings_read = !lead.sight.obstacle;
    if (inquiry->warnings.count == 0) {
        whittle_inquiry_note(inquiry, "warnings",
                             lead.sight.obstacle ? WHITTLE_PROBE_NOT_RUN : WHITTLE_PROBE_CLEAN,
                             lead.sight.obstacle);
        return WHITTLE_OK;
    }

    const whittle_warning *first = &inquiry->warnings.items[0];
    size_t more = inquiry->warnings.count - 1;
    whittle_inquiry_note(inquiry, "warnings", WHITTLE_PROBE_FOUND,
                         whittle_format(arena, "%s%s%s [-W%s]%s",
                                        first->location ? first->location : "",
                                        first->location ? ": " : "", first->message, first->option,
                                        more ? whittle_format(arena, ", and %zu more", more) : ""));
    return WHITTLE_OK;
}

/* gcc's least precise level names every cast that could break the aliasing rules. */
whittle_status whittle_probe_casts(whittle_inquiry *inquiry, whittle_error *error)
{
    whittle_lead lead;

    if (inquiry->compilers[warned_side].family != WHITTLE_FAMILY_GCC ||
        draws(inquiry, "strict-aliasing"))
        return WHITTLE_OK;
    return ask(inquiry, "-Wstrict-aliasing=1", &lead, error);
}

whittle_status whittle_warnings_strict(whittle_inquiry *inquiry, bool blamed, whittle_override *out,
                                       whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    whittle_variant variant = { .side = inquiry->pair->failing };
    whittle_lead lead;

    /* -Werror=uninitialized brings in its less certain kin. */
    bool unsure =
        draws(inquiry, "maybe-uninitialized") || draws(inquiry, "sometimes-uninitialized");

    for (size_t i = 0; i < WHITTLE_COUNT(known) && inquiry->warnings_read; i++) {
        const char *option = known[i].option;
        if (has(inquiry, variant.side, i) && !draws(inquiry, option) &&
            !(blamed && (known[i].traits & EMERGES)) &&
            !(unsure && strstr(option, "uninitialized")))
            WHITTLE_PUSH(arena, &variant.override.add, whittle_format(arena, "-Werror=%s", option));
    }
    if (variant.override.add.count == 0)
        return WHITTLE_OK;

    WHITTLE_PUSH(arena, &variant.override.drop, "-w");
    WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, &lead, error));
    if (lead.sight.behaviour != WHITTLE_UNBUILT)
        *out = variant.override;
    return WHITTLE_OK;
}
