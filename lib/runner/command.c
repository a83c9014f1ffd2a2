#include "runner/command.h"

#include "base/fs.h"
#include "base/pattern.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

whittle_strings whittle_tool_environment(whittle_arena *arena)
{
    /* The last three would have the compiler write to a file of the user's. */
    static const char *const settings[] = {
        "LLVM_DISABLE_SYMBOLIZATION=1",
        "LC_ALL=C",
        "GCC_COLORS=",
        "DEPENDENCIES_OUTPUT",
        "SUNPRO_DEPENDENCIES",
        "CLANG_CRASH_DIAGNOSTICS_DIR",
    };
    whittle_strings environment = { 0 };
    for (size_t i = 0; i < WHITTLE_COUNT(settings); i++)
        WHITTLE_PUSH(arena, &environment, settings[i]);
    return environment;
}

const char *whittle_quiet_make(whittle_arena *arena)
{
    /* The job server of a make that runs whittle is out of a job's reach. */
    const whittle_pattern *server = whittle_pattern_of(arena, " ?--jobserver-\\w+=\\S*");
    const char *given = getenv("MAKEFLAGS");
    const char *own =
        whittle_pattern_replace(arena, server, whittle_text_of(given ? given : ""), "").bytes;

    /* Only the first word may be letters without a dash. */
    bool letters = *own && !strchr("- ", *own) && own[strcspn(own, " =")] != '=';
    return whittle_format(arena, "MAKEFLAGS=s --no-print-directory%s%s",
                          letters ? " -"
                          : *own  ? " "
                                  : "",
                          own);
}

bool whittle_variable_is_inherited(const whittle_strings *added, const char *variable)
{
    for (char **ours = environ; *ours; ours++)
        if (strcmp(*ours, variable) == 0)
            return true;
    return whittle_strings_contain(added, variable);
}

const char *whittle_signal_name(whittle_arena *arena, int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? whittle_format(arena, "SIG%s", name) : whittle_format(arena, "signal %d", signal);
}

whittle_status whittle_run_once(whittle_arena *arena, whittle_runner *runner,
                                const whittle_input *input, const whittle_fileset *files,
                                const whittle_command *command, whittle_outcome *out,
                                whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(arena);
    whittle_slot *slot = whittle_slot_hold(holding, runner);
    whittle_status status = whittle_slot_fill(slot, input, files, error);
    if (status == WHITTLE_OK)
        status = whittle_slot_run(slot, arena, command, out, error);
    whittle_arena_free(holding);
    if (status == WHITTLE_OK && out->ending == WHITTLE_INTERRUPTED)
        return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
    return status;
}

static void add_tail(whittle_buffer *out, whittle_text text)
{
    enum {
        MOST = 2500
    };
    if (text.size == 0)
        return;
    size_t skipped = text.size > MOST ? text.size - MOST : 0;
    whittle_buffer_string(out, skipped ? "\n..." : "\n");
    for (size_t i = skipped; i < text.size - (text.bytes[text.size - 1] == '\n'); i++)
        whittle_buffer_add(out, text.bytes[i] ? &text.bytes[i] : " ", 1);
}

static bool needs_privileges(const whittle_outcome *outcome)
{
    static const char *const programs[] = { "sudo",   "doas",    "su",        "pkexec",
                                            "docker", "podman",  "apptainer", "singularity",
                                            "bwrap",  "schroot", "mount",     "fusermount" };
    WHITTLE_EACH (exec, &outcome->execs)
        for (size_t i = 0; i < WHITTLE_COUNT(programs); i++)
            if (strcmp(whittle_path_base(exec->program), programs[i]) == 0)
                return true;
    return whittle_text_contains(outcome->err, "sudo: ");
}

const char *whittle_outcome_hint(whittle_arena *arena, const whittle_outcome *outcome)
{
    if (outcome->confined && needs_privileges(outcome))
        return "a test gets no privileges in the sandbox. If it needs sudo, a container or the "
               "like, give --no-sandbox.";
    if (outcome->refused)
        return whittle_format(arena,
                              "the sandbox refused a write to %s. If every test may change that, "
                              "name it or its folder with --writable.",
                              outcome->refused);
    return NULL;
}

const char *whittle_outcome_describe(whittle_arena *arena, const whittle_outcome *outcome)
{
    whittle_buffer out = { .arena = arena };
    char reason[128];
    switch (outcome->ending) {
    case WHITTLE_EXITED:
        whittle_buffer_format(&out, "exited with status %d", outcome->code);
        break;
    case WHITTLE_SIGNALLED:
        whittle_buffer_format(&out, "was killed by %s", whittle_signal_name(arena, outcome->code));
        break;
    case WHITTLE_NOT_STARTED:
        whittle_buffer_format(&out, "could not be started: %s",
                              strerror_r(outcome->code, reason, sizeof reason));
        break;
    case WHITTLE_OUT_OF_TIME:
        whittle_buffer_format(&out, "was stopped after %.3g s", outcome->seconds);
        break;
    case WHITTLE_OUT_OF_CPU:
        whittle_buffer_string(&out, "was stopped at the limit on CPU time");
        break;
    case WHITTLE_OUT_OF_ROOM:
        whittle_buffer_string(&out,
                              "was stopped at the limit on memory, disk, output or processes");
        break;
    case WHITTLE_INTERRUPTED:
        whittle_buffer_string(&out, "was interrupted");
        break;
    }
    add_tail(&out, outcome->out);
    add_tail(&out, outcome->err);
    const char *hint = whittle_outcome_hint(arena, outcome);
    if (hint)
        whittle_buffer_format(&out, "\nLikely cause: %s", hint);
    return whittle_buffer_view(&out).bytes;
}

bool whittle_execs_compile_several(const whittle_execs *execs)
{
    size_t objects = 0;

    WHITTLE_EACH (exec, execs)
        objects += exec->compiler && whittle_strings_contain(&exec->arguments, "-c");
    return objects > 1;
}
