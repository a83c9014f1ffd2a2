/* Runs an application under the layer, as a job like any other. */
#ifndef WHITTLE_MODES_KERNEL_CAPTURE_CAPTURE_H
#define WHITTLE_MODES_KERNEL_CAPTURE_CAPTURE_H

#include "diagnose/subject.h"

typedef struct whittle_capture {
    whittle_outcome outcome;
    bool loaded; /* the layer, by some process */
    bool hung;   /* in a build or a launch */
    double timeout;
    size_t launches, from_binaries;
    size_t missed; /* the number of a launch that it died in and that is not recorded; or 0 */

    const char *folder;
    whittle_strings events; /* their paths, in the order in which they happened */
    whittle_strings notes;
    whittle_strings environment; /* that we gave it */
} whittle_capture;

/* The subject's files are those of the diagnosis's input. The record lasts as long as the runner.
 * An application is run again if it loads its kernels from binaries, to make it build them, or if
 * it dies in a launch that was not kept. */
whittle_status whittle_capture_run(whittle_subject *subject, const whittle_command *command,
                                   whittle_capture *out, whittle_error *error);

/* Whether the application ended by itself, with status 0. */
bool whittle_capture_succeeded(const whittle_capture *capture);

#endif
