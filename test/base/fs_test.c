#include "base/fs.h"
#include "support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static whittle_error error;

static int enter_folder(void **state)
{
    *state = mkdtemp(whittle_format(whittle_test_arena(), "/tmp/fs-XXXXXX"));
    return *state ? chdir(*state) : -1;
}

static int leave_folder(void **state)
{
    return chdir("/") || whittle_tree_remove(*state, &error);
}

static const char *content(const char *path)
{
    whittle_text text;
    assert_int_equal(whittle_file_read(whittle_test_arena(), path, &text, &error), WHITTLE_OK);
    return text.bytes;
}

static void paths_are_resolved_as_text(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_test_arena();
    assert_string_equal(whittle_path_absolute(arena, "/a/b", "../c//./d/"), "/a/c/d");
    assert_string_equal(whittle_path_absolute(arena, "/a", "../../.."), "/");
    assert_string_equal(whittle_path_absolute(arena, "/a", "/b"), "/b");
    assert_string_equal(whittle_path_folder(arena, "/a"), "/");
    assert_string_equal(whittle_path_folder(arena, "a"), ".");
    assert_string_equal(whittle_path_below("/", "/a/b"), "a/b");
    assert_string_equal(whittle_path_below("/a", "/a"), "");
    assert_null(whittle_path_below("/a", "/ab"));
}

static void replacing_sets_the_mode_and_keeps_a_link(void **state)
{
    (void)state;
    assert_int_equal(whittle_file_replace("a/b/real", whittle_text_of("old"), 0600, &error), 0);
    assert_int_equal(symlink("a/b/real", "link"), 0);
    assert_int_equal(whittle_file_replace("link", whittle_text_of("new"), 0466, &error), 0);
    assert_string_equal(content("a/b/real"), "new");
    struct stat about;
    assert_int_equal(stat("link", &about), 0);
    assert_int_equal(about.st_mode & 0777, 0466);
}

static void a_failed_replacement_leaves_the_old_file(void **state)
{
    (void)state;
    whittle_file_write("file", whittle_text_of("old"), 0600, &error);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4, before.rlim_max });
    whittle_status status = whittle_file_replace("file", whittle_text_of("too long"), 0600, &error);
    setrlimit(RLIMIT_FSIZE, &before);

    assert_int_equal(status, WHITTLE_ERR_SYSTEM);
    assert_string_equal(content("file"), "old");
    whittle_strings names;
    whittle_folder_list(whittle_test_arena(), ".", &names, &error);
    assert_int_equal(names.count, 1);
}

static void removes_any_tree_and_follows_no_link(void **state)
{
    /* Modes mean nothing to root. */
    bool root = geteuid() == 0 && chown(".", 65534, 65534) == 0 && seteuid(65534) == 0;
    whittle_file_write("outside/precious", whittle_text_of("kept"), 0600, &error);
    whittle_file_write("tree/shut/read-only/file", whittle_text_of(""), 0400, &error);
    assert_int_equal(symlink("../outside", "tree/link") | chmod("tree/shut/read-only", 0500) |
                         chmod("tree/shut", 0) | chdir("tree"),
                     0);
    for (int depth = 0; depth < 1100; depth++)
        assert_int_equal(mkdir("deep", 0700) | chdir("deep"), 0);
    assert_int_equal(chdir(*state), 0);

    whittle_status status = whittle_tree_remove("tree", &error);
    assert_true(!root || seteuid(0) == 0);
    assert_int_equal(status, WHITTLE_OK);
    assert_int_equal(access("tree", F_OK), -1);
    assert_string_equal(content("outside/precious"), "kept");
    assert_int_equal(whittle_tree_remove("tree", &error), WHITTLE_OK);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_resolved_as_text),
        IN_FOLDER(replacing_sets_the_mode_and_keeps_a_link),
        IN_FOLDER(a_failed_replacement_leaves_the_old_file),
        IN_FOLDER(removes_any_tree_and_follows_no_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
