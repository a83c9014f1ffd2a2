/* What a subject's files and runs say of its launch. */
#include "modes/kernel/state.h"

whittle_launch whittle_kernel_launch(whittle_arena *arena, const whittle_fileset *files)
{
    const whittle_file *file = whittle_fileset_find(files, WHITTLE_LAUNCH_NAME);
    whittle_launch launch;
    whittle_error ignored;
    if (!file || whittle_launch_read(arena, file->name, file->text, NULL, &launch, &ignored))
        return (whittle_launch){ 0 };
    return launch;
}

whittle_launch whittle_kernel_own_launch(const whittle_kernel *kernel)
{
    return whittle_kernel_launch(kernel->diagnosis.arena, kernel->diagnosis.original.files);
}

whittle_fileset whittle_kernel_with_launch(whittle_arena *arena, const whittle_fileset *files,
                                           const whittle_launch *launch)
{
    return whittle_fileset_with(arena, files, WHITTLE_LAUNCH_NAME,
                                whittle_launch_write(arena, launch));
}

const whittle_entry_point *whittle_kernel_entry(const whittle_launch *launch,
                                                const whittle_observation *seen)
{
    const whittle_entry_points *entries = &whittle_launcher_report_of(seen)->entries;
    return launch->kernel ? whittle_entry_point_find(entries, launch->kernel) : NULL;
}

const whittle_entry_point *whittle_kernel_measured(const whittle_subject *subject,
                                                   const whittle_launch *launch,
                                                   const whittle_observation *seen)
{
    const whittle_entry_point *entry = whittle_kernel_entry(launch, seen);
    if (!entry)
        return NULL;
    const whittle_entry_point *original =
        whittle_entry_point_find(&whittle_kernel_of(subject)->entries, entry->name);
    whittle_entry_point *copy = WHITTLE_NEW(subject->arena, whittle_entry_point);
    copy->name = entry->name;
    WHITTLE_EACH (parameter, &entry->parameters) {
        const whittle_parameter *known = whittle_parameter_find(original, parameter->name);
        bool stands_in = known && whittle_parameter_is_unmeasured(parameter);
        WHITTLE_PUSH(subject->arena, &copy->parameters, *parameter);
        if (stands_in)
            copy->parameters.items[copy->parameters.count - 1].layout = known->layout;
    }
    return copy;
}

bool whittle_kernel_has_two_drivers(const whittle_subject *subject)
{
    whittle_cl_build builds[2];
    for (whittle_side side = 0; side < 2; side++) {
        builds[side] = whittle_cl_builds_of(subject)[side];
        builds[side].device = whittle_launcher_report_of(&subject->sides[side])->device;
    }
    return !whittle_cl_builds_meet(&builds[0], &builds[1]);
}

unsigned whittle_kernel_features(const whittle_subject *subject)
{
    whittle_launch launch = whittle_kernel_launch(subject->arena, subject->files);
    unsigned features =
        whittle_cl_traits_of(subject->arena, subject->files, launch.kernel).features;
    WHITTLE_EACH (argument, &launch.arguments)
        if ((argument->sampler.filter && argument->sampler.filter->rounds) ||
            (argument->dump && argument->image.kind && argument->image.channel->rounds))
            features |= WHITTLE_CL_UNSPECIFIED;
    return launch.kernel && whittle_launch_items(&launch) == 1
               ? features & ~(unsigned)WHITTLE_CL_ORDER
               : features;
}

whittle_mismatch whittle_kernel_compare(const whittle_subject *subject,
                                        const whittle_observation *expected,
                                        const whittle_observation *actual, double tolerance)
{
    whittle_launch launch = whittle_kernel_launch(subject->arena, subject->files);
    return whittle_dumps_compare(subject->arena, &launch,
                                 whittle_kernel_measured(subject, &launch, expected),
                                 &whittle_launcher_report_of(expected)->dumps,
                                 &whittle_launcher_report_of(actual)->dumps, tolerance);
}
