/* Why two right builds of a kernel may give different results. */
#ifndef WHITTLE_MODES_KERNEL_VERDICT_LATITUDE_H
#define WHITTLE_MODES_KERNEL_VERDICT_LATITUDE_H

#include "modes/kernel/probes/features.h"

/* The first reason that the features give, or NULL. The phrase is for a difference that nobody has
 * complained of, and is more readily given. The sentence keeps the compiler from being blamed. */
const char *whittle_latitude_phrase(unsigned features);
const char *whittle_latitude_sentence(unsigned features);

#endif
