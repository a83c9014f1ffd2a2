/* The guesses suit most kernels that index by work-item. Every integer argument is the number of
 * work-items in a row, since it is usually a count, a width or a stride. Buffers have room for its
 * square. Integers in them are valid indices. Floats are small, and inexact in binary, so that
 * rounding shows. */
#include "modes/kernel/launch/derive.h"

#include "syntax/snapshot.h"

#include <string.h>

enum {
    BUFFER_ITEMS = 1024,
    SMALL_BUFFER_ITEMS = 256, /* for local and constant memory, which are scarce */
    MOST_VALUES = 1 << 16,
    DEEPEST_TYPE = 16
};

/* By the number of dimensions in use. */
static const size_t global_sizes[][WHITTLE_DIMENSIONS] = { { 32, 1, 1 }, { 8, 8, 1 }, { 4, 4, 4 } };
static const size_t local_sizes[][WHITTLE_DIMENSIONS] = { { 16, 1, 1 }, { 4, 4, 1 }, { 2, 2, 2 } };

whittle_status whittle_entry_point_check(const whittle_entry_point *entry, whittle_error *error)
{
    static const char *const opaque[] = { "image1d", "image2d", "image3d", "sampler_t", "queue_t" };
    WHITTLE_EACH (parameter, &entry->parameters)
        for (size_t i = 0; i < WHITTLE_COUNT(opaque); i++)
            if (whittle_starts_with(parameter->type, opaque[i]))
                return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                    "the kernel '%s' cannot be run: '%s' has the type %s, and a "
                                    "launch describes only values, buffers and local memory",
                                    entry->name, parameter->name, parameter->type);
    return WHITTLE_OK;
}

static size_t last_dimension(const whittle_snapshot *snapshot)
{
    size_t last = 0;
    for (uint32_t i = 1; i + 2 < snapshot->program->count; i++) {
        const whittle_token *token = &snapshot->tokens[i];
        if (!whittle_token_is(token, "get_global_id") && !whittle_token_is(token, "get_local_id") &&
            !whittle_token_is(token, "get_group_id"))
            continue;
        if (whittle_token_is(token + 2, "1") || whittle_token_is(token + 2, "2"))
            last = WHITTLE_MAX(last, (size_t)(token[2].at[0] - '0'));
    }
    return last;
}

/* The one element type that a typedef or a record is made of; int if there are several. */
static void find_element(const whittle_snapshot *snapshot, const whittle_entity *type, int depth,
                         const whittle_element **found)
{
    if (!type || !type->definition || depth > DEEPEST_TYPE ||
        (type->kind != WHITTLE_ENTITY_TYPEDEF && type->kind != WHITTLE_ENTITY_TAG))
        return;
    const whittle_node *node =
        type->kind == WHITTLE_ENTITY_TAG ? type->definition : type->definition->parent;
    for (uint32_t i = node->first; i < node->end; i++) {
        size_t lanes;
        whittle_text word = whittle_token_text(&snapshot->tokens[i]);
        const whittle_element *element =
            whittle_element_of(whittle_text_copy(snapshot->arena, word).bytes, &lanes);
        if (element)
            *found = *found && *found != element ? whittle_element_of("int", &lanes) : element;
        else if (snapshot->facts[i].entity != type)
            find_element(snapshot, snapshot->facts[i].entity, depth + 1, found);
    }
}

static const whittle_element *guess_element(const whittle_snapshot *snapshot, const char *type,
                                            size_t size)
{
    const char *name = strrchr(type, ' ') ? strrchr(type, ' ') + 1 : type;
    const whittle_element *element = NULL;
    WHITTLE_EACH (entity, &snapshot->entities)
        if ((*entity)->definition &&
            whittle_token_is(&snapshot->tokens[(*entity)->definition->op], name))
            find_element(snapshot, *entity, 0, &element);
    size_t lanes;
    if (element && size % element->size == 0)
        return element;
    return whittle_element_of(size % 4 == 0 ? "int" : size % 2 == 0 ? "ushort" : "uchar", &lanes);
}

static const char *pointee(whittle_arena *arena, const char *type)
{
    const char *name = whittle_format(arena, "%.*s", (int)strcspn(type, "*"), type);
    return strcmp(name, "void") == 0 ? "int" : whittle_starts_with(name, "half") ? "ushort" : name;
}

bool whittle_launch_for_sizes(whittle_arena *arena, const whittle_entry_point *entry,
                              whittle_text *source, whittle_text *launch)
{
    whittle_buffer longer = { .arena = arena };
    bool needed = false;
    whittle_buffer_text(&longer, *source);
    whittle_buffer_string(&longer, "\n\n__kernel void whittle_measure(__global uint *whittle) {\n");
    for (size_t i = 0, lanes; i < entry->parameters.count; i++) {
        const char *type = pointee(arena, entry->parameters.items[i].type);
        needed |= !whittle_element_of(type, &lanes);
        whittle_buffer_format(&longer, "whittle[%zu] = sizeof(%s);\n", i, type);
    }
    whittle_buffer_string(&longer, "}\n");
    *source = whittle_buffer_view(&longer);
    *launch = whittle_text_of(
        whittle_format(arena, "- whittle_measure 1 1 1 1 1 1 <size=%zu uint fill=0 dump> # whittle",
                       entry->parameters.count * sizeof(uint32_t)));
    return needed;
}

static uint32_t next_random(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

static void fill(whittle_arena *arena, const whittle_parameter *parameter, uint32_t row,
                 uint64_t *seed, whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->element;
    bool is_value = parameter->space == WHITTLE_SPACE_PRIVATE;
    argument->blank = parameter->space == WHITTLE_SPACE_LOCAL;
    argument->dump = parameter->space == WHITTLE_SPACE_GLOBAL && !parameter->is_const;
    argument->start = row;
    if (argument->blank || (is_value && !element->is_float))
        return;

    whittle_value *values = WHITTLE_ARRAY(arena, whittle_value, argument->count);
    for (size_t i = 0; i < argument->count; i++) {
        double fraction = (1 + next_random(seed, 399)) / 100.0;
        if (!element->is_float)
            values[i] = next_random(seed, row);
        else
            values[i] = element->size == 4 ? (float)fraction : fraction;
    }
    argument->values = values;
}

whittle_launch whittle_launch_derive(whittle_arena *arena, const whittle_fileset *files,
                                     const whittle_entry_point *entry, whittle_text sizes)
{
    const whittle_snapshot *snapshot =
        whittle_snapshot_build(arena, whittle_program_new(arena, files, false));
    whittle_launch launch = { .kernel = entry->name };
    size_t shape = last_dimension(snapshot);
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++) {
        size_t required = entry->required_group[i];
        launch.local[i] = required ? required : local_sizes[shape][i];
        launch.global[i] = required ? required * (i == 0 ? 2 : 1) : global_sizes[shape][i];
    }

    uint64_t seed = 1;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const whittle_parameter *parameter = &entry->parameters.items[i];
        const char *type = pointee(arena, parameter->type);
        size_t lanes;
        whittle_kernel_arg argument = { .name = parameter->name,
                                        .element = whittle_element_of(type, &lanes) };
        if (!argument.element) {
            size_t size =
                (size_t)whittle_element_load(whittle_element_of("uint", &lanes), sizes.bytes, i);
            argument.element = guess_element(snapshot, type, size);
            lanes = WHITTLE_MAX(size / argument.element->size, 1);
        }
        size_t items = parameter->space == WHITTLE_SPACE_GLOBAL ? BUFFER_ITEMS : SMALL_BUFFER_ITEMS;
        items = WHITTLE_MAX(WHITTLE_MIN(items, MOST_VALUES / lanes), whittle_launch_items(&launch));
        argument.count = lanes * (parameter->space == WHITTLE_SPACE_PRIVATE ? 1 : items);
        size_t row = argument.element->size == 1 ? WHITTLE_MIN(launch.global[0], INT8_MAX)
                                                 : launch.global[0];
        fill(arena, parameter, (uint32_t)row, &seed, &argument);
        WHITTLE_PUSH(arena, &launch.arguments, argument);
    }
    return launch;
}
