/* Questions about text that has no tree: its kind, words and lines. */
#ifndef WHITTLE_PASSES_TEXT_PLAIN_H
#define WHITTLE_PASSES_TEXT_PLAIN_H

#include "passes/pass.h"

/* Whether the token, or the file that it is the border of, is a build file beside source files. */
bool whittle_is_in_makefile(const whittle_draft *d, uint32_t token);

/* Neither source code, nor binary, nor such a build file. */
bool whittle_is_plain_text(const whittle_draft *d, const whittle_part *part);

/* One past the last token of the run without spaces, or of the line, that starts here. */
uint32_t whittle_end_of_word(const whittle_draft *d, uint32_t token);
uint32_t whittle_end_of_line(const whittle_draft *d, uint32_t token);

/* The blanks before the first token of a line. */
size_t whittle_indent_of(const whittle_draft *d, const whittle_part *part, uint32_t token);

#endif
