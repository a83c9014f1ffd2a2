#include "toolchain/llvm.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "runner/environment.h"
#include "runner/runner.h"

#include <math.h>
#include <string.h>

const char *whittle_llvm_tool(whittle_arena *arena, const char *name, const char *program,
                              const char *version)
{
    const char *numbered =
        version ? whittle_format(arena, "%s-%.*s", name, (int)strcspn(version, "."), version)
                : NULL;
    const char *path = whittle_path_search(arena, program);

    if (numbered && whittle_path_search(arena, numbered))
        return numbered;
    path = path ? whittle_path_real(arena, path) : NULL;
    return path ? whittle_path_search(
                      arena, whittle_path_join(arena, whittle_path_folder(arena, path), name))
                : NULL;
}

whittle_text whittle_ir_tidy(whittle_arena *arena, whittle_text ir)
{
    const whittle_pattern *idle =
        whittle_pattern_of(arena, "^(?:; ModuleID|source_filename|; Function Attrs).*\\n");
    return whittle_pattern_replace(arena, idle, ir, "");
}

/* llvm-reduce names each candidate in an argument, and the test expects it under its own name.
 * Older versions make only one round of their passes, or have no option for more. */
static const char *script_for(whittle_arena *arena, const whittle_ir_reduction *reduction)
{
    const char *limit =
        reduction->most_tests
            ? whittle_format(arena, "[ \"$(wc -c <\"$TMPDIR/tally\")\" -lt %zu ] || exit 1\n",
                             reduction->most_tests)
            : "";
    const char *judge = whittle_format(
        arena,
        "#!/bin/sh\n%secho >>\"$TMPDIR/tally\"\njob=$TMPDIR/job\n"
        "rm -rf \"$job\" && cp -R . \"$job\" && cp \"$1\" \"$job\"/%s && cd \"$job\" &&\n"
        "    exec timeout -s KILL %.0f sh -c %s >/dev/null 2>&1\n",
        limit, whittle_shell_quote(arena, reduction->name), ceil(reduction->test_seconds),
        whittle_shell_quote(arena, reduction->test));

    return whittle_format(
        arena,
        "printf %%s %s >\"$TMPDIR/judge\" && chmod +x \"$TMPDIR/judge\" && "
        ": >\"$TMPDIR/tally\" && reducer=%s && "
        "rounds=$(\"$reducer\" --help | grep -o -e --max-pass-iterations= | sed 's/$/5/') && "
        "exec \"$reducer\" $rounds --test=\"$TMPDIR/judge\" "
        "-o \"$TMPDIR/reduced.ll\" ./%s >/dev/null 2>&1",
        whittle_shell_quote(arena, judge), whittle_shell_quote(arena, reduction->reducer),
        whittle_shell_quote(arena, reduction->name));
}

static whittle_text left_in(whittle_arena *arena, const whittle_slot *slot, const char *name)
{
    whittle_text text;
    whittle_error ignored;
    const char *path = whittle_path_join(arena, whittle_slot_outbox(slot), name);

    return whittle_file_read(arena, path, &text, &ignored) == WHITTLE_OK ? text
                                                                         : whittle_text_of("");
}

whittle_status whittle_ir_reduce(whittle_arena *arena, whittle_runner *runner,
                                 whittle_ir_reduction *reduction, whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(arena);
    whittle_slot *slot = whittle_slot_hold(holding, runner);
    whittle_command command = { .shell = script_for(holding, reduction),
                                .environment = whittle_tool_environment(holding),
                                .time_limit = reduction->seconds };
    whittle_outcome outcome = { 0 };
    whittle_status status = whittle_slot_fill(slot, reduction->input, reduction->files, error);

    if (status == WHITTLE_OK)
        status = whittle_slot_run(slot, holding, &command, &outcome, error);
    reduction->result = whittle_ir_tidy(arena, left_in(holding, slot, "reduced.ll"));
    reduction->tests = left_in(holding, slot, "tally").size;
    reduction->timed_out = outcome.ending == WHITTLE_OUT_OF_TIME;
    whittle_arena_free(holding);
    if (status == WHITTLE_OK && outcome.ending == WHITTLE_INTERRUPTED)
        return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
    return status;
}
