/* A vendor has to read the program before trusting it, so it is written out for the one case at
 * hand, with no table to interpret and no part that this failure does not need. */
#include "modes/kernel/report/arguments.h"

#include "base/fs.h"
#include "base/wordlist.h"
#include "source/include.h"
#include "source/lexer.h"

#include <math.h>
#include <string.h>

enum {
    DEEPEST_INCLUDE = 16
};

extern const char whittle_embedded_host_template_c[];

typedef whittle_host_writer writer;

#define PRINT WHITTLE_PRINT

static const whittle_file *find_header(const writer *self, const whittle_file *from,
                                       const char *name)
{
    const char *beside = whittle_path_absolute(
                             self->arena, whittle_format(self->arena, "/%s/..", from->name), name) +
                         1;
    whittle_fileset all = { 0 };

    WHITTLE_APPEND(self->arena, &all, self->host->files);
    WHITTLE_APPEND(self->arena, &all, self->host->extras);
    const whittle_file *found = whittle_fileset_find(&all, beside);
    WHITTLE_EACH (file, &all)
        if (!found && whittle_path_has_tail(file->name, name))
            found = file;
    return found;
}

/* Whether all of the file stands between `#ifndef X`, `#define X` and their `#endif`. */
static bool has_guard(whittle_tokens code)
{
    const whittle_token *at = code.items;
    if (code.count <= 6 || !whittle_token_is(at + 1, "ifndef") ||
        !whittle_token_is(at + 4, "define") ||
        !whittle_text_equal(whittle_token_text(at + 2), whittle_token_text(at + 5)))
        return false;

    size_t depth = 1;
    for (size_t i = 6; i < code.count; i++) {
        if (!whittle_token_opens_directive(at + i - 1))
            continue;
        whittle_text name = whittle_token_text(at + i);
        if (whittle_wordlist_has("if ifdef ifndef", name))
            depth++;
        else if (whittle_token_is(at + i, "endif") && --depth == 0)
            return i + 1 == code.count;
        else if (depth == 1 && whittle_wordlist_has("else elif elifdef elifndef", name))
            return false;
    }
    return false;
}

/* Headers are written in place of their #include, so that nothing else has to be sent along. */
static void flatten(writer *self, const whittle_file *file, int depth, whittle_buffer *out)
{
    if (whittle_strings_contain(&self->inlined, file->name))
        return;
    whittle_text text = whittle_text_without_bom(file->text);
    whittle_tokens tokens = { 0 };
    whittle_lex_only(self->arena, text, WHITTLE_LANGUAGE_OPENCL, WHITTLE_LEX_CODE, &tokens);
    const char *copied = text.bytes;

    /* A guard is sure to be set only within its header, since any #include may be skipped. */
    size_t guard = self->inlined.count;
    WHITTLE_PUSH(self->arena, &self->inlined, has_guard(tokens) ? file->name : "");
    WHITTLE_EACH (at, &tokens)
        if (tokens.items + tokens.count - at > 2 && whittle_token_opens_directive(at) &&
            whittle_token_is(at + 1, "pragma") && whittle_token_is(at + 2, "once"))
            WHITTLE_PUSH(self->arena, &self->inlined, file->name);
    whittle_includes includes = whittle_includes_of(self->arena, text);
    WHITTLE_EACH (include, &includes) {
        const whittle_file *header =
            include->name && include->plain ? find_header(self, file, include->name) : NULL;
        if (!header || depth >= DEEPEST_INCLUDE)
            continue;
        whittle_buffer_add(out, copied, (size_t)(include->hash - copied));
        flatten(self, header, depth + 1, out);
        whittle_buffer_string(out, "\n");
        copied = include->operand.bytes + include->operand.size;
    }
    whittle_buffer_add(out, copied, (size_t)(text.bytes + text.size - copied));
    self->inlined.items[guard] = "";
}

/* The device's own name, without its platform's. */
static const char *device_name(const writer *self, whittle_side side)
{
    const char *name = strstr(self->host->reports[side]->device, ": ");
    return whittle_text_escape(self->arena, whittle_text_of(name ? name + 2 : ""));
}

static void write_text(writer *self, whittle_text text)
{
    PRINT(self, "%s", text.size ? "" : " \"\"");
    for (whittle_text line; whittle_text_next_line(&text, &line);)
        PRINT(self, "\n    \"%s\\n\"", whittle_text_escape(self->arena, line));
}

static void write_sizes(writer *self, const char *name, const size_t *sizes)
{
    PRINT(self, "static const size_t %s[] = { %zu, %zu, %zu };\n", name, sizes[0], sizes[1],
          sizes[2]);
}

static const whittle_dump *printed_by(const whittle_host *host, whittle_side side)
{
    return host->reports[side] ? whittle_dump_find(&host->reports[side]->dumps, WHITTLE_PRINTED)
                               : NULL;
}

static void write_data(writer *self)
{
    const whittle_host *host = self->host;
    const whittle_launch *launch = &host->launch;

    PRINT(self, "static const char *sources[] = {");
    WHITTLE_EACH (name, &host->sources) {
        whittle_buffer source = { .arena = self->arena };
        self->inlined.count = 0;
        flatten(self, whittle_fileset_find(host->files, *name), 0, &source);
        write_text(self, source.size ? whittle_buffer_view(&source) : whittle_text_of("\n"));
        PRINT(self, ",");
    }
    PRINT(self, "\n};\n\nstatic const char device_name[] = \"%s\";\n",
          device_name(self, WHITTLE_FAILING));
    if (host->entry) {
        PRINT(self, "static const char kernel_name[] = \"%s\";\n", launch->kernel);
        write_sizes(self, "global", launch->global);
    }
    if (launch->local[0])
        write_sizes(self, "local", launch->local);
    if (whittle_launch_has_offset(launch))
        write_sizes(self, "offset", launch->offset);
    if (self->floats)
        PRINT(self, "static const double tolerance = %g; /* relative */\n", host->tolerance);
    whittle_host_declare_arguments(self);
    if (!self->prints)
        return;
    const whittle_dump *recorded = host->two_drivers ? printed_by(host, WHITTLE_WORKING) : NULL;
    PRINT(self, "static const char *printed, *printed_expected =");
    write_text(self,
               recorded ? whittle_printed_sort(self->arena, recorded->bytes) : whittle_text_of(""));
    PRINT(self, ";\n");
}

static void write_enqueue(writer *self)
{
    const whittle_launch *launch = &self->host->launch;
    if (self->host->entry)
        PRINT(self,
              "    result = clEnqueueNDRangeKernel(queue, kernel, %zu, %s, global, %s, 0, NULL, "
              "NULL);\n",
              launch->dimensions ? launch->dimensions : WHITTLE_DIMENSIONS,
              whittle_launch_has_offset(launch) ? "offset" : "NULL",
              launch->local[0] ? "local" : "NULL");
}

static void write_side(writer *self, whittle_side side, const char *device, const char *indent)
{
    const char *name = side == WHITTLE_FAILING ? "Failing" : "Working";
    const char *line = whittle_cl_options_line(self->arena, &self->host->builds[side].options);
    PRINT(self, "%sprogram = build(\"%s\", %s, &context, \"%s\");\n", indent, name, device,
          whittle_text_escape(self->arena, whittle_text_of(line)));
    if (self->host->entry)
        PRINT(self, "%srun(\"%s\", %s, context, program);\n", indent, name, device);
    else
        PRINT(self, "%sclReleaseProgram(program);\n", indent);
}

static void write_working_side(writer *self)
{
    const char *indent = self->host->two_drivers ? "        " : "    ";
    if (self->host->two_drivers)
        PRINT(self,
              "    /* Without this device, what it was seen to give is taken on trust. */\n"
              "    cl_device_id other = find_device(\"%s\");\n"
              "    if (other) {\n",
              device_name(self, WHITTLE_WORKING));
    write_side(self, WHITTLE_WORKING, self->host->two_drivers ? "other" : "device", indent);
    WHITTLE_EACH (argument, &self->host->launch.arguments)
        if (whittle_host_compares(self->host, argument))
            PRINT(self, "%smemcpy(%s_expected, %s_actual, sizeof %s_actual);\n", indent,
                  argument->name, argument->name, argument->name);
    if (self->prints)
        PRINT(self, "%sprinted_expected = printed;\n", indent);
    PRINT(self, "%s\n", self->host->two_drivers ? "    }\n" : "");
}

static void write_sides(writer *self)
{
    const whittle_host *host = self->host;
    if (host->out_of_reach && whittle_failure_in_results(host->failure))
        PRINT(self, "    puts(\"Working side: recorded on %s\");\n",
              device_name(self, WHITTLE_WORKING));
    if (host->reports[WHITTLE_WORKING] && !host->out_of_reach)
        write_working_side(self);
    if (whittle_failure_is_hang(host->failure))
        PRINT(self, "    signal(SIGALRM, give_up);\n    alarm(%.0f);\n", ceil(host->hang_seconds));
    if (host->failure == WHITTLE_FAILURE_BUILD_ERROR || host->failure == WHITTLE_FAILURE_SIGNAL)
        PRINT(self, "    trouble = 1;\n");
    write_side(self, WHITTLE_FAILING, "device", "    ");
    whittle_host_compare_results(self);
    if (self->prints)
        PRINT(self, "    if (strcmp(printed, printed_expected) != 0 && ++wrong)\n"
                    "        printf(\"It prints:\\n%%sExpected:\\n%%s\", printed, "
                    "printed_expected);\n");
    PRINT(self, "    puts(wrong ? \"The buffers differ.\" : \"%s\");\n",
          host->failure == WHITTLE_FAILURE_FAULT ? "Only Oclgrind shows the fault."
                                                 : "The failure does not show.");
}

whittle_text whittle_host_write(whittle_arena *arena, const whittle_host *host)
{
    writer self = {
        .host = host,
        .arena = arena,
        .out.arena = arena,
        .prints = whittle_failure_in_results(host->failure) &&
                  (printed_by(host, WHITTLE_WORKING) || printed_by(host, WHITTLE_FAILING)),
    };
    WHITTLE_EACH (argument, &host->launch.arguments) {
        whittle_cl_type type = whittle_dump_type(arena, host->entry, argument);
        for (size_t i = 0; i < type.count && whittle_host_compares(host, argument); i++)
            self.floats |= type.members[i].element->is_float;
    }

    const struct part {
        const char *mark;
        bool kept;
        void (*write)(writer *self);
    } parts[] = {
        { .mark = "/* @end */", .kept = true },
        { .mark = "/* @about */" },
        { .mark = "/* @hang */", .kept = whittle_failure_is_hang(host->failure) },
        { .mark = "/* @posix */", .kept = whittle_failure_is_hang(host->failure) || self.prints },
        { .mark = "/* @prints */", .kept = self.prints },
        { .mark = "/* @whole */", .kept = !host->links },
        { .mark = "/* @linked */", .kept = host->links },
        { .mark = "/* @enqueue */", .write = write_enqueue },
        { .mark = "/* @floats */", .kept = self.floats },
        { .mark = "/* @launch */", .kept = host->entry != NULL },
        { .mark = "/* @data */", .write = write_data },
        { .mark = "/* @arguments */", .write = whittle_host_set_arguments },
        { .mark = "/* @results */", .write = whittle_host_read_results },
        { .mark = "/* @sides */", .write = write_sides },
    };
    bool kept = true;
    whittle_text rest = whittle_text_of(whittle_embedded_host_template_c);
    for (whittle_text line; whittle_text_next_line(&rest, &line);) {
        const struct part *part = NULL;
        for (size_t i = 0; i < WHITTLE_COUNT(parts); i++)
            part = whittle_text_contains(line, parts[i].mark) ? &parts[i] : part;
        kept = part ? part->kept : kept;
        if (part && part->write)
            part->write(&self);
        else if (!part && kept)
            PRINT(&self, "%.*s\n", WHITTLE_SHOW(line));
    }
    return whittle_buffer_view(&self.out);
}
