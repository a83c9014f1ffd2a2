"""The built-in commands lose nothing and leave nothing behind when a signal comes at any moment.

$WHITTLE_TEST_SOAK sets the number of seeded trials, of which each command gets a fifth.
"""
import json
import os
import random
import signal
import subprocess
import time
import unittest
from pathlib import Path

import harness

SOAK = int(os.environ.get("WHITTLE_TEST_SOAK", 0))
SIGNALS = [signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


class Signals(harness.Case):
    def survivors(self):
        """The processes of this test, which are known by their TMPDIR."""
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            try:
                if f"TMPDIR={self.scratch}".encode() in path.read_bytes():
                    found.append(path.parent.name)
            except OSError:
                pass
        return found

    def trial(self, seed, command, arguments, seconds):
        number, out = SIGNALS[seed % 4], self.folder / f"out{seed}"
        arguments = [command, "-j2", "-o", out.name, *arguments]
        chance = random.Random(seed)
        child = self.start(*arguments, stdout=subprocess.DEVNULL)
        if chance.random() < 0.7:
            self.wait_for(lambda: out.exists() or child.poll() is not None, "the output folder")
        time.sleep(chance.random() * seconds)
        child.send_signal(number)
        self.assertIn(self.finish(child, None).returncode, (0, -number, 128 + number))
        self.wait_for(lambda: not self.survivors(), "every process to end")
        self.assertEqual(os.listdir(self.scratch), [])

        result = out / "result.json"
        finished = result.exists() and json.loads(result.read_text())["finished"]
        # A script is written only once it has been run, and the signal may have come before that.
        if finished or (out / "test.sh").exists():
            self.command(out / "test.sh", cwd=out)
        if finished:
            return
        self.whittle(command, "--max-tests", "3", *arguments[1:])
        self.command(out / "test.sh", cwd=out)
        self.assertEqual([path.name for path in self.folder.glob(f"*out{seed}[!0-9]*")], [])

    def trials(self, fewest, fixture, command, arguments, seconds):
        source = self.fixture(fixture)
        before = source.read_bytes()
        for seed in range(max(fewest, SOAK // 5)):
            with self.subTest(seed=seed):
                self.trial(seed, command, [*arguments, source.name], seconds)
                self.assertEqual(source.read_bytes(), before)

    @harness.needs("pcc")
    def test_crash(self):
        self.trials(4, "crash/popcount.c", "crash", ["--", "pcc", "-c"], 0.3)

    @unittest.skipUnless(SOAK, "takes a minute; see test/soak")
    def test_release(self):
        lines = [f"--{side}=gcc {level} folded-overflow.c && ./a.out"
                 for side, level in [("debug", "-O0"), ("release", "-O2")]]
        self.trials(2, "release/folded-overflow.c", "release", lines, 2)

    @unittest.skipUnless(SOAK, "takes a minute; see test/soak")
    def test_kernel(self):
        self.trials(2, "kernel/relaxed.cl", "kernel", ["--release=-cl-fast-relaxed-math"], 3)


if __name__ == "__main__":
    harness.main()
