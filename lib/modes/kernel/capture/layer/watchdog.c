/* Ends an application whose driver hangs. */
#include "modes/kernel/capture/layer/layer.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum {
    IDLE_FACTOR = 2,
    IDLE_MARGIN = 15,
    HUNG_STATUS = 124
};

static double timeout;
static atomic_uint calls_under_way;
static atomic_ulong calls_ended;

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Only the time slept here counts, so a pause is no hang. Nor is a busy machine: as in a replay, a
 * call that hardly uses the processor is given far longer. */
static void *watch(void *unused)
{
    const struct timespec tick = { .tv_nsec = 100000000 };
    unsigned long seen = 0;
    double waited = 0, since = processor_seconds();
    while (waited < (processor_seconds() - since < timeout ? IDLE_FACTOR * timeout + IDLE_MARGIN
                                                           : timeout)) {
        nanosleep(&tick, NULL);
        waited += (double)tick.tv_nsec / 1e9;
        if (!calls_under_way || seen != calls_ended) {
            waited = 0;
            since = processor_seconds();
        }
        seen = calls_ended;
    }
    whittle_tally->hung = 1;
    _exit(HUNG_STATUS);
    return unused;
}

/* The application's signals are not for our thread. */
static void start_watch(void)
{
    pthread_t thread;
    sigset_t all, theirs;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &theirs);
    if (timeout > 0 && pthread_create(&thread, NULL, watch, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &theirs, NULL);
}

void whittle_watchdog_set(double seconds)
{
    timeout = seconds;
}

void whittle_watchdog_begin(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watch);
    calls_under_way++;
}

void whittle_watchdog_end(void)
{
    calls_ended++;
    calls_under_way--;
}
