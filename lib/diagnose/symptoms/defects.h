/* Faults of the program, as sanitizers, Valgrind and whittle-checker report them. */
#ifndef WHITTLE_DIAGNOSE_SYMPTOMS_DEFECTS_H
#define WHITTLE_DIAGNOSE_SYMPTOMS_DEFECTS_H

#include "source/fileset.h"

typedef struct whittle_defect_kind {
    const char *name;    /* "a signed overflow" */
    const char *pattern; /* finds its report; valid for PCRE2 and for grep -E */
    const char *flag;    /* takes away the compiler's licence to exploit it, or NULL */
    const char *check;   /* the value of -fsanitize= with which UBSan finds it, or NULL */
    /* What to do about it, or NULL. {} stands for the variable, or else for `unnamed`. */
    const char *advice, *unnamed;

    bool mild;    /* mostly harmless in practice, so a poor suspect if there is another */
    bool spreads; /* one fault draws any number of reports */
} whittle_defect_kind;

typedef struct whittle_defect {
    const whittle_defect_kind *kind;
    const char *message;  /* the tool's words */
    const char *location; /* FILE:LINE in `files`, or NULL */
    const char *declared; /* likewise, of the declaration whose promise is broken */
    const char *variable; /* the variable, parameter or function concerned, or NULL */

    /* Of a warning. */
    unsigned column; /* from 1, in bytes; or 0 */
    bool witnessed;  /* a run has got there */
} whittle_defect;

typedef WHITTLE_LIST(whittle_defect) whittle_defects;

/* Kinds that are also found by other means than a report. */
extern const whittle_defect_kind whittle_defect_uninitialised, whittle_defect_overflow,
    whittle_defect_trap, whittle_defect_race, whittle_defect_pointer_pair;

/* Broken promises to the optimiser, which whittle-checker reports. */
extern const whittle_defect_kind whittle_defect_restrict, whittle_defect_impure,
    whittle_defect_const_write, whittle_defect_aliasing, whittle_defect_unshared,
    whittle_defect_clobbered, whittle_defect_lifetime, whittle_defect_endless_loop,
    whittle_defect_false_attribute, whittle_defect_dead_pointer;

bool whittle_defect_is_promise(const whittle_defect_kind *kind);

/* The kinds that reports have, in the order in which they are tried; NULL past the last. */
const whittle_defect_kind *whittle_defect_kind_at(size_t index);

/* Also for grep -E: the first line of any report, and of one that is no defect. */
extern const char whittle_defect_any_pattern[], whittle_defect_harmless_pattern[];

/* Valgrind takes the loader's string functions, which read whole words, for faulty. So a report is
 * no defect if one of its first three frames is the loader's. These are also for awk. */
extern const char whittle_defect_frame_pattern[], whittle_defect_loader_pattern[];

/* Several threads may use one reader at once. */
typedef struct whittle_defect_reader whittle_defect_reader;

const whittle_defect_reader *whittle_defect_reader_new(whittle_arena *arena);

/* One defect for each report, in order. */
whittle_defects whittle_defects_read(whittle_arena *arena, const whittle_defect_reader *reader,
                                     whittle_text reports, const whittle_fileset *files);

size_t whittle_defects_count(const whittle_defects *defects, const whittle_defect_kind *kind);

/* What to do about it, as a sentence that follows the line of source that has it; or NULL. */
const char *whittle_defect_advice(whittle_arena *arena, const whittle_defect *defect);

/* The first FILE:LINE in `text` that names one of the files, under the set's name for it. */
const char *whittle_defect_locate(whittle_arena *arena, const whittle_defect_reader *reader,
                                  whittle_text text, const whittle_fileset *files);

#endif
