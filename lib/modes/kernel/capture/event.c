/* An application can write into its record, so nothing in it is taken on trust. */
#include "modes/kernel/capture/event.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "modes/kernel/capture/record.h"
#include "modes/kernel/launch/data.h"
#include "modes/kernel/probes/features.h"
#include "modes/kernel/sim/sim.h"
#include "runner/environment.h"
#include "runner/runner.h"
#include "syntax/definitions.h"

#include <string.h>

typedef struct unit {
    whittle_text source;
    whittle_call options;
} unit;

typedef WHITTLE_LIST(unit) units;

static whittle_status damaged(whittle_error *error)
{
    return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "its record is damaged");
}

static bool is_word(const char *name)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return !name[strspn(name, letters)];
}

/* Adds its headers to the event's files. */
static whittle_status read_unit(whittle_arena *arena, const char *folder, const char *name,
                                whittle_event *event, whittle_text *source, whittle_error *error)
{
    whittle_reader record = { 0 };
    if (!is_word(name) ||
        whittle_file_read(arena, whittle_path_join(arena, folder, name), &record.rest, error))
        return damaged(error);
    *source = whittle_message_text(&record);
    for (uint64_t left = whittle_message_number(&record); left && !record.broken; left--) {
        const char *header = whittle_message_text(&record).bytes;
        whittle_text text = whittle_message_text(&record);
        const whittle_file *other = whittle_fileset_find(&event->files, header);
        if (strchr(header, '/') || !whittle_ends_with(header, ".h"))
            return damaged(error);
        if (other && !whittle_text_equal(other->text, text))
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "its units have different headers of the name %s", header);
        event->files = whittle_fileset_with(arena, &event->files, header, text);
    }
    return record.broken ? damaged(error) : WHITTLE_OK;
}

/* All units are replayed with one set of options, so the macros that only some have go into those.
 */
static whittle_text with_macros(whittle_arena *arena, const unit *one, const whittle_call *common)
{
    whittle_call own = whittle_call_minus(arena, &one->options, common);
    whittle_buffer out = { .arena = arena };
    WHITTLE_EACH (option, &own.arguments) {
        const char *value = whittle_cl_option_value(arena, option);
        int size = (int)strcspn(value, "=");
        if (strcmp(option->name, "-D") == 0)
            whittle_buffer_format(&out, "#define %.*s %s\n", size, value,
                                  value[size] ? value + size + 1 : "1");
    }
    whittle_buffer_text(&out, out.size ? whittle_text_without_bom(one->source) : one->source);
    return whittle_buffer_view(&out);
}

static bool defines(whittle_arena *arena, whittle_text source, const char *function)
{
    whittle_fileset files = whittle_fileset_with(arena, &(whittle_fileset){ 0 }, "unit.cl", source);
    whittle_definitions all = whittle_definitions_of(
        arena, whittle_snapshot_build(arena, whittle_program_new(arena, &files, false)));

    WHITTLE_EACH (each, &all)
        if (strcmp(each->name, function) == 0)
            return true;
    return false;
}

static void name_units(whittle_arena *arena, const units *all, whittle_event *event)
{
    const unit *main = all->items;
    WHITTLE_EACH (one, all)
        if (all->count > 1 && event->kernel && defines(arena, one->source, event->kernel))
            main = one;

    whittle_call *common = &event->build.options;
    WHITTLE_EACH (option, &main->options.arguments) {
        bool everywhere = true;
        WHITTLE_EACH (one, all)
            everywhere &= whittle_call_has(&one->options, option);
        if (everywhere || strcmp(option->name, "-D") != 0)
            WHITTLE_PUSH(arena, &common->arguments, *option);
    }

    event->source = whittle_format(arena, "%.100s.cl", event->kernel ? event->kernel : "program");
    whittle_fileset files = whittle_fileset_with(arena, &(whittle_fileset){ 0 }, event->source,
                                                 with_macros(arena, main, common));
    WHITTLE_EACH (one, all) {
        const char *name = whittle_format(arena, "unit-%td.cl", one - all->items + 1);
        if (one == main)
            continue;
        WHITTLE_PUSH(arena, &event->units, name);
        files = whittle_fileset_with(arena, &files, name, with_macros(arena, one, common));
    }
    WHITTLE_APPEND(arena, &files, &event->files);
    event->files = files;
}

static bool is_inherited(const whittle_capture *capture, const char *variable)
{
    return whittle_variable_is_inherited(&capture->environment, variable) ||
           whittle_starts_with(variable, "POCL_CACHE_DIR=");
}

whittle_status whittle_event_read(whittle_arena *arena, const whittle_capture *capture,
                                  const char *path, whittle_event *out, whittle_error *error)
{
    whittle_reader record = { 0 };
    *out = (whittle_event){ 0 };
    WHITTLE_TRY(whittle_file_read(arena, path, &record.rest, error));
    out->build.device = whittle_message_text(&record).bytes;
    whittle_strings environment = whittle_message_strings(arena, &record);
    WHITTLE_EACH (variable, &environment)
        if (!is_inherited(capture, *variable))
            WHITTLE_PUSH(arena, &out->build.environment, *variable);
    out->links = whittle_message_number(&record);
    whittle_call linking = whittle_cl_options_split(arena, whittle_message_text(&record).bytes);
    out->before = whittle_message_number(&record);
    whittle_strings options = whittle_message_strings(arena, &record);
    out->rest.rest = whittle_message_text(&record);
    out->hash = whittle_hash_of(out->rest.rest.bytes, out->rest.rest.size);
    whittle_strings names = whittle_message_strings(arena, &out->rest);
    const char *kernel = whittle_message_text(&out->rest).bytes;
    if (out->rest.broken || !names.count || names.count != options.count || !is_word(kernel))
        return damaged(error);
    out->kernel = *kernel ? kernel : NULL;
    out->partial = *kernel && whittle_message_number(&out->rest);

    units all = { 0 };
    for (size_t i = 0; i < names.count; i++) {
        unit one = { .options = whittle_cl_options_split(arena, options.items[i]) };
        WHITTLE_TRY(read_unit(arena, capture->folder, names.items[i], out, &one.source, error));
        WHITTLE_PUSH(arena, &all, one);
    }
    name_units(arena, &all, out);
    linking = whittle_call_only(arena, &linking, WHITTLE_ROLE_MATH);
    linking = whittle_call_minus(arena, &linking, &out->build.options);
    out->build.options = whittle_call_plus(arena, &out->build.options, &linking);
    return WHITTLE_OK;
}

static void give_bytes(whittle_kernel_arg *argument, const whittle_cl_type *layout, size_t size)
{
    argument->type = whittle_cl_type_for(layout, size);
    argument->count = size / argument->type.size;
}

static bool read_image(whittle_reader *record, whittle_kernel_arg *argument)
{
    whittle_image *image = &argument->image;
    image->kind = whittle_cl_term_of(whittle_image_kinds, whittle_message_number(record));
    image->order = whittle_cl_term_of(whittle_channel_orders, whittle_message_number(record));
    image->channel = whittle_cl_term_of(whittle_channel_types, whittle_message_number(record));
    for (size_t i = 0; i < WHITTLE_COUNT(image->extent); i++)
        image->extent[i] = whittle_message_number(record);
    argument->data = whittle_message_text(record);
    if (!image->kind || !image->order || !image->channel)
        return false;
    argument->type = whittle_cl_scalar(image->channel->element);
    argument->count = whittle_image_values(image);
    return argument->count && whittle_kernel_arg_size(argument) == argument->data.size;
}

static bool read_pointer(whittle_reader *record, uint64_t kind, const whittle_entry_point *entry,
                         const whittle_cl_type *layout, whittle_kernel_arg *argument)
{
    static const char null[sizeof(void *)];
    if (kind == WHITTLE_RECORDED_BUFFER) {
        argument->read_only = whittle_message_number(record);
        argument->write_only = whittle_message_number(record);
        argument->data = whittle_message_text(record);
        give_bytes(argument, layout, argument->data.size);
        return argument->count > 0;
    }
    argument->blank = true;
    if (kind == WHITTLE_RECORDED_PART) {
        uint64_t owner = whittle_message_number(record);
        argument->at = whittle_message_number(record);
        give_bytes(argument, layout, whittle_message_number(record));
        argument->shares =
            owner < entry->parameters.count ? entry->parameters.items[owner].name : NULL;
        return argument->shares != NULL;
    }
    argument->null = true;
    argument->dump = false;
    if (kind == WHITTLE_RECORDED_LOCAL)
        return whittle_message_number(record) > 0;
    return kind == WHITTLE_RECORDED_VALUE &&
           whittle_text_equal(whittle_message_text(record), (whittle_text){ null, sizeof null });
}

/* False if what was given does not suit the parameter. */
static bool read_argument(whittle_reader *record, const whittle_entry_point *entry,
                          const whittle_parameter *parameter, unsigned features,
                          whittle_kernel_arg *argument)
{
    uint64_t kind = whittle_message_number(record);
    whittle_sampler *sampler = &argument->sampler;

    /* What looks like padding may be the rest of a union. */
    whittle_cl_type layout = parameter->layout;
    if ((features & WHITTLE_CL_UNIONS) && !whittle_cl_type_flatten(&layout).size)
        layout.count = 0;
    *argument = (whittle_kernel_arg){ .name = parameter->name,
                                      .type = whittle_cl_scalar("uchar"),
                                      .dump = whittle_parameter_is_output(parameter) };
    switch (parameter->space) {
    case WHITTLE_SPACE_PRIVATE:
        argument->data = whittle_message_text(record);
        give_bytes(argument, &layout, argument->data.size);
        return kind == WHITTLE_RECORDED_VALUE && argument->count;
    case WHITTLE_SPACE_LOCAL:
        argument->blank = true;
        give_bytes(argument, &layout, whittle_message_number(record));
        return kind == WHITTLE_RECORDED_LOCAL && argument->count;
    case WHITTLE_SPACE_IMAGE:
        return kind == WHITTLE_RECORDED_IMAGE && read_image(record, argument);
    case WHITTLE_SPACE_SAMPLER:
        argument->blank = true;
        sampler->addressing =
            whittle_cl_term_of(whittle_addressing_modes, whittle_message_number(record));
        sampler->filter = whittle_cl_term_of(whittle_filter_modes, whittle_message_number(record));
        sampler->normalized = whittle_message_number(record);
        return kind == WHITTLE_RECORDED_SAMPLER && sampler->addressing && sampler->filter;
    default:
        return read_pointer(record, kind, entry, &layout, argument);
    }
}

whittle_status whittle_event_launch(whittle_arena *arena, const whittle_event *event,
                                    const whittle_entry_point *entry, unsigned features,
                                    whittle_launch *out, whittle_error *error)
{
    whittle_reader record = event->rest;
    size_t dimensions = whittle_message_number(&record);
    *out = (whittle_launch){ .kernel = event->kernel,
                             .dimensions = features & WHITTLE_CL_WORK_DIM ? dimensions : 0 };
    size_t *sizes[] = { out->global, out->local, out->offset };
    for (size_t i = 0; i < WHITTLE_COUNT(sizes) * WHITTLE_DIMENSIONS; i++)
        sizes[i / WHITTLE_DIMENSIONS][i % WHITTLE_DIMENSIONS] = whittle_message_number(&record);

    WHITTLE_TRY(whittle_entry_point_check(entry, error));
    if (whittle_message_number(&record) != entry->parameters.count)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "it has other parameters when it is built again");
    WHITTLE_EACH (parameter, &entry->parameters) {
        whittle_kernel_arg argument;
        if (!read_argument(&record, entry, parameter, features, &argument) || record.broken)
            return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                                "'%s' was given an object that no launch describes",
                                parameter->name);
        WHITTLE_PUSH(arena, &out->arguments, argument);
    }

    /* Sizes past our limits are refused as in any launch. */
    whittle_launch bare = *out, again;
    bare.arguments.count = 0;
    return whittle_launch_read(arena, "its launch", whittle_launch_write(arena, &bare), NULL,
                               &again, error);
}
