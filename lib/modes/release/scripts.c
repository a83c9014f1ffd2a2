/* The oracle once more, in shell. reproduce.sh builds both sides and looks for the failure, and
 * test.sh goes on to the guards.
 *
 * Each attempt leaves NAME.out, NAME.err and $status. With recipes, it is a compiler call and a
 * run. With the user's own lines, it runs in a copy of the folder, so that make finds nothing up to
 * date, and a stand-in for the compiler at the front of PATH adds the flags. */
#include "modes/release/conclude.h"

#include "base/fs.h"
#include "base/shell.h"
#include "diagnose/reproduce.h"
#include "workspace/mapping.h"

#include <math.h>
#include <signal.h>
#include <string.h>

typedef struct writer {
    whittle_arena *arena;
    const whittle_session *session;
    const whittle_pair *pair;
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

static size_t count_lines(whittle_text text)
{
    size_t count = 0;
    for (whittle_text line; whittle_text_next_line(&text, &line);)
        count++;
    return count;
}

static void write_run(writer *out)
{
    whittle_session patient = *out->session;
    const whittle_run *expected = &patient.expected;

    patient.patient = true;
    double limit = whittle_session_cpu_limit(&patient);
    if (!out->direct)
        limit += 5 * expected->outcome.cpu_seconds;

    whittle_buffer_format(&out->text, "# Seconds of processor time for a program.\nlimit=%.0f\n",
                          ceil(limit));
    whittle_buffer_string(&out->text, "export CC\n\n");
    const char *shell =
        out->pair->failure.kind == WHITTLE_FAILURE_STALL ? "timeout $((5 * limit)) sh -c" : "sh -c";
    if (out->direct) {
        whittle_buffer_format(&out->text,
                              "run() {\n"
                              "    (ulimit -S -t $limit; ulimit -f 65536; %s \"$2\"; exit $?) \\\n"
                              "        </dev/null >\"$1.out\" 2>\"$1.err\"\n"
                              "    status=$?\n"
                              "}\n\n",
                              shell);
        return;
    }

    whittle_buffer_format(&out->text,
                          "run() {\n"
                          "    copy=$(mktemp -d) && cp -R . \"$copy\" || exit 1\n"
                          "    (cd \"$copy\" && ulimit -S -t $limit && MAKEFLAGS=s %s \"$2\"; "
                          "exit $?) \\\n"
                          "        </dev/null >\"$1.all\" 2>\"$1.err\"\n"
                          "    status=$?\n"
                          "    rm -rf \"$copy\"\n",
                          shell);
    if (expected->program && expected->program->out_offset > 0)
        whittle_buffer_format(&out->text,
                              "    tail -n %zu \"$1.all\" >\"$1.out\" # not the build's\n",
                              count_lines(expected->out));
    else
        whittle_buffer_string(&out->text, "    mv \"$1.all\" \"$1.out\"\n");
    whittle_buffer_string(&out->text, "}\n\n");
}

static bool is_lenient(const whittle_pair *pair)
{
    const whittle_leeway *leeway = &pair->leeway;
    return pair->noisy || leeway->tolerance > 0 || leeway->durations || leeway->addresses;
}

/* The rules of compare.c, but for lines that change places. */
static void write_differs(writer *out)
{
    const whittle_leeway *leeway = &out->pair->leeway;
    const char *stream = out->pair->failure.kind == WHITTLE_FAILURE_MESSAGES ? "err" : "out";

    if (!is_lenient(out->pair)) {
        whittle_buffer_format(&out->text, "differs() { ! cmp -s expected.%s \"$1.%s\"; }\n", stream,
                              stream);
        return;
    }

    whittle_buffer_format(
        &out->text,
        "# Overlooks numbers within the tolerance, and what differs between two working runs.\n"
        "differs() {\n"
        "    awk -v tolerance=%.0fe-18 '\n"
        "    function fields(line, into) {\n%s%s"
        "        return split(line, into, /[][ \\t,;:=(){}<>|\"]+/)\n"
        "    }\n"
        "    function size(x) { x += 0; return x < 0 ? -x : x }\n"
        "    function near(x, y) {\n"
        "        return tolerance > 0 && x ~ /^[-+.]*[0-9]/ && y ~ /^[-+.]*[0-9]/ &&\n"
        "            size(x - y) <= tolerance * (size(x) > size(y) ? size(x) : size(y))\n"
        "    }\n"
        "    BEGIN {\n"
        "        while ((getline line < ARGV[1]) > 0) {\n"
        "            count = fields(line, expected)\n"
        "            getline line < ARGV[2]\n"
        "            steady = fields(line, again) == count\n"
        "            if ((getline line < ARGV[3]) <= 0) exit 0\n"
        "            if (steady && fields(line, actual) != count) exit 0\n"
        "            for (i = 1; steady && i <= count; i++)\n"
        "                if (expected[i] \"\" == again[i] \"\" && expected[i] \"\" != actual[i] "
        "\"\" &&\n"
        "                    !near(expected[i], actual[i])) exit 0\n"
        "        }\n"
        "        exit !((getline line < ARGV[3]) > 0)\n"
        "    }' expected.%s again.%s \"$1.%s\"\n"
        "}\n",
        leeway->tolerance * 1e18,
        leeway->durations ? "        gsub(/[0-9.]+ "
                            "*(milli|micro|m|u|n)?s(ec|ecs|econds)?([^a-z]|$)/, \"T \", line)\n"
                          : "",
        leeway->addresses ? "        gsub(/0x[0-9a-f]+/, \"P\", line)\n" : "", stream, stream,
        stream);
}

static const char *failure_condition(const writer *out)
{
    const whittle_failure *failure = &out->pair->failure;
    const whittle_outcome *seen = &out->session->actual.outcome;

    switch (failure->kind) {
    case WHITTLE_FAILURE_BUILD_CRASH:
        return whittle_signature_condition(out->arena, &failure->crash);
    case WHITTLE_FAILURE_BUILD_ERROR: {
        const char *text = failure->crash.text;
        const char *fixed = whittle_format(out->arena, "%.*s", (int)strcspn(text, "*"), text);
        if (!*fixed)
            fixed = strrchr(text, '*') + 1;
        return whittle_format(out->arena, "[ $status -ne 0 ] && grep -Fq -e %s \"$log\"",
                              quote(out, fixed));
    }
    case WHITTLE_FAILURE_BUILD_HANG:
    case WHITTLE_FAILURE_HANG:
        return whittle_format(out->arena,
                              "[ $status -eq %d ] || [ $status -eq %d ] ||\n"
                              "        grep -q 'limit exceeded' \"$1.err\"",
                              128 + SIGXCPU, 128 + SIGXFSZ);
    case WHITTLE_FAILURE_STALL:
        return "[ $status -eq 124 ]";
    case WHITTLE_FAILURE_NAN:
        return "[ $status -eq 0 ] && grep -qiw nan \"$1.out\" && ! grep -qiw nan expected.out";
    case WHITTLE_FAILURE_INFINITY:
        return "[ $status -eq 0 ] && grep -qiwE 'inf|infinity' \"$1.out\" &&\n"
               "        ! grep -qiwE 'inf|infinity' expected.out";
    case WHITTLE_FAILURE_SIGNAL:
        if (out->direct || seen->ending == WHITTLE_SIGNALLED)
            return whittle_format(out->arena, "[ $status -eq %d ]", 128 + failure->code);
        return whittle_format(out->arena, "[ $status -eq %d ]", seen->code);
    case WHITTLE_FAILURE_STATUS:
        return whittle_format(out->arena, "[ $status -eq %d ]",
                              out->direct ? failure->code : seen->code);
    default:
        return "[ $status -eq 0 ] && differs \"$1\"";
    }
}

static void write_attempt(writer *out, const char *name, const whittle_variant *variant)
{
    const char *setting =
        variant->setting ? whittle_format(out->arena, "export %s; ", variant->setting) : "";
    whittle_buffer *text = &out->text;

    if (out->direct || variant->on_host || variant->launcher) {
        whittle_recipe recipe =
            whittle_variant_recipe(out->arena, variant, &out->recipes[variant->side]);
        const char *build = with_variable(out, whittle_recipe_build(out->arena, &recipe));
        const char *run =
            whittle_recipe_run(out->arena, &recipe, variant->launcher ? "valgrind -q" : NULL);

        if (whittle_failure_in_build(&out->pair->failure) && strcmp(name, "expected") != 0)
            run = whittle_format(out->arena, "%s && %s", build, run);
        else
            whittle_buffer_format(text, "%s >>\"$log\" 2>&1 || exit 1\n", build);
        whittle_buffer_format(text, "run %s %s\n", name,
                              quote(out, whittle_format(out->arena, "%s%s", setting, run)));
    } else {
        const whittle_override *override = &variant->override;
        const char *own = out->recipes[variant->side].compiler;
        if (override->add.count > 0)
            whittle_buffer_format(text, "stand_in %s %s %s\n", quote(out, whittle_path_base(own)),
                                  quote(out, override->compiler ? override->compiler : own),
                                  quote(out, whittle_shell_join(out->arena, &override->add)));
        whittle_buffer_format(
            text, "run %s %s\n", name,
            quote(out, whittle_format(out->arena, "%s%s%s", setting,
                                      override->add.count > 0 ? "PATH=$PWD/.stand-in:$PATH; " : "",
                                      with_variable(out, out->pair->lines[variant->side]))));
    }
}

static void write_failure(writer *out)
{
    const whittle_pair *pair = out->pair;
    whittle_buffer *text = &out->text;
    bool in_build = whittle_failure_in_build(&pair->failure);

    write_run(out);
    write_differs(out);
    whittle_buffer_format(text,
                          "fails() {\n%s    %s\n}\n"
                          "show() { echo \"$2 build, status $status:\"; "
                          "awk 'FNR <= 20' \"$1.out\" \"$1.err\"; }\n\n",
                          in_build ? "    cat \"$1.out\" \"$1.err\" >\"$log\"\n" : "",
                          failure_condition(out));

    write_attempt(out, "expected", &(whittle_variant){ .side = pair->working });
    whittle_buffer_format(text, "show expected %s >>\"$log\"\n[ $status -eq 0 ] || exit 1\n",
                          whittle_side_name(pair->working));
    if (pair->noisy && out->direct)
        whittle_buffer_format(
            text, "run again %s\n",
            quote(out, whittle_recipe_run(out->arena, &out->recipes[pair->working], NULL)));
    else if (pair->noisy)
        write_attempt(out, "again", &(whittle_variant){ .side = pair->working });
    else if (is_lenient(out->pair))
        whittle_buffer_string(text, "cp expected.out again.out && cp expected.err again.err\n");

    whittle_buffer_string(text, "\n");
    write_attempt(out, "actual", &(whittle_variant){ .side = pair->failing });
    whittle_buffer_format(text, "show actual %s >>\"$log\"\nfails actual || exit 1\n",
                          whittle_side_name(pair->failing));
}

static void write_defect_checks(writer *out, const whittle_guard *guard)
{
    whittle_buffer allowed = { .arena = out->arena };

    WHITTLE_EACH (defect, &guard->allowed)
        if (!strstr(whittle_buffer_view(&allowed).bytes, defect->kind->pattern))
            whittle_buffer_format(&allowed, "%s%s", allowed.size > 0 ? "|" : "",
                                  defect->kind->pattern);
    if (allowed.size > 0)
        whittle_buffer_format(&out->text, "reports | grep -Eqv %s && exit 1\n",
                              quote(out, whittle_buffer_view(&allowed).bytes));
    else
        whittle_buffer_string(&out->text, "reports | grep -q . && exit 1\n");
    if (guard->required && !guard->variant.traps)
        whittle_buffer_format(&out->text, "reports | grep -Eq %s || exit 1\n",
                              quote(out, guard->required->pattern));
}

static void write_guard(writer *out, const whittle_guard *guard)
{
    const whittle_variant *variant = &guard->variant;
    const char *tool = variant->launcher ? "valgrind" : variant->override.compiler;
    whittle_buffer *text = &out->text;

    whittle_buffer_format(text, "\n# %.*s\n", (int)strcspn(variant->name, "\n"), variant->name);
    if (tool)
        whittle_buffer_format(text, "if command -v %s >/dev/null; then\n", quote(out, tool));
    if (variant->slowdown > 0)
        whittle_buffer_format(text, "limit=$((limit * %.0f))\n", variant->slowdown);
    write_attempt(out, "guard", variant);
    if (variant->slowdown > 0) {
        whittle_buffer_format(text, "limit=$((limit / %.0f))\n", variant->slowdown);
        write_defect_checks(out, guard);
    }

    if (guard->behaviours == WHITTLE_AGREES)
        whittle_buffer_string(text, "[ $status -eq 0 ] && ! differs guard || exit 1\n");
    else if (guard->behaviours == WHITTLE_FAILS)
        whittle_buffer_string(text, "fails guard || exit 1\n");
    else if (!(guard->behaviours & WHITTLE_FAILS))
        whittle_buffer_string(text, "[ $status -eq 0 ] && ! fails guard || exit 1\n");
    else if (!(guard->behaviours & WHITTLE_AGREES))
        whittle_buffer_string(text, "[ $status -ne 0 ] || differs guard || exit 1\n");
    if (tool)
        whittle_buffer_string(text, "fi\n");
}

static void write_guards(writer *out, const whittle_guards *guards)
{
    whittle_buffer_format(
        &out->text,
        "\n# The failure shows. The rest makes sure that its cause is still the same.\n"
        "options=symbolize=0:halt_on_error=0:detect_leaks=0:detect_stack_use_after_return=1\n"
        "export ASAN_OPTIONS=$options MSAN_OPTIONS=$options TSAN_OPTIONS=exitcode=0\n"
        "reports() { grep -E %s guard.err | grep -v 'Sanitizer: SEGV'; }\n",
        quote(out, whittle_defect_any_pattern));
    if (!out->direct)
        whittle_buffer_string(
            &out->text,
            "stand_in() {\n"
            "    rm -rf .stand-in && mkdir .stand-in || exit 1\n"
            "    printf '#!/bin/sh\\nexec \"%s\" \"$@\" %s\\n' \"$(command -v \"$2\")\" "
            "\"$3\" >\".stand-in/$1\"\n"
            "    chmod +x \".stand-in/$1\"\n"
            "}\n");

    if (guards->strict.add.count > 0)
        write_guard(out,
                    &(whittle_guard){ { "no new warnings", out->pair->failing, guards->strict },
                                      WHITTLE_FAILS });
    for (int costly = 0; costly <= 1; costly++)
        for (size_t i = 0; i < guards->count; i++) {
            const whittle_variant *variant = &guards->items[i].variant;
            bool possible = out->direct || (!variant->on_host && !variant->launcher);
            if (guards->items[i].costly == costly && possible)
                write_guard(out, &guards->items[i]);
        }
    whittle_buffer_string(&out->text, "exit 0\n");
}

/* A stand-in reaches only a compiler that is looked up in PATH. */
static whittle_status passes(const writer *out, const char *body, bool *passed,
                             whittle_error *error)
{
    const whittle_pair *pair = out->pair;
    whittle_outcome outcome;
    whittle_command command = { .shell = whittle_format(
                                    out->arena, "log=.log CC=%s\n%s",
                                    quote(out, out->compiler ? out->compiler : ""), body),
                                .environment = pair->environment,
                                .time_limit = 10 * pair->time_limit };

    WHITTLE_TRY(whittle_run_once(out->arena, pair->runner, pair->input, out->session->files,
                                 &command, &outcome, error));
    *passed = outcome.ending == WHITTLE_EXITED && outcome.code == 0;
    return WHITTLE_OK;
}

whittle_status whittle_attach_scripts(whittle_session *session, const whittle_guards *guards,
                                      const whittle_recipe *recipes, bool direct,
                                      whittle_finding *finding, whittle_error *error)
{
    whittle_arena *arena = session->arena;
    const whittle_pair *pair = session->pair;
    const char *compiler = recipes[pair->failing].compiler;
    writer out = { arena, session, pair, recipes, direct, compiler, { .arena = arena } };
    bool guarded = true;

    if (compiler && !strstr(with_variable(&out, pair->lines[pair->failing]), "\"$CC\""))
        out.compiler = NULL;
    write_failure(&out);
    whittle_script script = { out.compiler,
                              whittle_text_copy(arena, whittle_buffer_view(&out.text)).bytes };

    size_t shared = out.text.size;
    write_guards(&out, guards);
    const char *whole = whittle_buffer_view(&out.text).bytes;
    if (!direct && guards->count > 0)
        WHITTLE_TRY(passes(&out, whole, &guarded, error));
    if (guarded && guards->count > 0)
        script.guards = whole + shared;
    whittle_scripts_attach(arena, &script, pair->input, finding);
    return WHITTLE_OK;
}
