/* Runs commands in scratch folders, by way of the runner process.
 *
 * A runner has a fixed number of slots: the -j budget. A thread takes a slot, fills its
 * folder, runs commands there one after another, and gives it back. All calls block. No
 * process that a command starts outlives the command, but for a resident, and none changes a file
 * outside the slot. */
#ifndef WHITTLE_RUNNER_RUNNER_H
#define WHITTLE_RUNNER_RUNNER_H

#include "source/input.h"

typedef struct whittle_runner whittle_runner;
typedef struct whittle_slot whittle_slot;

typedef struct whittle_runner_options {
    unsigned slots;
    const char *helper_folder; /* may be NULL */
    bool keep_scratch;
    bool no_sandbox;
    whittle_strings writable; /* files and folders that any job may change */
} whittle_runner_options;

/* One exec seen while a command was watched. */
typedef struct whittle_exec {
    const char *program;       /* absolute */
    whittle_strings arguments; /* from argv[0] on, with any change that was asked for */
    const char *folder;        /* working directory, relative to the job's if inside it */
    uint64_t place;            /* where its record ends in the trace */
    bool compiler; /* a compiler driver, and not one started by another compiler driver */
    bool script;
    bool built; /* the job wrote the program, which is not one of the files put there */

    /* Of built programs only. An emulator such as qemu-arm that is given one counts as one. */
    size_t built_argument;         /* where `arguments` names it; 0 if it was run directly */
    size_t out_offset, err_offset; /* how much the command had printed by then */
    const char *input;             /* what its standard input was: a path, or "pipe:[N]" */
    whittle_text piped;            /* what came down that pipe, if asked for and not too much */
    whittle_strings environment;
    uint64_t started; /* in nanoseconds, on the clock that files get their times from */

    /* Of compiler calls that went through the cache: real paths, without the system's files. */
    whittle_strings reads, writes;
} whittle_exec;

/* In the order in which they happened. `ccache cc ...` is run, and listed, as `cc ...`. */
typedef WHITTLE_LIST(whittle_exec) whittle_execs;

/* Changes made to every compiler call of a command, however deep in scripts or makefiles. */
typedef struct whittle_override {
    whittle_strings add;  /* after the call's own arguments */
    whittle_strings drop; /* arguments to leave out */
    const char *compiler; /* a program to run instead, or NULL */
} whittle_override;

/* What becomes of a command's compiler calls. The cache lasts as long as the runner. */
typedef enum whittle_caching {
    WHITTLE_CACHE_OFF,
    WHITTLE_CACHE_RECORD, /* all run, and what they make is kept */
    WHITTLE_CACHE_REUSE   /* one that would read the same files as before does not run again */
} whittle_caching;

typedef struct whittle_command {
    const char *shell;           /* a line for /bin/sh, or NULL to run `arguments` */
    whittle_strings arguments;   /* the first is searched for in PATH */
    const char *folder;          /* where it starts; NULL is whittle_slot_folder() */
    whittle_strings environment; /* NAME=VALUE sets, NAME unsets */
    double time_limit;           /* in the outcome's `seconds`; 0 means none */
    double cpu_limit;            /* seconds for any one process; 0 means none */
    double built_cpu_limit;      /* the same, for programs built in the folder; implies watch */
    bool watch;
    const whittle_override *override; /* implies watch */
    bool locate_faults;               /* asks for `faults`; implies watch */
    bool tap_input;                   /* with `watch`: asks for each exec's `piped` */
    whittle_caching caching;          /* implies watch */
    bool repeats; /* it has run on these files before, so the input's log can do without it */

    /* For a program of ours that is slow to start. Where it can stay, its standard input is a
     * socket. It sends a byte there when it has started and after each job, and is sent one to do
     * the next. A slot's next such command, if it differs only in its limits, is then the next
     * job. The start counts against no limit, nor in the outcome's `seconds`. */
    bool resident;
} whittle_command;

/* A process of a command that received SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP or SIGABRT, and
 * died of it or exited from its handler. Statically linked programs are not seen. */
typedef struct whittle_fault {
    const char *program; /* absolute */
    int signal;
    /* The file that holds the faulting instruction, and the offset from where it was loaded. A
     * fault inside the C library is put down to the nearest caller outside it. */
    const char *module; /* "" if unknown */
    uint64_t offset;
    bool stack_overflow; /* then the place is an arbitrary one in the recursion */
} whittle_fault;

typedef WHITTLE_LIST(whittle_fault) whittle_faults;

typedef enum whittle_ending {
    WHITTLE_EXITED,
    WHITTLE_SIGNALLED,
    WHITTLE_NOT_STARTED, /* exec failed; `code` is errno */
    WHITTLE_OUT_OF_TIME,
    WHITTLE_OUT_OF_CPU,
    WHITTLE_OUT_OF_ROOM, /* past the limit on memory, disk, output or processes */
    WHITTLE_INTERRUPTED
} whittle_ending;

typedef struct whittle_outcome {
    whittle_ending ending;
    int code;              /* exit status or signal */
    whittle_text out, err; /* both end in an uncounted NUL */
    double seconds;        /* elapsed, less pauses and the wait for a CPU on a busy machine */
    double cpu_seconds;
    bool confined;
    const char *refused;   /* the first file that the sandbox kept it from changing, or NULL */
    whittle_execs execs;   /* if watched */
    whittle_faults faults; /* if asked for, in the order in which they happened */
} whittle_outcome;

static inline bool whittle_outcome_succeeded(const whittle_outcome *outcome)
{
    return outcome->ending == WHITTLE_EXITED && outcome->code == 0;
}

/* The runner, its processes and its scratch tree go when `arena` is freed. */
whittle_status whittle_runner_start(whittle_arena *arena, const whittle_runner_options *options,
                                    whittle_runner **out, whittle_error *error);

/* A private folder outside every slot, which jobs may write to. It lasts as long as the runner, and
 * all the reductions of a batch share it. */
const char *whittle_runner_folder(const whittle_runner *runner);

/* A path below it that nobody else is given. What lies there goes when `arena` is freed. */
whittle_status whittle_runner_file(whittle_arena *arena, const whittle_runner *runner,
                                   const char *name, const char **path, whittle_error *error);

/* Whether it is the scratch folder of any runner. TMPDIR may lie among the user's files. */
bool whittle_path_is_scratch(whittle_arena *arena, const char *path);

/* Sets `overlaid`, if the input's root can have an overlay. May take a slot. */
whittle_status whittle_input_place(whittle_arena *arena, whittle_runner *runner,
                                   whittle_input *input, whittle_error *error);

/* Sets `log`. That is a list file, and each entry is one of these letters and a name in the input.
 * A file that was opened elsewhere is there by its absolute path. */
void whittle_input_trace(whittle_arena *arena, whittle_runner *runner, whittle_input *input);

enum {
    WHITTLE_LOG_OPENED = 'o', /* for reading */
    WHITTLE_LOG_SEEN = 's',   /* used in any other way, if only to see that it is there */
    WHITTLE_LOG_WRITTEN = 'w'
};

/* Ends every command, and makes every later one end at once as WHITTLE_INTERRUPTED. Safe
 * from any thread and from a signal handler, as is pausing. */
void whittle_runner_cancel(whittle_runner *runner);
bool whittle_runner_cancelled(const whittle_runner *runner);
void whittle_runner_pause(whittle_runner *runner, bool paused);

/* Waits for a free slot, first come first served. Safe from any thread. */
whittle_slot *whittle_slot_take(whittle_runner *runner);
void whittle_slot_give(whittle_slot *slot);

/* Takes a slot, which is given back when `arena` is freed. */
whittle_slot *whittle_slot_hold(whittle_arena *arena, whittle_runner *runner);

/* The same if one is free and nobody waits; or else NULL. */
whittle_slot *whittle_slot_hold_idle(whittle_arena *arena, whittle_runner *runner);

/* Empties the slot, and puts `files` there with the input's extras. Both may be NULL, and last
 * until the commands have run. A set that starts with the very texts of `input->files` is the
 * original: its runs are trusted to show what the commands need outside the slot. */
whittle_status whittle_slot_fill(whittle_slot *slot, const whittle_input *input,
                                 const whittle_fileset *files, whittle_error *error);

/* Where the job has the input's root: the real path under an overlay, or else in the slot. */
const char *whittle_slot_folder(const whittle_slot *slot);

/* The same, before the slot is filled from that input. */
const char *whittle_slot_folder_for(const whittle_slot *slot, const whittle_input *input);

/* A file, link or folder of the job's own: where the job has it, and where we can read it. */
typedef struct whittle_written {
    const char *path, *stored;
} whittle_written;

typedef WHITTLE_LIST(whittle_written) whittle_written_list;

/* All that was put into the slot or written since, but for TMPDIR. Folders come before their files.
 */
whittle_written_list whittle_slot_written(const whittle_slot *slot, whittle_arena *arena);

/* The job's TMPDIR, which is the same folder to us. For the reports that a job leaves. */
const char *whittle_slot_outbox(const whittle_slot *slot);

/* Where we can read the file that the job has at `path`, or at a name in its folder. */
const char *whittle_slot_locate(const whittle_slot *slot, whittle_arena *arena, const char *path);

/* How the command ended is an outcome. A status other than WHITTLE_OK means that the machine
 * failed (no fork, a full disk, a killed helper), and says nothing about the files. */
whittle_status whittle_slot_run(whittle_slot *slot, whittle_arena *arena,
                                const whittle_command *command, whittle_outcome *out,
                                whittle_error *error);

/* Takes a slot, fills it, runs the command and gives the slot back. `input` and `files` may be
 * NULL. An interrupted command is WHITTLE_ERR_CANCELLED. */
whittle_status whittle_run_once(whittle_arena *arena, whittle_runner *runner,
                                const whittle_input *input, const whittle_fileset *files,
                                const whittle_command *command, whittle_outcome *out,
                                whittle_error *error);

/* The `seconds` of all the commands run since the slot was taken. */
double whittle_slot_seconds(const whittle_slot *slot);

/* Whether one of those commands tried to change a file of the user's that the original leaves
 * alone. That did no harm, but it would for whoever runs the candidate without a sandbox. */
bool whittle_slot_strayed(const whittle_slot *slot);

/* From another thread: ends the slot's command, and any more until the slot is given back. */
void whittle_slot_interrupt(whittle_slot *slot);

#endif
