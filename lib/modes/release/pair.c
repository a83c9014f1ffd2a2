/* Runs one side of the pair, always watched: the execs tell the build from the program, so that
 * the program alone is held to a limit on processor time, and its output alone is compared. */
#include "modes/release/pair.h"

#include "base/fs.h"
#include "workspace/mapping.h"

#include <string.h>

static const char report_name[] = ".whittle-report";

/* The least processor time that counts as a hang, and the least wall time for a stall. */
static const double shortest_hang = 0.2, shortest_stall = 1, shortest_build_hang = 2;

const char *whittle_side_name(whittle_side side)
{
    return side == WHITTLE_SIDE_DEBUG ? "debug" : "release";
}

whittle_command whittle_pair_command(const whittle_pair *pair, const char *line)
{
    for (size_t side = 0; side < 2; side++)
        if (line == pair->mapped[side])
            return whittle_line_command(pair->input, pair->typed[side], line);
    return (whittle_command){ .shell = line };
}

bool whittle_run_succeeded(const whittle_run *run)
{
    return run->outcome.ending == WHITTLE_EXITED && run->outcome.code == 0;
}

const char *whittle_run_local_name(whittle_arena *arena, const whittle_run *run, const char *folder,
                                   const char *path)
{
    const char *start = folder ? whittle_path_join(arena, run->folder, folder) : run->folder;
    return whittle_path_below(run->folder, whittle_path_absolute(arena, start, path));
}

/* Programs built before the last compiler call are part of the build: generators, and the little
 * tests of a configure step. */
static const whittle_exec *find_program(const whittle_execs *execs)
{
    const whittle_exec *program = NULL;
    WHITTLE_EACH (exec, execs) {
        if (exec->compiler)
            program = NULL;
        else if (exec->built && !program)
            program = exec;
    }
    return program;
}

/* Each job has a folder of its own, which shows in __FILE__ and in argv[0]. */
static whittle_text without_folder(whittle_arena *arena, whittle_text text, size_t from,
                                   const char *folder)
{
    whittle_buffer plain = { .arena = arena };
    const char *rest = text.bytes + WHITTLE_MIN(from, text.size), *end = text.bytes + text.size;
    size_t length = strlen(folder);

    for (const char *at; (at = memmem(rest, (size_t)(end - rest), folder, length));
         rest = at + length) {
        whittle_buffer_add(&plain, rest, (size_t)(at - rest));
        whittle_buffer_string(&plain, ".");
    }
    whittle_buffer_add(&plain, rest, (size_t)(end - rest));
    return whittle_buffer_view(&plain);
}

static void add_report_settings(const whittle_session *session, const char *folder,
                                whittle_strings *environment)
{
    static const char *const tools[] = { "ASAN", "UBSAN", "MSAN", "TSAN" };
    whittle_arena *arena = session->arena;
    const char *path = whittle_path_join(arena, folder, report_name);

    WHITTLE_PUSH(arena, environment, whittle_format(arena, "WHITTLE_REPORT=%s", path));

    /* A file for each, since UBSan starts late and would empty the one that ASan has written. */
    for (size_t i = 0; i < WHITTLE_COUNT(tools); i++)
        WHITTLE_PUSH(arena, environment,
                     whittle_format(arena,
                                    "%s_OPTIONS=log_path=\"%s.%s\":symbolize=%d:halt_on_error=0:"
                                    "exitcode=%d:detect_leaks=0:verify_asan_link_order=0:"
                                    "detect_stack_use_after_return=1:allocator_may_return_null=1",
                                    tools[i], path, tools[i], session->explains,
                                    strcmp(tools[i], "TSAN") != 0));
}

static whittle_status collect_reports(whittle_arena *arena, const char *outbox, whittle_run *run,
                                      whittle_error *error)
{
    whittle_buffer reports = { .arena = arena };
    whittle_strings names;

    WHITTLE_TRY(whittle_folder_list(arena, outbox, &names, error));
    WHITTLE_EACH (name, &names) {
        whittle_text text;
        if (!whittle_starts_with(*name, report_name))
            continue;
        WHITTLE_TRY(
            whittle_file_read(arena, whittle_path_join(arena, outbox, *name), &text, error));
        whittle_buffer_text(&reports, without_folder(arena, text, 0, run->folder));
    }

    /* gcc's shared UBSan ignores log_path when ASan is loaded too. */
    whittle_buffer_text(&reports, run->err);
    run->reports = whittle_buffer_view(&reports);
    return WHITTLE_OK;
}

/* Any program of the run will do, since the first may be a generated script. */
static bool holds_marker(whittle_arena *arena, const whittle_slot *slot, const whittle_run *run,
                         const char *marker)
{
    const whittle_execs *execs = &run->outcome.execs;
    bool unreadable = true;

    for (const whittle_exec *exec = run->program; exec && exec < execs->items + execs->count;
         exec++) {
        whittle_text text;
        whittle_error ignored;
        if (!exec->built ||
            whittle_file_read(arena, whittle_slot_locate(slot, arena, exec->program), &text,
                              &ignored) != WHITTLE_OK)
            continue;
        if (whittle_text_contains(text, marker))
            return true;
        unreadable = false;
    }

    /* A line that removes its program leaves only the compiler's arguments to go by. */
    return unreadable && run->program;
}

static whittle_status run_in(whittle_session *session, whittle_slot *slot,
                             const whittle_run_request *request, whittle_command *command,
                             whittle_run *run, whittle_error *error)
{
    whittle_arena *arena = session->arena;

    *run = (whittle_run){ .folder = whittle_format(arena, "%s", whittle_slot_folder(slot)) };
    WHITTLE_EACH (setting, &session->pair->environment)
        WHITTLE_PUSH(arena, &command->environment, *setting);
    WHITTLE_EACH (setting, &request->environment)
        WHITTLE_PUSH(arena, &command->environment, *setting);
    if (request->collects)
        add_report_settings(session, whittle_slot_outbox(slot), &command->environment);

    WHITTLE_TRY(whittle_slot_fill(slot, session->pair->input, session->files, error));
    WHITTLE_TRY(whittle_slot_run(slot, arena, command, &run->outcome, error));
    if (run->outcome.ending == WHITTLE_INTERRUPTED)
        return whittle_fail(error, WHITTLE_ERR_CANCELLED, "interrupted");

    const whittle_exec *program = run->program = find_program(&run->outcome.execs);
    run->out =
        without_folder(arena, run->outcome.out, program ? program->out_offset : 0, run->folder);
    run->err =
        without_folder(arena, run->outcome.err, program ? program->err_offset : 0, run->folder);
    run->marked = request->marker && holds_marker(arena, slot, run, request->marker);
    return request->collects ? collect_reports(arena, whittle_slot_outbox(slot), run, error)
                             : WHITTLE_OK;
}

static bool has_begun(const whittle_session *session)
{
    return session->expected.folder != NULL;
}

/* The original may need seconds, where the candidate's working build shows that it needs next to
 * nothing. A limit that defines the failure follows the candidate down. */
static double follow(double limit, double shortest, double measure)
{
    return WHITTLE_MIN(limit, WHITTLE_MAX(shortest, measure));
}

double whittle_session_cpu_limit(const whittle_session *session)
{
    const whittle_pair *pair = session->pair;
    if (pair->failure.kind != WHITTLE_FAILURE_HANG || !has_begun(session))
        return pair->cpu_limit;

    /* Unoptimised code may be far slower, and still not hang. */
    double margin = pair->failing == WHITTLE_SIDE_DEBUG ? 20 : 4;
    double limit = follow(margin * pair->cpu_limit, shortest_hang,
                          2.5 * margin * session->expected.outcome.cpu_seconds);
    return session->patient ? WHITTLE_PATIENCE * limit : limit;
}

whittle_status whittle_session_run(whittle_session *session, const whittle_run_request *request,
                                   whittle_run *out, whittle_error *error)
{
    const whittle_pair *pair = session->pair;
    const whittle_outcome *expected = &session->expected.outcome;
    whittle_command line = whittle_pair_command(pair, request->line);
    whittle_command command = { .shell = line.shell,
                                .folder = line.folder,
                                .time_limit = pair->time_limit,
                                .cpu_limit = pair->build_cpu_limit,
                                .built_cpu_limit = request->cpu_limit,
                                .watch = true,
                                .override = request->override };

    if (has_begun(session) && pair->failure.kind == WHITTLE_FAILURE_BUILD_HANG)
        command.cpu_limit =
            follow(command.cpu_limit, shortest_build_hang, 50 * expected->cpu_seconds);
    if (has_begun(session) && pair->failure.kind == WHITTLE_FAILURE_STALL && !request->collects)
        command.time_limit = follow(command.time_limit, shortest_stall, 10 * expected->seconds);

    double left = WHITTLE_MAX(session->time_limit - session->time_spent, 0.001);
    bool hurried =
        session->time_limit > 0 && (command.time_limit == 0 || left < command.time_limit);
    if (hurried)
        command.time_limit = left;

    whittle_arena *holding = whittle_arena_new(session->arena);
    whittle_slot *slot = session->slot ? session->slot : whittle_slot_hold(holding, pair->runner);
    whittle_status status = run_in(session, slot, request, &command, out, error);
    whittle_arena_free(holding);

    session->time_spent += out->outcome.seconds;
    session->timed_out |= hurried && out->outcome.ending == WHITTLE_OUT_OF_TIME;
    return status;
}

whittle_status whittle_session_run_side(whittle_session *session, whittle_side side,
                                        whittle_run *out, whittle_error *error)
{
    const whittle_pair *pair = session->pair;
    whittle_run_request request = { .line = pair->lines[side],
                                    .cpu_limit = side == pair->working
                                                     ? pair->cpu_limit
                                                     : whittle_session_cpu_limit(session) };
    return whittle_session_run(session, &request, out, error);
}

whittle_status whittle_session_begin(whittle_session *session, bool *works, whittle_error *error)
{
    const whittle_pair *pair = session->pair;
    whittle_run run;

    WHITTLE_TRY(whittle_session_run_side(session, pair->working, &run, error));
    session->expected = session->again = run;

    /* A failure in the output needs output to fail in, which spares many a second build. */
    bool in_output =
        pair->failure.kind >= WHITTLE_FAILURE_NAN && pair->failure.kind <= WHITTLE_FAILURE_OUTPUT;
    *works = whittle_run_succeeded(&run) && (run.program || !pair->runs_program) &&
             (run.out.size > 0 || !in_output || !pair->prints);
    return WHITTLE_OK;
}
