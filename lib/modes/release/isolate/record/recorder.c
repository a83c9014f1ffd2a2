/* Records what some calls of one function read and wrote. This file is not part of whittle: it is
 * linked into the user's program, in place of the run time of ThreadSanitizer, so that the user's
 * own gcc or clang calls it before each access.
 *
 * A function may be called millions of times. A call is kept if it takes a branch that no earlier
 * one took, or takes it far more often, and so are the first and the last. Where UBSan can see the
 * fault, so are the first calls that commit it. */
#include "record.h"

#include <fcntl.h>
#include <malloc.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#ifndef SEEKS_FAULT
#define SEEKS_FAULT 0
#endif

enum {
    MOST_RECORDS = 1 << 15, /* of one call */
    MOST_CALLS = 48,
    MOST_FAULTY_CALLS = SEEKS_FAULT ? 4 : 0, /* besides those */
    MOST_ALLOCATIONS = 1 << 21,
    MOST_ARGUMENTS = 256,
    LONGEST_STRING = 256,
    SLOTS = 1 << 18,
    STACK_BYTES = 8 << 20
};

extern char __executable_start[], _end[];
extern void *__libc_stack_end;
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

typedef struct records {
    whittle_call_record items[MOST_RECORDS];
    size_t count;
} records;

/* Eight bytes of memory, or a function. It is empty unless it has the number of the call. */
typedef struct slot {
    uintptr_t key;
    unsigned call;
    unsigned char seen, written;
} slot;

static int file = -1, target = -1;
static pid_t owner;
static char busy, writing, faulty;
static records general, buffers[2], *call = buffers, *dropped = buffers + 1;
static size_t allocations, calls_kept, faults_kept, callee_start;
static unsigned calls;
static slot slots[SLOTS];
static uintptr_t ran[SLOTS], frame, heap_start, callee;
static unsigned short hits[SLOTS], hit_places[MOST_RECORDS];
static unsigned char buckets[SLOTS];
static size_t places;
static __thread int depth; /* 1 in the function itself, and 0 outside a call that is recorded */

static void flush(records *some)
{
    if (file >= 0 && getpid() == owner &&
        write(file, some->items, some->count * sizeof *some->items) < 0)
        file = -1;
    some->count = 0;
}

static void add_lasting(whittle_call_record record)
{
    while (__atomic_test_and_set(&writing, __ATOMIC_ACQUIRE)) {
    }
    general.items[general.count++] = record;
    allocations += record.kind == WHITTLE_RECORD_ALLOCATED;
    if (general.count == MOST_RECORDS)
        flush(&general);
    __atomic_clear(&writing, __ATOMIC_RELEASE);
}

static void add_general(uint32_t kind, uintptr_t address, uint64_t value)
{
    add_lasting((whittle_call_record){ kind, 0, 0, address, value });
}

static int has_room(void)
{
    return depth && call->count < MOST_RECORDS - 1;
}

static void add(whittle_call_record record)
{
    if (has_room())
        call->items[call->count++] = record;
}

static size_t spread(uintptr_t key)
{
    return (size_t)(key * 0x9E3779B97F4A7C15U >> 40) % SLOTS;
}

static slot *slot_of(uintptr_t key)
{
    size_t at = spread(key);

    while (slots[at].call == calls && slots[at].key != key)
        at = (at + 1) % SLOTS;
    if (slots[at].call != calls)
        slots[at] = (slot){ key, calls, 0, 0 };
    return &slots[at];
}

/* Where a function or a virtual table is noted once it has been used. It holds 0 until then. */
static uintptr_t *entry_of(uintptr_t key)
{
    size_t at = spread(key);

    while (ran[at] && ran[at] != key)
        at = (at + 1) % SLOTS;
    return &ran[at];
}

/* At most eight bytes. Returns their value. */
static uint64_t touch(uint32_t kind, const void *pointer, size_t size)
{
    const unsigned char *bytes = pointer;
    whittle_call_record record = { kind, (uint16_t)size, 0, (uintptr_t)pointer, 0 };
    int is_new = 0;

    for (size_t i = 0; i < size && has_room(); i++) {
        slot *state = slot_of((record.address + i) & ~(uintptr_t)7);
        unsigned char bit = 1 << (record.address + i) % 8;
        if (kind == WHITTLE_RECORD_WRITE) {
            is_new |= !(state->written & bit);
            state->written |= bit;
        } else if (!(state->written & bit)) {
            is_new |= !(state->seen & bit);
            state->seen |= kind == WHITTLE_RECORD_READ ? bit : 0;
            record.known |= 1 << i;
            record.value |= (uint64_t)bytes[i] << 8 * i;
        }
    }
    if (is_new)
        add(record);
    return is_new ? record.value : 0;
}

static int is_readable(uintptr_t at)
{
    return (at >= (uintptr_t)__executable_start && at < (uintptr_t)_end) ||
           (at >= heap_start && at < (uintptr_t)sbrk(0)) ||
           (at >= frame && at < ((uintptr_t)environ[0] | 0xFFF));
}

/* NOLINTBEGIN(performance-no-int-to-ptr): whether a value is a pointer is only known later. */
static void peek(uintptr_t at)
{
    size_t size = 0;

    /* A virtual table tells the type of an object, whether or not the call asks. */
    if (at && at % 8 == 0 && is_readable(at) && *entry_of(*(const uintptr_t *)at))
        touch(WHITTLE_RECORD_STRING, (const void *)at, 8);
    while (at && size < LONGEST_STRING && is_readable(at + size) && ((const char *)at)[size])
        size++;
    for (size_t i = 0; i < size; i += 8)
        touch(WHITTLE_RECORD_STRING, (const char *)at + i, size - i < 8 ? size - i : 8);
}
/* NOLINTEND(performance-no-int-to-ptr) */

static void touch_range(uint32_t kind, const void *pointer, size_t size)
{
    for (size_t done = 0, part; done < size && has_room(); done += part) {
        const char *at = (const char *)pointer + done;
        part = size <= 8 ? size : 8 - (uintptr_t)at % 8;
        part = part < size - done ? part : size - done;
        uint64_t value = touch(kind, at, part);
        if (part == 8 && kind == WHITTLE_RECORD_READ)
            peek(value);
    }
}

/* The call's own variables are none of its input. */
static void note(uint32_t kind, const volatile void *pointer, size_t size)
{
    if (depth && frame - (uintptr_t)pointer > STACK_BYTES)
        touch_range(kind, (const void *)pointer, size);
}

/* Each argument is an address and a size. With a size of 0, the address is the value itself. */
void whittle_enter(int number, void *own_frame, int count, ...)
{
    static const void *values[MOST_ARGUMENTS];
    va_list arguments;

    if (number != target || depth ||
        (calls_kept == MOST_CALLS && faults_kept == MOST_FAULTY_CALLS) ||
        allocations >= MOST_ALLOCATIONS || __atomic_test_and_set(&busy, __ATOMIC_ACQUIRE))
        return;
    depth = 1;
    calls++;
    faulty = 0;
    frame = (uintptr_t)own_frame;
    call->count = 0;
    add((whittle_call_record){ WHITTLE_RECORD_CALL, 0, 0, (uintptr_t)__builtin_return_address(0),
                               allocations });
    va_start(arguments, count);
    while (count-- > 0) {
        const void *argument = va_arg(arguments, const void *);
        size_t size = va_arg(arguments, size_t);
        if (size == 0) {
            values[count % MOST_ARGUMENTS] = argument;
            argument = &values[count % MOST_ARGUMENTS];
        }
        add((whittle_call_record){ WHITTLE_RECORD_ARGUMENT, 0, 0, (uintptr_t)argument, 0 });
        touch_range(WHITTLE_RECORD_READ, argument, size ? size : sizeof argument);
    }
    va_end(arguments);
}

static void leave(void)
{
    if (faulty)
        add((whittle_call_record){ WHITTLE_RECORD_FAULTY, 0, 0, 0, 0 });
    int fits = has_room(), is_new = 0, for_fault = faulty && faults_kept != MOST_FAULTY_CALLS;

    for (; places > 0; places--) {
        unsigned place = hit_places[places - 1], count = hits[place];
        unsigned char bucket = count < 3 ? count : count < 16 ? 4 : count < 128 ? 8 : 16;
        is_new |= !(buckets[place] & bucket);
        buckets[place] |= fits ? bucket : 0;
        hits[place] = 0;
    }
    depth = 0;
    if (fits && (for_fault || (is_new && calls_kept < MOST_CALLS))) {
        ++*(for_fault ? &faults_kept : &calls_kept);
        dropped->count = 0;
        flush(call);
    } else if (fits) {
        records *spare = dropped;
        dropped = call;
        call = spare;
    }
    __atomic_clear(&busy, __ATOMIC_RELEASE);
}

/* What the callee read on its way out is of no use, since it will be replaced. */
static void escape(void)
{
    if (depth > 1) {
        call->count = callee_start;
        add((whittle_call_record){ WHITTLE_RECORD_ESCAPED, 0, 0, callee, 0 });
    }
    if (depth)
        leave();
}

void __sanitizer_cov_trace_pc(void)
{
    unsigned short place =
        depth ? spread((uintptr_t)__builtin_return_address(0) - (uintptr_t)__executable_start) : 0;

    if (depth && places < MOST_RECORDS && hits[place] < 0xFFFF && !hits[place]++)
        hit_places[places++] = place;
}

void __cyg_profile_func_enter(void *function, void *caller)
{
    uintptr_t key = (uintptr_t)function, *entry = entry_of(key);

    (void)caller;
    if (!*entry) {
        *entry = key;
        add_general(WHITTLE_RECORD_RAN, key, 0);
    }
    if (!depth)
        return;
    if (++depth == 2) {
        callee = key;
        callee_start = call->count;
    }
    /* No eight bytes have an odd key. */
    if (has_room() && !slot_of(key | 1)->seen) {
        slot_of(key | 1)->seen = 1;
        add((whittle_call_record){ WHITTLE_RECORD_ENTERED, 0, 0, key, 0 });
    }
}

void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function, (void)caller;
    if (depth == 1)
        leave();
    else if (depth)
        depth--;
}

/* A program with a fault may never end once it is instrumented, and some calls are better than
 * none. */
static void give_up(int signal)
{
    (void)signal;
    flush(dropped);
    flush(&general);
    _exit(0);
}

__attribute__((constructor(101))) static void begin(void)
{
    const char *path = getenv("WHITTLE_RECORDING"), *number = getenv("WHITTLE_TARGET");
    const char *seconds = getenv("WHITTLE_SECONDS");
    uint64_t names = 0;

    /* Then all of the heap is in one piece. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_ARENA_MAX, 1);
    heap_start = (uintptr_t)sbrk(0) - mallinfo2().arena;
    owner = getpid();
    file = path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600) : -1;
    target = number ? atoi(number) : -1;
    if (seconds && signal(SIGVTALRM, give_up) != SIG_ERR)
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_sec = atoi(seconds) }, NULL);
    add_general(WHITTLE_RECORD_IMAGE, (uintptr_t)__executable_start, (uintptr_t)_end);
    add_general(WHITTLE_RECORD_STACK, (uintptr_t)__libc_stack_end - STACK_BYTES,
                (uintptr_t)environ[0] | 0xFFF);
#define NAME(name) add_general(WHITTLE_RECORD_NAME, (uintptr_t)(name), names++);
    WHITTLE_LIBRARY_NAMES(NAME)
}

__attribute__((destructor(101))) static void end(void)
{
    escape();
    flush(dropped);
    flush(&general);
}

static void *allocated(void *block, size_t size)
{
    if (block && allocations < MOST_ALLOCATIONS)
        add_general(WHITTLE_RECORD_ALLOCATED, (uintptr_t)block, size);
    add((whittle_call_record){ WHITTLE_RECORD_FRESH, 0, 0, (uintptr_t)block, size });
    return block;
}

/* whittle's own build checks this file, and must not take these for the C library's. */
void *whittle_malloc(size_t size) __asm__("malloc");
void *whittle_calloc(size_t count, size_t size) __asm__("calloc");
void *whittle_realloc(void *block, size_t size) __asm__("realloc");
void whittle_free(void *block) __asm__("free");

void *whittle_malloc(size_t size)
{
    return allocated(__libc_malloc(size), size);
}

void *whittle_calloc(size_t count, size_t size)
{
    return allocated(__libc_calloc(count, size), count * size);
}

void *whittle_realloc(void *block, size_t size)
{
    size_t kept = block && depth ? malloc_usable_size(block) : 0;

    note(WHITTLE_RECORD_READ, block, kept < 16 * LONGEST_STRING ? kept : 16 * LONGEST_STRING);
    add((whittle_call_record){ WHITTLE_RECORD_FREED, 0, 0, (uintptr_t)block, 0 });
    return allocated(__libc_realloc(block, size), size);
}

static void release(void *block, whittle_release_form form)
{
    add((whittle_call_record){ WHITTLE_RECORD_FREED, 0, 0, (uintptr_t)block, form });
    __libc_free(block);
}

void whittle_free(void *block)
{
    release(block, WHITTLE_BY_FREE);
}

/* `operator delete`, with and without a size, unless the program has its own. */
#define DELETE(name, form)                                                                         \
    __attribute__((weak)) void name(void *block)                                                   \
    {                                                                                              \
        release(block, form);                                                                      \
    }
DELETE(_ZdlPv, WHITTLE_BY_DELETE)
DELETE(_ZdlPvm, WHITTLE_BY_DELETE)
DELETE(_ZdaPv, WHITTLE_BY_DELETE_ARRAY)
DELETE(_ZdaPvm, WHITTLE_BY_DELETE_ARRAY)

/* The program is linked with --wrap for these. */
#define ESCAPE(name)                                                                               \
    void __real_##name(void *place, int value);                                                    \
    void __wrap_##name(void *place, int value)                                                     \
    {                                                                                              \
        escape();                                                                                  \
        __real_##name(place, value);                                                               \
    }
ESCAPE(longjmp)
ESCAPE(_longjmp)
ESCAPE(siglongjmp)

/* clang does not tell when an exception leaves a function. */
__attribute__((weak)) void *__real___cxa_begin_catch(void *exception);
void *__wrap___cxa_begin_catch(void *exception)
{
    if (depth && (uintptr_t)__builtin_frame_address(0) >= frame)
        leave();
    return __real___cxa_begin_catch(exception);
}

void *__real_memmove(void *to, const void *from, size_t size);
int __real_memcmp(const void *one, const void *other, size_t size);

void *__wrap_memmove(void *to, const void *from, size_t size)
{
    note(WHITTLE_RECORD_READ, from, size);
    note(WHITTLE_RECORD_WRITE, to, size);
    return __real_memmove(to, from, size);
}

int __wrap_memcmp(const void *one, const void *other, size_t size)
{
    note(WHITTLE_RECORD_READ, one, size);
    note(WHITTLE_RECORD_READ, other, size);
    return __real_memcmp(one, other, size);
}

void *__wrap_memcpy(void *to, const void *from, size_t size)
    __attribute__((alias("__wrap_memmove")));
void *__tsan_memcpy(void *to, const void *from, size_t size)
    __attribute__((alias("__wrap_memmove")));
void *__tsan_memmove(void *to, const void *from, size_t size)
    __attribute__((alias("__wrap_memmove")));

void *__tsan_memset(void *to, int byte, size_t size)
{
    return memset(to, byte, size);
}

#define FAULT(name)                                                                                \
    void whittle_##name(void) __asm__("__ubsan_handle_" #name);                                    \
    void whittle_##name(void)                                                                      \
    {                                                                                              \
        if (depth)                                                                                 \
            faulty = 1;                                                                            \
    }
FAULT(add_overflow)
FAULT(sub_overflow)
FAULT(mul_overflow)
FAULT(negate_overflow)
FAULT(divrem_overflow)
FAULT(shift_out_of_bounds)
FAULT(out_of_bounds)
FAULT(float_cast_overflow)
FAULT(type_mismatch_v1)
FAULT(nonnull_arg)
FAULT(pointer_overflow)
FAULT(load_invalid_value)
FAULT(invalid_builtin)

/* There is no code to go back to. */
#define LAST_FAULT(name)                                                                           \
    void whittle_##name(void) __asm__("__ubsan_handle_" #name);                                    \
    void whittle_##name(void)                                                                      \
    {                                                                                              \
        faulty = 1;                                                                                \
        if (depth)                                                                                 \
            leave();                                                                               \
        give_up(0);                                                                                \
    }
LAST_FAULT(missing_return)
LAST_FAULT(builtin_unreachable)

/* The rest is what -fsanitize=thread calls. */
#define NOTHING(name)                                                                              \
    void __tsan_##name(void)                                                                       \
    {                                                                                              \
    }
NOTHING(init)
NOTHING(func_entry)
NOTHING(func_exit)
NOTHING(atomic_thread_fence)
NOTHING(atomic_signal_fence)

void __tsan_vptr_update(void **place, const intptr_t *table)
{
    uintptr_t *entry = entry_of((uintptr_t)table);

    note(WHITTLE_RECORD_WRITE, place, sizeof *place);
    if (*entry || !table)
        return;
    *entry = (uintptr_t)table;
    add_lasting((whittle_call_record){ WHITTLE_RECORD_TABLE, (uint16_t)-table[-2], 0, *entry,
                                       (uintptr_t)__builtin_return_address(0) });
}

#define ACCESS(name, kind, size, ...)                                                              \
    void __tsan_##name(void *pointer __VA_ARGS__)                                                  \
    {                                                                                              \
        note(WHITTLE_RECORD_##kind, pointer, size);                                                \
    }
#define ACCESSES(size)                                                                             \
    ACCESS(read##size, READ, size, )                                                               \
    ACCESS(write##size, WRITE, size, )                                                             \
    ACCESS(unaligned_read##size, READ, size, )                                                     \
    ACCESS(unaligned_write##size, WRITE, size, )
ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)
ACCESS(vptr_read, READ, sizeof(void *), )
ACCESS(read_range, READ, size, , size_t size)
ACCESS(write_range, WRITE, size, , size_t size)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists. */
#define ATOMIC(bits, name, action, ...)                                                            \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *pointer __VA_ARGS__)               \
    {                                                                                              \
        note(WHITTLE_RECORD_READ, pointer, sizeof *pointer);                                       \
        return action;                                                                             \
    }
#define UPDATE(bits, name, built_in)                                                               \
    ATOMIC(bits, name, built_in(pointer, value, __ATOMIC_SEQ_CST), , uint##bits##_t value)
#define SWAP(bits, name)                                                                           \
    ATOMIC(bits, name, __atomic_compare_exchange_n(pointer, old, value, 0, 5, 5), ,                \
           uint##bits##_t *old, uint##bits##_t value)
#define ATOMICS(bits)                                                                              \
    ATOMIC(bits, load, __atomic_load_n(pointer, __ATOMIC_SEQ_CST), )                               \
    ATOMIC(bits, compare_exchange_val, __sync_val_compare_and_swap(pointer, old, value), ,         \
           uint##bits##_t old, uint##bits##_t value)                                               \
    SWAP(bits, compare_exchange_strong)                                                            \
    SWAP(bits, compare_exchange_weak)                                                              \
    UPDATE(bits, store, __atomic_exchange_n)                                                       \
    UPDATE(bits, exchange, __atomic_exchange_n)                                                    \
    UPDATE(bits, fetch_add, __atomic_fetch_add)                                                    \
    UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                    \
    UPDATE(bits, fetch_and, __atomic_fetch_and)                                                    \
    UPDATE(bits, fetch_or, __atomic_fetch_or)                                                      \
    UPDATE(bits, fetch_xor, __atomic_fetch_xor)
ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)
/* NOLINTEND(bugprone-macro-parentheses) */
