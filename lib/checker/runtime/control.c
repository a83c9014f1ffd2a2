/* Calls, signals, jumps and loops. */
#include "checker/runtime/runtime.h"

#include <signal.h>
#include <sys/single_threaded.h>

enum {
    RESTRICT_REACH = 5,
    MOST_HANDLERS = 32
};

_Thread_local whittle_thread whittle_self;

static const void *handlers[MOST_HANDLERS];

static bool is_handler(const void *function)
{
    for (size_t i = 0; i < MOST_HANDLERS && handlers[i]; i++)
        if (handlers[i] == function)
            return true;
    return false;
}

void whittle_on_signal(const void *handler)
{
    for (size_t i = 0; i < MOST_HANDLERS && !is_handler(handler); i++)
        if (!handlers[i])
            handlers[i] = handler;
}

void whittle_on_sigaction(const void *action)
{
    if (action)
        whittle_on_signal((const void *)((const struct sigaction *)action)->sa_handler);
}

/* The callee is taken for one that we do not see, until it enters. */
void whittle_on_call(whittle_checked_frame *frame, whittle_checked_site *site, const void *callee)
{
    whittle_thread *self = &whittle_self;

    frame->call = site;
    self->pending.frame = frame;
    self->pending.stack = __builtin_frame_address(0);
    self->pending.epoch = self->epoch;
    self->pending.flags = site->flags;
    self->pending.callee = callee;
    self->read.site = self->write.site = NULL;
    if (!(site->flags & (WHITTLE_SITE_PURE | WHITTLE_SITE_CONST)))
        self->epoch = whittle_tick();
    if (frame->pure && (site->flags & WHITTLE_SITE_PRINTS))
        self->pure.output = site;
}

void whittle_on_enter(whittle_checked_frame *frame, whittle_checked_site *function,
                      const void *address)
{
    whittle_thread *self = &whittle_self;
    whittle_checked_frame *caller = self->pending.callee == address ? self->pending.frame : NULL;

    self->pending.callee = NULL;
    *frame =
        (whittle_checked_frame){ .caller = caller, .function = function, .serial = whittle_tick() };
    self->epoch = caller && !(function->flags & WHITTLE_SITE_COPIED_INTO) ? self->pending.epoch
                                                                          : whittle_tick();
    if (caller) {
        frame->pure = caller->pure;
        frame->reach = caller->reach ? caller->reach - 1 : 0;
        frame->nesting = caller->nesting;
        frame->handles_signal = caller->handles_signal;
    } else {
        frame->handles_signal =
            !(self->pending.flags & WHITTLE_SITE_SIGNALS) && is_handler(address);
    }
    if (function->number) {
        frame->reach = RESTRICT_REACH;
        frame->nesting++;
    }
    if (caller && !frame->pure &&
        (caller->call->flags & (WHITTLE_SITE_PURE | WHITTLE_SITE_CONST))) {
        frame->pure = frame;
        self->pure.stack = self->pending.stack;
        self->pure.serial = frame->serial;
        self->pure.epoch = self->epoch;
        self->pure.output = NULL;
        self->pure.count = 0;
    }
}

void whittle_on_leave(whittle_checked_frame *frame)
{
    if (frame->pure == frame)
        whittle_check_pure_call(frame);
    if (!frame->caller)
        whittle_self.epoch = whittle_tick();
    whittle_self.read.site = whittle_self.write.site = NULL;
}

void whittle_on_setjmp(whittle_checked_frame *frame, uint64_t result, uint64_t *armed)
{
    if (result == 0) {
        *armed = whittle_tick();
    } else {
        frame->armed = (uint32_t)*armed;
        frame->jumped = whittle_tick();
    }
}

/* Brent's method: the state is saved at each power of two. A loop that reads memory may be waiting
 * for a handler or a thread, which is another fault. */
uint64_t whittle_on_turn(whittle_checked_site *site, uint64_t turn, uint64_t state, uint64_t saved)
{
    bool may_wait = (site->flags & WHITTLE_SITE_READS) && (handlers[0] || !__libc_single_threaded);

    whittle_on_requirement(site, turn == 0 || state != saved || may_wait);
    return turn & (turn - 1) ? saved : state;
}
