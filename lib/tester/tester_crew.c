/* A task goes from spare to queued, running, done and spare again, under one lock. A thread starts
 * only when there is work for it. A serial oracle has no thread: collecting does the work. */
#include "tester/tester_crew.h"

#include "base/clock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

enum {
    /* A failed fork or a killed helper is tried again, after waits that add up to 3 s. */
    MACHINE_RETRIES = 6,
    FIRST_RETRY_MILLISECONDS = 50,
    COLLECT_MILLISECONDS = 100
};

struct whittle_crew {
    whittle_arena *arena;
    const whittle_tester_options *options;
    pthread_t *threads;
    unsigned thread_count;
    size_t outstanding;

    pthread_mutex_t lock;
    pthread_cond_t queued, done, withdrawn;
    whittle_task *tasks;
    uint64_t next_order;
    double last_span; /* seconds that the last task took, of those that ran to their end */
    bool ending;
};

static struct timespec after_milliseconds(long milliseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long long nanoseconds = time.tv_nsec + milliseconds * 1000000LL;
    return (struct timespec){ time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000 };
}

static whittle_task *first_task(whittle_crew *crew, unsigned state, const void *ticket)
{
    whittle_task *first = NULL;
    for (whittle_task *task = crew->tasks; task; task = task->next)
        if (task->state == state && (!ticket || task->ticket == ticket) &&
            (!first || task->order < first->order))
            first = task;
    return first;
}

/* Returns whether the task is still wanted after the wait. */
static bool wanted_after(whittle_crew *crew, whittle_task *task, long milliseconds)
{
    struct timespec deadline = after_milliseconds(milliseconds);
    pthread_mutex_lock(&crew->lock);
    while (milliseconds > 0 && !task->withdrawn &&
           pthread_cond_clockwait(&crew->withdrawn, &crew->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool wanted = !task->withdrawn;
    pthread_mutex_unlock(&crew->lock);
    return wanted;
}

typedef struct call {
    whittle_oracle *oracle;
    whittle_task *task;
    bool audit;
} call;

static whittle_status call_oracle(void *context)
{
    const call *one = context;
    return (one->audit ? one->oracle->audit : one->oracle->judge)(one->oracle, &one->task->trial,
                                                                  &one->task->error);
}

static whittle_status attempt(whittle_crew *crew, whittle_task *task, bool audit)
{
    const whittle_question *question = &task->question;
    whittle_arena_free(task->trial.arena);
    task->trial = (whittle_trial){
        .arena = whittle_arena_root(),
        .slot = task->slot,
        .files = question->files,
        .time_limit = audit ? question->audit_limit : question->time_limit,
        .watch = question->watch,
        .answer = audit ? WHITTLE_ANSWER_YES : WHITTLE_ANSWER_UNKNOWN,
        .outcome = { .out = { "", 0 }, .err = { "", 0 } },
    };
    if (!task->trial.arena)
        return whittle_fail(&task->error, WHITTLE_ERR_MEMORY, "out of memory");

    double before = task->slot ? whittle_slot_seconds(task->slot) : 0;
    whittle_status status =
        whittle_arena_guard(task->trial.arena, call_oracle,
                            &(call){ crew->options->oracle, task, audit }, &task->error);
    if (task->slot && !audit && task->trial.answer == WHITTLE_ANSWER_YES)
        task->seconds = whittle_slot_seconds(task->slot) - before;
    return status;
}

static whittle_answer run(whittle_crew *crew, whittle_task *task, bool audit)
{
    if (!wanted_after(crew, task, 0))
        return WHITTLE_ANSWER_UNKNOWN;
    task->runs++;
    task->status = attempt(crew, task, audit);
    for (int retry = 0; task->status == WHITTLE_ERR_SYSTEM && retry < MACHINE_RETRIES; retry++) {
        if (!wanted_after(crew, task, (long)FIRST_RETRY_MILLISECONDS << retry))
            break;
        task->status = attempt(crew, task, audit);
    }
    if (task->status == WHITTLE_OK)
        return task->trial.answer;
    /* An oracle may take our own interruption for a failure. */
    if (!wanted_after(crew, task, 0))
        task->status = WHITTLE_OK;
    return WHITTLE_ANSWER_UNKNOWN;
}

static whittle_answer decide(whittle_crew *crew, whittle_task *task)
{
    const whittle_question *question = &task->question;
    for (unsigned yeses = 0, noes = 0; yeses < question->yeses;) {
        if (task->runs >= question->most_runs)
            return WHITTLE_ANSWER_UNKNOWN;
        whittle_answer answer = run(crew, task, false);
        if (answer == WHITTLE_ANSWER_YES)
            yeses++, noes = 0;
        else if (answer != WHITTLE_ANSWER_NO || ++noes >= question->patience)
            return answer;
    }
    if (question->audit_limit == 0)
        return WHITTLE_ANSWER_YES;

    /* An audit that cannot tell has found nothing against the candidate. */
    whittle_answer answer = run(crew, task, true);
    const whittle_runner *runner = crew->options->runner;
    bool finished = task->status == WHITTLE_OK && wanted_after(crew, task, 0) &&
                    !(runner && whittle_runner_cancelled(runner));
    return answer == WHITTLE_ANSWER_UNKNOWN && finished ? WHITTLE_ANSWER_YES : answer;
}

static void finish(whittle_crew *crew, whittle_task *task)
{
    task->state = WHITTLE_TASK_DONE;
    task->order = crew->next_order++;
    pthread_cond_signal(&crew->done);
}

static void set_slot(whittle_crew *crew, whittle_task *task, whittle_slot *slot)
{
    pthread_mutex_lock(&crew->lock);
    task->slot = slot;
    pthread_mutex_unlock(&crew->lock);
}

/* Called with the lock held, and returns with it held. */
static void carry_out(whittle_crew *crew, whittle_task *task)
{
    task->state = WHITTLE_TASK_RUNNING;
    task->started = whittle_now();
    pthread_mutex_unlock(&crew->lock);

    const whittle_tester_options *options = crew->options;
    whittle_slot *slot = options->oracle->in_process ? NULL : whittle_slot_take(options->runner);
    set_slot(crew, task, slot);
    task->answer = decide(crew, task);
    set_slot(crew, task, NULL);
    if (slot)
        whittle_slot_give(slot);
    if (!task->question.watch) {
        whittle_arena_free(task->trial.arena);
        task->trial = (whittle_trial){ 0 };
    }

    pthread_mutex_lock(&crew->lock);
    if (!task->withdrawn)
        crew->last_span = whittle_now() - task->started;
    finish(crew, task);
}

static void *work(void *context)
{
    whittle_crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    while (!crew->ending) {
        whittle_task *task = first_task(crew, WHITTLE_TASK_QUEUED, NULL);
        if (task)
            carry_out(crew, task);
        else
            pthread_cond_wait(&crew->queued, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* Returns an errno. The host's signals are left to the host's threads. */
static int start_thread(whittle_crew *crew)
{
    sigset_t others, before;
    sigfillset(&others);
    static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };
    for (size_t i = 0; i < WHITTLE_COUNT(faults); i++)
        sigdelset(&others, faults[i]);
    pthread_sigmask(SIG_BLOCK, &others, &before);
    int result = pthread_create(&crew->threads[crew->thread_count], NULL, work, crew);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    crew->thread_count += result == 0;
    return result;
}

static void end_crew(void *object)
{
    whittle_crew *crew = object;
    whittle_crew_withdraw(crew, NULL);
    pthread_mutex_lock(&crew->lock);
    crew->ending = true;
    pthread_cond_broadcast(&crew->queued);
    pthread_mutex_unlock(&crew->lock);
    for (unsigned i = 0; i < crew->thread_count; i++)
        pthread_join(crew->threads[i], NULL);
    for (whittle_task *task = crew->tasks; task; task = task->next)
        whittle_arena_free(task->trial.arena);
    pthread_cond_destroy(&crew->queued);
    pthread_cond_destroy(&crew->done);
    pthread_cond_destroy(&crew->withdrawn);
    pthread_mutex_destroy(&crew->lock);
}

whittle_status whittle_crew_new(whittle_arena *arena, const whittle_tester_options *options,
                                whittle_crew **out, whittle_error *error)
{
    arena = whittle_arena_new(arena);
    whittle_crew *crew = *out = WHITTLE_NEW(arena, whittle_crew);
    *crew = (whittle_crew){ .arena = arena,
                            .options = options,
                            .threads = WHITTLE_ARRAY(arena, pthread_t, options->jobs),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .queued = PTHREAD_COND_INITIALIZER,
                            .done = PTHREAD_COND_INITIALIZER,
                            .withdrawn = PTHREAD_COND_INITIALIZER };
    whittle_arena_defer(arena, end_crew, crew);
    if (!options->oracle->serial && (errno = start_thread(crew)) != 0)
        return whittle_fail_errno(error, "cannot start a thread");
    return WHITTLE_OK;
}

void whittle_crew_add(whittle_crew *crew, const whittle_question *question, void *ticket)
{
    pthread_mutex_lock(&crew->lock);
    whittle_task *task = first_task(crew, WHITTLE_TASK_SPARE, NULL);
    pthread_mutex_unlock(&crew->lock);
    bool fresh = !task;
    if (fresh)
        task = WHITTLE_NEW(crew->arena, whittle_task);
    whittle_arena_free(task->trial.arena);

    pthread_mutex_lock(&crew->lock);
    *task = (whittle_task){ .question = *question,
                            .ticket = ticket,
                            .answer = WHITTLE_ANSWER_UNKNOWN,
                            .state = WHITTLE_TASK_QUEUED,
                            .order = crew->next_order++,
                            .next = fresh ? crew->tasks : task->next };
    if (fresh)
        crew->tasks = task;
    pthread_cond_signal(&crew->queued);
    pthread_mutex_unlock(&crew->lock);

    /* If no more threads can be had, those that there are do the work. */
    crew->outstanding++;
    if (!crew->options->oracle->serial &&
        crew->thread_count < WHITTLE_MIN(crew->outstanding, crew->options->jobs))
        start_thread(crew);
}

void whittle_crew_withdraw(whittle_crew *crew, const void *ticket)
{
    pthread_mutex_lock(&crew->lock);
    for (whittle_task *task = crew->tasks; task; task = task->next) {
        if (ticket && task->ticket != ticket)
            continue;
        task->withdrawn = true;
        if (task->state == WHITTLE_TASK_QUEUED)
            finish(crew, task);
        if (task->slot)
            whittle_slot_interrupt(task->slot);
    }
    pthread_cond_broadcast(&crew->withdrawn);
    pthread_mutex_unlock(&crew->lock);
}

whittle_task *whittle_crew_collect(whittle_crew *crew, const void *ticket)
{
    struct timespec deadline = after_milliseconds(COLLECT_MILLISECONDS);
    whittle_task *task;
    pthread_mutex_lock(&crew->lock);
    while (!(task = first_task(crew, WHITTLE_TASK_DONE, ticket))) {
        whittle_task *queued =
            crew->options->oracle->serial ? first_task(crew, WHITTLE_TASK_QUEUED, ticket) : NULL;
        if (queued)
            carry_out(crew, queued);
        else if (pthread_cond_clockwait(&crew->done, &crew->lock, CLOCK_MONOTONIC, &deadline) != 0)
            break;
    }
    if (task) {
        task->state = WHITTLE_TASK_SPARE;
        crew->outstanding--;
    }
    pthread_mutex_unlock(&crew->lock);
    return task;
}

bool whittle_crew_linger(whittle_crew *crew, double share)
{
    pthread_mutex_lock(&crew->lock);
    double now = whittle_now(), margin = share * crew->last_span, wait = 0;
    for (const whittle_task *task = crew->tasks; task; task = task->next) {
        double left = task->started + crew->last_span - now;
        if (task->state == WHITTLE_TASK_RUNNING && left < margin)
            wait = WHITTLE_MAX(wait, left + margin);
    }
    struct timespec deadline =
        after_milliseconds((long)WHITTLE_MIN(1000 * wait, COLLECT_MILLISECONDS));
    bool done;
    while (!(done = first_task(crew, WHITTLE_TASK_DONE, NULL)) && wait > 0 &&
           pthread_cond_clockwait(&crew->done, &crew->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&crew->lock);
    return done || 1000 * wait > COLLECT_MILLISECONDS;
}

size_t whittle_crew_outstanding(const whittle_crew *crew)
{
    return crew->outstanding;
}
