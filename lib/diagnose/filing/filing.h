/* What the maintainer of a compiler would otherwise ask for: the levels and versions that fail, the
 * guilty pass, a test for the project's suite, and for LLVM the IR. All of it is found on the
 * reduced program, and nothing is published that has not been run. */
#ifndef WHITTLE_DIAGNOSE_FILING_FILING_H
#define WHITTLE_DIAGNOSE_FILING_FILING_H

#include "diagnose/flags/workaround.h"

typedef struct whittle_filing {
    whittle_subject *subject;      /* the result, with its final commands */
    whittle_compiler_call failing; /* the call that fails, or that builds what fails */
    const void *given;             /* the user's own commands, for what is tried on the original */
    bool whole;                    /* `failing` is the whole build */

    /* For wrong code. `run` is a shell line that needs only ./a.out, or NULL. */
    const whittle_call *working;
    const char *run;
    whittle_text printed; /* by the working side */

    /* Set on the way: the only source, or NULL, and its text as a test that checks itself. */
    const whittle_file *source;
    whittle_text checking;
    bool invalid; /* the compiler finds errors in the source */
} whittle_filing;

/* Fills in the finding's levels, versions and range, with one run for each level and version. */
whittle_status whittle_filing_survey(whittle_filing *filing, whittle_finding *finding,
                                     whittle_error *error);

/* The rest, once the finding has its title, scripts and workarounds. Runs nothing unless the source
 * has been reduced and the compiler is at fault. */
whittle_status whittle_filing_complete(whittle_filing *filing, whittle_finding *finding,
                                       whittle_error *error);

#endif
