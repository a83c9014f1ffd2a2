"""whittle batch on one machine."""
import contextlib
import os
import pty
import shutil
import signal

import corpora
import harness
from corpora import GROUPS, program

NEW_BUGS = 7


class RealCompilers(corpora.Case):
    compilers = ()

    @harness.needs("clang-14")
    def test_groups_and_reduces_crashes(self):
        self.hide_llvm_reduce()
        stack = "void use(char *);\nvoid room{0}(int n) {{ char b[n]; use(b); }}\n"
        self.write("corpus/stack1.c", stack.format(1))
        self.write("corpus/stack2.c", "int other(int n) { return n + 1; }\n" + stack.format(2))
        self.fixture("crash/divide.c", "corpus/divide1.c")
        self.write("corpus/divide2.c", '#include "local.h"\nnumber f(number a) { return 9 / a; }\n')
        self.write("corpus/local.h", "typedef int number;\n")
        self.write("corpus/fine.c", "int fine;\n")
        self.write("corpus/README", "no input\n")
        before = self.tree("corpus")
        done = self.whittle("batch", "-j", "2", "--max-tests", "12", "corpus", "--",
                            "clang-14", "-target", "bpf", "-O1", "-c", "{}", "-o", "{}.o")

        self.assertEqual(self.groups("whittle-out"),
                         [["divide1.c", "divide2.c"], ["stack1.c", "stack2.c"]])
        results = self.results("whittle-out")
        self.assertEqual(results["fine.c"], {"format": 1, "file": "corpus/fine.c", "status": "ok",
                                             "signature": None, "group": None, "detail": None})
        self.assertIn("dynamic stack allocation", results["stack2.c"]["signature"])
        for name in ("stack2.c", "divide1.c"):
            self.command(self.folder / "whittle-out" / results[name]["output"] / "reproduce.sh")
        self.assertIn("2 bugs in 5 files: 4 failed, 1 ok", done.stdout)
        self.assertIn("leaving out 1 more, such as corpus/README", done.stderr)
        self.assertEqual(self.tree("corpus"), before)
        self.assertEqual(os.listdir(self.scratch), [])

    @harness.needs("tcc")
    def test_a_bare_signal_gets_its_place(self):
        self.fixture("crash/label.c", "label.c")
        self.whittle("batch", "-o", "out", "--only", "sort", "label.c", "--", "tcc", "-c")
        line = self.results()["label.c"]
        self.assertRegex(line["signature"], r"SIGSEGV at \S+\+0x")
        self.assertFalse(line["weak"])

    @harness.needs("tcc")
    def test_debug_and_release(self):
        wrong = ("int printf(const char *, ...);\nint {0};\nint main(void) {{\n#ifdef FAST\n"
                 "{0} = 1;\n#endif\nprintf(\"%d\", {0}); }}\n")
        self.write("corpus/it's one.c", wrong.format("apples"))
        self.write("corpus/two.c", wrong.format("pears"))
        self.write("corpus/status.c", "int main(void) {\n#ifdef FAST\nreturn 3;\n#endif\n}\n")
        self.write("corpus/fine.c", "#ifdef FAST\n#warning fast\n#endif\nint main(void) {}\n")
        self.write("corpus/loop.c", "int main(void) { for (;;); }\n")
        self.write("corpus/broken.c", "int main(void) {\n")
        self.whittle("batch", "-j", "2", "-o", "out", "--timeout", "1", "--max-tests", "1",
                     "corpus", "--debug", "tcc {} -o d && ./d",
                     "--release", 'tcc -DFAST "{}" -o r && ./r')
        self.assertEqual(self.statuses(), {
            "it's one.c": "failed", "two.c": "failed", "status.c": "failed", "fine.c": "ok",
            "loop.c": "timeout", "broken.c": "rejected"})
        self.assertEqual(self.groups(), [["it's one.c", "two.c"], ["status.c"]])
        line = self.results()["two.c"]
        self.assertEqual((line["weak"], line["verdict"]), (True, "configuration"))

    @harness.needs("oclgrind")
    def test_kernels(self):
        self.write("corpus/fine.cl", "__kernel void k(__global int *o) { o[get_global_id(0)]++; }")
        self.write("corpus/host.c", "int not_a_kernel;\n")
        self.fixture("kernel/barrier.cl", "corpus/barrier.cl")
        self.fixture("kernel/barrier.sim", "corpus/barrier.sim")
        self.whittle("batch", "-j", "2", "-o", "out", "--max-tests", "1", "corpus")
        self.assertEqual(self.statuses(), {"fine.cl": "ok", "barrier.cl": "failed"})
        self.assertEqual([each["kind"] for each in self.reductions()], ["kernel"])


class Grouping(corpora.Case):
    def test_runs_each_file_once_and_reduces_the_smallest(self):
        self.corpus()
        self.batch()
        self.assert_complete()
        self.assertEqual(sorted(each["files"] for each in self.reductions()),
                         [["a3.c"], ["b2.c"], ["c1.c"]])
        runs = self.take("originals")
        for name in ("a1.c", "a2.c", "b1.c", "fine1.c", "fine2.c"):
            self.assertEqual(runs.count(name), 1, name)

    def test_all_reduces_one_of_each_group_first(self):
        self.corpus()
        shutil.copy(self.folder / "corpus/a1.c", self.folder / "corpus/copy.c")
        done = self.whittle(*self.arguments("-j", "1", "--all"))
        order = [line.split(": ")[1][7:] for line in done.stderr.splitlines() if " -> " in line]
        self.assertEqual([sorted(order[:3]), sorted(order[3:5]), order[5:]],
                         [["a3.c", "b2.c", "c1.c"], ["a2.c", "b1.c"], ["a1.c"]])
        self.assertEqual(self.groups(), [GROUPS[0] + ["copy.c"], *GROUPS[1:]])

    def test_signatures_that_reduce_alike_are_one_bug(self):
        self.write("corpus/x.c", program("twofold", 1))
        self.write("corpus/y.c", program("twofold", 2))
        self.batch()
        results = self.results()
        self.assertNotEqual(results["x.c"]["signature"], results["y.c"]["signature"])
        self.assertEqual(self.groups(), [["x.c", "y.c"]])

    def test_match_picks_files(self):
        self.corpus()
        self.batch("--match", "fold_t")
        self.assertEqual(self.groups(), GROUPS[1:])

    def test_a_script_groups_by_result_and_lists_the_most_different_first(self):
        texts = {"p1": "a b c d e f", "p2": "a b c d e f", "near": "a b c d e f g",
                 "nearer": "a b c d e f h", "far": "q r s t u v"}
        self.write("corpus/dull", "nothing\n")
        for name, text in texts.items():
            self.write(f"corpus/{name}", f"noise {name}\n{text} .\n")
        self.script("test.sh", "grep -qE '(a b c d e f( [gh])?|q r s t u v) \\.' \"$1\"")
        done = self.whittle("batch", "-j", "2", "-o", "out", "corpus", "--test", "./test.sh")
        results = self.results()
        self.assertEqual((results["dull"]["status"], results["far"]["signature"]), ("ok", None))
        self.assertEqual(results["p1"]["group"], results["p2"]["group"])
        self.assertIn(results["far"]["output"], done.stdout.splitlines()[1])
        self.command(self.folder / "out" / results["far"]["output"] / "reproduce.sh")

    def test_a_script_that_expects_one_name(self):
        self.corpus()
        self.script("test.sh", "grep -q gamma bug.c")
        self.whittle("batch", "-o", "out", "corpus", "--test", "test.sh", "--name", "bug.c")
        self.assertEqual(self.groups(), [["c1.c"]])
        self.assertEqual(self.reductions()[0]["files"], ["bug.c"])

    def test_a_script_that_is_killed_gets_the_same_name_again(self):
        self.write("corpus/a.c", program("gamma"))
        self.script("test.sh", """
            grep -q gamma "$1" || exit 1
            [ -e "$OUTSIDE/killed" ] || { : >"$OUTSIDE/killed"; kill -KILL $$; }""")
        self.whittle("batch", "-o", "out", "corpus", "--test", "test.sh", "--name", "bug.c")
        self.assertEqual(self.statuses(), {"a.c": "failed"})

    def test_a_script_behind_a_link_and_two_dots(self):
        self.write("corpus/a.c", program("gamma"))
        self.script("tools/test.sh", 'grep -q gamma "$1"')
        (self.folder / "tools/deep").mkdir()
        (self.folder / "link").symlink_to("tools/deep")
        self.whittle("batch", "-o", "out", "corpus", "--test", "link/../test.sh")
        self.assertEqual(self.statuses(), {"a.c": "failed"})

    def test_the_last_reduction_gets_every_slot_and_no_more(self):
        self.write("corpus/a.c", "".join(f"int keep{i};\n" for i in range(6)))
        self.write("corpus/b.c", "int brief;\n")
        self.script("test.sh", """
            : >"$OUTSIDE/test-$$"
            sleep 0.2
            width=0
            for test in "$OUTSIDE"/test-*; do
                [ -d "/proc/${test##*-}" ] && width=$((width + 1))
            done
            echo "$width" >>"$OUTSIDE/widths"
            grep -q brief "$1" || [ "$(grep -o 'keep[0-5]' "$1" | wc -l)" = 6 ]""")
        self.whittle("batch", "-j", "3", "-o", "out", "corpus", "--test", "test.sh",
                     "--max-tests", "25", "--keep-names")
        widths = self.take("widths")
        self.assertEqual((max(widths), max(widths[-15:])), ("3", "3"))


class OddInput(corpora.Case):
    def test_no_file_stops_the_rest(self):
        self.write("corpus/good.c", program("alpha"))
        self.write("corpus/hangs.c", program("endless"))
        self.write("corpus/wrong.c", "#error no\n")
        self.write("corpus/noise.c", bytes(range(256)) * 4)
        self.write("corpus/stray-nul.c", b"/* \0 */ int fine;\n")
        self.write("corpus/empty.c", "")
        self.write("corpus/wide.c", "int wide;\n".encode("utf-16"))
        os.symlink("nowhere", self.folder / "corpus/dangling.c")
        os.symlink(".", self.folder / "corpus/loop")
        os.mkfifo(self.folder / "corpus/pipe.c")
        self.batch("--timeout", "1")
        self.assertEqual(self.statuses(), {
            "good.c": "failed", "hangs.c": "timeout", "wrong.c": "rejected", "noise.c": "binary",
            "stray-nul.c": "ok", "empty.c": "unusable", "wide.c": "unusable",
            "dangling.c": "unreadable", "pipe.c": "unreadable"})
        self.assertIn("UTF-16", self.results()["wide.c"]["detail"])
        self.assertTrue(self.reductions()[0]["finished"])

        self.take("originals")
        self.batch("--timeout", "1.5")
        self.assertEqual(self.take("originals"), ["hangs.c"])

    def test_names_stay_names(self):
        names = ["two words.c", "it's.c", "$(touch ${OUTSIDE}gotcha).c", "line\nbreak.c", "-dash.c",
                 "{}.c", "a=b.c", "@at.c", "*.c", os.fsdecode(b"latin\xe9.c")]
        for number, name in enumerate(names):
            self.write(name, program("alpha", len(names) - number))
        for number, command in enumerate(([self.compiler, "{}"],
                                          ["sh", "-c", f"true && {self.compiler} '{{}}'"])):
            self.whittle("batch", "-o", f"out{number}", ".", "--", *command)
            self.assertEqual(self.groups(f"out{number}"), [sorted(names[:-1] + ["latin\ufffd.c"])])
            self.assertIn("int alpha", self.read(f"out{number}/index.html"))
        self.assertEqual(list(self.outside.parent.glob("*gotcha")), [])

    def test_the_output_is_never_input(self):
        self.corpus()
        for corpus in ("corpus", "./corpus/", "corpus corpus/*/bugs/*/*.c"):
            self.shell(f"'{harness.WHITTLE}' batch -o corpus/out {corpus} -- bin/fakecc")
            self.assert_complete("corpus/out")

    def test_mistakes(self):
        self.corpus()
        self.write("mine/notes", "mine")
        self.script("yes.sh", "true")
        for status, words, said in (
                (harness.USAGE, "corpus", "no kernel"),
                (harness.USAGE, "nowhere -- bin/fakecc", "cannot read nowhere"),
                (harness.USAGE, "-- bin/fakecc", "name the corpus"),
                (harness.USAGE, "corpus -- no-such-compiler {}", "no-such-compiler"),
                (harness.USAGE, "corpus --debug {} --release cc", "each need {}"),
                (harness.USAGE, "corpus --test missing.sh", "does not exist"),
                (harness.USAGE, "corpus --test yes.sh -- cc", "give a command"),
                (harness.USAGE, "--shard 0/2 corpus -- bin/fakecc", "from 1 to N"),
                (harness.USAGE, "-o mine corpus -- bin/fakecc", "not the output folder"),
                (harness.USAGE, "--fail-on-new mine corpus -- bin/fakecc", "results.jsonl"),
                (harness.USAGE, "--merge mine", "not the output folder"),
                (harness.UNINTERESTING, "corpus -- false {}", "none of the files"),
                (harness.VACUOUS, "corpus --test yes.sh", "empty file")):
            with self.subTest(words):
                self.assertIn(said, self.whittle("batch", *words.split(), status=status).stderr)
        self.assertEqual(self.tree("mine"), {"notes": b"mine"})


class Resuming(corpora.Case):
    def setUp(self):
        super().setUp()
        self.corpus()

    def test_does_only_what_is_missing(self):
        self.batch()
        first = self.read("out/results.jsonl")
        self.take("runs")
        self.batch()
        self.assertEqual((self.take("runs"), self.read("out/results.jsonl")), ([], first))

        self.write("corpus/a0.c", program("alpha"))
        self.write("corpus/fine1.c", program("beta"))
        (self.folder / "corpus/c1.c").unlink()
        self.batch()
        self.assertEqual(len(self.take("runs")), 2)
        self.assertEqual(self.groups(), [["a0.c"] + GROUPS[0], GROUPS[1] + ["fine1.c"]])

    def test_a_budget_holds_until_it_changes(self):
        self.batch("--max-tests", "2")
        self.assertEqual([each["finished"] for each in self.reductions()], [False] * 3)
        self.take("runs")
        self.batch("--max-tests", "2")
        self.assertEqual(self.take("runs"), [])
        self.batch()
        self.assert_complete()

    def test_after_a_kill_while_sorting_and_while_reducing(self):
        for step, number in (("sort", signal.SIGKILL), ("reduce", signal.SIGKILL),
                             ("reduce", signal.SIGINT)):
            if step == "reduce":
                self.batch("--only", "sort")
            self.hold()
            child = self.start(*self.arguments("-j", "1"))
            self.held()
            child.send_signal(number)
            self.finish(child, 130 if number == signal.SIGINT else -number)
            self.wait_for(lambda: not os.listdir(self.scratch), "the scratch folder to go")
            self.release()
            self.take("held")
        self.batch()
        self.assert_complete()
        runs = self.take("originals")
        self.assertEqual([runs.count(name) for name in ("a1.c", "a2.c", "fine1.c")], [1, 1, 1])

    def test_a_changed_command_or_compiler_starts_afresh(self):
        self.script("bin/real-cc1", corpora.COMPILER)
        self.script("bin/fakecc", f'exec {self.folder}/bin/real-cc1 "$@"')
        self.batch()
        self.take("originals")
        self.assertIn("the command has changed", self.batch(flags=["-O2"]).stderr)
        self.assertIn("fine1.c", self.take("originals"))
        self.assert_complete("out/earlier-1")

        self.script("bin/real-cc1", corpora.COMPILER.replace("*gamma*", "*mended*"))
        self.assertIn("real-cc1 has changed", self.batch(flags=["-O2"]).stderr)
        self.assertEqual(self.groups(), GROUPS[:2])

    def test_a_second_run_is_refused(self):
        self.hold()
        first = self.start(*self.arguments("-j", "1"))
        self.held()
        self.batch(status=harness.BUSY)
        self.batch("--shard", "1/2", flags=["-O2"], status=harness.BUSY)
        self.release()
        self.finish(first)
        self.assert_complete()

    def test_fail_on_new(self):
        self.batch()
        os.rename(self.folder / "out", self.folder / "old")
        self.write("corpus/a4.c", program("alphabet"))
        self.batch("--fail-on-new", "old")
        self.write("corpus/d1.c", program("delta"))
        done = self.batch("--fail-on-new", "old", status=NEW_BUGS)
        self.assertRegex(done.stdout, "new: .*fold_four")
        self.assertEqual([name for name, line in self.results().items() if line.get("new")],
                         ["d1.c"])

    def test_a_weak_failure_is_known_by_its_result(self):
        self.script("test.sh", 'grep -q "int gamma\\|int delta" "$1"')
        run = ("batch", "corpus", "--test", "test.sh")
        self.whittle(*run, "-o", "old")
        self.write("corpus/c1.c", program("gamma", 5))
        self.whittle(*run, "-o", "out", "--fail-on-new", "old")
        self.write("corpus/d1.c", program("delta"))
        self.whittle(*run, "-o", "out", "--fail-on-new", "old", status=NEW_BUGS)


class Shards(corpora.Case):
    def setUp(self):
        super().setUp()
        self.corpus()

    def at_once(self, *options):
        for child in [self.start(*self.arguments("-j", "1", "--shard", f"{i}/3", *options))
                      for i in (1, 2, 3)]:
            self.finish(child)

    def test_in_one_folder(self):
        self.at_once()
        self.whittle("batch", "-o", "out", "--merge")
        self.assert_complete()
        self.assertEqual(self.take("originals").count("fine1.c"), 1)

    def test_step_by_step(self):
        self.at_once("--only", "sort")
        self.assertEqual(len(self.take("originals")), 8)
        self.at_once("--only", "reduce")
        self.assertEqual(set(self.take("originals")), {"a3.c", "b2.c", "c1.c"})
        self.whittle("batch", "-o", "out", "--merge")
        self.assert_complete()

    def test_in_folders_of_their_own(self):
        for i in (1, 2, 3):
            self.batch("--shard", f"{i}/3", "-o", f"part{i}")

        # As after an upload that leaves hidden files out.
        for hidden in list(self.folder.glob("part*/bugs/*/.whittle")):
            shutil.rmtree(hidden)
        self.batch("--only", "sort", "-o", "other", flags=["-O2"])
        shutil.rmtree(self.folder / "corpus")

        merge = ("batch", "-o", "out", "--merge")
        self.assertIn("a shard is missing",
                      self.whittle(*merge, "part1", status=harness.USAGE).stderr)
        self.assertIn("the command differs",
                      self.whittle(*merge, "other", status=harness.USAGE).stderr)
        self.whittle(*merge, "part1", "part2", "part3")
        self.assert_complete()


class Display(corpora.Case):
    def test_shows_files_bugs_and_reductions(self):
        self.corpus()
        self.batch("--only", "sort")
        self.hold()
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        child = self.start(*self.arguments("-j", "2"), stdout=theirs, stderr=theirs,
                           env={"TERM": "xterm", "NO_COLOR": "1"})
        os.close(theirs)
        shown, wanted = b"", b"3 bugs  8/8 sorted  2/3 reduced  1 running"

        def has_shown():
            nonlocal shown
            shown += os.read(ours, 4096)
            return wanted in shown
        self.wait_for(has_shown, wanted)
        self.release()
        with contextlib.suppress(OSError):
            while os.read(ours, 4096):
                pass
        self.finish(child)


if __name__ == "__main__":
    harness.main()
