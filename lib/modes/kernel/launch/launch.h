/* A launch: which kernel runs, over how many work-items, and on what data. On disk it is a .sim
 * file in Oclgrind's format.
 *
 * That format gives arguments by position, but a reduction removes parameters. So the files that
 * we write name each argument's parameter in a comment, and arguments are bound by that name. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_LAUNCH_H
#define WHITTLE_MODES_KERNEL_LAUNCH_LAUNCH_H

#include "base/text.h"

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
    WHITTLE_SPACE_LOCAL
} whittle_space;

/* As the driver reports it, so macros and build options have had their effect. */
typedef struct whittle_parameter {
    const char *name;
    const char *type; /* without qualifiers: "float4*", "sample_t" */
    whittle_space space;
    bool is_const;
} whittle_parameter;

typedef struct whittle_entry_point {
    const char *name;
    size_t required_group[WHITTLE_DIMENSIONS]; /* zeros unless the kernel demands a size */
    WHITTLE_LIST(whittle_parameter) parameters;
} whittle_entry_point;

typedef WHITTLE_LIST(whittle_entry_point) whittle_entry_points;

typedef struct whittle_element {
    const char *name;
    size_t size;
    bool is_signed, is_float;
} whittle_element;

/* Holds every value of every element type exactly. */
typedef long double whittle_value;

typedef struct whittle_kernel_arg {
    const char *name;
    const whittle_element *element;
    size_t count;

    /* The values are listed, or else they are start, start + step, and so on. */
    const whittle_value *values;
    whittle_value start, step;

    bool blank; /* has no values: local memory, `noinit` or `null` */
    bool no_init, null, read_only, write_only;
    bool dump; /* its contents after the run are the result */
} whittle_kernel_arg;

typedef struct whittle_launch {
    const char *program, *kernel;
    size_t global[WHITTLE_DIMENSIONS], local[WHITTLE_DIMENSIONS];
    WHITTLE_LIST(whittle_kernel_arg) arguments;
} whittle_launch;

/* The element of a built-in scalar or vector type, or of a pointer to one; else NULL. `*lanes`
 * is the number of elements that the type takes up: 4 for float3. */
const whittle_element *whittle_element_of(const char *type, size_t *lanes);
whittle_value whittle_element_load(const whittle_element *element, const char *bytes, size_t index);

/* The shortest text that reads back as the same value. */
const char *whittle_element_show(whittle_arena *arena, const whittle_element *element,
                                 whittle_value value);

/* What the device is given; zeros if the argument is blank. */
whittle_text whittle_kernel_arg_bytes(whittle_arena *arena, const whittle_kernel_arg *argument);

const whittle_entry_point *whittle_entry_point_find(const whittle_entry_points *entries,
                                                    const char *name);
const whittle_parameter *whittle_parameter_find(const whittle_entry_point *entry, const char *name);
const whittle_kernel_arg *whittle_launch_find(const whittle_launch *launch, const char *name);
size_t whittle_launch_items(const whittle_launch *launch);

/* Reads a user's file, whose arguments belong by position to a kernel among `entries`; or, if
 * `entries` is NULL, one that whittle_launch_write() wrote. `path` is only for messages. */
whittle_status whittle_launch_read(whittle_arena *arena, const char *path, whittle_text text,
                                   const whittle_entry_points *entries, whittle_launch *out,
                                   whittle_error *error);
whittle_text whittle_launch_write(whittle_arena *arena, const whittle_launch *launch);

#endif
