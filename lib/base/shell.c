/* Enough of the shell's grammar to find the words of a line, and to write words back safely. */
#include "base/shell.h"

#include <string.h>

#define OPERATORS ";&|()<>\n"

struct whittle_quoting {
    const char *quotes, *ends; /* of a word */
    bool escapes;
};

static const whittle_quoting shell = { .quotes = "\"'", .ends = " \t" OPERATORS, .escapes = true };
const whittle_quoting whittle_response_file = { .quotes = "\"'",
                                                .ends = " \t\r\n",
                                                .escapes = true };
const whittle_quoting whittle_build_options = { .quotes = "\"", .ends = " \t\r\n" };

static size_t operator_size(const char *at)
{
    static const char pairs[][3] = { "&&", "||", ">>", ">&" };
    for (size_t i = 0; i < WHITTLE_COUNT(pairs); i++)
        if (whittle_starts_with(at, pairs[i]))
            return 2;
    return *at && strchr(OPERATORS, *at);
}

/* From "$(" or a backquote to the end of the substitution. */
static size_t substitution_size(const char *at)
{
    if (*at == '`') {
        const char *end = strchr(at + 1, '`');
        return end ? (size_t)(end - at) + 1 : strlen(at);
    }
    size_t size = 2;
    for (int depth = 1; at[size] && depth; size++)
        depth += (at[size] == '(') - (at[size] == ')');
    return size;
}

typedef struct scanner {
    const whittle_quoting *quoting;
    const char *at;
    char quote; /* that is open, or 0 */
    whittle_buffer text;
} scanner;

static bool is_escape(const scanner *s)
{
    if (s->at[0] != '\\' || !s->at[1] || !s->quoting->escapes)
        return false;
    return s->quoting != &shell || !s->quote || (s->quote == '"' && strchr("$`\"\\\n", s->at[1]));
}

/* Moves past a quote, an escaped byte or a plain one. */
static void step(scanner *s)
{
    if (is_escape(s)) {
        s->at++;
        whittle_buffer_add(&s->text, s->at, *s->at != '\n');
    } else if (s->quote ? *s->at == s->quote : strchr(s->quoting->quotes, *s->at) != NULL) {
        s->quote = s->quote ? 0 : *s->at;
    } else {
        whittle_buffer_add(&s->text, s->at, 1);
    }
    s->at++;
}

static whittle_shell_word scan_word(whittle_arena *arena, const char *line, size_t begin,
                                    const whittle_quoting *quoting)
{
    whittle_shell_word word = { .begin = begin,
                                .expands = quoting == &shell && line[begin] == '~' };
    scanner s = { .quoting = quoting, .at = line + begin, .text.arena = arena };
    while (*s.at && (s.quote || !strchr(quoting->ends, *s.at))) {
        bool expands =
            quoting == &shell && s.quote != '\'' && strchr(s.quote ? "$`" : "$`*?[", *s.at);
        word.expands |= expands;
        if (expands && (*s.at == '`' || whittle_starts_with(s.at, "$("))) {
            size_t size = substitution_size(s.at);
            whittle_buffer_add(&s.text, s.at, size);
            s.at += size;
        } else {
            step(&s);
        }
    }
    word.text = whittle_buffer_view(&s.text).bytes;
    word.end = (size_t)(s.at - line);
    return word;
}

whittle_shell_words whittle_quoted_scan(whittle_arena *arena, const char *line,
                                        const whittle_quoting *quoting)
{
    whittle_shell_words words = { 0 };
    for (size_t at = 0; line[at += strspn(line + at, quoting->ends)];) {
        WHITTLE_PUSH(arena, &words, scan_word(arena, line, at, quoting));
        at = words.items[words.count - 1].end;
    }
    return words;
}

whittle_shell_words whittle_shell_scan(whittle_arena *arena, const char *line)
{
    whittle_shell_words words = { 0 };
    for (size_t at = 0; line[at];) {
        size_t size = operator_size(line + at);
        if (line[at] == ' ' || line[at] == '\t') {
            at++;
        } else if (whittle_starts_with(line + at, "\\\n")) {
            at += 2;
        } else if (line[at] == '#') {
            at += strcspn(line + at, "\n");
        } else if (size) {
            const char *text = whittle_format(arena, "%.*s", (int)size, line + at);
            WHITTLE_PUSH(arena, &words,
                         (whittle_shell_word){
                             .text = text, .begin = at, .end = at + size, .is_operator = true });
            at += size;
        } else {
            WHITTLE_PUSH(arena, &words, scan_word(arena, line, at, &shell));
            at = words.items[words.count - 1].end;
        }
    }
    return words;
}

bool whittle_shell_ends_command(const whittle_shell_word *word)
{
    return word->is_operator && (strcmp(word->text, "&&") == 0 || strcmp(word->text, ";") == 0 ||
                                 strcmp(word->text, "\n") == 0);
}

whittle_strings whittle_shell_split(whittle_arena *arena, const char *line)
{
    whittle_shell_words words = whittle_shell_scan(arena, line);
    whittle_strings texts = { 0 };
    WHITTLE_EACH (word, &words)
        WHITTLE_PUSH(arena, &texts, word->text);
    return texts;
}

const char *whittle_shell_quote(whittle_arena *arena, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@%";
    if (*word && word[strspn(word, plain)] == '\0')
        return word;

    whittle_buffer quoted = { .arena = arena };
    whittle_buffer_string(&quoted, "'");
    for (; *word; word++) {
        if (*word == '\'')
            whittle_buffer_string(&quoted, "'\\''");
        else
            whittle_buffer_add(&quoted, word, 1);
    }
    whittle_buffer_string(&quoted, "'");
    return whittle_buffer_view(&quoted).bytes;
}

const char *whittle_shell_join(whittle_arena *arena, const whittle_strings *words)
{
    whittle_buffer line = { .arena = arena };
    WHITTLE_EACH (word, words)
        whittle_buffer_format(&line, "%s%s", line.size ? " " : "",
                              whittle_shell_quote(arena, *word));
    return whittle_buffer_view(&line).bytes;
}

const char *whittle_shell_substitute(whittle_arena *arena, const char *line, const char *mark,
                                     const char *text)
{
    whittle_buffer out = { .arena = arena };
    scanner s = { .quoting = &shell, .at = line, .text.arena = arena };
    while (*s.at) {
        const char *from = s.at, quote[] = { s.quote, 0 };
        if (whittle_starts_with(from, mark)) {
            whittle_buffer_format(&out, "%s%s%s", quote, whittle_shell_quote(arena, text), quote);
            s.at += strlen(mark);
        } else {
            step(&s);
            whittle_buffer_add(&out, from, (size_t)(s.at - from));
        }
    }
    return whittle_buffer_view(&out).bytes;
}
