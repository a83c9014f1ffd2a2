/* The places come from patterns, since the source need not parse. A wrong guess costs nothing: the
 * mended program then does not build or does not change, and no place is named. */
#include "modes/release/mends.h"

#include <string.h>

typedef struct place {
    size_t file;
    whittle_text text;
} place;

typedef WHITTLE_LIST(place) places;

typedef struct mend {
    places places;              /* in the order of the source */
    const char *before, *after; /* put around each */
    bool replaces;              /* the place's own text goes */
    whittle_side side;
    whittle_behaviour wanted;
} mend;

static places find_places(whittle_arena *arena, const whittle_fileset *files, const char *pattern)
{
    const whittle_pattern *compiled = whittle_pattern_of(arena, pattern);
    places found = { 0 };
    whittle_match match;

    for (size_t i = 0; i < files->count; i++) {
        whittle_text rest = files->items[i].text;
        while (whittle_file_language(&files->items[i]) < WHITTLE_LANGUAGE_TEXT &&
               whittle_pattern_next(arena, compiled, &rest, &match))
            WHITTLE_PUSH(arena, &found, (place){ i, match.groups[0] });
    }
    return found;
}

/* The names that the source matches, as "|a|b". */
static const char *find_names(whittle_arena *arena, const whittle_fileset *files,
                              const char *pattern)
{
    places found = find_places(arena, files, pattern);
    whittle_buffer names = { .arena = arena };

    /* PCRE2 refuses a pattern past 64 kB. */
    WHITTLE_EACH (name, &found)
        if (names.size + name->text.size < 8000)
            whittle_buffer_format(&names, "|%.*s", WHITTLE_SHOW(name->text));
    return whittle_buffer_view(&names).bytes;
}

static const char *describe(whittle_arena *arena, const whittle_fileset *files, const place *at)
{
    const whittle_file *file = &files->items[at->file];
    size_t line = 1;

    for (const char *byte = file->text.bytes; byte < at->text.bytes; byte++)
        line += *byte == '\n';
    return whittle_format(arena, "%s:%zu", file->name, line);
}

const char *whittle_locate_only(whittle_arena *arena, const whittle_fileset *files,
                                const char *pattern)
{
    places found = find_places(arena, files, pattern);
    return found.count == 1 ? describe(arena, files, found.items) : NULL;
}

static whittle_fileset apply(whittle_arena *arena, const whittle_fileset *files, const mend *change,
                             size_t count)
{
    whittle_fileset mended = { 0 };
    const place *next = change->places.items, *end = next + count;

    for (size_t i = 0; i < files->count; i++) {
        whittle_file file = files->items[i];
        whittle_buffer text = { .arena = arena };
        const char *copied = file.text.bytes;

        for (; next < end && next->file == i; next++) {
            whittle_buffer_add(&text, copied, (size_t)(next->text.bytes - copied));
            whittle_buffer_string(&text, change->before);
            whittle_buffer_add(&text, next->text.bytes, change->replaces ? 0 : next->text.size);
            whittle_buffer_string(&text, change->after);
            copied = next->text.bytes + next->text.size;
        }
        whittle_buffer_add(&text, copied, file.text.size - (size_t)(copied - file.text.bytes));
        file.text = whittle_buffer_view(&text);
        WHITTLE_PUSH(arena, &mended, file);
    }
    return mended;
}

static whittle_status try_first(whittle_inquiry *inquiry, const mend *change, size_t count,
                                whittle_behaviour *behaviour, whittle_error *error)
{
    whittle_session session = *inquiry->session;
    whittle_arena *scratch = session.arena = whittle_arena_new(inquiry->arena);
    whittle_fileset files = apply(scratch, session.files, change, count);
    whittle_variant quiet = whittle_variant_of(scratch, "", change->side, "-w");
    whittle_sight sight;

    session.files = &files;
    WHITTLE_TRY(whittle_variant_try(&session, inquiry->reader, &quiet, &sight, error));
    *behaviour = sight.behaviour;
    whittle_arena_free(scratch);
    return WHITTLE_OK;
}

static whittle_status bisect(whittle_inquiry *inquiry, const mend *change, const char **location,
                             whittle_error *error)
{
    size_t too_few = 0, enough = change->places.count;
    whittle_behaviour behaviour = WHITTLE_UNBUILT;

    *location = NULL;
    if (enough > 0)
        WHITTLE_TRY(try_first(inquiry, change, enough, &behaviour, error));
    if (behaviour != change->wanted)
        return WHITTLE_OK;

    while (enough - too_few > 1) {
        size_t middle = (too_few + enough) / 2;
        WHITTLE_TRY(try_first(inquiry, change, middle, &behaviour, error));
        if (behaviour == WHITTLE_UNBUILT)
            return WHITTLE_OK;
        *(behaviour == change->wanted ? &enough : &too_few) = middle;
    }
    *location = describe(inquiry->arena, inquiry->session->files, &change->places.items[too_few]);
    return WHITTLE_OK;
}

whittle_status whittle_locate_assertion(whittle_inquiry *inquiry, const char **location,
                                        whittle_error *error)
{
    mend unevaluated = { find_places(inquiry->arena, inquiry->session->files,
                                     "(?<!define )\\bassert(?=\\s*\\()"),
                         "sizeof",
                         "",
                         true,
                         inquiry->pair->working,
                         WHITTLE_FAILS };
    return bisect(inquiry, &unevaluated, location, error);
}

whittle_status whittle_locate_pointer(whittle_inquiry *inquiry, const char **location,
                                      whittle_error *error)
{
    static const char words[] = "unsigned|signed|short|int|long|float|double|u?int\\d+_t";
    whittle_arena *arena = inquiry->arena;
    const whittle_fileset *files = inquiry->session->files;

    /* The attribute has no effect on a struct that is already defined. */
    const char *names =
        find_names(arena, files,
                   whittle_format(arena, "\\btypedef(?:\\s+(?:%s))+\\s+\\K\\w+(?=\\s*;)", words));
    const char *pointee = whittle_format(
        arena, "\\b(?:%s%s)\\b(?:[ \\t]+(?:%s)\\b)*(?=[ \\t]*(?:const[ \\t]*)?\\*[^/])", words,
        names, words);
    mend aliasing = { find_places(arena, files, pointee),
                      "__typeof__(",
                      " __attribute__((may_alias)))",
                      false,
                      inquiry->pair->failing,
                      WHITTLE_AGREES };
    return bisect(inquiry, &aliasing, location, error);
}

whittle_status whittle_locate_shared(whittle_inquiry *inquiry, const char **location,
                                     whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    const whittle_fileset *files = inquiry->session->files;
    const char *handlers = find_names(
        arena, files,
        "(?:\\bsignal\\s*\\(\\s*\\w+\\s*,|\\bsa_(?:handler|sigaction)\\s*=)[\\s&]*\\K\\w+");
    places bodies = find_places(
        arena, files,
        whittle_format(arena, "\\b(?:(?!)%s)\\s*\\([^()]*\\)\\s*\\K(\\{(?:[^{}]++|(?1))*\\})",
                       handlers));

    whittle_fileset code = { 0 };
    WHITTLE_EACH (body, &bodies)
        WHITTLE_PUSH(arena, &code, (whittle_file){ "handler.c", body->text });
    const char *written = find_names(
        arena, &code,
        "(?:\\+\\+|--)\\K\\w+|\\b\\w+(?=(?:[.]\\w+|\\[[^]]*\\])*\\s*(?:[-+|&^]?=[^=]|\\+\\+|--))");

    /* Definitions at file scope, which start a line. */
    const char *definition = whittle_format(
        arena, "^(?!.*(?:volatile|\\batomic_|_Atomic))\\w+(?=[^(\\n]*\\b(?:(?!)%s)\\s*[=;,[])",
        written);
    mend sharing = { find_places(arena, files, definition),
                     "volatile ",
                     "",
                     false,
                     inquiry->pair->failing,
                     WHITTLE_AGREES };
    return bisect(inquiry, &sharing, location, error);
}
