/* A command that failed because the machine ran short says nothing about its files. */
#ifndef WHITTLE_RUNNER_SHORTAGE_H
#define WHITTLE_RUNNER_SHORTAGE_H

#include "runner/runner.h"

/* Fails if the command seems to have met a full disk under `scratch` or a failed fork. It was
 * given files of `input_bytes`. */
whittle_status whittle_shortage_check(const char *scratch, size_t input_bytes,
                                      const whittle_outcome *outcome, whittle_error *error);

/* Writes the message for a full disk. */
whittle_status whittle_shortage_of_disk(const char *scratch, whittle_error *error);

#endif
