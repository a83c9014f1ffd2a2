"""What a report holds for a compiler's maintainer. The inputs are small already, and a budget of
two tests leaves them as they are."""
import json

import harness
from release_test import x86

UNREDUCED = ("-j1", "--max-tests", "2")


class Filing(harness.Case):
    def result(self):
        return json.loads(self.read("whittle-out/result.json"))

    def report(self):
        return self.read("whittle-out/report.md")

    def assert_in_order(self, *parts):
        places = [self.report().index(part) for part in parts]
        self.assertEqual(places, sorted(places))


@x86
@harness.needs("gcc-11", "gcc-12")
class Gcc(Filing):
    def test_wrong_code(self):
        self.hide_compilers("gcc-11", "gcc-12", "clang")
        self.fixture("release/doubled.c")
        self.whittle("release", *UNREDUCED, "--debug", "gcc-11 doubled.c && ./a.out",
                     "--release", "gcc-11 -O2 doubled.c && ./a.out")
        result = self.result()
        self.assertEqual([result[key] for key in ("range", "pass", "component", "keyword")],
                         ["fails in 11, fixed in 12", "tree-evrp", "tree-optimization",
                          "wrong-code"])
        self.assertIn("-O3", result["levels"]["failing"])
        self.assert_in_order("may be fixed already", "Verdict", "gcc version 11", "## To reproduce",
                             "## Source", "<details><summary>Probes", "Configured with")

        test = f"whittle-out/{result['regression_test']}"
        self.assertRegex(self.read(test), r'^/\* { dg-do run } \*/\n/\* { dg-options "-O2" } \*/')
        self.shell(f"gcc-12 -O2 {test} && ./a.out")
        self.shell(f"gcc-11 -O2 {test} && ./a.out; test $? = 134")

    def test_a_crash_that_an_older_version_lacks(self):
        self.hide_compilers("gcc-11", "gcc-12")
        self.write("a.c", "#include <stddef.h>\n" + self.fixture("crash/two-bugs.c").read_text()
                   .replace("asm goto", "//"))
        self.whittle("crash", *UNREDUCED, "--", "gcc-12", "-O2", "-c", "a.c")
        result = self.result()
        self.assertRegex(result["title"], r"^\[12 Regression\] ICE in extract_insn")
        self.assertEqual((result["range"], result["fixed_in"], result["component"]),
                         ("works in 11, fails in 12", None, "target"))
        self.assertEqual(result["keyword"], "ice-on-valid-code")
        self.assertRegex(self.read("whittle-out/regression.c"),
                         r'^/\* { dg-do compile } \*/\n/\* { dg-options "-O2" } \*/\n\n')
        self.assertIn("size_t", self.read(f"whittle-out/{result['preprocessed']}"))

    def test_an_indented_include_is_preprocessed(self):
        self.hide_compilers("gcc-12")
        self.write("a.c", "#  include <stddef.h>\n" + self.fixture("crash/two-bugs.c").read_text()
                   .replace("asm goto", "//"))
        self.whittle("crash", *UNREDUCED, "--", "gcc-12", "-O2", "-c", "a.c")
        self.assertIn("size_t", self.read("whittle-out/preprocessed.i"))


@harness.needs("clang-14", "opt-14", "llc-14", "llvm-reduce-14")
class Llvm(Filing):
    def crash(self, source, *options):
        self.hide_compilers("clang-14", "llvm-reduce-14")
        self.write("a.c", source)
        self.whittle("crash", *UNREDUCED, "--", "clang-14", *options, "-S", "a.c")
        return self.result()

    def run_ir(self):
        return self.shell(self.result()["ir_command"], cwd=self.folder / "whittle-out",
                          env={"LLVM_DISABLE_SYMBOLIZATION": "1"}, status=None).stderr

    def test_the_back_end(self):
        result = self.crash("int spare(void) { return 1; } int f(int a) { return 9 / a; }\n",
                            "--target=bpf")
        self.assertEqual((result["component"], result["ir_command"]),
                         ("back end", "llc-14 -O0 reduced.ll -o /dev/null"))
        self.assertIn("Cannot select", self.run_ir())
        self.assertRegex(self.read("whittle-out/reduced.ll"), "^; RUN: llc -O0")
        self.assertNotIn("spare", self.read("whittle-out/reduced.ll"))
        self.assertIn("// RUN: %clang --target=bpf -S %s", self.read("whittle-out/regression.c"))
        self.assert_in_order("## Source", "## To reproduce", "## LLVM IR", "## Compiler")

    def test_the_optimiser(self):
        result = self.crash("int f(int a) { return a * 2 * 2; }\n", "-O2", "-mllvm",
                            "-instcombine-infinite-loop-threshold=1")
        self.assertEqual((result["component"], result["pass"]), ("optimiser", "InstCombinePass"))
        self.assertRegex(result["ir_command"], "^opt-14 -passes=instcombine ")
        self.assertIn("infinite loop", self.run_ir())

    def test_the_front_end_gets_no_ir(self):
        result = self.crash("int a;\n#pragma clang __debug parser_crash\n")
        self.assertEqual((result["component"], result["ir"]), ("front end", None))

    def test_ir_goes_to_llvm_reduce(self):
        self.write("a.ll", 'target triple = "bpf"\n'
                   "define i64 @f(i64 %a, i64 %b) {\n  %c = add i64 %a, %b\n"
                   "  %d = sdiv i64 %a, %c\n  ret i64 %d\n}\n")
        self.whittle("-j1", "-c", "llc-14 a.ll 2>&1 | grep -q 'Cannot select.*sdiv'", "a.ll",
                     env={"LLVM_DISABLE_SYMBOLIZATION": "1"})
        self.assertRegex(self.read("a.ll"), r"= sdiv i64")
        self.assertNotIn("add", self.read("a.ll"))


if __name__ == "__main__":
    harness.main()
