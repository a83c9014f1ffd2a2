/* The runs of built programs that a makefile or a test suite made. One of them may show the
 * failure alone. */
#ifndef WHITTLE_MODES_RELEASE_PROJECT_SUITE_H
#define WHITTLE_MODES_RELEASE_PROJECT_SUITE_H

#include "modes/release/state.h"

typedef struct whittle_suite_run {
    const whittle_exec *execs[2]; /* by side */
    whittle_invocation sides[2];
    bool lacks_input; /* it read a pipe, and we do not know what came down it */
    bool repeats;     /* without that, it is the same as an earlier one */

    bool screened;
    bool succeeds, agrees; /* as far as screening has shown */
} whittle_suite_run;

typedef WHITTLE_LIST(whittle_suite_run) whittle_suite;

/* The failing side's runs that the working side made too, in order. `first` has a run of each
 * line, and `usual` is the environment that they were given besides our own. */
whittle_suite whittle_suite_of(whittle_arena *arena, const whittle_observation first[2],
                               const whittle_strings *usual);

/* The runs that lacked their input, with what `tapped` shows of it. */
whittle_suite whittle_suite_with_input(whittle_arena *arena, const whittle_suite *suite,
                                       const whittle_execs *tapped);

/* A run for each argument that may name a file that the program writes, and which then prints that
 * file. `line` is the failing side's. */
whittle_suite whittle_suite_with_outputs(whittle_arena *arena, const whittle_suite *suite,
                                         const whittle_input *input,
                                         const whittle_program_run *line);

/* But for the names of the sides' build folders. */
bool whittle_suite_prints_alike(whittle_arena *arena, const whittle_suite_run *run,
                                whittle_text one, whittle_text other);

#endif
