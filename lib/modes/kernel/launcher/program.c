/* Builds the program, and asks the driver what its kernels take. */
#include "modes/kernel/launcher/launcher.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 1024
};

/* PoCL renames the built-in functions with macros, which also catch a parameter named `step`. */
static const char renamed[] = "_cl_";

static void print_log(const whittle_session *session, cl_program program)
{
    size_t size = 0;
    if (program)
        clGetProgramBuildInfo(program, session->device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = WHITTLE_ARRAY(session->arena, char, size + 1);
    if (size)
        clGetProgramBuildInfo(program, session->device.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (*log)
        fprintf(stderr, "%s\n", log);
}

/* The program under test ends the launcher if it does not build. Any other gives NULL. */
static cl_program checked(const whittle_session *session, cl_program program, cl_int result,
                          const char *call, bool under_test)
{
    if (!under_test)
        return result == CL_SUCCESS ? program : NULL;
    bool options = result == CL_INVALID_BUILD_OPTIONS || result == CL_INVALID_COMPILER_OPTIONS;
    print_log(session, program);
    whittle_launcher_check(
        result, options ? WHITTLE_LAUNCHER_BAD_OPTIONS : WHITTLE_LAUNCHER_BUILD_ERROR, call);
    return program;
}

static cl_program compile(const whittle_session *session, const whittle_file *unit,
                          const char *ending, const char *options, bool under_test)
{
    /* Of several units, a message has to say which. */
    whittle_buffer text = { .arena = session->arena };
    if (session->links)
        whittle_buffer_format(&text, "#line 1 \"%s\"\n", unit->name);
    whittle_buffer_text(&text, session->links ? whittle_text_without_bom(unit->text) : unit->text);
    whittle_buffer_string(&text, ending);
    whittle_text source = whittle_buffer_view(&text);

    cl_int result;
    const cl_device_id *device = &session->device.id;
    cl_program program =
        clCreateProgramWithSource(session->context, 1, &source.bytes, &source.size, &result);
    if (result != CL_SUCCESS)
        return checked(session, NULL, result, "clCreateProgramWithSource", under_test);
    result = session->links
                 ? clCompileProgram(program, 1, device, options, 0, NULL, NULL, NULL, NULL)
                 : clBuildProgram(program, 1, device, options, NULL, NULL);
    return checked(session, program, result, session->links ? "clCompileProgram" : "clBuildProgram",
                   under_test);
}

cl_program whittle_program_build(const whittle_session *session, const char *more_options,
                                 const char *ending)
{
    bool under_test = !more_options;
    const char *options =
        under_test ? session->options
                   : whittle_format(session->arena, "%s %s", session->options, more_options);
    size_t count = session->units.count;
    cl_program *objects = WHITTLE_ARRAY(session->arena, cl_program, count);
    for (size_t i = 0; i < count; i++) {
        objects[i] =
            compile(session, &session->units.items[i], i ? "" : ending, options, under_test);
        if (!objects[i])
            return NULL;
    }
    if (!session->links)
        return objects[0];

    cl_int result;
    cl_program program = clLinkProgram(session->context, 1, &session->device.id, "", (cl_uint)count,
                                       objects, NULL, NULL, &result);
    return checked(session, program, result, "clLinkProgram", under_test);
}

static whittle_space space_of(cl_kernel kernel, cl_uint index, const char *type, bool *is_const)
{
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers,
                       NULL);
    *is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) || access == CL_KERNEL_ARG_ACCESS_READ_ONLY;

    bool is_pipe = qualifiers & (1 << 3); /* CL_KERNEL_ARG_TYPE_PIPE of OpenCL 2.0 */
    if (is_pipe || strcmp(type, "queue_t") == 0)
        return WHITTLE_SPACE_OTHER;
    if (strcmp(type, "sampler_t") == 0)
        return WHITTLE_SPACE_SAMPLER;
    if (access != CL_KERNEL_ARG_ACCESS_NONE && !strchr(type, '*'))
        return WHITTLE_SPACE_IMAGE;
    return space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? WHITTLE_SPACE_GLOBAL
           : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? WHITTLE_SPACE_CONSTANT
           : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? WHITTLE_SPACE_LOCAL
                                                     : WHITTLE_SPACE_PRIVATE;
}

static bool describe_parameter(whittle_arena *arena, cl_kernel kernel, cl_uint index,
                               whittle_parameter *out)
{
    char *name = WHITTLE_ARRAY(arena, char, LONGEST_NAME + 1);
    char *type = WHITTLE_ARRAY(arena, char, LONGEST_NAME + 1);
    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, LONGEST_NAME, name, NULL))
        return false;
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, LONGEST_NAME, type, NULL);
    *out = (whittle_parameter){
        .name = name + (whittle_starts_with(name, renamed) ? strlen(renamed) : 0),
        .type = type,
        .layout = whittle_cl_builtin(arena, type),
    };
    out->space = space_of(kernel, index, type, &out->is_const);
    return true;
}

/* Oclgrind gives up at a kernel that it cannot run, so none is made that is not needed. */
static cl_kernel *make_kernels(whittle_arena *arena, cl_program program, const char *only,
                               cl_uint *count)
{
    cl_int result = CL_SUCCESS;
    *count = only ? 1 : 0;
    if (!only)
        clCreateKernelsInProgram(program, 0, NULL, count);
    cl_kernel *kernels = WHITTLE_ARRAY(arena, cl_kernel, *count);
    if (only)
        *kernels = clCreateKernel(program, only, &result);
    else if (*count)
        result = clCreateKernelsInProgram(program, *count, kernels, NULL);
    if (result == CL_INVALID_KERNEL_NAME)
        *count = 0;
    else
        whittle_launcher_check(result, WHITTLE_LAUNCHER_BUILD_ERROR, "clCreateKernel");
    return kernels;
}

/* False if the driver has kept no information about the parameters. */
static bool describe_kernels(const whittle_session *session, cl_program program, const char *only,
                             whittle_entry_points *out)
{
    whittle_arena *arena = session->arena;
    cl_uint count;
    cl_kernel *kernels = make_kernels(arena, program, only, &count);
    *out = (whittle_entry_points){ 0 };
    for (cl_uint k = 0; k < count; k++) {
        char *name = WHITTLE_ARRAY(arena, char, LONGEST_NAME + 1);
        whittle_entry_point entry = { .name = name };
        cl_uint parameters = 0;
        clGetKernelInfo(kernels[k], CL_KERNEL_FUNCTION_NAME, LONGEST_NAME, name, NULL);
        clGetKernelInfo(kernels[k], CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL);
        clGetKernelWorkGroupInfo(kernels[k], session->device.id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof entry.required_group, entry.required_group, NULL);
        for (cl_uint i = 0; i < parameters; i++) {
            whittle_parameter parameter;
            if (!describe_parameter(arena, kernels[k], i, &parameter))
                return false;
            WHITTLE_PUSH(arena, &entry.parameters, parameter);
        }
        WHITTLE_PUSH(arena, out, entry);
    }
    return true;
}

whittle_entry_points whittle_program_kernels(const whittle_session *session, cl_program program,
                                             const char *only)
{
    whittle_entry_points entries;
    if (describe_kernels(session, program, only, &entries))
        return entries;

    /* A second build, so that the program under test has exactly the user's options. */
    program = whittle_program_build(session, "-cl-kernel-arg-info", "");
    if (!program || !describe_kernels(session, program, only, &entries))
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "the driver does not describe a kernel's "
                                                       "parameters; OpenCL 1.2 or later is needed");
    return entries;
}
