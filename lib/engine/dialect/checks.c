/* Lists the command lines by which compilers check the syntax of each unit. */
#include "engine/dialect/learner.h"

#include "base/shell.h"
#include "engine/dialect/cuda.h"
#include "toolchain/compiler.h"

#include <string.h>

enum {
    MOST_OTHER_VERSIONS = 2 /* of gcc, and of clang, that may speak for C++ */
};

whittle_syntax_check whittle_syntax_check_of(whittle_arena *arena, const char *unit,
                                             const char *compiler, const char *language,
                                             const whittle_strings *flags)
{
    whittle_syntax_check check = { .unit = unit };
    WHITTLE_PUSH(arena, &check.arguments, compiler);
    WHITTLE_PUSH(arena, &check.arguments, language);
    WHITTLE_APPEND(arena, &check.arguments, flags);
    WHITTLE_PUSH(arena, &check.arguments, whittle_format(arena, "./%s", unit));
    return check;
}

/* gcc follows the flow of a function only when it generates code, and nvcc always does. */
static void add_check(whittle_learner *l, const char *unit, const char *compiler,
                      const char *language, const whittle_strings *given, bool is_own)
{
    bool nvcc = whittle_compiler_is_nvcc(compiler) && strcmp(language, "-xcuda") == 0;
    whittle_strings stage = whittle_shell_split(
        l->arena,
        whittle_format(l->arena, "%s %s",
                       nvcc           ? "-ptx -o /dev/null"
                       : l->out->runs ? "-S -o /dev/null -Wall"
                                      : "-fsyntax-only",
                       strcmp(language, "-xc") != 0
                           ? ""
                           : "-Wsystem-headers -Wmain -Wimplicit " WHITTLE_ONLY_WARNINGS));
    whittle_strings flags = { 0 };
    WHITTLE_APPEND(l->arena, &flags, given);
    WHITTLE_APPEND(l->arena, &flags, &stage);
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

/* For when the input crashes the front end of the test's compiler. */
static void add_other_checks(whittle_learner *l, const char *unit, const whittle_exec *call)
{
    static const whittle_family families[] = { WHITTLE_FAMILY_CLANG, WHITTLE_FAMILY_GCC };
    for (size_t i = 0; !l->knows_others && i < WHITTLE_COUNT(families); i++) {
        whittle_strings names = whittle_compilers_installed(l->arena, families[i], "c++");
        names.count = WHITTLE_MIN(names.count, 1 + MOST_OTHER_VERSIONS);
        WHITTLE_APPEND(l->arena, &l->others, &names);
    }
    l->knows_others = true;
    whittle_strings flags = whittle_learner_language_flags(l, call, WHITTLE_ROLE_PORTABLE);
    WHITTLE_EACH (name, &l->others)
        if (!whittle_compilers_same(l->arena, *name, call->program))
            add_check(l, unit, *name, "-xc++", &flags, false);
}

const whittle_exec *whittle_learner_add_checks(whittle_learner *l, const char *name,
                                               const char *language)
{
    const whittle_exec *first = NULL, *any = NULL;
    for (size_t i = 0; l->job->execs && i < l->job->execs->count; i++) {
        const whittle_exec *call = &l->job->execs->items[i];
        any = any || !call->compiler ? any : call;
        if (!call->compiler || !whittle_learner_names_file(l, call, name))
            continue;
        first = first ? first : call;
        whittle_strings flags = strcmp(language, "-xcuda") == 0
                                    ? whittle_learner_cuda_flags(l, call)
                                    : whittle_learner_language_flags(l, call, 0);
        add_check(l, name, call->program, language, &flags, true);
    }
    if (first && !l->out->runs && strcmp(language, "-xc++") == 0)
        add_other_checks(l, name, first);
    if (strcmp(language, "-xc") != 0)
        return first ? first : any;
    whittle_strings flags =
        first ? whittle_learner_language_flags(l, first, 0) : (whittle_strings){ 0 };
    add_check(l, name, "gcc", language, &flags, false);
    if (first)
        WHITTLE_PUSH(l->arena, &l->out->portable,
                     (whittle_unit){ .name = name,
                                     .flags = whittle_learner_language_flags(
                                         l, first, WHITTLE_ROLE_PORTABLE) });
    return first ? first : any;
}
