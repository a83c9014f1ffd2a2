#include "diagnose/symptoms/defects.h"
#include "support/support.h"

static const struct row {
    const char *name, *report;
    const char *kind, *location; /* of the first defect; NULL if there is none */
    size_t count;
} rows[] = {
    { "UBSan, from the compiler's folder",
      "core/sum.c:7:12: runtime error: signed integer overflow: 1 + 2147483647 cannot be\n"
      "core/sum.c:9:3: runtime error: shift exponent 32 is too large\n",
      "a signed overflow", "app/core/sum.c:7", 2 },
    { "a name with a space", "./my main.c:3:1: runtime error: index 4 out of bounds for type 'a'\n",
      "an array index out of bounds", "my main.c:3", 1 },
    { "ASan, below a library's frame",
      "==12==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60 at pc 0x55\n"
      "    #0 0x7f in __interceptor_strcpy ../../src/libsanitizer/asan_interceptors.cpp:425\n"
      "    #1 0x55 in main ./app/core/sum.c:14\n"
      "SUMMARY: AddressSanitizer: heap-buffer-overflow sum.c:14 in main\n",
      "an access outside a heap block", "app/core/sum.c:14", 1 },
    { "by way of a build folder",
      "==5==WARNING: MemorySanitizer: use-of-uninitialized-value\n"
      "    #0 0x55 in add ./app/build/../core/sum.c:8:13\n",
      "a read of uninitialised memory", "app/core/sum.c:8", 1 },
    { "a signature of C++",
      "==12==ERROR: AddressSanitizer: heap-use-after-free on address 0x60 at pc 0x55\n"
      "    #0 0x55 in n::Sum::add(int, std::string const&) const my main.c:9:5\n"
      "    #1 0x56 in main app/core/sum.c:14\n",
      "a use after free", "my main.c:9", 1 },
    { "a dead variable is its owner's fault",
      "==3==ERROR: AddressSanitizer: stack-use-after-scope on address 0x7f at pc 0x55\n"
      "    #0 0x55 in put(char const*, int) app/core/sum.c:5\n"
      "    #1 0x56 in encode(int, char) app/core/sum.c:26\n"
      "    #2 0x57 in main app/core/sum.c:40\n\n"
      "Address 0x7f is located in stack of thread T0 at offset 32 in frame\n"
      "    #0 0x50 in encode(int, char) app/core/sum.c:19\n",
      "a use of a local variable after its lifetime", "app/core/sum.c:26", 1 },
    { "TSan", "WARNING: ThreadSanitizer: data race (pid=3)\n    #0 work sum.c:11 (a.out+0x11)\n",
      "a data race", "app/core/sum.c:11", 1 },
    { "Valgrind",
      "==9== Conditional jump or move depends on uninitialised value(s)\n"
      "==9==    at 0x48: printf (printf.c:33)\n==9==    by 0x10: main (sum.c:3)\n",
      "a read of uninitialised memory", "app/core/sum.c:3", 1 },
    { "a file that only ends alike", "checksum.c:1:1: runtime error: something new\n",
      "undefined behaviour", NULL, 1 },
    { "the loader is not the program",
      "==9== Invalid read of size 8\n==9==    at 0x40: strncmp (strcmp-sse2.S:162)\n"
      "==9==    by 0x41: is_dst (dl-load.c:216)\n==9==    by 0x10: main (sum.c:3)\n" },
    { "a fatal signal is a symptom", "==1==ERROR: AddressSanitizer: SEGV on unknown address 0\n" },
    { "the program's own words", "error: uninitialised table\nInvalid read\n" },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_file names[] = { { "my main.c" }, { "app/core/sum.c" } };
    whittle_fileset files = { names, WHITTLE_COUNT(names) };
    whittle_defects defects = whittle_defects_read(arena, whittle_defect_reader_new(arena),
                                                   whittle_text_of(row->report), &files);

    assert_int_equal(defects.count, row->count);
    if (row->count == 0)
        return;
    assert_string_equal(defects.items[0].kind->name, row->kind);
    if (row->location)
        assert_string_equal(defects.items[0].location, row->location);
    else
        assert_null(defects.items[0].location);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
