/* libwhittle: a test-case reducer for C and OpenCL.
 *
 * Make a reducer, give it an input and an oracle, run it, and read the best result.
 *
 * Memory. Every string and text that is passed in is copied. Every pointer that is handed out is
 * borrowed, for as long as its function says. Running out of memory is WHITTLE_ERR_MEMORY.
 *
 * Threads. Use a reducer from one thread at a time, except where a function says otherwise.
 * Separate reducers may run at once. Callbacks run on the thread that called
 * whittle_reducer_run(), unless WHITTLE_OPTION_CONCURRENT is set. They may call the functions
 * that take a const reducer, and whittle_reducer_cancel().
 *
 * The process. The library starts threads and helper programs while a call lasts. It never
 * prints, exits, changes the working directory or the environment, installs a signal handler,
 * raises SIGPIPE, reaps the host's children or keeps a descriptor after a call. It does not load
 * LLVM or an OpenCL driver into the host. Its results do not depend on the host's locale, and
 * callbacks run in that of the calling thread.
 *
 * The values of every enumeration are part of the ABI: append, never renumber. */
#ifndef WHITTLE_H
#define WHITTLE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WHITTLE_API __attribute__((visibility("default")))

typedef enum whittle_status {
    WHITTLE_OK = 0,
    WHITTLE_ERR_ARGUMENT = 1,
    WHITTLE_ERR_MEMORY = 2,
    WHITTLE_ERR_SYSTEM = 3,
    WHITTLE_ERR_LIMIT = 4,         /* the input is past a documented limit */
    WHITTLE_ERR_UNINTERESTING = 5, /* the original input does not show the failure */
    WHITTLE_ERR_CANCELLED = 6,
    WHITTLE_ERR_VACUOUS = 7, /* the outcome does not depend on the input */
    WHITTLE_ERR_BUSY = 8     /* another run, or an editor, has the same files */
} whittle_status;

/* The library's version, as "MAJOR.MINOR.PATCH". Static. */
WHITTLE_API const char *whittle_version(void);

/* The built-in passes. Static; NULL past the last one. */
WHITTLE_API const char *whittle_builtin_pass_name(size_t index);
WHITTLE_API const char *whittle_builtin_pass_summary(size_t index);

/* ---- Sets of files ---------------------------------------------------------------------- */

/* A candidate or a result. Read-only, and safe to read from several threads. */
typedef struct whittle_files whittle_files;

WHITTLE_API size_t whittle_files_count(const whittle_files *files);

/* Both are borrowed for as long as `files`, and NULL past the last file. The text may hold NUL,
 * and is followed by one that `*size` does not count. `size` may be NULL. */
WHITTLE_API const char *whittle_files_name(const whittle_files *files, size_t index);
WHITTLE_API const char *whittle_files_text(const whittle_files *files, size_t index, size_t *size);

/* ---- The reducer ------------------------------------------------------------------------ */

typedef struct whittle_reducer whittle_reducer;

/* The caller releases `*out` with whittle_reducer_free(). On failure `*out` is NULL. */
WHITTLE_API whittle_status whittle_reducer_new(whittle_reducer **out);

/* Accepts NULL. Must not overlap any other call on this reducer. */
WHITTLE_API void whittle_reducer_free(whittle_reducer *reducer);

/* Describes the last failure; never NULL. Valid until the next call that returns a status. */
WHITTLE_API const char *whittle_reducer_error(const whittle_reducer *reducer);

/* ---- The input -------------------------------------------------------------------------- */

/* A file held in memory. `name` is relative and has no `..`; its ending gives the language. */
WHITTLE_API whittle_status whittle_reducer_add_source(whittle_reducer *reducer, const char *name,
                                                      const char *text, size_t size);

/* A file or folder, read when the run starts. It is modified only under
 * WHITTLE_OPTION_IN_PLACE. A reducer takes sources or paths, not both. */
WHITTLE_API whittle_status whittle_reducer_add_path(whittle_reducer *reducer, const char *path);

/* A file or folder that every command finds beside the candidate, and that is not reduced. */
WHITTLE_API whittle_status whittle_reducer_add_extra(whittle_reducer *reducer, const char *path);

/* ---- The oracle: does a candidate still show the failure? Setting one replaces the last. - */

typedef enum whittle_judgement {
    WHITTLE_NOT_INTERESTING = 0,
    WHITTLE_INTERESTING = 1,
    WHITTLE_CANNOT_TELL = 2 /* the candidate is not taken, and is not remembered as a failure */
} whittle_judgement;

/* `candidate` is borrowed until the callback returns. No time limit applies to a callback. */
typedef whittle_judgement whittle_judge_callback(void *context, const whittle_files *candidate);

WHITTLE_API whittle_status whittle_reducer_use_callback(whittle_reducer *reducer,
                                                        whittle_judge_callback *judge,
                                                        void *context);

/* A program, or a line for the shell, that runs in a fresh folder holding the candidate. Exit
 * status 0 means interesting. */
WHITTLE_API whittle_status whittle_reducer_use_script(whittle_reducer *reducer, const char *path);
WHITTLE_API whittle_status whittle_reducer_use_command(whittle_reducer *reducer, const char *line);

/* The built-in oracles. They reach a verdict and write an output folder with a report. They
 * never modify the input. The first two find it in their commands if none was added. */

/* A compiler call that crashes or hangs: `count` words, from the program's name on. */
WHITTLE_API whittle_status whittle_reducer_use_crash(whittle_reducer *reducer,
                                                     const char *const *words, size_t count);

/* Two shell lines that each build and run the program, and behave differently. */
WHITTLE_API whittle_status whittle_reducer_use_release(whittle_reducer *reducer, const char *debug,
                                                       const char *release);

/* Two sets of build options for an OpenCL kernel. */
WHITTLE_API whittle_status whittle_reducer_use_kernel(whittle_reducer *reducer, const char *debug,
                                                      const char *release);

/* An application that uses OpenCL: `count` words, from the program's name on. It takes no input.
 * Its launches are recorded, and the first that goes wrong is reduced as a kernel. `debug` and
 * `release` may be NULL, and are added to the application's own build options. */
WHITTLE_API whittle_status whittle_reducer_use_application(whittle_reducer *reducer,
                                                           const char *const *words, size_t count,
                                                           const char *debug, const char *release);

/* ---- Options. Each starts as 0 or NULL, which means its default. ------------------------- */

typedef enum whittle_option {
    /* Switches, for whittle_reducer_set_switch(). */
    WHITTLE_OPTION_IN_PLACE = 0,       /* back up the paths, and replace them at each new best */
    WHITTLE_OPTION_NO_BACKUP = 1,      /* in place, but with no FILE.orig */
    WHITTLE_OPTION_CONCURRENT = 2,     /* the judge callback may run on several threads at once */
    WHITTLE_OPTION_ALLOW_INVALID = 3,  /* valid input need not stay valid */
    WHITTLE_OPTION_KEEP_NAMES = 4,     /* rename nothing */
    WHITTLE_OPTION_NOT_C = 5,          /* treat every file as plain text */
    WHITTLE_OPTION_THOROUGH = 6,       /* also try what is very unlikely to work */
    WHITTLE_OPTION_NO_CACHE = 7,       /* test a candidate again if it comes up again */
    WHITTLE_OPTION_SKIP_CHECKS = 8,    /* go on if the original fails or empty files pass */
    WHITTLE_OPTION_KEEP_SCRATCH = 9,   /* leave the scratch folders behind */
    WHITTLE_OPTION_DIAGNOSE_ONLY = 10, /* built-in oracles: reach the verdict, and stop */
    WHITTLE_OPTION_REDUCE_ALL = 11,    /* batch: reduce every file that fails */
    WHITTLE_OPTION_NO_SANDBOX = 12,    /* commands may change any file, and gain privileges */
    WHITTLE_OPTION_NO_OUTPUT = 20,     /* built-in oracles: leave no output folder */

    /* Numbers, for whittle_reducer_set_number(). */
    WHITTLE_OPTION_JOBS = 100,             /* tests at once; by default one per available CPU */
    WHITTLE_OPTION_TIMEOUT = 101,          /* seconds for one test; by default it adapts */
    WHITTLE_OPTION_MAX_SECONDS = 102,      /* stop with the best so far after this long */
    WHITTLE_OPTION_MAX_TESTS = 103,        /* or after this many tests */
    WHITTLE_OPTION_TOLERANCE = 104,        /* release, kernel: relative difference of numbers */
    WHITTLE_OPTION_ALSO_INTERESTING = 105, /* script: save candidates that get this exit status */
    WHITTLE_OPTION_SHARD = 106,            /* batch: do only this share of the work, from 1, */
    WHITTLE_OPTION_SHARDS = 107,           /* out of this many */
    WHITTLE_OPTION_ENOUGH = 120,           /* stop once this share of the bytes is gone */

    /* Strings, for whittle_reducer_set_string(). */
    WHITTLE_OPTION_PARSE_FLAGS = 200,    /* replaces the flags learnt from the compiler */
    WHITTLE_OPTION_HELPER_FOLDER = 201,  /* where whittle's helper programs are */
    WHITTLE_OPTION_OUTPUT = 202,         /* built-in oracles: by default whittle-out */
    WHITTLE_OPTION_MATCH = 203,          /* crash: a PCRE2 pattern in place of the signature */
    WHITTLE_OPTION_LAUNCH = 204,         /* kernel: the path of a .sim file */
    WHITTLE_OPTION_DEBUG_DEVICE = 205,   /* kernel: part of the device's name */
    WHITTLE_OPTION_RELEASE_DEVICE = 206, /* kernel: the same for the other side */
    WHITTLE_OPTION_BASELINE = 207,       /* batch: an earlier output folder, to tell what is new */
    WHITTLE_OPTION_FILE_NAME = 208,      /* batch: for nameless files, and all that a script gets */
    WHITTLE_OPTION_SLURM = 209,          /* batch: run on Slurm with these sbatch options, or "" */
    WHITTLE_OPTION_LAUNCH_TEXT = 210,    /* kernel: the text of a .sim file, in place of its path */
    WHITTLE_OPTION_SHELL = 220,          /* runs the line of a command; by default bash */

    /* Lists: each whittle_reducer_set_string() adds an item, and NULL empties the list. */
    WHITTLE_OPTION_REMOVE_PASS = 300,       /* a built-in pass that is not to run */
    WHITTLE_OPTION_ADD_PARSE_FLAG = 301,    /* one argument for the parser, after the learnt ones */
    WHITTLE_OPTION_SLURM_TASK = 302,        /* a word of the same batch as `whittle batch ...` */
    WHITTLE_OPTION_WRITABLE = 303,          /* a file or folder that every command may change */
    WHITTLE_OPTION_COMPILER = 304,          /* release: one to ask besides those in PATH */
    WHITTLE_OPTION_DEBUG_ENVIRONMENT = 305, /* kernel: NAME=VALUE for the driver of that side */
    WHITTLE_OPTION_RELEASE_ENVIRONMENT = 306
} whittle_option;

/* An option of another type, or a value out of range, is WHITTLE_ERR_ARGUMENT. After any
 * failure the option is as it was. */
WHITTLE_API whittle_status whittle_reducer_set_switch(whittle_reducer *reducer,
                                                      whittle_option option, int on);
WHITTLE_API whittle_status whittle_reducer_set_number(whittle_reducer *reducer,
                                                      whittle_option option, double value);
WHITTLE_API whittle_status whittle_reducer_set_string(whittle_reducer *reducer,
                                                      whittle_option option, const char *value);

/* ---- A pass of the caller's own ---------------------------------------------------------- */

typedef struct whittle_offers whittle_offers;

/* Offers candidates for `files`. Both are borrowed until the callback returns. Any status but
 * WHITTLE_OK ends the run with that status. */
typedef whittle_status whittle_pass_callback(void *context, const whittle_files *files,
                                             whittle_offers *offers);

/* Its candidates are ranked with those of the built-in passes, and are tried only if they make
 * the files smaller. */
WHITTLE_API whittle_status whittle_reducer_add_pass(whittle_reducer *reducer, const char *name,
                                                    whittle_pass_callback *pass, void *context);

/* Offers a candidate that replaces bytes [begin, end) of a file by `size` bytes of `text`. A
 * range outside the file is WHITTLE_ERR_ARGUMENT. */
WHITTLE_API whittle_status whittle_offers_add(whittle_offers *offers, size_t file, size_t begin,
                                              size_t end, const char *text, size_t size);

/* Adds an edit to the candidate offered last. An overlap is WHITTLE_ERR_ARGUMENT. */
WHITTLE_API whittle_status whittle_offers_extend(whittle_offers *offers, size_t file, size_t begin,
                                                 size_t end, const char *text, size_t size);

/* ---- Running ----------------------------------------------------------------------------- */

/* Called after each answer, and about ten times a second while the search waits. */
typedef void whittle_progress_callback(void *context, const whittle_reducer *reducer);

/* Called with each new best, borrowed until the callback returns. If a later check shows that
 * the test had accepted it wrongly, the next one is an earlier, larger one. */
typedef void whittle_best_callback(void *context, const whittle_files *best);

/* Called with a sentence for the user, such as where the backup went. */
typedef void whittle_note_callback(void *context, const char *note);

/* Each replaces the last; NULL removes it. */
WHITTLE_API void whittle_reducer_on_progress(whittle_reducer *reducer,
                                             whittle_progress_callback *callback, void *context);
WHITTLE_API void whittle_reducer_on_best(whittle_reducer *reducer, whittle_best_callback *callback,
                                         void *context);
WHITTLE_API void whittle_reducer_on_note(whittle_reducer *reducer, whittle_note_callback *callback,
                                         void *context);

/* Blocks until no pass makes progress or a budget is spent; both are WHITTLE_OK. Whatever the
 * status, the best result so far stays available. A second run starts from the input again. */
WHITTLE_API whittle_status whittle_reducer_run(whittle_reducer *reducer);

typedef enum whittle_batch_step {
    WHITTLE_BATCH_WHOLE = 0,
    WHITTLE_BATCH_SORT = 1,   /* only run each file once */
    WHITTLE_BATCH_REDUCE = 2, /* only reduce what has been sorted */
    WHITTLE_BATCH_MERGE = 3   /* only write the summary; the paths are output folders to take in */
} whittle_batch_step;

/* A run in which the paths are a corpus, and each file in it is an input of its own: sorts them by
 * how they fail, reduces one of each kind, and writes WHITTLE_OPTION_OUTPUT. Does only what that
 * folder lacks. In a command, {} stands for the file; a script gets its name as an argument. The
 * budgets are for each file. Takes no judge callback, and calls no best callback. A caller's pass
 * is called on several threads at once. */
WHITTLE_API whittle_status whittle_reducer_run_batch(whittle_reducer *reducer,
                                                     whittle_batch_step step);

/* Makes the run, or the next one if none is under way, return WHITTLE_ERR_CANCELLED soon. Safe
 * from any thread and from a signal handler for as long as the reducer exists. */
WHITTLE_API void whittle_reducer_cancel(whittle_reducer *reducer);

/* Stops or continues the commands of a run. The pause does not count towards their time limit.
 * As safe as cancelling. */
WHITTLE_API void whittle_reducer_pause(whittle_reducer *reducer, int paused);

/* ---- Results. Inside a callback they are valid until it returns, and after a run until the
 * next one. ---------------------------------------------------------------------------------- */

/* The smallest files that the oracle has accepted, or NULL if it has accepted none. */
WHITTLE_API const whittle_files *whittle_reducer_best(const whittle_reducer *reducer);

/* The rest of a built-in oracle's output: reproduce.sh, test.sh, a regression test and the like.
 * Never NULL. */
WHITTLE_API const whittle_files *whittle_reducer_attachments(const whittle_reducer *reducer);

typedef enum whittle_figure {
    WHITTLE_FIGURE_TOKENS_BEFORE = 0,
    WHITTLE_FIGURE_TOKENS = 1,
    WHITTLE_FIGURE_BYTES_BEFORE = 2,
    WHITTLE_FIGURE_BYTES = 3,
    WHITTLE_FIGURE_TESTS = 4,
    WHITTLE_FIGURE_REFUSED = 5, /* candidates dropped untested because they were not valid */
    WHITTLE_FIGURE_SECONDS = 6,
    WHITTLE_FIGURE_BUDGET_SPENT = 7, /* 1 if a budget ended the run */
    WHITTLE_FIGURE_RATE_BEFORE = 8,  /* how often the original shows the failure, from 0 to 1 */
    WHITTLE_FIGURE_RATE = 9,         /* the same for the result */
    WHITTLE_FIGURE_WEAK = 10,        /* 1 if other bugs may share the signature */

    /* Of the pass whose name is WHITTLE_FACT_PASS at the same index. */
    WHITTLE_FIGURE_PASS_TRIES = 100,
    WHITTLE_FIGURE_PASS_WINS = 101,
    WHITTLE_FIGURE_PASS_TOKENS = 102, /* removed by it */

    /* Of a batch. */
    WHITTLE_FIGURE_FILES = 200,
    WHITTLE_FIGURE_FILES_SORTED = 201,
    WHITTLE_FIGURE_FILES_FAILING = 202,
    WHITTLE_FIGURE_BUGS = 203,
    WHITTLE_FIGURE_NEW_BUGS = 204, /* not in WHITTLE_OPTION_BASELINE */
    WHITTLE_FIGURE_REDUCTIONS = 205,
    WHITTLE_FIGURE_REDUCTIONS_DONE = 206,
    WHITTLE_FIGURE_RUNNING = 207 /* reductions, or Slurm's tasks */
} whittle_figure;

/* `index` is 0 for all but the figures of a pass. What is not known is 0. */
WHITTLE_API double whittle_reducer_figure(const whittle_reducer *reducer, whittle_figure figure,
                                          size_t index);

typedef enum whittle_fact {
    WHITTLE_FACT_STAGE = 0,        /* "checking", "diagnosing", "reducing" or "reporting" */
    WHITTLE_FACT_WINNING_PASS = 1, /* the last pass to win */
    WHITTLE_FACT_PASS = 2,         /* list: the passes of this run */

    /* From the built-in oracles. */
    WHITTLE_FACT_OUTPUT = 100,    /* the output folder */
    WHITTLE_FACT_SIGNATURE = 101, /* what tells this failure from others */
    /* "compiler-bug", "undefined-behaviour", "floating-point", "configuration" or "unknown" */
    WHITTLE_FACT_VERDICT = 102,
    WHITTLE_FACT_LOCATION = 103,            /* FILE:LINE of the fault, in the original */
    WHITTLE_FACT_EVIDENCE = 104,            /* list: sentences that support the verdict */
    WHITTLE_FACT_WORKAROUND = 105,          /* list: flags, each verified on the original */
    WHITTLE_FACT_NEEDED = 106,              /* list: what the failure needs */
    WHITTLE_FACT_ALSO_FAILS = 107,          /* list: variations that fail too */
    WHITTLE_FACT_PROBE = 108,               /* the probe that is running */
    WHITTLE_FACT_FUNCTION = 120,            /* the function that the compiler gets wrong */
    WHITTLE_FACT_FUNCTION_WORKAROUND = 121, /* an attribute for it, verified on the original */
    WHITTLE_FACT_KIND = 130,                /* the oracle: "crash", "release" or "kernel" */
    WHITTLE_FACT_FAILURE = 131,             /* how it fails: "crash", "hang", "output", ... */
    WHITTLE_FACT_TITLE = 132,               /* a line for a tracker */
    WHITTLE_FACT_PROBE_NAME = 133,          /* list: the probes that were tried */
    WHITTLE_FACT_PROBE_RESULT = 134,        /* list, in that order: "clean", "cures", ... */
    WHITTLE_FACT_PROBE_DETAIL = 135,        /* list, in that order; "" for none */
    WHITTLE_FACT_FAILING_COMMAND = 136,     /* a shell line */
    WHITTLE_FACT_WORKING_COMMAND = 137,
    WHITTLE_FACT_EXPECTED = 138, /* the right output or values */
    WHITTLE_FACT_ACTUAL = 139,
    WHITTLE_FACT_BACKTRACE = 140,    /* what a compiler printed as it failed */
    WHITTLE_FACT_TOOL_VERSION = 141, /* its -v, or the platform, device and driver */
    WHITTLE_FACT_TARGET = 142,
    WHITTLE_FACT_OTHER_FAILURE = 143,   /* list: crashes met on the way */
    WHITTLE_FACT_FAILING_VERSION = 144, /* list */
    WHITTLE_FACT_WORKING_VERSION = 145, /* list */
    WHITTLE_FACT_FAILING_LEVEL = 146,   /* list */
    WHITTLE_FACT_WORKING_LEVEL = 147,   /* list */
    WHITTLE_FACT_RANGE = 148,           /* the versions in words */
    WHITTLE_FACT_FIXED_IN = 149,        /* the newest version, if that works */
    WHITTLE_FACT_COMPONENT = 150,       /* of the compiler */
    WHITTLE_FACT_KEYWORD = 151,         /* "wrong-code", "ice-on-valid-code", ... */
    WHITTLE_FACT_GUILTY_PASS = 152,     /* of the compiler */
    WHITTLE_FACT_REGRESSION_TEST = 153, /* the name of an attachment */
    WHITTLE_FACT_PREPROCESSED = 154,    /* likewise */
    WHITTLE_FACT_IR = 155,              /* likewise */
    WHITTLE_FACT_IR_COMMAND = 156,      /* the line that shows the failure on that */
    WHITTLE_FACT_REPORT = 157,          /* all of report.md */
    WHITTLE_FACT_JSON = 158,            /* all of result.json */

    /* Of a batch, whose stages are "checking", "sorting", "reducing" and "reporting". */
    WHITTLE_FACT_BUG = 200,  /* list: a line about each bug */
    WHITTLE_FACT_TALLY = 201 /* list: how many files have each status, as in "6 ok" */
} whittle_fact;

/* NULL if the fact is not known, and past the end of a list. `index` is 0 for all but lists. */
WHITTLE_API const char *whittle_reducer_fact(const whittle_reducer *reducer, whittle_fact fact,
                                             size_t index);

/* ---- Questions for the helper programs. Answers last as long as the reducer. -------------- */

/* The version of the libclang that the parser uses. */
WHITTLE_API whittle_status whittle_reducer_parser_version(whittle_reducer *reducer,
                                                          const char **version);

/* The OpenCL devices, one a line. */
WHITTLE_API whittle_status whittle_reducer_list_devices(whittle_reducer *reducer,
                                                        const char **lines);

#ifdef __cplusplus
}
#endif

#endif
