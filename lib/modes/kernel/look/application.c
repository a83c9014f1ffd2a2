/* Finds the launch of an application that goes wrong. Each that was recorded is examined in turn,
 * and the first that crashes, hangs or gives wrong results is taken. Failing that, the first with a
 * fault. Failing that too, an application that itself fails gets the first whose differences a
 * right kernel could have too.
 *
 * With the two lines of `whittle release`, the question is whether the host code is the cause. It
 * is not if a launch goes wrong that only one line makes, and that either is free of faults or
 * differs from the other line's in its build options alone. */
#include "cmdline/mapping.h"
#include "modes/kernel/capture/event.h"
#include "modes/kernel/state.h"

#include <string.h>

/* A job's files have to be the original's for it to get an overlay wherever it writes. */
#define STAND_IN ".whittle-application"

typedef struct candidate {
    const whittle_capture *capture;
    const char *path;
    const char *twin_options; /* of the other line's launch that is otherwise the same; or NULL */
} candidate;

typedef struct search {
    whittle_kernel *kernel;
    whittle_arena *arena; /* the diagnosis's own, which has another while a launch is examined */
    WHITTLE_LIST(candidate) candidates;
    const char *program; /* the source and the options that `entries` are of */
    size_t replayed;
    whittle_error *error;
} search;

static void use_arena(whittle_kernel *kernel, whittle_arena *arena)
{
    kernel->diagnosis.arena = kernel->diagnosis.original.arena = arena;
}

static whittle_status list_entries(search *self, const whittle_event *event)
{
    whittle_kernel *kernel = self->kernel;
    whittle_arena *arena = kernel->diagnosis.arena;
    whittle_fileset sources = whittle_fileset_copy(arena, &event->files);
    sources.items->name = whittle_cl_options_line(arena, &event->build.options);
    whittle_hash hash = whittle_fileset_hash(&sources);
    const char *program =
        whittle_format(arena, "%llx %s", (unsigned long long)hash.low, event->build.device);

    if (self->program && strcmp(self->program, program) == 0)
        return WHITTLE_OK;
    self->program = whittle_format(self->arena, "%s", program);
    use_arena(kernel, self->arena);
    whittle_status status = whittle_kernel_list_entries(kernel, NULL, self->error);
    use_arena(kernel, arena);
    return status;
}

static void set_sides(const search *self, const candidate *which, const whittle_event *event)
{
    whittle_kernel *kernel = self->kernel;
    whittle_arena *arena = kernel->diagnosis.arena;
    whittle_cl_build *builds = kernel->builds;
    whittle_kernel_set_sides(kernel, &event->build);
    if (which->twin_options)
        builds[WHITTLE_WORKING].options = whittle_cl_options_parse(
            arena, which->twin_options, kernel->diagnosis.input, event->source);
    else if (whittle_cl_builds_meet(&builds[0], &builds[1]) &&
             whittle_cl_options_equal(arena, &builds[0].options, &builds[1].options))
        builds[WHITTLE_WORKING].options = whittle_cl_options_other_level(arena, &builds[0].options);
}

static whittle_status examine_launch(search *self, const candidate *which,
                                     const whittle_event *event)
{
    whittle_kernel *kernel = self->kernel;
    whittle_arena *arena = kernel->diagnosis.arena;
    whittle_launch launch;

    WHITTLE_TRY(list_entries(self, event));
    const whittle_entry_point *entry = whittle_entry_point_find(&kernel->entries, event->kernel);
    if (!entry)
        return whittle_fail(self->error, WHITTLE_ERR_ARGUMENT,
                            "its program does not build outside the application");
    unsigned features = whittle_cl_traits_of(arena, &event->files, event->kernel).features;
    WHITTLE_TRY(whittle_event_launch(arena, event, entry, features, &launch, self->error));
    WHITTLE_TRY(whittle_kernel_examine(kernel, &launch, self->error));
    if (!kernel->diagnosis.debug_fails)
        return WHITTLE_OK;

    /* What goes wrong in a build that the application never makes is not its failure. */
    whittle_kernel_remark(kernel,
                          "'%s' goes wrong on the debug side, which the application does "
                          "not use.",
                          event->kernel);
    set_sides(self, which, event);
    kernel->builds[WHITTLE_WORKING] = (whittle_cl_build){
        .device = WHITTLE_OCLGRIND,
        .options = whittle_cl_options_plain(arena, &kernel->builds[WHITTLE_FAILING].options),
    };
    kernel->diagnosis.evidence.side_names[WHITTLE_WORKING] = WHITTLE_OCLGRIND;
    return whittle_kernel_examine(kernel, &launch, self->error);
}

static void introduce(const search *self, const candidate *which, const whittle_event *event)
{
    whittle_diagnosis *diagnosis = &self->kernel->diagnosis;
    whittle_arena *arena = diagnosis->arena;
    const char *sentence =
        !event->kernel
            ? whittle_format(arena, "The failure is in a build, after %zu launches.", event->before)
            : whittle_format(arena,
                             "The failure is in launch %zu of the %zu that the application "
                             "made, of the kernel '%s'.",
                             event->before + 1, which->capture->launches, event->kernel);
    WHITTLE_PUSH(arena, &diagnosis->finding->evidence, sentence);
    if (diagnosis->settings.runs_lines)
        WHITTLE_PUSH(arena, &diagnosis->finding->evidence,
                     "The host code is not the cause: that goes wrong without it too.");
}

/* Leaves the kernel mode as if the user had given that program and that launch. */
static whittle_status examine(search *self, const candidate *which, whittle_event *event,
                              bool *fails)
{
    whittle_kernel *kernel = self->kernel;
    whittle_diagnosis *diagnosis = &kernel->diagnosis;
    whittle_input *input = diagnosis->input;

    WHITTLE_TRY(
        whittle_event_read(diagnosis->arena, which->capture, which->path, event, self->error));
    whittle_diagnosis_tell(
        diagnosis, whittle_format(diagnosis->arena, "replaying %s, %td of %zu", event->source,
                                  which - self->candidates.items + 1, self->candidates.count));
    *input = (whittle_input){ .recorded = WHITTLE_LAUNCH_NAME,
                              .root = input->root,
                              .folder = "",
                              .origin = input->origin,
                              .files = event->files };
    kernel->launcher.source = event->source;
    kernel->launcher.units = event->units;
    kernel->launcher.links = event->links;
    kernel->partial = event->partial;
    kernel->reference = (whittle_observation){ 0 };
    kernel->build_seconds = 0;
    set_sides(self, which, event);
    WHITTLE_TRY(event->kernel ? examine_launch(self, which, event)
                              : whittle_kernel_examine_build(kernel, self->error));

    whittle_triage triage = whittle_kernel_triage(kernel, self->error);
    if (triage != WHITTLE_TRIAGE_FAILS)
        return triage == WHITTLE_TRIAGE_WORKS ? WHITTLE_OK : WHITTLE_ERR_ARGUMENT;

    /* Applications try builds to see what a device can do. */
    if (diagnosis->evidence.failure.kind == WHITTLE_FAILURE_BUILD_ERROR && diagnosis->one_sided &&
        kernel->strictness == WHITTLE_TAKES_NONE)
        kernel->passed_over = true;
    else
        *fails = which->twin_options || !diagnosis->settings.runs_lines || !diagnosis->known_faulty;
    return WHITTLE_OK;
}

/* A launch's data may be large, so all of it goes unless it is the one. */
static whittle_status try_candidate(search *self, const candidate *which, bool settles,
                                    whittle_failure_kind *kind)
{
    whittle_kernel *kernel = self->kernel;
    whittle_diagnosis *diagnosis = &kernel->diagnosis;
    whittle_arena *own = whittle_arena_new(self->arena);
    whittle_strings remarks = kernel->remarks;
    whittle_event event = { 0 };
    bool fails = false;

    kernel->remarks = (whittle_strings){ 0 };
    kernel->passed_over = false;
    use_arena(kernel, own);
    whittle_status status = examine(self, which, &event, &fails);
    if (status == WHITTLE_ERR_ARGUMENT)
        whittle_kernel_remark(kernel, "%s was not replayed: %s",
                              event.kernel ? whittle_format(own, "'%s'", event.kernel) : "A build",
                              self->error->message);
    use_arena(kernel, self->arena);
    WHITTLE_EACH (remark, &kernel->remarks)
        if (!whittle_strings_contain(&remarks, *remark))
            WHITTLE_PUSH(self->arena, &remarks, whittle_format(self->arena, "%s", *remark));
    kernel->remarks = remarks;
    self->replayed += status == WHITTLE_OK && event.kernel && !settles;

    *kind = fails ? diagnosis->evidence.failure.kind : WHITTLE_FAILURE_NONE;
    if (fails && (settles || *kind != WHITTLE_FAILURE_FAULT)) {
        introduce(self, which, &event);
        return WHITTLE_OK;
    }
    diagnosis->evidence.failure = (whittle_failure){ 0 };
    diagnosis->input->files = diagnosis->input->extras = (whittle_fileset){ 0 };
    whittle_arena_free(own);
    return status == WHITTLE_ERR_ARGUMENT ? WHITTLE_OK : status;
}

static whittle_status find_launch(search *self, bool suspect)
{
    whittle_kernel *kernel = self->kernel;
    const candidate *faulty = NULL, *doubtful = NULL;
    whittle_failure_kind kind;

    kernel->strictness = WHITTLE_TAKES_NONE;
    WHITTLE_EACH (which, &self->candidates) {
        WHITTLE_TRY(try_candidate(self, which, false, &kind));
        if (kind && kind != WHITTLE_FAILURE_FAULT)
            return WHITTLE_OK;
        if (kind && !faulty)
            faulty = which;
        if (kernel->passed_over && !doubtful && (suspect || which->twin_options))
            doubtful = which;
    }
    if (!faulty)
        kernel->strictness = WHITTLE_TAKES_ALL;
    return faulty || doubtful ? try_candidate(self, faulty ? faulty : doubtful, true, &kind)
                              : WHITTLE_OK;
}

static whittle_status search_command(search *self)
{
    whittle_kernel *kernel = self->kernel;
    whittle_diagnosis *diagnosis = &kernel->diagnosis;
    whittle_input *input = diagnosis->input;
    whittle_capture *capture = WHITTLE_NEW(self->arena, whittle_capture);
    const whittle_command command = { .arguments = diagnosis->settings.command,
                                      .folder = input->origin,
                                      .environment = diagnosis->settings.release_environment };

    input->log = NULL;
    input->files = whittle_fileset_with(self->arena, &input->files, STAND_IN, whittle_text_of(""));
    WHITTLE_TRY(whittle_input_place(self->arena, diagnosis->runner, input, self->error));
    WHITTLE_TRY(whittle_capture_run(&diagnosis->original, &command, capture, self->error));
    const char *ending =
        capture->hung ? whittle_format(self->arena, "was stopped after %g s in one build or launch",
                                       capture->timeout)
                      : whittle_outcome_describe(self->arena, &capture->outcome);
    if (capture->outcome.ending == WHITTLE_NOT_STARTED)
        return whittle_fail(self->error, WHITTLE_ERR_ARGUMENT, "%s %s", command.arguments.items[0],
                            ending);

    WHITTLE_EACH (path, &capture->events)
        WHITTLE_PUSH(self->arena, &self->candidates, (candidate){ capture, *path, NULL });
    kernel->remarks = capture->notes;
    WHITTLE_TRY(find_launch(self, !whittle_capture_succeeded(capture)));
    if (!whittle_capture_succeeded(capture))
        whittle_kernel_remark(kernel, "The application %s", ending);

    if (!capture->loaded)
        whittle_fail(self->error, WHITTLE_ERR_UNINTERESTING,
                     "no OpenCL call was seen. Either the application makes none, or its OpenCL "
                     "loader has no layers (ocl-icd has them from 2.3 on), or it calls a driver "
                     "directly");
    else
        whittle_fail(self->error, WHITTLE_ERR_UNINTERESTING,
                     "the application made %zu launch%s; %zu %s replayed, and none went wrong",
                     capture->launches, capture->launches == 1 ? "" : "es", self->replayed,
                     self->replayed == 1 ? "was" : "were");
    return WHITTLE_OK;
}

typedef struct summary {
    whittle_hash hash;
    const char *options;
} summary;

/* One that cannot be read has no options. */
static summary summarise(const search *self, const whittle_capture *capture, const char *path)
{
    whittle_arena *scratch = whittle_arena_new(self->arena);
    whittle_event event;
    summary out = { 0 };
    if (whittle_event_read(scratch, capture, path, &event, self->error) == WHITTLE_OK)
        out = (summary){ event.hash, whittle_cl_options_line(self->arena, &event.build.options) };
    whittle_arena_free(scratch);
    return out;
}

static void add_own_launches(search *self, const whittle_capture *capture,
                             const whittle_capture *other)
{
    WHITTLE_LIST(summary) theirs = { 0 };
    WHITTLE_EACH (path, &other->events)
        WHITTLE_PUSH(self->arena, &theirs, summarise(self, other, *path));
    WHITTLE_EACH (path, &capture->events) {
        summary ours = summarise(self, capture, *path);
        candidate which = { .capture = capture, .path = *path };
        bool shared = !ours.options;
        WHITTLE_EACH (twin, &theirs) {
            if (shared || !twin->options || !whittle_hash_equal(twin->hash, ours.hash))
                continue;
            shared = strcmp(twin->options, ours.options) == 0;
            which.twin_options = twin->options;
        }
        if (!shared)
            WHITTLE_PUSH(self->arena, &self->candidates, which);
    }
}

static whittle_status search_lines(search *self)
{
    whittle_diagnosis *diagnosis = &self->kernel->diagnosis;
    const char *lines[] = { diagnosis->settings.release, diagnosis->settings.debug };
    whittle_capture *captures = WHITTLE_ARRAY(self->arena, whittle_capture, 2);

    for (size_t i = 0; i < 2; i++) {
        const char *mapped = whittle_map_line(self->arena, diagnosis->input, lines[i]);
        whittle_command command = whittle_line_command(diagnosis->input, lines[i], mapped);
        WHITTLE_TRY(whittle_capture_run(&diagnosis->original, &command, &captures[i], self->error));
    }
    bool works[] = { whittle_capture_succeeded(&captures[0]),
                     whittle_capture_succeeded(&captures[1]) };
    bool in_output = works[0] && works[1] &&
                     !whittle_text_equal(captures[0].outcome.out, captures[1].outcome.out);
    for (size_t i = 0; i < 2; i++)
        if (in_output || (!works[i] && works[!i]))
            add_own_launches(self, &captures[i], &captures[!i]);
    WHITTLE_TRY(find_launch(self, false));
    whittle_fail(self->error, WHITTLE_ERR_UNINTERESTING,
                 "no launch that only one line makes shows the driver or a kernel at fault (%zu "
                 "recorded, %zu replayed)",
                 self->candidates.count, self->replayed);
    return WHITTLE_OK;
}

whittle_status whittle_kernel_replay(whittle_kernel *kernel, whittle_triage *out,
                                     whittle_error *error)
{
    search self = { .kernel = kernel, .arena = kernel->diagnosis.arena, .error = error };
    WHITTLE_TRY((kernel->diagnosis.settings.runs_lines ? search_lines : search_command)(&self));
    *out = kernel->diagnosis.evidence.failure.kind ? WHITTLE_TRIAGE_FAILS : WHITTLE_TRIAGE_WORKS;
    return WHITTLE_OK;
}
