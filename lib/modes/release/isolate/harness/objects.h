/* The memory that one recorded call used, as objects that C can declare. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_OBJECTS_H
#define WHITTLE_MODES_RELEASE_ISOLATE_OBJECTS_H

#include "modes/release/isolate/record/recording.h"

/* An array of one type, or a variable of the program. */
typedef struct whittle_c_object {
    whittle_extent extent, block;    /* the block of the heap that holds it; zeroed if none does */
    const whittle_layout_type *type; /* of an element */
    const char *name;
    bool global, constant;
    bool freed;     /* by the call */
    bool allocated; /* it has to come from calloc, since it is freed or has no known type */
    whittle_release_form form; /* in which it is freed */
    bool constructed;          /* it needs its virtual tables */
} whittle_c_object;

/* A number or a pointer inside an object. */
typedef struct whittle_leaf {
    const char *path;    /* ".items[3].size", from the object's element on */
    whittle_datum datum; /* its `offset` is the address */
    bool in_array;
} whittle_leaf;

typedef WHITTLE_LIST(whittle_leaf) whittle_leaves;

typedef struct whittle_memory {
    whittle_arena *arena;
    const whittle_recording *recording;
    whittle_dictionary bytes; /* by address, as they were before the call */
    WHITTLE_LIST(whittle_c_object) objects;
    WHITTLE_LIST(whittle_extent) fresh;
    size_t allocations;
    bool whole_blocks;

    /* In the order of time, with the text behind each pointer to char among the reads. */
    WHITTLE_LIST(whittle_call_record) reads, writes;
    whittle_data arguments; /* each `offset` is an address */
} whittle_memory;

/* With `whole_blocks`, each block of the heap is one array of bytes. That reads badly, but an arena
 * may find its header, or one object from another, by arithmetic. */
whittle_memory whittle_memory_of(whittle_arena *arena, const whittle_recording *recording,
                                 const whittle_recorded_call *call, bool whole_blocks);

/* Whether a block of the heap has become several objects. */
bool whittle_memory_splits_blocks(const whittle_memory *memory);

/* The object that holds the address, or else that ends there; or NULL. */
whittle_c_object *whittle_memory_object(const whittle_memory *memory, uint64_t address);

/* Whether all of a number's bytes are known. Those that are not count as 0 in `*value`. */
bool whittle_memory_value(const whittle_memory *memory, const whittle_datum *number,
                          uint64_t *value);

/* Whether the program has memory there. */
bool whittle_memory_is_address(const whittle_memory *memory, uint64_t value);

/* leaves.c. Those that an access touches. Of a union, the member that suits the access best. */
whittle_leaves whittle_leaves_of(const whittle_memory *memory, const whittle_c_object *object,
                                 const whittle_call_record *access);

/* The path to a part of that type at `address`, from the object's element on; or NULL. */
const char *whittle_part_at(whittle_arena *arena, const whittle_c_object *object, uint64_t address,
                            const whittle_layout_type *type);

/* As far as a pointer to one may stand for a pointer to the other. */
bool whittle_types_alike(const whittle_layout_type *one, const whittle_layout_type *other);

static inline bool whittle_is_byte(const whittle_layout_type *type)
{
    return type->size == 1 && type->shape <= WHITTLE_SHAPE_UNSIGNED;
}

#endif
