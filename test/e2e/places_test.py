"""`whittle release` on faults that no checker reports: the verdict, the line and the fix."""
import harness
import release_test
from release_test import CONFIGURATION, FP, UB, x86

# <stdio.h> would take a third of each compiler call.
PRINTS = """int printf(const char *, ...), puts(const char *);
%s
int main(int count, char **words)
{
%s
    return 0;
}
"""
CXX_PRINTS = 'extern "C" ' + PRINTS


class Places(release_test.Release):
    def diagnose(self, verdict, debug="gcc -O0", release="gcc -O2", files="p.c"):
        """The place has to be the line that is marked /* here */."""
        self.failing = f"{release} {files} -o r -lm && ./r"
        self.working = f"{debug} {files} -o d -lm && ./d"
        return self.expect(verdict, self.release(self.working, self.failing, "."))

    def expect(self, verdict, result):
        places = [self.marked(path.name) for path in self.folder.glob("*.[ch]*")]
        self.assertEqual(result["verdict"], verdict, result)
        self.assertIn(result["location"], [place for place in places if place], result)
        return " ".join(result["evidence"])

    def source(self, above, body):
        self.write("p.c", PRINTS % (above, body))

    def assert_fixed_by(self, added):
        self.command("patch", "-p1", "--binary", "-i", "whittle-out/fix.patch")
        self.assertIn(added, self.read("p.c"))
        self.assertEqual(self.shell(self.failing).stdout, self.shell(self.working).stdout)


@x86
class Assembly(Places):
    def test_memory_that_it_writes(self):
        self.source("static void set(int *to, int value)\n{\n"
                    '    __asm__("movl %1, (%0)" : : "r"(to), "r"(value)); /* here */\n}',
                    'int cell = 1; set(&cell, 8); printf("%d\\n", cell);')
        self.assertIn('lacks the clobber "memory"', self.diagnose(UB))
        self.assert_fixed_by(': "memory")')

    def test_output_that_it_writes_early(self):
        self.source("__attribute__((noinline)) int gap(int high, int low)\n{\n    int rest;\n"
                    '    high++, low *= 3;\n    __asm__("movl %[high], %[rest]; " /* here */\n'
                    '        "subl %[low], %[rest]; addl %[high], %[rest]"\n'
                    '        : [rest] "=r"(rest) : [high] "r"(high), [low] "r"(low));\n'
                    "    return rest;\n}", 'printf("%d\\n", gap(40 + count, count));')
        self.assertIn("`rest`", self.diagnose(UB))
        self.assert_fixed_by('"=&r"')

    def test_register_that_it_writes(self):
        self.source("__attribute__((noinline)) int scale(int value)\n{\n"
                    '    __asm__ volatile("movl $0, %%edi" : : : "cc"); /* here */\n'
                    "    return 3 * value;\n}", 'printf("%d\\n", scale(count + 4));')
        self.assertIn('"edi"', self.diagnose(UB))
        self.assert_fixed_by('"cc", "edi"')

    def test_input_that_it_changes(self):
        self.source("__attribute__((noinline)) int both(int value)\n{\n    int next;\n"
                    '    __asm__("incl %1\\n\\tmovl %1, %0" : "=r"(next) : "r"(value));'
                    " /* here */\n"
                    "    return 10 * next + value;\n}", 'printf("%d\\n", both(count));')
        self.assertIn("changes an input", self.diagnose(UB))
        self.assertFalse((self.folder / "whittle-out/fix.patch").exists())

    def test_correct_asm_handler_and_idle_warnings_do_not_shield_the_compiler(self):
        lines = self.lines("well-defined.c", compiler=self.faulty_gcc("-O2"))
        self.write("well-defined.c", self.read("well-defined.c") + """
#include <signal.h>
static volatile sig_atomic_t seen;
static void note(int number) { seen = number; }
static int forget(void) { seen = 0; }
int never_called(int i) { return i++ + i++; }
__attribute__((constructor)) static void start(void)
{
    int number = SIGUSR1 - 1;
    forget();
    __asm__("incl %0" : "+r"(number) : : "cc");
    signal(number, note);
    raise(number);
}
""")
        self.assertEqual(self.release(*lines)["verdict"], "compiler-bug")


class Order(Places):
    @x86
    def test_arguments(self):
        self.source("static int top;\nstatic int pop(void) { return 9 - top++; }\n"
                    "static int less(int a, int b) { return a - b; }",
                    'printf("%d\\n", less(count, 1) + less(3, count));\n'
                    'printf("%d\\n", less(pop(), pop())); /* here */')
        self.assertIn("less(pop(), pop())", self.diagnose(UB, debug="clang -O0"))

    def test_constructor_functions(self):
        self.write("a.c", "int base;\n__attribute__((constructor)) /* here */\n"
                   "static void first(void) { base = 5; }\n")
        self.source("extern int base; int derived;\n__attribute__((constructor)) /* here */\n"
                    "static void second(void) { derived = base + 1; }",
                    'printf("%d\\n", derived);')
        self.assertIn("priorities", self.expect(UB, self.release(
            "gcc a.c p.c -o d && ./d", "gcc -O2 p.c a.c -o r && ./r", ".")))

    @harness.needs("g++")
    def test_static_objects(self):
        self.write("a.cpp", 'extern "C" int atoi(const char *);\nint base = atoi("5");\n')
        self.write("p.cpp", CXX_PRINTS % ("extern int base;\nint derived = base + 1; /* here */",
                                          'printf("%d\\n", derived);'))
        self.assertIn("static local", self.expect(UB, self.release(
            "g++ a.cpp p.cpp -o d && ./d", "g++ -O2 p.cpp a.cpp -o r && ./r", ".")))


class Files(Places):
    @harness.needs("g++")
    def test_two_definitions(self):
        self.write("a.cpp", "struct Size { int get() { return 2; } }; /* here */\n"
                   "int small() { return Size().get(); }\n")
        self.write("p.cpp", CXX_PRINTS % (
            "struct Size { int get() { return 7; } }; /* here */\nint small();",
            'printf("%d %d\\n", small(), Size().get());'))
        self.assertIn("`Size` has another definition",
                      self.diagnose(UB, "g++ -O0", "g++ -O2", "a.cpp p.cpp"))

    @harness.needs("g++")
    def test_two_definitions_beside_a_static_one(self):
        self.write("a.cpp", "inline int get() { return 2; } /* here */\n"
                   "static int get(int n) { return n; }\nint small() { return get(get()); }\n")
        self.write("p.cpp", CXX_PRINTS % ("inline int get() { return 7; } /* here */\nint small();",
                                          'printf("%d %d\\n", small(), get());'))
        self.assertIn("`get` has another definition",
                      self.diagnose(UB, "g++ -O0", "g++ -O2", "a.cpp p.cpp"))

    def test_constant_in_one_file_only(self):
        self.write("a.c", "int level = 1;\nvoid raise_level(void) { level++; }\n")
        self.source("extern const int level; /* here */\nvoid raise_level(void);",
                    'int old = level; raise_level(); printf("%d\\n", level - old);')
        self.diagnose(UB, files="a.c p.c")
        self.assert_fixed_by("extern int level")

    def test_two_layouts(self):
        self.write("s.h", "#ifdef TRACE\n#define LOG 1\n#endif\n"
                   "struct s {\n#ifdef TRACE /* here */\n    int line;\n#endif\n    int n;\n};\n")
        self.write("a.c", '#include "s.h"\nint get(struct s *s) { return s->n; }\n')
        self.source('#include "s.h"\nint get(struct s *);',
                    'struct s s = { .n = 4 }; printf("%d\\n", get(&s));')
        line = "gcc -c %s a.c && gcc -DTRACE p.c a.o && ./a.out"
        self.assertIn("some files", self.expect(CONFIGURATION,
                                                self.release(line % "-DTRACE", line % "-O2", ".")))


class Addresses(Places):
    def test_comparison_of_a_freed_pointer(self):
        self.source("#include <stdlib.h>",
                    "int *old = malloc(4);\nfree(old);\nint *new = malloc(4);\n"
                    'printf("%d\\n", old == new); /* here */')
        self.assertIn("after", self.diagnose(UB, "clang -O0", "clang -O2"))

    @x86
    def test_no_blame_for_the_layout_of_the_stack(self):
        self.source("#include <stdint.h>", "int a = 1, b = 2;\n"
                    'puts((uintptr_t)(&a + 1) == (uintptr_t)&b ? "next" : "apart");')
        result = self.release("clang p.c && ./a.out", "gcc -O2 p.c && ./a.out")
        self.assertEqual(result["verdict"], "unknown")
        self.assertIn("is placed", result["evidence"][0])


class Lines(Places):
    def test_one_of_several_conditionals(self):
        self.source("#ifdef FAST\nint unused;\n#endif",
                    "#if FAST > 1 /* here */\ncount++;\n#endif\n#ifndef FAST\nwords++;\n#endif\n"
                    'printf("%d\\n", count);')
        self.diagnose(CONFIGURATION, release="gcc -O2 -DFAST=2")

    def test_option_that_changes_a_type(self):
        self.source("enum unused { NONE };\nenum colour { RED }; /* here */",
                    'printf("%zu\\n", sizeof(enum colour));')
        self.assertIn("size of this enum", self.diagnose(CONFIGURATION, "gcc -fshort-enums"))

    def test_where_the_difference_shows_if_nothing_else(self):
        self.source("", 'puts("wide");\nprintf("%zu\\n", sizeof L"a"); /* here */\nputs("end");')
        self.diagnose(CONFIGURATION, release="gcc -fshort-wchar")

    def test_statement_that_the_optimiser_must_not_see_into(self):
        self.source("", "int known = 1;\ncount += known;\n"
                    "count += __builtin_constant_p(known); /* here */\n"
                    'printf("%d\\n", count);')
        self.assertIn("may assume nothing", self.diagnose("unknown"))

    def test_function_whose_statements_a_macro_hides(self):
        self.source('#define SHOW { int k = 1; printf("%d", __builtin_constant_p(k)); }\n'
                    "void show(void) { SHOW } /* here */", "show();")
        self.assertIn("`show` is optimised", self.diagnose("unknown"))

    def test_warning_about_code_that_runs(self):
        self.source("static int pick(int n)\n{\n\tif (n > 9) return n++ + n++;\n"
                    "\treturn ++n + ++n; /* here */\n}", 'printf("%d\\n", pick(count));')
        self.assertIn("gets there", self.diagnose(UB, debug="clang -O0"))

    def test_comparison_with_itself(self):
        self.source("volatile double zero;",
                    "double third = 1.0 / (count + 3), odd = zero / zero;\n"
                    'if (odd != odd) /* here */\n    puts("NaN");\nprintf("%g\\n", third);')
        self.diagnose(FP, release="gcc -O2 -ffinite-math-only")

    def test_regrouped_difference(self):
        self.source("volatile double big = 1e17, small = 1;",
                    "double a = big, b = small, twice = 2 * b;\ndouble sum = a + b; /* here */\n"
                    'printf("%g %g\\n", twice, sum - a);')
        self.diagnose(FP, release="gcc -O2 -ffast-math")

    @harness.needs("g++")
    def test_sum_in_a_method(self):
        self.write("p.cpp", CXX_PRINTS % (
            "struct Series {\n    static float sum(const float (&terms)[999]) {\n"
            "        float total = 0;\n        for (float term : terms)\n"
            "            total = total + term; /* here */\n        return total;\n    }\n};",
            "float terms[999];\n"
            "for (int i = 0; i < 999; i++) terms[i] = (i * i % 97) * 1e5f + count;\n"
            'printf("%.0f\\n", Series::sum(terms));'))
        self.diagnose(FP, "g++ -O0", "g++ -O3 -ffast-math", "p.cpp")

    def test_fortified_call(self):
        self.source("#include <string.h>\nstruct { char name[4], rest[20]; } entry;",
                    'strncpy(entry.name, "abcdefgh", 8 + count); /* here */\nputs(entry.rest);')
        self.diagnose(UB, release="gcc -O2 -D_FORTIFY_SOURCE=2")


class Fixes(Places):
    def test_memcpy_for_a_cast(self):
        self.source("__attribute__((noinline)) int bits(float *f, int *same)\n{\n"
                    "    *same = 0;\n    *f = 1;\n    return *(int *)same; /* here */\n}",
                    'static float f; printf("%x\\n", bits(&f, (int *)&f));')
        result = self.release(*self.commands())
        self.assertEqual((result["verdict"], result["workarounds"][0]),
                         (UB, "-fno-strict-aliasing"))
        self.assert_fixed_by("memcpy")

    def commands(self):
        self.working, self.failing = "gcc p.c -o d && ./d", "gcc -O2 p.c -o r && ./r"
        return self.working, self.failing

    def test_const_in_a_file_with_crlf_and_no_last_newline(self):
        self.source("static void bump(const int *n) { ++*(int *)n; } /* here */",
                    'const int kept = 1, *to = &kept;\nconst int step = 2;\n'
                    'bump(&step); printf("%d %d\\n", step, *to);')
        (self.folder / "p.c").write_bytes(self.read("p.c").rstrip().replace("\n", "\r\n").encode())
        self.assertIn("declare `step`", self.diagnose(UB))
        self.assert_fixed_by("\nint step")

    def test_attribute(self):
        self.source("int calls;\nint ticket(void) __attribute__((noinline, pure)); /* here */\n"
                    "int ticket(void) { return ++calls; }",
                    'int first = ticket(), second = ticket(); printf("%d %d\\n", first, second);')
        self.diagnose(UB)
        self.assert_fixed_by("((noinline))")

    def test_restrict_members(self):
        self.source("struct pair { int *restrict to, *restrict from; };\n"
                    "__attribute__((noipa)) int mix(struct pair both)\n{\n    *both.to = 1;\n"
                    "    *both.from = 2; /* here */\n    return *both.to;\n}",
                    'printf("%d\\n", mix((struct pair){ &count, &count }));')
        self.assertIn("restrict pointer 'to'", self.diagnose(UB))
        self.assert_fixed_by("int * to")

    def test_volatile(self):
        self.fixture("release/signal-flag.c")
        (self.folder / "signal-flag.c").rename(self.folder / "p.c")
        result = self.release(*self.commands())
        self.assertEqual((result["verdict"], result["failure"]), (UB, "hang"))
        self.assert_fixed_by("volatile")


class Programs(Places):
    def test_library_that_python_loads(self):
        self.write("try.py", "import ctypes\nprint(ctypes.CDLL('./p.so').fits(2**31 - 1))\n")
        line = "gcc %s -shared -fPIC p.c -o p.so && python3 try.py"
        self.write("p.c", "int fits(int n) { int more = n + 100; /* here */\nreturn more > n; }\n")
        self.expect(UB, self.release(line % "-O0", line % "-O2", "."))

    def test_library_from_clang_finds_the_sanitizers_run_time(self):
        self.write("try.py", "import ctypes\nprint(ctypes.CDLL('./p.so').fits(2**31 - 1))\n")
        line = "clang %s -shared -fPIC p.c -o p.so && python3 -S try.py"
        self.write("p.c", "int fits(int n) { int more = n + 100; /* here */\nreturn more > n; }\n")
        result = self.release(line % "-O0", line % "-O2", ".")
        self.expect(UB, result)
        self.assertEqual(self.probe(result, "ASan and UBSan (clang)"), "found")

    def test_first_of_two_programs_prints_wrongly(self):
        self.source("__attribute__((noinline)) int fits(int n) { int more = n + 100; /* here */\n"
                    "return more > n; }", 'printf("%d\\n", fits(0x7ffffff0 + count));')
        self.write("q.c", "int main(void) { return 0; }\n")
        self.write("all.sh", "for t in p q; do gcc $1 $t.c -o $t && ./$t; done\n")
        self.expect(UB, self.release("sh all.sh -O0", "sh all.sh -O2", "."))
        self.reproduce()

    def test_program_behind_a_wrapper_script(self):
        self.source("", "#ifdef NDEBUG /* here */\nreturn 3;\n#endif")
        self.write("q.c", "int main(void) { return 0; }\n")
        self.write("all.sh", "mkdir .libs\nfor t in p q; do gcc $1 $t.c -o .libs/$t; done\n"
                   "printf '#!/bin/sh\\nexec .libs/p\\n' >p; chmod +x p\n")
        self.expect(CONFIGURATION,
                    self.release("sh all.sh && ./p", "sh all.sh -DNDEBUG && ./p", "."))
        self.assertIn("gcc -DNDEBUG p.c && ./a.out", self.read("whittle-out/report.md"))


if __name__ == "__main__":
    harness.main()
