/* Seeded inputs for property tests. */
#ifndef WHITTLE_TEST_SOUP_H
#define WHITTLE_TEST_SOUP_H

#include "source/programs.h"

/* Up to `most` scraps of C in any order, some of them not even tokens. */
whittle_text whittle_test_soup(whittle_arena *arena, uint64_t *seed, uint32_t most);

/* fixtures/syntax/tour.c with `changes` runs of tokens deleted, doubled or replaced by scraps. */
whittle_text whittle_test_mutant(whittle_arena *arena, uint64_t *seed, uint32_t changes);
whittle_text whittle_test_cxx_mutant(whittle_arena *arena, uint64_t *seed, uint32_t changes);

/* A program of one file, in the language that the name's ending gives. */
whittle_program *whittle_test_file(whittle_arena *arena, const char *name, whittle_text text);

/* `usual`, times $WHITTLE_TEST_ROUNDS for a longer search. */
uint64_t whittle_test_rounds(uint64_t usual);

#endif
