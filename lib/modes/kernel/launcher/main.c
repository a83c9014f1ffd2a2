/* whittle-launcher: the only code that loads an OpenCL driver, so that a driver's crash or hang
 * costs one process. protocol.h says how it is called and what it reports. */
#include "base/clock.h"
#include "base/fs.h"
#include "base/message.h"
#include "modes/kernel/launcher/launcher.h"
#include "modes/kernel/sim/sim.h"

#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_SOURCE = 5, /* among the words of a job */
    MOST_JOBS = 100,  /* of a resident, which releases nothing of the driver's */
    MOST_FRAMES = 32,

    /* A launch is repeated if its results are this small, and it took no longer. The first run
     * includes the driver's code generation. */
    REPEATS = 4,
    MOST_REPEATED_BYTES = 1 << 20,
    MOST_REPEATED_SECONDS = 3
};

typedef struct job {
    whittle_session session;
    whittle_strings words; /* of the command line, after the program */
    const char *steps, *report_path, *launch_path;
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

static void open_device(whittle_session *session, const char *wanted)
{
    cl_int result;

    session->device = whittle_device_choose(session->arena, wanted);
    session->context = clCreateContext(NULL, 1, &session->device.id, NULL, NULL, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BROKEN, "clCreateContext");
    session->queue = clCreateCommandQueue(session->context, session->device.id, 0, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BROKEN, "clCreateCommandQueue");
}

static whittle_status open_session(job *self)
{
    whittle_session *session = &self->session;
    whittle_arena *arena = session->arena;
    const char *const *words = self->words.items;

    if (self->words.count <= FIRST_SOURCE)
        return whittle_fail(&self->error, WHITTLE_ERR_ARGUMENT,
                            "this program is run by `whittle kernel`");
    self->steps = words[0];
    session->options = words[2];
    self->report_path = words[3];
    self->launch_path = words[4];
    self->report.arena = arena;
    for (size_t i = FIRST_SOURCE; i < self->words.count; i++) {
        whittle_file unit = { .name = words[i] };
        WHITTLE_TRY(whittle_file_read(arena, unit.name, &unit.text, &self->error));
        WHITTLE_PUSH(arena, &session->units, unit);
    }
    session->links = strchr(self->steps, WHITTLE_STEP_LINK);
    session->checks = strchr(self->steps, WHITTLE_STEP_CHECK);
    if (!session->context)
        open_device(session, words[1]);
    whittle_message_put_text(&self->report,
                             whittle_text_of(whittle_device_describe(arena, &session->device)));
    whittle_message_put_text(&self->report, whittle_text_of(session->device.name));
    return save_report(self);
}

static whittle_status do_job(job *self)
{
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

static whittle_status take_order(job *self)
{
    whittle_arena *arena = self->session.arena;
    const char *cache = getenv("POCL_CACHE_DIR");
    whittle_reader order = { 0 };

    /* It went when the slot was filled, and PoCL makes it only once. */
    if (cache)
        WHITTLE_TRY(whittle_folder_make(cache, &self->error));
    WHITTLE_TRY(whittle_file_read(arena, WHITTLE_LAUNCHER_ORDER, &order.rest, &self->error));
    self->words = whittle_message_strings(arena, &order);
    return do_job(self);
}

static void warm_up(whittle_session session)
{
    whittle_file unit = { .text = whittle_text_of("kernel void k(global int *a) { *a = 0; }") };

    session.units = (whittle_fileset){ .items = &unit, .count = 1 };
    session.options = "";
    whittle_program_build(&session, "", "");
}

static long peak_memory(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static whittle_status stay(job *self)
{
    struct stat input;
    char byte = 0;

    if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode))
        return take_order(self);
    open_device(&self->session, self->words.items[1]);
    warm_up(self->session);

    const whittle_session warm = self->session;
    long most_memory = 2 * peak_memory();
    for (int jobs = 0; jobs == 0 || (jobs < MOST_JOBS && peak_memory() < most_memory); jobs++) {
        fflush(NULL);
        if (write(STDIN_FILENO, &byte, 1) != 1 ||
            TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) != 1)
            return whittle_fail_errno(&self->error, "whittle-runner has gone");
        *self = (job){ .session = warm };
        self->session.arena = whittle_arena_new(warm.arena);
        WHITTLE_TRY(take_order(self));
        whittle_arena_free(self->session.arena);
    }
    return WHITTLE_OK;
}

static whittle_status work(void *context)
{
    job *self = context;
    const whittle_strings *words = &self->words;

    watch_for_crashes(self->session.arena);
    if (words->count == 2 && strcmp(words->items[0], "stay") == 0)
        return stay(self);
    if (words->count != 1 || strcmp(words->items[0], "list") != 0)
        return do_job(self);
    whittle_devices devices = whittle_devices_list(self->session.arena);
    for (size_t i = 0; i < devices.count; i++)
        printf("%zu  %s\n", i, devices.items[i].name);
    return WHITTLE_OK;
}

int main(int count, char **words)
{
    static job self;
    whittle_arena *arena = self.session.arena = whittle_arena_root();

    self.words = (whittle_strings){ .items = (const char **)words + 1, .count = (size_t)count - 1 };
    if (!arena)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "out of memory");
    if (whittle_arena_guard(arena, work, &self, &self.error) != WHITTLE_OK)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "%s", self.error.message);
    leave(EXIT_SUCCESS);
}
