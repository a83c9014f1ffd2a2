/* The library's side of a runner, shared by runner.c, slot.c and fill.c. */
#ifndef WHITTLE_RUNNER_STATE_H
#define WHITTLE_RUNNER_STATE_H

#include "runner/allowance.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

struct whittle_slot {
    whittle_runner *runner;
    const char *root, *work, *temporary;

    /* Changed under the runner's lock. */
    int socket;    /* -1 while there is no keeper */
    int other;     /* a resident has a keeper of its own, which changes places with the usual one */
    bool residing; /* `socket` is that one's */
    bool taken, running, interrupted;

    /* The holder's own. */
    bool made;
    bool bloated;           /* a command has taken disk that other slots may need */
    whittle_arena *filling; /* holds `programs` */
    whittle_strings programs;
    const whittle_input *input;
    const whittle_fileset *files;
    bool strayed;
    size_t filled_bytes;
    double seconds;
};

struct whittle_runner {
    const char *program, *preload, *cache_program;
    const char *scratch, *folder;
    bool keep_scratch;
    whittle_sandbox_kind sandbox;
    whittle_strings writable;
    _Atomic(dev_t) layered_device; /* known to serve as a lower layer */
    atomic_uint logs;
    int control; /* keeps its number across restarts, since signal handlers use it */
    atomic_bool cancelled, paused;

    pthread_mutex_t lock;
    pthread_cond_t freed;
    uint64_t next_turn, turn;
    whittle_allowance allowance;
    whittle_slot *slots;
    unsigned slot_count;

    pthread_mutex_t starting; /* held to start a keeper, or the runner process again */
};

/* Starts a keeper, and the runner process too if that has died. */
whittle_status whittle_runner_connect(whittle_runner *runner, int *socket, whittle_error *error);

whittle_status whittle_slot_make(whittle_slot *slot, whittle_arena *arena, whittle_error *error);

#endif
