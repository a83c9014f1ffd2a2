/* What recorder.c writes: records of one size. It is compiled into the user's program. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_RECORD_H
#define WHITTLE_MODES_RELEASE_ISOLATE_RECORD_H

#include <stdint.h>

/* What may be pointed to by name, besides the program's own. */
/* clang-format off */
#define WHITTLE_LIBRARY_NAMES(X)                                                                   \
    X(stdin) X(stdout) X(stderr) X(malloc) X(calloc) X(realloc) X(free) X(strcmp) X(strcasecmp)    \
    X(strlen) X(fclose) X(printf) X(fprintf) X(puts) X(exit) X(abort)
/* clang-format on */

typedef enum whittle_call_record_kind {
    WHITTLE_RECORD_IMAGE,     /* the program lies from `address` to `value` */
    WHITTLE_RECORD_STACK,     /* likewise */
    WHITTLE_RECORD_NAME,      /* number `value` of the library's names is `address` */
    WHITTLE_RECORD_ALLOCATED, /* `value` bytes */
    WHITTLE_RECORD_RAN,       /* the function at `address`, for the first time */

    /* A constructor's code at `value` has set a virtual table, `size` bytes into its object. */
    WHITTLE_RECORD_TABLE,

    /* A call of the code at `address`, after `value` allocations, and in the order of time what
     * belongs to it. */
    WHITTLE_RECORD_CALL,
    WHITTLE_RECORD_ARGUMENT, /* lies at `address`; its bytes follow as reads */
    WHITTLE_RECORD_READ,     /* `size` bytes, of which some are new to the call, held `value` */
    WHITTLE_RECORD_STRING,   /* the same, for text behind a pointer, which a library may read */
    WHITTLE_RECORD_WRITE,
    WHITTLE_RECORD_FRESH,   /* `value` bytes were allocated */
    WHITTLE_RECORD_FREED,   /* `value` is a whittle_release_form */
    WHITTLE_RECORD_ENTERED, /* the function at `address` */
    WHITTLE_RECORD_FAULTY,  /* a check of UBSan's has failed */
    WHITTLE_RECORD_ESCAPED  /* the function at `address` did not return */
} whittle_call_record_kind;

typedef enum whittle_release_form {
    WHITTLE_BY_FREE,
    WHITTLE_BY_DELETE,
    WHITTLE_BY_DELETE_ARRAY
} whittle_release_form;

typedef struct whittle_call_record {
    uint32_t kind;
    uint16_t size, known; /* a bit for each byte of `value` that the call had not written */
    uint64_t address, value;
} whittle_call_record;

#endif
