/* The workspace, with a kill or a full disk put at each of its system calls in turn. */
#include "workspace/workspace.h"

#include "base/fs.h"
#include "support/sandbox.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KILLED = 42
};

static whittle_error error;
static int steps_to_kill, writes_to_full_disk;

int __real_rename(const char *from, const char *to),
    __wrap_rename(const char *from, const char *to);
int __real_unlink(const char *path), __wrap_unlink(const char *path);
ssize_t __real_write(int file, const void *bytes, size_t size);
ssize_t __wrap_write(int file, const void *bytes, size_t size);

static void step(void)
{
    if (steps_to_kill && --steps_to_kill == 0)
        _exit(KILLED);
}

int __wrap_rename(const char *from, const char *to)
{
    step();
    return __real_rename(from, to);
}

int __wrap_unlink(const char *path)
{
    step();
    return __real_unlink(path);
}

ssize_t __wrap_write(int file, const void *bytes, size_t size)
{
    step();
    if (!writes_to_full_disk || --writes_to_full_disk > 0)
        return __real_write(file, bytes, size);
    errno = ENOSPC;
    return -1;
}

typedef struct run {
    whittle_arena *arena;
    whittle_layout layout;
    whittle_input load;
    whittle_workspace *workspace;
    whittle_strings notes;
} run;

static whittle_status try_open(run *out, const char *first, const char *second)
{
    whittle_strings paths = { (const char *[]){ first, second }, second ? 2 : 1 }, none = { 0 };
    *out = (run){ .arena = whittle_arena_new(whittle_test_arena()) };
    WHITTLE_TRY(whittle_layout_plan(out->arena, &paths, &none, &out->layout, &error));
    WHITTLE_TRY(whittle_workspace_open(out->arena, &out->layout.places, &out->workspace, &error));
    whittle_selection selection = whittle_layout_select(out->arena, &out->layout, NULL);
    WHITTLE_TRY(whittle_input_load(out->arena, &selection, &out->load, &error));
    return whittle_workspace_begin(out->workspace, &out->load.files, true, &out->notes, &error);
}

static void open_run(run *out, const char *first, const char *second)
{
    assert_int_equal(try_open(out, first, second), WHITTLE_OK);
}

/* Names and texts in turn, up to a NULL. */
static whittle_status save(run *self, const char *const *pairs)
{
    whittle_fileset best = { 0 };
    for (; *pairs; pairs += 2)
        WHITTLE_PUSH(self->arena, &best,
                     (whittle_file){ pairs[0], whittle_text_of(pairs[1]), 0640 });
    return whittle_workspace_save(self->workspace, &best, false, &error);
}

#define SAVE(self, ...) save(self, (const char *[]){ __VA_ARGS__, NULL })

static void reduce_to(const char *text)
{
    run self;
    open_run(&self, "a.c", NULL);
    assert_int_equal(SAVE(&self, "a.c", text), WHITTLE_OK);
    whittle_arena_free(self.arena);
}

static void backs_up_only_the_users_work(void **state)
{
    (void)state;
    whittle_test_put("a.c", "original");
    whittle_test_put("a.c.orig", "something else");
    reduce_to("first");
    reduce_to("second");
    assert_string_equal(whittle_test_list("."), ".a.c.whittle a.c a.c.orig a.c.orig.1 ");

    whittle_test_put("a.c", "edited");
    reduce_to("third");
    whittle_test_put("a.c", "original");
    reduce_to("fourth");
    assert_string_equal(whittle_test_list("."), ".a.c.whittle a.c a.c.orig a.c.orig.1 a.c.orig.2 ");
    assert_string_equal(whittle_test_get("a.c.orig"), "something else");
    assert_string_equal(whittle_test_get("a.c.orig.1"), "original");
    assert_string_equal(whittle_test_get("a.c.orig.2"), "edited");
}

static void does_not_take_a_link_to_the_file_for_a_backup(void **state)
{
    (void)state;
    whittle_test_put("a.c", "original");
    assert_int_equal(symlink("a.c", "a.c.orig"), 0);
    reduce_to("small");
    assert_string_equal(whittle_test_get("a.c.orig.1"), "original");
}

static void replaces_a_named_link_and_spares_its_target(void **state)
{
    (void)state;
    whittle_test_put("far/real.c", "original");
    assert_int_equal(symlink("far/real.c", "a.c") || symlink("far", "folder"), 0);
    reduce_to("small");
    assert_string_equal(whittle_test_get("a.c"), "small");
    assert_string_equal(whittle_test_get("a.c.orig"), "original");
    assert_string_equal(whittle_test_get("far/real.c"), "original");

    run self;
    assert_int_equal(try_open(&self, "folder/", NULL), WHITTLE_ERR_ARGUMENT);
}

static void drops_a_file_and_brings_it_back(void **state)
{
    (void)state;
    run self;
    struct stat about;
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/deep/er/b.c", "b");
    assert_int_equal(chmod("p/a.c", 0454), 0);
    open_run(&self, "p", NULL);

    assert_int_equal(SAVE(&self, "p/a.c", "A"), WHITTLE_OK);
    assert_string_equal(whittle_test_list("p"), "a.c ");
    assert_true(stat("p/a.c", &about) == 0 && (about.st_mode & 0777) == 0454);

    assert_int_equal(SAVE(&self, "p/a.c", "a", "p/deep/er/b.c", "b"), WHITTLE_OK);
    assert_string_equal(whittle_test_get("p/deep/er/b.c"), "b");
    whittle_arena_free(self.arena);
}

static void leaves_an_edit_and_sets_the_best_aside(void **state)
{
    (void)state;
    run self;
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/b.c", "b");
    open_run(&self, "p", NULL);

    whittle_test_put("p/b.c", "edited");
    assert_int_equal(SAVE(&self, "p/a.c", "A", "p/b.c", "B"), WHITTLE_ERR_BUSY);
    assert_non_null(strstr(error.message, "p.best"));
    assert_string_equal(whittle_test_get("p/a.c"), "a");
    assert_string_equal(whittle_test_get("p/b.c"), "edited");
    assert_string_equal(whittle_test_get("p.best/b.c"), "B");
    whittle_arena_free(self.arena);
}

static void refuses_a_second_run(void **state)
{
    (void)state;
    run first, second;
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/b.c", "b");

    open_run(&first, "p/a.c", NULL);
    const char *clashes[] = { "p/a.c", "./p/../p/a.c", "p" };
    for (size_t i = 0; i < WHITTLE_COUNT(clashes); i++) {
        assert_int_equal(try_open(&second, clashes[i], NULL), WHITTLE_ERR_BUSY);
        whittle_arena_free(second.arena);
    }
    open_run(&second, "p/b.c", NULL);
    whittle_arena_free(second.arena);
    whittle_arena_free(first.arena);

    open_run(&first, "p", NULL);
    assert_int_equal(try_open(&second, "p/b.c", NULL), WHITTLE_ERR_BUSY);
    whittle_arena_free(second.arena);
    whittle_arena_free(first.arena);
}

static void make_project(int round)
{
    const char *folder = whittle_format(whittle_test_arena(), "../round%d", round);
    assert_int_equal(whittle_folder_make(folder, &error) || chdir(folder), 0);
    whittle_test_put("p/a.c", "a");
    whittle_test_put("p/sub/b.c", "b");
    whittle_test_put("z.c", "z");
}

static const char *project(void)
{
    return whittle_format(whittle_test_arena(), "%s %s %s", whittle_test_get("p/a.c"),
                          whittle_test_get("p/sub/b.c"), whittle_test_get("z.c"));
}

static bool is_killed_at(int steps)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        run self;
        steps_to_kill = steps;
        _exit(try_open(&self, "p", "z.c") || SAVE(&self, "p/a.c", "A", "z.c", "Z"));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || (WIFEXITED(status) && WEXITSTATUS(status) == KILLED));
    return status != 0;
}

static void recovers_from_a_kill_at_every_step(void **state)
{
    (void)state;
    int torn = 0;
    for (int steps = 1; make_project(steps), is_killed_at(steps); steps++) {
        run self;
        bool begun = strcmp(project(), "a b z") != 0;
        torn += begun && strcmp(project(), "A (missing) Z") != 0;

        open_run(&self, "z.c", "p");
        whittle_arena_free(self.arena);
        if (!begun && strcmp(project(), "a b z") == 0) {
            assert_string_equal(whittle_test_list("."), "p p.orig z.c z.c.orig ");
        } else {
            assert_string_equal(project(), "A (missing) Z");
            assert_string_equal(whittle_test_list("."),
                                ".p.whittle .z.c.whittle p p.orig z.c z.c.orig ");
        }
        assert_string_equal(whittle_test_get("p.orig/sub/b.c"), "b");
        assert_string_equal(whittle_test_get("z.c.orig"), "z");
    }
    assert_true(torn >= 2);
}

static void recovery_spares_a_later_edit(void **state)
{
    (void)state;
    run self;
    int steps = 0;
    do
        make_project(++steps);
    while (is_killed_at(steps) && strcmp(project(), "A b z") != 0);

    whittle_test_put("z.c", "edited");
    open_run(&self, "p", "z.c");
    whittle_arena_free(self.arena);
    assert_string_equal(project(), "A (missing) edited");
    assert_string_equal(whittle_test_get("z.c.orig.1"), "edited");
}

static void survives_any_damage_to_the_journal(void **state)
{
    (void)state;
    run self;
    int steps = 0;
    const char *path = ".p.whittle-update/journal";
    whittle_text journal;
    do
        make_project(++steps);
    while (is_killed_at(steps) && access(path, F_OK) != 0);
    assert_int_equal(whittle_file_read(whittle_test_arena(), path, &journal, &error), WHITTLE_OK);

    size_t refused = 0;
    whittle_strings paths = { (const char *[]){ "p", "z.c" }, 2 }, none = { 0 };
    for (size_t i = 0; i < journal.size; i++) {
        self.arena = whittle_arena_new(whittle_test_arena());
        char *damaged = whittle_arena_copy(self.arena, journal.bytes, journal.size, 1);
        damaged[i] ^= 0x4E;
        assert_int_equal(
            whittle_file_write(path, (whittle_text){ damaged, journal.size }, 0600, &error) ||
                whittle_layout_plan(self.arena, &paths, &none, &self.layout, &error),
            0);
        refused += whittle_workspace_open(self.arena, &self.layout.places, &self.workspace,
                                          &error) == WHITTLE_ERR_BUSY;
        whittle_arena_free(self.arena);
    }
    assert_int_equal(refused, journal.size);
    assert_string_equal(project(), "a b z");
}

static void a_full_disk_changes_nothing(void **state)
{
    (void)state;
    run self;
    int writes = 0;
    make_project(0);
    open_run(&self, "p", "z.c");
    while (writes_to_full_disk = ++writes, SAVE(&self, "p/a.c", "A", "z.c", "Z") != WHITTLE_OK) {
        assert_non_null(strstr(error.message, strerror(ENOSPC)));
        assert_string_equal(project(), "a b z");
        assert_string_equal(whittle_test_list("."), "p p.orig z.c z.c.orig ");
    }
    writes_to_full_disk = 0;
    assert_true(writes > 3);
    assert_string_equal(project(), "A (missing) Z");
    whittle_arena_free(self.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WHITTLE_SANDBOXED(backs_up_only_the_users_work),
        WHITTLE_SANDBOXED(does_not_take_a_link_to_the_file_for_a_backup),
        WHITTLE_SANDBOXED(replaces_a_named_link_and_spares_its_target),
        WHITTLE_SANDBOXED(drops_a_file_and_brings_it_back),
        WHITTLE_SANDBOXED(leaves_an_edit_and_sets_the_best_aside),
        WHITTLE_SANDBOXED(refuses_a_second_run),
        WHITTLE_SANDBOXED(recovers_from_a_kill_at_every_step),
        WHITTLE_SANDBOXED(recovery_spares_a_later_edit),
        WHITTLE_SANDBOXED(survives_any_damage_to_the_journal),
        WHITTLE_SANDBOXED(a_full_disk_changes_nothing),
    };
    return cmocka_run_group_tests_name("workspace", tests, NULL, NULL);
}
