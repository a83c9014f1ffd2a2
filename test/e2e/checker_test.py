"""whittle-checker, by itself and as a probe of `whittle release`."""
import json
import os
import re

import harness

CHECKER = os.path.join(os.path.dirname(harness.WHITTLE), "lib", "whittle-checker")

IN_C = {
    "overlap": "restrict pointer 'to' of scale() reaches memory that the call modifies, "
               "and so does 'from'",
    "in-callee": "restrict pointer 'count' of bump()",
    "global": "restrict pointer 'total' of add_sum()",
    "member": "restrict pointer 'cells' of blend() reaches memory that the call modifies, "
              "and so does 'spare'",
    "two-structs": "restrict pointer 'cells' of join()",
    "local": "restrict pointer 'to' of slide()",
    "two-globals": "restrict pointer 'front' of flip()",
    "pure-store": "'weeks' is declared pure, but changes memory",
    "pure-output": "'weeks' is declared pure, but does output",
    "const-read": "'look_up' is declared const, but reads memory",
    "const-member": "write to const object 'fixed'",
    "const-scanf": "write to const object 'limit'",
    "const-cast": "write to const object 'limit'",
    "literal": "write to a string literal",
    "punned-read": "type-punned read of 'halves' as int, where it holds short",
    "punned-write": "type-punned write to 'real' as int, which is then read as float",
    "punned-heap": "type-punned read of memory as int, where it holds float",
    "punned-struct": "read of 'range' as a member of one struct",
    "handler": "'rung' is written by a signal handler",
    "longjmp": "'stage' is read after it was changed between setjmp and longjmp",
    "counter": "never ends",
    "cycle": "never ends",
    "malloc": "'take' is declared malloc",
    "realloc": "dead pointer",
    "nonnull": "'name_of' is declared returns_nonnull",
    "assume": "an assumption is false",
    "noreturn": "'stop' is declared noreturn",
}
IN_CXX = {
    "unset": "member 'hits' that nothing has written since its constructor began",
    "destroyed": "member 'start' after its destructor ended",
    "const-object": "write to const object 'fixed'",
}

STRUCTS = """\
#include <stdlib.h>
struct size { int width; };
struct range { int low; };
%s
int main(void)
{
    void *block = malloc(sizeof(int));
    ((struct range *)block)->low = 0;
    return ((struct size *)block)->width;
}
"""
LIBRARY = """\
int calls;
int next(void)
{
    return ++calls;
}
"""
CALLER = """\
#include <stdio.h>
__attribute__((pure)) int next(void);
int main(void)
{
    int first = next(), second = next();
    printf("%d\\n", first + second);
}
"""


@harness.needs("gcc", "clang")
class Checker(harness.Case):
    def reports(self, *command):
        errors = self.command(*command, status=None).stderr
        return re.findall(r"^(.*): runtime error: (.*)", errors, re.MULTILINE)

    def check_cases(self, name, cases):
        self.fixture(f"checker/{name}")
        self.command(CHECKER, name, "-o", "program")
        self.assertEqual(self.command("./program").stderr, "")
        lines = self.read(name).splitlines()
        for case, words in cases.items():
            line = next(at + 1 for at, text in enumerate(lines) if f"/* {case} */" in text)
            found = self.reports("./program", case)
            self.assertEqual([place for place, _ in found], [f"{name}:{line}"], (case, found))
            self.assertIn(words, found[0][1])

    def test_c(self):
        self.check_cases("promises.c", IN_C)

    def test_cxx(self):
        self.check_cases("objects.cpp", IN_CXX)

    def test_standard_library_draws_no_report(self):
        self.fixture("checker/library.cpp")
        self.command(CHECKER, "-pthread", "library.cpp", "-o", "program")
        self.assertEqual(self.command("./program").output, "16\n")

    def test_structs_are_distinct_unless_a_union_joins_them(self):
        for more, places in ("", ["a.c:9"]), ("union both { struct size a; struct range b; };", []):
            self.write("a.c", STRUCTS % more)
            self.command(CHECKER, "a.c")
            self.assertEqual([place for place, _ in self.reports("./a.out")], places)

    def test_flag_withdraws_the_promise(self):
        self.fixture("checker/promises.c")
        self.command(CHECKER, "-fno-strict-aliasing", "promises.c", "-o", "program")
        self.assertEqual(self.reports("./program", "punned-read"), [])

    def test_objects_libraries_and_options_of_gcc(self):
        self.write("next.c", LIBRARY)
        self.write("main.txt", CALLER)
        self.command(CHECKER, "-c", "-fno-tree-pre", "-Wlogical-op", "-Werror", "next.c")
        self.command(CHECKER, "-shared", "next.o", "-o", "libnext.so")
        self.command(CHECKER, "-std=c23", "-x", "c", "main.txt", "-L.", "-lnext", "-Wl,-rpath,.")
        self.assertEqual([place for place, _ in self.reports("./a.out")], ["next.c:4"])
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_a_source_in_another_language_keeps_its_x(self):
        self.write("seven.txt", "#define NAME seven\n.data\n.globl NAME\nNAME: .long 7\n")
        self.write("a.c", "extern int seven;\nint main(void) { return seven; }\n")
        self.command(CHECKER, "-x", "assembler-with-cpp", "seven.txt", "-x", "none", "a.c")
        self.command("./a.out", status=7)

    def test_broken_source_fails(self):
        self.write("a.c", "int main(void) { return }\n")
        self.assertIn("a.c:1", self.command(CHECKER, "a.c", status=1).stderr)

    def test_verdict(self):
        self.hide_compilers("gcc", "clang")
        self.write("next.c", LIBRARY)
        self.write("main.c", CALLER)
        line = "gcc {0} -c next.c && gcc {0} main.c next.o -o p && ./p"
        self.whittle("release", "-j1", "--diagnose-only", "--debug", line.format("-O0"),
                     "--release", line.format("-O2"), "main.c", "next.c")
        result = json.loads(self.read("whittle-out/result.json"))
        self.assertEqual((result["verdict"], result["location"]),
                         ("undefined-behaviour", "main.c:2"))
        for text in self.tree("whittle-out").values():
            self.assertNotIn(CHECKER.encode(), text)


if __name__ == "__main__":
    harness.main()
