/* The signature of a crash: one line that stays the same while the program shrinks, and that
 * tells different bugs apart. Two crashes are the same if their signatures are equal. */
#ifndef WHITTLE_TOOLCHAIN_SIGNATURE_H
#define WHITTLE_TOOLCHAIN_SIGNATURE_H

#include "base/pattern.h"
#include "runner/outcome.h"
#include "toolchain/signature/frames.h"

/* The compiled table of patterns. Make it once; several threads may use it at once. */
typedef struct whittle_signature_rules whittle_signature_rules;

typedef struct whittle_signature {
    const char *text;
    bool weak;             /* different bugs may share it */
    const char *function;  /* of the input, if the output names one; or NULL */
    const char *pass;      /* of the compiler, if the output names one; or NULL */
    const char *pass_kind; /* of gcc's pass, as in -fdisable-KIND-PASS; or NULL */

    /* For scripts: what every such crash prints, as `grep -E` patterns, one for each line that
     * counts, and the signal that ends the command if the output does not tell it (or 0). */
    whittle_strings patterns;
    int signal;

    /* How much of `text` and of `patterns` comes before the frames or the fault's place. */
    size_t unplaced, unplaced_patterns;

    /* How much of `text` comes before the pass, and before the callers of the top frame. */
    size_t headline, uncalled;

    size_t errors;    /* ordinary errors that the compiler reported in the source */
    bool wants_fault; /* a bare signal: run with `locate_faults` to get or keep its place */
} whittle_signature;

const whittle_signature_rules *whittle_signature_rules_new(whittle_arena *arena);

/* False if the command did not crash: an ordinary error, a time-out and an interruption are no
 * crashes, and only `errors` is set. Works for a compiler inside a script or makefile too. */
bool whittle_signature_extract(whittle_arena *arena, const whittle_signature_rules *rules,
                               const whittle_outcome *outcome, whittle_signature *out);

/* The same, and leaves out the names of `files` whatever they look like. */
bool whittle_signature_of(whittle_arena *arena, const whittle_signature_rules *rules,
                          const whittle_outcome *outcome, const whittle_fileset *files,
                          whittle_signature *out);

/* The signature of an ordinary error: its message, with `mark` for whatever matches `varies`. Those
 * are the names and numbers that change as the program shrinks. Both may be NULL. */
whittle_signature whittle_signature_of_error(whittle_arena *arena, whittle_text message,
                                             const whittle_pattern *varies, const char *mark);

/* The signal that is meant by an exit status above 128, or by the words of a shell or make, such as
 * "Segmentation fault"; or 0. Only those that a program brings upon itself count. */
int whittle_signal_meant(int status, const char *words);

/* As whittle_frames_read(). */
whittle_frames whittle_signature_frames(whittle_arena *arena, const whittle_signature_rules *rules,
                                        whittle_text output, size_t most);

/* Whether both are crashes, and the same but for their frames or the fault's place. */
bool whittle_signatures_agree_unplaced(const whittle_signature *one,
                                       const whittle_signature *other);

/* A shell condition for whittle_script.body: true if the file "$log" (both output streams) and
 * the exit status "$status" show this crash. */
const char *whittle_signature_condition(whittle_arena *arena, const whittle_signature *signature);

#endif
