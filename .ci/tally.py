"""Prints the closing line of a CI run, and exits with 1 if anything failed.

The folder given holds STEP.status for each step, and Meson's STEP.json for those that ran tests.
Meson counts programs, so the cases inside each are counted from its output.
"""
import json
import re
import sys
from collections import Counter
from pathlib import Path

# A case as the end-to-end harness reports it, or as cmocka does on standard output.
CASE = re.compile(r"^(?:(?P<skipped>ok \d+ .* # SKIP|\[  SKIPPED \] )"
                  r"|(?P<passed>ok \d+ |\[       OK \] )"
                  r"|(?P<failed>not ok \d+ |\[  FAILED  \] ))", re.MULTILINE)


def count_program(result: str, output: str) -> Counter[str]:
    cases = Counter(str(found.lastgroup) for found in CASE.finditer(output))
    if result == "SKIP":
        return cases or Counter(skipped=1)
    if result != "OK":
        cases["failed"] = max(cases["failed"], 1)
    return cases or Counter(passed=1)


def count_step(status: Path) -> Counter[str]:
    record = status.with_suffix(".json")
    cases: Counter[str] = Counter()
    for line in record.read_text().splitlines() if record.exists() else []:
        program = json.loads(line)
        cases += count_program(program["result"], program["stdout"])
    if status.read_text().strip() != "0":
        print(f"{status.stem} failed")
        cases["failed"] = max(cases["failed"], 1)
    return cases or Counter(passed=1)


def main() -> int:
    total: Counter[str] = Counter()
    for status in sorted(Path(sys.argv[1]).glob("*.status")):
        total += count_step(status)
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
