/* One run of the launcher program, and what became of it. */
#ifndef WHITTLE_MODES_KERNEL_RUN_H
#define WHITTLE_MODES_KERNEL_RUN_H

#include "base/pattern.h"
#include "modes/kernel/launch.h"
#include "modes/kernel/options.h"
#include "toolchain/signature.h"

typedef enum whittle_symptom {
    WHITTLE_SYMPTOM_NONE,
    WHITTLE_SYMPTOM_BUILD_CRASH,
    WHITTLE_SYMPTOM_BUILD_ERROR,
    WHITTLE_SYMPTOM_BUILD_HANG,
    WHITTLE_SYMPTOM_CRASH,
    WHITTLE_SYMPTOM_HANG,
    WHITTLE_SYMPTOM_OUTPUT, /* these two come of comparing runs */
    WHITTLE_SYMPTOM_NAN,
    WHITTLE_SYMPTOM_FAULT,  /* the sides happen to agree, and only Oclgrind sees it */
    WHITTLE_SYMPTOM_REFUSED /* the options or the launch do not fit; no flaw of the driver's */
} whittle_symptom;

static inline bool whittle_symptom_in_build(whittle_symptom symptom)
{
    return symptom >= WHITTLE_SYMPTOM_BUILD_CRASH && symptom <= WHITTLE_SYMPTOM_BUILD_HANG;
}

static inline bool whittle_symptom_in_buffers(whittle_symptom symptom)
{
    return symptom == WHITTLE_SYMPTOM_OUTPUT || symptom == WHITTLE_SYMPTOM_NAN;
}

static inline bool whittle_symptom_is_hang(whittle_symptom symptom)
{
    return symptom == WHITTLE_SYMPTOM_HANG || symptom == WHITTLE_SYMPTOM_BUILD_HANG;
}

/* One way to build the program. */
typedef struct whittle_side {
    const char *name; /* "debug" or "release" */
    const char *device;
    whittle_strings options;
} whittle_side;

typedef struct whittle_dump {
    const char *name;
    whittle_text bytes;
} whittle_dump;

typedef struct whittle_kernel_run {
    whittle_symptom symptom;
    whittle_signature signature; /* its text is "" if nothing went wrong */
    whittle_outcome outcome;
    const char *versions, *device; /* "" if the launcher did not get so far */
    whittle_entry_points entries;
    WHITTLE_LIST(whittle_dump) dumps;
    bool checked_arithmetic;
} whittle_kernel_run;

/* What all runs share. Several threads may use it at once. */
typedef struct whittle_launcher {
    const char *path;
    const char *source, *launch; /* names of files in the set */
    const whittle_input *input;
    const whittle_signature_rules *rules;
    const whittle_pattern *error_line, *quoted, *frame;
} whittle_launcher;

/* Where one thread makes its runs. */
typedef struct whittle_bench {
    const whittle_launcher *launcher;
    whittle_arena *arena;
    whittle_slot *slot;
    whittle_error *error;
    double time_limit; /* the tester's, for each run that is not expected to hang; 0 means none */
    bool out_of_time;  /* a run has met that limit */
    const char
        *cache_folder; /* where the driver's cache goes; NULL for the slot, emptied each run */
} whittle_bench;

typedef struct whittle_run_request {
    const whittle_fileset *files; /* only built, unless it holds the launch */
    const whittle_side *side;
    double patience;           /* seconds of processor time that make a hang */
    whittle_strings simulator; /* Oclgrind and its options, or empty for a real device */
} whittle_run_request;

/* Finds the program and prepares all but `source`, `launch` and `input`. */
whittle_status whittle_launcher_find(whittle_arena *arena, const char *helper_folder,
                                     whittle_launcher *out, whittle_error *error);

/* An interrupted run is WHITTLE_ERR_CANCELLED. */
whittle_status whittle_bench_run(whittle_bench *bench, const whittle_run_request *request,
                                 whittle_kernel_run *out);

/* The patience that this run would just have needed. */
double whittle_run_effort(const whittle_kernel_run *run);

/* The signature and the end of what the run printed, for messages. */
const char *whittle_run_story(whittle_arena *arena, const whittle_kernel_run *run);

#endif
