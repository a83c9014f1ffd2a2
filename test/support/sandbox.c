#include "support/sandbox.h"

#include "base/fs.h"

#include <stdlib.h>
#include <unistd.h>

static const char *outer_temporary;

int whittle_test_enter_sandbox(void **state)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_error error;

    if (!outer_temporary)
        outer_temporary = whittle_format(arena, "%s", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    char *top = whittle_format(arena, "%s/whittle-test-XXXXXX", outer_temporary);
    *state = top;
    return !mkdtemp(top) || chdir(top) != 0 || whittle_folder_make("work", &error) ||
           whittle_folder_make("tmp", &error) ||
           setenv("TMPDIR", whittle_path_join(arena, top, "tmp"), 1) != 0 || chdir("work") != 0;
}

int whittle_test_leave_sandbox(void **state)
{
    whittle_error error;
    return chdir("/") != 0 || setenv("TMPDIR", outer_temporary, 1) != 0 ||
           whittle_tree_remove(*state, &error);
}

void whittle_test_put(const char *path, const char *text)
{
    whittle_error error;
    assert_int_equal(whittle_file_write(path, whittle_text_of(text), 0644, &error), WHITTLE_OK);
}

const char *whittle_test_get(const char *path)
{
    whittle_error error;
    whittle_text text;
    return whittle_file_read(whittle_test_arena(), path, &text, &error) ? "(missing)" : text.bytes;
}

const char *whittle_test_list(const char *path)
{
    whittle_buffer listing = { .arena = whittle_test_arena() };
    whittle_strings names;
    whittle_error error;

    assert_int_equal(whittle_folder_list(listing.arena, path, &names, &error), WHITTLE_OK);
    WHITTLE_EACH (name, &names)
        whittle_buffer_format(&listing, "%s ", *name);
    return whittle_buffer_view(&listing).bytes;
}
