/* Reads the settings. */
#include "modes/kernel/kernel.h"

#include "base/fs.h"
#include "modes/kernel/state.h"
#include "modes/kernel/verdict/rules.h"

#include <string.h>

enum {
    DEFAULT_CPU_LIMIT = 20
};

void whittle_kernel_remark(whittle_kernel *kernel, const char *format, ...)
{
    whittle_buffer sentence = { .arena = kernel->diagnosis.arena };
    va_list arguments;
    va_start(arguments, format);
    whittle_buffer_vformat(&sentence, format, arguments);
    va_end(arguments);
    whittle_strings_add_once(sentence.arena, &kernel->remarks,
                             whittle_buffer_view(&sentence).bytes);
}

bool whittle_kernel_is_called(const whittle_fileset *files)
{
    static const char *const signs[] = { "CL/cl", "CL/opencl", "OpenCL/", "clCreateContext" };
    WHITTLE_EACH (file, files)
        for (size_t i = 0; i < WHITTLE_COUNT(signs); i++)
            if (whittle_text_contains(file->text, signs[i]))
                return true;
    return false;
}

static const char *find_source(const whittle_fileset *files)
{
    WHITTLE_EACH (file, files)
        if (whittle_file_language(file) == WHITTLE_LANGUAGE_OPENCL && !whittle_file_is_header(file))
            return file->name;
    return NULL;
}

static whittle_cl_build make_build(const whittle_kernel *kernel, const whittle_cl_build *own,
                                   const char *device, const char *line,
                                   const whittle_strings *environment)
{
    const whittle_diagnosis *diagnosis = &kernel->diagnosis;
    whittle_arena *arena = diagnosis->arena;
    whittle_cl_build build = { .device = device ? device : own->device };
    whittle_call added = whittle_cl_options_parse(arena, line ? line : "", diagnosis->input,
                                                  kernel->launcher.source);

    build.options = whittle_call_plus(arena, &own->options, &added);
    WHITTLE_APPEND(arena, &build.environment, &own->environment);
    WHITTLE_EACH (variable, environment)
        whittle_strings_add_once(arena, &build.environment, *variable);
    return build;
}

void whittle_kernel_set_sides(whittle_kernel *kernel, const whittle_cl_build *own)
{
    whittle_diagnosis *diagnosis = &kernel->diagnosis;
    const whittle_oracle_settings *settings = &diagnosis->settings;
    const whittle_cl_build none = { .device = "" };
    const char *debug_line = settings->runs_lines ? NULL : settings->debug;
    const char *release_line = settings->runs_lines ? NULL : settings->release;
    whittle_cl_build *release = &kernel->builds[WHITTLE_FAILING],
                     *debug = &kernel->builds[WHITTLE_WORKING];

    own = own ? own : &none;
    *release = make_build(kernel, own, settings->release_device, release_line,
                          &settings->release_environment);

    /* Another driver's device has another name. */
    const char *device = settings->debug_device;
    *debug = make_build(kernel, own, !device && settings->debug_environment.count ? "" : device,
                        debug_line ? debug_line : release_line, &settings->debug_environment);
    if (!debug_line &&
        (whittle_cl_builds_meet(debug, release) || whittle_oclgrind_is_device(debug)))
        debug->options = whittle_cl_options_plain(diagnosis->arena, &debug->options);
    diagnosis->debug_fails = false;
    diagnosis->evidence.side_names[WHITTLE_FAILING] = "release";
    diagnosis->evidence.side_names[WHITTLE_WORKING] = "debug";
}

static whittle_status check_environment(const whittle_strings *environment, whittle_error *error)
{
    WHITTLE_EACH (variable, environment)
        if (**variable == '=' || !strchr(*variable, '='))
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "'%s' does not have the form NAME=VALUE", *variable);
    return WHITTLE_OK;
}

static whittle_status take_files(whittle_kernel *kernel, whittle_error *error)
{
    whittle_arena *arena = kernel->diagnosis.arena;
    whittle_input *input = kernel->diagnosis.input;
    const whittle_oracle_settings *settings = &kernel->diagnosis.settings;

    if (settings->launch_text) {
        kernel->given_launch = whittle_text_of(settings->launch_text);
    } else if (settings->launch) {
        const char *path =
            whittle_path_absolute(arena, whittle_input_origin(arena, input), settings->launch);
        if (whittle_file_read(arena, path, &kernel->given_launch, error) != WHITTLE_OK)
            return WHITTLE_ERR_ARGUMENT;
    }

    /* A launch's data is not reduced as a file. */
    whittle_fileset sources = { 0 };
    WHITTLE_EACH (file, &input->files) {
        bool is_data = !whittle_path_is_source(file->name) &&
                       whittle_launch_reads(arena, kernel->given_launch, file->name);
        WHITTLE_PUSH(arena, is_data ? &input->extras : &sources, *file);
    }
    input->files = whittle_fileset_without(arena, &sources, WHITTLE_LAUNCH_NAME);
    input->extras = whittle_fileset_without(arena, &input->extras, WHITTLE_LAUNCH_NAME);
    kernel->launcher.source = find_source(&input->files);
    if (!kernel->launcher.source)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "the kernel's file needs a name that ends in .cl; an application goes "
                            "after --");
    whittle_kernel_set_sides(kernel, NULL);
    return WHITTLE_OK;
}

static whittle_status start(whittle_diagnosis *diagnosis, whittle_error *error)
{
    whittle_kernel *kernel = (whittle_kernel *)diagnosis;
    whittle_arena *arena = diagnosis->arena;
    const whittle_oracle_settings *settings = &diagnosis->settings;

    WHITTLE_TRY(check_environment(&settings->debug_environment, error));
    WHITTLE_TRY(check_environment(&settings->release_environment, error));
    WHITTLE_TRY(whittle_launcher_find(arena, settings->helper_folder, &kernel->launcher, error));
    kernel->launcher.rules = settings->rules;
    diagnosis->original.commands = kernel->builds;
    diagnosis->hang.original = diagnosis->triage_limit > 0 ? diagnosis->triage_limit
                               : settings->timeout > 0     ? settings->timeout
                                                           : DEFAULT_CPU_LIMIT;
    kernel->oclgrind = whittle_oclgrind_find(arena);
    kernel->captured = settings->command.count || settings->runs_lines;
    if (!kernel->captured)
        return take_files(kernel, error);
    if (settings->launch || settings->launch_text)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "an application brings its own launches");
    return WHITTLE_OK;
}

const whittle_mode whittle_kernel_mode = {
    .name = "kernel",
    .size = sizeof(whittle_kernel),
    .start = start,
    .observe = whittle_kernel_observe,
    .run = whittle_kernel_run,
    .inspect = whittle_kernel_inspect,
    .planners = whittle_kernel_planners,
    .planner_count = WHITTLE_COUNT(whittle_kernel_planners),
    .rules = whittle_kernel_rules,
    .guard = whittle_kernel_guard,
    .screen = whittle_kernel_screen,
    .describe = whittle_kernel_describe,
    .conclude = whittle_kernel_conclude,
    .advise = whittle_kernel_advise,
    .diagnoses_result = true,
};
