/* Text is a pointer and a length, and may hold NUL. Names, paths and flags are C strings. */
#ifndef WHITTLE_BASE_TEXT_H
#define WHITTLE_BASE_TEXT_H

#include "base/arena.h"

#include <stdarg.h>

typedef struct whittle_text {
    const char *bytes;
    size_t size;
} whittle_text;

typedef WHITTLE_LIST(whittle_text) whittle_texts;
typedef WHITTLE_LIST(const char *) whittle_strings;

/* For "%.*s". */
#define WHITTLE_SHOW(text) (int)(text).size, (text).bytes

whittle_text whittle_text_of(const char *string);
bool whittle_text_equal(whittle_text a, whittle_text b);
bool whittle_text_is(whittle_text text, const char *string);
bool whittle_text_contains(whittle_text text, const char *string);

/* Without the byte order mark of UTF-8. */
whittle_text whittle_text_without_bom(whittle_text text);

/* The copy ends in a NUL that its size does not count, so `.bytes` is a C string. */
whittle_text whittle_text_copy(whittle_arena *arena, whittle_text text);

const char *whittle_substring(whittle_arena *arena, const char *string, size_t begin, size_t end);

/* A copy with `to` for every `from`, which is not empty. It ends in an uncounted NUL. */
whittle_text whittle_text_replace(whittle_arena *arena, whittle_text text, const char *from,
                                  const char *to);

/* The inside of a C string literal, in ASCII and without trigraphs, that has these bytes. */
const char *whittle_text_escape(whittle_arena *arena, whittle_text text);

/* Moves the first line of `*rest`, without its LF or CRLF, to `*line`. False at the end. */
bool whittle_text_next_line(whittle_text *rest, whittle_text *line);

/* Each with its ending, which only the last may lack. `items` is never NULL. */
whittle_texts whittle_text_lines(whittle_arena *arena, whittle_text text);

char *whittle_format(whittle_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
bool whittle_starts_with(const char *string, const char *prefix);
bool whittle_ends_with(const char *string, const char *suffix);
bool whittle_strings_contain(const whittle_strings *strings, const char *string);
void whittle_strings_sort(whittle_strings *strings);
bool whittle_strings_sorted_contain(const whittle_strings *sorted, const char *string);

/* "a", "a or b", "a, b or c", if `last` is " or ". */
const char *whittle_strings_phrase(whittle_arena *arena, const whittle_strings *strings,
                                   const char *last);

/* A sorted list in which each string stands once. */
whittle_strings whittle_strings_distinct(whittle_arena *arena, const whittle_strings *strings);

/* Appends `string` itself, not a copy, unless the list has an equal one. */
void whittle_strings_add_once(whittle_arena *arena, whittle_strings *strings, const char *string);

/* Text under construction. Start with `{ .arena = arena }`. */
typedef struct whittle_buffer {
    whittle_arena *arena;
    char *bytes;
    size_t size, capacity;
} whittle_buffer;

/* Makes room for `more` bytes, so that adding them copies nothing. */
void whittle_buffer_reserve(whittle_buffer *buffer, size_t more);
void whittle_buffer_add(whittle_buffer *buffer, const void *bytes, size_t size);
void whittle_buffer_text(whittle_buffer *buffer, whittle_text text);
void whittle_buffer_string(whittle_buffer *buffer, const char *string);
void whittle_buffer_format(whittle_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void whittle_buffer_vformat(whittle_buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* What has been added so far, followed by an uncounted NUL. */
whittle_text whittle_buffer_view(whittle_buffer *buffer);

/* A copy with an LF for each CR that none follows, which ends a line too. */
whittle_text whittle_text_with_line_feeds(whittle_arena *arena, whittle_text text);

#endif
