/* The first look at the original. Both sides are built first, since a failure there needs no
 * launch. The launch is then the user's, or a guess; an application brings its own. */
#include "base/fs.h"
#include "modes/kernel/launch/data.h"
#include "modes/kernel/state.h"

#include <string.h>

/* The failure's own signature follows, if it has one. */
static const char *const headings[] = {
    [WHITTLE_FAILURE_BUILD_CRASH] = "the driver dies in the build: ",
    [WHITTLE_FAILURE_BUILD_ERROR] = "the build fails: ",
    [WHITTLE_FAILURE_BUILD_HANG] = "the build does not end",
    [WHITTLE_FAILURE_SIGNAL] = "the run crashes: ",
    [WHITTLE_FAILURE_HANG] = "the kernel does not end",
    [WHITTLE_FAILURE_OUTPUT] = "the buffers differ",
    [WHITTLE_FAILURE_NAN] = "a buffer holds NaN",
    [WHITTLE_FAILURE_FAULT] = "Oclgrind reports ",
};

/* A file is among those from memory, or lies beside the launch. */
static whittle_status load_values(whittle_kernel *kernel, whittle_kernel_arg *argument,
                                  whittle_error *error)
{
    const whittle_diagnosis *self = &kernel->diagnosis;
    whittle_arena *arena = self->arena;
    const whittle_file *given = whittle_fileset_find(&self->input->extras, argument->file);
    const char *folder = whittle_input_origin(arena, self->input);
    if (self->settings.launch)
        folder =
            whittle_path_folder(arena, whittle_path_absolute(arena, folder, self->settings.launch));
    if (given && !given->path)
        argument->data = given->text;
    else if (whittle_file_read(arena, whittle_path_absolute(arena, folder, argument->file),
                               &argument->data, error) != WHITTLE_OK)
        return WHITTLE_ERR_ARGUMENT;
    if (argument->data.size < whittle_kernel_arg_size(argument))
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "'%s' needs %zu bytes, but %s has %zu",
                            argument->name, whittle_kernel_arg_size(argument), argument->file,
                            argument->data.size);
    return WHITTLE_OK;
}

static whittle_status examine_given(whittle_kernel *kernel, whittle_error *error)
{
    const whittle_diagnosis *self = &kernel->diagnosis;
    const char *path = self->settings.launch ? self->settings.launch : "the launch";
    whittle_launch launch;
    WHITTLE_TRY(whittle_launch_read(self->arena, path, kernel->given_launch, &kernel->entries,
                                    &launch, error));
    const whittle_entry_point *entry = whittle_entry_point_find(&kernel->entries, launch.kernel);
    WHITTLE_TRY(whittle_entry_point_check(entry, error));

    bool dumps = false;
    WHITTLE_EACH (argument, &launch.arguments) {
        dumps |= argument->dump;
        if (argument->file)
            WHITTLE_TRY(load_values(kernel, argument, error));
    }
    for (size_t i = 0; i < launch.arguments.count && !dumps; i++)
        launch.arguments.items[i].dump = whittle_parameter_is_output(&entry->parameters.items[i]) &&
                                         !launch.arguments.items[i].null;
    whittle_status status = whittle_kernel_examine(kernel, &launch, error);

    /* From OpenCL 2.0 on such a launch is right, though a device need not take it. */
    const whittle_call *options = &kernel->builds[WHITTLE_FAILING].options;
    if (status == WHITTLE_ERR_ARGUMENT && !whittle_launch_is_uniform(&launch) &&
        (whittle_call_find(options, "-cl-std=CL2") || whittle_call_find(options, "-cl-std=CL3")))
        return WHITTLE_ERR_UNINTERESTING;
    return status;
}

static whittle_status look(whittle_kernel *kernel, whittle_triage *out, whittle_error *error)
{
    whittle_diagnosis *self = &kernel->diagnosis;
    WHITTLE_TRY(whittle_kernel_examine_build(kernel, error));
    if (!self->evidence.failure.kind) {
        const whittle_observation *built = &self->original.sides[WHITTLE_WORKING];
        WHITTLE_TRY(whittle_kernel_list_entries(kernel, &whittle_launcher_report_of(built)->entries,
                                                error));
        if (!kernel->entries.count && !kernel->given_launch.bytes) {
            *out = WHITTLE_TRIAGE_WORKS;
            whittle_fail(error, WHITTLE_ERR_UNINTERESTING,
                         "both sides build %s, and it has no kernel to run",
                         kernel->launcher.source);
            return WHITTLE_OK;
        }
        whittle_status status =
            (kernel->given_launch.bytes ? examine_given : whittle_kernel_guess)(kernel, error);
        *out = WHITTLE_TRIAGE_REJECTED;
        if (status != WHITTLE_OK)
            return status == WHITTLE_ERR_UNINTERESTING ? WHITTLE_OK : status;
    }
    *out = whittle_kernel_triage(kernel, error);
    return WHITTLE_OK;
}

whittle_status whittle_kernel_observe(whittle_diagnosis *diagnosis, whittle_triage *out,
                                      whittle_error *error)
{
    whittle_kernel *kernel = (whittle_kernel *)diagnosis;
    const whittle_failure *failure = &diagnosis->evidence.failure;

    /* The launcher has repeated its runs, and Oclgrind has looked for what makes them vary. */
    *out = WHITTLE_TRIAGE_WORKS;
    if (kernel->all_clear) {
        whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s", kernel->all_clear);
        return WHITTLE_OK;
    }

    WHITTLE_TRY((kernel->captured ? whittle_kernel_replay : look)(kernel, out, error));
    if (*out == WHITTLE_TRIAGE_FAILS) {
        const char *text = failure->signature.text;
        diagnosis->finding->signature =
            whittle_format(diagnosis->arena, "%s%s", headings[failure->kind], text ? text : "");
        diagnosis->finding->weak = failure->signature.weak;
    } else if (*out == WHITTLE_TRIAGE_WORKS) {
        whittle_buffer message = { .arena = diagnosis->arena };
        whittle_buffer_string(&message, error->message);
        WHITTLE_EACH (remark, &kernel->remarks)
            whittle_buffer_format(&message, "\n%s", *remark);
        kernel->all_clear = whittle_buffer_view(&message).bytes;
        whittle_fail(error, WHITTLE_ERR_UNINTERESTING, "%s", kernel->all_clear);
    }
    return WHITTLE_OK;
}
