#include "workspace/load.h"

#include "base/fs.h"
#include "support/sandbox.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static whittle_error error;

static const char *names(const whittle_fileset *files)
{
    whittle_buffer all = { .arena = whittle_test_arena() };
    WHITTLE_EACH (file, files)
        whittle_buffer_format(&all, "%s ", file->name);
    return whittle_buffer_view(&all).bytes;
}

static whittle_load loaded(const char *path)
{
    whittle_load load = { .arena = whittle_test_arena() };
    assert_int_equal(whittle_load_path(&load, path, path, false, &error), WHITTLE_OK);
    return load;
}

static void leaves_out_what_is_not_input(void **state)
{
    (void)state;
    whittle_test_put("p/b/x.c", "b");
    whittle_test_put("p/a/x.c", "a");
    whittle_test_put("p/.config", "c");
    whittle_test_put("p/.git/HEAD", "");
    whittle_test_put("p/a/.svn/entries", "");
    whittle_test_put("p/.x.c.whittle", "");
    whittle_test_put("p/" WHITTLE_TEMPORARY_PREFIX "123456", "");
    assert_int_equal(mkfifo("p/pipe", 0600), 0);
    assert_int_equal(mkdir("p/obj", 0700), 0);

    whittle_load load = loaded("p");
    assert_string_equal(names(&load.files), "p/.config p/a/x.c p/b/x.c ");
    assert_string_equal(load.files.items[2].text.bytes, "b");
    assert_string_equal(names(&load.fixed), "p/obj/.keep ");
}

static void fixes_what_links_lead_to(void **state)
{
    (void)state;
    whittle_test_put("p/free.c", "");
    whittle_test_put("p/target.h", "t");
    whittle_test_put("elsewhere/far.h", "f");
    assert_int_equal(symlink("target.h", "p/near.h") || symlink("../elsewhere", "p/include") ||
                         symlink(".", "p/loop") || symlink("nothing", "p/dangling"),
                     0);

    whittle_load load = loaded("p");
    assert_string_equal(names(&load.files), "p/free.c ");
    assert_string_equal(names(&load.fixed), "p/include/far.h p/near.h p/target.h ");
}

static void holds_a_name_once(void **state)
{
    (void)state;
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/m.txt", "m");
    whittle_test_put("p/z.c", "z");

    whittle_load load = loaded("p/z.c");
    assert_int_equal(whittle_load_path(&load, "p/m.txt", "p/m.txt", true, &error), WHITTLE_OK);
    assert_int_equal(whittle_load_path(&load, "p", "p", false, &error), WHITTLE_OK);
    assert_string_equal(names(&load.files), "p/a.c p/z.c ");
    assert_string_equal(names(&load.fixed), "p/m.txt ");
}

static void refuses_past_the_limits_before_reading(void **state)
{
    (void)state;
    whittle_load load = { .arena = whittle_test_arena() };
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/huge.c", "");
    assert_int_equal(truncate("p/huge.c", WHITTLE_MOST_BYTES), 0);
    assert_int_equal(whittle_load_path(&load, "p", "p", false, &error), WHITTLE_ERR_LIMIT);
    assert_string_equal(error.message, "p/huge.c takes the input past the limit of 64 MiB");
    assert_int_equal(load.files.count, 0);

    load = (whittle_load){ .arena = load.arena, .count = WHITTLE_MOST_FILES - 1 };
    assert_int_equal(whittle_load_path(&load, "p/a.c", "a.c", false, &error), WHITTLE_OK);
    assert_int_equal(whittle_load_path(&load, "p/a.c", "b.c", false, &error), WHITTLE_ERR_LIMIT);

    const char *deep = "a.c";
    for (int i = 0; i <= WHITTLE_MOST_DEPTH; i++)
        deep = whittle_path_join(load.arena, "d", deep);
    whittle_test_put(deep, "a");
    load = (whittle_load){ .arena = load.arena };
    assert_int_equal(whittle_load_path(&load, "d", "d", false, &error), WHITTLE_ERR_LIMIT);
}

static void names_the_cause_of_unusable_text(void **state)
{
    (void)state;
#define TEXT(literal)                                                                              \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }
    static const struct {
        whittle_text text;
        const char *complaint;
    } rows[] = {
        { TEXT(""), "a.c is empty" },
        { TEXT("\xFF\xFEi\0n\0t\0"), "UTF-16" },
        { TEXT("\xFE\xFF\0i\0n\0t"), "UTF-16" },
        { TEXT("i\0n\0t\0 \0x\0;\0"), "UTF-16" },
        { TEXT("\0\0\xFE\xFF\0\0\0i"), "UTF-32" },
        { TEXT("\xEF\xBB\xBFint x;\r\n"), NULL },
        { TEXT("int x; /* \xE9\0 */"), NULL },
        { TEXT("// x\rint x;\r"), "CR alone" },
        { TEXT("int x;\rint y;\r"), NULL },
        { TEXT(";"), NULL },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(rows); i++) {
        whittle_fileset files = { &(whittle_file){ "a.c", rows[i].text }, 1 };
        whittle_status status = whittle_load_check(&files, &error);
        assert_int_equal(status, rows[i].complaint ? WHITTLE_ERR_ARGUMENT : WHITTLE_OK);
        assert_true(!rows[i].complaint || strstr(error.message, rows[i].complaint));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_SANDBOXED(leaves_out_what_is_not_input),
        WHITTLE_SANDBOXED(fixes_what_links_lead_to),
        WHITTLE_SANDBOXED(holds_a_name_once),
        WHITTLE_SANDBOXED(refuses_past_the_limits_before_reading),
        cmocka_unit_test(names_the_cause_of_unusable_text),
    };
    return cmocka_run_group_tests_name("load", tests, NULL, NULL);
}
