#!/usr/bin/env python3
"""Runs whittle on a simulated clock, with more jobs than the machine has cores.

    ./dev bench scaling                         the built-in cases at 1, 16 and 64 jobs
    ./dev bench scaling --folder CASES -j 1,16
    ./dev bench scaling --real -j 1,2 pcc avr   beside the real clock, to check the simulation

The tests are real. Each one's CPU time goes to a simulated worker, and whittle's serial time is
charged in full: see simulated_pool.c.
"""
import argparse
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import bench
import cases
import meter


@dataclass
class Run:
    tokens: int
    valid: bool
    tests: int
    seconds: float
    serial: float


def run(case, program, jobs, folder):
    (folder / "work").mkdir(parents=True)
    target = cases.copy_input(case, folder / "work")
    start = time.monotonic()
    done = subprocess.run([program, "-j", jobs, case.test, target.name], cwd=target.parent,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    seconds = time.monotonic() - start
    (folder / "log").write_bytes(done.stdout)
    done.check_returncode()
    tests = int(re.search(rb"bytes, ([\d,]+) tests", done.stdout)[1].replace(b",", b""))
    clock = re.search(rb"simulated: (\S+) s, of which (\S+) s serial", done.stdout)
    return Run(meter.count_tokens(target), meter.is_valid(case, target), tests,
               float(clock[1]) if clock else seconds, float(clock[2]) if clock else 0)


def cell(r):
    return (f"{r.tokens:,}{'' if r.valid else ', not valid'} / {r.tests:,} / {r.seconds:.2f}"
            + (f" ({r.serial:.2f})" if r.serial else ""))


def compare(rows, names, column):
    speeds = [row[0].seconds / row[column].seconds for row in rows]
    sizes = [row[column].tokens / row[0].tokens for row in rows]
    return (f"{names[column]} beside {names[0]}: {statistics.geometric_mean(speeds):.2f} times as "
            f"fast ({min(speeds):.2f} to {max(speeds):.2f}), with "
            f"{statistics.geometric_mean(sizes):.2f} of the tokens (at most {max(sizes):.2f})")


def main():
    parser = argparse.ArgumentParser(prog="./dev bench scaling", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    bench.add_case_options(parser)
    parser.add_argument("-j", default="1,16,64", help="job counts (1,16,64)")
    parser.add_argument("--real", action="store_true", help="also run whittle itself")
    arguments = parser.parse_args()
    whittle = arguments.whittle.resolve()
    output = Path(arguments.output or tempfile.mkdtemp("", "bench-", whittle.parent)).resolve()
    programs = {"": whittle.parent / "test/simulated"} | ({", real": whittle} if arguments.real
                                                          else {})
    columns = {f"`-j {jobs}`{label}": (program, jobs) for jobs in arguments.j.split(",")
               for label, program in programs.items()}

    rows = []
    print("Cells are tokens / tests / seconds (of which serial).\n")
    print("| case |", " | ".join(columns), "|\n| --- |" + " --: |" * len(columns))
    for case in bench.choose_cases(arguments, output / "cases"):
        rows.append([run(case, *column, output / f"{case.name}-{number}")
                     for number, column in enumerate(columns.values())])
        print("|", case.name, "|", " | ".join(map(cell, rows[-1])), "|", flush=True)
    print("", *(compare(rows, list(columns), column) for column in range(1, len(columns))),
          f"The results are in {output}", sep="\n")


if __name__ == "__main__":
    main()
