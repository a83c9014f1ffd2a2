/* Gives each parameter the argument of its name, runs the kernel once, and reads the results. */
#include "base/message.h"
#include "modes/kernel/launcher/launcher.h"

static cl_mem make_buffer(whittle_arena *arena, cl_context context,
                          const whittle_kernel_arg *argument, bool simulated)
{
    if (argument->null)
        return NULL;

    /* Oclgrind is to report a read of a `noinit` buffer. On a device it starts as zeros, so that
     * the parts that the kernel leaves alone are the same in every run. */
    whittle_text bytes = whittle_kernel_arg_bytes(arena, argument);
    bool copy = !(argument->no_init && simulated);
    cl_mem_flags flags = argument->read_only    ? CL_MEM_READ_ONLY
                         : argument->write_only ? CL_MEM_WRITE_ONLY
                                                : CL_MEM_READ_WRITE;
    cl_int result;
    cl_mem buffer = clCreateBuffer(context, flags | (copy ? CL_MEM_COPY_HOST_PTR : 0), bytes.size,
                                   copy ? (void *)bytes.bytes : NULL, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BAD_LAUNCH, "clCreateBuffer");
    return buffer;
}

static bool is_bad_shape(cl_int result)
{
    return result == CL_INVALID_WORK_GROUP_SIZE || result == CL_INVALID_WORK_ITEM_SIZE ||
           result == CL_INVALID_GLOBAL_WORK_SIZE || result == CL_INVALID_KERNEL_ARGS;
}

void whittle_launcher_run(cl_context context, cl_device_id device, cl_program program,
                          const whittle_entry_point *entry, const whittle_launch *launch,
                          bool simulated, whittle_buffer *report)
{
    whittle_arena *arena = report->arena;
    cl_int result;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BROKEN, "clCreateCommandQueue");
    cl_kernel kernel = clCreateKernel(program, entry->name, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_RUN_ERROR, "clCreateKernel");

    cl_mem *buffers = WHITTLE_ARRAY(arena, cl_mem, entry->parameters.count);
    for (cl_uint i = 0; i < entry->parameters.count; i++) {
        const whittle_parameter *parameter = &entry->parameters.items[i];
        const whittle_kernel_arg *argument = whittle_launch_find(launch, parameter->name);
        if (!argument)
            whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH,
                                  "the launch has no argument for '%s'", parameter->name);
        size_t size = argument->count * argument->element->size;
        if (parameter->space == WHITTLE_SPACE_LOCAL) {
            result = clSetKernelArg(kernel, i, size, NULL);
        } else if (parameter->space == WHITTLE_SPACE_PRIVATE) {
            result =
                clSetKernelArg(kernel, i, size, whittle_kernel_arg_bytes(arena, argument).bytes);
        } else {
            buffers[i] = make_buffer(arena, context, argument, simulated);
            result = clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
        }
        whittle_launcher_check(result, WHITTLE_LAUNCHER_BAD_LAUNCH,
                               whittle_format(arena, "clSetKernelArg for '%s'", parameter->name));
    }

    result = clEnqueueNDRangeKernel(queue, kernel, WHITTLE_DIMENSIONS, NULL, launch->global,
                                    launch->local, 0, NULL, NULL);
    if (is_bad_shape(result))
        whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH,
                              "the kernel or the device refuses work-groups of %zu x %zu x %zu "
                              "(OpenCL error %d)",
                              launch->local[0], launch->local[1], launch->local[2], result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_RUN_ERROR, "clEnqueueNDRangeKernel");
    whittle_launcher_check(clFinish(queue), WHITTLE_LAUNCHER_RUN_ERROR, "clFinish");

    for (size_t i = 0; i < entry->parameters.count; i++) {
        const whittle_kernel_arg *argument =
            whittle_launch_find(launch, entry->parameters.items[i].name);
        if (!buffers[i] || !argument->dump)
            continue;
        size_t size = argument->count * argument->element->size;
        char *bytes = WHITTLE_ARRAY(arena, char, size);
        result = clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, size, bytes, 0, NULL, NULL);
        whittle_launcher_check(result, WHITTLE_LAUNCHER_RUN_ERROR, "clEnqueueReadBuffer");
        whittle_message_put_text(report, whittle_text_of(argument->name));
        whittle_message_put_text(report, (whittle_text){ bytes, size });
    }
}
