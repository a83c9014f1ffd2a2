"""The benchmark's cases: an input and a test script in C-Reduce's convention.

Each is written for this project or generated from Debian 12's packages, and the failures are
those of Debian 12's compilers.
"""
import json
import random
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
PROLOGUE = '#!/bin/sh\nulimit -c 0\nexport LC_ALL=C TMPDIR="$PWD" LLVM_DISABLE_SYMBOLIZATION=1\n'
CLANG = "timeout 30 clang-14 -fno-crash-diagnostics -w -S -o /dev/null"
STRICT = "-Werror=implicit-int -Werror=implicit-function-declaration -Werror=int-conversion"


@dataclass
class Case:
    name: str
    input: Path  # a file or a folder
    test: Path


def write(folder, name, file, source, test):
    folder = folder / name
    folder.mkdir(parents=True)
    (folder / file).write_bytes(source)
    (folder / "test.sh").write_text(PROLOGUE + test + "\n")
    (folder / "test.sh").chmod(0o755)
    return Case(name, folder / file, folder / "test.sh")


def preprocessed(source):
    """By clang, less the typedefs of what gcc has as keywords, so that both accept it."""
    text = subprocess.run(["clang-14", "-E", "-w", "-I/usr/include/csmith", "-xc", "-"],
                          input=source, stdout=subprocess.PIPE, check=True).stdout
    return re.sub(rb"typedef [a-z ]+ _Float\d+x?;", b"", text)


def csmith(folder, seed, options=""):
    return subprocess.run(["csmith", "--seed", str(seed), *options.split()], cwd=folder,
                          stdout=subprocess.PIPE, check=True).stdout


def prints(command, pattern):
    return f"{command} 2>&1 | grep -Eq {shlex.quote(pattern)}"


def pcc(folder):
    source = csmith(folder, 201, "--builtins --enable-builtin-kinds generic --inline-function "
                                 "--no-packed-struct")
    return write(folder, "pcc", "input.c", preprocessed(source),
                 f"gcc-12 -msse4.2 -fsyntax-only {STRICT} input.c 2>/dev/null || exit 1\n"
                 "cp input.c input.i\n"
                 + prints("timeout 30 pcc -w -S -o out.s input.i", "Cannot generate code.* op =$"))


def avr(folder):
    source = preprocessed(csmith(folder, 104, "--no-bitfields --float"))
    return write(folder, "avr", "input.c", source,
                 prints(f"{CLANG} --target=avr -O0 input.c", "Running pass 'AVR pseudo instr"))


def scheduler(folder):
    source = "".join(f"#define STB_{name.upper()}_IMPLEMENTATION\n#include <stb/stb_{name}.h>\n"
                     for name in ("rect_pack", "truetype", "image_resize"))
    return write(folder, "scheduler", "input.c", preprocessed(source.encode()),
                 prints("timeout 30 gcc-12 -w -O1 -fschedule-insns2 -fselective-scheduling2 "
                        "-fsel-sched-pipelining -fvar-tracking-assignments -S -o /dev/null input.c",
                        "in create_block_for_bookkeeping"))


def swizzle(folder):
    return write(folder, "swizzle", "input.cl", (FIXTURES / "kernel/particles.cl").read_bytes(),
                 prints(f"{CLANG} -cl-std=CL1.2 -target r600 -mcpu=cypress -O2 input.cl",
                        "Cannot select: .*v4f32 = insert_subvector"))


def subscript(folder):
    return write(folder, "subscript", "input.cl", (FIXTURES / "kernel/tracer.cl").read_bytes(),
                 prints(f"{CLANG} -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=tahiti -nogpulib "
                        "-cl-opt-disable input.cl", "Cannot select: .*f32 = extract_vector_elt"))


def rotate(folder):
    """Wrong code: gcc 12 takes these shifts for a rotation, although the count is above 8."""
    trigger = (b"volatile unsigned turn = 11;\n"
               b"static uint8_t spin(uint8_t byte, unsigned count)\n"
               b"{ unsigned wide = byte; return wide << count | wide >> (-count & 7); }\n")
    source = csmith(folder, 7, "--max-funcs 3 --no-argc")
    source = source.replace(b"int main", trigger + b"int main").replace(
        b"platform_main_end(", b"platform_main_end(spin(crc32_context | 1, turn) + ")
    return write(folder, "rotate", "input.c", preprocessed(source),
                 f"gcc-12 -O0 {STRICT} -Werror=uninitialized -Werror=return-type -o debug input.c "
                 "-fsanitize=undefined -fsanitize-undefined-trap-on-error 2>/dev/null &&\n"
                 "timeout 5 ./debug >expected && gcc-12 -O2 -w -o release input.c &&\n"
                 "timeout 5 ./release >actual && ! cmp -s expected actual &&\n"
                 "gcc-12 -O2 -fno-tree-forwprop -w -o cured input.c &&\n"
                 "timeout 5 ./cured | cmp -s expected -")


def checksum(folder, seed):
    """Much has to stay: the program must print what it printed, clean under the sanitizers."""
    source = preprocessed(csmith(folder, seed, "--max-funcs 3 --no-argc"))
    build = (f"gcc-12 -O0 {STRICT} -Werror=uninitialized -Werror=return-type -o program "
             "-fsanitize=address,undefined -fno-sanitize-recover=all")
    (folder / "checksum.c").write_bytes(source)
    expected = subprocess.run(f"{build} checksum.c && ./program", shell=True, cwd=folder, text=True,
                              capture_output=True, check=True).stdout.strip()
    return write(folder, f"checksum-{seed}", "input.c", source,
                 f"{build} input.c 2>/dev/null &&\n"
                 f'output=$(timeout 5 ./program) && [ "$output" = "{expected}" ]')


def scattered(folder, needed=500):
    """One statement in ten is needed, and only the test knows which."""
    numbers = range(10000, 10000 + 10 * needed)
    body = "".join(f"    use({number});\n" for number in numbers)
    wanted = "\n".join(f"use({number});" for number in random.Random(1).sample(numbers, needed))
    return write(folder, "scattered", "input.c",
                 f"void use(int);\nvoid f(void)\n{{\n{body}}}\n".encode(),
                 "gcc-12 -fsyntax-only input.c 2>/dev/null &&\n"
                 f"grep -Fo '{wanted}' input.c | sort -u | wc -l | grep -qx {needed}")


RECIPES = {recipe.__name__: recipe
           for recipe in (pcc, avr, scheduler, swizzle, subscript, rotate, scattered)}
RECIPES |= {f"checksum-{seed}": partial(checksum, seed=seed) for seed in (7, 13)}

BACK_ENDS = ["-O1 -mllvm -global-isel", "--target=bpf -O1", "--target=avr -O1",
             "--target=riscv64 -O0 -mllvm -global-isel", "--target=r600 -O1",
             "--target=mips -O1 -mllvm -global-isel", "--target=msp430 -O2",
             "--target=powerpc64 -O0 -mllvm -global-isel"]


def fresh(folder, count, seed):
    """The first Csmith programs from `seed` on that stop each of clang's back ends in turn."""
    cases = []
    for number in range(seed, seed + 40 * count):
        flags = BACK_ENDS[number % len(BACK_ENDS)]
        source = preprocessed(csmith(folder, number, "--float" if number % 3 == 0 else ""))
        said = subprocess.run(f"{CLANG} {flags} -xc -", shell=True, input=source,
                              capture_output=True, env={"LLVM_DISABLE_SYMBOLIZATION": "1",
                                                        "PATH": "/usr/bin:/bin"}).stderr
        said = said.decode(errors="replace")
        message = re.search(r"error in backend: [A-Za-z ]+", said)
        opcode = re.search(r"error in backend: .*?\b(G_\w+|(?<=i\d\d = )\w+)", said)
        if message:
            pattern = message[0] + (f".*{opcode[1]}" if opcode else "")
            cases.append(write(folder, f"fresh-{number}", "input.c", source,
                               prints(f"{CLANG} {flags} input.c", pattern)))
        if len(cases) == count:
            break
    return cases


def from_folder(folder):
    """Each subfolder with a test.sh and a case.json whose "input" names the file or folder."""
    return [Case(each.parent.name, each.parent / json.loads(each.read_text())["input"],
                 each.parent / "test.sh") for each in sorted(folder.resolve().glob("*/case.json"))]


def copy_input(case, folder):
    target = folder / case.input.name
    (shutil.copytree if case.input.is_dir() else shutil.copy)(case.input, target)
    subprocess.run(["chmod", "-R", "u+w", target], check=True)
    return target
