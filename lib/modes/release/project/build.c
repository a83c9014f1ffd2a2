/* The steps are found backwards from the program, by the files that each call really read and
 * wrote. So configure's tests, other programs and libtool's second copy of each object fall away.
 * A call that compiles several sources, or links as well, is taken apart. */
#include "modes/release/project/build.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "base/wordlist.h"
#include "source/lexer.h"

#include <string.h>

enum {
    LEAST_BYTES = 16000 /* of sources that are compiled apart without a build system */
};

typedef struct learning {
    whittle_arena *arena;
    const whittle_input *input;
    whittle_build *build;
    const whittle_pattern *archiver;
    bool loads; /* the program may need any shared library, though no link names it */
    whittle_strings wanted, made;
    WHITTLE_LIST(whittle_exec) chosen; /* last first */
} learning;

static bool is_source(const whittle_argument *argument)
{
    const char *name = argument->value;
    return (argument->roles & WHITTLE_ROLE_INPUT) &&
           (whittle_path_is_source(name) || whittle_ends_with(name, ".s") ||
            whittle_ends_with(name, ".S"));
}

bool whittle_build_is_project(whittle_arena *arena, const whittle_execs *execs,
                              const whittle_fileset *files)
{
    size_t sources = 0;
    bool by_tool = false;

    WHITTLE_EACH (exec, execs) {
        whittle_call call =
            exec->compiler ? whittle_call_parse(arena, &exec->arguments) : (whittle_call){ 0 };
        WHITTLE_EACH (argument, &call.arguments)
            sources += is_source(argument);
        by_tool |= whittle_wordlist_has("make gmake bmake ninja samu scons",
                                        whittle_text_of(whittle_path_base(exec->program)));
    }
    return sources > 0 && (by_tool || (sources > 1 && whittle_fileset_bytes(files) >= LEAST_BYTES));
}

/* An archiver is not cached, so its files are read from its arguments. */
static void read_archiver(const learning *self, whittle_exec *exec)
{
    if (exec->arguments.count < 3 || whittle_starts_with(exec->arguments.items[1], "--plugin") ||
        !strpbrk(exec->arguments.items[1], "rq"))
        return;
    for (size_t i = 2; i < exec->arguments.count; i++) {
        const char *word = exec->arguments.items[i];
        whittle_strings *list = exec->writes.count ? &exec->reads : &exec->writes;
        if (*word != '-')
            WHITTLE_PUSH(self->arena, list, whittle_path_absolute(self->arena, exec->folder, word));
    }
}

static bool is_wanted(const learning *self, const whittle_exec *exec)
{
    bool plugin =
        self->loads && exec->compiler && whittle_strings_contain(&exec->arguments, "-shared");

    WHITTLE_EACH (path, &exec->writes)
        if (((plugin && !strstr(*path, "/meson-private/") &&
              whittle_strings_sorted_contain(&self->build->leftovers.products, *path)) ||
             whittle_strings_contain(&self->wanted, *path)) &&
            (!exec->compiler || !whittle_strings_contain(&self->made, *path)))
            return true;
    return false;
}

static void choose(learning *self, whittle_exec exec)
{
    whittle_arena *arena = self->arena;

    exec.folder = whittle_path_absolute(arena, self->build->home, exec.folder);
    if (!exec.compiler && !exec.built &&
        whittle_pattern_find(arena, self->archiver, whittle_text_of(exec.program), NULL))
        read_archiver(self, &exec);
    if (!is_wanted(self, &exec))
        return;
    WHITTLE_APPEND(arena, &self->made, &exec.writes);
    WHITTLE_EACH (path, &exec.reads)
        if (!whittle_path_is_source(*path))
            whittle_strings_add_once(arena, &self->wanted, *path);
    WHITTLE_PUSH(arena, &self->chosen, exec);
}

void whittle_build_folders(whittle_arena *arena, const char **program, const char **twin)
{
    while (strcmp(*program, "/") != 0 &&
           strcmp(whittle_path_base(*program), whittle_path_base(*twin)) == 0) {
        *program = whittle_path_folder(arena, *program);
        *twin = whittle_path_folder(arena, *twin);
    }
}

void whittle_unit_learn_inputs(whittle_arena *arena, const whittle_input *input, const char *folder,
                               const whittle_strings *reads, whittle_build_unit *unit)
{
    unit->inputs = (whittle_strings){ 0 };
    WHITTLE_EACH (path, reads) {
        const char *name = whittle_path_below(folder, *path);
        const whittle_file *file = name ? whittle_fileset_find(&input->files, name) : NULL;
        if (file)
            whittle_strings_add_once(arena, &unit->inputs, file->name);
    }
}

static void add_unit(const learning *self, whittle_exec exec, const char *source,
                     const char *output)
{
    whittle_arena *arena = self->arena;
    whittle_build_unit unit = {
        .step = { .exec = exec, .output = whittle_path_absolute(arena, exec.folder, output) },
        .source = whittle_path_absolute(arena, exec.folder, source),
    };
    const char *name = whittle_path_below(self->build->home, unit.source);
    const whittle_file *file = name ? whittle_fileset_find(&self->input->files, name) : NULL;

    unit.name = file ? file->name : NULL;
    WHITTLE_PUSH(arena, &self->build->units, unit);
}

static const char *usual_object(whittle_arena *arena, const char *source)
{
    const char *base = whittle_path_base(source);
    return whittle_format(arena, "%.*s.o", (int)(strrchr(base, '.') - base), base);
}

static void add_part(const learning *self, whittle_exec exec, const whittle_call *call,
                     const char *source, const char *output)
{
    whittle_call options = whittle_call_without(self->arena, call,
                                                WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT |
                                                    WHITTLE_ROLE_STAGE | WHITTLE_ROLE_DEPENDENCY);
    const char *rest[] = { "-c", source, "-o", output };

    exec.arguments = (whittle_strings){ 0 };
    WHITTLE_PUSH(self->arena, &exec.arguments, call->program);
    WHITTLE_EACH (option, &options.arguments)
        WHITTLE_EACH (word, &option->words)
            if (!(option->roles & WHITTLE_ROLE_LINK) || strcmp(*word, "-pthread") == 0)
                WHITTLE_PUSH(self->arena, &exec.arguments, *word);
    for (size_t i = 0; i < WHITTLE_COUNT(rest); i++)
        WHITTLE_PUSH(self->arena, &exec.arguments, rest[i]);
    add_unit(self, exec, source, output);
}

static void add_call(const learning *self, whittle_exec exec)
{
    whittle_arena *arena = self->arena;
    whittle_call call = whittle_call_parse(arena, &exec.arguments);
    const whittle_argument *named = whittle_call_last(&call, WHITTLE_ROLE_OUTPUT);
    bool links = !whittle_call_last(&call, WHITTLE_ROLE_STAGE);
    const char *output = named ? named->value : "a.out";
    size_t sources = 0;

    WHITTLE_EACH (argument, &call.arguments)
        sources += is_source(argument);
    WHITTLE_EACH (argument, &call.arguments) {
        const char *source = argument->value;
        if (!is_source(argument))
            continue;
        if (links) {
            const char *object = whittle_format(
                arena, "%s-%zu-%s", output, self->build->units.count, usual_object(arena, source));
            add_part(self, exec, &call, source, object);
            *argument = whittle_argument_with_value(arena, argument, object);
        } else if (sources > 1) {
            add_part(self, exec, &call, source, usual_object(arena, source));
        } else {
            add_unit(self, exec, source, named ? output : usual_object(arena, source));
        }
    }
    if (!links && sources > 0)
        return;
    exec.arguments = whittle_call_words(arena, &call);
    WHITTLE_PUSH(arena, &self->build->links,
                 (whittle_step){ .exec = exec,
                                 .output = whittle_path_absolute(arena, exec.folder, output) });
}

/* A product that no step makes would keep what a probe or a candidate changes from the program. So
 * would a precompiled header, and in a job with a copy, a path that leads to the real input. */
static bool is_closed(const learning *self)
{
    const whittle_input *input = self->input;

    WHITTLE_EACH (path, &self->wanted)
        if (whittle_ends_with(*path, ".gch") || whittle_ends_with(*path, ".pch") ||
            (!whittle_strings_contain(&self->made, *path) &&
             whittle_strings_sorted_contain(&self->build->leftovers.products, *path)))
            return false;
    WHITTLE_EACH (exec, &self->chosen)
        WHITTLE_EACH (path, &exec->reads) {
            const char *name = input->overlaid ? NULL : whittle_path_below(input->root, *path);
            if (name && whittle_fileset_find(&input->files, name))
                return false;
        }
    WHITTLE_EACH (unit, &self->build->units)
        if (unit->name)
            return true;
    return false;
}

/* Also as part of a name, such as lt_dlopenext. */
static bool names_loader(whittle_text text)
{
    return whittle_text_contains(text, "dlopen") || whittle_text_contains(text, "g_module_open");
}

static bool loads_libraries(whittle_arena *arena, const whittle_file *file)
{
    if (!names_loader(file->text))
        return false;

    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_tokens tokens = { 0 };
    bool loads = false;

    whittle_lex(scratch, file->text, whittle_file_language(file), &tokens);
    WHITTLE_EACH (token, &tokens)
        loads |= token->kind == WHITTLE_TOKEN_NAME && names_loader(whittle_token_text(token));
    whittle_arena_free(scratch);
    return loads;
}

bool whittle_build_learn(whittle_arena *arena, const whittle_input *input,
                         const whittle_execs *execs, const whittle_exec *first,
                         const whittle_exec *last, whittle_build *build)
{
    learning self = { .arena = arena,
                      .input = input,
                      .build = build,
                      .archiver = whittle_pattern_of(arena, "[-/]ar(-[\\d.]+)?$") };

    WHITTLE_EACH (file, &input->files)
        self.loads = self.loads || loads_libraries(arena, file);
    for (const whittle_exec *exec = first; exec <= last; exec++) {
        const char *folder = whittle_path_absolute(arena, build->home, exec->folder);
        if (exec->built && !exec->script)
            WHITTLE_PUSH(arena, &self.wanted,
                         exec->built_argument == 0
                             ? exec->program
                             : whittle_path_absolute(arena, folder,
                                                     exec->arguments.items[exec->built_argument]));
    }
    for (size_t i = (size_t)(last - execs->items); i-- > 0;)
        choose(&self, execs->items[i]);
    for (size_t i = self.chosen.count; i-- > 0;) {
        const whittle_exec *exec = &self.chosen.items[i];
        if (exec->compiler)
            add_call(&self, *exec);
        else
            WHITTLE_PUSH(arena, &build->links,
                         (whittle_step){ .exec = *exec, .output = exec->writes.items[0] });
    }
    return is_closed(&self);
}
