"""Draws the cases of a seed. Each depends only on the seed and its own name."""
import json
import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from random import Random

import planted
import programs
import spoilt
import torture

ATTEMPTS = 60


def persist(attempt, kind, random):
    return next(filter(None, (attempt(random, kind) for _ in range(ATTEMPTS))), None)


def plan(seed, count, pool):
    """A maker for each case's name: up to 10% real failures, 40% stand-ins, the rest planted."""
    random = Random(seed)
    real = torture.real_failures(pool)
    makers = [(f"real-{failure[1]}", partial(torture.real_case, *failure))
              for failure in random.sample(real, min(len(real), count // 10))]
    for number in range(count * 2 // 5):
        kind = "csmith" if number % 3 == 2 else "torture"
        makers.append((f"stand-in-{kind}", partial(persist, spoilt.attempt, kind)))

    # Kinds take turns, each as often as it has shapes.
    kinds = [kind for kind, shapes in planted.faults().items() for _ in shapes]
    random.shuffle(kinds)
    for number in range(count - len(makers)):
        kind = kinds[number % len(kinds)]
        makers.append((re.sub(r"\W", "-", f"planted-{kind}"),
                       partial(persist, planted.attempt, kind)))
    return {f"{number:03}-{name}": make for number, (name, make) in enumerate(makers)}


def generate(seed, name, make, folder):
    """The case's folder, which is kept if it is there; None if no attempt gave a case."""
    if not (folder / name).exists():
        if not (case := make(Random(f"{seed} {name}"))):
            print(f"{name}: left out, as no attempt failed in release alone", file=sys.stderr)
            return None
        programs.install(case.tools)
        unfinished = Path(tempfile.mkdtemp(dir=folder))
        programs.write(unfinished, {**case.files, "case.json": json.dumps(
            {**case.facts, "seed": seed}, indent=2) + "\n"})
        unfinished.rename(folder / name)
    return folder / name


def claim(folder, seed, count):
    """Keeps one folder from mixing two samples."""
    note, wanted = folder / "sample.txt", f"--seed {seed} --count {count}\n"
    if note.exists() and note.read_text() != wanted:
        sys.exit(f"{folder} holds the cases of {note.read_text().strip()}")
    note.write_text(wanted)
