/* One run of the merged program under the recorder. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_RECORDING_H
#define WHITTLE_MODES_RELEASE_ISOLATE_RECORDING_H

#include "base/dictionary.h"
#include "modes/release/isolate/record/debuginfo.h"
#include "modes/release/isolate/record/record.h"
#include "syntax/snapshot.h"

typedef struct whittle_extent {
    uint64_t start, end;
} whittle_extent;

static inline bool whittle_extent_holds(whittle_extent extent, uint64_t address)
{
    return address >= extent.start && address < extent.end;
}

typedef struct whittle_virtual_table {
    uint64_t address;
    uint64_t offset; /* of the pointer to it, in an object of that type */
    const whittle_layout_type *type;
} whittle_virtual_table;

typedef struct whittle_recorded_call {
    const whittle_routine *function; /* which overload or instantiation it is; may be NULL */
    size_t allocations;              /* that came before it */
    WHITTLE_LIST(whittle_call_record) records;
    whittle_dictionary entered; /* names of the functions that ran in it */
    const char *escaped;        /* the callee that did not return, or NULL */
    bool faulty;
} whittle_recorded_call;

typedef struct whittle_recording {
    const whittle_debuginfo *info;
    whittle_extent image, stack;
    WHITTLE_LIST(whittle_call_record) names;
    WHITTLE_LIST(whittle_extent) allocations;
    WHITTLE_LIST(whittle_virtual_table) tables;
    whittle_dictionary ran, early;             /* names of functions; the second, before main */
    WHITTLE_LIST(whittle_recorded_call) calls; /* the faulty first, then the smallest */
} whittle_recording;

/* Adds the recorder's files to `files`, and the one file of `snapshot` with a call of the recorder
 * in each of `targets`. For C++, `cxx` is the same file with the grammar of that; else NULL. */
whittle_fileset whittle_recording_sources(whittle_arena *arena, const whittle_fileset *files,
                                          const whittle_snapshot *snapshot,
                                          const whittle_snapshot *cxx,
                                          const whittle_strings *targets);

/* Shell text that builds those, in their folder, as `program`. `check` is UBSan's for the fault
 * that is sought, or NULL. The other three are shell text. */
const char *whittle_recording_build(whittle_arena *arena, bool cxx, const char *check,
                                    const char *compiler, const char *options,
                                    const char *libraries, const char *program);

/* Shell text after which a run of the program writes the calls of that target to `path`. It
 * stops after that much CPU time. */
const char *whittle_recording_setting(whittle_arena *arena, size_t target, const char *path,
                                      double seconds);

whittle_recording whittle_recording_read(whittle_arena *arena, const whittle_debuginfo *info,
                                         whittle_text log);

/* The name of the function or stream at that address, or NULL. */
const char *whittle_recording_name(const whittle_recording *recording, uint64_t address);

#endif
