#include "batch/fuzzers.h"

#include "base/fs.h"
#include "base/shell.h"
#include "base/wordlist.h"
#include "runner/compilers.h"
#include "toolchain/call.h"
#include "toolchain/compiler.h"

#include <string.h>

static const char digits[] = "0123456789";

bool whittle_path_is_finding(const char *path)
{
    enum {
        AFL_DIGITS = 6,
        SHA1_DIGITS = 40
    };
    static const char *const libfuzzer[] = { "crash-", "timeout-", "oom-", "leak-", "slow-unit-" };
    const char *name = whittle_path_base(path);

    if (whittle_starts_with(name, "id:") || whittle_starts_with(name, "id_"))
        return strspn(name + 3, digits) == AFL_DIGITS;
    for (size_t i = 0; i < WHITTLE_COUNT(libfuzzer); i++) {
        const char *at = strstr(name, libfuzzer[i]);
        if (at && strspn(at + strlen(libfuzzer[i]), "0123456789abcdef") == SHA1_DIGITS)
            return true;
    }
    return whittle_starts_with(name, "SIG") && (strstr(name, ".PC.") || strstr(name, ".PID."));
}

bool whittle_afl_keeps_findings(const char *name)
{
    /* A resumed run puts a date after the old ones. */
    return whittle_wordlist_has("crashes hangs", (whittle_text){ name, strcspn(name, ".") });
}

bool whittle_names_are_afl(const whittle_strings *names)
{
    return whittle_strings_contain(names, "crashes") &&
           (whittle_strings_contain(names, "queue") || whittle_strings_contain(names, "hangs") ||
            whittle_strings_contain(names, "fuzzer_stats"));
}

bool whittle_path_is_nameless(const char *path)
{
    const char *dot = strrchr(whittle_path_base(path), '.');
    return !dot || !dot[1 + strspn(dot + 1, digits)] || whittle_path_is_finding(path);
}

static const char *ending_for_tool(const char *program)
{
    static const char *const tools[][2] = {
        { "nvcc", ".cu" },     { "llc opt lli", ".ll" }, { "gfortran flang ifort ifx", ".f90" },
        { "cc1plus", ".cpp" }, { "cc1 ccom", ".c" },     { "rustc gccrs", ".rs" },
        { "as mc", ".s" },     { "gccgo", ".go" },       { "gdc", ".d" },
    };
    const char *name = whittle_path_base(program);

    for (const char *rest = name; *rest; rest += *rest == '-') {
        whittle_text word = { rest, strcspn(rest, "-") };
        for (size_t i = 0; i < WHITTLE_COUNT(tools); i++)
            if (whittle_wordlist_has(tools[i][0], word))
                return tools[i][1];
        rest += word.size;
    }
    if (!whittle_program_is_compiler(program))
        return NULL;
    return whittle_compiler_is_cxx(program) ? ".cpp" : ".c";
}

static const char *ending_for_commands(whittle_arena *arena, const whittle_driver_request *model)
{
    static const char *const languages[][2] = {
        { "c", ".c" },         { "cpp-output", ".i" },      { "c++", ".cpp" }, { "cl", ".cl" },
        { "cuda", ".cu" },     { "c++-cpp-output", ".ii" }, { "ir", ".ll" },   { "f95", ".f90" },
        { "assembler", ".s" }, { "objective-c", ".m" },
    };
    whittle_buffer line = { .arena = arena };
    const char *ending = NULL;

    /* A word may be a whole line for a shell. */
    WHITTLE_EACH (word, &model->oracle.command)
        whittle_buffer_format(&line, "%s ", *word);
    whittle_buffer_string(&line, model->oracle.release ? model->oracle.release : "");
    whittle_strings words = whittle_shell_split(arena, whittle_buffer_view(&line).bytes);
    whittle_call call = whittle_call_of_options(arena, &words);
    WHITTLE_EACH (argument, &call.arguments) {
        for (size_t i = 0; strcmp(argument->name, "-x") == 0 && i < WHITTLE_COUNT(languages); i++)
            if (strcmp(argument->value, languages[i][0]) == 0)
                return languages[i][1];
        if (!ending && (argument->roles & WHITTLE_ROLE_INPUT))
            ending = ending_for_tool(argument->value);
    }
    return ending;
}

const char *whittle_plain_name(whittle_arena *arena, const whittle_driver_request *model,
                               const char *path, whittle_text text)
{
    const char *ending = whittle_path_is_source(path)           ? strrchr(path, '.')
                         : model->kind == WHITTLE_ORACLE_KERNEL ? ".cl"
                                                                : ending_for_commands(arena, model);

    if (!ending)
        ending = whittle_text_contains(text, ";") ? ".c" : "";
    return whittle_format(arena, "input%s", ending);
}
