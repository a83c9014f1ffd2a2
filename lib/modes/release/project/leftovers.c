/* A build does more than call compilers, and there is no telling what a generator or a configure
 * script needs. So what they left is kept, and they do not run again. */
#include "modes/release/project/build.h"

#include "base/fs.h"
#include "base/shell.h"
#include "cmdline/words.h"
#include "modes/release/state.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_LATE_FILE = 4 << 20
};

typedef struct keeping {
    whittle_arena *arena;
    const whittle_slot *slot;
    const whittle_input *input;
    const whittle_exec *program;
    const whittle_exec *generator; /* the first, or NULL */
    whittle_strings reads;         /* of the compilers; sorted */
    whittle_leftovers *out;
} keeping;

static const char *place_of(whittle_arena *arena, const char *store, const char *home,
                            const char *path)
{
    const char *name = whittle_path_below(home, path);
    return name ? whittle_format(arena, "%s/in/%s", store, name)
                : whittle_format(arena, "%s/out%s", store, path);
}

/* Every job is given those. */
static bool is_given(const keeping *self, const char *name, const char *stored)
{
    const whittle_file *extra = name ? whittle_fileset_find(&self->input->extras, name) : NULL;
    whittle_text text;
    whittle_error ignored;

    if (!extra)
        return name && whittle_fileset_find(&self->input->files, name);
    return extra->on_disk ||
           (whittle_file_read(self->arena, stored, &text, &ignored) == WHITTLE_OK &&
            whittle_text_equal(text, extra->text));
}

static uint64_t written_at(const struct stat *about)
{
    return (uint64_t)about->st_mtim.tv_sec * 1000000000 + (uint64_t)about->st_mtim.tv_nsec;
}

static bool is_written_since(const struct stat *about, const whittle_exec *exec)
{
    return exec && S_ISREG(about->st_mode) && written_at(about) >= exec->started;
}

/* What only the build system cares about. */
static bool is_needless(const keeping *self, const char *path, const struct stat *about)
{
    static const char *const marks[] = { "/CMakeFiles/", "/meson-private/", "/meson-info/",
                                         "/.deps/", "/autom4te.cache/" };

    if (whittle_strings_sorted_contain(&self->reads, path))
        return false;
    for (size_t i = 0; i < WHITTLE_COUNT(marks); i++)
        if (strstr(path, marks[i]))
            return true;
    return S_ISREG(about->st_mode) &&
           (whittle_ends_with(path, ".d") || whittle_ends_with(path, ".lo"));
}

static whittle_status set_aside(const keeping *self, const whittle_written *file,
                                const struct stat *about, whittle_error *error)
{
    whittle_late_file late = { .path = file->path, .written = written_at(about) };

    if (about->st_size <= LARGEST_LATE_FILE && (about->st_mode & S_IRUSR)) {
        late.copy =
            whittle_format(self->arena, "%s/late/%zu", self->out->store, self->out->late.count);
        WHITTLE_TRY(whittle_file_copy(file->stored, late.copy, 0600, error));
    }
    WHITTLE_PUSH(self->arena, &self->out->late, late);
    return WHITTLE_OK;
}

static whittle_status keep(const keeping *self, const whittle_written *file, whittle_error *error)
{
    whittle_arena *arena = self->arena;
    const char *home = whittle_slot_folder(self->slot);
    const char *place = place_of(arena, self->out->store, home, file->path);
    const char *name = whittle_path_below(home, file->path);
    char target[PATH_MAX] = { 0 };
    struct stat about;

    if (lstat(file->stored, &about) != 0)
        return WHITTLE_OK;
    bool late = is_written_since(&about, self->program) &&
                !whittle_strings_sorted_contain(&self->reads, file->path) &&
                !(name && whittle_fileset_find(&self->input->files, name));
    if (!late && is_given(self, name, file->stored))
        return WHITTLE_OK;
    if (S_ISREG(about.st_mode) && whittle_path_is_product(file->stored)) {
        WHITTLE_PUSH(arena, &self->out->products, file->path);
        return WHITTLE_OK;
    }
    if (is_needless(self, file->path, &about))
        return WHITTLE_OK;
    if (late)
        return set_aside(self, file, &about, error);
    if (is_written_since(&about, self->generator))
        WHITTLE_PUSH(arena, &self->out->generated, file->path);
    if (S_ISDIR(about.st_mode))
        return whittle_folder_make(place, error);
    if (S_ISREG(about.st_mode))
        return whittle_file_copy(file->stored, place, (about.st_mode & 0777) | 0600, error);
    if (readlink(file->stored, target, sizeof target - 1) <= 0)
        return WHITTLE_OK;
    return whittle_link_make(target, place, error);
}

static whittle_status keep_folder(const keeping *self, const char *folder, whittle_error *error)
{
    return whittle_folder_make(
        place_of(self->arena, self->out->store, whittle_slot_folder(self->slot), folder), error);
}

whittle_status whittle_leftovers_keep(whittle_arena *arena, whittle_runner *runner,
                                      const whittle_slot *slot, const whittle_input *input,
                                      const whittle_execs *execs, const whittle_exec *program,
                                      whittle_leftovers *out, whittle_error *error)
{
    keeping self = { .arena = arena, .slot = slot, .input = input, .program = program, .out = out };
    whittle_written_list written = whittle_slot_written(slot, arena);

    *out = (whittle_leftovers){ 0 };
    WHITTLE_TRY(
        whittle_folder_make_temporary(arena, whittle_runner_folder(runner), &out->store, error));
    WHITTLE_TRY(keep_folder(&self, whittle_slot_folder(slot), error));
    WHITTLE_EACH (exec, execs) {
        if (!self.generator && exec < program && whittle_program_is_own(exec))
            self.generator = exec;
        WHITTLE_APPEND(arena, &self.reads, &exec->reads);
        WHITTLE_EACH (path, &exec->writes)
            if (!strstr(*path, "/CMakeScratch/") && !strstr(*path, "/meson-private/") &&
                !whittle_path_below(whittle_slot_outbox(slot), *path))
                WHITTLE_TRY(keep_folder(&self, whittle_path_folder(arena, *path), error));
    }
    self.reads = whittle_strings_distinct(arena, &self.reads);
    WHITTLE_EACH (file, &written)
        WHITTLE_TRY(keep(&self, file, error));
    whittle_strings_sort(&out->products);
    whittle_strings_sort(&out->generated);
    return WHITTLE_OK;
}

/* The build's links are kept as they are, and may lead to the user's own files. */
static bool passes_link(whittle_arena *arena, const char *store, const char *place)
{
    struct stat about;

    while (place = whittle_path_folder(arena, place), strlen(place) > strlen(store))
        if (lstat(place, &about) == 0 && !S_ISDIR(about.st_mode))
            return true;
    return false;
}

whittle_status whittle_leftovers_lend(whittle_arena *arena, const whittle_build *from,
                                      const whittle_exec *test, const whittle_build *build,
                                      const whittle_exec *twin, bool wanted, whittle_error *error)
{
    const char *theirs = test->program, *ours = twin->program, *store = build->leftovers.store;

    whittle_build_folders(arena, &theirs, &ours);
    WHITTLE_EACH (file, &from->leftovers.late) {
        const char *name = whittle_path_below(theirs, file->path);
        const char *place =
            name ? place_of(arena, store, build->home, whittle_path_join(arena, ours, name))
                 : place_of(arena, store, from->home, file->path);
        if (passes_link(arena, store, place) || (unlink(place) != 0 && errno != ENOENT))
            continue;
        if (wanted && file->copy && file->written < test->started)
            WHITTLE_TRY(whittle_file_copy(file->copy, place, 0700, error));
    }
    return WHITTLE_OK;
}

whittle_status whittle_leftovers_add_object(whittle_arena *arena, const whittle_slot *slot,
                                            const whittle_build *build, const char *output,
                                            whittle_build_unit *unit, whittle_error *error)
{
    const char *store = build->leftovers.store;
    const char *place = place_of(arena, store, build->home, unit->step.output);

    unit->object = whittle_format(arena, "%s/%td.o", store, unit - build->units.items);
    WHITTLE_TRY(
        whittle_file_copy(whittle_slot_locate(slot, arena, output), unit->object, 0400, error));
    unlink(place);
    return whittle_link_make(unit->object, place, error);
}

const char *whittle_leftovers_find(whittle_arena *arena, const whittle_build *build,
                                   const char *path)
{
    const char *place = place_of(arena, build->leftovers.store, build->home, path);
    return whittle_path_is_file(place) ? place : NULL;
}

const char *whittle_leftovers_restore(whittle_arena *arena, const whittle_leftovers *leftovers,
                                      const char *folder)
{
    const char *store = whittle_shell_quote(arena, leftovers->store);

    return whittle_format(arena,
                          "cp -RP --remove-destination %s/in/. %s &&\n"
                          "{ [ ! -d %s/out ] || cp -RP --remove-destination %s/out/. /; }",
                          store, whittle_shell_quote(arena, folder), store, store);
}
