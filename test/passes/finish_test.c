/* The passes of lib/passes/finish. */
#include "passes/rows.h"

static const whittle_row parentheses_rows[] = {
    { "drops the redundant",
      "int f(int a, int b, int c) { return (a * b) + (c); }",
      { "int f(int a, int b, int c) { return a * b + c; }",
        "int f(int a, int b, int c) { return a * b + (c); }",
        "int f(int a, int b, int c) { return (a * b) + c; }" } },
    { "keeps the needed",
      "int f(int a, int *p) { return (a + 1) * (*p)++ - (a - 1) + f((a, a), p); }",
      { NULL } },
};

static const whittle_row literals_rows[] = {
    { "makes a number small and plain",
      "long a = 0x1234UL;",
      { "long a = 0;", "long a = 1;", "long a = 8;", "long a = 128;", "long a = 4660;" } },
    { "makes a character and a real number plain",
      "double a = 'x', b = 2.5e3f;",
      { "double a = 0, b = 2.5e3f;", "double a = 1, b = 2.5e3f;", "double a = 8, b = 2.5e3f;",
        "double a = 'x', b = 0;", "double a = 'x', b = 1;", "double a = 'x', b = 1.f;",
        "double a = 'x', b = .1f;" } },
    { "halves the bits of a large number",
      "long a = 2147483648;",
      { "long a = 0;", "long a = 1;", "long a = 8;", "long a = 65536;" } },
    { "leaves zero", "int a = 0;", { NULL } },
    { "leaves one in a program that runs", "int a = 1;", { NULL }, .situation.runs = true },
};

static const whittle_row strings_rows[] = {
    { "shortens a string",
      "char *s = \"sum of %s: %08x\\n\";",
      { "char *s = \"%s%x\";", "char *s = \"%s%08x\";", "char *s = \"\";" } },
    { "does not cut an escape in half",
      "char *s = \"a\\x41\";",
      { "char *s = \"\";", "char *s = \"a\";", "char *s = \"\\x41\";" } },
    { "leaves an empty string, and the name of a header",
      "#include \"stddef.h\"\nchar *s = \"\";",
      { NULL } },
};

static const whittle_row merge_rows[] = {
    { "joins declarations of one type", "int a; long b; int *c;", { "int a, *c; long b;" } },
    { "joins prototypes", "void f(); void g(int);", { "void f(), g(int);" } },
    { "leaves different types", "int a; static int b;", { NULL } },
};

static const whittle_row rename_rows[] = {
    { "names things in order of appearance",
      "struct tag { int field; }; int total(struct tag count) { out: return count.field; }",
      { "struct a { int b; }; int c(struct a d) { e : return d.b; }",
        "struct a { int b; }; int total(struct a count) { out: return count.b; }",
        "struct a { int field; }; int total(struct a count) { out: return count.field; }",
        "struct tag { int a; }; int total(struct tag count) { out: return count.a; }",
        "struct tag { int field; }; int a(struct tag b) { c : return b.field; }",
        "struct tag { int field; }; int a(struct tag count) { out: return count.field; }",
        "struct tag { int field; }; int total(struct tag a) { b : return a.field; }",
        "struct tag { int field; }; int total(struct tag a) { out: return a.field; }",
        "struct tag { int field; }; int total(struct tag count) { a : return count.field; }" } },
    { "keeps main, and what is only declared",
      "int puts(const char *); int main() { char *text = \"\"; puts(text); }",
      { "int puts(const char *); int main() { char *a = \"\"; puts(a); }" },
      .situation.runs = true },
    { "keeps a fixed name",
      "int total(int count) { return count; }",
      { "int total(int a) { return a; }" },
      .situation.fixed_names = WHITTLE_ONLY("total") },
    { "obeys --keep-names", "int total;", { NULL }, .situation.keep_names = true },
    { "leaves canonical names", "int a, b;", { NULL } },
};

WHITTLE_TABLES(WHITTLE_TABLE(parentheses), WHITTLE_TABLE(literals), WHITTLE_TABLE(strings),
               WHITTLE_TABLE(merge), WHITTLE_TABLE(rename))
