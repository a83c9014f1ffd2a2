"""What the engine promises of a result, with real compilers as the test."""
import os
import re

import harness

STRICT = "-Werror=implicit-int -Werror=implicit-function-declaration -Werror=int-conversion"
DIVIDES = "gcc -fsyntax-only {} 2>&1 | grep -q 'division by zero'"


class Reduction(harness.Case):
    compilers = "gcc", "clang"

    def reduce(self, source, test=DIVIDES.format("a.c"), *options, name="a.c"):
        self.write(name, source)
        self.whittle("-j", "1", "--tidy", *options, "-c", test, name)
        self.command("bash", "-c", test)
        return self.read(name)

    def assert_small(self, text, tokens):
        self.assertLessEqual(len(re.findall(r"\w+|<%|%>|\S", text)), tokens, text)


class Validity(Reduction):
    CALLS = "typedef long word; word get(word); word half(word n) { return get(n) / 0; }\n"

    def test_valid_input_stays_valid(self):
        self.assert_small(self.reduce(self.CALLS), 10)
        self.shell(f"gcc -fsyntax-only {STRICT} a.c && clang -fsyntax-only {STRICT} a.c")

    def test_allow_invalid_lifts_that(self):
        self.assert_small(self.reduce(self.CALLS, DIVIDES.format("a.c"), "--allow-invalid"), 9)
        self.shell(f"! gcc -fsyntax-only {STRICT} a.c")

    def test_invalid_input(self):
        result = self.reduce("struct s { int a; }; int g(unknown u) { return u.b + missing; }\n"
                             "int f(struct s *p) { p->a++; p->nothing = 1; return p->a; }\n",
                             "gcc -fsyntax-only a.c 2>&1 | grep -q 'has no member'")
        self.assert_small(result, 16)

    def test_nested_functions(self):
        result = self.reduce("int g(int (*)(int)); int spare;\n"
                             "int f(int a) { int b = a * 2; int inner(int c) { spare++; "
                             "return c + b; } return g(inner); }\n",
                             "gcc -S -Wtrampolines a.c 2>&1 | grep -q 'trampoline generated'")
        self.assert_small(result, 27)
        self.shell(f"gcc -fsyntax-only {STRICT} a.c")

    def test_glibc_as_gcc_preprocesses_it(self):
        self.write("b.c", "#define _GNU_SOURCE\n#include <math.h>\n#include <stdio.h>\n"
                   "#include <stdlib.h>\nint f(FILE *in) { return abs(getc(in)) / 0; }\n")
        source = self.shell("gcc -O2 -E b.c").stdout
        self.assert_small(self.reduce(source, DIVIDES.format("a.i"), name="a.i"), 10)
        self.shell(f"gcc -fsyntax-only {STRICT} a.i")

    def test_input_that_crashes_libclang(self):
        result = self.reduce("typedef int t; t g(t a) { return a; }\nt f(t a) {\n"
                             "#pragma clang __debug parser_crash\nreturn g(a) / 0; }\n",
                             DIVIDES.format("a.c") + " && grep -q 'clang __debug parser_crash' a.c")
        self.assert_small(result, 15)
        self.shell(f"gcc -fsyntax-only {STRICT} a.c")


class ValidToday(Reduction):
    RUNS = "gcc {} -w a.c -o t; ./t | grep -qx {}"

    def test_calls_keep_their_prototypes(self):
        result = self.reduce("void note(const char *, long, int);\n"
                             'void f(void) { int now; note("a", 12, now); }\n',
                             "gcc -Wuninitialized -O1 -c a.c 2>&1 | grep -q 'is used uninit' && "
                             "grep -q note a.c")
        self.assertIn("void note(int);", result)

    def test_a_variadic_function_stays_one(self):
        result = self.reduce('int dprintf(int, const char *, ...);\n'
                             'int main(void) { dprintf(1, "%d\\n", 2); return 0; }\n',
                             self.RUNS.format("", 2) + " && grep -q ' dprintf' a.c")
        self.assertIn("...);", result)

    def test_main_keeps_a_standard_form(self):
        result = self.reduce("int main(int n, char **v) { return n / 0; }\n",
                             DIVIDES.format("a.c") + " && grep -q 'main(int' a.c")
        self.assertRegex(result, r"int main\(int \w+, char \*\*\w+\)")

    def test_nothing_is_initialised_from_itself(self):
        result = self.reduce("int b; void f(void) { int a = b; }\n",
                             "tr -d '\\n' <a.c | grep -q '{ *int [ab] = [ab];'")
        self.assertNotRegex(result, r"(\w) = \1")

    def test_the_guards_hold_for_what_libclang_cannot_parse(self):
        self.reduce("int printf(const char *, ...);\nint main(void) {\n"
                    'int in(int n) { printf("2\\n"); return n; }\nreturn in(0); }\n',
                    self.RUNS.format("", 2) + " && nm t | grep -q ' t [a-z]*[.]0' && "
                    "test $(grep -c 'int .*) {' a.c) = 2")
        self.shell("gcc -Werror=return-type -S a.c")

    @harness.needs("clang-22")
    def test_c23_is_folded_and_guarded(self):
        self.hide_compilers("gcc", "clang", "clang-22")
        result = self.reduce("constexpr int n = 4; static_assert(n); bool on = true;\n"
                             "void f(void) { auto p = &on; p = nullptr; }\n"
                             "char a[n + alignof(typeof((bool)2))];\n",
                             "clang-22 -std=c23 -S -o - a.c | grep -Eq '[.]size\\s+\\w+, 5$'")
        self.assertEqual(result, "char a[5];\n")

    def test_an_installed_compiler_that_took_the_input_takes_the_result(self):
        self.script(self.outside / "gcc-99", "grep -q ballast a.c")
        self.env["PATH"] += f":{self.outside}"
        result = self.reduce("int ballast, spare; long f(long n) { return n / 0; }\n")
        self.assertIn("ballast", result)
        self.assert_small(result, 12)


class Flags(Reduction):
    """Only the right flags give the value that the test wants, so only they get it folded."""

    SOURCE = "char a[VALUE + sizeof(long)];\n"

    def size_is(self, size, compiler):
        return f"{compiler} -fno-common -S -o - a.c | grep -Eq '[.]size\\s+\\w+, {size}$'"

    def test_defines_and_include_folders_are_learnt(self):
        self.write("inc/value.h", "enum { VALUE = BASE + 9 };\n")
        result = self.reduce("#include <value.h>\nchar a[VALUE];\n",
                             self.size_is(109, "gcc -I inc -DBASE=100"), "--extra", "inc")
        self.assertEqual(result, "char a[109];\n")

    def test_the_standard_is_learnt(self):
        result = self.reduce("char a[__STDC_VERSION__ % 1000];\n",
                             self.size_is(901, "gcc -std=c99"))
        self.assertEqual(result, "char a[901];\n")

    def test_a_compiler_is_asked_for_its_standard_and_target(self):
        self.script(self.outside / "gcc", 'exec clang -std=c99 -target i386-linux "$@"')
        result = self.reduce("char a[__STDC_VERSION__ % 1000 + sizeof(long)];\n",
                             self.size_is(905, self.outside / "gcc"))
        self.assertEqual(result, "char a[905];\n")

    def test_other_spellings_are_learnt(self):
        result = self.reduce("char a[__STDC_VERSION__ % 1000 + sizeof(long) + (char)200];\n",
                             "clang -cc1 -triple i386-linux --std=c99 -fno-signed-char -S -o - a.c"
                             " | grep -Eq '[.]size\\s+\\w+, 1105$'")
        self.assertEqual(result, "char a[1105];\n")

    def test_the_target_is_learnt(self):
        result = self.reduce(self.SOURCE, self.size_is(104, "clang -target i386-linux -DVALUE=100"))
        self.assertEqual(result, "char a[104];\n")

    @harness.needs("aarch64-linux-gnu-gcc")
    def test_a_cross_compiler_is_asked_for_its_target(self):
        result = self.reduce("char a[(char)200];\n", self.size_is(200, "aarch64-linux-gnu-gcc"))
        self.assertEqual(result, "char a[200];\n")

    def test_parse_flags_stand_in_for_what_cannot_be_watched(self):
        result = self.reduce(self.SOURCE, "grep -Eq 'VALUE [+] sizeof[(]long[)]|104' a.c",
                             "--parse-flags", "--target=i386-linux -DVALUE=100")
        self.assertIn("104", result)


class Names(Reduction):
    SECRET = """\
# 1 "/home/secret/product.c"
/* secret comment */
#define SECRET_SCALE 3
enum secret_kind { SECRET_ONE, SECRET_TWO };
typedef struct secret_tag { enum secret_kind secret_field; } secret_type;
int secret_function(secret_type *secret_parameter) {
    const char *secret_local = "secret text"; // secret remark
secret_label:
    if (secret_parameter->secret_field == SECRET_TWO)
        goto secret_label;
    return *secret_local * SECRET_SCALE;
}
"""
    SHAPE = "for w in enum struct goto '[\"]' '->\\|[.]'; do grep -q -- $w a.c || exit 1; done"

    def test_nothing_of_the_original_survives(self):
        self.assertNotRegex(self.reduce(self.SECRET, self.SHAPE).lower(), "secret|home")
        self.shell(f"gcc -fsyntax-only {STRICT} a.c")

    def test_a_name_that_the_failure_needs_is_the_only_one_left(self):
        result = self.reduce(self.SECRET, self.SHAPE + "; grep -q 'goto secret_label' a.c")
        self.assertEqual(set(re.findall(r"(?i)secret\w*", result)), {"secret_label"})

    def test_keep_names(self):
        result = self.reduce(self.SECRET, self.SHAPE, "--keep-names")
        self.assertIn("secret_function", result)
        self.assertIn("secret_label", result)

    def test_a_kept_region_stays_with_what_it_needs(self):
        result = self.reduce("typedef long needed; int spare;\n"
                             "needed helper(needed n) { return n; }\n"
                             "/* whittle:keep */\nint kept(void) { return helper(40 + 2); }\n"
                             "/* whittle:end */\nint f(int a) { return a / 0 + spare; }\n")
        self.assertIn("intkept(void){returnhelper(40+2);}", "".join(result.split()))
        self.assertNotRegex(result, "spare|needed")
        self.shell(f"gcc -fsyntax-only {STRICT} a.c")


class Projects(Reduction):
    def test_indented_conditionals_of_a_large_file_are_resolved_at_once(self):
        source = "".join(f"#  if {n} % 3\nint a{n};\n#  else\nint b{n};\n#  endif\n"
                         for n in range(1200))
        listed = self.whittle("--list-passes").stdout.splitlines()
        others = {line.split()[0] for line in listed} - {"conditionals"}
        self.write("a.c", source)
        meaning = "gcc -E -P a.c | tr -d ' \\n' | cksum"
        test = f"{meaning} | grep -qx '{self.shell(meaning).stdout.strip()}'"
        result = self.reduce(source, test, "--max-tests", "6", "--remove-pass", ",".join(others))
        self.assertEqual(result.count("#"), 0)

    def test_macros_and_local_headers_become_one_file(self):
        self.write("p/a.c", '#include "b.h"\n#include <stdint.h>\n#define X(n, d) '
                   "uint8_t GLUE(get_, n)(uint8_t v) { return DIVIDE(v, d); }\nLIST\n")
        self.write("p/b.h", '#ifndef B_H\n#define B_H\n#include "sub/c.h"\n'
                   "#define LIST X(one, 1) X(zero, 0) X(two, 2)\n#endif\n")
        self.write("p/sub/c.h", "#pragma once\n#define GLUE(a, b) a##b\n#if defined(FAST)\n"
                   "#define DIVIDE(a, b) 0\n#else\n#define DIVIDE(a, b) ((a) / (b))\n#endif\n")
        self.whittle("-j", "1", "--tidy", "-c", DIVIDES.format("p/a.c"), "p")
        self.assertEqual(list(self.tree("p")), ["a.c"])
        self.assertNotIn("#", self.read("p/a.c"))
        self.assert_small(self.read("p/a.c"), 10)

    @harness.needs("make")
    def test_a_folder_with_a_makefile(self):
        self.write("p/Makefile", "CFLAGS = -Wall -O0 -DANSWER=42\n"
                   "OBJECTS = main.o x/util.o y/util.o\n"
                   "program: $(OBJECTS)\n\t$(CC) -o $@ $(OBJECTS)\nclean:\n\trm -f *.o\n")
        self.write("p/util.h", "int answer(void);\nint spare(int);\n")
        self.write("p/main.c", '#include "util.h"\nint main(void) { return spare(answer()); }\n')
        self.write("p/x/util.c", '#include "../util.h"\nint answer(void) { return ANSWER; }\n')
        self.write("p/y/util.c", '#include "../util.h"\nint spare(int n) { return n; }\n')
        self.write("p/needed.bin", b"\0\1 two words\n\0")
        self.write("p/spare.bin", b"\0\2")
        test = "cd p && test -s needed.bin && make -s && { ./program; test $? = 42; }"
        self.whittle("-j", "1", "--tidy", "-c", test, "p")

        left = self.tree("p")
        self.assertEqual(left.pop("needed.bin"), b"\0\1 two words\n\0")
        self.assertNotRegex(left.pop("Makefile").decode(), "clean|Wall|util")
        self.assertEqual([os.path.splitext(name)[1] for name in left], [".c"])
        self.assert_small(left.popitem()[1].decode(), 9)
        self.shell(test)


class OddInput(Reduction):
    GREP = "grep -aq '/ *0' a.c"

    def test_dialects_and_encodings_reach_the_plain_result(self):
        sources = {
            "continuation lines": b"#define D(a) \\\r\n  (a / \\\r\n  0)\r\nint f(int a) {\r\n"
                                  b"  ret\\\r\nurn D(a);\r\n}\r\n",
            "BOM, Latin-1, NUL": b"\xef\xbb\xbf/* \xe9 */ char *s = \"\xe9\";\0\n"
                                 b"int f(int a) { return a / 0 + *s; }",
            "digraphs": "%:define N 2\nint t<:N:> = <% 1 %>;\n"
                        "int f(int a) <% return t<:a:> / 0; %>",
            "K&R": "int f(a, b, c) int a; char *b, c; { return a / 0 + b[c]; }\n"
                   "int g() { return f(1, \"\", 2); }\n",
            "GNU": "int f(int a) { __label__ l; static void *p = &&l;\n"
                   "typeof(a) b = ({ a ?: 2; });\n"
                   "switch (b) { case 1 ... 3: goto *p; } l: return __extension__ b / 0; }\n",
            "C23": "[[gnu::noinline]] int f([[maybe_unused]] int a, int) { int b[2] = {};\n"
                   "[[gnu::unused]] int c = 1'000; return b[a] / 0; }\n",
        }
        for name, source in sources.items():
            with self.subTest(name):
                flags = "-std=gnu2x a.c" if name == "C23" else "a.c"
                self.assert_small(self.reduce(source, DIVIDES.format(flags)), 10)
                self.shell(f"gcc -fsyntax-only {STRICT} {flags}")

    def test_what_is_never_closed(self):
        for damage in ["/* open", '"open', "'", "(", "{ [", ") }", "\\"]:
            with self.subTest(damage):
                source = f"int g; void f(int a) {{ g++; {damage}\n g = a / 0; }}\nint h; {damage}"
                self.assert_small(self.reduce(source, self.GREP), 16)

    def test_deep_and_long(self):
        count = 5000
        sources = {
            "parentheses": "int f(int a) { return " + "(" * count + "a / 0" + ")" * count + "; }",
            "blocks": "void f(int a)" + "{" * count + "a / 0;" + "}" * count,
            "terms": "int f(int a) { return " + "a+" * count + "a/0" + "+a" * count + "; }",
        }
        for name, source in sources.items():
            with self.subTest(name):
                self.assert_small(self.reduce(source, self.GREP, "--max-tests", "300"), 10)


if __name__ == "__main__":
    harness.main()
