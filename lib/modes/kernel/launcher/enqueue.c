/* Gives each parameter the argument of its name, runs the kernel once, and reads the results. */
#include "base/message.h"
#include "modes/kernel/launcher/launcher.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const size_t origin[WHITTLE_DIMENSIONS];

static cl_mem make_image(const whittle_session *session, const whittle_image *image,
                         cl_mem_flags flags, size_t size, void *bytes)
{
    const cl_image_format format = { image->order->code, image->channel->code };
    cl_mem_object_type kind = image->kind->code;
    cl_image_desc shape = { .image_type = kind, .image_width = image->extent[0] };
    cl_int result = CL_SUCCESS;

    if (kind == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        shape.image_array_size = image->extent[1];
    else if (image->kind->number > 1)
        shape.image_height = image->extent[1];
    if (kind == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        shape.image_array_size = image->extent[2];
    if (kind == CL_MEM_OBJECT_IMAGE3D)
        shape.image_depth = image->extent[2];
    if (kind == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        shape.buffer = clCreateBuffer(session->context, flags, size, bytes, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BAD_LAUNCH, "clCreateBuffer");
    cl_mem made = clCreateImage(session->context, shape.buffer ? 0 : flags, &format, &shape,
                                shape.buffer ? NULL : bytes, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BAD_LAUNCH, "clCreateImage");
    return made;
}

static cl_mem make_memory(const whittle_session *session, const whittle_kernel_arg *argument)
{
    /* Oclgrind is to report a read of a `noinit` buffer. On a device it starts as zeros, so that
     * the parts that the kernel leaves alone are the same in every run. */
    whittle_text data = whittle_kernel_arg_bytes(session->arena, argument);
    void *bytes = argument->no_init && session->checks ? NULL : (void *)data.bytes;
    cl_mem_flags flags = argument->read_only    ? CL_MEM_READ_ONLY
                         : argument->write_only ? CL_MEM_WRITE_ONLY
                                                : CL_MEM_READ_WRITE;
    flags |= bytes ? CL_MEM_COPY_HOST_PTR : 0;
    if (argument->image.kind)
        return make_image(session, &argument->image, flags, data.size, bytes);
    cl_int result;
    cl_mem buffer = clCreateBuffer(session->context, flags, data.size, bytes, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BAD_LAUNCH, "clCreateBuffer");
    return buffer;
}

static cl_mem make_part(const whittle_entry_point *entry, const whittle_launch *launch,
                        const cl_mem *memory, const whittle_kernel_arg *argument)
{
    const whittle_parameter *owner = whittle_parameter_find(entry, argument->shares);
    cl_mem whole = owner ? memory[owner - entry->parameters.items] : NULL;
    const cl_buffer_region region = { argument->at, whittle_kernel_arg_size(argument) };
    if (!whole)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH, "the kernel has no buffer '%s'",
                              argument->shares);
    if (region.size == whittle_kernel_arg_size(whittle_launch_find(launch, argument->shares)))
        return whole;
    cl_int result;
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_BAD_LAUNCH, "clCreateSubBuffer");
    return part;
}

static const whittle_kernel_arg *argument_for(const whittle_launch *launch,
                                              const whittle_parameter *parameter)
{
    const whittle_kernel_arg *argument = whittle_launch_find(launch, parameter->name);
    if (!argument || !argument->image.kind != (parameter->space != WHITTLE_SPACE_IMAGE) ||
        !argument->sampler.addressing != (parameter->space != WHITTLE_SPACE_SAMPLER))
        whittle_launcher_quit(WHITTLE_LAUNCHER_BAD_LAUNCH, "the launch has no argument for '%s'",
                              parameter->name);
    return argument;
}

static cl_int set_sampler(const whittle_session *session, cl_kernel kernel, cl_uint index,
                          const whittle_sampler *wanted)
{
    cl_int result;
    cl_sampler sampler = clCreateSampler(session->context, wanted->normalized,
                                         wanted->addressing->code, wanted->filter->code, &result);
    return result ? result : clSetKernelArg(kernel, index, sizeof(cl_sampler), &sampler);
}

/* Returns the buffer or image of each parameter. */
static const cl_mem *set_arguments(const whittle_session *session, cl_kernel kernel,
                                   const whittle_entry_point *entry, const whittle_launch *launch)
{
    whittle_arena *arena = session->arena;
    const whittle_parameter *parameters = entry->parameters.items;
    cl_mem *memory = WHITTLE_ARRAY(arena, cl_mem, entry->parameters.count);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const whittle_kernel_arg *argument = argument_for(launch, &parameters[i]);
        if (whittle_parameter_is_memory_object(&parameters[i]) && !argument->null &&
            !argument->shares)
            memory[i] = make_memory(session, argument);
    }
    for (cl_uint i = 0; i < entry->parameters.count; i++) {
        const whittle_kernel_arg *argument = argument_for(launch, &parameters[i]);
        size_t size = whittle_kernel_arg_size(argument);
        bool is_object = whittle_parameter_is_memory_object(&parameters[i]);
        cl_int result;
        if (is_object && argument->shares)
            memory[i] = make_part(entry, launch, memory, argument);
        if (is_object)
            result = clSetKernelArg(kernel, i, sizeof(cl_mem), &memory[i]);
        else if (parameters[i].space == WHITTLE_SPACE_SAMPLER)
            result = set_sampler(session, kernel, i, &argument->sampler);
        else if (parameters[i].space == WHITTLE_SPACE_LOCAL)
            result = clSetKernelArg(kernel, i, size, NULL);
        else
            result =
                clSetKernelArg(kernel, i, size, whittle_kernel_arg_bytes(arena, argument).bytes);
        whittle_launcher_check(result, WHITTLE_LAUNCHER_BAD_LAUNCH,
                               whittle_format(arena, "clSetKernelArg for '%s'", argument->name));
    }
    return memory;
}

static void enqueue(const whittle_session *session, cl_kernel kernel, const whittle_launch *launch)
{
    const size_t *local = launch->local;
    cl_uint dimensions = launch->dimensions ? (cl_uint)launch->dimensions : WHITTLE_DIMENSIONS;
    bool offset = whittle_launch_has_offset(launch);
    cl_int result =
        clEnqueueNDRangeKernel(session->queue, kernel, dimensions, offset ? launch->offset : NULL,
                               launch->global, local[0] ? local : NULL, 0, NULL, NULL);
    if (result == CL_INVALID_WORK_GROUP_SIZE || result == CL_INVALID_WORK_ITEM_SIZE ||
        result == CL_INVALID_GLOBAL_WORK_SIZE || result == CL_INVALID_KERNEL_ARGS)
        whittle_launcher_quit(
            WHITTLE_LAUNCHER_BAD_LAUNCH,
            "the kernel or the device refuses work-groups of %zu x %zu x %zu%s (OpenCL error %d)",
            local[0], local[1], local[2],
            whittle_launch_is_uniform(launch) ? "" : ", which do not divide the global size",
            result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_RUN_ERROR, "clEnqueueNDRangeKernel");
    whittle_launcher_check(clFinish(session->queue), WHITTLE_LAUNCHER_RUN_ERROR, "clFinish");
}

/* Returns a new file that takes the place of standard output. What a driver has said there so far
 * is not the kernel's. */
static int divert_output(void)
{
    fflush(stdout);
    int file = memfd_create("printf", 0);
    if (file < 0 || dup2(file, STDOUT_FILENO) < 0)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "cannot catch what the kernel prints");
    return file;
}

static void report_printed(int file, whittle_buffer *report)
{
    fflush(stdout);
    off_t size = lseek(file, 0, SEEK_END);
    if (size <= 0)
        return;
    char *text = WHITTLE_ARRAY(report->arena, char, (size_t)size);
    if (pread(file, text, (size_t)size, 0) != size)
        whittle_launcher_quit(WHITTLE_LAUNCHER_BROKEN, "cannot read what the kernel printed");
    whittle_message_put_text(report, whittle_text_of(WHITTLE_PRINTED));
    whittle_message_put_text(report, (whittle_text){ text, (size_t)size });
}

whittle_text whittle_launcher_run(const whittle_session *session, cl_program program,
                                  const whittle_entry_point *entry, const whittle_launch *launch)
{
    whittle_buffer report = { .arena = session->arena };
    cl_int result;
    cl_kernel kernel = clCreateKernel(program, entry->name, &result);
    whittle_launcher_check(result, WHITTLE_LAUNCHER_RUN_ERROR, "clCreateKernel");
    const cl_mem *memory = set_arguments(session, kernel, entry, launch);
    int printed = divert_output();
    enqueue(session, kernel, launch);

    for (size_t i = 0; i < entry->parameters.count; i++) {
        const whittle_kernel_arg *argument = argument_for(launch, &entry->parameters.items[i]);
        if (!memory[i] || !argument->dump)
            continue;
        size_t size = whittle_kernel_arg_size(argument);
        char *bytes = WHITTLE_ARRAY(session->arena, char, size);
        result = argument->image.kind
                     ? clEnqueueReadImage(session->queue, memory[i], CL_TRUE, origin,
                                          argument->image.extent, 0, 0, bytes, 0, NULL, NULL)
                     : clEnqueueReadBuffer(session->queue, memory[i], CL_TRUE, 0, size, bytes, 0,
                                           NULL, NULL);
        whittle_launcher_check(result, WHITTLE_LAUNCHER_RUN_ERROR,
                               argument->image.kind ? "clEnqueueReadImage" : "clEnqueueReadBuffer");
        whittle_message_put_text(&report, whittle_text_of(argument->name));
        whittle_message_put_text(&report, (whittle_text){ bytes, size });
    }
    report_printed(printed, &report);
    return whittle_buffer_view(&report);
}
