/* A job ends when its first process does, when it is told to, or when a sample finds it past a
 * limit. Whatever is still alive then is killed, so nothing waits for a pipe to close. A resident
 * can also end its job by saying so, and then it stays.
 *
 * A job is charged for the time that it computes or sleeps, and not for the time that it waits
 * for a CPU. That keeps a short time limit fair on a loaded machine. */
#include "runner/process/job.h"

#include "base/clock.h"
#include "runner/process/descendants.h"
#include "runner/process/spawn.h"
#include "runner/process/usage.h"
#include "runner/sandbox/supervisor.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,
    OUTPUT_KEPT_ON_OVERFLOW = 64 << 10
};

/* A sample is taken when a limit on time can first have been reached, within these seconds. */
static const double SHORTEST_PERIOD = 0.01, LONGEST_PERIOD = 0.04;

/* A longer gap between samples means that the keeper was itself stopped, by a batch system or a
 * laptop's lid. */
static const double LONGEST_GAP = 1;

/* A job is charged at least this share of the time, so that one whose CPU time goes unseen still
 * ends. It is below what a very nice process gets on a busy machine. */
static const double LEAST_SHARE = 0.002;

static const double LONGEST_START = 120; /* of a resident */

typedef struct job {
    whittle_arena *arena;
    const whittle_job_request *request;
    whittle_tenant *tenant;
    const whittle_child *child;
    whittle_supervisor supervisor;
    uv_poll_t polls[2], calls, door;
    uv_timer_t timer;
    whittle_buffer output[2];
    bool over, paused, stays;
    double last_look, next_disk_look;
    double elapsed, slept, reaped_before;
    whittle_job_reply reply;
} job;

static void end(job *self, whittle_ending ending, int code)
{
    if (self->over)
        return;
    self->over = true;
    self->reply.outcome.ending = ending;
    self->reply.outcome.code = code;
}

/* Overrules an exit, so that the outcome does not depend on which was noticed first. */
static void use(job *self, whittle_resource resource, uint64_t amount)
{
    uint64_t *used = &self->reply.used.of[resource];
    *used = WHITTLE_MAX(*used, amount);
    if (amount >= self->request->room.of[resource]) {
        self->over = self->stays = false;
        end(self, WHITTLE_OUT_OF_ROOM, 0);
    }
}

static bool read_output(job *self, size_t stream)
{
    char bytes[READ_SIZE];
    ssize_t got = read(self->child->streams[stream], bytes, sizeof bytes);
    if (got <= 0)
        return false;
    whittle_buffer_add(&self->output[stream], bytes, (size_t)got);
    use(self, WHITTLE_RESOURCE_OUTPUT, self->output[0].size + self->output[1].size);
    return self->reply.outcome.ending != WHITTLE_OUT_OF_ROOM;
}

static void on_output(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    job *self = poll->data;
    read_output(self, (size_t)(poll - self->polls));
}

static void on_call(uv_poll_t *poll, int status, int events)
{
    (void)events;
    job *self = poll->data;
    if (!whittle_supervisor_serve(&self->supervisor, self->child->listener))
        uv_poll_stop(poll);
    else if (status < 0) /* A signal came while the kernel looked, and libuv has given up. */
        uv_poll_start(poll, UV_READABLE, on_call);
    if (self->reply.repeat)
        end(self, WHITTLE_INTERRUPTED, 0);
}

static void on_door(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    job *self = poll->data;
    char byte;
    if (read(self->child->door, &byte, 1) == 1 && !self->over) {
        end(self, WHITTLE_EXITED, 0);
        self->stays = true;
    }
}

/* Returns the time since the last look that counts. */
static double advance_clock(job *self)
{
    double now = whittle_now(), gap = self->paused ? 0 : fmin(now - self->last_look, LONGEST_GAP);
    self->last_look = now;
    self->elapsed += gap;
    return gap;
}

static void charge(job *self, double living_cpu)
{
    whittle_outcome *outcome = &self->reply.outcome;
    outcome->cpu_seconds = fmax(
        living_cpu + whittle_usage_reaped() - self->reaped_before - self->tenant->living_cpu, 0);
    double worked = fmax(outcome->cpu_seconds + self->slept, LEAST_SHARE * self->elapsed);
    outcome->seconds = fmax(outcome->seconds, fmin(worked, self->elapsed));
}

static void on_sample(uv_timer_t *timer);

static void schedule_sample(job *self, double cpu_left)
{
    double limit = self->request->command.time_limit;
    double left = limit > 0 ? fmin(cpu_left, limit - self->reply.outcome.seconds) : cpu_left;
    uint64_t period = (uint64_t)(1000 * fmin(fmax(left, SHORTEST_PERIOD), LONGEST_PERIOD));
    uv_timer_start(&self->timer, on_sample, period, period);
}

static void on_sample(uv_timer_t *timer)
{
    job *self = timer->data;
    double gap = advance_clock(self);
    if (self->paused || self->over)
        return;
    whittle_arena *scratch = whittle_arena_new(self->arena);
    whittle_usage usage = whittle_usage_sample(scratch, self->request, &self->child->plan);
    whittle_arena_free(scratch);
    self->slept += usage.runnable ? 0 : gap;
    charge(self, usage.cpu_seconds);

    double limit = self->request->command.time_limit;
    if (usage.cpu_left <= 0)
        end(self, WHITTLE_OUT_OF_CPU, 0);
    if (limit > 0 && self->reply.outcome.seconds >= limit)
        end(self, WHITTLE_OUT_OF_TIME, 0);
    use(self, WHITTLE_RESOURCE_MEMORY, usage.memory);
    use(self, WHITTLE_RESOURCE_PROCESSES, usage.processes);

    /* A large tree is measured less often, so that measuring stays a small part of the job. */
    double now = whittle_now();
    if (now >= self->next_disk_look) {
        use(self, WHITTLE_RESOURCE_DISK, whittle_usage_disk(self->request->slot));
        self->next_disk_look = now + fmin(fmax(0.04, 30 * (whittle_now() - now)), 2);
    }
    schedule_sample(self, usage.cpu_left);
}

static void reap(job *self)
{
    int status;
    for (pid_t process; (process = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
        if (process != self->child->process)
            continue;
        /* A resident that has died does not stay, whatever it said. */
        self->over &= !self->stays;
        self->stays = false;
        if (WIFEXITED(status))
            end(self, WHITTLE_EXITED, WEXITSTATUS(status));
        else
            end(self, WHITTLE_SIGNALLED, WTERMSIG(status));
    }
}

static void obey(job *self, const whittle_orders *orders)
{
    if (orders->stop)
        end(self, WHITTLE_INTERRUPTED, 0);
    if (orders->paused != self->paused && !self->over) {
        advance_clock(self);
        self->paused = orders->paused;
        whittle_descendants_pause(self->arena, self->paused);
    }
}

static void attend(job *self, uv_loop_t *loop, const whittle_orders *orders)
{
    for (size_t i = 0; i < WHITTLE_COUNT(self->polls); i++) {
        uv_poll_init(loop, &self->polls[i], self->child->streams[i]);
        self->polls[i].data = self;
        uv_poll_start(&self->polls[i], UV_READABLE, on_output);
    }
    if (self->child->listener >= 0) {
        uv_poll_init(loop, &self->calls, self->child->listener);
        self->calls.data = self;
        uv_poll_start(&self->calls, UV_READABLE, on_call);
    }
    if (self->child->door >= 0) {
        uv_poll_init(loop, &self->door, self->child->door);
        self->door.data = self;
        uv_poll_start(&self->door, UV_READABLE, on_door);
    }
    uv_update_time(loop);
    uv_timer_init(loop, &self->timer);
    self->timer.data = self;
    schedule_sample(self, whittle_usage_least_limit(&self->request->command));

    while (!self->over) {
        uv_run(loop, UV_RUN_ONCE);
        reap(self);
        obey(self, orders);
    }
    advance_clock(self);
    for (size_t i = 0; i < WHITTLE_COUNT(self->polls); i++)
        uv_close((uv_handle_t *)&self->polls[i], NULL);
    if (self->child->listener >= 0)
        uv_close((uv_handle_t *)&self->calls, NULL);
    if (self->child->door >= 0)
        uv_close((uv_handle_t *)&self->door, NULL);
    uv_close((uv_handle_t *)&self->timer, NULL);
    uv_run(loop, UV_RUN_NOWAIT);
}

static whittle_text finish_output(job *self, size_t stream)
{
    while (read_output(self, stream))
        continue;
    whittle_text text = whittle_buffer_view(&self->output[stream]);
    if (self->reply.outcome.ending == WHITTLE_OUT_OF_ROOM)
        text.size = WHITTLE_MIN(text.size, OUTPUT_KEPT_ON_OVERFLOW);
    return text;
}

static void evict(whittle_tenant *tenant)
{
    if (tenant->arena)
        whittle_descendants_end(tenant->arena, &(whittle_processes){ 0 });
    whittle_arena_free(tenant->arena);
    *tenant = (whittle_tenant){ .parent = tenant->parent };
}

static whittle_job_reply failure(whittle_arena *arena, const whittle_error *error)
{
    return (whittle_job_reply){ .failure = whittle_format(arena, "%s", error->message) };
}

/* Sees the tenant through one job, and evicts it unless it stays. */
static whittle_job_reply serve(whittle_arena *arena, uv_loop_t *loop, whittle_job_request request,
                               const whittle_orders *orders, whittle_tenant *tenant)
{
    job self = { .arena = arena,
                 .request = &request,
                 .tenant = tenant,
                 .child = &tenant->child,
                 .output = { { .arena = arena }, { .arena = arena } },
                 .last_look = whittle_now(),
                 .reaped_before = whittle_usage_reaped() };
    whittle_usage usage = { 0 };
    whittle_error error;

    self.supervisor =
        (whittle_supervisor){ .sandbox = &tenant->child.sandbox, .reply = &self.reply };
    if (request.command.cpu_limit > 0)
        request.command.cpu_limit += tenant->cpu_seconds;
    if (self.child->exec_error)
        end(&self, WHITTLE_NOT_STARTED, self.child->exec_error);
    else
        attend(&self, loop, orders);
    if (self.stays)
        usage = whittle_usage_sample(arena, &request, &self.child->plan);
    else
        whittle_descendants_end(arena, &(whittle_processes){ 0 });
    whittle_status status = whittle_supervisor_finish(&self.supervisor, &error);

    charge(&self, usage.cpu_seconds);
    tenant->living_cpu = usage.cpu_seconds;
    tenant->cpu_seconds = usage.most_cpu_seconds;
    /* A command that ran into the limit on one file has seen its write fail, and exited. */
    use(&self, WHITTLE_RESOURCE_DISK, whittle_usage_disk(request.slot));
    self.reply.outcome.out = finish_output(&self, 0);
    self.reply.outcome.err = finish_output(&self, 1);
    if (self.stays && self.paused)
        whittle_descendants_pause(arena, false);
    if (!self.stays || status != WHITTLE_OK) {
        const char *refused = self.reply.outcome.refused;
        self.reply.outcome.refused = refused ? whittle_format(arena, "%s", refused) : NULL;
        evict(tenant);
    }
    return status == WHITTLE_OK ? self.reply : failure(arena, &error);
}

static whittle_job_request without_limits(whittle_job_request request)
{
    request.command.time_limit = request.command.cpu_limit = 0;
    return request;
}

/* What has to be the same for a resident to stay. */
static whittle_text terms_of(whittle_arena *arena, const whittle_job_request *request)
{
    whittle_job_request terms = without_limits(*request);

    terms.room = (whittle_room){ 0 };
    return whittle_job_request_encode(arena, &terms);
}

/* The child points to its request, so it gets a copy that lasts as long. */
static whittle_status move_in(whittle_tenant *tenant, const whittle_job_request *request,
                              whittle_error *error)
{
    whittle_arena *arena = tenant->arena = whittle_arena_new(tenant->parent);
    whittle_job_request *copy = WHITTLE_NEW(arena, whittle_job_request);

    tenant->request = terms_of(arena, request);
    whittle_job_request_decode(arena, (whittle_reader){ .rest = tenant->request }, copy);
    copy->room = request->room;
    return whittle_child_spawn(arena, copy, &tenant->child, error);
}

whittle_job_reply whittle_job_run(whittle_arena *arena, uv_loop_t *loop,
                                  const whittle_job_request *request, const whittle_orders *orders,
                                  whittle_tenant *tenant)
{
    whittle_job_reply start = { 0 };
    whittle_error error;

    if (tenant->arena && (!whittle_text_equal(tenant->request, terms_of(arena, request)) ||
                          waitpid(tenant->child.process, NULL, WNOHANG) != 0))
        evict(tenant);
    if (!tenant->arena) {
        if (move_in(tenant, request, &error) != WHITTLE_OK) {
            evict(tenant);
            return failure(arena, &error);
        }
        if (tenant->child.door < 0)
            return serve(arena, loop, *request, orders, tenant);
        whittle_job_request starting = without_limits(*request);
        starting.command.time_limit = LONGEST_START;
        start = serve(arena, loop, starting, orders, tenant);
        if (!tenant->arena)
            return start;
    }
    whittle_byte_send(tenant->child.door, 0, -1);
    whittle_job_reply reply = serve(arena, loop, *request, orders, tenant);
    reply.strayed |= start.strayed;
    return reply;
}
