/* A whittle_pattern is PCRE2's compiled code under another name. */
#include "base/pattern.h"

#include <assert.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static void release_code(void *code)
{
    pcre2_code_free(code);
}

whittle_status whittle_pattern_compile(whittle_arena *arena, const char *source,
                                       const whittle_pattern **out, whittle_error *error)
{
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE,
                                     &problem, &offset, NULL);
    if (!code) {
        if (problem == PCRE2_ERROR_HEAP_FAILED)
            whittle_arena_exhausted(arena);
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(problem, reason, sizeof reason);
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT, "bad pattern '%s' at offset %zu: %s",
                            source, offset, (const char *)reason);
    }
    whittle_arena_defer(arena, release_code, code);
    *out = (const whittle_pattern *)code;
    return WHITTLE_OK;
}

const whittle_pattern *whittle_pattern_of(whittle_arena *arena, const char *source)
{
    const whittle_pattern *pattern = NULL;
    whittle_error error;
    whittle_pattern_compile(arena, source, &pattern, &error);
    assert(pattern);
    return pattern;
}

static bool find_from(whittle_arena *arena, const whittle_pattern *pattern, whittle_text subject,
                      size_t start, whittle_match *match)
{
    const char *bytes = subject.bytes ? subject.bytes : "";
    pcre2_match_data *data = pcre2_match_data_create(WHITTLE_MATCH_GROUPS, NULL);
    if (!data)
        whittle_arena_exhausted(arena);
    int found = pcre2_match((const pcre2_code *)pattern, (PCRE2_SPTR)bytes, subject.size, start, 0,
                            data, NULL);
    if (found >= 0 && match) {
        /* 0 means that there are more groups than we keep. */
        size_t set = found ? (size_t)found : WHITTLE_MATCH_GROUPS;
        const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);
        for (size_t i = 0; i < WHITTLE_MATCH_GROUPS; i++, ends += 2)
            match->groups[i] = i < set && ends[0] != PCRE2_UNSET && ends[0] <= ends[1]
                                   ? (whittle_text){ bytes + ends[0], ends[1] - ends[0] }
                                   : whittle_text_of("");
    }
    pcre2_match_data_free(data);
    if (found == PCRE2_ERROR_NOMEMORY)
        whittle_arena_exhausted(arena);
    return found >= 0;
}

bool whittle_pattern_find(whittle_arena *arena, const whittle_pattern *pattern,
                          whittle_text subject, whittle_match *match)
{
    return find_from(arena, pattern, subject, 0, match);
}

bool whittle_pattern_next(whittle_arena *arena, const whittle_pattern *pattern, whittle_text *rest,
                          whittle_match *match)
{
    if (rest->size == 0 || !find_from(arena, pattern, *rest, 0, match))
        return false;
    size_t end = (size_t)(match->groups[0].bytes - rest->bytes) + match->groups[0].size;
    size_t taken = WHITTLE_MAX(end, 1);
    *rest = (whittle_text){ rest->bytes + taken, rest->size - taken };
    return true;
}

whittle_text whittle_pattern_replace(whittle_arena *arena, const whittle_pattern *pattern,
                                     whittle_text subject, const char *replacement)
{
    for (PCRE2_SIZE size = subject.size + 64;;) {
        char *room = whittle_arena_alloc(arena, size, 1);
        int result = pcre2_substitute(
            (const pcre2_code *)pattern, (PCRE2_SPTR)(subject.bytes ? subject.bytes : ""),
            subject.size, 0,
            PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH |
                PCRE2_SUBSTITUTE_UNSET_EMPTY,
            NULL, NULL, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)room, &size);
        if (result >= 0)
            return (whittle_text){ room, size };
        if (result != PCRE2_ERROR_NOMEMORY)
            return whittle_text_copy(arena, subject);
        if (size == PCRE2_UNSET)
            whittle_arena_exhausted(arena);
    }
}
