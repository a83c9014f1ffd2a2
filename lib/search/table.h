/* What is known about a candidate, by a hash of its text or of its edits. */
#ifndef WHITTLE_SEARCH_TABLE_H
#define WHITTLE_SEARCH_TABLE_H

#include "source/fileset.h"

typedef enum whittle_fate {
    WHITTLE_FATE_OPEN,
    WHITTLE_FATE_UNDER_WAY,
    WHITTLE_FATE_FAILED,
    WHITTLE_FATE_TIMED_OUT, /* or got no answer for another reason */
    WHITTLE_FATE_REFUSED    /* not valid */
} whittle_fate;

typedef struct whittle_table_row {
    whittle_hash key;
    bool used;
    bool doubted;  /* may not be valid */
    bool alone;    /* spoilt a batch */
    bool on_trust; /* met its fate on a program that no test had accepted */
    uint8_t fate;
    float discount; /* how much of its chance failed batches have taken */
    size_t cost;    /* of the program on which it met its fate */
} whittle_table_row;

typedef struct whittle_table {
    whittle_arena *arena;
    whittle_table_row *slots;
    size_t capacity, count;
} whittle_table;

/* Zeroed if the key is new. The pointer lasts until the next call. */
whittle_table_row *whittle_table_entry(whittle_table *table, whittle_hash key);

/* A copy, zeroed if the key is new. */
whittle_table_row whittle_table_read(const whittle_table *table, whittle_hash key);

void whittle_table_clear(whittle_table *table);

#endif
