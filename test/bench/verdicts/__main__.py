"""Scores `whittle release --diagnose-only` on generated cases whose true verdict is known.

  right       the true verdict
  near        another one, with the blame still on the program
  open        `unknown`, or no verdict
  wrong side  the program is blamed for the compiler's fault, or the reverse
"""
import argparse
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import programs
import sample
import score


def arguments():
    parser = argparse.ArgumentParser(prog="./dev bench verdicts", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="only the cases with one of these in their names")
    add("--whittle", type=Path, required=True, help="the program to measure")
    add("--seed", type=int, default=1)
    add("--count", type=int, default=220, help="cases in the sample (%(default)s)")
    add("--cases", type=Path, metavar="FOLDER",
        help=f"where the cases are kept, and made if missing (below {programs.CACHE})")
    add("--generate-only", action="store_true")
    add("--keep", type=Path, metavar="FOLDER", help="keep whittle's output for each case here")
    add("-j", "--jobs", type=int, default=1, help="cases at a time (%(default)s)")
    return parser.parse_args()


def main():
    args = arguments()
    folder = args.cases or programs.CACHE / f"seed-{args.seed}-of-{args.count}"
    folder.mkdir(parents=True, exist_ok=True)
    sample.claim(folder, args.seed, args.count)
    with ThreadPoolExecutor(args.jobs) as pool:
        made = [pool.submit(sample.generate, args.seed, name, make, folder)
                for name, make in sample.plan(args.seed, args.count, pool).items()
                if not args.names or any(part in name for part in args.names)]
        cases = [case for each in made if (case := each.result())]
    print(f"{len(cases)} cases in {folder}", flush=True)
    if args.generate_only or not cases:
        return

    scores = []
    with ProcessPoolExecutor(args.jobs) as pool:
        for each in pool.map(partial(score.diagnose, args.whittle.resolve(), args.keep), cases):
            scores.append(each)
            if each.mark != "right" or each.found is False:
                print(each, flush=True)
    print(f"\n{score.table(scores)}")


if __name__ == "__main__":
    main()
