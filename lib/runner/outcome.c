#include "runner/outcome.h"

#include "base/fs.h"

#include <signal.h>
#include <string.h>

const char *whittle_signal_name(whittle_arena *arena, int signal)
{
    const char *name = sigabbrev_np(signal);
    return name ? whittle_format(arena, "SIG%s", name) : whittle_format(arena, "signal %d", signal);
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
