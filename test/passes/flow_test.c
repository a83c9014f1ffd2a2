/* The passes of lib/passes/flow. */
#include "passes/rows.h"

static const whittle_row propagate_rows[] = {
    { "replaces a variable by its one value",
      "int f(int a, int b) { int t = a + b; return t * 2; }",
      { "int f(int a, int b) { return (a + b) * 2; }" } },
    { "follows an assignment into the next statement",
      "int g, h; void f(int a) { g = a; h = g; g++; }",
      { "int h; void f(int a) { int g = a; h = g; g++; }",
        "int g; void f(int a) { g = a; int h = g; g++; }",
        "int g, h; void f(int a) { h = a; g++; }" } },
    { "initialises no variable with itself", "void f() { int c; c = c == 1; c++; }", { NULL } },
    { "leaves a variable whose address is taken", "int t = 1, *p = &t;", { NULL } },
    { "follows a store in a member",
      "struct { int a; } v; int f(int b) { v.a = b; return v.a; }",
      { "int f(int b) { return b; }" } },
    { "repeats no call in a program that runs",
      "int g(); int f() { int t = g(); return t + t; }",
      { NULL },
      .situation.runs = true },
    { "keeps only the effects of what an unused variable is given",
      "int g(); void f() { int t = g(), u; int v = g(); }",
      { "int g(); void f() { int t = g(), u; g(); }" } },
};

static const whittle_row reuse_rows[] = {
    { "uses one variable for another",
      "int a, b; int f() { return a + b; }",
      { "int b; int f() { return b + b; }", "int a; int f() { return a + a; }",
        "int b; int f() { return b; }" } },
    { "assigns what an undefined function swallows",
      "void g(long); void f(long a) { g(a * 2); }",
      { "void f(long a) { f(a * 2); }", "void g(long); void f(long a) { g(a); }",
        "void f(long a) { a = a * 2; }" } },
    { "computes what an undefined function yields",
      "int g(); long f(int a) { return g(); }",
      { "long f(int a) { return a; }", "long f(int a) { return !a; }" } },
    { "keeps the calls of a program that runs",
      "void g(long); void f(long a) { g(a); }",
      { NULL },
      .situation.runs = true },
    { "leaves variables of different types", "int a; long *b; void f() { a++; b++; }", { NULL } },
};

static const whittle_row loops_rows[] = {
    { "simplifies a for",
      "void f(int i, int n) { for (i = 0; i < n; i++) f(i, n); }",
      { "void f(int i, int n) { i = 0; f(i, n); }",
        "void f(int i, int n) { for (i = 0;; i++) f(i, n); }",
        "void f(int i, int n) { for (i = 0; i < n;) f(i, n); }" } },
    { "keeps the counter with the body",
      "void f(int c) { for (int i = 0; c;) c = i; }",
      { "void f(int c) { int i = 0; c = i; }", "int i; void f(int c) { c = i; }",
        "void f(int c) { for (int i = 0;;) c = i; }" } },
    { "simplifies a do",
      "void f(int i) { do i++; while (i); }",
      { "void f(int i) { while (i) i++; }" } },
    { "leaves an if", "void f(int i) { if (i) i++; }", { NULL } },
    { "makes a while an if",
      "void f(int i) { while (i) { i--; continue; } }",
      { "void f(int i) { if (i) { i--; } }" } },
};

static const whittle_row blocks_rows[] = {
    { "drops the braces of one statement",
      "void f(int c) { if (c) { c++; } }",
      { "void f(int c) { if (c) c++; }" } },
    { "drops an empty else and an empty statement",
      "void f(int c) { if (c) c++; else ; ; }",
      { "void f(int c) { if (c) c++;; }", "void f(int c) { if (c) c++; else ; }" } },
    { "drops a switch around one case",
      "int f(int c) { switch (0) case 0: default: return c; }",
      { "int f(int c) { return c; }" } },
    { "keeps the braces that an else needs",
      "void f(int c) { if (c) { if (c) c++; } else c--; }",
      { NULL } },
    { "keeps the braces around a declaration", "void f(int c) { if (c) { int a; } }", { NULL } },
};

static const whittle_row shorthand_rows[] = {
    { "shortens assignments",
      "void f(int x, int y) { x = x + y; y += 1; }",
      { "void f(int x, int y) { x += y; y += 1; }", "void f(int x, int y) { x = x + y; ++ y; }" } },
    { "shortens accesses",
      "struct s { int a; }; int f(struct s *p, int *q) { return (*p).a + q[0] + *&q[1]; }",
      { "struct s { int a; }; int f(struct s *p, int *q) { return (*p).a + q[0] + q[1]; }",
        "struct s { int a; }; int f(struct s *p, int *q) { return (*p).a + *q + *&q[1]; }",
        "struct s { int a; }; int f(struct s *p, int *q) { return p->a + q[0] + *&q[1]; }" } },
    { "shortens conditions",
      "int f(int x) { if (x == 0) ; else x++; if (x) return 1; return 2; }",
      { "int f(int x) { if (!x); else x++; if (x) return 1; return 2; }",
        "int f(int x) { if (!(x == 0)) x++; if (x) return 1; return 2; }",
        "int f(int x) { if (x == 0); else x++; return x ? 1 : 2; }" } },
    { "leaves what is short", "void f(int x) { x++; }", { NULL } },
    { "shortens a choice of 0 and 1",
      "int f(int x) { return x ? 0 : 1; }",
      { "int f(int x) { return !x; }" } },
};

static const whittle_row operators_rows[] = {
    { "offers plainer operators",
      "int f(int x, int y) { x += y; return x <= y; }",
      { "int f(int x, int y) { x = y; return x <= y; }",
        "int f(int x, int y) { x += y; return x < y; }" } },
    { "leaves the plainest", "void f(int x) { x = x + 1; }", { NULL } },
};

static const whittle_row preset_rows[] = {
    { "orders the values, and names those after a gap",
      "struct { int a, b[2], c; } v; int main() { v.b[1] = 2; v.a = 1; return v.c; }",
      { "struct { int a, b[2], c; } v = { 1, { [1] = 2 } }; int main() { return v.c; }" },
      .situation.runs = true },
    { "takes the value of a record that is only copied",
      "struct s { int a, b; }; int f() { struct s t = { 1, 2 }, v[1]; v[0] = t; return v->b; }",
      { "struct s { int a, b; }; int f() { struct s v[1] = { { 1, 2 } }; return v->b; }",
        "struct s { int a, b; }; int f() { struct s t = { 1, 2 }, v[1] = { { 1, 2 } }; return "
        "v->b; }" } },
    { "takes only the first store of a scalar",
      "int n; int main() { n = 1; n = 2; return n; }",
      { "int n = 1; int main() { n = 2; return n; }" },
      .situation.runs = true },
    { "leaves what varies, and a store under a condition",
      "int f(int c) { int a[2]; a[0] = c; a[c] = 1; if (c) a[1] = 2; return *a; }",
      { NULL } },
    { "leaves a global of a program that does not run",
      "int n; int f() { n = 1; return n; }",
      { NULL } },
};

WHITTLE_TABLES(WHITTLE_TABLE(preset), WHITTLE_TABLE(propagate), WHITTLE_TABLE(reuse),
               WHITTLE_TABLE(loops), WHITTLE_TABLE(blocks), WHITTLE_TABLE(shorthand),
               WHITTLE_TABLE(operators))
