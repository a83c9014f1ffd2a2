/* Build options, as a list in which "-D X" and "-I folder" are one entry each. */
#ifndef WHITTLE_MODES_KERNEL_OPTIONS_H
#define WHITTLE_MODES_KERNEL_OPTIONS_H

#include "diagnose/settings.h"

#define WHITTLE_NO_OPTIMISATION "-cl-opt-disable"

/* Bits, so that several kinds can be picked at once. */
typedef enum whittle_option_kind {
    WHITTLE_OPTION_TEXT = 1, /* decides what the source says: -D, -I, -cl-std */
    WHITTLE_OPTION_WARNING = 2,
    WHITTLE_OPTION_MATH = 4, /* allows other floating-point results */
    WHITTLE_OPTION_LEVEL = 8,
    WHITTLE_OPTION_OTHER = 16,
    WHITTLE_OPTION_ANY = 31
} whittle_option_kind;

/* Where the user's relative paths start. */
const char *whittle_options_origin(whittle_arena *arena, const whittle_input *input);

/* Include folders become relative to the input's root, where jobs start. A driver is handed text
 * and not a file, so the folder of `source` is added if there are headers. */
whittle_strings whittle_options_parse(whittle_arena *arena, const char *line,
                                      const whittle_input *input, const char *source);
const char *whittle_options_line(whittle_arena *arena, const whittle_strings *options);

whittle_strings whittle_options_pick(whittle_arena *arena, const whittle_strings *options,
                                     unsigned kinds);

/* `options`, with those of the given kinds replaced by the ones that `donor` has. */
whittle_strings whittle_options_swap(whittle_arena *arena, const whittle_strings *options,
                                     unsigned kinds, const whittle_strings *donor);

/* Those of `options` that are not among `others`. */
whittle_strings whittle_options_minus(whittle_arena *arena, const whittle_strings *options,
                                      const whittle_strings *others);

#endif
