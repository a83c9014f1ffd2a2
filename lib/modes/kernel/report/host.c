/* A vendor has to read the program before trusting it, so it is written out for the one case at
 * hand, with no table to interpret and no part that this failure does not need. */
#include "modes/kernel/report/host.h"

#include "base/fs.h"
#include "source/lexer.h"

#include <math.h>
#include <string.h>

enum {
    DEEPEST_INCLUDE = 16,
    VALUES_PER_LINE = 8
};

extern const char whittle_embedded_host_template_c[];

typedef struct writer {
    const whittle_host *host;
    whittle_arena *arena;
    whittle_buffer out;
    whittle_strings inlined; /* headers that may be included only once */
    bool two_devices, floats;
} writer;

#define PRINT(self, ...) whittle_buffer_format(&(self)->out, __VA_ARGS__)

/* The inside of a C string. A question mark is escaped where it could start a trigraph. */
static const char *escape(whittle_arena *arena, whittle_text text)
{
    whittle_buffer out = { .arena = arena };
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte == '"' || byte == '\\' || (byte == '?' && i && text.bytes[i - 1] == '?'))
            whittle_buffer_format(&out, "\\%c", byte);
        else
            whittle_buffer_format(&out, byte < ' ' || byte > '~' ? "\\%03o" : "%c", byte);
    }
    return whittle_buffer_view(&out).bytes;
}

static const whittle_file *find_header(const writer *self, const whittle_file *from,
                                       whittle_text name)
{
    const char *path = whittle_text_copy(self->arena, name).bytes;
    const char *beside = whittle_path_absolute(
        self->arena,
        whittle_path_join(self->arena, "/", whittle_path_folder(self->arena, from->name)), path);
    const char *ending = whittle_path_absolute(self->arena, "/", path);
    const whittle_fileset *sets[] = { self->host->files, self->host->extras };
    const whittle_file *found = NULL;
    for (size_t i = 0; i < WHITTLE_COUNT(sets); i++) {
        WHITTLE_EACH (file, sets[i]) {
            const char *rooted = whittle_format(self->arena, "/%s", file->name);
            if (strcmp(rooted, beside) == 0 || (!found && whittle_ends_with(rooted, ending)))
                found = file;
        }
    }
    return found;
}

/* The name in `#include "name"` or `#include <name>`, at a directive's `#`; or else empty. */
static whittle_text included_name(const whittle_token *hash, const whittle_token *end)
{
    if (end - hash < 3 || !whittle_token_is(hash + 1, "include"))
        return (whittle_text){ 0 };
    const whittle_token *first = hash + 2, *last = first;
    while (whittle_token_is(first, "<") && last + 1 < end && !whittle_token_is(last, ">"))
        last++;
    if (first->kind != WHITTLE_TOKEN_STRING && !whittle_token_is(last, ">"))
        return (whittle_text){ 0 };
    return (whittle_text){ first->at + 1, (size_t)(last->at + last->size - first->at) - 2 };
}

/* Headers are written in place of their #include, so that nothing else has to be sent along. */
static void flatten(writer *self, const whittle_file *file, int depth, whittle_buffer *out)
{
    if (whittle_strings_contain(&self->inlined, file->name))
        return;
    whittle_text text = whittle_text_without_bom(file->text);
    whittle_tokens tokens = { 0 };
    whittle_lex(self->arena, text, WHITTLE_LANGUAGE_OPENCL, &tokens);
    const char *copied = text.bytes;
    WHITTLE_EACH (token, &tokens) {
        const whittle_token *end = tokens.items + tokens.count;
        if (!whittle_token_opens_directive(token))
            continue;
        if (end - token >= 3 && whittle_token_is(token + 1, "pragma") &&
            whittle_token_is(token + 2, "once"))
            WHITTLE_PUSH(self->arena, &self->inlined, file->name);
        whittle_text name = included_name(token, end);
        const whittle_file *header = name.size ? find_header(self, file, name) : NULL;
        if (!header || depth >= DEEPEST_INCLUDE)
            continue;
        whittle_buffer_add(out, copied, (size_t)(token->at - copied));
        flatten(self, header, depth + 1, out);
        whittle_buffer_string(out, "\n");
        copied = name.bytes + name.size + 1;
    }
    whittle_buffer_add(out, copied, (size_t)(text.bytes + text.size - copied));
}

static const char *literal(const writer *self, const whittle_element *element, whittle_value value)
{
    if (!isfinite(value))
        return isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
    if (!element->is_float && value == (whittle_value)INT64_MIN)
        return "CL_LONG_MIN";
    const char *text = whittle_element_show(self->arena, element, value);
    if (element->is_float)
        return whittle_format(self->arena, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0",
                              element->size == 4 ? "f" : "");
    return value > INT32_MAX && !element->is_signed ? whittle_format(self->arena, "%su", text)
                                                    : text;
}

/* Declares an array; `bytes` are its values, or are empty. */
static void write_array(writer *self, const whittle_kernel_arg *argument, const char *suffix,
                        whittle_text bytes)
{
    const whittle_element *element = argument->element;
    size_t count = bytes.size / element->size;
    PRINT(self, "static cl_%s %s_%s[%zu]", element->name, argument->name, suffix, argument->count);
    for (size_t i = 0; i < count; i++)
        PRINT(self, "%s%s%s", i ? "," : " = {",
              count > VALUES_PER_LINE && i % VALUES_PER_LINE == 0 ? "\n    " : " ",
              literal(self, element, whittle_element_load(element, bytes.bytes, i)));
    PRINT(self, "%s;\n", count ? " }" : "");
}

static whittle_space space_of(const writer *self, const whittle_kernel_arg *argument)
{
    return whittle_parameter_find(self->host->entry, argument->name)->space;
}

static bool is_compared(const writer *self, const whittle_kernel_arg *argument)
{
    return argument->dump && whittle_failure_in_results(self->host->failure);
}

/* The device's own name, without its platform's. */
static const char *device_name(const writer *self, whittle_side side)
{
    const char *name = strstr(self->host->reports[side]->device, ": ");
    return escape(self->arena, whittle_text_of(name ? name + 2 : ""));
}

static void write_data(writer *self)
{
    const whittle_host *host = self->host;
    const whittle_launch *launch = &host->launch;
    const whittle_text none = { 0 };
    whittle_buffer source = { .arena = self->arena };

    flatten(self, whittle_fileset_find(host->files, host->source), 0, &source);
    PRINT(self, "static const char *source =%s", source.size ? "" : " \"\\n\"");
    for (whittle_text rest = whittle_buffer_view(&source), line;
         whittle_text_next_line(&rest, &line);)
        PRINT(self, "\n    \"%s\\n\"", escape(self->arena, line));
    PRINT(self, ";\n\nstatic const char device_name[] = \"%s\";\n",
          device_name(self, WHITTLE_FAILING));
    if (host->entry)
        PRINT(self,
              "static const char kernel_name[] = \"%s\";\n"
              "static const size_t global[] = { %zu, %zu, %zu }, local[] = { %zu, %zu, %zu };\n",
              launch->kernel, launch->global[0], launch->global[1], launch->global[2],
              launch->local[0], launch->local[1], launch->local[2]);
    if (self->floats)
        PRINT(self, "static const double tolerance = %g; /* relative */\n", host->tolerance);
    WHITTLE_EACH (argument, &launch->arguments) {
        if (argument->null || space_of(self, argument) == WHITTLE_SPACE_LOCAL)
            continue;
        write_array(self, argument, "in",
                    argument->values ? whittle_kernel_arg_bytes(self->arena, argument) : none);
        if (!is_compared(self, argument))
            continue;
        const whittle_dump *recorded =
            whittle_dump_find(&host->reports[WHITTLE_WORKING]->dumps, argument->name);
        write_array(self, argument, "actual", none);
        write_array(self, argument, "expected",
                    self->two_devices && recorded ? recorded->bytes : none);
    }
}

static void write_argument(writer *self, const whittle_kernel_arg *argument, size_t index)
{
    const char *name = argument->name;
    whittle_space space = space_of(self, argument);
    if (!argument->blank && !argument->values && (argument->start != 0 || argument->step != 0)) {
        PRINT(self, "    for (size_t i = 0; i < %zu; i++)\n        %s_in[i] = ", argument->count,
              name);
        if (argument->step != 0)
            PRINT(self, "i ? %s_in[i - 1] + %s : ", name,
                  literal(self, argument->element, argument->step));
        PRINT(self, "%s;\n", literal(self, argument->element, argument->start));
    }

    const char *value = whittle_format(self->arena, "sizeof(cl_mem), &%s_buffer", name);
    if (space == WHITTLE_SPACE_LOCAL)
        value = whittle_format(self->arena, "%zu, NULL", argument->count * argument->element->size);
    else if (space == WHITTLE_SPACE_PRIVATE)
        value = whittle_format(self->arena, "sizeof %s_in, %s_in", name, name);
    else if (argument->null)
        PRINT(self, "    cl_mem %s_buffer = NULL;\n", name);
    else
        PRINT(self,
              "    cl_mem %s_buffer = clCreateBuffer(context, CL_MEM_%s | CL_MEM_COPY_HOST_PTR,\n"
              "        sizeof %s_in, %s_in, &result);\n"
              "    check(result, \"clCreateBuffer\");\n",
              name,
              argument->read_only    ? "READ_ONLY"
              : argument->write_only ? "WRITE_ONLY"
                                     : "READ_WRITE",
              name, name);
    PRINT(self, "    check(clSetKernelArg(kernel, %zu, %s), \"clSetKernelArg\");\n", index, value);
}

static void write_arguments(writer *self)
{
    for (size_t i = 0; i < self->host->launch.arguments.count; i++)
        write_argument(self, &self->host->launch.arguments.items[i], i);
}

static void write_results(writer *self)
{
    const whittle_launch *launch = &self->host->launch;
    WHITTLE_EACH (argument, &launch->arguments)
        if (is_compared(self, argument))
            PRINT(self,
                  "    check(clEnqueueReadBuffer(queue, %s_buffer, CL_TRUE, 0, sizeof %s_actual, "
                  "%s_actual,\n        0, NULL, NULL), \"clEnqueueReadBuffer\");\n",
                  argument->name, argument->name, argument->name);
}

static void write_comparison(writer *self, const whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->element;
    const char *actual = whittle_format(self->arena, "%s_actual[i]", argument->name);
    const char *expected = whittle_format(self->arena, "%s_expected[i]", argument->name);
    const char *test = whittle_format(
        self->arena, element->is_float ? "differs(%s, %s)" : "%s != %s", actual, expected);
    const char *format = !element->is_float   ? (element->is_signed ? "%lld" : "%llu")
                         : element->size == 4 ? "%.9g"
                                              : "%.17g";
    const char *cast = element->is_float    ? ""
                       : element->is_signed ? "(long long)"
                                            : "(unsigned long long)";
    bool padded = whittle_dump_is_padded(self->host->entry, argument->name);
    PRINT(self,
          "    for (size_t i = 0; i < %zu; i++)\n"
          "        if (%s%s && wrong++ < 20)\n"
          "            printf(\"%s[%%zu] = %s, expected %s\\n\", i,\n"
          "                %s%s, %s%s);\n",
          argument->count, padded ? "i % 4 != 3 && " : "", test, argument->name, format, format,
          cast, actual, cast, expected);
}

static void write_side(writer *self, whittle_side side, const char *device, const char *indent)
{
    const char *name = side == WHITTLE_FAILING ? "Failing" : "Working";
    const char *line = whittle_cl_options_line(self->arena, &self->host->builds[side].options);
    PRINT(self, "%sprogram = build(\"%s\", %s, &context, \"%s\");\n", indent, name, device,
          escape(self->arena, whittle_text_of(line)));
    if (self->host->entry)
        PRINT(self, "%srun(\"%s\", %s, context, program);\n", indent, name, device);
    else
        PRINT(self, "%sclReleaseProgram(program);\n", indent);
}

static void write_working_side(writer *self)
{
    const char *indent = self->two_devices ? "        " : "    ";
    if (self->two_devices)
        PRINT(self,
              "    /* Without this device, what it was seen to give is taken on trust. */\n"
              "    cl_device_id other = find_device(\"%s\");\n"
              "    if (other) {\n",
              device_name(self, WHITTLE_WORKING));
    write_side(self, WHITTLE_WORKING, self->two_devices ? "other" : "device", indent);
    WHITTLE_EACH (argument, &self->host->launch.arguments)
        if (is_compared(self, argument))
            PRINT(self, "%smemcpy(%s_expected, %s_actual, sizeof %s_actual);\n", indent,
                  argument->name, argument->name, argument->name);
    PRINT(self, "%s\n", self->two_devices ? "    }\n" : "");
}

static void write_sides(writer *self)
{
    const whittle_host *host = self->host;
    if (host->reports[WHITTLE_WORKING])
        write_working_side(self);
    if (whittle_failure_is_hang(host->failure))
        PRINT(self, "    signal(SIGALRM, give_up);\n    alarm(%.0f);\n", ceil(host->hang_seconds));
    if (host->failure == WHITTLE_FAILURE_BUILD_ERROR || host->failure == WHITTLE_FAILURE_SIGNAL)
        PRINT(self, "    trouble = 1;\n");
    write_side(self, WHITTLE_FAILING, "device", "    ");
    WHITTLE_EACH (argument, &host->launch.arguments)
        if (is_compared(self, argument))
            write_comparison(self, argument);
    PRINT(self, "    puts(wrong ? \"The buffers differ.\" : \"%s\");\n",
          host->failure == WHITTLE_FAILURE_FAULT ? "Only Oclgrind shows the fault."
                                                 : "The failure does not show.");
}

whittle_text whittle_host_write(whittle_arena *arena, const whittle_host *host)
{
    const whittle_launcher_report *working = host->reports[WHITTLE_WORKING];
    writer self = {
        .host = host,
        .arena = arena,
        .out.arena = arena,
        .two_devices =
            working && strcmp(host->reports[WHITTLE_FAILING]->device, working->device) != 0,
    };
    WHITTLE_EACH (argument, &host->launch.arguments)
        self.floats |= is_compared(&self, argument) && argument->element->is_float;

    const struct part {
        const char *mark;
        bool kept;
        void (*write)(writer *self);
    } parts[] = {
        { .mark = "/* @end */", .kept = true },
        { .mark = "/* @about */" },
        { .mark = "/* @hang */", .kept = whittle_failure_is_hang(host->failure) },
        { .mark = "/* @floats */", .kept = self.floats },
        { .mark = "/* @launch */", .kept = host->entry != NULL },
        { .mark = "/* @data */", .write = write_data },
        { .mark = "/* @arguments */", .write = write_arguments },
        { .mark = "/* @results */", .write = write_results },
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
