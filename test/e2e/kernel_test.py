"""whittle kernel on a kernel's file, with real drivers."""
import json
import struct
import sys
from pathlib import Path

import drivers
import harness

RELAXED = "--release=-cl-fast-relaxed-math"
ONE_ITEM = "k.cl k 1 1 1 1 1 1 <size=4 fill=0>"


@drivers.needs_opencl
class OnPocl(drivers.Case):
    def setUp(self):
        super().setUp()
        self.use_drivers(pocl=True)

    def test_miscompiled_barrier(self):
        self.use_pocl_3_1()
        self.fixture("kernel/barrier.cl")
        self.fixture("kernel/barrier.sim")
        result = self.diagnose("barrier.cl", "--launch", "barrier.sim")
        self.assert_finding(result, "output", "compiler-bug")
        self.assertEqual(result["workarounds"], ["-cl-opt-disable"])
        self.assertRegex(self.read("out/report.md"), r"Platform: .*\nDevice: .*\nDriver: ")
        self.assertRegex(self.read("out/report.md"), r"out\[12\] = -1")
        self.assertTrue((self.folder / "out/test.sh").exists())

    def test_both_sides_wrong(self):
        self.use_pocl_3_1()
        self.fixture("kernel/climb.cl")
        self.write("k.sim", "climb.cl climb 4 1 1 4 1 1 <size=16 fill=0>")
        result = self.diagnose("climb.cl", "--launch", "k.sim")
        self.assert_finding(result, "output", "compiler-bug")
        self.assertEqual(result["workarounds"], [])
        self.assertIn("out_expected[4] = { 21, 31, 41, 51 }", self.read("out/host.c"))
        self.assertTrue((self.folder / "out/reproduce.sh").exists())

    def test_nan_from_relaxed_math(self):
        self.fixture("kernel/relaxed.cl")
        result = self.diagnose("relaxed.cl", RELAXED, "--debug-device=oclgrind")
        self.assert_finding(result, "nan", "floating-point")
        self.assertIn("without -cl-fast-relaxed-math", result["workarounds"])

    def test_contraction(self):
        if " fma " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("the processor has no fused multiply-add")
        self.write("k.cl", "kernel void k(global float *out) {\n    float a = 0.1f, b = 0.3f;\n"
                           "    volatile float product = a * b;\n    *out = a * b - product;\n}\n")
        self.write("k.sim", ONE_ITEM)
        result = self.diagnose("k.cl", "--launch", "k.sim")
        self.assert_finding(result, "output", "floating-point")
        self.assertIn("#pragma OPENCL FP_CONTRACT OFF", result["workarounds"])

    def test_driver_that_dies_in_the_build(self):
        self.write("k.cl", "#ifdef __FAST_RELAXED_MATH__\n#pragma clang __debug crash\n#endif\n"
                           "kernel void k(read_only image2d_t image) {}\n")
        result = self.diagnose("k.cl", RELAXED)
        self.assert_finding(result, "build-crash", "compiler-bug")
        self.assertRegex(result["signature"], r"SIG\w+ in lib")
        self.assertFalse((self.folder / "out/launch.sim").exists())
        self.assertTrue((self.folder / "out/reproduce.sh").exists())

    def test_the_script_tells_one_build_error_from_another(self):
        """This one's message starts with a name, which is left out of the signature."""
        self.write("k.cl", '#ifdef __FAST_RELAXED_MATH__\n#include "absent.h"\n#endif\n'
                           "kernel void k(read_only image2d_t image) {}\n")
        self.assertEqual(self.diagnose("k.cl", RELAXED)["failure"], "build-error")
        self.write("out/k.cl", "kernel void k(global int *p) { *p = undeclared; }\n")
        self.command("out/reproduce.sh", status=1)

    def test_options_define_macros_too(self):
        self.write("k.cl", "kernel void k(global int *p) {\n#ifdef __FAST_RELAXED_MATH__\n"
                           "*p = 7;\n#endif\n}")
        self.write("k.sim", ONE_ITEM)
        result = self.diagnose("k.cl", "--launch", "k.sim", RELAXED, "--debug-device=oclgrind")
        self.assert_finding(result, "output", "configuration")

    def test_another_driver_in_its_own_environment(self):
        """PoCL also renames a parameter that is called like a built-in."""
        both = self.vendors("both", pocl=True, simulator=True)
        listed = self.whittle("kernel", "--list-devices", env={"OCL_ICD_VENDORS": both}).stdout
        self.assertRegex(listed, r"(?m)^\d +Oclgrind")
        self.write("k.cl", "kernel void k(global int *step) {\n#ifdef __SPIR__\n*step = 1;\n"
                           "#else\n*step = 2;\n#endif\n}\n")
        self.write("k.sim", ONE_ITEM)
        other = self.vendors("other", simulator=True)
        result = self.diagnose("k.cl", "--launch", "k.sim", f"--debug-env=OCL_ICD_VENDORS={other}")
        self.assert_finding(result, "output", "unknown")
        self.assertIn("step_expected[1] = { 1 }", self.read("out/host.c"))


@drivers.needs_opencl
class OnSimulator(drivers.Case):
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
        """Where the sides agree, a fault in arithmetic is only named."""
        self.write("k.sim", "k.cl k 2 1 1 2 1 1 <size=8 fill=0> <size=8 fill=0>")
        for line, words in [
            ("p[i] = -(int)(0x80000000u + i - i);", "signed overflow"),
            ("long x = 0x4000000000000000 + i; x *= 2; p[i] = x;", "signed overflow"),
            ("p[i] = ((int2)(1) / (int2)(1, i)).y;", "a division by zero"),
            ("p[i] = 3e9f + i;", "out of range"),
        ]:
            with self.subTest(line):
                self.write("k.cl", "kernel void k(global int *p, global int *out) {\n"
                                   f"int i = get_global_id(0);\n{line}\n}}\n")
                self.assertIn(f"{words} at k.cl:3",
                              self.refusal(harness.UNINTERESTING, "k.cl", "--launch", "k.sim"))

        self.write("k.cl", """#define NEXT(x) ((x) + INT_MAX)
            kernel void k(global int *p, global int *out) { int i = get_global_id(0), x[2];
            out[i] = V; p[i] = NEXT(i + 1);
            p[i] = *(global int *)((global char *)out + 4096);
            x[0] = 0; p[i] = x[i];
            if (i) barrier(CLK_LOCAL_MEM_FENCE); }""")
        result = self.diagnose("k.cl", "--launch", "k.sim", *self.SIDES)
        self.assert_finding(result, "output", "undefined-behaviour", "k.cl:3")
        for words in ["overflow at k.cl:3", "access at k.cl:4", "uninitialised", "divergence"]:
            self.assertIn(words, "".join(result["evidence"]))

    def test_guessed_launch_proves_only_what_no_launch_avoids(self):
        self.fixture("kernel/race.cl")
        result = self.diagnose("race.cl")
        self.assert_finding(result, "fault", "undefined-behaviour", "race.cl:5")
        self.write("k.cl", "kernel void k(global int *p) { p[get_local_id(0)]++; }\n")
        self.assertIn("a data race at k.cl:1 on the first guess, but no fault with one work-group",
                      self.refusal(harness.UNINTERESTING, "k.cl"))

    def test_files_as_they_are_saved(self):
        self.write("my dir/K.CL", b"\xef\xbb\xbf#include <n.h>\r\n// caf\xe9\r\n"
                                  b"kernel void k(global int *p) {\r\n"
                                  b"#if V\r\n*p = N;\r\n#endif\r\n}")
        self.write("my dir/inc/n.h", "#define N 7\n")
        self.write("k.sim", ONE_ITEM)
        sides = [side + ' -I "my dir/inc"' for side in self.SIDES]
        result = self.diagnose("my dir/K.CL", "--launch", "k.sim", *sides)
        self.assert_finding(result, "output", "configuration")
        self.assertIn("p[0] = 7, expected 0", self.host())

    def test_opencl_3_is_checked(self):
        self.write("k.cl", "kernel void k(global int *p) { *p += INT_MAX; *p += 1; }\n")
        self.write("k.sim", ONE_ITEM)
        self.assertIn("signed overflow at k.cl:1",
                      self.refusal(harness.UNINTERESTING, "k.cl", "--launch", "k.sim",
                                   "--release=-cl-std=CL3.0", "--device=oclgrind"))

    def test_structs_by_member_and_data_from_a_file(self):
        """The sides leave different padding, and the same members but for one."""
        self.write("k.cl", """typedef struct { char kind; float3 at; } cell;
            kernel void k(cell c, global const int *in, global cell *out) {
                out[0] = out[1] = c;
                ((global char *)out)[1] = V;
                out[1].at.z += V * in[2];
            }""")
        self.write("sim/in.bin", struct.pack("3i", 1, 2, 3))
        self.write("sim/k.sim", "k.cl k 1 1 1 1 1 1 <size=32> 200 0.5 1.5 2.5\n"
                                "<size=12 file=in.bin> <size=64 fill=0>")
        self.diagnose("k.cl", "--launch", "sim/k.sim", *self.SIDES)
        report = self.read("out/report.md")
        self.assertIn("out[1].m3 = 5.5\n", report)
        self.assertNotIn("out[0]." + "m", report)

    def test_library_takes_a_launch_and_its_data_from_memory(self):
        self.write("embed.py", """if True:
            import ctypes, sys
            whittle, reducer = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()
            whittle.whittle_reducer_new(ctypes.byref(reducer))
            for name, text in [(b"k.cl", b"kernel void k(global char *p) { *p += V; }"),
                               (b"data", b"\\7")]:
                whittle.whittle_reducer_add_source(reducer, name, text, ctypes.c_size_t(len(text)))
            LAUNCH_TEXT, DIAGNOSE_ONLY = 210, 10
            whittle.whittle_reducer_set_string(reducer, LAUNCH_TEXT,
                                               b"k.cl k 1 1 1 1 1 1 <size=1 file=data>")
            whittle.whittle_reducer_set_switch(reducer, DIAGNOSE_ONLY, 1)
            whittle.whittle_reducer_use_kernel(reducer, b"-DV=0", b"-DV=1")
            sys.exit(whittle.whittle_reducer_run(reducer))""")
        self.command(sys.executable, "embed.py", Path(drivers.LAUNCHER).with_name("libwhittle.so"))
        self.assertIn("p[0] = 8", self.read("whittle-out/report.md"))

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
        self.assertNotIn("Oclgrind", self.refusal(harness.UNINTERESTING, "k.cl", "--release=-DV"))

    def test_no_fault_comes_in(self):
        """Without the one line that may go, the sides still differ, but by way of a fault."""
        for rest in ["*out = INT_MAX + x - V;", "out[x] = 0; *out = V;"]:
            with self.subTest(rest):
                self.write("k.cl", "/* whittle:keep */ kernel void k(global int *out) {\n"
                                   "int x = 2; /* whittle:end */\nx = 0;\n"
                                   f"/* whittle:keep */ {rest} }} /* whittle:end */\n")
                self.write("k.sim", ONE_ITEM)
                self.kernel("k.cl", "--launch", "k.sim", *self.SIDES, "--max-tests", "4")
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
        self.assert_finding(self.diagnose("k.cl", *self.SIDES, "--timeout", "0.5"), "hang",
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
        self.assertIn("'k' was not checked for faults",
                      self.refusal(harness.UNINTERESTING, "k.cl", "--release=-DV",
                                   env={"PATH": str(self.outside)}))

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
        self.write("k.sim", "k.cl k 3 1 1 2 1 1 <size=4 fill=0>")
        self.assertIn("do not divide", self.refusal(harness.USAGE, "k.cl", "--launch", "k.sim"))
        self.write("wrong.cl", "kernel void k(void) { nonsense; }\n")
        self.assertIn("undeclared identifier", self.refusal(harness.UNINTERESTING, "wrong.cl"))
        self.use_drivers()
        self.assertIn("pocl-opencl-icd", self.refusal(harness.USAGE, "k.cl"))


@harness.needs("clang-14")
class Conditions(harness.Case):
    def test_name_the_subscript_and_the_level(self):
        self.hide_compilers()
        self.hide_llvm_reduce()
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
