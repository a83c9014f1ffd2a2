#include "runner/outcome.h"

#include "base/fs.h"

#include <signal.h>
#include <string.h>

const char *whittle_signal_name(whittle_arena *arena, int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? whittle_format(arena, "SIG%s", name) : whittle_format(arena, "signal %d", signal);
}

bool whittle_outcome_killed(const whittle_outcome *outcome)
{
    return outcome->ending == WHITTLE_SIGNALLED &&
           (outcome->code == SIGKILL || outcome->code == SIGTERM);
}

const char *whittle_output_tail(whittle_arena *arena, whittle_text stream)
{
    enum {
        MOST = 2500
    };
    whittle_buffer out = { .arena = arena };
    size_t skipped = stream.size > MOST ? stream.size - MOST : 0;

    stream.size -= stream.size > 0 && stream.bytes[stream.size - 1] == '\n';
    whittle_buffer_string(&out, skipped ? "..." : "");
    for (size_t i = skipped; i < stream.size; i++)
        whittle_buffer_add(&out, stream.bytes[i] ? &stream.bytes[i] : "?", 1);
    return whittle_buffer_view(&out).bytes;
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

const char *whittle_outcome_ending(whittle_arena *arena, const whittle_outcome *outcome)
{
    char reason[128];
    switch (outcome->ending) {
    case WHITTLE_EXITED:
        return whittle_format(arena, "exited with status %d", outcome->code);
    case WHITTLE_SIGNALLED:
        return whittle_format(arena, "was killed by %s", whittle_signal_name(arena, outcome->code));
    case WHITTLE_NOT_STARTED:
        return whittle_format(arena, "could not be started: %s",
                              strerror_r(outcome->code, reason, sizeof reason));
    case WHITTLE_OUT_OF_TIME:
        return whittle_format(arena, "was stopped after %.3g s", outcome->seconds);
    case WHITTLE_OUT_OF_CPU:
        return "was stopped at the limit on CPU time";
    case WHITTLE_OUT_OF_ROOM:
        return "was stopped at the limit on memory, disk, output or processes";
    default:
        return "was interrupted";
    }
}

const char *whittle_outcome_describe(whittle_arena *arena, const whittle_outcome *outcome)
{
    whittle_buffer out = { .arena = arena };
    const whittle_text streams[] = { outcome->out, outcome->err };

    whittle_buffer_string(&out, whittle_outcome_ending(arena, outcome));
    for (size_t i = 0; i < WHITTLE_COUNT(streams); i++)
        if (streams[i].size > 0)
            whittle_buffer_format(&out, "\n%s", whittle_output_tail(arena, streams[i]));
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
