#include "base/pool.h"
#include "support/support.h"

#include <semaphore.h>

typedef struct job {
    whittle_task task;
    sem_t *arrived, *proceed;
    int *result;
    bool released;
} job;

static whittle_pool *new_pool(whittle_arena *arena, unsigned threads)
{
    whittle_pool *pool;
    whittle_error error;
    assert_int_equal(whittle_pool_new(arena, threads, &pool, &error), WHITTLE_OK);
    return pool;
}

static job *collect(whittle_pool *pool, const void *ticket)
{
    whittle_task *task;
    while (!(task = whittle_pool_collect(pool, ticket)))
        continue;
    return (job *)task;
}

static void post(void *semaphore)
{
    sem_post(semaphore);
}

static void set(void *flag)
{
    *(bool *)flag = true;
}

static whittle_status compute(whittle_task *task)
{
    job *self = (job *)task;
    whittle_arena_defer(task->arena, set, &self->released);
    self->result = WHITTLE_NEW(task->arena, int);
    *self->result = 42;
    if (self->arrived) {
        whittle_task_on_cancel(task, post, self->proceed);
        sem_post(self->arrived);
        sem_wait(self->proceed);
    }
    return WHITTLE_OK;
}

static whittle_status exhaust(whittle_task *task)
{
    compute(task);
    whittle_arena_alloc(task->arena, SIZE_MAX / 2, 4);
    return WHITTLE_OK;
}

static void tasks_run_side_by_side_and_a_cancelled_one_never_starts(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    whittle_pool *pool = new_pool(arena, 2);
    sem_t arrived, proceed[3];
    job jobs[3];
    sem_init(&arrived, 0, 0);
    for (size_t i = 0; i < WHITTLE_COUNT(jobs); i++) {
        sem_init(&proceed[i], 0, 0);
        jobs[i] = (job){ .task = { .run = compute, .ticket = &jobs[i] },
                         .arrived = &arrived,
                         .proceed = &proceed[i] };
        whittle_pool_add(pool, &jobs[i].task);
    }
    sem_wait(&arrived);
    sem_wait(&arrived);
    assert_null(whittle_pool_collect(pool, NULL));

    whittle_pool_cancel(pool, &jobs[2]);
    assert_ptr_equal(collect(pool, NULL), &jobs[2]);
    assert_int_equal(jobs[2].task.status, WHITTLE_ERR_CANCELLED);
    assert_null(jobs[2].result);

    sem_post(&proceed[1]);
    assert_ptr_equal(collect(pool, NULL), &jobs[1]);
    assert_int_equal(*jobs[1].result, 42);
    assert_int_equal(whittle_pool_outstanding(pool), 1);

    /* The first is still waiting, and only its interrupt lets the pool end. */
    whittle_arena_free(arena);
    assert_true(jobs[0].task.cancelled && jobs[0].released && jobs[1].released);
}

static void without_threads_collecting_does_the_work(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    whittle_pool *pool = new_pool(arena, 0);
    job first = { .task.run = compute }, second = { .task = { .run = compute, .ticket = pool } };
    whittle_pool_add(pool, &first.task);
    whittle_pool_add(pool, &second.task);
    assert_ptr_equal(whittle_pool_collect(pool, pool), &second);
    assert_null(first.result);
    assert_ptr_equal(whittle_pool_collect(pool, NULL), &first);
    assert_false(first.released);
    whittle_arena_free(arena);
    assert_true(first.released);
}

static void a_task_that_runs_out_of_memory_lets_go_of_what_it_holds(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_arena_new(whittle_test_arena());
    whittle_pool *pool = new_pool(arena, 1);
    job greedy = { .task.run = exhaust };
    whittle_pool_add(pool, &greedy.task);
    assert_int_equal(collect(pool, NULL)->task.status, WHITTLE_ERR_MEMORY);
    assert_true(greedy.released);
    whittle_arena_free(arena);
}

int main(void)
{
    WHITTLE_ADD_TEST(tasks_run_side_by_side_and_a_cancelled_one_never_starts);
    WHITTLE_ADD_TEST(without_threads_collecting_does_the_work);
    WHITTLE_ADD_TEST(a_task_that_runs_out_of_memory_lets_go_of_what_it_holds);
    return whittle_test_run(NULL, NULL);
}
