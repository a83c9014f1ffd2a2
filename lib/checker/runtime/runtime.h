/* The run time, which is one shared library for all instrumented parts of a program.
 *
 * It must never report a valid program, and it sees neither the C library nor other threads. So
 * whatever it knows is a thread's own, may be forgotten at any time, and is checked for still being
 * true before it is reported. */
#ifndef WHITTLE_CHECKER_RUNTIME_H
#define WHITTLE_CHECKER_RUNTIME_H

#include "checker/hooks.h"

#include <stdbool.h>
#include <stddef.h>

/* Frames link only to a caller that called them directly, so that no link outlives its frame, even
 * after longjmp or an exception. */
struct whittle_checked_frame {
    whittle_checked_frame *caller;
    whittle_checked_site *function, *call; /* its latest call */
    whittle_checked_frame *pure; /* the outermost that was called as pure or const, or NULL */
    uint32_t serial;
    uint32_t armed, jumped; /* when setjmp was called, and when longjmp came back to it */
    uint32_t era, epoch;    /* since a held restrict pointer last changed, and the thread's then */
    uint8_t reach;          /* through how many more calls restrict pointers are followed */
    uint8_t nesting;        /* counts the frames that have restrict parameters */
    bool handles_signal;
};

_Static_assert(sizeof(whittle_checked_frame) <= WHITTLE_FRAME_WORDS * sizeof(uint64_t),
               "frame too large");

/* What is known of one byte. */
typedef struct whittle_cell {
    const unsigned char *address;
    whittle_checked_site *object;     /* the variable that it is part of */
    whittle_checked_site *lifeless;   /* since which it has no value */
    whittle_checked_site *writer;     /* the last, or NULL */
    const whittle_checked_site *held; /* the access through a held restrict pointer, in `era` */
    uint32_t era, holder;
    uint32_t owner;     /* the serial of the object's frame, or 0 for a global */
    uint32_t epoch;     /* of the writer */
    uint32_t written;   /* when, for a WHITTLE_SITE_JUMPY local */
    uint32_t reader;    /* the const function that last read it, and found `value` */
    uint32_t scopes[2]; /* by the parity of their nesting: frames with restrict parameters */
    uint16_t roots[2];  /* a bit for each root that reached it in that frame */
    uint8_t reached;    /* in what other ways, in `era` */
    uint8_t type, declared, value;
    bool as_declared; /* so its type outlasts the epoch */
    bool by_handler;
} whittle_cell;

typedef struct whittle_checked_store {
    whittle_checked_site *site;
    const unsigned char *address;
    uint64_t before;
    size_t size;
    bool declared; /* so it is still there after the pure call, whatever that has freed */
} whittle_checked_store;

typedef struct whittle_thread {
    whittle_cell *cells; /* a cache, indexed by address */
    uint32_t clock;

    /* Changes whenever code that we do not see may have written to memory. */
    uint32_t epoch;

    /* The call that has begun, until an instrumented function takes it. */
    struct {
        whittle_checked_frame *frame;
        const void *callee;
        const unsigned char *stack;
        uint32_t epoch, flags;
    } pending;

    /* What the outermost pure call has done so far. */
    struct {
        const unsigned char *stack;
        uint32_t serial, epoch;
        whittle_checked_site *output;
        whittle_checked_store stores[16];
        size_t count;
    } pure;

    /* The latest of each, since the last call. */
    whittle_checked_store read, write;
} whittle_thread;

extern _Thread_local whittle_thread whittle_self __attribute__((tls_model("initial-exec")));

/* Never 0. */
static inline uint32_t whittle_tick(void)
{
    return ++whittle_self.clock ? whittle_self.clock : ++whittle_self.clock;
}

/* Takes the place of whichever byte had it. */
whittle_cell *whittle_cell_at(const unsigned char *address);

/* Reports once for each site. `frame` gives the callers, and may be NULL. */
void whittle_report(whittle_checked_site *site, const whittle_checked_frame *frame,
                    const char *declared, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* promises.c: checks of single accesses. */
void whittle_check_restrict(whittle_checked_frame *frame, whittle_checked_site *site,
                            const unsigned char *address, size_t size, bool writes);
void whittle_check_fresh(whittle_checked_frame *frame, whittle_checked_site *site,
                         const unsigned char *address);
void whittle_check_const_call(whittle_checked_frame *frame, whittle_checked_site *site,
                              const unsigned char *address);
void whittle_note_pure_store(whittle_checked_site *site, const unsigned char *address, size_t size);
void whittle_check_pure_call(whittle_checked_frame *frame);

#endif
