/* What a program does, as far as that shows without a probe. */
#ifndef WHITTLE_MODES_RELEASE_FEATURES_H
#define WHITTLE_MODES_RELEASE_FEATURES_H

#include "syntax/snapshot.h"

/* Bits of whittle_evidence.features. */
enum {
    /* Of the program. */
    WHITTLE_HAS_THREADS = 1 << 0,
    WHITTLE_HAS_OPENMP = 1 << 1,
    WHITTLE_HAS_CLOCK = 1 << 2,
    WHITTLE_HAS_ADDRESS_FORMAT = 1 << 3, /* %p */
    WHITTLE_HAS_CXX = 1 << 4,
    WHITTLE_HAS_PUNNING = 1 << 5, /* a way to reach an object by another type */
    WHITTLE_HAS_RESTRICT = 1 << 6,
    WHITTLE_HAS_INLINE = 1 << 7,
    WHITTLE_HAS_FLOATS = 1 << 8,
    WHITTLE_HAS_COMPLEX = 1 << 9,
    WHITTLE_HAS_ROUNDING_MODE = 1 << 10,
    WHITTLE_HAS_MEMCMP = 1 << 11,
    WHITTLE_HAS_RECORDS = 1 << 12,
    WHITTLE_HAS_OPTIMIZE_MACRO = 1 << 13,

    /* Of the builds and their results. */
    WHITTLE_FORTIFY_ABORT = 1 << 14, /* a check of _FORTIFY_SOURCE stops the failing side */
    WHITTLE_NO_COMPILER = 1 << 15,   /* no compiler call was seen */
    WHITTLE_RELAXED_MATH = 1 << 16,
    WHITTLE_X87 = 1 << 17,         /* floating point may be kept in wider registers */
    WHITTLE_LAST_DIGITS = 1 << 18, /* the outputs differ in nothing else */
    WHITTLE_SIGN_OF_NAN = 1 << 19  /* likewise */
};

/* `imports` are the built program's, which also show what macros and templates call. */
unsigned whittle_features_of(const whittle_snapshot *snapshot, const whittle_strings *imports);

#endif
