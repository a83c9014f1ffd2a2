/* Reads a command line for the paths in it. Gathering and mapping share this one reading. */
#ifndef WHITTLE_CMDLINE_WORDS_H
#define WHITTLE_CMDLINE_WORDS_H

#include "base/shell.h"
#include "source/fileset.h"

typedef enum whittle_word_role {
    WHITTLE_WORD_OTHER,   /* no path */
    WHITTLE_WORD_PROGRAM, /* a command's name, to be found in PATH */
    WHITTLE_WORD_WRAPPER, /* ccache and its like */
    WHITTLE_WORD_TOOL,    /* a compiler, or its own files: stays where it is */
    WHITTLE_WORD_OUTPUT,  /* written by the line, here or in another word */
    WHITTLE_WORD_HEADERS, /* a folder that is searched for headers */
    WHITTLE_WORD_INCLUDE, /* a header given by -include */
    WHITTLE_WORD_FOLDER,  /* where a build takes place: cd, make -C, cmake -S */
    WHITTLE_WORD_PATH     /* anything else that may be a path */
} whittle_word_role;

typedef struct whittle_word {
    whittle_shell_word shell;
    whittle_word_role role;
    size_t prefix;      /* bytes of an option that come before the path, as in -Ipath */
    const char *folder; /* absolute; the working directory at this word */
    const char *path;   /* absolute; NULL for the first three roles */
} whittle_word;

typedef WHITTLE_LIST(whittle_word) whittle_words;

/* Spells out ~, $PWD and variables of the environment where they begin a word, since the path
 * that they hide may have to be mapped. `folder` is where the line starts. */
const char *whittle_words_expand(whittle_arena *arena, const char *folder, const char *line);
whittle_words whittle_words_read(whittle_arena *arena, const char *folder, const char *line);

/* An object file, library, executable or precompiled header, by its first bytes. */
bool whittle_path_is_product(const char *path);

#endif
