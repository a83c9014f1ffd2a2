/* The passes of lib/passes/function. */
#include "passes/rows.h"

static const whittle_row inline_rows[] = {
    { "puts an expression in the place of the call",
      "static int g(int a) { return a * 2; } int f(int y) { return g(y + 1); }",
      { "int f(int y) { return (y + 1) * 2; }", "int f(int y) { int b = y + 1; return b * 2; }" } },
    { "puts statements before the call, with fresh names",
      "static int g(int a) { int t = a * a; return t; } int f(int t) { t = g(t); return t; }",
      { "int f(int t) { int b = t * t; t = b; return t; }",
        "int f(int t) { int b = t; int c = b * b; t = c; return t; }" } },
    { "makes fresh names from the old ones where names are kept",
      "static int g() { int sum_1 = 2; return sum_1; } int f() { return g(); }",
      { "int f() { int sum_2 = 2; return sum_2; }" },
      .situation.keep_names = true },
    { "inlines a void function under an if",
      "int x; static void g() { x++; x--; } void f() { if (x) g(); }",
      { "int x; void f() { if (x) { x++; x--; } }" } },
    { "leaves a recursive function",
      "int g(int a) { return g(a); } int f() { return g(1); }",
      { NULL } },
    { "leaves a function whose address is taken",
      "int g() { return 1; } int (*p)() = g;",
      { NULL } },
    { "makes a repeated call once",
      "int n; static int g() { n++; return n; } int f() { return g() ? g() : 1; }",
      { "int n; int f() { n++; return n ? n : 1; }" } },
    { "lets no return leave the caller early in a program that runs",
      "int n; void g() { if (n) return; n++; } int main() { g(); n--; }",
      { NULL },
      .situation.runs = true },
    { "moves up a global that the body names",
      "int g(); int f() { return g(); } long x = 2; int g() { return x * x; }",
      { "long x = 2; int f() { return x * x; }", "long x = 2; int f() { return (int)(x * x); }" } },
};

static const whittle_row parameters_rows[] = {
    { "removes a parameter with its arguments",
      "int f(int, int); int f(int a, int b) { return b; } int g() { return f(1, 2); }",
      { "int f(int); int f(int b) { return b; } int g() { return f(2); }",
        "int f(int); int f(int a) { return 0; } int g() { return f(1); }" } },
    { "gives a variadic function the types of its arguments",
      "void f(int, ...); void g(long a) { f(1, a); }",
      { "!void f(...); void g(long a) { f(a); }", "void f(int); void g(long a) { f(1); }",
        "void f(long); void g(long a) { f(a); }", "void f(int, ...); void g() { f(1, 0); }" } },
    { "leaves a library's function its prototype",
      "int f(int, ...); int main() { f(1, 2); }",
      { NULL },
      .situation.runs = true },
    { "removes an old-style parameter",
      "int f(a, b) int a, b; { return b; } int g() { return f(1, 2); }",
      { "int f(b) int b; { return b; } int g() { return f(2); }",
        "int f(a) int a; { return 0; } int g() { return f(1); }" } },
    { "offers () for (void)", "void f(void) {}", { "void f() {}" } },
    { "leaves an empty list", "void f() {}", { NULL } },
    { "removes those of main together",
      "int main(int n, char **v) { return n; }",
      { "int main() { return 0; }" } },
    { "removes runs from a function that is only declared",
      "void f(int, int, int); void g() { f(1, 2, 3); }",
      { "void f(int, int); void g() { f(2, 3); }", "void f(int, int); void g() { f(1, 3); }",
        "void f(int, int); void g() { f(1, 2); }", "void f(int); void g() { f(1); }" } },
};

static const whittle_row localize_rows[] = {
    { "gives the parameter the value that every call passes",
      "int x; void f(int a) { x = a; } void g() { f(1); f(1); }",
      { "int x; void f() { x = 1; } void g() { f(); f(); }",
        "int x; void f() { int a = 1; x = a; } void g() { f(); f(); }",
        "int x, a = 1; void f() { x = a; } void g() { f(); f(); }",
        "int x, a; void f() { x = a; } void g() { f(); f(); }" } },
    { "moves no argument out of its scope",
      "int x; void f(int a) { x = a; } void g(int b) { f(b + 1); }",
      { "int x, a; void f() { x = a; } void g(int b) { f(); }",
        "int x, b; void f(int a) { x = a; } void g() { f(b + 1); }" } },
    { "leaves a prototype", "void f(int a);", { NULL } },
    { "loses no argument in a program that runs",
      "int x; void f(int a) { x = a; } int main() { f(1); f(2); }",
      { NULL },
      .situation.runs = true },
    { "moves up a global that the argument names",
      "void f(long *p) { ++*p; } long x; void g() { f(&x); }",
      { "long x; void f() { ++x; } void g() { f(); }",
        "!void f() { long *p = &x; ++*p; } long x; void g() { f(); }",
        "!long *p = &x; void f() { ++*p; } long x; void g() { f(); }" },
      .situation.runs = true },
};

static const whittle_row parameterize_rows[] = {
    { "takes a global", "int g; int f() { return g; }", { "int f(int g) { return g; }" } },
    { "takes a local without its initialiser",
      "int f(int a) { int b = 1; return a + b; }",
      { "int f(int a, int b) { return a + b; }" } },
    { "leaves a function that is called",
      "int g; int f() { return g; } int h() { return f(); }",
      { NULL } },
};

static const whittle_row globalize_rows[] = {
    { "drops the initialiser",
      "int g(); int f() { int x = g(); return x; }",
      { "int x; int f() { return x; }" } },
    { "avoids a name that is taken",
      "long x; int f() { int x; return x; } long g() { return x; }",
      { "long x; int a; int f() { return a; } long g() { return x; }" } },
    { "leaves a global", "int x;", { NULL } },
    { "keeps the values of a program that runs",
      "int g(); int main() { int x = g(), a[] = { 1 }; return a[x]; }",
      { "int g(); int a[] = { 1 }; int main() { int x = g(); return a[x]; }" },
      .situation.runs = true },
};

static const whittle_row returns_rows[] = {
    { "keeps the effects of what was returned",
      "int g(); int f() { return g(); }",
      { "int g(); void f() { g(); }" } },
    { "takes a function that has no return", "int f() {}", { "void f() {}" } },
    { "changes prototypes and callers",
      "int f(); int f() { return 1; } void g(int a) { a = f(); }",
      { "void f(); void f() {} void g(int a) { a = (f(), 0); }" } },
    { "leaves a void function", "void f() {}", { NULL } },
    { "leaves main", "int main() { return 1; }", { NULL }, .situation.runs = true },
};

static const whittle_row calls_rows[] = {
    { "keeps the arguments that do something",
      "void f(int, int, int); void g(int x, int y) { f(y--, 1, x++); }",
      { "void g(int x, int y) { y--, x++; }" } },
    { "drops spare arguments",
      "void f(int, ...); void g() { f(1, 2); }",
      { "void f(int, ...); void g() { f(1); }" } },
    { "leaves other expressions", "int a = 1 + 2;", { NULL } },
};

static const whittle_row format_rows[] = {
    { "keeps or drops one value",
      "int printf(const char *, ...); void f(int a, char *b) { printf(\"a=%d b=%s\\n\", a, b); }",
      { "int printf(const char *, ...); void f(int a, char *b) { printf(\"%d\", a); }",
        "int printf(const char *, ...); void f(int a, char *b) { printf(\"%s\", b); }" } },
    { "leaves a format with a star",
      "int printf(const char *, ...); void f(int a) { printf(\"%% %*d %c\", 1, a, 2); }",
      { NULL } },
    { "leaves a format with no values",
      "int printf(const char *, ...); void f() { printf(\"a\"); }",
      { NULL } },
};

static const whittle_row prototypes_rows[] = {
    { "drops one that the definition precedes",
      "int g() { return 1; } int g();",
      { "int g() { return 1; }" } },
    { "moves the definition up",
      "int g(); int f() { return g(); } int g() { return 1; }",
      { "!int f() { return g(); } int g() { return 1; }",
        "int g() { return 1; } int f() { return g(); }" } },
    { "leaves the only declaration", "int g(); int f() { return g(); }", { NULL } },
    { "leaves a second definition", "#if 0\nint f() {}\n#else\nint f() {}\n#endif", { NULL } },
    { "moves main to the end",
      "int *f(); int main() { *f() = 1; } int a; int *f() { return &a; }",
      { "int a; int *f() { return &a; } int main() { *f() = 1; }",
        "!int main() { *f() = 1; } int a; int *f() { return &a; }",
        "!int *f() { return &a; } int main() { *f() = 1; } int a;" } },
};

static const whittle_row builtins_rows[] = {
    { "needs no prototype",
      "int abs(int); int f(int a) { return abs(a); }",
      { "int f(int a) { return __builtin_abs(a); }" } },
    { "leaves a function of the program",
      "int abs(int a) { return a; } int f(int a) { return abs(a); }",
      { NULL } },
};

static const whittle_row sinks_rows[] = {
    { "stores or returns what an empty function is given",
      "int *p; void use(int x) {} int main() { use(*p); }",
      { "int *p; int main() { return *p; }", "int *p; void use(int x) {} int main() { return *p; }",
        "int *p, a; int main() { a = *p; }",
        "int *p, a; void use(int x) {} int main() { a = *p; }" },
      .situation.runs = true },
    { "tests a pointer that was freed",
      "int *p; int main() { __builtin_free(p); }",
      { "int *p; int main() { return p != 0; }", "int *p; int *a; int main() { a = p; }" },
      .situation.runs = true },
    { "returns what is stored last",
      "int *p, a; int main() { a = *p; }",
      { "int *p; int main() { return *p; }" },
      .situation.runs = true },
    { "returns a last condition that did not hold",
      "int a, n; int main() { if (a) n++; }",
      { "int a; int main() { return a; }" },
      .traced = true },
    { "leaves one that held",
      "int a = 1, n; int main() { if (a) n++; }",
      { NULL },
      .traced = true },
    { "leaves a program that does not run",
      "int *p; void use(int x) {} int main() { use(*p); }",
      { NULL } },
};

static const whittle_row noinline_rows[] = {
    { "deletes either half",
      "int a; void f() { a = a * a + a * 1; a = a * a + a * 2; a = a * a + a * 3; a = a * a + a * "
      "4; } void g() { f(); f(); }",
      { "int a; __attribute__((noinline)) void f() { a = a * a + a * 1; a = a * a + a * 2; } void "
        "g() { f(); f(); }",
        "int a; __attribute__((noinline)) void f() { a = a * a + a * 3; a = a * a + a * 4; } void "
        "g() { f(); f(); }" } },
    { "leaves a small function", "int a; void f() { a++; a--; } void g() { f(); f(); }", { NULL } },
};

WHITTLE_TABLES(WHITTLE_TABLE(noinline), WHITTLE_TABLE(sinks), WHITTLE_TABLE(inline),
               WHITTLE_TABLE(parameters), WHITTLE_TABLE(localize), WHITTLE_TABLE(parameterize),
               WHITTLE_TABLE(globalize), WHITTLE_TABLE(returns), WHITTLE_TABLE(calls),
               WHITTLE_TABLE(format), WHITTLE_TABLE(prototypes), WHITTLE_TABLE(builtins))
