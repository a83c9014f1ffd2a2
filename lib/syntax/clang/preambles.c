#include "syntax/clang/preambles.h"

#include "source/lexer.h"

#include <string.h>
#include <xxhash.h>

/* Precompiling costs about two parses. */
enum {
    KEPT_AFTER = 3
};

/* The directives that the text starts with, or nothing if they include no header. */
static whittle_text preamble_of(whittle_arena *arena, whittle_text text)
{
    whittle_tokens tokens = { 0 };
    if (whittle_text_contains(text, "include"))
        whittle_lex(arena, text, WHITTLE_LANGUAGE_CXX, &tokens);
    bool includes = false;
    text.size = 0;
    WHITTLE_EACH (token, &tokens) {
        if (whittle_token_is_code(token))
            break;
        includes |= whittle_token_is(token, "include");
        text.size = includes ? (size_t)(token->at - text.bytes) + token->size : 0;
    }
    return text;
}

static whittle_preamble *entry_for(whittle_preambles *preambles, uint64_t key)
{
    whittle_preamble *found = preambles->items;
    for (size_t i = 0; i < WHITTLE_COUNT(preambles->items) && found->key != key; i++) {
        whittle_preamble *each = &preambles->items[i];

        /* Headers that were edited for one candidate displace none that are precompiled. */
        if (each->key == key ||
            each->last_used + (each->unit ? 200 : 0) < found->last_used + (found->unit ? 200 : 0))
            found = each;
    }
    if (found->key != key) {
        clang_disposeTranslationUnit(found->unit);
        *found = (whittle_preamble){ .key = key };
    }
    found->last_used = ++preambles->clock;
    found->requests++;
    return found;
}

bool whittle_preambles_parse(whittle_preambles *preambles, CXIndex index, whittle_reading *reading,
                             const whittle_strings *flags, whittle_unsaved_files unsaved)
{
    const char *path = unsaved.items[0].Filename;
    whittle_text start =
        preamble_of(reading->arena, reading->files->items[reading->main_file].text);
    if (!start.size)
        return false;
    uint64_t key = XXH3_64bits_withSeed(start.bytes, start.size, XXH3_64bits(path, strlen(path)));
    WHITTLE_EACH (flag, flags)
        key = XXH3_64bits_withSeed(*flag, strlen(*flag), key);

    /* libclang goes by a file's time unless it has the text, and the mirror's times keep changing.
     */
    for (size_t i = 0; i < reading->ours; i++) {
        const whittle_file *file = &reading->files->items[i];
        key = XXH3_64bits_withSeed(file->name, strlen(file->name), key);
        if (i == reading->main_file || !whittle_file_is_header(file))
            continue;
        key = XXH3_64bits_withSeed(file->text.bytes, file->text.size, key);
        WHITTLE_PUSH(reading->arena, &unsaved,
                     (struct CXUnsavedFile){ whittle_format(reading->arena, "./%s", file->name),
                                             file->text.bytes, file->text.size });
    }

    whittle_preamble *entry = entry_for(preambles, key);
    if (entry->unit && clang_reparseTranslationUnit(entry->unit, (unsigned)unsaved.count,
                                                    unsaved.items, CXReparse_None) != 0) {
        clang_disposeTranslationUnit(entry->unit);
        *entry = (whittle_preamble){ 0 };
    } else if (!entry->unit && entry->requests >= KEPT_AFTER) {
        clang_parseTranslationUnit2(
            index, path, flags->items, (int)flags->count, unsaved.items, (unsigned)unsaved.count,
            CXTranslationUnit_KeepGoing | CXTranslationUnit_PrecompiledPreamble |
                CXTranslationUnit_CreatePreambleOnFirstParse,
            &entry->unit);
    }
    reading->unit = entry->unit;
    return entry->unit;
}
