/* A report starts with a line that says what happened, and goes on with a stack. The first line
 * gives the kind, which is all that stays the same while the program shrinks. The first frame
 * in the input gives the place. */
#include "diagnose/defects.h"

#include "base/fs.h"
#include "base/pattern.h"

#include <string.h>

const whittle_defect_kind whittle_defect_overflow = {
    .name = "a signed overflow",
    .pattern = "signed integer overflow|negation of",
    .flag = "-fwrapv",
    .check = "signed-integer-overflow",
    .mild = true,
};
const whittle_defect_kind whittle_defect_uninitialised = {
    .name = "a read of uninitialised memory",
    .pattern = "[Uu]niniti?ali[sz]ed",
    .flag = "-ftrivial-auto-var-init=zero",
    .spreads = true,
};
const whittle_defect_kind whittle_defect_race = { .name = "a data race", .pattern = "data race" };
const whittle_defect_kind whittle_defect_trap = { .name = "undefined behaviour that traps",
                                                  .pattern = "" };
const whittle_defect_kind whittle_defect_pointer_pair = {
    .name = "a comparison of pointers to different objects",
    .pattern = "invalid-pointer-pair",
};

const whittle_defect_kind whittle_defect_restrict = {
    .name = "a broken restrict promise",
    .pattern = "restrict pointer '",
    .flag = "-Drestrict= -D__restrict= -D__restrict__=",
};
const whittle_defect_kind whittle_defect_impure = {
    .name = "a false pure or const attribute",
    .pattern = "is declared (pure|const), but",
};
const whittle_defect_kind whittle_defect_const_write = {
    .name = "a write to a constant",
    .pattern = "write to (const object|a string literal)",
};
const whittle_defect_kind whittle_defect_aliasing = {
    .name = "a breach of strict aliasing",
    .pattern = "type-punned ",
    .flag = "-fno-strict-aliasing",
};
const whittle_defect_kind whittle_defect_unshared = {
    .name = "a plain variable shared with a signal handler",
    .pattern = "written by a signal handler",
};
const whittle_defect_kind whittle_defect_clobbered = {
    .name = "a use of a variable that longjmp clobbers",
    .pattern = "between setjmp and longjmp",
};
const whittle_defect_kind whittle_defect_lifetime = {
    .name = "a read of a value from outside an object's lifetime",
    .pattern = "since its constructor began|after its destructor",
    .flag = "-fno-lifetime-dse",
};
const whittle_defect_kind whittle_defect_endless_loop = {
    .name = "an endless loop without side effects",
    .pattern = "has no side effects and never ends",
    .flag = "-fno-finite-loops",
};
const whittle_defect_kind whittle_defect_false_attribute = {
    .name = "a false attribute or assumption",
    .pattern = "is declared (malloc|noreturn|returns_nonnull), but|assumption is false",
};
const whittle_defect_kind whittle_defect_dead_pointer = {
    .name = "a use of a pointer to freed memory",
    .pattern = "dead pointer",
};

/* The first that matches is the kind. Up to PROMISES, a message quotes the name concerned first. */
static const whittle_defect_kind *const named[] = {
    &whittle_defect_restrict,     &whittle_defect_impure,       &whittle_defect_const_write,
    &whittle_defect_aliasing,     &whittle_defect_unshared,     &whittle_defect_clobbered,
    &whittle_defect_lifetime,     &whittle_defect_endless_loop, &whittle_defect_false_attribute,
    &whittle_defect_dead_pointer, &whittle_defect_overflow,     &whittle_defect_uninitialised,
    &whittle_defect_race,         &whittle_defect_pointer_pair,
};
enum {
    PROMISES = 10
};
static const whittle_defect_kind others[] = {
    { "an array index out of bounds", "index .* out of bounds",
      "-fno-aggressive-loop-optimizations", "bounds" },
    { "a left shift that overflows", "left shift of", "-fwrapv", "shift", .mild = true },
    { "a shift by too much", "shift exponent", .check = "shift" },
    { "a division by zero", "division by zero" },
    { "a division that overflows", "division of" },
    { "a conversion of a number that is out of range", "outside the range of representable",
      .check = "float-cast-overflow" },
    { "a misaligned access", "misaligned address", "-fno-tree-vectorize", "alignment",
      .mild = true },
    { "a null pointer where none is allowed", "null pointer", "-fno-delete-null-pointer-checks",
      "null,nonnull-attribute", .mild = true },
    { "a pointer overflow", "pointer index expression|unsigned offset", "-fno-strict-overflow",
      "pointer-overflow" },
    { "an invalid _Bool or enum value", "not a valid value for type", .check = "bool,enum" },
    { "a path that is declared unreachable", "unreachable program point", .check = "unreachable" },
    { "a function that ends without a return", "end of a value-returning function",
      .check = "return" },
    { "an invalid argument of a built-in function", "which is not a valid argument",
      .check = "builtin" },
    { "an array of a size that is not positive", "variable length array bound" },
    { "an access past the end of an object", "insufficient space" },
    { "an access outside a heap block", "heap-buffer-overflow" },
    { "an access outside a local variable", "stack-buffer-(over|under)flow" },
    { "an access outside a global variable", "global-buffer-overflow" },
    { "a use after free", "heap-use-after-free" },
    { "a use of a local variable after its lifetime", "stack-use-after-" },
    { "an invalid free", "double-free|attempting free|Invalid free" },
    { "a copy between overlapping objects", "param-overlap|destination overlap" },
    { "a stack overflow", "stack-overflow" },
    { "an invalid memory access", "Invalid (read|write)|unaddressable" },
    { "undefined behaviour", "runtime error: |Sanitizer: " },
};

const char whittle_defect_any_pattern[] =
    "runtime error: |(ERROR|WARNING): [A-Za-z]+Sanitizer: |^==[0-9]+== (Invalid |Conditional jump|"
    "Use of uninit|Syscall param|Source and destination)";

/* A fatal signal is a symptom, and the others are no undefined behaviour. */
const char whittle_defect_harmless_pattern[] =
    "Sanitizer: (SEGV|BUS|FPE|ILL|ABRT|TRAP|thread leak|lock-order|signal-unsafe|"
    "requested allocation|allocator is out|out of memory|failed to|unexpected memory)";

const whittle_defect_kind *whittle_defect_kind_at(size_t index)
{
    if (index < WHITTLE_COUNT(named))
        return named[index];
    index -= WHITTLE_COUNT(named);
    return index < WHITTLE_COUNT(others) ? &others[index] : NULL;
}

struct whittle_defect_reader {
    const whittle_pattern *start, *harmless, *in_loader, *message, *place, *global, *quoted, *note,
        *owner;
    struct {
        const whittle_defect_kind *kind;
        const whittle_pattern *pattern;
    } kinds[WHITTLE_COUNT(others) + WHITTLE_COUNT(named)];
};

const whittle_defect_reader *whittle_defect_reader_new(whittle_arena *arena)
{
    whittle_defect_reader *reader = WHITTLE_NEW(arena, whittle_defect_reader);

    reader->start = whittle_pattern_of(
        arena, whittle_format(arena, "^.*?(?:%s).*", whittle_defect_any_pattern));

    reader->harmless = whittle_pattern_of(arena, whittle_defect_harmless_pattern);
    /* Valgrind takes the loader's string functions, which read whole words, for faulty. */
    reader->in_loader = whittle_pattern_of(
        arena, "\\A.*\\n(?:==\\d+== +(?:at|by) .*\\n){0,2}==\\d+== +(?:at|by) .*(?:\\(dl-|/ld-)");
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

    for (size_t i = 0; i < WHITTLE_COUNT(reader->kinds); i++) {
        reader->kinds[i].kind = whittle_defect_kind_at(i);
        reader->kinds[i].pattern = whittle_pattern_of(arena, reader->kinds[i].kind->pattern);
    }
    return reader;
}

static bool ends_with_path(const char *path, const char *end)
{
    size_t extra = strlen(path) - strlen(end);
    return whittle_ends_with(path, end) && (extra == 0 || path[extra - 1] == '/');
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
        if (!found && (ends_with_path(file->name, path) || ends_with_path(path, file->name)))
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
    while (i + 1 < WHITTLE_COUNT(reader->kinds) &&
           !whittle_pattern_find(arena, reader->kinds[i].pattern, message, NULL))
        i++;
    return reader->kinds[i].kind;
}

static bool is_promise(const whittle_defect_kind *kind)
{
    for (size_t i = 0; i < PROMISES; i++)
        if (named[i] == kind)
            return true;
    return false;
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
        if (is_promise(defect.kind)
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
