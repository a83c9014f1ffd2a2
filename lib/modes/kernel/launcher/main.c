/* whittle-launcher: the only code that loads an OpenCL driver, so that a driver's crash or hang
 * costs one process. protocol.h says how it is called and what it reports. */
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
    LONGEST_NAME = 1024,
    MOST_FRAMES = 32
};

typedef struct job {
    whittle_arena *arena;
    const char *mode, *wanted_device, *options, *source_path, *report_path, *launch_path;
    whittle_device device;
    cl_context context;
    whittle_text source;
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

static cl_program build(job *self, const char *options, bool show_log)
{
    cl_int result;
    cl_program program = clCreateProgramWithSource(self->context, 1, &self->source.bytes,
                                                   &self->source.size, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BUILD_ERROR, "clCreateProgramWithSource");
    result = clBuildProgram(program, 1, &self->device.id, options, NULL, NULL);

    size_t size = 0;
    clGetProgramBuildInfo(program, self->device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = WHITTLE_ARRAY(self->arena, char, size + 1);
    clGetProgramBuildInfo(program, self->device.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (show_log && *log)
        fprintf(stderr, "%s\n", log);
    whittle_launcher_check(result,
                           result == CL_INVALID_BUILD_OPTIONS ? WHITTLE_LAUNCHER_BAD_OPTIONS
                                                              : WHITTLE_LAUNCHER_BUILD_ERROR,
                           "clBuildProgram");
    return program;
}

static bool describe_parameter(whittle_arena *arena, cl_kernel kernel, cl_uint index,
                               whittle_parameter *out)
{
    char *name = WHITTLE_ARRAY(arena, char, LONGEST_NAME + 1);
    char *type = WHITTLE_ARRAY(arena, char, LONGEST_NAME + 1);
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, LONGEST_NAME, name, NULL))
        return false;
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, LONGEST_NAME, type, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers,
                       NULL);
    *out = (whittle_parameter){ .name = name,
                                .type = type,
                                .is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 };
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL)
        out->space = WHITTLE_SPACE_GLOBAL;
    else if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT)
        out->space = WHITTLE_SPACE_CONSTANT;
    else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        out->space = WHITTLE_SPACE_LOCAL;
    return true;
}

/* False if the driver has kept no information about the parameters. */
static bool describe_kernels(job *self, cl_program program, whittle_entry_points *out)
{
    *out = (whittle_entry_points){ 0 };
    cl_uint count = 0;
    clCreateKernelsInProgram(program, 0, NULL, &count);
    cl_kernel *kernels = WHITTLE_ARRAY(self->arena, cl_kernel, count);
    if (count)
        whittle_launcher_check(clCreateKernelsInProgram(program, count, kernels, NULL),
                               WHITTLE_LAUNCHER_BUILD_ERROR, "clCreateKernelsInProgram");
    for (cl_uint k = 0; k < count; k++) {
        char *name = WHITTLE_ARRAY(self->arena, char, LONGEST_NAME + 1);
        whittle_entry_point entry = { .name = name };
        cl_uint parameters = 0;
        clGetKernelInfo(kernels[k], CL_KERNEL_FUNCTION_NAME, LONGEST_NAME, name, NULL);
        clGetKernelInfo(kernels[k], CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL);
        clGetKernelWorkGroupInfo(kernels[k], self->device.id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof entry.required_group, entry.required_group, NULL);
        for (cl_uint i = 0; i < parameters; i++) {
            whittle_parameter parameter;
            if (!describe_parameter(self->arena, kernels[k], i, &parameter))
                return false;
            WHITTLE_PUSH(self->arena, &entry.parameters, parameter);
        }
        WHITTLE_PUSH(self->arena, out, entry);
    }
    return true;
}

static whittle_entry_points find_kernels(job *self, cl_program program)
{
    whittle_entry_points entries;
    if (describe_kernels(self, program, &entries))
        return entries;

    /* A second build, so that the program under test has exactly the user's options. */
    const char *options = whittle_format(self->arena, "%s -cl-kernel-arg-info", self->options);
    if (!describe_kernels(self, build(self, options, false), &entries))
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "the driver does not describe a kernel's "
                                                       "parameters; OpenCL 1.2 or later is needed");
    return entries;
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
        }
    }
}

static whittle_status save_report(job *self)
{
    return whittle_file_replace(self->report_path, whittle_buffer_view(&self->report), 0600,
                                &self->error);
}

/* Replaces Oclgrind's program with one that also checks its arithmetic, if that can be done. */
static bool add_checks(job *self, cl_program *program)
{
    size_t size = 0;
    clGetProgramInfo(*program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *binary = WHITTLE_ARRAY(self->arena, char, size);
    whittle_text checked;
    if (clGetProgramInfo(*program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ||
        !whittle_arithmetic_instrument((whittle_text){ binary, size }, &checked))
        return false;

    const unsigned char *bytes = (const unsigned char *)checked.bytes;
    cl_program replacement = clCreateProgramWithBinary(self->context, 1, &self->device.id,
                                                       &checked.size, &bytes, NULL, NULL);
    if (!replacement || clBuildProgram(replacement, 1, &self->device.id, "", NULL, NULL))
        return false;
    *program = replacement;
    return true;
}

static whittle_status run_launch(job *self, cl_program program, const whittle_entry_points *entries)
{
    whittle_text text;
    whittle_launch launch;
    WHITTLE_TRY(whittle_file_read(self->arena, self->launch_path, &text, &self->error));
    if (whittle_launch_read(self->arena, self->launch_path, text, NULL, &launch, &self->error))
        whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH, "%s", self->error.message);
    const whittle_entry_point *entry = whittle_entry_point_find(entries, launch.kernel);
    if (!entry)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH, "there is no kernel '%s'",
                              launch.kernel);

    bool simulated = strcmp(self->mode, "check") == 0;
    whittle_message_put_number(&self->report, simulated && add_checks(self, &program));
    whittle_launcher_run(self->context, self->device.id, program, entry, &launch, simulated,
                         &self->report);
    return save_report(self);
}

static whittle_status work(void *context)
{
    job *self = context;
    watch_for_crashes(self->arena);
    if (strcmp(self->mode, "list") == 0) {
        whittle_devices devices = whittle_devices_list(self->arena);
        for (size_t i = 0; i < devices.count; i++)
            printf("%zu  %s\n", i, devices.items[i].name);
        return WHITTLE_OK;
    }

    WHITTLE_TRY(whittle_file_read(self->arena, self->source_path, &self->source, &self->error));
    self->device = whittle_device_choose(self->arena, self->wanted_device);
    cl_int result;
    self->context = clCreateContext(NULL, 1, &self->device.id, NULL, NULL, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BROKEN, "clCreateContext");
    whittle_message_put_text(&self->report,
                             whittle_text_of(whittle_device_describe(self->arena, &self->device)));
    whittle_message_put_text(&self->report, whittle_text_of(self->device.name));
    WHITTLE_TRY(save_report(self));

    cl_program program = build(self, self->options, true);
    whittle_entry_points entries = find_kernels(self, program);
    report_kernels(&self->report, &entries);
    WHITTLE_TRY(save_report(self));
    return self->launch_path ? run_launch(self, program, &entries) : WHITTLE_OK;
}

int main(int count, char **words)
{
    static job self;
    if (count == 6 || count == 7)
        self = (job){ .mode = words[1],
                      .wanted_device = words[2],
                      .options = words[3],
                      .source_path = words[4],
                      .report_path = words[5],
                      .launch_path = words[6] };
    else if (count == 2 && strcmp(words[1], "list") == 0)
        self.mode = words[1];
    else
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "this program is run by `whittle kernel`");

    self.report.arena = self.arena = whittle_arena_root();
    if (!self.arena)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "out of memory");
    if (whittle_arena_guard(self.arena, work, &self, &self.error) != WHITTLE_OK)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "%s", self.error.message);
    leave(EXIT_SUCCESS);
}
