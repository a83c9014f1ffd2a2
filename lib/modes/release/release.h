/* The oracle behind `whittle release`: two shell lines build and run the same program, and one of
 * them goes wrong. It finds out how and why, and keeps both while the program shrinks. */
#ifndef WHITTLE_MODES_RELEASE_RELEASE_H
#define WHITTLE_MODES_RELEASE_RELEASE_H

#include "diagnose/settings.h"

/* Uses `debug`, `release`, `tolerance` and `timeout` of the settings. */
whittle_oracle_opener whittle_release_open;

#endif
