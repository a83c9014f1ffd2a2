/* Finds the place of a fault that no checker reports: edit the source at every site where it could
 * be, and bisect for the edit that matters. */
#ifndef WHITTLE_DIAGNOSE_SITES_H
#define WHITTLE_DIAGNOSE_SITES_H

#include "diagnose/probe.h"
#include "source/program.h"

typedef struct whittle_site {
    uint32_t token; /* whose line is the location */
    whittle_edits edits;
} whittle_site;

typedef struct whittle_sites {
    const whittle_program *program; /* of the subject's files */
    WHITTLE_LIST(whittle_site) list;
} whittle_sites;

/* A site of one edit. */
void whittle_sites_add(whittle_arena *arena, whittle_sites *sites, uint32_t first, uint32_t end,
                       const char *text);

/* For whittle_probe.search, whose `context` is a whittle_sites and whose question is
 * WHITTLE_ASK_CURE or WHITTLE_ASK_TRIGGER. Sets the probe's location. A wrong guess at the sites is
 * harmless: the edited program does not build or does not change, and there is no probe. */
whittle_status whittle_sites_search(whittle_subject *subject, whittle_probe *probe, bool *found,
                                    whittle_error *error);

/* FILE:LINE */
const char *whittle_token_location(whittle_arena *arena, const whittle_program *program,
                                   uint32_t token);

#endif
