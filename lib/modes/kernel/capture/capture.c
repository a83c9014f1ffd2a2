#include "modes/kernel/capture/capture.h"

#include "base/fs.h"
#include "base/helper.h"
#include "base/shell.h"
#include "diagnose/mode.h"
#include "modes/kernel/capture/record.h"
#include "modes/kernel/device/run.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT = 60, /* seconds, for one build or launch */
    MOST_SECONDS = 600    /* for an application that never ends */
};

/* They keep the binaries of an earlier run, which have no source. */
static const char caches_off[] = "PYOPENCL_NO_CACHE=1 OPENCV_OPENCL_CACHE_ENABLE=0 "
                                 "VIENNACL_CACHE_PATH CLFFT_CACHE_PATH";

bool whittle_capture_succeeded(const whittle_capture *capture)
{
    return whittle_outcome_succeeded(&capture->outcome) && !capture->hung;
}

static whittle_status read_folder(whittle_arena *arena, whittle_capture *out, whittle_error *error)
{
    whittle_strings names, latest = { 0 };
    WHITTLE_TRY(whittle_folder_list(arena, out->folder, &names, error));
    WHITTLE_EACH (name, &names) {
        const char *path = whittle_path_join(arena, out->folder, *name);
        bool is_note = whittle_starts_with(*name, "note-");
        whittle_capture_tally tally;
        whittle_text text;
        if (whittle_starts_with(*name, "event-"))
            WHITTLE_PUSH(arena, &out->events, path);
        if (whittle_starts_with(*name, "latest-"))
            WHITTLE_PUSH(arena, &latest, path);
        if (!is_note && !whittle_starts_with(*name, "tally-"))
            continue;
        WHITTLE_TRY(whittle_file_read(arena, path, &text, error));
        if (is_note) {
            WHITTLE_PUSH(arena, &out->notes, text.bytes);
        } else if (text.size == sizeof tally) {
            memcpy(&tally, text.bytes, sizeof tally);
            out->loaded = true;
            out->launches += tally.launches;
            out->from_binaries += tally.from_binaries;
            out->missed = tally.missed ? tally.missed : out->missed;
            out->hung |= tally.hung != 0;
        }
    }
    whittle_strings_sort(&out->notes);
    for (size_t i = 0; i < latest.count && !whittle_capture_succeeded(out); i++)
        WHITTLE_PUSH(arena, &out->events, latest.items[i]);
    return WHITTLE_OK;
}

/* The list of layers has no way to quote its separator. */
static whittle_status name_layer(const whittle_subject *subject, const char **path,
                                 whittle_error *error)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    const char *link = whittle_path_join(subject->arena, whittle_runner_folder(diagnosis->runner),
                                         "whittle-capture.so");
    WHITTLE_TRY(whittle_helper_find(subject->arena, diagnosis->settings.helper_folder,
                                    whittle_path_base(link), path, error));
    if (strchr(*path, ':') && (symlink(*path, link) == 0 || whittle_path_is_file(link)))
        *path = link;

    const char *theirs = getenv("OPENCL_LAYERS");
    if (theirs && *theirs)
        *path = whittle_format(subject->arena, "%s:%s", *path, theirs);
    return WHITTLE_OK;
}

/* The record is made in the slot, where it counts towards the job's limits, and is moved out. */
static whittle_status record(whittle_subject *subject, const whittle_command *given,
                             bool no_binaries, size_t wanted, whittle_capture *out,
                             whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    const whittle_oracle_settings *settings = &subject->diagnosis->settings;
    const char *kept = whittle_runner_folder(subject->diagnosis->runner), *layers;
    const char *outbox = whittle_slot_outbox(subject->slot);
    whittle_command command = *given;

    WHITTLE_TRY(name_layer(subject, &layers, error));
    *out = (whittle_capture){ .timeout =
                                  settings->timeout > 0 ? ceil(settings->timeout) : DEFAULT_TIMEOUT,
                              .environment = whittle_driver_environment(arena, kept) };
    WHITTLE_APPEND(arena, &out->environment, &given->environment);
    command.environment = whittle_shell_split(arena, caches_off);

    /* Without overlays the real one cannot be written, and pyopencl then waits for a lock there. */
    if (!subject->diagnosis->input->overlaid)
        WHITTLE_PUSH(arena, &command.environment,
                     whittle_format(arena, "XDG_CACHE_HOME=%s/.whittle-caches", outbox));
    WHITTLE_APPEND(arena, &command.environment, &out->environment);
    const char *ours[] = {
        whittle_format(arena, "OPENCL_LAYERS=%s", layers),
        whittle_format(arena, WHITTLE_CAPTURE_FOLDER "=%s/.whittle-record", outbox),
        whittle_format(arena, WHITTLE_CAPTURE_TIMEOUT "=%.0f", out->timeout),
        no_binaries ? WHITTLE_CAPTURE_NO_BINARIES "=1" : WHITTLE_CAPTURE_NO_BINARIES,
        wanted ? whittle_format(arena, WHITTLE_CAPTURE_WANTED "=%zu", wanted)
               : WHITTLE_CAPTURE_WANTED,
    };
    for (size_t i = 0; i < WHITTLE_COUNT(ours); i++)
        WHITTLE_PUSH(arena, &command.environment, ours[i]);

    /* Half of a budget is left for what follows. */
    double left = whittle_subject_time_left(subject, 0);
    command.time_limit = WHITTLE_MAX(MOST_SECONDS, 2 * out->timeout);
    if (left > 0)
        command.time_limit = WHITTLE_MIN(command.time_limit, left / 2);
    WHITTLE_TRY(whittle_subject_execute(subject, &command, &out->outcome, error));

    char *folder = whittle_format(arena, "%s/capture-XXXXXX", kept);
    const char *made = strchr(ours[1], '=') + 1;
    if (!mkdtemp(folder) || (whittle_path_is_folder(made) && rename(made, folder) != 0))
        return whittle_fail_errno(error, "cannot keep the record in %s", kept);
    out->folder = folder;
    return read_folder(arena, out, error);
}

static whittle_status record_enough(whittle_subject *subject, const whittle_command *command,
                                    whittle_capture *out, whittle_error *error)
{
    whittle_capture again = { 0 };
    WHITTLE_TRY(record(subject, command, false, 0, out, error));
    if (out->from_binaries)
        WHITTLE_TRY(record(subject, command, true, 0, &again, error));
    bool no_binaries = again.events.count > out->events.count;
    if (no_binaries)
        *out = again;

    /* One that we stopped was merely in some launch then. */
    if (!out->missed || out->outcome.ending == WHITTLE_OUT_OF_TIME ||
        whittle_capture_succeeded(out))
        return WHITTLE_OK;
    WHITTLE_TRY(record(subject, command, no_binaries, out->missed, &again, error));
    if (!again.missed && !whittle_capture_succeeded(&again))
        *out = again;
    else
        WHITTLE_PUSH(subject->arena, &out->notes,
                     whittle_format(subject->arena,
                                    "Launch %zu, in which the application died, was not recorded.",
                                    out->missed));
    return WHITTLE_OK;
}

whittle_status whittle_capture_run(whittle_subject *subject, const whittle_command *command,
                                   whittle_capture *out, whittle_error *error)
{
    whittle_arena *holding = whittle_arena_new(subject->arena);
    whittle_subject held = *subject;

    held.slot = whittle_slot_hold(holding, subject->diagnosis->runner);
    whittle_status status = record_enough(&held, command, out, error);
    whittle_arena_free(holding);
    return status;
}
