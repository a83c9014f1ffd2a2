/* One event of a record, as a program and a launch. */
#ifndef WHITTLE_MODES_KERNEL_CAPTURE_EVENT_H
#define WHITTLE_MODES_KERNEL_CAPTURE_EVENT_H

#include "base/message.h"
#include "modes/kernel/capture/capture.h"
#include "modes/kernel/device/run.h"

typedef struct whittle_event {
    whittle_cl_build build; /* its environment is what the application itself has set */
    whittle_fileset files;
    const char *source;    /* the file with the kernel */
    whittle_strings units; /* the others, if it `links` */
    bool links;

    size_t before;      /* launches, in its process */
    const char *kernel; /* NULL for a build that did not succeed */
    bool partial;
    whittle_hash hash; /* of all but the options */
    whittle_reader rest;
} whittle_event;

/* Both are WHITTLE_ERR_ARGUMENT, with the reason, for what cannot be replayed. */
whittle_status whittle_event_read(whittle_arena *arena, const whittle_capture *capture,
                                  const char *path, whittle_event *out, whittle_error *error);

/* `features` are the source's. Each argument with values has them as its `data`. */
whittle_status whittle_event_launch(whittle_arena *arena, const whittle_event *event,
                                    const whittle_entry_point *entry, unsigned features,
                                    whittle_launch *out, whittle_error *error);

#endif
