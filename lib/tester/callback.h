/* An oracle that is a function of the program that embeds whittle. It needs no runner. */
#ifndef WHITTLE_TESTER_CALLBACK_H
#define WHITTLE_TESTER_CALLBACK_H

#include "tester/oracle.h"

/* `arena` dies with the trial. Each text of `files` ends in an uncounted NUL. */
typedef whittle_answer whittle_callback(void *context, whittle_arena *arena,
                                        const whittle_fileset *files);

/* Unless `concurrent`, `judge` is called only on the thread that runs the reduction. */
whittle_oracle *whittle_callback_open(whittle_arena *arena, whittle_callback *judge, void *context,
                                      bool concurrent);

#endif
