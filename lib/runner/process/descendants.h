/* The descendants of this process. It is a subreaper, so an orphan becomes its child, and no
 * process can leave the family by setsid or by forking twice. */
#ifndef WHITTLE_RUNNER_PROCESS_DESCENDANTS_H
#define WHITTLE_RUNNER_PROCESS_DESCENDANTS_H

#include "base/text.h"

#include <sys/types.h>

typedef WHITTLE_LIST(pid_t) whittle_processes;

whittle_status whittle_descendants_adopt(whittle_error *error);

/* Parents come before their children. The list stops soon after `most`. */
whittle_processes whittle_descendants_list(whittle_arena *arena, size_t most);

/* Sends SIGSTOP or SIGCONT to all. */
void whittle_descendants_pause(whittle_arena *arena, bool paused);

/* Kills and reaps all, except the children in `spared` and their own descendants. */
void whittle_descendants_end(whittle_arena *arena, const whittle_processes *spared);

#endif
