"""GCC's execution torture tests: valid programs, and the real failures of older compilers."""
import re
import tarfile
from functools import cache
from pathlib import Path

import programs
from programs import outcome, remembered, works

SOURCES = Path("/usr/src/gcc-12")
OLDER = ("gcc-11", "clang-13", "clang-14", "clang-15", "clang-16")
LEVELS = ("-O1", "-O2", "-O3", "-Os")
RECENT = 90000  # the first bug report whose test gcc 11 may not have been released with
# Few of the execution tests fail with any compiler, so recent regression tests join them.
REGRESSIONS = ("gcc.dg/*.c", "gcc.dg/torture/*.c", "gcc.dg/tree-ssa/*.c", "gcc.dg/ipa/*.c")

# Tests that want options, a certain target or other files, or that test what only gcc promises.
SPECIAL = re.compile(
    r'dg-(?!do run *\}|(additional-)?options "-O[123s]?" *\}|final'
    r'|require-effective-target (int32|int128|label_values|alloca|indirect_))|#\s*include\s*"'
    r"|link_error|__OPTIMIZE__|\b(fopen|tmpnam|signal|mmap)\b|optimize\b|gnu_inline"
    r"|__builtin_(constant_p|apply|return|frame_|object_size|setjmp|va_arg_pack)")
REFERENCES = (
    "gcc-12 -O0 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all",
    "clang-14 -O0 -fsanitize=memory,undefined -fno-sanitize-recover=all",
    "gcc-12 -O2",
)


def is_recent(name):
    report = re.search(r"pr(\d+)", name)
    return report is not None and int(report[1]) >= RECENT


def unpack():
    found = {}
    with tarfile.open(next(SOURCES.glob("gcc-12*.tar.xz")), "r|xz") as archive:
        for member in archive:
            path = Path(member.name)
            if path.match("gcc.c-torture/execute/*.c"):
                found[path.name] = archive.extractfile(member).read().decode(programs.ENCODING)
            elif any(map(path.match, REGRESSIONS)) and is_recent(path.name):
                text = archive.extractfile(member).read().decode(programs.ENCODING)
                if "dg-do run" in text:
                    found[f"{path.parent.name}-{path.name}"] = text
    return found


@cache
def tests():
    """The text of each small test that needs nothing special, by name."""
    return {name: text for name, text in sorted(remembered("torture", unpack).items())
            if len(text) < 8000 and not SPECIAL.search(text)}


def is_valid(name):
    """As far as tools can tell: it passes under the sanitizers of both families, and optimised."""
    def check():
        with programs.scratch({"t.c": tests()[name]}) as folder:
            return all(works(outcome(folder, f"{each} -w t.c -lm")) for each in REFERENCES)
    return remembered(f"valid/{name}", check)


def failures_of(name):
    """The older compilers and levels that get a valid test wrong, though they pass it at -O0.

    Trying them all is slow, so a few screen for the rest."""
    screen = ["clang-13 -O2"]
    if is_recent(name):
        screen += ["gcc-11 -O1", "gcc-11 -O2", "gcc-11 -O3"]
    with programs.scratch({"t.c": tests()[name]}) as folder:
        @cache
        def status(command):
            result = outcome(folder, f"{command} -w -fuse-ld=gold t.c -lm")
            return result and result.status

        if not any(map(status, screen)) or not is_valid(name):
            return []
        # What the newest clang still does may be its reading of the language, and not a bug.
        if any(status(f"clang-22 -std=gnu89 {level}") != 0 for level in ("-O0", *LEVELS)):
            return []
        return [[compiler, level] for compiler in OLDER for level in LEVELS
                if status(f"{compiler} {level}") and status(f"{compiler} -O0") == 0]


def real_failures(pool):
    """(test, compiler, levels) for each compiler that gets a test wrong."""
    found = pool.map(lambda name: remembered(f"failures/{name}", lambda: failures_of(name)),
                     tests())
    return [(name, compiler, levels) for name, pairs in zip(tests(), found) for compiler in OLDER
            if (levels := [level for each, level in pairs if each == compiler])]


def real_case(name, compiler, levels, random):
    lines = programs.command_lines(f"{compiler} -O0 -w prog.c -lm",
                                   f"{compiler} {random.choice(levels)} -w prog.c -lm")
    return programs.Case({"prog.c": tests()[name]}, {
        **lines, "input": "prog.c", "verdict": "compiler-bug", "lines": [], "group": "real",
        "kind": compiler, "packages": [compiler],
        "cause": f"{compiler} fails {name}, which gcc-12, clang-22 and the sanitizers pass."})
