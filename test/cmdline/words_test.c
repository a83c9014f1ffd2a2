#include "cmdline/words.h"
#include "support/support.h"

/* Each word with a path, as a letter for its role and the path below /none. */
static const struct row {
    const char *line, *paths;
} rows[] = {
    { "cc -Iinc -isystem sys -o a.out a.c", "Hinc Hsys Oa.out Pa.c " },
    { "cc -include-pch a.pch -includea.h -Wp,-MD,a.d @more", "Ta.pch Ia.h Oa.d Pmore " },
    { "cc -D x.c -DX=y.c -mllvm z.c -x c -L lib -opt-level=2", "Plib " },
    { "clang -cc1 -main-file-name a.c -triple x b.c > log", "Pb.c Olog " },
    { "diff -b expected actual", "Pexpected Pactual " },
    { "make -C src -B", "Fsrc " },
};

static void check_row(void **state)
{
    static const char letters[] = {
        [WHITTLE_WORD_TOOL] = 'T',    [WHITTLE_WORD_OUTPUT] = 'O', [WHITTLE_WORD_HEADERS] = 'H',
        [WHITTLE_WORD_INCLUDE] = 'I', [WHITTLE_WORD_FOLDER] = 'F', [WHITTLE_WORD_PATH] = 'P'
    };
    const struct row *row = *state;
    whittle_words words = whittle_words_read(whittle_test_arena(), "/none", row->line);
    whittle_buffer seen = { .arena = whittle_test_arena() };
    WHITTLE_EACH (word, &words)
        if (word->path)
            whittle_buffer_format(&seen, "%c%s ", letters[word->role], word->path + sizeof "/none");
    assert_string_equal(whittle_buffer_view(&seen).bytes, row->paths);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, line, check_row);
    return whittle_test_run(NULL, NULL);
}
