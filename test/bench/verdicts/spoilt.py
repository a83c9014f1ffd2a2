"""Valid programs under a stand-in compiler that spoils one instruction when it optimises."""
import hashlib
import re
import subprocess
from pathlib import Path

import assembler
import hosts
import programs
from programs import outcome, works

COMPILERS = ("gcc-12", "gcc-12", "gcc-11", "clang-14 -fno-integrated-as",
             "clang-16 -fno-integrated-as")
HOSTS = {"torture": hosts.from_torture, "csmith": hosts.from_csmith}
OPERATIONS = {"add": "sub", "sub": "add", "and": "or", "or": "and", "xor": "or", "inc": "dec",
              "dec": "inc", "neg": "not", "not": "neg", "sar": "shr", "shr": "sar", "sal": "shr",
              "shl": "shr", "rol": "ror", "movsb": "movzb", "movzb": "movsb", "movsw": "movzw",
              "movzw": "movsw"}
CONDITIONS = {"e": "ne", "ne": "e", "l": "le", "le": "l", "g": "a", "ge": "g", "a": "g", "b": "l",
              "be": "b", "ae": "a", "nb": "a", "s": "ns", "ns": "s"}
CSMITH_RUNTIME = re.compile("crc32_|transparent_crc|platform_|safe_")  # the same in every program
TRIES = 5


def mistakes(line):
    """(what goes wrong, old text, new text) for each way to spoil an instruction."""
    name, _, operands = line.partition("#")[0].strip().partition("\t")
    if name.startswith(("push", "pop")) or operands.endswith("%rsp"):
        return
    if name[:-1] in OPERATIONS:
        yield "operation", name, OPERATIONS[name[:-1]] + name[-1]
    if (test := re.fullmatch(r"(j|set|cmov)(\w+)", name)) and test[2] in CONDITIONS:
        yield "condition", name, test[1] + CONDITIONS[test[2]]
    if constant := re.match(r"\$(-?\d+),", operands):
        yield "constant", constant[0], f"${int(constant[1]) ^ 1},"
    if re.fullmatch(r"mov[bwlq]", name) and operands.endswith(")"):
        yield "lost store", name, "#"


def assembly(folder, command):
    if not programs.build(folder, f"{command} -S", "prog.s"):
        return []
    return (folder / "prog.s").read_text(programs.ENCODING).splitlines(keepends=True)


def holder(lines, number):
    """The function that holds a line of assembly, without a suffix such as .constprop.0."""
    return next((label[1] for line in reversed(lines[:number])
                 if (label := re.match(r"([A-Za-z_]\w*)[\w.]*:", line))), None)


def peepholes(random, optimised, plain):
    """Yields those that match once in the optimised code, and nowhere in the plain code."""
    code, plain_code = assembler.instructions(optimised), assembler.instructions(plain)
    spare_main = random.random() < 0.6  # where inlining puts most of the code
    for at in random.sample(range(len(code)), len(code)):
        number = code[at][0]
        function = holder(optimised, number) or ""
        if CSMITH_RUNTIME.match(function) or (spare_main and function == "main"):
            continue
        if not (ways := list(mistakes(optimised[number]))):
            continue
        kind, old, new = random.choice(ways)
        for length in (2, 3, 4):
            index = min(at, random.randrange(length))
            shapes = [shape for _, shape in code[at - index:at - index + length]]
            if (assembler.victims(code, shapes, index) == [number]
                    and not assembler.victims(plain_code, shapes, index)):
                yield kind, number, (shapes, index, old, new)
                break


def functions_at(folder, linker, lines, number):
    """The function that holds a line of assembly, then those inlined into it there."""
    marked = [*lines[:number], "spoilt_here:\n", *lines[number:]]
    programs.write(folder, {"marked.s": "".join(marked)})
    if not programs.build(folder, f"{linker} marked.s -lm", "marked"):
        return []
    symbols = subprocess.check_output(["nm", "marked"], cwd=folder, text=True)
    address = re.search(r"(\w+) t spoilt_here", symbols)[1]
    frames = subprocess.check_output(["llvm-addr2line-14", "-fie", "marked", address], cwd=folder,
                                     text=True).splitlines()[::2]
    return [holder(lines, number), *reversed(frames[:-1])]


def stand_in(peephole):
    text = Path(assembler.__file__).read_text().replace("PEEPHOLE = None",
                                                        f"PEEPHOLE = {peephole!r}", 1)
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return programs.CACHE / "toolchains" / digest / "as", text


def attempt(random, kind):
    host, compiler = HOSTS[kind](random), random.choice(COMPILERS)
    level = random.choice(("-O1", "-O2", "-O2", "-O2", "-O3", "-Os"))
    rest, linker = f"prog.c {host.flags}", f"{compiler.split()[0]} -fuse-ld=gold"
    with programs.scratch({"prog.c": host.text}) as folder:
        optimised = assembly(folder, f"{compiler} {level} -g {rest}")
        if len(assembler.instructions(optimised)) < 25:
            return None
        if not works(expected := outcome(folder, f"{linker} prog.s -lm")):
            return None
        plain = assembly(folder, f"{compiler} -O0 {rest}")
        for _, (mistake, number, peephole) in zip(range(TRIES),
                                                  peepholes(random, optimised, plain)):
            programs.write(folder, {"spoilt.s": "".join(assembler.spoil(optimised, peephole))})
            if outcome(folder, f"{linker} spoilt.s -lm") not in (None, expected):
                break
        else:
            return None

        path, text = stand_in(peephole)
        programs.install({folder / "as": text})
        debug, release = (f"{compiler} -B{{}}/ {each} {rest}" for each in ("-O0", level))
        if not (programs.fails(folder, outcome(folder, release.format(folder)), expected)
                and outcome(folder, debug.format(folder)) == expected and host.is_valid()
                and (functions := functions_at(folder, linker, optimised, number))):
            return None
    return programs.Case({"prog.c": host.text}, {
        **programs.command_lines(debug.format(path.parent), release.format(path.parent)),
        "input": "prog.c", "verdict": "compiler-bug", "lines": [], "function": functions[0],
        "inlined": functions[1:], "group": "stand-in", "kind": kind, "host": host.origin,
        "cause": f"The assembler spoils `{' '.join(optimised[number].split())}`: {mistake}.",
        "packages": [compiler.split()[0]]}, {path: text})
