/* Compares what two runs of a program printed, and overlooks what is no failure.
 *
 * Output is lines of fields. A field is a run of characters between white space and punctuation,
 * so "sum=3.5, t=12ms" has the fields sum, =, 3.5, a comma, t, = and 12ms. */
#ifndef WHITTLE_DIAGNOSE_SYMPTOMS_COMPARE_H
#define WHITTLE_DIAGNOSE_SYMPTOMS_COMPARE_H

#include "base/text.h"

/* Zeroed, it asks for equal bytes. */
typedef struct whittle_leeway {
    double tolerance;       /* for numbers, relative to the larger of the two */
    bool durations;         /* any number with a unit of time matches any other */
    bool addresses;         /* so does anything that looks like %p */
    whittle_strings labels; /* and any of these words, which name the builds */
} whittle_leeway;

/* Where two outputs first part. A line past the end of its output is empty. */
typedef struct whittle_difference {
    size_t line; /* from 1 */
    whittle_text expected;
    bool unordered; /* lines change places, and `expected` is nowhere */

    /* The field that differs, counting from 1 those that are no punctuation, and what it is now. 0
     * if the lines differ in shape. */
    size_t word;
    whittle_text actual_word;
} whittle_difference;

/* NaN is close to NaN alone, and an infinity to itself alone. */
bool whittle_numbers_close(double a, double b, double tolerance);

/* `again` is a second run like `expected`: whatever differs between those two is noise, and is not
 * compared. Pass `expected` twice if there is none. `first` may be NULL. */
bool whittle_outputs_differ(whittle_arena *arena, const whittle_leeway *leeway,
                            whittle_text expected, whittle_text again, whittle_text actual,
                            whittle_difference *first);

/* A shell pipeline that picks out of an output only what has that difference, so that a script
 * needs no leeway of its own. With a tolerance it picks only the very value that was past it. */
const char *whittle_difference_filter(whittle_arena *arena, const whittle_leeway *leeway,
                                      const whittle_difference *difference);

bool whittle_output_has_nan(whittle_text output);
bool whittle_output_has_infinity(whittle_text output);

#endif
