/* What scripts written for C-Reduce and C-Vise pass. Options that mean something here are
 * honoured, and those that tune the internals of those tools are accepted and do nothing. */
#include "cli.h"
#include "display.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const whittle_cli_option whittle_cli_dropin_options[] = {
    { "n", 'n', "N", NULL, WHITTLE_CLI_NUMBER, WHITTLE_OPTION_JOBS },
    { "sllooww", 0, NULL, NULL, WHITTLE_CLI_SWITCH, WHITTLE_OPTION_THOROUGH },
    { "skip-interestingness-test-check", 0, NULL, NULL, WHITTLE_CLI_SWITCH,
      WHITTLE_OPTION_SKIP_CHECKS },
    { "shell", 0, "PROGRAM", NULL, WHITTLE_CLI_STRING, WHITTLE_OPTION_SHELL },
    { "stopping-threshold", 0, "FRACTION", NULL, WHITTLE_CLI_NUMBER, WHITTLE_OPTION_ENOUGH },
    { "renaming" },

    { "abs-timing" },
    { "add-pass", 0, "PASS" },
    { "clang-delta-preserve-routine", 0, "NAME" },
    { "clang-delta-std", 0, "STANDARD" },
    { "debug" },
    { "die-on-pass-bug" },
    { "log-level", 0, "LEVEL" },
    { "max-improvement", 0, "BYTES" },
    { "no-default-passes" },
    { "no-give-up" },
    { "no-kill" },
    { "no-timing" },
    { "pass-group", 0, "GROUP" },
    { "pass-group-file", 0, "FILE" },
    { "shaddap" },
    { "skip-after-n-transforms", 0, "N" },
    { "skip-initial-passes" },
    { "skip-key-off" },
    { "start-with-pass", 0, "PASS" },
    { "timestamp" },
    { "timing" },
    { "to-utf8" },
    { NULL },
};

static bool is_creduce_pass(const char *name)
{
    return strncmp(name, "pass_", 5) == 0;
}

int whittle_cli_dropin_words(const whittle_cli_given *given)
{
    if (strcmp(given->option->name, "add-pass") == 0)
        return 2;
    return strcmp(given->option->name, "remove-pass") == 0 && is_creduce_pass(given->value);
}

static int remove_pass(whittle_cli *cli, const char *name, const char *sub_pass)
{
    /* Of the other tools' passes, only renaming has a counterpart that users turn off. */
    if (is_creduce_pass(name) || strstr(name, "Pass")) {
        if (strstr(sub_pass ? sub_pass : name, "rename"))
            whittle_reducer_set_switch(cli->reducer, WHITTLE_OPTION_KEEP_NAMES, true);
        return WHITTLE_EXIT_OK;
    }
    whittle_status status =
        whittle_reducer_set_string(cli->reducer, WHITTLE_OPTION_REMOVE_PASS, name);
    if (status == WHITTLE_ERR_ARGUMENT)
        return whittle_cli_misuse(cli, "%s; --list-passes shows the names",
                                  whittle_reducer_error(cli->reducer));
    return whittle_cli_check(cli, status);
}

/* Copies the next item that is not empty, and moves past it. */
static bool next_item(const char **list, const char *separator, char item[PATH_MAX])
{
    *list += strspn(*list, separator);
    size_t size = strcspn(*list, separator);
    snprintf(item, PATH_MAX, "%.*s", (int)size, *list);
    *list += size;
    return size > 0;
}

int whittle_cli_remove_passes(whittle_cli *cli)
{
    char name[PATH_MAX];
    for (const whittle_cli_given *given = cli->given; given->option; given++)
        if (strcmp(given->option->name, "remove-pass") == 0)
            for (const char *list = given->value; next_item(&list, ",", name);)
                WHITTLE_CLI_TRY(remove_pass(cli, name, given->sequel));
    return WHITTLE_EXIT_OK;
}

static int add_parse_flag(whittle_cli *cli, const char *prefix, const char *value)
{
    char flag[PATH_MAX + 16];
    snprintf(flag, sizeof flag, "%s%s", prefix, value);
    return whittle_cli_set(cli, WHITTLE_OPTION_ADD_PARSE_FLAG, flag);
}

static int apply_variables(whittle_cli *cli, const char *folders, const char *triple)
{
    char folder[PATH_MAX], real[PATH_MAX];
    while (folders && next_item(&folders, ":", folder))
        WHITTLE_CLI_TRY(add_parse_flag(cli, "-I", realpath(folder, real) ? real : folder));
    return triple && *triple ? add_parse_flag(cli, "--target=", triple) : WHITTLE_EXIT_OK;
}

int whittle_cli_dropin(whittle_cli *cli)
{
    /* C-Vise renames only on request, and its users' habits may count on that. */
    bool renaming = whittle_cli_value(cli, "renaming");
    if (renaming || strncmp(cli->program, "cvise", 5) == 0)
        whittle_reducer_set_switch(cli->reducer, WHITTLE_OPTION_KEEP_NAMES, !renaming);

    WHITTLE_CLI_TRY(
        apply_variables(cli, getenv("CREDUCE_INCLUDE_PATH"), getenv("CREDUCE_TARGET_TRIPLE")));
    return apply_variables(cli, getenv("CVISE_INCLUDE_PATH"), getenv("CVISE_TARGET_TRIPLE"));
}
