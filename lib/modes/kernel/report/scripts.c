#include "modes/kernel/report/scripts.h"

#include "base/shell.h"
#include "diagnose/scripts/script.h"
#include "modes/kernel/launch/data.h"
#include "modes/kernel/launch/shrink.h"
#include "modes/kernel/launcher/protocol.h"
#include "modes/kernel/report/host.h"

#include <string.h>

const char *whittle_host_wrapper(const whittle_subject *subject)
{
    whittle_arena *arena = subject->arena;
    const whittle_cl_build *build = &whittle_cl_builds_of(subject)[WHITTLE_FAILING];
    if (subject->diagnosis->evidence.failure.kind == WHITTLE_FAILURE_FAULT)
        return whittle_format(
            arena, "oclgrind %s ",
            whittle_oclgrind_checks(arena, &whittle_kernel_of(subject)->oclgrind));
    if (whittle_oclgrind_is_device(build))
        return "oclgrind ";
    return build->environment.count
               ? whittle_format(arena, "env %s ", whittle_shell_join(arena, &build->environment))
               : "";
}

static const char *script_guards(const whittle_subject *subject)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    whittle_arena *arena = subject->arena;
    whittle_call options =
        whittle_cl_options_plain(arena, &whittle_cl_builds_of(subject)[WHITTLE_WORKING].options);
    whittle_buffer lines = { .arena = arena };

    options = whittle_oclgrind_options(arena, &options);
    options = whittle_call_append(arena, &options, "-w");
    whittle_buffer_format(&lines,
                          "timeout 60 oclgrind-kernel %s \\\n"
                          "    --build-options %s " WHITTLE_LAUNCH_NAME
                          " >/dev/null 2>\"$work/reports\" || exit 1\n",
                          whittle_oclgrind_checks(arena, &kernel->oclgrind),
                          whittle_shell_quote(arena, whittle_cl_options_line(arena, &options)));
    for (whittle_cl_defect kind = WHITTLE_CL_ACCESS; kind < WHITTLE_CL_BUILT_IN; kind++) {
        /* By its first line, a partial copy looks like any use of an uninitialised value. */
        bool is_ambiguous = kind == WHITTLE_CL_UNINITIALISED &&
                            whittle_oclgrind_saw(&kernel->reference, WHITTLE_CL_PARTIAL_COPY) &&
                            !whittle_oclgrind_saw(&kernel->reference, kind);
        if (!is_ambiguous)
            whittle_script_allow(&lines, &kernel->screen, &whittle_cl_defects[kind]);
    }
    return whittle_buffer_view(&lines).bytes;
}

/* A shell condition on what host.c printed and how it ended. */
static const char *script_condition(const whittle_subject *subject)
{
    whittle_arena *arena = subject->arena;
    const whittle_failure *failure = &subject->diagnosis->evidence.failure;
    const whittle_defect *defect = whittle_oclgrind_proof(&whittle_kernel_of(subject)->reference);
    if (whittle_failure_is_hang(failure->kind))
        return "grep -q '^It does not end' \"$log\"";
    if (failure->kind == WHITTLE_FAILURE_FAULT)
        return whittle_format(arena, "grep -Eq %s \"$log\"",
                              whittle_shell_quote(arena, defect->kind->pattern));
    if (failure->kind == WHITTLE_FAILURE_NAN)
        return "grep -q '] = -\\{0,1\\}nan, expected' \"$log\"";
    if (failure->kind == WHITTLE_FAILURE_OUTPUT)
        return "grep -q '^The buffers differ' \"$log\"";
    if (failure->signature.patterns.count || failure->signature.signal)
        return whittle_format(arena, "[ \"$status\" -ne 0 ] && %s",
                              whittle_signature_condition(arena, &failure->signature));
    return "[ \"$status\" -ne 0 ]";
}

static whittle_host host_of(const whittle_subject *subject)
{
    const whittle_kernel *kernel = whittle_kernel_of(subject);
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_arena *arena = subject->arena;
    whittle_cl_build *builds = whittle_arena_copy(arena, subject->commands, 2, sizeof *builds);
    whittle_launch launch = whittle_kernel_launch(arena, subject->files);
    whittle_side measured = diagnosis->one_sided ? WHITTLE_FAILING : WHITTLE_WORKING;
    whittle_host host = {
        .files = subject->files,
        .extras = &diagnosis->input->extras,
        .links = kernel->launcher.links,
        .failure = diagnosis->evidence.failure.kind,
        .tolerance = kernel->tolerance,
        .hang_seconds = 2 * diagnosis->hang.most + 2,
        .entry = whittle_kernel_measured(subject, &launch, &subject->sides[measured]),
        .builds = builds,
        .two_drivers = !diagnosis->one_sided && whittle_kernel_has_two_drivers(subject),
    };

    whittle_launcher_add_sources(&kernel->launcher, subject, &host.sources);
    for (whittle_side side = 0; side < (diagnosis->one_sided ? 1 : 2); side++) {
        host.reports[side] = whittle_launcher_report_of(&subject->sides[side]);
        if (host.failure == WHITTLE_FAILURE_FAULT || whittle_oclgrind_is_device(&builds[side]))
            builds[side].options = whittle_oclgrind_options(arena, &builds[side].options);
    }
    whittle_cl_build other = builds[WHITTLE_WORKING];
    other.device = builds[WHITTLE_FAILING].device;
    host.out_of_reach = host.two_drivers && (!whittle_cl_builds_meet(&other, builds) ||
                                             whittle_oclgrind_is_device(&builds[0]) ||
                                             whittle_oclgrind_is_device(&builds[1]));
    if (host.entry) {
        host.launch = whittle_launch_fit(arena, &launch, host.entry);
        whittle_launch_attach(&host.launch, host.extras);
        whittle_launch_settle(arena, &host.launch, host.extras);
    }
    return host;
}

/* Until the end, host.c passes the original's arguments, so it can only run its own copy of the
 * source. A test made of it would accept anything. So would one that has to compare a changed
 * kernel with recorded results. */
whittle_status whittle_kernel_attach(whittle_subject subject, bool final, whittle_finding *finding,
                                     whittle_error *error)
{
    const whittle_kernel *kernel = whittle_kernel_of(&subject);
    whittle_arena *arena = subject.arena;
    whittle_fileset *attachments = &finding->attachments, fitted;
    const whittle_host host = host_of(&subject);
    if (host.entry && final) {
        *attachments = whittle_kernel_with_launch(arena, attachments, &host.launch);
        fitted = whittle_kernel_with_launch(arena, subject.files, &host.launch);
        subject.files = &fitted;
    }
    *attachments =
        whittle_fileset_with(arena, attachments, "host.c", whittle_host_write(arena, &host));

    bool guarded = kernel->screen.probe && host.entry && !host.links &&
                   strcmp(host.launch.program, kernel->launcher.source) == 0;
    whittle_script script = {
        .compiler = "cc",
        .body = whittle_format(
            arena,
            "$CC host.c -o host.bin -lOpenCL >\"$log\" 2>&1 || exit 1\n"
            "export POCL_CACHE_DIR=\"${POCL_CACHE_DIR:-$PWD/pocl-cache}\"\n"
            "timeout 600 %s./host.bin %s >\"$log\" 2>&1\n"
            "status=$?\n"
            "grep -q '^%s' \"$log\" || exit 1\n"
            "%s || exit 1\n",
            whittle_host_wrapper(&subject), final ? whittle_shell_join(arena, &host.sources) : "",
            host.entry ? WHITTLE_HOST_RUNNING : WHITTLE_HOST_BUILDING, script_condition(&subject)),
        .guards = guarded ? script_guards(&subject) : NULL,
        .without_test = !final || (host.out_of_reach && whittle_failure_in_results(host.failure)),
        .environment =
            whittle_driver_environment(arena, whittle_runner_folder(subject.diagnosis->runner)),
    };
    return whittle_scripts_publish(&subject, &script, finding, error);
}
