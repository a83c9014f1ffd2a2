/* The call is put together from every compiler call that went into the program, with its paths
 * made relative to the root. The run is cut from the user's line where that names the program,
 * which keeps its redirections and pipes, and is otherwise taken from the exec. */
#include "modes/release/recipe.h"

#include "base/fs.h"
#include "base/shell.h"
#include "diagnose/flags/options.h"
#include "modes/release/project/invocation.h"

#include <string.h>

/* One compiler call of the build, or all of them together. */
typedef struct step {
    const char *compiler, *output;
    whittle_call options, sources, libraries;
    whittle_strings products; /* objects and archives that the build made earlier */
    bool links;               /* makes a program */
} step;

typedef WHITTLE_LIST(step) steps;

static const char *from_root(whittle_arena *arena, const whittle_program_run *run,
                             const whittle_exec *exec, const char *path)
{
    const char *start = whittle_path_join(arena, run->folder, exec->folder);
    const char *name = whittle_path_below(run->folder, whittle_path_absolute(arena, start, path));
    return !name ? path : *name ? name : ".";
}

/* The base names of what the compilers and archivers wrote. */
static whittle_strings names_made(whittle_arena *arena, const whittle_execs *execs)
{
    whittle_strings names = { 0 };

    WHITTLE_EACH (exec, execs) {
        const whittle_strings *words = &exec->arguments;
        whittle_call call = exec->compiler ? whittle_call_parse(arena, words) : (whittle_call){ 0 };
        const whittle_argument *output = whittle_call_last(&call, WHITTLE_ROLE_OUTPUT);
        if (output)
            WHITTLE_PUSH(arena, &names, whittle_path_base(output->value));
        else if (!exec->compiler && words->count > 2 && whittle_ends_with(words->items[2], ".a"))
            WHITTLE_PUSH(arena, &names, whittle_path_base(words->items[2]));
    }
    return names;
}

static bool is_own_library(const whittle_strings *made, const whittle_argument *option)
{
    WHITTLE_EACH (name, made)
        if (whittle_argument_links(option, *name))
            return true;
    return false;
}

static void add_file(const whittle_subject *subject, const whittle_strings *made, step *call,
                     const whittle_argument *input)
{
    const char *name = input->value;
    bool linked = whittle_ends_with(name, ".a") || whittle_ends_with(name, ".o") ||
                  whittle_ends_with(name, ".so") || strstr(name, ".so.");
    bool given = whittle_fileset_find(subject->files, name) ||
                 whittle_fileset_find(&subject->diagnosis->input->extras, name);

    if (given && !linked)
        WHITTLE_PUSH(subject->arena, &call->sources.arguments, *input);
    else if (given ||
             (linked && name[0] == '/' && !whittle_strings_contain(made, whittle_path_base(name))))
        WHITTLE_PUSH(subject->arena, &call->libraries.arguments, *input);
    else
        WHITTLE_PUSH(subject->arena, &call->products, name);
}

static step read_call(const whittle_subject *subject, const whittle_program_run *run,
                      const whittle_strings *made, const whittle_exec *exec)
{
    whittle_arena *arena = subject->arena;
    whittle_call parsed = whittle_call_parse(arena, &exec->arguments);
    step call = { .compiler = strchr(parsed.program, '/') ? exec->program : parsed.program,
                  .output = "",
                  .links = true };

    WHITTLE_EACH (argument, &parsed.arguments) {
        unsigned roles = argument->roles;
        if (roles & WHITTLE_ROLES_PATH)
            *argument = whittle_argument_with_value(arena, argument,
                                                    from_root(arena, run, exec, argument->value));
        if (roles & WHITTLE_ROLE_INPUT)
            add_file(subject, made, &call, argument);
        else if (roles & WHITTLE_ROLE_OUTPUT)
            call.output = argument->value;
        else if ((roles & WHITTLE_ROLE_STAGE) || strcmp(argument->name, "-shared") == 0)
            call.links = false;
        else if (!(roles & (WHITTLE_ROLE_LINK | WHITTLE_ROLE_DEPENDENCY)))
            WHITTLE_PUSH(arena, &call.options.arguments, *argument);
        else if ((roles & WHITTLE_ROLE_LINK) && !strstr(argument->value, run->folder) &&
                 !is_own_library(made, argument))
            WHITTLE_PUSH(arena, &call.libraries.arguments, *argument);
    }
    return call;
}

/* A project may build several programs. What goes into a library is taken to go into each. */
static bool goes_into(const step *part, const step *link, const steps *all)
{
    if (!link || part == link || whittle_strings_contain(&link->products, part->output))
        return true;
    if (part->links)
        return false;
    WHITTLE_EACH (other, all)
        if (other->links && whittle_strings_contain(&other->products, part->output))
            return false;
    return true;
}

/* Only what an earlier call gave is a repeat: within one call, order decides. */
static void add_new(whittle_arena *arena, whittle_call *list, const whittle_call *more)
{
    whittle_call fresh = whittle_call_minus(arena, more, list);
    WHITTLE_APPEND(arena, &list->arguments, &fresh.arguments);
}

/* The call that made the program, or else the last that made any. What runs may be libtool's
 * script, or an installed copy, which have only the base name in common with it. */
static const step *find_link(const steps *all, const char *program)
{
    const step *last = NULL, *namesake = NULL;

    WHITTLE_EACH (call, all) {
        if (!call->links)
            continue;
        if (strcmp(call->output, program) == 0)
            return call;
        if (strcmp(whittle_path_base(call->output), whittle_path_base(program)) == 0)
            namesake = call;
        last = call;
    }
    return namesake ? namesake : last;
}

static step merge_calls(const whittle_subject *subject, const whittle_observation *seen)
{
    whittle_arena *arena = subject->arena;
    const whittle_program_run *run = seen->details;
    const whittle_exec *program = run->program;
    const char *wanted = "";
    const step *link = NULL;
    step whole = { 0 };
    steps all = { 0 };
    whittle_call indirect = { 0 };
    whittle_strings made = names_made(arena, &seen->outcome.execs);

    if (program)
        wanted = from_root(arena, run, program, program->arguments.items[program->built_argument]);
    WHITTLE_EACH (exec, &seen->outcome.execs)
        if (exec->compiler)
            WHITTLE_PUSH(arena, &all, read_call(subject, run, &made, exec));
    link = program ? find_link(&all, wanted) : NULL;
    WHITTLE_EACH (call, &all) {
        bool compiles = call->sources.arguments.count > 0;
        /* A shared library of the project's brings those that it needs. */
        WHITTLE_EACH (library, &call->libraries.arguments)
            if (!call->links && !compiles && strcmp(library->name, "-l") == 0)
                WHITTLE_PUSH(arena, &indirect.arguments, *library);
        if (call != link && (!compiles || !goes_into(call, link, &all)))
            continue;
        if (!whole.compiler || compiles)
            whole.compiler = call->compiler;
        add_new(arena, &whole.options, &call->options);
        add_new(arena, &whole.sources, &call->sources);
        add_new(arena, &whole.libraries, &call->libraries);
    }
    add_new(arena, &whole.libraries, &indirect);
    return whole;
}

/* False unless the last step of the line names the program. */
static bool cut_run(whittle_arena *arena, const char *line, const whittle_exec *program,
                    whittle_recipe *recipe)
{
    whittle_shell_words words = whittle_shell_scan(arena, line);
    const whittle_shell_word *start, *word = whittle_program_in_line(&words, program, &start);

    if (!word || (size_t)(word - start) < program->built_argument)
        return false;
    for (const whittle_shell_word *later = word; later + 1 < words.items + words.count; later++)
        if (whittle_shell_ends_command(later))
            return false;
    const whittle_shell_word *emulator = word - program->built_argument;
    recipe->before = whittle_substring(arena, line, start->begin, emulator->begin);
    recipe->emulator = whittle_substring(arena, line, emulator->begin, word->begin);
    recipe->after = line + word->end;
    return true;
}

static bool has_files_in(const whittle_fileset *files, const char *prefix)
{
    WHITTLE_EACH (file, files)
        if (whittle_starts_with(file->name, prefix))
            return true;
    return false;
}

/* The variables are left out: most are make's, and only runs could tell which matter. */
static void copy_run(const whittle_subject *subject, const whittle_program_run *run,
                     whittle_recipe *recipe)
{
    whittle_arena *arena = subject->arena;
    const char *folder = run->program->folder;
    whittle_invocation how;

    whittle_invocation_of_exec(arena, run->folder, &whittle_release_of(subject)->environment,
                               run->program, &how);
    recipe->emulator = how.before;
    recipe->after = how.after;
    if (*folder != '/')
        recipe->after = whittle_shell_substitute(
            arena, how.after, whittle_format(arena, "%s/", run->folder),
            whittle_format(arena, "%s/", whittle_path_upward(arena, folder)));
}

static void find_run(const whittle_subject *subject, const char *line,
                     const whittle_program_run *run, whittle_recipe *recipe)
{
    whittle_arena *arena = subject->arena;
    const whittle_exec *program = run->program;

    if (!cut_run(arena, line, program, recipe))
        copy_run(subject, run, recipe);

    /* The program may read files from where it started. A build folder has none. */
    const char *prefix = whittle_format(arena, "%s/", program->folder);
    recipe->program = "./a.out";
    const char *folder = whittle_shell_quote(arena, program->folder);
    if (has_files_in(&subject->diagnosis->input->extras, prefix) ||
        has_files_in(subject->files, prefix))
        recipe->before = whittle_format(arena, "cd %s && %s", folder, recipe->before);
    else if (*program->folder && *program->folder != '/' && strstr(recipe->after, "../"))
        recipe->before =
            whittle_format(arena, "mkdir -p %s && cd %s && %s", folder, folder, recipe->before);
    else
        return;
    recipe->program =
        whittle_format(arena, "%s/a.out", whittle_path_upward(arena, program->folder));
}

whittle_recipe whittle_recipe_of(const whittle_subject *subject, whittle_side side)
{
    const whittle_builds *builds = subject->commands;
    whittle_recipe recipe = { .before = "", .emulator = "", .after = "" };

    if (!whittle_run_of(subject, side))
        return recipe;
    step own = merge_calls(subject, &subject->sides[side]), whole = own;

    /* A build that stopped early has not shown all its sources, nor its program. */
    if (whittle_failure_in_build(subject->sides[side].failure.kind) &&
        whittle_run_of(subject, !side)) {
        side = !side;
        whole = merge_calls(subject, &subject->sides[side]);
    }
    own.options.program = own.compiler;
    recipe.call = whittle_call_plus(subject->arena, &own.options, &whole.sources);
    recipe.call = whittle_call_plus(subject->arena, &recipe.call, &whole.libraries);
    recipe.sources = whole.sources.arguments.count;
    if (whittle_run_of(subject, side)->program)
        find_run(subject, builds->lines[side], whittle_run_of(subject, side), &recipe);
    return recipe;
}

/* The sources are the first inputs, and stand together. */
static whittle_call with_sources_reversed(whittle_arena *arena, const whittle_recipe *recipe)
{
    const whittle_argument *old = recipe->call.arguments.items;
    whittle_call call = whittle_call_plus(arena, &recipe->call, &(whittle_call){ 0 });
    size_t first = 0;

    while (first < call.arguments.count && !(old[first].roles & WHITTLE_ROLE_INPUT))
        first++;
    for (size_t i = 0; i < recipe->sources; i++)
        call.arguments.items[first + i] = old[first + recipe->sources - 1 - i];
    return call;
}

whittle_recipe whittle_recipe_with_setup(whittle_arena *arena, const whittle_recipe *recipe,
                                         const whittle_setup *setup)
{
    const whittle_override *override = &setup->override;
    whittle_recipe changed = *recipe;

    if (setup->on_host) {
        changed.emulator = "";
        changed.call = whittle_call_only(
            arena, &changed.call, WHITTLE_ROLE_PORTABLE | WHITTLE_ROLE_INPUT | WHITTLE_ROLE_LINK);
    }
    if (setup->links_backwards)
        changed.call = with_sources_reversed(arena, recipe);
    changed.call = whittle_call_with_override(arena, &changed.call, override);
    return changed;
}

const char *whittle_recipe_run(whittle_arena *arena, const whittle_recipe *recipe,
                               const char *launcher)
{
    return whittle_format(arena, "%s%s%s%s%s%s", recipe->before, recipe->emulator,
                          launcher ? launcher : "", launcher ? " " : "", recipe->program,
                          recipe->after);
}

const char *whittle_recipe_line(whittle_arena *arena, const whittle_recipe *recipe,
                                const char *launcher)
{
    const char *build = whittle_call_line(arena, &recipe->call);

    if (!recipe->program)
        return build;
    return whittle_format(arena, "%s && %s", build, whittle_recipe_run(arena, recipe, launcher));
}

const whittle_builds *whittle_builds_of(whittle_arena *arena, const whittle_recipe *recipes)
{
    whittle_builds *builds = WHITTLE_NEW(arena, whittle_builds);

    for (size_t side = 0; side < 2; side++)
        builds->lines[side] = whittle_recipe_line(arena, &recipes[side], NULL);
    return builds;
}
