#include "engine/dialect.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "engine/cuda.h"
#include "runner/compilers.h"
#include "toolchain/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum {
    NAMES_HEADERS = WHITTLE_ROLE_HEADERS | WHITTLE_ROLE_INCLUDE,
    MOST_OTHER_VERSIONS = 2 /* of gcc, and of clang, that may speak for C++ */
};

/* Newer compilers make errors of these, and the result should not depend on their version. */
#define ONLY_WARNINGS                                                                              \
    "-Wno-error=implicit-int -Wno-error=implicit-function-declaration -Wno-error=int-conversion "  \
    "-Wno-error=incompatible-pointer-types"

typedef struct learner {
    whittle_arena *arena;
    const whittle_engine_job *job;
    const whittle_program *program;
    const whittle_fileset *preludes;
    whittle_parser *parser;
    whittle_dialect *out;
    whittle_error *error;

    /* Most units share their compiler and flags, so the last answers are kept. */
    const char *asked_line, *sifted_line;
    whittle_strings compiler_flags, sifted;

    whittle_strings others; /* compilers of C++ */
    bool knows_others, knows_c23;
    whittle_strings c23_stand_ins;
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

/* Compilers keep the working name of a standard, and older ones know no other. */
static const char *working_name(const char *standard)
{
    static const char *const names[][2] = {
        { "c23", "c2x" },     { "gnu23", "gnu2x" },     { "iso9899:2024", "c2x" },
        { "c++23", "c++2b" }, { "gnu++23", "gnu++2b" },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(names); i++)
        if (strcmp(standard, names[i][0]) == 0)
            return names[i][1];
    return standard;
}

/* The flags that bear on what the source means and have all of `roles`, each in one word. */
static whittle_strings language_flags(const learner *l, const whittle_exec *exec, unsigned roles)
{
    whittle_call call = whittle_call_parse(l->arena, &exec->arguments);
    whittle_strings flags = { 0 };
    WHITTLE_EACH (option, &call.arguments) {
        if (!(option->roles & WHITTLE_ROLE_LANGUAGE) || (option->roles & roles) != roles ||
            (strcmp(option->name, "-x") == 0 && whittle_is_nvcc(exec->program)))
            continue;
        const char *value = option->roles & NAMES_HEADERS        ? into_root(l, exec, option->value)
                            : strcmp(option->name, "-std=") == 0 ? working_name(option->value)
                                                                 : option->value;
        WHITTLE_PUSH(l->arena, &flags, whittle_format(l->arena, "%s%s", option->name, value));
    }
    return flags;
}

static void append(whittle_arena *arena, whittle_strings *to, const whittle_strings *more)
{
    WHITTLE_EACH (word, more)
        WHITTLE_PUSH(arena, to, *word);
}

/* The option for the standard that these predefined macros show, or NULL. */
static const char *standard_of(const learner *l, whittle_text macros)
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
static bool is_systems_own(const learner *l, const char *compiler, const char *target)
{
    struct utsname host;
    const char *name = whittle_path_base(compiler);
    return whittle_program_is_compiler(
               whittle_format(l->arena, "%.*s", (int)strcspn(name, "-"), name)) &&
           uname(&host) == 0 && whittle_starts_with(target, host.machine) &&
           strstr(target, "-linux");
}

/* A compiler has a standard, a target and headers without being told. */
static whittle_status ask_compiler(learner *l, const char *compiler, whittle_language language)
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
    whittle_arena *visit = whittle_arena_new(l->arena);
    whittle_slot *slot = whittle_slot_hold(visit, l->job->runner);
    whittle_status status = whittle_slot_run(slot, l->arena, &command, &outcome, l->error);
    whittle_arena_free(visit);
    WHITTLE_TRY(status);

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

static whittle_status accepts(learner *l, const whittle_strings *flags, const char *text, bool *out)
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

static bool program_matches(const learner *l, const char *pattern)
{
    const whittle_pattern *compiled = whittle_pattern_of(l->arena, pattern);
    WHITTLE_EACH (file, &l->program->files)
        if (whittle_pattern_find(l->arena, compiled, file->text, NULL))
            return true;
    return false;
}

/* Macros for the keywords of C23 that this libclang lacks. With one error it would give no types
 * for that statement, and no warning of undefined behaviour anywhere. */
static whittle_status find_c23_stand_ins(learner *l)
{
    static const struct {
        const char *probe, *flags, *only_if;
    } keywords[] = {
        { "bool a = true;", "-Dbool=_Bool -Dtrue=1 -Dfalse=0", NULL },
        { "void *a = nullptr;", "'-Dnullptr=((void *)0)'", NULL },
        { "constexpr int a = 1;", "-Dconstexpr=const", NULL },
        { "static_assert(alignof(char), \"\"); thread_local alignas(4) int a;",
          "-Dstatic_assert=_Static_assert -Dalignof=_Alignof -Dalignas=_Alignas "
          "-Dthread_local=_Thread_local",
          NULL },
        { "typeof_unqual(1) a;", "-Dtypeof=__typeof__ -Dtypeof_unqual=__typeof__", NULL },
        { "void f(void) { auto a = \"\"; *a; }", "-Dauto=__auto_type", "\\bauto\\s+\\w+\\s*=" },
    };
    whittle_strings c23 = whittle_shell_split(l->arena, "-xc -std=c2x");
    l->knows_c23 = true;
    for (size_t i = 0; i < WHITTLE_COUNT(keywords); i++) {
        bool known;
        WHITTLE_TRY(accepts(l, &c23, keywords[i].probe, &known));
        whittle_strings flags = whittle_shell_split(l->arena, keywords[i].flags);
        if (!known && (!keywords[i].only_if || program_matches(l, keywords[i].only_if)))
            append(l->arena, &l->c23_stand_ins, &flags);
    }
    return WHITTLE_OK;
}

whittle_syntax_check whittle_syntax_check_of(whittle_arena *arena, const char *unit,
                                             const char *compiler, const char *language,
                                             const whittle_strings *flags)
{
    whittle_syntax_check check = { .unit = unit };
    WHITTLE_PUSH(arena, &check.arguments, compiler);
    WHITTLE_PUSH(arena, &check.arguments, language);
    append(arena, &check.arguments, flags);
    WHITTLE_PUSH(arena, &check.arguments, whittle_format(arena, "./%s", unit));
    return check;
}

/* gcc follows the flow of a function only when it generates code, and nvcc always does. */
static void add_check(learner *l, const char *unit, const char *compiler, const char *language,
                      const whittle_strings *given, bool is_own)
{
    bool nvcc = whittle_is_nvcc(compiler) && strcmp(language, "-xcuda") == 0;
    whittle_strings stage = whittle_shell_split(
        l->arena, whittle_format(l->arena, "%s %s",
                                 nvcc           ? "-ptx -o /dev/null"
                                 : l->out->runs ? "-S -o /dev/null -Wall"
                                                : "-fsyntax-only",
                                 strcmp(language, "-xc") != 0
                                     ? ""
                                     : "-Wsystem-headers -Wmain -Wimplicit " ONLY_WARNINGS));
    whittle_strings flags = { 0 };
    append(l->arena, &flags, given);
    append(l->arena, &flags, &stage);
    whittle_syntax_check check =
        whittle_syntax_check_of(l->arena, unit, compiler, nvcc ? "-x=cu" : language, &flags);
    check.stage = stage.count;
    check.is_own = is_own;
    const char *line = whittle_shell_join(l->arena, &check.arguments);
    WHITTLE_EACH (other, &l->out->checks)
        if (other->unit == unit &&
            strcmp(line, whittle_shell_join(l->arena, &other->arguments)) == 0)
            return;
    WHITTLE_PUSH(l->arena, &l->out->checks, check);
}

const whittle_syntax_check *whittle_dialect_own_check(const whittle_dialect *dialect,
                                                      const char *unit)
{
    WHITTLE_EACH (check, &dialect->checks)
        if (check->unit == unit && check->is_own)
            return check;
    return NULL;
}

/* Nearly any option may bear on CUDA, and nvcc takes few of them in one word. */
static whittle_strings cuda_flags(const learner *l, const whittle_exec *exec)
{
    whittle_call call = whittle_cuda_options(l->arena, &exec->arguments);
    whittle_strings flags = { 0 };
    WHITTLE_EACH (option, &call.arguments) {
        bool is_path = option->roles & NAMES_HEADERS;
        const char *value = option->value + (is_path && *option->value == '=');
        const char *pair[] = { option->name, is_path ? into_root(l, exec, value) : value };
        append(l->arena, &flags,
               is_path ? &(whittle_strings){ .items = pair, .count = 2 } : &option->words);
    }
    return flags;
}

/* For when the input crashes the front end of the test's compiler. */
static void add_other_checks(learner *l, const char *unit, const whittle_exec *call)
{
    static const whittle_family families[] = { WHITTLE_FAMILY_CLANG, WHITTLE_FAMILY_GCC };
    for (size_t i = 0; !l->knows_others && i < WHITTLE_COUNT(families); i++) {
        whittle_strings names = whittle_compilers_installed(l->arena, families[i], "c++");
        names.count = WHITTLE_MIN(names.count, 1 + MOST_OTHER_VERSIONS);
        append(l->arena, &l->others, &names);
    }
    l->knows_others = true;
    whittle_strings flags = language_flags(l, call, WHITTLE_ROLE_PORTABLE);
    WHITTLE_EACH (name, &l->others)
        if (!whittle_compilers_same(l->arena, *name, call->program))
            add_check(l, unit, *name, "-xc++", &flags, false);
}

static const char *language_option(whittle_language language)
{
    return language == WHITTLE_LANGUAGE_C        ? "-xc"
           : language == WHITTLE_LANGUAGE_OPENCL ? "-xcl"
           : language == WHITTLE_LANGUAGE_CXX    ? "-xc++"
                                                 : "-xcuda";
}

static void add_defaults(const learner *l, whittle_language language, bool has_prelude,
                         whittle_strings *flags)
{
    static const char *const common = "-ferror-limit=0 -fno-spell-checking "
                                      "-Wno-unknown-warning-option -Wuninitialized -Wpedantic "
                                      "-Wsystem-headers " ONLY_WARNINGS;
    whittle_strings words = whittle_shell_split(l->arena, common);
    append(l->arena, flags, &words);
    if (language == WHITTLE_LANGUAGE_CUDA) {
        words = whittle_shell_split(l->arena, "--cuda-host-only --cuda-path=/whittle -nocudainc "
                                              "-nocudalib");
        append(l->arena, flags, &words);
        if (!has_prelude)
            WHITTLE_PUSH(l->arena, flags, "-include" WHITTLE_CUDA_HEADER);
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
        whittle_strings flags =
            strcmp(language, "-xcuda") == 0 ? cuda_flags(l, call) : language_flags(l, call, 0);
        add_check(l, name, call->program, language, &flags, true);
    }
    if (first && !l->out->runs && strcmp(language, "-xc++") == 0)
        add_other_checks(l, name, first);
    if (strcmp(language, "-xc") != 0)
        return first ? first : any;
    whittle_strings flags = first ? language_flags(l, first, 0) : (whittle_strings){ 0 };
    add_check(l, name, "gcc", language, &flags, false);
    if (first)
        WHITTLE_PUSH(l->arena, &l->out->portable,
                     (whittle_unit){ .name = name,
                                     .flags = language_flags(l, first, WHITTLE_ROLE_PORTABLE) });
    return first ? first : any;
}

/* The prelude holds what -include names. */
static whittle_status add_prelude(const learner *l, const whittle_file *prelude,
                                  whittle_strings *flags)
{
    const char *path =
        whittle_format(l->arena, "%s/prelude-%td", whittle_runner_folder(l->job->runner),
                       prelude - l->preludes->items);
    whittle_call all = whittle_call_of_options(l->arena, flags);
    all = whittle_call_without(l->arena, &all, WHITTLE_ROLE_INCLUDE);
    *flags = whittle_call_words(l->arena, &all);
    WHITTLE_PUSH(l->arena, flags, "-D__CUDA_ARCH__");
    WHITTLE_PUSH(l->arena, flags, whittle_format(l->arena, WHITTLE_PRELUDE_FLAG "%s", path));
    add_gcc_stand_ins(l, prelude->text, flags);
    return whittle_file_write(path, prelude->text, 0600, l->error);
}

static whittle_status add_unit(learner *l, size_t file)
{
    const whittle_engine_settings *settings = l->job->settings;
    const whittle_file *source = &l->program->files.items[file];
    const char *name = whittle_format(l->arena, "%s", source->name);
    whittle_language language = l->program->parts[file].language;
    const whittle_exec *call = add_checks(l, name, language_option(language));

    const whittle_file *prelude = l->preludes ? whittle_fileset_find(l->preludes, name) : NULL;
    bool as_cxx = prelude && whittle_is_nvcc(call->program);
    whittle_strings given = { 0 },
                    flags = whittle_shell_split(l->arena, as_cxx ? whittle_cuda_as_cxx
                                                                 : language_option(language));
    if (settings->parse_flags) {
        given = whittle_shell_split(l->arena, settings->parse_flags);
    } else if (call) {
        WHITTLE_TRY(ask_compiler(l, call->program, language));
        append(l->arena, &flags, &l->compiler_flags);
        whittle_strings learnt = language_flags(l, call, 0);
        append(l->arena, &flags, &learnt);
        WHITTLE_TRY(sift(l, &flags));
    }
    append(l->arena, &flags, &given);
    append(l->arena, &flags, &settings->more_parse_flags);
    if (language == WHITTLE_LANGUAGE_C && is_c23(&flags)) {
        if (!l->knows_c23)
            WHITTLE_TRY(find_c23_stand_ins(l));
        append(l->arena, &flags, &l->c23_stand_ins);
    }
    if (prelude)
        WHITTLE_TRY(add_prelude(l, prelude, &flags));

    /* A file that nvcc has preprocessed declares the run time itself. */
    add_defaults(l, as_cxx ? WHITTLE_LANGUAGE_CXX : language,
                 prelude || whittle_text_contains(source->text, "device_builtin"), &flags);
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
                                     const whittle_program *program,
                                     const whittle_fileset *preludes, whittle_parser *parser,
                                     whittle_dialect *out, whittle_error *error)
{
    *out = (whittle_dialect){ .runs = job->runs };
    learner l = { .arena = arena,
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
