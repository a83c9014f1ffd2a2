"""Runs one reducer on one case, and takes every figure from outside it."""
import ctypes
import os
import re
import resource
import shlex
import signal
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

import cases

PR_SET_CHILD_SUBREAPER = 36
NOT_CODE = rb"/\*.*?\*/|//[^\n]*|^[ \t]*#[ \t]*(?:line )?[0-9][^\n]*"
TOKEN = re.compile(
    rb"(?:" + NOT_CODE + rb")|(" + rb"|".join([
        rb'"(?:[^"\\\n]|\\.)*"', rb"'(?:[^'\\\n]|\\.)*'", rb"\.?[0-9](?:[eEpP][-+]|[.\w])*",
        rb"\w+", rb"<<=?|>>=?|\.\.\.|->|\+\+|--|&&|\|\||[^\s(),;\[\]{}]=", rb"[^\s\\]"]) + rb")",
    re.DOTALL | re.MULTILINE)


@dataclass
class Result:
    case: str
    reducer: str
    tokens_before: int
    tokens: int = 0
    valid: bool = False  # and still failing
    finished: bool = True
    tests: int = 0
    tests_to_useful: int = 0  # started by the time that 99% of the tokens were seen to be gone
    seconds: float = 0
    cpu: float = 0  # of everything
    own_cpu: float = 0  # all but the tests that ran to their end
    own_mib: float = 0
    curve: list = field(default_factory=list)  # (seconds, tests, bytes)


def files_of(path):
    return [path] if path.is_file() else sorted(p for p in path.rglob("*") if p.is_file())


def count_tokens(path):
    return sum(bool(token) for file in files_of(path)
               if file == path or file.suffix in (".c", ".h", ".cl")
               for token in TOKEN.findall(file.read_bytes()))


def is_valid(case, result):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    folder = result.parent.parent / "check"
    folder.mkdir()
    cases.copy_input(cases.Case(case.name, result, case.test), folder)
    compiler = {".c": "gcc-12", ".i": "gcc-12", ".cl": "clang-14"}.get(result.suffix)
    return not subprocess.run([case.test], cwd=folder, **quiet).returncode and (
        not compiler or not subprocess.run(
            [compiler, "-fsyntax-only", *cases.STRICT.split(), result], **quiet).returncode)


def own_memory(pid="self"):
    """Proportional set size, in KiB, of our descendants outside the tests."""
    total = 0
    try:
        if pid != "self":
            words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
            if any(word.endswith(b"counted.sh") for word in words[:2]):
                return 0
            found = re.search(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
            total = int(found[1]) if found else 0
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(own_memory(child) for child in listing.read_text().split())
    except OSError:
        pass  # it has just ended
    return total


def children_cpu():
    """Waits for every descendant, orphans too, so that their time is counted."""
    try:
        while os.wait():
            pass
    except ChildProcessError:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def write_counter(case, folder):
    """A test that notes its start and its CPU time. bash's `times` has milliseconds."""
    started, times = (shlex.quote(str(folder / name)) for name in ("started", "times"))
    script = folder / "work/counted.sh"
    lines = ["#!/bin/bash", f"printf . >>{started}", shlex.quote(str(case.test)), "status=$?",
             f"times >>{times}", "exit $status"]
    script.write_text("\n".join(lines) + "\n")
    script.chmod(0o755)
    for name in ("started", "times"):
        (folder / name).touch()


def note_size(target, result):
    size = sum(file.stat().st_size for file in files_of(target))
    if not size or (result.curve and size == result.curve[-1][2]):
        return
    result.curve.append((result.seconds, result.tests, size))

    # Counting tokens would take CPU time from the reducer while the file is large.
    if (not result.tests_to_useful and size < result.tokens_before
            and count_tokens(target) <= result.tokens_before / 100):
        result.tests_to_useful = result.tests


def watch(child, target, folder, limit, result):
    start = time.monotonic()
    while True:
        try:
            child.wait(0.1)
        except subprocess.TimeoutExpired:
            result.own_mib = max(result.own_mib, own_memory() / 1024)
        result.seconds = time.monotonic() - start
        result.tests = (folder / "started").stat().st_size
        try:
            note_size(target, result)
        except OSError:
            pass  # it is being replaced
        if child.returncode is not None:
            return
        if result.seconds > limit:
            os.killpg(child.pid, signal.SIGINT if result.finished else signal.SIGKILL)
            result.finished, limit = False, limit + 10


def measure(case, name, command, folder, limit):
    """`command` gets the test and the input appended. The result stays in `folder`/work."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    (folder / "work").mkdir(parents=True)
    target = cases.copy_input(case, folder / "work")
    write_counter(case, folder)
    result = Result(case.name, name, count_tokens(target))

    before = children_cpu()
    with open(folder / "log", "wb") as log:
        child = subprocess.Popen([*command, "./counted.sh", target.name], cwd=target.parent,
                                 stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                 start_new_session=True)
    watch(child, target, folder, limit, result)
    result.finished &= child.returncode == 0
    result.cpu = children_cpu() - before
    spans = re.findall(r"(\d+)m([\d.]+)s", (folder / "times").read_text().replace(",", "."))
    result.own_cpu = result.cpu - sum(60 * int(minutes) + float(rest) for minutes, rest in spans)
    result.tokens = count_tokens(target)
    result.valid = is_valid(case, target)
    return result
