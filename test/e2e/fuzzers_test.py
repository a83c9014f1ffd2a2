"""whittle batch on what fuzzers leave behind."""
import corpora
import harness
from corpora import program

SHA = "0123456789abcdef" * 2 + "01234567"


class Folders(corpora.Case):
    def test_crashes_and_hangs_are_taken_and_nothing_else(self):
        taken = ["afl/default/crashes/id:000000,sig:11,src:000003,op:havoc,rep:2",
                 "afl/default/hangs/id:000001,src:000000", "afl/two/crashes.2027-01-01/id_000002",
                 f"libfuzzer/crash-{SHA}", f"libfuzzer/out-timeout-{SHA}",
                 "honggfuzz/SIGSEGV.PC.5.STACK.c.CODE.1.ADDR.0.INSTR.mov_%eax,(%rdx).fuzz"]
        left = ["afl/default/queue/id:000003,orig:seed.c", "afl/default/crashes/README.txt",
                "afl/default/fuzzer_stats", "afl/two/crashes/README.txt", "afl/two/queue/id_000004",
                f"libfuzzer/corpus/{SHA}", "libfuzzer/fuzz-0.log",
                "honggfuzz/HONGGFUZZ.REPORT.TXT", "honggfuzz/1a.0b.honggfuzz.cov"]
        for number, name in enumerate(taken + left):
            self.write(f"corpus/{name}", program("alpha", number + 1))
        self.write(f"corpus/{taken[1]}", b"\1\2\3\4" + program("alpha", 9).encode())
        self.whittle("batch", "-j1", "-o", "out", "corpus", "--", "bin/fakecc", "@@")
        self.assertEqual(self.groups(), [sorted(name.rpartition("/")[2] for name in taken)])
        self.assertEqual([(each["files"], each["tokens_after"]) for each in self.reductions()],
                         [(["input.c"], 3)])

    def test_the_ending_fits_the_command_or_the_name(self):
        self.write("corpus/nameless", program("alpha"))
        self.script("bin/g++-99", 'exec "$(dirname "$0")/fakecc" "$@"')
        for number, (words, name) in enumerate([
                (["--", "bin/g++-99"], "input.cpp"), (["--", "bin/fakecc", "-xcl"], "input.cl"),
                (["--name", "bug.i", "--", "bin/fakecc"], "bug.i")]):
            self.whittle("batch", "-j1", "--max-tests", "1", "-o", number, "corpus",
                         *[self.folder / word if "/" in word else word for word in words])
            self.assertEqual([each["files"] for each in self.reductions(str(number))], [[name]])

    def test_a_command_that_does_not_read_its_input(self):
        self.write("corpus/a.c", program("alpha"))
        self.script("bin/from-stdin", "! grep -q alpha")
        for options in ([], ["--no-sandbox"]):
            done = self.whittle("batch", *options, "corpus", "--", self.folder / "bin/from-stdin",
                                status=harness.VACUOUS)
            self.assertIn("never opened corpus/a.c", done.stderr)


class Signatures(corpora.Case):
    def sort(self, *command):
        self.whittle("batch", "-j1", "-o", "out", "--only", "sort", "corpus", "--", *command)
        return self.results()

    @harness.needs("pcc")
    def test_a_signal_that_the_compiler_handles_gets_its_place(self):
        twice = "int {0};\nint {0}(void) {{ return 1; }}\n"
        self.write("corpus/first", twice.format("one"))
        self.write("corpus/second", twice.format("two"))
        self.write("corpus/third", "row[] { }\n")
        self.write("corpus/typos", "".join(f"int a{n} = b{n};\n" for n in range(40)))
        results = self.sort("pcc", "-S")
        self.assertEqual(self.groups(), [["first", "second"], ["third"]])
        self.assertRegex(results["third"]["signature"],
                         r"^internal compiler error at \S*ccom\+0x[0-9a-f]+$")
        self.assertEqual((results["third"]["weak"], results["typos"]["status"]),
                         (False, "rejected"))

    def test_no_signature_holds_the_inputs_name(self):
        self.write("corpus/one.zig", "const a;\n")
        tool = self.script("tool", 'grep -q const "$1" || exit 0\n'
                           'echo "internal error: no type for $1 here"; exit 1')
        self.assertEqual(self.sort(tool)["one.zig"]["signature"],
                         "internal error: no type for ... here")

    def test_frames_that_vary_are_weak(self):
        self.write("corpus/a.c", "int a;\n")
        tool = self.script("tool", 'grep -q "int a" "$1" || exit 0\necho >>"$OUTSIDE/runs"\n'
                           'echo "a.c:1:1: internal compiler error: Segmentation fault"\n'
                           'echo "0x1 frame$(wc -l <"$OUTSIDE/runs")(int)"; exit 4')
        line = self.sort(tool)["a.c"]
        self.assertEqual((line["signature"], line["weak"]),
                         ("internal compiler error: Segmentation fault", True))


class Options(corpora.Case):
    def test_every_slurm_command_goes_to_the_named_cluster(self):
        """With stand-ins, whose tasks never run."""
        self.write("corpus/a.c", program("alpha"))
        for name, answer in dict(scontrol="MaxArraySize = 9", sbatch="1;far",
                                 squeue="CLUSTER: far", scancel="").items():
            self.script(f"bin/{name}", f'echo "{name} $*" >>"$OUTSIDE/calls"; echo "{answer}"')
        self.batch("--slurm=--clusters=far", status=harness.SYSTEM,
                   env={"PATH": f"{self.folder}/bin:{self.env['PATH']}"})
        calls = self.take("calls")
        self.assertEqual({call.split()[0] for call in calls},
                         {"scontrol", "sbatch", "squeue", "scancel"})
        self.assertEqual([call for call in calls if " --clusters=far " not in call], [])

    def test_help_lists_only_what_is_honoured(self):
        self.assertNotIn("--stats", self.whittle("batch", "--help").stdout)


if __name__ == "__main__":
    harness.main()
