"""Languages other than C, each with its own compiler."""
import re

import harness


class Languages(harness.Case):
    def reduce(self, name, test, tokens, *options):
        self.fixture(f"languages/{name}")
        self.whittle("-j", "1", "--tidy", *options, "-c", test, name)
        self.command("bash", "-c", test)
        result = self.read(name)
        self.assertLessEqual(len(re.findall(r"\w+|\S", result)), tokens, result)
        return result

    @harness.needs("g++")
    def test_cxx(self):
        self.reduce("shapes.cpp", "g++ -fsyntax-only -Wall shapes.cpp 2>log && "
                    "grep -q 'delete-non-virtual-dtor' log", 40)

    @harness.needs("g++")
    def test_preprocessed_cxx_is_sliced_at_once(self):
        self.write("a.cpp", "#include <utility>\n"
                   "int f(std::pair<int, long> p) { return std::get<0>(std::move(p)) * 77; }\n")
        self.command("g++", "-std=c++17", "-E", "a.cpp", "-o", "a.ii")
        before = len(self.read("a.ii"))
        self.whittle("-j", "1", "--max-tests", "5", "-c",
                     "g++ -std=c++17 -S -o - a.ii | grep -w 77", "a.ii")
        self.assertLess(len(self.read("a.ii")), before / 10)

    @harness.needs("g++")
    def test_cxx_loses_a_header_that_it_needs(self):
        self.write("a.cpp", "#include <initializer_list>\n"
                   "int f(std::initializer_list<int> list) { return list.size() * 77; }\n")
        self.whittle("-j", "1", "--keep-names", "-c",
                     "g++ -S -o a.s a.cpp && grep -qw 77 a.s && grep -q initializer_list a.s",
                     "a.cpp")
        self.assertNotIn("#", self.read("a.cpp"))
        self.assertIn("initializer_list", self.read("a.cpp"))

    def library(self, qualifier=""):
        """A header of the system's, of which a program needs `one` and `box`."""
        (self.outside / "box.h").write_text(
            f"template <class T> struct box {{ T v; {qualifier} T one() {{ return v * 77; }} "
            + "".join(f"T get{n}() {{ return v * {n} + (v > {n}); }} " for n in range(150)) + "};")
        return f"-isystem {self.outside}"

    @harness.needs("g++")
    def test_many_units_lose_their_headers(self):
        names = [f"u{n}.cpp" for n in range(4)]
        for n, name in enumerate(names):
            self.write(name, f"#include <box.h>\nint f{n}(box<int> b) {{ return b.one(); }}\n")
        self.whittle("-j", "1", "--max-tests", "10", "--keep-names", "-c",
                     f"g++ {self.library()} -S u?.cpp && grep -qw 77 u0.s && grep -qw 77 u1.s && "
                     "grep -qw 77 u3.s", *names)
        self.assertEqual(self.read("u2.cpp"), "")
        self.assertNotRegex("".join(map(self.read, names)), "#include|get")

    @harness.needs("g++", "clang++-14")
    def test_what_a_crash_of_the_front_end_hides_stays_valid(self):
        self.hide_compilers("g++", "clang++-14")
        self.library()
        self.write("a.cpp", (self.outside / "box.h").read_text() + "\n"
                   "int early(box<int> b) { return b.get7(); }\n"
                   "#pragma clang __debug parser_crash\n"
                   "int late(box<long> b) { return b.one(); }\n")
        self.whittle("-j", "1", "--max-tests", "4", "-c",
                     "clang++-14 -fno-crash-diagnostics -fsyntax-only a.cpp 2>&1 | "
                     "grep -q 'PLEASE submit' && grep -q 'b.one' a.cpp", "a.cpp")
        self.command("g++", "-fsyntax-only", "a.cpp")
        self.assertNotRegex(self.read("a.cpp"), r"get\d\d")

    @harness.needs("gcc")
    def test_c_keeps_its_passes_beside_cxx(self):
        self.write("a.c", "typedef int number;\nnumber keep(number q) { return q * 77; }\n")
        self.write("b.cpp", "template <class T> T other;\n")
        self.whittle("-j", "1", "-c", "gcc -c a.c && grep -q 77 a.c && grep -q other b.cpp",
                     "a.c", "b.cpp")
        self.assertNotIn("typedef", self.read("a.c"))

    @harness.needs("gfortran")
    def test_fortran(self):
        self.reduce("sums.f90", "gfortran -fsyntax-only sums.f90 2>log && "
                    "grep -q 'is out of bounds' log", 16)

    def test_text_ends_with_no_line_to_spare(self):
        # The first line can go only after the second, which is a small part of the text.
        needed = " ".join(f"w{i}" for i in range(60))
        self.write("a.txt", f"\nfirst first\n\n{needed}\n\nsecond\n\n")
        self.whittle("-j", "1", "--remove-pass", "words", "--remove-pass", "tokens", "-c",
                     f"grep -q '{needed}' a.txt && (grep -q first a.txt || ! grep -q second a.txt)",
                     "a.txt")
        self.assertEqual(self.read("a.txt"), needed + "\n")

    @harness.needs("fpc")
    def test_pascal(self):
        self.reduce("ranges.pas", "fpc -Cn -s ranges.pas >log && "
                    "grep -qi 'range check error' log", 22)

    @harness.needs("clang-14")
    def test_cuda_with_clang(self):
        self.write("keywords.h", "".join(f"#define __{word}__ __attribute__(({word}))\n"
                                         for word in ("global", "device", "shared"))
                   + "#include <__clang_cuda_builtin_vars.h>\n"
                   + "int cudaConfigureCall(int, int);\n")
        result = self.reduce("scale.cu", "clang-14 --cuda-device-only --cuda-path=none -nocudainc "
                             "-nocudalib -include keywords.h -S -o scale.ptx scale.cu && "
                             "grep -q bar.sync scale.ptx", 16, "--extra", "keywords.h")
        self.assertIn("__syncthreads", result)

    def slice_cuda(self, compiler):
        self.write("a.cu", "#include <box.h>\n"
                   "__attribute__((global)) void k(box<int> *b) { b->v = b->one(); }\n")
        self.whittle("-j", "1", "--max-tests", "5", "-c",
                     f"{compiler} {self.library('__attribute__((device))')} -o a.ptx a.cu && "
                     "grep -qw 77 a.ptx", "a.cu")
        self.assertNotRegex(self.read("a.cu"), "#include|get|cudaConfigureCall")

    @harness.needs("clang-14")
    def test_cuda_loses_its_header_and_not_the_prelude(self):
        (self.outside / "prelude.h").write_text("struct only_once { int cudaConfigureCall; };\n")
        self.slice_cuda("clang-14 --cuda-device-only --cuda-path=none -nocudainc -nocudalib -S "
                        f"-include {self.outside}/prelude.h")

    @harness.needs("nvcc", optional=True)
    def test_cuda_loses_its_header_with_nvcc(self):
        self.slice_cuda("nvcc -ptx")
        self.assertIn("__global__", self.read("a.cu"))

    @harness.needs("nvcc", optional=True)
    def test_cuda_with_nvcc(self):
        result = self.reduce("scale.cu", "nvcc -ptx -o scale.ptx scale.cu && "
                             "grep -q bar.sync scale.ptx", 50, "--max-tests", "14")
        self.assertIn("__syncthreads", result)


if __name__ == "__main__":
    harness.main()
