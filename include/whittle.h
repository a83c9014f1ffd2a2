/* libwhittle: a test-case reducer for C and OpenCL. */
#ifndef WHITTLE_H
#define WHITTLE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WHITTLE_API __attribute__((visibility("default")))

/* Values are part of the ABI: append, never renumber. */
typedef enum whittle_status {
    WHITTLE_OK = 0,
    WHITTLE_ERR_ARGUMENT = 1,
    WHITTLE_ERR_MEMORY = 2,
    WHITTLE_ERR_SYSTEM = 3,
    WHITTLE_ERR_LIMIT = 4,         /* the input is past a documented limit */
    WHITTLE_ERR_UNINTERESTING = 5, /* the original input does not show the failure */
    WHITTLE_ERR_CANCELLED = 6,
    WHITTLE_ERR_VACUOUS = 7, /* the outcome does not depend on the input */
    WHITTLE_ERR_BUSY = 8     /* another run, or an editor, has the same files */
} whittle_status;

#ifdef __cplusplus
}
#endif

#endif
