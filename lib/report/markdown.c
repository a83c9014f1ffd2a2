/* report.md, in the order of the tracker that it is meant for, with what few readers need folded
 * away at the end. It is GitHub's Markdown, and reads as plain text in Bugzilla.
 *
 * Whatever came from the user or a tool goes through span(), prose() or block(), so it stays
 * text. */
#include "report/publish.h"
#include "report/report.h"
#include "source/input.h"

#include <string.h>

typedef struct page {
    whittle_buffer out;
    const whittle_publisher *publisher;
    const whittle_report *report;
    const whittle_finding *finding;
} page;

/* GitHub takes 65,536 characters in an issue. */
enum {
    MOST_SOURCE_BYTES = 30000,
    MOST_ATTACHED_BYTES = 8000,
    MOST_OUTPUT_LINES = 100,
    MOST_LINE_BYTES = 400
};

/* A run of backquotes longer than any in `text`. */
static const char *fence_for(whittle_arena *arena, const char *text, size_t least)
{
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        least = WHITTLE_MAX(least, strspn(at, "`") + 1);
    return memset(whittle_arena_alloc(arena, least + 1, 1), '`', least);
}

static char *one_line(const page *write, const char *text)
{
    char *line = whittle_format(write->out.arena, "%s",
                                whittle_publish(write->publisher, whittle_text_of(text)));
    for (char *at = line; (at = strchr(at, '\n'));)
        *at = ' ';
    return line;
}

static const char *span(const page *write, const char *text)
{
    const char *line = one_line(write, text);
    const char *fence = fence_for(write->out.arena, line, 1), *pad = fence[1] ? " " : "";
    return whittle_format(write->out.arena, "%s%s%s%s%s", fence, pad, line, pad, fence);
}

/* A sentence of ours, which may hold code in backquotes and anything of the user's. Escapes only
 * what would take effect, for the sake of those who read it as plain text. */
static const char *prose(const page *write, const char *text, bool in_table)
{
    whittle_buffer out = { .arena = write->out.arena };
    const char *line = one_line(write, text), *code_end = NULL;
    for (const char *at = line; *at; at++) {
        bool in_code = code_end && at <= code_end;
        if (*at == '`' && !in_code && at[1] != '`') {
            const char *end = strchr(at + 1, '`');
            in_code = end && end[1] != '`';
            code_end = in_code ? end : NULL;
        }
        bool spaced = at[1] == ' ' || at[1] == '\0';
        bool active = strchr("\\`", *at) || (strchr("<*&", *at) && !spaced) ||
                      (*at == ']' && strchr("([:", at[1]) && at[1]) ||
                      (at == line && strchr("#>", *at)) ||
                      (*at == '_' && (at == line || at[-1] == ' ' || at[-1] == '\''));
        if ((active && !in_code) || (*at == '|' && in_table))
            whittle_buffer_string(&out, "\\");
        whittle_buffer_add(&out, at, 1);
    }
    return whittle_buffer_view(&out).bytes;
}

static void block(page *write, const char *language, whittle_text text)
{
    const char *body = whittle_publish(write->publisher, text);
    const char *fence = fence_for(write->out.arena, body, 3);
    whittle_buffer_format(&write->out, "\n%s%s\n%s%s%s\n", fence, language, body,
                          whittle_ends_with(body, "\n") ? "" : "\n", fence);
}

static void output_block(page *write, whittle_text text)
{
    /* Hidden before it is cut, or half a home folder would remain. */
    whittle_text rest = whittle_text_of(whittle_publish(write->publisher, text));
    whittle_buffer kept = { .arena = write->out.arena };
    size_t count = 0;
    for (whittle_text line; whittle_text_next_line(&rest, &line); count++)
        if (count < MOST_OUTPUT_LINES)
            whittle_buffer_format(&kept, "%.*s%s\n", (int)WHITTLE_MIN(line.size, MOST_LINE_BYTES),
                                  line.bytes, line.size > MOST_LINE_BYTES ? "..." : "");
    if (count > MOST_OUTPUT_LINES)
        whittle_buffer_format(&kept, "[%zu more lines]\n", count - MOST_OUTPUT_LINES);
    block(write, "", whittle_buffer_view(&kept));
}

static void heading(page *write, const char *title)
{
    whittle_buffer_format(&write->out, "\n## %s\n", title);
}

static void bullets(page *write, const char *caption, const whittle_strings *items)
{
    if (!items->count)
        return;
    if (caption)
        whittle_buffer_format(&write->out, "\n%s\n", caption);
    whittle_buffer_string(&write->out, "\n");
    WHITTLE_EACH (item, items)
        whittle_buffer_format(&write->out, "- %s\n", prose(write, *item, false));
}

static void fact(page *write, const char *label, const whittle_strings *items)
{
    WHITTLE_EACH (item, items)
        whittle_buffer_format(&write->out, "%s%s", item == items->items ? label : ", ",
                              span(write, *item));
    whittle_buffer_string(&write->out, items->count ? "\n" : "");
}

static void single_fact(page *write, const char *label, const char *value)
{
    fact(write, label,
         &(whittle_strings){ .items = &value, .count = value != NULL, .capacity = 0 });
}

static void write_summary(page *write)
{
    static const char *const meanings[] = {
        [WHITTLE_CAUSE_UNKNOWN] = "The checks do not settle whether the program or the compiler is "
                                  "at fault. Read the evidence before you file a report.",
        [WHITTLE_CAUSE_COMPILER_BUG] = "The compiler is at fault.",
        [WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR] =
            "The program is at fault, and this is not one for the compiler's tracker. It does "
            "something that the language leaves undefined, so each build may behave differently. "
            "A workaround only hides that; the fix belongs in the source.",
        [WHITTLE_CAUSE_FLOATING_POINT] =
            "This is no compiler bug. One build is allowed to round or rearrange floating-point "
            "arithmetic differently, and the program depends on the difference.",
        [WHITTLE_CAUSE_CONFIGURATION] =
            "This is no compiler bug. The two commands build different programs, because of the "
            "macros or options that they set.",
    };
    const whittle_finding *finding = write->finding;
    const char *title = finding->title ? finding->title : finding->signature;
    whittle_buffer_format(&write->out, "# %s\n",
                          prose(write, title ? title : finding->kind, false));
    if (finding->fixed_in)
        whittle_buffer_format(&write->out,
                              "\n**This may be fixed already:** %s, the newest version installed, "
                              "does not show it. Look for the fix before you file, and ask for a "
                              "backport if you need one.\n",
                              prose(write, finding->fixed_in, false));
    whittle_buffer_format(&write->out, "\n**Verdict: %s.** %s\n",
                          whittle_cause_name(finding->cause), meanings[finding->cause]);
    if (!finding->tracker)
        bullets(write, NULL, &finding->evidence);

    whittle_buffer_string(&write->out, "\nIn short:\n\n");
    if (finding->range)
        whittle_buffer_format(&write->out, "- Versions: %s\n", prose(write, finding->range, false));
    single_fact(write, "- Component: ", finding->component);
    if (finding->tracker == WHITTLE_TRACKER_GCC)
        single_fact(write, "- Keywords: ", finding->keyword);
    single_fact(write, "- Pass: ", finding->pass);
    single_fact(
        write, finding->weak ? "- Signature (weak, so other bugs may share it): " : "- Signature: ",
        finding->signature);
    single_fact(write, "- Place in the original: ", finding->location);
    single_fact(write, "- Miscompiled function: ", finding->function);
    single_fact(write, "- Target: ", finding->target);
    fact(write, "- Known to fail: ", &finding->failing_versions);
    fact(write, "- Known to work: ", &finding->working_versions);
    fact(write, "- Fails at: ", &finding->failing_levels);
    fact(write, "- Works at: ", &finding->working_levels);
    fact(write, "- Workaround, verified on the original: ", &finding->workarounds);
    single_fact(write, "- Workaround for that function alone, verified on the original: ",
                finding->function_workaround);
}

static void write_file(page *write, const whittle_file *file, size_t *room)
{
    static const char *const languages[] = {
        [WHITTLE_LANGUAGE_C] = "c",     [WHITTLE_LANGUAGE_OPENCL] = "opencl",
        [WHITTLE_LANGUAGE_CXX] = "cpp", [WHITTLE_LANGUAGE_CUDA] = "cuda",
        [WHITTLE_LANGUAGE_TEXT] = "",   [WHITTLE_LANGUAGE_BINARY] = NULL,
    };
    const char *language =
        whittle_ends_with(file->name, ".ll") ? "llvm" : languages[whittle_file_language(file)];
    whittle_buffer_format(&write->out, "\n%s", span(write, file->name));
    if (file->text.size == 0) {
        whittle_buffer_string(&write->out, " is empty.\n");
    } else if (!language || file->text.size > *room) {
        whittle_buffer_format(&write->out, " has %zu bytes, and is not shown here.\n",
                              file->text.size);
    } else {
        *room -= file->text.size;
        whittle_buffer_string(&write->out, ":\n");
        block(write, language, file->text);
    }
}

static void write_source(page *write)
{
    const whittle_fileset *files = write->report->files, *attached = &write->finding->attachments;
    size_t room = MOST_SOURCE_BYTES;
    heading(write, "Source");
    WHITTLE_EACH (file, files) {
        const whittle_file *final = whittle_fileset_find(attached, file->name);
        write_file(write, final ? final : file, &room);
    }
    WHITTLE_EACH (file, attached)
        if (whittle_ends_with(file->name, ".sim") && !whittle_fileset_find(files, file->name))
            write_file(write, file, &room);
    if (write->finding->preprocessed)
        whittle_buffer_format(&write->out, "\nAttach %s, which is the same with its headers.\n",
                              span(write, write->finding->preprocessed));
}

static void write_attached(page *write, const char *name, size_t room)
{
    write_file(write, whittle_fileset_find(&write->finding->attachments, name), &room);
}

static void write_ir(page *write)
{
    const whittle_finding *finding = write->finding;
    if (!finding->ir)
        return;
    heading(write, "LLVM IR");
    block(write, "sh", whittle_text_of(finding->ir_command));
    whittle_buffer_string(
        &write->out, !finding->wrong_code
                         ? "\nThis crashes in the same way.\n"
                         : "\nThis program fails, and passes if the IR is compiled as it is, at "
                           "`-O0`. The IR is that of the test below. It has not been through "
                           "llvm-reduce, which would bring in undefined behaviour.\n");
    write_attached(write, finding->ir, MOST_ATTACHED_BYTES);
}

static void write_test(page *write)
{
    if (!write->finding->test)
        return;
    heading(write, "For the test suite");
    whittle_buffer_string(&write->out, "\nThis was run, and fails as long as the bug is there.\n");
    write_attached(write, write->finding->test, MOST_ATTACHED_BYTES);
}

/* The line of -v that tells the exact version and whose build it is. */
static void write_compiler(page *write)
{
    const char *said = write->finding->tool_version;
    for (whittle_text rest = whittle_text_of(said ? said : ""), line;
         whittle_text_next_line(&rest, &line);) {
        if (!whittle_text_contains(line, "gcc version ") &&
            !whittle_text_contains(line, "clang version "))
            continue;
        heading(write, "Compiler");
        while (line.bytes[line.size - 1] == ' ')
            line.size--;
        whittle_buffer_format(&write->out, "\n%s. All of `-v` is at the end.\n",
                              span(write, whittle_publish(write->publisher, line)));
        return;
    }
}

/* A sentence of ours runs on; a program's output gets a block. */
static void write_outcome(page *write, const char *label, whittle_text text)
{
    if (text.size == 0)
        return;
    if (!memchr(text.bytes, '\n', text.size) && text.size < MOST_LINE_BYTES) {
        whittle_buffer_format(&write->out, "\n%s %s\n", label,
                              prose(write, whittle_publish(write->publisher, text), false));
        return;
    }
    whittle_buffer_format(&write->out, "\n%s\n", label);
    output_block(write, text);
}

static void write_commands(page *write)
{
    const whittle_finding *finding = write->finding;
    if (!finding->failing_command && !finding->actual.size)
        return;
    heading(write, "To reproduce");
    if (finding->failing_command)
        block(write, "sh", whittle_text_of(finding->failing_command));
    write_outcome(write, "**Expected:**", finding->expected);
    write_outcome(write, "**Actual:**", finding->actual);
    if (finding->backtrace.size)
        output_block(write, finding->backtrace);
    if (finding->working_command) {
        whittle_buffer_string(&write->out, "\nThis works:\n");
        block(write, "sh", whittle_text_of(finding->working_command));
    }
}

static void write_evidence(page *write)
{
    if (write->finding->evidence.count)
        heading(write, "Evidence");
    bullets(write, NULL, &write->finding->evidence);
}

static void write_conditions(page *write)
{
    const whittle_finding *finding = write->finding;
    if (finding->needed.count || finding->also_fails.count)
        heading(write, "Conditions");
    bullets(write, "The failure needs:", &finding->needed);
    bullets(write, "It also fails with:", &finding->also_fails);
}

static void write_folded(page *write)
{
    static const char open[] = "\n<details><summary>%s</summary>\n", close[] = "\n</details>\n";
    const whittle_finding *finding = write->finding;
    if (finding->probes.count) {
        whittle_buffer_format(&write->out, open, "Probes");
        whittle_buffer_string(&write->out, "\n| Probe | Result | Detail |\n| --- | --- | --- |\n");
        WHITTLE_EACH (probe, &finding->probes)
            whittle_buffer_format(&write->out, "| %s | %s | %s |\n",
                                  prose(write, probe->name, true),
                                  whittle_probe_result_name(probe->result),
                                  probe->detail ? prose(write, probe->detail, true) : "");
        whittle_buffer_string(&write->out, close);
    }
    if (finding->tool_version) {
        whittle_buffer_format(&write->out, open, "Version");
        block(write, "", whittle_text_of(finding->tool_version));
        whittle_buffer_string(&write->out, close);
    }
}

static void write_folder(page *write)
{
    enum {
        MOST_NAMED = 12
    };
    const whittle_report *report = write->report;
    heading(write, "About this report");
    if (report->tokens_after < report->tokens_before)
        whittle_buffer_format(&write->out,
                              "\nwhittle reduced the source from %zu tokens to %zu, in %zu tests.",
                              report->tokens_before, report->tokens_after, report->tests);
    else
        whittle_buffer_format(&write->out, "\nThe source is the original, of %zu tokens.",
                              report->tokens_before);
    whittle_buffer_string(
        &write->out, report->finished
                         ? "\n\n"
                         : "\nThe run was cut short; the same command carries on from here.\n\n");

    whittle_strings attached = { 0 }, extras = { 0 };
    WHITTLE_EACH (file, &write->finding->attachments)
        WHITTLE_PUSH(write->out.arena, &attached, file->name);
    WHITTLE_EACH (file, report->extras)
        if (!whittle_extra_is_for_folder(file) && extras.count <= MOST_NAMED)
            WHITTLE_PUSH(write->out.arena, &extras, extras.count < MOST_NAMED ? file->name : "...");
    fact(write, "- Beside this report: ", &attached);
    fact(write, "- Needed by the command, and not reduced: ", &extras);
    bullets(write, "Other crashes that came up on the way:", &write->finding->other_failures);
}

typedef void section(page *write);

/* GCC asks for the version, the command, its output and then the source. LLVM asks for the test
 * case, how to reproduce, and where the compiler came from. */
static section *const orders[][7] = {
    [WHITTLE_TRACKER_NONE] = { write_source, write_commands },
    [WHITTLE_TRACKER_GCC] = { write_compiler, write_commands, write_source, write_test,
                              write_evidence },
    [WHITTLE_TRACKER_LLVM] = { write_source, write_commands, write_ir, write_compiler, write_test,
                               write_evidence },
};

whittle_text whittle_report_markdown(whittle_arena *arena, const whittle_report *report)
{
    page write = { .out = { .arena = arena },
                   .publisher = whittle_publisher_new(arena, report->root, report->scratch),
                   .report = report,
                   .finding = report->finding };
    write_summary(&write);
    for (section *const *each = orders[report->finding->tracker]; *each; each++)
        (*each)(&write);
    write_conditions(&write);
    write_folded(&write);
    write_folder(&write);
    return whittle_buffer_view(&write.out);
}
