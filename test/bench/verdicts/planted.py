"""Valid programs with one planted fault. faults.txt has the faults, and describes their form."""
import re
import string
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import hosts
import programs
from programs import outcome, works

COMPILERS = {
    "c": {"gcc": ("gcc-12", "gcc-12", "gcc-11"), "clang": ("clang-14", "clang-16", "clang-19")},
    "cpp": {"gcc": ("g++-12", "g++-11"), "clang": ("clang++-14", "clang++-16")},
}
HEADERS = {
    "stdio.h": "printf|scanf", "stdlib.h": "alloc|free|abort|exit",
    "string.h": r"\b(mem|str)[a-z]+\(", "limits.h": "_MAX|_MIN", "stdint.h": r"int\d+_t",
    "assert.h": "assert", "math.h": "isnan|NAN", "setjmp.h": "jmp_buf", "signal.h": "SIG",
    "pthread.h": "pthread_", "unistd.h": "usleep|ualarm", "new": r"\bnew\b",
}
MARK = " //!"


@dataclass
class Fault:
    kind: str
    verdict: str
    options: dict
    text: str


@cache
def faults():
    """The shapes of each kind of fault."""
    found = {}
    for section in Path(__file__).with_name("faults.txt").read_text().split("\n== ")[1:]:
        heading, _, text = section.partition("\n")
        kind, *settings = heading.split("; ")
        options = dict(setting.split(": ") for setting in settings)
        verdict = options.get("verdict", "undefined-behaviour")
        found.setdefault(kind, []).append(Fault(kind, verdict, options, text))
    return found


def vary(random, fault):
    """The fault's text with all choices made, and the name of its entry."""
    names = hosts.names(random)
    values = {"N": random.randint(4, 12), "K": random.randint(13, 90),
              "T": random.choice(("int", "long", "unsigned", "short")),
              "S": random.choice(("", "static ", "__attribute__((noinline)) ")),
              "APART": "__attribute__((noinline)) "}
    text = re.sub(r"<\?(.*?)\?>", lambda m: random.choice(m[1].split(" ?? ")), fault.text)
    if "$one" in text:
        text = "static volatile int $one = 1;\n" + text
    for name in re.findall(r"\$([a-z]+)", text):
        if name not in values:
            values[name] = next(names)
    text = re.sub(r"\$(S|APART) ", r"${\1}", text)
    return string.Template(text).substitute(values), values["run"]


def version(text, repaired):
    def choose(line):
        chosen = re.sub(r"`(.*?)`(.*?)`", r"\2" if repaired else r"\1", line)
        return chosen if chosen == line or line.endswith(MARK) else chosen + MARK
    return "\n".join(map(choose, text.split("\n")))


def with_headers(text, whole):
    return "".join(f"#include <{name}>\n" for name, use in HEADERS.items()
                   if re.search(use, text) and f"<{name}>" not in whole) + whole


def place(random, host):
    """Where a function's body starts, and a place at file scope before it."""
    bodies = [match.end() for match in re.finditer(r"\)\s*\n\{ *\n", host.text)]
    if not bodies:
        return None
    body = random.choice(bodies)
    ends = [match.end() for match in re.finditer(r"\n\}\n\n", host.text[:body])]
    return random.choice([0, *ends]), body


def weave(host, places, text, call, suffix):
    """The files of the program, and the lines that count as the place of the fault."""
    top, body = places
    own, _, other = text.partition("-- another file\n")
    whole = f"{host.text[:top]}{own}\n{host.text[top:body]}    {call}\n{host.text[body:]}"
    files = {f"prog.{suffix}": with_headers(own + call, whole)}
    if other:
        files[f"part.{suffix}"] = with_headers(other, other)
    lines = [f"{name}:{number}" for name, each in files.items()
             for number, line in enumerate(each.split("\n"), 1) if line.endswith(MARK)]
    return {name: each.replace(MARK, "") for name, each in files.items()}, lines


def attempt(random, kind):
    fault = random.choice(faults()[kind])
    suffix = fault.options.get("language", "c")
    family = fault.options.get("family") or random.choice(("gcc", "clang"))
    compiler = random.choice(COMPILERS[suffix][family])
    level = random.choice(fault.options.get("levels", "-O1 -O2 -O2 -O2 -O3 -Os").split())
    host = random.choice((hosts.from_steps, hosts.from_csmith, hosts.from_torture)
                         if suffix == "c" else (hosts.from_steps,))(random)
    if not (places := place(random, host)):
        return None
    text, entry = vary(random, fault)
    call = f'printf("{entry} %ld\\n", {entry}());'
    repaired, _ = weave(host, places, version(text, True), call, suffix)

    def command(compiler, level, side):
        words = (compiler, level, fault.options.get(side), *repaired, host.flags,
                 fault.options.get("both"))
        return " ".join(filter(None, words))
    other = COMPILERS[suffix].get(fault.options.get("debug family"), [compiler])[0]
    debug = command(other, random.choice(("-O0", "-O0 -g")), "debug")
    release = command(compiler, level, "release")

    with programs.scratch(repaired) as folder:
        if not works(expected := outcome(folder, release)):
            return None
        printed = re.findall(rf"{entry} (-?\d+)\n".encode(), expected.output)
        if not 1 <= len(printed) <= 20:
            return None
        if len(set(printed)) == 1 and random.random() < 0.4:
            call = (f"if ({entry}() != {int(printed[0])}L) "
                    + random.choice(("abort();", f"exit({random.randint(1, 9)});")))
            expected = programs.Outcome(0, re.sub(rf"{entry} -?\d+\n".encode(), b"",
                                                  expected.output))
        files, lines = weave(host, places, version(text, False), call, suffix)
        programs.write(folder, files)
        if not (outcome(folder, debug) == expected == programs.run(folder)
                and programs.fails(folder, outcome(folder, release), expected)
                and host.is_valid()):
            return None
    return programs.Case(files, {
        **programs.command_lines(debug, release), "input": "." if len(files) > 1 else min(files),
        "verdict": fault.verdict, "lines": lines, "group": "planted", "kind": kind,
        "host": host.origin, "cause": f"Planted in {entry}() or what it calls: {kind}.",
        "packages": sorted({each.replace("clang++", "clang") for each in (compiler, other)})})
