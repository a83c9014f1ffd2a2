/* @about */
/* The model of every host.c. A part between a line that names it and the next @end is kept, left
 * out or written anew: see `parts` in host.c. Those that are written anew hold an example. */
/* @end */
/* Shows a failure of an OpenCL kernel. Written by whittle.
 *
 *     cc host.c -lOpenCL && ./a.out [FILE.cl...]
 *
 * FILE.cl replaces the source below. $DEVICE, part of a device's name, chooses another
 * device. Exits with 1 or by a signal if the failure shows, with 0 if it does not, and with
 * 2 if something else goes wrong. */
/* @posix */
#define _POSIX_C_SOURCE 200809L
/* @end */
#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
/* @posix */
#include <signal.h>
#include <unistd.h>
/* @end */

/* @data */
static const char *sources[] = { "kernel void k(global float *out) { *out = 1; }\n" };
static const char *printed;
static const char device_name[] = "pthread", kernel_name[] = "k";
static const size_t global[] = { 1, 1, 1 }, local[] = { 1, 1, 1 };
static const double tolerance = 0;
static cl_float out_actual[1];
/* @end */

static int trouble = 2; /* the exit status for an OpenCL error */

static void check(cl_int result, const char *call)
{
    if (result != CL_SUCCESS) {
        printf("%s failed with OpenCL error %d\n", call, result);
        exit(trouble);
    }
}

static const char *read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
    char *text = size < 0 ? NULL : (char *)calloc(size + 1, 1);
    if (!text || fseek(file, 0, SEEK_SET) || (long)fread(text, 1, size, file) != size) {
        perror(path);
        exit(2);
    }
    fclose(file);
    return text;
}

static cl_device_id find_device(const char *wanted)
{
    cl_platform_id platforms[64];
    cl_device_id devices[64];
    cl_uint platform_count = 0, count, p, d;
    char name[1024];
    clGetPlatformIDs(64, platforms, &platform_count);
    for (p = 0; p < platform_count && p < 64; p++) {
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &count))
            continue;
        for (d = 0; d < count && d < 64; d++)
            if (!clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL) &&
                strstr(name, wanted))
                return devices[d];
    }
    return NULL;
}

enum {
    SOURCES = sizeof sources / sizeof *sources
};

static void check_build(cl_int result, const char *call, cl_program program, cl_device_id device)
{
    static char log[1 << 16];
    if (result && program &&
        !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL))
        puts(log);
    check(result, call);
}

static cl_program build(const char *side, cl_device_id device, cl_context *context,
                        const char *options)
{
    char name[1024];
    cl_program program;
    cl_int result;
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "clGetDeviceInfo");
    *context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    check(result, "clCreateContext");
    printf("%s side: building with \"%s\" on %s\n", side, options, name);
    /* @whole */
    program = clCreateProgramWithSource(*context, 1, sources, NULL, &result);
    check(result, "clCreateProgramWithSource");
    result = clBuildProgram(program, 1, &device, options, NULL, NULL);
    check_build(result, "clBuildProgram", program, device);
    /* @linked */
    cl_program units[SOURCES];
    for (int i = 0; i < SOURCES; i++) {
        units[i] = clCreateProgramWithSource(*context, 1, &sources[i], NULL, &result);
        check(result, "clCreateProgramWithSource");
        result = clCompileProgram(units[i], 1, &device, options, 0, NULL, NULL, NULL, NULL);
        check_build(result, "clCompileProgram", units[i], device);
    }
    program = clLinkProgram(*context, 1, &device, "", SOURCES, units, NULL, NULL, &result);
    check_build(result, "clLinkProgram", program, device);
    /* @end */
    return program;
}

/* @prints */
static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Work-items print in any order. */
static const char *sorted_lines(FILE *file)
{
    long size = lseek(fileno(file), 0, SEEK_END), count = 0;
    char *text = (char *)calloc(size + 2, 1), *end = text;
    char **lines = (char **)calloc(size + 1, sizeof *lines);
    rewind(file);
    for (size_t room = 0; getline(&lines[count], &room, file) > 0; room = 0, count++)
        lines[count][strcspn(lines[count], "\n")] = '\0';
    qsort(lines, count, sizeof *lines, by_text);
    for (long i = 0; i < count; i++)
        end += sprintf(end, "%s\n", lines[i]);
    return text;
}

/* @end */
/* @hang */
static void give_up(int number)
{
    static const char message[] = "It does not end.\n";
    (void)number;
    _exit(write(1, message, sizeof message - 1) < 0 ? 2 : 1);
}

/* @end */
/* @floats */
static int differs(double a, double b)
{
    double x = a < 0 ? -a : a, y = b < 0 ? -b : b, gap = a < b ? b - a : a - b;
    if (isnan(a) || isnan(b))
        return !isnan(a) || !isnan(b);
    return a != b && (isinf(a) || isinf(b) || gap > tolerance * (x > y ? x : y));
}

/* @end */
/* @launch */
static void run(const char *side, cl_device_id device, cl_context context, cl_program program)
{
    cl_int result;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &result);
    check(result, "clCreateCommandQueue");
    cl_kernel kernel = clCreateKernel(program, kernel_name, &result);
    check(result, "clCreateKernel");
    /* @end */
    /* @arguments */
    cl_mem out_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, &result);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out_buffer), "clSetKernelArg");
    /* @end */
    /* @launch */
    printf("%s side: running\n", side);
    /* @prints */
    FILE *caught = tmpfile();
    int terminal = dup(1);
    check(!caught || dup2(fileno(caught), 1) < 0, "Catching printf");
    /* @enqueue */
    result = clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global, local, 0, NULL, NULL);
    /* @launch */
    check(result, "clEnqueueNDRangeKernel");
    check(clFinish(queue), "clFinish");
    /* @prints */
    dup2(terminal, 1);
    printed = sorted_lines(caught);
    /* @results */
    clEnqueueReadBuffer(queue, out_buffer, CL_TRUE, 0, 4, out_actual, 0, NULL, NULL);
    /* @end */
    /* @launch */
}

/* @end */
int main(int count, char **words)
{
    const char *wanted = getenv("DEVICE");
    cl_device_id device = find_device(wanted ? wanted : device_name);
    cl_context context;
    cl_program program;
    size_t wrong = 0;
    setvbuf(stdout, NULL, _IONBF, 0);
    if (!device && !wanted)
        device = find_device("");
    if (!device)
        check(CL_DEVICE_NOT_FOUND, "Finding a device");
    for (int i = 0; i < SOURCES && i + 1 < count; i++)
        sources[i] = read_file(words[i + 1]);

    /* @sides */
    signal(SIGALRM, give_up);
    program = build("Failing", device, &context, "");
    run("Failing", device, context, program);
    wrong += differs(out_actual[0], 1);
    /* @end */
    return wrong != 0;
}
