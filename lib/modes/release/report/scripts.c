/* reproduce.sh builds both sides and looks for the one symptom that whittle saw: a status, a
 * message, or the very field of the output that differs. test.sh goes on to the guards.
 *
 * With recipes, each run is a compiler call and the program. With the user's own lines it is made
 * in a copy of the folder, and a stand-in for the compiler adds a guard's flags. */
#include "modes/release/report/scripts.h"

#include "base/fs.h"
#include "base/shell.h"
#include "modes/release/probes/probes.h"

#include <math.h>
#include <signal.h>
#include <string.h>

extern const char whittle_embedded_functions_sh[];

typedef struct writer {
    whittle_arena *arena;
    const whittle_subject *subject;
    const whittle_release *release;
    const whittle_failure *failure;
    const whittle_recipe *recipes;
    bool direct;
    const char *compiler; /* what "$CC" stands for, or NULL */
    whittle_buffer text;
} writer;

static const char *quote(const writer *out, const char *word)
{
    return whittle_shell_quote(out->arena, word);
}

static const char *with_variable(const writer *out, const char *line)
{
    return out->compiler ? whittle_script_with_variable(out->arena, line, out->compiler) : line;
}

static void write_function(writer *out, const char *name)
{
    whittle_script_add_function(&out->text, whittle_embedded_functions_sh, name);
}

/* How many lines at the end of a run's output are the program's, or 0 if all are. */
static size_t program_lines(const writer *out)
{
    const whittle_program_run *run = whittle_run_of(out->subject, WHITTLE_WORKING);
    whittle_text rest = run->out;
    size_t count = 0;

    if (!out->direct && run->program && run->program->out_offset > 0)
        for (whittle_text line; whittle_text_next_line(&rest, &line);)
            count++;
    return count;
}

static bool prints_label(const writer *out)
{
    const whittle_program_run *run = whittle_run_of(out->subject, WHITTLE_WORKING);

    WHITTLE_EACH (label, &out->release->leeway.labels)
        if (whittle_text_contains(run->out, *label) || whittle_text_contains(run->err, *label))
            return true;
    return false;
}

/* Where some differences are overlooked, only the one that is known to count is looked for. */
static void write_differs(writer *out)
{
    const whittle_leeway *leeway = &out->release->leeway;
    whittle_failure_kind kind = out->failure->kind;
    const char *stream = kind == WHITTLE_FAILURE_STDERR ? "err" : "out";
    whittle_difference first;

    if (!out->release->noisy && leeway->tolerance == 0 && !leeway->durations &&
        !leeway->addresses && !prints_label(out))
        whittle_buffer_format(&out->text, "differs() { ! cmp -s expected.%s \"$1.%s\"; }\n", stream,
                              stream);
    else if (whittle_failure_in_results(kind) &&
             whittle_release_differs(out->subject, whittle_run_of(out->subject, WHITTLE_FAILING),
                                     kind, leeway, &first))
        whittle_buffer_format(
            &out->text,
            "# The rest of the output may differ without being wrong.\n"
            "pick() { %s; }\n"
            "differs() { [ \"$(pick <expected.%s)\" != \"$(pick <\"$1.%s\")\" ]; }\n",
            whittle_difference_filter(out->arena, leeway, &first), stream, stream);
    else
        whittle_buffer_string(&out->text, "differs() { false; }\n");
}

static bool needs_differs(const writer *out)
{
    return out->failure->kind == WHITTLE_FAILURE_OUTPUT ||
           out->failure->kind == WHITTLE_FAILURE_STDERR;
}

static const char *failure_condition(const writer *out)
{
    const whittle_failure *failure = out->failure;
    const whittle_outcome *seen = &out->subject->sides[WHITTLE_FAILING].outcome;

    switch (failure->kind) {
    case WHITTLE_FAILURE_BUILD_CRASH:
        return whittle_signature_condition(out->arena, &failure->signature);
    case WHITTLE_FAILURE_BUILD_ERROR:
        return whittle_format(out->arena, "[ $status -ne 0 ] && %s",
                              whittle_signature_condition(out->arena, &failure->signature));
    case WHITTLE_FAILURE_BUILD_HANG:
    case WHITTLE_FAILURE_HANG:
        return whittle_format(
            out->arena,
            "[ $status -eq %d ] || [ $status -eq %d ] || grep -q 'limit exceeded' \"$1.err\"",
            128 + SIGXCPU, 128 + SIGXFSZ);
    case WHITTLE_FAILURE_STALL:
        return "[ $status -eq 124 ]";
    case WHITTLE_FAILURE_NAN:
        return "[ $status -eq 0 ] && grep -qiw nan \"$1.out\" && ! grep -qiw nan expected.out";
    case WHITTLE_FAILURE_INFINITY:
        return "[ $status -eq 0 ] && grep -qiwE 'inf|infinity' \"$1.out\" &&\n"
               "    ! grep -qiwE 'inf|infinity' expected.out";
    case WHITTLE_FAILURE_SIGNAL:
    case WHITTLE_FAILURE_STATUS:
        return whittle_format(out->arena, "[ $status -eq %d ]",
                              seen->code + (seen->ending == WHITTLE_SIGNALLED ? 128 : 0));
    default:
        return "[ $status -eq 0 ] && differs \"$1\"";
    }
}

static const char *build_line(const writer *out, const whittle_recipe *recipe)
{
    return with_variable(out, whittle_call_line(out->arena, &recipe->call));
}

static void write_build(writer *out, const whittle_recipe *recipe)
{
    whittle_buffer_format(&out->text, "%s >>\"$log\" 2>&1 || exit 1\n", build_line(out, recipe));
}

static void write_run(writer *out, const char *name, const whittle_setup *setup)
{
    const whittle_builds *builds = out->subject->commands;
    const whittle_override *override = &setup->override;
    const char *line, *prefix = "";
    whittle_buffer *text = &out->text;

    if (out->direct) {
        whittle_recipe recipe =
            whittle_recipe_with_setup(out->arena, &out->recipes[setup->side], setup);
        line = whittle_recipe_run(
            out->arena, &recipe, setup->checker && setup->checker->launcher ? "valgrind -q" : NULL);
        if (whittle_failure_in_build(out->failure->kind) && strcmp(name, "expected") != 0)
            line = whittle_format(out->arena, "%s && %s", build_line(out, &recipe), line);
        else
            write_build(out, &recipe);
    } else {
        const char *own = out->recipes[setup->side].call.program;
        line = with_variable(out, builds->lines[setup->side]);
        if (override->add.count > 0) {
            const char *dropped = "\"\"";
            WHITTLE_EACH (word, &override->drop)
                dropped = whittle_format(out->arena, "%s|%s", dropped, quote(out, *word));
            whittle_buffer_format(
                text, "stand_in %s %s %s %s\n", quote(out, whittle_path_base(own)),
                quote(out, override->compiler ? override->compiler : own),
                quote(out, whittle_shell_join(out->arena, &override->add)), quote(out, dropped));
            prefix = "PATH=$PWD/.stand-in:$PATH; ";
        }
    }
    if (setup->variable)
        prefix = whittle_format(out->arena, "export %s; %s", setup->variable, prefix);
    line = quote(out, whittle_format(out->arena, "%s%s", prefix, line));
    if (out->failure->kind == WHITTLE_FAILURE_STALL && !setup->checker)
        line = whittle_format(out->arena, "\"timeout $((5 * limit)) sh -c \"%s", quote(out, line));
    whittle_buffer_format(text, "%s %s %s\n", out->direct ? "run" : "run_in_copy", name, line);
    if (program_lines(out) > 0)
        whittle_buffer_format(text, "keep_last %s %zu\n", name, program_lines(out));
}

static double cpu_limit(const writer *out)
{
    whittle_subject subject = *out->subject;
    double limit = out->release->cpu_limit;

    subject.confirming = true;
    if (out->failure->kind == WHITTLE_FAILURE_HANG ||
        out->failure->kind == WHITTLE_FAILURE_BUILD_HANG)
        limit = whittle_subject_hang_limit(&subject);
    if (!out->direct || whittle_failure_in_build(out->failure->kind))
        limit += 5 * out->release->build_cpu_seconds;
    return ceil(limit);
}

static void write_failure(writer *out)
{
    const char *const *names = out->subject->diagnosis->evidence.side_names;
    whittle_buffer *text = &out->text;

    whittle_buffer_format(text, "%slimit=%.0f # seconds of processor time for a program\n",
                          out->compiler ? "export CC\n" : "", cpu_limit(out));
    write_function(out, out->direct ? "run" : "run_in_copy");
    if (program_lines(out) > 0)
        write_function(out, "keep_last");
    write_function(out, "show");
    if (needs_differs(out))
        write_differs(out);
    whittle_buffer_format(text, "fails() { %s%s; }\n\n",
                          whittle_failure_in_build(out->failure->kind)
                              ? "cat \"$1.out\" \"$1.err\" >\"$log\"\n    "
                              : "",
                          failure_condition(out));

    write_run(out, "expected", &(whittle_setup){ .side = WHITTLE_WORKING });
    whittle_buffer_format(text, "show expected %s\n[ $status -eq 0 ] || exit 1\n\n",
                          names[WHITTLE_WORKING]);
    write_run(out, "actual", &(whittle_setup){ .side = WHITTLE_FAILING });
    whittle_buffer_format(text, "show actual %s\nfails actual || exit 1\n", names[WHITTLE_FAILING]);
}

static void write_accepted(writer *out, unsigned accepted)
{
    static const char *const names[] = { "works", "same-failure", "other-output", "other-failure" };

    if ((accepted & WHITTLE_ANY_RUN) == WHITTLE_ANY_RUN)
        return;
    whittle_buffer_string(&out->text, "accept");
    for (size_t bit = 0; bit < WHITTLE_COUNT(names); bit++)
        if (accepted & 1U << bit)
            whittle_buffer_format(&out->text, " %s", names[bit]);
    whittle_buffer_string(&out->text, "\n");
}

static void write_guard(writer *out, const whittle_guard *guard)
{
    const whittle_setup *setup = &guard->probe->setup;
    const whittle_checker *checker = setup->checker;
    bool launches = checker && checker->launcher;
    const char *tool = launches ? "valgrind" : setup->override.compiler, *name = guard->probe->name;
    whittle_buffer *text = &out->text;

    /* A script has to work where whittle and its checker are not installed. */
    if (guard->probe->topic == WHITTLE_TOPIC_PROMISES || setup->edit ||
        (!out->direct && (setup->on_host || setup->by_one_call || launches)))
        return;
    whittle_buffer_format(text, "\n# %.*s\n", (int)strcspn(name, "\n"), name);
    if (tool)
        whittle_buffer_format(text, "if command -v %s >/dev/null; then\n", quote(out, tool));
    if (checker)
        whittle_buffer_format(text, "limit=$((limit * %.0f))\n", checker->slowdown);
    write_run(out, "guard", setup);
    if (checker) {
        whittle_buffer_format(text, "limit=$((limit / %.0f))\n", checker->slowdown);
        whittle_script_allow_reports(text, guard, "guard.err");
    }
    write_accepted(out, guard->accepted);
    if (tool)
        whittle_buffer_string(text, "fi\n");
}

static void write_guards(writer *out, const whittle_guards *guards)
{
    const whittle_probe warnings = { .name = "no new warnings", .setup = guards->failing };

    whittle_buffer_string(&out->text, "options=symbolize=0:" WHITTLE_SANITIZER_OPTIONS "\n"
                                      "export ASAN_OPTIONS=$options MSAN_OPTIONS=$options "
                                      "TSAN_OPTIONS=$options:exitcode=0\n");
    write_function(out, "accept");
    if (!needs_differs(out))
        write_differs(out);
    if (!out->direct)
        write_function(out, "stand_in");

    /* It is enough that this compiles, if that can be told from the run. */
    if (warnings.setup.override.add.count > 0 && out->direct) {
        whittle_recipe recipe =
            whittle_recipe_with_setup(out->arena, &out->recipes[WHITTLE_FAILING], &warnings.setup);
        whittle_buffer_format(&out->text, "\n# %s\n", warnings.name);
        write_build(out, &recipe);
    } else if (warnings.setup.override.add.count > 0) {
        write_guard(out, &(whittle_guard){ .probe = &warnings, .accepted = WHITTLE_SAME_FAILURE });
    }
    /* Each has to be tried before it is published, which is slow on the original. */
    bool reduced = out->subject->files != out->subject->diagnosis->original.files;
    for (int costly = 0; costly <= reduced; costly++)
        WHITTLE_EACH (guard, &guards->list)
            if (guard->costly == costly)
                write_guard(out, guard);
    whittle_buffer_string(&out->text, "exit 0\n");
}

whittle_script whittle_release_script(const whittle_subject *subject, const whittle_recipe *recipes,
                                      bool direct)
{
    const whittle_diagnosis *diagnosis = subject->diagnosis;
    const whittle_builds *builds = subject->commands;
    writer out = { .arena = subject->arena,
                   .subject = subject,
                   .release = whittle_release_of(subject),
                   .failure = &diagnosis->evidence.failure,
                   .recipes = recipes,
                   .direct = direct,
                   .compiler = recipes[WHITTLE_FAILING].call.program,
                   .text.arena = subject->arena };

    if (!strstr(with_variable(&out, builds->lines[WHITTLE_FAILING]), "\"$CC\""))
        out.compiler = NULL;
    write_failure(&out);
    whittle_script script = { .compiler = out.compiler,
                              .body = whittle_buffer_view(&out.text).bytes,
                              .costly = whittle_release_of(subject)->builds.replay };

    /* On a whole project, checking each guard would cost a build. */
    if (diagnosis->guards->list.count > 0 && !(whittle_release_of(subject)->builds.replay &&
                                               subject->files == diagnosis->original.files)) {
        out.text = (whittle_buffer){ .arena = subject->arena };
        write_guards(&out, diagnosis->guards);
        script.guards = whittle_buffer_view(&out.text).bytes;
    }
    return script;
}
