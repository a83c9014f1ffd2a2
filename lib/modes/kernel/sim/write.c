#include "modes/kernel/sim/sim.h"

enum {
    VALUES_PER_LINE = 16
};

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
    if (whittle_launch_has_offset(launch))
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
