/* A replay is a shell script: put back the leftovers and the kept objects, compile the units that
 * differ, link, run. It is watched like the user's line, which is how a setup's flags reach it. */
#include "modes/release/project/replay.h"

#include "base/fs.h"
#include "base/shell.h"
#include "diagnose/flags/options.h"
#include "diagnose/mode.h"

#include <inttypes.h>
#include <string.h>

/* Probes run side by side too, and a job's memory is limited. */
enum {
    MOST_LANES = 3
};

typedef struct writer {
    whittle_arena *arena;
    const whittle_subject *subject;
    const whittle_replay *replay;
    const whittle_build *build;
    const whittle_setup *setup;
    const char *folder;
    whittle_strings changed; /* names of files that are not as in the original; sorted */
    bool narrowed;
    whittle_buffer text;
    whittle_strings compiles;
} writer;

const whittle_build_unit *whittle_replay_twin(const whittle_replay *replay,
                                              const whittle_build_unit *unit)
{
    WHITTLE_EACH (other, &replay->sides[WHITTLE_WORKING].units)
        if (unit->name && other->name
                ? strcmp(unit->name, other->name) == 0
                : strcmp(whittle_path_base(unit->source), whittle_path_base(other->source)) == 0)
            return other;
    return NULL;
}

const char *whittle_build_moved(whittle_arena *arena, const whittle_build *build,
                                const char *folder, const char *text)
{
    return whittle_text_replace(arena, whittle_text_of(text), build->home, folder).bytes;
}

static const char *word_for(whittle_arena *arena, const whittle_build *build, const char *folder,
                            const char *word)
{
    return whittle_shell_quote(arena, whittle_build_moved(arena, build, folder, word));
}

const char *whittle_step_line(whittle_arena *arena, const whittle_build *build, const char *folder,
                              const whittle_exec *step, const char *more)
{
    whittle_buffer line = { .arena = arena };
    const char *name = step->arguments.items[0], *found = whittle_path_search(arena, name);

    /* As it was spelt, if that can be, since the cache goes by the very words. */
    if (!strchr(name, '/') &&
        (!found || strcmp(whittle_path_absolute(arena, NULL, found), step->program) != 0))
        name = step->program;
    whittle_buffer_format(&line, "cd %s && %s", word_for(arena, build, folder, step->folder),
                          word_for(arena, build, folder, name));
    for (size_t i = 1; i < step->arguments.count; i++)
        whittle_buffer_format(&line, " %s",
                              word_for(arena, build, folder, step->arguments.items[i]));
    whittle_buffer_string(&line, more);
    return whittle_buffer_view(&line).bytes;
}

const char *whittle_invocation_line(whittle_arena *arena, const whittle_build *build,
                                    const char *folder, const char *launcher)
{
    const whittle_invocation *run = &build->run;

    return whittle_format(
        arena, "cd %s || exit\n%s", word_for(arena, build, folder, run->folder),
        whittle_build_moved(arena, build, folder,
                            whittle_format(arena, "%s%s%s%s%s%s", run->setting, run->before,
                                           launcher ? launcher : "", launcher ? " " : "",
                                           run->program, run->after)));
}

static void find_changes(writer *out)
{
    const whittle_fileset *files = out->subject->files;
    size_t next = 0;

    WHITTLE_EACH (old, &out->replay->original) {
        const whittle_file *file =
            next < files->count && strcmp(files->items[next].name, old->name) == 0
                ? &files->items[next]
                : whittle_fileset_find(files, old->name);
        if (file)
            next = (size_t)(file - files->items) + 1;
        else if (!whittle_fileset_find(&out->subject->diagnosis->input->files, old->name))
            continue;
        if (!file || !whittle_text_equal(file->text, old->text))
            WHITTLE_PUSH(out->arena, &out->changed, old->name);
    }
    whittle_strings_sort(&out->changed);
}

static bool is_stale(const writer *out, const whittle_build_unit *unit)
{
    WHITTLE_EACH (name, &unit->inputs)
        if (whittle_strings_sorted_contain(&out->changed, *name))
            return true;
    return !unit->object;
}

static bool is_gone(const writer *out, const whittle_build_unit *unit)
{
    return unit->name && !whittle_fileset_find(out->subject->files, unit->name);
}

/* Macros and dialects may change a layout, and most checkers need to see all. */
static bool may_narrow(const writer *out)
{
    const whittle_setup *setup = out->setup;
    const whittle_build *failing = &out->replay->sides[WHITTLE_FAILING];
    whittle_call added = whittle_call_of_options(out->arena, &setup->override.add);

    for (size_t i = 0; out->replay->guilty && i < failing->units.count; i++)
        if (out->replay->guilty[i] && is_gone(out, &failing->units.items[i]))
            return false;
    return out->replay->guilty && setup->reach != WHITTLE_REACH_ALL &&
           (setup->reach == WHITTLE_REACH_GUILTY ||
            (setup->side == WHITTLE_FAILING && !setup->checker &&
             !whittle_call_last(&added, WHITTLE_ROLE_MACRO)));
}

static bool is_in_reach(const writer *out, const whittle_build_unit *unit)
{
    const whittle_replay *replay = out->replay;
    const whittle_build *failing = &replay->sides[WHITTLE_FAILING];

    if (!out->narrowed)
        return true;
    if (out->build == failing)
        return replay->guilty[unit - failing->units.items];
    for (size_t i = 0; i < failing->units.count; i++)
        if (replay->guilty[i] && whittle_replay_twin(replay, &failing->units.items[i]) == unit)
            return true;
    return false;
}

static const char *quote(const writer *out, const char *word)
{
    return word_for(out->arena, out->build, out->folder, word);
}

/* The link expects an object of a file that has been dropped. */
static whittle_exec compile_nothing(const writer *out, const whittle_build_unit *unit)
{
    const char *words[] = {
        unit->step.exec.arguments.items[0], "-xc", "-c", "/dev/null", "-o", unit->step.output
    };
    whittle_exec exec = unit->step.exec;

    exec.arguments.items =
        whittle_arena_copy(out->arena, words, WHITTLE_COUNT(words), sizeof *words);
    exec.arguments.count = exec.arguments.capacity = WHITTLE_COUNT(words);
    return exec;
}

/* As if it had been run here. */
static whittle_exec as_seen(const writer *out, whittle_exec exec)
{
    const char *inside = whittle_path_below(out->build->home, exec.folder);
    whittle_strings words = { 0 };

    WHITTLE_EACH (word, &exec.arguments)
        WHITTLE_PUSH(out->arena, &words,
                     whittle_build_moved(out->arena, out->build, out->folder, *word));
    exec.arguments = words;
    exec.folder = inside ? inside : exec.folder;
    return exec;
}

static void add_unit(writer *out, const whittle_build_unit *unit, whittle_execs *kept)
{
    const whittle_override *override = &out->setup->override;
    bool reached = is_in_reach(out, unit), failing = out->setup->side == WHITTLE_FAILING;
    bool overridden = override->compiler || override->add.count > 0 || override->drop.count > 0;
    const whittle_build_unit *twin = !reached && failing && out->replay->rest_working
                                         ? whittle_replay_twin(out->replay, unit)
                                         : NULL;

    if (is_stale(out, unit) || (reached && overridden)) {
        whittle_exec exec = is_gone(out, unit) && out->replay->standalone
                                ? compile_nothing(out, unit)
                                : unit->step.exec;
        /* An edit of a header reaches the innocent too, and they work either way. */
        bool spared = !reached && failing && (out->setup->edit || twin);
        WHITTLE_PUSH(
            out->arena, &out->compiles,
            whittle_step_line(out->arena, out->build, out->folder, &exec, spared ? " -O0" : ""));
        if (unit->object)
            whittle_buffer_format(&out->text, " \\\n    %s", quote(out, unit->step.output));
        return;
    }
    if (twin)
        WHITTLE_PUSH(out->arena, &out->compiles,
                     whittle_format(out->arena, "ln -sf %s %s", quote(out, twin->object),
                                    quote(out, unit->step.output)));
    WHITTLE_PUSH(out->arena, kept, as_seen(out, unit->step.exec));
}

static void write_compiles(writer *out)
{
    size_t lanes = out->subject->explains ? out->subject->diagnosis->settings.jobs : 1;

    lanes = WHITTLE_MIN(WHITTLE_MIN(lanes, (size_t)MOST_LANES), out->compiles.count);
    if (lanes <= 1) {
        WHITTLE_EACH (line, &out->compiles)
            whittle_buffer_format(&out->text, "%s || exit\n", *line);
        return;
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        whittle_buffer_string(&out->text, "(\n");
        for (size_t i = lane; i < out->compiles.count; i += lanes)
            whittle_buffer_format(&out->text, "%s || exit\n", out->compiles.items[i]);
        whittle_buffer_string(&out->text, ") & lanes=\"$lanes $!\"\n");
    }
    whittle_buffer_string(&out->text, "for lane in $lanes; do wait $lane || exit; done\n");
}

/* ar loads every installed LLVM in case a member is bitcode, which takes longer than all the rest.
 */
static bool needs_no_plugin(const writer *out, const whittle_step *step)
{
    WHITTLE_EACH (flag, &out->setup->override.add)
        if (whittle_starts_with(*flag, "-flto"))
            return false;
    for (size_t side = 0; side < WHITTLE_COUNT(out->replay->sides); side++)
        WHITTLE_EACH (unit, &out->replay->sides[side].units)
            WHITTLE_EACH (word, &unit->step.exec.arguments)
                if (whittle_starts_with(*word, "-flto"))
                    return false;
    return strcmp(whittle_path_base(step->exec.program), "ar") == 0;
}

whittle_status whittle_long_command(const whittle_subject *subject, whittle_text script,
                                    whittle_command *out, whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    const char *path =
        whittle_format(arena, "%s/script-%" PRIxPTR,
                       whittle_runner_folder(subject->diagnosis->runner), (uintptr_t)subject->slot);

    *out = (whittle_command){ .shell =
                                  whittle_format(arena, ". %s", whittle_shell_quote(arena, path)) };
    return whittle_file_write(path, script, 0600, error);
}

whittle_status whittle_replay_command(const whittle_subject *subject, const whittle_replay *replay,
                                      const whittle_setup *setup, whittle_command *command,
                                      whittle_execs *kept, whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    const whittle_build *build = &replay->sides[setup->side];
    writer out = { .arena = arena,
                   .subject = subject,
                   .replay = replay,
                   .build = build,
                   .setup = setup,
                   .folder = whittle_slot_folder_for(subject->slot, subject->diagnosis->input),
                   .text.arena = arena };

    find_changes(&out);
    out.narrowed = may_narrow(&out);

    /* An archiver adds to what is there, and a compiler must not write through a link. */
    whittle_buffer_format(&out.text, "lanes=\n%s || exit\nrm -f",
                          whittle_leftovers_restore(arena, &build->leftovers, out.folder));
    WHITTLE_EACH (step, &build->links)
        if (!step->exec.compiler)
            whittle_buffer_format(&out.text, " \\\n    %s", quote(&out, step->output));
    WHITTLE_EACH (unit, &build->units)
        add_unit(&out, unit, kept);
    whittle_buffer_string(&out.text, "\n");
    write_compiles(&out);
    WHITTLE_EACH (step, &build->links)
        whittle_buffer_format(
            &out.text, "%s || exit\n",
            whittle_step_line(arena, build, out.folder, &step->exec,
                              needs_no_plugin(&out, step) ? " --plugin /dev/null" : ""));
    whittle_buffer_format(
        &out.text, "%s\n",
        whittle_invocation_line(arena, build, out.folder,
                                setup->checker ? setup->checker->launcher : NULL));
    return whittle_long_command(subject, whittle_buffer_view(&out.text), command, error);
}
