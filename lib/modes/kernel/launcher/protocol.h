/* What the oracle and the launcher program agree on.
 *
 *     whittle-launcher list
 *     whittle-launcher -STEPS DEVICE OPTIONS REPORT LAUNCH SOURCE...
 *     whittle-launcher stay DEVICE
 *
 * The last is a resident, as runner.h has it, since a driver's first build may take several times
 * as long as its next. The words of each job are a message in the file WHITTLE_LAUNCHER_ORDER.
 *
 * STEPS are any of the letters below, and LAUNCH is empty to build only. The launcher adds to the
 * file REPORT, as a message, after each stage, so what is there tells where a driver died:
 *
 *     device chosen   its description and its name
 *     program built   the number of kernels; for each its name, required work-group size and number
 *                     of parameters; for each of those name, type, space, constness and layout
 *     kernel run      whether arithmetic was checked; how many runs gave the same; the name and
 *                     bytes of each dump
 *
 * The build log and all complaints go to standard error. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCHER_PROTOCOL_H
#define WHITTLE_MODES_KERNEL_LAUNCHER_PROTOCOL_H

enum {
    WHITTLE_STEP_LINK = 'l',    /* compile the sources apart, and link them */
    WHITTLE_STEP_MEASURE = 'm', /* find the layouts: of the launch's dumps, or else of all */
    WHITTLE_STEP_CHECK = 'c',   /* inside Oclgrind: add the checks on arithmetic */
    WHITTLE_STEP_REPEAT = 'r'   /* run a small launch several times */
};

#define WHITTLE_LAUNCHER_ORDER ".whittle-order"

/* The name of the dump that holds what the kernel printed, if it did. No parameter can have it. */
#define WHITTLE_PRINTED "printf()"

/* The kernel that measures. */
#define WHITTLE_MEASURE "whittle_measure"

/* Exit statuses, away from those that a driver might exit with. */
enum {
    WHITTLE_LAUNCHER_BROKEN = 110, /* the machine failed */
    WHITTLE_LAUNCHER_NO_DEVICE,
    WHITTLE_LAUNCHER_BAD_OPTIONS,
    WHITTLE_LAUNCHER_BUILD_ERROR,
    WHITTLE_LAUNCHER_BAD_LAUNCH,
    WHITTLE_LAUNCHER_RUN_ERROR
};

/* Precedes the frames that the launcher prints when a signal ends it. */
#define WHITTLE_LAUNCHER_BACKTRACE "Backtrace of the launcher:\n"

/* A failed check on arithmetic makes Oclgrind report an invalid write through a pointer of one
 * of these names. */
#define WHITTLE_MARK_OVERFLOW "whittle.overflow"
#define WHITTLE_MARK_DIVISION "whittle.division"
#define WHITTLE_MARK_CONVERSION "whittle.conversion"

#endif
