"""whittle TEST FILE...: what it makes of files, folders and tests that are of no use."""
import os
import re

import harness

PROGRAM = """\
typedef struct { int x, y; } point;
static int twice(int n) { return 2 * n; }
int area(point p) { return twice(p.x) * p.y; }
int ratio(point p) { int spare = area(p); return spare + p.x / 0; }
"""
WARNS = "gcc -fsyntax-only a.c 2>&1 | grep -q 'division by zero'"
STRICT = "gcc -fsyntax-only -Werror=implicit-int -Werror=implicit-function-declaration"


class Files(harness.Case):
    def test_reduces_in_place_and_stays_valid(self):
        self.write("a.c", PROGRAM, 0o640)
        self.script("test.sh", f"echo >>{self.outside}/tally\n{WARNS}")
        done = self.whittle("-j", "1", "--stats", "./test.sh", "a.c")

        self.shell(f"{WARNS} && {STRICT} a.c")
        self.assertLess(len(self.read("a.c")), 40)
        self.assertNotRegex(self.read("a.c"), "ratio|spare|point")
        self.assertEqual(self.read("a.c.orig"), PROGRAM)
        self.assertEqual((self.folder / "a.c").stat().st_mode & 0o777, 0o640)
        self.assertEqual(os.listdir(self.scratch), [])

        self.assertIn(self.read("a.c"), done.stdout)
        self.assertRegex(done.stdout, r"pass +tries +wins")
        tests = int(re.search(r"^70 -> \d+ tokens .* (\d+) tests", done.stdout, re.M)[1])
        self.assertEqual(tests, len((self.outside / "tally").read_text()))
        self.assertEqual(done.stderr.splitlines()[0], "whittle: the original is saved as a.c.orig")
        self.assertNotIn("\033", done.output)

    def test_keeps_names_and_quiet(self):
        self.write("a.c", PROGRAM)
        done = self.whittle("-j", "2", "--keep-names", "--quiet", "-c", WARNS, "a.c")
        self.assertEqual(done.output, "")
        self.assertRegex(self.read("a.c"), "ratio|spare")
        self.assertLess(len(self.read("a.c")), 60)

    def test_a_budget_stops_early(self):
        for budget in (["--max-tests", "4"], ["--max-time", "0.001s"]):
            self.write("a.c", PROGRAM)
            done = self.whittle("-j", "1", *budget, "-c", WARNS, "a.c")
            self.assertIn("Stopped early", done.stdout)
            self.assertGreater(len(self.read("a.c")), 40)
            self.shell(WARNS)

    def test_removed_passes_do_not_run(self):
        self.write("a.c", PROGRAM)
        names = [line.split()[0] for line in self.whittle("--list-passes").stdout.splitlines()]
        done = self.whittle("--stats", "--remove-pass", ",".join(names), "-c", WARNS, "a.c")
        self.assertIn("70 -> 70 tokens", done.stdout)

    def test_files_as_users_save_them(self):
        def reduced(folder, name, content):
            self.write(f"{folder}/{name}", content)
            line = "gcc -fsyntax-only ./*.c 2>&1 | grep -q 'division by zero'"
            self.whittle("-j", "1", "-c", line, "--", name, cwd=self.folder / folder)
            self.assertEqual((self.folder / folder / f"{name}.orig").read_bytes(), content)
            return self.read(f"{folder}/{name}").lstrip("\ufeff").split()

        clean = b"int spare; /* cafe */\nint f(int n) { return n / 0; }\n"
        odd = b"\xef\xbb\xbf" + clean.replace(b"cafe", b"caf\xe9").replace(b"\n", b"\r\n").strip()
        self.assertEqual(reduced("odd", "-a 'b\" $(c)\n.c", odd), reduced("clean", "a.c", clean))


class Projects(harness.Case):
    def test_a_folder(self):
        self.write("p/one/x.txt", "first\nkeep one\n")
        self.write("p/two/x.txt", "keep two\nlast\n")
        self.write("p/spare/notes.txt", "nothing\n")
        self.write("p/data.bin", b"\0keep\nall\n")
        self.write("p/side.txt", "side\nfile\n")
        self.write("p/.git/HEAD", "ref\n")
        self.write("far/linked.txt", "linked\nfile\n")
        (self.folder / "p/link").symlink_to("../far")
        (self.folder / "p/obj").mkdir()
        self.script("p/test.sh", "cd p && grep -q one one/x.txt && grep -q two two/x.txt &&\n"
                    "grep -q keep data.bin && grep -q side side.txt && "
                    "grep -q linked link/linked.txt && echo built >obj/product")
        before = self.tree("p")

        self.whittle("-j", "1", "--extra", "p/side.txt", "p/test.sh", "p")
        after = self.tree("p")
        self.assertEqual(after.pop("one/x.txt").strip(), b"one")
        self.assertEqual(after.pop("two/x.txt").strip(), b"two")
        untouched = ["data.bin", "side.txt", ".git/HEAD", "test.sh"]
        self.assertEqual(after, {name: before[name] for name in untouched})
        self.assertEqual(self.read("far/linked.txt"), "linked\nfile\n")
        self.assertEqual(self.tree("p.orig"), before)
        self.assertEqual(os.readlink(self.folder / "p.orig/link"), "../far")
        self.command("p/test.sh")

    def test_several_files_and_the_working_directory(self):
        self.write("w/a.txt", "x\nkeep\n")
        self.write("w/b.txt", "y\n")
        self.whittle("-c", "grep -q keep a.txt", "a.txt", "b.txt", "./a.txt", cwd=self.folder / "w")
        self.assertEqual((self.read("w/a.txt"), self.read("w/b.txt")), ("keep\n", ""))

        self.whittle("-c", "grep -q keep a.txt", ".", cwd=self.folder / "w")
        self.assertEqual([name for name in self.tree("w") if name[0] != "."], ["a.txt"])
        self.assertEqual(self.read("w.orig/b.txt.orig"), "y\n")


class Refusals(harness.Case):
    def refused(self, status, *arguments):
        self.write("a.c", PROGRAM)
        before = self.tree()
        done = self.whittle(*arguments, status=status)
        self.assertEqual(self.tree(), before)
        return done.stderr

    def test_shows_the_output_and_status(self):
        self.script("t.sh", "echo on stdout; printf 'on \\0\\033[2Jstderr' >&2; exit 17")
        message = self.refused(harness.UNINTERESTING, "t.sh", "a.c")
        for part in ("does not pass", "exit status 17", "on stdout", "on ??[2Jstderr"):
            self.assertIn(part, message)

    def test_no_run_bit(self):
        self.write("t.sh", "#!/bin/sh\n")
        self.assertIn("chmod +x", self.refused(harness.UNINTERESTING, "./t.sh", "a.c"))

    def test_line_endings(self):
        self.write("t.sh", "#!/bin/sh\r\ngrep -q area a.c\r\n", 0o755)
        self.assertIn("#! line ends in CRLF", self.refused(harness.UNINTERESTING, "t.sh", "a.c"))

    def test_a_relative_path(self):
        self.script("tools/check", "grep -q area a.c")
        self.script("t.sh", "tools/check 2>/dev/null")
        self.assertIn("relative path tools/check",
                      self.refused(harness.UNINTERESTING, "t.sh", "a.c"))

    def test_a_header_that_stayed_behind(self):
        self.write("b.c", '#include "b.h"\n')
        self.write("b.h", "int f(void) { return 1 / 0; }\n")
        line = WARNS.replace("a.c", "b.c")
        self.assertIn("relative path b.h", self.refused(harness.UNINTERESTING, "-c", line, "b.c"))

    def test_an_argument(self):
        self.script("t.sh", 'grep -q area "$1"')
        self.assertIn("expects an argument", self.refused(harness.UNINTERESTING, "t.sh", "a.c"))
        self.script("t.sh", "awk '$1 == \"absent\"' a.c | grep -q .")
        self.assertNotIn("expects an argument", self.refused(harness.UNINTERESTING, "t.sh", "a.c"))

    def test_a_test_that_accepts_an_empty_file(self):
        self.assertIn("accepts an empty file", self.refused(harness.VACUOUS, "-c", "true", "a.c"))
        self.assertIn("reads the original",
                      self.refused(harness.VACUOUS, "-c", f"grep area {self.folder}/a.c", "a.c"))

    def test_a_stall_does_not_hide_that(self):
        stall = f"[ -s a.c ] || ! mkdir {self.outside}/stalled || sleep 100"
        for jobs in ("-j1", "-j2"):
            self.refused(harness.VACUOUS, jobs, "-c", stall, "a.c")
            (self.outside / "stalled").rmdir()

    def test_unusable_input(self):
        self.write("empty.c", "")
        self.write("wide.c", PROGRAM.encode("utf-16"))
        for name, cause in [("empty.c", "empty.c is empty"), ("wide.c", "UTF-16"),
                            ("none.c", "none.c: No such file")]:
            self.assertIn(cause, self.refused(harness.USAGE, "-c", "true", name))

    def test_input_past_the_limits(self):
        os.truncate(self.write("huge.c", ""), 1 << 40)
        done = self.whittle("-c", "true", "huge.c", status=harness.LIMIT)
        self.assertIn("limit of 64 MiB", done.stderr)
        self.assertEqual(os.listdir(self.folder), ["huge.c"])

    def test_mistakes_in_the_command_line(self):
        for arguments, cause in [([], "name a test"), (["--frob"], "unknown option --frob"),
                                 (["-j"], "-j needs a value"), (["-j", "two"], "needs a number"),
                                 (["-j", "-1"], "from 0 to"), (["--remove-pass", "x"], "no pass"),
                                 (["crash", "gcc", "-O2"], "goes after --"),
                                 (["-j", "1", "release", "a.c"], "both --debug and --release")]:
            self.assertIn(cause, self.refused(harness.USAGE, *arguments))


if __name__ == "__main__":
    harness.main()
