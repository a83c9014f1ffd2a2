/* The messages for a user's test that is of no use, with the likely cause. */
#ifndef WHITTLE_DRIVER_EXPLAIN_H
#define WHITTLE_DRIVER_EXPLAIN_H

#include "driver/state.h"

/* The test refused the original. Returns WHITTLE_ERR_UNINTERESTING. */
whittle_status whittle_explain_refusal(const whittle_driver *driver);

/* Adds to the message of a WHITTLE_ERR_ARGUMENT from opening or first running the test. A script
 * that is there but cannot be started makes it WHITTLE_ERR_UNINTERESTING. */
whittle_status whittle_explain_unstartable(const whittle_driver *driver);

/* The test accepted empty files. Returns WHITTLE_ERR_VACUOUS. */
whittle_status whittle_explain_vacuous(const whittle_driver *driver);

#endif
