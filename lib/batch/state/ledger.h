/* What each file of the corpus does when it is run once. Any thread appends to this process's
 * journal. One thread follows all the journals, and keeps the latest record of each file. */
#ifndef WHITTLE_BATCH_STATE_LEDGER_H
#define WHITTLE_BATCH_STATE_LEDGER_H

#include "base/dictionary.h"
#include "batch/state/store.h"

#include <pthread.h>

/* Stored: append, never renumber. */
typedef enum whittle_file_status {
    WHITTLE_FILE_PENDING,
    WHITTLE_FILE_FAILED,
    WHITTLE_FILE_OK,
    WHITTLE_FILE_REJECTED, /* an ordinary error */
    WHITTLE_FILE_TIMEOUT,
    WHITTLE_FILE_UNREADABLE, /* from here on, looked at again by every run */
    WHITTLE_FILE_BINARY,
    WHITTLE_FILE_UNUSABLE,
    WHITTLE_FILE_STATUSES
} whittle_file_status;

/* Constant once it is in the ledger. */
typedef struct whittle_record {
    const char *file;
    uint64_t generation; /* the highest counts, since the clocks of two machines may differ */
    whittle_file_status status;
    whittle_id content; /* of the file and all that comes along with it */
    uint64_t bytes;
    uint64_t timeout; /* that was asked for, in milliseconds */
    bool weak;
    const char *signature, *detail; /* "" if there is none */
} whittle_record;

typedef WHITTLE_LIST(const whittle_record *) whittle_records;

/* Decides which shard sorts the file. */
static inline whittle_id whittle_record_share(const whittle_record *record)
{
    return whittle_id_of(whittle_text_of(record->file));
}

typedef struct whittle_ledger {
    whittle_arena *arena;
    const whittle_store *store;
    whittle_records records; /* one for each input, sorted by file */
    size_t tally[WHITTLE_FILE_STATUSES];
    whittle_dictionary signatures; /* as a set */
    size_t changes;                /* goes up whenever a failing file comes or goes */
    whittle_dictionary offsets;    /* how much of each journal has been read */

    const char *journal_path;
    int journal; /* -1 until there is something to write */
    pthread_mutex_t writing;
} whittle_ledger;

const char *whittle_file_status_name(whittle_file_status status);

/* "4 failed", "1 ok", for each status that some file has. */
whittle_strings whittle_ledger_tallies(whittle_arena *arena, const whittle_ledger *ledger);

/* The stored list of inputs. It is sorted, and has no repeats. */
whittle_strings whittle_inputs_load(whittle_arena *arena, const whittle_store *store);
whittle_status whittle_inputs_save(whittle_arena *arena, const whittle_store *store,
                                   const whittle_strings *files, whittle_error *error);

/* `files` is sorted. Reads all that the journals hold so far. */
whittle_status whittle_ledger_open(whittle_arena *arena, const whittle_store *store,
                                   const whittle_strings *files, whittle_ledger *out,
                                   whittle_error *error);
whittle_status whittle_ledger_refresh(whittle_ledger *ledger, whittle_error *error);

/* Any thread; `arena` is its own. */
whittle_status whittle_ledger_append(whittle_ledger *ledger, whittle_arena *arena,
                                     const whittle_record *record, whittle_error *error);

#endif
