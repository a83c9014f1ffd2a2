/* whittle-launcher: the only code that loads an OpenCL driver, so that a driver's crash or hang
 * costs one process. protocol.h says how it is called and what it reports. */
#include "base/clock.h"
#include "base/fs.h"
#include "base/message.h"
#include "modes/kernel/launcher/launcher.h"

#include <execinfo.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_SOURCE = 6, /* among the arguments */
    MOST_FRAMES = 32,

    /* A launch is repeated if its results are this small, and it took no longer. The first run
     * includes the driver's code generation. */
    REPEATS = 4,
    MOST_REPEATED_BYTES = 1 << 20,
    MOST_REPEATED_SECONDS = 3
};

typedef struct job {
    whittle_session session;
    const char *steps, *wanted_device, *report_path, *launch_path;
    char **source_paths; /* ends with NULL */
    whittle_buffer report;
    whittle_error error;
} job;

#ifdef WHITTLE_SANITIZED
/* Oclgrind is preloaded ahead of the sanitizer, and a driver's leaks and crashes are not ours. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0:detect_leaks=0:alloc_dealloc_mismatch=0:"
           "new_delete_type_mismatch=0:replace_intrin=0:use_sigaltstack=0";
}
#endif

/* A driver's exit handlers take time, and may wait for a kernel that never ends. */
static _Noreturn void leave(int status)
{
    fflush(NULL);
    _exit(status);
}

void whittle_launcher_quit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    leave(status);
}

void whittle_launcher_check(cl_int result, int status, const char *call)
{
    if (result != CL_SUCCESS)
        whittle_launcher_quit(status, "%s failed with OpenCL error %d", call, result);
}

/* NOLINTBEGIN(bugprone-signal-handler): the process is lost anyway, and backtrace() is primed. */
static void show_frames(int number)
{
    void *frames[MOST_FRAMES];
    if (write(STDERR_FILENO, WHITTLE_LAUNCHER_BACKTRACE, strlen(WHITTLE_LAUNCHER_BACKTRACE)) > 0)
        backtrace_symbols_fd(frames, backtrace(frames, MOST_FRAMES), STDERR_FILENO);
    raise(number);
}
/* NOLINTEND(bugprone-signal-handler) */

/* A closed driver dies without a word, and its frames are all that tells two crashes apart. */
static void watch_for_crashes(whittle_arena *arena)
{
    void *frame;
    backtrace(&frame, 1); /* loads the unwinder now, while that is safe */
    stack_t stack = { .ss_size = 1 << 17 };
    stack.ss_sp = WHITTLE_ARRAY(arena, char, stack.ss_size);
    sigaltstack(&stack, NULL);
    const struct sigaction action = { .sa_handler = show_frames,
                                      .sa_flags = SA_RESETHAND | SA_NODEFER | SA_ONSTACK };
    const int fatal[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP };
    for (size_t i = 0; i < WHITTLE_COUNT(fatal); i++)
        sigaction(fatal[i], &action, NULL);
}

static void report_kernels(whittle_buffer *report, const whittle_entry_points *entries)
{
    whittle_message_put_number(report, entries->count);
    WHITTLE_EACH (entry, entries) {
        whittle_message_put_text(report, whittle_text_of(entry->name));
        for (int i = 0; i < WHITTLE_DIMENSIONS; i++)
            whittle_message_put_number(report, entry->required_group[i]);
        whittle_message_put_number(report, entry->parameters.count);
        WHITTLE_EACH (parameter, &entry->parameters) {
            whittle_message_put_text(report, whittle_text_of(parameter->name));
            whittle_message_put_text(report, whittle_text_of(parameter->type));
            whittle_message_put_number(report, parameter->space);
            whittle_message_put_number(report, parameter->is_const);
            whittle_message_put_number(report, parameter->layout.size);
            whittle_message_put_text(
                report, whittle_text_of(whittle_cl_type_write(report->arena, &parameter->layout)));
        }
    }
}

static whittle_status save_report(job *self)
{
    return whittle_file_replace(self->report_path, whittle_buffer_view(&self->report), 0600,
                                &self->error);
}

/* Replaces Oclgrind's program with one that also checks its arithmetic, if that can be done. */
static bool add_checks(const whittle_session *self, cl_program *program)
{
    size_t size = 0;
    clGetProgramInfo(*program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *binary = WHITTLE_ARRAY(self->arena, char, size);
    whittle_text checked;
    if (clGetProgramInfo(*program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ||
        !whittle_bitcode_instrument((whittle_text){ binary, size }, &checked))
        return false;

    const unsigned char *bytes = (const unsigned char *)checked.bytes;
    cl_program replacement = clCreateProgramWithBinary(self->context, 1, &self->device.id,
                                                       &checked.size, &bytes, NULL, NULL);
    if (!replacement || clBuildProgram(replacement, 1, &self->device.id, "", NULL, NULL))
        return false;
    *program = replacement;
    return true;
}

static whittle_status read_launch(job *self, whittle_launch *launch)
{
    whittle_arena *arena = self->session.arena;
    whittle_text text;
    WHITTLE_TRY(whittle_file_read(arena, self->launch_path, &text, &self->error));
    if (whittle_launch_read(arena, self->launch_path, text, NULL, launch, &self->error))
        whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH, "%s", self->error.message);
    WHITTLE_EACH (argument, &launch->arguments)
        if (argument->file &&
            (whittle_file_read(arena, argument->file, &argument->data, &self->error) ||
             argument->data.size < whittle_kernel_arg_size(argument)))
            whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH, "%s lacks the values of '%s'",
                                  argument->file, argument->name);
    return WHITTLE_OK;
}

static void measure(const job *self, const whittle_entry_points *entries,
                    const whittle_launch *launch)
{
    whittle_parameters wanted = { 0 };
    WHITTLE_EACH (entry, entries) {
        WHITTLE_EACH (parameter, &entry->parameters) {
            const whittle_kernel_arg *argument = whittle_launch_find(launch, parameter->name);
            if (whittle_parameter_is_unmeasured(parameter) &&
                (!launch->kernel || (argument && argument->dump)))
                WHITTLE_PUSH(self->session.arena, &wanted, parameter);
        }
    }
    whittle_types_measure(&self->session, &wanted);
}

static whittle_status run_launch(job *self, cl_program program, const whittle_entry_points *entries,
                                 const whittle_launch *launch)
{
    const whittle_session *session = &self->session;
    const whittle_entry_point *entry = whittle_entry_point_find(entries, launch->kernel);
    if (!entry)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH, "there is no kernel '%s'",
                              launch->kernel);

    double started = whittle_now();
    whittle_text dumps = whittle_launcher_run(session, program, entry, launch);
    bool steady = strchr(self->steps, WHITTLE_STEP_REPEAT) && dumps.size <= MOST_REPEATED_BYTES;
    for (int run = 1; steady && run < REPEATS; run++)
        steady = whittle_now() - started < MOST_REPEATED_SECONDS &&
                 whittle_text_equal(whittle_launcher_run(session, program, entry, launch), dumps);
    whittle_message_put_number(&self->report, steady ? REPEATS : 1);
    whittle_buffer_text(&self->report, dumps);
    return save_report(self);
}

static whittle_status open_session(job *self)
{
    whittle_session *session = &self->session;
    whittle_arena *arena = session->arena;
    for (char **path = self->source_paths; *path; path++) {
        whittle_file unit = { .name = *path };
        WHITTLE_TRY(whittle_file_read(arena, *path, &unit.text, &self->error));
        WHITTLE_PUSH(arena, &session->units, unit);
    }
    session->links = strchr(self->steps, WHITTLE_STEP_LINK);
    session->checks = strchr(self->steps, WHITTLE_STEP_CHECK);
    session->device = whittle_device_choose(arena, self->wanted_device);

    cl_int result;
    session->context = clCreateContext(NULL, 1, &session->device.id, NULL, NULL, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BROKEN, "clCreateContext");
    session->queue = clCreateCommandQueue(session->context, session->device.id, 0, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BROKEN, "clCreateCommandQueue");
    whittle_message_put_text(&self->report,
                             whittle_text_of(whittle_device_describe(arena, &session->device)));
    whittle_message_put_text(&self->report, whittle_text_of(session->device.name));
    return save_report(self);
}

static whittle_status work(void *context)
{
    job *self = context;
    watch_for_crashes(self->session.arena);
    if (!self->steps) {
        whittle_devices devices = whittle_devices_list(self->session.arena);
        for (size_t i = 0; i < devices.count; i++)
            printf("%zu  %s\n", i, devices.items[i].name);
        return WHITTLE_OK;
    }

    whittle_launch launch = { 0 };
    WHITTLE_TRY(open_session(self));
    if (*self->launch_path)
        WHITTLE_TRY(read_launch(self, &launch));
    cl_program program = whittle_program_build(&self->session, NULL, "");
    bool checked = self->session.checks && add_checks(&self->session, &program);
    whittle_entry_points entries = whittle_program_kernels(&self->session, program, launch.kernel);
    if (strchr(self->steps, WHITTLE_STEP_MEASURE))
        measure(self, &entries, &launch);
    report_kernels(&self->report, &entries);
    WHITTLE_TRY(save_report(self));
    whittle_message_put_number(&self->report, checked);
    return launch.kernel ? run_launch(self, program, &entries, &launch) : WHITTLE_OK;
}

int main(int count, char **words)
{
    static job self;
    if (count > FIRST_SOURCE)
        self = (job){ .steps = words[1],
                      .wanted_device = words[2],
                      .session.options = words[3],
                      .report_path = words[4],
                      .launch_path = words[5],
                      .source_paths = words + FIRST_SOURCE };
    else if (count != 2 || strcmp(words[1], "list") != 0)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "this program is run by `whittle kernel`");

    whittle_arena *arena = self.report.arena = self.session.arena = whittle_arena_root();
    if (!arena)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "out of memory");
    if (whittle_arena_guard(arena, work, &self, &self.error) != WHITTLE_OK)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "%s", self.error.message);
    leave(EXIT_SUCCESS);
}
