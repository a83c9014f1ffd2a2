#include "modes/kernel/launch/dumps.h"

#include "diagnose/compare.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    SHOWN = 12
};

static bool values_match(const whittle_element *element, whittle_value a, whittle_value b,
                         double tolerance)
{
    if (!element->is_float)
        return a == b;
    whittle_value normal = element->size == 4 ? FLT_MIN : DBL_MIN;
    return whittle_numbers_close((double)a, (double)b, tolerance) ||
           (tolerance > 0 && fabsl(a) < normal && fabsl(b) < normal);
}

static void show(whittle_buffer *out, const whittle_kernel_arg *argument, size_t index,
                 whittle_value value)
{
    whittle_buffer_format(out, "%s[%zu] = %s\n", argument->name, index,
                          whittle_element_show(out->arena, argument->element, value));
}

const whittle_dump *whittle_dump_find(const whittle_dumps *dumps, const char *name)
{
    WHITTLE_EACH (dump, dumps)
        if (strcmp(dump->name, name) == 0)
            return dump;
    return NULL;
}

bool whittle_dump_is_padded(const whittle_entry_point *entry, const char *name)
{
    const whittle_parameter *parameter = entry ? whittle_parameter_find(entry, name) : NULL;
    size_t lanes;
    return parameter && whittle_element_of(parameter->type, &lanes) &&
           whittle_ends_with(parameter->type, "3*");
}

whittle_mismatch whittle_dumps_compare(whittle_arena *arena, const whittle_launch *launch,
                                       const whittle_entry_point *entry,
                                       const whittle_dumps *expected, const whittle_dumps *actual,
                                       double tolerance)
{
    whittle_mismatch mismatch = { 0 };
    whittle_buffer wanted = { .arena = arena }, got = { .arena = arena };
    WHITTLE_EACH (argument, &launch->arguments) {
        const whittle_dump *left = whittle_dump_find(expected, argument->name);
        const whittle_dump *right = whittle_dump_find(actual, argument->name);
        if (!left || !right || whittle_text_equal(left->bytes, right->bytes))
            continue;
        const whittle_element *element = argument->element;
        bool padded = whittle_dump_is_padded(entry, argument->name);
        size_t count = WHITTLE_MIN(left->bytes.size, right->bytes.size) / element->size;
        for (size_t i = 0; i < count; i++) {
            if (padded && i % 4 == 3)
                continue;
            whittle_value a = whittle_element_load(element, left->bytes.bytes, i);
            whittle_value b = whittle_element_load(element, right->bytes.bytes, i);
            if (values_match(element, a, b, tolerance))
                continue;
            mismatch.nans += isnan(b) != 0;
            if (mismatch.count++ < SHOWN) {
                show(&wanted, argument, i, a);
                show(&got, argument, i, b);
            }
        }
    }
    if (mismatch.count > SHOWN) {
        whittle_buffer_format(&wanted, "and %zu more\n", mismatch.count - SHOWN);
        whittle_buffer_format(&got, "and %zu more\n", mismatch.count - SHOWN);
    }
    mismatch.expected = whittle_buffer_view(&wanted);
    mismatch.actual = whittle_buffer_view(&got);
    return mismatch;
}
