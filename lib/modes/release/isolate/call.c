/* One recorded call of a suspect function takes the place of all that led up to it. The functions
 * that ran in the call come along. */
#include "modes/release/isolate/isolate.h"

#include "base/fs.h"
#include "base/shell.h"
#include "diagnose/sites/sites.h"
#include "modes/release/isolate/harness/classes.h"
#include "modes/release/isolate/harness/harness.h"
#include "modes/release/isolate/slice.h"
#include "syntax/cxx.h"
#include "syntax/definitions.h"

#include <string.h>

enum {
    MOST_SUSPECTS = 4,
    MOST_CALLERS = 3,
    RECORDING_TIME = 10,  /* in limits on the plain program's time */
    MOST_CALLS = 24,      /* of one function */
    MOST_CALLS_WHOLE = 4, /* with the guilty files' other functions left as they are */
    MOST_RESULTS = 3      /* of one call, that differ */
};

typedef struct calling {
    const whittle_unity *unity;
    whittle_definitions functions; /* of the merged file */
    whittle_strings targets;
    whittle_debuginfo info;
    WHITTLE_LIST(whittle_recording) recordings; /* by target */
    bool catches;                               /* a call may end in an exception */
    bool done;
} calling;

/* Which bodies stay. The failing side may go on into a function of the guilty files that the
 * working side did not enter this time. */
typedef struct stubbing {
    const whittle_dictionary *entered, *foreign;
    const whittle_dictionary *likely; /* the others of the guilty files that stay; NULL is all */
    const char *target, *escaped;
    whittle_text program; /* of C++: stubbed already */
} stubbing;

static const char *body_for(void *context, whittle_text function)
{
    const stubbing *self = context;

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

/* Of C++, where a bare name stands for all its overloads. What ran before main will run again. */
static const char *cxx_body_for(const whittle_decl *decl, whittle_text name,
                                const whittle_recording *recording, const stubbing *bodies)
{
    if (bodies->escaped && whittle_text_is(name, bodies->escaped))
        return "{ extern void leave(int) __asm__(\"exit\"); leave(0); __builtin_abort(); }";
    if (!whittle_decl_is(decl, WHITTLE_DECL_FUNCTION) ||
        (decl->flags & (WHITTLE_DECL_CONSTEXPR | WHITTLE_DECL_DEDUCED)) ||
        whittle_dictionary_get(bodies->entered, name) ||
        whittle_dictionary_get(bodies->likely ? &recording->early : &recording->ran, name))
        return NULL;
    return decl->flags & (WHITTLE_DECL_CONSTRUCTOR | WHITTLE_DECL_DESTRUCTOR)
               ? "{}"
               : "{ __builtin_abort(); }";
}

/* What is left unused is sliced by the reduction, which can ask a compiler. */
static whittle_text stub_cxx(const calling *self, whittle_sites *sites,
                             const whittle_recording *recording, const stubbing *bodies)
{
    const whittle_snapshot *cxx = sites->snapshot;

    WHITTLE_EACH (function, &self->functions) {
        const char *body = cxx_body_for(cxx->cxx->facts[function->token].within,
                                        whittle_bare_name(function->name), recording, bodies);
        whittle_sites_add(sites, function->token);
        if (strcmp(function->name, "main") == 0)
            whittle_site_replace(sites, function->attribute, function->body.end, "");
        else if (strcmp(function->name, bodies->target) == 0)
            whittle_site_insert(sites, function->attribute, "__attribute__((noinline)) ");
        else if (body && whittle_mark_at(cxx, function->body.first) == '{' &&
                 !whittle_token_is(&cxx->tokens[function->body.end], "catch"))
            whittle_site_replace(sites, function->body.first, function->body.end, body);
    }
    whittle_classes_open(sites);
    return whittle_sites_text(sites);
}

static void add_target(calling *self, const char *name, size_t most)
{
    if (strcmp(name, "main") != 0 && self->targets.count < most)
        whittle_strings_add_once(self->unity->arena, &self->targets, name);
}

/* By their places, since macros may have renamed them. The fault may need the caller that its
 * function is inlined into. */
static void choose_targets(calling *self)
{
    const whittle_unity *unity = self->unity;
    const whittle_snapshot *snapshot = unity->snapshot;
    const char *places[] = { unity->release->suspect_location,
                             unity->release->diagnosis.finding->location };

    for (size_t i = 0; i < WHITTLE_COUNT(places); i++) {
        whittle_strings names =
            whittle_merged_functions_at(unity->arena, &unity->merged, places[i]);
        WHITTLE_EACH (name, &names)
            add_target(self, *name, MOST_SUSPECTS);
    }
    size_t most = self->targets.count + MOST_CALLERS;
    for (size_t i = 0; i < self->targets.count; i++) {
        whittle_text name = whittle_bare_name(self->targets.items[i]);
        WHITTLE_EACH (caller, &self->functions)
            for (uint32_t at = caller->body.first; at < caller->body.end; at++)
                if (whittle_text_equal(whittle_token_text(&snapshot->tokens[at]), name))
                    add_target(self, caller->name, most);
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
    const whittle_defect_kind *defect = diagnosis->verdict.defect;
    whittle_buffer script = { .arena = arena };
    bool succeeded;

    options.program = NULL;
    whittle_buffer_format(&script, "(%s) || exit\n",
                          whittle_recording_build(arena, unity->cxx, defect ? defect->check : NULL,
                                                  compiler, whittle_call_line(arena, &options),
                                                  unity->linked_with,
                                                  whittle_shell_quote(arena, program)));
    for (size_t i = 0; i < self->targets.count; i++)
        whittle_buffer_format(&script, "(%s\n%s\n) >/dev/null 2>&1\n",
                              whittle_recording_setting(arena, i, log_of(self, slot, i),
                                                        RECORDING_TIME * unity->release->cpu_limit),
                              whittle_invocation_line(arena, build, folder, NULL));
    whittle_fileset files = whittle_recording_sources(arena, diagnosis->original.files,
                                                      unity->snapshot, unity->cxx, &self->targets);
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

static whittle_reproducer call_with(const calling *self, whittle_arena *arena, stubbing *bodies,
                                    const whittle_harness *harness, size_t first, size_t end)
{
    whittle_slice_request slicing = { .snapshot = self->unity->snapshot,
                                      .harness = whittle_harness_text(arena, harness, first, end),
                                      .body_for = body_for,
                                      .context = bodies };
    whittle_buffer cxx = { .arena = arena };

    if (harness->tag)
        whittle_buffer_format(&cxx, "struct %s {};\n", harness->tag);
    whittle_buffer_text(&cxx, bodies->program);
    whittle_buffer_string(&cxx, slicing.harness);
    return (whittle_reproducer){ .source = self->unity->cxx ? whittle_buffer_view(&cxx)
                                                            : whittle_slice(arena, &slicing),
                                 .flags = harness->uses_private ? "-fno-access-control" : NULL,
                                 .run = "./a.out",
                                 .any_failure = true };
}

/* It is run with all its results printed, and then keeps one that differs, or none if it dies. */
static whittle_status try_call(calling *self, whittle_arena *arena, stubbing *bodies,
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
        if (self->done || self->unity->refusal->by_guard)
            return WHITTLE_OK;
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

static whittle_status try_memory(calling *self, whittle_memory *memory,
                                 const whittle_recorded_call *call, stubbing bodies,
                                 whittle_error *error)
{
    const whittle_unity *unity = self->unity;
    whittle_sites sites = { .arena = memory->arena,
                            .snapshot = unity->cxx ? unity->cxx : unity->snapshot };
    whittle_harness harness;

    if (!whittle_harness_write(memory, call->function, &sites, self->catches, &harness))
        return WHITTLE_OK;
    bodies.program =
        unity->cxx ? stub_cxx(self, &sites, memory->recording, &bodies) : whittle_text_of("");
    return try_call(self, memory->arena, &bodies, &harness, error);
}

static whittle_status try_calls(calling *self, size_t target, bool whole, whittle_error *error)
{
    const whittle_recording *recording = &self->recordings.items[target];
    const char *name = self->targets.items[target];
    size_t count = WHITTLE_MIN(recording->calls.count, whole ? MOST_CALLS_WHOLE : MOST_CALLS);

    for (size_t i = 0; i < count && !self->done; i++) {
        const whittle_recorded_call *call = &recording->calls.items[i];
        if (!call->function)
            continue;
        whittle_arena *scratch = whittle_arena_new(self->unity->arena);
        whittle_memory memory = whittle_memory_of(scratch, recording, call, false);
        bool splits = (call->faulty || whole) && whittle_memory_splits_blocks(&memory);
        stubbing bodies = { .entered = &call->entered,
                            .foreign = &self->unity->merged.foreign,
                            .likely = whole ? NULL : &recording->ran,
                            .target = name,
                            .escaped = call->escaped };
        whittle_diagnosis_tell(
            &self->unity->release->diagnosis,
            whittle_format(scratch, "%s alone, call %zu of %zu", name, i + 1, count));
        WHITTLE_TRY(try_memory(self, &memory, call, bodies, error));
        if (splits && !self->done) {
            memory = whittle_memory_of(scratch, recording, call, true);
            WHITTLE_TRY(try_memory(self, &memory, call, bodies, error));
        }
        whittle_arena_free(scratch);
    }
    return WHITTLE_OK;
}

static bool may_throw(const whittle_unity *unity)
{
    const whittle_program *program = unity->cxx ? unity->cxx->program : NULL;

    return program && whittle_program_says(program, 0, program->count, "throw") &&
           !whittle_call_find(&unity->options[WHITTLE_FAILING], "-fno-exceptions");
}

whittle_status whittle_isolate_call(const whittle_unity *unity, whittle_isolated_call *out,
                                    whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(unity->arena);
    const whittle_diagnosis *diagnosis = &unity->release->diagnosis;
    calling self = { .unity = unity,
                     .functions = whittle_definitions_of(unity->arena, unity->snapshot),
                     .catches = may_throw(unity) };
    whittle_status status = WHITTLE_OK;

    choose_targets(&self);
    whittle_diagnosis_tell(diagnosis, "recording a run");
    if (self.targets.count > 0)
        status = record(&self, whittle_slot_hold(holding, diagnosis->runner), error);
    whittle_arena_free(holding);
    WHITTLE_TRY(status);

    out->recorded = self.recordings.count > 0;
    for (size_t i = 0; i < 2 * self.recordings.count && !self.done; i++) {
        WHITTLE_TRY(try_calls(&self, i / 2, i % 2, error));
        out->function = self.done ? self.targets.items[i / 2] : NULL;
    }
    return WHITTLE_OK;
}
