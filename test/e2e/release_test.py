"""`whittle release` on programs whose fault is known, and on the builds that users really have."""
import json
import os
import platform
import shutil
import signal

import harness

UB, FP, CONFIGURATION = "undefined-behaviour", "floating-point", "configuration"
WITH_GUARDS = ("--max-tests", "2")  # --diagnose-only stops the checks at the verdict
x86 = harness.unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")

# Gives any gcc a wrong-code bug: an assembler, for -B, that takes right shifts for left shifts.
FAULTY_ASSEMBLER = """
case -O${COLLECT_GCC_OPTIONS##*-O} in *-fno-tree-sra*) ;; %s*)
    for word; do case $word in *.s) sed -i 's/\\tshrl/\\tsall/' "$word";; esac; done
esac
exec as "$@"
"""

# A compiler that is right in every fourth call with -O2.
TURNS = r"""
int main(int count, char **words)
{
    char name[4096], *call[99] = { "tcc", "-DBUG=0" };
    int turn = 0;
    if (!strcmp(words[1], "-O2")) {
        do
            sprintf(name, "%s/turn-%%d", ++turn);
        while (mkdir(name, 0700));
        call[1] = turn %% 4 ? "-DBUG=1" : call[1];
    }
    memcpy(call + 2, words + 1, count * sizeof *words);
    execv("%s", call);
}
"""


@harness.needs("gcc", "clang")
class Release(harness.Case):
    compilers = "gcc", "clang"

    def release(self, debug, release, *more, status=0, mode=("--diagnose-only",)):
        done = self.whittle("release", "-j1", *mode, "--debug", debug, "--release", release, *more,
                            status=status)
        return json.loads(self.read("whittle-out/result.json")) if status == 0 else done.output

    def lines(self, name, debug="-O0", release="-O2", compiler="gcc"):
        self.fixture(f"release/{name}")
        return (f"{compiler} {debug} {name} -o debug && ./debug",
                f"{compiler} {release} {name} -o release && ./release")

    def marked(self, name):
        """The place that a fixture marks as its fault's."""
        lines = self.read(name).splitlines()
        return next((f"{name}:{at + 1}" for at, line in enumerate(lines) if "/* here */" in line),
                    None)

    def probe(self, result, name):
        return next(probe["result"] for probe in result["probes"] if name in probe["name"])

    def reproduce(self, status=0, **options):
        copy = self.outside / "copy"
        shutil.copytree(self.folder / "whittle-out", copy, dirs_exist_ok=True)
        self.command(copy / "reproduce.sh", cwd=self.outside, status=status, **options)

    def faulty_gcc(self, level):
        self.script(self.outside / "faulty" / "as", FAULTY_ASSEMBLER % level)
        return f"gcc -B{self.outside}/faulty/"


class Verdicts(Release):
    def check(self, name, verdict, signature, workaround=None, **flags):
        result = self.release(*self.lines(name, **flags))
        self.assertEqual(result["verdict"], verdict, result)
        self.assertIn(signature, result["signature"])
        self.assertTrue(result["workarounds"])
        if workaround:
            self.assertIn(workaround, result["workarounds"][0])
        if self.marked(name):
            self.assertEqual(result["location"], self.marked(name))
        self.reproduce()
        return result

    def test_assert_with_side_effect(self):
        self.check("assert-effect.c", CONFIGURATION, "different output", "-UNDEBUG",
                   release="-O2 -DVERSION=2 -DNDEBUG")

    def test_assert_that_fails_in_debug(self):
        self.check("assert-fails.c", CONFIGURATION, "debug build dies of SIGABRT", "-DNDEBUG",
                   release="-O2 -DNDEBUG")

    def test_sign_of_char(self):
        self.check("char-sign.c", CONFIGURATION, "different output", "-fsigned-char",
                   debug="-fsigned-char", release="-O2 -funsigned-char")

    @x86
    def test_uninitialised_read(self):
        self.check("uninitialised.c", UB, "different output")
        self.assertIn("+    int total = 0;", self.read("whittle-out/fix.patch"))

    def test_dangling_pointer(self):
        self.check("dangling.c", UB, "different output")

    def test_removed_null_check(self):
        self.check("null-check.c", UB, "SIGSEGV", "-fno-delete-null-pointer-checks")

    def test_a_flag_that_cures_beside_one_that_changes_another_result(self):
        self.write("p.c", "__attribute__((noinline)) int pun(int *i, float *f)\n"
                   "{ *i = 1; *f = 0; return *i; }\n"
                   "int grows(int x) { return x + 1 > x; }\n"
                   "int main(void) { int n; return pun(&n, (float *)&n) || !grows(2147483647); }\n")
        result = self.release("gcc p.c && ./a.out", "gcc -O2 p.c && ./a.out")
        self.assertEqual((result["location"], result["workarounds"]),
                         ("p.c:2", ["-fno-strict-aliasing"]))

    @harness.needs("clang++")
    def test_dialect_of_cxx_on_one_side_only(self):
        self.write("p.cpp", "#include <assert.h>\n"
                   "int main() { int n = 1; assert(n--); return n; }\n")
        result = self.release("clang++ -std=c++20 p.cpp && ./a.out",
                              "clang++ -DNDEBUG p.cpp && ./a.out")
        self.assertEqual((result["verdict"], result["location"]), (CONFIGURATION, "p.cpp:2"))

    def test_restrict(self):
        self.check("restrict-overlap.c", UB, "different output", "-Drestrict=", compiler="clang")

    def test_local_across_longjmp(self):
        self.check("longjmp-local.c", UB, "different output")

    def test_race(self):
        result = self.check("race.c", UB, "output", debug="-pthread", release="-O2 -pthread")
        self.assertIn("data race", result["evidence"][0])

    def test_race_between_openmp_threads(self):
        result = self.check("openmp-flag.c", UB, "output", debug="-fopenmp", release="-O2 -fopenmp")
        self.assertIn("threads race", result["evidence"][0])

    def test_inline_that_links_in_release_only(self):
        self.check("bare-inline.c", UB, "debug build does not build", "-fgnu89-inline")

    def test_flushed_subnormal(self):
        self.check("subnormal.c", FP, "infinity", "-O3", release="-Ofast")

    @x86
    @harness.needs("valgrind", "clang-14")
    def test_miscompile(self):
        """The reference has a number in its name, and no function's optimisation is to blame."""
        self.hide_compilers("gcc", "clang-14", "valgrind")
        result = self.check("well-defined.c", "compiler-bug", "release build", "-fno-tree-sra",
                            compiler=self.faulty_gcc("-O2"))
        self.assertEqual(self.probe(result, "Valgrind"), "clean")
        self.assertIn("tried in one build", next(
            probe["detail"] for probe in result["probes"] if probe["name"] == "-fwrapv"))
        self.assertEqual(self.probe(result, "release build by clang-14"), "agrees")
        self.assertEqual((result["function"], result["function_workaround"]), (None, None))
        self.reproduce(status=1, env={"CC": "clang-14"})

    @x86
    def test_miscompile_of_the_debug_build(self):
        self.check("well-defined.c", "compiler-bug", "debug build", compiler=self.faulty_gcc("-O0"))

    @x86
    def test_no_blame_without_a_reference(self):
        self.script(self.tools / "clang", "exit 1")
        self.hide_compilers("gcc")
        result = self.release(*self.lines("well-defined.c", compiler=self.faulty_gcc("-O2")))
        self.assertEqual(result["verdict"], "unknown")
        for name in ("by clang", "MSan", "Valgrind"):
            self.assertEqual(self.probe(result, name), "not run")

    @x86
    def test_sign_of_nan(self):
        self.check("nan-sign.c", FP, "different output")

    @x86
    def test_no_blame_for_placement_or_padding(self):
        for name, doubt in (("variable-order.c", "are placed"), ("shared-string.c", "are placed"),
                            ("local-order.c", "different objects"), ("padding.c", "padding")):
            with self.subTest(name):
                shutil.rmtree(self.folder / "whittle-out", ignore_errors=True)
                result = self.release(*self.lines(name))
                self.assertEqual(result["verdict"], "unknown")
                self.assertIn(doubt, result["evidence"][0])
                self.assertTrue(result["location"])

    @harness.needs("tcc")
    def test_ignored_flags_are_not_clean(self):
        self.script(self.tools / "clang", "exit 1")
        self.script(self.tools / "gcc", 'exec tcc "$@"')
        self.hide_compilers()
        result = self.release(*self.lines("timed.c", "", "-DSKIP_LAST"), mode=WITH_GUARDS)
        self.assertEqual(self.probe(result, "ASan"), "not run")


class Output(Release):
    def test_times_and_addresses_are_no_failure(self):
        said = self.release(*self.lines("timed.c"), status=harness.UNINTERESTING)
        self.assertIn("varies from run to run", said)
        self.assertIn("sum=45", said)

    def test_failure_beside_times_and_addresses(self):
        result = self.release(*self.lines("timed.c", release="-O2 -DSKIP_LAST"))
        self.assertEqual(result["location"], self.marked("timed.c"))
        self.reproduce()
        self.write("whittle-out/timed.c", self.read("timed.c").replace("end--;", ""))
        self.reproduce(status=1)

    def test_a_remainder_is_no_address(self):
        result = self.release(*self.lines("checksum.c", release="-O2 -DNDEBUG"))
        self.assertEqual((result["verdict"], result["location"]),
                         (CONFIGURATION, self.marked("checksum.c")))

    def test_script_sees_a_short_number_where_addresses_are_overlooked(self):
        lines = self.lines("checksum.c", release="-O2 -DNDEBUG")
        self.write("checksum.c", self.read("checksum.c").replace("0x10000000 +", "").replace(
            '\\n", sum', ' %p\\n", sum, (void *)&sum'))
        self.release(*lines)
        self.reproduce()
        self.write("whittle-out/checksum.c", self.read("checksum.c").replace("sum++;", ""))
        self.reproduce(status=1)

    @harness.needs("tcc")
    def test_tolerance(self):
        self.write("p.c", '#include <stdio.h>\nint main(void) { printf("%f\\n", X); }\n')
        self.release("tcc -DX=100.0 p.c && ./a.out", "tcc -DX=100.5 p.c && ./a.out",
                     "--tolerance", "1e-2", status=harness.UNINTERESTING)
        result = self.release(*self.lines("kahan.c", release="-O2 -ffast-math"),
                              "--tolerance", "1e-7")
        self.assertEqual((result["verdict"], result["workarounds"][0], result["location"]),
                         (FP, "-fno-associative-math", self.marked("kahan.c")))
        self.reproduce()

    def test_a_report_that_the_line_drops_convicts_without_other_compilers(self):
        debug, release = self.lines("wide-shift.c")
        result = self.release(debug + " 2>/dev/null", release + " 2>/dev/null")
        self.assertEqual((result["verdict"], result["location"]), (UB, self.marked("wide-shift.c")))
        self.assertFalse([probe for probe in result["probes"] if " by " in probe["name"]])

    def test_both_builds_fail(self):
        said = self.release(*self.lines("assert-fails.c"), status=harness.UNINTERESTING)
        self.assertIn("debug build fails too", said)
        self.assertIn("part <= whole", said)

    def test_missing_compiler(self):
        debug, release = self.lines("kahan.c")
        said = self.release(debug, "no-such-" + release, status=harness.UNINTERESTING)
        self.assertIn("no-such-gcc", said)


class Chance(Release):
    """Each of these fails by bad luck less than once in a thousand runs. The counting itself is
    tested without luck in test/diagnose/diagnosis_test.c."""

    def test_failure_that_comes_and_goes(self):
        result = self.release(*self.lines("coin.c"))
        self.assertEqual((result["verdict"], result["workarounds"]), (UB, ["-fwrapv"]))
        self.assertRegex(result["evidence"][-1], r"showed in \d+ runs of \d+")

    @harness.needs("tcc")
    def test_compiler_whose_bug_comes_and_goes(self):
        self.write(self.outside / "turns.c", TURNS % (self.outside, shutil.which("tcc")))
        self.command("gcc", "-w", self.outside / "turns.c", "-o", self.tools / "cc")
        self.hide_compilers()
        self.write("p.c", "int main(void) { return BUG; }\n")
        result = self.release("cc p.c && ./a.out", "cc -O2 p.c && ./a.out")
        self.assertRegex(result["evidence"][-1], r"showed in \d+ runs of \d+")

    def test_both_builds_toss_a_coin(self):
        self.release(*self.lines("coin.c", "-DFAIR", "-O2 -DFAIR"), status=harness.UNINTERESTING)


class Budget(Release):
    def slow_checkers(self):
        """A gcc that takes for ever over a sanitizer, and says that it has begun."""
        self.script(self.outside / "slow" / "as", f"""
            case $COLLECT_GCC_OPTIONS in *-fsanitize*) touch {self.tools}/begun; sleep 1000;; esac
            exec as "$@"
        """)
        return self.lines("char-sign.c", "-fsigned-char", "-O2 -funsigned-char",
                          f"gcc -B{self.outside}/slow/")

    def test_holds_while_the_original_runs(self):
        debug, release = self.lines("kahan.c")
        said = self.release(debug + " && sleep 1000", release, "--max-time", "1",
                            status=harness.LIMIT)
        self.assertIn("before a failure was seen", said)

    def test_holds_while_probes_run(self):
        result = self.release(*self.slow_checkers(), "--max-time", "3", "--writable", self.tools,
                              mode=())
        self.assertFalse(result["finished"])
        self.assertIn("stopped before", result["evidence"][-1])

    def test_signal_leaves_what_is_known(self):
        debug, release = self.slow_checkers()
        run = self.start("release", "-j1", "--debug", debug, "--release", release,
                         "--writable", self.tools)
        self.wait_for((self.tools / "begun").exists, "the sanitizer's build")
        run.send_signal(signal.SIGINT)
        self.assertIn("whittle: verdict: configuration", self.finish(run, None).stderr)
        result = json.loads(self.read("whittle-out/result.json"))
        self.assertEqual((result["verdict"], result["finished"]), (CONFIGURATION, False))
        self.assertEqual(self.probe(result, "ASan"), "not run")


class Builds(Release):
    def overflow(self, result, name="folded-overflow.c"):
        self.assertEqual((result["verdict"], result["workarounds"][0], result["location"]),
                         (UB, "-fwrapv", self.marked(name)), result)
        self.reproduce()

    @harness.needs("ccache")
    def test_ccache_and_an_absolute_compiler(self):
        self.env["CCACHE_DIR"] = str(self.outside / "cache")
        compiler = "ccache " + os.path.realpath(shutil.which("gcc"))
        self.overflow(self.release(*self.lines("folded-overflow.c", compiler=compiler)))
        self.assertFalse((self.outside / "cache").exists())

    @harness.needs("cmake", "make")
    def test_cmake(self):
        self.write("app/CMakeLists.txt", "set(CMAKE_C_COMPILER_FORCED 1)\nproject(app C)\n"
                   "cmake_minimum_required(VERSION 3.13)\nadd_executable(app folded-overflow.c)\n")
        self.fixture("release/folded-overflow.c", "app/folded-overflow.c")
        before = self.tree("app")
        line = "cmake -S app -B {0} -DCMAKE_BUILD_TYPE={0} && cmake --build {0} && {0}/app"
        result = self.release(line.format("Debug"), line.format("Release"), "app")
        self.overflow(result, "app/folded-overflow.c")
        self.assertEqual(self.tree("app"), before)
        self.assertNotIn("cmake", self.read("whittle-out/reproduce.sh"))

    @harness.needs("make")
    def test_make_that_generates_and_runs(self):
        self.write("app/Makefile", 'check:\n\techo "building with $(OPT)"\n'
                   '\techo "#include \\"wide-shift.c\\"" >all.c\n'
                   '\t$(CC) $(OPT) -w all.c\n\t./a.out\n')
        self.fixture("release/wide-shift.c", "app/wide-shift.c")
        self.release("make -C app OPT=-O0", "make -C app OPT=-g", "app",
                     status=harness.UNINTERESTING)
        result = self.release("make -C app OPT=-O0", "make -C app OPT=-O2", "app",
                              mode=WITH_GUARDS)
        self.assertEqual(result["location"], self.marked("app/wide-shift.c"))
        self.reproduce()

        test = self.folder / "whittle-out" / "test.sh"
        self.command(test)
        source = self.read("app/wide-shift.c")
        self.write("app/wide-shift.c", source + "int forgets(void) {}\n")
        self.command(test, status=1)
        self.write("whittle-out/app/wide-shift.c", source.replace("32", "9"))
        self.reproduce(status=1)

    @harness.needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
    def test_cross_compiler(self):
        self.fixture("release/folded-overflow.c")
        line = "aarch64-linux-gnu-gcc -static {} folded-overflow.c -o p && qemu-aarch64 ./p"
        result = self.release(line.format("-O0"), line.format("-O2"), mode=WITH_GUARDS)
        self.overflow(result)
        self.assertEqual(self.probe(result, "trapping"), "found")
        self.assertEqual(self.probe(result, "on the host"), "found")

    def test_compiler_crash(self):
        self.script(self.outside / "crashing" / "as", """
            case $COLLECT_GCC_OPTIONS in *-fno-tree-sra*) ;; *-O2*) kill -SEGV $$;; esac
            exec as "$@"
        """)
        result = self.release(*self.lines("kahan.c", compiler=f"gcc -B{self.outside}/crashing/"))
        self.assertEqual((result["failure"], result["verdict"], result["workarounds"]),
                         ("build-crash", "compiler-bug", ["-fno-tree-sra"]))
        self.reproduce()


class Reduction(Release):
    def test_source_and_commands_shrink_and_keep_the_cause(self):
        common = "-g -Wall -fno-common -fno-strict-aliasing -DUNUSED=1 "
        result = self.release(*self.lines("folded-overflow.c", common, common + "-O2 -pipe"),
                              mode=("--max-tests", "20"))
        self.assertLess(result["tokens_after"], result["tokens_before"])
        self.assertIn("gcc -fno-strict-aliasing -O2 folded-overflow.c && ./a.out",
                      self.read("whittle-out/report.md"))
        self.reproduce()

        test = self.folder / "whittle-out" / "test.sh"
        self.command(test)
        self.write("folded-overflow.c", self.read("folded-overflow.c").replace(
            "(void)arguments;", "int few[1] = { 0 }; volatile int past = few[count]; (void)past;"))
        self.command(test, status=1)

    @x86
    def test_doubt_goes_with_the_code_that_raised_it(self):
        lines = self.lines("well-defined.c", compiler=self.faulty_gcc("-O2"))
        self.write("well-defined.c", self.read("well-defined.c")
                   + "int rest(int i) { if (i) return; return 1; }\nint (*use)(int) = rest;\n")
        result = self.release(*lines, mode=("--max-tests", "12"))
        self.assertIn("rule out the warning", result["evidence"][0])
        self.assertEqual(result["verdict"], "compiler-bug")


if __name__ == "__main__":
    harness.main()
