/* A second opinion: a compiler of another family builds both sides. If it gets both right, it
 * confirms which side is wrong. If it goes wrong in the same way, the program invites that. */
#include "modes/release/inquiry.h"

#include <string.h>

/* A cross compiler's libraries usually serve clang too, which keeps the target's own types. */
static whittle_status build_with_second(whittle_inquiry *inquiry, whittle_side side,
                                        whittle_lead *lead, whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    const char *target = inquiry->compilers[side].target;
    const char *name =
        whittle_format(arena, "%s build by %s", whittle_side_name(side), inquiry->second);
    whittle_variant variant = whittle_variant_of(arena, name, side, "-w -ffp-contract=off");
    whittle_variant in_place = variant;

    in_place.override.compiler = inquiry->second;
    lead->sight.obstacle = "it does not build for this target";
    if (inquiry->emulated && target)
        whittle_variant_add(arena, &in_place, whittle_format(arena, "--target=%s", target));
    if (!inquiry->emulated || (target && strstr(inquiry->second, "clang")))
        WHITTLE_TRY(whittle_inquiry_try(inquiry, &in_place, lead, error));
    if (!lead->sight.obstacle)
        return WHITTLE_OK;

    variant = whittle_variant_on_host(inquiry, variant, inquiry->second);
    return whittle_inquiry_try(inquiry, &variant, lead, error);
}

/* Where the sides use different compilers, they may differ on what C leaves to each. */
static whittle_status separate_compilers(whittle_inquiry *inquiry, whittle_error *error)
{
    const whittle_pair *pair = inquiry->pair;
    const whittle_compiler *failing = &inquiry->compilers[pair->failing];
    const char *name = whittle_format(inquiry->arena, "%s build by %s",
                                      whittle_side_name(pair->working), failing->program);
    whittle_variant variant = { name, pair->working, { .compiler = failing->program } };
    whittle_lead lead;

    if (failing->family == inquiry->compilers[pair->working].family &&
        failing->family != WHITTLE_FAMILY_OTHER)
        return WHITTLE_OK;
    if (strcmp(failing->program, inquiry->compilers[pair->working].program) == 0)
        return WHITTLE_OK;

    WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, &lead, error));
    inquiry->blame_unclear = lead.sight.behaviour != WHITTLE_AGREES;
    whittle_inquiry_note(inquiry, name,
                         lead.sight.obstacle      ? WHITTLE_PROBE_NOT_RUN
                         : inquiry->blame_unclear ? WHITTLE_PROBE_DISAGREES
                                                  : WHITTLE_PROBE_AGREES,
                         lead.sight.obstacle);
    return WHITTLE_OK;
}

whittle_status whittle_probe_references(whittle_inquiry *inquiry, whittle_error *error)
{
    if (!inquiry->second) {
        whittle_inquiry_note(inquiry, "a second compiler", WHITTLE_PROBE_NOT_RUN,
                             "none is installed");
        return WHITTLE_OK;
    }

    for (whittle_side side = WHITTLE_SIDE_DEBUG; side <= WHITTLE_SIDE_RELEASE; side++) {
        whittle_lead lead = { 0 };
        WHITTLE_TRY(build_with_second(inquiry, side, &lead, error));

        const char *name = lead.variant.name;
        whittle_failure failure = whittle_failure_of(inquiry->session, &lead.sight.run);
        if (lead.sight.obstacle) {
            whittle_inquiry_note(inquiry, name, WHITTLE_PROBE_NOT_RUN, lead.sight.obstacle);
            continue;
        }
        if (lead.sight.behaviour == WHITTLE_AGREES)
            whittle_inquiry_note(inquiry, name, WHITTLE_PROBE_AGREES,
                                 whittle_format(inquiry->arena, "with the %s build",
                                                whittle_side_name(inquiry->pair->working)));
        else
            whittle_inquiry_note(
                inquiry, name, WHITTLE_PROBE_DISAGREES,
                whittle_format(inquiry->arena, "it %s",
                               whittle_pair_failure_describe(inquiry->arena, &failure)));
        lead.costly = true;
        inquiry->references[side] = lead;
    }
    return separate_compilers(inquiry, error);
}
