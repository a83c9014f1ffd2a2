/* How the files of a program refer to each other. */
#ifndef WHITTLE_PASSES_PROJECT_H
#define WHITTLE_PASSES_PROJECT_H

#include "passes/pass.h"

#define WHITTLE_NO_FILE ((size_t)-1)

/* The file of the program that an #include names, or WHITTLE_NO_FILE. */
size_t whittle_included_file(const whittle_draft *d, const whittle_node *directive);

bool whittle_may_drop_file(const whittle_draft *d, size_t file);

/* Drops the file, the #include lines that name it, and the words in text files that name it or
 * its object file. A file that may not be dropped is emptied. */
void whittle_drop_file(whittle_draft *d, size_t file);

/* One past the last token of the run without spaces that starts here. */
uint32_t whittle_end_of_word(const whittle_draft *d, uint32_t token);

#endif
