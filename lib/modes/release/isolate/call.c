/* One recorded call of a suspect function takes the place of all that led up to it. The functions
 * that ran in the call come along. */
#include "modes/release/isolate/isolate.h"

#include "base/fs.h"
#include "base/shell.h"
#include "diagnose/sites.h"
#include "modes/release/isolate/harness.h"
#include "modes/release/isolate/slice.h"
#include "syntax/definitions.h"

#include <string.h>

enum {
    MOST_TARGETS = 4,
    MOST_CALLS = 24,      /* of one function */
    MOST_CALLS_WHOLE = 4, /* with the guilty files' other functions left as they are */
    MOST_RESULTS = 3      /* of one call, that differ */
};

typedef struct calling {
    const whittle_unity *unity;
    whittle_strings targets;
    whittle_debuginfo info;
    WHITTLE_LIST(whittle_recording) recordings; /* by target */
    bool done;
} calling;

/* Which bodies stay. The failing side may go on into a function of the guilty files that the
 * working side did not enter this time. */
typedef struct gutting {
    const whittle_dictionary *entered, *foreign;
    const whittle_dictionary *likely; /* the others of the guilty files that stay; NULL is all */
    const char *target, *escaped;
} gutting;

static const char *body_for(void *context, whittle_text function)
{
    const gutting *self = context;

    if (whittle_text_is(function, self->target))
        return NULL;
    if (self->escaped && whittle_text_is(function, self->escaped))
        return "{ extern void exit(int); exit(0); }";
    if (whittle_dictionary_get(self->entered, function) ||
        (!whittle_dictionary_get(self->foreign, function) &&
         (!self->likely || whittle_dictionary_get(self->likely, function))))
        return NULL;
    return "{ __builtin_abort(); }";
}

static void add_target(calling *self, const char *name)
{
    if (name && strcmp(name, "main") != 0 && self->targets.count < MOST_TARGETS)
        whittle_strings_add_once(self->unity->arena, &self->targets, name);
}

static const char *function_at(const calling *self, const char *location)
{
    whittle_arena *arena = self->unity->arena;

    WHITTLE_EACH (file, &self->unity->release->diagnosis.input->files) {
        if (!location || !whittle_starts_with(location, whittle_format(arena, "%s:", file->name)))
            continue;
        const whittle_program *program =
            whittle_program_new(arena, &(whittle_fileset){ .items = file, .count = 1 }, false);
        whittle_range line = whittle_tokens_at(program, location);
        whittle_definitions functions =
            whittle_definitions_of(arena, whittle_snapshot_build(arena, program));
        WHITTLE_EACH (function, &functions)
            if (function->token < line.end && line.first < function->body.end)
                return function->name;
    }
    return NULL;
}

/* The fault may need the caller that its function is inlined into. */
static void choose_targets(calling *self)
{
    const whittle_release *release = self->unity->release;
    const whittle_snapshot *snapshot = self->unity->snapshot;

    add_target(self, release->suspect);
    add_target(self, function_at(self, release->diagnosis.finding->location));
    for (size_t i = 0; i < self->targets.count; i++)
        WHITTLE_EACH_NODE (name, snapshot, WHITTLE_NODE_NAME) {
            const whittle_node *caller =
                whittle_token_is(&snapshot->tokens[name->op], self->targets.items[i])
                    ? whittle_node_above(name, WHITTLE_NODE_FUNCTION)
                    : NULL;
            if (caller)
                add_target(self, whittle_text_copy(
                                     self->unity->arena,
                                     whittle_token_text(&snapshot->tokens[caller->child->next->op]))
                                     .bytes);
        }
}

static const char *log_of(const calling *self, const whittle_slot *slot, size_t target)
{
    return whittle_format(self->unity->arena, "%s/recording-%zu", whittle_slot_outbox(slot),
                          target);
}

/* The merged program takes the place of the real one, and is run in the same way. */
static whittle_status record(calling *self, whittle_slot *slot, whittle_error *error)
{
    const whittle_unity *unity = self->unity;
    whittle_arena *arena = unity->arena;
    const whittle_diagnosis *diagnosis = &unity->release->diagnosis;
    const whittle_build *build = &unity->replay->sides[WHITTLE_FAILING];
    const char *folder = whittle_slot_folder_for(slot, diagnosis->input);
    const char *program = whittle_build_moved(arena, build, folder, build->run.exec->program);
    whittle_call options = unity->options[WHITTLE_WORKING];
    const char *compiler = whittle_shell_quote(arena, options.program);
    whittle_buffer script = { .arena = arena };
    bool succeeded;

    options.program = NULL;
    whittle_buffer_format(&script, "(%s) || exit\n",
                          whittle_recording_build(arena, compiler,
                                                  whittle_call_line(arena, &options),
                                                  whittle_call_line(arena, &unity->libraries),
                                                  whittle_shell_quote(arena, program)));
    for (size_t i = 0; i < self->targets.count; i++)
        whittle_buffer_format(&script, "(%s\n%s\n) >/dev/null 2>&1\n",
                              whittle_recording_setting(arena, i, log_of(self, slot, i)),
                              whittle_invocation_line(arena, build, folder, NULL));
    whittle_fileset files = whittle_recording_sources(arena, diagnosis->original.files,
                                                      self->unity->snapshot, &self->targets);
    WHITTLE_TRY(whittle_unity_run(unity, slot, &files, whittle_buffer_view(&script).bytes,
                                  &succeeded, error));
    if (!whittle_path_is_file(log_of(self, slot, 0)) ||
        !whittle_debuginfo_read(arena, whittle_slot_locate(slot, arena, program), &self->info))
        return WHITTLE_OK;
    for (size_t i = 0; i < self->targets.count && whittle_path_is_file(log_of(self, slot, i));
         i++) {
        whittle_text log;
        WHITTLE_TRY(whittle_file_read(arena, log_of(self, slot, i), &log, error));
        whittle_recording recording = whittle_recording_read(arena, &self->info, log);
        WHITTLE_PUSH(arena, &self->recordings, recording);
    }
    return WHITTLE_OK;
}

static whittle_reproducer call_with(const calling *self, whittle_arena *arena, gutting *bodies,
                                    const whittle_harness *harness, size_t first, size_t end)
{
    whittle_slice_request slicing = { .snapshot = self->unity->snapshot,
                                      .harness = whittle_harness_text(arena, harness, first, end),
                                      .body_for = body_for,
                                      .context = bodies };
    return (whittle_reproducer){ .source = whittle_slice(arena, &slicing),
                                 .run = "./a.out",
                                 .any_failure = true };
}

/* It is run with all its results printed, and then keeps one that differs, or none if it dies. */
static whittle_status try_call(calling *self, whittle_arena *arena, gutting *bodies,
                               const whittle_harness *harness, whittle_error *error)
{
    whittle_reproducer all = call_with(self, arena, bodies, harness, 0, harness->prints.count);
    whittle_observation sides[2];
    size_t tries = 0;
    bool fails;

    WHITTLE_TRY(whittle_reproducer_try(self->unity, &all, sides, &fails, error));
    if (!fails)
        return WHITTLE_OK;
    const whittle_program_run *actual = sides[WHITTLE_FAILING].details,
                              *expected = sides[WHITTLE_WORKING].details;
    if (!whittle_failure_in_results(sides[WHITTLE_FAILING].failure.kind)) {
        whittle_reproducer silent = call_with(self, arena, bodies, harness, 0, 0);
        WHITTLE_TRY(whittle_reproducer_adopt(self->unity, &silent, &self->done, error));
    }
    for (size_t i = 0; i < harness->prints.count && tries < MOST_RESULTS && !self->done; i++) {
        if (harness->prints.count > 1 &&
            whittle_text_equal(whittle_harness_printed(arena, actual->out, i),
                               whittle_harness_printed(arena, expected->out, i)))
            continue;
        whittle_reproducer one = call_with(self, arena, bodies, harness, i, i + 1);
        WHITTLE_TRY(whittle_reproducer_adopt(self->unity, &one, &self->done, error));
        tries++;
    }
    return self->done || tries > 0
               ? WHITTLE_OK
               : whittle_reproducer_adopt(self->unity, &all, &self->done, error);
}

static whittle_status try_calls(calling *self, size_t target, bool whole, whittle_error *error)
{
    const whittle_recording *recording = &self->recordings.items[target];
    const char *name = self->targets.items[target];
    const whittle_routine *function = whittle_routine_named(&self->info, name);
    size_t count = WHITTLE_MIN(recording->calls.count, whole ? MOST_CALLS_WHOLE : MOST_CALLS);

    for (size_t i = 0; function && i < count && !self->done; i++) {
        const whittle_recorded_call *call = &recording->calls.items[i];
        whittle_arena *scratch = whittle_arena_new(self->unity->arena);
        whittle_memory memory = whittle_memory_of(scratch, recording, call, function);
        gutting bodies = { .entered = &call->entered,
                           .foreign = &self->unity->merged.foreign,
                           .likely = whole ? NULL : &recording->ran,
                           .target = name,
                           .escaped = call->escaped };
        whittle_harness harness;
        whittle_diagnosis_tell(
            &self->unity->release->diagnosis,
            whittle_format(scratch, "%s alone, call %zu of %zu", name, i + 1, count));
        if (whittle_harness_write(&memory, function, self->unity->snapshot, &harness))
            WHITTLE_TRY(try_call(self, scratch, &bodies, &harness, error));
        whittle_arena_free(scratch);
    }
    return WHITTLE_OK;
}

whittle_status whittle_isolate_call(const whittle_unity *unity, const char **called,
                                    whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(unity->arena);
    const whittle_diagnosis *diagnosis = &unity->release->diagnosis;
    calling self = { .unity = unity };
    whittle_status status = WHITTLE_OK;

    choose_targets(&self);
    whittle_diagnosis_tell(diagnosis, "recording a run");
    if (self.targets.count > 0)
        status = record(&self, whittle_slot_hold(holding, diagnosis->runner), error);
    whittle_arena_free(holding);
    WHITTLE_TRY(status);

    for (size_t i = 0; i < 2 * self.recordings.count && !self.done; i++) {
        WHITTLE_TRY(try_calls(&self, i / 2, i % 2, error));
        *called = self.done ? self.targets.items[i / 2] : NULL;
    }
    return WHITTLE_OK;
}
