/* Loading takes two steps. The walk lists what there is and adds up the sizes, so that input
 * past a limit is refused before a byte is read. Then the list is sorted by name, which brings
 * the mentions of one file together, and read. */
#include "input/load.h"

#include "base/fs.h"
#include "base/wordlist.h"
#include "runner/runner.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Of extras that need not be read. */
enum {
    MOST_EXTRA_BYTES = 16 << 20,
    MOST_LISTED = 500000
};

typedef struct entry {
    whittle_file file;
    const char *real; /* where a link leads, or NULL */
    whittle_selected_as role;
} entry;

/* A folder that the walk is inside of. */
typedef struct level {
    const struct level *outer;
    dev_t device;
    ino_t inode;
    unsigned depth;
} level;

typedef struct walk {
    whittle_arena *arena;
    whittle_arena *brief; /* for the list */
    const whittle_selection *selection;
    whittle_error *error;
    whittle_selected_as role; /* of the path that is being walked */
    WHITTLE_LIST(entry) entries;
    size_t count, bytes, extra_bytes;
} walk;

static whittle_status check_limits(const char *what, size_t count, size_t bytes,
                                   whittle_error *error)
{
    if (count > WHITTLE_MOST_FILES)
        return whittle_fail(error, WHITTLE_ERR_LIMIT,
                            "%s takes the input past the limit of %d files", what,
                            WHITTLE_MOST_FILES);
    if (bytes > WHITTLE_MOST_BYTES)
        return whittle_fail(error, WHITTLE_ERR_LIMIT, "%s takes the input past the limit of %d MiB",
                            what, WHITTLE_MOST_BYTES >> 20);
    return WHITTLE_OK;
}

static bool is_left_out(const char *base)
{
    return whittle_wordlist_has(".git .hg .svn .bzr .jj CVS _darcs", whittle_text_of(base)) ||
           (base[0] == '.' && strstr(base, WHITTLE_STATE_ENDING));
}

static whittle_status add_entry(walk *w, entry found, size_t size)
{
    bool counts = !w->selection->sources_only || found.role == WHITTLE_SELECTED_REDUCED;
    if (!counts && found.file.path) {
        found.file.on_disk = size > WHITTLE_LARGE_EXTRA || w->extra_bytes + size > MOST_EXTRA_BYTES;
        w->extra_bytes += found.file.on_disk ? 0 : size;
    }
    WHITTLE_PUSH(w->brief, &w->entries, found);
    if (w->entries.count > MOST_LISTED)
        return whittle_fail(w->error, WHITTLE_ERR_LIMIT,
                            "%s takes a folder past the limit of %d files of any kind",
                            found.file.name, MOST_LISTED);
    if (!counts)
        return WHITTLE_OK;
    return check_limits(found.file.name, ++w->count, w->bytes += size, w->error);
}

static whittle_status visit(walk *w, const char *path, const char *name, const struct stat *about,
                            const level *outer, bool linked);

static whittle_status visit_folder(walk *w, const char *path, const char *name, const level *here,
                                   bool linked)
{
    const whittle_selection *selection = w->selection;
    whittle_strings bases = { 0 };
    size_t before = w->entries.count;

    if (here->depth > WHITTLE_MOST_DEPTH)
        return whittle_fail(w->error, WHITTLE_ERR_LIMIT,
                            "%s is past the limit of %d folders inside one another", name,
                            WHITTLE_MOST_DEPTH);
    WHITTLE_TRY(whittle_folder_list(w->arena, path, &bases, w->error));
    WHITTLE_EACH (base, &bases) {
        const char *inner = whittle_path_join(w->arena, path, *base);
        struct stat about;
        if (is_left_out(*base) || whittle_path_is_scratch(w->arena, inner) ||
            lstat(inner, &about) != 0)
            continue;
        bool is_link = S_ISLNK(about.st_mode);
        if ((is_link && stat(inner, &about) != 0) ||
            (selection->skip && w->role != WHITTLE_SELECTED_EXTRA &&
             selection->skip(selection->context, inner, S_ISDIR(about.st_mode))))
            continue;
        WHITTLE_TRY(visit(w, inner, whittle_path_join(w->arena, name, *base), &about, here,
                          linked || is_link));
    }
    if (w->entries.count > before || !*name)
        return WHITTLE_OK;

    /* A build may count on an empty folder. */
    whittle_file keep = whittle_extra_for_folder(w->arena, name);
    return add_entry(w, (entry){ .file = keep, .role = WHITTLE_SELECTED_AROUND }, 0);
}

static whittle_status visit(walk *w, const char *path, const char *name, const struct stat *about,
                            const level *outer, bool linked)
{
    if (S_ISREG(about->st_mode)) {
        entry found = {
            .file = { .name = name,
                      .text = whittle_text_of(""),
                      .mode = about->st_mode & 0777,
                      .path = path },
            .real = linked ? whittle_path_real(w->arena, path) : NULL,
            .role = w->role,
        };
        if (w->role == WHITTLE_SELECTED_REDUCED && linked)
            found.role = WHITTLE_SELECTED_EXTRA;
        else if (w->role == WHITTLE_SELECTED_REDUCED && outer && w->selection->sources_only &&
                 !whittle_path_is_source(name))
            found.role = WHITTLE_SELECTED_AROUND;
        return add_entry(w, found, (size_t)about->st_size);
    }
    if (!S_ISDIR(about->st_mode))
        return WHITTLE_OK;

    for (const level *each = outer; each; each = each->outer)
        if (each->device == about->st_dev && each->inode == about->st_ino)
            return WHITTLE_OK;
    level here = { .outer = outer,
                   .device = about->st_dev,
                   .inode = about->st_ino,
                   .depth = outer ? outer->depth + 1 : 1 };
    return visit_folder(w, path, name, &here, linked);
}

/* A job gets a copy in place of a link. If the link's target were reduced, the copy would go
 * stale, and the test would accept files that fail where the link is real. */
static void fix_link_targets(walk *w, size_t first, const char *path, const char *name)
{
    whittle_arena *arena = w->arena;
    const char *root = whittle_path_real(arena, path);

    for (size_t i = first, count = w->entries.count; root && i < count; i++) {
        entry target = w->entries.items[i];
        const char *below = target.real ? whittle_path_below(root, target.real) : NULL;
        if (below && *below) {
            target.file.name = whittle_path_join(arena, name, below);
            target.file.path = whittle_path_join(arena, path, below);
            WHITTLE_PUSH(w->brief, &w->entries, target);
        }
    }
}

static whittle_status list(walk *w, const whittle_selected *selected)
{
    const char *path = selected->path;
    size_t first = w->entries.count;
    struct stat about;

    if (stat(path, &about) != 0)
        return whittle_fail_unreadable(w->error, path);
    if (!S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode))
        return whittle_fail(w->error, WHITTLE_ERR_ARGUMENT, "%s is neither a file nor a folder",
                            path);
    w->role = selected->role;
    WHITTLE_TRY(visit(w, path, selected->name, &about, NULL, false));
    fix_link_targets(w, first, path, selected->name);
    return WHITTLE_OK;
}

static int by_name_and_role(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    int order = strcmp(a->file.name, b->file.name);
    return order ? order : (int)b->role - (int)a->role;
}

whittle_status whittle_input_load(whittle_arena *arena, const whittle_selection *selection,
                                  whittle_input *input, whittle_error *error)
{
    walk w = {
        .arena = arena, .brief = whittle_arena_new(arena), .selection = selection, .error = error
    };
    input->files = input->extras = (whittle_fileset){ 0 };
    WHITTLE_EACH (selected, &selection->paths)
        WHITTLE_TRY(list(&w, selected));
    if (w.entries.count)
        qsort(w.entries.items, w.entries.count, sizeof(entry), by_name_and_role);

    WHITTLE_APPEND(arena, &input->files, &selection->sources);
    WHITTLE_EACH (each, &w.entries) {
        whittle_file *file = &each->file;
        bool in_memory = whittle_fileset_find(&selection->sources, file->name);
        if (in_memory && each->role == WHITTLE_SELECTED_EXTRA)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "%s is both a source and an extra",
                                file->name);
        if (in_memory || (each > w.entries.items && strcmp(each[-1].file.name, file->name) == 0))
            continue;
        if (file->path && !file->on_disk)
            WHITTLE_TRY(whittle_file_read(arena, file->path, &file->text, error));
        whittle_fileset *set =
            each->role == WHITTLE_SELECTED_REDUCED ? &input->files : &input->extras;
        WHITTLE_PUSH(arena, set, *file);
    }
    whittle_arena_free(w.brief);
    return WHITTLE_OK;
}

whittle_status whittle_load_rest(whittle_arena *arena, const whittle_fileset *files,
                                 whittle_fileset *out, whittle_error *error)
{
    size_t room = WHITTLE_MOST_BYTES;
    *out = (whittle_fileset){ 0 };
    WHITTLE_EACH (each, files) {
        whittle_file file = *each;
        WHITTLE_TRY(whittle_extra_read(arena, &file, room, error));
        if (file.on_disk)
            continue;
        room -= each->on_disk ? WHITTLE_MIN(file.text.size, room) : 0;
        WHITTLE_PUSH(arena, out, file);
    }
    return WHITTLE_OK;
}

/* By a byte order mark, or by the NUL that every other byte of ASCII text becomes. */
static bool is_wide(whittle_text text)
{
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    if (text.size < 4)
        return text.size == 2 && bytes[0] + bytes[1] == 0xFF + 0xFE;
    if (bytes[0] + bytes[1] == 0xFF + 0xFE || memcmp(bytes, "\0\0\xFE\xFF", 4) == 0)
        return true;

    size_t pairs = WHITTLE_MIN(text.size / 2, 64), half_empty = 0;
    for (size_t i = 0; i < pairs; i++)
        half_empty += !bytes[2 * i] != !bytes[2 * i + 1];
    return half_empty * 4 > pairs * 3;
}

/* Compilers end a line at a lone CR. To us, the first comment or directive would take the rest. */
static bool needs_line_feeds(whittle_text text)
{
    return whittle_text_contains(text, "\r") && !whittle_text_contains(text, "\n") &&
           (whittle_text_contains(text, "//") || whittle_text_contains(text, "#"));
}

whittle_status whittle_load_check(const whittle_fileset *files, whittle_error *error)
{
    size_t count = 0, bytes = 0;

    WHITTLE_EACH (file, files) {
        bytes += file->text.size;
        WHITTLE_TRY(check_limits(file->name, ++count, bytes, error));

        /* Among other files, one of no known language may be data, whatever it looks like. */
        bool is_source = files->count == 1 || whittle_path_is_source(file->name);
        if (is_source && is_wide(file->text))
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "%s is saved as UTF-16 or UTF-32: save it as UTF-8, for example "
                                "with `iconv -f UTF-16 -t UTF-8`",
                                file->name);
        if (whittle_path_is_source(file->name) && needs_line_feeds(file->text))
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "%s ends its lines with CR alone: save it with LF or CRLF, for "
                                "example with `tr '\\r' '\\n'`",
                                file->name);
    }
    if (bytes > 0)
        return WHITTLE_OK;
    return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "%s is empty, so there is nothing to reduce",
                        files->count == 1 ? files->items[0].name : "the input");
}

whittle_status whittle_fail_unreadable(whittle_error *error, const char *path)
{
    bool mistaken = errno == ENOENT || errno == ENOTDIR;
    whittle_status status = whittle_fail_errno(error, "cannot read %s", path);
    return mistaken ? WHITTLE_ERR_ARGUMENT : status;
}
