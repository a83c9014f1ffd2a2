/* Reads directives as text, since the compiler may crash, or know no option to list its headers. */
#include "input/includes.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "cmdline/words.h"
#include "input/load.h"

#include <string.h>
#include <sys/stat.h>

/* A macro that is defined as a header's name stands for `#include MACRO`. */
static const char directive[] =
    "^(?:\\xEF\\xBB\\xBF)?[ \\t]*(?:#|%:)[ \\t]*"
    "(?:include(?:_next)?|import|embed|define[ \\t]+\\w+(?=[ \\t]+[\"<].*\\.(?:h|inc|def)))"
    "(?:[ \\t]|/\\*.*?\\*/|\\\\\\r?\\n)*(?:\"([^\"\\n\\0]+)\"|<([^>\\n\\0]+)>)";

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
                                 const whittle_pattern *pattern, const whittle_strings *folders,
                                 const char *path, whittle_strings *paths, whittle_error *error)
{
    /* Loading will refuse it, without reading it. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > WHITTLE_MOST_BYTES)
        return WHITTLE_OK;

    whittle_text rest;
    WHITTLE_TRY(whittle_file_read(scratch, path, &rest, error));
    const char *beside = whittle_path_folder(scratch, path);
    for (whittle_match match; whittle_pattern_next(scratch, pattern, &rest, &match);) {
        bool quoted = match.groups[1].size > 0;
        const char *name = whittle_text_copy(scratch, match.groups[quoted ? 1 : 2]).bytes;
        const char *header = whittle_include_find(scratch, folders, quoted ? beside : NULL, name);
        if (header && !whittle_strings_contain(paths, header))
            WHITTLE_PUSH(arena, paths, whittle_format(arena, "%s", header));
    }
    return WHITTLE_OK;
}

whittle_status whittle_includes_follow(whittle_arena *arena, const whittle_strings *folders,
                                       whittle_strings *paths, whittle_error *error)
{
    const whittle_pattern *pattern = whittle_pattern_of(arena, directive);
    for (size_t i = 0; i < paths->count && paths->count <= WHITTLE_MOST_FILES; i++) {
        whittle_arena *scratch = whittle_arena_new(arena);
        whittle_status status =
            follow_one(arena, scratch, pattern, folders, paths->items[i], paths, error);
        whittle_arena_free(scratch);
        WHITTLE_TRY(status);
    }
    return WHITTLE_OK;
}
