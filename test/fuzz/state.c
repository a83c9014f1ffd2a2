/* The journal of an unfinished update and the state file, as a crash or a stranger's archive might
 * leave them. No journal may reach the file that lies outside the folder. */
#include "base/fs.h"
#include "fuzz.h"
#include "workspace/workspace.h"

static whittle_error error;

static void put(whittle_arena *arena, const char *name, whittle_text text)
{
    whittle_status status = whittle_file_write(
        whittle_path_join(arena, whittle_fuzz_folder(), name), text, 0600, &error);
    assert(status == WHITTLE_OK);
}

void whittle_fuzz(whittle_arena *arena, whittle_text input)
{
    const char *top = whittle_fuzz_folder();
    whittle_folder_empty(top, &error);

    /* The folder is deep enough that a journal which did escape would still land in `top`. */
    whittle_file file = { "p/a", whittle_text_of("text"), 0600 };
    const char *path = whittle_path_join(arena, top, "1/2/3/4/p");
    put(arena, "1/2/3/4/p/a", file.text);
    put(arena, "1/2/3/4/b", file.text);
    put(arena, "1/2/3/4/.p.whittle-update/0", whittle_text_of("staged"));
    bool is_journal = whittle_fuzz_choose(&input, 4) > 0;
    put(arena, is_journal ? "1/2/3/4/.p.whittle-update/journal" : "1/2/3/4/.p.whittle", input);

    whittle_places places = { &(whittle_place){ "p", path, "p", .is_folder = true }, 1 };
    whittle_workspace *workspace;
    if (whittle_workspace_open(arena, &places, &workspace, &error) == WHITTLE_OK)
        whittle_workspace_begin(workspace, &(whittle_fileset){ &file, 1 }, !is_journal,
                                &(whittle_strings){ 0 }, &error);

    whittle_text outside;
    whittle_file_read(arena, whittle_path_join(arena, top, "1/2/3/4/b"), &outside, &error);
    assert(whittle_text_equal(outside, file.text));
}
