#!/usr/bin/env python3
"""Runs whittle, and on request C-Vise and C-Reduce, on the same cases with the same job count.

    ./dev bench                              whittle on the built-in cases
    ./dev bench --peers pcc avr swizzle      beside the peers, which take minutes for each case
    ./dev bench -j 1 --folder CASES          on a folder of cases
    ./dev bench --fresh 10 --seed 5000       on crashes that nobody has tuned for
    ./dev bench --variant=--remove-pass=inline

The table, a plot of size against time and every result go to the output folder.
"""
import argparse
import shlex
import statistics
import tempfile
from pathlib import Path

import cases
import meter
import plot

HEADER = ("| case | reducer | tokens before | tokens | valid | tests | to 99% | seconds "
          "| own CPU, s | own share | own MiB |\n| --- | --- | --: | --: | --- |" + " --: |" * 6)


def row(r):
    cells = [r.case, r.reducer + ("" if r.finished else " (stopped)"), f"{r.tokens_before:,}",
             f"{r.tokens:,}", "yes" if r.valid else "no", f"{r.tests:,}",
             f"{r.tests_to_useful:,}" if r.tests_to_useful else "", f"{r.seconds:.1f}",
             f"{r.own_cpu:.1f}", f"{r.own_cpu / r.cpu:.0%}", f"{r.own_mib:.0f}"]
    return "| " + " | ".join(cells) + " |"


def ratios(results, name):
    ours = {r.case: r for r in results if r.reducer == "whittle"}
    theirs = [r for r in results if r.reducer == name]
    means = (statistics.geometric_mean(max(getattr(r, figure), 0.01)
                                       / max(getattr(ours[r.case], figure), 0.01) for r in theirs)
             for figure in ("tokens", "tests", "seconds"))
    return "{} over whittle, in geometric mean: tokens {:.2f}, tests {:.2f}, time {:.2f}".format(
        name, *means)


def add_case_options(parser):
    parser.add_argument("names", nargs="*", help="cases, by the start of their names")
    parser.add_argument("--whittle", type=Path, default=Path("build/whittle"))
    parser.add_argument("--folder", type=Path, help=cases.from_folder.__doc__)
    parser.add_argument("--fresh", type=int, metavar="N", help=cases.fresh.__doc__)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--output", type=Path, help="a new folder (one in build/)")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add_case_options(parser)
    parser.add_argument("-j", default="2", help="jobs for every reducer (2)")
    parser.add_argument("--peers", action="store_true", help="also run cvise and creduce")
    parser.add_argument("--variant", action="append", default=[], metavar="OPTIONS",
                        help="also run whittle with these options")
    parser.add_argument("--limit", type=float, default=1800, help="seconds for each run (1800)")
    return parser.parse_args()


def choose_cases(arguments, folder):
    def wanted(name):
        return not arguments.names or name.startswith(tuple(arguments.names))

    folder.mkdir(parents=True)
    if arguments.folder:
        return [case for case in cases.from_folder(arguments.folder) if wanted(case.name)]
    if arguments.fresh:
        return cases.fresh(folder, arguments.fresh, arguments.seed)
    return [recipe(folder) for name, recipe in cases.RECIPES.items() if wanted(name)]


def main():
    arguments = parse_arguments()
    whittle = arguments.whittle.resolve()
    output = Path(arguments.output or tempfile.mkdtemp("", "bench-", whittle.parent)).resolve()
    ours = [whittle, "-j", arguments.j]
    reducers = {"whittle": ours}
    reducers |= {f"whittle {each}": ours + shlex.split(each) for each in arguments.variant}
    if arguments.peers:
        reducers |= {name: [name, "--n", arguments.j] for name in ("cvise", "creduce")}

    results = []
    print(HEADER)
    for case in choose_cases(arguments, output / "cases"):
        for number, (name, command) in enumerate(reducers.items()):
            results.append(meter.measure(case, name, command, output / f"{case.name}-{number}",
                                         arguments.limit))
            print(row(results[-1]), flush=True)
    summary = [ratios(results, name) for name in list(reducers)[1:]]
    (output / "table.md").write_text("\n".join([HEADER, *map(row, results), "", *summary]) + "\n")
    (output / "plot.svg").write_text(plot.draw(results))
    print("", *summary, f"The table, the plot and the results are in {output}", sep="\n")


if __name__ == "__main__":
    main()
