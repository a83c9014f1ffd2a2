/* The line at which the failing build gets its signal. */
#include "modes/release/probes/probes.h"

#include "base/shell.h"

#include <inttypes.h>
#include <signal.h>

/* Where the linker puts a program that is not position independent. */
static const uint64_t fixed_base = 0x400000;

static whittle_status trace(whittle_subject *subject, whittle_probe *probe, whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    const whittle_faults *faults = &probe->seen.outcome.faults;
    whittle_outcome lines;

    WHITTLE_TRY(whittle_subject_try(subject, &probe->setup, &probe->seen, error));
    if (probe->seen.comparison != WHITTLE_SAME_FAILURE || faults->count == 0)
        return WHITTLE_OK;

    /* After abort() the address is that of the instruction after the call. */
    const whittle_fault *fault = &faults->items[0];
    uint64_t offset = fault->offset - (fault->signal == SIGABRT);
    whittle_command command = {
        .shell =
            whittle_format(arena, "addr2line -i -e %s %" PRIx64 " %" PRIx64,
                           whittle_shell_quote(arena, fault->module), offset, fixed_base + offset),
        .time_limit = whittle_subject_time_left(subject, whittle_release_of(subject)->time_limit)
    };
    WHITTLE_TRY(whittle_slot_run(subject->slot, arena, &command, &lines, error));
    probe->detail = probe->location = whittle_defect_locate(
        arena, whittle_release_of(subject)->reader, lines.out, subject->files);
    return WHITTLE_OK;
}

static whittle_status search(whittle_subject *subject, whittle_probe *probe, bool *found,
                             whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(subject->arena);
    whittle_subject held = *subject;

    held.slot = whittle_slot_hold(holding, subject->diagnosis->runner);
    whittle_status status = trace(&held, probe, error);
    whittle_arena_free(holding);
    *found = probe->location;
    probe->result = WHITTLE_PROBE_FOUND;
    probe->meaning = whittle_format(subject->arena, "The signal comes at %s.",
                                    probe->location ? probe->location : "");
    return status;
}

void whittle_plan_backtrace(whittle_plan *plan)
{
    whittle_probe probe = { .name = "backtrace",
                            .topic = WHITTLE_TOPIC_PLACE,
                            .setup = whittle_setup_of(plan->arena, WHITTLE_FAILING, "-gdwarf-4 -g"),
                            .search = search };

    probe.setup.locates_faults = true;
    WHITTLE_PUSH(plan->arena, &probe.setup.override.drop, "-s");
    if (plan->evidence->failure.kind == WHITTLE_FAILURE_SIGNAL && !whittle_facts_of(plan)->emulated)
        whittle_plan_add(plan, &probe);
}
