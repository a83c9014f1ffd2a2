"""`whittle release` with other compilers, and its search for the function that is miscompiled."""
import shutil

import harness
import release_test
from release_test import x86

# An assembler, for -B, that spoils the instruction with which optimised code multiplies by five.
FAULTY_ASSEMBLER = r"""
for word; do case $word in *.s) sed -Ei 's/(leal\t0?\(%\w+,%\w+),4\)/\1,8)/' "$word";; esac; done
exec as "$@"
"""
HEAD = "#define printf __builtin_printf\nvolatile unsigned given = 3;\n"
MAIN = 'int main(void) { printf("%%u\\n", %s); }\n'
APART = "__attribute__((noinline))"
PLAIN = HEAD + f"{APART} unsigned scale(unsigned v) {{ return v * 5; }}\n" + MAIN % "scale(given)"


@x86
class Faulty(release_test.Release):
    def setUp(self):
        super().setUp()
        self.script(self.outside / "faulty" / "as", FAULTY_ASSEMBLER)

    def diagnose(self, sources, *more, compiler="gcc", **options):
        for name, text in sources.items():
            self.write(name, text)
        line = (f"{compiler} -B{self.outside}/faulty/ {{}} "
                f"{' '.join(name for name in sources if not name.endswith('.h'))} && ./a.out")
        return self.release(line.format("-O0"), line.format("-O2"), *more, **options)

    def wrapper(self, path, before):
        """clang, after some lines of shell."""
        self.script(path, f'{before}\nexec {shutil.which("clang")} "$@"')


class References(Faulty):
    def test_every_version_is_asked_once(self):
        self.wrapper(self.tools / "clang-9", ":")
        self.wrapper(self.tools / "clang-10", ":")
        (self.tools / "clang-8").symlink_to("clang-9")
        result = self.diagnose({"p.c": PLAIN})
        asked = [(probe["name"], probe["result"], probe["detail"]) for probe in result["probes"]
                 if " by " in probe["name"]]
        self.assertEqual(asked, [("release build by clang", "agrees", "its debug build agrees"),
                                 ("release build by clang-10", "agrees", None),
                                 ("release build by clang-9", "agrees", None)])

    def test_the_result_is_right_for_those_that_get_the_input_right(self):
        """This one makes the overflow harmless, until the function `ballast` is gone."""
        self.hide_compilers("gcc")
        self.script(self.tools / "clang-9", "grep -qs ballast p.c && set -- \"$@\" -fwrapv\n"
                    'exec gcc "$@"')
        self.write("p.c", "void ballast(void) {}\nint spare;\n/* whittle:keep */\n"
                   f"{APART} int wraps(int n) {{ int more = n + 2147483647; return more < n; }}\n"
                   "int main(int count, char **words) { return !wraps(count); }\n"
                   "/* whittle:end */\n")
        result = self.release("gcc p.c && ./a.out", "gcc -O2 p.c && ./a.out", mode=())
        self.assertEqual(result["verdict"], release_test.UB)
        self.assertEqual([word in self.read("whittle-out/p.c") for word in ("ballast", "spare")],
                         [True, False])

    def test_a_named_compiler(self):
        self.hide_compilers("gcc")
        self.wrapper(self.folder / "trunk" / "mine", ":")
        result = self.diagnose({"p.c": PLAIN}, "--compiler", "trunk/mine")
        self.assertEqual((result["verdict"], self.probe(result, "trunk/mine")),
                         ("compiler-bug", "agrees"))

    def test_a_named_compiler_that_is_missing(self):
        said = self.diagnose({"p.c": PLAIN}, "--compiler", "trunk/cc", status=harness.USAGE)
        self.assertIn("trunk/cc", said)

    def test_each_gets_its_own_spelling(self):
        """The stand-in insists on an older dialect, and on the option that it does know."""
        self.hide_compilers("gcc")
        self.wrapper(self.tools / "clang", """case "$*" in
            *-std=c17*) echo "error: invalid value 'c17' in '-std=c17'" >&2; exit 1;;
            -v|*-fsigned-char*-std=c11*) ;;
            *) exit 1;; esac""")
        result = self.diagnose({"p.c": PLAIN}, compiler="gcc -std=c17 -fno-ipa-icf -fsigned-char")
        for name, expected in (("by clang", "agrees"), ("MSan", "clean"), ("(clang)", "clean")):
            self.assertEqual(self.probe(result, name), expected, result)

    def test_a_checker_takes_a_version_that_can_build_the_program(self):
        self.hide_compilers("gcc")
        self.script(self.tools / "clang", 'echo "ld: cannot find libclang_rt.a" >&2; exit 1')
        self.wrapper(self.tools / "clang-9", ":")
        self.assertEqual(self.probe(self.diagnose({"p.c": PLAIN}), "MSan"), "clean")


class Functions(Faulty):
    def check(self, sources, function, location, **options):
        result = self.diagnose(sources, **options)
        self.assertEqual((result["verdict"], result["function"], result["location"]),
                         ("compiler-bug", function, location), result)
        self.assertRegex(result["function_workaround"], r"^__attribute__\(\(opt")
        self.assertTrue(all(flag.startswith("-") for flag in result["workarounds"]))
        return result

    def test_the_workaround_cures(self):
        attribute = self.check({"p.c": PLAIN}, "scale", "p.c:3")["function_workaround"]
        self.assertIn("Miscompiled function: `scale`", self.read("whittle-out/report.md"))
        self.reproduce()
        self.write("whittle-out/p.c", PLAIN.replace(APART, f"{attribute} {APART}"))
        self.reproduce(status=1)

    def test_not_the_helper_that_is_inlined(self):
        self.check({"p.c": HEAD + "static unsigned five(void);\n"
                    f"{APART} unsigned scale(unsigned v) {{ return v * five(); }}\n"
                    + MAIN % "scale(given)" + "static unsigned five(void) { return 5; }\n"},
                   "scale", "p.c:4")

    def test_not_the_caller_that_supplies_a_constant(self):
        self.check({"p.c": HEAD + f"{APART} static unsigned scale(unsigned v, unsigned by)\n"
                    "{ return v * by; }\n" + MAIN % "scale(given, 5)"}, "scale", "p.c:3")

    def test_among_many_in_several_files(self):
        many = "".join(f"unsigned f{n}(unsigned v) {{ return v * {5 if n == 77 else 2}; }}\n"
                       for n in range(80))
        self.check({"p.c": HEAD + "unsigned f77(unsigned);\n" + MAIN % "f77(given)",
                    "many.c": many}, "f77", "many.c:78")

    @harness.needs("clang++", "g++")
    def test_a_method_of_a_template(self):
        self.check({"p.cpp": HEAD + '#include "grid.h"\n' + MAIN % "geo::Grid<5>().at(given)",
                    "grid.h": "namespace geo {\ntemplate <int N> struct Grid {\n"
                    f"{APART} unsigned at(unsigned v) const {{ return v * N; }}\n}};\n}}\n"},
                   "geo::Grid::at", "grid.h:3", compiler="clang++ -fno-integrated-as")


if __name__ == "__main__":
    harness.main()
