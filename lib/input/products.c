/* Products are known by their first bytes, and build folders by the file that configuring writes.
 */
#include "input/products.h"

#include "base/fs.h"

#include <string.h>
#include <unistd.h>

static bool holds(whittle_arena *arena, const char *folder, const char *name)
{
    return access(whittle_path_join(arena, folder, name), F_OK) == 0;
}

static bool is_configured(whittle_arena *arena, const char *folder)
{
    return holds(arena, folder, "CMakeCache.txt") || holds(arena, folder, "meson-private");
}

bool whittle_products_skip(void *arena, const char *path, bool is_folder)
{
    const char *name = whittle_path_base(path);
    if (is_folder)
        return strcmp(name, "CMakeFiles") == 0 || holds(arena, path, WHITTLE_OUTPUT_STATE) ||
               (is_configured(arena, path) && !holds(arena, path, "CMakeLists.txt"));
    if (whittle_path_is_source(path))
        return false;

    /* CMake run among the sources. */
    bool generated = strcmp(name, "CMakeCache.txt") == 0 || strcmp(name, "Makefile") == 0 ||
                     strcmp(name, "build.ninja") == 0 || strcmp(name, "cmake_install.cmake") == 0;
    if (generated && is_configured(arena, whittle_path_folder(arena, path)))
        return true;
    if (whittle_ends_with(name, ".d")) {
        const char *stem = whittle_format(arena, "%.*s", (int)strlen(path) - 2, path);
        return whittle_path_is_product(stem) ||
               whittle_path_is_product(whittle_format(arena, "%s.o", stem));
    }
    return whittle_path_is_product(path);
}

static bool is_program(const whittle_word *word, const char *name)
{
    return !word->prefix && strcmp(whittle_path_base(word->shell.text), name) == 0;
}

static bool configures(const whittle_words *words)
{
    for (size_t i = 0; i + 1 < words->count; i++) {
        const char *next = words->items[i + 1].shell.text;
        if ((is_program(&words->items[i], "cmake") && strcmp(next, "--build") != 0) ||
            (is_program(&words->items[i], "meson") && strcmp(next, "compile") != 0 &&
             strcmp(next, "test") != 0))
            return true;
    }
    return false;
}

/* The configured folder that the commands build in, or NULL. */
static const char *configured_folder(whittle_arena *arena, const whittle_words *words)
{
    if (configures(words))
        return NULL;
    const char *before = "";
    bool enters = false;
    WHITTLE_EACH (word, words) {
        bool builds = word->role == WHITTLE_WORD_FOLDER || strcmp(before, "--build") == 0;
        if (builds && word->path && is_configured(arena, word->path))
            return word->path;
        enters |= builds;
        before = word->shell.text;
    }
    WHITTLE_EACH (word, words)
        if (!enters && (is_program(word, "make") || is_program(word, "ninja")) &&
            is_configured(arena, word->folder))
            return word->folder;
    return NULL;
}

whittle_status whittle_products_check_commands(whittle_arena *arena, const whittle_words *words,
                                               whittle_error *error)
{
    const char *folder = configured_folder(arena, words);
    if (folder)
        return whittle_fail(error, WHITTLE_ERR_VACUOUS,
                            "%s is a configured build folder, which points at the original "
                            "sources, and this system lets whittle put no overlay over them. Put "
                            "the step that configures it into the command, as in "
                            "'cmake -S . -B build && cmake --build build'",
                            folder);
    return WHITTLE_OK;
}
