/* The first guess suits most kernels that index by work-item. Every integer argument is the number
 * of work-items in a row, since it is usually a count, a width or a stride. Buffers have room for
 * its square. Integers in them are valid indices. Floats are small, and inexact in binary, so that
 * rounding shows. The other guesses each give up one of the things that a kernel may not allow. */
#include "modes/kernel/launch/derive.h"

#include "modes/kernel/launch/data.h"

#include <string.h>

enum {
    BUFFER_ITEMS = 1024,
    SMALL_BUFFER_ITEMS = 256, /* for local and constant memory, which are scarce */
    MOST_VALUES = 1 << 16,
    IMAGE_SIDE = 8
};

typedef enum filling {
    RANDOM,
    INDICES, /* each integer in a buffer is its own index */
    ONES,    /* as is every integer argument */
    ZEROS
} filling;

static const struct guess {
    const char *name;
    size_t sides[WHITTLE_DIMENSIONS]; /* of a work-group, by the number of dimensions in use */
    size_t groups;                    /* along each */
    filling data;
} guesses[WHITTLE_GUESSES] = {
    { "", { 16, 4, 2 }, 2, RANDOM },
    { "one work-group", { 16, 4, 2 }, 1, RANDOM },
    { "buffers of distinct indices", { 16, 4, 2 }, 2, INDICES },
    { "one work-group of 64", { 64, 8, 4 }, 1, INDICES },
    { "one larger work-group", { 256, 16, 4 }, 1, INDICES },
    { "one small work-group", { 4, 2, 2 }, 1, INDICES },
    { "one work-group, and every value 1", { 16, 4, 2 }, 1, ONES },
    { "one work-group, and every value 0", { 16, 4, 2 }, 1, ZEROS },
};

const char *whittle_guess_name(size_t guess)
{
    return guesses[guess].name;
}

static uint32_t next_random(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

static void fill(whittle_arena *arena, filling data, bool is_value, size_t row, uint64_t *seed,
                 whittle_kernel_arg *argument)
{
    const whittle_cl_type *type = &argument->type;
    bool integers = type->count == 1 && !type->members->element->is_float;
    argument->start = data == ONES;
    if (data >= ONES)
        return;
    if (integers && is_value) {
        argument->start = type->size == 1 ? WHITTLE_MIN(row, INT8_MAX) : row;
        return;
    }

    size_t count = argument->count * type->count;
    whittle_value *values = WHITTLE_ARRAY(arena, whittle_value, count);
    for (size_t i = 0; i < count; i++) {
        const whittle_element *element = whittle_cl_element(type, i);
        size_t bound = element->size == 1 ? WHITTLE_MIN(row, INT8_MAX) : row;
        size_t index = i / type->count % (element->size == 1 ? INT8_MAX : INT16_MAX);
        double fraction = (1 + next_random(seed, 399)) / 100.0;
        if (element->is_float)
            values[i] = element->size == 4 ? (float)fraction : fraction;
        else
            values[i] = is_value          ? bound
                        : data == INDICES ? index
                                          : next_random(seed, (uint32_t)bound);
    }
    argument->values = values;
}

/* It covers the work-items, so that each can write its pixel. */
static void derive_image(const whittle_launch *launch, const char *type,
                         whittle_kernel_arg *argument)
{
    whittle_image *image = &argument->image;
    const char *depth = strstr(type, "_depth");
    size_t size = depth ? (size_t)(depth - type) : WHITTLE_MAX(strlen(type), 2) - strlen("_t");
    image->kind = whittle_cl_term_named(whittle_image_kinds, (whittle_text){ type, size });
    image->kind = image->kind ? image->kind : whittle_image_kinds;
    image->order =
        whittle_cl_term_named(whittle_channel_orders, whittle_text_of(depth ? "depth" : "rgba"));
    image->channel = whittle_cl_term_named(whittle_channel_types, whittle_text_of("float"));
    for (size_t i = 0; i < WHITTLE_DIMENSIONS; i++)
        image->extent[i] = i < image->kind->number ? WHITTLE_MAX(launch->global[i], IMAGE_SIDE) : 1;
    argument->type = whittle_cl_scalar("float");
    argument->count = whittle_image_values(image);
}

static void derive_memory(const whittle_launch *launch, const whittle_parameter *parameter,
                          whittle_kernel_arg *argument)
{
    const whittle_cl_type *layout = &parameter->layout;
    size_t size = layout->size ? layout->size : sizeof(int32_t);

    /* Oclgrind reads a vector of three as four values. */
    bool is_vector = layout->count == 3 && size == 4 * layout->members->element->size &&
                     layout->members[1].element == layout->members->element &&
                     layout->members[2].element == layout->members->element;
    argument->type = is_vector ? whittle_cl_scalar(layout->members->element->name)
                               : whittle_cl_type_for(layout, size);
    size_t lanes = size / argument->type.size;
    size_t items = parameter->space == WHITTLE_SPACE_GLOBAL ? BUFFER_ITEMS : SMALL_BUFFER_ITEMS;
    items = WHITTLE_MIN(items, MOST_VALUES / (lanes * argument->type.count));
    items = WHITTLE_MAX(items, whittle_launch_items(launch));
    argument->count = lanes * (parameter->space == WHITTLE_SPACE_PRIVATE ? 1 : items);
}

whittle_launch whittle_launch_derive(whittle_arena *arena, const whittle_entry_point *entry,
                                     size_t dimensions, size_t guess)
{
    const struct guess *plan = &guesses[guess];
    whittle_launch launch = { .kernel = entry->name };
    for (size_t i = 0; i < WHITTLE_DIMENSIONS; i++) {
        size_t required = entry->required_group[i];
        bool repeats = required ? i == 0 && dimensions : i < dimensions;
        launch.local[i] = required ? required : i < dimensions ? plan->sides[dimensions - 1] : 1;
        launch.global[i] = launch.local[i] * (repeats ? plan->groups : 1);
    }

    uint64_t seed = 1;
    WHITTLE_EACH (parameter, &entry->parameters) {
        whittle_space space = parameter->space;
        whittle_kernel_arg argument = {
            .name = parameter->name,
            .type = whittle_cl_scalar("uchar"),
            .blank = space == WHITTLE_SPACE_LOCAL || space == WHITTLE_SPACE_SAMPLER,
            .dump = whittle_parameter_is_output(parameter),
        };
        if (space == WHITTLE_SPACE_SAMPLER)
            argument.sampler = (whittle_sampler){
                .addressing = whittle_cl_term_named(whittle_addressing_modes,
                                                    whittle_text_of("clamp_to_edge")),
                .filter = whittle_filter_modes,
            };
        else if (space == WHITTLE_SPACE_IMAGE)
            derive_image(&launch, parameter->type, &argument);
        else
            derive_memory(&launch, parameter, &argument);
        if (!argument.blank)
            fill(arena, plan->data, space == WHITTLE_SPACE_PRIVATE,
                 dimensions ? launch.global[0] : plan->sides[0], &seed, &argument);
        WHITTLE_PUSH(arena, &launch.arguments, argument);
    }
    return launch;
}
