/* Chooses the launches to record, within bounds on time and disk, and waits for each launch to end,
 * so that a crash or a hang is known to be that of the last one.
 *
 * Of each kernel these are recorded: the first few launches that differ in their sizes or values,
 * and then, since a bug may need later data, the 16th, the 256th and so on. */
#include "modes/kernel/capture/layer/layer.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DISTINCT = 4, /* launches of one kernel; a large one counts for half of them */
    SAMPLE_FACTOR = 16,
    MOST_EVENTS = 200,

    /* Bytes of memory in one launch. */
    LARGE = 1 << 23,
    MOST_BYTES = 1 << 26,

    LATEST_SECONDS = 2, /* spent on keeping the latest launch */
    LONGEST_NAME = 1024,
    GATE_POLLS = 1000 /* of a millisecond */
};

typedef struct history {
    uint64_t launches, next_sample;
    size_t distinct;
    uint64_t shapes[DISTINCT];
} history;

typedef struct launching {
    whittle_enqueue call;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    bool gated; /* it waits for an event that the application has yet to set */
    bool recordable;
    char event[64];
} launching;

static size_t events;
static double latest_seconds;
static atomic_long open_user_events;
static atomic_bool known_gated;

static cl_event CL_API_CALL make_user_event(cl_context context, cl_int *result)
{
    cl_event event = whittle_next->clCreateUserEvent(context, result);
    open_user_events += event != NULL;
    return event;
}

static cl_int CL_API_CALL set_user_event(cl_event event, cl_int status)
{
    cl_int result = whittle_next->clSetUserEventStatus(event, status);
    open_user_events -= result == CL_SUCCESS;
    known_gated = false;
    return result;
}

/* To wait for such a launch, or for its memory, would be to wait for ever. */
static bool is_gated(const whittle_enqueue *call)
{
    cl_event marker;
    cl_int status = CL_QUEUED;
    if (open_user_events <= 0)
        return false;
    if (whittle_next->clEnqueueMarkerWithWaitList(call->queue, call->waits, call->wait_list,
                                                  &marker))
        return true;
    whittle_next->clFlush(call->queue);
    for (int polls = known_gated ? 1 : GATE_POLLS; polls > 0 && status > CL_COMPLETE; polls--) {
        whittle_next->clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                     &status, NULL);
        usleep(status > CL_COMPLETE && polls > 1 ? 1000 : 0);
    }
    whittle_next->clReleaseEvent(marker);
    known_gated = status > CL_COMPLETE;
    return status > CL_COMPLETE;
}

static void write_sizes(const launching *self, whittle_buffer *out)
{
    whittle_message_put_number(out, self->dimensions);
    for (cl_uint i = 0; i < 3; i++)
        whittle_message_put_number(out, i < self->dimensions ? self->global[i] : 1);
    for (cl_uint i = 0; i < 3; i++)
        whittle_message_put_number(out, !self->local           ? 0
                                        : i < self->dimensions ? self->local[i]
                                                               : 1);
    for (cl_uint i = 0; i < 3; i++)
        whittle_message_put_number(out, self->offset && i < self->dimensions ? self->offset[i] : 0);
}

static bool is_chosen(whittle_arena *arena, uint64_t kernel, uint64_t shape, size_t bytes)
{
    whittle_object *object = whittle_object_find(kernel, WHITTLE_OBJECT_HISTORY);
    if (!object)
        object = whittle_object_add(arena, kernel, WHITTLE_OBJECT_HISTORY, sizeof(history));
    history *past = object->data;
    bool fresh = past->distinct < DISTINCT;
    for (size_t i = 0; i < past->distinct; i++)
        fresh &= past->shapes[i] != shape;
    for (size_t i = bytes > LARGE ? DISTINCT / 2 : 1; fresh && i && past->distinct < DISTINCT; i--)
        past->shapes[past->distinct++] = shape;

    bool due = ++past->launches > past->next_sample;
    if (due)
        past->next_sample = past->launches * SAMPLE_FACTOR - 1;
    return fresh || (due && bytes <= LARGE);
}

static uint64_t identify(whittle_arena *arena, const char *kernel, cl_device_id device,
                         const whittle_program_record *program)
{
    whittle_buffer identity = { .arena = arena };
    whittle_buffer_format(&identity, "%s %p", kernel, (void *)device);
    whittle_message_put_strings(&identity, &program->units);
    whittle_message_put_strings(&identity, &program->options);
    return whittle_layer_hash(whittle_buffer_view(&identity));
}

static void refuse(whittle_arena *arena, const char *kernel, const char *reason)
{
    whittle_layer_note(arena,
                       whittle_format(arena, "'%s' was not recorded: it %s.", kernel, reason));
}

static void save(whittle_arena *arena, launching *self, const char *kernel, cl_device_id device,
                 const whittle_program_record *program, uint64_t before)
{
    whittle_buffer shape = { .arena = arena }, rest = { .arena = arena };
    size_t bytes;
    write_sizes(self, &shape);
    const char *obstacle = whittle_arguments_survey(&self->call, &shape, &bytes);
    if (obstacle || self->gated) {
        refuse(arena, kernel, obstacle ? obstacle : "waited for an event that was not set yet");
        return;
    }
    self->recordable = true;

    uint64_t identity = identify(arena, kernel, device, program);
    bool chosen =
        is_chosen(arena, identity, whittle_layer_hash(whittle_buffer_view(&shape)), bytes);
    size_t most = whittle_layer_room() > 3 * (size_t)MOST_BYTES ? MOST_BYTES : LARGE;
    if (chosen && (events == MOST_EVENTS || whittle_layer_room() < 2 * most)) {
        whittle_layer_note(arena, "The record was full, and later launches are not in it.");
        chosen = false;
    }
    const char *latest = whittle_format(arena, "latest-%d", getpid());
    const char *wanted = getenv(WHITTLE_CAPTURE_WANTED);
    if (!chosen &&
        (wanted ? strtoull(wanted, NULL, 10) != before + 1 : latest_seconds > LATEST_SECONDS)) {
        whittle_tally->missed = before + 1;
        return;
    }

    double started = whittle_now();
    whittle_message_put_text(&rest, whittle_text_of(kernel));
    whittle_message_put_number(&rest, bytes > most);
    write_sizes(self, &rest);
    if (!whittle_arguments_write(&self->call, most, &rest)) {
        refuse(arena, kernel, "takes memory that the driver does not let us read");
        return;
    }
    uint64_t whole = whittle_layer_hash(whittle_buffer_view(&rest)) ^ identity;
    if (!whittle_object_find(whole, WHITTLE_OBJECT_LAUNCH)) {
        const char *name = chosen ? whittle_event_name(arena) : latest;
        whittle_layer_save(
            arena, name,
            whittle_event_write(arena, device, program, before, whittle_buffer_view(&rest)),
            !chosen);
        if (chosen) {
            memcpy(self->event, name, WHITTLE_MIN(strlen(name), sizeof self->event - 1));
            whittle_object_add(arena, whole, WHITTLE_OBJECT_LAUNCH, 0);
            events++;
        }
    }
    latest_seconds += chosen ? 0 : whittle_now() - started;
}

static void before_launch(whittle_arena *arena, void *context)
{
    launching *self = context;
    char kernel[LONGEST_NAME + 1] = "";
    cl_program handle = NULL;
    cl_device_id device = NULL;
    if (whittle_next->clGetKernelInfo(self->call.kernel, CL_KERNEL_FUNCTION_NAME, LONGEST_NAME,
                                      kernel, NULL) ||
        whittle_next->clGetKernelInfo(self->call.kernel, CL_KERNEL_PROGRAM, sizeof(cl_program),
                                      &handle, NULL) ||
        whittle_next->clGetCommandQueueInfo(self->call.queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                            &device, NULL))
        return;

    uint64_t before = whittle_tally->launches++;
    const whittle_object *object = whittle_object_find((uintptr_t)handle, WHITTLE_OBJECT_PROGRAM);
    const whittle_program_record *program = object ? object->data : NULL;
    if (program && !program->origin) {
        save(arena, self, kernel, device, program, before);
        return;
    }
    const char *origin = program ? program->origin : "no source that was seen";
    whittle_tally->from_binaries += strcmp(origin, "a binary") == 0;
    refuse(arena, kernel, whittle_format(arena, "was built from %s", origin));
}

static void take_back(whittle_arena *arena, void *context)
{
    whittle_layer_remove(arena, ((const launching *)context)->event);
    events--;
}

static bool is_empty(const launching *self)
{
    bool empty = !self->global || self->dimensions < 1 || self->dimensions > 3;
    for (cl_uint i = 0; !empty && i < self->dimensions; i++)
        empty = !self->global[i] || (self->local && !self->local[i]);
    return empty;
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    launching self = { .call = { queue, kernel, waits, wait_list },
                       .dimensions = dimensions,
                       .offset = offset,
                       .global = global,
                       .local = local };
    whittle_watchdog_begin();
    if (!is_empty(&self)) {
        self.gated = is_gated(&self.call);
        whittle_layer_work(before_launch, &self);
    }
    cl_int result = whittle_next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                         local, waits, wait_list, event);

    /* A kernel on shared virtual memory may be waiting for the host. */
    if (result == CL_SUCCESS && self.recordable)
        whittle_next->clFinish(queue);
    whittle_watchdog_end();
    whittle_tally->missed = 0;

    /* From here down, the errors are the application's: a tuner tries sizes that are refused. */
    if (result <= CL_INVALID_VALUE && *self.event)
        whittle_layer_work(take_back, &self);
    return result;
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits,
                                      const cl_event *wait_list, cl_event *event)
{
    const size_t one = 1;
    return launch(queue, kernel, 1, NULL, &one, &one, waits, wait_list, event);
}

void whittle_launches_hook(cl_icd_dispatch *table)
{
    table->clCreateUserEvent = make_user_event;
    table->clSetUserEventStatus = set_user_event;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueTask = launch_task;
}
