/* One translation unit, as the parser process reads it. */
#ifndef WHITTLE_SYNTAX_CLANG_READING_H
#define WHITTLE_SYNTAX_CLANG_READING_H

#include "base/message.h"
#include "source/fileset.h"
#include "syntax/protocol.h"

#include <clang-c/Index.h>

/* One of our files, which the unit is or includes. */
typedef struct whittle_opened {
    CXFile handle;
    uint32_t file;
} whittle_opened;

typedef struct whittle_reading {
    whittle_arena *arena;
    whittle_buffer *reply;
    const whittle_fileset *files;
    size_t ours; /* the files after these are extras, which count as the system's */
    size_t main_file;
    uint64_t wishes;
    CXTranslationUnit unit;
    WHITTLE_LIST(whittle_opened) opened;
    bool *described; /* by file: an earlier unit has sent its cursors */
    size_t types_sent;
} whittle_reading;

typedef struct whittle_position {
    uint32_t file;
    unsigned offset;
} whittle_position;

whittle_position whittle_reading_locate(const whittle_reading *reading, CXSourceLocation location);

/* Moves the string into the arena. */
char *whittle_reading_string(const whittle_reading *reading, CXString string);

/* Replaces the text by one that clang can read, if it has to. It then needs the header. */
bool whittle_restate_for_clang(whittle_arena *arena, whittle_text *text);
extern const char whittle_gcc_header[];

void whittle_reading_diagnostics(whittle_reading *reading);
void whittle_reading_skipped(whittle_reading *reading);
void whittle_reading_cursors(whittle_reading *reading);
void whittle_reading_borrow(whittle_reading *reading);

#endif
