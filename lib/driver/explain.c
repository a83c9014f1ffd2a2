/* Most tests that fail in a job's folder work where the user tried them. The cause is never
 * looked for by running the test among the user's files, which it might change. */
#include "driver/explain.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "runner/outcome.h"
#include "source/include.h"
#include "tester/user_test.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_SEARCHED = 1 << 16 /* bytes of each text in which paths are looked for */
};

static whittle_text text_of_test(whittle_arena *arena, const whittle_own_test *test)
{
    whittle_text text = whittle_text_of(test->line ? test->line : "");
    whittle_error ignored;
    if (test->script && whittle_file_read(arena, test->script, &text, &ignored) != WHITTLE_OK)
        return whittle_text_of("");
    return memchr(text.bytes, '\0', text.size) ? whittle_text_of("") : text;
}

static void add_ending(whittle_buffer *message, const whittle_outcome *outcome)
{
    if (outcome->ending == WHITTLE_EXITED)
        whittle_buffer_format(message, "exit status %d, where 0 means \"still fails\"",
                              outcome->code);
    else
        whittle_buffer_format(message, "it %s", whittle_outcome_ending(message->arena, outcome));
}

static void add_output(whittle_buffer *message, const char *title, whittle_text stream)
{
    whittle_text tail = whittle_text_of(whittle_output_tail(message->arena, stream));

    if (stream.size > 0)
        whittle_buffer_format(message, "\nIts %s:\n    %s", title,
                              whittle_text_replace(message->arena, tail, "\n", "\n    ").bytes);
}

/* `name` is relative to the working directory. */
static bool is_only_here(whittle_arena *arena, const whittle_driver *driver, const char *name)
{
    if (*name == '/' || !name[strspn(name, "./")] || access(name, F_OK) != 0)
        return false;
    const char *below = whittle_path_below(whittle_path_absolute(arena, NULL, "."),
                                           whittle_path_absolute(arena, NULL, name));
    return !below || !whittle_input_holds(&driver->input, below);
}

/* The first word that is such a path, other than one that the text writes to. */
static const char *find_in_words(whittle_arena *arena, const whittle_driver *driver,
                                 whittle_text text)
{
    static const char separators[] = " \t\r\n\"'`<>|&;:(),=";
    const char *at = whittle_text_copy(
                         arena, (whittle_text){ text.bytes, WHITTLE_MIN(text.size, MOST_SEARCHED) })
                         .bytes;
    const char *script = driver->request->test.script;
    bool written = false;

    while (*at) {
        size_t gap = strspn(at, separators), size = strcspn(at + gap, separators);
        const char *word = whittle_format(arena, "%.*s", (int)size, at + gap);
        const char *path =
            word + (whittle_starts_with(word, "-I") || whittle_starts_with(word, "-L") ? 2 : 0);
        written |= memchr(at, '>', gap) != NULL;
        if (!written && is_only_here(arena, driver, path) && !whittle_ends_with(path, "a.out") &&
            !(script && strcmp(whittle_path_base(path), whittle_path_base(script)) == 0))
            return path;
        written = strcmp(word, "-o") == 0;
        at += gap + (*word == '#' ? strcspn(at + gap, "\n") : size);
    }
    return NULL;
}

/* A test often hides the compiler's complaint about a missing header. */
static const char *find_in_includes(whittle_arena *arena, const whittle_driver *driver)
{
    WHITTLE_EACH (place, &driver->layout.places) {
        const whittle_file *file = whittle_fileset_find(&driver->input.files, place->name);
        if (!file)
            continue;
        whittle_includes includes = whittle_includes_of(arena, file->text);
        WHITTLE_EACH (include, &includes) {
            if (!include->quoted)
                continue;
            const char *path = whittle_format(arena, "%.*s%s",
                                              (int)(whittle_path_base(place->given) - place->given),
                                              place->given, include->name);
            if (is_only_here(arena, driver, path))
                return path;
        }
    }
    return NULL;
}

static const char *cause_in_encoding(whittle_text script)
{
    const char *first_end = strchr(script.bytes, '\n');

    if (whittle_starts_with(script.bytes, "\xEF\xBB\xBF"))
        return "the script starts with a byte order mark (BOM). Save it without one.";
    if (whittle_starts_with(script.bytes, "#!") && first_end && first_end[-1] == '\r')
        return "the #! line ends in CRLF. Save the script with LF line endings.";
    if (whittle_text_contains(script, "\r\n"))
        return "the script has CRLF line endings. Save it with LF.";
    return NULL;
}

/* The tester has no limit to offer, since it has seen no run that passes. */
static bool passes_with_argument(whittle_arena *arena, const whittle_driver *driver)
{
    const whittle_own_test *test = &driver->request->test;
    const whittle_fileset *files = &driver->input.files;
    whittle_user_test_options options = {
        .path = test->script, .line = test->line, .shell = test->shell, .input = &driver->input
    };
    whittle_trial trial = { .arena = arena,
                            .files = files,
                            .time_limit = 10 + 10 * driver->first.outcome.seconds };
    whittle_oracle *oracle;
    whittle_error ignored;

    WHITTLE_PUSH(arena, &options.arguments, files->items[0].name);
    return whittle_user_test_open(arena, &options, &oracle, &ignored) == WHITTLE_OK &&
           whittle_oracle_ask(oracle, false, driver->request->runner, &trial, &ignored) ==
               WHITTLE_OK &&
           trial.answer == WHITTLE_ANSWER_YES;
}

static const char *likely_cause(whittle_arena *arena, const whittle_driver *driver,
                                const whittle_outcome *outcome)
{
    whittle_text text = text_of_test(arena, &driver->request->test);
    if (cause_in_encoding(text))
        return cause_in_encoding(text);

    const whittle_pattern *argument = whittle_pattern_of(arena, "\\$\\{?[1@*]|argv|ARGV");
    if ((text.size == 0 || whittle_pattern_find(arena, argument, text, NULL)) &&
        passes_with_argument(arena, driver))
        return "the test expects an argument, and gets none. Name the file in it.";

    const char *hint = whittle_outcome_hint(arena, outcome);
    if (hint)
        return hint;

    const char *path = find_in_words(arena, driver, outcome->err);
    path = path ? path : find_in_includes(arena, driver);
    path = path ? path : find_in_words(arena, driver, text);
    if (path)
        return whittle_format(arena,
                              "the relative path %s works here, but not in the scratch folder "
                              "where the test runs. Add it with --extra, or make it absolute.",
                              path);
    if (outcome->ending == WHITTLE_EXITED && outcome->code == 127)
        return "a program that the test runs was not found.";
    return NULL;
}

whittle_status whittle_explain_refusal(const whittle_driver *driver)
{
    whittle_arena *arena = driver->arena;
    const whittle_own_test *test = &driver->request->test;
    const whittle_fileset *files = &driver->input.files;
    whittle_buffer message = { .arena = arena };

    whittle_buffer_string(&message, "the original does not pass the test");
    if (test->script || test->line) {
        whittle_buffer_string(&message, ": ");
        add_ending(&message, &driver->first.outcome);
        add_output(&message, "standard output", driver->first.outcome.out);
        add_output(&message, "standard error", driver->first.outcome.err);

        const char *cause = likely_cause(arena, driver, &driver->first.outcome);
        if (cause)
            whittle_buffer_format(&message, "\nLikely cause: %s", cause);
        else
            whittle_buffer_format(&message,
                                  "\nThe test runs with no arguments, in a fresh folder that "
                                  "holds only %s%s.",
                                  files->items[0].name,
                                  files->count + driver->input.extras.count > 1
                                      ? " and the other files that were named"
                                      : "");
        if (!cause && driver->first.outcome.confined)
            whittle_buffer_string(&message,
                                  " If it needs sudo, a container or the like, give --no-sandbox.");
        whittle_buffer_string(&message, "\nNothing was changed.");
    }
    return whittle_fail(driver->error, WHITTLE_ERR_UNINTERESTING, "%s",
                        whittle_buffer_view(&message).bytes);
}

whittle_status whittle_explain_unstartable(const whittle_driver *driver)
{
    whittle_arena *arena = driver->arena;
    const whittle_own_test *test = &driver->request->test;
    struct stat about;
    if (!test->script || stat(test->script, &about) != 0 || !S_ISREG(about.st_mode))
        return WHITTLE_ERR_ARGUMENT;

    const char *cause = cause_in_encoding(text_of_test(arena, test));
    return whittle_fail(driver->error, WHITTLE_ERR_UNINTERESTING,
                        "the original does not pass the test: %s%s%s\nNothing was changed.",
                        whittle_format(arena, "%s", driver->error->message),
                        cause ? "\nLikely cause: " : "", cause ? cause : "");
}

whittle_status whittle_explain_vacuous(const whittle_driver *driver)
{
    whittle_arena *arena = driver->arena;
    const whittle_own_test *test = &driver->request->test;
    whittle_text text = text_of_test(arena, test);
    const char *cause = test->open ? "it never reads the file that its argument names."
                                   : "it checks too little, or it never reads the candidate.";

    WHITTLE_EACH (place, &driver->layout.places) {
        const char *folder = whittle_path_folder(arena, place->path);
        if (whittle_text_contains(text, place->path))
            cause = whittle_format(arena,
                                   "it reads the original at %s. The candidate is %s, in the "
                                   "folder where the test starts.",
                                   place->path, *place->name ? place->name : ".");
        else if (whittle_text_contains(text, "cd ") &&
                 (whittle_text_contains(text, folder) || whittle_text_contains(text, "$0")))
            cause = "it leaves the folder where it starts, which holds the candidate.";
    }
    return whittle_fail(driver->error, WHITTLE_ERR_VACUOUS,
                        "the test also accepts an empty file, so it cannot guide a reduction\n"
                        "Likely cause: %s\nNothing was changed.",
                        cause);
}
