/* Enough of the shell's grammar to find the words of a line, and to write words back safely. */
#include "base/shell.h"

#include <string.h>

static const char operator_bytes[] = ";&|()<>\n";

static size_t operator_size(const char *at)
{
    static const char pairs[][3] = { "&&", "||", ">>", ">&" };
    for (size_t i = 0; i < WHITTLE_COUNT(pairs); i++)
        if (whittle_starts_with(at, pairs[i]))
            return 2;
    return *at && strchr(operator_bytes, *at);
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

static whittle_shell_word scan_word(whittle_arena *arena, const char *line, size_t begin)
{
    whittle_shell_word word = { .begin = begin };
    whittle_buffer text = { .arena = arena };
    const char *at = line + begin;
    char quote = 0;
    while (*at && (quote || (*at != ' ' && *at != '\t' && !operator_size(at)))) {
        size_t size = 1;
        if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = quote ? 0 : *at;
        } else if (quote == '\'') {
            whittle_buffer_add(&text, at, 1);
        } else if (*at == '\\' && at[1] && (!quote || strchr("$`\"\\\n", at[1]))) {
            whittle_buffer_add(&text, at + 1, at[1] != '\n');
            size = 2;
        } else {
            if (*at == '`' || whittle_starts_with(at, "$("))
                size = substitution_size(at);
            word.expands |= strchr(quote ? "$`" : "$`*?[", *at) != NULL;
            word.expands |= *at == '~' && at == line + begin;
            whittle_buffer_add(&text, at, size);
        }
        at += size;
    }
    word.text = whittle_buffer_view(&text).bytes;
    word.end = (size_t)(at - line);
    return word;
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
            WHITTLE_PUSH(arena, &words, (whittle_shell_word){ text, at, at + size, true, false });
            at += size;
        } else {
            WHITTLE_PUSH(arena, &words, scan_word(arena, line, at));
            at = words.items[words.count - 1].end;
        }
    }
    return words;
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
