#include "engine/dialect.h"

#include "base/fs.h"
#include "base/shell.h"
#include "runner/compilers.h"
#include "toolchain/call.h"

#include <string.h>

enum {
    NAMES_HEADERS = WHITTLE_ROLE_HEADERS | WHITTLE_ROLE_INCLUDE
};

typedef struct learner {
    whittle_arena *arena;
    const whittle_engine_job *job;
    const whittle_program *program;
    whittle_parser *parser;
    whittle_dialect *out;
    whittle_error *error;

    /* Most units share their compiler and flags, so the last answers are kept. */
    const char *asked_compiler, *sifted_line;
    whittle_strings compiler_flags, sifted;
} learner;

/* A path as the call gave it, made relative to the root unless it is absolute. */
static const char *from_root(const learner *l, const whittle_exec *call, const char *path)
{
    if (*path == '/' || *call->folder == '/')
        return whittle_path_absolute(l->arena, *path == '/' ? "/" : call->folder, path);
    return whittle_path_join(l->arena, *call->folder ? call->folder : ".", path);
}

static bool names_file(const learner *l, const whittle_exec *call, const char *name)
{
    const char *tail = whittle_format(l->arena, "/%s", name);
    WHITTLE_EACH (word, &call->arguments)
        if (**word != '-' &&
            whittle_ends_with(whittle_path_absolute(l->arena, "/", from_root(l, call, *word)),
                              tail))
            return true;
    return false;
}

/* A job's folder has a new name each time, so a path into it is recognised by its end. */
static const char *into_root(const learner *l, const whittle_exec *call, const char *path)
{
    const char *scratch = l->job->runner
                              ? whittle_path_folder(l->arena, whittle_runner_folder(l->job->runner))
                              : NULL;
    path = from_root(l, call, path);
    const char *name =
        l->job->input->overlaid ? whittle_path_below(l->job->input->overlaid, path) : NULL;
    if (name)
        return *name ? name : ".";
    if (!scratch || *path != '/' || !whittle_path_below(scratch, path))
        return path;
    for (const char *tail = path; (tail = strchr(tail, '/'));) {
        tail++;
        WHITTLE_EACH (file, &l->program->files)
            if (whittle_starts_with(file->name, tail) && strchr("/", file->name[strlen(tail)]))
                return tail;
    }
    return ".";
}

/* The flags that bear on what the source means, each in one word. */
static whittle_strings language_flags(const learner *l, const whittle_exec *exec)
{
    whittle_call call = whittle_call_parse(l->arena, &exec->arguments);
    whittle_strings flags = { 0 };
    WHITTLE_EACH (option, &call.arguments) {
        if (!(option->roles & WHITTLE_ROLE_LANGUAGE))
            continue;
        const char *value =
            option->roles & NAMES_HEADERS ? into_root(l, exec, option->value) : option->value;
        WHITTLE_PUSH(l->arena, &flags, whittle_format(l->arena, "%s%s", option->name, value));
    }
    return flags;
}

static void append(whittle_arena *arena, whittle_strings *to, const whittle_strings *more)
{
    WHITTLE_EACH (word, more)
        WHITTLE_PUSH(arena, to, *word);
}

/* A cross compiler knows its target and its headers without being told. */
static whittle_status ask_compiler(learner *l, const char *compiler)
{
    if (l->asked_compiler && strcmp(l->asked_compiler, compiler) == 0)
        return WHITTLE_OK;
    l->asked_compiler = compiler;
    l->compiler_flags = (whittle_strings){ 0 };
    const char *name = whittle_path_base(compiler);
    const char *first_word = whittle_format(l->arena, "%.*s", (int)strcspn(name, "-"), name);
    if (!l->job->runner || whittle_program_is_compiler(first_word))
        return WHITTLE_OK;

    whittle_command command = {
        .shell = whittle_format(l->arena, "LC_ALL=C %s -E -v -x c /dev/null",
                                whittle_shell_quote(l->arena, compiler)),
        .time_limit = 20,
    };
    whittle_outcome outcome;
    whittle_arena *visit = whittle_arena_new(l->arena);
    whittle_slot *slot = whittle_slot_hold(visit, l->job->runner);
    whittle_status status = whittle_slot_run(slot, l->arena, &command, &outcome, l->error);
    whittle_arena_free(visit);
    WHITTLE_TRY(status);

    bool in_list = false;
    for (whittle_text rest = outcome.err, text; whittle_text_next_line(&rest, &text);) {
        const char *line = whittle_text_copy(l->arena, text).bytes;
        if (whittle_starts_with(line, "Target: "))
            WHITTLE_PUSH(l->arena, &l->compiler_flags,
                         whittle_format(l->arena, "--target=%s", line + 8));
        else if (in_list && *line == ' ')
            WHITTLE_PUSH(l->arena, &l->compiler_flags,
                         whittle_format(l->arena, "-idirafter%s", line + 1));
        in_list = whittle_starts_with(line, "#include <") || (in_list && *line == ' ');
    }
    return WHITTLE_OK;
}

static whittle_status accepts(learner *l, const whittle_strings *flags, bool *out)
{
    whittle_arena *scratch = whittle_arena_new(l->arena);
    whittle_file empty = { .name = "probe", .text = { "", 0 } };
    whittle_unit unit = { .name = empty.name, .flags = *flags };
    whittle_parse parse;
    WHITTLE_TRY(whittle_parser_read(
        l->parser, scratch,
        whittle_program_new(
            scratch, &(whittle_fileset){ .items = &empty, .count = 1, .capacity = 1 }, false),
        &(whittle_units){ .items = &unit, .count = 1, .capacity = 1 }, 0, &parse, l->error));
    *out = !parse.crashed;
    WHITTLE_EACH (diagnostic, &parse.diagnostics)
        *out &= !diagnostic->is_error;
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

/* Leaves out the flags that libclang refuses. Those that name files cannot be tried alone. */
static whittle_status sift(learner *l, whittle_strings *flags)
{
    const char *line = whittle_shell_join(l->arena, flags);
    if (l->sifted_line && strcmp(line, l->sifted_line) == 0) {
        *flags = (whittle_strings){ 0 };
        append(l->arena, flags, &l->sifted);
        return WHITTLE_OK;
    }

    whittle_strings tried = { 0 }, kept = { 0 };
    WHITTLE_EACH (flag, flags) {
        bool accepted = true;
        unsigned roles = whittle_argument_read(l->arena, flags, flag - flags->items).roles;
        if (!(roles & (NAMES_HEADERS | WHITTLE_ROLE_MACRO))) {
            WHITTLE_PUSH(l->arena, &tried, *flag);
            if (tried.count > 1)
                WHITTLE_TRY(accepts(l, &tried, &accepted));
            tried.count -= !accepted;
        }
        if (accepted)
            WHITTLE_PUSH(l->arena, &kept, *flag);
    }
    l->sifted_line = line;
    l->sifted = *flags = kept;
    return WHITTLE_OK;
}

/* glibc's headers, preprocessed by gcc, use types and an attribute that clang lacks. */
static void add_gcc_stand_ins(const learner *l, whittle_text text, whittle_strings *flags)
{
    static const char *const types[][2] = {
        { "_Float32", "float" },        { "_Float64", "double" },       { "_Float32x", "double" },
        { "_Float64x", "long double" }, { "_Float128", "long double" },
    };
    if (whittle_text_contains(text, "#include"))
        return;
    for (size_t i = 0; i < WHITTLE_COUNT(types); i++)
        if (whittle_text_contains(text, types[i][0]) &&
            !whittle_text_contains(text, whittle_format(l->arena, " %s;", types[i][0])))
            WHITTLE_PUSH(l->arena, flags,
                         whittle_format(l->arena, "-D%s=%s", types[i][0], types[i][1]));
    if (whittle_text_contains(text, "__malloc__ ("))
        WHITTLE_PUSH(l->arena, flags, "-D__malloc__(...)=__malloc__");
}

static void add_check(learner *l, const char *unit, const char *compiler, const char *language,
                      const whittle_strings *flags)
{
    whittle_strings arguments = { 0 };
    WHITTLE_PUSH(l->arena, &arguments, compiler);
    WHITTLE_PUSH(l->arena, &arguments, language);
    append(l->arena, &arguments, flags);
    WHITTLE_PUSH(l->arena, &arguments, "-fsyntax-only");
    if (strcmp(language, "-xc") == 0) {
        WHITTLE_PUSH(l->arena, &arguments, "-Wsystem-headers");
        WHITTLE_PUSH(l->arena, &arguments, "-Werror=implicit-int");
        WHITTLE_PUSH(l->arena, &arguments, "-Werror=implicit-function-declaration");
        WHITTLE_PUSH(l->arena, &arguments, "-Werror=int-conversion");
    }
    WHITTLE_PUSH(l->arena, &arguments, whittle_format(l->arena, "./%s", unit));
    const char *line = whittle_shell_join(l->arena, &arguments);
    WHITTLE_EACH (check, &l->out->checks)
        if (check->unit == unit &&
            strcmp(line, whittle_shell_join(l->arena, &check->arguments)) == 0)
            return;
    WHITTLE_PUSH(l->arena, &l->out->checks,
                 (whittle_syntax_check){ .unit = unit, .arguments = arguments });
}

static const char *language_option(whittle_language language)
{
    return language == WHITTLE_LANGUAGE_C        ? "-xc"
           : language == WHITTLE_LANGUAGE_OPENCL ? "-xcl"
           : language == WHITTLE_LANGUAGE_CXX    ? "-xc++"
                                                 : "-xcuda";
}

static void add_defaults(const learner *l, whittle_language language, whittle_strings *flags)
{
    static const char *const common = "-ferror-limit=0 -fno-spell-checking "
                                      "-Wno-unknown-warning-option -Wno-error=implicit-int "
                                      "-Wno-error=implicit-function-declaration "
                                      "-Wno-error=int-conversion -Wuninitialized -Wpedantic "
                                      "-Wsystem-headers";
    whittle_strings words = whittle_shell_split(l->arena, common);
    append(l->arena, flags, &words);
    if (language == WHITTLE_LANGUAGE_CUDA) {
        words = whittle_shell_split(l->arena, "--cuda-host-only -nocudainc -nocudalib "
                                              "-xc++ -D__global__= -D__device__= -D__host__= "
                                              "-D__shared__= -D__constant__=");
        append(l->arena, flags, &words);
    }
}

/* The first call that names the file, which as a rule is the one that fails; else any call. */
static const whittle_exec *add_checks(learner *l, const char *name, const char *language)
{
    const whittle_exec *first = NULL, *any = NULL;
    for (size_t i = 0; l->job->execs && i < l->job->execs->count; i++) {
        const whittle_exec *call = &l->job->execs->items[i];
        any = any || !call->compiler ? any : call;
        if (!call->compiler || !names_file(l, call, name))
            continue;
        first = first ? first : call;
        whittle_strings flags = language_flags(l, call);
        add_check(l, name, call->program, language, &flags);
    }
    whittle_strings flags = first ? language_flags(l, first) : (whittle_strings){ 0 };
    if (strcmp(language, "-xc") == 0)
        add_check(l, name, "gcc", language, &flags);
    return first ? first : any;
}

static whittle_status add_unit(learner *l, size_t file)
{
    const whittle_engine_settings *settings = l->job->settings;
    const whittle_file *source = &l->program->files.items[file];
    const char *name = whittle_format(l->arena, "%s", source->name);
    whittle_language language = l->program->parts[file].language;
    const whittle_exec *call = add_checks(l, name, language_option(language));

    whittle_strings flags = { 0 }, given = { 0 };
    WHITTLE_PUSH(l->arena, &flags, language_option(language));
    if (settings->parse_flags) {
        given = whittle_shell_split(l->arena, settings->parse_flags);
    } else if (call) {
        WHITTLE_TRY(ask_compiler(l, call->program));
        append(l->arena, &flags, &l->compiler_flags);
        whittle_strings learnt = language_flags(l, call);
        append(l->arena, &flags, &learnt);
        WHITTLE_TRY(sift(l, &flags));
    }
    append(l->arena, &flags, &given);
    append(l->arena, &flags, &settings->more_parse_flags);
    add_defaults(l, language, &flags);
    add_gcc_stand_ins(l, source->text, &flags);
    WHITTLE_PUSH(l->arena, &l->out->units, (whittle_unit){ .name = name, .flags = flags });
    return WHITTLE_OK;
}

static void note_call(learner *l, const whittle_exec *call)
{
    l->out->runs |= call->built;
    WHITTLE_EACH (word, &call->arguments) {
        if (!call->compiler || !whittle_starts_with(*word, "-Werror="))
            continue;
        const char *warning = whittle_format(l->arena, "-W%s", *word + strlen("-Werror="));
        whittle_strings_add_once(l->arena, &l->out->fatal_warnings, warning);
    }
}

whittle_status whittle_dialect_learn(whittle_arena *arena, const whittle_engine_job *job,
                                     const whittle_program *program, whittle_parser *parser,
                                     whittle_dialect *out, whittle_error *error)
{
    *out = (whittle_dialect){ .runs = job->runs };
    learner l = {
        .arena = arena, .job = job, .program = program, .parser = parser, .out = out, .error = error
    };
    for (size_t i = 0; job->execs && i < job->execs->count; i++)
        note_call(&l, &job->execs->items[i]);

    /* Headers are parsed through the files that include them, unless there are none. */
    for (int headers = 0; headers < 2 && !out->units.count; headers++)
        for (size_t file = 0; file < program->files.count; file++)
            if (whittle_language_is_source(program->parts[file].language) &&
                whittle_file_is_header(&program->files.items[file]) == headers)
                WHITTLE_TRY(add_unit(&l, file));
    return WHITTLE_OK;
}
