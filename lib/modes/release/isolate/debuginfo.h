/* The types, variables and functions of a built C program, from its DWARF. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_DEBUGINFO_H
#define WHITTLE_MODES_RELEASE_ISOLATE_DEBUGINFO_H

#include "base/text.h"

typedef enum whittle_shape {
    WHITTLE_SHAPE_UNKNOWN, /* void, a function, an incomplete or an unusual type */
    WHITTLE_SHAPE_SIGNED,
    WHITTLE_SHAPE_UNSIGNED,
    WHITTLE_SHAPE_REAL,
    WHITTLE_SHAPE_POINTER,
    WHITTLE_SHAPE_ARRAY,
    WHITTLE_SHAPE_STRUCT,
    WHITTLE_SHAPE_UNION
} whittle_shape;

typedef struct whittle_layout_type whittle_layout_type;

/* A member, a parameter or a variable. */
typedef struct whittle_datum {
    const char *name; /* NULL for an anonymous member */
    const whittle_layout_type *type;
    uint64_t offset;    /* in its record, or in the program */
    unsigned bit, bits; /* of a bit-field, from that byte on */
    bool constant;
} whittle_datum;

typedef WHITTLE_LIST(whittle_datum) whittle_data;

/* Without typedefs and qualifiers. One type is one object. */
struct whittle_layout_type {
    whittle_shape shape;
    uint64_t size;
    const char *spelling;              /* NULL if a variable cannot be declared by a prefix */
    const whittle_layout_type *target; /* of a pointer or an array */
    whittle_data members;
};

typedef struct whittle_routine {
    const char *name;
    uint64_t offset;
    const whittle_layout_type *result;
    whittle_data parameters;
} whittle_routine;

typedef struct whittle_debuginfo {
    whittle_data variables; /* of file scope */
    WHITTLE_LIST(whittle_routine) functions;
} whittle_debuginfo;

/* Reads the first unit of the program. False if it has none. */
bool whittle_debuginfo_read(whittle_arena *arena, const char *path, whittle_debuginfo *out);

/* NULL if there is none. */
const whittle_routine *whittle_routine_at(const whittle_debuginfo *info, uint64_t offset);
const whittle_routine *whittle_routine_named(const whittle_debuginfo *info, const char *name);

#endif
