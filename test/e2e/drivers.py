"""What the tests of whittle kernel share.

A build costs PoCL most of a second, so the tests that need no optimiser of note use Oclgrind's
driver as their device, and make the sides differ with a macro."""
import functools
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

needs_opencl = unittest.skipUnless(
    (os.path.exists(POCL) and SIMULATOR and os.path.exists(LAUNCHER))
    or os.environ.get("WHITTLE_TEST_ALL"), "not installed: PoCL, Oclgrind or the launcher")


@functools.cache
def _has_pocl_3_1():
    return any(b"PoCL 3.1" in Path(path).read_bytes()
               for path in glob.glob("/usr/lib/*/libpocl.so.2"))


class Case(harness.Case):
    def vendors(self, name, pocl=False, simulator=False):
        """A folder for OCL_ICD_VENDORS."""
        folder = self.outside / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        if pocl:
            shutil.copy(POCL, folder)
        if simulator:
            (folder / "simulator.icd").write_text(SIMULATOR[0] + "\n")
        return str(folder)

    def use_drivers(self, **which):
        # With more threads, what a kernel with a race computes is up to chance.
        self.env.update(OCL_ICD_VENDORS=self.vendors("vendors", **which), OCLGRIND_NUM_THREADS="1",
                        POCL_CACHE_DIR=str(self.outside / "cache"))

    def use_pocl_3_1(self):
        if not _has_pocl_3_1():
            self.skipTest("the bug is one of PoCL 3.1")
        self.use_drivers(pocl=True)

    def kernel(self, *arguments, **options):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.whittle("kernel", "-j1", "-o", "out", *arguments, **options)
        return json.loads(self.read("out/result.json"))

    def diagnose(self, *arguments, **options):
        return self.kernel("--diagnose-only", *arguments, **options)

    def refusal(self, status, *arguments, **options):
        return self.whittle("kernel", "-j1", "-o", "out", *arguments, status=status,
                            **options).stderr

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
