/* Reads Oclgrind's .sim format: words, with # comments, in this order.
 *
 *     program.cl  kernel  GLOBAL_X Y Z  LOCAL_X Y Z
 *     <size=BYTES [TYPE] [fill=V | range=FIRST:STEP:LAST | noinit | null] [hex] [ro | wo] [dump]>
 *     values, unless the header gave them
 *     ... and so on for each parameter */
#include "modes/kernel/launch/launch.h"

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

static bool fits(const whittle_element *element, whittle_value value)
{
    whittle_value span = ldexpl(1, (int)element->size * 8 - element->is_signed);
    return element->is_float || (value < span && value >= (element->is_signed ? -span : 0));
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
                                 bool hex, whittle_value *value)
{
    const char *rest = word;
    bool parsed = parse_value(&rest, '\0', element, hex, value);

    /* As in C, -1 is the largest value of an unsigned type. */
    if (parsed && !element->is_signed && *value < 0)
        *value += ldexpl(1, (int)element->size * 8);
    if (!parsed || !fits(element, *value))
        return refuse(in, "'%.40s' is not a value of type %s", word, element->name);
    return WHITTLE_OK;
}

static whittle_status read_range(reader *in, const header *given, whittle_kernel_arg *argument)
{
    const whittle_element *element = argument->element;
    const char *rest = given->range;
    whittle_value last;
    if (!parse_value(&rest, ':', element, given->hex, &argument->start) ||
        !parse_value(&rest, ':', element, given->hex, &argument->step) ||
        !parse_value(&rest, '\0', element, given->hex, &last) || argument->step == 0 ||
        !fits(element, argument->start) || !fits(element, last))
        return refuse(in, "expected range=FIRST:STEP:LAST of type %s, with a step other than 0",
                      element->name);
    whittle_value steps = (last - argument->start) / argument->step;
    whittle_value count = (element->is_float ? roundl(steps) : floorl(steps)) + 1;
    if (count != argument->count)
        return refuse(in, "the range has %.0Lf values, but the size holds %zu", count,
                      argument->count);
    return WHITTLE_OK;
}

static whittle_status read_list(reader *in, bool hex, whittle_kernel_arg *argument)
{
    WHITTLE_LIST(whittle_value) values = { 0 };
    unsigned line = in->line;
    while (values.count < argument->count && peek(in) && *in->at != '<') {
        whittle_value value;
        WHITTLE_TRY(read_value(in, next_word(in), argument->element, hex, &value));
        WHITTLE_PUSH(in->arena, &values, value);
    }
    if (values.count < argument->count) {
        in->line = line;
        return refuse(in, "'%s' needs %zu values, but has %zu", argument->name, argument->count,
                      values.count);
    }
    argument->values = values.items;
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

    size_t lanes;
    const whittle_element *element = whittle_element_of(word, &lanes);
    if (element && strcmp(element->name, word) == 0) {
        if (argument->element)
            return refuse(in, "the header has two types");
        argument->element = element;
    } else if (whittle_starts_with(word, "size=")) {
        if (!parse_size(word + strlen("size="), &given->size))
            return refuse(in, "'%.40s' is not a positive number of bytes", word);
    } else if (whittle_starts_with(word, "fill=")) {
        given->fill = word + strlen("fill=");
    } else if (whittle_starts_with(word, "range=")) {
        given->range = word + strlen("range=");
    } else {
        return refuse(in, "unknown word '%.40s' in the header", word);
    }
    return WHITTLE_OK;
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
    if (!!given->fill + !!given->range + argument->no_init + argument->null > 1)
        return refuse(in, "only one of fill, range, noinit and null may be given");
    if (argument->read_only && argument->write_only)
        return refuse(in, "only one of ro and wo may be given");
    if (argument->null && (given->size || argument->dump))
        return refuse(in, "a null pointer has no size and cannot be dumped");
    if (!argument->null && !given->size)
        return refuse(in, "the header lacks size=BYTES");
    return WHITTLE_OK;
}

static whittle_status match_parameter(reader *in, const header *given,
                                      const whittle_parameter *parameter,
                                      whittle_kernel_arg *argument)
{
    size_t lanes = 1;
    const whittle_element *declared = whittle_element_of(parameter->type, &lanes);
    bool is_buffer =
        parameter->space == WHITTLE_SPACE_GLOBAL || parameter->space == WHITTLE_SPACE_CONSTANT;
    argument->name = parameter->name;
    argument->blank = parameter->space == WHITTLE_SPACE_LOCAL;
    if (!is_buffer && (argument->dump || argument->null || argument->no_init ||
                       argument->read_only || argument->write_only))
        return refuse(in, "'%s' is no buffer, so dump, null, noinit, ro and wo do not apply",
                      parameter->name);
    if (parameter->space == WHITTLE_SPACE_PRIVATE && declared &&
        given->size != declared->size * lanes)
        return refuse(in, "'%s' has the type %s and needs size=%zu", parameter->name,
                      parameter->type, declared->size * lanes);

    if (!argument->element)
        argument->element = declared;
    if (!argument->element &&
        (argument->blank || argument->null || strcmp(parameter->type, "void*") == 0))
        argument->element = whittle_element_of("uchar", &lanes);
    if (!argument->element)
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
        if (!argument->element)
            return refuse(in, "the header lacks a type");
    }

    if (given.size % argument->element->size)
        return refuse(in, "size=%zu is no whole number of %s values", given.size,
                      argument->element->name);
    if (given.size > WHITTLE_LAUNCH_MAX_BYTES - in->total) {
        refuse(in, "the arguments take more than the limit of %d MiB",
               WHITTLE_LAUNCH_MAX_BYTES >> 20);
        return WHITTLE_ERR_LIMIT;
    }
    in->total += given.size;
    argument->count = given.size / argument->element->size;

    argument->blank |= argument->null || argument->no_init;
    if (argument->blank)
        return WHITTLE_OK;
    if (given.fill)
        return read_value(in, given.fill, argument->element, given.hex, &argument->start);
    if (given.range)
        return read_range(in, &given, argument);
    argument->blank = !parameter && (!peek(in) || *in->at == '<');
    return argument->blank ? WHITTLE_OK : read_list(in, given.hex, argument);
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
    reader in = { .arena = arena,
                  .error = error,
                  .path = path,
                  .at = whittle_text_copy(arena, text).bytes,
                  .line = 1 };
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

    WHITTLE_TRY(read_sizes(&in, "global", out->global));
    WHITTLE_TRY(read_sizes(&in, "work-group", out->local));
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++)
        if (out->global[i] % out->local[i])
            return refuse(&in, "the work-group size %zu does not divide the global size %zu",
                          out->local[i], out->global[i]);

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
    return WHITTLE_OK;
}
