/* The passes of lib/passes/data. */
#include "passes/rows.h"

static const whittle_row typedefs_rows[] = {
    { "repeats the star", "typedef char *s; s a, b;", { "char *a, *b;" } },
    { "keeps a qualifier on the pointer", "typedef char *s; const s a;", { "char *const a;" } },
    { "expands an array under a pointer",
      "typedef int t[2]; t *p; int n = sizeof(t);",
      { "int (*p)[2]; int n = sizeof(int[2]);" } },
    { "gives a record the name as its tag",
      "typedef struct { int a; } t; t v, f(t);",
      { "struct t { int a; }; struct t v, f(struct t);" } },
    { "leaves other declarations", "int t;", { NULL } },
};

static const whittle_row fold_rows[] = {
    { "replaces sizeof and arithmetic",
      "int a[2 * sizeof(char)];",
      { "int a[2];", "int a[2 * 1];" } },
    { "replaces the enumerators of one enum together",
      "enum { A, B }; int a = A, b = B;",
      { "int a = 0, b = 1;", "enum { A, B }; int a = 0, b = 1;", "enum { A, B }; int a = 0, b = B;",
        "enum { A, B }; int a = A, b = 1;" } },
    { "keeps a negative value apart from its neighbour",
      "enum { A = -1 }; int f(int a) { return a -A; }",
      { "int f(int a) { return a - (-1); }", "enum { A = -1 }; int f(int a) { return a - (-1); }",
        "int f(int a) { return a - - 1; }", "enum { A = -1 }; int f(int a) { return a - - 1; }",
        "enum { A = -1 }; int f(int a) { return a - A; }" } },
    { "computes small numbers when libclang crashes",
      "#pragma clang __debug parser_crash\nint a = 1 << 0x10, b = 1 << 31, c = 1u + 2;",
      { "#pragma clang __debug parser_crash\nint a = 65536, b = 1 << 31, c = 1u + 2;" } },
    { "leaves a literal, and what varies", "int f(int a) { return a + 1; }", { NULL } },
};

static const whittle_row scalars_rows[] = {
    { "splits an array",
      "int a[3] = { 1, 2, 3 }; int f() { return a[1]; }",
      { "int a = 2; int f() { return a; }" } },
    { "splits a record",
      "struct s { long x; char y; } v = { 1, 2 }; int f() { return v.x + v.y; }",
      { "long v = 1; char a = 2; int f() { return v + a; }" } },
    { "leaves an array that is used whole", "int a[3]; int *f() { return a; }", { NULL } },
    { "leaves a copy in a program that runs",
      "struct s { int x; } v; int main() { struct s c = v; return c.x; }",
      { NULL },
      .situation.runs = true },
};

static const whittle_row unknown_rows[] = {
    { "replaces every repetition",
      "int f(int *p) { return p[1] * p[1]; }",
      { "int a; int f(int *p) { return a; }", "int a; int f(int *p) { return a * a; }" } },
    { "leaves a name", "int f(int a) { return a; }", { NULL } },
};

static const whittle_row unwrap_rows[] = {
    { "repairs . and ->",
      "struct s { int v; } a, *p; int f() { return a.v + p->v; }",
      { "int a, *p; int f() { return a + *p; }" } },
    { "repairs initialisers and parameters",
      "struct s { long v; }; struct s a = { 1 }; long f(struct s b) { return b.v; }",
      { "long a = 1; long f(long b) { return b; }" } },
    { "leaves a record of two members", "struct s { int a, b; } v;", { NULL } },
};

static const whittle_row records_rows[] = {
    { "moves a definition to its use",
      "struct s { int a; }; struct s v;",
      { "struct { int a; } v;" } },
    { "makes a union a struct", "union u { union u *a; };", { "struct u { struct u *a; };" } },
    { "leaves a record with no tag", "struct { int a; } v;", { NULL } },
};

static const whittle_row unify_rows[] = {
    { "repairs the fields",
      "struct s { int a; } u; struct t { long b; } v; int f() { return v.b; }",
      { "struct s { int a; } u; struct s v; int f() { return v.a; }" } },
    { "leaves a lone record", "struct s { int a; } u;", { NULL } },
};

static const whittle_row dimensions_rows[] = {
    { "drops each dimension with its subscripts",
      "int a[2][3]; int f(int i, int j) { return a[i][j]; }",
      { "int a[3]; int f(int i, int j) { return a[j]; }",
        "int a[2]; int f(int i, int j) { return a[i]; }" } },
    { "repairs the initialiser",
      "int a[4] = { 1, 2, 3, 4 };",
      { "int a = 1;", "int a[2] = { 1, 2 };" } },
    { "leaves a scalar", "int a;", { NULL } },
    { "turns -> into .",
      "struct { int a; } v[1]; int f() { return v->a; }",
      { "struct { int a; } v; int f() { return v.a; }" } },
    { "shrinks a bound with the numbers that equal it",
      "int a[4], i; int main() { while (i < 4) a[i++]++; }",
      { "int a, i; int main() { while (i < 4) a++; }",
        "int a[1], i; int main() { while (i < 1) a[i++]++; }",
        "int a[2], i; int main() { while (i < 2) a[i++]++; }" },
      .situation.runs = true },
    { "repairs an initialiser without inner braces",
      "struct { int a[2], b; } v = { 1, 2, 3 };",
      { "struct { int a, b; } v = { 1, 3 };" } },
};

static const whittle_row pointers_rows[] = {
    { "repairs a parameter and its argument",
      "void f(int *p) { *p = 1; } void g(int x) { f(&x); }",
      { "void f(int p) { p = 1; } void g(int x) { f(x); }" } },
    { "repairs ->, and drops the initialiser of a global",
      "struct s { int a; } v, *p = &v; int f() { return p->a; }",
      { "struct s { int a; } p; int f() { return p.a; }" } },
    { "drops one level of two",
      "int **p; int f() { return **p; }",
      { "int *p; int f() { return *p; }" } },
    { "leaves a scalar", "int a;", { NULL } },
};

static const whittle_row types_rows[] = {
    { "goes towards int", "unsigned long int x;", { "unsigned long x;", "int x;" } },
    { "changes all that are spelt the same",
      "char f(char); char f(char a) { return a; }",
      { "!int f(char); char f(char a) { return a; }", "int f(int); int f(int a) { return a; }",
        "!char f(int); char f(char a) { return a; }", "!char f(char); int f(char a) { return a; }",
        "!char f(char); char f(int a) { return a; }" } },
    { "leaves int and void", "int a; void f();", { NULL } },
};

static const whittle_row heap_rows[] = {
    { "makes a local pointer a global array, and drops its free",
      "struct s { int a; }; int f() { struct s *p = __builtin_malloc(sizeof *p); int r = p->a; "
      "__builtin_free(p); return r; }",
      { "struct s { int a; }; struct s p[1]; int f() { int r = p->a; return r; }" } },
    { "makes a field an array, of the length that was asked for",
      "struct { long *d; } v; void f() { v.d = (long *)__builtin_calloc(3, sizeof(long)); ++*v.d; "
      "}",
      { "struct { long d[3]; } v; void f() { ++*v.d; }" } },
    { "takes the length from a run",
      "int n = 5, *p; int main() { if (!(p = __builtin_malloc(n * sizeof *p))) return n; }",
      { "int n = 5, p[5]; int main() { if (!p) return n; }" },
      .traced = true },
    { "gives a pointer with other values an array to point to",
      "char *p; void f() { p = __builtin_malloc(9); p++; }",
      { "char *p, a[9]; void f() { p = a; p++; }" } },
    { "leaves memory that may grow",
      "void f() { int *p = __builtin_malloc(4), *q = __builtin_realloc(p, 8); }",
      { NULL } },
    { "leaves the program's own allocator",
      "void *malloc(unsigned long n) { return 0; } void f() { int *p = malloc(4); }",
      { NULL } },
};

static const whittle_row flatten_rows[] = {
    { "repairs accesses and initialisers",
      "struct s { int a, b; }; struct { struct s in; int c; } v = { { 1, 2 }, 3 }; int f() { "
      "return v.in.b; }",
      { "struct { int a, b; int c; } v = { 1, 2, 3 }; int f() { return v.b; }",
        "struct s { int a, b; }; struct { int a, b; int c; } v = { 1, 2, 3 }; int f() { return "
        "v.b; }" } },
    { "leaves a field that is used whole",
      "struct { struct { int a; } in; } v, w; void f() { v.in = w.in; }",
      { NULL } },
    { "leaves an array and a pointer",
      "struct s { int a; }; struct { struct s b[2]; struct s *c; } v;",
      { NULL } },
};

WHITTLE_TABLES(WHITTLE_TABLE(flatten), WHITTLE_TABLE(heap), WHITTLE_TABLE(typedefs),
               WHITTLE_TABLE(fold), WHITTLE_TABLE(scalars), WHITTLE_TABLE(unknown),
               WHITTLE_TABLE(unwrap), WHITTLE_TABLE(records), WHITTLE_TABLE(unify),
               WHITTLE_TABLE(dimensions), WHITTLE_TABLE(pointers), WHITTLE_TABLE(types))
