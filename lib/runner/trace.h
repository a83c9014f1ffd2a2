/* Reads what the processes of a watched command wrote down. preload/plan.h has the format. */
#ifndef WHITTLE_RUNNER_TRACE_H
#define WHITTLE_RUNNER_TRACE_H

#include "runner/runner.h"

/* Adds the execs and faults to `outcome`, pointing into `trace`, and takes the marks out of its
 * output. The command started in `folder`. */
void whittle_trace_read(whittle_arena *arena, whittle_text trace, const char *folder,
                        whittle_outcome *outcome);

#endif
