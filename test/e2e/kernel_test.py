"""whittle kernel, with real drivers.

A build costs PoCL most of a second, so the tests that need no optimiser of note use Oclgrind's
driver as their device, and make the sides differ with a macro."""
import glob
import json
import os
import shutil
import unittest
from pathlib import Path

import harness

POCL = "/etc/OpenCL/vendors/pocl.icd"
SIMULATOR = glob.glob("/usr/lib*/oclgrind/liboclgrind-rt-icd.so")
LAUNCHER = os.path.join(os.path.dirname(harness.WHITTLE), "lib", "whittle-launcher")
RELAXED = "--release=-cl-fast-relaxed-math"

needs_opencl = unittest.skipUnless(
    (os.path.exists(POCL) and SIMULATOR and os.path.exists(LAUNCHER))
    or os.environ.get("WHITTLE_TEST_ALL"), "not installed: PoCL, Oclgrind or the launcher")


class Kernel(harness.Case):
    def use_drivers(self, pocl=False, simulator=False):
        vendors = self.outside / "vendors"
        shutil.rmtree(vendors, ignore_errors=True)
        vendors.mkdir()
        if pocl:
            shutil.copy(POCL, vendors)
        if simulator:
            (vendors / "simulator.icd").write_text(SIMULATOR[0] + "\n")
        self.env.update(OCL_ICD_VENDORS=str(vendors), POCL_CACHE_DIR=str(self.outside / "cache"))

    def kernel(self, *arguments, **options):
        self.whittle("kernel", "-j1", "-o", "out", *arguments, **options)
        return json.loads(self.read("out/result.json"))

    def diagnose(self, *arguments, **options):
        return self.kernel("--diagnose-only", *arguments, **options)

    def refusal(self, status, *arguments):
        return self.whittle("kernel", "-j1", "-o", "out", *arguments, status=status).stderr

    def assert_finding(self, result, failure, verdict, location=None):
        self.assertEqual((result["failure"], result["verdict"], result["location"]),
                         (failure, verdict, location), result)

    def host(self, status=1):
        """Builds host.c alone in an empty folder, and runs it."""
        empty = self.outside / "empty"
        empty.mkdir()
        shutil.copy(self.folder / "out/host.c", empty)
        self.shell("cc -Wall -Wextra -Werror host.c -lOpenCL", cwd=empty)
        return self.command("./a.out", cwd=empty, status=status).output


@needs_opencl
class OnPocl(Kernel):
    def setUp(self):
        super().setUp()
        self.use_drivers(pocl=True)

    def test_miscompiled_barrier(self):
        if "PoCL 3.1" not in self.shell("grep -a -h -o 'PoCL [0-9.]*' /usr/lib/*/libpocl.so.2",
                                        status=None).stdout:
            self.skipTest("the bug is one of PoCL 3.1")
        self.fixture("kernel/barrier.cl")
        self.fixture("kernel/barrier.sim")
        result = self.diagnose("barrier.cl", "--launch", "barrier.sim")
        self.assert_finding(result, "output", "compiler-bug")
        self.assertEqual(result["workarounds"], ["-cl-opt-disable"])
        self.assertRegex(self.read("out/report.md"), r"Platform: .*\nDevice: .*\nDriver: ")
        self.assertRegex(self.host(), r"out\[12\] = \d+, expected -1")

    def test_race(self):
        self.fixture("kernel/race.cl")
        result = self.diagnose("race.cl")
        self.assertEqual((result["verdict"], result["location"]),
                         ("undefined-behaviour", "race.cl:5"))
        self.assertIn("data race", result["evidence"][0])

    def test_signed_overflow_in_a_macro(self):
        self.fixture("kernel/overflow.cl")
        result = self.diagnose("overflow.cl")
        self.assert_finding(result, "output", "undefined-behaviour", "overflow.cl:6")
        self.assertIn("signed overflow", result["evidence"][0])

    def test_nan_from_relaxed_math(self):
        self.fixture("kernel/relaxed.cl")
        result = self.diagnose("relaxed.cl", RELAXED)
        self.assert_finding(result, "nan", "floating-point")
        self.assertIn("without -cl-fast-relaxed-math", result["workarounds"])

    def test_contraction(self):
        if " fma " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("the processor has no fused multiply-add")
        self.write("k.cl", "kernel void k(global float *out) {\n    float a = 0.1f, b = 0.3f;\n"
                           "    volatile float product = a * b;\n    *out = a * b - product;\n}\n")
        self.write("k.sim", "k.cl k 1 1 1 1 1 1 <size=4 fill=0>")
        result = self.diagnose("k.cl", "--launch", "k.sim")
        self.assert_finding(result, "output", "floating-point")
        self.assertIn("#pragma OPENCL FP_CONTRACT OFF", result["workarounds"])

    def test_kernel_that_never_ends(self):
        self.write("k.cl", "kernel void k(volatile global int *p) { while (*p >= 0); }\n")
        self.assertIn("'k' does not end within 2 s on either side",
                      self.refusal(harness.UNINTERESTING, "k.cl", "--timeout", "2"))

    def test_driver_that_dies_in_the_build(self):
        self.write("k.cl", "#ifdef __FAST_RELAXED_MATH__\n#pragma clang __debug crash\n#endif\n"
                           "kernel void k(read_only image2d_t image) {}\n")
        result = self.diagnose("k.cl", RELAXED)
        self.assert_finding(result, "build-crash", "compiler-bug")
        self.assertRegex(result["signature"], r"SIG\w+ in lib")
        self.assertFalse((self.folder / "out/launch.sim").exists())
        self.command("out/reproduce.sh")

    def test_options_define_macros_too(self):
        self.write("my dir/k.cl", b"\xef\xbb\xbf#include <n.h>\r\n// caf\xe9\r\n"
                                  b"kernel void k(global int *p) {\r\n"
                                  b"#ifdef __FAST_RELAXED_MATH__\r\n*p = N;\r\n#endif\r\n}")
        self.write("my dir/inc/n.h", "#define N 7\n")
        self.write("k.sim", "k.cl k 1 1 1 1 1 1 <size=4 fill=0>")
        result = self.diagnose("my dir/k.cl", "--launch", "k.sim", RELAXED + ' -I "my dir/inc"')
        self.assert_finding(result, "output", "configuration")
        self.assertIn("p[0] = 7, expected 0", self.host())

    def test_two_devices(self):
        self.use_drivers(pocl=True, simulator=True)
        listed = self.whittle("kernel", "--list-devices").stdout
        self.assertRegex(listed, r"(?m)^\d +Oclgrind")
        self.write("k.cl", "kernel void k(global int *out) {\n#ifdef __SPIR__\n*out = 1;\n"
                           "#else\n*out = 2;\n#endif\n}\n")
        self.write("k.sim", "k.cl k 1 1 1 1 1 1 <size=4 fill=0>")
        result = self.diagnose("k.cl", "--launch", "k.sim", "--debug-device", "oclgrind",
                               "--release-device", "portable")
        self.assert_finding(result, "output", "unknown")
        self.use_drivers(pocl=True)
        self.assertIn("out[0] = 2, expected 1", self.host())


@needs_opencl
class OnSimulator(Kernel):
    SIDES = ("--debug=-cl-opt-disable -DV=0", "--release=-cl-opt-disable -DV=1")

    def setUp(self):
        super().setUp()
        self.use_drivers(simulator=True)

    def test_reduces_the_kernel_and_its_launch(self):
        self.write("inc/step.h", "#define STEP V\n")
        self.write("k.cl", '#include "step.h"\n'
                           "kernel void k(float scale, global int *out, global const int *in) {\n"
                           "    out[get_global_id(0)] = in[get_global_id(0)] + STEP;\n}\n")
        self.write("k.sim", "k.cl\nk\n8 1 1\n4 1 1\n<size=4> 2\n<size=32 fill=0 dump>\n"
                            "<size=32 range=1:1:8>\n")
        sides = [side + " -I inc" for side in self.SIDES]
        result = self.kernel("k.cl", "--launch", "k.sim", *sides)
        self.assert_finding(result, "output", "configuration")
        self.assertEqual(self.read("out/launch.sim"),
                         "k.cl\nk\n1 1 1\n1 1 1\n\n<size=4 int fill=0 dump> # out\n")
        self.assertIn("The buffers differ", self.host())
        self.command("./test.sh", cwd=self.folder / "out")
        self.write("out/k.cl", "kernel void k(global int *out) { *out = 1; }\n")
        self.command("out/reproduce.sh", status=1)

    def test_each_fault_with_its_line(self):
        for line, words in [
            ("p[i] = -(int)(0x80000000u + i - i);", "signed overflow"),
            ("long x = 0x4000000000000000 + i; x *= 2; p[i] = x;", "signed overflow"),
            ("p[i] = ((int2)(1) / (int2)(1, i)).y;", "division by zero"),
            ("p[i] = 3e9f + i;", "out of range"),
            ("p[i + 4096] = 0;", "invalid memory access"),
            ("if (i) barrier(CLK_LOCAL_MEM_FENCE);", "barrier divergence"),
            ("int x[2]; x[0] = 0; p[i] = x[i & 1];", "uninitialised"),
        ]:
            with self.subTest(line):
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                self.write("k.cl", "kernel void k(global int *p, global int *out) {\n"
                                   f"int i = get_global_id(0); out[i] = V;\n{line}\n}}\n")
                result = self.diagnose("k.cl", *self.SIDES)
                self.assert_finding(result, "output", "undefined-behaviour", "k.cl:3")
                self.assertIn(words, result["evidence"][0])

    def test_fault_that_the_sides_agree_on(self):
        self.write("k.cl", "kernel void k(global int *p) {\n    int unused = 1;\n"
                           "    *p = get_global_id(0);\n}\n")
        self.write("k.sim", "k.cl k 2 1 1 2 1 1 <size=4 fill=0>")
        result = self.kernel("k.cl", "--launch", "k.sim")
        self.assert_finding(result, "fault", "undefined-behaviour", "k.cl:3")
        self.assertNotIn("unused", self.read("out/k.cl"))
        self.assertIn("data race", self.command("out/reproduce.sh").output)

    def test_arithmetic_at_the_limits_is_no_fault(self):
        self.write("k.cl", """kernel void k(global long *out, global int *flag) {
            int i = get_global_id(0), low = INT_MIN + i - i, high = INT_MAX - i + i;
            long wide = LONG_MAX - i;
            out[i] = V + (uint)high * 7u + low * 1 + (low + high) + high * -1 / -1 + wide * 0 +
                     (int)(-2147483648.0f + i) / 2 + (uchar)(255.5f - i) + (char)(i - 128.5f);
            *flag = 1;
        }""")
        self.assert_finding(self.diagnose("k.cl", *self.SIDES), "output", "configuration")

    def test_no_fault_comes_in(self):
        """Without the one line that may go, the sides still differ, but by way of a fault."""
        for rest in ["*out = INT_MAX + x - V;", "out[x] = 0; *out = V;"]:
            with self.subTest(rest):
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                self.write("k.cl", "/* whittle:keep */ kernel void k(global int *out) {\n"
                                   "int x = 2; /* whittle:end */\nx = 0;\n"
                                   f"/* whittle:keep */ {rest} }} /* whittle:end */\n")
                self.write("k.sim", "k.cl k 1 1 1 1 1 1 <size=4 fill=0>")
                self.kernel("k.cl", "--launch", "k.sim", *self.SIDES, "--max-tests", "6")
                self.assertIn("x = 0;", self.read("out/k.cl"))

    def test_debug_may_be_the_side_that_fails(self):
        self.write("k.cl", "kernel void k(global int *p) {\n#if !V\nnonsense;\n#endif\n}\n")
        result = self.diagnose("k.cl", *self.SIDES)
        self.assert_finding(result, "build-error", "configuration")
        self.assertIn("-DV=0", result["failing_command"])
        self.command("out/reproduce.sh")

    def test_large_launch_is_cut_down_for_oclgrind(self):
        self.write("k.cl", "kernel void k(global int *p) { p[get_global_id(0)] = V; }\n")
        self.write("k.sim", "k.cl k 8192 1 1 64 1 1 <size=32768 fill=0>")
        self.diagnose("k.cl", "--launch", "k.sim", *self.SIDES)
        self.assertIn("1024 1 1\n64 1 1\n\n<size=4096 int", self.read("out/launch.sim"))

    def test_hang_on_one_side(self):
        self.write("k.cl", "kernel void k(global int *p) { while (V); }\n")
        self.assert_finding(self.diagnose("k.cl", *self.SIDES, "--timeout", "1"), "hang",
                            "configuration")

    def test_tolerance(self):
        self.write("k.cl", "kernel void k(global float *p) { p[get_global_id(0)] = 100 + V; }\n")
        self.assertIn("same buffers", self.refusal(harness.UNINTERESTING, "k.cl", *self.SIDES,
                                                   "--tolerance", "0.02"))

    def test_says_what_was_not_checked_without_oclgrind(self):
        self.write("k.cl", "kernel void k(global int *p) { *p = V; }\n")
        result = self.diagnose("k.cl", *self.SIDES, env={"PATH": str(self.outside)})
        self.assertIn("not checked (Oclgrind is not installed)", result["evidence"][0])
        self.assertEqual({probe["result"] for probe in result["probes"]
                          if "Oclgrind" in probe["name"]}, {"not run"})

    def test_derived_launch_is_left_to_edit(self):
        self.write("k.cl", """typedef struct { float x, y; } point;
            kernel void k(global point *p, local int *tile, uint width, float3 shift) {
                p[get_global_id(1) * width + get_global_id(0)].x += shift.x;
            }""")
        self.assertIn("out/derived-k.sim", self.refusal(harness.UNINTERESTING, "k.cl"))
        launch = self.read("out/derived-k.sim")
        self.assertIn("\n8 8 1\n4 4 1\n", launch)
        self.assertIn("<size=8192 float dump> # p\n", launch)
        self.assertEqual(self.command("oclgrind-kernel", "out/derived-k.sim").stderr, "")

    def test_refusals(self):
        self.write("k.cl", "kernel void k(global int *p) { *p = 1; }\n")
        self.write("k.sim", "k.cl\nk\n1 1 1\n1 1 1\n<size=8 dump>\n1\n")
        self.assertIn("k.sim:5: 'p' needs 2 values",
                      self.refusal(harness.USAGE, "k.cl", "--launch", "k.sim"))
        self.assertIn("Oclgrind Simulator", self.refusal(harness.USAGE, "k.cl", "--device", "gpu"))
        self.write("image.cl", "kernel void k(read_only image2d_t picture) {}\n")
        self.assertIn("'picture' has the type image2d_t", self.refusal(harness.USAGE, "image.cl"))
        self.write("wrong.cl", "kernel void k(void) { nonsense; }\n")
        self.assertIn("undeclared identifier", self.refusal(harness.UNINTERESTING, "wrong.cl"))
        self.use_drivers()
        self.assertIn("pocl-opencl-icd", self.refusal(harness.USAGE, "k.cl"))


@harness.needs("clang-14")
class Conditions(harness.Case):
    def test_name_the_subscript_and_the_level(self):
        self.write("k.cl", "int f(int i, float3 v) { return v[i]; }\n")
        self.whittle("crash", "-j1", "--", "clang-14", "-x", "cl", "-cl-std=CL1.2", "-target",
                     "amdgcn-amd-amdhsa", "-nogpulib", "-cl-opt-disable", "-S", "k.cl")
        conditions = json.loads(self.read("whittle-out/result.json"))["conditions"]
        needed = "\n".join(conditions["needed"])
        self.assertRegex(needed, r"optimisation level .*\(not with `-O1`")
        self.assertRegex(needed, r"vector width of `float3` \(not with .*`float4`")
        self.assertIn("a subscript that is not constant", needed)
        self.assertIn("`long`", "\n".join(conditions["also_fails"]))
        self.assertIn(conditions["needed"][0], self.read("whittle-out/report.md"))


if __name__ == "__main__":
    harness.main()
