#include "input/load.h"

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

static void add(whittle_selection *selection, const char *path, whittle_selected_as role)
{
    WHITTLE_PUSH(whittle_test_arena(), &selection->paths,
                 (whittle_selected){ .path = path, .name = path, .role = role });
}

static whittle_status try_load(const char *path, whittle_selection selection, whittle_input *out)
{
    add(&selection, path, WHITTLE_SELECTED_REDUCED);
    return whittle_input_load(whittle_test_arena(), &selection, out, &error);
}

static whittle_input loaded(const char *path, whittle_selection selection)
{
    whittle_input input;
    assert_int_equal(try_load(path, selection, &input), WHITTLE_OK);
    return input;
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

    whittle_input load = loaded("p", (whittle_selection){ 0 });
    assert_string_equal(names(&load.files), "p/.config p/a/x.c p/b/x.c ");
    assert_string_equal(load.files.items[2].text.bytes, "b");
    assert_string_equal(names(&load.extras), "p/obj/.keep ");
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

    whittle_input load = loaded("p", (whittle_selection){ 0 });
    assert_string_equal(names(&load.files), "p/free.c ");
    assert_string_equal(names(&load.extras), "p/include/far.h p/near.h p/target.h ");
}

static void holds_a_name_once(void **state)
{
    (void)state;
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/m.txt", "m");
    whittle_test_put("p/z.c", "z");

    whittle_selection selection = { 0 };
    add(&selection, "p/z.c", WHITTLE_SELECTED_REDUCED);
    add(&selection, "p/m.txt", WHITTLE_SELECTED_EXTRA);
    add(&selection, "p", WHITTLE_SELECTED_AROUND);
    whittle_input load = loaded("p", selection);
    assert_string_equal(names(&load.files), "p/a.c p/z.c ");
    assert_string_equal(names(&load.extras), "p/m.txt ");
}

static void leaves_large_data_on_disk(void **state)
{
    (void)state;
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/Makefile", "all:");
    whittle_test_put("p/data.bin", "");
    assert_int_equal(truncate("p/data.bin", WHITTLE_MOST_BYTES + 1), 0);
    whittle_input load = loaded("p", (whittle_selection){ .sources_only = true });
    assert_string_equal(names(&load.files), "p/a.c ");
    assert_string_equal(names(&load.extras), "p/Makefile p/data.bin ");
    assert_string_equal(load.extras.items[0].text.bytes, "all:");
    assert_true(load.extras.items[1].on_disk);
}

static void refuses_past_the_limits_before_reading(void **state)
{
    (void)state;
    whittle_input load;
    whittle_selection many = { 0 }, none = { 0 };
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/huge.c", "");
    assert_int_equal(truncate("p/huge.c", WHITTLE_MOST_BYTES), 0);
    assert_int_equal(try_load("p", none, &load), WHITTLE_ERR_LIMIT);
    assert_string_equal(error.message, "p/huge.c takes the input past the limit of 64 MiB");
    assert_int_equal(load.files.count, 0);

    for (int i = 1; i < WHITTLE_MOST_FILES; i++)
        add(&many, "p/a.c", WHITTLE_SELECTED_REDUCED);
    assert_int_equal(try_load("p/a.c", many, &load), WHITTLE_OK);
    add(&many, "p/a.c", WHITTLE_SELECTED_REDUCED);
    assert_int_equal(try_load("p/a.c", many, &load), WHITTLE_ERR_LIMIT);

    const char *deep = "a.c";
    for (int i = 0; i <= WHITTLE_MOST_DEPTH; i++)
        deep = whittle_path_join(whittle_test_arena(), "d", deep);
    whittle_test_put(deep, "a");
    assert_int_equal(try_load("d", none, &load), WHITTLE_ERR_LIMIT);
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
        WHITTLE_SANDBOXED(leaves_large_data_on_disk),
        WHITTLE_SANDBOXED(refuses_past_the_limits_before_reading),
        cmocka_unit_test(names_the_cause_of_unusable_text),
    };
    return cmocka_run_group_tests_name("load", tests, NULL, NULL);
}
