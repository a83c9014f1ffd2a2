#include "modes/kernel/report/arguments.h"

#include <math.h>
#include <string.h>

enum {
    VALUES_PER_LINE = 8,
    MOST_EMBEDDED = 1 << 16 /* bytes of an argument that has a file */
};

typedef whittle_host_writer writer;

#define PRINT WHITTLE_PRINT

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

static bool is_struct(const whittle_cl_type *type)
{
    return type->size != type->members->element->size;
}

/* Its name in C, which for a struct is declared here. */
static const char *declare_type(writer *self, const whittle_cl_type *type, const char *name,
                                const char *suffix)
{
    if (!is_struct(type))
        return whittle_format(self->arena, "cl_%s", type->members->element->name);
    PRINT(self, "#pragma pack(push, 1)\ntypedef struct {\n");
    for (size_t i = 0, end = 0; i <= type->count; i++) {
        size_t offset = i < type->count ? type->members[i].offset : type->size;
        if (offset > end)
            PRINT(self, "    char padding%zu[%zu];\n", i, offset - end);
        if (i < type->count) {
            PRINT(self, "    cl_%s m%zu;\n", type->members[i].element->name, i);
            end = offset + type->members[i].element->size;
        }
    }
    PRINT(self, "} %s_%s;\n#pragma pack(pop)\n", name, suffix);
    return whittle_format(self->arena, "%s_%s", name, suffix);
}

/* Ends the declaration of an array. `bytes` are its values, or are empty. */
static void initialise(writer *self, const whittle_cl_type *type, whittle_text bytes)
{
    size_t count = bytes.size / type->size * type->count;
    for (size_t i = 0; i < count; i++) {
        size_t member = i % type->count;
        bool breaks =
            is_struct(type) ? !member : count > VALUES_PER_LINE && i % VALUES_PER_LINE == 0;
        PRINT(self, "%s%s", i ? "," : " = {", breaks ? "\n    " : " ");
        if (is_struct(type))
            PRINT(self, "%s.m%zu = ", member ? "" : "{ ", member);
        PRINT(self, "%s%s",
              literal(self, whittle_cl_element(type, i), whittle_cl_load(type, bytes.bytes, i)),
              is_struct(type) && member + 1 == type->count ? " }" : "");
    }
    PRINT(self, "%s;\n", count ? " }" : "");
}

static whittle_space space_of(const writer *self, const whittle_kernel_arg *argument)
{
    return whittle_parameter_find(self->host->entry, argument->name)->space;
}

bool whittle_host_compares(const whittle_host *host, const whittle_kernel_arg *argument)
{
    return argument->dump && whittle_failure_in_results(host->failure);
}

/* The program needs no other file, unless the data is large or C cannot spell its NaNs. */
static bool is_listed(const whittle_kernel_arg *argument)
{
    const whittle_cl_type *type = &argument->type;
    if (!argument->file)
        return argument->values || (is_struct(type) && argument->start != 0);
    bool listed = argument->data.size && argument->data.size <= MOST_EMBEDDED;
    for (size_t i = 0; listed && i < argument->count * type->count; i++)
        listed = !isnan(whittle_cl_load(type, argument->data.bytes, i));
    return listed;
}

void whittle_host_declare_arguments(writer *self)
{
    const whittle_host *host = self->host;
    const whittle_text none = { 0 };
    WHITTLE_EACH (argument, &host->launch.arguments) {
        const char *name = argument->name;
        if (!argument->blank || argument->no_init) {
            const char *type = declare_type(self, &argument->type, name, "item");
            PRINT(self, "static %s %s_in[%zu]", type, name, argument->count);
            initialise(self, &argument->type,
                       is_listed(argument) ? whittle_kernel_arg_bytes(self->arena, argument)
                                           : none);
        }
        if (!whittle_host_compares(host, argument))
            continue;
        const whittle_dump *recorded =
            whittle_dump_find(&host->reports[WHITTLE_WORKING]->dumps, name);
        whittle_cl_type result = whittle_dump_type(self->arena, host->entry, argument);
        size_t count = whittle_kernel_arg_size(argument) / result.size;
        const char *type = declare_type(self, &result, name, "result");
        PRINT(self, "static %s %s_actual[%zu], %s_expected[%zu]", type, name, count, name, count);
        initialise(self, &result, host->two_drivers && recorded ? recorded->bytes : none);
    }
}

static void fill(writer *self, const whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->type.members->element;
    const char *name = argument->name;
    if (argument->file && !is_listed(argument))
        PRINT(self, "    memcpy(%s_in, read_file(\"%s\"), sizeof %s_in);\n", name, argument->file,
              name);
    if (argument->blank || argument->file || is_listed(argument) ||
        (argument->start == 0 && argument->step == 0))
        return;
    PRINT(self, "    for (size_t i = 0; i < %zu; i++)\n        %s_in[i] = ", argument->count, name);
    if (argument->step != 0)
        PRINT(self, "i ? %s_in[i - 1] + %s : ", name, literal(self, element, argument->step));
    PRINT(self, "%s;\n", literal(self, element, argument->start));
}

static void make_image(writer *self, const whittle_kernel_arg *argument, const char *access)
{
    const whittle_image *image = &argument->image;
    const char *name = argument->name, *kind = image->kind->word;
    const char *const fields[] = { "width", "height", "depth" };
    bool on_buffer = whittle_ends_with(kind, "_buffer");

    PRINT(self, "    cl_image_format %s_format = { 0x%X /* %s */, 0x%X /* %s */ };\n", name,
          image->order->code, image->order->word, image->channel->code, image->channel->word);
    PRINT(self, "    cl_image_desc %s_shape = { .image_type = 0x%X /* %s */", name,
          image->kind->code, kind);
    for (size_t i = 0; i < image->kind->number; i++)
        PRINT(self, ", .image_%s = %zu",
              i + 1 == image->kind->number && whittle_ends_with(kind, "_array") ? "array_size"
                                                                                : fields[i],
              image->extent[i]);
    PRINT(self, " };\n");
    if (on_buffer)
        PRINT(self,
              "    %s_shape.buffer = clCreateBuffer(context, %s,\n"
              "        sizeof %s_in, %s_in, &result);\n",
              name, access, name, name);
    PRINT(self,
          "    cl_mem %s_buffer = clCreateImage(context, %s,\n"
          "        &%s_format, &%s_shape, %s%s, &result);\n"
          "    check(result, \"clCreateImage\");\n",
          name, on_buffer ? "0" : access, name, name, on_buffer ? "NULL" : name,
          on_buffer ? "" : "_in");
}

static void make_part(writer *self, const whittle_kernel_arg *argument)
{
    const whittle_kernel_arg *whole = whittle_launch_find(&self->host->launch, argument->shares);
    const char *name = argument->name;
    size_t size = whittle_kernel_arg_size(argument);
    if (whole && whittle_kernel_arg_size(whole) == size)
        PRINT(self, "    cl_mem %s_buffer = %s_buffer;\n", name, argument->shares);
    else
        PRINT(self,
              "    cl_buffer_region %s_region = { %zu, %zu };\n"
              "    cl_mem %s_buffer = clCreateSubBuffer(%s_buffer, 0, "
              "CL_BUFFER_CREATE_TYPE_REGION,\n        &%s_region, &result);\n"
              "    check(result, \"clCreateSubBuffer\");\n",
              name, argument->at, size, name, argument->shares, name);
}

static void make_memory(writer *self, const whittle_kernel_arg *argument)
{
    const char *name = argument->name;
    const char *access = whittle_format(self->arena, "CL_MEM_%s | CL_MEM_COPY_HOST_PTR",
                                        argument->read_only    ? "READ_ONLY"
                                        : argument->write_only ? "WRITE_ONLY"
                                                               : "READ_WRITE");
    if (argument->null)
        PRINT(self, "    cl_mem %s_buffer = NULL;\n", name);
    else if (argument->shares)
        make_part(self, argument);
    else if (argument->image.kind)
        make_image(self, argument, access);
    else
        PRINT(self,
              "    cl_mem %s_buffer = clCreateBuffer(context, %s,\n"
              "        sizeof %s_in, %s_in, &result);\n"
              "    check(result, \"clCreateBuffer\");\n",
              name, access, name, name);
}

static void set_argument(writer *self, const whittle_kernel_arg *argument, size_t index)
{
    const whittle_sampler *sampler = &argument->sampler;
    const char *name = argument->name, *value;

    fill(self, argument);
    switch (space_of(self, argument)) {
    case WHITTLE_SPACE_LOCAL:
        value = whittle_format(self->arena, "%zu, NULL", whittle_kernel_arg_size(argument));
        break;
    case WHITTLE_SPACE_PRIVATE:
        value = whittle_format(self->arena, "sizeof %s_in, %s_in", name, name);
        break;
    case WHITTLE_SPACE_SAMPLER:
        PRINT(self,
              "    cl_sampler %s_sampler = clCreateSampler(context, %s, 0x%X /* %s */,\n"
              "        0x%X /* %s */, &result);\n"
              "    check(result, \"clCreateSampler\");\n",
              name, sampler->normalized ? "CL_TRUE" : "CL_FALSE", sampler->addressing->code,
              sampler->addressing->word, sampler->filter->code, sampler->filter->word);
        value = whittle_format(self->arena, "sizeof(cl_sampler), &%s_sampler", name);
        break;
    default:
        make_memory(self, argument);
        value = whittle_format(self->arena, "sizeof(cl_mem), &%s_buffer", name);
    }
    PRINT(self, "    check(clSetKernelArg(kernel, %zu, %s), \"clSetKernelArg\");\n", index, value);
}

/* A part comes after its whole. */
void whittle_host_set_arguments(writer *self)
{
    const whittle_launch *launch = &self->host->launch;
    for (int parts = 0; parts < 2; parts++)
        for (size_t i = 0; i < launch->arguments.count; i++)
            if ((launch->arguments.items[i].shares != NULL) == parts)
                set_argument(self, &launch->arguments.items[i], i);
}

void whittle_host_read_results(writer *self)
{
    WHITTLE_EACH (argument, &self->host->launch.arguments) {
        const char *name = argument->name;
        const size_t *extent = argument->image.extent;
        if (!whittle_host_compares(self->host, argument))
            continue;
        if (argument->image.kind)
            PRINT(
                self,
                "    const size_t %s_origin[3] = { 0 }, %s_extent[] = { %zu, %zu, %zu };\n"
                "    check(clEnqueueReadImage(queue, %s_buffer, CL_TRUE, %s_origin, %s_extent, 0, "
                "0,\n        %s_actual, 0, NULL, NULL), \"clEnqueueReadImage\");\n",
                name, name, extent[0], extent[1], extent[2], name, name, name, name);
        else
            PRINT(self,
                  "    check(clEnqueueReadBuffer(queue, %s_buffer, CL_TRUE, 0, sizeof %s_actual, "
                  "%s_actual,\n        0, NULL, NULL), \"clEnqueueReadBuffer\");\n",
                  name, name, name);
    }
}

static void compare_member(writer *self, const char *name, size_t count,
                           const whittle_element *element, const char *member)
{
    const char *actual = whittle_format(self->arena, "%s_actual[i]%s", name, member);
    const char *expected = whittle_format(self->arena, "%s_expected[i]%s", name, member);
    const char *test = whittle_format(
        self->arena, element->is_float ? "differs(%s, %s)" : "%s != %s", actual, expected);
    const char *format = !element->is_float   ? (element->is_signed ? "%lld" : "%llu")
                         : element->size == 4 ? "%.9g"
                                              : "%.17g";
    const char *cast = element->is_float    ? ""
                       : element->is_signed ? "(long long)"
                                            : "(unsigned long long)";
    PRINT(self,
          "    for (size_t i = 0; i < %zu; i++)\n"
          "        if (%s && wrong++ < 20)\n"
          "            printf(\"%s[%%zu]%s = %s, expected %s\\n\", i,\n"
          "                %s%s, %s%s);\n",
          count, test, name, member, format, format, cast, actual, cast, expected);
}

void whittle_host_compare_results(writer *self)
{
    WHITTLE_EACH (argument, &self->host->launch.arguments) {
        whittle_cl_type type = whittle_dump_type(self->arena, self->host->entry, argument);
        for (size_t i = 0; whittle_host_compares(self->host, argument) && i < type.count; i++)
            compare_member(self, argument->name, whittle_kernel_arg_size(argument) / type.size,
                           type.members[i].element,
                           is_struct(&type) ? whittle_format(self->arena, ".m%zu", i) : "");
    }
}
