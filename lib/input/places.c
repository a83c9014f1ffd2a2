/* A path has two readings. Where it leads, through any links, says which file is meant. How it
 * is spelt says what the test script calls it. */
#include "input/places.h"

#include "base/fs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static whittle_status locate(whittle_arena *arena, const char *given, whittle_place *out,
                             whittle_error *error)
{
    char *trimmed = whittle_format(arena, "%s", given);
    for (size_t size = strlen(trimmed); size > 1 && trimmed[size - 1] == '/'; size--)
        trimmed[size - 1] = '\0';

    struct stat target, itself;
    const char *path = NULL;
    if (stat(trimmed, &target) == 0 && lstat(trimmed, &itself) == 0)
        path = whittle_path_real(
            arena, S_ISLNK(itself.st_mode) ? whittle_path_folder(arena, trimmed) : trimmed);
    if (!path)
        return whittle_fail_unreadable(error, given);
    if (S_ISLNK(itself.st_mode))
        path = whittle_path_join(arena, path, whittle_path_base(trimmed));

    *out = (whittle_place){ .given = trimmed,
                            .path = path,
                            .name = whittle_path_absolute(arena, NULL, trimmed),
                            .is_folder = S_ISDIR(target.st_mode),
                            .is_link = S_ISLNK(itself.st_mode) };
    return WHITTLE_OK;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const whittle_place *)a)->path, ((const whittle_place *)b)->path);
}

/* Leaves each name absolute. */
static whittle_status locate_all(whittle_arena *arena, const whittle_strings *paths,
                                 whittle_places *out, whittle_error *error)
{
    if (paths->count > WHITTLE_MOST_FILES)
        return whittle_fail(error, WHITTLE_ERR_LIMIT, "the input is past the limit of %d files",
                            WHITTLE_MOST_FILES);

    whittle_place *all = WHITTLE_ARRAY(arena, whittle_place, paths->count);
    for (size_t i = 0; i < paths->count; i++)
        WHITTLE_TRY(locate(arena, paths->items[i], &all[i], error));
    qsort(all, paths->count, sizeof *all, by_path);

    whittle_strings folders = { 0 };
    for (size_t i = 0; i < paths->count; i++) {
        bool covered = i > 0 && by_path(&all[i - 1], &all[i]) == 0;
        WHITTLE_EACH (folder, &folders)
            covered |= whittle_path_below(*folder, all[i].path) != NULL;
        if (covered)
            continue;
        WHITTLE_PUSH(arena, out, all[i]);
        if (all[i].is_folder)
            WHITTLE_PUSH(arena, &folders, all[i].path);
    }
    return WHITTLE_OK;
}

static const char *common_folder(whittle_arena *arena, const whittle_places *places)
{
    const char *folder = whittle_path_absolute(arena, NULL, ".");
    bool all_below = true;
    WHITTLE_EACH (place, places)
        all_below &= whittle_path_below(folder, place->name) != NULL;
    if (all_below)
        return folder;

    folder = whittle_path_folder(arena, places->items[0].name);
    WHITTLE_EACH (place, places)
        folder = whittle_path_common(arena, folder, place->name);
    return folder;
}

static const char *name_inside(whittle_arena *arena, const whittle_place *place, const char *path)
{
    const char *below = whittle_path_below(place->path, path);
    return below ? whittle_path_join(arena, place->name, below) : NULL;
}

whittle_status whittle_layout_plan(whittle_arena *arena, const whittle_strings *paths,
                                   const whittle_strings *extras, whittle_layout *out,
                                   whittle_error *error)
{
    *out = (whittle_layout){ 0 };
    WHITTLE_TRY(locate_all(arena, paths, &out->places, error));
    WHITTLE_TRY(locate_all(arena, extras, &out->extras, error));

    const char *top = common_folder(arena, &out->places);
    WHITTLE_EACH (place, &out->places)
        place->name = whittle_path_below(top, place->name);
    WHITTLE_EACH (extra, &out->extras) {
        const char *below = whittle_path_below(top, extra->name);
        extra->name = below ? below : whittle_path_base(extra->name);
    }
    return WHITTLE_OK;
}

bool whittle_layout_flatten(whittle_layout *layout)
{
    bool nested = false;
    WHITTLE_EACH (place, &layout->places)
        nested |= strchr(place->name, '/') != NULL;
    if (!nested)
        return false;

    WHITTLE_EACH (place, &layout->places)
        for (const whittle_place *other = layout->places.items; other < place; other++)
            if (strcmp(whittle_path_base(place->name), whittle_path_base(other->name)) == 0)
                return false;
    WHITTLE_EACH (place, &layout->places)
        place->name = whittle_path_base(place->name);
    return true;
}

static void select_extra(whittle_arena *arena, const whittle_layout *layout,
                         const whittle_place *extra, whittle_selection *selection)
{
    const char *name = NULL;
    WHITTLE_EACH (place, &layout->places)
        if (!name)
            name = name_inside(arena, place, extra->path);
    if (!name)
        name = extra->name;
    if (name)
        WHITTLE_PUSH(arena, &selection->paths,
                     (whittle_selected){
                         .path = extra->path, .name = name, .role = WHITTLE_SELECTED_EXTRA });
}

whittle_selection whittle_layout_select(whittle_arena *arena, const whittle_layout *layout,
                                        const char *spared)
{
    whittle_selection selection = { 0 };
    WHITTLE_EACH (place, &layout->places)
        WHITTLE_PUSH(arena, &selection.paths,
                     (whittle_selected){ .path = place->path,
                                         .name = place->name,
                                         .role = WHITTLE_SELECTED_REDUCED });
    WHITTLE_EACH (extra, &layout->extras)
        select_extra(arena, layout, extra, &selection);
    if (spared)
        select_extra(arena, layout, &(whittle_place){ .path = spared }, &selection);
    return selection;
}

const char *whittle_place_holds(const whittle_place *place, const char *name)
{
    return *place->name ? whittle_path_below(place->name, name) : name;
}

const char *whittle_place_state(whittle_arena *arena, const whittle_place *place,
                                const char *ending)
{
    const char *base = whittle_path_base(place->path);
    return whittle_format(arena, "%.*s.%s" WHITTLE_STATE_ENDING "%s", (int)(base - place->path),
                          place->path, base, ending);
}
