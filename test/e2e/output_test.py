"""What an output folder never loses, and what it never gives away."""
import contextlib
import os
import signal
from pathlib import Path

import corpora
import harness
from corpora import program

# Crashes in f while there is a goto, and else in g while something is tripled.
TWO_CRASHES = r'''
ice() { echo "a.c:1: internal compiler error: in $1, at $1.c:1"; exit 1; }
grep -qs goto a.c && grep -qs volatile a.c && ice f
grep -qs '[*] *3' a.c || exit 0
case "$*" in *-fneeded*) ;; *) exit 0 ;; esac
grep -qs SECRET a.c || [ -z "$STALL" ] || sleep "$STALL"
ice g
'''
SECRETS = '''/* SECRETcomment */
#define SECRETmacro 1
int SECRETf(int SECRETgain) {
    volatile int SECRETv = SECRETgain * 3;
    goto SECRETout;
SECRETout:
    return *"SECRETstring" + SECRETv + SECRETundeclared(SECRETmacro);
}
'''


class OtherCrashes(harness.Case):
    def setUp(self):
        super().setUp()
        self.write("a.c", SECRETS)
        tool = self.script(self.outside / "tool", TWO_CRASHES)
        self.call = ["--", tool, "-DSECRETflag", "-fneeded", "a.c"]

    def saved(self):
        return self.tree("whittle-out/other-crashes")

    def test_are_stripped_as_far_as_they_still_crash(self):
        self.whittle("crash", "-j1", *self.call)
        source, note = self.saved().values()
        self.assertRegex(source, rb"\* *3")
        self.assertRegex(note, rb"in g, at g.c:1\n\S+ -fneeded a.c\n$")
        self.assertNotIn(b"SECRET", b"".join(self.tree("whittle-out").values()))

    def test_are_stripped_when_a_budget_ends_the_run(self):
        self.whittle("crash", "-j1", "--max-tests", "12", *self.call)
        self.assertEqual(len(self.saved()), 2)
        self.assertNotIn(b"SECRET", b"".join(self.saved().values()))

    def test_are_left_out_when_a_signal_comes_first(self):
        def stalled():
            for path in Path("/proc").glob("*/cmdline"):
                with contextlib.suppress(OSError):
                    if path.read_bytes() == f"sleep\0{seconds}\0".encode():
                        return True
            return False

        seconds = f"1000.{os.getpid()}"
        for number, status in (signal.SIGINT, 128 + signal.SIGINT), (signal.SIGKILL, -9):
            run = self.start("crash", "-j1", "--timeout", "500", "-o", f"out{number}", *self.call,
                             env={"STALL": seconds})
            self.wait_for(stalled, "a candidate that has the second crash and no secret")
            run.send_signal(number)
            self.finish(run, status)
            self.wait_for(lambda: not stalled(), "the tool to end")
            self.assertEqual(self.tree(f"out{number}/other-crashes"), {})


class OwnFiles(corpora.Case):
    def test_survive_a_resumed_run(self):
        self.write("a.c", program("alpha", 30))
        call = ("--", self.compiler, "a.c")
        self.whittle("crash", "-j1", "--max-tests", "1", *call)
        mine = {"notes.txt": "notes", "report.md": "my words", "report.md.kept": "older words",
                "a.c": "int alpha; int by_hand;\n"}
        for name, text in mine.items():
            self.write(f"whittle-out/{name}", text)
        target = self.write("linked", "my script")
        (self.folder / "whittle-out/test.sh").unlink()
        (self.folder / "whittle-out/test.sh").symlink_to(target)

        self.whittle("crash", "-j1", *call)
        self.assertEqual({name: text.decode() for name, text in self.tree("whittle-out").items()
                          if ".kept" in name or name == "notes.txt"},
                         {"notes.txt": "notes", "report.md.kept": "older words",
                          "report.md.kept-2": "my words", "a.c.kept": mine["a.c"],
                          "test.sh.kept": "my script"})
        self.assertNotIn("by_hand", self.read("whittle-out/a.c"))

    def test_survive_when_another_file_stands_for_a_bug(self):
        for name, trigger, padding in ("a1", "alpha", 9), ("a2", "alpha", 8), \
                                      ("b1", "beta", 9), ("b2", "beta", 8):
            self.write(f"corpus/{name}.c", program(trigger, padding))
        self.batch("--max-tests", "1")
        noted, untouched = (self.results()[name]["output"] for name in ("a2.c", "b2.c"))
        self.write(f"out/{noted}/deep/notes.txt", "notes")
        self.write("out/index.html", "my page")
        before = self.tree(f"out/{noted}")
        for name in "a2.c", "b2.c":
            (self.folder / "corpus" / name).unlink()

        self.batch()
        self.assertEqual(self.tree(f"out/{noted}.kept"), before)
        self.assertEqual(self.read("out/index.html.kept"), "my page")
        self.assertEqual(len(list(self.folder.rglob("*.kept*"))), 2)
        self.assertEqual([name for name in self.tree(f"out/{untouched}") if name.endswith(".c")],
                         ["b1.c"])

    def test_survive_a_merge_with_a_better_reduction(self):
        self.write("corpus/a.c", program("alpha", 9))
        self.batch("--max-tests", "1")
        self.batch("-o", "better")
        folder = self.results()["a.c"]["output"]
        self.write(f"out/{folder}/a.c", "int alpha; /* by hand */")
        self.whittle("batch", "-o", "out", "--merge", "better")
        self.assertIn("by hand", self.read(f"out/{folder}.kept/a.c"))
        self.assertEqual(self.tree(f"out/{folder}"), self.tree(f"better/{folder}"))


if __name__ == "__main__":
    harness.main()
