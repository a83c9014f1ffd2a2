/* Makes text fit to leave the machine: valid UTF-8 with no control codes, and without the paths
 * and the name that would tell who made the report. */
#ifndef WHITTLE_REPORT_PUBLISH_H
#define WHITTLE_REPORT_PUBLISH_H

#include "base/text.h"

typedef struct whittle_publisher whittle_publisher;

/* `root` is the input's and `scratch` the runner's; either may be NULL. */
const whittle_publisher *whittle_publisher_new(whittle_arena *arena, const char *root,
                                               const char *scratch);

/* One that only makes text valid, and leaves paths and names as they are. */
const whittle_publisher *whittle_publisher_plain(whittle_arena *arena);

/* Paths below the root or a job's folder become relative, the home folder becomes ~, and the
 * user's name becomes "user" where it is part of a path or an address. */
const char *whittle_publish(const whittle_publisher *publisher, whittle_text text);

#endif
