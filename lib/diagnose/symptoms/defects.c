/* A report starts with a line that says what happened, and goes on with a stack. The first line
 * gives the kind, which is all that stays the same while the program shrinks. The first frame
 * in the input gives the place. */
#include "diagnose/symptoms/defects.h"

#include "base/fs.h"
#include "base/pattern.h"

#include <string.h>

const char whittle_defect_any_pattern[] =
    "runtime error: |(ERROR|WARNING): [A-Za-z]+Sanitizer: |^==[0-9]+== (Invalid |Conditional jump|"
    "Use of uninit|Syscall param|Source and destination)";

/* A fatal signal is a symptom, and the others are no undefined behaviour. */
const char whittle_defect_harmless_pattern[] =
    "Sanitizer: (SEGV|BUS|FPE|ILL|ABRT|TRAP|thread leak|lock-order|signal-unsafe|"
    "requested allocation|allocator is out|out of memory|failed to|unexpected memory)";

const char whittle_defect_frame_pattern[] = "^==[0-9]+== +(at|by) ";
const char whittle_defect_loader_pattern[] = "[(]dl-|\\/ld-";

typedef struct known_kind {
    const whittle_defect_kind *kind;
    const whittle_pattern *pattern;
} known_kind;

struct whittle_defect_reader {
    const whittle_pattern *start, *harmless, *in_loader, *message, *place, *global, *quoted, *note,
        *owner;
    WHITTLE_LIST(known_kind) kinds;
};

const whittle_defect_reader *whittle_defect_reader_new(whittle_arena *arena)
{
    whittle_defect_reader *reader = WHITTLE_NEW(arena, whittle_defect_reader);

    reader->start = whittle_pattern_of(
        arena, whittle_format(arena, "^.*?(?:%s).*", whittle_defect_any_pattern));

    reader->harmless = whittle_pattern_of(arena, whittle_defect_harmless_pattern);
    reader->in_loader = whittle_pattern_of(
        arena,
        whittle_format(arena, "\\A.*\\n(?:%s.*\\n){0,2}%s.*(?:%s)", whittle_defect_frame_pattern,
                       whittle_defect_frame_pattern, whittle_defect_loader_pattern));
    reader->message = whittle_pattern_of(
        arena, "(?:runtime error: |Sanitizer: |^==\\d+== )(.*?)(?: on (?:unknown )?address .*|"
               " \\(pid=.*|: memory ranges.*)?$");
    reader->place = whittle_pattern_of(
        arena, "(?|^([^:#=\\s][^:\\n]*)|\\(([^:()\\n]+)|"
               "#\\d+ (?:0x\\w+ in )?(?:.*[)>](?: const| volatile| &&?)*|\\S+) ([^:\\n]+)):(\\d+)");

    reader->global = whittle_pattern_of(arena, "Location is global '(\\w+)'");
    reader->quoted = whittle_pattern_of(arena, "'([^']+)'");
    reader->note = whittle_pattern_of(arena, "^.*: note: declared here$");
    reader->owner = whittle_pattern_of(
        arena, "(?s)\\A[^\\n]*use-after-scope.*?^( +#\\d+ 0x\\w+ in ([^\\n]+) \\S+)$"
               ".*? in frame\\n +#0 0x\\w+ in \\2 \\S+$");

    for (const whittle_defect_kind *kind; (kind = whittle_defect_kind_at(reader->kinds.count));)
        WHITTLE_PUSH(arena, &reader->kinds,
                     (known_kind){ kind, whittle_pattern_of(arena, kind->pattern) });
    return reader;
}

/* Tools give a path from the compiler's folder, or only its last part. */
static const whittle_file *find_file(whittle_arena *arena, const whittle_fileset *files,
                                     const char *path)
{
    const whittle_file *found = NULL;

    path = whittle_path_absolute(arena, "/", path) + 1;
    WHITTLE_EACH (file, files) {
        if (strcmp(file->name, path) == 0)
            return file;
        if (!found &&
            (whittle_path_has_tail(file->name, path) || whittle_path_has_tail(path, file->name)))
            found = file;
    }
    return found;
}

const char *whittle_defect_locate(whittle_arena *arena, const whittle_defect_reader *reader,
                                  whittle_text text, const whittle_fileset *files)
{
    whittle_match match;
    while (whittle_pattern_next(arena, reader->place, &text, &match)) {
        const whittle_file *file =
            find_file(arena, files, whittle_text_copy(arena, match.groups[1]).bytes);
        if (file)
            return whittle_format(arena, "%s:%.*s", file->name, WHITTLE_SHOW(match.groups[2]));
    }
    return NULL;
}

/* A function that is handed a dead variable does no wrong. The one that owns the variable does. */
static const char *place_of(whittle_arena *arena, const whittle_defect_reader *reader,
                            whittle_text report, const whittle_fileset *files)
{
    whittle_match match;
    const char *place = whittle_pattern_find(arena, reader->owner, report, &match)
                            ? whittle_defect_locate(arena, reader, match.groups[1], files)
                            : NULL;
    return place ? place : whittle_defect_locate(arena, reader, report, files);
}

static const whittle_defect_kind *kind_of(whittle_arena *arena, const whittle_defect_reader *reader,
                                          whittle_text message)
{
    size_t i = 0;
    while (i + 1 < reader->kinds.count &&
           !whittle_pattern_find(arena, reader->kinds.items[i].pattern, message, NULL))
        i++;
    return reader->kinds.items[i].kind;
}

whittle_defects whittle_defects_read(whittle_arena *arena, const whittle_defect_reader *reader,
                                     whittle_text reports, const whittle_fileset *files)
{
    whittle_defects defects = { 0 };
    const char *end = reports.bytes + reports.size;
    whittle_match next, match;

    for (bool more = whittle_pattern_next(arena, reader->start, &reports, &next); more;) {
        whittle_text line = next.groups[0];
        more = whittle_pattern_next(arena, reader->start, &reports, &next);
        whittle_text report = { line.bytes,
                                (size_t)((more ? next.groups[0].bytes : end) - line.bytes) };

        if (whittle_pattern_find(arena, reader->harmless, line, NULL) ||
            whittle_pattern_find(arena, reader->in_loader, report, NULL) ||
            !whittle_pattern_find(arena, reader->message, line, &match))
            continue;
        whittle_defect defect = { .kind = kind_of(arena, reader, match.groups[1]),
                                  .message = whittle_text_copy(arena, match.groups[1]).bytes,
                                  .location = place_of(arena, reader, report, files) };
        if (whittle_defect_is_promise(defect.kind)
                ? whittle_pattern_find(arena, reader->quoted, match.groups[1], &match)
                : whittle_pattern_find(arena, reader->global, report, &match))
            defect.variable = whittle_text_copy(arena, match.groups[1]).bytes;
        if (whittle_pattern_find(arena, reader->note, report, &match))
            defect.declared = whittle_defect_locate(arena, reader, match.groups[0], files);
        WHITTLE_PUSH(arena, &defects, defect);
    }
    return defects;
}

size_t whittle_defects_count(const whittle_defects *defects, const whittle_defect_kind *kind)
{
    size_t count = 0;
    WHITTLE_EACH (defect, defects)
        count += defect->kind == kind;
    return count;
}
