/* Notes where a process was when a signal killed it. */
#ifndef WHITTLE_RUNNER_PRELOAD_FAULTS_H
#define WHITTLE_RUNNER_PRELOAD_FAULTS_H

#include "runner/preload/plan.h"

/* `plan` lasts as long as the process. A handler that the program sets later takes over. */
void whittle_faults_catch(const whittle_watch_plan *plan);

/* Notes the fault if the process is about to exit from such a handler. */
void whittle_faults_at_exit(void);

#endif
