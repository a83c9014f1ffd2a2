#include "diagnose/sites/patch.h"

#include <string.h>

enum {
    CONTEXT = 2 /* lines; few, since the output folder may be shared */
};

static void write_line(whittle_buffer *out, const char *sign, whittle_text line)
{
    whittle_buffer_string(out, sign);
    whittle_buffer_text(out, line);
    if (line.bytes[line.size - 1] != '\n')
        whittle_buffer_string(out, "\n\\ No newline at end of file\n");
}

static void write_hunks(whittle_buffer *out, const whittle_texts *old, const whittle_texts *new)
{
    for (size_t at = 0; at < old->count; at++) {
        if (whittle_text_equal(old->items[at], new->items[at]))
            continue;
        size_t first = at - WHITTLE_MIN(at, (size_t)CONTEXT), last = at;
        for (; at < old->count && at <= last + 2 * (size_t)CONTEXT; at++)
            last = whittle_text_equal(old->items[at], new->items[at]) ? last : at;
        size_t end = WHITTLE_MIN(last + 1 + CONTEXT, old->count);

        whittle_buffer_format(out, "@@ -%zu,%zu +%zu,%zu @@\n", first + 1, end - first, first + 1,
                              end - first);
        for (size_t i = first; i < end; i++) {
            bool same = whittle_text_equal(old->items[i], new->items[i]);
            write_line(out, same ? " " : "-", old->items[i]);
            if (!same)
                write_line(out, "+", new->items[i]);
        }
        at = last;
    }
}

whittle_text whittle_patch_of(whittle_arena *arena, const whittle_fileset *before,
                              const whittle_fileset *after)
{
    whittle_buffer out = { .arena = arena };

    WHITTLE_EACH (file, before) {
        const whittle_file *edited = whittle_fileset_find(after, file->name);
        if (!edited || whittle_text_equal(file->text, edited->text))
            continue;
        whittle_texts old = whittle_text_lines(arena, file->text),
                      new = whittle_text_lines(arena, edited->text);
        if (old.count != new.count || strpbrk(file->name, "\t\n"))
            return whittle_text_of("");
        /* The tab ends a name that has spaces. */
        whittle_buffer_format(&out, "--- a/%s\t\n+++ b/%s\t\n", file->name, file->name);
        write_hunks(&out, &old, &new);
    }
    return whittle_buffer_view(&out);
}
