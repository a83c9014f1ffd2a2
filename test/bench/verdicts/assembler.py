#!/usr/bin/python3 -IS
"""An assembler with one wrong peephole, which gives gcc or clang a wrong-code bug through -B.

Wherever a certain run of instructions occurs, whatever its registers and symbols, one of them is
spoilt. So the bug depends on the code alone, and comes and goes with flags and edits as a real
one does. A case gets a copy of this file with its own PEEPHOLE.
"""
import os
import re
import sys

PEEPHOLE = None  # (shapes of the run, index of the victim in it, text to replace, replacement)


def instructions(lines):
    """(line number, shape) of each."""
    return [(number, shape(line)) for number, line in enumerate(lines)
            if re.match(r"\t[a-z]", line)]


def shape(line):
    name, _, operands = " ".join(line.partition("#")[0].split()).partition(" ")
    operands = re.sub(r"%\w+", "%", operands)
    operands = re.sub(r"[A-Za-z_.][\w.@]*", "S", operands)
    return name + " " + re.sub(r"-?\d+(?=\()", "N", operands)


def victims(code, shapes, index):
    return [code[at + index][0] for at in range(len(code) - len(shapes) + 1)
            if code[at][1] == shapes[0]
            and [each for _, each in code[at:at + len(shapes)]] == shapes]


def spoil(lines, peephole):
    shapes, index, old, new = peephole
    lines = list(lines)
    for number in victims(instructions(lines), shapes, index):
        lines[number] = lines[number].replace(old, new, 1)
    return lines


def main():
    words = sys.argv[1:]
    source = next((word for word in words if word.endswith(".s")), None)
    if source or "-o" in words:
        with open(source or 0, encoding="latin-1", closefd=bool(source)) as file:
            text = "".join(spoil(file.readlines(), PEEPHOLE))
        spoilt = os.memfd_create("spoilt")
        os.write(spoilt, text.encode("latin-1"))
        os.lseek(spoilt, 0, os.SEEK_SET)
        os.dup2(spoilt, 0)
    os.execv("/usr/bin/as", ["as", *(word for word in words if word != source)])


if __name__ == "__main__":
    main()
