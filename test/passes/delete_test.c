/* The passes of lib/passes/delete. */
#include "passes/rows.h"

static const whittle_row files_rows[] = {
    { "drops files with the lines and words that name them",
      "== a.c\n#include \"b.h\"\nint a;\n== b.h\nint b;\n== Makefile\nall: a.o b.h\n",
      { "== a.c\nint a;\n== Makefile\nall: a.o",
        "== a.c\n#include \"b.h\"\nint a;\n== b.h\nint b;" },
      .situation.named = WHITTLE_ONLY("a.c") },
    { "leaves a lone file", "int a;", { NULL } },
    { "keeps main in a program that runs",
      "== a.c\nint main() {}\n== b.c\nint b;\n",
      { "== a.c\nint main() {}" },
      .situation.runs = true },
};

static const whittle_row unused_rows[] = {
    { "deletes what no emitted function reaches",
      "typedef int t; static int h() { return 1; } void f() { int x; }",
      { "void f() { int x; }", "static int h() { return 1; } void f() { int x; }",
        "typedef int t; static int h() { return 1; } void f() {}" } },
    { "deletes a cycle",
      "static void g(); static void h() { g(); } static void g() { h(); } void f() {}",
      { "void f() {}" } },
    { "starts from main if the test runs the program",
      "void f() {} void g() {} int main() { g(); }",
      { "void g() {} int main() { g(); }" },
      .situation.runs = true },
    { "leaves what is used", "int a; int f() { return a; }", { NULL } },
    { "leaves what a kept region needs",
      "static int a; /* whittle:keep */ static int f() { return a; } /* whittle:end */",
      { NULL } },
};

static const whittle_row declarations_rows[] = {
    { "keeps a prototype of what the rest calls",
      "int x; int g() { return x; } int f() { return g(); }",
      { "", "int g(); int f() { return g(); }", "int x; int g() { return x; }" } },
    { "keeps the body if the program has to link",
      "int g() { return 1; } int main() { return g(); }",
      { NULL },
      .situation.runs = true },
    { "leaves a frozen file", "int a; int b;", { NULL }, .situation.frozen = WHITTLE_ONLY("a.c") },
    { "accepts empty input", "", { NULL } },
};

static const whittle_row statements_rows[] = {
    { "keeps what the rest uses, and a last return",
      "int f() { int x = 1; f(); return x; }",
      { "int f() { return 0; }", "int f() { int x = 1; return 0; }",
        "int f() { int x = 1; return x; }", "int f() { f(); }", "int f() { int x = 1; f(); }" } },
    { "takes a goto along with its label",
      "void f() { goto l; l: f(); }",
      { "void f() { goto l; l: ; }", "void f() { f(); }", "void f() { l: f(); }" } },
    { "takes along the methods of C++ that it leaves unused",
      "struct s { void g() { g(); } }; void f(s a) { a.g(); }",
      { "struct s { void g() {} }; void f(s a) { a.g(); }", "struct s {}; void f(s a) {}",
        "struct s { void g() { g(); } }; void f(s a) {}" },
      .file = "a.cpp" },
    { "leaves an empty body", "void f() {}", { NULL } },
    { "starts a local at zero once its first store has gone",
      "int main() { int x; x = 2; return x; }",
      { "int main() {}", "int main() { int x = 0; return x; }", "int main() { int x; x = 2; }" },
      .situation.runs = true },
    { "offers an array without that too",
      "int main() { int x[1]; *x = 2; return *x; }",
      { "int main() {}", "int main() { int x[1] = { 0 }; return *x; }",
        "int main() { int x[1]; return *x; }", "int main() { int x[1]; *x = 2; }" },
      .situation.runs = true },
};

static const whittle_row erase_rows[] = {
    { "repairs reads and writes",
      "int x, g(); int f() { x = g(); return x + 1; }",
      { "int g(); int f() { g(); return 0 + 1; }", "int x; int f() { x = 0; return x + 1; }" } },
    { "repairs subscripts and addresses",
      "int a[2]; int *f() { a[1]++; return &a[0]; }",
      { "int *f() { return 0; }" } },
    { "leaves what is not in use", "int x;", { NULL } },
};

static const whittle_row fields_rows[] = {
    { "deletes a field with its initialiser",
      "struct s { int a, b; } v = { 1, 2 };",
      { "struct s {} v = {};", "struct s { int b; } v = { 2 };",
        "struct s { int a; } v = { 1 };" } },
    { "repairs accesses and designators",
      "struct s { int a; int b; } v = { .b = 1 }; int f() { v.a = 1; return v.b; }",
      { "struct s { int b; } v = { .b = 1 }; int f() { return v.b; }",
        "struct s { int a; } v = {}; int f() { v.a = 1; return 0; }" },
      .situation.runs = true },
    { "lets a global take a field's place",
      "struct s { int a, b; }; int f(struct s *p) { return p->a + p->a; }",
      { "struct s { int b; }; int f(struct s *p) { return 0 + 0; }",
        "struct s { int b; }; int c; int f(struct s *p) { return c + c; }",
        "struct s { int a; }; int f(struct s *p) { return p->a + p->a; }" } },
    { "follows arrays of records",
      "struct s { int a, b; } v[] = { { 1, 2 }, { 3, 4 } };",
      { "struct s {} v[] = { {}, {} };", "struct s { int b; } v[] = { { 2 }, { 4 } };",
        "struct s { int a; } v[] = { { 1 }, { 3 } };" } },
    { "leaves other declarations", "int a, b;", { NULL } },
};

static const whittle_row enumerators_rows[] = {
    { "deletes the unused",
      "enum { A, B, C }; int x = B;",
      { "enum { B }; int x = B;", "enum { B, C }; int x = B;", "enum { A, B }; int x = B;" } },
    { "leaves the used", "enum { A }; int x = A;", { NULL } },
};

static const whittle_row initializers_rows[] = {
    { "deletes an initialiser", "int x = 4;", { "int x;" } },
    { "deletes elements, and keeps an array complete",
      "int a[] = { 1, 2 };",
      { "int a[2];", "int a[] = {};", "int a[] = { 2 };", "int a[] = { 1 };" } },
    { "deletes a width", "struct s { int a : 3, : 2; };", { "struct s { int a, : 2; };" } },
    { "leaves a plain declaration", "int x;", { NULL } },
    { "deletes only the ends of a short list in a program that runs",
      "int a[3] = { 1, 2, 3 };",
      { "int a[3];", "int a[3] = { 2, 3 };", "int a[3] = { 1 };", "int a[3] = { 1, 2 };" },
      .situation.runs = true },
};

static const whittle_row hoist_rows[] = {
    { "keeps a branch or the condition",
      "void f(int c) { if (c) { c++; } else c--; }",
      { "void f(int c) { { c++; } }", "void f(int c) { c--; }" } },
    { "takes no break out of its loop",
      "void f(int c) { while (c) { c++; break; } }",
      { "void f(int c) { { c++; } }" } },
    { "leaves the variable of a for to the loops pass",
      "void f(int c) { for (int i = 0; c;) c = i; }",
      { NULL } },
    { "keeps the body of a switch that has no case",
      "void f(int c) { switch (c) c++; }",
      { "void f(int c) { c++; }" } },
    { "leaves a plain statement", "void f(int c) { c++; }", { NULL } },
};

static const whittle_row subexpression_rows[] = {
    { "keeps an operand",
      "int f(int a, int b) { return a + b; }",
      { "int f(int a, int b) { return a; }", "int f(int a, int b) { return b; }" } },
    { "keeps an arm or the condition",
      "int f(int a, int b, int c) { return a ? b : c; }",
      { "int f(int a, int b, int c) { return a; }", "int f(int a, int b, int c) { return b; }",
        "int f(int a, int b, int c) { return c; }" } },
    { "keeps precedence",
      "int g(int); int f(int a) { return 2 * g(a - 1); }",
      { "int f(int a) { return 2; }", "int g(int); int f(int a) { return g(a - 1); }",
        "int g(int); int f(int a) { return 2 * g(a); }",
        "int g(int); int f(int a) { return 2 * g(1); }", "int f(int a) { return 2 * (a - 1); }" } },
    { "leaves it to the parser to refuse an operand of another type",
      "int f(int *p) { return *p; }",
      { "!int f(int *p) { return p; }" } },
    { "leaves a name", "int f(int a) { return a; }", { NULL } },
};

static const whittle_row constant_rows[] = {
    { "offers 0 and 1",
      "int f(int a) { return -a; }",
      { "int f(int a) { return -0; }", "int f(int a) { return -1; }", "int f(int a) { return 0; }",
        "int f(int a) { return 1; }" } },
    { "leaves what is assigned to", "void f(int a) { a = 0; }", { NULL } },
    { "offers no 1 for a pointer",
      "int *f(int *p) { return p + 1; }",
      { "!int *f(int *p) { return 0 + 1; }", "int *f(int *p) { return 0; }" } },
    { "leaves names and returned pointers in a program that runs",
      "int *f(int *p, int n) { return p + n; }",
      { NULL },
      .situation.runs = true },
};

static const whittle_row casts_rows[] = {
    { "drops a cast", "int a = (int)1;", { "int a = 1;" } },
    { "leaves a compound literal", "int *a = (int[]){ 1 };", { NULL } },
    { "leaves a vector literal", "constant int2 a = (int2)(1, 2);", { NULL }, .file = "a.cl" },
};

static const whittle_row qualifiers_rows[] = {
    { "drops each word and attribute",
      "static const int x __attribute__((unused));",
      { "const int x __attribute__((unused));", "static int x __attribute__((unused));",
        "static const int x;" } },
    { "drops all of one spelling at once",
      "extern const int x; const int x;",
      { "const int x; const int x;", "!extern int x; const int x;", "extern int x; int x;",
        "!extern const int x; int x;" } },
    { "leaves typedef", "typedef int t;", { NULL } },
    { "leaves no inline without its static",
      "static inline void f() {}",
      { "void f() {}", "static void f() {}" } },
};

static const whittle_row assembly_rows[] = {
    { "drops operands",
      "void f(int x, int y) { asm(\"\" : \"=r\"(x) : \"r\"(y)); }",
      { "void f(int x, int y) { asm(\"\" : : \"r\" (y)); }",
        "void f(int x, int y) { asm(\"\" : \"=r\" (x)); }",
        "void f(int x, int y) { asm(\"\" : \"=r\" (x) :); }" } },
    { "drops empty sections at the end",
      "void f() { asm(\"\" : : ); }",
      { "void f() { asm(\"\" :); }" } },
    { "leaves a bare template", "void f() { asm(\"\"); }", { NULL } },
};

WHITTLE_TABLES(WHITTLE_TABLE(files), WHITTLE_TABLE(unused), WHITTLE_TABLE(declarations),
               WHITTLE_TABLE(statements), WHITTLE_TABLE(erase), WHITTLE_TABLE(fields),
               WHITTLE_TABLE(enumerators), WHITTLE_TABLE(initializers), WHITTLE_TABLE(hoist),
               WHITTLE_TABLE(subexpression), WHITTLE_TABLE(constant), WHITTLE_TABLE(casts),
               WHITTLE_TABLE(qualifiers), WHITTLE_TABLE(assembly))
