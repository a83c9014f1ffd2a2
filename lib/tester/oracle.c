#include "tester/oracle.h"

whittle_status whittle_oracle_ask(whittle_oracle *oracle, bool audit, whittle_runner *runner,
                                  whittle_trial *trial, whittle_error *error)
{
    whittle_arena *holding = runner ? whittle_arena_new(trial->arena) : NULL;

    if (holding)
        trial->slot = whittle_slot_hold(holding, runner);
    trial->answer = audit ? WHITTLE_ANSWER_YES : WHITTLE_ANSWER_UNKNOWN;
    trial->outcome = (whittle_outcome){ .out = { "", 0 }, .err = { "", 0 } };
    whittle_status status = (audit ? oracle->audit : oracle->judge)(oracle, trial, error);
    if (trial->slot && whittle_slot_strayed(trial->slot) && trial->answer == WHITTLE_ANSWER_YES)
        trial->answer = WHITTLE_ANSWER_NO;
    if (holding)
        trial->slot = NULL;
    whittle_arena_free(holding);
    return status;
}
