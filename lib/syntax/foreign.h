#ifndef WHITTLE_SYNTAX_FOREIGN_H
#define WHITTLE_SYNTAX_FOREIGN_H

#include "syntax/parser.h"

/* A snapshot of C++ or CUDA whose tree is libclang's. It tells declarations, blocks, statements
 * and expressions apart, which is all that deletion needs. */
whittle_snapshot *whittle_snapshot_foreign(whittle_arena *arena, const whittle_program *program,
                                           const whittle_parse *parse);

#endif
