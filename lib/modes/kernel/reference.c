#include "modes/kernel/reference.h"

#include "modes/kernel/shrink.h"

enum {
    MOST_ITEMS = 1024
};

whittle_status whittle_reference_take(whittle_kernel *kernel, whittle_bench *bench,
                                      const whittle_fileset *files)
{
    whittle_simulator *simulator = &kernel->simulator;
    whittle_simulation *simulation = &kernel->simulation, lenient;
    simulator->options =
        whittle_options_pick(kernel->arena, &kernel->sides.working.options, WHITTLE_OPTION_TEXT);
    simulator->patience = kernel->patience;
    simulator->uninitialised = simulator->uniform_writes = true;
    WHITTLE_TRY(whittle_simulate(bench, simulator, files, simulation));
    if (simulation->run.symptom == WHITTLE_SYMPTOM_REFUSED ||
        simulation->run.symptom == WHITTLE_SYMPTOM_CRASH) {
        simulator->uninitialised = false;
        WHITTLE_TRY(whittle_simulate(bench, simulator, files, simulation));
    }
    if (simulation->finished && (simulation->flaws & 1U << WHITTLE_FLAW_RACE)) {
        simulator->uniform_writes = false;
        WHITTLE_TRY(whittle_simulate(bench, simulator, files, &lenient));
        simulator->uniform_writes = lenient.flaws == simulation->flaws;
        *simulation = lenient;
    }
    return WHITTLE_OK;
}

/* Takes `smaller` if it fails too. With no failure yet, Oclgrind is only to look for faults. */
static whittle_status try_smaller(const whittle_kernel *kernel, whittle_bench *bench,
                                  const whittle_launch *smaller, whittle_showing *shown,
                                  whittle_launch *launch, bool *taken)
{
    whittle_fileset files = whittle_kernel_with_launch(kernel, smaller);
    whittle_showing showing = { .fails = true };
    if (kernel->symptom)
        WHITTLE_TRY(whittle_kernel_show(kernel, bench, &files, &kernel->sides, NULL, &showing));
    *taken = showing.fails;
    if (*taken) {
        *shown = showing;
        *launch = *smaller;
    }
    return WHITTLE_OK;
}

/* The check for races costs by the byte. But buffers that we cut too short must not be taken for
 * the kernel's invalid access. */
static whittle_status cut_buffers(whittle_kernel *kernel, whittle_bench *bench, size_t items,
                                  whittle_showing *shown, whittle_launch *launch)
{
    whittle_launch scaled = *launch;
    const whittle_entry_point *entry =
        whittle_entry_point_find(&kernel->shown.working.entries, launch->kernel);
    if (!kernel->simulator.path || !whittle_launch_scale(kernel->arena, &scaled, items, entry))
        return WHITTLE_OK;
    whittle_fileset files = whittle_kernel_with_launch(kernel, &scaled);
    WHITTLE_TRY(whittle_reference_take(kernel, bench, &files));
    bool taken =
        kernel->simulation.finished && !(kernel->simulation.flaws & 1U << WHITTLE_FLAW_ACCESS);
    return taken ? try_smaller(kernel, bench, &scaled, shown, launch, &taken) : WHITTLE_OK;
}

whittle_status whittle_reference_cut(whittle_kernel *kernel, whittle_bench *bench,
                                     whittle_showing *shown, whittle_launch *launch)
{
    size_t items = whittle_launch_items(launch);
    whittle_launch smaller = *launch;
    while (whittle_launch_items(&smaller) > MOST_ITEMS && whittle_launch_halve(&smaller))
        continue;
    if (whittle_launch_items(&smaller) == items)
        return WHITTLE_OK;

    /* The failure is usually in every work-group. If not, halving finds how many it needs. */
    bool taken;
    WHITTLE_TRY(try_smaller(kernel, bench, &smaller, shown, launch, &taken));
    smaller = *launch;
    for (bool halving = !taken; halving && whittle_launch_halve(&smaller);)
        WHITTLE_TRY(try_smaller(kernel, bench, &smaller, shown, launch, &halving));
    return cut_buffers(kernel, bench, items, shown, launch);
}
