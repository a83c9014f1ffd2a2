"""A reduction in place loses nothing to signals, editors, other runs or its surroundings.

$WHITTLE_TEST_SOAK sets the number of seeded trials with a signal at a random moment.
"""
import os
import random
import signal
import subprocess
import time

import harness

TEXT = "".join(f"keep{i}\n" if i % 8 == 3 else f"line {i}\n" for i in range(24))
KEEPS = "grep -q keep3 {0} && grep -q keep11 {0} && grep -q keep19 {0}"


class Signals(harness.Case):
    def trial(self, seed):
        chance = random.Random(seed)
        number = [signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP][seed % 4]
        name = f"input{seed}"
        files = [name] if seed % 3 == 2 else [f"{name}/a.txt", f"{name}/sub/b.txt"]
        for file in files:
            self.write(file, TEXT)

        tally = self.outside / name
        tally.touch()
        check = " && ".join(KEEPS.format(file) for file in files)
        arguments = ["-j", "2", "-c", f"echo >>{tally}; {check}", name]

        child = self.start(*arguments)
        tests = chance.randrange(1, 16)
        self.wait_for(lambda: tally.stat().st_size >= tests or child.poll() is not None)
        time.sleep(chance.random() / 200)
        child.send_signal(number)
        self.assertIn(self.finish(child, None).returncode,
                      (0, -number if number == signal.SIGKILL else 128 + number))
        self.shell(check)

        self.whittle(*arguments)
        for file in files:
            self.assertEqual(self.read(file).split(), ["keep3", "keep11", "keep19"])
            self.assertEqual(self.read(file.replace(name, name + ".orig")), TEXT)
        self.assertEqual(sorted(path.name for path in self.folder.glob(f"*{name}.*")),
                         [f".{name}.whittle", f"{name}.orig"])
        self.wait_for(lambda: not os.listdir(self.scratch), "the scratch folders to go")

    def test_at_random_moments(self):
        for seed in range(int(os.environ.get("WHITTLE_TEST_SOAK", 6))):
            with self.subTest(seed=seed):
                self.trial(seed)


class Gated(harness.Case):
    """The test waits at a gate once the file has been reduced a little."""

    def setUp(self):
        super().setUp()
        self.write("a.txt", TEXT)
        self.script("test.sh", f"""
            if [ $(wc -l <{self.folder}/a.txt) -lt 24 ]; then
                echo $$ >{self.outside}/new && mv {self.outside}/new {self.outside}/waiting
                while [ ! -e {self.outside}/open ]; do sleep 0.02; done
            fi
            {KEEPS.format("a.txt")}""")
        self.arguments = ["-j", "1", "--timeout", "300", "test.sh", "a.txt"]

    def waiting_job(self):
        self.wait_for((self.outside / "waiting").exists, "the gate")
        return int((self.outside / "waiting").read_text())

    def open_gate(self):
        (self.outside / "open").touch()

    def assert_finished(self):
        self.assertEqual(self.read("a.txt").split(), ["keep3", "keep11", "keep19"])

    def test_ctrl_c_ends_the_job_and_a_hand_edit_is_carried_on_from(self):
        child = self.start(*self.arguments)
        job = self.waiting_job()
        child.send_signal(signal.SIGINT)
        self.assertIn("The same command carries on", self.finish(child, 130).stdout)
        self.assertFalse(harness.alive(job))
        self.assertLess(len(self.read("a.txt")), len(TEXT))

        edited = self.read("a.txt") + "by hand\n"
        self.write("a.txt", edited)
        self.open_gate()
        self.whittle(*self.arguments)
        self.assert_finished()
        self.assertEqual((self.read("a.txt.orig"), self.read("a.txt.orig.1")), (TEXT, edited))

    def test_an_edit_during_the_run_is_not_overwritten(self):
        child = self.start(*self.arguments)
        self.waiting_job()
        self.write("a.txt", "my edit\n")
        self.open_gate()
        self.assertIn("a.txt.best", self.finish(child, harness.BUSY).stderr)
        self.assertEqual(self.read("a.txt"), "my edit\n")
        self.shell(KEEPS.format("a.txt.best"))

    def test_a_second_run_is_refused(self):
        child = self.start(*self.arguments)
        self.waiting_job()
        self.assertIn("another run", self.whittle(*self.arguments, status=harness.BUSY).stderr)
        self.open_gate()
        self.finish(child)
        self.assert_finished()

    def test_ctrl_z_stops_the_job_and_is_no_time_out(self):
        self.arguments[3] = "3"
        child = self.start(*self.arguments, preexec_fn=os.setpgrp)
        job = self.waiting_job()
        child.send_signal(signal.SIGTSTP)
        self.wait_for(lambda: harness.process_state(child.pid) == "T", "whittle to stop")

        # A shell that has just forked shows as D while its child is stopped.
        self.wait_for(lambda: harness.process_state(job) in ("T", "D"), "the job to stop")
        time.sleep(3.2)
        child.send_signal(signal.SIGCONT)
        time.sleep(0.3)
        self.assertTrue(harness.alive(job))
        self.open_gate()
        self.finish(child)
        self.assert_finished()

    def test_nohup_outlives_the_terminal(self):
        child = self.spawn("nohup", harness.WHITTLE, *self.options, *self.arguments)
        self.waiting_job()
        child.send_signal(signal.SIGHUP)
        self.open_gate()
        self.finish(child)
        self.assert_finished()

    def test_a_reader_that_leaves(self):
        child = self.start("--print-diff", *self.arguments, stderr=subprocess.STDOUT)
        self.waiting_job()
        child.stdout.close()
        self.open_gate()
        self.assertEqual(child.wait(harness.LONGEST_WAIT), 0)
        self.assert_finished()

    def test_closed_streams_and_few_descriptors(self):
        self.open_gate()
        self.command("/bin/sh", "-c", 'ulimit -n 256; exec "$@" <&- >&- 2>&-', "sh",
                     harness.WHITTLE, *self.arguments)
        self.assert_finished()


class Neighbours(harness.Case):
    def test_whittles_own_logs_in_the_folder_are_no_input(self):
        self.write("p/a.txt", TEXT)
        self.write("p/log", "earlier\n")
        with open(self.write("p/nohup.out", "earlier\n"), "a") as out:
            self.whittle("--log-file", "p/log", "-c", KEEPS.format("p/a.txt"), "p", stdout=out)
        for name in ("p/log", "p/nohup.out"):
            self.assertRegex(self.read(name), r"(?s)^earlier\n.* -> 3 tokens")

    def test_a_test_that_destroys_its_input(self):
        self.write("a.txt", TEXT)
        self.whittle("-c", f"{KEEPS.format('a.txt')} && echo junk >a.txt && rm a.txt", "a.txt")
        self.assertEqual(self.read("a.txt").split(), ["keep3", "keep11", "keep19"])


if __name__ == "__main__":
    harness.main()
