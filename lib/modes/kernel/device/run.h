/* One run of the launcher program, as an observation. */
#ifndef WHITTLE_MODES_KERNEL_DEVICE_RUN_H
#define WHITTLE_MODES_KERNEL_DEVICE_RUN_H

#include "base/pattern.h"
#include "diagnose/subject.h"
#include "modes/kernel/device/dumps.h"
#include "modes/kernel/device/options.h"

/* One way to build the program. */
typedef struct whittle_cl_build {
    const char *device; /* as the user names it; "" is the first */
    whittle_call options;
    whittle_strings environment; /* NAME=VALUE */
} whittle_cl_build;

/* Whether both are for one device, under one driver. */
bool whittle_cl_builds_meet(const whittle_cl_build *a, const whittle_cl_build *b);

/* An observation's details. */
typedef struct whittle_launcher_report {
    const char *versions, *device; /* "" if the launcher did not get so far */
    whittle_entry_points entries;
    whittle_dumps dumps;
    bool checked_arithmetic;
} whittle_launcher_report;

const whittle_launcher_report *whittle_launcher_report_of(const whittle_observation *seen);

/* What all runs share. Several threads may use it at once. */
typedef struct whittle_launcher {
    const char *path;
    const char *source; /* the name of the program's file */

    /* The other files that are compiled apart and linked with it, if the program `links`. */
    whittle_strings units;
    bool links;

    const whittle_signature_rules *rules; /* the caller sets them */
    const whittle_pattern *error_line, *quoted;
} whittle_launcher;

typedef struct whittle_launcher_job {
    whittle_cl_build build;
    double cpu_limit;
    bool checks;               /* switches on Oclgrind's */
    bool measures;             /* asks for the layouts of the types that are not built in */
    whittle_strings simulator; /* Oclgrind and its options, or empty for a real device */
} whittle_launcher_job;

/* Finds the program and prepares all but `source`. */
whittle_status whittle_launcher_find(whittle_arena *arena, const char *helper_folder,
                                     whittle_launcher *out, whittle_error *error);

/* Appends the name of the program's file, and those of the units that the subject still has. */
void whittle_launcher_add_sources(const whittle_launcher *launcher, const whittle_subject *subject,
                                  whittle_strings *out);

/* In the subject's slot. Options or a launch that the driver refuses are an obstacle, and no
 * failure. Buffers are not compared. */
whittle_status whittle_launcher_observe(const whittle_launcher *launcher, whittle_subject *subject,
                                        const whittle_launcher_job *job, whittle_observation *out,
                                        whittle_error *error);

/* For a command that loads a driver. Thousands of candidates are not to fill the caches in the
 * user's home folder. */
whittle_strings whittle_driver_environment(whittle_arena *arena, const char *cache_folder);

/* The `cpu_limit` that this run would just have needed. */
double whittle_launcher_seconds(const whittle_observation *seen);

/* The start of what the run printed, for messages. */
const char *whittle_launcher_log(whittle_arena *arena, const whittle_observation *seen);

#endif
