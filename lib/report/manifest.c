/* The list only grows, and a hash is added before its file is written. So after a kill at any
 * moment, both the old version of a file and the new are known as ours. */
#include "report/manifest.h"

#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

whittle_manifest whittle_manifest_read(whittle_arena *arena, const char *folder, const char *name)
{
    whittle_manifest manifest = { .folder = folder,
                                  .path = whittle_path_join(arena, folder, name),
                                  .hashes.arena = arena };
    whittle_text text;
    whittle_error ignored;
    whittle_file_read(arena, manifest.path, &text, &ignored);
    whittle_buffer_text(&manifest.hashes, text);
    return manifest;
}

static XXH128_canonical_t hash_of(const char *name, whittle_text text)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(
        &hash, XXH3_128bits_withSeed(text.bytes, text.size, XXH3_64bits(name, strlen(name))));
    return hash;
}

/* At any offset, since a full disk may have cut an entry short. */
static bool is_listed(whittle_manifest *manifest, XXH128_canonical_t hash)
{
    whittle_text list = whittle_buffer_view(&manifest->hashes);
    return memmem(list.bytes, list.size, &hash, sizeof hash);
}

whittle_status whittle_manifest_add(whittle_manifest *manifest, const whittle_file *file,
                                    whittle_error *error)
{
    XXH128_canonical_t hash = hash_of(file->name, file->text);
    if (is_listed(manifest, hash))
        return WHITTLE_OK;
    whittle_buffer_add(&manifest->hashes, (const char *)&hash, sizeof hash);
    int list = open(manifest->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    bool written = list >= 0 && write(list, &hash, sizeof hash) == sizeof hash;
    if ((list >= 0 && close(list) != 0) || !written)
        return whittle_fail_errno(error, "cannot write %s", manifest->path);
    return WHITTLE_OK;
}

static bool exists(const char *path)
{
    struct stat about;
    return lstat(path, &about) == 0;
}

/* Whether `name` is a listed file, or a folder of nothing else. */
static bool is_ours(whittle_manifest *manifest, const char *name,
                    const whittle_strings *bookkeeping)
{
    whittle_arena *scratch = whittle_arena_new(manifest->hashes.arena);
    const char *path = whittle_path_join(scratch, manifest->folder, name);
    struct stat about = { 0 };
    whittle_strings names = { 0 };
    whittle_text text;
    whittle_error ignored;
    bool ours = false;
    lstat(path, &about);
    if (S_ISDIR(about.st_mode))
        ours = whittle_folder_list(scratch, path, &names, &ignored) == WHITTLE_OK &&
               (names.count > 0 || !*name);
    else if (S_ISREG(about.st_mode))
        ours = whittle_strings_contain(bookkeeping, name) ||
               whittle_starts_with(whittle_path_base(name), WHITTLE_TEMPORARY_PREFIX) ||
               (whittle_file_read(scratch, path, &text, &ignored) == WHITTLE_OK &&
                is_listed(manifest, hash_of(name, text)));
    WHITTLE_EACH (each, &names)
        ours = ours && is_ours(manifest, *name ? whittle_path_join(scratch, name, *each) : *each,
                               bookkeeping);
    whittle_arena_free(scratch);
    return ours;
}

/* Afterwards, whatever is at `path` may be destroyed. */
static whittle_status make_way(whittle_manifest *manifest, const char *name, const char *path,
                               const whittle_strings *bookkeeping, whittle_error *error)
{
    whittle_arena *arena = manifest->hashes.arena;
    if (!exists(path) || is_ours(manifest, name, bookkeeping))
        return WHITTLE_OK;
    const char *kept = whittle_format(arena, "%s.kept", path);
    for (unsigned number = 2; exists(kept); number++)
        kept = whittle_format(arena, "%s.kept-%u", path, number);
    if (rename(path, kept) != 0)
        return whittle_fail_errno(error, "cannot move %s out of the way", path);
    return WHITTLE_OK;
}

whittle_status whittle_manifest_write(whittle_manifest *manifest, const whittle_file *file,
                                      whittle_error *error)
{
    const char *path = whittle_path_join(manifest->hashes.arena, manifest->folder, file->name);
    WHITTLE_TRY(whittle_manifest_add(manifest, file, error));
    WHITTLE_TRY(make_way(manifest, file->name, path, &(whittle_strings){ 0 }, error));
    return whittle_file_replace(path, file->text, file->mode ? file->mode | 0600 : 0644, error);
}

whittle_status whittle_manifest_remove(whittle_manifest *manifest, const char *name,
                                       whittle_error *error)
{
    whittle_arena *arena = manifest->hashes.arena;
    const char *path = whittle_path_join(arena, manifest->folder, name);
    WHITTLE_TRY(make_way(manifest, name, path, &(whittle_strings){ 0 }, error));
    WHITTLE_TRY(whittle_tree_remove(path, error));
    do
        path = whittle_path_folder(arena, path);
    while (strcmp(path, manifest->folder) != 0 && rmdir(path) == 0);
    return WHITTLE_OK;
}

whittle_status whittle_manifest_remove_all(whittle_manifest *manifest,
                                           const whittle_strings *bookkeeping, whittle_error *error)
{
    WHITTLE_TRY(make_way(manifest, "", manifest->folder, bookkeeping, error));
    return whittle_tree_remove(manifest->folder, error);
}
