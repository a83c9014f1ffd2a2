#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

whittle_text whittle_text_of(const char *string)
{
    return (whittle_text){ string, strlen(string) };
}

bool whittle_text_equal(whittle_text a, whittle_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

bool whittle_text_is(whittle_text text, const char *string)
{
    return whittle_text_equal(text, whittle_text_of(string));
}

bool whittle_text_contains(whittle_text text, const char *string)
{
    return text.size > 0 && memmem(text.bytes, text.size, string, strlen(string)) != NULL;
}

whittle_text whittle_text_without_bom(whittle_text text)
{
    bool marked = text.size >= 3 && memcmp(text.bytes, "\xEF\xBB\xBF", 3) == 0;
    return marked ? (whittle_text){ text.bytes + 3, text.size - 3 } : text;
}

whittle_text whittle_text_copy(whittle_arena *arena, whittle_text text)
{
    char *copy = whittle_arena_alloc(arena, text.size + 1, 1);
    if (text.size)
        memcpy(copy, text.bytes, text.size);
    return (whittle_text){ copy, text.size };
}

const char *whittle_substring(whittle_arena *arena, const char *string, size_t begin, size_t end)
{
    return whittle_text_copy(arena, (whittle_text){ string + begin, end - begin }).bytes;
}

whittle_text whittle_text_replace(whittle_arena *arena, whittle_text text, const char *from,
                                  const char *to)
{
    whittle_buffer out = { .arena = arena };
    size_t length = strlen(from);

    for (const char *at; text.size && (at = memmem(text.bytes, text.size, from, length));) {
        size_t before = (size_t)(at - text.bytes);
        whittle_buffer_add(&out, text.bytes, before);
        whittle_buffer_string(&out, to);
        text = (whittle_text){ at + length, text.size - before - length };
    }
    whittle_buffer_text(&out, text);
    return whittle_buffer_view(&out);
}

const char *whittle_text_escape(whittle_arena *arena, whittle_text text)
{
    whittle_buffer out = { .arena = arena };

    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte == '"' || byte == '\\' || (byte == '?' && i > 0 && text.bytes[i - 1] == '?'))
            whittle_buffer_format(&out, "\\%c", byte);
        else if (byte == '\n')
            whittle_buffer_string(&out, "\\n");
        else
            whittle_buffer_format(&out, byte < ' ' || byte > '~' ? "\\%03o" : "%c", byte);
    }
    return whittle_buffer_view(&out).bytes;
}

bool whittle_text_next_line(whittle_text *rest, whittle_text *line)
{
    if (rest->size == 0)
        return false;
    const char *newline = memchr(rest->bytes, '\n', rest->size);
    *line = (whittle_text){ rest->bytes, newline ? (size_t)(newline - rest->bytes) : rest->size };
    size_t taken = line->size + (newline != NULL);
    *rest = (whittle_text){ rest->bytes + taken, rest->size - taken };
    if (line->size && line->bytes[line->size - 1] == '\r')
        line->size--;
    return true;
}

whittle_texts whittle_text_lines(whittle_arena *arena, whittle_text text)
{
    whittle_texts lines = { .items = WHITTLE_NEW(arena, whittle_text), .capacity = 1 };

    for (whittle_text line; whittle_text_next_line(&text, &line);)
        WHITTLE_PUSH(arena, &lines,
                     (whittle_text){ line.bytes, (size_t)(text.bytes - line.bytes) });
    return lines;
}

void whittle_buffer_vformat(whittle_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (size < 0)
        whittle_arena_exhausted(buffer->arena);
    whittle_buffer_reserve(buffer, (size_t)size);
    vsnprintf(buffer->bytes + buffer->size, (size_t)size + 1, format, arguments);
    buffer->size += (size_t)size;
}

char *whittle_format(whittle_arena *arena, const char *format, ...)
{
    whittle_buffer buffer = { .arena = arena };
    va_list arguments;
    va_start(arguments, format);
    whittle_buffer_vformat(&buffer, format, arguments);
    va_end(arguments);
    return buffer.bytes;
}

bool whittle_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool whittle_ends_with(const char *string, const char *suffix)
{
    size_t size = strlen(string), tail = strlen(suffix);
    return size >= tail && strcmp(string + size - tail, suffix) == 0;
}

bool whittle_strings_contain(const whittle_strings *strings, const char *string)
{
    WHITTLE_EACH (each, strings)
        if (strcmp(*each, string) == 0)
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void whittle_strings_sort(whittle_strings *strings)
{
    if (strings->count)
        qsort(strings->items, strings->count, sizeof *strings->items, compare_strings);
}

bool whittle_strings_sorted_contain(const whittle_strings *sorted, const char *string)
{
    return sorted->count &&
           bsearch(&string, sorted->items, sorted->count, sizeof string, compare_strings);
}

const char *whittle_strings_phrase(whittle_arena *arena, const whittle_strings *strings,
                                   const char *last)
{
    whittle_buffer text = { .arena = arena };

    for (size_t i = 0; i < strings->count; i++) {
        const char *joint = i + 1 < strings->count ? ", " : last;
        whittle_buffer_format(&text, "%s%s", i > 0 ? joint : "", strings->items[i]);
    }
    return whittle_buffer_view(&text).bytes;
}

whittle_strings whittle_strings_distinct(whittle_arena *arena, const whittle_strings *strings)
{
    whittle_strings all = { 0 }, distinct = { 0 };
    WHITTLE_APPEND(arena, &all, strings);
    whittle_strings_sort(&all);
    WHITTLE_EACH (string, &all)
        if (string == all.items || strcmp(string[-1], *string) != 0)
            WHITTLE_PUSH(arena, &distinct, *string);
    return distinct;
}

void whittle_strings_add_once(whittle_arena *arena, whittle_strings *strings, const char *string)
{
    if (!whittle_strings_contain(strings, string))
        WHITTLE_PUSH(arena, strings, string);
}

void whittle_buffer_reserve(whittle_buffer *buffer, size_t more)
{
    if (buffer->bytes && buffer->size + more < buffer->capacity)
        return;
    size_t capacity = WHITTLE_MAX(buffer->size + more + 1, WHITTLE_MAX(buffer->capacity * 2, 32));
    char *larger = whittle_arena_alloc(buffer->arena, capacity, 1);
    if (buffer->bytes)
        memcpy(larger, buffer->bytes, buffer->size);
    buffer->bytes = larger;
    buffer->capacity = capacity;
}

void whittle_buffer_add(whittle_buffer *buffer, const void *bytes, size_t size)
{
    whittle_buffer_reserve(buffer, size);
    if (size)
        memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

void whittle_buffer_text(whittle_buffer *buffer, whittle_text text)
{
    whittle_buffer_add(buffer, text.bytes, text.size);
}

void whittle_buffer_string(whittle_buffer *buffer, const char *string)
{
    whittle_buffer_add(buffer, string, strlen(string));
}

void whittle_buffer_format(whittle_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    whittle_buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

whittle_text whittle_buffer_view(whittle_buffer *buffer)
{
    whittle_buffer_reserve(buffer, 0);
    buffer->bytes[buffer->size] = '\0';
    return (whittle_text){ buffer->bytes, buffer->size };
}

whittle_text whittle_text_with_line_feeds(whittle_arena *arena, whittle_text text)
{
    whittle_text copy = whittle_text_copy(arena, text);
    char *bytes = (char *)copy.bytes;

    for (size_t i = 0; i < copy.size; i++)
        if (bytes[i] == '\r' && bytes[i + 1] != '\n')
            bytes[i] = '\n';
    return copy;
}
