#include "diagnose/scripts/script.h"

#include "base/shell.h"
#include "diagnose/mode.h"

#include <string.h>

extern const char whittle_embedded_reproduce_sh[], whittle_embedded_test_sh[],
    whittle_embedded_allow_sh[];

static const char reproduce_name[] = "reproduce.sh", test_name[] = "test.sh";

typedef struct part {
    const char *place, *lines; /* the template's line, and what takes its place */
} part;

static const char *heading(whittle_arena *arena, const whittle_script *script,
                           const whittle_finding *finding)
{
    whittle_buffer out = { .arena = arena };
    whittle_text rest = whittle_text_of(finding->signature ? finding->signature : "");

    for (whittle_text line; whittle_text_next_line(&rest, &line);)
        whittle_buffer_format(&out, "#   %.*s\n", WHITTLE_SHOW(line));
    if (script->compiler)
        whittle_buffer_format(&out, "# To try another compiler, set CC.\nCC=${CC:-%s}\n",
                              whittle_shell_quote(arena, script->compiler));
    return whittle_buffer_view(&out).bytes;
}

static const char *check_line(whittle_arena *arena, const whittle_tally *tally)
{
    if (tally->failures == tally->runs)
        return "check";
    return whittle_format(arena,
                          "# It showed in %u runs of %u.\n"
                          "tries=%u\n"
                          "until check; do tries=$((tries - 1)); [ $tries -gt 0 ] || break; done\n"
                          "[ $tries -gt 0 ]",
                          tally->failures, tally->runs, 3 * whittle_runs_to_show(tally));
}

/* The files besides the sources that the output folder has for the scripts. */
static whittle_fileset extras_of(const whittle_subject *subject, const whittle_finding *finding)
{
    whittle_fileset extras = { 0 };

    WHITTLE_APPEND(subject->arena, &extras, &subject->diagnosis->input->extras);
    WHITTLE_EACH (file, &finding->attachments)
        if (strcmp(file->name, test_name) != 0 && strcmp(file->name, reproduce_name) != 0 &&
            !whittle_fileset_find(subject->files, file->name))
            WHITTLE_PUSH(subject->arena, &extras, *file);
    return extras;
}

static whittle_text write_script(const whittle_subject *subject, const char *template,
                                 const whittle_script *script, const whittle_finding *finding)
{
    whittle_arena *arena = subject->arena;
    whittle_buffer out = { .arena = arena }, bring = { .arena = arena };
    whittle_buffer guards = { .arena = arena };
    whittle_fileset extras = extras_of(subject, finding);

    WHITTLE_EACH (file, &extras)
        whittle_buffer_format(&bring, "bring %s\n", whittle_shell_quote(arena, file->name));
    if (script->guards) {
        whittle_buffer_string(
            &guards, "\n# The failure shows. The rest makes sure that its cause is the same.\n");
        whittle_script_add_function(&guards, whittle_embedded_allow_sh, "allow");
        whittle_buffer_string(&guards, script->guards);
    }
    const part parts[] = {
        { ": @heading@", heading(arena, script, finding) },
        { "# shellcheck disable=SC3045", "" },
        { ": @extras@", whittle_buffer_view(&bring).bytes },
        { ": @body@", script->body },
        { ": @guards@", whittle_buffer_view(&guards).bytes },
        { ": @check@", check_line(arena, &subject->diagnosis->evidence.tally) },
    };
    whittle_text rest = whittle_text_of(template);
    for (whittle_text line; whittle_text_next_line(&rest, &line);) {
        const char *lines = NULL;
        for (size_t i = 0; i < WHITTLE_COUNT(parts); i++)
            lines = whittle_text_is(line, parts[i].place) ? parts[i].lines : lines;
        whittle_buffer_text(&out, lines ? whittle_text_of(lines) : line);
        if (!lines || (*lines && !whittle_ends_with(lines, "\n")))
            whittle_buffer_string(&out, "\n");
    }
    return whittle_buffer_view(&out);
}

static whittle_status passes(whittle_subject *subject, const whittle_file *script,
                             const whittle_strings *environment, const whittle_finding *finding,
                             bool *passed, whittle_error *error)
{
    enum {
        LEAST_SECONDS = 300,
        SLOWDOWN = 100
    };
    whittle_arena *arena = subject->arena;
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    whittle_input folder = *diagnosis->input;
    whittle_fileset files = { 0 };
    whittle_outcome outcome;

    folder.extras = extras_of(subject, finding);
    folder = whittle_input_standalone(arena, &folder);
    WHITTLE_APPEND(arena, &files, subject->files);
    WHITTLE_PUSH(arena, &files, *script);

    double limit = LEAST_SECONDS + SLOWDOWN * diagnosis->original.sides[0].outcome.seconds;
    whittle_command command = { .shell = whittle_format(arena, "sh ./%s", script->name),
                                .time_limit = whittle_subject_time_left(subject, limit) };
    WHITTLE_PUSH(arena, &command.environment, "CC");
    WHITTLE_APPEND(arena, &command.environment, environment);
    WHITTLE_TRY(
        whittle_run_once(arena, diagnosis->runner, &folder, &files, &command, &outcome, error));
    if (outcome.ending == WHITTLE_OUT_OF_TIME && command.time_limit < limit)
        return whittle_fail(error, WHITTLE_ERR_LIMIT, "the time ran out");
    *passed = whittle_outcome_succeeded(&outcome);
    return WHITTLE_OK;
}

static void publish(const whittle_subject *subject, whittle_file file, bool passed,
                    whittle_finding *finding)
{
    const char *name = file.name;

    WHITTLE_EACH (earlier, &finding->attachments) {
        if (strcmp(earlier->name, name) == 0) {
            earlier->text = passed ? file.text : earlier->text;
            return;
        }
    }
    if (passed)
        WHITTLE_PUSH(subject->arena, &finding->attachments, file);
    else
        whittle_strings_add_once(
            subject->arena, &finding->evidence,
            whittle_format(subject->arena,
                           "%s did not show the failure when it was run, and was left out.", name));
}

static whittle_file draft(const whittle_subject *subject, const char *name, const char *template,
                          const whittle_script *script, const whittle_finding *finding)
{
    return (whittle_file){ .name = name,
                           .text = write_script(subject, template, script, finding),
                           .mode = 0755 };
}

/* test.sh does all that reproduce.sh does. Where the subject is about to be reduced, and a run is
 * dear, one answers for both. */
whittle_status whittle_scripts_publish(whittle_subject *subject, const whittle_script *script,
                                       whittle_finding *finding, whittle_error *error)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    const whittle_strings *environment = &script->environment;
    bool interim =
        subject->files == diagnosis->original.files && !diagnosis->settings.diagnose_only;
    whittle_script plain = *script;
    whittle_file test = { 0 };
    bool tests = false;

    plain.guards = NULL;
    const whittle_script *choices[] = { script, &plain };
    for (size_t i = script->guards ? 0 : 1;
         i < WHITTLE_COUNT(choices) && !script->without_test && !tests; i++) {
        test = draft(subject, test_name, whittle_embedded_test_sh, choices[i], finding);
        WHITTLE_TRY(passes(subject, &test, environment, finding, &tests, error));
    }
    whittle_file reproduce =
        draft(subject, reproduce_name, whittle_embedded_reproduce_sh, &plain, finding);
    bool reproduces = (interim || script->costly) && tests;
    if (!reproduces)
        WHITTLE_TRY(passes(subject, &reproduce, environment, finding, &reproduces, error));
    finding->scripts_fail = !reproduces || !(tests || script->without_test);
    publish(subject, reproduce, reproduces, finding);
    if (!script->without_test)
        publish(subject, test, tests, finding);
    return WHITTLE_OK;
}

void whittle_script_add_function(whittle_buffer *lines, const char *script, const char *name)
{
    const char *start = strstr(script, whittle_format(lines->arena, "\n%s()", name));
    whittle_text rest = whittle_text_of(start + 1);

    for (whittle_text line; whittle_text_next_line(&rest, &line) && line.size > 0;)
        if (!whittle_text_contains(line, "shellcheck"))
            whittle_buffer_format(lines, "%.*s\n", WHITTLE_SHOW(line));
}

void whittle_script_allow(whittle_buffer *lines, const whittle_guard *guard,
                          const whittle_defect_kind *kind)
{
    whittle_tolerated tolerated = whittle_guard_tolerates(guard, kind);

    whittle_buffer_format(lines, "allow %s %zu", whittle_shell_quote(lines->arena, kind->pattern),
                          tolerated.least);
    if (tolerated.most < SIZE_MAX)
        whittle_buffer_format(lines, " %zu", tolerated.most);
    whittle_buffer_format(lines, " # %s\n", kind->name);
}

void whittle_script_allow_reports(whittle_buffer *lines, const whittle_guard *guard,
                                  const char *file)
{
    const whittle_checker *checker = guard->probe->setup.checker;
    const whittle_defect_kind *kind;
    const char *any = whittle_shell_quote(lines->arena, whittle_defect_any_pattern);

    if (checker && checker->launcher)
        whittle_buffer_format(lines,
                              "grep -E -A3 %s %s |\n"
                              "    awk '!/%s/ { print line; line = $0 } /%s.*(%s)/ { line = \"\" } "
                              "END { print line }' |\n"
                              "    grep -E %s |\n",
                              any, file, whittle_defect_frame_pattern, whittle_defect_frame_pattern,
                              whittle_defect_loader_pattern, any);
    else
        whittle_buffer_format(lines, "grep -E %s %s |\n", any, file);
    whittle_buffer_format(lines, "    grep -Ev %s >\"$work/reports\"\n",
                          whittle_shell_quote(lines->arena, whittle_defect_harmless_pattern));
    for (size_t i = 0; (kind = whittle_defect_kind_at(i)); i++)
        if (whittle_guard_tolerates(guard, kind).most > 0)
            whittle_script_allow(lines, guard, kind);
    whittle_buffer_string(lines, "allow . 0 0\n");
}

const char *whittle_script_with_variable(whittle_arena *arena, const char *line,
                                         const char *compiler)
{
    whittle_shell_words words = whittle_shell_scan(arena, line);
    whittle_buffer out = { .arena = arena };
    size_t copied = 0;

    WHITTLE_EACH (word, &words) {
        if (strcmp(word->text, compiler) != 0)
            continue;
        whittle_buffer_add(&out, line + copied, word->begin - copied);
        whittle_buffer_string(&out, "\"$CC\"");
        copied = word->end;
    }
    whittle_buffer_string(&out, line + copied);
    return whittle_buffer_view(&out).bytes;
}
