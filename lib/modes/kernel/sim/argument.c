/* One argument: its header is matched with its parameter, and its values are read. */
#include "modes/kernel/sim/reader.h"

#include "modes/kernel/launch/data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Reads a value that ends at `stop`, and moves `*word` past both. */
static bool parse_value(const char **word, char stop, const whittle_element *element, bool hex,
                        whittle_value *value)
{
    char *end;
    const char *start = *word;
    if (element->is_float) {
        *value = element->size == 4 ? strtof(start, &end) : strtod(start, &end);
    } else {
        bool negative = *start == '-';
        whittle_value size = strtoull(start + negative, &end, hex ? 16 : 10);
        *value = negative ? 0 - size : size;
        start += negative;
    }
    *word = end + (*end != '\0');
    return end != start && *end == stop;
}

static whittle_status read_value(whittle_sim_reader *in, const char *word,
                                 const whittle_element *element, const whittle_sim_header *given,
                                 whittle_value *value)
{
    const char *rest = word;
    bool parsed = parse_value(&rest, '\0', element, given->hex, value);
    whittle_value span = ldexpl(1, (int)element->size * 8);

    /* As in C, -1 is the largest value of an unsigned type. */
    if (parsed && !element->is_signed && *value < 0)
        *value += span;
    if (parsed && given->any_sign && !whittle_element_holds(element, *value) && *value < span)
        *value -= span;
    if (!parsed || !whittle_element_holds(element, *value))
        return whittle_sim_refuse(in, "'%.40s' is not a value of type %s", word, element->name);
    return WHITTLE_OK;
}

static whittle_status read_range(whittle_sim_reader *in, const whittle_sim_header *given,
                                 whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->type.members->element;
    const char *rest = given->range;
    whittle_value last;
    if (argument->type.count > 1)
        return whittle_sim_refuse(in,
                                  "a range needs a type such as int or float, and not a struct");
    if (!parse_value(&rest, ':', element, given->hex, &argument->start) ||
        !parse_value(&rest, ':', element, given->hex, &argument->step) ||
        !parse_value(&rest, '\0', element, given->hex, &last) || argument->step == 0 ||
        !whittle_element_holds(element, argument->start) || !whittle_element_holds(element, last))
        return whittle_sim_refuse(
            in, "expected range=FIRST:STEP:LAST of type %s, with a step other than 0",
            element->name);
    whittle_value steps = (last - argument->start) / argument->step;
    whittle_value count = (element->is_float ? roundl(steps) : floorl(steps)) + 1;
    if (count != argument->count)
        return whittle_sim_refuse(in, "the range has %.0Lf values, but the size holds %zu", count,
                                  argument->count);
    return WHITTLE_OK;
}

static whittle_status read_fill(whittle_sim_reader *in, const whittle_sim_header *given,
                                whittle_kernel_arg *argument)
{
    /* The first member comes last, since it is in that type that the value is written again. */
    for (size_t i = argument->type.count; i-- > 0;)
        WHITTLE_TRY(read_value(in, given->fill, whittle_cl_element(&argument->type, i), given,
                               &argument->start));
    return WHITTLE_OK;
}

static whittle_status read_list(whittle_sim_reader *in, const whittle_sim_header *given,
                                whittle_kernel_arg *argument)
{
    WHITTLE_LIST(whittle_value) values = { 0 };
    size_t wanted = argument->count * argument->type.count;
    unsigned line = in->line;
    while (values.count < wanted && whittle_sim_peek(in) && *in->at != '<') {
        whittle_value value;
        WHITTLE_TRY(read_value(in, whittle_sim_word(in),
                               whittle_cl_element(&argument->type, values.count), given, &value));
        WHITTLE_PUSH(in->arena, &values, value);
    }
    if (values.count < wanted) {
        in->line = line;
        return whittle_sim_refuse(in, "'%s' needs %zu values, but has %zu", argument->name, wanted,
                                  values.count);
    }
    argument->values = values.items;
    return WHITTLE_OK;
}

static whittle_status match_parameter(whittle_sim_reader *in, whittle_sim_header *given,
                                      const whittle_parameter *parameter,
                                      whittle_kernel_arg *argument)
{
    const whittle_cl_type *layout = &parameter->layout;
    whittle_space space = parameter->space;
    bool is_buffer = whittle_parameter_is_memory_object(parameter);
    argument->name = parameter->name;
    argument->blank = space == WHITTLE_SPACE_LOCAL;
    if ((space == WHITTLE_SPACE_IMAGE) != (argument->image.kind != NULL) ||
        (space == WHITTLE_SPACE_SAMPLER) != (argument->sampler.addressing != NULL))
        return whittle_sim_refuse(
            in,
            "'%s' has the type %s; an image is given as in <image2d=8x8 "
            "format=rgba:float fill=0>, and a sampler as in <sampler=clamp:nearest>",
            parameter->name, parameter->type);
    if (!is_buffer && (argument->dump || argument->null || argument->no_init || argument->shares ||
                       argument->read_only || argument->write_only))
        return whittle_sim_refuse(
            in, "'%s' is no buffer, so dump, null, noinit, share, ro and wo do not apply",
            parameter->name);
    if (space == WHITTLE_SPACE_PRIVATE && layout->size && given->size != layout->size)
        return whittle_sim_refuse(in, "'%s' has the type %s and needs size=%zu", parameter->name,
                                  parameter->type, layout->size);
    if (argument->type.size)
        return WHITTLE_OK;

    /* As in Oclgrind, a vector of three takes four values. */
    bool built_in = whittle_cl_builtin(in->arena, parameter->type).size;
    whittle_cl_type flat = built_in && layout->count
                               ? whittle_cl_scalar(layout->members->element->name)
                               : whittle_cl_type_flatten(layout);
    given->any_sign = !built_in;
    argument->type = flat.size ? flat : *layout;
    if (!built_in && (argument->blank || argument->null || strcmp(parameter->type, "void*") == 0))
        argument->type = whittle_cl_scalar("uchar");
    else if (argument->file || argument->shares)
        argument->type = whittle_cl_type_for(layout, given->size);
    if (!argument->type.count)
        return whittle_sim_refuse(
            in, "'%s' has the type %s, so the header must give a type such as int or float",
            parameter->name, parameter->type);
    return WHITTLE_OK;
}

whittle_status whittle_sim_read_argument(whittle_sim_reader *in, const whittle_parameter *parameter,
                                         whittle_kernel_arg *argument)
{
    whittle_sim_header given = { 0 };
    if (*in->at != '<')
        return whittle_sim_refuse(in, "expected a header such as <size=4 int>, found '%.40s'",
                                  whittle_sim_word(in));
    WHITTLE_TRY(whittle_sim_read_header(in, &given, argument));
    if (parameter) {
        WHITTLE_TRY(match_parameter(in, &given, parameter, argument));
    } else {
        in->at += strspn(in->at, WHITTLE_SIM_SPACES "#");
        argument->name = whittle_sim_take(in, strcspn(in->at, WHITTLE_SIM_SPACES "\n"));
        if (!argument->type.size)
            return whittle_sim_refuse(in, "the header lacks a type");
    }

    if (given.size % argument->type.size)
        return whittle_sim_refuse(in, "size=%zu is no whole number of %s values", given.size,
                                  whittle_cl_type_write(in->arena, &argument->type));
    if (given.size > WHITTLE_LAUNCH_MAX_BYTES - in->total) {
        whittle_sim_refuse(in, "the arguments take more than the limit of %d MiB",
                           WHITTLE_LAUNCH_MAX_BYTES >> 20);
        return WHITTLE_ERR_LIMIT;
    }
    in->total += given.size;
    argument->count = given.size / argument->type.size;

    argument->blank |= whittle_kernel_arg_lacks_values(argument);
    if (argument->blank || argument->file)
        return WHITTLE_OK;
    if (given.fill)
        return read_fill(in, &given, argument);
    if (given.range)
        return read_range(in, &given, argument);
    argument->blank = !parameter && (!whittle_sim_peek(in) || *in->at == '<');
    return argument->blank ? WHITTLE_OK : read_list(in, &given, argument);
}
