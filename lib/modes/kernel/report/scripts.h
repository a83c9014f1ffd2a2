/* What the output folder adds to a kernel: the launch, host.c and the scripts that run it. */
#ifndef WHITTLE_MODES_KERNEL_REPORT_SCRIPTS_H
#define WHITTLE_MODES_KERNEL_REPORT_SCRIPTS_H

#include "modes/kernel/state.h"

/* What the host program runs under, with a space after it. */
const char *whittle_host_wrapper(const whittle_subject *subject);
whittle_status whittle_kernel_attach(whittle_subject subject, bool final, whittle_finding *finding,
                                     whittle_error *error);

#endif
