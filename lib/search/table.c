#include "search/table.h"

#include "base/shared.h"

#include <string.h>

static whittle_table_row *slot_for(const whittle_table *table, whittle_hash key)
{
    for (size_t i = key.low;; i++) {
        whittle_table_row *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->used || whittle_hash_equal(slot->key, key))
            return slot;
    }
}

static void grow(whittle_table *table)
{
    whittle_table larger = *table;
    larger.capacity = WHITTLE_MAX(table->capacity * 2, 256);
    larger.slots = WHITTLE_ARRAY(table->arena, whittle_table_row, larger.capacity);
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].used)
            *slot_for(&larger, table->slots[i].key) = table->slots[i];
    *table = larger;
}

whittle_table_row *whittle_table_entry(whittle_table *table, whittle_hash key)
{
    if (table->count * 2 >= table->capacity)
        grow(table);
    whittle_table_row *slot = slot_for(table, key);
    table->count += !slot->used;
    slot->key = key;
    slot->used = true;
    return slot;
}

whittle_table_row whittle_table_read(const whittle_table *table, whittle_hash key)
{
    return table->capacity ? *slot_for(table, key) : (whittle_table_row){ 0 };
}

void whittle_table_clear(whittle_table *table)
{
    if (table->capacity)
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
    table->count = 0;
}

struct whittle_fates {
    whittle_shared shared;
    whittle_table table;
    bool caches;
};

typedef struct entry {
    whittle_table *table;
    whittle_hash key;
    whittle_fate fate;
} entry;

whittle_fates *whittle_fates_new(whittle_arena *arena, bool caches)
{
    whittle_fates *fates = WHITTLE_NEW(arena, whittle_fates);
    whittle_shared_open(arena, &fates->shared);
    fates->table.arena = fates->shared.arena;
    fates->caches = caches;
    return fates;
}

whittle_fate whittle_fates_read(whittle_fates *fates, whittle_hash key)
{
    pthread_mutex_lock(&fates->shared.lock);
    whittle_fate fate = whittle_table_read(&fates->table, key).fate;
    pthread_mutex_unlock(&fates->shared.lock);
    return fate;
}

static whittle_status write_fate(void *context)
{
    const entry *row = context;
    whittle_table_entry(row->table, row->key)->fate = (uint8_t)row->fate;
    return WHITTLE_OK;
}

void whittle_fates_write(whittle_fates *fates, whittle_arena *arena, whittle_hash key,
                         whittle_fate fate)
{
    bool kept = fate != WHITTLE_FATE_TIMED_OUT && (fate != WHITTLE_FATE_FAILED || fates->caches);
    entry row = { .table = &fates->table, .key = key, .fate = kept ? fate : WHITTLE_FATE_OPEN };
    if (whittle_shared_run(&fates->shared, write_fate, &row, &(whittle_error){ 0 }) != WHITTLE_OK)
        whittle_arena_exhausted(arena);
}

void whittle_fates_clear(whittle_fates *fates)
{
    whittle_table_clear(&fates->table);
}
