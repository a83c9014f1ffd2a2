/* The devices of every platform that the ICD loader finds, numbered in its order. */
#include "modes/kernel/launcher/launcher.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST = 64,
    LONGEST = 1024
};

static const char *platform_text(whittle_arena *arena, cl_platform_id id, cl_platform_info what)
{
    char *text = WHITTLE_ARRAY(arena, char, LONGEST + 1);
    clGetPlatformInfo(id, what, LONGEST, text, NULL);
    return text;
}

static const char *device_text(whittle_arena *arena, cl_device_id id, cl_device_info what)
{
    char *text = WHITTLE_ARRAY(arena, char, LONGEST + 1);
    clGetDeviceInfo(id, what, LONGEST, text, NULL);
    return text;
}

whittle_devices whittle_devices_list(whittle_arena *arena)
{
    whittle_devices devices = { 0 };
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint p = 0; p < platform_count && p < MOST; p++) {
        cl_device_id ids[MOST];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, ids, &count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < count && d < MOST; d++) {
            const char *name = whittle_format(arena, "%s: %s",
                                              platform_text(arena, platforms[p], CL_PLATFORM_NAME),
                                              device_text(arena, ids[d], CL_DEVICE_NAME));
            WHITTLE_PUSH(arena, &devices,
                         (whittle_device){ .platform = platforms[p], .id = ids[d], .name = name });
        }
    }
    if (!devices.items)
        whittle_launcher_quit(WHITTLE_LAUNCHER_NO_DEVICE,
                              "there is no OpenCL device; install your GPU's OpenCL driver, or "
                              "PoCL for the CPU (Debian: apt-get install pocl-opencl-icd)");
    return devices;
}

whittle_device whittle_device_choose(whittle_arena *arena, const char *wanted)
{
    whittle_devices devices = whittle_devices_list(arena);
    char *end;
    size_t number = strtoul(wanted, &end, 10);
    if (!*end && number < devices.count)
        return devices.items[number];

    /* One digit is meant as a number. More may be a model, such as 4090. */
    whittle_buffer list = { .arena = arena };
    for (size_t i = 0; i < devices.count; i++) {
        if ((*end || strlen(wanted) > 1) && strcasestr(devices.items[i].name, wanted))
            return devices.items[i];
        whittle_buffer_format(&list, "\n%zu  %s", i, devices.items[i].name);
    }
    whittle_launcher_quit(WHITTLE_LAUNCHER_NO_DEVICE, "no OpenCL device matches '%s'; there are:%s",
                          wanted, whittle_buffer_view(&list).bytes);
}

const char *whittle_device_describe(whittle_arena *arena, const whittle_device *device)
{
    return whittle_format(arena, "Platform: %s, %s\nDevice: %s, %s\nDriver: %s\n",
                          platform_text(arena, device->platform, CL_PLATFORM_NAME),
                          platform_text(arena, device->platform, CL_PLATFORM_VERSION),
                          device_text(arena, device->id, CL_DEVICE_NAME),
                          device_text(arena, device->id, CL_DEVICE_VERSION),
                          device_text(arena, device->id, CL_DRIVER_VERSION));
}
