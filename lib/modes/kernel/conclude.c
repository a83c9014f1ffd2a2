/* Drops the build options that the result does not need, and writes what the output folder adds to
 * it: the launch, host.c and the scripts. */
#include "base/shell.h"
#include "diagnose/reproduce.h"
#include "modes/kernel/host.h"
#include "modes/kernel/protocol.h"
#include "modes/kernel/shrink.h"

#include <string.h>

typedef struct conclusion {
    const whittle_fileset *result;
    whittle_finding *finding;
    bool interim; /* the source in the output folder is about to change */
    whittle_pairing sides;
    whittle_showing shown;
} conclusion;

/* An option goes from both sides at once, so that they only become more alike. The level stays,
 * since it is what the report is about. */
static whittle_status reduce_options(const whittle_kernel *kernel, whittle_bench *bench,
                                     conclusion *self)
{
    whittle_arena *arena = kernel->arena;
    const whittle_strings *failing = &kernel->sides.failing.options;
    whittle_strings options = whittle_options_minus(arena, &kernel->sides.working.options, failing);
    WHITTLE_EACH (option, failing)
        WHITTLE_PUSH(arena, &options, *option);
    options = whittle_options_pick(arena, &options, ~(unsigned)WHITTLE_OPTION_LEVEL);

    WHITTLE_EACH (option, &options) {
        const whittle_strings one = { option, 1, 1 };
        whittle_pairing fewer = self->sides;
        fewer.failing.options = whittle_options_minus(arena, &fewer.failing.options, &one);
        fewer.working.options = whittle_options_minus(arena, &fewer.working.options, &one);

        /* Without a macro the source may say something else, which no check has seen. */
        if (whittle_starts_with(*option, "-D") || whittle_starts_with(*option, "-U")) {
            const char *name = *option + 2 + strspn(*option + 2, " \t");
            const char *const macro[] = {
                whittle_format(arena, "%.*s", (int)strcspn(name, "=("), name), NULL
            };
            if (whittle_files_mention(arena, self->result, macro))
                continue;
        }
        whittle_showing showing;
        WHITTLE_TRY(whittle_kernel_show(kernel, bench, self->result, &fewer, NULL, &showing));
        if (showing.fails) {
            self->sides = fewer;
            self->shown = showing;
        }
    }
    return WHITTLE_OK;
}

static whittle_status try_other_level(const whittle_kernel *kernel, whittle_bench *bench,
                                      conclusion *self)
{
    static const char *const names[] = { "default", WHITTLE_NO_OPTIMISATION };
    whittle_arena *arena = kernel->arena;
    whittle_pairing other = self->sides;
    bool disabled = whittle_strings_contain(&other.failing.options, WHITTLE_NO_OPTIMISATION);
    other.failing.options =
        whittle_options_pick(arena, &other.failing.options, ~(unsigned)WHITTLE_OPTION_LEVEL);
    if (!disabled)
        WHITTLE_PUSH(arena, &other.failing.options, WHITTLE_NO_OPTIMISATION);

    whittle_showing showing;
    WHITTLE_TRY(whittle_kernel_show(kernel, bench, self->result, &other,
                                    kernel->has_working ? &self->shown.working : NULL, &showing));
    WHITTLE_PUSH(arena, &self->finding->failing_levels, names[disabled]);
    if (showing.fails)
        WHITTLE_PUSH(arena, &self->finding->failing_levels, names[!disabled]);
    else if (showing.works)
        WHITTLE_PUSH(arena, &self->finding->working_levels, names[!disabled]);
    return WHITTLE_OK;
}

static const char *simulator_checks(const whittle_kernel *kernel)
{
    return whittle_format(kernel->arena, "--num-threads 1 --data-races%s%s",
                          kernel->simulator.uniform_writes ? " --uniform-writes" : "",
                          kernel->simulator.uninitialised ? " --uninitialized" : "");
}

/* What the host program runs under, with a space after it. */
static const char *host_wrapper(const whittle_kernel *kernel)
{
    return kernel->symptom == WHITTLE_SYMPTOM_FAULT
               ? whittle_format(kernel->arena, "oclgrind %s ", simulator_checks(kernel))
               : "";
}

static const char *script_guards(const whittle_kernel *kernel, const whittle_pairing *sides)
{
    whittle_arena *arena = kernel->arena;
    if (!kernel->guarded || !kernel->launcher.launch ||
        strcmp(kernel->launch.program, kernel->launcher.source) != 0)
        return NULL;
    whittle_strings options =
        whittle_options_pick(arena, &sides->working.options, WHITTLE_OPTION_TEXT);
    WHITTLE_PUSH(arena, &options, WHITTLE_NO_OPTIMISATION " -w");

    whittle_buffer lines = { .arena = arena };
    whittle_buffer_format(&lines,
                          "timeout 60 oclgrind-kernel %s \\\n"
                          "    --build-options %s " WHITTLE_LAUNCH_NAME
                          " >/dev/null 2>\"$log\" || exit 1\n",
                          simulator_checks(kernel),
                          whittle_shell_quote(arena, whittle_options_line(arena, &options)));
    for (whittle_flaw flaw = 0; flaw < WHITTLE_FLAW_OTHER; flaw++) {
        const char *message = whittle_flaw_message(flaw);
        bool required = kernel->required_flaws & 1U << flaw;
        if (message && (required || !(kernel->simulation.flaws & 1U << flaw)))
            whittle_buffer_format(&lines, "%sgrep -Eq %s \"$log\" || exit 1\n",
                                  required ? "" : "! ", whittle_shell_quote(arena, message));
    }
    return whittle_buffer_view(&lines).bytes;
}

/* A shell condition on what host.c printed and how it ended. */
static const char *script_condition(const whittle_kernel *kernel, const whittle_kernel_run *run)
{
    whittle_arena *arena = kernel->arena;
    if (whittle_symptom_is_hang(kernel->symptom))
        return "grep -q '^It does not end' \"$log\"";
    if (kernel->symptom == WHITTLE_SYMPTOM_FAULT)
        return whittle_format(
            arena, "grep -Eq %s \"$log\"",
            whittle_shell_quote(arena, whittle_flaw_message(kernel->simulation.first)));
    if (kernel->symptom == WHITTLE_SYMPTOM_NAN)
        return "grep -q '] = -\\{0,1\\}nan, expected' \"$log\"";
    if (kernel->symptom == WHITTLE_SYMPTOM_OUTPUT)
        return "grep -q '^The buffers differ' \"$log\"";
    if (run->signature.patterns.count || run->signature.signal)
        return whittle_signature_condition(arena, &run->signature);
    if (kernel->symptom == WHITTLE_SYMPTOM_BUILD_ERROR ||
        run->outcome.code == WHITTLE_LAUNCHER_RUN_ERROR) {
        const char *text = run->signature.text, *gap = strstr(text, "...");
        const char *start = gap ? whittle_format(arena, "%.*s", (int)(gap - text), text) : text;
        return whittle_format(arena, "[ \"$status\" -eq 1 ] && grep -Fq -e %s \"$log\"",
                              whittle_shell_quote(arena, start));
    }
    return "[ \"$status\" -ne 0 ]";
}

static void attach_scripts(const whittle_kernel *kernel, const conclusion *self)
{
    whittle_arena *arena = kernel->arena;
    whittle_script script = {
        .compiler = "cc",
        .guards = script_guards(kernel, &self->sides),
        .body = whittle_format(
            arena,
            "$CC host.c -o host.bin -lOpenCL >\"$log\" 2>&1 || exit 1\n"
            "POCL_CACHE_DIR=$PWD/pocl-cache timeout 600 %s./host.bin %s >\"$log\" 2>&1\n"
            "status=$?\n"
            "grep -q '^%s' \"$log\" || exit 1\n"
            "%s\n",
            host_wrapper(kernel),
            self->interim ? "" : whittle_shell_quote(arena, kernel->launcher.source),
            kernel->launcher.launch ? WHITTLE_HOST_RUNNING : WHITTLE_HOST_BUILDING,
            script_condition(kernel, &self->shown.failing)),
    };
    whittle_scripts_attach(arena, &script, kernel->input, self->finding);

    /* Until the end, host.c passes the original's arguments, so it can only run its own copy of the
     * source. A test made of it would accept anything. */
    if (self->interim)
        whittle_files_drop(arena, &self->finding->attachments, "test.sh");
}

static const char *describe_side(const whittle_kernel *kernel, const whittle_side *side,
                                 const whittle_kernel_run *run)
{
    return whittle_format(kernel->arena, "# clBuildProgram with \"%s\" on %s",
                          whittle_options_line(kernel->arena, &side->options), run->device);
}

static void describe(const whittle_kernel *kernel, const conclusion *self)
{
    whittle_arena *arena = kernel->arena;
    whittle_finding *finding = self->finding;
    const whittle_kernel_run *failing = &self->shown.failing, *working = &self->shown.working;
    const char *options = whittle_options_line(arena, &self->sides.failing.options);
    finding->title = whittle_format(arena, "OpenCL, built with %s: %s",
                                    *options ? options : "the default options", finding->signature);
    finding->target = failing->device;
    finding->tool_version = failing->versions;
    finding->failing_command =
        whittle_format(arena, "%s\ncc host.c -lOpenCL && %s./a.out",
                       describe_side(kernel, &self->sides.failing, failing), host_wrapper(kernel));
    if (kernel->has_working) {
        finding->working_command = describe_side(kernel, &self->sides.working, working);
        if (strcmp(working->versions, failing->versions) != 0)
            finding->tool_version = whittle_format(arena, "Fails on:\n%s\nWorks on:\n%s",
                                                   failing->versions, working->versions);
    }

    if (whittle_symptom_in_buffers(kernel->symptom)) {
        finding->expected = self->shown.mismatch.expected;
        finding->actual = self->shown.mismatch.actual;
        return;
    }
    if (kernel->symptom == WHITTLE_SYMPTOM_FAULT) {
        whittle_match first;
        if (whittle_pattern_find(arena, kernel->simulator.report, failing->outcome.err, &first))
            finding->actual = whittle_text_copy(arena, first.groups[0]);
        finding->expected = whittle_text_of("Oclgrind reports nothing.\n");
        return;
    }
    finding->expected = whittle_text_of(kernel->launcher.launch ? "The kernel runs to its end.\n"
                                                                : "The program builds.\n");
    const whittle_pattern *folders = whittle_pattern_of(arena, "(?<![\\w.])(?:/[^/\\s(:]+)+/");
    whittle_text log = whittle_pattern_replace(arena, folders, failing->outcome.err, "");
    const char *frames = strstr(log.bytes, WHITTLE_LAUNCHER_BACKTRACE);
    if (frames) {
        finding->backtrace = whittle_text_of(frames + strlen(WHITTLE_LAUNCHER_BACKTRACE));
        log.size = (size_t)(frames - log.bytes);
    }
    finding->actual = log.size ? whittle_text_copy(arena, log)
                               : whittle_text_of(whittle_format(arena, "%s\n", finding->signature));
}

/* Runs the files again, unless they are the original. */
static whittle_status observe(const whittle_kernel *kernel, whittle_bench *bench, conclusion *self)
{
    self->sides = kernel->sides;
    self->shown = kernel->shown;
    whittle_hash before = whittle_fileset_hash(&kernel->original);
    whittle_hash after = whittle_fileset_hash(self->result);
    if (before.low == after.low && before.high == after.high)
        return WHITTLE_OK;

    /* A race need not show in every run, but the parameters are those of the result. */
    whittle_showing showing;
    WHITTLE_TRY(whittle_kernel_show(kernel, bench, self->result, &self->sides, NULL, &showing));
    if (showing.fails)
        self->shown = showing;
    self->shown.failing.entries = showing.failing.entries;
    return WHITTLE_OK;
}

static void attach_files(const whittle_kernel *kernel, const conclusion *self)
{
    whittle_arena *arena = kernel->arena;
    whittle_fileset *attachments = &self->finding->attachments;
    whittle_launch launch = whittle_kernel_launch_of(kernel, arena, self->result);
    const whittle_entry_point *entry =
        launch.kernel ? whittle_entry_point_find(&self->shown.failing.entries, launch.kernel)
                      : NULL;
    launch = entry ? whittle_launch_fit(arena, &launch, entry) : (whittle_launch){ 0 };
    if (entry && !self->interim)
        *attachments = whittle_files_with(arena, attachments, WHITTLE_LAUNCH_NAME,
                                          whittle_launch_write(arena, &launch));
    *attachments = whittle_files_with(
        arena, attachments, "host.c",
        whittle_host_write(kernel, self->result, &launch, &self->sides, &self->shown));
    attach_scripts(kernel, self);
}

whittle_status whittle_kernel_present(const whittle_kernel *kernel, whittle_bench *bench,
                                      whittle_finding *finding)
{
    conclusion self = { &kernel->input->files, finding, .interim = !kernel->diagnose_only };
    WHITTLE_TRY(observe(kernel, bench, &self));
    describe(kernel, &self);
    attach_files(kernel, &self);
    return WHITTLE_OK;
}

static whittle_status conclude(whittle_kernel *kernel, whittle_bench *bench, void *context)
{
    conclusion *self = context;
    WHITTLE_TRY(observe(kernel, bench, self));
    if (kernel->symptom != WHITTLE_SYMPTOM_FAULT) {
        WHITTLE_TRY(reduce_options(kernel, bench, self));
        WHITTLE_TRY(try_other_level(kernel, bench, self));
    }
    describe(kernel, self);
    attach_files(kernel, self);
    return WHITTLE_OK;
}

whittle_status whittle_kernel_conclude(whittle_oracle *oracle, const whittle_fileset *result,
                                       whittle_finding *finding, whittle_error *error)
{
    conclusion self = { result, finding };
    return whittle_kernel_with_bench((whittle_kernel *)oracle, conclude, &self, error);
}
