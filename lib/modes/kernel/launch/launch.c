#include "modes/kernel/launch/launch.h"

#include <string.h>

whittle_text whittle_kernel_arg_bytes(whittle_arena *arena, const whittle_kernel_arg *argument)
{
    const whittle_cl_type *type = &argument->type;
    size_t size = whittle_kernel_arg_size(argument);
    if (argument->file && argument->data.size >= size)
        return (whittle_text){ argument->data.bytes, size };
    char *bytes = whittle_arena_alloc(arena, argument->count, type->size);
    for (size_t i = 0; i < argument->count * type->count && !argument->blank; i++) {
        /* Oclgrind adds the step again and again in the element's own precision. */
        whittle_value value = argument->values ? argument->values[i] : argument->start;
        if (!argument->values && argument->step != 0 && i > 0)
            value = whittle_cl_load(type, bytes, i - 1) + argument->step;
        whittle_cl_store(type, bytes, i, value);
    }
    return (whittle_text){ bytes, size };
}

bool whittle_parameter_is_memory_object(const whittle_parameter *parameter)
{
    return parameter->space == WHITTLE_SPACE_GLOBAL || parameter->space == WHITTLE_SPACE_CONSTANT ||
           parameter->space == WHITTLE_SPACE_IMAGE;
}

bool whittle_parameter_is_output(const whittle_parameter *parameter)
{
    return !parameter->is_const &&
           (parameter->space == WHITTLE_SPACE_GLOBAL || parameter->space == WHITTLE_SPACE_IMAGE);
}

bool whittle_parameter_is_unmeasured(const whittle_parameter *parameter)
{
    return !parameter->layout.size && parameter->space < WHITTLE_SPACE_IMAGE &&
           strcmp(parameter->type, "void*") != 0;
}

const whittle_entry_point *whittle_entry_point_find(const whittle_entry_points *entries,
                                                    const char *name)
{
    WHITTLE_EACH (entry, entries)
        if (strcmp(entry->name, name) == 0)
            return entry;
    return NULL;
}

whittle_status whittle_entry_point_check(const whittle_entry_point *entry, whittle_error *error)
{
    WHITTLE_EACH (parameter, &entry->parameters)
        if (parameter->space == WHITTLE_SPACE_OTHER)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "the kernel '%s' cannot be run: '%s' is a pipe or a queue, which "
                                "no launch describes",
                                entry->name, parameter->name);
    return WHITTLE_OK;
}

const whittle_parameter *whittle_parameter_find(const whittle_entry_point *entry, const char *name)
{
    for (size_t i = 0; entry && i < entry->parameters.count; i++)
        if (strcmp(entry->parameters.items[i].name, name) == 0)
            return &entry->parameters.items[i];
    return NULL;
}

const whittle_kernel_arg *whittle_launch_find(const whittle_launch *launch, const char *name)
{
    WHITTLE_EACH (argument, &launch->arguments)
        if (strcmp(argument->name, name) == 0)
            return argument;
    return NULL;
}

size_t whittle_launch_items(const whittle_launch *launch)
{
    return launch->global[0] * launch->global[1] * launch->global[2];
}

bool whittle_launch_is_uniform(const whittle_launch *launch)
{
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++)
        if (launch->local[i] && launch->global[i] % launch->local[i])
            return false;
    return true;
}

whittle_launch whittle_launch_copy(whittle_arena *arena, const whittle_launch *launch)
{
    whittle_launch copy = *launch;
    copy.arguments.capacity = copy.arguments.count;
    copy.arguments.items = whittle_arena_copy(arena, copy.arguments.items, copy.arguments.count,
                                              sizeof(whittle_kernel_arg));
    return copy;
}
