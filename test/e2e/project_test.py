"""`whittle release` on a project: the replay, the guilty file, and the one file at the end."""
import json
import sys

import harness

MAKE = "make -C stock CFLAGS={} TALLY={}"
NARROWED = "only stock/src/room.c needs to be optimised; it is stock_fits"
OVERFLOW = "stock/src/room.c:27"
OWN_FILES = {"report.md", "result.json", "reproduce.sh", "test.sh"}


@harness.needs("gcc", "make")
class Project(harness.Case):
    def setUp(self):
        super().setUp()
        self.hide_compilers("gcc")
        self.tally = self.outside / "tally"
        self.fixture("project", "stock")
        # Enough tokens to be worth cutting into one file, in functions that cost no time to build.
        self.write("stock/src/spare.c", '#include "version.h"\n' + "".join(
            f"{'static inline ' * (n > 1)}int spare_{n}(int a, int b)\n"
            f"{{ return a * {n} + b - VERSION; }}\n" for n in range(99)))

    def arguments(self, line, *more):
        return ["release", "-j", "1", "--debug", line.format("-O0", self.tally),
                "--release", line.format("-O2", self.tally), *more, "stock"]

    def release(self, line, *more):
        self.output = self.whittle(*self.arguments(line, *more)).output
        result = json.loads(self.read("whittle-out/result.json"))
        self.command("sh", "whittle-out/reproduce.sh")
        return result

    def sources(self):
        return {name for name in self.tree("whittle-out") if name[0] != "."} - OWN_FILES

    def assert_diagnosed(self, result):
        self.assertEqual((result["verdict"], result["location"]), ("undefined-behaviour", OVERFLOW))

    def test_a_suite_becomes_one_call_of_the_guilty_function(self):
        result = self.release(MAKE, "--max-tests", "1")

        self.assert_diagnosed(result)
        self.assertIn("only this test is run from now on: ./orders <tests/order.txt", self.output)
        self.assertIn(NARROWED, self.output)
        self.assertEqual(self.tally.read_text(), "built\n" * 2)
        self.assertEqual(self.sources(), {"reproducer.c"})
        self.assertIn("calls stock_fits with the values that it really had", self.output)
        self.assertNotRegex(self.read("whittle-out/reproducer.c"), "scanf|stock_add|spare_")

        # The same command goes on from the one file.
        before = result["tokens_after"]
        self.write("whittle-out/reproducer.c", self.read("whittle-out/reproducer.c") + "int mine;")
        result = self.release(MAKE, "--max-tests", "1")
        self.assertIn("carrying on", self.output)
        self.assertEqual(self.sources(), {"reproducer.c"})
        self.assertLessEqual(result["tokens_after"], before + 3)

    def test_on_a_copy_with_odd_files(self):
        self.program = [harness.DENY, "namespaces", harness.WHITTLE]
        room = self.read("stock/src/room.c").replace("\n", "\r\n").rstrip()
        self.write("stock/src/room.c", b"\xef\xbb\xbf/* \xe9 */" + room.encode())
        self.folder = self.folder.rename(self.folder.with_name("my work"))
        result = self.release(MAKE.replace("CFLAGS={}", "CFLAGS='{} -I\"$(CURDIR)\"'"),
                              "--max-tests", "1")

        self.assert_diagnosed(result)
        self.assertIn("calls stock_fits with the values that it really had", self.output)

    def with_cxx(self, name, *edit):
        """Has the C file `name` call next(), which is C++ and counts from 3."""
        self.write("stock/src/next.cpp",
                   'int n = 3; extern "C" int next() { return *new int(n++); }')
        self.write("stock/Makefile", self.read("stock/Makefile").replace(
            "-lstock", "-lstock -lstdc++") + "libstock.a: src/next.o\n")
        self.write(name, self.read(name).replace(*edit).replace("\n\n", "\nint next(void);\n", 1))

    @harness.needs("g++")
    def test_a_name_from_a_macro_beside_another_language(self):
        self.with_cxx("stock/tests/orders.c", "= 100;", "= 97 + next();")
        self.write("stock/src/room.c", "#define OF(name) stock_##name\n" +
                   self.read("stock/src/room.c").replace("stock_fits", "OF(fits)"))
        self.release(MAKE, "--max-tests", "1")

        self.assertIn("needs to be optimised; it is OF(fits)", self.output)
        self.assertIn("calls stock_fits with the values that it really had", self.output)
        self.assertEqual(self.sources(), {"reproducer.c"})

    @harness.needs("g++")
    def test_a_failure_that_needs_both_languages_stays_in_its_files(self):
        self.with_cxx("stock/src/room.c", "count++", "next()")
        result = self.release(MAKE, "--max-tests", "1")

        self.assert_diagnosed(result)
        self.assertIn("as one file it does not build (undefined reference to `next')", self.output)
        self.assertLessEqual({"stock/src/room.c", "stock/src/next.cpp"}, self.sources())

    def test_files_that_clash_are_left_out_if_the_call_does_not_need_them(self):
        self.write("stock/tests/orders.c", self.read("stock/tests/orders.c").replace(
            "\n\n", "\nextern char spare_size[];\nchar *size = spare_size;\n", 1))
        self.write("stock/src/spare.c", self.read("stock/src/spare.c") + "long spare_size;\n")
        self.release(MAKE, "--max-tests", "1")

        self.assertIn("calls stock_fits with the values that it really had", self.output)

    def test_the_call_that_commits_the_fault_is_kept_among_many_like_it(self):
        self.write("stock/src/room.c", self.read("stock/src/room.c") +
                   "static int twice(int n) { return n * 2; }\n"
                   "int stock_half(int n) { return twice(n) / 2; }\n")
        self.write("stock/tests/orders.c", """int stock_half(int), printf(const char *, ...);
            int main(void) {
                for (int i = 0; i < 99; i++)
                    printf("%d\\n", stock_half(i == 50 ? 2000000000 : i));
            }""")
        self.release(MAKE, "--max-tests", "1")

        self.assertIn("calls stock_half with the values that it really had", self.output)

    def test_an_arena_that_finds_its_header_stays_in_one_piece(self):
        self.write("stock/src/room.c", self.read("stock/src/room.c") + """
            struct node { struct node *next; int offset; };
            int stock_grows(struct node *node) {
                int used = *(int *)((char *)node->next - node->next->offset);
                int more = used + 200;
                return more > used;
            }""")
        self.write("stock/tests/orders.c", """#include <stdlib.h>
            struct node { struct node *next; int offset; };
            int stock_grows(struct node *);
            int main(void) {
                char *page = calloc(1, 999);
                struct node *first = (void *)(page + 200), *second = (void *)(page + 400);
                *(int *)page = 2147483600;
                *first = (struct node){ second, 200 };
                second->offset = 400;
                return stock_grows(first);
            }""")
        self.release(MAKE, "--max-tests", "1")

        self.assertIn("calls stock_grows with the values that it really had", self.output)

    def test_a_fault_in_main_gives_the_whole_program_and_its_data(self):
        self.write("stock/tests/orders.c", """#include "stock.h"
            #include <stdio.h>
            int main(void) {
                int n, more;
                stock_add(stock_new(0), "nails", 1, 1);
                if (scanf("%d", &n) != 1 || n < 0)
                    return 2;
                more = n + 1000;
                return more > n;
            }""")
        result = self.release(MAKE, "--max-tests", "1")

        self.assertEqual(result["location"], "stock/tests/orders.c:8")
        self.assertEqual(self.sources(), {"reproducer.c", "stock/tests/order.txt"})
        self.assertNotIn("spare_", self.read("whittle-out/reproducer.c"))

    @harness.needs("g++")
    def test_cxx_becomes_one_call_of_a_method(self):
        self.hide_compilers("gcc", "g++")
        self.fixture("ledger", "books")
        self.write("books/fees.cpp", self.read("books/fees.cpp") + "".join(
            f"inline int spare_{n}(int a, int b) {{ return a * {n} + b - 3; }}\n"
            for n in range(99)))
        output = self.whittle("release", "-j", "1", "--max-tests", "1", "books",
                              "--debug", "make -C books CXXFLAGS=-O0",
                              "--release", "make -C books CXXFLAGS=-O2").output
        self.command("sh", "whittle-out/reproduce.sh")

        self.assertIn("books/ledger.cpp:24", output)
        self.assertIn("calls books::Ledger::allows with the values that it really had", output)
        self.assertEqual(self.sources(), {"reproducer.cpp"})

        # What it read through a virtual call, a vector and a reference.
        for value in ("cents = 20;", "least = 5;", "amount = 300;", "most = 1000;"):
            self.assertIn(value, self.read("whittle-out/reproducer.cpp"))

    @harness.needs("cmake")
    def test_ctest_and_a_shared_library(self):
        # Among so many functions, UBSan points at one, and at the flag to try.
        self.write("stock/src/room.c", self.read("stock/src/room.c") + "".join(
            f"static inline int idle_{n}(void) {{ return {n}; }}\n" for n in range(64)))
        result = self.release("cmake -S stock -B b -DCMAKE_C_FLAGS={} && cmake --build b && "
                              "ctest --test-dir b", "--diagnose-only")

        self.assert_diagnosed(result)
        self.assertIn("only this test is run from now on: ./orders <", self.output)
        self.assertIn(NARROWED, self.output)
        self.assertIn("-fwrapv", self.read("whittle-out/report.md"))
        self.assertNotIn("-fno-strict-aliasing", self.read("whittle-out/report.md"))

    def test_one_of_many_runs_that_a_script_feeds_and_judges(self):
        self.write("stock/judge.py", r"""if True:
            import subprocess
            wrong = 0
            for order in [*range(-1, 20), 2147483262, *range(20)]:
                run = subprocess.Popen("./orders", stdin=subprocess.PIPE)
                run.stdin.write(b"%d 100%% it's \\n \xe9\0\n" % order)
                run.stdin.flush()  # It stays open, as in a dialogue.
                wrong += run.wait() != (order < 99)
            exit(wrong)""")
        self.write("stock/Makefile", self.read("stock/Makefile").replace(
            "./orders <tests/order.txt", f"{sys.executable} judge.py"))
        result = self.release(MAKE, "--max-tests", "1")

        self.assert_diagnosed(result)
        self.assertIn(r"from now on: printf '2147483262 100\045 it\047s \134n \351\000\n' | ",
                      self.output)
        self.assertIn("calls stock_fits with the values that it really had", self.output)

    def test_a_run_that_is_meant_to_fail_is_not_taken_for_the_failure(self):
        self.write("stock/large/input", self.read("stock/tests/order.txt"))
        self.write("stock/bad/input", "x")
        self.write("stock/Makefile", self.read("stock/Makefile").replace(
            "./orders <tests/order.txt",
            "./orders <large/input; status=$$?; ! ./orders <bad/input && exit $$status"))
        result = self.release(MAKE, "--diagnose-only")

        self.assert_diagnosed(result)
        self.assertIn("from now on: ./orders <large/input", self.output)

    def test_a_result_in_a_file_and_a_header_that_configure_wrote(self):
        orders = self.read("stock/tests/orders.c").replace("(void)", "(int n, char **names)")
        self.write("stock/tests/orders.c", orders.replace(
            "return stock_fits(", 'return fprintf(fopen(names[n - 1], "w"), "%d", stock_fits('
        ).replace("more) != 0;", "more)) < 0;"))
        self.write("stock/Makefile", self.read("stock/Makefile").replace(
            "./orders <tests/order.txt",
            "./orders 1 got <tests/order.txt && answer=`cat got` && rm got && test $$answer = 0"
        ).replace("VERSION 3'", "VERSION 3 /* $(CFLAGS) */'").replace(
            "libstock.a: src/items.o", "libstock.a: version.h table.h src/items.o").replace(
            "rc $@ $^", "rc $@ $(filter %.o,$^)") + "table.h: table\n\t./table >$@\n")
        self.write("stock/table.c", "int main(void) { return 0; }")
        result = self.release(MAKE, "--diagnose-only")

        self.assert_diagnosed(result)
        self.assertIn("from now on: ./orders 1 got <tests/order.txt && cat got", self.output)

    def test_a_file_that_the_suite_made_for_the_run(self):
        self.write("stock/Makefile", self.read("stock/Makefile").replace(
            "./orders <tests/order.txt", "cp tests/order.txt made.txt && ./orders <made.txt\n"
            "\trm made.txt"))
        result = self.release(MAKE, "--max-tests", "1")

        self.assert_diagnosed(result)
        self.assertIn("from now on: ./orders <made.txt", self.output)
        self.assertIn("calls stock_fits with the values that it really had", self.output)

    def test_a_run_is_not_blamed_for_a_file_that_an_earlier_one_spoilt(self):
        self.write("stock/tests/labels.c", '#include <stdio.h>\n'
                   'int main(void) { return getchar() == 49; }')
        rules = self.read("stock/Makefile").replace("\t./labels\n", "")
        self.write("stock/Makefile", rules.replace(
            "./orders <tests/order.txt", "./orders <tests/order.txt; echo $$? >got; ./labels <got"))
        result = self.release(MAKE, "--diagnose-only")

        self.assert_diagnosed(result)
        self.assertIn("from now on: ./orders <tests/order.txt", self.output)

    def test_runs_in_a_loop_that_reads_a_pipe(self):
        self.write("stock/Makefile", self.read("stock/Makefile").replace(
            "./orders <tests/order.txt",
            "seq 5 | while read n; do ORDER=$$n ./orders || exit; done"))
        self.write("stock/tests/orders.c", "#include <stdlib.h>\n" + self.read(
            "stock/tests/orders.c").replace('scanf("%d", &more) != 1', "0").replace(
            "more = 0", """more = *getenv("ORDER") == '4' ? 2147483262 : 0""").replace(
            "more) != 0", "more) != !more"))
        result = self.release(MAKE, "--diagnose-only")

        self.assert_diagnosed(result)
        self.assertIn("only this test is run from now on: ./orders", self.output)

    def test_a_link_of_the_build_does_not_lead_to_the_users_files(self):
        kept = self.outside / "data" / "log"
        kept.parent.mkdir()
        kept.write_text("mine")
        self.write("stock/Makefile", self.read("stock/Makefile").replace(
            "check: labels orders\n\t./labels", "check: labels orders\n"
            f"\tif [ $(CFLAGS) = -O0 ]; then ln -s {kept.parent} data; else mkdir data; fi\n"
            "\t./labels\n\t[ $(CFLAGS) = -O0 ] || echo theirs >data/log"))
        result = self.release(MAKE, "--diagnose-only")

        self.assert_diagnosed(result)
        self.assertIn("only this test", self.output)
        self.assertEqual(kept.read_text(), "mine")

    def test_lto_and_an_archive_named_in_the_line(self):
        result = self.release(MAKE.replace("{}", "'{} -flto'", 1) + " AR=gcc-ar orders && "
                              "cd stock && ./orders <tests/order.txt", "--diagnose-only")

        self.assert_diagnosed(result)
        self.assertRegex(self.output, "only .*stock/src/room.c")
        self.assertIn("-fno-strict-aliasing", self.read("whittle-out/report.md"))
        self.assertNotIn("only this test", self.output)

    def test_a_fault_in_a_generator_is_found(self):
        self.write("stock/maker.c", """#include <stdio.h>
            int main(int count, char **arguments) {
                int more = count + 2147483647;
                printf("int main(void) { return %d; }", count > 0 && more > count);
            }""")
        self.write("stock/Makefile", "run: made\n\t./made\nmade: made.o src/spare.o\n"
                   "made.c: maker\n\t./maker >$@\nCC = gcc\nCPPFLAGS = -Isrc\n")
        self.write("stock/src/version.h", "#define VERSION 3\n")
        result = self.release(MAKE, "--diagnose-only")

        self.assertIn("each test runs your whole line", self.output)
        self.assertEqual(result["location"], "stock/maker.c:3")

    def test_a_build_that_cannot_be_replayed_stays_the_test(self):
        self.write("stock/Makefile", self.read("stock/Makefile").replace(
            "$(AR) rc $@ $^", "$(CC) -r $^ -o plain.o && cp plain.o $@"))
        result = self.release(MAKE, "--diagnose-only")

        self.assert_diagnosed(result)
        self.assertIn("each test runs your whole line", self.output)


if __name__ == "__main__":
    harness.main()
