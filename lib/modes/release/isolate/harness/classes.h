/* What a harness in C++ needs of the program's own text. */
#ifndef WHITTLE_MODES_RELEASE_ISOLATE_CLASSES_H
#define WHITTLE_MODES_RELEASE_ISOLATE_CLASSES_H

#include "diagnose/sites/sites.h"
#include "modes/release/isolate/record/debuginfo.h"

/* Makes all members and bases public. The sites have a snapshot of C++. */
void whittle_classes_open(whittle_sites *sites);

/* Gives the type, and its parts, a constructor from `tag` that does nothing but give an object its
 * virtual tables. `done` holds the classes that have one. Returns whether the type needs it. */
bool whittle_class_add_blank(whittle_sites *sites, const whittle_layout_type *type, const char *tag,
                             whittle_dictionary *done);

#endif
