/* The handler runs once, on a stack of its own. It unwinds to the instruction that faulted, and on
 * out of the C library, because every abort() and every bad strlen() would look alike there. Then
 * it lets the signal kill the process as it would have.
 *
 * A program with a handler of its own is found out when it exits from there. */
#include "runner/preload/faults.h"

#include "base/arena.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>

enum {
    HANDLER_STACK = 128 << 10,
    DEEPEST_FRAME = 64
};

static const whittle_watch_plan *watch;
static uintptr_t stack_top, stack_size;
static const int fatal[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT };

/* Not on the stack, where a jump out of the unwinder would leave them undefined. */
static struct {
    int frames;
    bool past_handler;
    Dl_info module;
    uintptr_t address;
    sigjmp_buf escape;
} unwound;

static void *base_of(void *address)
{
    Dl_info module;
    return dladdr(address, &module) ? module.dli_fbase : NULL;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *unused)
{
    (void)unused;
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    unwound.past_handler |= interrupted;

    Dl_info module;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers. */
    if (unwound.past_handler && dladdr((void *)address, &module)) {
        unwound.module = module;
        unwound.address = address;
        if (module.dli_fbase != base_of((void *)getppid))
            return _URC_END_OF_STACK;
    }
    return ++unwound.frames < DEEPEST_FRAME ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void abandon_unwinding(int number)
{
    (void)number;
    siglongjmp(unwound.escape, 1);
}

static void locate(void)
{
    /* A smashed stack makes the unwinder fault, which must not change how the process dies. */
    struct sigaction guard = { .sa_handler = abandon_unwinding, .sa_flags = SA_ONSTACK };
    sigaction(SIGSEGV, &guard, NULL);
    sigaction(SIGBUS, &guard, NULL);
    if (!sigsetjmp(unwound.escape, 1))
        _Unwind_Backtrace(visit, NULL);
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
}

static bool overflowed(int number, const siginfo_t *cause)
{
    uintptr_t address = (uintptr_t)cause->si_addr;
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        stack_size = limit.rlim_cur;
    return number == SIGSEGV && cause->si_code > 0 && address < stack_top &&
           stack_top - address > stack_size / 2 && stack_top - address < stack_size + (4 << 20);
}

static void write_fault(int number, bool overflow)
{
    char program[PATH_MAX] = { 0 }, room[3 * PATH_MAX];
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
        /* The loader knows the program itself only by the name that it was started with. */
        const char *module = unwound.module.dli_fname ? unwound.module.dli_fname : "";
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number. */
        if (unwound.address && unwound.module.dli_fbase == base_of((void *)getauxval(AT_ENTRY)))
            module = program;

        whittle_watch_record record = { .start = room, .end = room };
        whittle_watch_record_text(&record, WHITTLE_TRACE_PROGRAM, program);
        whittle_watch_record_number(&record, WHITTLE_TRACE_SIGNAL, (uint64_t)number);
        whittle_watch_record_text(&record, WHITTLE_TRACE_MODULE, module);
        whittle_watch_record_number(&record, WHITTLE_TRACE_OFFSET,
                                    unwound.address - (uintptr_t)unwound.module.dli_fbase);
        if (overflow)
            whittle_watch_record_text(&record, WHITTLE_TRACE_OVERFLOW, "");
        whittle_watch_record_write(&record, watch);
    }
}

static void on_fault(int number, siginfo_t *cause, void *context)
{
    (void)context;
    locate();
    write_fault(number, overflowed(number, cause));
    raise(number);
}

/* A signal is blocked while its handler runs. */
__attribute__((destructor)) void whittle_faults_at_exit(void)
{
    sigset_t blocked, faults;
    if (!watch || unwound.frames || sigprocmask(SIG_BLOCK, NULL, &blocked) != 0)
        return;
    int number = 0, count = 0;
    sigemptyset(&faults);
    for (size_t i = 0; i < WHITTLE_COUNT(fatal); i++) {
        if (sigismember(&blocked, fatal[i])) {
            number = fatal[i];
            count++;
        }
        sigaddset(&faults, fatal[i]);
    }
    /* A child of vfork() that has all of them blocked shares our memory, and has had no fault. */
    if (count != 1)
        return;
    sigprocmask(SIG_UNBLOCK, &faults, NULL);
    locate();
    if (unwound.past_handler)
        write_fault(number, false);
}

void whittle_faults_catch(const whittle_watch_plan *plan)
{
    watch = plan;
    stack_top = (uintptr_t)__builtin_frame_address(0);

    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE)) {
        void *room =
            mmap(NULL, HANDLER_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (room != MAP_FAILED)
            sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = HANDLER_STACK }, NULL);
    }

    const struct sigaction ours = {
        .sa_sigaction = on_fault,
        .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER),
    };
    for (size_t i = 0; i < WHITTLE_COUNT(fatal); i++) {
        struct sigaction theirs;
        if (sigaction(fatal[i], NULL, &theirs) == 0 && theirs.sa_handler == SIG_DFL)
            sigaction(fatal[i], &ours, NULL);
    }
}
