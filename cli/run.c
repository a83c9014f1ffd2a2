/* One run of a reducer as the user sees it: the status while it goes, what is found on the way,
 * and at the end the result and a summary. Progress goes to standard error, and the outcome to
 * standard output. */
#include "cli.h"
#include "display.h"

#include <string.h>
#include <unistd.h>

enum {
    SHORT_BYTES = 4000,
    SHORT_LINES = 60
};

typedef struct show {
    whittle_cli_differ differ;
    bool diffs, signature_shown, verdict_shown;
    double first_tests, first_seconds; /* when the search began */
} show;

static double figure(const whittle_reducer *reducer, whittle_figure which)
{
    return whittle_reducer_figure(reducer, which, 0);
}

static double percent_removed(const whittle_reducer *reducer)
{
    double before = figure(reducer, WHITTLE_FIGURE_TOKENS_BEFORE);
    double after = figure(reducer, WHITTLE_FIGURE_TOKENS);

    /* Rounded down: 100.0% would mean that nothing is left. */
    return before > 0 ? (double)(long)(1000 * (before - after) / before) / 10 : 0;
}

static void show_fact_once(const whittle_reducer *reducer, whittle_fact fact, const char *label,
                           bool *shown)
{
    const char *text = whittle_reducer_fact(reducer, fact, 0);
    if (text && !*shown)
        whittle_display_line("whittle: %s: %s", label, text);
    *shown |= text != NULL;
}

static void on_progress(void *context, const whittle_reducer *reducer)
{
    show *shown = context;
    const char *stage = whittle_reducer_fact(reducer, WHITTLE_FACT_STAGE, 0);
    const char *pass = whittle_reducer_fact(reducer, WHITTLE_FACT_WINNING_PASS, 0);
    double tests = figure(reducer, WHITTLE_FIGURE_TESTS);
    double seconds = figure(reducer, WHITTLE_FIGURE_SECONDS);

    show_fact_once(reducer, WHITTLE_FACT_SIGNATURE, "failure", &shown->signature_shown);
    show_fact_once(reducer, WHITTLE_FACT_VERDICT, "verdict", &shown->verdict_shown);
    if (strcmp(stage, "reducing") != 0) {
        const char *probe = whittle_reducer_fact(reducer, WHITTLE_FACT_PROBE, 0);
        whittle_display_status("%s%s%s", stage, probe ? ": " : "", probe ? probe : "");
        return;
    }
    if (shown->first_seconds == 0) {
        shown->first_tests = tests;
        shown->first_seconds = seconds;
        if (shown->diffs)
            whittle_cli_diff(&shown->differ, whittle_reducer_best(reducer));
    }
    seconds -= shown->first_seconds;
    double rate = seconds > 0 ? (tests - shown->first_tests) / seconds : 0;
    const whittle_files *best = whittle_reducer_best(reducer);
    char files[32] = "";
    if (best && whittle_files_count(best) > 1)
        snprintf(files, sizeof files, " in %zu files", whittle_files_count(best));
    whittle_display_status("%s tokens%s\t%.1f%% removed\t%s tests\t%.*f/s\t%s",
                           whittle_display_number(figure(reducer, WHITTLE_FIGURE_TOKENS)).text,
                           files, percent_removed(reducer), whittle_display_number(tests).text,
                           rate < 10, rate, pass ? pass : "");
}

static void on_best(void *context, const whittle_files *best)
{
    whittle_cli_diff(&((show *)context)->differ, best);
}

static void on_note(void *context, const char *note)
{
    (void)context;
    whittle_display_line("whittle: %s", note);
}

static bool is_short(const whittle_files *files)
{
    size_t bytes = 0, lines = 0;
    for (size_t i = 0, size; i < whittle_files_count(files); i++) {
        const char *text = whittle_files_text(files, i, &size);
        bytes += size;
        if (bytes > SHORT_BYTES || strlen(text) != size)
            return false;
        for (lines += 2; *text; text++)
            lines += *text == '\n';
    }
    return lines <= SHORT_LINES;
}

static void print_result(const whittle_files *best)
{
    for (size_t i = 0, size; i < whittle_files_count(best); i++) {
        const char *text = whittle_files_text(best, i, &size);
        whittle_display_tell(stdout, "%s--- %s\n%s%s\n", i ? "" : "\n", whittle_files_name(best, i),
                             text, size && text[size - 1] != '\n' ? "\n" : "");
    }
}

static void print_stats(const whittle_reducer *reducer)
{
    const char *name;
    whittle_display_tell(stdout, "%-24s %8s %8s %15s\n", "pass", "tries", "wins", "tokens removed");
    for (size_t i = 0; (name = whittle_reducer_fact(reducer, WHITTLE_FACT_PASS, i)); i++)
        if (whittle_reducer_figure(reducer, WHITTLE_FIGURE_PASS_TRIES, i) > 0)
            whittle_display_tell(stdout, "%-24s %8.0f %8.0f %15.0f\n", name,
                                 whittle_reducer_figure(reducer, WHITTLE_FIGURE_PASS_TRIES, i),
                                 whittle_reducer_figure(reducer, WHITTLE_FIGURE_PASS_WINS, i),
                                 whittle_reducer_figure(reducer, WHITTLE_FIGURE_PASS_TOKENS, i));
    whittle_display_tell(stdout, "%.0f candidates were not valid, and were dropped untested.\n\n",
                         figure(reducer, WHITTLE_FIGURE_REFUSED));
}

static void print_facts(const whittle_reducer *reducer)
{
    static const struct {
        whittle_fact fact;
        const char *label;
    } rows[] = {
        { WHITTLE_FACT_SIGNATURE, "failure:" },
        { WHITTLE_FACT_VERDICT, "verdict:" },
        { WHITTLE_FACT_LOCATION, "location:" },
        { WHITTLE_FACT_FUNCTION, "function:" },
        { WHITTLE_FACT_EVIDENCE, "evidence:" },
        { WHITTLE_FACT_WORKAROUND, "workaround:" },
        { WHITTLE_FACT_FUNCTION_WORKAROUND, "or mark it:" },
        { WHITTLE_FACT_NEEDED, "needs:" },
        { WHITTLE_FACT_ALSO_FAILS, "also fails:" },
        { WHITTLE_FACT_OUTPUT, "output:" },
    };
    const char *text;

    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++)
        for (size_t i = 0; (text = whittle_reducer_fact(reducer, rows[row].fact, i)); i++)
            whittle_display_tell(stdout, "%-12s%s\n", i ? "" : rows[row].label, text);
}

static void print_summary(const whittle_reducer *reducer, bool stopped)
{
    double rate_before = figure(reducer, WHITTLE_FIGURE_RATE_BEFORE);
    double rate = figure(reducer, WHITTLE_FIGURE_RATE);

    whittle_display_tell(stdout, "%s -> %s tokens (%.1f%% removed), %s bytes, %s tests, %.1f s\n",
                         whittle_display_number(figure(reducer, WHITTLE_FIGURE_TOKENS_BEFORE)).text,
                         whittle_display_number(figure(reducer, WHITTLE_FIGURE_TOKENS)).text,
                         percent_removed(reducer),
                         whittle_display_number(figure(reducer, WHITTLE_FIGURE_BYTES)).text,
                         whittle_display_number(figure(reducer, WHITTLE_FIGURE_TESTS)).text,
                         figure(reducer, WHITTLE_FIGURE_SECONDS));
    if (rate_before > 0 && (rate_before < 1 || rate < 1))
        whittle_display_tell(stdout,
                             "The test is unreliable: it passed %.0f%% of the time on the "
                             "original, and %.0f%% on the result.\n",
                             100 * rate_before, 100 * rate);
    if (stopped || figure(reducer, WHITTLE_FIGURE_BUDGET_SPENT) > 0)
        whittle_display_tell(stdout, "Stopped early, with the best result so far saved. The same "
                                     "command carries on.\n");
}

static void print_outcome(const whittle_cli *cli, bool stopped)
{
    const whittle_files *best = whittle_reducer_best(cli->reducer);
    bool quiet = whittle_cli_value(cli, "quiet"),
         reduced = !whittle_cli_value(cli, "diagnose-only");

    if (!quiet && reduced && is_short(best))
        print_result(best);
    if (whittle_cli_value(cli, "stats"))
        print_stats(cli->reducer);
    if (!quiet)
        print_facts(cli->reducer);
    if (!quiet && reduced)
        print_summary(cli->reducer, stopped);
}

static void cancel(void *reducer)
{
    whittle_reducer_cancel(reducer);
}

static void pause_jobs(void *reducer, int paused)
{
    whittle_reducer_pause(reducer, paused);
}

int whittle_cli_begin(whittle_cli *cli, char **paths, int count)
{
    whittle_display_options options = { whittle_cli_value(cli, "quiet"),
                                        whittle_cli_value(cli, "log-file"), cancel, pause_jobs,
                                        cli->reducer };

    for (int i = 0; i < count; i++)
        WHITTLE_CLI_TRY(whittle_cli_check(cli, whittle_reducer_add_path(cli->reducer, paths[i])));
    for (const whittle_cli_given *given = cli->given; given->option; given++)
        if (strcmp(given->option->name, "extra") == 0)
            WHITTLE_CLI_TRY(
                whittle_cli_check(cli, whittle_reducer_add_extra(cli->reducer, given->value)));
    whittle_reducer_on_note(cli->reducer, on_note, NULL);
    if (!whittle_display_start(&options))
        return WHITTLE_EXIT_SYSTEM;
    whittle_display_status("checking");
    return WHITTLE_EXIT_OK;
}

int whittle_cli_run(whittle_cli *cli, char **paths, int count)
{
    show shown = { .differ.before = -1, .diffs = whittle_cli_value(cli, "print-diff") };

    whittle_reducer_on_progress(cli->reducer, on_progress, &shown);
    whittle_reducer_on_best(cli->reducer, shown.diffs ? on_best : NULL, &shown);
    WHITTLE_CLI_TRY(whittle_cli_begin(cli, paths, count));
    whittle_status status = whittle_reducer_run(cli->reducer);
    int signal = whittle_display_stop();
    if (shown.differ.before >= 0)
        close(shown.differ.before);

    bool stopped = status == WHITTLE_ERR_CANCELLED;
    if (status != WHITTLE_OK && !stopped)
        return whittle_cli_check(cli, status);
    if (whittle_reducer_best(cli->reducer))
        print_outcome(cli, stopped);
    return stopped ? 128 + signal : WHITTLE_EXIT_OK;
}
