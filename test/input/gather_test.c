/* Gathering and mapping, on one tree of files. In the rows, @ stands for the top of that tree. */
#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "cmdline/mapping.h"
#include "input/gather.h"
#include "support/support.h"

#include <stdlib.h>

#define ELF "\177ELF...."

static const char *const tree[][2] = {
    { "one/a.c", "\xEF\xBB\xBF#include \"a.h\"\r\n#include <stdio.h>\r\n" },
    { "one/a.h", "# include \"missing.h\"\n#define NEXT \"next.h\"\n#include NEXT\n" },
    { "one/next.h", "int next;" },
    { "one/unused.h", "int unused;" },
    { "one/b c.c", "int b;" },
    { "one/data.txt", "7" },
    { "one/d", ELF },
    { "one/obj/old.o", ELF },
    { "one/x.ll", "; text" },
    { "two/src/m.c", "#include <lib.h>\n" },
    { "two/inc/lib.h", "int lib;" },
    { "two/build/xgcc", ELF },
    { "two/notes.txt", "" },
    { "three/proj/Makefile", "all:" },
    { "three/proj/p.c", "int p;" },
    { "three/proj/out/p.o", ELF },
    { "three/proj/out/p.d", "p.o: p.c" },
    { "three/proj/out/t", ELF },
    { "three/proj/cm/CMakeCache.txt", "" },
    { "three/proj/cm/probe.c", "int probe;" },
    { "three/proj/whittle-out/.whittle/output.json", "{}" },
    { "three/proj/whittle-out/p.c", "" },
    { "four/test.sh", "#!/bin/sh" },
    { "four/t.c", "int t;" },
};

static const struct row {
    const char *folder, *command;
    bool line;
    const char *files; /* those to reduce, then after | the extras; or the start of an error */
    const char *mapped;
} rows[] = {
    { "one", "gcc -c a.c", false, "a.c a.h next.h |", "gcc -c a.c" },
    { "", "ccache gcc -c @/one/a.c -o @/one/obj/old.o -MF @/a.d", false, "a.c a.h next.h |",
      "gcc -c a.c -o old.o -MF a.d" },
    { "", "gcc -S -o /dev/shm/b.s 'one/b c.c'", false, "b c.c |", "gcc -S -o b.s 'b c.c'" },
    { "", "gcc -S -o /dev/null 'one/b c.c'", false, "b c.c |", "gcc -S -o /dev/null 'b c.c'" },
    { "two/build", "./xgcc -B. -I../inc -c ../src/m.c", false, "inc/lib.h src/m.c |",
      "@/two/build/xgcc -B@/two/build -Iinc -c src/m.c" },
    { "one", "gcc -include unused.h -DF=a.c -c 'b c.c'", false, "b c.c unused.h |",
      "gcc -include unused.h -DF=a.c -c 'b c.c'" },
    { "one", "llc x.ll", false, "x.ll |", "llc x.ll" },
    { "one", "gcc -c nothing.c", false, "there is no file nothing.c" },

    { "one", "gcc a.c -o d && ./d <data.txt", true, "a.c a.h next.h | data.txt",
      "gcc a.c -o d && ./d <data.txt" },
    { "one", "gcc $PWD/b*.c -o obj/t && obj/t", true, "b c.c | obj/.keep",
      "gcc b*.c -o obj/t && obj/t" },
    { "one", "gcc -c b*.c -oobj/old.o -Wp,-MD,@/one/data.txt", true, "b c.c | obj/.keep",
      "gcc -c b*.c -oobj/old.o -Wp,-MD,data.txt" },
    { "one", "cmake -Bobj && cc b*.c", true, "b c.c |", "cmake -Bobj && cc b*.c" },
    { "two/src", "cc m.c && ./a.out ../inc/lib.h.txt ../notes.txt", true, "m.c | notes.txt",
      "cc m.c && ./a.out ./lib.h.txt ./notes.txt" },
    { "two/src", "cd ../build && gcc ../src/m.c && ./a.out", true, "m.c | build/.keep",
      "top=$PWD; cd \"$top\"/build && gcc \"$top\"/m.c && ./a.out" },
    { "two/src", "cd .. && gcc src/m.c", true, "m.c | above/.keep",
      "top=$PWD; cd \"$top\"/above && gcc \"$top\"/m.c" },
    { "two/src", "rm -r ../build; mkdir ../build; cd ../build; cc ../src/m.c", true, "m.c |",
      "top=$PWD; rm -r \"$top\"/build; mkdir \"$top\"/build; cd \"$top\"/build; cc \"$top\"/m.c" },
    { "two/src", "cc m.c -o t && cd ../inc && ../src/t | tee @/one/data.txt", true, "m.c |",
      "top=$PWD; cc m.c -o t && cd @/two/inc && \"$top\"/t | tee \"$top\"/data.txt" },
    { "two", "gcc @/one/a.c -o @/d && @/d", true, "a.c a.h next.h |", "gcc a.c -o ./d && ./d" },
    { "two/build", "gcc -I ../inc ../src/m.c && ./a.out", true, "inc/lib.h src/m.c | build/.keep",
      "cd ./build && gcc -I ../inc ../src/m.c && ./a.out" },
    { "three", "make -C proj debug && proj/out/t", true, "proj/p.c | proj/Makefile proj/out/.keep",
      "make -C proj debug && proj/out/t" },
    { "three", "cd @/three/proj && make && @/three/proj/out/t", true,
      "proj/p.c | proj/Makefile proj/out/.keep",
      "top=$PWD; cd \"$top\"/proj && make && \"$top\"/proj/out/t" },
    { "three/proj", "cmake --build cm", true, "@/three/proj/cm is a configured build folder" },
    { "four", "sh test.sh && cc t.c", true, "four/t.c | four/test.sh",
      "cd ./four && sh test.sh && cc t.c" },
};

static char *top;

static const char *placed(const char *text)
{
    whittle_arena *arena = whittle_test_arena();
    return whittle_pattern_replace(arena, whittle_pattern_of(arena, "@"), whittle_text_of(text),
                                   top)
        .bytes;
}

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    const char *command = placed(row->command);
    whittle_gather_request request = { .folder = whittle_path_absolute(arena, top, row->folder),
                                       .lines_run = row->line };
    if (row->line)
        WHITTLE_PUSH(arena, &request.lines, command);
    else
        request.arguments = whittle_shell_split(arena, command);

    whittle_input input;
    whittle_strings named;
    whittle_error error = { "" };
    whittle_status status = whittle_input_gather(arena, &request, &input, &named, &error);
    if (!row->mapped) {
        assert_int_not_equal(status, WHITTLE_OK);
        assert_true(whittle_starts_with(error.message, placed(row->files)));
        return;
    }
    assert_string_equal(error.message, "");

    whittle_strings words = whittle_map_arguments(arena, &input, &request.arguments);
    assert_string_equal(row->line ? whittle_map_line(arena, &input, command)
                                  : whittle_shell_join(arena, &words),
                        placed(row->mapped));
    whittle_buffer names = { .arena = arena };
    WHITTLE_EACH (file, &input.files)
        whittle_buffer_format(&names, "%s ", file->name);
    whittle_buffer_string(&names, "|");
    WHITTLE_EACH (file, &input.extras)
        whittle_buffer_format(&names, " %s", file->name);
    assert_string_equal(whittle_buffer_view(&names).bytes, row->files);
}

static int make_tree(void **state)
{
    (void)state;
    whittle_error error;
    top = whittle_format(whittle_test_arena(), "/tmp/whittle-gather-XXXXXX");
    assert_non_null(mkdtemp(top));
    for (size_t i = 0; i < WHITTLE_COUNT(tree); i++)
        assert_int_equal(
            whittle_file_write(whittle_path_join(whittle_test_arena(), top, tree[i][0]),
                               whittle_text_of(tree[i][1]),
                               whittle_starts_with(tree[i][1], ELF) ? 0755 : 0644, &error),
            WHITTLE_OK);
    return 0;
}

static int remove_tree(void **state)
{
    (void)state;
    whittle_error error;
    return whittle_tree_remove(top, &error);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, command, check_row);
    return whittle_test_run(make_tree, remove_tree);
}
