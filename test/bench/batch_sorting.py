#!/usr/bin/env python3
"""Times `whittle batch` on files that all compile against `xargs -P` with the same command.

    test/bench/batch_sorting.py --whittle build/whittle
    test/bench/batch_sorting.py --files 1000 -- gcc -c

The two take turns, and each figure is the median over the rounds. CPU time is that of the whole
process tree, whittle's helpers included. Memory is the peak of its largest process.

On a busy machine, wall times under `nice` do not compare: where Linux shares the CPU out by
session, whittle makes its jobs' session nice as well, and xargs does not.
"""
import argparse
import ctypes
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def measure(command, folder):
    """Returns (wall seconds, CPU seconds, megabytes)."""
    started = time.monotonic()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    cpu = memory = 0
    while True:
        try:
            pid, status, usage = os.wait4(-1, 0)
        except ChildProcessError:
            return time.monotonic() - started, cpu, memory / 1024
        cpu += usage.ru_utime + usage.ru_stime
        memory = max(memory, usage.ru_maxrss)
        if pid == child.pid:
            child.returncode = status
            if status:
                raise SystemExit(f"{command} failed")


def compare(options, count, top):
    corpus = top / "corpus"
    corpus.mkdir()
    for number in range(count):
        (corpus / f"f{number}.c").write_text("".join(
            f"int f{i}(int a) {{ return a * {number} + {i}; }}\n" for i in range(20)))
    (top / "list").write_text("".join(f"{path}\n" for path in corpus.iterdir()))

    jobs = str(options.jobs)
    rounds = []
    for _ in range(options.rounds):
        for name in ("objects", "out"):
            shutil.rmtree(top / name, ignore_errors=True)
        (top / "objects").mkdir()
        plain = measure(["xargs", "-a", top / "list", "-n1", "-P", jobs, *options.command],
                        top / "objects")
        ours = measure([options.whittle, "batch", "-q", "-j", jobs, "-o", "out", "corpus", "--",
                        *options.command, "{}"], top)
        if (top / "out/results.jsonl").read_text().count('"status": "ok"') != count:
            raise SystemExit("not every file compiled")
        rounds.append((*plain[:2], *ours, ours[0] / plain[0], ours[1] / plain[1]))
    print(count, *(f"{statistics.median(column):.2f}" for column in zip(*rounds)), sep="\t",
          flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--whittle", default="build/whittle", type=os.path.abspath)
    parser.add_argument("--files", default=[1000, 10000], type=int, nargs="+")
    parser.add_argument("--jobs", default=len(os.sched_getaffinity(0)), type=int)
    parser.add_argument("--rounds", default=3, type=int)
    parser.add_argument("command", default=["tcc", "-c"], nargs="*")
    options = parser.parse_args()

    # whittle's helpers are not its children, and would otherwise go uncounted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print("files", "xargs_s", "xargs_cpu", "wall_s", "cpu_s", "MB", "wall_x", "cpu_x", sep="\t")
    for count in options.files:
        with tempfile.TemporaryDirectory() as top:
            compare(options, count, Path(top))


if __name__ == "__main__":
    main()
