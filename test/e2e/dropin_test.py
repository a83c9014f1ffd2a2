"""Command lines written for C-Reduce and C-Vise. The tests of the installed files run these too."""
import os
import re

import harness

PROGRAM = "int spare;\nint ratio(int number) { return number / 0; }\n"
WARNS = "gcc -fsyntax-only {} 2>&1 | grep -q 'division by zero'"

# Each option that the --help of either tool lists, with values, except those tested singly.
TUNING = """--abs-timing --add-pass pass_lines 0 410 --clang-delta-preserve-routine main
    --clang-delta-std c++17 --debug --die-on-pass-bug --log-level DEBUG --max-improvement 100
    --no-default-passes --no-give-up --no-kill --no-timing --pass-group all
    --pass-group-file passes.json --shaddap --skip-after-n-transforms 3 --skip-initial-passes
    --skip-key-off --start-with-pass LinesPass --timestamp --timing --to-utf8""".split()


class DropIn(harness.Case):
    compilers = "gcc", "clang"

    def setUp(self):
        super().setUp()
        for name in ("creduce", "cvise"):
            (self.outside / name).symlink_to(harness.WHITTLE)
        self.write("a.txt", "one\nkeep\ntwo\n")
        self.script("test.sh", "grep -q keep a.txt")

    def tool(self, name, *arguments, **options):
        return self.command(self.outside / name, *arguments, **options)

    def test_as_llvms_crash_script_calls_it(self):
        self.tool("creduce", "--n", "2", "test.sh", "a.txt")
        self.assertEqual(self.read("a.txt"), "keep\n")
        self.assertEqual(self.read("a.txt.orig"), "one\nkeep\ntwo\n")

    def test_tuning_options_are_accepted_and_listed(self):
        self.tool("creduce", *TUNING, "--sllooww", "--also-interesting", "-1", "--timeout", "300",
                  "--remove-pass", "pass_clex", "rm-toks-1", "--remove-pass", "LinesPass,IntsPass",
                  "-n", "1", "--tidy", "./test.sh", "a.txt")
        self.assertEqual(self.tree(), {"a.txt": b"keep\n",
                                       "test.sh": b"#!/bin/sh\ngrep -q keep a.txt\n"})
        page = (harness.ROOT / "docs/creduce.md").read_text()
        for option in TUNING:
            self.assertTrue(not option.startswith("--") or f"`{option}" in page, option)

    def test_a_test_may_be_called_like_a_command(self):
        (self.folder / "test.sh").rename(self.folder / "crash")
        self.tool("cvise", "crash", "a.txt")
        self.assertEqual(self.read("a.txt"), "keep\n")

    def test_paths(self):
        for seen_as, given, cwd in [("sub/b.txt", "sub/b.txt", "."), ("b.txt", "sub/b.txt", "."),
                                    ("sub/b.txt", self.folder / "sub/b.txt", "."),
                                    ("b.txt", self.folder / "sub/b.txt", "scripts"),
                                    ("b.txt", "../sub/b.txt", "scripts")]:
            with self.subTest(seen_as=seen_as, given=given):
                self.write("sub/b.txt", "one\nkeep\n")
                test = self.script("scripts/t.sh", f"grep -q keep {seen_as}")
                self.tool("cvise", test if cwd != "." else "scripts/t.sh", given,
                          cwd=self.folder / cwd)
                self.assertEqual(self.read("sub/b.txt"), "keep\n")

    def test_a_test_that_passes_when_it_misses_its_file(self):
        self.write("sub/b.txt", "one\nkeep\n")
        self.tool("creduce", "-c", "! grep -c keep b.txt | grep -qx 0", "sub/b.txt")
        self.assertEqual(self.read("sub/b.txt"), "keep\n")

    def test_commands_are_bash(self):
        self.tool("cvise", "--commands", "[[ $(<a.txt) == *keep* ]] |& cat; grep keep a.txt",
                  "a.txt")
        self.assertEqual(self.read("a.txt"), "keep\n")

    def test_another_shell(self):
        self.tool("cvise", "--shell", "sh", "-c", 'test "$0" = sh && grep -q keep a.txt', "a.txt")
        self.assertEqual(self.read("a.txt"), "keep\n")

    def test_stopping_threshold(self):
        self.write("a.txt", "".join(f"line {n}\n" for n in range(64)))
        line = "grep -qx 'line 1' a.txt && grep -qx 'line 60' a.txt"
        self.tool("cvise", "-n", "1", "--stopping-threshold", "0.2", "-c", line, "a.txt")
        self.assertIn(len(self.read("a.txt").splitlines()), range(8, 52))

    def test_a_tool_with_its_own_defaults_for_asan(self):
        self.write("tool.c", 'const char *__asan_default_options(void) { return "exitcode=9"; }\n'
                   "int main(int n, char **v) { char a[1] = { 0 }; return a[n]; }\n")
        self.command("gcc", "-fsanitize=address", "tool.c", "-o", self.outside / "tool")
        self.tool("cvise", "-n", "1", "-c", f"grep -q keep a.txt && ASAN_OPTIONS=symbolize=0 "
                  f"{self.outside}/tool 2>&1 | grep -q stack-buffer-overflow", "a.txt")
        self.assertEqual(self.read("a.txt"), "keep\n")

    @harness.needs("make", "tcc")
    def test_the_users_makeflags_survive(self):
        self.hide_compilers()
        self.write("p/a.c", "int main(void) { return STATUS; }\n")
        self.write("p/Makefile", "BAD = 0\ngood:\n\ttcc -DSTATUS=0 a.c && ./a.out\n"
                   "bad:\n\ttcc -DSTATUS=$(BAD) a.c && ./a.out\n")
        done = self.whittle("release", "--diagnose-only", "--debug", "make -C p good",
                            "--release", "make -C p bad", "p",
                            env={"MAKEFLAGS": "k -j2 --jobserver-auth=3,4 -- BAD=3"})
        self.assertIn("the release build exits with status", done.output)

    def test_renaming(self):
        for tool, options, renamed in [
                ("cvise", [], False), ("cvise", ["--renaming"], True), ("creduce", [], True),
                ("creduce", ["--remove-pass", "pass_clang", "rename-fun"], False)]:
            self.write("a.c", PROGRAM)
            self.tool(tool, *options, "-c", WARNS.format("a.c"), "a.c")
            self.assertEqual(not re.search("ratio|number|spare", self.read("a.c")), renamed)

    def test_not_c(self):
        self.write("a.c", PROGRAM)
        self.tool("cvise", "--not-c", "--renaming", "-c", "grep -q ratio a.c", "a.c")
        self.assertEqual(self.read("a.c").strip(), "ratio")

    def test_also_interesting(self):
        self.tool("cvise", "--also-interesting", "77", "-c",
                  "grep -q keep a.txt || { grep -q . a.txt && exit 77; }", "a.txt")
        saved = [path.read_text() for path in self.folder.glob("whittle-extra-*/a.txt")]
        self.assertTrue(saved and all(text and "keep" not in text for text in saved), saved)
        self.assertEqual(self.read("a.txt"), "keep\n")

    def test_save_temps(self):
        done = self.tool("cvise", "--save-temps", "test.sh", "a.txt")
        self.assertIn(str(self.scratch / os.listdir(self.scratch)[0]), done.stderr)
        self.assertTrue(list(self.scratch.rglob("a.txt")))

    def test_print_diff_into_a_log_file(self):
        self.write("log", "earlier\n")
        done = self.tool("cvise", "--print-diff", "--log-file", "log", "test.sh", "a.txt")
        self.assertEqual(done.stderr, "")
        for part in ("earlier\n", "\n-one\n", "\n-two\n", "3 -> 1 tokens"):
            self.assertIn(part, self.read("log"))

    def test_skipping_the_check(self):
        line = "grep -q keep a.txt && ! grep -q one a.txt"
        self.tool("cvise", "-c", line, "a.txt", status=harness.UNINTERESTING)
        self.tool("cvise", "-n", "1", "-s", "-c", line, "a.txt")
        self.assertEqual(self.read("a.txt"), "keep\n")
        self.tool("cvise", "--skip-interestingness-test-check", "-c", "false", "a.txt",
                  status=harness.UNINTERESTING)

    def test_no_cache(self):
        def repeats(*options):
            self.write("a.txt", "keep\nx\nx\nx\nx\n")
            log = self.write("seen", "")
            self.tool("cvise", "-n", "1", *options, "-c",
                      f"cksum <a.txt >>{log}; [ $(grep -c . a.txt) = 5 ]", "a.txt")
            seen = self.read("seen").splitlines()
            return len(seen) - len(set(seen))

        self.assertGreater(repeats("--no-cache"), repeats())

    def test_include_path_and_target(self):
        """The input is valid, and so is kept valid, only if the parser has both."""
        self.write("far/types.h", "#ifndef __AVR__\n#error\n#endif\ntypedef int number;\n")
        for prefix in ("CREDUCE", "CVISE"):
            self.write("a.c", "#include <types.h>\nnumber needle;\n")
            self.tool("creduce", "-c", "grep -q 'number needle' a.c && grep -q include a.c", "a.c",
                      env={f"{prefix}_INCLUDE_PATH": "/missing:far",
                           f"{prefix}_TARGET_TRIPLE": "avr"})
            self.command("clang", "--target=avr", "-Ifar", "-fsyntax-only", "a.c")


if __name__ == "__main__":
    harness.main()
