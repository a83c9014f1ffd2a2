/* whittle crash, release and kernel: the commands in which whittle writes the test. */
#include "cli.h"
#include "display.h"

#include <string.h>

static const whittle_cli_option shared_options[] = {
    { "output", 'o', "DIR", "the output folder (default: whittle-out)", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_OUTPUT },
    { "diagnose-only", 0, NULL, "give the verdict, and do not reduce", WHITTLE_CLI_SWITCH,
      WHITTLE_OPTION_DIAGNOSE_ONLY },
    { "stats", 0, NULL, "end with the tries and wins of each pass" },
    { NULL },
};

static const whittle_cli_option crash_options[] = {
    { "match", 0, "REGEX", "a pattern in the output, in place of the signature", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_MATCH },
    { NULL },
};

int whittle_cli_use_crash(whittle_cli *cli)
{
    return whittle_cli_check(cli, whittle_reducer_use_crash(cli->reducer, cli->after_dashes,
                                                            (size_t)cli->after_dashes_count));
}

static int run_crash(whittle_cli *cli)
{
    if (cli->operand_count == 0)
        return whittle_cli_misuse(cli, "give the compiler's command line after --");
    WHITTLE_CLI_TRY(whittle_cli_use_crash(cli));
    return whittle_cli_run(cli, cli->operands, cli->operand_count - cli->after_dashes_count);
}

const whittle_cli_command whittle_cli_crash = {
    .name = "crash",
    .summary = "reduce a program that crashes or hangs a compiler",
    .usage = "whittle crash [OPTION...] [FILE...] -- COMPILER ARGUMENT...\n"
             "whittle crash [OPTION...] REPRODUCER.sh\n",
    .about = "Runs the command, takes the signature of the crash, and reduces the source and\n"
             "the flags while that signature stays. The input is taken from the command line\n"
             "unless it is named, and is never modified. The output folder gets the result,\n"
             "a script that reproduces it, and a report that is ready to file.\n",
    .examples = "whittle crash -- gcc -O2 -c big.c\n"
                "whittle crash -o bug --match 'Cannot select' -- clang -O1 -S big.c\n"
                "whittle crash /tmp/big-4f2a1c.sh\n",
    .groups = { shared_options, crash_options, whittle_cli_search_options,
                whittle_cli_general_options },
    .run = run_crash,
};

static const whittle_cli_option release_options[] = {
    { "debug", 0, "LINE", "a shell line that builds and runs the program" },
    { "release", 0, "LINE", "one that does so with another outcome" },
    { "tolerance", 0, "FRACTION", "how far printed numbers may differ, relatively",
      WHITTLE_CLI_NUMBER, WHITTLE_OPTION_TOLERANCE },
    { "compiler", 0, "PATH", "a compiler to ask besides the installed ones", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_COMPILER },
    { NULL },
};

static int run_release(whittle_cli *cli)
{
    const char *debug = whittle_cli_value(cli, "debug");
    const char *release = whittle_cli_value(cli, "release");

    if (!debug || !release)
        return whittle_cli_misuse(cli, "both --debug and --release are needed");
    WHITTLE_CLI_TRY(
        whittle_cli_check(cli, whittle_reducer_use_release(cli->reducer, debug, release)));
    return whittle_cli_run(cli, cli->operands, cli->operand_count);
}

const whittle_cli_command whittle_cli_release = {
    .name = "release",
    .summary = "explain and reduce a program that works in debug and fails in release",
    .usage = "whittle release [OPTION...] --debug LINE --release LINE [FILE...]\n",
    .about = "Works out how the two builds differ, and whether the program or the compiler is\n"
             "at fault. Then reduces the program while the failure and its cause stay. FILE\n"
             "may be several files or a folder, and is never modified. The output folder gets\n"
             "the result, a script that reproduces it, and a report with the verdict.\n",
    .examples = "whittle release --debug 'gcc -O0 p.c -o d && ./d' \\\n"
                "                --release 'gcc -O2 p.c -o r && ./r' p.c\n"
                "whittle release --diagnose-only --debug 'make -C proj debug && proj/d/t' \\\n"
                "                --release 'make -C proj release && proj/r/t' proj\n",
    .groups = { release_options, shared_options, whittle_cli_search_options,
                whittle_cli_general_options },
    .run = run_release,
};

static const whittle_cli_option kernel_options[] = {
    { "debug", 0, "OPTIONS", "build options (default: -cl-opt-disable)" },
    { "release", 0, "OPTIONS", "those of the other side (default: none)" },
    { "launch", 0, "FILE", "the launch, in Oclgrind's .sim format", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_LAUNCH },
    { "device", 0, "TEXT", "the device's number, or part of its name" },
    { "debug-device", 0, "TEXT", "the debug side's alone, which may be oclgrind" },
    { "release-device", 0, "TEXT", "the device of the release side alone" },
    { "debug-env", 0, "NAME=VALUE", "a variable for the driver of the debug side",
      WHITTLE_CLI_STRING, WHITTLE_OPTION_DEBUG_ENVIRONMENT },
    { "release-env", 0, "NAME=VALUE", "one for that of the release side", WHITTLE_CLI_STRING,
      WHITTLE_OPTION_RELEASE_ENVIRONMENT },
    { "list-devices", 0, NULL, "list the OpenCL devices" },
    { "tolerance", 0, "FRACTION", "how far numbers in buffers may differ, relatively",
      WHITTLE_CLI_NUMBER, WHITTLE_OPTION_TOLERANCE },
    { NULL },
};

static int set_device(whittle_cli *cli, whittle_option side, const char *name)
{
    const char *device = whittle_cli_value(cli, name);
    return whittle_cli_set(cli, side, device ? device : whittle_cli_value(cli, "device"));
}

int whittle_cli_use_kernel(whittle_cli *cli)
{
    WHITTLE_CLI_TRY(set_device(cli, WHITTLE_OPTION_DEBUG_DEVICE, "debug-device"));
    WHITTLE_CLI_TRY(set_device(cli, WHITTLE_OPTION_RELEASE_DEVICE, "release-device"));
    return whittle_cli_check(cli, whittle_reducer_use_kernel(cli->reducer,
                                                             whittle_cli_value(cli, "debug"),
                                                             whittle_cli_value(cli, "release")));
}

static int run_kernel(whittle_cli *cli)
{
    if (whittle_cli_value(cli, "list-devices")) {
        const char *lines;
        WHITTLE_CLI_TRY(whittle_cli_check(cli, whittle_reducer_list_devices(cli->reducer, &lines)));
        whittle_display_print(stdout, "%s", lines);
        return WHITTLE_EXIT_OK;
    }
    if (cli->operand_count == 0)
        return whittle_cli_misuse(cli, "name the kernel's source file, or an application after --");
    WHITTLE_CLI_TRY(whittle_cli_use_kernel(cli));

    /* A kernel's file may follow the dashes too. */
    const char *ending = cli->after_dashes_count ? strrchr(cli->after_dashes[0], '.') : NULL;
    if (!cli->after_dashes_count ||
        (ending && (!strcasecmp(ending, ".cl") || !strcmp(ending, ".ocl"))))
        return whittle_cli_run(cli, cli->operands, cli->operand_count);
    WHITTLE_CLI_TRY(whittle_cli_check(
        cli, whittle_reducer_use_application(
                 cli->reducer, cli->after_dashes, (size_t)cli->after_dashes_count,
                 whittle_cli_value(cli, "debug"), whittle_cli_value(cli, "release"))));
    return whittle_cli_run(cli, cli->operands, cli->operand_count - cli->after_dashes_count);
}

const whittle_cli_command whittle_cli_kernel = {
    .name = "kernel",
    .summary = "explain and reduce an OpenCL kernel that fails to build or runs wrongly",
    .usage = "whittle kernel [OPTION...] -- APPLICATION ARGUMENT...\n"
             "whittle kernel [OPTION...] KERNEL.cl\n"
             "whittle kernel --list-devices\n",
    .about = "Builds and runs the kernel with two sets of options, or on two devices, and in\n"
             "Oclgrind, and works out how they differ and who is at fault. Then reduces the\n"
             "kernel and its launch. Given an application, records its launches and takes the\n"
             "first that goes wrong. Given a kernel without --launch, guesses a launch. The\n"
             "output folder also gets a host program that shows the failure.\n",
    .examples = "whittle kernel -- python3 app.py\n"
                "whittle kernel k.cl --launch k.sim --debug=-cl-opt-disable --release=''\n"
                "whittle kernel k.cl --debug-device pthread --release-device NVIDIA\n",
    .groups = { kernel_options, shared_options, whittle_cli_search_options,
                whittle_cli_general_options },
    .run = run_kernel,
};
