#include "modes/kernel/launch/types.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LANES = 16,
    MOST_PADDING = 1 << 20
};

#define SCALAR(...)                                                                                \
    {                                                                                              \
        .element = &(const whittle_element)                                                        \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static const whittle_struct_member scalars[] = {
    SCALAR("char", 1, true, false),  SCALAR("uchar", 1, false, false),
    SCALAR("short", 2, true, false), SCALAR("ushort", 2, false, false),
    SCALAR("int", 4, true, false),   SCALAR("uint", 4, false, false),
    SCALAR("long", 8, true, false),  SCALAR("ulong", 8, false, false),
    SCALAR("float", 4, true, true),  SCALAR("double", 8, true, true),
};

typedef union cell {
    uint8_t byte;
    uint16_t half;
    uint32_t word;
    uint64_t wide;
    float single;
    double twice;
} cell;

/* Moves `*text` past the name of a scalar, if it starts with one. */
static whittle_cl_type take_scalar(const char **text)
{
    for (const whittle_struct_member *each = scalars; each < scalars + WHITTLE_COUNT(scalars);
         each++) {
        if (whittle_starts_with(*text, each->element->name)) {
            *text += strlen(each->element->name);
            return (whittle_cl_type){ .size = each->element->size, .count = 1, .members = each };
        }
    }
    return (whittle_cl_type){ 0 };
}

static size_t take_number(const char **text)
{
    char *end = (char *)*text;
    size_t number = isdigit((unsigned char)**text) ? strtoul(*text, &end, 10) : 0;
    *text = end;
    return number;
}

whittle_cl_type whittle_cl_scalar(const char *name)
{
    whittle_cl_type type = take_scalar(&name);
    return *name ? (whittle_cl_type){ 0 } : type;
}

whittle_cl_type whittle_cl_builtin(whittle_arena *arena, const char *name)
{
    bool half = whittle_starts_with(name, "half");
    name += half ? strlen("half") : 0;
    whittle_cl_type type = half ? whittle_cl_scalar("ushort") : take_scalar(&name);
    size_t lanes = take_number(&name);
    if (!type.size || (*name && *name != '*') || lanes > MOST_LANES)
        return (whittle_cl_type){ 0 };
    if (lanes < 2)
        return type;
    whittle_struct_member *members = WHITTLE_ARRAY(arena, whittle_struct_member, lanes);
    for (size_t i = 0; i < lanes; i++)
        members[i] =
            (whittle_struct_member){ .element = type.members->element, .offset = i * type.size };
    return (whittle_cl_type){ type.size * (lanes == 3 ? 4 : lanes), lanes, members };
}

whittle_cl_type whittle_cl_type_flatten(const whittle_cl_type *type)
{
    for (size_t i = 0; i < type->count; i++)
        if (type->members[i].element != type->members->element)
            return (whittle_cl_type){ 0 };
    bool dense = type->count && type->count * type->members->element->size == type->size;
    return whittle_cl_scalar(dense ? type->members->element->name : "");
}

whittle_cl_type whittle_cl_words(size_t size)
{
    return whittle_cl_scalar(size % 4 == 0 ? "int" : size % 2 == 0 ? "ushort" : "uchar");
}

const char *whittle_cl_type_write(whittle_arena *arena, const whittle_cl_type *type)
{
    whittle_buffer out = { .arena = arena };
    size_t end = 0;
    for (size_t i = 0, run; i < type->count; i += run) {
        const whittle_struct_member *first = &type->members[i];
        size_t size = first->element->size;
        for (run = 1; i + run < type->count && first[run].element == first->element &&
                      first[run].offset == first->offset + run * size;)
            run++;
        if (first->offset > end)
            whittle_buffer_format(&out, ",%zu", first->offset - end);
        whittle_buffer_format(&out, run > 1 ? ",%s*%zu" : ",%s", first->element->name, run);
        end = first->offset + run * size;
    }
    if (type->size > end)
        whittle_buffer_format(&out, ",%zu", type->size - end);
    return out.size ? whittle_buffer_view(&out).bytes + 1 : "";
}

bool whittle_cl_type_read(whittle_arena *arena, const char *text, whittle_cl_type *out)
{
    WHITTLE_LIST(whittle_struct_member) members = { 0 };
    size_t size = 0;
    *out = (whittle_cl_type){ 0 };
    do {
        whittle_cl_type scalar = take_scalar(&text);
        bool repeated = scalar.size && *text == '*';
        text += repeated;
        size_t number = repeated || !scalar.size ? take_number(&text) : 1;
        if (!number || (*text && *text != ',') ||
            number > (scalar.size ? WHITTLE_MOST_MEMBERS - members.count : MOST_PADDING))
            return false;
        for (size_t i = 0; scalar.size && i < number; i++)
            WHITTLE_PUSH(
                arena, &members,
                (whittle_struct_member){ scalar.members->element, size + i * scalar.size });
        size += number * WHITTLE_MAX(scalar.size, 1);
    } while (*text++);
    *out = (whittle_cl_type){ .size = size, .count = members.count, .members = members.items };
    return true;
}

const whittle_element *whittle_cl_element(const whittle_cl_type *type, size_t index)
{
    return type->members[index % type->count].element;
}

static size_t offset_of(const whittle_cl_type *type, size_t index)
{
    return index / type->count * type->size + type->members[index % type->count].offset;
}

whittle_value whittle_cl_load(const whittle_cl_type *type, const char *bytes, size_t index)
{
    const whittle_element *element = whittle_cl_element(type, index);
    cell value = { 0 };
    memcpy(&value, bytes + offset_of(type, index), element->size);
    if (element->is_float)
        return element->size == 4 ? value.single : value.twice;
    switch (element->size) {
    case 1:
        return element->is_signed ? (int8_t)value.byte : value.byte;
    case 2:
        return element->is_signed ? (int16_t)value.half : value.half;
    case 4:
        return element->is_signed ? (whittle_value)(int32_t)value.word : value.word;
    default:
        return element->is_signed ? (whittle_value)(int64_t)value.wide : value.wide;
    }
}

void whittle_cl_store(const whittle_cl_type *type, char *bytes, size_t index, whittle_value value)
{
    const whittle_element *element = whittle_cl_element(type, index);
    cell stored;
    if (element->is_float) {
        stored = element->size == 4 ? (cell){ .single = (float)value }
                                    : (cell){ .twice = (double)value };
    } else {
        uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        stored = element->size == 1   ? (cell){ .byte = (uint8_t)bits }
                 : element->size == 2 ? (cell){ .half = (uint16_t)bits }
                 : element->size == 4 ? (cell){ .word = (uint32_t)bits }
                                      : (cell){ .wide = bits };
    }
    memcpy(bytes + offset_of(type, index), &stored, element->size);
}

bool whittle_element_holds(const whittle_element *element, whittle_value value)
{
    whittle_value span = ldexpl(1, (int)element->size * 8 - element->is_signed);
    return element->is_float || (value < span && value >= (element->is_signed ? -span : 0));
}

const char *whittle_element_show(whittle_arena *arena, const whittle_element *element,
                                 whittle_value value)
{
    if (!element->is_float)
        return whittle_format(arena, "%.0Lf", value);
    for (int digits = 6;; digits++) {
        const char *text = whittle_format(arena, "%.*Lg", digits, value);
        bool exact = element->size == 4 ? strtof(text, NULL) == (float)value
                                        : strtod(text, NULL) == (double)value;
        if (exact || digits == 17)
            return text;
    }
}
