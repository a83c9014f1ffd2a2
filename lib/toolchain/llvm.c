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

whittle_strings whittle_llvm_passes_run(whittle_arena *arena, whittle_text printed)
{
    const whittle_pattern *running =
        whittle_pattern_of(arena, "^BISECT: running pass \\((\\d+)\\) (.+?) on ");
    whittle_strings passes = { 0 };

    for (whittle_match match; whittle_pattern_next(arena, running, &printed, &match);) {
        if (whittle_text_is(match.groups[1], "1"))
            passes.count = 0;
        WHITTLE_PUSH(arena, &passes, whittle_text_copy(arena, match.groups[2]).bytes);
    }
    return passes;
}

whittle_text whittle_ir_tidy(whittle_arena *arena, whittle_text ir)
{
    const whittle_pattern *idle =
        whittle_pattern_of(arena, "^(?:; ModuleID|source_filename|; Function Attrs).*\\n");
    return whittle_pattern_replace(arena, idle, ir, "");
}

extern const char whittle_embedded_llvm_reduce_sh[], whittle_embedded_llvm_judge_sh[];

static whittle_command command_for(whittle_arena *arena, const whittle_ir_reduction *reduction)
{
    whittle_command command = { .shell = whittle_embedded_llvm_reduce_sh,
                                .environment = whittle_tool_environment(arena),
                                .time_limit = reduction->seconds };
    const char *settings[] = {
        whittle_format(arena, "WHITTLE_IR_REDUCER=%s", reduction->reducer),
        whittle_format(arena, "WHITTLE_IR_NAME=%s", reduction->name),
        whittle_format(arena, "WHITTLE_IR_TEST=%s", reduction->test),
        whittle_format(arena, "WHITTLE_IR_SECONDS=%.0f", ceil(reduction->test_seconds)),
        whittle_format(arena, "WHITTLE_IR_MOST=%zu", reduction->most_tests),
        whittle_format(arena, "WHITTLE_IR_JUDGE=%s", whittle_embedded_llvm_judge_sh),
    };
    for (size_t i = 0; i < WHITTLE_COUNT(settings); i++)
        WHITTLE_PUSH(arena, &command.environment, settings[i]);
    return command;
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
    whittle_command command = command_for(holding, reduction);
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
