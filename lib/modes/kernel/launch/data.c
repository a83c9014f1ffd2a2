#include "modes/kernel/launch/data.h"

#include <math.h>
#include <string.h>

#define FILE_PREFIX "launch-"
#define FILE_ENDING ".bin"

enum {
    MOST_LISTED = 2048
};

whittle_cl_type whittle_cl_type_for(const whittle_cl_type *layout, size_t size)
{
    whittle_cl_type flat = whittle_cl_type_flatten(layout);
    whittle_cl_type type = flat.size ? flat : *layout;
    return type.count && size % type.size == 0 ? type : whittle_cl_words(size);
}

void whittle_launch_attach(whittle_launch *launch, const whittle_fileset *files)
{
    WHITTLE_EACH (argument, &launch->arguments) {
        const whittle_file *file =
            argument->file ? whittle_fileset_find(files, argument->file) : NULL;
        if (file)
            argument->data = file->text;
    }
}

/* Floats that are not whole need not step in the same way in Oclgrind, and text has one NaN. */
static bool is_series(const whittle_kernel_arg *argument, const char *bytes, whittle_value start,
                      whittle_value step)
{
    const whittle_cl_type *type = &argument->type;
    size_t count = argument->count * type->count;
    if (step != 0 && (type->count > 1 || count < 4 || start != floorl(start) ||
                      step != floorl(step) || fabsl(start) + fabsl(step) * count > 1 << 24))
        return false;
    for (size_t i = 0; i < count; i++) {
        whittle_value value = whittle_cl_load(type, bytes, i);
        if (value != start + step * i || (value == 0 && signbit(value)))
            return false;
    }
    return type->count == 1 || start == 0;
}

/* NULL if there are too many, or if text would not give the same bits back. */
static const whittle_value *list_values(whittle_arena *arena, const whittle_kernel_arg *argument,
                                        const char *bytes)
{
    const whittle_cl_type *type = &argument->type;
    size_t count = argument->count * type->count;
    if (count > MOST_LISTED)
        return NULL;
    whittle_value *values = WHITTLE_ARRAY(arena, whittle_value, count);
    char *again = whittle_arena_copy(arena, bytes, argument->count, type->size);
    for (size_t i = 0; i < count; i++) {
        values[i] = whittle_cl_load(type, bytes, i);
        if (isnan(values[i]))
            whittle_cl_store(type, again, i, copysignl(NAN, values[i]));
    }
    return memcmp(again, bytes, whittle_kernel_arg_size(argument)) == 0 ? values : NULL;
}

static void settle(whittle_arena *arena, whittle_kernel_arg *argument, whittle_fileset *files)
{
    const whittle_cl_type *type = &argument->type;
    whittle_text data = { argument->data.bytes, whittle_kernel_arg_size(argument) };
    whittle_value start = whittle_cl_load(type, data.bytes, 0);
    whittle_value step = argument->count > 1 ? whittle_cl_load(type, data.bytes, 1) - start : 0;

    argument->file = NULL;
    argument->data = (whittle_text){ 0 };
    if (is_series(argument, data.bytes, start, step)) {
        argument->start = start;
        argument->step = step;
        return;
    }
    argument->values = list_values(arena, argument, data.bytes);
    if (argument->values)
        return;
    argument->file = whittle_format(arena, FILE_PREFIX "%s" FILE_ENDING, argument->name);
    argument->data = data;
    *files = whittle_fileset_with(arena, files, argument->file, data);
}

whittle_fileset whittle_launch_settle(whittle_arena *arena, whittle_launch *launch,
                                      const whittle_fileset *files)
{
    whittle_fileset kept = { 0 };
    WHITTLE_EACH (file, files)
        if (!whittle_starts_with(file->name, FILE_PREFIX) ||
            !whittle_ends_with(file->name, FILE_ENDING))
            WHITTLE_PUSH(arena, &kept, *file);
    WHITTLE_EACH (argument, &launch->arguments)
        if (argument->data.size && argument->data.size >= whittle_kernel_arg_size(argument))
            settle(arena, argument, &kept);
    return kept;
}
