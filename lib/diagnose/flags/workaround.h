/* Looks for one flag that makes the failure go away, and for the pass that brings it in. */
#ifndef WHITTLE_DIAGNOSE_FLAGS_WORKAROUND_H
#define WHITTLE_DIAGNOSE_FLAGS_WORKAROUND_H

#include "diagnose/probe.h"
#include "toolchain/compiler.h"

/* A side's call, and what its compiler says of itself. Flags reach it only by way of setups. */
typedef struct whittle_compiler_call {
    whittle_call call;
    whittle_compiler compiler;
} whittle_compiler_call;

/* For whittle_probe.search, whose `context` is the failing whittle_compiler_call. Names the probe
 * after the flag that it finds, and has its `meaning` name the pass.
 *
 * gcc: bisects over the -fno-* of all optimisations that are on, in about ten runs. clang: tries
 * its few -fno-* flags, and bisects with -opt-bisect-limit, in about twenty. If no flag cures, it
 * tries the lower -O levels. */
whittle_status whittle_workaround_search(whittle_subject *subject, whittle_probe *probe,
                                         bool *found, whittle_error *error);

/* A flag that cures the result is a workaround only if it cures the original too, with the user's
 * own `commands`. Tries that and adds the probe to the finding, unless that lists it already. */
whittle_status whittle_workaround_verify(const whittle_subject *result, const void *commands,
                                         whittle_probe *probe, whittle_finding *finding,
                                         whittle_error *error);

#endif
