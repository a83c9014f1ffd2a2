/* The command line. It sees the library through whittle.h alone.
 *
 * A command is a value: its help, its groups of options and a function. To add one, define it in
 * a file of its own, declare it here and list it in main.c. Help, the manual page and shell
 * completion all come from these tables. */
#ifndef WHITTLE_CLI_CLI_H
#define WHITTLE_CLI_CLI_H

#include <whittle.h>

#include <stdbool.h>

/* A signal gives 128 plus its number. */
enum {
    WHITTLE_EXIT_OK = 0,
    WHITTLE_EXIT_SYSTEM = 1,
    WHITTLE_EXIT_USAGE = 2,
    WHITTLE_EXIT_UNINTERESTING = 3,
    WHITTLE_EXIT_VACUOUS = 4,
    WHITTLE_EXIT_LIMIT = 5,
    WHITTLE_EXIT_BUSY = 6,
    WHITTLE_EXIT_NEW_BUGS = 7
};

typedef enum whittle_cli_action {
    WHITTLE_CLI_READ, /* nothing happens until a command asks with whittle_cli_value() */
    WHITTLE_CLI_SWITCH,
    WHITTLE_CLI_NUMBER,
    WHITTLE_CLI_STRING
} whittle_cli_action;

/* A group of options is an array of these that ends with a NULL name. */
typedef struct whittle_cli_option {
    const char *name;
    char letter;          /* 0 for none */
    const char *argument; /* what the help calls it; NULL for none, "[=X]" if optional */
    const char *help;     /* NULL hides the option */
    whittle_cli_action action;
    whittle_option sets;
} whittle_cli_option;

typedef struct whittle_cli_given {
    const whittle_cli_option *option;
    const char *value;  /* "" if the option takes none */
    const char *sequel; /* the last of the further words that C-Reduce's spelling takes, or NULL */
} whittle_cli_given;

typedef struct whittle_cli whittle_cli;

typedef struct whittle_cli_command {
    const char *name; /* "" for the one that needs none */
    const char *summary;
    const char *usage;    /* lines */
    const char *about;    /* paragraphs, wrapped */
    const char *examples; /* lines */
    const whittle_cli_option *groups[6];
    int (*run)(whittle_cli *cli); /* returns the exit status */
} whittle_cli_command;

struct whittle_cli {
    const char *program; /* whittle, or the name of a link to it */
    const whittle_cli_command *command;
    whittle_reducer *reducer; /* has every option that sets something */

    whittle_cli_given *given; /* in order; ends with a NULL option */
    char **operands;
    const char *const *after_dashes;
    int operand_count, after_dashes_count; /* the operands include those after `--` */
};

extern const whittle_cli_command whittle_cli_reduce, whittle_cli_crash, whittle_cli_release,
    whittle_cli_kernel, whittle_cli_batch;

/* Ends with NULL. */
extern const whittle_cli_command *const whittle_cli_commands[];

/* What every command that reduces takes. */
extern const whittle_cli_option whittle_cli_search_options[], whittle_cli_general_options[];

/* The functions that return an int return an exit status, and have printed the cause of any but
 * WHITTLE_EXIT_OK. */

/* options.c */

/* The command that the arguments name, which is then taken out of them. */
const whittle_cli_command *whittle_cli_choose(int *count, char **arguments);

/* Fills in `given` and the operands, which the caller frees, and sets the library's options. */
int whittle_cli_parse(whittle_cli *cli, int count, char **arguments);

/* The last value given for the option, or NULL. */
const char *whittle_cli_value(const whittle_cli *cli, const char *name);

int whittle_cli_misuse(const whittle_cli *cli, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints the reducer's message if `status` is a failure. */
int whittle_cli_check(const whittle_cli *cli, whittle_status status);
int whittle_cli_set(whittle_cli *cli, whittle_option option, const char *value);

/* Returns from the calling function unless `call` gives WHITTLE_EXIT_OK. */
#define WHITTLE_CLI_TRY(call)                                                                      \
    do {                                                                                           \
        int tried_ = (call);                                                                       \
        if (tried_ != WHITTLE_EXIT_OK)                                                             \
            return tried_;                                                                         \
    } while (0)

/* help.c */

void whittle_cli_help(const whittle_cli_command *command);
void whittle_cli_manual(void);

/* dropin.c */

extern const whittle_cli_option whittle_cli_dropin_options[];

/* How many more words C-Reduce takes after this option and its value. */
int whittle_cli_dropin_words(const whittle_cli_given *given);

/* Applies --remove-pass, whose names may be another reducer's. */
int whittle_cli_remove_passes(whittle_cli *cli);

/* Applies the other reducers' environment variables and defaults. */
int whittle_cli_dropin(whittle_cli *cli);

/* run.c */

/* Adds the paths and every --extra, and starts the display, which shows the reducer's notes. */
int whittle_cli_begin(whittle_cli *cli, char **paths, int count);

/* Adds the paths and every --extra, runs the reducer, and shows how it goes and how it ended. */
int whittle_cli_run(whittle_cli *cli, char **paths, int count);

/* builtin.c */

/* Makes the kernel oracle the reducer's, with the devices and build options that were given. */
int whittle_cli_use_kernel(whittle_cli *cli);

/* The same for the crash oracle, with the command after `--`. */
int whittle_cli_use_crash(whittle_cli *cli);

/* diff.c */

/* For --print-diff: a whittle_best_callback that shows what changed since the last call. */
typedef struct whittle_cli_differ {
    int before; /* a descriptor for the last best, or -1 */
} whittle_cli_differ;

void whittle_cli_diff(whittle_cli_differ *differ, const whittle_files *best);

#endif
