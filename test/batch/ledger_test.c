/* Journals as a kill, a writer at work or a power cut leaves them. */
#include "base/fs.h"
#include "batch/state/ledger.h"
#include "support/sandbox.h"

#include <string.h>

static whittle_error error;
static whittle_store store;

static whittle_ledger *open_ledger(whittle_arena *arena)
{
    static const char *names[] = { "a.c", "b.c", "c\n\xE9.c" };
    whittle_ledger *ledger = WHITTLE_NEW(arena, whittle_ledger);
    assert_int_equal(whittle_store_choose(arena, "out", &store, &error), WHITTLE_OK);
    assert_int_equal(whittle_store_open(arena, &store, &error), WHITTLE_OK);
    assert_int_equal(
        whittle_ledger_open(arena, &store, &(whittle_strings){ names, 3 }, ledger, &error),
        WHITTLE_OK);
    return ledger;
}

static void append(whittle_ledger *ledger, const char *file, uint64_t generation,
                   whittle_file_status status)
{
    whittle_record record = { file, generation, status, .signature = "signature", .detail = "" };
    assert_int_equal(whittle_ledger_append(ledger, ledger->arena, &record, &error), WHITTLE_OK);
}

static void the_highest_generation_counts(void **state)
{
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    whittle_ledger *one = open_ledger(arena), *other = open_ledger(arena);
    (void)state;
    append(one, "a.c", 4, WHITTLE_FILE_OK);
    append(one, "b.c", 2, WHITTLE_FILE_OK);
    append(other, "a.c", 2, WHITTLE_FILE_FAILED);
    append(other, "b.c", 3, WHITTLE_FILE_PENDING);
    append(other, "gone.c", 2, WHITTLE_FILE_FAILED);

    const whittle_ledger *read = open_ledger(arena);
    assert_int_equal(read->records.items[0]->status, WHITTLE_FILE_OK);
    assert_int_equal(read->tally[WHITTLE_FILE_PENDING], 2);
    assert_int_equal(read->tally[WHITTLE_FILE_FAILED], 0);
    whittle_arena_free(arena);
}

static void a_journal_may_end_at_any_byte(void **state)
{
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    whittle_ledger *writer = open_ledger(arena);
    whittle_text whole;
    (void)state;
    append(writer, "a.c", 2, WHITTLE_FILE_FAILED);
    append(writer, "b.c", 2, WHITTLE_FILE_FAILED);
    append(writer, "c\n\xE9.c", 2, WHITTLE_FILE_FAILED);
    assert_int_equal(whittle_file_read(arena, writer->journal_path, &whole, &error), WHITTLE_OK);

    size_t known = 0;
    for (size_t size = 0; size < whole.size; size++) {
        whittle_arena *scratch = whittle_arena_new(arena);
        whittle_file_write(writer->journal_path, (whittle_text){ whole.bytes, size }, 0600, &error);
        whittle_ledger *reader = open_ledger(scratch);
        assert_in_range(reader->tally[WHITTLE_FILE_FAILED], known, WHITTLE_MIN(known + 1, 2));
        known = reader->tally[WHITTLE_FILE_FAILED];

        whittle_file_write(writer->journal_path, whole, 0600, &error);
        assert_int_equal(whittle_ledger_refresh(reader, &error), WHITTLE_OK);
        assert_int_equal(reader->tally[WHITTLE_FILE_FAILED], 3);
        assert_string_equal(reader->records.items[2]->signature, "signature");

        /* One damaged byte anywhere loses records, and does no other harm. */
        char *damaged = whittle_arena_copy(scratch, whole.bytes, whole.size, 1);
        damaged[size] ^= (char)0x81;
        whittle_file_write(writer->journal_path, (whittle_text){ damaged, whole.size }, 0600,
                           &error);
        assert_true(open_ledger(scratch)->tally[WHITTLE_FILE_FAILED] >= known);
        whittle_arena_free(scratch);
    }
    assert_int_equal(known, 2);
    whittle_arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_SANDBOXED(the_highest_generation_counts),
        WHITTLE_SANDBOXED(a_journal_may_end_at_any_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
