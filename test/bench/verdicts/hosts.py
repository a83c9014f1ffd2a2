"""Valid programs, for a stand-in compiler to get wrong or for a fault to be planted in."""
import re
import subprocess
from dataclasses import dataclass

import programs
import torture

# Without these, Csmith takes misaligned pointers and reads a union's other members.
CSMITH = ("--no-packed-struct --no-unions --no-argc --concise --max-block-depth 3 "
          "--max-expr-complexity 5 --max-array-dim 2 --max-array-len-per-dim 5")
WORDS = """
    acre alder amber anchor apron arch axle badge barge basin beacon bench birch bolt bramble brook
    cable cairn canal cargo cedar chalk cider clover comet coral crate dock dune ember fern ferry
    flint forge gable grain grove harbour hazel hinge ingot jetty kettle kiln ladle lantern ledger
    loom maple marsh meadow mill moss nickel oar orchard pebble pier plank quarry quill reed ridge
    rivet saddle shale silo slate spool spruce tally thatch timber valve wharf wicket willow yarn
""".split()

# Each is C and C++, and works on `unsigned x`.
STEPS = (
    "for (unsigned i = 0; i < {a}; i++)\n        x = x * {b}u + i;",
    "x ^= x >> {a};\n    x += {b}u;",
    "unsigned t[{a}];\n    for (int i = 0; i < {a}; i++)\n        t[i] = x + {b}u * i;\n"
    "    x += t[x % {a}];",
    "while (x > {b}u)\n        x = x / {a} + (x & 1);",
    "switch (x % 3) {{\n    case 0: x += {a}; break;\n    case 1: x *= {b}; break;\n"
    "    default: x = ~x;\n    }}",
    'char text[24];\n    snprintf(text, sizeof text, "%u-{b}", x);\n    x += strlen(text);',
    "union {{ unsigned whole; unsigned char part[4]; }} u;\n    u.whole = x;\n"
    "    x += u.part[{a} % 4];",
    '__asm__("addl ${b}, %0" : "+r"(x) : : "cc");',
    "unsigned *p = (unsigned *)calloc({a}, sizeof *p);\n    p[x % {a}] = {b};\n    x += p[1];\n"
    "    free(p);",
)


@dataclass
class Host:
    origin: str
    text: str
    flags: str = ""
    torture_test: str = ""

    def is_valid(self):
        return not self.torture_test or torture.is_valid(self.torture_test)


def names(random):
    """Yields identifiers, all different, that say nothing of what they name."""
    pairs = [f"{first}_{second}" for first in WORDS for second in WORDS if first != second]
    yield from random.sample(pairs, 100)


def from_torture(random):
    name = random.choice(list(torture.tests()))
    return Host(name, torture.tests()[name], "-w -lm", name)


def from_csmith(random):
    while True:
        options = f"--seed {random.randrange(2**31)} --max-funcs {random.randint(2, 5)} {CSMITH}"
        with programs.scratch({}) as folder:
            text = subprocess.run(["csmith", *options.split()], cwd=folder, check=True,
                                  capture_output=True, text=True).stdout
        if 3000 < len(text) < 20000:
            text = re.sub(r"(?s)/\*.*?\*/", "", text).lstrip()
            if random.random() < 0.5:
                text = re.sub(r"(?m)^static (?=.* func_\d+\()", "", text)
            return Host(f"csmith {options}", text, "-w -I/usr/include/csmith")


def from_steps(random):
    functions = [f"{word}_step" for word in random.sample(WORDS, random.randint(2, 6))]
    text = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\n"
    for name in functions:
        step = random.choice(STEPS).format(a=random.randint(3, 15), b=random.randint(17, 999))
        text += (f"{random.choice(['', 'static '])}unsigned {name}(unsigned x)\n"
                 f"{{\n    {step}\n    return x;\n}}\n\n")
    calls = "".join(f"    x = {name}(x);\n" for name in functions)
    return Host("steps", f"{text}int main(void)\n{{\n    unsigned x = {random.randrange(9999)};\n"
                         f'{calls}    printf("%u\\n", x);\n    return 0;\n}}\n')
