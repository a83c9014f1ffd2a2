/* Reads the log that the runs on the original keep; runner.h has its format. */
#include "input/used.h"

#include "base/fs.h"
#include "input/load.h"
#include "input/products.h"
#include "runner/runner.h"

#include <string.h>
#include <sys/stat.h>

typedef struct usage {
    whittle_arena *arena;
    const whittle_input *all;
    whittle_input *used;
    whittle_strings log, listed; /* both sorted */
} usage;

/* A kernel that was captured from an application has none. */
static whittle_strings read_log(whittle_arena *arena, const whittle_input *input)
{
    return input->log ? whittle_list_file_read(arena, input->log) : (whittle_strings){ 0 };
}

static bool logged(const usage *use, char letter, const char *name)
{
    return name && whittle_strings_sorted_contain(&use->log,
                                                  whittle_format(use->arena, "%c%s", letter, name));
}

static bool was_opened(const usage *use, const whittle_file *file)
{
    return logged(use, WHITTLE_LOG_OPENED, file->name) ||
           (file->path &&
            logged(use, WHITTLE_LOG_OPENED, whittle_path_real(use->arena, file->path)));
}

static whittle_status add_extra(const usage *use, whittle_file extra, whittle_error *error)
{
    extra.unopened = extra.path && !was_opened(use, &extra);
    if (extra.unopened && !logged(use, WHITTLE_LOG_SEEN, extra.name))
        return WHITTLE_OK;
    if (!extra.unopened)
        WHITTLE_TRY(whittle_extra_read(use->arena, &extra, WHITTLE_LARGE_EXTRA, error));
    WHITTLE_PUSH(use->arena, &use->used->extras, extra);
    return WHITTLE_OK;
}

/* The root may be a home folder, whose hidden files are the tools' settings. */
static bool belongs_to_input(const usage *use, const char *name)
{
    if (*name == '/' || *name == '.' || strstr(name, "/."))
        return false;
    const char *root = use->all->root, *path = whittle_path_join(use->arena, root, name);
    bool belongs = whittle_path_is_file(path) && !whittle_products_skip(use->arena, path, false);
    while (belongs && strcmp(path = whittle_path_folder(use->arena, path), root) != 0)
        belongs = !whittle_products_skip(use->arena, path, true) &&
                  !whittle_path_is_scratch(use->arena, path);
    return belongs;
}

static whittle_status add_found(const usage *use, const char *name, whittle_error *error)
{
    struct stat about;
    const char *path = whittle_path_join(use->arena, use->all->root, name);
    if (whittle_strings_sorted_contain(&use->listed, name) ||
        logged(use, WHITTLE_LOG_WRITTEN, name) || !belongs_to_input(use, name) ||
        stat(path, &about) != 0)
        return WHITTLE_OK;
    return add_extra(use,
                     (whittle_file){ .name = name,
                                     .text = whittle_text_of(""),
                                     .mode = about.st_mode & 0777,
                                     .path = path,
                                     .on_disk = true },
                     error);
}

/* A build may count on a folder, though it uses none of the files in it. */
static void keep_folder(const usage *use, const char *name)
{
    whittle_input *used = use->used;
    if (*name && strcmp(name, ".") != 0 && !whittle_input_holds(used, name) &&
        whittle_input_holds(use->all, name) && !whittle_strings_sorted_contain(&use->listed, name))
        WHITTLE_PUSH(use->arena, &used->extras, whittle_extra_for_folder(use->arena, name));
}

static void keep_folders(const usage *use)
{
    const char *last = "";
    WHITTLE_EACH (entry, &use->log) {
        const char *name = *entry + 1;
        if (**entry == WHITTLE_LOG_WRITTEN)
            name = whittle_path_folder(use->arena, name);
        if (*name != '/' && strcmp(name, last) != 0 &&
            whittle_path_is_folder(whittle_path_join(use->arena, use->all->root, name)))
            keep_folder(use, name);
        last = name;
    }
}

/* An old object would stand in for a source that a candidate has dropped. */
static void cover(const usage *use)
{
    whittle_input *used = use->used;
    whittle_strings names = { 0 };
    WHITTLE_EACH (file, &used->files)
        WHITTLE_PUSH(use->arena, &names, file->name);
    WHITTLE_EACH (file, &used->extras)
        if (file->path)
            WHITTLE_PUSH(use->arena, &names, file->name);
    WHITTLE_EACH (entry, &use->log)
        if (**entry == WHITTLE_LOG_WRITTEN &&
            whittle_path_is_product(whittle_path_join(use->arena, used->root, *entry + 1)))
            WHITTLE_PUSH(use->arena, &names, *entry + 1);
    used->covered = whittle_strings_distinct(use->arena, &names);
}

whittle_status whittle_input_used(whittle_arena *arena, const whittle_input *input,
                                  whittle_input *out, whittle_error *error)
{
    whittle_strings entries = read_log(arena, input);
    whittle_input used = *input;
    usage use = { .arena = arena,
                  .all = input,
                  .used = &used,
                  .log = whittle_strings_distinct(arena, &entries) };
    used.files = used.extras = (whittle_fileset){ 0 };
    used.log = NULL;

    /* The commands depend on the sources. If they open none, it is by size, or through a server. */
    bool any_opened = false;
    WHITTLE_EACH (file, &input->files)
        any_opened = any_opened || was_opened(&use, file);
    WHITTLE_EACH (file, &input->files) {
        WHITTLE_PUSH(arena, &use.listed, file->name);
        if (!file->path || !any_opened || was_opened(&use, file))
            WHITTLE_PUSH(arena, &used.files, *file);
        else
            WHITTLE_TRY(add_extra(&use, *file, error));
    }
    WHITTLE_EACH (extra, &input->extras) {
        WHITTLE_PUSH(arena, &use.listed, extra->name);
        WHITTLE_TRY(add_extra(&use, *extra, error));
    }
    whittle_strings_sort(&use.listed);

    WHITTLE_EACH (entry, &use.log)
        if (input->overlaid && **entry == WHITTLE_LOG_OPENED)
            WHITTLE_TRY(add_found(&use, *entry + 1, error));
    keep_folders(&use);
    cover(&use);
    *out = used;
    return WHITTLE_OK;
}

bool whittle_input_all_used(const whittle_input *input, const whittle_input *used)
{
    WHITTLE_EACH (extra, &input->extras) {
        const whittle_file *kept = whittle_fileset_find(&used->extras, extra->name);
        if (!kept || kept->unopened)
            return false;
    }
    return used->files.count == input->files.count;
}

bool whittle_input_was_read(whittle_arena *arena, const whittle_input *input, bool or_seen)
{
    whittle_strings entries = read_log(arena, input);
    usage use = { .arena = arena, .log = whittle_strings_distinct(arena, &entries) };
    WHITTLE_EACH (file, &input->files)
        if (was_opened(&use, file) || (or_seen && logged(&use, WHITTLE_LOG_SEEN, file->name)))
            return true;
    return false;
}
