/* Each candidate costs a build by the driver, so sizes jump to where they usually end up (one
 * work-group, one value for each work-item) before they are halved. */
#include "modes/kernel/launch/shrink.h"

#include <math.h>
#include <string.h>

bool whittle_launch_halve(whittle_launch *launch)
{
    size_t groups = 1;
    int longest = 0;
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++) {
        size_t along = launch->global[i] / WHITTLE_MAX(launch->local[i], 1);
        if (along > groups) {
            groups = along;
            longest = i;
        }
    }

    /* A last work-group that is smaller stays. */
    size_t size = WHITTLE_MAX(launch->local[longest], 1);
    if (groups > 1)
        launch->global[longest] = groups / 2 * size + launch->global[longest] % size;
    return groups > 1;
}

/* Offers a copy of the launch, and returns its argument for the caller to change. */
static whittle_kernel_arg *offer(whittle_arena *arena, const whittle_launch *launch, size_t index,
                                 whittle_launches *out)
{
    WHITTLE_PUSH(arena, out, whittle_launch_copy(arena, launch));
    return &out->items[out->count - 1].arguments.items[index];
}

static bool is_in(const whittle_entry_point *entry, const whittle_kernel_arg *argument,
                  whittle_space space)
{
    const whittle_parameter *parameter = whittle_parameter_find(entry, argument->name);
    return parameter && parameter->space == space;
}

static bool is_buffer(const whittle_entry_point *entry, const whittle_kernel_arg *argument)
{
    return is_in(entry, argument, WHITTLE_SPACE_GLOBAL) ||
           is_in(entry, argument, WHITTLE_SPACE_CONSTANT);
}

static bool is_memory(const whittle_entry_point *entry, const whittle_kernel_arg *argument)
{
    return is_buffer(entry, argument) || is_in(entry, argument, WHITTLE_SPACE_LOCAL);
}

static bool is_integer(const whittle_entry_point *entry, const whittle_kernel_arg *argument)
{
    return is_in(entry, argument, WHITTLE_SPACE_PRIVATE) && argument->type.count == 1 &&
           argument->count == 1 && !argument->file && !argument->type.members->element->is_float;
}

static whittle_value first_value(const whittle_kernel_arg *argument)
{
    return argument->values ? argument->values[0] : argument->start;
}

static void make_series(whittle_kernel_arg *argument, whittle_value start, whittle_value step)
{
    argument->values = NULL;
    argument->file = argument->shares = NULL;
    argument->data = (whittle_text){ 0 };
    argument->at = 0;
    argument->blank = false;
    argument->start = start;
    argument->step = step;
}

/* A buffer stays long enough for those that lie in it. */
static void cover_parts(whittle_launch *launch)
{
    WHITTLE_EACH (part, &launch->arguments) {
        whittle_kernel_arg *whole =
            part->shares ? (whittle_kernel_arg *)whittle_launch_find(launch, part->shares) : NULL;
        size_t end = part->at + whittle_kernel_arg_size(part);
        if (whole && whittle_kernel_arg_size(whole) < end)
            whole->count = (end + whole->type.size - 1) / whole->type.size;
    }
}

size_t whittle_launch_largest(const whittle_launch *launch, const whittle_entry_point *entry)
{
    size_t largest = 0;
    WHITTLE_EACH (argument, &launch->arguments)
        if (is_buffer(entry, argument) || argument->image.kind)
            largest = WHITTLE_MAX(largest, whittle_kernel_arg_size(argument));
    return largest;
}

bool whittle_launch_scale(whittle_arena *arena, whittle_launch *launch, size_t items,
                          const whittle_entry_point *entry)
{
    bool scaled = false;
    size_t left = whittle_launch_items(launch);
    *launch = whittle_launch_copy(arena, launch);
    WHITTLE_EACH (argument, &launch->arguments) {
        if (left >= items || !is_memory(entry, argument) || !argument->count ||
            argument->count % items)
            continue;
        argument->count = argument->count / items * left;
        scaled = true;
    }
    cover_parts(launch);
    return scaled;
}

static bool halve_image(whittle_kernel_arg *argument)
{
    if (!argument->image.kind || !whittle_image_halve(&argument->image))
        return false;
    argument->count = whittle_image_values(&argument->image);
    return true;
}

bool whittle_launch_truncate(whittle_arena *arena, whittle_launch *launch, size_t size,
                             const whittle_entry_point *entry)
{
    bool truncated = whittle_launch_largest(launch, entry) > size;
    *launch = whittle_launch_copy(arena, launch);
    WHITTLE_EACH (argument, &launch->arguments) {
        if (is_buffer(entry, argument) && whittle_kernel_arg_size(argument) > size)
            argument->count = WHITTLE_MAX(size / argument->type.size, 1);
        while (whittle_kernel_arg_size(argument) > size && halve_image(argument))
            continue;
    }
    cover_parts(launch);
    return truncated;
}

bool whittle_launch_lower(whittle_arena *arena, whittle_launch *launch, size_t most, size_t largest,
                          const whittle_entry_point *entry)
{
    bool lowered = false;
    *launch = whittle_launch_copy(arena, launch);
    WHITTLE_EACH (argument, &launch->arguments) {
        whittle_value value = first_value(argument);
        if (!is_integer(entry, argument) || value <= most || value > largest)
            continue;
        while (value > most)
            value = floorl(value / 2);
        make_series(argument, value, 0);
        lowered = true;
    }
    return lowered;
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
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++)
        smaller.global[i] = WHITTLE_MAX(smaller.local[i], 1);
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
        size_t groups = WHITTLE_MAX(launch->global[i] / size, 1);
        for (size_t k = 0; k < WHITTLE_COUNT(sizes); k++) {
            if (sizes[k] >= size || sizes[k] <= last)
                continue;
            smaller = *launch;
            smaller.local[i] = last = sizes[k];
            smaller.global[i] = groups * last;
            offer_shape(arena, &smaller, items, entry, out);
        }
    }

    smaller = *launch;
    smaller.dimensions = 0;
    memset(smaller.offset, 0, sizeof smaller.offset);
    if (launch->dimensions || whittle_launch_has_offset(launch))
        WHITTLE_PUSH(arena, out, smaller);
}

static void offer_length(whittle_arena *arena, const whittle_launch *launch, size_t index,
                         size_t count, whittle_launches *out)
{
    whittle_kernel_arg *argument = offer(arena, launch, index, out);
    argument->count = count;
    cover_parts(&out->items[out->count - 1]);
    out->count -= argument->count == launch->arguments.items[index].count;
}

static void offer_lengths(whittle_arena *arena, const whittle_launch *launch, size_t index,
                          whittle_launches *out)
{
    const whittle_kernel_arg *argument = &launch->arguments.items[index];
    size_t items = whittle_launch_items(launch), half = argument->count / 2;
    if (half > 1 && items > 1)
        offer_length(arena, launch, index, 1, out);
    if (items < half)
        offer_length(arena, launch, index, items, out);
    if (half)
        offer_length(arena, launch, index, half, out);
}

static void offer_images(whittle_arena *arena, const whittle_launch *launch, size_t index,
                         whittle_launches *out)
{
    whittle_kernel_arg half = launch->arguments.items[index], least = half;
    if (!halve_image(&half))
        return;
    while (halve_image(&least))
        continue;
    *offer(arena, launch, index, out) = least;
    if (half.count > least.count)
        *offer(arena, launch, index, out) = half;
}

/* A list that has to stay may do with whole numbers, or with half of its values. */
static void offer_plainer_lists(whittle_arena *arena, const whittle_launch *launch, size_t index,
                                whittle_launches *out)
{
    const whittle_kernel_arg *argument = &launch->arguments.items[index];
    size_t count = argument->count * argument->type.count, set = 0;
    for (size_t i = 0; i < count; i++)
        set += argument->values[i] != 0;
    for (size_t way = 0; way < 3 && count > 1; way++) {
        whittle_value *values = whittle_arena_copy(arena, argument->values, count, sizeof *values);
        bool changed = false;
        for (size_t i = 0, seen = 0; i < count; i++) {
            if (values[i] == 0 || isnan(values[i]))
                continue;
            bool in_first_half = seen++ < set / 2;
            values[i] = way == 2 ? ceill(values[i]) : in_first_half == way ? 0 : values[i];
            changed |= values[i] != argument->values[i];
        }
        if (changed)
            offer(arena, launch, index, out)->values = values;
    }
}

static void offer_values(whittle_arena *arena, const whittle_launch *launch, size_t index,
                         const whittle_entry_point *entry, whittle_launches *out)
{
    const whittle_kernel_arg *argument = &launch->arguments.items[index];
    bool listed = argument->values || argument->file, scalar = argument->type.count == 1;
    bool varies = listed || argument->step != 0;
    whittle_value first = first_value(argument);
    if (varies || first != 0)
        make_series(offer(arena, launch, index, out), 0, 0);
    if (varies || (first != 0 && first != 1))
        make_series(offer(arena, launch, index, out), 1, 0);
    if (varies && scalar && first != 0 && first != 1)
        make_series(offer(arena, launch, index, out), first, 0);
    if (listed && scalar && argument->count > 4 &&
        whittle_element_holds(argument->type.members->element, argument->count))
        make_series(offer(arena, launch, index, out), 0, 1);
    if (argument->values)
        offer_plainer_lists(arena, launch, index, out);

    /* A count has to fall before the buffers can. */
    size_t items = whittle_launch_items(launch);
    if (is_integer(entry, argument) && items > 1 && first > 2 * items)
        make_series(offer(arena, launch, index, out), items, 0);
    if (is_integer(entry, argument) && first > 3 && first <= INT16_MAX)
        make_series(offer(arena, launch, index, out), floorl(first / 2), 0);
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
        if (!whittle_parameter_find(entry, argument->name))
            continue;
        if (argument->shares)
            make_series(offer(arena, launch, i, &launches), 0, 0);
        if (is_memory(entry, argument))
            offer_lengths(arena, launch, i, &launches);
        offer_images(arena, launch, i, &launches);
        if (!argument->blank)
            offer_values(arena, launch, i, entry, &launches);
        if (dumps > 1 && argument->dump)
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
                .name = found->name, .type = found->type, .count = found->count, .blank = true
            };
        else if (parameter->space == WHITTLE_SPACE_PRIVATE)
            argument.dump = argument.read_only = argument.write_only = argument.no_init = false;
        if (parameter->space != WHITTLE_SPACE_LOCAL)
            argument.blank = whittle_kernel_arg_lacks_values(&argument);
        WHITTLE_PUSH(arena, &fitted.arguments, argument);
    }
    return fitted;
}
