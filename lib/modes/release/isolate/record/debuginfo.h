/* The types, variables and functions of a built program in C or C++, from its DWARF. Names come
 * with their namespaces and classes. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_DEBUGINFO_H
#define WHITTLE_MODES_RELEASE_ISOLATE_DEBUGINFO_H

#include "base/dictionary.h"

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

typedef enum whittle_reference {
    WHITTLE_NO_REFERENCE,
    WHITTLE_LVALUE_REFERENCE,
    WHITTLE_RVALUE_REFERENCE
} whittle_reference;

typedef struct whittle_layout_type whittle_layout_type;

/* A member, a base, a parameter or a variable. */
typedef struct whittle_datum {
    const char *name; /* NULL for an anonymous member */
    const whittle_layout_type *type;
    uint64_t offset;    /* in its record, or in the program */
    unsigned bit, bits; /* of a bit-field, from that byte on */
    bool constant;

    /* Of C++. */
    const whittle_layout_type *owner; /* the class that declares a member */
    const char *declared; /* a parameter's very type, but `*` for a reference; may be NULL */
} whittle_datum;

typedef WHITTLE_LIST(whittle_datum) whittle_data;

/* Without typedefs and qualifiers. One type is one object. */
struct whittle_layout_type {
    whittle_shape shape;
    uint64_t size;
    const char *spelling;              /* NULL if a variable cannot be declared by a prefix */
    const whittle_layout_type *target; /* of a pointer or an array */
    whittle_data members;              /* the inherited too */

    /* Of C++. */
    whittle_reference reference; /* it has the shape of a pointer */
    bool is_enum;
    const char *name; /* of a class, without its scope */
    unsigned line;    /* of its definition; 0 if that is in a header */
    whittle_data bases;
    bool has_constructor;
    bool special;                 /* to declare a variable would run code, or is not allowed */
    bool polymorphic, has_tables; /* it, or any part of it, points to a virtual table */
};

static inline uint64_t whittle_datum_size(const whittle_datum *datum)
{
    return datum->bits ? (datum->bit + datum->bits + 7) / 8 : datum->type->size;
}

typedef struct whittle_routine {
    const char *name;     /* see whittle_bare_name() */
    const char *spelling; /* NULL if it cannot be named */
    uint64_t offset, end;
    const whittle_layout_type *result;
    whittle_data parameters;
    const char *method; /* what follows `->` in a call, if the first parameter is `this` */
} whittle_routine;

typedef struct whittle_debuginfo {
    bool cxx;
    whittle_data variables;                  /* that are not local */
    WHITTLE_LIST(whittle_routine) functions; /* by offset */
} whittle_debuginfo;

/* Reads the first unit of the program. False if it has none. */
bool whittle_debuginfo_read(whittle_arena *arena, const char *path, whittle_debuginfo *out);

/* The function whose code holds that offset, or NULL. */
const whittle_routine *whittle_routine_around(const whittle_debuginfo *info, uint64_t offset);

/* Without scopes and template arguments. All operators are "operator". */
whittle_text whittle_bare_name(const char *name);

/* For a dictionary by address or offset. */
static inline whittle_text whittle_key_of(const uint64_t *number)
{
    return (whittle_text){ (const char *)number, sizeof *number };
}

#endif
