#include "syntax/clang/preludes.h"

#include "base/fs.h"
#include "base/pattern.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

static void precompile(whittle_arena *arena, CXIndex index, const whittle_strings *flags,
                       const char *source, const char *target)
{
    const char *copy = whittle_format(arena, "%s.h", target);
    CXTranslationUnit unit = NULL;
    whittle_error ignored;
    whittle_text text;

    if (whittle_file_read(arena, source, &text, &ignored) != WHITTLE_OK)
        return;
    if (whittle_strings_contain(flags, "-xc++") && whittle_restate_for_clang(arena, &text))
        text = whittle_text_of(
            whittle_format(arena, "%s%.*s", whittle_gcc_header, WHITTLE_SHOW(text)));
    if (whittle_file_write(copy, text, 0600, &ignored) == WHITTLE_OK &&
        clang_parseTranslationUnit2(index, copy, flags->items, (int)flags->count, NULL, 0,
                                    CXTranslationUnit_KeepGoing | CXTranslationUnit_Incomplete |
                                        CXTranslationUnit_ForSerialization,
                                    &unit) == CXError_Success)
        clang_saveTranslationUnit(unit, target, CXSaveTranslationUnit_None);
    clang_disposeTranslationUnit(unit);
}

bool whittle_prelude_load(whittle_arena *arena, CXIndex index, whittle_strings *flags)
{
    whittle_strings rest = { 0 };
    const char *source = NULL;
    uint64_t key = 0;

    WHITTLE_EACH (flag, flags) {
        key = XXH3_64bits_withSeed(*flag, strlen(*flag), key);
        if (whittle_starts_with(*flag, WHITTLE_PRELUDE_FLAG))
            source = *flag + strlen(WHITTLE_PRELUDE_FLAG);
        else
            WHITTLE_PUSH(arena, &rest, *flag);
    }
    if (!source)
        return false;

    /* Beside the mirror, so that it outlasts a worker. */
    const char *target =
        whittle_path_absolute(arena, NULL, whittle_format(arena, "../%" PRIx64 ".pch", key));
    if (!whittle_path_is_file(target))
        precompile(arena, index, &rest, source, target);
    WHITTLE_PUSH(arena, &rest, "-include-pch");
    WHITTLE_PUSH(arena, &rest, target);
    *flags = rest;
    return true;
}

whittle_text whittle_without_launches(whittle_arena *arena, whittle_text text)
{
    const whittle_pattern *launch =
        whittle_pattern_of(arena, "(?<!operator)<<<[^;]*?>>>(?=\\s*\\()");
    whittle_text copy = whittle_text_copy(arena, text), rest = copy;

    for (whittle_match match; whittle_pattern_next(arena, launch, &rest, &match);)
        memset((char *)match.groups[0].bytes, ' ', match.groups[0].size);
    return copy;
}
