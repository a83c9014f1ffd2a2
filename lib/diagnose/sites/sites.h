/* Finds the place of a fault that no checker reports: rewrite the source at every site where it
 * could be, and bisect for the site that matters. A wrong guess at a site is harmless, since the
 * program then does not build or does not change. */
#ifndef WHITTLE_DIAGNOSE_SITES_SITES_H
#define WHITTLE_DIAGNOSE_SITES_SITES_H

#include "diagnose/probe.h"
#include "syntax/snapshot.h"

typedef struct whittle_site {
    uint32_t token;      /* whose line is the location */
    const char *meaning; /* for the probe, or NULL */
    bool fixes;          /* the edits are what the user should do */
    whittle_edits edits;

    /* Optional. The same rewrite without its point, which must leave the program working. */
    whittle_edits control;
} whittle_site;

typedef struct whittle_sites {
    whittle_arena *arena;
    const whittle_snapshot *snapshot;
    const void *context; /* the rewrite's */
    WHITTLE_LIST(whittle_site) list;
} whittle_sites;

typedef struct whittle_rewrite {
    void (*find)(whittle_sites *sites);
    const void *context;
    const whittle_snapshot *snapshot; /* of the subject's files */
    whittle_strings within;           /* the only files whose sites count; empty means all */
} whittle_rewrite;

/* The site is valid until the next is added. */
whittle_site *whittle_sites_add(whittle_sites *sites, uint32_t token);

/* Edits of the site that was added last. Of those that replace one token, the first counts.
 * Insertions before one token all do, in order. */
void whittle_site_replace(whittle_sites *sites, uint32_t first, uint32_t end, const char *text);
void whittle_site_insert(whittle_sites *sites, uint32_t before, const char *text);

/* For whittle_setup.edit, whose `context` is a whittle_sites of those very files. */
whittle_fileset whittle_sites_edit(whittle_arena *arena, const whittle_fileset *files,
                                   const void *context);

/* The edited text of a program of one file. */
static inline whittle_text whittle_sites_text(const whittle_sites *sites)
{
    return whittle_sites_edit(sites->arena, &sites->snapshot->program->files, sites).items[0].text;
}

/* For whittle_probe.search, whose `context` is a whittle_rewrite and whose question is
 * WHITTLE_ASK_CURE or WHITTLE_ASK_TRIGGER. Sets the probe's location, and leaves it with a setup
 * that suits these files alone. */
whittle_status whittle_sites_search(whittle_subject *subject, whittle_probe *probe, bool *found,
                                    whittle_error *error);

/* Such a probe as a guard: it rewrites all sites of whatever files it is given. NULL if that does
 * not build, or if `probe` is of another kind. */
const whittle_probe *whittle_sites_guard(whittle_arena *arena, const whittle_probe *probe);

/* Whether the token lies in one of those files, or there are none. */
bool whittle_token_is_within(const whittle_program *program, uint32_t token,
                             const whittle_strings *files);

/* FILE:LINE */
const char *whittle_token_location(whittle_arena *arena, const whittle_program *program,
                                   uint32_t token);

/* The line of FILE:LINE, or 0 if that is NULL or lies in another file. */
long whittle_location_line_in(const char *location, const char *file);

/* The tokens that start on the line FILE:LINE. None if `location` is NULL. */
whittle_range whittle_tokens_at(const whittle_program *program, const char *location);

#endif
