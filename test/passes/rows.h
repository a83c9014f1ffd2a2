/* Tables that specify passes. A row gives an input and every candidate as whole text, in order:
 *
 *     static const whittle_row casts_rows[] = {
 *         { "drops a cast", "int a = (int)1;", { "int a = 1;" } },
 *         { "leaves a vector literal", "int2 a = (int2)(1, 2);", { NULL }, .file = "a.cl" },
 *     };
 *     WHITTLE_TABLES(WHITTLE_TABLE(casts))
 *
 * Texts are compared token by token, and one that is offered again is listed once, as the search
 * tests it once. For several files, see source/programs.h.
 *
 * If libclang accepts the input it must accept each candidate, except those marked with a
 * leading "!", which it must refuse: they are guesses that the search drops without a test. */
#ifndef WHITTLE_TEST_ROWS_H
#define WHITTLE_TEST_ROWS_H

#include "passes/pass.h"
#include "source/programs.h"

typedef struct whittle_row {
    const char *name, *before;
    const char *after[20]; /* ends at the first NULL */

    const char *file;  /* the input's name, if not "a.c" */
    const char *flags; /* for libclang */
    whittle_situation situation;
    bool traced; /* the input is built and run first, for the values that it has */
} whittle_row;

/* A list of one string, for a row's situation. */
#define WHITTLE_ONLY(string)                                                                       \
    {                                                                                              \
        (const char *[]){ string }, 1, 1                                                           \
    }

typedef struct whittle_table {
    const char *pass;
    const whittle_row *rows;
    size_t count;
} whittle_table;

/* Runs each row as a test of its own, or with a pass's name as the argument only its rows. */
int whittle_test_tables(const whittle_table *tables, size_t count, const char *only);

/* The rows of a pass are in the array NAME_rows. */
#define WHITTLE_TABLE(name) ((whittle_table){ #name, name##_rows, WHITTLE_COUNT(name##_rows) })

/* Defines main(). */
#define WHITTLE_TABLES(...)                                                                        \
    int main(int count, char **arguments)                                                          \
    {                                                                                              \
        const whittle_table tables[] = { __VA_ARGS__ };                                            \
        return whittle_test_tables(tables, WHITTLE_COUNT(tables),                                  \
                                   count > 1 ? arguments[1] : NULL);                               \
    }

#endif
