/* The call is put together from every compiler call that went into the program, with its paths
 * made relative to the root. The run is cut from the user's line where that names the program,
 * which keeps its redirections and pipes, and is otherwise taken from the exec. */
#include "modes/release/recipe.h"

#include "base/fs.h"
#include "base/shell.h"
#include "toolchain/compiler.h"

#include <string.h>

/* One compiler call, taken apart. */
typedef struct step {
    const char *compiler, *output;
    whittle_strings options, sources, libraries;
    whittle_strings products; /* objects and archives that the build made earlier */
    bool links;               /* makes a program */
} step;

typedef WHITTLE_LIST(step) steps;

static bool starts_with_any(const char *word, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (whittle_starts_with(word, prefixes[i]))
            return true;
    return false;
}

static bool is_link_option(const char *option)
{
    static const char *const prefixes[] = { "-l", "-L", "-Wl,", "-Xlinker" };
    return starts_with_any(option, prefixes, WHITTLE_COUNT(prefixes));
}

/* Options about the steps of a build, of which a recipe has only one. */
static bool is_step_option(const char *option)
{
    return strcmp(option, "-c") == 0 || strcmp(option, "-shared") == 0 ||
           whittle_starts_with(option, "-M") || whittle_starts_with(option, "-Wp,-M");
}

static bool names_path(const char *option)
{
    static const char *const prefixes[] = { "-I", "-L", "-B", "-i" };
    return starts_with_any(option, prefixes, WHITTLE_COUNT(prefixes));
}

/* Moves `*at` past an option. "-Dx" and "-D x" both give the name "-D" and the value "x". */
static const char *take_option(whittle_arena *arena, const whittle_strings *words, size_t *at,
                               const char **value)
{
    const char *word = words->items[(*at)++];

    *value = NULL;
    if (whittle_option_takes_value(word) && *at < words->count) {
        *value = words->items[(*at)++];
    } else if (word[1] && word[2] && strchr("BDILUo", word[1])) {
        *value = word + 2;
        return whittle_format(arena, "%.2s", word);
    }
    return word;
}

static const char *option_text(whittle_arena *arena, const char *name, const char *value)
{
    if (!value)
        return whittle_shell_quote(arena, name);
    return whittle_format(arena, strlen(name) == 2 ? "%s%s" : "%s %s", name,
                          whittle_shell_quote(arena, value));
}

static void add_once(whittle_arena *arena, whittle_strings *list, const whittle_strings *more)
{
    /* Only what an earlier call gave is a repeat: within one call, order decides. */
    const whittle_strings earlier = *list;
    WHITTLE_EACH (item, more)
        if (!whittle_strings_contain(&earlier, *item))
            WHITTLE_PUSH(arena, list, *item);
}

static const char *from_root(whittle_arena *arena, const whittle_run *run, const whittle_exec *exec,
                             const char *path)
{
    const char *name = whittle_run_local_name(arena, run, exec->folder, path);
    return !name ? path : *name ? name : ".";
}

static void add_file(const whittle_session *session, step *call, const char *name)
{
    whittle_arena *arena = session->arena;
    const whittle_file *file = whittle_fileset_find(session->files, name);
    bool linked = whittle_ends_with(name, ".a") || whittle_ends_with(name, ".o") ||
                  whittle_ends_with(name, ".so") || strstr(name, ".so.");

    if (!file)
        file = whittle_fileset_find(&session->pair->input->extras, name);
    if (file && !linked)
        WHITTLE_PUSH(arena, &call->sources, whittle_shell_quote(arena, name));
    else if (file || (linked && name[0] == '/'))
        WHITTLE_PUSH(arena, &call->libraries, whittle_shell_quote(arena, name));
    else
        WHITTLE_PUSH(arena, &call->products, name);
}

static step read_call(const whittle_session *session, const whittle_run *run,
                      const whittle_exec *exec)
{
    whittle_arena *arena = session->arena;
    const whittle_strings *words = &exec->arguments;
    step call = { .compiler = strchr(words->items[0], '/') ? exec->program : words->items[0],
                  .output = "",
                  .links = true };

    for (size_t at = 1; at < words->count;) {
        const char *value;
        if (words->items[at][0] != '-') {
            add_file(session, &call, from_root(arena, run, exec, words->items[at++]));
            continue;
        }

        const char *name = take_option(arena, words, &at, &value);
        if (value && (names_path(name) || strcmp(name, "-o") == 0))
            value = from_root(arena, run, exec, value);

        if (value && strcmp(name, "-o") == 0)
            call.output = value;
        else if (is_step_option(name))
            call.links &= name[1] != 'c' && name[1] != 's';
        else if (is_link_option(name) && !strstr(name, run->folder))
            WHITTLE_PUSH(arena, &call.libraries, option_text(arena, name, value));
        else if (!is_link_option(name))
            WHITTLE_PUSH(arena, &call.options, option_text(arena, name, value));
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

static void gather_calls(const whittle_session *session, const whittle_run *run,
                         whittle_recipe *recipe)
{
    whittle_arena *arena = session->arena;
    const whittle_exec *program = run->program;
    const char *wanted = "";
    const step *link = NULL;
    steps all = { 0 };

    if (program)
        wanted = from_root(arena, run, program, program->arguments.items[program->built_argument]);
    WHITTLE_EACH (exec, &run->outcome.execs)
        if (exec->compiler)
            WHITTLE_PUSH(arena, &all, read_call(session, run, exec));
    WHITTLE_EACH (call, &all)
        if (program && call->links && (!link || strcmp(link->output, wanted) != 0))
            link = call;

    WHITTLE_EACH (call, &all) {
        if (call != link && (call->sources.count == 0 || !goes_into(call, link, &all)))
            continue;
        if (!recipe->compiler || call->sources.count > 0)
            recipe->compiler = call->compiler;
        add_once(arena, &recipe->options, &call->options);
        add_once(arena, &recipe->sources, &call->sources);
        add_once(arena, &recipe->libraries, &call->libraries);
    }
}

static bool ends_command(const whittle_shell_word *word)
{
    return word->is_operator && (strcmp(word->text, "&&") == 0 || strcmp(word->text, ";") == 0 ||
                                 strcmp(word->text, "\n") == 0);
}

static const char *slice(whittle_arena *arena, const char *line, size_t begin, size_t end)
{
    return whittle_text_copy(arena, (whittle_text){ line + begin, end - begin }).bytes;
}

/* False unless the last step of the line names the program. */
static bool cut_run(whittle_arena *arena, const char *line, const whittle_exec *program,
                    whittle_recipe *recipe)
{
    whittle_shell_words words = whittle_shell_scan(arena, line);
    size_t first = 0, skipped = program->built_argument;

    for (size_t i = 0; i + 1 < words.count; i++)
        if (ends_command(&words.items[i]))
            first = i + 1;

    for (size_t i = first + skipped; first > 0 && i < words.count; i++) {
        const whittle_shell_word *word = &words.items[i], *emulator = word - skipped;
        if (strcmp(whittle_path_base(word->text),
                   whittle_path_base(program->arguments.items[skipped])) != 0)
            continue;
        recipe->before = slice(arena, line, words.items[first].begin, emulator->begin);
        recipe->emulator = slice(arena, line, emulator->begin, word->begin);
        recipe->after = line + word->end;
        return true;
    }
    return false;
}

static bool has_files_in(const whittle_fileset *files, const char *prefix)
{
    WHITTLE_EACH (file, files)
        if (whittle_starts_with(file->name, prefix))
            return true;
    return false;
}

static void find_run(const whittle_session *session, const char *line, const whittle_exec *program,
                     whittle_recipe *recipe)
{
    whittle_arena *arena = session->arena;

    if (!cut_run(arena, line, program, recipe)) {
        for (size_t i = 0; i < program->arguments.count; i++) {
            const char *word = whittle_shell_quote(arena, program->arguments.items[i]);
            if (i < program->built_argument)
                recipe->emulator = whittle_format(arena, "%s%s ", recipe->emulator, word);
            else if (i > program->built_argument)
                recipe->after = whittle_format(arena, "%s %s", recipe->after, word);
        }
    }

    /* The program may read files from where it started. A build folder has none. */
    const char *prefix = whittle_format(arena, "%s/", program->folder);
    recipe->program = "./a.out";
    if (!has_files_in(&session->pair->input->extras, prefix) &&
        !has_files_in(session->files, prefix))
        return;
    recipe->before = whittle_format(arena, "cd %s && %s",
                                    whittle_shell_quote(arena, program->folder), recipe->before);
    recipe->program = "a.out";
    for (const char *slash = prefix; (slash = strchr(slash, '/')); slash++)
        recipe->program = whittle_format(arena, "../%s", recipe->program);
}

whittle_recipe whittle_recipe_of(const whittle_session *session, const char *line,
                                 const whittle_run *run)
{
    whittle_recipe recipe = { .before = "", .emulator = "", .after = "" };

    gather_calls(session, run, &recipe);
    if (run->program)
        find_run(session, line, run->program, &recipe);
    return recipe;
}

whittle_recipe whittle_recipe_with_call(whittle_arena *arena, const whittle_recipe *recipe,
                                        const whittle_strings *words)
{
    whittle_recipe changed = *recipe;

    changed.compiler = words->items[0];
    changed.options = changed.libraries = (whittle_strings){ 0 };
    for (size_t at = 1; at < words->count;) {
        const char *value, *text = whittle_shell_quote(arena, words->items[at]);
        if (words->items[at][0] != '-') {
            at++;
            if (!whittle_strings_contain(&recipe->sources, text))
                WHITTLE_PUSH(arena, &changed.libraries, text);
            continue;
        }
        const char *name = take_option(arena, words, &at, &value);
        whittle_strings *list = is_link_option(name) ? &changed.libraries : &changed.options;
        WHITTLE_PUSH(arena, list, option_text(arena, name, value));
    }
    return changed;
}

whittle_recipe whittle_recipe_with_override(whittle_arena *arena, const whittle_recipe *recipe,
                                            const whittle_override *override)
{
    whittle_recipe changed = *recipe;

    if (override->compiler)
        changed.compiler = override->compiler;
    changed.options = (whittle_strings){ 0 };
    WHITTLE_EACH (option, &recipe->options)
        if (!whittle_strings_contain(&override->drop, *option))
            WHITTLE_PUSH(arena, &changed.options, *option);
    WHITTLE_EACH (option, &override->add)
        WHITTLE_PUSH(arena, &changed.options, whittle_shell_quote(arena, *option));
    return changed;
}

whittle_recipe whittle_recipe_for_host(whittle_arena *arena, const whittle_recipe *recipe)
{
    static const char *const portable[] = { "-D",
                                            "-U",
                                            "-I",
                                            "-i",
                                            "-O",
                                            "-std=",
                                            "-pthread",
                                            "-fopenmp",
                                            "-fwrapv",
                                            "-ffast-math",
                                            "-fsigned-char",
                                            "-funsigned-char",
                                            "-fcommon",
                                            "-fshort-enum",
                                            "-fno-strict-" };
    whittle_recipe changed = *recipe;

    changed.emulator = "";
    changed.options = (whittle_strings){ 0 };
    WHITTLE_EACH (option, &recipe->options)
        if (starts_with_any(*option, portable, WHITTLE_COUNT(portable)))
            WHITTLE_PUSH(arena, &changed.options, *option);
    return changed;
}

const char *whittle_recipe_build(whittle_arena *arena, const whittle_recipe *recipe)
{
    const whittle_strings *parts[] = { &recipe->options, &recipe->sources, &recipe->libraries };
    whittle_buffer line = { .arena = arena };

    whittle_buffer_string(&line, whittle_shell_quote(arena, recipe->compiler));
    for (size_t i = 0; i < WHITTLE_COUNT(parts); i++)
        WHITTLE_EACH (word, parts[i])
            whittle_buffer_format(&line, " %s", *word);
    return whittle_buffer_view(&line).bytes;
}

whittle_strings whittle_recipe_call(whittle_arena *arena, const whittle_recipe *recipe)
{
    return whittle_shell_split(arena, whittle_recipe_build(arena, recipe));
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
    const char *build = whittle_recipe_build(arena, recipe);
    if (!recipe->program)
        return build;
    return whittle_format(arena, "%s && %s", build, whittle_recipe_run(arena, recipe, launcher));
}

const char *whittle_recipe_option(const whittle_recipe *recipe, const char *prefix)
{
    const char *found = NULL;
    WHITTLE_EACH (option, &recipe->options)
        if (whittle_starts_with(*option, prefix))
            found = *option;
    return found;
}
