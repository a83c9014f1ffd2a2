/* Rewrites the paths in a command, word by word, and leaves every other byte of it alone. */
#include "cmdline/mapping.h"

#include "base/fs.h"
#include "cmdline/words.h"

#include <string.h>
#include <unistd.h>

typedef struct mapping {
    whittle_arena *arena;
    const whittle_input *input;
    const whittle_words *words;
    bool attached; /* the job starts in the stand-in for the folder where the user's line does */
    bool flatten;  /* outputs go to the top, since no folder can be made for them */
    bool moves;    /* the line changes folder, so a path from the root needs an anchor */
    bool anchored; /* and some word has used it */
    whittle_strings folders; /* that must exist in the job */
    whittle_fileset brought;
} mapping;

/* Whether the relative path means the same in the job, because it never leaves the root. */
static bool stays_inside(const mapping *map, const whittle_word *word)
{
    const char *at = word->shell.text + word->prefix;
    if (*at == '/' || !map->attached || !whittle_path_below(map->input->root, word->folder))
        return false;
    for (at += strcspn(at, "/");; at += 1 + strcspn(at + 1, "/")) {
        const char *start = word->shell.text + word->prefix;
        const char *part = whittle_format(map->arena, "%.*s", (int)(at - start), start);
        if (!whittle_path_below(map->input->root,
                                whittle_path_absolute(map->arena, word->folder, part)))
            return false;
        if (!*at)
            return true;
    }
}

/* The name in the job of something written outside the root. Every word that names it, or
 * something inside it, comes to the same place. */
static const char *output_name(const mapping *map, const whittle_word *word)
{
    const char *top = word->path;
    WHITTLE_EACH (other, map->words)
        if (other->role == WHITTLE_WORD_OUTPUT && whittle_path_below(other->path, top))
            top = other->path;
    const char *name = word->path + (whittle_path_base(top) - top);
    bool taken = whittle_input_holds(map->input, whittle_path_base(top));
    return taken ? whittle_format(map->arena, "out-%s", name) : name;
}

static void need_folder(mapping *map, const char *path)
{
    const char *name = whittle_path_below(map->input->root, path);
    if (name && whittle_path_is_folder(path) && !whittle_input_holds(map->input, name))
        whittle_strings_add_once(map->arena, &map->folders, name);
}

/* Whether the line makes this folder itself, with a mkdir that would fail if it were there. */
static bool line_makes(const mapping *map, const char *path)
{
    bool making = false;
    WHITTLE_EACH (word, map->words) {
        if (word->role == WHITTLE_WORD_PROGRAM || word->shell.is_operator)
            making = strcmp(word->shell.text, "mkdir") == 0;
        else if (making && word->path && strcmp(word->path, path) == 0)
            return true;
    }
    return false;
}

/* The first word of the simple command that holds this one. */
static const char *program_of(const mapping *map, const whittle_word *word)
{
    while (word > map->words->items && !word[-1].shell.is_operator)
        word--;
    return word->shell.text;
}

/* Whether the line names a source, or a folder of sources, while it stands in this folder. */
static bool builds_in(const mapping *map, const char *folder)
{
    WHITTLE_EACH (word, map->words) {
        const char *name = word->path ? whittle_path_below(map->input->root, word->path) : NULL;
        if (name && whittle_fileset_holds(&map->input->files, name) &&
            strcmp(word->folder, folder) == 0 && strcmp(program_of(map, word), "cd") != 0)
            return true;
    }
    return false;
}

/* The stand-in for something of the user's outside the root that the line changes, or NULL. */
static const char *stand_in(mapping *map, const whittle_word *word)
{
    const char *program = program_of(map, word), *name = output_name(map, word);
    if (strcmp(program, "rm") == 0 || strcmp(program, "mkdir") == 0 || strcmp(program, "tee") == 0)
        return whittle_path_is_device(word->path) || !*name ? NULL : name;
    if (strcmp(program, "cd") != 0 || !builds_in(map, word->path))
        return NULL;

    /* The name of a folder above the root may be the user's own. */
    if (whittle_path_below(word->path, map->input->root))
        name = "above";
    if (!line_makes(map, word->path))
        whittle_strings_add_once(map->arena, &map->folders, name);
    return name;
}

/* The program may write to a file that it is given, so a script must not name the real one. */
static const char *bring_inside(mapping *map, const whittle_word *word)
{
    const whittle_fileset *known[] = { &map->input->extras, &map->brought };
    for (size_t i = 0; i < WHITTLE_COUNT(known); i++)
        WHITTLE_EACH (file, known[i])
            if (file->path && strcmp(file->path, word->path) == 0)
                return file->name;
    const char *name = output_name(map, word);
    while (whittle_fileset_holds(&map->brought, name))
        name = whittle_format(map->arena, "other-%s", name);
    whittle_file file = {
        .name = name, .text = whittle_text_of(""), .mode = 0644, .path = word->path, .on_disk = true
    };
    whittle_error unreadable;
    if (whittle_extra_read(map->arena, &file, WHITTLE_LARGE_EXTRA, &unreadable) == WHITTLE_OK)
        WHITTLE_PUSH(map->arena, &map->brought, file);
    return name;
}

static bool is_data_beside(const mapping *map, const whittle_word *word)
{
    if (map->flatten || word->role != WHITTLE_WORD_PATH || word->shell.expands ||
        !whittle_starts_with(word->shell.text + word->prefix, "../"))
        return false;
    if (access(word->path, F_OK) != 0)
        return whittle_path_is_folder(whittle_path_folder(map->arena, word->path));
    return whittle_path_is_file(word->path) && access(word->path, X_OK) != 0 &&
           !whittle_path_is_product(word->path);
}

/* Returns a name in the job, an absolute path, or NULL if the word is right as it stands. */
static const char *new_path(mapping *map, const whittle_word *word)
{
    const char *given = word->shell.text + word->prefix;
    const char *name = whittle_path_below(map->input->root, word->path);
    bool absolute = *given == '/', exists = access(word->path, F_OK) == 0;

    if (word->shell.expands && strpbrk(given, "$`") && !absolute)
        return NULL;
    if (word->role == WHITTLE_WORD_TOOL)
        return !absolute && exists ? word->path : NULL;
    if (word->role == WHITTLE_WORD_OUTPUT) {
        if (whittle_path_is_device(word->path) || strcmp(given, "-") == 0)
            return NULL;
        if (map->flatten || !name || !(absolute || map->attached))
            return output_name(map, word);
    }
    const char *changed = !name && exists && !map->flatten ? stand_in(map, word) : NULL;
    if (changed)
        return changed;
    if (!name && is_data_beside(map, word) && !line_makes(map, word->path))
        return bring_inside(map, word);
    if (name && !map->flatten) {
        bool entered = word->role == WHITTLE_WORD_FOLDER;
        const char *folder = entered ? word->path : whittle_path_folder(map->arena, word->path);
        if ((entered || word->role == WHITTLE_WORD_OUTPUT) && !line_makes(map, folder))
            need_folder(map, folder);
    }

    /* What is left out of the job is still read where it is, unless the line has to build it. */
    bool looked_up =
        word->role == WHITTLE_WORD_HEADERS || (word->prefix && word->role != WHITTLE_WORD_OUTPUT);
    bool built = !looked_up && whittle_path_is_product(word->path) && access(word->path, X_OK) == 0;
    if (name && (whittle_input_holds(map->input, name) || !exists || built ||
                 (!map->flatten && !looked_up))) {
        bool strayed = map->attached && !whittle_path_below(map->input->root, word->folder);
        if (stays_inside(map, word) ||
            (!absolute && !exists && !strayed && !whittle_input_holds(map->input, name)))
            return NULL;
        return name;
    }
    /* A bare word such as `debug` may be a makefile's target, whatever folder has that name. */
    bool is_path = looked_up || strchr(given, '/') || whittle_path_is_file(word->path);
    bool rebuilt = built && !strstr(given, "..");
    return !absolute && exists && is_path && !rebuilt ? word->path : NULL;
}

static const char *spell(mapping *map, const whittle_word *word, const char *path)
{
    whittle_arena *arena = map->arena;
    const char *anchor = "";
    if (*path != '/' && map->moves) {
        anchor = *path ? "\"$top\"/" : "\"$top\"";
        map->anchored = true;
    } else if (!*path) {
        path = ".";
    } else if (*path == '-' || *path == '@' ||
               (!map->flatten && !strchr(path, '/') && strchr(word->shell.text, '/') &&
                !word->prefix && !whittle_path_is_source(path))) {
        /* Neither an option, nor a program to be looked for in PATH. */
        anchor = "./";
    }
    const char *prefix = whittle_format(arena, "%.*s", (int)word->prefix, word->shell.text);
    if (word->shell.expands) {
        /* Only the folder is quoted, so that the wildcards after it still work. */
        size_t fixed = strcspn(path, "*?[$`");
        while (fixed && path[fixed - 1] != '/')
            fixed--;
        const char *folder = whittle_format(arena, "%.*s", (int)fixed, path);
        return whittle_format(arena, "%s%s%s%s", prefix, anchor,
                              fixed ? whittle_shell_quote(arena, folder) : "", path + fixed);
    }
    return whittle_format(arena, "%s%s%s", *prefix ? whittle_shell_quote(arena, prefix) : "",
                          anchor, *path ? whittle_shell_quote(arena, path) : "");
}

static const char *rewrite(mapping *map, const char *line)
{
    whittle_arena *arena = map->arena;
    const whittle_input *input = map->input;
    const char *origin = whittle_input_origin(arena, input);
    line = whittle_words_expand(arena, origin, line);
    whittle_words words = whittle_words_read(arena, origin, line);
    map->words = &words;
    map->attached = strcmp(origin, whittle_path_absolute(arena, input->root,
                                                         map->flatten ? "" : input->folder)) == 0;
    map->moves = !map->flatten && *input->folder;
    WHITTLE_EACH (word, &words)
        map->moves |= !map->flatten && word->role == WHITTLE_WORD_FOLDER;

    whittle_buffer out = { .arena = arena };
    size_t copied = 0;
    WHITTLE_EACH (word, &words) {
        const char *path = word->path ? new_path(map, word) : NULL;
        if (!path && word->role != WHITTLE_WORD_WRAPPER)
            continue;
        whittle_buffer_add(&out, line + copied, word->shell.begin - copied);
        copied = word->shell.end;
        if (path)
            whittle_buffer_string(&out, spell(map, word, path));
        else
            copied += strspn(line + copied, " \t");
    }
    whittle_buffer_string(&out, line + copied);
    map->words = NULL;
    return whittle_buffer_view(&out).bytes;
}

whittle_strings whittle_map_arguments(whittle_arena *arena, const whittle_input *input,
                                      const whittle_strings *arguments)
{
    mapping map = { .arena = arena, .input = input, .flatten = true };
    return whittle_shell_split(arena, rewrite(&map, whittle_shell_join(arena, arguments)));
}

const char *whittle_map_line(whittle_arena *arena, whittle_input *input, const char *line)
{
    mapping map = { .arena = arena, .input = input };
    line = rewrite(&map, line);
    if (*input->folder) {
        need_folder(&map, whittle_path_absolute(arena, input->root, input->folder));
        const char *folder = whittle_format(arena, "./%s", input->folder);
        line = whittle_format(arena, "cd %s && %s", whittle_shell_quote(arena, folder), line);
    }
    WHITTLE_EACH (folder, &map.folders)
        WHITTLE_PUSH(arena, &input->extras, whittle_extra_for_folder(arena, *folder));
    WHITTLE_APPEND(arena, &input->extras, &map.brought);
    return map.anchored ? whittle_format(arena, "top=$PWD; %s", line) : line;
}

whittle_command whittle_line_command(const whittle_input *input, const char *typed,
                                     const char *mapped)
{
    return input->overlaid ? (whittle_command){ .shell = typed, .folder = input->origin }
                           : (whittle_command){ .shell = mapped };
}
