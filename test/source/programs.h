/* Programs from strings and back, for the tests of source, syntax, passes and search.
 *
 * A string that starts with "== NAME\n" holds several files, each after such a line. */
#ifndef WHITTLE_TEST_PROGRAMS_H
#define WHITTLE_TEST_PROGRAMS_H

#include "support/support.h"
#include "syntax/parser.h"

/* `name` is for a string of one file, and NULL means "a.c". */
whittle_program *whittle_test_program(whittle_arena *arena, const char *name, const char *text);

/* The tokens of source files with a space between them, and a line end around each directive.
 * Other files keep their lines. With `named`, each file follows its "== NAME" line. */
const char *whittle_test_spelling(whittle_arena *arena, const whittle_program *program, bool named);

/* One parser process for the whole test program. */
whittle_parser *whittle_test_parser(void);

/* Each source file that is no header, with `flags`, which may be NULL, split at spaces. */
whittle_units whittle_test_units(whittle_arena *arena, const whittle_program *program,
                                 const char *flags);

/* What the exact builder makes of the program. */
whittle_snapshot *whittle_test_exact(whittle_arena *arena, const whittle_program *program,
                                     const char *flags);

#endif
