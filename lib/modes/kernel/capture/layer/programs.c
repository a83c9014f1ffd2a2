/* Follows a program from its sources through compiling and linking, and through any binary that the
 * application takes from it and loads again. */
#include "modes/kernel/capture/layer/layer.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_NAME = 1024
};

typedef void CL_CALLBACK build_notice(cl_program, void *);

/* The variables that choose a driver or change what it does. */
static const char *const driver_variables[] = {
    "OCL_ICD_", "POCL_", "RUSTICL_", "LP_", "GALLIUM_", "CUDA_VISIBLE_", "ROCR_", "GPU_", "IGC_",
};

static const char *copy(whittle_arena *arena, const char *string)
{
    return string ? whittle_format(arena, "%s", string) : NULL;
}

static void add_units(whittle_arena *arena, whittle_program_record *to,
                      const whittle_program_record *from)
{
    for (size_t i = 0; i < from->units.count; i++) {
        WHITTLE_PUSH(arena, &to->units, copy(arena, from->units.items[i]));
        WHITTLE_PUSH(arena, &to->options, copy(arena, from->options.items[i]));
    }
}

static void remember(whittle_arena *arena, uint64_t key, whittle_object_kind kind,
                     const whittle_program_record *record)
{
    whittle_arena *own = whittle_arena_new(arena);
    whittle_program_record *kept = WHITTLE_NEW(own, whittle_program_record);
    *kept = (whittle_program_record){ .linked = record->linked,
                                      .link_options = copy(own, record->link_options),
                                      .origin = record->origin };
    add_units(own, kept, record);

    whittle_object *object = whittle_object_add(arena, key, kind, 0);
    object->data = kept;
    whittle_arena_adopt(NULL, object->arena = own);
}

const char *whittle_event_name(whittle_arena *arena)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return whittle_format(arena, "event-%012lld%09ld-%d", (long long)now.tv_sec, now.tv_nsec,
                          getpid());
}

whittle_text whittle_event_write(whittle_arena *arena, cl_device_id device,
                                 const whittle_program_record *program, uint64_t before,
                                 whittle_text rest)
{
    char platform_name[LONGEST_NAME + 1] = "", device_name[LONGEST_NAME + 1] = "";
    cl_platform_id platform = NULL;
    whittle_next->clGetDeviceInfo(device, CL_DEVICE_NAME, LONGEST_NAME, device_name, NULL);
    whittle_next->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                                  NULL);
    whittle_next->clGetPlatformInfo(platform, CL_PLATFORM_NAME, LONGEST_NAME, platform_name, NULL);

    whittle_strings environment = { 0 };
    for (char **variable = environ; variable && *variable; variable++)
        for (size_t i = 0; i < WHITTLE_COUNT(driver_variables); i++)
            if (whittle_starts_with(*variable, driver_variables[i]))
                WHITTLE_PUSH(arena, &environment, *variable);

    whittle_buffer out = { .arena = arena }, units = { .arena = arena };
    whittle_message_put_text(
        &out, whittle_text_of(whittle_format(arena, "%s: %s", platform_name, device_name)));
    whittle_message_put_strings(&out, &environment);
    whittle_message_put_number(&out, program->linked);
    whittle_message_put_text(&out,
                             whittle_text_of(program->link_options ? program->link_options : ""));
    whittle_message_put_number(&out, before);
    whittle_message_put_strings(&out, &program->options);

    whittle_message_put_strings(&units, &program->units);
    whittle_buffer_reserve(&out, sizeof(uint64_t) + units.size + rest.size + 1);
    whittle_message_put_number(&out, units.size + rest.size);
    whittle_buffer_text(&out, whittle_buffer_view(&units));
    whittle_buffer_text(&out, rest);
    whittle_buffer_add(&out, "", 1);
    return whittle_buffer_view(&out);
}

/* One call of clBuildProgram, clCompileProgram or clLinkProgram. */
typedef struct building {
    cl_program program; /* of a link: NULL until it has been made */
    cl_context context;
    const cl_device_id *devices;
    const char *options;
    bool apart;

    /* The headers of a compilation, or the inputs of a link. */
    cl_uint count;
    const cl_program *others;
    const char **names;

    cl_int result;
    char event[64];
} building;

static whittle_text source_of(whittle_arena *arena, cl_program program)
{
    size_t size = 0;
    whittle_next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *text = WHITTLE_ARRAY(arena, char, size + 1);
    if (size)
        whittle_next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text, NULL);
    return whittle_text_of(text);
}

/* It is taken back if the build succeeds. */
static void announce(whittle_arena *arena, building *call, const whittle_program_record *record)
{
    cl_device_id devices[64] = { call->devices ? *call->devices : NULL };
    if (!call->context)
        whittle_next->clGetProgramInfo(call->program, CL_PROGRAM_CONTEXT, sizeof(cl_context),
                                       &call->context, NULL);
    if (!call->devices)
        whittle_next->clGetContextInfo(call->context, CL_CONTEXT_DEVICES, sizeof devices, devices,
                                       NULL);
    whittle_buffer nothing = { .arena = arena };
    whittle_message_put_text(&nothing, whittle_text_of(""));
    const char *name = whittle_event_name(arena);
    if (*devices && !record->origin &&
        whittle_layer_save(arena, name,
                           whittle_event_write(arena, *devices, record, whittle_tally->launches,
                                               whittle_buffer_view(&nothing)),
                           false))
        memcpy(call->event, name, WHITTLE_MIN(strlen(name), sizeof call->event - 1));
}

static void before_build(whittle_arena *arena, void *context)
{
    building *call = context;
    whittle_text source = source_of(arena, call->program);
    const char *options = call->options ? call->options : "";
    whittle_fileset headers = { 0 };
    whittle_program_record record = { .linked = call->apart };

    if (!source.size)
        return;
    for (cl_uint i = 0; i < call->count && call->others && call->names; i++)
        WHITTLE_PUSH(
            arena, &headers,
            (whittle_file){ .name = call->names[i], .text = source_of(arena, call->others[i]) });
    whittle_text unit = whittle_unit_write(arena, source, &headers, &options);
    const char *name =
        whittle_format(arena, "unit-%016llx", (unsigned long long)whittle_layer_hash(unit));
    WHITTLE_PUSH(arena, &record.units, name);
    WHITTLE_PUSH(arena, &record.options, options);
    if (!whittle_layer_save(arena, name, unit, false))
        record.origin = "a source that there was no room to record";
    remember(arena, (uintptr_t)call->program, WHITTLE_OBJECT_PROGRAM, &record);
    announce(arena, call, &record);
}

static whittle_program_record record_of_link(whittle_arena *arena, const building *call)
{
    whittle_program_record record = { .linked = true, .link_options = call->options };
    for (cl_uint i = 0; i < call->count && call->others; i++) {
        const whittle_object *input =
            whittle_object_find((uintptr_t)call->others[i], WHITTLE_OBJECT_PROGRAM);
        const whittle_program_record *part = input ? input->data : NULL;
        if (part && !part->origin)
            add_units(arena, &record, part);
        else
            record.origin = part ? part->origin : "a binary";
    }
    return record;
}

static void before_link(whittle_arena *arena, void *context)
{
    whittle_program_record record = record_of_link(arena, context);
    announce(arena, context, &record);
}

static void after_build(whittle_arena *arena, void *context)
{
    const building *call = context;
    bool failed = call->result == CL_BUILD_PROGRAM_FAILURE ||
                  call->result == CL_COMPILE_PROGRAM_FAILURE ||
                  call->result == CL_LINK_PROGRAM_FAILURE;
    if (*call->event && !failed)
        whittle_layer_remove(arena, call->event);
}

static void after_link(whittle_arena *arena, void *context)
{
    const building *call = context;
    whittle_program_record record = record_of_link(arena, call);
    if (call->program)
        remember(arena, (uintptr_t)call->program, WHITTLE_OBJECT_PROGRAM, &record);
    after_build(arena, context);
}

/* These two go around the driver's own call, which is watched for a hang. */
static void begin(void (*before)(whittle_arena *, void *), building *call)
{
    whittle_layer_work(before, call);
    whittle_watchdog_begin();
}

static cl_int end(void (*after)(whittle_arena *, void *), building *call)
{
    whittle_watchdog_end();
    whittle_layer_work(after, call);
    return call->result;
}

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices,
                                const char *options, build_notice *notice, void *data)
{
    building call = { .program = program, .devices = count ? devices : NULL, .options = options };
    begin(before_build, &call);
    call.result = whittle_next->clBuildProgram(program, count, devices, options, notice, data);
    return end(after_build, &call);
}

static cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id *devices,
                                  const char *options, cl_uint header_count,
                                  const cl_program *headers, const char **names,
                                  build_notice *notice, void *data)
{
    building call = { .program = program,
                      .devices = count ? devices : NULL,
                      .options = options,
                      .apart = true,
                      .count = header_count,
                      .others = headers,
                      .names = names };
    begin(before_build, &call);
    call.result = whittle_next->clCompileProgram(program, count, devices, options, header_count,
                                                 headers, names, notice, data);
    return end(after_build, &call);
}

static cl_program CL_API_CALL link_programs(cl_context context, cl_uint count,
                                            const cl_device_id *devices, const char *options,
                                            cl_uint input_count, const cl_program *inputs,
                                            build_notice *notice, void *data, cl_int *result)
{
    building call = { .context = context,
                      .devices = count ? devices : NULL,
                      .options = options,
                      .count = input_count,
                      .others = inputs };
    begin(before_link, &call);
    call.program = whittle_next->clLinkProgram(context, count, devices, options, input_count,
                                               inputs, notice, data, &call.result);
    end(after_link, &call);
    if (result)
        *result = call.result;
    return call.program;
}

typedef struct loading {
    cl_program program; /* NULL only asks whether the binary is known */
    whittle_text binary;
    const char *origin;
    bool known;
} loading;

static void load(whittle_arena *arena, void *context)
{
    loading *call = context;
    const whittle_object *taken =
        whittle_object_find(whittle_layer_hash(call->binary), WHITTLE_OBJECT_BINARY);
    call->known = taken != NULL;
    if (call->program)
        remember(arena, (uintptr_t)call->program, WHITTLE_OBJECT_PROGRAM,
                 taken ? taken->data : &(whittle_program_record){ .origin = call->origin });
}

static cl_program CL_API_CALL from_binary(cl_context context, cl_uint count,
                                          const cl_device_id *devices, const size_t *sizes,
                                          const unsigned char **binaries, cl_int *statuses,
                                          cl_int *result)
{
    loading call = { .origin = "a binary" };
    if (count && sizes && binaries && *binaries)
        call.binary = (whittle_text){ (const char *)*binaries, *sizes };
    whittle_layer_work(load, &call);
    if (!call.known && getenv(WHITTLE_CAPTURE_NO_BINARIES)) {
        for (cl_uint i = 0; statuses && i < count; i++)
            statuses[i] = CL_INVALID_BINARY;
        if (result)
            *result = CL_INVALID_BINARY;
        return NULL;
    }
    call.program = whittle_next->clCreateProgramWithBinary(context, count, devices, sizes, binaries,
                                                           statuses, result);
    whittle_layer_work(load, &call);
    return call.program;
}

static cl_program CL_API_CALL from_il(cl_context context, const void *code, size_t size,
                                      cl_int *result)
{
    loading call = { .program = whittle_next->clCreateProgramWithIL(context, code, size, result),
                     .origin = "SPIR-V" };
    whittle_layer_work(load, &call);
    return call.program;
}

typedef struct taking {
    cl_program program;
    size_t count;
    unsigned char *const *binaries;
} taking;

static void take_binaries(whittle_arena *arena, void *context)
{
    const taking *call = context;
    const whittle_object *known =
        whittle_object_find((uintptr_t)call->program, WHITTLE_OBJECT_PROGRAM);
    size_t *sizes = WHITTLE_ARRAY(arena, size_t, call->count);
    if (!known || whittle_next->clGetProgramInfo(call->program, CL_PROGRAM_BINARY_SIZES,
                                                 call->count * sizeof *sizes, sizes, NULL))
        return;
    for (size_t i = 0; i < call->count; i++)
        if (call->binaries[i] && sizes[i])
            remember(
                arena,
                whittle_layer_hash((whittle_text){ (const char *)call->binaries[i], sizes[i] }),
                WHITTLE_OBJECT_BINARY, known->data);
}

static cl_int CL_API_CALL program_info(cl_program program, cl_program_info what, size_t size,
                                       void *value, size_t *needed)
{
    cl_uint devices = 0;
    cl_int result = whittle_next->clGetProgramInfo(program, what, size, value, needed);
    if (result == CL_SUCCESS && what == CL_PROGRAM_BINARIES && value &&
        !whittle_next->clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof devices, &devices,
                                        NULL))
        whittle_layer_work(take_binaries, &(taking){ program, devices, value });
    return result;
}

void whittle_programs_hook(cl_icd_dispatch *table)
{
    table->clBuildProgram = build;
    table->clCompileProgram = compile;
    table->clLinkProgram = link_programs;
    table->clCreateProgramWithBinary = from_binary;
    table->clCreateProgramWithIL = from_il;
    table->clGetProgramInfo = program_info;
}
