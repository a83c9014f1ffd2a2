/* Lends the user's build to a compiler that it was not written for. */
#ifndef WHITTLE_MODES_RELEASE_BORROW_H
#define WHITTLE_MODES_RELEASE_BORROW_H

#include "diagnose/mode.h"
#include "toolchain/compiler.h"

/* As whittle_probe_run(), without the search. A setup that names a compiler gets that compiler's
 * spelling of the dialect, and loses the options of `call`, the user's own, that it refuses. */
whittle_status whittle_borrow_run(whittle_subject *subject, const whittle_call *call,
                                  whittle_probe *probe, whittle_error *error);

/* That as a `search`, whose `context` is the call. */
whittle_status whittle_borrow_search(whittle_subject *subject, whittle_probe *probe, bool *found,
                                     whittle_error *error);

/* Has the probe run like that, and with another version of the family if its own compiler cannot
 * build the program. Takes its `search` and `context`. */
void whittle_borrow_any(whittle_plan *plan, whittle_probe *probe, whittle_family family);

#endif
