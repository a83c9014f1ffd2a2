/* The parts of whittle-capture.so; record.h says what it writes. It lives in somebody else's
 * process, so whatever goes wrong here, the application's call is still made. */
#ifndef WHITTLE_MODES_KERNEL_CAPTURE_LAYER_LAYER_H
#define WHITTLE_MODES_KERNEL_CAPTURE_LAYER_LAYER_H

#include "base/message.h"
#include "modes/kernel/capture/record.h"
#include "source/fileset.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

/* The next layer, or the drivers. */
extern const cl_icd_dispatch *whittle_next;
extern whittle_capture_tally *whittle_tally;

/* layer.c */

/* Runs `body` under the layer's lock, with an arena that goes afterwards. All that follows, but for
 * the watchdog, is only called there. */
void whittle_layer_work(void (*body)(whittle_arena *arena, void *context), void *context);

uint64_t whittle_layer_hash(whittle_text text);

/* How many bytes the record may still grow by. */
size_t whittle_layer_room(void);

/* Returns false if there is no room. A file that is replaced takes none. */
bool whittle_layer_save(whittle_arena *arena, const char *name, whittle_text text, bool replaces);
void whittle_layer_remove(whittle_arena *arena, const char *name);
void whittle_layer_note(whittle_arena *arena, const char *sentence);

typedef enum whittle_object_kind {
    WHITTLE_OBJECT_MEMORY = 1,
    WHITTLE_OBJECT_SAMPLER,
    WHITTLE_OBJECT_PROGRAM,
    WHITTLE_OBJECT_KERNEL,

    /* These are known by a hash, in place of a handle. */
    WHITTLE_OBJECT_BINARY,
    WHITTLE_OBJECT_HISTORY, /* of the launches of one kernel of one program */
    WHITTLE_OBJECT_LAUNCH
} whittle_object_kind;

/* What is known of a handle stays until the driver gives its address to another object. */
typedef struct whittle_object {
    uint64_t key;
    whittle_object_kind kind;
    whittle_arena *arena; /* of its own, for `data`; or NULL */
    void *data;
} whittle_object;

/* NULL unless the key is known as one of that kind. */
whittle_object *whittle_object_find(uint64_t key, whittle_object_kind kind);

/* Forgets what the key stood for. `data` is `size` zeroed bytes. */
whittle_object *whittle_object_add(whittle_arena *arena, uint64_t key, whittle_object_kind kind,
                                   size_t size);

/* watchdog.c. The last two go around a call that a driver may never come back from. */

void whittle_watchdog_set(double seconds);
void whittle_watchdog_begin(void);
void whittle_watchdog_end(void);

/* programs.c */

typedef struct whittle_program_record {
    whittle_strings units, options; /* the names of their files, and the options of each */
    bool linked;
    const char *link_options;
    const char *origin; /* "a binary" or "SPIR-V" for a program without source; or NULL */
} whittle_program_record;

void whittle_programs_hook(cl_icd_dispatch *table);

/* A whole event. `rest` follows the names of the units. */
whittle_text whittle_event_write(whittle_arena *arena, cl_device_id device,
                                 const whittle_program_record *program, uint64_t before,
                                 whittle_text rest);
const char *whittle_event_name(whittle_arena *arena);

/* headers.c */

/* The text of a unit's file. `given` are the headers that clCompileProgram takes. `*options` loses
 * the include folders. */
whittle_text whittle_unit_write(whittle_arena *arena, whittle_text source,
                                const whittle_fileset *given, const char **options);

/* arguments.c */

typedef struct whittle_kept_argument {
    bool set, shared_virtual;
    size_t size, capacity;
    char *bytes;
    bool has_value;
    cl_mem memory;
    cl_sampler sampler;
} whittle_kept_argument;

/* The `data` of a kernel's object. */
typedef WHITTLE_LIST(whittle_kept_argument) whittle_kept_arguments;

void whittle_arguments_hook(cl_icd_dispatch *table);

/* snapshot.c */

typedef struct whittle_enqueue {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint waits;
    const cl_event *wait_list;
} whittle_enqueue;

/* Adds all but the contents of memory to `shape`, and gives the size of those. Returns why the
 * launch cannot be recorded, or NULL. */
const char *whittle_arguments_survey(const whittle_enqueue *call, whittle_buffer *shape,
                                     size_t *bytes);

/* With at most `most` bytes of memory. False if the driver does not hand them over. */
bool whittle_arguments_write(const whittle_enqueue *call, size_t most, whittle_buffer *out);

/* launches.c */

void whittle_launches_hook(cl_icd_dispatch *table);

#endif
