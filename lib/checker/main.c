/* whittle-checker: takes the arguments of gcc or clang, and builds a program that reports when it
 * breaks a promise to the optimiser.
 *
 * clang turns each source into bitcode, which is instrumented here. A last call of clang, with the
 * bitcode in place of the sources, does the rest. Options that clang may not know are left out. */
#include "checker/unit.h"

#include "base/fs.h"
#include "base/helper.h"
#include "source/fileset.h"
#include "toolchain/call.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only an optimising clang emits types, attributes and loop properties. The source still has to
 * see an unoptimised build. */
static const char front_end[] =
    "-c -emit-llvm -O1 -Xclang -disable-llvm-passes -U__OPTIMIZE__ -D__NO_INLINE__ -g -fPIC "
    "-fno-discard-value-names -fno-omit-frame-pointer -ffp-contract=off -Wno-everything";
static const char back_end[] = "--driver-mode=g++ -O0 -fPIC -Wno-everything";

typedef struct build {
    whittle_arena *arena;
    whittle_call call;
    const char *scratch;
    whittle_error error;
} build;

static bool is_kept(const whittle_argument *argument)
{
    static const char *const others[] = {
        "-shared",   "-rdynamic",    "-nostdlib",     "-nostartfiles",     "-nodefaultlibs",
        "--version", "-print-",      "-dump",         "-fvisibility",      "-fno-exceptions",
        "-fno-rtti", "-fexceptions", "-fpack-struct", "-fno-finite-loops",
    };

    for (size_t i = 0; i < WHITTLE_COUNT(others); i++)
        if (whittle_starts_with(argument->words.items[0], others[i]))
            return true;
    return strcmp(argument->words.items[0], "-r") == 0 ||
           (!(argument->roles & (WHITTLE_ROLE_LEVEL | WHITTLE_ROLE_MATH)) &&
            (argument->roles & (WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_DEPENDENCY |
                                WHITTLE_ROLE_STAGE | WHITTLE_ROLE_LINK | WHITTLE_ROLE_LANGUAGE |
                                WHITTLE_ROLE_PORTABLE)));
}

/* Every clang knows a standard by the name of its draft. */
static whittle_argument respelt(whittle_arena *arena, const whittle_argument *argument)
{
    const char *value = argument->value;

    if (strcmp(argument->name, "-std=") != 0 || !whittle_ends_with(value, "23"))
        return *argument;
    return whittle_argument_with_value(arena, argument,
                                       whittle_format(arena, "%.*s%c", (int)strlen(value) - 1,
                                                      value, strchr(value, '+') ? 'b' : 'x'));
}

static void add_word(whittle_arena *arena, whittle_call *call, const char *word)
{
    whittle_strings words = { .items = &word, .count = 1 };
    WHITTLE_PUSH(arena, &call->arguments, whittle_argument_read(arena, &words, 0));
}

static whittle_status run(build *self, const whittle_call *call)
{
    whittle_strings words = whittle_call_words(self->arena, call);
    pid_t child;
    int status;

    WHITTLE_PUSH(self->arena, &words, NULL);
    errno = posix_spawn(&child, call->program, NULL, NULL, (char **)words.items, environ);
    if (errno || waitpid(child, &status, 0) < 0)
        return whittle_fail_errno(&self->error, "cannot run %s", call->program);
    return status == 0 ? WHITTLE_OK
                       : whittle_fail(&self->error, WHITTLE_ERR_SYSTEM, "%s failed", call->program);
}

/* As -x would name it. */
static const char *language_of(const build *self, const char *path)
{
    const whittle_file file = { .name = path };
    whittle_language language = whittle_file_language(&file);

    if (whittle_file_is_header(&file) ||
        (language != WHITTLE_LANGUAGE_C && language != WHITTLE_LANGUAGE_CXX))
        return "none";
    if (language == WHITTLE_LANGUAGE_CXX)
        return "c++";
    return whittle_call_find(&self->call, "--driver-mode=g++") ? "c++" : "c";
}

static whittle_status translate(build *self, const whittle_call *options, const char *source,
                                const char *language, const char *bitcode)
{
    whittle_arena *arena = self->arena;
    whittle_checked_unit unit = { .arena = whittle_arena_new(arena),
                                  .cxx = strcmp(language, "c++") == 0,
                                  .lifetimes =
                                      !whittle_call_find(&self->call, "-fno-lifetime-dse") };
    whittle_call call = whittle_call_append(arena, options, front_end);

    if (unit.cxx && !whittle_call_find(options, "-std="))
        add_word(arena, &call, "-std=gnu++17");
    add_word(arena, &call, whittle_format(arena, "-x%s", language));
    add_word(arena, &call, source);
    add_word(arena, &call, whittle_format(arena, "-o%s", bitcode));
    WHITTLE_TRY(whittle_folder_make(whittle_path_folder(arena, bitcode), &self->error));
    WHITTLE_TRY(run(self, &call));
    WHITTLE_TRY(whittle_unit_instrument(&unit, bitcode, &self->error));
    whittle_arena_free(unit.arena);
    return WHITTLE_OK;
}

static whittle_status add_run_time(build *self, whittle_call *call)
{
    const char *library;

    WHITTLE_TRY(
        whittle_helper_find(self->arena, NULL, "whittle-checker.so", &library, &self->error));
    /* The run time keeps pointers into each library, so none may be unloaded. */
    *call = whittle_call_append(self->arena, call, "-Wl,-z,nodelete -Wl,--as-needed");
    add_word(self->arena, call, library);
    return WHITTLE_OK;
}

static whittle_status compile(void *context)
{
    build *self = context;
    whittle_arena *arena = self->arena;
    whittle_call kept = { .program = WHITTLE_CHECKER_CLANG }, last = kept;
    const char *given = "none";

    WHITTLE_EACH (argument, &self->call.arguments)
        if (is_kept(argument))
            WHITTLE_PUSH(arena, &kept.arguments, respelt(arena, argument));
    if (!whittle_call_last(&kept, WHITTLE_ROLE_INPUT) ||
        (whittle_call_last(&kept, WHITTLE_ROLE_STAGE) && !whittle_call_find(&kept, "-c")))
        return run(self, &kept);

    whittle_call options = whittle_call_without(
        arena, &kept, WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_STAGE);
    WHITTLE_EACH (argument, &kept.arguments) {
        const char *source = argument->value, *language = "";
        if (argument->roles & WHITTLE_ROLE_INPUT)
            language = strcmp(given, "none") == 0 ? language_of(self, source) : given;

        if (strcmp(argument->name, "-x") == 0) {
            given = argument->value;
        } else if (strcmp(language, "c") == 0 || strcmp(language, "c++") == 0) {
            /* Without -o, the object is named after it. */
            const char *name = whittle_path_base(source), *dot = strrchr(name, '.');
            const char *bitcode =
                whittle_format(arena, "%s/%zu/%.*s.bc", self->scratch, last.arguments.count,
                               (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
            WHITTLE_TRY(translate(self, &options, source, language, bitcode));
            add_word(arena, &last, bitcode);
        } else if (*language && strcmp(language, "none") != 0) {
            /* The language must not reach the bitcode or the run time that follow. */
            add_word(arena, &last, whittle_format(arena, "-x%s", language));
            add_word(arena, &last, source);
            add_word(arena, &last, "-xnone");
        } else {
            WHITTLE_PUSH(arena, &last.arguments, *argument);
        }
    }
    last = whittle_call_append(arena, &last, back_end);
    if (!whittle_call_last(&kept, WHITTLE_ROLE_STAGE))
        WHITTLE_TRY(add_run_time(self, &last));
    return run(self, &last);
}

static whittle_status compile_in_scratch(void *context)
{
    build *self = context;
    const char *parent = getenv("TMPDIR");
    whittle_error ignored;

    self->scratch = mkdtemp(whittle_format(self->arena, "%s/whittle-checker-XXXXXX",
                                           parent && *parent ? parent : "/tmp"));
    if (!self->scratch)
        return whittle_fail_errno(&self->error, "cannot make a scratch folder");
    whittle_status status = whittle_arena_guard(self->arena, compile, self, &self->error);
    whittle_tree_remove(self->scratch, &ignored);
    return status;
}

int main(int count, char **arguments)
{
    build self = { .arena = whittle_arena_root() };

    if (!self.arena)
        return EXIT_FAILURE;
    self.call =
        whittle_call_parse(self.arena, &(whittle_strings){ .items = (const char **)arguments,
                                                           .count = (size_t)count });
    whittle_status status = whittle_arena_guard(self.arena, compile_in_scratch, &self, &self.error);
    if (status != WHITTLE_OK)
        fprintf(stderr, "whittle-checker: %s\n", self.error.message);
    whittle_arena_free(self.arena);
    return status == WHITTLE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
