/* A journal has one writer, and only grows. Its last record may be half written, because the
 * writer is at work or was killed, so a reader stops there and tries again from there later. */
#include "batch/state/ledger.h"

#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

const char *whittle_file_status_name(whittle_file_status status)
{
    static const char *const names[] = {
        [WHITTLE_FILE_PENDING] = "pending", [WHITTLE_FILE_FAILED] = "failed",
        [WHITTLE_FILE_OK] = "ok",           [WHITTLE_FILE_REJECTED] = "rejected",
        [WHITTLE_FILE_TIMEOUT] = "timeout", [WHITTLE_FILE_UNREADABLE] = "unreadable",
        [WHITTLE_FILE_BINARY] = "binary",   [WHITTLE_FILE_UNUSABLE] = "unusable",
    };
    return names[status];
}

whittle_strings whittle_inputs_load(whittle_arena *arena, const whittle_store *store)
{
    whittle_reader reader = whittle_store_read(arena, store, "inputs");
    return whittle_message_strings(arena, &reader);
}

whittle_status whittle_inputs_save(whittle_arena *arena, const whittle_store *store,
                                   const whittle_strings *files, whittle_error *error)
{
    whittle_buffer record = whittle_store_record(arena);
    whittle_message_put_strings(&record, files);
    return whittle_store_write(store, "inputs", &record, error);
}

static void close_journal(void *object)
{
    whittle_ledger *ledger = object;
    if (ledger->journal >= 0)
        close(ledger->journal);
    pthread_mutex_destroy(&ledger->writing);
}

whittle_status whittle_ledger_open(whittle_arena *arena, const whittle_store *store,
                                   const whittle_strings *files, whittle_ledger *out,
                                   whittle_error *error)
{
    uint64_t name;
    if (getrandom(&name, sizeof name, 0) != sizeof name)
        return whittle_fail_errno(error, "cannot name a journal");
    *out = (whittle_ledger){
        .arena = arena,
        .store = store,
        .tally[WHITTLE_FILE_PENDING] = files->count,
        .signatures.arena = arena,
        .offsets.arena = arena,
        .journal_path =
            whittle_store_path(arena, store, whittle_format(arena, "sorted/%016" PRIx64, name)),
        .journal = -1,
        .writing = PTHREAD_MUTEX_INITIALIZER,
    };
    whittle_arena_defer(arena, close_journal, out);

    whittle_record *blanks = WHITTLE_ARRAY(arena, whittle_record, files->count);
    for (size_t i = 0; i < files->count; i++) {
        blanks[i] = (whittle_record){ .file = files->items[i], .signature = "", .detail = "" };
        WHITTLE_PUSH(arena, &out->records, &blanks[i]);
    }
    WHITTLE_TRY(whittle_folder_make(whittle_store_path(arena, store, "sorted"), error));
    return whittle_ledger_refresh(out, error);
}

static int file_against_record(const void *file, const void *record)
{
    return strcmp(file, (*(const whittle_record *const *)record)->file);
}

static const char *lasting(whittle_arena *arena, const char *text)
{
    return *text ? whittle_text_copy(arena, whittle_text_of(text)).bytes : "";
}

static void enter(whittle_ledger *ledger, whittle_record record)
{
    whittle_arena *arena = ledger->arena;
    const whittle_records *records = &ledger->records;
    const whittle_record **place = NULL;
    if (records->count)
        place = bsearch(record.file, records->items, records->count, sizeof *records->items,
                        file_against_record);
    if (!place || (*place)->generation >= record.generation)
        return;
    record.file = (*place)->file;
    record.signature = lasting(arena, record.signature);
    record.detail = lasting(arena, record.detail);

    ledger->tally[(*place)->status]--;
    ledger->tally[record.status]++;
    ledger->changes +=
        (*place)->status == WHITTLE_FILE_FAILED || record.status == WHITTLE_FILE_FAILED;
    if (record.status == WHITTLE_FILE_FAILED)
        whittle_dictionary_add(&ledger->signatures, whittle_text_of(record.signature));
    *place = whittle_arena_copy(arena, &record, 1, sizeof record);
}

/* Takes the whole records at the start of the text, and returns their size. */
static size_t take(whittle_ledger *ledger, whittle_text journal)
{
    for (whittle_reader reader = { .rest = journal };;) {
        size_t taken = journal.size - reader.rest.size;
        whittle_record record;
        uint64_t format = whittle_message_number(&reader), status = whittle_message_number(&reader);
        record.generation = whittle_message_number(&reader);
        record.content = whittle_message_number(&reader);
        record.bytes = whittle_message_number(&reader);
        record.timeout = whittle_message_number(&reader);
        record.weak = whittle_message_number(&reader);
        record.signature = whittle_message_text(&reader).bytes;
        record.detail = whittle_message_text(&reader).bytes;
        record.file = whittle_message_text(&reader).bytes;
        if (reader.broken || format != WHITTLE_BATCH_FORMAT || status >= WHITTLE_FILE_STATUSES)
            return taken;
        record.status = (whittle_file_status)status;
        enter(ledger, record);
    }
}

static whittle_status follow(whittle_ledger *ledger, whittle_arena *scratch, const char *path,
                             whittle_error *error)
{
    off_t *offset = whittle_dictionary_get(&ledger->offsets, whittle_text_of(path));
    if (!offset) {
        offset = WHITTLE_NEW(ledger->arena, off_t);
        whittle_dictionary_put(&ledger->offsets, whittle_text_of(path), offset);
    }

    /* Opened each time, since that is when a network file system looks for news. */
    struct stat about;
    int journal = open(path, O_RDONLY | O_CLOEXEC);
    if (journal >= 0)
        whittle_arena_defer_close(scratch, journal);
    if (journal < 0 || fstat(journal, &about) != 0)
        return whittle_fail_errno(error, "cannot read %s", path);
    if (about.st_size <= *offset)
        return WHITTLE_OK;

    size_t size = (size_t)(about.st_size - *offset);
    char *bytes = whittle_arena_alloc(scratch, size, 1);
    ssize_t got = TEMP_FAILURE_RETRY(pread(journal, bytes, size, *offset));
    if (got < 0)
        return whittle_fail_errno(error, "cannot read %s", path);
    *offset += (off_t)take(ledger, (whittle_text){ bytes, (size_t)got });
    return WHITTLE_OK;
}

whittle_status whittle_ledger_refresh(whittle_ledger *ledger, whittle_error *error)
{
    whittle_arena *listing = whittle_arena_new(ledger->arena);
    const char *folder = whittle_store_path(listing, ledger->store, "sorted");
    whittle_strings names;
    WHITTLE_TRY(whittle_folder_list(listing, folder, &names, error));
    WHITTLE_EACH (name, &names) {
        whittle_arena *scratch = whittle_arena_new(listing);
        if (!(*name)[strspn(*name, "0123456789abcdef")])
            WHITTLE_TRY(follow(ledger, scratch, whittle_path_join(scratch, folder, *name), error));
        whittle_arena_free(scratch);
    }
    whittle_arena_free(listing);
    return WHITTLE_OK;
}

static bool write_record(whittle_ledger *ledger, whittle_text record)
{
    if (ledger->journal < 0)
        ledger->journal = open(ledger->journal_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (ledger->journal < 0)
        return false;
    ssize_t written = TEMP_FAILURE_RETRY(write(ledger->journal, record.bytes, record.size));
    if (written < 0 || (size_t)written == record.size)
        return written >= 0;

    /* Nothing may follow half a record. */
    lseek(ledger->journal, -written, SEEK_CUR);
    errno = ENOSPC;
    return false;
}

whittle_status whittle_ledger_append(whittle_ledger *ledger, whittle_arena *arena,
                                     const whittle_record *record, whittle_error *error)
{
    const uint64_t numbers[] = { record->status, record->generation, record->content,
                                 record->bytes,  record->timeout,    record->weak };
    const char *const texts[] = { record->signature, record->detail, record->file };
    whittle_buffer message = whittle_store_record(arena);
    for (size_t i = 0; i < WHITTLE_COUNT(numbers); i++)
        whittle_message_put_number(&message, numbers[i]);
    for (size_t i = 0; i < WHITTLE_COUNT(texts); i++)
        whittle_message_put_text(&message, whittle_text_of(texts[i]));
    whittle_text text = whittle_buffer_view(&message);

    pthread_mutex_lock(&ledger->writing);
    whittle_status status =
        write_record(ledger, text)
            ? WHITTLE_OK
            : whittle_fail_errno(error, "cannot write %s", ledger->journal_path);
    pthread_mutex_unlock(&ledger->writing);
    return status;
}

whittle_strings whittle_ledger_tallies(whittle_arena *arena, const whittle_ledger *ledger)
{
    whittle_strings tallies = { 0 };
    for (whittle_file_status status = 0; status < WHITTLE_FILE_STATUSES; status++)
        if (ledger->tally[status])
            WHITTLE_PUSH(arena, &tallies,
                         whittle_format(arena, "%zu %s", ledger->tally[status],
                                        whittle_file_status_name(status)));
    return tallies;
}
