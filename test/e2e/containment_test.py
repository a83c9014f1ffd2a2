"""Hostile candidates and a failing machine, under default settings.

Every hostile command ends by itself soon after the limit that should stop it, and the full disk is
a small file system in a mount namespace of the test's own.
"""
import os
import shutil
import subprocess
import unittest

import harness

TEXT = "".join(f"line {i}\n" for i in range(12)) + "needle\n"
FOUND = "grep -q needle a.txt"


def can_run(*command):
    return shutil.which(command[0]) and subprocess.run(command, capture_output=True).returncode == 0


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.write("a.txt", TEXT)

    def assert_reduced(self):
        self.assertEqual(self.read("a.txt").strip(), "needle")
        self.assertEqual(os.listdir(self.scratch), [])

    def assert_nothing_lost(self):
        self.assertIn("needle", self.read("a.txt"))
        self.assertEqual(self.read("a.txt.orig"), TEXT)

    def once(self, action):
        """A line that acts in the first test of a smaller file that should pass."""
        return (f"if {FOUND} && ! cmp -s a.txt {self.folder}/a.txt && "
                f"mkdir {self.outside}/once 2>/dev/null; then {action}; fi")


class Hostile(Case):
    def test_no_process_outlives_the_run(self):
        self.script("test.sh", f"""
            trap '' TERM HUP
            setsid sleep 60 &
            echo $! >>{self.outside}/pids
            cat >/dev/null
            {FOUND}""")
        self.whittle("test.sh", "a.txt")
        self.assert_reduced()
        pids = (self.outside / "pids").read_text().split()
        self.assertEqual([pid for pid in pids if harness.alive(pid)], [])

    def test_candidates_that_print_fill_or_fork(self):
        """Each would say yes if it were left to finish."""
        self.script("test.sh", f"""
            {FOUND} && exit
            [ -s a.txt ] || exit 1
            mkdir {self.outside}/print && exec head -c 100M /dev/zero
            mkdir {self.outside}/fill && exec fallocate -l 1100M "$TMPDIR/big"
            mkdir {self.outside}/fork || exit 1
            for i in $(seq 300); do sleep 20 & done; wait""")
        self.write("a.txt", "needle\n" + TEXT.replace("needle\n", ""))
        self.whittle("-j", "1", "--timeout", "100", "test.sh", "a.txt")
        self.assert_reduced()
        self.assertIn("print", os.listdir(self.outside))

    def test_sixty_four_jobs_with_few_descriptors(self):
        self.command("/bin/sh", "-c", 'ulimit -n 256; exec "$@"', "sh", harness.WHITTLE,
                     "-j", "64", "-c", FOUND, "a.txt")
        self.assert_reduced()


class Helpers(Case):
    def test_a_killed_keeper_or_runner_is_no_verdict(self):
        for victim in ["$PPID", "$(cut -d' ' -f4 /proc/$PPID/stat)"]:
            with self.subTest(victim):
                self.write("a.txt", TEXT)
                kill = self.once(f"cp a.txt {self.outside}/hit; kill -KILL {victim}; sleep 20")
                again = f"cmp -s a.txt {self.outside}/hit && touch {self.outside}/once/again"
                self.whittle("-j", "1", "-c", f"{kill}; {again}; {FOUND}", "a.txt")
                self.assert_reduced()
                (self.outside / "once/again").unlink()
                (self.outside / "once").rmdir()


@unittest.skipUnless(can_run("unshare", "-Urm", "mount", "-t", "tmpfs", "none", "/mnt"),
                     "cannot mount a file system")
class FullDisk(Case):
    may_fill = f"'{harness.WHITTLE}' --no-sandbox"

    def on_small_disk(self, folder, line, **options):
        return self.command("unshare", "-Urm", "/bin/sh", "-c",
                            f"mount -t tmpfs -o size=2m none {folder} && {line}", **options)

    def test_full_scratch_stops_the_run_with_the_cause(self):
        fill = self.once(f"head -c 3M /dev/zero >{self.scratch}/filler")
        self.script("test.sh", f"{fill}\ncp a.txt copy 2>/dev/null && grep -q needle copy")
        done = self.on_small_disk(self.scratch, f"{self.may_fill} -j 1 test.sh a.txt",
                                  status=harness.SYSTEM)
        self.assertIn("no space left", done.stderr.lower())
        self.assert_nothing_lost()

    def test_a_disk_too_small_for_the_original_is_named(self):
        self.script("test.sh", f"head -c 3M /dev/zero >product 2>/dev/null && {FOUND}")
        done = self.on_small_disk(self.scratch, f"'{harness.WHITTLE}' test.sh a.txt",
                                  status=harness.SYSTEM)
        self.assertIn("no space left", done.stderr)

    def test_a_candidate_that_fills_a_small_disk_is_only_refused(self):
        self.script("test.sh", f"{FOUND} || {{ head -c 3M /dev/zero >big; exit 1; }}")
        self.on_small_disk(self.scratch, f"'{harness.WHITTLE}' -j 1 test.sh a.txt")
        self.assert_reduced()

    def test_a_full_disk_under_the_result_leaves_it_whole(self):
        self.folder, kept = self.folder / "small", self.folder
        self.folder.mkdir()
        fill = self.once(f"head -c 3M /dev/zero >{self.folder}/filler")
        self.script("../test.sh", f"{fill}\n{FOUND}")
        done = self.on_small_disk(self.folder, f"""
            cd {self.folder} && cp ../a.txt . && {self.may_fill} -j 1 ../test.sh a.txt
            status=$?; cp a.txt a.txt.orig ..; exit $status""".strip(), status=harness.SYSTEM)
        self.assertIn("No space left", done.stderr)
        self.folder = kept
        self.assert_nothing_lost()


class OrdinaryUser(Case):
    def setUp(self):
        super().setUp()
        self.become_ordinary_user()

    def test_read_only_folders_and_links_in_the_scratch(self):
        self.whittle("-c", f"""
            mkdir -p shut/in "$TMPDIR/shut" && touch shut/in/file {self.outside}/precious &&
            ln -s {self.outside} shut/link && chmod 0 shut/in shut "$TMPDIR" && {FOUND}""", "a.txt")
        self.assert_reduced()
        self.assertEqual(os.listdir(self.outside), ["precious"])

    def test_a_failed_fork_in_the_test_is_no_verdict(self):
        starve = self.once(f"cp a.txt {self.outside}/hit; ulimit -p 1")
        self.script("test.sh", f"""{starve}
            cmp -s a.txt {self.outside}/hit && touch {self.outside}/again
            {FOUND}""")
        self.whittle("-j", "1", "test.sh", "a.txt")
        self.assert_reduced()
        self.assertIn("again", os.listdir(self.outside))

    def test_a_lasting_lack_of_processes_stops_the_run_with_the_cause(self):
        starve = self.once("prlimit --pid $PPID --nproc=1; kill -KILL $$")
        self.script("test.sh", f"""
            [ ! -e {self.outside}/once ] || ulimit -p 1
            {starve}
            {FOUND}; exit $?""")
        done = self.whittle("-j", "1", "test.sh", "a.txt", status=harness.SYSTEM)
        self.assertIn("fork", done.stderr)
        self.assert_nothing_lost()


if __name__ == "__main__":
    harness.main()
