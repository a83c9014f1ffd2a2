"""Output folders that whittle 0.1.0 left unfinished are carried on.

fixtures/unfinished holds them with their inputs. They were made by the commands below, with -j1
and --max-tests. The batch knows its compiler by content, so bin/stand-in must not change."""
import glob
import json

import harness


class Upgrade(harness.Case):
    def setUp(self):
        super().setUp()
        self.folder = self.fixture("unfinished")
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"

    def result(self, folder):
        return json.loads(self.read(f"{folder}/result.json"))

    def assert_resumes(self, folder, source, *arguments):
        before, report = self.result(folder), self.read(f"{folder}/report.md")
        names = sorted(self.folder.iterdir())
        self.whittle(*arguments)
        after, steps = self.result(folder), len(before["history"])

        self.assertEqual((before["finished"], after["finished"]), (False, True))
        self.assertEqual(sorted(self.folder.iterdir()), names)
        self.assertLess(before["tokens_after"], before["tokens_before"])
        self.assertEqual(after["history"][:steps], before["history"])
        tests, tokens = after["history"][steps]
        self.assertGreater(tests, before["tests"])
        self.assertEqual(tokens, before["tokens_after"])
        self.assertLess(after["tokens_after"], tokens)
        self.command(self.folder / folder / "reproduce.sh")

        # Nothing shows who wrote the old report, but the saved best vouches for the source.
        self.assertEqual(self.read(f"{folder}/report.md.kept"), report)
        self.assertNotIn(f"{source}.kept", self.tree(folder))

    def test_crash(self):
        self.assert_resumes("crash-out", "a.c", "crash", "-o", "crash-out", "--", "stand-in", "a.c")

    @harness.needs("tcc")
    def test_release(self):
        self.assert_resumes("release-out", "b.c", "release", "-o", "release-out", "b.c",
                            "--debug", "tcc b.c -o p && ./p",
                            "--release", "tcc -DFAST b.c -o p && ./p")

    @harness.needs("oclgrind")
    def test_kernel(self):
        driver, = glob.glob("/usr/lib*/oclgrind/liboclgrind-rt-icd.so")
        self.env["OCL_ICD_VENDORS"] = str(self.write("vendors/simulator.icd", driver).parent)
        self.assert_resumes("kernel-out", "k.cl", "kernel", "-o", "kernel-out", "k.cl", "--launch",
                            "k.sim", "--debug=-cl-opt-disable -DV=0",
                            "--release=-cl-opt-disable -DV=1")

    def test_batch(self):
        untouched = ["batch-out/state/sorted", "batch-out/bugs/abca38addd4a"]
        before = [self.tree(name) for name in untouched]
        self.assert_resumes("batch-out/bugs/0e672eaa3288", "beta.c",
                            "batch", "-o", "batch-out", "corpus", "--", "stand-in", "{}")
        self.assertEqual([self.tree(name) for name in untouched], before)
        self.assertFalse((self.folder / "batch-out/earlier-1").exists())


if __name__ == "__main__":
    harness.main()
