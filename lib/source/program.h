/* A program is a set of files seen as one array of tokens, so that an edit can span files.
 *
 * A border token stands before each file and after the last. Token 0 is therefore never code,
 * and serves as "no token". Programs are immutable: applying edits makes a new one. */
#ifndef WHITTLE_SOURCE_PROGRAM_H
#define WHITTLE_SOURCE_PROGRAM_H

#include "source/lexer.h"

/* One file's share of the tokens. `border` is its border token, and `end` is the next. */
typedef struct whittle_part {
    whittle_language language;
    uint32_t border, end;
} whittle_part;

typedef struct whittle_program {
    whittle_fileset files;
    whittle_part *parts; /* one for each file */
    whittle_token *tokens;
    uint32_t count; /* not counting the last border */
    uint32_t next_id;
    size_t cost, bytes;
    bool laid_out; /* source files have our layout, and edited ones are given it again */
} whittle_program;

/* Replaces tokens [first, end) and the space between them. An empty range inserts before
 * `first`. A range that holds a file's border drops the file. */
typedef struct whittle_edit {
    uint32_t first, end;
    whittle_text text;
    bool trims; /* the blank lines before `first` go too */
} whittle_edit;

/* In order, and not overlapping. */
typedef WHITTLE_LIST(whittle_edit) whittle_edits;

void whittle_edits_sort(whittle_edits *edits);

/* Borrows the files' text. With `plain`, source files count as plain text. */
whittle_program *whittle_program_new(whittle_arena *arena, const whittle_fileset *files,
                                     bool plain);

/* Where each token of one program is in another: `to[i]` is its index there, or that of the next
 * token there that is not new if it is gone. The last border has an entry too. */
typedef struct whittle_move {
    uint32_t *to;
    bool *kept;
} whittle_move;

/* The child shares nothing with its parent. */
whittle_program *whittle_program_apply(whittle_arena *arena, const whittle_program *parent,
                                       const whittle_edits *edits, bool lay_out);

/* By the tokens' ids, for two programs that edits have made of the same one. */
whittle_move whittle_program_match(whittle_arena *arena, const whittle_program *from,
                                   const whittle_program *to);

/* The strict order of progress: cost, then bytes, then text. */
bool whittle_program_smaller(const whittle_program *a, const whittle_program *b);

enum {
    WHITTLE_INCLUDE_COST = 400
};

/* What a token adds to the cost: 1 as a rule, 0 for a comment, and more for the name of a
 * directive that hides further text. `token[-1]` must exist if it lies in a directive. */
uint32_t whittle_token_cost(const whittle_token *token);

/* As whittle_fileset_tokens(). */
size_t whittle_program_tokens(const whittle_program *program);

size_t whittle_program_file_of(const whittle_program *program, uint32_t token);

static inline whittle_language whittle_program_language(const whittle_program *program,
                                                        uint32_t token)
{
    return program->parts[whittle_program_file_of(program, token)].language;
}

/* The line of its file on which the token starts, from 1. */
size_t whittle_program_line_of(const whittle_program *program, uint32_t token);

bool whittle_program_has_c(const whittle_program *program); /* OpenCL C too */
bool whittle_program_has_cxx(const whittle_program *program);

/* Whether any of the tokens [first, end) is one of `words`, which have spaces between them. */
bool whittle_program_says(const whittle_program *program, uint32_t first, uint32_t end,
                          const char *words);

/* Whether the name of any directive starts with `prefix`, as "ifdef" does with "if". */
bool whittle_program_has_directive(const whittle_program *program, const char *prefix);
bool whittle_part_has_directive(const whittle_program *program, const whittle_part *part,
                                const char *prefix);

/* The part of the file of that name if it is C++ or CUDA, or else NULL. */
const whittle_part *whittle_program_cxx_part(const whittle_program *program, const char *name);

/* The first token of the file that ends after byte `offset`, or the next border. */
uint32_t whittle_program_token_at(const whittle_program *program, size_t file, size_t offset);

/* The bytes from the start of `first` to the end of the token before `end`. */
whittle_text whittle_program_text(const whittle_program *program, uint32_t first, uint32_t end);

/* Both lists as one, or false if they change the same token. Deletions may overlap. */
bool whittle_edits_merge(whittle_arena *arena, const whittle_edits *a, const whittle_edits *b,
                         whittle_edits *out);

/* Do any two of them share a token, or start at the same one? */
bool whittle_edits_overlap(const whittle_edits *a, const whittle_edits *b);

/* The edits of one program, restated for another. Those left with no tokens are dropped. */
whittle_edits whittle_edits_move(whittle_arena *arena, const whittle_edits *edits,
                                 const whittle_move *move);

#endif
