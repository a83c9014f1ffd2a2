/* From the tables of a command to getopt_long(), and from what it finds to the library. */
#include "cli.h"
#include "display.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const whittle_cli_option whittle_cli_search_options[] = {
    { "jobs", 'j', "N", "run N tests at once (default: one per CPU)", WHITTLE_CLI_NUMBER,
      WHITTLE_OPTION_JOBS },
    { "timeout", 0, "SECONDS", "a fixed time limit for one test", WHITTLE_CLI_NUMBER,
      WHITTLE_OPTION_TIMEOUT },
    { "max-time", 0, "SECONDS", "stop after this long; 90s, 10m and 2h work too",
      WHITTLE_CLI_NUMBER, WHITTLE_OPTION_MAX_SECONDS },
    { "max-tests", 0, "N", "stop after N tests", WHITTLE_CLI_NUMBER, WHITTLE_OPTION_MAX_TESTS },
    { "extra", 0, "PATH", "a file or folder that is needed, but not reduced" },
    { "writable", 0, "PATH", "a file or folder that every test may change", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_WRITABLE },
    { "no-sandbox", 0, NULL, "let tests change any file, and use sudo or containers",
      WHITTLE_CLI_SWITCH, WHITTLE_OPTION_NO_SANDBOX },
    { "keep-names", 0, NULL, "rename nothing", WHITTLE_CLI_SWITCH, WHITTLE_OPTION_KEEP_NAMES },
    { "allow-invalid", 0, NULL, "let valid input become invalid", WHITTLE_CLI_SWITCH,
      WHITTLE_OPTION_ALLOW_INVALID },
    { "parse-flags", 0, "FLAGS", "parse with these flags, not the compiler's own",
      WHITTLE_CLI_STRING, WHITTLE_OPTION_PARSE_FLAGS },
    { "thorough", 0, NULL, "also try what is very unlikely to work", WHITTLE_CLI_SWITCH,
      WHITTLE_OPTION_THOROUGH },
    { "remove-pass", 0, "NAME,...", "leave out these passes" },
    { "list-passes", 0, NULL, "list the passes" },
    { "save-temps", 0, NULL, "leave the scratch folders behind", WHITTLE_CLI_SWITCH,
      WHITTLE_OPTION_KEEP_SCRATCH },
    { NULL },
};

const whittle_cli_option whittle_cli_general_options[] = {
    { "quiet", 'q', NULL, "print only errors" },
    { "log-file", 0, "FILE", "append progress to FILE instead of showing it" },
    { "help", 'h', NULL, "show this help" },
    { "version", 0, NULL, "show the versions of whittle and its libclang" },
    { "manual" },
    { NULL },
};

enum {
    MOST_OPTIONS = 96,
    FIRST_CODE = 256, /* getopt_long() returns this plus the index, or a letter */
    OPERAND = 1
};

typedef struct grammar {
    const whittle_cli_option *options[MOST_OPTIONS];
    struct option words[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 3];
    int count;
} grammar;

static void build_grammar(grammar *out, const whittle_cli_command *command)
{
    /* Operands come back in order, and a missing value is told from an unknown option. */
    *out = (grammar){ .letters = "-:" };
    char *letter = out->letters + 2;

    for (const whittle_cli_option *const *group = command->groups; *group; group++)
        for (const whittle_cli_option *each = *group; each->name && out->count < MOST_OPTIONS;
             each++) {
            out->options[out->count] = each;
            int takes = !each->argument          ? no_argument
                        : *each->argument == '[' ? optional_argument
                                                 : required_argument;
            out->words[out->count] =
                (struct option){ each->name, takes, NULL, FIRST_CODE + out->count };
            out->count++;
            if (each->letter)
                *letter++ = each->letter;
            if (each->letter && each->argument)
                *letter++ = ':';
        }
    optind = 0;
    opterr = 0;
}

static const whittle_cli_option *option_of(const grammar *known, int code)
{
    for (int i = 0; i < MOST_OPTIONS && known->options[i]; i++)
        if (code == FIRST_CODE + i || (code && code == known->options[i]->letter))
            return known->options[i];
    return NULL;
}

const whittle_cli_command *whittle_cli_choose(int *count, char **arguments)
{
    grammar known;
    int code;

    /* Options may come before the name. After -c, the first operand is a file. */
    build_grammar(&known, &whittle_cli_reduce);
    while ((code = getopt_long(*count, arguments, known.letters, known.words, NULL)) != OPERAND) {
        const whittle_cli_option *option = option_of(&known, code);
        if (code == -1 || (option && option->letter == 'c'))
            return &whittle_cli_reduce;
    }
    for (const whittle_cli_command *const *each = whittle_cli_commands + 1; *each; each++)
        if (strcmp((*each)->name, optarg) == 0) {
            memmove(&arguments[optind - 1], &arguments[optind],
                    (size_t)(--*count - optind + 2) * sizeof *arguments);
            return *each;
        }
    return &whittle_cli_reduce;
}

int whittle_cli_misuse(const whittle_cli *cli, const char *format, ...)
{
    char problem[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(problem, sizeof problem, format, values);
    va_end(values);
    whittle_display_print(stderr, "whittle: %s\nTry 'whittle %s%s--help'.\n", problem,
                          cli->command->name, *cli->command->name ? " " : "");
    return WHITTLE_EXIT_USAGE;
}

static int exit_status(whittle_status status)
{
    switch (status) {
    case WHITTLE_OK:
        return WHITTLE_EXIT_OK;
    case WHITTLE_ERR_ARGUMENT:
        return WHITTLE_EXIT_USAGE;
    case WHITTLE_ERR_UNINTERESTING:
        return WHITTLE_EXIT_UNINTERESTING;
    case WHITTLE_ERR_VACUOUS:
        return WHITTLE_EXIT_VACUOUS;
    case WHITTLE_ERR_LIMIT:
        return WHITTLE_EXIT_LIMIT;
    case WHITTLE_ERR_BUSY:
        return WHITTLE_EXIT_BUSY;
    default:
        return WHITTLE_EXIT_SYSTEM;
    }
}

int whittle_cli_check(const whittle_cli *cli, whittle_status status)
{
    if (status != WHITTLE_OK)
        whittle_display_tell(stderr, "whittle: %s\n", whittle_reducer_error(cli->reducer));
    return exit_status(status);
}

int whittle_cli_set(whittle_cli *cli, whittle_option option, const char *value)
{
    return whittle_cli_check(cli, whittle_reducer_set_string(cli->reducer, option, value));
}

static bool read_number(const whittle_cli_given *given, double *number)
{
    char *unit;
    *number = strtod(given->value, &unit);
    if (unit == given->value || !*unit)
        return unit != given->value;
    if (strcmp(given->option->argument, "SECONDS") != 0 || unit[1] || !strchr("smh", *unit))
        return false;
    *number *= *unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1;
    return true;
}

static int apply(whittle_cli *cli, const whittle_cli_given *given)
{
    const whittle_cli_option *option = given->option;
    whittle_status status = WHITTLE_OK;
    double number;

    switch (option->action) {
    case WHITTLE_CLI_READ:
        break;
    case WHITTLE_CLI_SWITCH:
        status = whittle_reducer_set_switch(cli->reducer, option->sets, true);
        break;
    case WHITTLE_CLI_STRING:
        status = whittle_reducer_set_string(cli->reducer, option->sets, given->value);
        break;
    case WHITTLE_CLI_NUMBER:
        if (!read_number(given, &number))
            return whittle_cli_misuse(cli, "--%s needs a number, not '%s'", option->name,
                                      given->value);
        /* -1 is how C-Reduce spells "none". */
        if (option->sets == WHITTLE_OPTION_ALSO_INTERESTING && number == -1)
            number = 0;
        status = whittle_reducer_set_number(cli->reducer, option->sets, number);
        break;
    }
    if (status == WHITTLE_ERR_ARGUMENT)
        return whittle_cli_misuse(cli, "--%s: %s", option->name,
                                  whittle_reducer_error(cli->reducer));
    return whittle_cli_check(cli, status);
}

static int refuse_option(const whittle_cli *cli, int code, const char *word)
{
    if (code == ':')
        return whittle_cli_misuse(cli, "%s needs a value", word);
    const char *hint = cli->command == &whittle_cli_crash ? "; the compiler goes after --" : "";
    if (optopt > 0 && optopt < FIRST_CODE)
        return whittle_cli_misuse(cli, "unknown option -%c%s", optopt, hint);
    return whittle_cli_misuse(cli, "%s %s%s", optopt ? "unexpected value in" : "unknown option",
                              word, hint);
}

int whittle_cli_parse(whittle_cli *cli, int count, char **arguments)
{
    size_t room = 1;
    for (int i = 0; i < count; i++)
        room += strlen(arguments[i]) + 1;
    whittle_cli_given *given = cli->given = calloc(room, sizeof *cli->given);
    cli->operands = calloc((size_t)count + 1, sizeof *cli->operands);
    if (!cli->given || !cli->operands) {
        perror("whittle");
        return WHITTLE_EXIT_SYSTEM;
    }

    grammar known;
    build_grammar(&known, cli->command);
    for (int code;
         (code = getopt_long(count, arguments, known.letters, known.words, NULL)) != -1;) {
        const whittle_cli_option *option = option_of(&known, code);
        if (code == OPERAND) {
            cli->operands[cli->operand_count++] = optarg;
            continue;
        }
        if (!option)
            return refuse_option(cli, code, arguments[optind - 1]);
        *given = (whittle_cli_given){ option, optarg ? optarg : "" };
        WHITTLE_CLI_TRY(apply(cli, given));
        for (int more = whittle_cli_dropin_words(given); more > 0 && optind < count; more--)
            given->sequel = arguments[optind++];
        given++;
    }

    cli->after_dashes = (const char *const *)cli->operands + cli->operand_count;
    cli->after_dashes_count = count - optind;
    while (optind < count)
        cli->operands[cli->operand_count++] = arguments[optind++];
    return whittle_cli_remove_passes(cli);
}

const char *whittle_cli_value(const whittle_cli *cli, const char *name)
{
    const char *value = NULL;
    for (const whittle_cli_given *given = cli->given; given->option; given++)
        if (strcmp(given->option->name, name) == 0)
            value = given->value;
    return value;
}
