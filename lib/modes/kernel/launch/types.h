/* The types of OpenCL C, as far as a launch has to know them: which numbers lie where. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_TYPES_H
#define WHITTLE_MODES_KERNEL_LAUNCH_TYPES_H

#include "base/text.h"

enum {
    WHITTLE_MOST_MEMBERS = 1024
};

typedef struct whittle_element {
    const char *name;
    size_t size;
    bool is_signed, is_float;
} whittle_element;

/* Holds every value of every element type exactly. */
typedef long double whittle_value;

typedef struct whittle_struct_member {
    const whittle_element *element;
    size_t offset;
} whittle_struct_member;

/* A scalar, or a vector or struct taken apart into scalars. What lies between them is padding. */
typedef struct whittle_cl_type {
    size_t size;  /* 0 if it is not known */
    size_t count; /* 0 if the members are not */
    const whittle_struct_member *members;
} whittle_cl_type;

/* "float". Any other name gives a zeroed type. */
whittle_cl_type whittle_cl_scalar(const char *name);

/* A built-in scalar or vector type, or a pointer to one: "float3*". Else zeroed. A half is
 * taken as its bits. */
whittle_cl_type whittle_cl_builtin(whittle_arena *arena, const char *name);

/* The scalar that the type is an array of, without padding; else zeroed. */
whittle_cl_type whittle_cl_type_flatten(const whittle_cl_type *type);

/* The widest integer that `size` bytes are a whole number of, up to int. */
whittle_cl_type whittle_cl_words(size_t size);

/* As text, a type is its members with any padding in bytes: "char,3,float*2". */
const char *whittle_cl_type_write(whittle_arena *arena, const whittle_cl_type *type);
bool whittle_cl_type_read(whittle_arena *arena, const char *text, whittle_cl_type *out);

/* `index` counts the scalars of an array of the type. */
const whittle_element *whittle_cl_element(const whittle_cl_type *type, size_t index);
whittle_value whittle_cl_load(const whittle_cl_type *type, const char *bytes, size_t index);
void whittle_cl_store(const whittle_cl_type *type, char *bytes, size_t index, whittle_value value);

bool whittle_element_holds(const whittle_element *element, whittle_value value);

/* The shortest text that reads back as the same value. */
const char *whittle_element_show(whittle_arena *arena, const whittle_element *element,
                                 whittle_value value);

#endif
