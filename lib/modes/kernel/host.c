/* A vendor has to read the program before trusting it, so it is written out for the one case at
 * hand, with no table to interpret and no part that this failure does not need. */
#include "modes/kernel/host.h"

#include "base/fs.h"
#include "modes/kernel/host_text.h"

#include <math.h>
#include <string.h>

enum {
    DEEPEST_INCLUDE = 16,
    VALUES_PER_LINE = 8
};

typedef struct writer {
    const whittle_kernel *kernel;
    const whittle_fileset *files;
    const whittle_launch *launch;
    const whittle_showing *shown;
    const whittle_entry_point *entry; /* NULL if nothing is run */
    whittle_arena *arena;
    whittle_buffer out;
    const whittle_pattern *include;
    whittle_strings inlined; /* headers that may be included only once */
    bool two_devices;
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
    const whittle_fileset *sets[] = { self->files, &self->kernel->input->extras };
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

/* Headers are written in place of their #include, so that nothing else has to be sent along. */
static void write_source(writer *self, const whittle_file *file, int depth)
{
    if (whittle_strings_contain(&self->inlined, file->name))
        return;
    if (whittle_text_contains(file->text, "pragma once"))
        WHITTLE_PUSH(self->arena, &self->inlined, file->name);
    whittle_text rest = file->text, line;
    if (rest.size >= 3 && memcmp(rest.bytes, "\xEF\xBB\xBF", 3) == 0)
        rest = (whittle_text){ rest.bytes + 3, rest.size - 3 };
    while (whittle_text_next_line(&rest, &line)) {
        whittle_match match;
        const whittle_file *header = whittle_pattern_find(self->arena, self->include, line, &match)
                                         ? find_header(self, file, match.groups[1])
                                         : NULL;
        if (header && depth < DEEPEST_INCLUDE)
            write_source(self, header, depth + 1);
        else
            PRINT(self, "\n    \"%s\\n\"", escape(self->arena, line));
    }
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
    return whittle_parameter_find(self->entry, argument->name)->space;
}

static bool is_compared(const writer *self, const whittle_kernel_arg *argument)
{
    return argument->dump && whittle_symptom_in_buffers(self->kernel->symptom);
}

static void write_data(writer *self)
{
    const whittle_text none = { 0 };
    WHITTLE_EACH (argument, &self->launch->arguments) {
        if (argument->null || space_of(self, argument) == WHITTLE_SPACE_LOCAL)
            continue;
        write_array(self, argument, "in",
                    argument->values ? whittle_argument_bytes(self->arena, argument) : none);
        if (!is_compared(self, argument))
            continue;
        const whittle_dump *recorded = whittle_dump_find(&self->shown->working, argument->name);
        write_array(self, argument, "actual", none);
        write_array(self, argument, "expected",
                    self->two_devices && recorded ? recorded->bytes : none);
    }
    PRINT(self, "\n");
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

static void write_run(writer *self)
{
    const whittle_launch *launch = self->launch;
    PRINT(self,
          "static void run(const char *side, cl_device_id device, cl_context context, "
          "cl_program program)\n"
          "{\n"
          "    const size_t global[] = { %zu, %zu, %zu }, local[] = { %zu, %zu, %zu };\n"
          "    cl_int result;\n"
          "    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &result);\n"
          "    check(result, \"clCreateCommandQueue\");\n"
          "    cl_kernel kernel = clCreateKernel(program, \"%s\", &result);\n"
          "    check(result, \"clCreateKernel\");\n",
          launch->global[0], launch->global[1], launch->global[2], launch->local[0],
          launch->local[1], launch->local[2], launch->kernel);
    for (size_t i = 0; i < launch->arguments.count; i++)
        write_argument(self, &launch->arguments.items[i], i);
    PRINT(self, "    printf(\"%%s side: running\\n\", side);\n"
                "    check(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global, local, 0, NULL, "
                "NULL),\n"
                "        \"clEnqueueNDRangeKernel\");\n"
                "    check(clFinish(queue), \"clFinish\");\n");
    WHITTLE_EACH (argument, &launch->arguments)
        if (is_compared(self, argument))
            PRINT(self,
                  "    check(clEnqueueReadBuffer(queue, %s_buffer, CL_TRUE, 0, sizeof %s_actual, "
                  "%s_actual,\n        0, NULL, NULL), \"clEnqueueReadBuffer\");\n",
                  argument->name, argument->name, argument->name);
    PRINT(self, "}\n\n");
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
    bool padded = whittle_dump_is_padded(self->launch, &self->shown->working, argument->name);
    PRINT(self,
          "    for (size_t i = 0; i < %zu; i++)\n"
          "        if (%s%s && wrong++ < 20)\n"
          "            printf(\"%s[%%zu] = %s, expected %s\\n\", i,\n"
          "                %s%s, %s%s);\n",
          argument->count, padded ? "i % 4 != 3 && " : "", test, argument->name, format, format,
          cast, actual, cast, expected);
}

/* The device's own name, without its platform's. */
static const char *device_name(const writer *self, const whittle_kernel_run *run)
{
    const char *name = run->device ? strstr(run->device, ": ") : NULL;
    return escape(self->arena, whittle_text_of(name ? name + 2 : ""));
}

static void write_side(writer *self, const char *side, const char *device, const char *indent,
                       const whittle_side *options)
{
    whittle_text line = whittle_text_of(whittle_options_line(self->arena, &options->options));
    PRINT(self, "%sprogram = build(\"%s\", %s, &context, \"%s\");\n", indent, side, device,
          escape(self->arena, line));
    if (self->entry)
        PRINT(self, "%srun(\"%s\", %s, context, program);\n", indent, side, device);
    else
        PRINT(self, "%sclReleaseProgram(program);\n", indent);
}

static void write_working_side(writer *self, const whittle_side *side)
{
    const char *indent = self->two_devices ? "        " : "    ";
    if (self->two_devices)
        PRINT(self,
              "    /* Without this device, what it was seen to give is taken on trust. */\n"
              "    cl_device_id other = find_device(\"%s\");\n"
              "    if (other) {\n",
              device_name(self, &self->shown->working));
    write_side(self, "Working", self->two_devices ? "other" : "device", indent, side);
    WHITTLE_EACH (argument, &self->launch->arguments)
        if (is_compared(self, argument))
            PRINT(self, "%smemcpy(%s_expected, %s_actual, sizeof %s_actual);\n", indent,
                  argument->name, argument->name, argument->name);
    PRINT(self, "%s\n", self->two_devices ? "    }\n" : "");
}

static void write_main(writer *self, const whittle_pairing *sides)
{
    const whittle_kernel *kernel = self->kernel;
    PRINT(self,
          "int main(int count, char **words)\n"
          "{\n"
          "    const char *wanted = getenv(\"DEVICE\");\n"
          "    cl_device_id device = find_device(wanted ? wanted : \"%s\");\n"
          "    cl_context context;\n"
          "    cl_program program;\n"
          "    size_t wrong = 0;\n"
          "    setvbuf(stdout, NULL, _IONBF, 0);\n"
          "    if (!device && !wanted)\n"
          "        device = find_device(\"\");\n"
          "    if (!device)\n"
          "        check(CL_DEVICE_NOT_FOUND, \"Finding a device\");\n"
          "    if (count > 1)\n"
          "        source = read_file(words[1]);\n\n",
          device_name(self, &self->shown->failing));
    if (kernel->has_working)
        write_working_side(self, &sides->working);
    if (whittle_symptom_is_hang(kernel->symptom))
        PRINT(self, "    signal(SIGALRM, give_up);\n    alarm(%.0f);\n",
              ceil(2 * kernel->hang_patience) + 2);
    if (kernel->symptom == WHITTLE_SYMPTOM_BUILD_ERROR || kernel->symptom == WHITTLE_SYMPTOM_CRASH)
        PRINT(self, "    trouble = 1;\n");
    write_side(self, "Failing", "device", "    ", &sides->failing);
    WHITTLE_EACH (argument, &self->launch->arguments)
        if (is_compared(self, argument))
            write_comparison(self, argument);
    PRINT(self,
          "    puts(wrong ? \"The buffers differ.\" : \"%s\");\n"
          "    return wrong != 0;\n"
          "}\n",
          kernel->symptom == WHITTLE_SYMPTOM_FAULT ? "Only Oclgrind shows the fault."
                                                   : "The failure does not show.");
}

whittle_text whittle_host_write(const whittle_kernel *kernel, const whittle_fileset *files,
                                const whittle_launch *launch, const whittle_pairing *sides,
                                const whittle_showing *shown)
{
    whittle_arena *arena = kernel->arena;
    writer self = {
        .kernel = kernel,
        .files = files,
        .launch = launch,
        .shown = shown,
        .entry = launch->kernel ? whittle_entry_point_find(&shown->failing.entries, launch->kernel)
                                : NULL,
        .arena = arena,
        .out = { .arena = arena },
        .include = whittle_pattern_of(arena, "^\\s*#\\s*include\\s*[\"<]([^\">]+)"),
        .two_devices =
            kernel->has_working && strcmp(shown->failing.device, shown->working.device) != 0,
    };
    bool hangs = whittle_symptom_is_hang(kernel->symptom), floats = false;
    WHITTLE_EACH (argument, &launch->arguments)
        floats |= is_compared(&self, argument) && argument->element->is_float;

    PRINT(&self, "%s%s\nstatic const char *source =", heading,
          hangs ? "#include <signal.h>\n#include <unistd.h>\n" : "");
    size_t before = self.out.size;
    write_source(&self, whittle_fileset_find(files, kernel->launcher.source), 0);
    PRINT(&self, "%s;\n\n", self.out.size == before ? " \"\\n\"" : "");
    if (self.entry)
        write_data(&self);
    PRINT(&self, "%s%s", helpers, hangs ? watchdog : "");
    if (floats)
        PRINT(&self, "#define TOLERANCE %g /* relative */\n\n%s", kernel->tolerance, closeness);
    if (self.entry)
        write_run(&self);
    write_main(&self, sides);
    return whittle_buffer_view(&self.out);
}
