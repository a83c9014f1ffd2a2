/* The batch's folder, its locks, and its small records. In state/:
 *
 *     whittle-batch.lock   marks the folder as a batch's; runs lock single bytes of it
 *     identity             the commands and the compilers that everything here is true of
 *     inputs               the corpus, as last listed
 *     sorted/NAME          what each file does: a journal for each process, so none is shared
 *     reductions/ID        which file bugs/ID is made from, and why it stopped short
 *     manifest             which summaries whittle has written; see report/manifest.h
 *     slurm/               the tasks' scripts and logs
 *
 * Each record is a message (base/message.h) that begins with WHITTLE_BATCH_FORMAT. */
#ifndef WHITTLE_BATCH_STATE_STORE_H
#define WHITTLE_BATCH_STATE_STORE_H

#include "base/message.h"

#define WHITTLE_STORE_MANIFEST "state/manifest"

enum {
    WHITTLE_BATCH_FORMAT = 1
};

typedef struct whittle_store {
    const char *shown; /* spelt like the request */
    const char *path;  /* absolute */
    int lock;
} whittle_store;

/* The bytes that are locked. A reduction's is WHITTLE_LOCK_REDUCTIONS plus its ID. */
enum {
    WHITTLE_LOCK_USE,   /* shared by every run; had alone to start afresh */
    WHITTLE_LOCK_WHOLE, /* held by a run that is not a shard */
    WHITTLE_LOCK_GATE,  /* held briefly, to set the folder up or to write the summary */
    WHITTLE_LOCK_REDUCTIONS
};

/* 48 bits of a hash, which name a group, a reduction or a file's content. */
typedef uint64_t whittle_id;

whittle_id whittle_id_of(whittle_text text);
const char *whittle_id_name(whittle_arena *arena, whittle_id id);

bool whittle_store_is_at(whittle_arena *arena, const char *folder);

/* Names the folder and touches nothing. A NULL `name` is the first of whittle-out, whittle-out-2
 * and so on that is free or a batch's. */
whittle_status whittle_store_choose(whittle_arena *arena, const char *name, whittle_store *out,
                                    whittle_error *error);

/* Makes the folder. Its locks last until `arena` is freed. */
whittle_status whittle_store_open(whittle_arena *arena, whittle_store *store, whittle_error *error);

/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. Does not wait. */
bool whittle_store_lock(const whittle_store *store, uint64_t byte, short type);

/* Waits for the gate, and holds it until `arena` is freed. */
whittle_status whittle_store_enter(whittle_arena *arena, whittle_store *store,
                                   whittle_error *error);

/* Moves all that earlier runs left into a new subfolder, which is a batch's folder itself. */
whittle_status whittle_store_set_aside(whittle_arena *arena, const whittle_store *store,
                                       const char **name, whittle_error *error);

/* Both take a name below state/. A record that is missing or of another format reads as broken. */
const char *whittle_store_path(whittle_arena *arena, const whittle_store *store, const char *name);
whittle_reader whittle_store_read(whittle_arena *arena, const whittle_store *store,
                                  const char *name);

/* A record with nothing but its format yet, and the atomic writing of it. */
whittle_buffer whittle_store_record(whittle_arena *arena);
whittle_status whittle_store_write(const whittle_store *store, const char *name,
                                   whittle_buffer *record, whittle_error *error);

#endif
