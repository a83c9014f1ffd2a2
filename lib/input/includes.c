/* Reads the directives itself, since the compiler may crash, or know no option to list its headers.
 */
#include "input/includes.h"

#include "base/fs.h"
#include "cmdline/words.h"
#include "input/load.h"
#include "source/include.h"

#include <string.h>
#include <sys/stat.h>

const char *whittle_include_find(whittle_arena *arena, const whittle_strings *folders,
                                 const char *beside, const char *name)
{
    if (*name == '/')
        return NULL;
    for (size_t i = beside ? 0 : 1; i <= folders->count; i++) {
        const char *path = whittle_path_absolute(arena, i ? folders->items[i - 1] : beside, name);
        if (whittle_path_is_file(path))
            return path;
    }
    return NULL;
}

static whittle_status follow_one(whittle_arena *arena, whittle_arena *scratch,
                                 const whittle_strings *folders, const char *path,
                                 whittle_strings *paths, whittle_error *error)
{
    /* Loading will refuse it, without reading it. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > WHITTLE_MOST_BYTES)
        return WHITTLE_OK;

    whittle_text text;
    WHITTLE_TRY(whittle_file_read(scratch, path, &text, error));
    if (whittle_file_language(&(whittle_file){ .name = path, .text = text }) ==
        WHITTLE_LANGUAGE_BINARY)
        return WHITTLE_OK;
    const char *beside = whittle_path_folder(scratch, path);
    whittle_includes includes = whittle_includes_of(scratch, text);
    WHITTLE_EACH (include, &includes) {
        const char *header =
            include->name ? whittle_include_find(scratch, folders, include->quoted ? beside : NULL,
                                                 include->name)
                          : NULL;
        if (header && !whittle_strings_contain(paths, header))
            WHITTLE_PUSH(arena, paths, whittle_format(arena, "%s", header));
    }
    return WHITTLE_OK;
}

whittle_status whittle_includes_follow(whittle_arena *arena, const whittle_strings *folders,
                                       whittle_strings *paths, whittle_error *error)
{
    for (size_t i = 0; i < paths->count && paths->count <= WHITTLE_MOST_FILES; i++) {
        whittle_arena *scratch = whittle_arena_new(arena);
        whittle_status status = follow_one(arena, scratch, folders, paths->items[i], paths, error);
        whittle_arena_free(scratch);
        WHITTLE_TRY(status);
    }
    return WHITTLE_OK;
}
