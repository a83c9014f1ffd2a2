/* A task moves from list to list, under one lock. */
#include "base/pool.h"

#include "base/clock.h"
#include "base/locale.h"
#include "base/task_list.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

static const double LONGEST_WAIT = 0.1;

struct whittle_pool {
    whittle_arena *collected;
    pthread_t *threads;
    unsigned thread_count, most_threads;
    size_t outstanding;

    pthread_mutex_t lock;
    pthread_cond_t work_added, work_done, work_cancelled;
    whittle_task *queued, *running, *done;
    bool ending;
};

/* False once `deadline` has passed. */
static bool wait_until(whittle_pool *pool, pthread_cond_t *event, double deadline)
{
    struct timespec time = { .tv_sec = (time_t)deadline };
    time.tv_nsec = (long)((deadline - (double)time.tv_sec) * 1e9);
    return pthread_cond_clockwait(event, &pool->lock, CLOCK_MONOTONIC, &time) == 0;
}

static whittle_status call(void *context)
{
    whittle_task *task = context;
    return task->run(task);
}

/* Called with the lock held, and returns with it held. */
static void carry_out(whittle_pool *pool, whittle_task *task)
{
    whittle_tasks_append(&pool->running, task);
    pthread_mutex_unlock(&pool->lock);

    task->status = whittle_arena_guard(task->arena, call, task, &task->error);
    whittle_task_on_cancel(task, NULL, NULL);
    if (task->status != WHITTLE_OK) {
        whittle_arena_free(task->arena);
        task->arena = NULL;
    }

    pthread_mutex_lock(&pool->lock);
    whittle_task **link = &pool->running;
    while (*link != task)
        link = &(*link)->next;
    whittle_tasks_append(&pool->done, whittle_tasks_take(link, NULL));
    pthread_cond_signal(&pool->work_done);
}

static void *work(void *context)
{
    whittle_pool *pool = context;
    uselocale(whittle_plain_locale());
    pthread_mutex_lock(&pool->lock);
    while (!pool->ending) {
        if (pool->queued)
            carry_out(pool, whittle_tasks_take(&pool->queued, NULL));
        else
            pthread_cond_wait(&pool->work_added, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Returns an errno. The host's signals are left to the host's threads. */
static int start_thread(whittle_pool *pool)
{
    sigset_t others, before;
    sigfillset(&others);
    static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };
    for (size_t i = 0; i < WHITTLE_COUNT(faults); i++)
        sigdelset(&others, faults[i]);
    pthread_sigmask(SIG_BLOCK, &others, &before);
    int result = pthread_create(&pool->threads[pool->thread_count], NULL, work, pool);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pool->thread_count += result == 0;
    return result;
}

static void end_pool(void *object)
{
    whittle_pool *pool = object;
    whittle_pool_cancel(pool, NULL);
    pthread_mutex_lock(&pool->lock);
    pool->ending = true;
    pthread_cond_broadcast(&pool->work_added);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    while (pool->done)
        whittle_arena_free(whittle_tasks_take(&pool->done, NULL)->arena);
    pthread_cond_destroy(&pool->work_added);
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_cancelled);
    pthread_mutex_destroy(&pool->lock);
}

whittle_status whittle_pool_new(whittle_arena *arena, unsigned threads, whittle_pool **out,
                                whittle_error *error)
{
    whittle_pool *pool = *out = WHITTLE_NEW(arena, whittle_pool);
    *pool = (whittle_pool){ .collected = whittle_arena_new(arena),
                            .threads = WHITTLE_ARRAY(arena, pthread_t, threads),
                            .most_threads = threads,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .work_added = PTHREAD_COND_INITIALIZER,
                            .work_done = PTHREAD_COND_INITIALIZER,
                            .work_cancelled = PTHREAD_COND_INITIALIZER };
    whittle_arena_defer(whittle_arena_new(arena), end_pool, pool);
    if (threads > 0 && (errno = start_thread(pool)) != 0)
        return whittle_fail_errno(error, "cannot start a thread");
    return WHITTLE_OK;
}

void whittle_pool_add(whittle_pool *pool, whittle_task *task)
{
    task->pool = pool;
    task->arena = whittle_arena_root();
    if (!task->arena)
        whittle_arena_exhausted(pool->collected);
    pthread_mutex_lock(&pool->lock);
    whittle_tasks_append(&pool->queued, task);
    pthread_cond_signal(&pool->work_added);
    pthread_mutex_unlock(&pool->lock);

    /* If no more threads can be had, those that there are do the work. */
    pool->outstanding++;
    if (pool->thread_count < WHITTLE_MIN(pool->outstanding, pool->most_threads))
        start_thread(pool);
}

void whittle_pool_cancel(whittle_pool *pool, const void *ticket)
{
    pthread_mutex_lock(&pool->lock);
    whittle_tasks_cancel(&pool->queued, ticket, &pool->done);
    for (whittle_task *task = pool->running; task; task = task->next) {
        if (ticket && task->ticket != ticket)
            continue;
        task->cancelled = true;
        if (task->interrupt)
            task->interrupt(task->interrupt_object);
    }
    pthread_cond_broadcast(&pool->work_cancelled);
    pthread_mutex_unlock(&pool->lock);
}

whittle_task *whittle_pool_collect(whittle_pool *pool, const void *ticket)
{
    double deadline = whittle_now() + LONGEST_WAIT;
    whittle_task *task;
    pthread_mutex_lock(&pool->lock);
    while (!(task = whittle_tasks_take(&pool->done, ticket))) {
        whittle_task *queued =
            pool->most_threads == 0 ? whittle_tasks_take(&pool->queued, ticket) : NULL;
        if (queued)
            carry_out(pool, queued);
        else if (!wait_until(pool, &pool->work_done, deadline))
            break;
    }
    pthread_mutex_unlock(&pool->lock);
    pool->outstanding -= task != NULL;
    if (task && task->arena)
        whittle_arena_adopt(pool->collected, task->arena);
    return task;
}

size_t whittle_pool_outstanding(const whittle_pool *pool)
{
    return pool->outstanding;
}

bool whittle_pool_has_finished(whittle_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    bool done = pool->done;
    pthread_mutex_unlock(&pool->lock);
    return done;
}

bool whittle_task_sleep(whittle_task *task, double seconds)
{
    whittle_pool *pool = task->pool;
    double deadline = whittle_now() + seconds;
    pthread_mutex_lock(&pool->lock);
    while (seconds > 0 && !task->cancelled && wait_until(pool, &pool->work_cancelled, deadline))
        continue;
    bool wanted = !task->cancelled;
    pthread_mutex_unlock(&pool->lock);
    return wanted;
}

void whittle_task_on_cancel(whittle_task *task, void (*interrupt)(void *), void *object)
{
    pthread_mutex_lock(&task->pool->lock);
    task->interrupt = interrupt;
    task->interrupt_object = object;
    if (interrupt && task->cancelled)
        interrupt(object);
    pthread_mutex_unlock(&task->pool->lock);
}
