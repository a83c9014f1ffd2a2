/* Gathering works on absolute paths: first what is to be reduced, then the headers that it needs,
 * then the root that holds them all. Only then do files get their names and are read. */
#include "input/gather.h"

#include "base/fs.h"
#include "input/includes.h"
#include "input/load.h"
#include "input/products.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

typedef struct gathering {
    whittle_arena *arena;
    const whittle_gather_request *request;
    whittle_words words;     /* of all the commands */
    whittle_strings reduced; /* files */
    size_t named;            /* how many of them were named; the rest are headers */
    whittle_strings folders;
    whittle_strings projects; /* around the files that the user named; they come as extras */
    whittle_strings fixed;    /* extras that have a say in where the root is */
    const char *root;
} gathering;

static void release_glob(void *found)
{
    globfree(found);
}

static void add_matches(gathering *gather, const whittle_word *word)
{
    glob_t *found = WHITTLE_NEW(gather->arena, glob_t);
    int result = glob(word->path, 0, NULL, found);
    whittle_arena_defer(gather->arena, release_glob, found);
    for (size_t i = 0; result == 0 && i < found->gl_pathc; i++) {
        whittle_word match = *word;
        match.path = found->gl_pathv[i];
        WHITTLE_PUSH(gather->arena, &gather->words, match);
    }
}

static void read_line(gathering *gather, const char *line)
{
    const char *folder = gather->request->folder;
    whittle_words words = whittle_words_read(gather->arena, folder,
                                             whittle_words_expand(gather->arena, folder, line));
    WHITTLE_EACH (word, &words) {
        if (word->role == WHITTLE_WORD_PATH && word->shell.expands)
            add_matches(gather, word);
        else
            WHITTLE_PUSH(gather->arena, &gather->words, *word);
    }
}

static bool names_file(const whittle_word *word)
{
    return word->role == WHITTLE_WORD_PATH && whittle_path_is_file(word->path);
}

static bool names_source(const whittle_word *word)
{
    return names_file(word) && whittle_path_is_source(word->path);
}

static bool is_project(whittle_arena *arena, const char *folder)
{
    static const char *const names[] = { "Makefile", "makefile", "GNUmakefile", "CMakeLists.txt",
                                         "meson.build" };
    for (size_t i = 0; i < WHITTLE_COUNT(names); i++)
        if (whittle_path_is_file(whittle_path_join(arena, folder, names[i])))
            return true;
    return false;
}

static whittle_strings find_projects(const gathering *gather)
{
    whittle_arena *arena = gather->arena;
    whittle_strings projects = { 0 };
    bool compiles = false;
    WHITTLE_EACH (word, &gather->words)
        compiles |= names_source(word);

    /* `cd` into a project to compile one file does not need the rest, but `make -C` does. */
    const char *before = "";
    WHITTLE_EACH (word, &gather->words) {
        bool entered = word->role == WHITTLE_WORD_FOLDER;
        if ((compiles ? entered && strcmp(before, "cd") != 0
                      : entered || word->role == WHITTLE_WORD_PATH) &&
            is_project(arena, word->path) && !whittle_products_skip(arena, word->path, true))
            whittle_strings_add_once(arena, &projects, word->path);
        before = word->shell.text;
    }
    if (!compiles && !projects.count && gather->request->lines_run &&
        is_project(arena, gather->request->folder))
        WHITTLE_PUSH(arena, &projects, gather->request->folder);
    return projects;
}

/* The sources that the commands name, and their projects; or else any data that they name. */
static whittle_status choose_from_commands(gathering *gather, whittle_error *error)
{
    whittle_arena *arena = gather->arena;
    WHITTLE_EACH (word, &gather->words) {
        if (names_source(word))
            whittle_strings_add_once(arena, &gather->reduced, word->path);
        else if (word->role == WHITTLE_WORD_PATH && whittle_path_is_source(word->path) &&
                 gather->request->arguments.count)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "there is no file %s",
                                word->shell.text);
    }
    gather->folders = find_projects(gather);
    if (gather->reduced.count || gather->folders.count)
        return WHITTLE_OK;

    WHITTLE_EACH (word, &gather->words)
        if (gather->request->arguments.count && names_file(word) && access(word->path, X_OK) != 0)
            whittle_strings_add_once(arena, &gather->reduced, word->path);
    if (gather->reduced.count)
        return WHITTLE_OK;
    return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                        "the command names no source file that exists; name the files or the "
                        "folder to reduce");
}

static whittle_status choose(gathering *gather, whittle_error *error)
{
    const whittle_gather_request *request = gather->request;
    WHITTLE_EACH (given, &request->paths) {
        const char *path = whittle_path_absolute(gather->arena, request->folder, *given);
        if (access(path, R_OK) != 0) {
            whittle_fail_errno(error, "cannot read %s", *given);
            return WHITTLE_ERR_ARGUMENT;
        }
        whittle_strings_add_once(gather->arena,
                                 whittle_path_is_folder(path) ? &gather->folders : &gather->reduced,
                                 path);
    }
    if (!request->paths.count)
        WHITTLE_TRY(choose_from_commands(gather, error));
    else if (!gather->folders.count)
        gather->projects = find_projects(gather);
    gather->named = gather->reduced.count;
    return WHITTLE_OK;
}

static void widen_root(gathering *gather, const char *folder)
{
    gather->root = whittle_path_common(gather->arena, gather->root ? gather->root : folder, folder);
}

static void widen_to_files(gathering *gather, const whittle_strings *paths)
{
    WHITTLE_EACH (path, paths)
        widen_root(gather, whittle_path_folder(gather->arena, *path));
}

/* Whether a path belongs with the input, rather than with the machine. */
static bool is_local(const gathering *gather, const whittle_word *word)
{
    static const char *const installed[] = { "/usr", "/opt", "/lib", "/nix", "/snap", "/etc" };
    if (word->shell.text[word->prefix] != '/' || whittle_path_below(gather->root, word->path))
        return true;
    const char *start = gather->request->folder;
    if (strcmp(start, "/") != 0 && whittle_path_below(start, word->path))
        return true;
    for (size_t i = 0; i < WHITTLE_COUNT(installed); i++)
        if (whittle_path_below(installed[i], word->path))
            return false;
    gathering wider = *gather;
    widen_root(&wider, word->path);
    return strcmp(wider.root, "/") != 0 && strcmp(wider.root, "/home") != 0;
}

static whittle_status add_headers(gathering *gather, whittle_error *error)
{
    whittle_arena *arena = gather->arena;
    whittle_strings searched = { 0 };
    WHITTLE_EACH (word, &gather->words)
        if (word->role == WHITTLE_WORD_HEADERS && is_local(gather, word))
            whittle_strings_add_once(arena, &searched, word->path);

    WHITTLE_EACH (word, &gather->words) {
        if (word->role == WHITTLE_WORD_INCLUDE && is_local(gather, word)) {
            const char *header =
                whittle_path_is_file(word->path)
                    ? word->path
                    : whittle_include_find(arena, &searched, NULL, word->shell.text + word->prefix);
            if (header)
                whittle_strings_add_once(arena, &gather->reduced, header);
        } else if (names_source(word) && is_local(gather, word)) {
            whittle_strings_add_once(arena, &gather->fixed, word->path);
        }
    }
    WHITTLE_TRY(whittle_includes_follow(arena, &searched, &gather->reduced, error));
    return whittle_includes_follow(arena, &searched, &gather->fixed, error);
}

/* Shell lines are left as they are where that can be, so the root takes in the folder where
 * they start, unless they lead somewhere else by absolute paths alone. */
static bool keeps_start(const gathering *gather)
{
    const char *start = gather->request->folder;
    if (!gather->request->lines_run)
        return false;
    if (strcmp(start, "/") != 0 && whittle_path_below(start, gather->root))
        return true;
    WHITTLE_EACH (word, &gather->words)
        if (word->path && word->shell.text[word->prefix] != '/' &&
            word->role != WHITTLE_WORD_OUTPUT && whittle_path_below(gather->root, word->path))
            return true;
    return whittle_path_below(gather->root, start) != NULL;
}

/* Whether the line compiles a source to this object file without saying so. */
static bool has_source(const gathering *gather, const char *object)
{
    const char *name = whittle_path_base(object);
    if (!whittle_ends_with(name, ".o"))
        return false;
    WHITTLE_EACH (word, &gather->words)
        if (names_source(word) &&
            strncmp(whittle_path_base(word->path), name, strlen(name) - 1) == 0)
            return true;
    return false;
}

/* Data, scripts, libraries and makefiles that the commands read below the root. */
static void add_mentioned(gathering *gather)
{
    static const char *const makefiles[] = { "GNUmakefile", "makefile", "Makefile" };
    WHITTLE_EACH (word, &gather->words) {
        if (names_file(word) && whittle_path_below(gather->root, word->path) &&
            !(whittle_path_is_product(word->path) &&
              (access(word->path, X_OK) == 0 || has_source(gather, word->path))))
            whittle_strings_add_once(gather->arena, &gather->fixed, word->path);
        if (word->role != WHITTLE_WORD_PROGRAM || strcmp(word->shell.text, "make") != 0)
            continue;
        for (size_t i = 0; i < WHITTLE_COUNT(makefiles); i++) {
            const char *path = whittle_path_join(gather->arena, word->folder, makefiles[i]);
            if (whittle_path_is_file(path) && whittle_path_below(gather->root, path) &&
                !whittle_products_skip(gather->arena, path, false))
                whittle_strings_add_once(gather->arena, &gather->fixed, path);
        }
    }
}

static void select_all(const gathering *gather, const whittle_strings *paths,
                       whittle_selected_as role, whittle_selection *selection)
{
    WHITTLE_EACH (given, paths) {
        const char *path = whittle_path_absolute(gather->arena, gather->request->folder, *given);
        const char *name = whittle_path_below(gather->root, path);
        WHITTLE_PUSH(gather->arena, &selection->paths,
                     (whittle_selected){ .path = path,
                                         .name = name ? name : whittle_path_base(path),
                                         .role = role });
    }
}

/* Makefiles stay whole: their flags may be the cause. */
static whittle_status load_input(const gathering *gather, whittle_input *input,
                                 whittle_error *error)
{
    whittle_selection selection = { .sources = gather->request->files,
                                    .skip = whittle_products_skip,
                                    .context = gather->arena,
                                    .sources_only = true };
    select_all(gather, &gather->reduced, WHITTLE_SELECTED_REDUCED, &selection);
    select_all(gather, &gather->folders, WHITTLE_SELECTED_REDUCED, &selection);
    select_all(gather, &gather->fixed, WHITTLE_SELECTED_AROUND, &selection);
    select_all(gather, &gather->projects, WHITTLE_SELECTED_AROUND, &selection);
    select_all(gather, &gather->request->extras, WHITTLE_SELECTED_EXTRA, &selection);
    *input = (whittle_input){ .root = gather->root };
    return whittle_input_load(gather->arena, &selection, input, error);
}

/* Whether a file would stand where the output folder has one of its own. */
static bool collides(const whittle_input *input)
{
    static const char *const names[] = { "test.sh", "reproduce.sh", "report.md", "result.json" };
    for (size_t i = 0; i < WHITTLE_COUNT(names); i++)
        if (whittle_fileset_find(&input->files, names[i]) ||
            whittle_fileset_find(&input->extras, names[i]))
            return true;
    return false;
}

static whittle_status find_on_disk(gathering *gather, whittle_error *error)
{
    const whittle_gather_request *request = gather->request;
    WHITTLE_TRY(choose(gather, error));
    widen_to_files(gather, &gather->reduced);
    WHITTLE_EACH (folder, &gather->folders)
        widen_root(gather, *folder);
    WHITTLE_EACH (folder, &gather->projects)
        widen_root(gather, *folder);
    WHITTLE_TRY(add_headers(gather, error));
    widen_to_files(gather, &gather->reduced);
    widen_to_files(gather, &gather->fixed);
    WHITTLE_EACH (given, &request->extras)
        if (**given != '/')
            widen_root(gather, whittle_path_folder(
                                   gather->arena,
                                   whittle_path_absolute(gather->arena, request->folder, *given)));
    if (keeps_start(gather))
        widen_root(gather, request->folder);
    add_mentioned(gather);
    return WHITTLE_OK;
}

whittle_status whittle_input_gather(whittle_arena *arena, const whittle_gather_request *request,
                                    whittle_input *out, whittle_strings *named,
                                    whittle_error *error)
{
    gathering gather = { .arena = arena, .request = request };
    read_line(&gather, whittle_shell_join(arena, &request->arguments));
    WHITTLE_EACH (line, &request->lines)
        read_line(&gather, *line);

    if (request->files.count)
        gather.root = request->folder;
    else
        WHITTLE_TRY(find_on_disk(&gather, error));
    WHITTLE_TRY(load_input(&gather, out, error));
    if (collides(out) && !request->files.count) {
        gather.root = whittle_path_folder(arena, gather.root);
        WHITTLE_TRY(load_input(&gather, out, error));
    }
    if (collides(out))
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "an input has the name of a file of the output folder: test.sh, "
                            "reproduce.sh, report.md or result.json");

    const char *start = whittle_path_below(gather.root, request->folder);
    out->folder = start && request->lines_run ? start : "";
    out->origin = request->folder;
    *named = (whittle_strings){ 0 };
    for (size_t i = 0; i < gather.named; i++)
        WHITTLE_PUSH(arena, named, whittle_path_below(gather.root, gather.reduced.items[i]));
    WHITTLE_EACH (file, &request->files)
        WHITTLE_PUSH(arena, named, file->name);

    if (out->files.count == 0)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "there is no source file to reduce in %s",
                            gather.root);
    WHITTLE_TRY(whittle_load_check(&out->files, error));
    if (request->runner)
        WHITTLE_TRY(whittle_input_place(arena, request->runner, out, error));
    return out->overlaid ? WHITTLE_OK
                         : whittle_products_check_commands(arena, &gather.words, error);
}
