/* One diagnosis of the original: the probes write down what they saw, and the verdict weighs it. */
#ifndef WHITTLE_MODES_RELEASE_INQUIRY_H
#define WHITTLE_MODES_RELEASE_INQUIRY_H

#include "modes/release/guards.h"
#include "toolchain/compiler.h"

/* A variant that has been tried. */
typedef struct whittle_lead {
    whittle_variant variant;
    whittle_sight sight;
    bool costly;
} whittle_lead;

typedef WHITTLE_LIST(whittle_lead) whittle_leads;

/* What it suggests if a flag makes the failure go away. */
typedef enum whittle_hint {
    WHITTLE_HINT_FLOATING_POINT,
    WHITTLE_HINT_CHECKABLE,   /* undefined behaviour that a sanitizer would have seen */
    WHITTLE_HINT_UNCHECKABLE, /* undefined behaviour that none can see */
    WHITTLE_HINT_CONFIGURATION,
    WHITTLE_HINT_OPTIMISATION
} whittle_hint;

typedef struct whittle_remedy {
    const char *flags;
    whittle_hint hint;
    const char *meaning; /* a sentence, or NULL */
    whittle_lead lead;
    bool fragile; /* says nothing about a changed program */
} whittle_remedy;

typedef struct whittle_warning {
    const char *option; /* without its -W */
    const char *message, *location;
    bool uncheckable; /* certain undefined behaviour, of a kind that no checker sees */
} whittle_warning;

typedef struct whittle_inquiry {
    whittle_arena *arena;
    const whittle_pair *pair;
    whittle_session *session; /* on the original, with both plain runs made */
    const whittle_defect_reader *reader;
    whittle_finding *finding;

    whittle_recipe recipes[2];     /* by side */
    whittle_compiler compilers[2]; /* by side */
    const char *second;            /* of another family than the failing one, or NULL */
    bool emulated;

    bool configurations_differ;
    whittle_lead converse; /* the working side, made to fail by a setting; unnamed if none does */

    WHITTLE_LIST(whittle_remedy) remedies;
    whittle_strings idle_flags; /* licences for undefined behaviour whose removal cures nothing */
    WHITTLE_LIST(whittle_warning) warnings;
    bool warnings_read;

    whittle_leads checks; /* the checkers that ran */
    bool sanitized, initialisation_checked, races_checked;
    whittle_lead filled; /* fresh memory filled; unnamed if it did not run or a checker covers it */

    whittle_lead references[2]; /* the second compiler on each side; unnamed if it did not run */
    bool blame_unclear;         /* the sides use different compilers, and that alone decides */
} whittle_inquiry;

whittle_status whittle_inquiry_try(whittle_inquiry *inquiry, const whittle_variant *variant,
                                   whittle_lead *out, whittle_error *error);

/* Adds a row to the finding's table of probes. `detail` may be NULL. */
void whittle_inquiry_note(whittle_inquiry *inquiry, const char *name, whittle_probe_result result,
                          const char *detail);

/* Adds a sentence of evidence. */
void whittle_inquiry_say(whittle_inquiry *inquiry, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Tries `remedy->flags` on the failing side and notes the probe. If they cure, adds the remedy. */
whittle_status whittle_inquiry_try_remedy(whittle_inquiry *inquiry, whittle_remedy *remedy,
                                          bool *cures, whittle_error *error);

/* The remedy with these flags, or the first with this hint; or NULL. */
const whittle_remedy *whittle_inquiry_remedy(const whittle_inquiry *inquiry, const char *flags);
const whittle_remedy *whittle_inquiry_hinted(const whittle_inquiry *inquiry, whittle_hint hint);

/* Whether a source file matches the pattern. */
bool whittle_sources_mention(whittle_arena *arena, const whittle_fileset *files,
                             const char *pattern);
bool whittle_sources_use_threads(whittle_arena *arena, const whittle_fileset *files);

/* This machine's own compiler of a family, for the same language as `like`; or NULL. */
const char *whittle_host_compiler(whittle_arena *arena, whittle_family family, const char *like);

/* The variant as built by a compiler for this machine, with the target's kind of char. */
whittle_variant whittle_variant_on_host(const whittle_inquiry *inquiry, whittle_variant variant,
                                        const char *compiler);

/* The probes, a file for each group. */
typedef whittle_status whittle_prober(whittle_inquiry *inquiry, whittle_error *error);

whittle_prober whittle_probe_configuration;
whittle_prober whittle_probe_warnings, whittle_probe_casts;
whittle_prober whittle_probe_flags, whittle_probe_optimisations, whittle_probe_levels;
whittle_prober whittle_probe_checkers;
whittle_prober whittle_probe_references;

/* Unless `*reason` is set already, looks for one not to blame the compiler. */
whittle_status whittle_probe_liberties(whittle_inquiry *inquiry, const char **reason,
                                       whittle_error *error);

/* The warnings that the original does not draw, as errors. `blamed` says that the program is at
 * fault: shrinking it may then make that fault plain enough for a warning. */
whittle_status whittle_warnings_strict(whittle_inquiry *inquiry, bool blamed, whittle_override *out,
                                       whittle_error *error);

#endif
