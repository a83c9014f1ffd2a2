"""What every end-to-end test needs: a folder of its own, and whittle run in it as a user would.

    import harness

    class Example(harness.Case):
        def test_reduces(self):
            self.write("a.c", "int a; int b;\\n")
            self.whittle("-c", "grep -q 'int b' a.c", "a.c")
            self.assertNotIn("int a", self.read("a.c"))

    if __name__ == "__main__":
        harness.main()

`meson test` runs every test/e2e/*_test.py. By hand, a file tests build/whittle, or the program
that $WHITTLE names, and takes unittest's arguments. `--but NAME...` runs all but those
classes and tests.
"""
import functools
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
WHITTLE = os.path.abspath(os.environ.get("WHITTLE", ROOT / "build" / "whittle"))
DENY = os.path.abspath(os.environ.get("DENY", Path(WHITTLE).parent / "test" / "deny"))

# Long enough for a sanitized build on a loaded machine. No passing test waits this long.
LONGEST_WAIT = 600

# The documented exit statuses. A signal gives 128 plus its number.
OK, SYSTEM, USAGE, UNINTERESTING, VACUOUS, LIMIT, BUSY = range(7)


def needs(*programs, optional=False):
    """Skips a test or class without these programs. With CI=true or $WHITTLE_TEST_ALL it fails,
    unless they are `optional`: those that `./dev` does not install."""
    path = os.environ["PATH"] + ":/usr/sbin"
    missing = [name for name in programs if not shutil.which(name, path=path)]
    required = os.environ.get("WHITTLE_TEST_ALL") or os.environ.get("CI") == "true"
    return unittest.skipIf(missing and (optional or not required),
                           "not installed: " + ", ".join(missing))


@functools.cache
def _programs_with(wanted):
    """A folder of links to the programs that hide_compilers() leaves."""
    folder = tempfile.TemporaryDirectory()
    os.chmod(folder.name, 0o755)
    for name in os.listdir("/usr/bin"):
        hidden = re.fullmatch(r"valgrind|llvm-reduce.*|(gcc|clang)(-[\d.]+)?|(g|clang)\+\+-[\d.]+",
                              name)
        if name in wanted or not hidden:
            os.symlink(f"/usr/bin/{name}", f"{folder.name}/{name}")
    return folder


def alive(pid):
    """Whether the process exists and is no zombie."""
    return process_state(pid) not in (None, "Z")


def process_state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (OSError, IndexError):
        return None


class Case(unittest.TestCase):
    """Commands run in `self.folder`, with `self.scratch` as TMPDIR and `self.env` around them.
    `self.outside` is for files that are neither, such as a test script's tally. whittle is told
    that it is writable, unless `options` is changed."""

    program = [WHITTLE]
    owner = None
    place = None  # of the test's folders, if not in $TMPDIR
    compilers = None  # the only ones in PATH, as by hide_compilers(); None leaves all

    def setUp(self):
        top = Path(tempfile.mkdtemp(prefix="whittle-e2e-", dir=self.place)).resolve()
        self.addCleanup(shutil.rmtree, top, ignore_errors=True)
        self.folder, self.scratch, self.outside = top / "work", top / "tmp", top / "outside"
        for folder in (self.folder, self.scratch, self.outside):
            folder.mkdir()
        self.options = [f"--writable={self.outside}"]
        self.env = dict(os.environ, TMPDIR=str(self.scratch))
        # Meson sets the first two, which slow compilers down and hide an installed library. The
        # compiler that built whittle must not replace the one in a reproduce.sh.
        for name in ("MALLOC_PERTURB_", "LD_LIBRARY_PATH", "CC"):
            self.env.pop(name, None)
        if self.compilers is not None:
            self.hide_compilers(*self.compilers)

    def hide_compilers(self, *but):
        """whittle asks every gcc and clang that it finds, and Valgrind. This leaves in PATH only
        those that are named, behind `self.tools`, which is a folder for stand-ins."""
        self.tools = self.outside / "tools"
        self.tools.mkdir(exist_ok=True)
        self.env["PATH"] = f"{self.tools}:{_programs_with(but).name}"

    def hide_llvm_reduce(self):
        """It would run llc 150 times for each crash of clang-14, beside which it is looked for."""
        self.script(self.tools / "clang-14", 'exec /usr/bin/clang-14 "$@"')

    def write(self, name, content, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        path.chmod(mode)
        return path

    def script(self, name, body):
        return self.write(name, f"#!/bin/sh\n{body}\n", 0o755)

    def read(self, name):
        return (self.folder / name).read_text(errors="replace")

    def fixture(self, name, to=None):
        """Copies a file or folder from fixtures/ into the test's folder."""
        source = FIXTURES / name
        target = self.folder / (to or source.name)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, target)
        return target

    def tree(self, name="."):
        """Every file below a folder, as {relative name: bytes}."""
        top = self.folder / name
        return {str(path.relative_to(top)): path.read_bytes()
                for path in sorted(top.rglob("*")) if path.is_file()}

    def spawn(self, *command, env=None, cwd=None, **options):
        """Starts a command, which is ended with the test at the latest."""
        streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        child = subprocess.Popen([str(word) for word in command], cwd=cwd or self.folder,
                                 env={**self.env, **(env or {})}, errors="replace",
                                 **{**streams, **options})
        self.addCleanup(_end, child)
        return child

    def finish(self, child, status=0):
        """Waits, and checks the exit status unless `status` is None. The result has
        `returncode`, `stdout`, `stderr`, and both streams together as `output`."""
        out, err = child.communicate(timeout=LONGEST_WAIT)
        done = subprocess.CompletedProcess(child.args, child.returncode, out, err)
        done.output = (out or "") + (err or "")
        if status is not None:
            self.assertEqual(done.returncode, status, f"{child.args}\n{done.output}")
        return done

    def command(self, *command, status=0, **options):
        return self.finish(self.spawn(*command, **options), status)

    def shell(self, line, **options):
        return self.command("/bin/sh", "-c", line, **options)

    def start(self, *arguments, **options):
        self.hand_over()
        return self.spawn(*self.program, *self.options, *arguments, **options)

    def whittle(self, *arguments, **options):
        status = options.pop("status", 0)
        return self.finish(self.start(*arguments, **options), status)

    def become_ordinary_user(self):
        """From now on runs a copy of whittle, under a user number that nothing else has."""
        if os.geteuid() != 0:
            self.skipTest("cannot become another user")
        top, build = self.folder.parent, Path(WHITTLE).parent
        (top / "lib").mkdir()
        for path in [*build.glob("lib/libwhittle.so.?"), *build.glob("lib/whittle-*")]:
            if path.is_file():
                shutil.copy(path, top / "lib")
        user = 2_000_000_000 + os.getpid()
        self.program = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups",
                        shutil.copy(WHITTLE, top)]
        self.owner = f"{user}:{user}"

    def hand_over(self):
        if self.owner:
            self.command("chown", "-hR", self.owner, self.folder.parent)

    def wait_for(self, condition, what="the condition"):
        deadline = time.monotonic() + LONGEST_WAIT / 5
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"gave up waiting for {what}")
            time.sleep(0.02)


def _end(child):
    with child:
        if child.poll() is None:
            child.kill()


def _tests_in(suite):
    for each in suite:
        yield from _tests_in(each) if isinstance(each, unittest.TestSuite) else [each]


class _Tap(unittest.TestResult):
    """Reports in the Test Anything Protocol, so that Meson counts each test."""

    def __init__(self, left_out):
        super().__init__()
        self.left_out = tuple(f"__main__.{name}." for name in left_out)

    def startTest(self, test):
        super().startTest(test)
        self.before = len(self.errors), len(self.failures), len(self.skipped)

    def stopTest(self, test):
        errors, failures, skipped = self.before
        problems = self.errors[errors:] + self.failures[failures:]
        skip = "".join(f" # SKIP {why}" for _, why in self.skipped[skipped:][:1])
        name = test.id().removeprefix("__main__.")
        print(f"not ok {self.testsRun} {name}" if problems else f"ok {self.testsRun} {name}{skip}",
              flush=True)

    def run(self, suite):
        unittest.TestSuite(test for test in _tests_in(suite)
                           if not f"{test.id()}.".startswith(self.left_out))(self)
        print(f"1..{self.testsRun}")
        for test, trace in self.errors + self.failures:
            print(f"FAILED {test}\n{trace}", file=sys.stderr)
        return self


def main():
    # A shell starts background jobs with SIGINT ignored, and children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    end = sys.argv.index("--but") if "--but" in sys.argv else len(sys.argv)
    unittest.main(argv=sys.argv[:end], testRunner=_Tap(sys.argv[end + 1:]))
