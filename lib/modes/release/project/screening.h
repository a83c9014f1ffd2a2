/* Screening makes all the runs of one program in one job for each side. */
#ifndef WHITTLE_MODES_RELEASE_PROJECT_SCREENING_H
#define WHITTLE_MODES_RELEASE_PROJECT_SCREENING_H

#include "modes/release/project/suite.h"

typedef WHITTLE_LIST(whittle_suite_run *) whittle_screening;

/* Those that have the program of `run` and were not screened. */
whittle_screening whittle_screening_of(whittle_arena *arena, const whittle_suite *suite,
                                       const whittle_suite_run *run);

whittle_invocation whittle_screening_invocation(whittle_arena *arena,
                                                const whittle_screening *screening,
                                                whittle_side side, const char *home);

/* Marks the runs by the two outcomes. Those that a job did not get to stay open. */
void whittle_screening_read(whittle_arena *arena, const whittle_screening *screening,
                            const whittle_observation seen[2]);

#endif
