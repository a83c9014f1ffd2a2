/* Each of these lists the sites of one rewrite, for whittle_rewrite.find. None runs anything. What
 * the rewrite's `context` is stands in brackets. */
#ifndef WHITTLE_MODES_RELEASE_REWRITES_H
#define WHITTLE_MODES_RELEASE_REWRITES_H

#include "diagnose/sites.h"
#include "toolchain/compiler.h"

typedef void whittle_site_finder(whittle_sites *sites);

/* assembly.c */
whittle_site_finder whittle_rewrite_constraints; /* gives an asm those that its instructions need */
whittle_site_finder whittle_rewrite_any_asm;     /* gives it all that can do no harm */

/* order.c. The control is the opposite order. */
whittle_site_finder whittle_rewrite_left_first, whittle_rewrite_right_first;
whittle_site_finder whittle_rewrite_constructors_forward, whittle_rewrite_constructors_backward;

/* names.c */
whittle_site_finder whittle_rewrite_twins;      /* renames one of two definitions of a name */
whittle_site_finder whittle_rewrite_reserved;   /* renames a function named as in the C library */
whittle_site_finder whittle_rewrite_asserts;    /* leaves one out */
whittle_site_finder whittle_rewrite_macro;      /* [its name] renames it to whittle_other_macro */
whittle_site_finder whittle_rewrite_plain_char; /* ["signed" or "unsigned"] */

extern const char whittle_other_macro[];

/* arithmetic.c */
whittle_site_finder whittle_rewrite_temporaries; /* stores each intermediate value */
whittle_site_finder whittle_rewrite_ieee;        /* that, and tests for NaN by the bits */
whittle_site_finder whittle_rewrite_functions;   /* [a whittle_family] turns optimisation off */

/* aliasing.c */
whittle_site_finder whittle_rewrite_memcpy, whittle_rewrite_may_alias;

/* promises.c [a whittle_defect] Each withdraws what its declaration promises. */
whittle_site_finder whittle_rewrite_restrict, whittle_rewrite_const, whittle_rewrite_attribute;

/* variables.c */
whittle_site_finder whittle_rewrite_volatile, whittle_rewrite_atomic; /* [a whittle_defect] */
whittle_site_finder whittle_rewrite_shared;      /* volatile, for handlers and shared mappings */
whittle_site_finder whittle_rewrite_false_const; /* drops one that the definition does not have */
whittle_site_finder whittle_rewrite_apart; /* aligns locals, where addresses become integers */
whittle_site_finder whittle_rewrite_initialise;

static inline uint32_t whittle_mark_at(const whittle_sites *sites, uint32_t token)
{
    return whittle_token_mark(&sites->snapshot->tokens[token]);
}

static inline bool whittle_word_at(const whittle_sites *sites, uint32_t token, const char *word)
{
    return whittle_token_is(&sites->snapshot->tokens[token], word);
}

static inline const char *whittle_spelling(const whittle_sites *sites, uint32_t first, uint32_t end)
{
    return whittle_text_copy(sites->arena,
                             whittle_program_text(sites->snapshot->program, first, end))
        .bytes;
}

static inline bool whittle_cxx_at(const whittle_sites *sites, uint32_t token)
{
    return whittle_language_is_cxx(whittle_program_language(sites->snapshot->program, token));
}

#define WHITTLE_EACH_SOURCE_TOKEN(at, sites)                                                       \
    for (const whittle_part *part_ = (sites)->snapshot->program->parts,                            \
                            *end_ = part_ + (sites)->snapshot->program->files.count;               \
         part_ < end_; part_++)                                                                    \
        for (uint32_t(at) = part_->border + 1;                                                     \
             whittle_language_is_source(part_->language) && (at) < part_->end; (at)++)

#endif
