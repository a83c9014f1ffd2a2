#include "source/soup.h"

#include "base/fs.h"

#include <stdlib.h>

static const char *scrap(uint64_t *seed)
{
    static const char *const usual[] = {
        "a",
        "b",
        "f",
        "T",
        "(",
        "(",
        ")",
        ")",
        "{",
        "}",
        "[",
        "]",
        ";",
        ";",
        ",",
        "*",
        "=",
        "int",
        "1",
        "a(b)",
        "int a;",
        "{}",
        "()",
        "void f(int a)",
        "typedef int T;",
        "struct s",
        "f(a, 1);",
    };
    static const char *const rare[] = {
        "void",
        "struct",
        "union",
        "enum",
        "typedef",
        "static",
        "extern",
        "const",
        "inline",
        "if",
        "else",
        "for",
        "while",
        "do",
        "switch",
        "case",
        "default",
        "goto",
        "return",
        "break",
        "sizeof",
        "typeof",
        "asm",
        "__attribute__",
        "__extension__",
        "main",
        "printf",
        "kernel",
        "float4",
        "class",
        "namespace a {",
        "template <class T>",
        "template",
        "using",
        "operator",
        "typename",
        "decltype",
        "auto",
        "requires",
        "concept",
        "friend",
        "new",
        "this",
        "~",
        ">>",
        "a<T>",
        ":",
        "?",
        ".",
        "->",
        "&",
        "&&",
        "+",
        "++",
        "-",
        "!",
        "<",
        ">",
        "<=",
        "/",
        "%",
        "+=",
        "...",
        "::",
        "#",
        "##",
        "<%",
        "%>",
        "<:",
        ":>",
        "%:",
        "0xe",
        "1.",
        "1'0",
        "L",
        "R",
        "\"%d %s\"",
        "\"\"",
        "'c'",
        "\"",
        "'",
        "\\",
        "\\\n",
        "\\\r\n",
        "\r\n",
        "@",
        "\xe9",
        "\xEF\xBB\xBF",
        "/* c */",
        "// c\n",
        "/*",
        "*/",
        "\n#define ",
        "\n#define a(b) #b##",
        "\n#if ",
        "\n#ifdef a\n",
        "\n#else\n",
        "\n#elif 1\n",
        "\n#endif\n",
        "\n#undef a\n",
        "\n#include ",
        "\n#include \"a.h\"\n",
        "\n#pragma ",
        "\n#",
        "\n# 1 \"a\"\n",
        "R\"(",
        ")\"",
    };
    return whittle_test_random(seed, 2) ? usual[whittle_test_random(seed, WHITTLE_COUNT(usual))]
                                        : rare[whittle_test_random(seed, WHITTLE_COUNT(rare))];
}

whittle_text whittle_test_soup(whittle_arena *arena, uint64_t *seed, uint32_t most)
{
    static const char gaps[] = "        \n\t\0";
    whittle_buffer text = { .arena = arena };
    for (uint32_t left = whittle_test_random(seed, most + 1); left; left--) {
        whittle_buffer_string(&text, scrap(seed));
        if (whittle_test_random(seed, 4))
            whittle_buffer_add(&text, &gaps[whittle_test_random(seed, sizeof gaps - 1)], 1);
    }
    return whittle_buffer_view(&text);
}

static whittle_text mutant(whittle_arena *arena, const char *name, uint64_t *seed, uint32_t changes)
{
    whittle_text tour;
    whittle_error error;
    if (whittle_file_read(arena, whittle_test_fixture(name), &tour, &error))
        fail_msg("%s", error.message);

    const whittle_program *program = whittle_test_file(arena, name, tour);
    for (; changes && program->count > 8; changes--) {
        uint32_t first = 1 + whittle_test_random(seed, program->count - 6);
        uint32_t end = first + 1 + whittle_test_random(seed, 1 + whittle_test_random(seed, 5));
        whittle_edit edit = { first, end };
        uint32_t how = whittle_test_random(seed, 4);
        if (how == 0)
            edit = (whittle_edit){ first, first, whittle_program_text(program, first, end) };
        else if (how == 1)
            edit.text = whittle_text_of(scrap(seed));
        program = whittle_program_apply(arena, program, &(whittle_edits){ &edit, 1, 1 }, false);
    }
    return program->files.items[0].text;
}

whittle_text whittle_test_mutant(whittle_arena *arena, uint64_t *seed, uint32_t changes)
{
    return mutant(arena, "syntax/tour.c", seed, changes);
}

whittle_text whittle_test_cxx_mutant(whittle_arena *arena, uint64_t *seed, uint32_t changes)
{
    return mutant(arena, "syntax/tour.cpp", seed, changes);
}

whittle_program *whittle_test_file(whittle_arena *arena, const char *name, whittle_text text)
{
    whittle_file file = { name, text };
    return whittle_program_new(arena, &(whittle_fileset){ &file, 1, 1 }, false);
}

uint64_t whittle_test_rounds(uint64_t usual)
{
    const char *factor = getenv("WHITTLE_TEST_ROUNDS");
    return factor ? usual * strtoull(factor, NULL, 10) : usual;
}
