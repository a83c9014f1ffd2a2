/* The text of the system's headers suits one compiler alone, and is most of a unit. So it is left
 * out, and the #include lines that brought it in are kept. Line markers say what is whose. */
#include "modes/release/isolate/merge/merge.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "source/lexer.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    whittle_merger *merger;
    whittle_arena *scratch;
    const char *folder, *home;
    const whittle_pattern *marker, *feature, *pragma;

    WHITTLE_LIST(bool) known; /* for each open header of the system's, whether it was read before */
    whittle_text include;     /* the last such line of the user's */
    bool built_in;            /* the compiler's own macros */
    whittle_buffer own, system;
    whittle_origin next; /* of the line to come */
    whittle_merger_unit unit;
} reader;

whittle_merger whittle_merger_new(whittle_arena *arena, whittle_language language)
{
    return (whittle_merger){ .arena = arena,
                             .language = language,
                             .features.arena = arena,
                             .includes.arena = arena,
                             .lines.arena = arena,
                             .headers.arena = arena,
                             .macros.arena = arena,
                             .declared.arena = arena };
}

static bool begins(whittle_text line, const char *prefix)
{
    return line.size >= strlen(prefix) && memcmp(line.bytes, prefix, strlen(prefix)) == 0;
}

static void add_once(whittle_merger *merger, whittle_buffer *lines, whittle_text key,
                     whittle_text line)
{
    if (whittle_dictionary_add(&merger->lines, key))
        whittle_buffer_format(lines, "%.*s\n", WHITTLE_SHOW(line));
}

/* A marker with flag 3 also stands around what a macro of the system's expands to, so a file is
 * judged when it is entered. */
static void read_marker(reader *self, whittle_text line, whittle_text file, whittle_text flags)
{
    const char *path = whittle_path_absolute(self->scratch, self->folder,
                                             whittle_text_copy(self->scratch, file).bytes);
    const char *name = begins(file, "<") ? NULL : whittle_path_below(self->home, path);

    self->next = (whittle_origin){
        .file = name ? whittle_text_copy(self->merger->arena, whittle_text_of(name)).bytes : NULL,
        .line = strtol(line.bytes, NULL, 10)
    };
    self->built_in = whittle_text_is(file, "<built-in>");
    if (begins(flags, " 2") && self->known.count > 0)
        self->known.count--;
    if (!begins(flags, " 1"))
        return;
    if (self->known.count == 0) {
        if (!whittle_text_contains(flags, "3") || name)
            return;
        if (self->include.size > 0)
            add_once(self->merger, &self->merger->includes, self->include, self->include);
    }
    bool known = !whittle_dictionary_add(&self->merger->headers, file);
    WHITTLE_PUSH(self->scratch, &self->known, known);
}

static void read_directive(reader *self, whittle_text line)
{
    bool system = self->known.count > 0;
    whittle_match match;

    if (begins(line, "#define ")) {
        whittle_text name = { line.bytes + strlen("#define "), 0 };
        name.size = strcspn(name.bytes, " (\n");
        if (system || self->built_in)
            whittle_dictionary_add(&self->merger->macros, name);
        else if (whittle_pattern_find(self->scratch, self->feature, name, NULL))
            add_once(self->merger, &self->merger->features, name, line);
    } else if (begins(line, "#include") && !system) {
        const char *comment = memmem(line.bytes, line.size, " /*", 3);
        self->include =
            (whittle_text){ line.bytes, comment ? (size_t)(comment - line.bytes) : line.size };
    } else if (begins(line, "# ") &&
               whittle_pattern_find(self->scratch, self->marker, line, &match)) {
        read_marker(self, match.groups[1], match.groups[2], match.groups[3]);
    } else if (!system && whittle_pattern_find(self->scratch, self->pragma, line, NULL)) {
        whittle_buffer_format(&self->own, "%.*s\n", WHITTLE_SHOW(line));
    }
}

static void note_declared(reader *self)
{
    whittle_tokens tokens = { 0 };
    long depth = 0;

    whittle_lex(self->scratch, whittle_buffer_view(&self->system), WHITTLE_LANGUAGE_C, &tokens);
    WHITTLE_EACH (token, &tokens) {
        uint32_t mark = whittle_token_mark(token);
        depth += (mark == '(' || mark == '{') - (mark == ')' || mark == '}');
        if (depth != 0 || token->kind != WHITTLE_TOKEN_NAME)
            continue;
        bool is_tag = token > tokens.items && token[-1].keyword == WHITTLE_KEYWORD_TAG;
        whittle_dictionary_add(
            &self->merger->declared,
            whittle_text_of(whittle_format(self->scratch, is_tag ? "struct %.*s" : "%.*s",
                                           WHITTLE_SHOW(whittle_token_text(token)))));
    }
}

void whittle_merger_add(whittle_merger *merger, whittle_text text, const char *folder,
                        const char *home)
{
    whittle_arena *scratch = whittle_arena_new(merger->arena);
    reader self = {
        .merger = merger,
        .scratch = scratch,
        .folder = folder,
        .home = home,
        .marker = whittle_pattern_of(scratch, "^# (\\d+) \"(.*)\"([ \\d]*)$"),
        .feature = whittle_pattern_of(scratch, "^_(?!FORTIFY)\\w*(SOURCE\\w*|_BITS|_MACROS)$"),
        .pragma =
            whittle_pattern_of(scratch, "^\\s*#pragma (?!once|(GCC|clang) (diagnostic|visib))"),
        .own.arena = scratch,
        .system.arena = scratch,
    };

    for (whittle_text line; whittle_text_next_line(&text, &line);) {
        bool system = self.known.count > 0;
        whittle_origin origin = self.next;
        self.next.line++;
        if (begins(line, "#")) {
            read_directive(&self, line);
        } else if (line.size > 0 && !system) {
            origin.offset = whittle_buffer_view(&self.own).size;
            WHITTLE_PUSH(merger->arena, &self.unit.origins, origin);
            whittle_buffer_format(&self.own, "%.*s\n", WHITTLE_SHOW(line));
        } else if (line.size > 0 && !self.known.items[self.known.count - 1]) {
            whittle_buffer_format(&self.system, "%.*s\n", WHITTLE_SHOW(line));
        }
    }
    note_declared(&self);
    self.unit.text = whittle_text_copy(merger->arena, whittle_buffer_view(&self.own));
    WHITTLE_PUSH(merger->arena, &merger->units, self.unit);
    whittle_arena_free(scratch);
}
