"""whittle crash, on real crashes of real compilers. Tests of all that comes before the search use
--diagnose-only, with a stand-in where no compiler has the fault to order."""
import json
import os
import shutil
import signal

import harness

GCC, CLANG = "gcc-12", "clang-14"
BPF = [CLANG, "--target=bpf", "-S"]
PCC = ["pcc", "-c"]

# Dies by a signal if its last argument holds the word "trigger".
DIES = 'for last; do :; done\ngrep -qs trigger -- "$last" && kill -SEGV $$\nexit 0'
TRIGGER = "int before;\nint trigger;\nint after(void) { return before; }\n"


class Crash(harness.Case):
    compilers = GCC, CLANG, "gcc", "clang"

    def crash(self, *arguments, **options):
        return self.whittle("crash", "-j1", *arguments, **options)

    def diagnose(self, *arguments, **options):
        return self.crash("--diagnose-only", *arguments, **options)

    def tool(self, body):
        path = self.outside / "tool"
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def result(self, folder="whittle-out"):
        return json.loads((self.folder / folder / "result.json").read_text(encoding="utf-8"))

    def assert_reproduces(self, folder="whittle-out"):
        """From a copy elsewhere, and not with a compiler that works."""
        copy = self.outside / "a copy"
        shutil.copytree(self.folder / folder, copy)
        self.command(copy / "reproduce.sh", cwd="/")
        self.command(copy / "test.sh", cwd=copy)
        self.command(copy / "reproduce.sh", env={"CC": "true"}, status=1)
        shutil.rmtree(copy)


class RealCompilers(Crash):
    @harness.needs(GCC)
    def test_gcc_does_not_slip_to_the_other_crash(self):
        original = self.fixture("crash/two-bugs.c").read_bytes()
        self.crash("--", GCC, "-Wall", "-O2", "-march=native", "-c", "two-bugs.c", "-o", "x.o")
        result, reduced = self.result(), self.read("whittle-out/two-bugs.c")
        self.assertEqual(result["signature"],
                         "internal compiler error: Segmentation fault in pass 'esra'")
        self.assertEqual(result["failing_command"], f"{GCC} -O2 -S two-bugs.c")
        self.assertEqual((result["verdict"], result["finished"]), ("compiler-bug", True))
        self.assertIn("asm", reduced)
        self.assertNotIn("signbit", reduced)
        self.assertLess(result["tokens_after"], result["tokens_before"] / 2)
        self.assert_reproduces()

        self.assertTrue(result["workarounds"])
        for flag in result["workarounds"]:
            self.command(GCC, "-O2", flag, "-S", "-o", "/dev/null", "two-bugs.c")
        self.assertEqual(sorted(os.listdir(self.folder)), ["two-bugs.c", "whittle-out"])
        self.assertEqual((self.folder / "two-bugs.c").read_bytes(), original)

    @harness.needs(GCC)
    def test_gcc_flag_that_cures(self):
        source = self.fixture("crash/two-bugs.c")
        source.write_text(source.read_text().replace("asm goto", "//") + "#warning noise\n" * 60)
        self.diagnose("--", GCC, "-O2", "-c", "two-bugs.c")
        result = self.result()
        self.assertIn("in extract_insn, at recog.cc", result["signature"])
        self.assertRegex(result["workarounds"][0], "^-fno-.*vectorize")
        self.assertIn("unrecognizable insn", self.read("whittle-out/report.md"))
        self.assertIn("-O1", result["levels"]["working"])
        self.assert_reproduces()

    @harness.needs(CLANG)
    def test_clang_and_its_own_reproducer(self):
        self.fixture("crash/divide.c")
        self.command(*BPF, "divide.c", env={"TMPDIR": str(self.outside)}, status=None)
        script, = self.outside.glob("divide-*.sh")
        self.diagnose(script)
        result = self.result()
        self.assertIn("Cannot select: i64 = sdiv", result["signature"])
        self.assertEqual(result["files"], [script.stem + ".c"])
        self.assertLessEqual(len(result["failing_command"].split()), 8)
        self.assertIn("clang version 14", self.read("whittle-out/report.md"))
        self.assert_reproduces()

    @harness.needs("pcc")
    def test_pcc(self):
        self.fixture("crash/popcount.c")
        self.crash("--", *PCC, "popcount.c")
        self.assertIn("Cannot generate code", self.result()["signature"])
        self.assertNotIn("3", self.read("whittle-out/popcount.c"))
        self.assert_reproduces()

    @harness.needs("tcc")
    def test_tcc_bare_signal_gets_a_place(self):
        self.fixture("crash/label.c")
        self.crash("--", "tcc", "-c", "label.c")
        self.assertRegex(self.result()["signature"], r"^SIGSEGV at \S*tcc\S*\+0x[0-9a-f]+$")
        self.assertFalse(self.result()["weak"])
        self.assertNotIn("return", self.read("whittle-out/label.c"))
        self.assert_reproduces()

    @harness.needs("tcc")
    def test_compiler_that_spins(self):
        self.write("a.c", f"#define A(x) x+x+x+x\n#if {'A(' * 16}1{')' * 16}\n#endif\n")
        self.diagnose("--timeout", "0.3", "--", "tcc", "-E", "a.c")
        self.assertEqual((self.result()["failure"], self.result()["weak"]), ("hang", True))


class Flags(Crash):
    """Real compilers, behind a wrapper that dies when they produce a certain thing."""

    def dies_on(self, compiler, pattern):
        return self.tool(f'{compiler} "$@" || exit\ngrep -qsE "{pattern}" a.s && kill -SEGV $$\n'
                         'exit 0')

    @harness.needs(GCC)
    def test_native_is_spelt_out(self):
        self.write("a.c", "#ifdef __SSSE3__\nint trigger;\n#endif\n")
        self.diagnose("--", self.dies_on(GCC, "trigger"), "-O2", "-march=native", "-S", "a.c")
        self.assertRegex(self.result()["failing_command"], r"tool -m(?!arch=native)\S+ -S a.c$")

    @harness.needs(CLANG)
    def test_clang_pass_is_found(self):
        self.write("a.c", "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i] += i; }\n")
        self.diagnose("--", self.dies_on(CLANG, "padd"), "-O2", "-S", "a.c")
        self.assertEqual(self.result()["workarounds"], ["-fno-vectorize"])
        self.assertIn("pass 'LoopVectorizePass'", self.read("whittle-out/report.md"))

    @harness.needs(GCC)
    def test_a_tool_built_with_a_sanitizer(self):
        self.write("tool.c", """#include <stdio.h>
            static char text[40];
            void slurp(FILE *f) { for (int c, n = 0; (c = getc(f)) == 'x';) text[n++] = c; }
            int main(int count, char **words) {
                FILE *f = fopen(words[count - 1], "r");
                if (f) slurp(f), fclose(f);
            }""")
        self.command(GCC, "-fsanitize=address", "tool.c", "-o", self.outside / "lexer")
        self.write("long.txt", "x" * 41)
        self.diagnose("--", self.outside / "lexer", "long.txt")
        self.assertEqual(self.result()["signature"],
                         "AddressSanitizer: global-buffer-overflow at slurp < main")
        self.assert_reproduces()


@harness.needs("pcc")
class Commands(Crash):
    def setUp(self):
        super().setUp()
        self.source = self.fixture("crash/popcount.c", "popcount.c")

    def test_absolute_paths_and_headers(self):
        self.write("proj/inc/bits.h", self.source.read_bytes())
        self.write("proj/inc/other.h", "int other;")
        self.write("proj/src/a.c", "#include <bits.h>\n")
        self.write("proj/a.o", "the user's")
        proj, before = self.folder / "proj", self.tree("proj")
        self.diagnose("--", shutil.which("pcc"), f"-I{proj}/inc", "-c", proj / "src/a.c", "-o",
                      proj / "a.o", env={"HOME": str(self.folder)})
        self.assertEqual(self.result()["files"], ["inc/bits.h", "src/a.c"])
        self.assertEqual(self.tree("proj"), before)
        self.assertNotIn(str(self.folder.parent), self.read("whittle-out/report.md"))
        shutil.rmtree(proj)
        self.assert_reproduces()

    @harness.needs("ccache")
    def test_ccache_stays_out(self):
        cache = self.outside / "cache"
        self.diagnose("--", "ccache", *PCC, "popcount.c", env={"CCACHE_DIR": str(cache)})
        self.assertEqual(self.result()["failing_command"], "pcc -c popcount.c")
        self.assertFalse(cache.exists())

    def test_response_file_and_assignment(self):
        self.write("flags", "-c\r\n'popcount.c' -DX=(1)\r\n")
        self.diagnose("--", "env", "A=b c", "pcc", "@flags")
        self.assertEqual(self.result()["failing_command"], "A='b c' pcc -c popcount.c")

    @harness.needs("make")
    def test_make_gives_way_to_the_call_that_crashes(self):
        self.write("proj/Makefile", "all:\n\tpcc -c fine.c\n\tpcc -DX -c src/bits.c\n")
        self.write("proj/fine.c", "int fine;\n")
        self.write("proj/secret.txt", "no business of the report's")
        self.write("proj/src/bits.c", self.source.read_bytes())
        self.crash("--", "make", "-C", "proj")
        self.assertEqual(self.result()["failing_command"], "pcc -c proj/src/bits.c")
        self.assertEqual(list(self.tree("whittle-out/proj")), ["src/bits.c"])
        self.assert_reproduces()

    @harness.needs("cmake", "make", GCC)
    def test_cmake(self):
        self.write("proj/CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\n"
                   "set(CMAKE_C_COMPILER_FORCED 1)\nproject(p C)\nadd_library(p two-bugs.c)\n")
        self.fixture("crash/two-bugs.c", "proj/two-bugs.c")
        configure = f"cmake -S proj -B build -DCMAKE_C_COMPILER={GCC} -DCMAKE_C_FLAGS=-O1"
        self.shell(configure)
        before = self.tree("build")

        self.diagnose("--", "sh", "-c", f"{configure} && cmake --build build")
        self.assertRegex(self.result()["failing_command"], "gcc-12 -O1 -S proj/two-bugs.c$")
        self.assertEqual(self.tree("build"), before)

    @harness.needs("aarch64-linux-gnu-gcc")
    def test_cross_compiler_and_match(self):
        self.write("a.c", 'int a;\nvoid f(void) { asm("" : : "Q"(1), "I"(a)); }\n')
        self.diagnose("--match", r"impossible constraint|not directly addressable", "--",
                      "aarch64-linux-gnu-gcc", "-c", "a.c")
        self.assertEqual((self.result()["target"], self.result()["verdict"]),
                         ("aarch64-linux-gnu", "unknown"))
        self.assert_reproduces()

    def test_clear_messages(self):
        self.write("bad.c", "int a = ;\n")
        done = self.crash("--", *PCC, "bad.c", status=harness.UNINTERESTING)
        self.assertIn("does not crash", done.output)
        self.assertIn("bad.c, line 1", done.output)
        done = self.crash("--", "no-such-cc", "popcount.c", status=harness.USAGE)
        self.assertIn("no-such-cc: it is not installed", done.output)
        done = self.crash("--match", "(", "--", *PCC, "popcount.c", status=harness.USAGE)
        self.assertIn("bad pattern", done.output)
        self.assertFalse((self.folder / "whittle-out").exists())


class Folder(Crash):
    def test_odd_names_and_bytes(self):
        tool = self.tool(f"printf 'caf\\351 \\000 ```\\n' >&2\n{DIES}")
        for name in ["a b.c", "it's \"$(touch oops)\".c", "new\nline.c", "-dash.c", "caf\udce9.c"]:
            with self.subTest(name=name):
                self.write(name, TRIGGER)
                self.diagnose("-o", "out", "--", tool, f"./{name}")
                self.assertEqual(self.read(f"out/{name}"), TRIGGER)
                self.assertIn("SIGSEGV", self.result("out")["signature"])
                (self.folder / "out/report.md").read_text(encoding="utf-8")
                self.assert_reproduces("out")
                shutil.rmtree(self.folder / "out")
        self.assertEqual(list(self.folder.parent.rglob("oops")), [])

    def test_another_crash_is_saved_and_not_followed(self):
        self.write("a.c", TRIGGER)
        tool = self.tool('ice() { echo "a.c:1: internal compiler error: $1"; exit 1; }\n'
                         'grep -qs trigger "$1" && ice "in f, at f.c:1"\n'
                         'ice "in g, at g.c:2"')
        self.crash("--", tool, "a.c")
        self.assertIn("trigger", self.read("whittle-out/a.c"))
        note, = self.folder.glob("whittle-out/other-crashes/*/crash.txt")
        self.assertIn("in g, at g.c:2", note.read_text())
        self.assertNotIn("trigger", (note.parent / "a.c").read_text())
        self.assertEqual(len(self.result()["other_failures"]), 1)

    def test_a_tool_that_works_and_then_waits_for_ever(self):
        self.write("a.c", "int trigger;\nint other;\n")
        work = "perl -e '1 while (times)[0] + (times)[1] < 0.06'"
        self.crash("--timeout", "0.4", "--max-tests", "12", "--",
                   self.tool(f'grep -qs trigger "$1" || exit 0\n{work}\nexec sleep 1000'), "a.c")
        self.assertEqual(self.result()["signature"], "hang without using CPU")
        self.assertIn("trigger", self.read("whittle-out/a.c"))
        self.assertNotIn("other", self.read("whittle-out/a.c"))

    def test_killed_refused_edited_and_resumed(self):
        self.write("a.c", TRIGGER + "".join(f"int v{i} = {i};\n" for i in range(20)))
        hold, held = self.outside / "hold", self.outside / "held"
        out = self.folder / "whittle-out/a.c"
        command = ["--", self.tool(
            f'[ -e {hold} ] && ! [ -e {held} ] && [ -e {out} ] &&\n'
            f'    ! cmp -s {out} {self.folder}/a.c && touch {held} && sleep 1000\n{DIES}'), "a.c"]
        hold.touch()
        run = self.start("crash", "-j1", "--timeout", "500", *command)
        self.wait_for(held.exists, "the first win")
        self.assertIn("another run", self.crash(*command, status=harness.BUSY).output)
        run.send_signal(signal.SIGKILL)
        self.finish(run, -signal.SIGKILL)
        hold.unlink()
        self.assertFalse(self.result()["finished"])
        self.assert_reproduces()

        # An edit that loses the failure is set aside, and one that keeps it is the new start.
        out.write_text("int lost;\n")
        self.crash("--max-tests", "1", *command)
        self.assertEqual(self.read("whittle-out/a.c.kept"), "int lost;\n")
        self.assertIn("trigger", out.read_text())
        out.write_text("int trigger_by_hand;\nint more;\n")
        self.crash(*command)
        self.assertIn("trigger_by_hand", out.read_text())
        self.assertEqual(self.read("whittle-out/a.c.kept-2"), "int trigger_by_hand;\nint more;\n")
        self.assertTrue(self.result()["finished"])

        self.crash("--max-tests", "1", *command)
        self.assertTrue((self.folder / "whittle-out-2/a.c").exists())


if __name__ == "__main__":
    harness.main()
