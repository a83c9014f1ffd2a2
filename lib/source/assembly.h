/* Puts a program together file by file. Private to this folder. */
#ifndef WHITTLE_SOURCE_ASSEMBLY_H
#define WHITTLE_SOURCE_ASSEMBLY_H

#include "source/program.h"

typedef struct whittle_assembly {
    whittle_arena *arena;
    whittle_program *program;
    whittle_tokens tokens;
} whittle_assembly;

/* `files` is an upper bound, and `tokens` a guess. */
whittle_assembly whittle_assembly_begin(whittle_arena *arena, size_t files, size_t tokens);
void whittle_assembly_add(whittle_assembly *assembly, whittle_file file, whittle_language language);

/* Tokens that have no id yet get one, from `next_id` on. */
whittle_program *whittle_assembly_end(whittle_assembly *assembly, uint32_t next_id);

#endif
