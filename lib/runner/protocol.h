/* What passes between the library and the runner's processes.
 *
 *     library --control--> runner --lifeline--> keeper, one for each slot in use
 *     library <-------------slot socket-------> keeper --> the command and all it starts
 *
 * The control socket opens with a greeting and its reply, and then carries orders of one byte,
 * which a signal handler can send. The runner passes them down each lifeline. A slot socket
 * carries requests and replies in turn, and an empty message to interrupt. */
#ifndef WHITTLE_RUNNER_PROTOCOL_H
#define WHITTLE_RUNNER_PROTOCOL_H

#include "base/message.h"
#include "runner/layout.h"
#include "runner/runner.h"

enum {
    WHITTLE_ORDER_PAUSE = 'p',
    WHITTLE_ORDER_RESUME = 'r',
    WHITTLE_ORDER_CANCEL = 'c',
    WHITTLE_ORDER_KEEPER = 'k' /* comes with the socket that the new keeper is to serve */
};

typedef enum whittle_resource {
    WHITTLE_RESOURCE_MEMORY, /* resident bytes */
    WHITTLE_RESOURCE_DISK,
    WHITTLE_RESOURCE_OUTPUT,
    WHITTLE_RESOURCE_PROCESSES,
    WHITTLE_RESOURCE_COUNT
} whittle_resource;

/* No limit on one file is lower. Below it, a write fails only if the disk is really full. */
enum {
    WHITTLE_LEAST_DISK = 64 << 20
};

typedef struct whittle_room {
    uint64_t of[WHITTLE_RESOURCE_COUNT];
} whittle_room;

/* From the weakest to the best. */
typedef enum whittle_sandbox_kind {
    WHITTLE_SANDBOX_NONE,
    WHITTLE_SANDBOX_LANDLOCK,
    WHITTLE_SANDBOX_MOUNTS, /* a namespace, where the scratch folder cannot be an upper layer */
    WHITTLE_SANDBOX_OVERLAYS
} whittle_sandbox_kind;

typedef struct whittle_confinement {
    whittle_sandbox_kind kind;
    whittle_strings writable; /* besides the slot; absolute and free of links */
    const char *root, *log;   /* see whittle_input; "" for none */
    bool own_test, original;
} whittle_confinement;

typedef struct whittle_job_request {
    const char *slot;         /* its folder */
    whittle_strings programs; /* the executable files that were put there */
    const char *preload;      /* "" unless the command is watched */
    const char *cache_program;
    whittle_room room;
    whittle_confinement confinement;
    whittle_command command;
} whittle_job_request;

typedef struct whittle_job_reply {
    const char *failure; /* "" unless the machine failed */
    whittle_room used;
    bool repeat;             /* it was cut short, and the next job has the overlay that it lacked */
    bool strayed;            /* see whittle_slot_strayed() */
    whittle_outcome outcome; /* without what watching adds */
} whittle_job_reply;

whittle_text whittle_job_request_encode(whittle_arena *arena, const whittle_job_request *request);
whittle_text whittle_job_reply_encode(whittle_arena *arena, const whittle_job_reply *reply);

/* False if the message is malformed. The result points into it. */
bool whittle_job_request_decode(whittle_arena *arena, whittle_reader reader,
                                whittle_job_request *out);
bool whittle_job_reply_decode(whittle_reader reader, whittle_job_reply *out);

#endif
