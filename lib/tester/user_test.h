/* The user's own test: it runs in a fresh folder that holds the candidate, and exit status 0
 * means interesting. */
#ifndef WHITTLE_TESTER_USER_TEST_H
#define WHITTLE_TESTER_USER_TEST_H

#include "tester/oracle.h"

typedef struct whittle_user_test_options {
    const char *path;           /* a program, or a script with or without #! */
    const char *line;           /* a line for bash, or else sh, if `path` is NULL */
    const char *shell;          /* to run `line` in their place; may be NULL */
    whittle_strings arguments;  /* for the program, or as the line's $1 and on */
    const whittle_input *input; /* borrowed */

    /* Called, from any thread and from several at once, with each candidate that gets the exit
     * status `also_interesting`. That is still a no. A failure ends the reduction. May be NULL. */
    whittle_status (*on_also_interesting)(void *context, whittle_arena *arena,
                                          const whittle_fileset *files, whittle_error *error);
    int also_interesting;
    void *context;
} whittle_user_test_options;

/* The absolute path of a test, which is taken from the working directory, or else from PATH. One
 * that is missing or not executable is WHITTLE_ERR_ARGUMENT. */
whittle_status whittle_user_test_find(whittle_arena *arena, const char *name, const char **path,
                                      whittle_error *error);

/* Finds a `path` so, and runs nothing. The oracle lives in `arena`. */
whittle_status whittle_user_test_open(whittle_arena *arena,
                                      const whittle_user_test_options *options,
                                      whittle_oracle **out, whittle_error *error);

#endif
