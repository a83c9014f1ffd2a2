/* A launch: which kernel runs, over how many work-items, and on what data. A reduction removes
 * parameters, so arguments are bound to them by name. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_LAUNCH_H
#define WHITTLE_MODES_KERNEL_LAUNCH_LAUNCH_H

#include "modes/kernel/launch/image.h"

/* The launch's name among the files. Without it, the program is only built. */
#define WHITTLE_LAUNCH_NAME "launch.sim"

enum {
    WHITTLE_DIMENSIONS = 3,
    WHITTLE_LAUNCH_MAX_BYTES = 1 << 28 /* of all arguments together */
};

typedef enum whittle_space {
    WHITTLE_SPACE_PRIVATE,
    WHITTLE_SPACE_GLOBAL,
    WHITTLE_SPACE_CONSTANT,
    WHITTLE_SPACE_LOCAL,
    WHITTLE_SPACE_IMAGE,
    WHITTLE_SPACE_SAMPLER,
    WHITTLE_SPACE_OTHER /* a pipe or a queue, which no launch describes */
} whittle_space;

/* As the driver reports it, so macros and build options have had their effect. */
typedef struct whittle_parameter {
    const char *name;
    const char *type; /* without qualifiers: "float4*", "sample_t" */
    whittle_space space;
    bool is_const;          /* or a read-only image */
    whittle_cl_type layout; /* of the value, or of what it points to */
} whittle_parameter;

typedef struct whittle_entry_point {
    const char *name;
    size_t required_group[WHITTLE_DIMENSIONS]; /* zeros unless the kernel demands a size */
    WHITTLE_LIST(whittle_parameter) parameters;
} whittle_entry_point;

typedef WHITTLE_LIST(whittle_entry_point) whittle_entry_points;

typedef struct whittle_kernel_arg {
    const char *name;
    whittle_cl_type type; /* a scalar, or a struct that is no mere array of one */
    size_t count;         /* of that type */

    /* The values are listed member by member, or they are the first bytes of a file, or else they
     * are start, start + step, and so on. */
    const whittle_value *values;
    const char *file;
    whittle_text data; /* of that file, once it has been attached */
    whittle_value start, step;

    /* The argument whose memory this one is part of, from byte `at` on; or NULL. */
    const char *shares;
    size_t at;

    whittle_image image;
    whittle_sampler sampler;

    bool blank; /* has no values: local or shared memory, a sampler, `noinit` or `null` */
    bool no_init, null, read_only, write_only;
    bool dump; /* its contents after the run are the result */
} whittle_kernel_arg;

typedef struct whittle_launch {
    const char *program, *kernel;
    size_t global[WHITTLE_DIMENSIONS];
    size_t local[WHITTLE_DIMENSIONS]; /* zeros leave it to the driver */
    size_t offset[WHITTLE_DIMENSIONS];
    size_t dimensions; /* 0 is 3 */
    WHITTLE_LIST(whittle_kernel_arg) arguments;
} whittle_launch;

static inline size_t whittle_kernel_arg_size(const whittle_kernel_arg *argument)
{
    return argument->count * argument->type.size;
}

/* Whether it is `blank` whatever its parameter. */
static inline bool whittle_kernel_arg_lacks_values(const whittle_kernel_arg *argument)
{
    return argument->null || argument->no_init || argument->shares || argument->sampler.addressing;
}

static inline bool whittle_launch_has_offset(const whittle_launch *launch)
{
    return launch->offset[0] || launch->offset[1] || launch->offset[2];
}

/* What the device is given; zeros if the argument is blank. A file has to be attached. */
whittle_text whittle_kernel_arg_bytes(whittle_arena *arena, const whittle_kernel_arg *argument);

/* A buffer or an image. */
bool whittle_parameter_is_memory_object(const whittle_parameter *parameter);

/* Whether the kernel can leave a result there. */
bool whittle_parameter_is_output(const whittle_parameter *parameter);

/* Whether only the compiler knows its layout, and has not been asked. */
bool whittle_parameter_is_unmeasured(const whittle_parameter *parameter);

const whittle_entry_point *whittle_entry_point_find(const whittle_entry_points *entries,
                                                    const char *name);

/* WHITTLE_ERR_ARGUMENT if a parameter is of a kind that no launch describes. */
whittle_status whittle_entry_point_check(const whittle_entry_point *entry, whittle_error *error);

/* `entry` may be NULL. */
const whittle_parameter *whittle_parameter_find(const whittle_entry_point *entry, const char *name);
const whittle_kernel_arg *whittle_launch_find(const whittle_launch *launch, const char *name);
size_t whittle_launch_items(const whittle_launch *launch);

/* False if the last work-group is smaller than the others. */
bool whittle_launch_is_uniform(const whittle_launch *launch);

/* A copy whose arguments can be changed. */
whittle_launch whittle_launch_copy(whittle_arena *arena, const whittle_launch *launch);

#endif
