/* Writes host.c: the kernel, its launch and both sides as one program, which needs only a C
 * compiler and an OpenCL driver. */
#ifndef WHITTLE_MODES_KERNEL_REPORT_HOST_H
#define WHITTLE_MODES_KERNEL_REPORT_HOST_H

#include "modes/kernel/device/run.h"

/* The program prints these as it starts each stage on the failing side. */
#define WHITTLE_HOST_BUILDING "Failing side: building"
#define WHITTLE_HOST_RUNNING "Failing side: running"

typedef struct whittle_host {
    const whittle_fileset *files, *extras;
    whittle_strings sources; /* the program's file, or all that it links */
    bool links;
    whittle_failure_kind failure;
    double tolerance, hang_seconds;

    /* The launch fits the entry point, which is NULL if the failure is in the build. */
    whittle_launch launch;
    const whittle_entry_point *entry;

    /* Of each side. A working side without a report is left out. */
    const whittle_cl_build *builds;
    const whittle_launcher_report *reports[2];

    /* The working side's results are written into the program, for where that side is missing. It
     * always is if it is `out_of_reach` of a process that has the failing side's driver. */
    bool two_drivers, out_of_reach;
} whittle_host;

whittle_text whittle_host_write(whittle_arena *arena, const whittle_host *host);

#endif
