/* A source's headers are read while the application builds it, since they may be generated and
 * soon gone. They all go into one folder, so each #include is given the name that its header has
 * there. Conditions are not evaluated, so a header may come along that is not needed. */
#include "modes/kernel/capture/layer/layer.h"

#include "base/fs.h"
#include "base/shell.h"
#include "source/include.h"

#include <string.h>

enum {
    MOST_HEADERS = 1000
};

typedef struct found {
    const char *origin; /* its real path, or the name under which it was handed to the driver */
    whittle_file header;
} found;

typedef struct search {
    whittle_arena *arena;
    const whittle_fileset *given;
    whittle_strings folders;
    WHITTLE_LIST(found) headers;
    bool computed; /* only a preprocessor can find a header, as one that a macro names */
} search;

static const char *name_anew(const search *self, const char *origin)
{
    char *base = whittle_format(self->arena, whittle_ends_with(origin, ".h") ? "%s" : "%s.h",
                                whittle_path_base(origin));
    for (char *at = base; (at = strpbrk(at, "\"\\"));)
        *at = '_';
    WHITTLE_EACH (each, &self->headers)
        if (strcmp(each->header.name, base) == 0)
            return whittle_format(self->arena, "%zu-%s", self->headers.count, base);
    return base;
}

static const whittle_file *find_given(const search *self, const char *folder, const char *name)
{
    const char *path =
        whittle_path_absolute(self->arena, whittle_path_join(self->arena, "/", folder), name);
    WHITTLE_EACH (header, self->given)
        if (strcmp(whittle_path_absolute(self->arena, "/", header->name), path) == 0)
            return header;
    return NULL;
}

static const char *find_on_disk(const search *self, const char *beside, const char *name)
{
    for (size_t i = 0; i <= self->folders.count; i++) {
        const char *path =
            whittle_path_join(self->arena, i ? self->folders.items[i - 1] : beside, name);
        if (whittle_path_is_file(path))
            return whittle_path_real(self->arena, path);
    }
    return NULL;
}

/* The header's new name, or NULL if it is not found. */
static const char *add_header(search *self, const char *beside, const char *name)
{
    const whittle_file *given = find_given(self, beside, name);
    given = given ? given : find_given(self, ".", name);
    found fresh = { .origin = given ? given->name : find_on_disk(self, beside, name) };
    whittle_error ignored;

    if (!fresh.origin)
        return NULL;
    WHITTLE_EACH (each, &self->headers)
        if (strcmp(each->origin, fresh.origin) == 0)
            return each->header.name;
    if (given)
        fresh.header.text = given->text;
    if (self->headers.count == MOST_HEADERS ||
        (!given && whittle_file_read(self->arena, fresh.origin, &fresh.header.text, &ignored)))
        return NULL;
    fresh.header.name = name_anew(self, fresh.origin);
    WHITTLE_PUSH(self->arena, &self->headers, fresh);
    return fresh.header.name;
}

static whittle_text follow(search *self, whittle_text text, const char *beside)
{
    text = whittle_text_with_line_feeds(self->arena, text);
    whittle_buffer out = { .arena = self->arena };
    whittle_includes includes = whittle_includes_of(self->arena, text);
    const char *copied = text.bytes;

    WHITTLE_EACH (include, &includes) {
        self->computed |= !include->name || !(include->plain || include->defined);
        const char *name =
            include->name && include->plain ? add_header(self, beside, include->name) : NULL;
        if (!name)
            continue;
        whittle_buffer_add(&out, copied, (size_t)(include->operand.bytes - copied));
        whittle_buffer_format(&out, "\"%s\"", name);
        copied = include->operand.bytes + include->operand.size;
    }
    whittle_buffer_add(&out, copied, (size_t)(text.bytes + text.size - copied));
    return whittle_buffer_view(&out);
}

/* Returns the options without the folders. */
static const char *take_folders(search *self, const char *options)
{
    whittle_shell_words words = whittle_quoted_scan(self->arena, options, &whittle_build_options);
    whittle_buffer rest = { .arena = self->arena };
    for (size_t i = 0; i < words.count; i++) {
        const whittle_shell_word *word = &words.items[i];
        if (!whittle_starts_with(word->text, "-I"))
            whittle_buffer_format(&rest, "%s%.*s", rest.size ? " " : "",
                                  (int)(word->end - word->begin), options + word->begin);
        else if (word->text[2])
            WHITTLE_PUSH(self->arena, &self->folders, word->text + 2);
        else if (++i < words.count)
            WHITTLE_PUSH(self->arena, &self->folders, word[1].text);
    }
    WHITTLE_PUSH(self->arena, &self->folders, ".");
    return whittle_buffer_view(&rest).bytes;
}

whittle_text whittle_unit_write(whittle_arena *arena, whittle_text source,
                                const whittle_fileset *given, const char **options)
{
    search self = { .arena = arena, .given = given };
    whittle_buffer out = { .arena = arena };

    *options = take_folders(&self, *options);
    whittle_message_put_text(&out, follow(&self, source, self.folders.items[0]));
    for (size_t i = 0; i < self.headers.count; i++) {
        const found each = self.headers.items[i];
        whittle_text text =
            follow(&self, each.header.text, whittle_path_folder(arena, each.origin));
        self.headers.items[i].header.text = text;
    }
    whittle_message_put_number(&out, self.headers.count);
    WHITTLE_EACH (each, &self.headers) {
        whittle_message_put_text(&out, whittle_text_of(each->header.name));
        whittle_message_put_text(&out, each->header.text);
    }

    /* Those headers then have to be found where they are. */
    for (size_t i = 0; self.computed && i < self.folders.count; i++) {
        const char *folder = whittle_path_absolute(arena, NULL, self.folders.items[i]);
        *options = whittle_format(arena, strchr(folder, ' ') ? "%s -I \"%s\"" : "%s -I%s", *options,
                                  folder);
    }
    return whittle_buffer_view(&out);
}
