/* Reads Oclgrind's .sim format: words, with # comments, in this order.
 *
 *     program.cl  kernel  GLOBAL_X Y Z  LOCAL_X Y Z
 *     <size=BYTES [TYPE] [fill=V | range=FIRST:STEP:LAST | noinit | null] [hex] [ro | wo] [dump]>
 *     values, unless the header gave them
 *     ... and so on for each parameter
 *
 * Ours add `auto` for the local size, then `offset X Y Z` and `dimensions N`, and these words of a
 * header: struct=, file=, share=, at=, image2d= and its like, format= and sampler=. */
#include "modes/kernel/launch/data.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\f\v"

typedef struct reader {
    whittle_arena *arena;
    whittle_error *error;
    const char *path;
    const char *at;
    unsigned line;
    size_t total; /* bytes of the arguments so far */
} reader;

/* What a header says that the argument does not keep. */
typedef struct header {
    size_t size;
    const char *fill, *range;
    bool hex;
    bool any_sign; /* the types are the compiler's layout, which does not show their signs */
} header;

__attribute__((format(printf, 2, 3))) static whittle_status refuse(reader *in, const char *format,
                                                                   ...)
{
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return whittle_fail(in->error, WHITTLE_ERR_ARGUMENT, "%s:%u: %s", in->path, in->line, reason);
}

/* The first character of the next word, or NUL. Stays on the last word's line at the end. */
static char peek(reader *in)
{
    const char *at = in->at;
    unsigned line = in->line;
    while (isspace((unsigned char)*at) || *at == '#') {
        line += *at == '\n';
        at += *at == '#' ? strcspn(at, "\n") : 1;
    }
    if (*at) {
        in->at = at;
        in->line = line;
    }
    return *at;
}

static const char *take(reader *in, size_t size)
{
    in->at += size;
    return whittle_text_copy(in->arena, (whittle_text){ in->at - size, size }).bytes;
}

static const char *next_word(reader *in)
{
    return peek(in) ? take(in, strcspn(in->at, SPACES "\n#")) : "";
}

static bool parse_size(const char *word, size_t *size)
{
    char *end;
    *size = strtoul(word, &end, 10);
    return isdigit((unsigned char)*word) && !*end && *size > 0;
}

/* Reads a value that ends at `stop`, and moves `*word` past both. */
static bool parse_value(const char **word, char stop, const whittle_element *element, bool hex,
                        whittle_value *value)
{
    char *end;
    const char *start = *word;
    if (element->is_float) {
        *value = element->size == 4 ? strtof(start, &end) : strtod(start, &end);
    } else {
        bool negative = *start == '-';
        whittle_value size = strtoull(start + negative, &end, hex ? 16 : 10);
        *value = negative ? 0 - size : size;
        start += negative;
    }
    *word = end + (*end != '\0');
    return end != start && *end == stop;
}

static whittle_status read_value(reader *in, const char *word, const whittle_element *element,
                                 const header *given, whittle_value *value)
{
    const char *rest = word;
    bool parsed = parse_value(&rest, '\0', element, given->hex, value);
    whittle_value span = ldexpl(1, (int)element->size * 8);

    /* As in C, -1 is the largest value of an unsigned type. */
    if (parsed && !element->is_signed && *value < 0)
        *value += span;
    if (parsed && given->any_sign && !whittle_element_holds(element, *value) && *value < span)
        *value -= span;
    if (!parsed || !whittle_element_holds(element, *value))
        return refuse(in, "'%.40s' is not a value of type %s", word, element->name);
    return WHITTLE_OK;
}

static whittle_status read_range(reader *in, const header *given, whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->type.members->element;
    const char *rest = given->range;
    whittle_value last;
    if (argument->type.count > 1)
        return refuse(in, "a range needs a type such as int or float, and not a struct");
    if (!parse_value(&rest, ':', element, given->hex, &argument->start) ||
        !parse_value(&rest, ':', element, given->hex, &argument->step) ||
        !parse_value(&rest, '\0', element, given->hex, &last) || argument->step == 0 ||
        !whittle_element_holds(element, argument->start) || !whittle_element_holds(element, last))
        return refuse(in, "expected range=FIRST:STEP:LAST of type %s, with a step other than 0",
                      element->name);
    whittle_value steps = (last - argument->start) / argument->step;
    whittle_value count = (element->is_float ? roundl(steps) : floorl(steps)) + 1;
    if (count != argument->count)
        return refuse(in, "the range has %.0Lf values, but the size holds %zu", count,
                      argument->count);
    return WHITTLE_OK;
}

static whittle_status read_fill(reader *in, const header *given, whittle_kernel_arg *argument)
{
    /* The first member comes last, since it is in that type that the value is written again. */
    for (size_t i = argument->type.count; i-- > 0;)
        WHITTLE_TRY(read_value(in, given->fill, whittle_cl_element(&argument->type, i), given,
                               &argument->start));
    return WHITTLE_OK;
}

static whittle_status read_list(reader *in, const header *given, whittle_kernel_arg *argument)
{
    WHITTLE_LIST(whittle_value) values = { 0 };
    size_t wanted = argument->count * argument->type.count;
    unsigned line = in->line;
    while (values.count < wanted && peek(in) && *in->at != '<') {
        whittle_value value;
        WHITTLE_TRY(read_value(in, next_word(in), whittle_cl_element(&argument->type, values.count),
                               given, &value));
        WHITTLE_PUSH(in->arena, &values, value);
    }
    if (values.count < wanted) {
        in->line = line;
        return refuse(in, "'%s' needs %zu values, but has %zu", argument->name, wanted,
                      values.count);
    }
    argument->values = values.items;
    return WHITTLE_OK;
}

/* Moves `*rest` past the next part of a value such as rgba:float. */
static const whittle_cl_term *take_term(const char **rest, const whittle_cl_term *terms)
{
    whittle_text word = { *rest, strcspn(*rest, ":") };
    *rest += word.size + ((*rest)[word.size] != '\0');
    return whittle_cl_term_named(terms, word);
}

static bool parse_extent(const char *text, whittle_image *image)
{
    double pixels = 1;
    for (size_t i = 0; i < WHITTLE_COUNT(image->extent); i++) {
        image->extent[i] = 1;
        if (i >= image->kind->number)
            continue;
        if ((i > 0 && *text++ != 'x') || !isdigit((unsigned char)*text))
            return false;
        char *end;
        image->extent[i] = strtoul(text, &end, 10);
        pixels *= (double)image->extent[i];
        text = end;
    }
    return !*text && pixels > 0 && pixels <= UINT32_MAX;
}

static whittle_status set_type(reader *in, whittle_cl_type type, whittle_kernel_arg *argument)
{
    if (argument->type.size)
        return refuse(in, "the header has two types");
    argument->type = type;
    return WHITTLE_OK;
}

/* A word of the form KEY=VALUE. */
static whittle_status read_setting(reader *in, const char *word, header *given,
                                   whittle_kernel_arg *argument)
{
    whittle_text key = { word, strcspn(word, "=") };
    const char *value = word + key.size + 1;
    const struct {
        const char *key, **value;
    } names[] = { { "fill", &given->fill },
                  { "range", &given->range },
                  { "file", &argument->file },
                  { "share", &argument->shares } };
    whittle_image *image = &argument->image;
    whittle_sampler *sampler = &argument->sampler;
    whittle_cl_type type;

    for (size_t i = 0; i < WHITTLE_COUNT(names); i++) {
        if (whittle_text_is(key, names[i].key)) {
            *names[i].value = value;
            return WHITTLE_OK;
        }
    }
    if (whittle_text_is(key, "size") || whittle_text_is(key, "at")) {
        bool is_size = *word == 's';
        if (!parse_size(value, is_size ? &given->size : &argument->at) &&
            (is_size || strcmp(value, "0") != 0))
            return refuse(in, "'%.40s' is not a positive number of bytes", word);
    } else if (whittle_text_is(key, "struct")) {
        if (!whittle_cl_type_read(in->arena, value, &type) || !type.count)
            return refuse(in, "expected members and bytes of padding, as in struct=char,3,float*2");
        return set_type(in, type, argument);
    } else if (whittle_text_is(key, "format")) {
        image->order = take_term(&value, whittle_channel_orders);
        image->channel = take_term(&value, whittle_channel_types);
        if (!image->order || !image->channel || *value)
            return refuse(in, "expected a channel order and type, as in format=rgba:unorm_int8");
        return set_type(in, whittle_cl_scalar(image->channel->element), argument);
    } else if (whittle_text_is(key, "sampler")) {
        sampler->addressing = take_term(&value, whittle_addressing_modes);
        sampler->filter = take_term(&value, whittle_filter_modes);
        sampler->normalized = strcmp(value, "normalized") == 0;
        if (!sampler->addressing || !sampler->filter || (*value && !sampler->normalized))
            return refuse(in, "expected sampler=ADDRESSING:FILTER[:normalized], as in "
                              "sampler=clamp_to_edge:nearest");
        return set_type(in, whittle_cl_scalar("uchar"), argument);
    } else {
        image->kind = whittle_cl_term_named(whittle_image_kinds, key);
        if (!image->kind)
            return refuse(in, "unknown word '%.40s' in the header", word);
        if (!parse_extent(value, image))
            return refuse(in, "an %s needs %u positive numbers with an x between them",
                          image->kind->word, image->kind->number);
    }
    return WHITTLE_OK;
}

static whittle_status read_header_word(reader *in, const char *word, header *given,
                                       whittle_kernel_arg *argument)
{
    const struct {
        const char *word;
        bool *flag;
    } flags[] = {
        { "dump", &argument->dump },      { "hex", &given->hex },
        { "noinit", &argument->no_init }, { "null", &argument->null },
        { "ro", &argument->read_only },   { "wo", &argument->write_only },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(flags); i++) {
        if (strcmp(word, flags[i].word) == 0) {
            *flags[i].flag = true;
            return WHITTLE_OK;
        }
    }

    if (strchr(word, '='))
        return read_setting(in, word, given, argument);
    if (!whittle_cl_scalar(word).size)
        return refuse(in, "unknown word '%.40s' in the header", word);
    return set_type(in, whittle_cl_scalar(word), argument);
}

static whittle_status read_header(reader *in, header *given, whittle_kernel_arg *argument)
{
    for (in->at++;;) {
        in->at += strspn(in->at, SPACES);
        size_t size = strcspn(in->at, SPACES "\n#>");
        if (size == 0)
            break;
        WHITTLE_TRY(read_header_word(in, take(in, size), given, argument));
    }
    if (*in->at != '>')
        return refuse(in, "the header lacks its '>'");
    in->at++;
    int sources = !!given->fill + !!given->range + !!argument->file + !!argument->shares +
                  argument->no_init + argument->null;
    const whittle_image *image = &argument->image;
    if (sources > 1)
        return refuse(in, "only one of fill, range, file, share, noinit and null may be given");
    if (argument->read_only && argument->write_only)
        return refuse(in, "only one of ro and wo may be given");
    if (argument->null && (given->size || argument->dump))
        return refuse(in, "a null pointer has no size and cannot be dumped");
    if (argument->at && !argument->shares)
        return refuse(in, "at= needs share=");
    if (argument->sampler.addressing && (sources || given->size || image->kind))
        return refuse(in, "a sampler has no size and no values");
    if (!image->kind != !image->order || (image->kind && (argument->null || argument->shares)))
        return refuse(in, "an image is given as in <image2d=640x480 format=rgba:float fill=0>");
    if (image->kind)
        given->size = whittle_image_values(image) * argument->type.size;
    if (!argument->null && !argument->sampler.addressing && !given->size)
        return refuse(in, "the header lacks size=BYTES");
    return WHITTLE_OK;
}

static whittle_status match_parameter(reader *in, header *given, const whittle_parameter *parameter,
                                      whittle_kernel_arg *argument)
{
    const whittle_cl_type *layout = &parameter->layout;
    whittle_space space = parameter->space;
    bool is_buffer = space == WHITTLE_SPACE_GLOBAL || space == WHITTLE_SPACE_CONSTANT ||
                     space == WHITTLE_SPACE_IMAGE;
    argument->name = parameter->name;
    argument->blank = space == WHITTLE_SPACE_LOCAL;
    if ((space == WHITTLE_SPACE_IMAGE) != (argument->image.kind != NULL) ||
        (space == WHITTLE_SPACE_SAMPLER) != (argument->sampler.addressing != NULL))
        return refuse(in,
                      "'%s' has the type %s; an image is given as in <image2d=8x8 "
                      "format=rgba:float fill=0>, and a sampler as in <sampler=clamp:nearest>",
                      parameter->name, parameter->type);
    if (!is_buffer && (argument->dump || argument->null || argument->no_init || argument->shares ||
                       argument->read_only || argument->write_only))
        return refuse(in, "'%s' is no buffer, so dump, null, noinit, share, ro and wo do not apply",
                      parameter->name);
    if (space == WHITTLE_SPACE_PRIVATE && layout->size && given->size != layout->size)
        return refuse(in, "'%s' has the type %s and needs size=%zu", parameter->name,
                      parameter->type, layout->size);
    if (argument->type.size)
        return WHITTLE_OK;

    /* As in Oclgrind, a vector of three takes four values. */
    bool built_in = whittle_cl_builtin(in->arena, parameter->type).size;
    whittle_cl_type flat = built_in && layout->count
                               ? whittle_cl_scalar(layout->members->element->name)
                               : whittle_cl_type_flatten(layout);
    given->any_sign = !built_in;
    argument->type = flat.size ? flat : *layout;
    if (!built_in && (argument->blank || argument->null || strcmp(parameter->type, "void*") == 0))
        argument->type = whittle_cl_scalar("uchar");
    else if (argument->file || argument->shares)
        argument->type = whittle_cl_type_for(layout, given->size);
    if (!argument->type.count)
        return refuse(in,
                      "'%s' has the type %s, so the header must give a type such as int or float",
                      parameter->name, parameter->type);
    return WHITTLE_OK;
}

/* A NULL `parameter` means that the file is ours, and the header's comment gives the name. */
static whittle_status read_argument(reader *in, const whittle_parameter *parameter,
                                    whittle_kernel_arg *argument)
{
    header given = { 0 };
    if (*in->at != '<')
        return refuse(in, "expected a header such as <size=4 int>, found '%.40s'", next_word(in));
    WHITTLE_TRY(read_header(in, &given, argument));
    if (parameter) {
        WHITTLE_TRY(match_parameter(in, &given, parameter, argument));
    } else {
        in->at += strspn(in->at, SPACES "#");
        argument->name = take(in, strcspn(in->at, SPACES "\n"));
        if (!argument->type.size)
            return refuse(in, "the header lacks a type");
    }

    if (given.size % argument->type.size)
        return refuse(in, "size=%zu is no whole number of %s values", given.size,
                      whittle_cl_type_write(in->arena, &argument->type));
    if (given.size > WHITTLE_LAUNCH_MAX_BYTES - in->total) {
        refuse(in, "the arguments take more than the limit of %d MiB",
               WHITTLE_LAUNCH_MAX_BYTES >> 20);
        return WHITTLE_ERR_LIMIT;
    }
    in->total += given.size;
    argument->count = given.size / argument->type.size;

    argument->blank |=
        argument->null || argument->no_init || argument->shares || argument->sampler.addressing;
    if (argument->blank || argument->file)
        return WHITTLE_OK;
    if (given.fill)
        return read_fill(in, &given, argument);
    if (given.range)
        return read_range(in, &given, argument);
    argument->blank = !parameter && (!peek(in) || *in->at == '<');
    return argument->blank ? WHITTLE_OK : read_list(in, &given, argument);
}

/* Oclgrind takes one word. A whole line that ends like a source file is a name with spaces. */
static const char *read_program(reader *in)
{
    if (!peek(in))
        return "";
    size_t size = strcspn(in->at, "\n");
    while (isspace((unsigned char)in->at[size - 1]))
        size--;
    bool whole = size > 3 && memcmp(in->at + size - 3, ".cl", 3) == 0;
    return whole ? take(in, size) : next_word(in);
}

static bool take_word(reader *in, const char *word)
{
    reader ahead = *in;
    bool found = strcmp(next_word(&ahead), word) == 0;
    if (found)
        *in = ahead;
    return found;
}

static whittle_status read_sizes(reader *in, const char *what, size_t *sizes)
{
    double items = 1;
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++) {
        const char *word = next_word(in);
        if (!parse_size(word, &sizes[i]))
            return refuse(in, "the %s size needs three positive numbers, found '%.40s'", what,
                          word);
        items *= (double)sizes[i];
    }
    return items > UINT32_MAX ? refuse(in, "the %s size is past 2^32 work-items", what)
                              : WHITTLE_OK;
}

static whittle_status read_shape(reader *in, whittle_launch *launch)
{
    WHITTLE_TRY(read_sizes(in, "global", launch->global));
    if (!take_word(in, "auto"))
        WHITTLE_TRY(read_sizes(in, "work-group", launch->local));
    for (int i = take_word(in, "offset") ? 0 : WHITTLE_DIMENSIONS; i < WHITTLE_DIMENSIONS; i++)
        if (!take_word(in, "0") && !parse_size(next_word(in), &launch->offset[i]))
            return refuse(in, "the offset needs three numbers");
    if (take_word(in, "dimensions") && (!parse_size(next_word(in), &launch->dimensions) ||
                                        launch->dimensions > WHITTLE_DIMENSIONS))
        return refuse(in, "there are 1, 2 or 3 dimensions");
    return WHITTLE_OK;
}

static whittle_status check_sharing(reader *in, const whittle_launch *launch)
{
    WHITTLE_EACH (argument, &launch->arguments) {
        if (!argument->shares)
            continue;
        const whittle_kernel_arg *owner = whittle_launch_find(launch, argument->shares);
        size_t size = owner ? whittle_kernel_arg_size(owner) : 0;
        if (!owner || owner->shares || owner->image.kind || argument->at > size ||
            whittle_kernel_arg_size(argument) > size - argument->at)
            return refuse(in, "'%s' does not lie within a buffer '%.40s' that has its own values",
                          argument->name, argument->shares);
    }
    return WHITTLE_OK;
}

/* A CR that no LF follows ends a line too. */
static const char *with_line_feeds(whittle_arena *arena, whittle_text text)
{
    char *copy = (char *)whittle_text_copy(arena, text).bytes;
    for (char *at = copy; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    return copy;
}

static whittle_status refuse_kernel(reader *in, const whittle_entry_points *entries,
                                    const char *name)
{
    whittle_buffer names = { .arena = in->arena };
    WHITTLE_EACH (entry, entries)
        whittle_buffer_format(&names, " %s", entry->name);
    return refuse(in, "the program has no kernel '%.80s'; it has:%s", name,
                  whittle_buffer_view(&names).bytes);
}

whittle_status whittle_launch_read(whittle_arena *arena, const char *path, whittle_text text,
                                   const whittle_entry_points *entries, whittle_launch *out,
                                   whittle_error *error)
{
    text = whittle_text_without_bom(text);
    reader in = {
        .arena = arena, .error = error, .path = path, .at = with_line_feeds(arena, text), .line = 1
    };
    if (strlen(in.at) != text.size)
        return refuse(&in, "the file holds a NUL byte; save it as UTF-8 or ASCII text");

    *out = (whittle_launch){ .program = read_program(&in) };
    out->kernel = next_word(&in);
    if (!*out->kernel)
        return refuse(&in, "expected the name of the program's file, then that of the kernel");
    const whittle_entry_point *entry =
        entries ? whittle_entry_point_find(entries, out->kernel) : NULL;
    if (entries && !entry)
        return refuse_kernel(&in, entries, out->kernel);

    WHITTLE_TRY(read_shape(&in, out));
    while (peek(&in)) {
        size_t index = out->arguments.count;
        if (entry && index == entry->parameters.count)
            return refuse(&in, "'%.40s' follows the last of the kernel's %zu arguments",
                          next_word(&in), index);
        whittle_kernel_arg argument = { 0 };
        WHITTLE_TRY(read_argument(&in, entry ? &entry->parameters.items[index] : NULL, &argument));
        WHITTLE_PUSH(arena, &out->arguments, argument);
    }
    if (entry && out->arguments.count < entry->parameters.count)
        return refuse(&in, "the file ends before the argument for '%s'",
                      entry->parameters.items[out->arguments.count].name);
    return check_sharing(&in, out);
}
