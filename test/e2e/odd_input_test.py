"""Input that is odd, broken or large still reduces to what the test needs."""
import os
import unittest

import harness

FILLER = b"int spare(int n) { return n * 2; }\n"
FOUND = "grep -aq needle a.c"


class Odd(harness.Case):
    compilers = "gcc",

    def reduce(self, content, line=FOUND, most=60):
        self.write("a.c", content)
        self.whittle("-j", "1", "--tidy", "--max-tests", "300", "-c", line, "a.c")
        self.shell(line)
        result = (self.folder / "a.c").read_bytes()
        self.assertLess(len(result), most, result[:200])

    def test_bytes_and_syntax(self):
        for name, content in {
            "continued lines": b"#define A \\\r\n 1 + \\\r\n 2\r\nint needle = A;\r\n",
            "NUL and Latin-1": b'char *s = "caf\xe9\0"; \0 int needle; /* \xff\0 */',
            "digraphs": b"%:define N 2\nint needle<:N:> = <% 1, 2 %>;\n",
            "K&R": b"f(a, needle) int a; char *needle; { return a + *needle; }\n",
            "GNU": b"int f(int n) { int g() { return n ?: 1; } void *needle = &&l;\n"
                   b"l: switch (n) { case 1 ... 3: return ({ g(); }); } }\n",
            "C23": b"[[nodiscard]] constexpr auto needle = 1'000uwb; typeof_unqual(needle) b;\n",
            "open comment": b"int needle; /* no end\n" + FILLER,
            "open string": b'int needle; char *s = "no end\n' + FILLER,
            "brackets": b") } int f( { [ needle ; } ) ] ] ((",
        }.items():
            with self.subTest(name):
                self.reduce(FILLER + content)

    def test_a_test_that_prints_any_bytes(self):
        self.reduce(FILLER + b"int needle;\n", f"printf '\\0\\377\\r' | tee /dev/stderr; {FOUND}")

    def test_one_line_of_five_megabytes(self):
        half = b"".join(b"int a%d[] = { %s };" % (i, b"123456789, " * 1000) for i in range(230))
        self.reduce(half + b"int needle;" + half.replace(b"int a", b"int b"))

    def test_a_hundred_thousand_nested_parentheses(self):
        self.reduce(b"int a = " + b"(" * 100000 + b"needle" + b")" * 100000 + b";\n", most=2000)

    @unittest.skipUnless(os.environ.get("WHITTLE_TEST_SOAK"), "takes a minute; see test/soak")
    def test_a_hundred_thousand_nested_blocks(self):
        self.reduce(b"void f(void) " + b"{" * 100000 + b"needle" + b"}" * 100000 + b"\n")


if __name__ == "__main__":
    harness.main()
