#include "modes/kernel/device/dumps.h"

#include "diagnose/symptoms/compare.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    SHOWN = 12
};

/* Larger values are marks or garbage, and no measure of the rest. */
static const double largest_scale = 1e30;

typedef struct comparison {
    whittle_arena *arena;
    double tolerance;
    whittle_mismatch mismatch;
    whittle_buffer wanted, got;
} comparison;

static bool values_match(const whittle_element *element, whittle_value a, whittle_value b,
                         double tolerance)
{
    if (!element->is_float)
        return a == b;
    whittle_value normal = element->size == 4 ? FLT_MIN : DBL_MIN;
    return whittle_numbers_close((double)a, (double)b, tolerance) ||
           (tolerance > 0 && fabsl(a) < normal && fabsl(b) < normal);
}

static void show(whittle_buffer *out, const char *name, const whittle_cl_type *type, size_t index,
                 whittle_value value)
{
    whittle_buffer_format(out, type->count > 1 ? "%s[%zu].m%zu" : "%s[%zu]", name,
                          index / type->count, index % type->count);
    whittle_buffer_format(out, " = %s\n",
                          whittle_element_show(out->arena, whittle_cl_element(type, index), value));
}

const whittle_dump *whittle_dump_find(const whittle_dumps *dumps, const char *name)
{
    WHITTLE_EACH (dump, dumps)
        if (strcmp(dump->name, name) == 0)
            return dump;
    return NULL;
}

whittle_cl_type whittle_dump_type(whittle_arena *arena, const whittle_entry_point *entry,
                                  const whittle_kernel_arg *argument)
{
    const whittle_parameter *parameter = whittle_parameter_find(entry, argument->name);
    if (!parameter || !parameter->layout.count ||
        parameter->layout.size > whittle_kernel_arg_size(argument))
        return argument->type;
    whittle_cl_type flat = whittle_cl_type_flatten(&parameter->layout);
    if (!flat.size)
        return parameter->layout;
    bool built_in = whittle_cl_builtin(arena, parameter->type).size;
    return built_in || (!flat.members->element->is_float && argument->type.count == 1)
               ? argument->type
               : flat;
}

static double scale_of(const whittle_cl_type *type, const char *bytes, size_t count)
{
    double scale = 0;
    for (size_t i = 0; i < count; i++) {
        double size = fabs((double)whittle_cl_load(type, bytes, i));
        if (whittle_cl_element(type, i)->is_float && size > scale && size < largest_scale)
            scale = size;
    }
    return scale;
}

static void compare_buffers(comparison *self, const char *name, const whittle_cl_type *type,
                            whittle_text expected, whittle_text actual)
{
    whittle_mismatch *mismatch = &self->mismatch;
    size_t count = WHITTLE_MIN(expected.size, actual.size) / type->size * type->count;
    double noise = WHITTLE_ROUNDING * scale_of(type, expected.bytes, count);
    for (size_t i = 0; i < count; i++) {
        const whittle_element *element = whittle_cl_element(type, i);
        whittle_value a = whittle_cl_load(type, expected.bytes, i);
        whittle_value b = whittle_cl_load(type, actual.bytes, i);
        if (a == b || values_match(element, a, b, self->tolerance))
            continue;
        mismatch->nans += isnan(b) != 0;
        mismatch->gross += !values_match(element, a, b, WHITTLE_ROUNDING) &&
                           !(element->is_float && fabsl(a - b) <= noise);
        if (mismatch->count++ < SHOWN) {
            show(&self->wanted, name, type, i, a);
            show(&self->got, name, type, i, b);
        }
    }
}

static whittle_strings sorted_lines(whittle_arena *arena, whittle_text text)
{
    whittle_strings lines = { 0 };
    for (whittle_text line; whittle_text_next_line(&text, &line);)
        WHITTLE_PUSH(arena, &lines, whittle_text_copy(arena, line).bytes);
    whittle_strings_sort(&lines);
    return lines;
}

whittle_text whittle_printed_sort(whittle_arena *arena, whittle_text printed)
{
    whittle_strings lines = sorted_lines(arena, printed);
    whittle_buffer out = { .arena = arena };
    WHITTLE_EACH (line, &lines)
        whittle_buffer_format(&out, "%s\n", *line);
    return whittle_buffer_view(&out);
}

/* Whole numbers have to be equal. */
static bool lines_differ(whittle_arena *arena, const char *expected, const char *actual,
                         double tolerance)
{
    whittle_leeway leeway = { .tolerance = strchr(expected, '.') ? tolerance : 0,
                              .addresses = true };
    whittle_text line = whittle_text_of(expected);
    return strcmp(expected, actual) != 0 &&
           whittle_outputs_differ(arena, &leeway, line, line, whittle_text_of(actual), NULL);
}

static void compare_printed(comparison *self, const whittle_dump *left, const whittle_dump *right)
{
    whittle_text expected = left ? left->bytes : whittle_text_of("");
    whittle_text actual = right ? right->bytes : whittle_text_of("");
    whittle_strings wanted = sorted_lines(self->arena, expected);
    whittle_strings got = sorted_lines(self->arena, actual);
    for (size_t i = 0; i < wanted.count || i < got.count; i++) {
        const char *a = i < wanted.count ? wanted.items[i] : "(nothing)";
        const char *b = i < got.count ? got.items[i] : "(nothing)";
        if (!lines_differ(self->arena, a, b, self->tolerance))
            continue;
        self->mismatch.gross += lines_differ(self->arena, a, b, WHITTLE_ROUNDING);
        if (self->mismatch.count++ < SHOWN) {
            whittle_buffer_format(&self->wanted, "printf: %s\n", a);
            whittle_buffer_format(&self->got, "printf: %s\n", b);
        }
    }
}

whittle_mismatch whittle_dumps_compare(whittle_arena *arena, const whittle_launch *launch,
                                       const whittle_entry_point *entry,
                                       const whittle_dumps *expected, const whittle_dumps *actual,
                                       double tolerance)
{
    comparison self = {
        .arena = arena, .tolerance = tolerance, .wanted.arena = arena, .got.arena = arena
    };
    WHITTLE_EACH (argument, &launch->arguments) {
        const whittle_dump *left = whittle_dump_find(expected, argument->name);
        const whittle_dump *right = whittle_dump_find(actual, argument->name);
        if (!left || !right || whittle_text_equal(left->bytes, right->bytes))
            continue;
        whittle_cl_type type = whittle_dump_type(arena, entry, argument);
        compare_buffers(&self, argument->name, &type, left->bytes, right->bytes);
    }
    compare_printed(&self, whittle_dump_find(expected, WHITTLE_PRINTED),
                    whittle_dump_find(actual, WHITTLE_PRINTED));
    if (self.mismatch.count > SHOWN) {
        whittle_buffer_format(&self.wanted, "and %zu more\n", self.mismatch.count - SHOWN);
        whittle_buffer_format(&self.got, "and %zu more\n", self.mismatch.count - SHOWN);
    }
    self.mismatch.expected = whittle_buffer_view(&self.wanted);
    self.mismatch.actual = whittle_buffer_view(&self.got);
    return self.mismatch;
}
