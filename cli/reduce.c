/* whittle TEST FILE...: the user's own test, in C-Reduce's convention. */
#include "cli.h"

static const whittle_cli_option options[] = {
    { "commands", 'c', "LINE", "a shell line in place of TEST" },
    { "tidy", 0, NULL, "make no backup", WHITTLE_CLI_SWITCH, WHITTLE_OPTION_NO_BACKUP },
    { "not-c", 0, NULL, "treat every file as plain text", WHITTLE_CLI_SWITCH,
      WHITTLE_OPTION_NOT_C },
    { "skip-checks", 's', NULL, "go on if FILE fails the test or an empty one passes",
      WHITTLE_CLI_SWITCH, WHITTLE_OPTION_SKIP_CHECKS },
    { "also-interesting", 0, "STATUS", "save the candidates that get this exit status",
      WHITTLE_CLI_NUMBER, WHITTLE_OPTION_ALSO_INTERESTING },
    { "no-cache", 0, NULL, "remember no verdicts", WHITTLE_CLI_SWITCH, WHITTLE_OPTION_NO_CACHE },
    { "print-diff", 0, NULL, "show each change as a diff" },
    { "stats", 0, NULL, "end with the tries and wins of each pass" },
    { NULL },
};

static int run(whittle_cli *cli)
{
    const char *line = whittle_cli_value(cli, "commands");
    int tests = line ? 0 : 1;

    if (cli->operand_count <= tests)
        return whittle_cli_misuse(cli, line ? "name a file to reduce"
                                            : "name a test and a file to reduce, or a command");
    WHITTLE_CLI_TRY(whittle_cli_dropin(cli));
    WHITTLE_CLI_TRY(
        whittle_cli_check(cli, line ? whittle_reducer_use_command(cli->reducer, line)
                                    : whittle_reducer_use_script(cli->reducer, cli->operands[0])));
    whittle_reducer_set_switch(cli->reducer, WHITTLE_OPTION_IN_PLACE, true);
    return whittle_cli_run(cli, cli->operands + tests, cli->operand_count - tests);
}

const whittle_cli_command whittle_cli_reduce = {
    .name = "",
    .summary = "reduce with a test script of your own",
    .usage = "whittle [OPTION...] TEST FILE...\n"
             "whittle [OPTION...] -c LINE FILE...\n",
    .about = "Makes FILE as small as it can while TEST still passes. TEST runs with no\n"
             "arguments in a fresh folder that holds the candidate under the same relative\n"
             "name, and exit status 0 means \"still fails\". FILE may be several files or a\n"
             "folder. It is reduced in place, after it is saved as FILE.orig. Stop at any\n"
             "time: the same command carries on.\n"
             "\n"
             "The options of creduce and cvise are accepted too.\n",
    .examples = "whittle ./test.sh big.c\n"
                "whittle -c 'gcc -O2 -c big.c 2>&1 | grep \"internal compiler error\"' big.c\n"
                "whittle -j 8 --extra data.bin ./test.sh project\n",
    .groups = { options, whittle_cli_search_options, whittle_cli_general_options,
                whittle_cli_dropin_options },
    .run = run,
};
