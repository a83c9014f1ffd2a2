/* What one argument of a compiler means. The one table of options is behind this. */
#ifndef WHITTLE_TOOLCHAIN_OPTION_H
#define WHITTLE_TOOLCHAIN_OPTION_H

#include "base/text.h"

/* Bits. Every argument has at least one. */
enum {
    WHITTLE_ROLE_INPUT = 1 << 0,       /* no option: a file, "-" or @file */
    WHITTLE_ROLE_OUTPUT = 1 << 1,      /* -o */
    WHITTLE_ROLE_SIDE_OUTPUT = 1 << 2, /* names another file that is written */
    WHITTLE_ROLE_DEPENDENCY = 1 << 3,  /* -MD, -MF and the rest, for make */
    WHITTLE_ROLE_STAGE = 1 << 4,       /* stops before the link: -c, -S, -E, -fsyntax-only */
    WHITTLE_ROLE_FRONT_END = 1 << 5,   /* -cc1, which has to come first */
    WHITTLE_ROLE_LEVEL = 1 << 6,       /* -O2, -cl-opt-disable */
    WHITTLE_ROLE_MACRO = 1 << 7,       /* named -D or -U */
    WHITTLE_ROLE_HEADERS = 1 << 8,     /* names a folder that is searched for headers */
    WHITTLE_ROLE_INCLUDE = 1 << 9,     /* names a header that is read first */
    WHITTLE_ROLE_TOOL = 1 << 10,       /* names files of the compiler's own: -B, --sysroot */
    WHITTLE_ROLE_LINK = 1 << 11,       /* for the linker */
    WHITTLE_ROLE_LINK_PATH = 1 << 12,  /* names something that the linker reads: -L, -T */
    WHITTLE_ROLE_LANGUAGE = 1 << 13,   /* bears on what the source means, so a parser needs it */
    WHITTLE_ROLE_PORTABLE = 1 << 14,   /* means the same to gcc and clang, for any target */
    WHITTLE_ROLE_TARGET = 1 << 15,     /* names the target's triple */
    WHITTLE_ROLE_CODE = 1 << 16,       /* -f and -m: may change the code that is generated */
    WHITTLE_ROLE_MATH = 1 << 17,       /* allows other floating-point results */
    WHITTLE_ROLE_WARNING = 1 << 18,
    WHITTLE_ROLE_OTHER = 1 << 19,
    WHITTLE_ROLE_CUDA_STAGE = 1 << 20, /* says what a compiler of CUDA makes, and for which side */
    WHITTLE_ROLE_DEVICE = 1 << 21,     /* adds a GPU to compile for */

    /* The value is a path. */
    WHITTLE_ROLES_PATH = WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_SIDE_OUTPUT |
                         WHITTLE_ROLE_HEADERS | WHITTLE_ROLE_INCLUDE | WHITTLE_ROLE_TOOL |
                         WHITTLE_ROLE_LINK_PATH,
};

/* An option with its value, or an input. */
typedef struct whittle_argument {
    unsigned roles;
    const char *name;      /* "-D" for -Dx, -D x and --define-macro x; "" for an input */
    const char *value;     /* the end of the last word; "" if there is none */
    whittle_strings words; /* as it was written */
} whittle_argument;

/* Reads the argument that starts at `words->items[at]`. It borrows the strings. */
whittle_argument whittle_argument_read(whittle_arena *arena, const whittle_strings *words,
                                       size_t at);

/* The same option with another value, spelt as it was. */
whittle_argument whittle_argument_with_value(whittle_arena *arena, const whittle_argument *option,
                                             const char *value);

/* Whether it is the -l that finds a file of that name. */
bool whittle_argument_links(const whittle_argument *option, const char *name);

#endif
