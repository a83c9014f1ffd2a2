"""Diagnoses a case, and marks the answer."""
import json
import resource
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from ctypes import CDLL
from dataclasses import dataclass
from os import wait
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
MARKS = ("right", "near", "open", "wrong side")


@dataclass
class Score:
    name: str
    facts: dict
    result: dict
    cpu: float

    @property
    def mark(self):
        truth, verdict = self.facts["verdict"], self.result.get("verdict") or "unknown"
        if verdict == truth:
            return "right"
        if verdict == "unknown":
            return "open"
        return "wrong side" if "compiler-bug" in (truth, verdict) else "near"

    @property
    def found(self):
        """Whether the place or the function was named; None if the case has neither."""
        if "function" in self.facts:
            return self.result.get("function") in (self.facts["function"],
                                                   *self.facts.get("inlined", ()))
        if self.facts["lines"]:
            return Path(self.result.get("location") or "").name in self.facts["lines"]
        return None

    def __str__(self):
        place = self.result.get("function") or self.result.get("location") or "no place"
        return (f"{self.name}: {self.mark}: {self.result.get('verdict') or 'no verdict'} for "
                f"{self.facts['verdict']}; {place}{', missed' if self.found is False else ''}; "
                f"{self.cpu:.1f} CPU s")


def cpu_of_descendants():
    with suppress(ChildProcessError):
        while True:
            wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def diagnose(whittle, keep, case):
    """Needs a process to itself, as it counts the CPU time of all children and orphans."""
    CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    facts = json.loads((case / "case.json").read_text())
    with tempfile.TemporaryDirectory() as top:
        folder, output = Path(top, "input"), Path(top, "output")
        shutil.copytree(case, folder, ignore=shutil.ignore_patterns("case.json"))
        before = cpu_of_descendants()
        done = subprocess.run(
            [whittle, "release", "--diagnose-only", "-j", "1", "-o", output, "--debug",
             facts["debug"], "--release", facts["release"], facts["input"]],
            cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        cpu = cpu_of_descendants() - before
        result = output / "result.json"
        score = Score(case.name, facts, json.loads(result.read_text()) if result.exists() else {},
                      cpu)
        if keep:
            output.mkdir(exist_ok=True)
            (output / "terminal.txt").write_bytes(done.stdout)
            shutil.copytree(output, keep / case.name, dirs_exist_ok=True)
    return score


def row(title, scores):
    marks = Counter(score.mark for score in scores)
    found = [score.found for score in scores if score.found is not None]
    return [title, len(scores), *(marks[mark] for mark in MARKS),
            f"{sum(found)} of {len(found)}" if found else "",
            f"{sum(score.cpu for score in scores) / len(scores):.1f}"]


def table(scores):
    kinds, groups = defaultdict(list), defaultdict(list)
    for score in scores:
        kinds[f"{score.facts['group']}: {score.facts['kind']}"].append(score)
        groups[f"all {score.facts['group']}"].append(score)
    rows = [["kind", "cases", *MARKS, "place or function", "CPU s a case"],
            ["---", *["--:"] * 7],
            *(row(*each) for each in (*sorted(kinds.items()), *groups.items(), ("all", scores)))]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in rows)
