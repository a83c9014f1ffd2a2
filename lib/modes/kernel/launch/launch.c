/* The values of a launch, as bytes for the device and as text. */
#include "modes/kernel/launch/launch.h"

#include <string.h>

enum {
    VALUES_PER_LINE = 16
};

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

static void write_source(whittle_buffer *out, const whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->type.members->element;
    if (argument->shares) {
        whittle_buffer_format(out, argument->at ? " share=%s at=%zu" : " share=%s",
                              argument->shares, argument->at);
    } else if (argument->file) {
        whittle_buffer_format(out, " file=%s", argument->file);
    } else if (!argument->blank && !argument->values) {
        const char *start = whittle_element_show(out->arena, element, argument->start);
        whittle_value last = argument->start + argument->step * (argument->count - 1);
        if (argument->step == 0 || argument->count == 1)
            whittle_buffer_format(out, " fill=%s", start);
        else
            whittle_buffer_format(out, " range=%s:%s:%s", start,
                                  whittle_element_show(out->arena, element, argument->step),
                                  whittle_element_show(out->arena, element, last));
    }
}

static void write_header(whittle_buffer *out, const whittle_kernel_arg *argument)
{
    const whittle_cl_type *type = &argument->type;
    const whittle_image *image = &argument->image;
    const whittle_sampler *sampler = &argument->sampler;
    const char *name = whittle_cl_type_write(out->arena, type);
    if (sampler->addressing) {
        whittle_buffer_format(out, "<sampler=%s:%s%s>", sampler->addressing->word,
                              sampler->filter->word, sampler->normalized ? ":normalized" : "");
        return;
    }
    if (image->kind) {
        whittle_buffer_format(out, "<%s=", image->kind->word);
        for (size_t i = 0; i < image->kind->number; i++)
            whittle_buffer_format(out, i ? "x%zu" : "%zu", image->extent[i]);
        whittle_buffer_format(out, " format=%s:%s", image->order->word, image->channel->word);
    } else {
        whittle_buffer_format(out, argument->null ? "<null" : "<size=%zu",
                              whittle_kernel_arg_size(argument));
        whittle_buffer_format(out, whittle_cl_scalar(name).size ? " %s" : " struct=%s", name);
    }
    write_source(out, argument);
    whittle_buffer_format(out, "%s%s%s%s>", argument->no_init ? " noinit" : "",
                          argument->read_only ? " ro" : "", argument->write_only ? " wo" : "",
                          argument->dump ? " dump" : "");
}

static void write_sizes(whittle_buffer *out, const char *before, const size_t *sizes)
{
    whittle_buffer_format(out, "%s%zu %zu %zu\n", before, sizes[0], sizes[1], sizes[2]);
}

whittle_text whittle_launch_write(whittle_arena *arena, const whittle_launch *launch)
{
    whittle_buffer out = { .arena = arena };
    whittle_buffer_format(&out, "%s\n%s\n", launch->program ? launch->program : "-",
                          launch->kernel);
    write_sizes(&out, "", launch->global);
    if (launch->local[0])
        write_sizes(&out, "", launch->local);
    else
        whittle_buffer_string(&out, "auto\n");
    if (launch->offset[0] || launch->offset[1] || launch->offset[2])
        write_sizes(&out, "offset ", launch->offset);
    if (launch->dimensions)
        whittle_buffer_format(&out, "dimensions %zu\n", launch->dimensions);
    whittle_buffer_string(&out, "\n");

    WHITTLE_EACH (argument, &launch->arguments) {
        const whittle_cl_type *type = &argument->type;
        size_t count = argument->values ? argument->count * type->count : 0;
        size_t per_line = type->count > 1 ? type->count : VALUES_PER_LINE;
        write_header(&out, argument);
        whittle_buffer_format(&out, " # %s\n", argument->name);
        for (size_t i = 0; i < count; i++)
            whittle_buffer_format(
                &out, "%s%c",
                whittle_element_show(arena, whittle_cl_element(type, i), argument->values[i]),
                i + 1 == count || (i + 1) % per_line == 0 ? '\n' : ' ');
    }
    return whittle_buffer_view(&out);
}
