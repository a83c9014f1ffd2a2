/* The passes of lib/passes/values. */
#include "passes/rows.h"

static const whittle_row unexecuted_rows[] = {
    { "keeps the branch that was taken",
      "int n = 1; int main() { if (n > 0) n++; else n--; }",
      { "int n = 1; int main() { n++; }" },
      .traced = true },
    { "leaves a branch that went both ways",
      "int n; int main() { while (n < 2) if (n++) n++; }",
      { NULL },
      .traced = true },
    { "needs a run", "int main() { if (0) return 1; }", { NULL } },
};

static const whittle_row observed_rows[] = {
    { "replaces a call by its result",
      "int n = 5, r; int f() { return n; } int main() { r = f(); }",
      { "int r; int f() { return 5; } int main() { r = f(); }", "int r; int main() { r = 5; }",
        "int n = 5, r; int f() { return n; } int main() { r = 5; }" },
      .traced = true },
    { "needs a run", "int n = 5; int main() { return n; }", { NULL } },
    { "traces a program that discards a comma",
      "int n, r; int main() { n++, n++; r = n; }",
      { "int n, r; int main() { n++, n++; r = 2; }" },
      .traced = true },
};

static const whittle_row freeze_rows[] = {
    { "starts a variable at its last value",
      "int r; int main() { int n = 2; n += 3; n *= 2; r = n; }",
      { "int r, a = 10; int main() { r = a; }" },
      .traced = true },
    { "needs a run", "int main() { int n = 2; n += 3; return n; }", { NULL } },
};

static const whittle_row shortcut_rows[] = {
    { "calls a function with the numbers that it was given",
      "int printf(const char *, ...); int f(int n) { return n * 2; } int g(int n) { return f(n + "
      "1); } int main() { printf(\"%d\", g(2) + 1 + 2 + 3 + 4); }",
      { "int f(int n) { return n * 2; } int g(int n) { return f(n + 1); } int a = 2; int main() { "
        "__builtin_printf(\"%d\", g(a)); }" },
      .traced = true },
    { "needs a run", "int f(int n) { return n; } int main() { return f(1); }", { NULL } },
    { "leaves a function that never ran",
      "int n; void f() { while (n) n--; } int main() { if (n) f(), f(), f(), f(), f(), f(); }",
      { NULL },
      .traced = true },
};

static const whittle_row extract_rows[] = {
    { "keeps arithmetic on its operands",
      "int printf(const char *, ...); float g[] = { .5f, 2 }; int main() { float y = g[0] * g[1] + "
      "g[0]; printf(\"%f\", y); }",
      { "float a = 0.5f; float b = 2.f; int main() { __builtin_printf(\"%a \", a * b + a); }" },
      .traced = true },
    { "keeps the type of a constant",
      "int printf(const char *, ...); int g[] = { 5, 2 }; int main() { long y = 2 * g[0] * sizeof "
      "g; printf(\"%ld %d\", y, g[1]); }",
      { "int a = 5; int main() { __builtin_printf(\"%ld \", (long)(2 * a * (unsigned long)8)); }" },
      .traced = true },
    { "reads the left of an assignment in parentheses",
      "int g = 5, h = 2, *p = &g; int main() { (*p) += h * h; return g - 9; }",
      { "int a = 5; int b = 2; int main() { __builtin_printf(\"%d \", (int)(a + (b * b))); }" },
      .traced = true },
    { "accepts a program with no main", "int spare;", { NULL }, .situation.runs = true },
};

WHITTLE_TABLES(WHITTLE_TABLE(unexecuted), WHITTLE_TABLE(observed), WHITTLE_TABLE(freeze),
               WHITTLE_TABLE(shortcut), WHITTLE_TABLE(extract))
