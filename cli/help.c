/* --help and the manual page: two renderings of the commands' tables. */
#include "cli.h"

#include <stdio.h>
#include <string.h>

static const char exit_statuses[] =
    "0      finished, or stopped by --max-time or --max-tests\n"
    "1      the system failed: no memory, a full disk, a missing helper\n"
    "2      a mistake in the command line, or input that cannot be used\n"
    "3      the original does not show the failure\n"
    "4      the outcome does not depend on the input\n"
    "5      the input is past a limit\n"
    "6      another run, or an editor, has the same files\n"
    "7      batch --fail-on-new: there are new bugs\n"
    "128+N  stopped by signal N; the best result so far is saved\n";

static const char environment[] =
    "TMPDIR                 where the scratch folders go\n"
    "NO_COLOR               no colour in the live display\n"
    "CREDUCE_INCLUDE_PATH   more include folders for the parser; or CVISE_...\n"
    "CREDUCE_TARGET_TRIPLE  the parser's target; or CVISE_...\n";

static void print_lines(const char *first, const char *others, const char *lines)
{
    for (const char *prefix = first; *lines; prefix = others) {
        int size = (int)strcspn(lines, "\n");
        printf("%s%.*s\n", prefix, size, lines);
        lines += size + (lines[size] == '\n');
    }
}

static const char *spelling(const whittle_cli_option *option, char text[64])
{
    snprintf(text, 64, "%s--%s%s%s",
             option->letter ? (char[]){ '-', option->letter, ',', ' ', '\0' } : "", option->name,
             option->argument && *option->argument != '[' ? " " : "",
             option->argument ? option->argument : "");
    return text;
}

void whittle_cli_help(const whittle_cli_command *command)
{
    char text[64];

    print_lines("Usage: ", "       ", command->usage);
    if (command == &whittle_cli_reduce)
        puts("       whittle COMMAND ...\n\nCommands, which need no script; each has a --help:");
    for (size_t i = 1; command == &whittle_cli_reduce && whittle_cli_commands[i]; i++)
        printf("  %-8s %s\n", whittle_cli_commands[i]->name, whittle_cli_commands[i]->summary);

    printf("\n%s\nOptions:\n", command->about);
    for (const whittle_cli_option *const *group = command->groups; *group; group++)
        for (const whittle_cli_option *option = *group; option->name; option++)
            if (option->help)
                printf("  %-26s %s\n", spelling(option, text), option->help);
    puts("\nExamples:");
    print_lines("  ", "  ", command->examples);
    puts("\nExit status:");
    print_lines("  ", "  ", exit_statuses);
}

/* Escaped so that an example can be pasted from the page into a shell. */
static void print_roff(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (const char *at = text; *at; at++) {
        bool starts_line = at == text || at[-1] == '\n';
        if (starts_line && *at == '.')
            fputs("\\&", stdout);
        if (*at == '\\' || *at == '-' || *at == '\'')
            fputs(*at == '\\' ? "\\e" : *at == '-' ? "\\-" : "\\(aq", stdout);
        else
            fputs(starts_line && *at == '\n' ? ".PP\n" : (char[]){ *at, '\0' }, stdout);
    }
    fputs(after, stdout);
}

static void print_roff_options(const whittle_cli_option *option)
{
    char text[64];
    for (; option->name; option++)
        if (option->help) {
            print_roff(".TP\n\\fB", spelling(option, text), "\\fR\n");
            print_roff("", option->help, "\n");
        }
}

void whittle_cli_manual(void)
{
    const whittle_cli_command *const *each;

    printf(".TH WHITTLE 1 \"\" \"whittle %s\"\n", whittle_version());
    puts(".SH NAME\nwhittle \\- reduce a C or OpenCL program that shows a compiler failure");
    puts(".SH SYNOPSIS");
    for (each = whittle_cli_commands; *each; each++)
        print_roff(".nf\n", (*each)->usage, ".fi\n");

    puts(".SH DESCRIPTION");
    for (each = whittle_cli_commands; *each; each++) {
        printf(".SS whittle %s\n", *(*each)->name ? (*each)->name : "TEST FILE...");
        print_roff("", (*each)->about, "");
        for (const whittle_cli_option *const *group = (*each)->groups; *group; group++)
            if (*group != whittle_cli_search_options && *group != whittle_cli_general_options)
                print_roff_options(*group);
        print_roff(".PP\nExamples:\n.PP\n.RS 2\n.nf\n", (*each)->examples, ".fi\n.RE\n");
    }
    puts(".SH OPTIONS OF EVERY COMMAND");
    print_roff_options(whittle_cli_search_options);
    print_roff_options(whittle_cli_general_options);
    print_roff(".SH EXIT STATUS\n.nf\n", exit_statuses, ".fi\n");
    print_roff(".SH ENVIRONMENT\n.nf\n", environment, ".fi\n");
    puts(".SH SEE ALSO\nThe pages in share/doc/whittle, under the prefix that whittle is "
         "installed in.");
}
