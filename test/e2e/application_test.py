"""whittle kernel -- APPLICATION, and whittle release on a program that calls OpenCL."""
import json
import sys

import drivers
import harness

# With these, a kernel goes wrong where it tests WRONG.
SIDES = ("--debug=-cl-opt-disable", "--release=-cl-opt-disable -DWRONG")
COUNT = "kernel void count(global int *p, int n) { p[get_global_id(0)] += n; }"


class Application(drivers.Case):
    def application(self, text):
        self.fixture("kernel/opencl.py")
        self.write("app.py", f"from opencl import *\nfrom struct import pack\n{text}\n")
        return "--", sys.executable, "-BS", "app.py"


@drivers.needs_opencl
class OnSimulator(Application):
    def setUp(self):
        super().setUp()
        self.use_drivers(simulator=True)

    def test_every_kind_of_argument(self):
        self.write("inc/cell.h", '// A line may end in CR.\r#include "../deep/kind.inc"\r'
                                 "typedef struct { KIND kind; float weight; } cell;\n")
        self.write("deep/kind.inc", "#define KIND char\n")
        command = self.application(r'''
program = build(source("#include <cell.h>\n", """
kernel void first(global int *p) { p[get_global_id(0)] = N + get_global_id(0); }
kernel void second(cell c, global int *whole, global int *part, global int *again,
                   constant short *hidden, global int *none, local float *tile,
                   read_only image2d_t photo, sampler_t pick, global cell *out) {
    size_t i = get_global_id(0) - 5;
    c.weight += read_imagef(photo, pick, (int2)(i, 0)).y + part[1] + again[2] + hidden[i];
#ifdef WRONG
    c.kind++;
#endif
    out[i] = c;
}"""), "-I inc -DN=7")
whole = buffer(160)
launch(kernel(program, "first"), [40], None, whole)
pixels = array(ctypes.c_float, [0, 0.5, 0, 0, 0, 1.5, 0, 0])
photo = make("clCreateImage", context, READ_ONLY | USE_HOST_PTR, pack("II", 0x10B5, 0x10DE),
             pack("QQQ48x", 0x10F1, 2, 1), pixels)
launch(kernel(program, "second"), [2], [1], pack("bf", -3, 0.25), whole, part(whole, 128, 32),
       whole, buffer(pack("hh", 9, 4), COPY_HOST_PTR | HOST_NO_ACCESS), None, 12, photo,
       make("clCreateSampler", context, 0, 0x1132, 0x1140), buffer(bytes(16)), offset=[5])
open("written", "w")''')
        result = self.diagnose(*SIDES, *command)
        self.assert_finding(result, "output", "configuration")
        self.assertIn("launch 2 of the 2", result["evidence"][0])
        self.assertEqual(self.read("out/launch.sim"), """second.cl
second
2 1 1
1 1 1
offset 5 0 0

<size=8 struct=char,3,float> # c
-3 0.25
<size=160 int range=7:1:46 dump> # whole
<size=32 int share=whole at=128 dump> # part
<size=160 int share=whole dump> # again
<size=4 short> # hidden
9 4
<null uchar> # none
<size=12 float> # tile
<image2d=2x1 format=rgba:float> # photo
0 0.5 0 0 0 1.5 0 0
<sampler=clamp:nearest> # pick
<size=16 struct=char,3,float fill=0 dump> # out
""")
        self.assertIn("out[1].m0 = -2, expected -3\nThe buffers differ", self.host())
        self.assertFalse((self.folder / "written").exists())

    def test_separate_units_and_a_binary_of_the_run(self):
        command = self.application(r'''
main = unit(source("""#include "made/step.h"
kernel void k(void) { printf("%d\\n", step_of(N)); }"""), "-DN=2",
            {"made/step.h": "int step_of(int n);"})
other = unit(source("""int step_of(int n) {
#ifdef WRONG
    n++;
#endif
    return n * N; }"""), "-DN=10")
launch(kernel(load(binary_of(link(other, main))), "k"), [1], [1])''')
        self.assert_finding(self.diagnose(*SIDES, *command), "output", "configuration")
        self.assertIn("It prints:\n30\nExpected:\n20\n", self.host())

    def test_gets_past_a_cache_and_names_a_binary(self):
        self.command(*self.application(
            f"open('cache', 'wb').write(binary_of(build(source({COUNT!r}))))")[1:])
        start = "try: program = load(open('cache', 'rb').read())\n"
        end = "\nlaunch(kernel(program, 'count'), [2], None, buffer(bytes(8)), pack('i', 1))"
        cached = self.application(f"{start}except OSError: program = build(source({COUNT!r})){end}")
        self.assertIn("made 1 launch; 1 was replayed", self.refusal(harness.UNINTERESTING, *cached))
        closed = self.application(f"{start}finally: pass{end}")
        self.assertIn("'count' was not recorded: it was built from a binary",
                      self.refusal(harness.UNINTERESTING, *closed))

    def test_many_launches_and_then_a_hang(self):
        """The first run keeps no latest launch, as if the time for that were spent."""
        command = self.application('''
import os
os.environ.setdefault("WHITTLE_CAPTURE_WANTED", "0")
spin = kernel(build(source("kernel void spin(volatile int n) { while (n == 300); }")), "spin")
for n in range(1000):
    launch(spin, [1], [1], pack("i", 300 if n == 300 else n % 2))''')
        message = self.refusal(harness.UNINTERESTING, "--timeout=1", *command)
        self.assertIn("made 301 launches; 2 were replayed", message)
        self.assertIn("'spin' does not end within 1 s on either side", message)
        self.assertIn("stopped after 1 s in one build or launch", message)

    def test_buffer_too_large_to_record_whole(self):
        command = self.application('''
program = build(source("""kernel void k(global int *p, int n) {
#ifdef WRONG
    p[0] = n;
#endif
}"""))
launch(kernel(program, "k"), [1], [1], buffer(80 << 20), pack("i", 20 << 20))''')
        self.assert_finding(self.diagnose(*SIDES, *command), "output", "configuration")
        self.assertRegex(self.read("out/launch.sim"), r"<size=16384 int .*\n<size=4 int fill=640>")

    def test_resumes_whatever_lay_in_a_buffer(self):
        command = self.application('''
import os
program = build(source("""kernel void k(global int *p) {
    int a = 1, b = a + 2;
#ifdef WRONG
    b++;
#endif
    p[0] = b;
}"""))
launch(kernel(program, "k"), [1], [1], buffer(os.urandom(4)))''')
        before = self.kernel("--max-tests=2", *SIDES, *command)
        self.assertFalse(before["finished"])
        self.whittle("kernel", "-j1", "-o", "out", "--max-tests=2", *SIDES, *command)
        after, steps = json.loads(self.read("out/result.json")), len(before["history"])
        self.assertEqual(after["history"][:steps], before["history"])
        self.assertGreater(after["tests"], before["tests"])

    def test_driver_that_dies_in_a_build(self):
        command = self.application(r'build(source("#pragma clang __debug crash\n"))')
        self.assert_finding(self.diagnose(*command), "build-crash", "compiler-bug")

    def test_differences_that_may_be_right(self):
        command = self.application('''
program = build(source("""kernel void ticket(global int *next, global int *out) {
#ifdef WRONG
    out[get_global_id(0)] = 1 - atomic_inc(next);
#else
    out[get_global_id(0)] = atomic_inc(next);
#endif
}"""))
launch(kernel(program, "ticket"), [2], [1], buffer(bytes(4)), buffer(bytes(8)))''')
        message = self.refusal(harness.UNINTERESTING, *SIDES, *command)
        self.assertIn("In 'ticket' the sides differ, but the order", message)

    def test_cache_folder_without_overlays(self):
        self.program = [harness.DENY, "namespaces", harness.WHITTLE]
        message = self.refusal(harness.UNINTERESTING, "--", "sh", "-c",
                               'mkdir -p "${XDG_CACHE_HOME:-$HOME/.cache}/app"',
                               env={"HOME": str(self.folder), "XDG_CACHE_HOME": ""})
        self.assertNotIn("The application", message)

    def test_refusals(self):
        self.assertIn("no OpenCL call was seen", self.refusal(harness.UNINTERESTING, "--", "true"))
        self.assertIn("could not be started", self.refusal(harness.USAGE, "--", "./absent"))
        self.assertIn("not both", self.refusal(harness.USAGE, "k.cl", "--", "true"))
        self.assertIn("NAME=VALUE", self.refusal(harness.USAGE, "--debug-env=X", "--", "true"))


@drivers.needs_opencl
class OnPocl(Application):
    def test_launch_that_waits_for_the_application(self):
        self.use_drivers(pocl=True)
        command = self.application(f'''
gate = make("clCreateUserEvent", context)
launch(kernel(build(source({COUNT!r})), "count"), [1], [1], buffer(4), pack("i", 1), after=gate)
call("clSetUserEventStatus", gate, 0)
call("clFinish", queue)''')
        message = self.refusal(harness.UNINTERESTING, *command)
        self.assertIn("'count' was not recorded: it waited for an event", message)
        self.assertNotIn("The application", message)

    def test_release_does_not_blame_the_host(self):
        self.use_pocl_3_1()
        self.fixture("kernel/climb.c")
        line = "cc climb.c -lOpenCL -o a && ./a"
        self.whittle("release", "-j1", "-o", "out", "--diagnose-only", "--debug", line,
                     "--release", line + " -cl-opt-disable", "climb.c")
        result = json.loads(self.read("out/result.json"))
        self.assert_finding(result, "output", "compiler-bug")
        self.assertEqual((result["kind"], result["workarounds"]),
                         ("kernel", ["without -cl-opt-disable"]))


if __name__ == "__main__":
    harness.main()
