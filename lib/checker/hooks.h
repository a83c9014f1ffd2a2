/* What instrumented code tells the run time. Every argument is a pointer or a uint64_t. */
#ifndef WHITTLE_CHECKER_HOOKS_H
#define WHITTLE_CHECKER_HOOKS_H

#include <stdint.h>

/* What a pointer is based on. A number below WHITTLE_PARAMETERS is that parameter. */
enum {
    WHITTLE_PARAMETERS = 14,
    WHITTLE_ROOT_GLOBAL = WHITTLE_PARAMETERS,
    WHITTLE_ROOT_LOADED, /* from memory, by a function that keeps its restrict pointers to itself */
    WHITTLE_ROOT_LOCAL,
    WHITTLE_ROOT_FRESH, /* the result of a function that is declared malloc */
    WHITTLE_ROOT_UNKNOWN
};

/* Two types may alias if they share a bit, or if either has none. */
enum {
    WHITTLE_TYPE_SHORT = 1,
    WHITTLE_TYPE_INT = 2,
    WHITTLE_TYPE_LONG = 4,
    WHITTLE_TYPE_LONG_LONG = 8,
    WHITTLE_TYPE_FLOAT = 16,
    WHITTLE_TYPE_DOUBLE = 32,
    WHITTLE_TYPE_POINTER = 64
};

/* By bit. All but the last are also the names that clang's alias analysis has for them. */
static const char *const whittle_type_names[] = { "short", "int",    "long",     "long long",
                                                  "float", "double", "a pointer" };

enum {
    /* An access. */
    WHITTLE_SITE_VOLATILE = 1 << 0,    /* or atomic */
    WHITTLE_SITE_INITIALISES = 1 << 1, /* may be part of its object's initialisation */
    WHITTLE_SITE_FILLS = 1 << 2,       /* a block copy into a variable, which keeps its type */
    WHITTLE_SITE_USES_MEMBER = 1 << 3, /* reads a member, and does more than copy the value */
    WHITTLE_SITE_JUMPY = 1 << 4,       /* of a local that could be in a register across setjmp */
    WHITTLE_SITE_PERHAPS = 1 << 5,     /* a library function is only given the chance to write */
    WHITTLE_SITE_SEES_UNION = 1 << 6,  /* which lets structs in it share their first members */

    /* A call. */
    WHITTLE_SITE_PURE = 1 << 7,
    WHITTLE_SITE_CONST = 1 << 8,    /* also a const object */
    WHITTLE_SITE_BUILDS = 1 << 9,   /* constructs or destroys an object */
    WHITTLE_SITE_PRINTS = 1 << 10,  /* does output */
    WHITTLE_SITE_SIGNALS = 1 << 11, /* a handler that runs in it interrupts nothing */

    WHITTLE_SITE_COPIED_INTO = 1 << 12, /* a function whose caller writes arguments to memory */
    WHITTLE_SITE_READS = 1 << 13,       /* a loop that reads memory */
    WHITTLE_SITE_FATAL = 1 << 14,       /* a requirement without which the program cannot go on */
    WHITTLE_SITE_TYPED = 1 << 15,       /* an object that has its declared type before any store */
    WHITTLE_SITE_WRITES = 1 << 16       /* for whittle_on_reach() */
};

/* A place in the source. The strings are empty where there is nothing to say. */
typedef struct whittle_checked_site {
    const char *place, *declared; /* FILE:LINE */
    const char *name;             /* for a requirement, the whole message */

    /* A call: the root of each argument. A function: its parameters' names, each ending in a NUL.
     * An object: the type of each byte, which repeats after `number` bytes. */
    const char *bytes;

    /* An access: a hash of the struct whose member it is, or 0. A function: a bit for each restrict
     * parameter. */
    uint32_t number;
    uint32_t flags, type, root;
    uint32_t origin; /* tells one WHITTLE_ROOT_FRESH from another */
    uint32_t reported;
} whittle_checked_site;

/* Lies in the stack frame of each instrumented function. */
typedef struct whittle_checked_frame whittle_checked_frame;
enum {
    WHITTLE_FRAME_WORDS = 8
};

#pragma GCC visibility push(default)

void whittle_on_enter(whittle_checked_frame *frame, whittle_checked_site *function,
                      const void *address);
void whittle_on_leave(whittle_checked_frame *frame);

/* `callee` is NULL for anything else that may change memory unseen, such as an asm statement. */
void whittle_on_call(whittle_checked_frame *frame, whittle_checked_site *site, const void *callee);

void whittle_on_read(whittle_checked_frame *frame, whittle_checked_site *site, void *address,
                     uint64_t size);
void whittle_on_write(whittle_checked_frame *frame, whittle_checked_site *site, void *address,
                      uint64_t size);

/* An access in a function that uses restrict pointers other than parameters. `holder` is the one
 * that it is based on, or else NULL. The root of a holder is GLOBAL, LOCAL, or LOADED for a member.
 */
void whittle_on_reach(whittle_checked_frame *frame, whittle_checked_site *site, void *const *holder,
                      const unsigned char *address, uint64_t size);

/* Such a pointer gets a new target, or its block ends. */
void whittle_on_repointing(whittle_checked_frame *frame);

/* `frame` is NULL for a global. */
void whittle_on_object(whittle_checked_frame *frame, whittle_checked_site *object, void *address,
                       uint64_t size);

/* Before a constructor or after a destructor, as the site's name says. */
void whittle_on_lifeless(whittle_checked_site *site, void *address, uint64_t size);

void whittle_on_signal(const void *handler);
void whittle_on_sigaction(const void *action);

/* After each return of setjmp. `armed` is a word of the frame for that one call. */
void whittle_on_setjmp(whittle_checked_frame *frame, uint64_t result, uint64_t *armed);

/* At the top of a loop without side effects. Returns `saved` for the next turn. */
uint64_t whittle_on_turn(whittle_checked_site *site, uint64_t turn, uint64_t state, uint64_t saved);

void whittle_on_requirement(whittle_checked_site *site, uint64_t holds);

#pragma GCC visibility pop

#endif
