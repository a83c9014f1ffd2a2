/* How much memory, disk, output and how many processes a command may use.
 *
 * No fixed figure suits both a kernel of ten lines and a file of 50 MB. So a command that the
 * user vouches for, which is the first or one with no time limit, may use most of the machine.
 * Others get a generous floor, or four times the most that a well-behaved command has needed. */
#ifndef WHITTLE_RUNNER_ALLOWANCE_H
#define WHITTLE_RUNNER_ALLOWANCE_H

#include "runner/protocol.h"

typedef struct whittle_allowance {
    whittle_room floor, ceiling, needed;
    bool calibrated;
} whittle_allowance;

/* `memory` and `disk` are the bytes that all the slots have between them. */
whittle_allowance whittle_allowance_new(uint64_t memory, uint64_t disk, unsigned slots);
whittle_room whittle_allowance_grant(const whittle_allowance *allowance,
                                     const whittle_command *command);
void whittle_allowance_learn(whittle_allowance *allowance, const whittle_command *command,
                             const whittle_job_reply *reply);

/* Whether a command ran out of disk through no excess of its own. */
bool whittle_allowance_disk_too_small(const whittle_allowance *allowance,
                                      const whittle_job_reply *reply);

#endif
