/* A batch's journal with the input in the place of some of its bytes. Whatever is read from it is
 * a whole record of a known file. */
#include "batch/state/ledger.h"
#include "base/fs.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static whittle_error error;
static whittle_store store;
static const char *names[] = { "a.c", "b.c" };
static const whittle_strings files = { names, WHITTLE_COUNT(names) };
static const char *journal_path;
static whittle_text journal;

static void write_journal(whittle_arena *arena)
{
    static whittle_ledger ledger;
    whittle_record record = { "a.c", 1, WHITTLE_FILE_FAILED, .signature = "s", .detail = "d" };
    const char *top = whittle_fuzz_folder();
    if (whittle_store_choose(arena, whittle_path_join(arena, top, "out"), &store, &error) ||
        whittle_store_open(arena, &store, &error) ||
        whittle_ledger_open(arena, &store, &files, &ledger, &error) ||
        whittle_ledger_append(&ledger, arena, &record, &error) ||
        whittle_file_read(arena, ledger.journal_path, &journal, &error))
        abort();
    journal_path = ledger.journal_path;
}

void whittle_fuzz(whittle_arena *arena, whittle_text input)
{
    if (!journal_path)
        write_journal(whittle_fuzz_lasting());
    size_t first = whittle_fuzz_choose(&input, (unsigned)journal.size);
    size_t end = first + whittle_fuzz_choose(&input, (unsigned)(journal.size - first) + 1);
    whittle_buffer damaged = { .arena = arena };
    whittle_buffer_add(&damaged, journal.bytes, first);
    whittle_buffer_text(&damaged, input);
    whittle_buffer_add(&damaged, journal.bytes + end, journal.size - end);
    if (whittle_file_write(journal_path, whittle_buffer_view(&damaged), 0600, &error))
        abort();

    whittle_ledger *ledger = WHITTLE_NEW(arena, whittle_ledger);
    if (whittle_ledger_open(arena, &store, &files, ledger, &error) != WHITTLE_OK)
        return;
    assert(ledger->records.count == files.count);
    for (size_t i = 0; i < files.count; i++) {
        const whittle_record *record = ledger->records.items[i];
        assert(strcmp(record->file, names[i]) == 0 && record->status < WHITTLE_FILE_STATUSES);
        assert(record->signature && record->detail);
    }
}
