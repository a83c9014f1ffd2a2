/* The values of a launch, as numbers, as bytes for the device and as text. */
#include "modes/kernel/launch/launch.h"

#include <stdlib.h>
#include <string.h>

enum {
    VALUES_PER_LINE = 16
};

static const whittle_element elements[] = {
    { "char", 1, true, false },    { "uchar", 1, false, false }, { "short", 2, true, false },
    { "ushort", 2, false, false }, { "int", 4, true, false },    { "uint", 4, false, false },
    { "long", 8, true, false },    { "ulong", 8, false, false }, { "float", 4, true, true },
    { "double", 8, true, true },
};

typedef union cell {
    uint8_t byte;
    uint16_t half;
    uint32_t word;
    uint64_t wide;
    float single;
    double twice;
} cell;

const whittle_element *whittle_element_of(const char *type, size_t *lanes)
{
    for (const whittle_element *each = elements; each < elements + WHITTLE_COUNT(elements);
         each++) {
        if (!whittle_starts_with(type, each->name))
            continue;
        char *rest;
        size_t width = strtoul(type + strlen(each->name), &rest, 10);
        if (*rest && *rest != '*')
            continue;
        *lanes = width == 3 ? 4 : WHITTLE_MAX(width, 1);
        return each;
    }
    return NULL;
}

whittle_value whittle_element_load(const whittle_element *element, const char *bytes, size_t index)
{
    cell value = { 0 };
    memcpy(&value, bytes + index * element->size, element->size);
    if (element->is_float)
        return element->size == 4 ? value.single : value.twice;
    switch (element->size) {
    case 1:
        return element->is_signed ? (int8_t)value.byte : value.byte;
    case 2:
        return element->is_signed ? (int16_t)value.half : value.half;
    case 4:
        return element->is_signed ? (whittle_value)(int32_t)value.word : value.word;
    default:
        return element->is_signed ? (whittle_value)(int64_t)value.wide : value.wide;
    }
}

static void store(const whittle_element *element, char *bytes, size_t index, whittle_value number)
{
    cell value;
    if (element->is_float) {
        value = element->size == 4 ? (cell){ .single = (float)number }
                                   : (cell){ .twice = (double)number };
    } else {
        uint64_t bits = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
        value = element->size == 1   ? (cell){ .byte = (uint8_t)bits }
                : element->size == 2 ? (cell){ .half = (uint16_t)bits }
                : element->size == 4 ? (cell){ .word = (uint32_t)bits }
                                     : (cell){ .wide = bits };
    }
    memcpy(bytes + index * element->size, &value, element->size);
}

const char *whittle_element_show(whittle_arena *arena, const whittle_element *element,
                                 whittle_value value)
{
    if (!element->is_float)
        return whittle_format(arena, "%.0Lf", value);
    for (int digits = 6;; digits++) {
        const char *text = whittle_format(arena, "%.*Lg", digits, value);
        bool exact = element->size == 4 ? strtof(text, NULL) == (float)value
                                        : strtod(text, NULL) == (double)value;
        if (exact || digits == 17)
            return text;
    }
}

whittle_text whittle_kernel_arg_bytes(whittle_arena *arena, const whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->element;
    char *bytes = whittle_arena_alloc(arena, argument->count, element->size);
    for (size_t i = 0; i < argument->count && !argument->blank; i++) {
        /* Oclgrind adds the step again and again in the element's own precision. */
        whittle_value value = argument->values ? argument->values[i] : argument->start;
        if (!argument->values && argument->step != 0 && i > 0)
            value = whittle_element_load(element, bytes, i - 1) + argument->step;
        store(element, bytes, i, value);
    }
    return (whittle_text){ bytes, argument->count * element->size };
}

const whittle_entry_point *whittle_entry_point_find(const whittle_entry_points *entries,
                                                    const char *name)
{
    WHITTLE_EACH (entry, entries)
        if (strcmp(entry->name, name) == 0)
            return entry;
    return NULL;
}

const whittle_parameter *whittle_parameter_find(const whittle_entry_point *entry, const char *name)
{
    WHITTLE_EACH (parameter, &entry->parameters)
        if (strcmp(parameter->name, name) == 0)
            return parameter;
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

static void write_header(whittle_buffer *out, const whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->element;
    if (argument->null) {
        whittle_buffer_format(out, "<null %s>", element->name);
        return;
    }
    whittle_buffer_format(out, "<size=%zu %s", argument->count * element->size, element->name);
    if (!argument->blank && !argument->values) {
        const char *start = whittle_element_show(out->arena, element, argument->start);
        whittle_value last = argument->start + argument->step * (argument->count - 1);
        if (last == argument->start)
            whittle_buffer_format(out, " fill=%s", start);
        else
            whittle_buffer_format(out, " range=%s:%s:%s", start,
                                  whittle_element_show(out->arena, element, argument->step),
                                  whittle_element_show(out->arena, element, last));
    }
    whittle_buffer_format(out, "%s%s%s%s>", argument->no_init ? " noinit" : "",
                          argument->read_only ? " ro" : "", argument->write_only ? " wo" : "",
                          argument->dump ? " dump" : "");
}

whittle_text whittle_launch_write(whittle_arena *arena, const whittle_launch *launch)
{
    whittle_buffer out = { .arena = arena };
    whittle_buffer_format(&out, "%s\n%s\n%zu %zu %zu\n%zu %zu %zu\n\n", launch->program,
                          launch->kernel, launch->global[0], launch->global[1], launch->global[2],
                          launch->local[0], launch->local[1], launch->local[2]);
    WHITTLE_EACH (argument, &launch->arguments) {
        write_header(&out, argument);
        whittle_buffer_format(&out, " # %s\n", argument->name);
        for (size_t i = 0; argument->values && i < argument->count; i++) {
            bool last = i + 1 == argument->count || (i + 1) % VALUES_PER_LINE == 0;
            whittle_buffer_format(
                &out, "%s%c", whittle_element_show(arena, argument->element, argument->values[i]),
                last ? '\n' : ' ');
        }
    }
    return whittle_buffer_view(&out);
}
