/* Finds the flags with which libclang reads each unit as the test's compiler does. */
#include "engine/dialect/learner.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "engine/dialect/cuda.h"
#include "runner/compilers.h"
#include "runner/runner.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* The option for the standard that these predefined macros show, or NULL. */
static const char *standard_of(const whittle_learner *l, whittle_text macros)
{
    static const struct {
        long since;
        const char *c, *cxx;
    } standards[] = {
        { 202100, "gnu2x", "gnu++2b" }, { 202000, "gnu2x", "gnu++20" },
        { 201700, "gnu17", "gnu++17" }, { 201400, "gnu11", "gnu++14" },
        { 201100, "gnu11", "gnu++11" }, { 199700, "gnu99", "gnu++98" },
    };
    whittle_match match;
    if (!whittle_pattern_find(
            l->arena,
            whittle_pattern_of(l->arena, "^#define __(?:STDC_VERSION__|(cplusplus)) (\\d+)"),
            macros, &match))
        return whittle_text_contains(macros, "#define __GNUC__") ? "-std=gnu89" : NULL;
    for (size_t i = 0; i < WHITTLE_COUNT(standards); i++)
        if (strtol(match.groups[2].bytes, NULL, 10) >= standards[i].since)
            return whittle_format(l->arena, "-std=%s",
                                  match.groups[1].size ? standards[i].cxx : standards[i].c);
    return NULL;
}

/* libclang finds the headers of the system's own compiler by itself. */
static bool is_systems_own(const whittle_learner *l, const char *compiler, const char *target)
{
    struct utsname host;
    const char *name = whittle_path_base(compiler);
    return whittle_program_is_compiler(
               whittle_format(l->arena, "%.*s", (int)strcspn(name, "-"), name)) &&
           uname(&host) == 0 && whittle_starts_with(target, host.machine) &&
           strstr(target, "-linux");
}

/* A compiler has a standard, a target and headers without being told. */
static whittle_status ask_compiler(whittle_learner *l, const char *compiler,
                                   whittle_language language)
{
    whittle_command command = {
        .shell = whittle_format(l->arena, "LC_ALL=C %s -E -dM -v -x %s /dev/null",
                                whittle_shell_quote(l->arena, compiler),
                                language == WHITTLE_LANGUAGE_CXX ? "c++" : "c"),
        .time_limit = 20,
    };
    if (l->asked_line && strcmp(l->asked_line, command.shell) == 0)
        return WHITTLE_OK;
    l->asked_line = command.shell;
    l->compiler_flags = (whittle_strings){ 0 };
    if (!l->job->runner)
        return WHITTLE_OK;

    whittle_outcome outcome;
    WHITTLE_TRY(
        whittle_run_once(l->arena, l->job->runner, NULL, NULL, &command, &outcome, l->error));

    const char *target = NULL;
    bool in_list = false, foreign = false;
    for (whittle_text rest = outcome.err, text; whittle_text_next_line(&rest, &text);) {
        const char *line = whittle_text_copy(l->arena, text).bytes;
        if (whittle_starts_with(line, "Target: ")) {
            target = line + strlen("Target: ");
            foreign = !is_systems_own(l, compiler, target);
            if (foreign)
                WHITTLE_PUSH(l->arena, &l->compiler_flags,
                             whittle_format(l->arena, "--target=%s", target));
        } else if (foreign && in_list && *line == ' ') {
            WHITTLE_PUSH(l->arena, &l->compiler_flags,
                         whittle_format(l->arena, "-idirafter%s", line + 1));
        }
        in_list = whittle_starts_with(line, "#include <") || (in_list && *line == ' ');
    }
    const char *standard = standard_of(l, outcome.out);
    if (target && standard && (language == WHITTLE_LANGUAGE_C || language == WHITTLE_LANGUAGE_CXX))
        WHITTLE_PUSH(l->arena, &l->compiler_flags, standard);
    return WHITTLE_OK;
}

static whittle_status accepts(whittle_learner *l, const whittle_strings *flags, const char *text,
                              bool *out)
{
    whittle_arena *scratch = whittle_arena_new(l->arena);
    whittle_file probe = { .name = "probe", .text = whittle_text_of(text) };
    whittle_unit unit = { .name = probe.name, .flags = *flags };
    whittle_parse parse;
    WHITTLE_TRY(whittle_parser_read(
        l->parser, scratch,
        whittle_program_new(
            scratch, &(whittle_fileset){ .items = &probe, .count = 1, .capacity = 1 }, false),
        &(whittle_units){ .items = &unit, .count = 1, .capacity = 1 }, 0, &parse, l->error));
    *out = !parse.crashed;
    WHITTLE_EACH (diagnostic, &parse.diagnostics)
        *out &= !diagnostic->is_error;
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

/* Leaves out the flags that libclang refuses. Those that name files cannot be tried alone. */
static whittle_status sift(whittle_learner *l, whittle_strings *flags)
{
    const char *line = whittle_shell_join(l->arena, flags);
    if (l->sifted_line && strcmp(line, l->sifted_line) == 0) {
        *flags = (whittle_strings){ 0 };
        WHITTLE_APPEND(l->arena, flags, &l->sifted);
        return WHITTLE_OK;
    }

    whittle_strings tried = { 0 }, kept = { 0 };
    WHITTLE_EACH (flag, flags) {
        bool accepted = true;
        unsigned roles = whittle_argument_read(l->arena, flags, flag - flags->items).roles;
        if (!(roles & (WHITTLE_NAMES_HEADERS | WHITTLE_ROLE_MACRO))) {
            WHITTLE_PUSH(l->arena, &tried, *flag);
            if (tried.count > 1)
                WHITTLE_TRY(accepts(l, &tried, "", &accepted));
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
static void add_gcc_stand_ins(const whittle_learner *l, whittle_text text, whittle_strings *flags)
{
    static const char *const types[][2] = {
        { "_Float32", "float" },        { "_Float64", "double" },       { "_Float32x", "double" },
        { "_Float64x", "long double" }, { "_Float128", "long double" },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(types); i++)
        if (whittle_text_contains(text, types[i][0]) &&
            !whittle_text_contains(text, whittle_format(l->arena, " %s;", types[i][0])))
            WHITTLE_PUSH(l->arena, flags,
                         whittle_format(l->arena, "-D%s=%s", types[i][0], types[i][1]));
    if (whittle_text_contains(text, "__float80"))
        WHITTLE_PUSH(l->arena, flags, "-D__float80=__float128");
    if (whittle_text_contains(text, "__malloc__ (") || whittle_text_contains(text, "__malloc__("))
        WHITTLE_PUSH(l->arena, flags, "-D__malloc__(...)=__malloc__");
}

static bool is_c23(const whittle_strings *flags)
{
    bool found = false;
    WHITTLE_EACH (flag, flags)
        if (whittle_starts_with(*flag, "-std=") || strcmp(*flag, "-ansi") == 0)
            found =
                whittle_starts_with(*flag, "-std=c2") || whittle_starts_with(*flag, "-std=gnu2");
    return found;
}

/* `auto x =`, where older C has `auto int x`. */
static bool infers_types(const whittle_program *program)
{
    for (const whittle_token *at = program->tokens; at + 2 < program->tokens + program->count; at++)
        if (whittle_token_is(at, "auto") && whittle_token_is(at + 2, "="))
            return true;
    return false;
}

/* Macros for the keywords of C23 that this libclang lacks. With one error it would give no types
 * for that statement, and no warning of undefined behaviour anywhere. */
static whittle_status find_c23_stand_ins(whittle_learner *l)
{
    static const struct {
        const char *probe, *flags;
        bool (*only_if)(const whittle_program *program);
    } keywords[] = {
        { "bool a = true;", "-Dbool=_Bool -Dtrue=1 -Dfalse=0", NULL },
        { "void *a = nullptr;", "'-Dnullptr=((void *)0)'", NULL },
        { "constexpr int a = 1;", "-Dconstexpr=const", NULL },
        { "static_assert(alignof(char), \"\"); thread_local alignas(4) int a;",
          "-Dstatic_assert=_Static_assert -Dalignof=_Alignof -Dalignas=_Alignas "
          "-Dthread_local=_Thread_local",
          NULL },
        { "typeof_unqual(1) a;", "-Dtypeof=__typeof__ -Dtypeof_unqual=__typeof__", NULL },
        { "void f(void) { auto a = \"\"; *a; }", "-Dauto=__auto_type", infers_types },
    };
    whittle_strings c23 = whittle_shell_split(l->arena, "-xc -std=c2x");
    l->knows_c23 = true;
    for (size_t i = 0; i < WHITTLE_COUNT(keywords); i++) {
        bool known;
        WHITTLE_TRY(accepts(l, &c23, keywords[i].probe, &known));
        whittle_strings flags = whittle_shell_split(l->arena, keywords[i].flags);
        if (!known && (!keywords[i].only_if || keywords[i].only_if(l->program)))
            WHITTLE_APPEND(l->arena, &l->c23_stand_ins, &flags);
    }
    return WHITTLE_OK;
}
static const char *language_option(whittle_language language)
{
    return language == WHITTLE_LANGUAGE_C        ? "-xc"
           : language == WHITTLE_LANGUAGE_OPENCL ? "-xcl"
           : language == WHITTLE_LANGUAGE_CXX    ? "-xc++"
                                                 : "-xcuda";
}

static void add_defaults(const whittle_learner *l, whittle_language language, bool has_prelude,
                         whittle_strings *flags)
{
    static const char *const common = "-ferror-limit=0 -fno-spell-checking "
                                      "-Wno-unknown-warning-option -Wuninitialized -Wpedantic "
                                      "-Wsystem-headers " WHITTLE_ONLY_WARNINGS;
    whittle_strings words = whittle_shell_split(l->arena, common);
    WHITTLE_APPEND(l->arena, flags, &words);
    if (language == WHITTLE_LANGUAGE_CUDA) {
        words = whittle_shell_split(l->arena, "--cuda-host-only --cuda-path=/whittle -nocudainc "
                                              "-nocudalib");
        WHITTLE_APPEND(l->arena, flags, &words);
        if (!has_prelude)
            WHITTLE_PUSH(l->arena, flags, "-include" WHITTLE_CUDA_HEADER);
    }
}

/* The prelude holds what -include names. */
static whittle_status add_prelude(const whittle_learner *l, const whittle_file *prelude,
                                  whittle_strings *flags)
{
    const char *path;
    WHITTLE_TRY(whittle_runner_file(l->arena, l->job->runner, "prelude", &path, l->error));
    whittle_call all = whittle_call_of_options(l->arena, flags);
    all = whittle_call_without(l->arena, &all, WHITTLE_ROLE_INCLUDE);
    *flags = whittle_call_words(l->arena, &all);
    WHITTLE_PUSH(l->arena, flags, "-D__CUDA_ARCH__");
    WHITTLE_PUSH(l->arena, flags, whittle_format(l->arena, WHITTLE_PRELUDE_FLAG "%s", path));
    add_gcc_stand_ins(l, prelude->text, flags);
    return whittle_file_write(path, prelude->text, 0600, l->error);
}

static whittle_status add_unit(whittle_learner *l, size_t file)
{
    const whittle_engine_settings *settings = l->job->settings;
    const whittle_file *source = &l->program->files.items[file];
    const char *name = whittle_format(l->arena, "%s", source->name);
    whittle_language language = l->program->parts[file].language;
    const whittle_exec *call = whittle_learner_add_checks(l, name, language_option(language));

    const whittle_file *prelude = l->preludes ? whittle_fileset_find(l->preludes, name) : NULL;
    bool as_cxx = prelude && whittle_compiler_is_nvcc(call->program);
    whittle_strings given = { 0 },
                    flags = whittle_shell_split(l->arena, as_cxx ? whittle_cuda_as_cxx
                                                                 : language_option(language));
    if (settings->parse_flags) {
        given = whittle_shell_split(l->arena, settings->parse_flags);
    } else if (call) {
        WHITTLE_TRY(ask_compiler(l, call->program, language));
        WHITTLE_APPEND(l->arena, &flags, &l->compiler_flags);
        whittle_strings learnt = whittle_learner_language_flags(l, call, 0);
        WHITTLE_APPEND(l->arena, &flags, &learnt);
        WHITTLE_TRY(sift(l, &flags));
    }
    WHITTLE_APPEND(l->arena, &flags, &given);
    WHITTLE_APPEND(l->arena, &flags, &settings->more_parse_flags);
    if (language == WHITTLE_LANGUAGE_C && is_c23(&flags)) {
        if (!l->knows_c23)
            WHITTLE_TRY(find_c23_stand_ins(l));
        WHITTLE_APPEND(l->arena, &flags, &l->c23_stand_ins);
    }
    if (prelude)
        WHITTLE_TRY(add_prelude(l, prelude, &flags));

    /* A file that nvcc has preprocessed declares the run time itself. */
    add_defaults(l, as_cxx ? WHITTLE_LANGUAGE_CXX : language,
                 prelude || whittle_text_contains(source->text, "device_builtin"), &flags);
    if (!whittle_part_has_directive(l->program, &l->program->parts[file], "include"))
        add_gcc_stand_ins(l, source->text, &flags);
    WHITTLE_PUSH(l->arena, &l->out->units, (whittle_unit){ .name = name, .flags = flags });
    return WHITTLE_OK;
}

static void note_call(whittle_learner *l, const whittle_exec *call)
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
                                     const whittle_program *program,
                                     const whittle_fileset *preludes, whittle_parser *parser,
                                     whittle_dialect *out, whittle_error *error)
{
    *out = (whittle_dialect){ .runs = job->runs };
    whittle_learner l = { .arena = arena,
                          .job = job,
                          .program = program,
                          .preludes = preludes,
                          .parser = parser,
                          .out = out,
                          .error = error };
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
