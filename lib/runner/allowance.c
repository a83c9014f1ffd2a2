/* The figures here are the limits that docs/guarantees.md states. */
#include "runner/allowance.h"

#define MEBIBYTE ((uint64_t)1 << 20)
#define GIBIBYTE ((uint64_t)1 << 30)

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return WHITTLE_MIN(WHITTLE_MAX(value, least), most);
}

whittle_allowance whittle_allowance_new(uint64_t memory, uint64_t disk, unsigned slots)
{

    return (whittle_allowance){
        .floor.of = { [WHITTLE_RESOURCE_MEMORY] = clamp(memory / 2 / slots, GIBIBYTE, 2 * GIBIBYTE),
                      [WHITTLE_RESOURCE_DISK] =
                          clamp(disk / 2 / slots, WHITTLE_LEAST_DISK, GIBIBYTE),
                      [WHITTLE_RESOURCE_OUTPUT] = 32 * MEBIBYTE,
                      [WHITTLE_RESOURCE_PROCESSES] = 256 },
        .ceiling.of = { [WHITTLE_RESOURCE_MEMORY] = memory / 4 * 3,
                        [WHITTLE_RESOURCE_DISK] = disk / 4 * 3,
                        [WHITTLE_RESOURCE_OUTPUT] = 256 * MEBIBYTE,
                        [WHITTLE_RESOURCE_PROCESSES] = 4096 },
    };
}

static bool vouched_for(const whittle_allowance *allowance, const whittle_command *command)
{
    return !allowance->calibrated || command->time_limit == 0;
}

whittle_room whittle_allowance_grant(const whittle_allowance *allowance,
                                     const whittle_command *command)
{
    whittle_room room = allowance->ceiling;
    if (vouched_for(allowance, command))
        return room;
    for (size_t i = 0; i < WHITTLE_RESOURCE_COUNT; i++) {
        uint64_t wanted = WHITTLE_MAX(allowance->floor.of[i], 4 * allowance->needed.of[i]);
        room.of[i] = WHITTLE_MIN(room.of[i], wanted);
    }
    return room;
}

bool whittle_allowance_disk_too_small(const whittle_allowance *allowance,
                                      const whittle_job_reply *reply)
{
    const size_t disk = WHITTLE_RESOURCE_DISK;
    return reply->used.of[disk] >= allowance->ceiling.of[disk] &&
           (!allowance->calibrated || reply->used.of[disk] < 4 * allowance->needed.of[disk]);
}

void whittle_allowance_learn(whittle_allowance *allowance, const whittle_command *command,
                             const whittle_job_reply *reply)
{
    const whittle_outcome *outcome = &reply->outcome;
    bool succeeded = whittle_outcome_succeeded(outcome);
    if (outcome->ending == WHITTLE_OUT_OF_ROOM || !(succeeded || vouched_for(allowance, command)))
        return;
    allowance->calibrated = true;
    for (size_t i = 0; i < WHITTLE_RESOURCE_COUNT; i++)
        allowance->needed.of[i] = WHITTLE_MAX(allowance->needed.of[i], reply->used.of[i]);
}
