/* The optimisation levels and the installed versions that fail, and the range in words. */
#include "diagnose/filing/parts.h"

#include "diagnose/flags/options.h"

#include <stdlib.h>
#include <string.h>

typedef struct version {
    const char *name, *number; /* "gcc 12.2.0", and "12" unless that would stand for two */
    long major;
    bool fails;
} version;

typedef WHITTLE_LIST(version) versions;

static int by_name(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static void add_versions(whittle_arena *arena, whittle_strings *names, bool fails, versions *all)
{
    if (names->count > 1)
        qsort((void *)names->items, names->count, sizeof *names->items, by_name);
    WHITTLE_EACH (name, names) {
        const char *space = strrchr(*name, ' '), *number = space ? space + 1 : *name;
        WHITTLE_PUSH(arena, all,
                     (version){ .name = *name,
                                .number = number,
                                .major = strtol(number, NULL, 10),
                                .fails = fails });
    }
}

/* "from 12 to 15" only if each of those was tried. */
static void add_run(whittle_buffer *out, const version *first, const version *last)
{
    bool gapless = last - first >= 2;
    whittle_strings numbers = { 0 };

    for (const version *each = first; each <= last; each++) {
        gapless &= each == last || each[1].major <= each->major + 1;
        WHITTLE_PUSH(out->arena, &numbers, each->number);
    }
    if (gapless)
        whittle_buffer_format(out, "from %s to %s", first->number, last->number);
    else
        whittle_buffer_format(out, "in %s", whittle_strings_phrase(out->arena, &numbers, " and "));
}

static const char *branches(whittle_arena *arena, const version *first, const version *last)
{
    enum {
        MOST = 20
    };
    whittle_buffer out = { .arena = arena };

    for (long major = WHITTLE_MAX(first->major, last->major - MOST); major <= last->major; major++)
        whittle_buffer_format(&out, "%s%ld", out.size ? "/" : "", major);
    return whittle_buffer_view(&out).bytes;
}

void whittle_versions_sum_up(whittle_arena *arena, const char *own, whittle_finding *finding)
{
    whittle_buffer range = { .arena = arena };
    versions all = { 0 };

    add_versions(arena, &finding->failing_versions, true, &all);
    add_versions(arena, &finding->working_versions, false, &all);
    if (all.count < 2)
        return;
    qsort(all.items, all.count, sizeof *all.items, by_name);
    const version *end = all.items + all.count;
    WHITTLE_EACH (each, &all)
        if (!(each > all.items && each[-1].major == each->major) &&
            !(each + 1 < end && each[1].major == each->major))
            each->number = whittle_format(arena, "%ld", each->major);

    for (const version *first = all.items, *last; first < end; first = last + 1) {
        bool holds_own = strcmp(first->name, own) == 0;
        for (last = first; last + 1 < end && last[1].fails == first->fails; last++)
            holds_own |= strcmp(last[1].name, own) == 0;
        bool fixed = !first->fails && last + 1 == end;
        whittle_buffer_string(&range, range.size ? ", " : "");
        whittle_buffer_string(&range, first->fails ? "fails " : fixed ? "fixed " : "works ");
        add_run(&range, first, fixed ? first : last);
        if (fixed)
            finding->fixed_in = last->name;
        if (holds_own && first > all.items)
            finding->regression = branches(arena, first, last);
    }
    finding->range = whittle_buffer_view(&range).bytes;
}

static whittle_status survey_levels(const whittle_filing *filing, whittle_finding *finding,
                                    whittle_error *error)
{
    enum {
        USUAL = 5
    };
    static const char *const levels[] = {
        "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og", "-Ofast"
    };
    whittle_subject *subject = filing->subject;
    const char *own = whittle_call_level(&filing->failing.call);

    /* -Ofast may change what a right program computes. */
    size_t count = WHITTLE_COUNT(levels) - whittle_filing_is_wrong_code(filing);
    if (subject->diagnosis->settings.diagnose_only || finding->cause != WHITTLE_CAUSE_COMPILER_BUG)
        count = USUAL;
    WHITTLE_PUSH(subject->arena, &finding->failing_levels, own);
    for (size_t i = 0; i < count; i++) {
        whittle_setup setup = whittle_setup_of(subject->arena, WHITTLE_FAILING, levels[i]);
        if (strcmp(levels[i], own) != 0)
            WHITTLE_TRY(whittle_survey_setup(subject, &setup, levels[i], &finding->failing_levels,
                                             &finding->working_levels, error));
    }
    return WHITTLE_OK;
}

/* A newer compiler may only have stopped meeting the bug in the few lines that are left. */
static whittle_status doubt_fix(const whittle_filing *filing, const whittle_setup *newest,
                                whittle_finding *finding, whittle_error *error)
{
    whittle_subject original = filing->subject->diagnosis->original;
    whittle_observation seen;

    if (!original.diagnosis->one_sided || original.files == filing->subject->files)
        return WHITTLE_OK;
    original.commands = filing->given;
    original.deadline = filing->subject->deadline;
    WHITTLE_TRY(whittle_subject_try(&original, newest, &seen, error));
    if (seen.comparison != WHITTLE_SAME_FAILURE)
        return WHITTLE_OK;
    finding->range = whittle_format(original.arena, "%s (but the original still fails in %s)",
                                    finding->range, finding->fixed_in);
    finding->fixed_in = NULL;
    return WHITTLE_OK;
}

static bool is_comparable(const whittle_compiler *own, const whittle_compiler *other)
{
    return whittle_compilers_related(own, other) &&
           (!own->target || !other->target ||
            strncmp(other->target, own->target, strcspn(own->target, "-")) == 0);
}

static whittle_status survey_versions(const whittle_filing *filing, whittle_finding *finding,
                                      whittle_error *error)
{
    whittle_subject *subject = filing->subject;
    whittle_arena *arena = subject->arena;
    const whittle_compiler *own = &filing->failing.compiler;
    whittle_strings others = whittle_compiler_siblings(arena, own), seen = { 0 };
    whittle_setup setup = { .side = WHITTLE_FAILING }, newest = setup;
    whittle_strings silent = { 0 };
    const char *newest_name = "";

    /* -B would have the other driver run this one's cc1. */
    WHITTLE_EACH (argument, &filing->failing.call.arguments)
        if (strcmp(argument->name, "-B") == 0)
            WHITTLE_APPEND(arena, &setup.override.drop, &argument->words);
    WHITTLE_APPEND(arena, &others, &subject->diagnosis->settings.compilers);

    WHITTLE_PUSH(arena, &seen, own->version);
    WHITTLE_PUSH(arena, &finding->failing_versions, own->version);
    WHITTLE_EACH (program, &others) {
        whittle_call call = filing->failing.call;
        whittle_compiler other;

        call.program = setup.override.compiler = *program;
        WHITTLE_TRY(
            whittle_compiler_describe(arena, subject->diagnosis->runner, &call, &other, error));
        if (whittle_strings_contain(&seen, other.version) || !is_comparable(own, &other))
            continue;
        WHITTLE_PUSH(arena, &seen, other.version);
        WHITTLE_TRY(whittle_survey_setup(subject, &setup, other.version, &finding->failing_versions,
                                         &finding->working_versions, error));
        bool works = whittle_strings_contain(&finding->working_versions, other.version);
        if (!works && !whittle_strings_contain(&finding->failing_versions, other.version) &&
            strverscmp(other.version, own->version) > 0)
            WHITTLE_PUSH(arena, &silent, other.version);
        if (works && strverscmp(other.version, newest_name) > 0) {
            newest = setup;
            newest_name = other.version;
        }
    }
    if (finding->cause != WHITTLE_CAUSE_COMPILER_BUG)
        return WHITTLE_OK;
    whittle_versions_sum_up(arena, own->version, finding);
    WHITTLE_EACH (name, &silent) {
        WHITTLE_PUSH(arena, &finding->evidence,
                     whittle_format(arena,
                                    "%s refuses the command or the source, or fails in "
                                    "another way.",
                                    *name));
        if (strverscmp(*name, newest_name) > 0)
            finding->fixed_in = NULL;
    }
    return finding->fixed_in ? doubt_fix(filing, &newest, finding, error) : WHITTLE_OK;
}

whittle_status whittle_filing_survey(whittle_filing *filing, whittle_finding *finding,
                                     whittle_error *error)
{
    if (filing->failing.compiler.family != WHITTLE_FAMILY_OTHER &&
        !whittle_call_find(&filing->failing.call, "-fsyntax-only"))
        WHITTLE_TRY(survey_levels(filing, finding, error));
    return survey_versions(filing, finding, error);
}
