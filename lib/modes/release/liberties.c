/* The last probes before the compiler is blamed. C lets it choose where objects lie and what their
 * padding holds. A program that relies on one choice passes every checker, and a second compiler
 * may agree with either side by chance. */
#include "modes/release/inquiry.h"

static void note(whittle_inquiry *inquiry, const whittle_lead *lead, bool found)
{
    const char *obstacle = found ? NULL : lead->sight.obstacle;
    whittle_inquiry_note(inquiry, lead->variant.name,
                         found      ? WHITTLE_PROBE_FOUND
                         : obstacle ? WHITTLE_PROBE_NOT_RUN
                                    : WHITTLE_PROBE_CLEAN,
                         obstacle);
}

/* Sets `*reason` to `meaning` if gcc's flags make the working side fail, or the failing one work.
 */
static whittle_status try_flags(whittle_inquiry *inquiry, whittle_side side, const char *what,
                                const char *flags, const char *meaning, const char **reason,
                                whittle_error *error)
{
    const whittle_pair *pair = inquiry->pair;
    if (*reason || pair->unreliable || inquiry->compilers[side].family != WHITTLE_FAMILY_GCC)
        return WHITTLE_OK;

    const char *name =
        whittle_format(inquiry->arena, "%s build with %s", whittle_side_name(side), what);
    whittle_variant variant = whittle_variant_of(inquiry->arena, name, side, flags);
    whittle_lead lead;
    WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, &lead, error));
    if (!lead.sight.obstacle && (lead.sight.behaviour == WHITTLE_AGREES) != (side == pair->working))
        *reason = meaning;
    note(inquiry, &lead, *reason != NULL);
    return WHITTLE_OK;
}

/* Many programs order unrelated pointers and come to no harm, so this raises no more than a doubt.
 */
static whittle_status check_pointer_pairs(whittle_inquiry *inquiry, const char **reason,
                                          whittle_error *error)
{
    if (*reason || inquiry->emulated)
        return WHITTLE_OK;

    whittle_variant variant =
        whittle_variant_of(inquiry->arena, "pairs of pointers", WHITTLE_SIDE_DEBUG,
                           "-w -fsanitize=address,pointer-compare,pointer-subtract");
    variant.marker = "__asan_init";
    variant.setting = "ASAN_OPTIONS=detect_invalid_pointer_pairs=1:detect_leaks=0:symbolize=0:"
                      "detect_stack_use_after_return=0";
    whittle_lead lead;
    WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, &lead, error));
    if (whittle_text_contains(lead.sight.run.outcome.err, "invalid-pointer-pair"))
        *reason = "The program orders or subtracts pointers to different objects, so its result "
                  "may depend on where they are placed. To see the place, build it with "
                  "-fsanitize=address,pointer-compare,pointer-subtract and run it with "
                  "ASAN_OPTIONS=detect_invalid_pointer_pairs=1.";
    else if (!lead.sight.obstacle && !whittle_run_succeeded(&lead.sight.run))
        lead.sight.obstacle = "the program did not get to its end";
    note(inquiry, &lead, *reason != NULL);
    return WHITTLE_OK;
}

whittle_status whittle_probe_liberties(whittle_inquiry *inquiry, const char **reason,
                                       whittle_error *error)
{
    /* gcc orders variables and merges strings only when it optimises. These flags give both sides
     * one placement, and leave the code alone. */
    for (whittle_side side = WHITTLE_SIDE_DEBUG; side <= WHITTLE_SIDE_RELEASE; side++)
        WHITTLE_TRY(
            try_flags(inquiry, side, "its data placed otherwise",
                      "-fno-merge-constants -fdata-sections -Wl,--sort-section=name",
                      "The result changes with where variables and string literals are placed, "
                      "which C leaves open. Look for a comparison of unrelated addresses.",
                      reason, error));

    const whittle_fileset *files = inquiry->session->files;
    if (whittle_sources_mention(inquiry->arena, files, "memcmp\\s*\\((?!\\s*const\\b)") &&
        whittle_sources_mention(inquiry->arena, files, "\\b(struct|union)\\b"))
        WHITTLE_TRY(try_flags(inquiry, inquiry->pair->failing, "structs copied whole",
                              "-fno-tree-sra",
                              "The program compares objects with memcmp, and works if structs are "
                              "copied whole. It may rely on their padding, which C leaves open.",
                              reason, error));
    return check_pointer_pairs(inquiry, reason, error);
}
