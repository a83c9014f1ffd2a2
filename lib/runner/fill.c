/* Puts a candidate into a slot. As a copy, that takes every file. As the upper layer of an overlay
 * it takes the sources, whose fresh times make any build compile them again, and a whiteout for
 * each file that the job is to be without. */
#include "base/fs.h"
#include "runner/runner.h"
#include "runner/state.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

whittle_status whittle_slot_make(whittle_slot *slot, whittle_arena *arena, whittle_error *error)
{
    WHITTLE_TRY(whittle_folder_make(slot->work, error));
    WHITTLE_TRY(
        whittle_folder_make(whittle_path_join(arena, slot->root, WHITTLE_SLOT_TEMPORARY), error));
    slot->made = true;
    return WHITTLE_OK;
}

static bool is_sound_folder(const char *path)
{
    struct stat about;
    return lstat(path, &about) == 0 && S_ISDIR(about.st_mode) && (about.st_mode & 0700) == 0700;
}

/* Making a folder anew costs more than all else that a small job needs, so those are kept. */
static whittle_status clear(whittle_slot *slot, whittle_arena *arena, whittle_error *error)
{
    whittle_strings names = { 0 };
    if (is_sound_folder(slot->root))
        WHITTLE_TRY(whittle_folder_list(arena, slot->root, &names, error));
    else
        WHITTLE_TRY(whittle_folder_empty(slot->root, error));

    size_t kept = 0;
    WHITTLE_EACH (name, &names) {
        const char *path = whittle_path_join(arena, slot->root, *name);
        bool keep = !strcmp(*name, WHITTLE_SLOT_WORK) || !strcmp(*name, WHITTLE_SLOT_TEMPORARY);
        if (strcmp(*name, WHITTLE_SLOT_MOUNTS) != 0 || !is_sound_folder(path))
            WHITTLE_TRY(keep ? whittle_folder_empty(path, error)
                             : whittle_tree_remove(path, error));
        kept += keep;
    }
    return kept == 2 ? WHITTLE_OK : whittle_slot_make(slot, arena, error);
}

/* An upper folder would hide a link to a folder, and with it the file's neighbours. */
static bool lies_under_link(whittle_arena *arena, const char *root, const whittle_fileset *files)
{
    const char *checked = root;
    WHITTLE_EACH (file, files) {
        const char *folder = whittle_path_folder(arena, whittle_path_join(arena, root, file->name));
        if (strcmp(folder, checked) == 0)
            continue;
        const char *real = whittle_path_real(arena, checked = folder);
        if (real && strcmp(real, folder) != 0)
            return true;
    }
    return false;
}

static whittle_status put(whittle_slot *slot, const whittle_file *file, whittle_error *error)
{
    const char *path = whittle_path_join(slot->filling, slot->work, file->name);
    if (file->mode & 0111)
        WHITTLE_PUSH(slot->filling, &slot->programs, path);
    slot->filled_bytes += file->text.size;
    if (!file->path || !file->on_disk)
        return whittle_file_write(path, file->text, file->mode | 0600, error);

    /* The sandbox keeps a job from writing through the link. */
    if (slot->runner->sandbox == WHITTLE_SANDBOX_NONE || whittle_path_is_source(file->name) ||
        file->mode & 0111)
        return whittle_file_copy(file->path, path, file->mode | 0600, error);
    return whittle_link_make(file->path, path, error);
}

static whittle_status put_extra(whittle_slot *slot, const whittle_file *extra, whittle_error *error)
{
    whittle_arena *arena = slot->filling;
    const whittle_input *input = slot->input;
    if (input->overlaid) {
        const char *below = whittle_path_join(arena, input->root, extra->name);
        bool shows_through = extra->path ? strcmp(extra->path, below) == 0
                                         : whittle_extra_is_for_folder(extra) &&
                                               access(whittle_path_folder(arena, below), F_OK) == 0;
        if (shows_through &&
            (!whittle_path_is_source(extra->name) ||
             lies_under_link(arena, input->overlaid,
                             &(whittle_fileset){ .items = (whittle_file *)extra, .count = 1 })))
            return WHITTLE_OK;
    }
    WHITTLE_TRY(put(slot, extra, error));

    /* Or else make would take configure for older than configure.ac. */
    struct stat about;
    if (extra->path && !whittle_path_is_source(extra->name) && stat(extra->path, &about) == 0)
        utimensat(AT_FDCWD, whittle_path_join(arena, slot->work, extra->name),
                  (struct timespec[]){ about.st_atim, about.st_mtim }, AT_SYMLINK_NOFOLLOW);
    return WHITTLE_OK;
}

static whittle_status hide_the_rest(whittle_slot *slot, whittle_error *error)
{
    whittle_arena *arena = slot->filling;
    whittle_strings present = { 0 };
    WHITTLE_EACH (file, slot->files)
        WHITTLE_PUSH(arena, &present, file->name);
    WHITTLE_EACH (file, &slot->input->extras)
        WHITTLE_PUSH(arena, &present, file->name);
    whittle_strings_sort(&present);

    WHITTLE_EACH (name, &slot->input->covered) {
        if (whittle_strings_sorted_contain(&present, *name))
            continue;
        const char *path = whittle_path_join(arena, slot->work, *name);
        WHITTLE_TRY(whittle_folder_make(whittle_path_folder(arena, path), error));
        if (mknod(path, S_IFCHR, 0) != 0)
            return whittle_fail_errno(error, "cannot hide %s from a job", *name);
    }
    return WHITTLE_OK;
}

typedef struct filling {
    whittle_slot *slot;
    whittle_error *error;
} filling;

static whittle_status fill(void *context)
{
    const filling *job = context;
    whittle_slot *slot = job->slot;
    WHITTLE_TRY(clear(slot, slot->filling, job->error));
    if (!slot->input)
        return WHITTLE_OK;
    WHITTLE_EACH (extra, &slot->input->extras)
        if (!extra->on_disk || !whittle_fileset_find(slot->files, extra->name))
            WHITTLE_TRY(put_extra(slot, extra, job->error));
    /* After the extras, so that a candidate wins over an extra of the same name. */
    WHITTLE_EACH (file, slot->files)
        WHITTLE_TRY(put(slot, file, job->error));
    return slot->input->overlaid ? hide_the_rest(slot, job->error) : WHITTLE_OK;
}

whittle_status whittle_slot_fill(whittle_slot *slot, const whittle_input *input,
                                 const whittle_fileset *files, whittle_error *error)
{
    whittle_arena_free(slot->filling);
    slot->input = input;
    slot->files = files;
    slot->programs = (whittle_strings){ 0 };
    slot->filled_bytes = 0;
    slot->filling = whittle_arena_root();
    if (!slot->filling)
        return whittle_fail(error, WHITTLE_ERR_MEMORY, "out of memory");
    return whittle_arena_guard(slot->filling, fill, &(filling){ .slot = slot, .error = error },
                               error);
}

whittle_status whittle_input_place(whittle_arena *arena, whittle_runner *runner,
                                   whittle_input *input, whittle_error *error)
{
    struct stat about;
    const char *root = whittle_path_real(arena, input->root);
    if (runner->sandbox != WHITTLE_SANDBOX_OVERLAYS || !root || stat(root, &about) != 0 ||
        !(whittle_path_is_ours(root) || about.st_mode & S_ISVTX) ||
        whittle_folder_has_mounts(root) || lies_under_link(arena, root, &input->files))
        return WHITTLE_OK;

    /* Not every file system can be a lower layer. */
    if (runner->layered_device != about.st_dev) {
        whittle_outcome outcome;
        whittle_status status =
            whittle_run_once(arena, runner, &(whittle_input){ .root = root, .overlaid = root },
                             &(whittle_fileset){ 0 },
                             &(whittle_command){ .shell = ":", .time_limit = 60 }, &outcome, error);
        if (status != WHITTLE_OK)
            return status == WHITTLE_ERR_SYSTEM ? WHITTLE_OK : status;
        runner->layered_device = about.st_dev;
    }
    input->overlaid = root;
    WHITTLE_EACH (file, &input->files)
        WHITTLE_PUSH(arena, &input->covered, file->name);
    return WHITTLE_OK;
}
