/* Each candidate costs a build by the driver, so sizes jump to where they usually end up (one
 * work-group, one value for each work-item) before they are halved. */
#include "modes/kernel/launch/shrink.h"

#include <string.h>

bool whittle_launch_halve(whittle_launch *launch)
{
    size_t groups = 1;
    int longest = 0;
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++) {
        if (launch->global[i] / launch->local[i] > groups) {
            groups = launch->global[i] / launch->local[i];
            longest = i;
        }
    }
    if (groups > 1)
        launch->global[longest] = groups / 2 * launch->local[longest];
    return groups > 1;
}

static void own_arguments(whittle_arena *arena, whittle_launch *launch)
{
    launch->arguments.capacity = launch->arguments.count;
    launch->arguments.items = whittle_arena_copy(
        arena, launch->arguments.items, launch->arguments.count, sizeof(whittle_kernel_arg));
}

/* Offers a copy of the launch, and returns its argument for the caller to change. */
static whittle_kernel_arg *offer(whittle_arena *arena, const whittle_launch *launch, size_t index,
                                 whittle_launches *out)
{
    whittle_launch copy = *launch;
    own_arguments(arena, &copy);
    WHITTLE_PUSH(arena, out, copy);
    return &copy.arguments.items[index];
}

static bool is_memory(const whittle_entry_point *entry, const whittle_kernel_arg *argument)
{
    const whittle_parameter *parameter = whittle_parameter_find(entry, argument->name);
    return parameter && parameter->space != WHITTLE_SPACE_PRIVATE;
}

bool whittle_launch_scale(whittle_arena *arena, whittle_launch *launch, size_t items,
                          const whittle_entry_point *entry)
{
    bool scaled = false;
    size_t left = whittle_launch_items(launch);
    own_arguments(arena, launch);
    WHITTLE_EACH (argument, &launch->arguments) {
        if (left >= items || !is_memory(entry, argument) || !argument->count ||
            argument->count % items)
            continue;
        argument->count = argument->count / items * left;
        scaled = true;
    }
    return scaled;
}

/* Offers fewer work-items, with the buffers in proportion and with the buffers as they are. */
static void offer_shape(whittle_arena *arena, const whittle_launch *smaller, size_t items,
                        const whittle_entry_point *entry, whittle_launches *out)
{
    whittle_launch scaled = *smaller;
    if (whittle_launch_scale(arena, &scaled, items, entry))
        WHITTLE_PUSH(arena, out, scaled);
    WHITTLE_PUSH(arena, out, *smaller);
}

static void offer_sizes(whittle_arena *arena, const whittle_launch *launch,
                        const whittle_entry_point *entry, whittle_launches *out)
{
    size_t items = whittle_launch_items(launch);
    whittle_launch smaller = *launch;
    memcpy(smaller.global, smaller.local, sizeof smaller.global);
    if (whittle_launch_items(&smaller) < items)
        offer_shape(arena, &smaller, items, entry, out);
    size_t one_group = whittle_launch_items(&smaller);
    smaller = *launch;
    if (whittle_launch_halve(&smaller) && whittle_launch_items(&smaller) > one_group)
        offer_shape(arena, &smaller, items, entry, out);

    for (int i = 0; i < WHITTLE_DIMENSIONS; i++) {
        size_t size = launch->local[i], last = 0;
        const size_t sizes[] = { 1, 2, 4, size / 2 };
        if (size < 2)
            continue;
        size_t groups = launch->global[i] / size;
        for (size_t k = 0; k < WHITTLE_COUNT(sizes); k++) {
            if (sizes[k] >= size || sizes[k] <= last)
                continue;
            smaller = *launch;
            smaller.local[i] = last = sizes[k];
            smaller.global[i] = groups * last;
            offer_shape(arena, &smaller, items, entry, out);
        }
    }
}

static void offer_series(whittle_kernel_arg *argument, whittle_value start, whittle_value step)
{
    argument->values = NULL;
    argument->start = start;
    argument->step = step;
}

static void offer_lengths(whittle_arena *arena, const whittle_launch *launch, size_t index,
                          whittle_launches *out)
{
    const whittle_kernel_arg *argument = &launch->arguments.items[index];
    size_t items = whittle_launch_items(launch), half = argument->count / 2;
    if (half > 1 && items > 1)
        offer(arena, launch, index, out)->count = 1;
    if (items < half)
        offer(arena, launch, index, out)->count = items;
    if (half)
        offer(arena, launch, index, out)->count = half;
}

static void offer_values(whittle_arena *arena, const whittle_launch *launch, size_t index,
                         whittle_launches *out)
{
    const whittle_kernel_arg *argument = &launch->arguments.items[index];
    bool varies = argument->values || argument->step != 0;
    whittle_value first = argument->values ? argument->values[0] : argument->start;
    if (varies || first != 0)
        offer_series(offer(arena, launch, index, out), 0, 0);
    if (varies || (first != 0 && first != 1))
        offer_series(offer(arena, launch, index, out), 1, 0);
    if (varies && first != 0 && first != 1)
        offer_series(offer(arena, launch, index, out), first, 0);
    if (argument->values && argument->count > 4 && argument->count <= INT8_MAX)
        offer_series(offer(arena, launch, index, out), 0, 1);
}

whittle_launches whittle_launch_shrink(whittle_arena *arena, const whittle_launch *launch,
                                       const whittle_entry_point *entry)
{
    whittle_launches launches = { 0 };
    whittle_launch fitted = whittle_launch_fit(arena, launch, entry);
    if (fitted.arguments.count < launch->arguments.count)
        WHITTLE_PUSH(arena, &launches, fitted);
    offer_sizes(arena, launch, entry, &launches);

    size_t dumps = 0;
    WHITTLE_EACH (argument, &fitted.arguments)
        dumps += argument->dump;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const whittle_kernel_arg *argument = &launch->arguments.items[i];
        if (is_memory(entry, argument))
            offer_lengths(arena, launch, i, &launches);
        if (whittle_parameter_find(entry, argument->name) && !argument->blank)
            offer_values(arena, launch, i, &launches);
        if (is_memory(entry, argument) && dumps > 1 && argument->dump)
            offer(arena, launch, i, &launches)->dump = false;
    }
    return launches;
}

whittle_launch whittle_launch_fit(whittle_arena *arena, const whittle_launch *launch,
                                  const whittle_entry_point *entry)
{
    whittle_launch fitted = *launch;
    fitted.arguments = (__typeof__(fitted.arguments)){ 0 };
    WHITTLE_EACH (parameter, &entry->parameters) {
        const whittle_kernel_arg *found = whittle_launch_find(launch, parameter->name);
        if (!found)
            continue;

        /* The reduction may have moved the parameter to another address space. */
        whittle_kernel_arg argument = *found;
        if (parameter->space == WHITTLE_SPACE_LOCAL)
            argument = (whittle_kernel_arg){
                .name = found->name, .element = found->element, .count = found->count, .blank = true
            };
        else if (parameter->space == WHITTLE_SPACE_PRIVATE)
            argument.dump = argument.read_only = argument.write_only = argument.no_init = false;
        if (parameter->space != WHITTLE_SPACE_LOCAL && !argument.null && !argument.no_init)
            argument.blank = false;
        WHITTLE_PUSH(arena, &fitted.arguments, argument);
    }
    return fitted;
}
