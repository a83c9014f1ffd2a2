/* What the library and the parser process say to each other.
 *
 *   request:  wishes, how many files are ours, files (name, text), units (file, flags)
 *   reply:    records, each led by its tag, and then WHITTLE_RECORD_END
 *
 * A list is a count and then its items. Positions are a file's index and byte offsets. */
#ifndef WHITTLE_SYNTAX_PROTOCOL_H
#define WHITTLE_SYNTAX_PROTOCOL_H

enum {
    WHITTLE_WISH_TREE = 1,    /* cursors and types */
    WHITTLE_WISH_HEADERS = 2, /* skipped ranges and borrowed text */
    WHITTLE_WISH_NO_BODIES = 4,
    WHITTLE_WISH_VERSION = 8,
    WHITTLE_WISH_MESSAGES = 16,

    /* No warnings but those of probes, with their messages. The tree is that of instantiations
     * rather than templates, and its types keep their qualifiers. */
    WHITTLE_WISH_PROBES = 32
};

typedef enum whittle_parser_record {
    WHITTLE_RECORD_END,
    WHITTLE_RECORD_CRASH,      /* the only record of its reply */
    WHITTLE_RECORD_VERSION,    /* text */
    WHITTLE_RECORD_DIAGNOSTIC, /* file, offset, is an error, option, kind, message */
    WHITTLE_RECORD_TYPE,       /* kind, size, is unsigned, spelling; numbered from 1 */
    WHITTLE_RECORD_CURSOR,     /* role, file, begin, end, name's offset, type, value, target */
    WHITTLE_RECORD_SKIPPED,    /* file, begin, end */
    WHITTLE_RECORD_BORROWED    /* file, text */
} whittle_parser_record;

/* A cursor's target is the file and offset of the field that it refers to. */
typedef enum whittle_role {
    WHITTLE_ROLE_DECLARATION,
    WHITTLE_ROLE_PARAMETER,
    WHITTLE_ROLE_BLOCK,
    WHITTLE_ROLE_STATEMENT,
    WHITTLE_ROLE_EXPRESSION,
    WHITTLE_ROLE_UNEXPOSED /* an expression, usually an implicit conversion */
} whittle_role;

/* A header that the parser process has without a file, for what nvcc declares unasked. */
#define WHITTLE_CUDA_HEADER "/whittle/cuda.h"

/* Among a unit's flags, with a path: preprocessed text that comes before the unit. */
#define WHITTLE_PRELUDE_FLAG "--whittle-prelude="

/* What WHITTLE_WISH_PROBES adds to the flags. */
#define WHITTLE_PROBE_FLAGS                                                                        \
    "-Wno-everything -Wuser-defined-warnings -Wdeprecated-declarations "                           \
    "-ftemplate-backtrace-limit=1"

/* The file of a position that lies in none of ours. */
#define WHITTLE_ELSEWHERE 0xffffffffU

#endif
