#include "search/table.h"

#include <string.h>

static whittle_table_row *slot_for(const whittle_table *table, whittle_hash key)
{
    for (size_t i = key.low;; i++) {
        whittle_table_row *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->used || (slot->key.low == key.low && slot->key.high == key.high))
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
