/* What the layer in an application writes, and the library reads.
 *
 * whittle-capture.so is an OpenCL layer: the loader puts it between the application and every
 * driver, however the loader itself was opened. It writes into the folder that WHITTLE_CAPTURE
 * names, and always before the call that it describes, so a driver's crash loses nothing.
 *
 *     unit-HASH        a source: its text; the number of headers; the name and text of each
 *     event-TIME-PID   a launch, or a build that did not succeed
 *     latest-PID       the last launch that is no event, for a process that dies in it
 *     note-HASH        a sentence on what could not be recorded
 *     tally-PID        a whittle_capture_tally
 *
 * An event is a message: the device's name; the driver's environment; whether the program is
 * linked; its link options; the number of launches before; the options of each unit; and then, as
 * one text, all that is the same whatever the options. That is the name of each unit, then the
 * kernel's name, which is empty for a build; whether data is missing; the dimensions; the global
 * size, local size and offset; and the number of arguments, each a kind and what follows it. */
#ifndef WHITTLE_MODES_KERNEL_CAPTURE_RECORD_H
#define WHITTLE_MODES_KERNEL_CAPTURE_RECORD_H

#include <stdatomic.h>

#define WHITTLE_CAPTURE_FOLDER "WHITTLE_CAPTURE"

/* The seconds after which a build or a launch hangs. The layer then ends the process. */
#define WHITTLE_CAPTURE_TIMEOUT "WHITTLE_CAPTURE_TIMEOUT"

/* If it is set, binaries of unknown source are called invalid, as a stale cache's would be. */
#define WHITTLE_CAPTURE_NO_BINARIES "WHITTLE_CAPTURE_NO_BINARIES"

/* The number, from 1, of the one launch that is worth keeping as the latest. */
#define WHITTLE_CAPTURE_WANTED "WHITTLE_CAPTURE_WANTED"

typedef enum whittle_recorded_kind {
    WHITTLE_RECORDED_VALUE,  /* its bytes */
    WHITTLE_RECORDED_LOCAL,  /* its size, which is 0 for a null pointer */
    WHITTLE_RECORDED_BUFFER, /* whether it is read-only, and write-only; its bytes */
    WHITTLE_RECORDED_PART,   /* the index of the buffer that holds it; its offset and size */
    WHITTLE_RECORDED_IMAGE,  /* kind, channel order and type; the region; its bytes */
    WHITTLE_RECORDED_SAMPLER /* addressing, filter, and whether it is normalized */
} whittle_recorded_kind;

typedef struct whittle_capture_tally {
    atomic_ulong launches;
    atomic_ulong from_binaries; /* of those */
    atomic_ulong hung;
    atomic_ulong missed; /* the number of the launch under way, if there was no time to keep it */
} whittle_capture_tally;

#endif
