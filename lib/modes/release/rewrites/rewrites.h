/* Each of these lists the sites of one rewrite, for whittle_rewrite.find. None runs anything. What
 * the rewrite's `context` is stands in brackets. */
#ifndef WHITTLE_MODES_RELEASE_REWRITES_H
#define WHITTLE_MODES_RELEASE_REWRITES_H

#include "base/wordlist.h"
#include "diagnose/sites/sites.h"

typedef void whittle_site_finder(whittle_sites *sites);

/* assembly.c */
whittle_site_finder whittle_rewrite_constraints; /* gives an asm those that its instructions need */
whittle_site_finder whittle_rewrite_any_asm;     /* gives it all that can do no harm */

/* order.c. The control is the opposite order. */
whittle_site_finder whittle_rewrite_left_first, whittle_rewrite_right_first;
whittle_site_finder whittle_rewrite_constructors_forward, whittle_rewrite_constructors_backward;

/* names.c */
whittle_site_finder whittle_rewrite_twins;    /* renames one of two definitions of a name */
whittle_site_finder whittle_rewrite_reserved; /* renames a function named as in the C library */

/* dialects.c */
whittle_site_finder whittle_rewrite_asserts;    /* leaves one out */
whittle_site_finder whittle_rewrite_macro;      /* [its name] renames it to whittle_other_macro */
whittle_site_finder whittle_rewrite_plain_char; /* ["signed" or "unsigned"] */
whittle_site_finder whittle_rewrite_openmp;     /* ignores a directive */
whittle_site_finder whittle_rewrite_short_enums, whittle_rewrite_packed_structs,
    whittle_rewrite_plain_bitfields, whittle_rewrite_single_constants;

extern const char whittle_other_macro[];

/* arithmetic.c */
whittle_site_finder whittle_rewrite_temporaries; /* stores each intermediate value */
whittle_site_finder whittle_rewrite_ieee;        /* that, and tests for NaN by the bits */

/* Edits the last site so that the expression's value goes through memory. */
void whittle_site_store(whittle_sites *sites, const whittle_node *expression);
bool whittle_is_arithmetic(const whittle_sites *sites, const whittle_node *node);

/* statements.c */
whittle_site_finder whittle_rewrite_barriers; /* hides from the optimiser what a statement uses */
whittle_site_finder whittle_rewrite_output;   /* prints a constant in place of a result */
whittle_site_finder whittle_rewrite_status;   /* exits with 0 */

/* bodies.c. The BLOCKs of the functions and methods that are not constexpr, in order. */
whittle_nodes whittle_function_bodies(const whittle_sites *sites);

/* Whether a statement expression may stand for this expression, which is no constant. */
bool whittle_is_computed(const whittle_sites *sites, const whittle_node *node,
                         const whittle_node *body);

/* traps.c. Each adds sites that stop the program: once the token is evaluated, or in a function
 * that has the name. False if there are none. */
bool whittle_trap_expression(whittle_sites *sites, uint32_t token);
bool whittle_trap_users(whittle_sites *sites, const char *name);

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

static inline bool whittle_word_at(const whittle_sites *sites, uint32_t token, const char *word)
{
    return whittle_token_is(&sites->snapshot->tokens[token], word);
}

/* `words` has spaces between them. */
static inline bool whittle_one_of_at(const whittle_sites *sites, uint32_t token, const char *words)
{
    return whittle_wordlist_has(words, whittle_token_text(&sites->snapshot->tokens[token]));
}

static inline const char *whittle_spelling(const whittle_sites *sites, uint32_t first, uint32_t end)
{
    return whittle_text_copy(sites->arena,
                             whittle_program_text(sites->snapshot->program, first, end))
        .bytes;
}

static inline bool whittle_is_in_cxx(const whittle_sites *sites, uint32_t token)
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
