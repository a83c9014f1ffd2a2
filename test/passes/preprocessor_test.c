/* The passes of lib/passes/preprocessor. */
#include "passes/rows.h"

static const whittle_row directives_rows[] = {
    { "deletes runs, but no conditional",
      "#pragma a\n#if 1\n#undef B\n#endif\n",
      { "#if 1\n#endif", "#if 1\n#undef B\n#endif", "#pragma a\n#if 1\n#endif" } },
    { "deletes a macro with its uses",
      "#define API extern\nAPI int a;",
      { "!API int a;", "int a;", "#define API extern\nint a;" } },
    { "leaves code", "int a;", { NULL } },
};

static const whittle_row conditionals_rows[] = {
    { "offers each branch", "#if A\nint x;\n#else\nint y;\n#endif\n", { "int y;", "int x;", "" } },
    { "resolves nested ones as libclang took them",
      "#ifdef A\n#if B\nint x;\n#elif 1\nint y;\n#endif\n#endif\n",
      { "int y;", "#ifdef A\nint x;\n#endif", "#ifdef A\nint y;\n#endif", "#ifdef A\n#endif",
        "#if B\nint x;\n#elif 1\nint y;\n#endif", "" },
      .flags = "-DA" },
    { "leaves one that is never closed", "#if A\nint x;\n", { NULL } },
};

static const whittle_row macros_rows[] = {
    { "pastes and makes strings",
      "#define GET(n) get_##n(#n)\nint get_x(char *); int f() { return GET(x); }",
      { "int get_x(char *); int f() { return get_x(\"x\"); }" } },
    { "expands one macro at a time",
      "#define LIST X(a) X(b)\n#define X(n) int n;\nLIST",
      { "#define X(n) int n;\nX(a) X(b)", "int a; int b;", "#define X(n) int n;\nint a; int b;",
        "#define LIST int a ; int b ;\nLIST" } },
    { "passes on variable arguments",
      "#define CALL(f, ...) f(1, ##__VA_ARGS__)\nvoid g(int, ...); void f() { CALL(g); CALL(g, (2, "
      "3), 4); }",
      { "void g(int, ...); void f() { g(1); g(1, (2, 3), 4); }" } },
    { "expands a use within its own argument",
      "#define N(x) -x\nint a = N(N(1));",
      { "int a = - -1;" } },
    { "leaves code", "int a;", { NULL } },
};

static const whittle_row headers_rows[] = {
    { "inlines a header and drops it",
      "== a.c\n#include \"b.h\"\nt a;\n== b.h\ntypedef int t; // no line end",
      { "== a.c\ntypedef int t; // no line end\nt a;" } },
    { "leaves a header that two files include",
      "== a.c\n#include \"c.h\"\n== b.c\n#include \"c.h\"\n== c.h\nint c();\n",
      { NULL } },
};

static const whittle_row borrow_rows[] = {
    { "keeps what is used of a system header",
      "#include <stdbool.h>\nbool a;",
      { "#define bool _Bool\nbool a;" } },
    { "leaves a local header", "== a.c\n#include \"b.h\"\n== b.h\nint b;\n", { NULL } },
};

static const whittle_row amalgamate_rows[] = {
    { "moves a file into the one with main",
      "== a.c\nint g() { return 1; }\n== b.c\nint g(); int main() { return g(); }\n",
      { "== b.c\nint g(); int main() { return g(); } int g() { return 1; }",
        "== b.c\nint g() { return 1; } int g(); int main() { return g(); }" } },
    { "includes nothing twice, and may keep the optimiser out",
      "== a.c\n#include \"c.h\"\nt g() { return 1; }\n"
      "== b.c\n#include \"c.h\"\nint main() { return g(); }\n== c.h\ntypedef int t; t g();\n",
      { "== b.c\n#include \"c.h\"\nint main() { return g(); } t g() { return 1; }\n"
        "== c.h\ntypedef int t; t g();",
        "== b.c\n#include \"c.h\"\nint main() { return g(); } __attribute__((weak)) t g() { return "
        "1; }\n"
        "== c.h\ntypedef int t; t g();",
        "== b.c\n#include \"c.h\"\nt g() { return 1; }\n#include \"c.h\"\nint main() { return g(); "
        "}\n"
        "== c.h\ntypedef int t; t g();" },
      .situation.runs = true },
    { "leaves a lone source file", "== a.c\nint a;\n== b.h\nint b;\n", { NULL } },
};

WHITTLE_TABLES(WHITTLE_TABLE(directives), WHITTLE_TABLE(conditionals), WHITTLE_TABLE(macros),
               WHITTLE_TABLE(headers), WHITTLE_TABLE(borrow), WHITTLE_TABLE(amalgamate))
