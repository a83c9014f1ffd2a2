/* The library's end of the parser process, which is started when it is first needed. */
#ifndef WHITTLE_SYNTAX_PARSER_H
#define WHITTLE_SYNTAX_PARSER_H

#include "syntax/protocol.h"
#include "syntax/snapshot.h"

typedef struct whittle_parser whittle_parser;

/* A translation unit: a file, by name, and libclang's flags for it. */
typedef struct whittle_unit {
    const char *name;
    whittle_strings flags;
} whittle_unit;

typedef WHITTLE_LIST(whittle_unit) whittle_units;

typedef struct whittle_diagnostic {
    bool is_error;
    const char *option;       /* "-Wimplicit-int", or "" */
    uint64_t kind;            /* the same for the same complaint about other names */
    uint32_t token, token_id; /* 0 outside the program */
    const char *message;      /* if it was wished for; an error's has its notes, a line each */
} whittle_diagnostic;

typedef struct whittle_cursor {
    whittle_role role;
    uint32_t first, end, name, target; /* tokens; the last two may be 0 */
    const whittle_type *type;
    const char *value;
} whittle_cursor;

typedef struct whittle_parse {
    bool crashed; /* or refused the flags; libclang then gives nothing else */
    WHITTLE_LIST(whittle_diagnostic) diagnostics;
    WHITTLE_LIST(whittle_cursor) cursors;
    whittle_ranges skipped;
    const char **borrowed;
    const char *version;
} whittle_parse;

/* The process ends when `arena` is freed. `extras` may be NULL, and must outlive the parser. */
whittle_parser *whittle_parser_new(whittle_arena *arena, const char *helper_folder,
                                   const whittle_fileset *extras);

/* Another with the same settings, for another thread. `arena` is that of `elder`. Their processes
 * are forked from one, which spares loading LLVM again. */
whittle_parser *whittle_parser_sibling(whittle_arena *arena, whittle_parser *elder);

/* From now on `cancelled` is asked about ten times a second during a parse. If it says so, the
 * parse is given up with WHITTLE_ERR_CANCELLED. */
void whittle_parser_heed(whittle_parser *parser, bool (*cancelled)(void *context), void *context);

/* From now on `reader` may add to a parse with WHITTLE_WISH_PROBES, or replace one that crashed. */
typedef whittle_status whittle_probe_reader(void *context, whittle_arena *arena,
                                            const whittle_program *program, whittle_parse *out,
                                            whittle_error *error);
void whittle_parser_stand_in(whittle_parser *parser, whittle_probe_reader *reader, void *context);

/* The files with spaces for their line markers. Messages then have true places, and no part counts
 * as a header of the system's, where clang keeps quiet about what is deprecated. */
whittle_fileset whittle_program_unmarked(whittle_arena *arena, const whittle_program *program);

/* Parses those of `units` that the program has. `wishes` are WHITTLE_WISH flags. */
whittle_status whittle_parser_read(whittle_parser *parser, whittle_arena *arena,
                                   const whittle_program *program, const whittle_units *units,
                                   unsigned wishes, whittle_parse *out, whittle_error *error);

/* The exact builders. Where libclang fails, the result is the lexical snapshot. */
whittle_status whittle_parser_snapshot(whittle_parser *parser, whittle_arena *arena,
                                       const whittle_program *program, const whittle_units *units,
                                       whittle_snapshot **out, whittle_error *error);
whittle_status whittle_parser_snapshot_cxx(whittle_parser *parser, whittle_arena *arena,
                                           const whittle_program *program,
                                           const whittle_units *units, whittle_snapshot **out,
                                           whittle_error *error);

/* What an exact builder asks about this program. */
unsigned whittle_wishes_for(const whittle_program *program);

/* As libclang gives it, such as "Debian clang version 14.0.6". */
whittle_status whittle_parser_version(whittle_arena *arena, const char *helper_folder,
                                      const char **version, whittle_error *error);

#endif
