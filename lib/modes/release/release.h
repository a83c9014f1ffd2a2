/* The mode behind `whittle release`: two shell lines build and run the same program, and one of
 * them goes wrong. */
#ifndef WHITTLE_MODES_RELEASE_RELEASE_H
#define WHITTLE_MODES_RELEASE_RELEASE_H

#include "diagnose/mode.h"

/* Uses `debug`, `release`, `tolerance` and `timeout` of the settings. */
extern const whittle_mode whittle_release_mode;

#endif
