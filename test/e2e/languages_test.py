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

    @harness.needs("gfortran")
    def test_fortran(self):
        self.reduce("sums.f90", "gfortran -fsyntax-only sums.f90 2>log && "
                    "grep -q 'is out of bounds' log", 16)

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

    @harness.needs("nvcc", optional=True)
    def test_cuda_with_nvcc(self):
        result = self.reduce("scale.cu", "nvcc -ptx -o scale.ptx scale.cu && "
                             "grep -q bar.sync scale.ptx", 50, "--max-tests", "14")
        self.assertIn("__syncthreads", result)


if __name__ == "__main__":
    harness.main()
