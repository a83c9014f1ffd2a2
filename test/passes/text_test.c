/* The passes of lib/passes/text. */
#include "passes/rows.h"

static const whittle_row layout_rows[] = {
    { "offers the same tokens", "int  a ;", { "int a;" } },
    { "leaves plain text", "a  b", { NULL }, .file = "a.txt" },
};

static const whittle_row comments_rows[] = {
    { "deletes comments and line markers",
      "# 1 \"a.c\"\nint a; /* b */",
      { "int a;", "int a; /* b */", "# 1 \"a.c\"\nint a;" } },
    { "leaves the markers of a kept region",
      "/* whittle:keep */ int a; /* b */ /* whittle:end */",
      { NULL } },
};

static const whittle_row lines_rows[] = {
    { "halves plain text",
      "a\nb\nc d\n",
      { "", "c d", "b\nc d", "a\nc d", "a\nb" },
      .file = "a.txt" },
    { "accepts empty input", "", { NULL } },
};

static const whittle_row sections_rows[] = {
    { "deletes or unwraps a section",
      "x\ndo i\n  call f\nend do\n",
      { "call f\nend do", "end do", "x\nend do", "x", "x\ncall f", "x\ndo i" },
      .file = "a.f90" },
    { "leaves source code", "int a =\n  1;\n", { NULL } },
};

static const whittle_row names_rows[] = {
    { "takes a declaration with its uses",
      "type t\n  x\nend\ny\nuse t\n",
      { "y" },
      .file = "a.f90" },
    { "leaves source code", "int a;\nint b;\n", { NULL } },
};

/* Rows compare tokens, so what goes is checked in edit_test.c. */
static const whittle_row blanks_rows[] = {
    { "is offered for a blank line", "a\n \nb\n", { "a\nb" }, .file = "a.txt" },
    { "is not without one", "a\n  b\n", { NULL }, .file = "a.txt" },
};

static const whittle_row words_rows[] = {
    { "deletes words within a line",
      "CFLAGS = -Wall\n",
      { "", "-Wall", "= -Wall", "CFLAGS -Wall", "CFLAGS =" },
      .file = "Makefile" },
    { "leaves source code", "int a;", { NULL } },
};

static const whittle_row makefiles_rows[] = {
    { "deletes all that is idle at once, a rule alone, and options",
      "== a.c\n== Makefile\n# note\nW = -Wall\nall:\n\tcc -O2 -o a\n",
      { "== a.c\n== Makefile\nall:\n\tcc -O2 -o a",
        "== a.c\n== Makefile\nW = -Wall\nall:\n\tcc -O2 -o a",
        "== a.c\n== Makefile\n# note\nall:\n\tcc -O2 -o a",
        "== a.c\n== Makefile\n# note\nW = -Wall",
        "== a.c\n== Makefile\n# note\nW = -Wall\nall:\n\tcc -o a" } },
    { "leaves one that stands alone to the passes for text",
      "F = -g\n",
      { NULL },
      .file = "Makefile" },
};

static const whittle_row brackets_rows[] = {
    { "deletes a group or its parts", "m(a, b)", { "m", "m()", "m(b)", "m(a)", "m a, b" } },
    { "leaves a bracket that is never closed", "m(a, b", { NULL } },
};

static const whittle_row tokens_rows[] = {
    { "deletes short runs", "a + ;", { "+;", ";", "", "a;", "a", "a +" } },
    { "accepts empty input", "", { NULL } },
};

WHITTLE_TABLES(WHITTLE_TABLE(layout), WHITTLE_TABLE(comments), WHITTLE_TABLE(lines),
               WHITTLE_TABLE(sections), WHITTLE_TABLE(names), WHITTLE_TABLE(blanks),
               WHITTLE_TABLE(words), WHITTLE_TABLE(makefiles), WHITTLE_TABLE(brackets),
               WHITTLE_TABLE(tokens))
