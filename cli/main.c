/* whittle, the program: picks the command, parses its options and runs it. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const whittle_cli_command *const whittle_cli_commands[] = {
    &whittle_cli_reduce, &whittle_cli_crash, &whittle_cli_release,
    &whittle_cli_kernel, &whittle_cli_batch, NULL,
};

static int print_version(const whittle_cli *cli)
{
    const char *parser;
    printf("whittle %s\n", whittle_version());
    WHITTLE_CLI_TRY(whittle_cli_check(cli, whittle_reducer_parser_version(cli->reducer, &parser)));
    printf("libclang: %s\n", parser);
    return WHITTLE_EXIT_OK;
}

static void print_passes(void)
{
    for (size_t i = 0; whittle_builtin_pass_name(i); i++)
        printf("%-24s %s\n", whittle_builtin_pass_name(i), whittle_builtin_pass_summary(i));
}

static int run(whittle_cli *cli, int count, char **arguments)
{
    WHITTLE_CLI_TRY(whittle_cli_parse(cli, count, arguments));
    if (whittle_cli_value(cli, "help"))
        whittle_cli_help(cli->command);
    else if (whittle_cli_value(cli, "manual"))
        whittle_cli_manual();
    else if (whittle_cli_value(cli, "list-passes"))
        print_passes();
    else if (whittle_cli_value(cli, "version"))
        return print_version(cli);
    else
        return cli->command->run(cli);
    return WHITTLE_EXIT_OK;
}

int main(int count, char **arguments)
{
    /* With a standard stream closed, the next file opened would be printed to. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return WHITTLE_EXIT_SYSTEM;

    /* A reader that leaves, as `head` does, is no reason to stop. Nor may a size limit kill. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    whittle_cli cli = { .program = program_invocation_short_name, .command = &whittle_cli_reduce };
    if (strncmp(cli.program, "creduce", 7) != 0 && strncmp(cli.program, "cvise", 5) != 0)
        cli.command = whittle_cli_choose(&count, arguments);

    int status = whittle_cli_check(&cli, whittle_reducer_new(&cli.reducer));
    if (status == WHITTLE_EXIT_OK)
        status = run(&cli, count, arguments);
    whittle_reducer_free(cli.reducer);
    free(cli.given);
    free((void *)cli.operands);
    return status;
}
