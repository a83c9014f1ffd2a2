/* A list of replacements, made in order. */
#include "report/publish.h"

#include "base/pattern.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct replacement {
    const whittle_pattern *pattern;
    const char *text;
} replacement;

struct whittle_publisher {
    whittle_arena *arena;
    WHITTLE_LIST(replacement) replacements;
};

static const char terminal_codes[] = "\\e\\[[0-9;]*[A-Za-z]|\\r(?=\\n)";

/* Steps over each well-formed sequence, and matches any other byte that is not plain text. */
static const char bad_byte[] =
    "(?:[\\xC2-\\xDF]|\\xE0[\\xA0-\\xBF]|[\\xE1-\\xEC\\xEE\\xEF][\\x80-\\xBF]|\\xED[\\x80-\\x9F]|"
    "(?:\\xF0[\\x90-\\xBF]|[\\xF1-\\xF3][\\x80-\\xBF]|\\xF4[\\x80-\\x8F])[\\x80-\\xBF])"
    "[\\x80-\\xBF](*SKIP)(*FAIL)|[\\x00-\\x08\\x0B-\\x1F\\x7F-\\xFF]";

/* `before` and `after` are patterns, and `literal` is not. */
static void replace_literal(whittle_publisher *publisher, const char *before, const char *literal,
                            const char *after, const char *text)
{
    if (!literal || strlen(literal) < 2 || strlen(literal) > 1000)
        return;
    whittle_buffer source = { .arena = publisher->arena };
    whittle_buffer_string(&source, before);
    for (; *literal && strcmp(literal, "/") != 0; literal++)
        whittle_buffer_format(&source, "\\x%02X", (unsigned char)*literal);
    whittle_buffer_string(&source, after);
    WHITTLE_PUSH(publisher->arena, &publisher->replacements,
                 (replacement){ .pattern = whittle_pattern_of(publisher->arena,
                                                              whittle_buffer_view(&source).bytes),
                                .text = text });
}

/* A path may follow an option's letters, as in -I/home/me, but not another path. */
#define PATH_BEGINS "(?:(?<![\\w./~-])|(?<=-[A-Z]))"
#define PATH_ENDS "(?![\\w.-])"

static void hide_user(whittle_publisher *publisher, const char *home, const char *name)
{
    replace_literal(publisher, "(?:" PATH_BEGINS "|(?<=isystem|include|iquote|file://))", home,
                    PATH_ENDS, "~");
    replace_literal(publisher, "(?<=[/~])", name, "(?=/)", "user");
    replace_literal(publisher, "/[\\w.-]+/\\K", name, "\\b", "user");
    replace_literal(publisher, "\\b", name, "(?=@)", "user");
}

static const whittle_publisher *with_cleaning(whittle_arena *arena, whittle_publisher *publisher)
{
    WHITTLE_PUSH(arena, &publisher->replacements,
                 (replacement){ .pattern = whittle_pattern_of(arena, terminal_codes), .text = "" });
    WHITTLE_PUSH(
        arena, &publisher->replacements,
        (replacement){ .pattern = whittle_pattern_of(arena, bad_byte), .text = "\xEF\xBF\xBD" });
    return publisher;
}

const whittle_publisher *whittle_publisher_new(whittle_arena *arena, const char *root,
                                               const char *scratch)
{
    whittle_publisher *publisher = WHITTLE_NEW(arena, whittle_publisher);
    publisher->arena = arena;
    replace_literal(publisher, "", scratch, "/(?:\\d+/\\w+|shared)/", "");
    replace_literal(publisher, "", scratch, "(?:/\\d+/\\w+)?", ".");

    /* Run in /usr, the input's root is no reason to rewrite the compiler's own paths. */
    if (root && strchr(root + 1, '/')) {
        replace_literal(publisher, PATH_BEGINS, root, "/", "");
        replace_literal(publisher, PATH_BEGINS, root, PATH_ENDS, ".");
    }

    struct passwd entry, *found = NULL;
    char room[4096];
    hide_user(publisher, getenv("HOME"), getenv("USER"));
    if (getpwuid_r(getuid(), &entry, room, sizeof room, &found) == 0 && found)
        hide_user(publisher, entry.pw_dir, entry.pw_name);

    return with_cleaning(arena, publisher);
}

const whittle_publisher *whittle_publisher_plain(whittle_arena *arena)
{
    return with_cleaning(arena, whittle_arena_copy(arena, &(whittle_publisher){ .arena = arena }, 1,
                                                   sizeof(whittle_publisher)));
}

const char *whittle_publish(const whittle_publisher *publisher, whittle_text text)
{
    WHITTLE_EACH (each, &publisher->replacements)
        text = whittle_pattern_replace(publisher->arena, each->pattern, text, each->text);
    return text.bytes;
}
