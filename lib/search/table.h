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
    bool doubted; /* may not be valid */
    bool alone;   /* spoilt a batch */
    uint8_t fate;
    unsigned futile_in; /* the number of the survey until whose end it is not to be tried */
    float discount;     /* how much of its chance failed batches have taken */
    size_t cost;        /* of the program on which it met its fate */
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

/* The fates of texts, for any thread. A time-out is not kept, nor a failure unless `caches`. */
typedef struct whittle_fates whittle_fates;

whittle_fates *whittle_fates_new(whittle_arena *arena, bool caches);
whittle_fate whittle_fates_read(whittle_fates *fates, whittle_hash key);

/* `arena` is one of the calling thread's, for the case that memory runs out. */
void whittle_fates_write(whittle_fates *fates, whittle_arena *arena, whittle_hash key,
                         whittle_fate fate);

/* While no other thread uses it. */
void whittle_fates_clear(whittle_fates *fates);

#endif
