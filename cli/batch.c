/* whittle batch: which oracle the options mean, the status while it runs, and the list of bugs. */
#include "cli.h"
#include "display.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 30
};

static const whittle_cli_option batch_options[] = {
    { "output", 'o', "DIR", "the output folder (default: whittle-out)", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_OUTPUT },
    { "all", 0, NULL, "reduce every failing file, not one of each group", WHITTLE_CLI_SWITCH,
      WHITTLE_OPTION_REDUCE_ALL },
    { "fail-on-new", 0, "DIR", "exit 7 on a bug that this earlier batch lacks", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_BASELINE },
    { "match", 0, "REGEX", "count only files whose output matches", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_MATCH },
    { "debug", 0, "LINE", "builds and runs {}; for kernels, build options" },
    { "release", 0, "LINE", "the same for the other side" },
    { "tolerance", 0, "FRACTION", "how far numbers may differ, relatively", WHITTLE_CLI_NUMBER,
      WHITTLE_OPTION_TOLERANCE },
    { "compiler", 0, "PATH", "a compiler to ask besides the installed ones", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_COMPILER },
    { "test", 0, "SCRIPT", "gets a file's name, and exits 0 if it fails" },
    { "name", 0, "NAME", "for files with no ending, and for all that SCRIPT gets",
      WHITTLE_CLI_STRING, WHITTLE_OPTION_FILE_NAME },
    { "launch", 0, "FILE", "kernels: the launch (default: NAME.sim, or derived)",
      WHITTLE_CLI_STRING, WHITTLE_OPTION_LAUNCH },
    { "device", 0, "TEXT", "kernels: the device's number, or part of its name" },
    { "debug-device", 0, "TEXT", "kernels: the device of the debug side alone" },
    { "release-device", 0, "TEXT", "kernels: the device of the release side alone" },
    { "slurm", 0, "[=OPTIONS]", "run as job arrays, with these options for sbatch",
      WHITTLE_CLI_STRING, WHITTLE_OPTION_SLURM },
    { "shard", 0, "I/N", "do only share I of N, counted from 1" },
    { "only", 0, "STEP", "do only this step: sort or reduce" },
    { "merge", 0, NULL, "take in the shards' folders, and write the summary" },
    { "stats" },
    { NULL },
};

static int use_oracle(whittle_cli *cli)
{
    const char *test = whittle_cli_value(cli, "test"), *debug = whittle_cli_value(cli, "debug"),
               *release = whittle_cli_value(cli, "release");
    bool lines = (debug && strstr(debug, "{}")) || (release && strstr(release, "{}"));

    if ((cli->after_dashes_count > 0) + (test != NULL) + (debug || release) > 1)
        return whittle_cli_misuse(cli,
                                  "give a command after --, or --debug and --release, or --test");
    if (cli->after_dashes_count > 0)
        return whittle_cli_use_crash(cli);
    if (test)
        return whittle_cli_check(cli, whittle_reducer_use_script(cli->reducer, test));
    if (lines)
        return whittle_cli_check(cli, whittle_reducer_use_release(cli->reducer, debug, release));
    return whittle_cli_use_kernel(cli);
}

static int set_shard(whittle_cli *cli, const char *given)
{
    char *slash, *end = NULL;
    long shard = strtol(given, &slash, 10),
         shards = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (!end || *end || shard < 1 || shard > shards)
        return whittle_cli_misuse(cli, "--shard needs I/N with I from 1 to N, not '%s'", given);
    WHITTLE_CLI_TRY(whittle_cli_check(
        cli, whittle_reducer_set_number(cli->reducer, WHITTLE_OPTION_SHARD, (double)shard)));
    return whittle_cli_check(
        cli, whittle_reducer_set_number(cli->reducer, WHITTLE_OPTION_SHARDS, (double)shards));
}

static int choose_step(const whittle_cli *cli, whittle_batch_step *step)
{
    const char *only = whittle_cli_value(cli, "only");
    *step = whittle_cli_value(cli, "merge") ? WHITTLE_BATCH_MERGE : WHITTLE_BATCH_WHOLE;
    if (*step == WHITTLE_BATCH_MERGE && (only || cli->after_dashes_count))
        return whittle_cli_misuse(cli, "--merge takes the shards' folders, and no command or step");
    if (only && strcmp(only, "sort") != 0 && strcmp(only, "reduce") != 0)
        return whittle_cli_misuse(cli, "--only needs sort or reduce, not '%s'", only);
    if (only)
        *step = *only == 's' ? WHITTLE_BATCH_SORT : WHITTLE_BATCH_REDUCE;
    return WHITTLE_EXIT_OK;
}

static int add_task_word(whittle_cli *cli, const char *word)
{
    return whittle_cli_set(cli, WHITTLE_OPTION_SLURM_TASK, word);
}

/* This command line again, without the corpus and without what concerns only this run. */
static int describe_task(whittle_cli *cli)
{
    char word[PATH_MAX];
    if (!realpath("/proc/self/exe", word)) {
        perror("whittle: cannot find its own program");
        return WHITTLE_EXIT_SYSTEM;
    }
    WHITTLE_CLI_TRY(add_task_word(cli, word));
    WHITTLE_CLI_TRY(add_task_word(cli, "batch"));
    for (const whittle_cli_given *given = cli->given; given->option; given++) {
        snprintf(word, sizeof word, " %s ", given->option->name);
        if (strstr(" slurm output jobs fail-on-new log-file quiet ", word))
            continue;
        snprintf(word, sizeof word, "--%s", given->option->name);
        WHITTLE_CLI_TRY(add_task_word(cli, word));
        if (given->option->argument)
            WHITTLE_CLI_TRY(add_task_word(cli, given->value));
    }
    for (int i = -1; i < cli->after_dashes_count; i++)
        WHITTLE_CLI_TRY(add_task_word(cli, i < 0 ? "--" : cli->after_dashes[i]));
    return WHITTLE_EXIT_OK;
}

static whittle_numeral numeral(const whittle_reducer *reducer, whittle_figure figure)
{
    return whittle_display_number(whittle_reducer_figure(reducer, figure, 0));
}

static const char *plural(const whittle_reducer *reducer, whittle_figure figure)
{
    return whittle_reducer_figure(reducer, figure, 0) == 1 ? "" : "s";
}

static void on_progress(void *context, const whittle_reducer *reducer)
{
    (void)context;
    whittle_display_status("%s bug%s\t%s/%s sorted\t%s/%s reduced\t%s running\t%s failing",
                           numeral(reducer, WHITTLE_FIGURE_BUGS).text,
                           plural(reducer, WHITTLE_FIGURE_BUGS),
                           numeral(reducer, WHITTLE_FIGURE_FILES_SORTED).text,
                           numeral(reducer, WHITTLE_FIGURE_FILES).text,
                           numeral(reducer, WHITTLE_FIGURE_REDUCTIONS_DONE).text,
                           numeral(reducer, WHITTLE_FIGURE_REDUCTIONS).text,
                           numeral(reducer, WHITTLE_FIGURE_RUNNING).text,
                           numeral(reducer, WHITTLE_FIGURE_FILES_FAILING).text);
}

static void print_outcome(const whittle_reducer *reducer)
{
    const char *folder = whittle_reducer_fact(reducer, WHITTLE_FACT_OUTPUT, 0), *text;
    if (!folder)
        return;
    for (size_t i = 0; (text = whittle_reducer_fact(reducer, WHITTLE_FACT_BUG, i)); i++) {
        if (i == MOST_LISTED) {
            whittle_display_tell(stdout, "     ...\n");
            break;
        }
        whittle_display_tell(stdout, "%3zu. %s\n", i + 1, text);
    }
    whittle_display_tell(
        stdout, "%s bug%s in %s file%s", numeral(reducer, WHITTLE_FIGURE_BUGS).text,
        plural(reducer, WHITTLE_FIGURE_BUGS), numeral(reducer, WHITTLE_FIGURE_FILES).text,
        plural(reducer, WHITTLE_FIGURE_FILES));
    for (size_t i = 0; (text = whittle_reducer_fact(reducer, WHITTLE_FACT_TALLY, i)); i++)
        whittle_display_tell(stdout, "%s%s", i ? ", " : ": ", text);
    whittle_display_tell(stdout, ". See %s%sindex.html\n", folder,
                         folder[strlen(folder) - 1] == '/' ? "" : "/");
}

static int run_batch(whittle_cli *cli)
{
    const whittle_reducer *reducer = cli->reducer;
    whittle_batch_step step;
    WHITTLE_CLI_TRY(choose_step(cli, &step));
    if (step != WHITTLE_BATCH_MERGE)
        WHITTLE_CLI_TRY(use_oracle(cli));
    if (whittle_cli_value(cli, "shard"))
        WHITTLE_CLI_TRY(set_shard(cli, whittle_cli_value(cli, "shard")));
    if (whittle_cli_value(cli, "slurm"))
        WHITTLE_CLI_TRY(describe_task(cli));

    whittle_reducer_on_progress(cli->reducer, on_progress, NULL);
    WHITTLE_CLI_TRY(
        whittle_cli_begin(cli, cli->operands, cli->operand_count - cli->after_dashes_count));
    whittle_status status = whittle_reducer_run_batch(cli->reducer, step);
    int signal = whittle_display_stop();

    bool quiet = whittle_cli_value(cli, "quiet");
    if (!quiet)
        print_outcome(reducer);
    if (status == WHITTLE_ERR_CANCELLED) {
        if (!quiet)
            whittle_display_tell(stdout, "Stopped early. The same command carries on.\n");
        return 128 + signal;
    }
    WHITTLE_CLI_TRY(whittle_cli_check(cli, status));
    if (whittle_reducer_figure(reducer, WHITTLE_FIGURE_NEW_BUGS, 0) == 0)
        return WHITTLE_EXIT_OK;
    whittle_display_tell(
        stderr, "whittle: %s new bug%s since %s\n", numeral(reducer, WHITTLE_FIGURE_NEW_BUGS).text,
        plural(reducer, WHITTLE_FIGURE_NEW_BUGS), whittle_cli_value(cli, "fail-on-new"));
    return WHITTLE_EXIT_NEW_BUGS;
}

const whittle_cli_command whittle_cli_batch = {
    .name = "batch",
    .summary = "turn a corpus of failing files into a list of distinct, reduced bugs",
    .usage = "whittle batch [OPTION...] CORPUS... -- COMPILER ARGUMENT...\n"
             "whittle batch [OPTION...] CORPUS... --debug LINE --release LINE\n"
             "whittle batch [OPTION...] CORPUS... --test SCRIPT\n"
             "whittle batch [OPTION...] KERNELS...\n"
             "whittle batch [-o DIR] --merge [SHARD_DIR...]\n",
    .about = "Runs every file once, with {} standing for it. Groups the files by how they fail,\n"
             "and reduces the smallest of each group. CORPUS is files or folders, and is never\n"
             "modified. The output folder gets index.html, results.jsonl and a folder for each\n"
             "bug. The same command does only what is missing there. -j is for the whole\n"
             "batch; --timeout, --max-time and --max-tests are for each file.\n",
    .examples = "whittle batch crashes -- clang -O1 -c {}\n"
                "whittle batch afl-findings -- pcc -S {}\n"
                "whittle batch corpus --debug 'gcc -O0 {} && ./a.out' \\\n"
                "                     --release 'gcc -O2 {} && ./a.out'\n"
                "whittle batch -o tonight --fail-on-new last-night corpus -- gcc -O2 -c {}\n"
                "whittle batch --slurm='-p long -c 8' crashes -- clang -O1 -c {}\n",
    .groups = { batch_options, whittle_cli_search_options, whittle_cli_general_options },
    .run = run_batch,
};
