/* The function that sees a failure writes the message; its callers pass the status up. */
#ifndef WHITTLE_BASE_ERROR_H
#define WHITTLE_BASE_ERROR_H

#include "whittle.h"

/* Fixed in size, so that running out of memory can be reported. */
typedef struct whittle_error {
    char message[8192];
} whittle_error;

/* Writes the message and returns `status`. */
whittle_status whittle_fail(whittle_error *error, whittle_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Writes the message, followed by ": " and the text of errno. */
whittle_status whittle_fail_errno(whittle_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns from the calling function if `call` fails. */
#define WHITTLE_TRY(call)                                                                          \
    do {                                                                                           \
        whittle_status tried_ = (call);                                                            \
        if (tried_ != WHITTLE_OK)                                                                  \
            return tried_;                                                                         \
    } while (0)

#endif
