/* A harness under construction. Private to this folder. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_WRITER_H
#define WHITTLE_MODES_RELEASE_ISOLATE_WRITER_H

#include "modes/release/isolate/harness/harness.h"

typedef struct whittle_writer {
    whittle_arena *arena;
    whittle_memory *memory;
    whittle_sites *sites;
    bool cxx;
    const char *tag;
    whittle_dictionary blanks; /* the classes that have a constructor from the tag */
    unsigned names;
    whittle_dictionary done, printed; /* bytes by address and bit, and expressions */
    whittle_buffer body;
    whittle_strings prints;
} whittle_writer;

/* expressions.c. A name that the program does not have. */
const char *whittle_writer_name(whittle_writer *out);

/* How many elements it is declared with, and whether it is a plain variable instead. */
uint64_t whittle_object_count(const whittle_c_object *object);
bool whittle_object_is_single(const whittle_c_object *object);

/* The element that holds the address, and the address as a pointer to bytes. */
const char *whittle_element_text(const whittle_writer *out, const whittle_c_object *object,
                                 uint64_t address);
const char *whittle_address_text(const whittle_writer *out, const whittle_c_object *object,
                                 uint64_t address);

/* NULL if it points to nothing that is known. */
const char *whittle_pointer_text(const whittle_writer *out, uint64_t address,
                                 const whittle_layout_type *target, const char *cast);

/* NULL if it is not known, or is not what its type says. `cast` is for a pointer. */
const char *whittle_value_text(const whittle_writer *out, const whittle_datum *datum,
                               const char *cast);

/* inputs.c. The first names the objects, so it comes before all else. */
void whittle_declare_objects(whittle_writer *out, whittle_buffer *globals);
void whittle_set_memory(whittle_writer *out);

/* results.c. Each adds to `prints`. */
void whittle_print_result(whittle_writer *out, const whittle_layout_type *type, const char *value);
void whittle_print_memory(whittle_writer *out);

#endif
