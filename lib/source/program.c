#include "source/program.h"

#include "base/wordlist.h"
#include "source/assembly.h"

#include <stdlib.h>
#include <string.h>

/* A file, a macro and a header each cost a reader more than their tokens. The figures make it
 * progress to expand a macro at its few uses, and to replace a header by what is used of it. */
enum {
    FILE_COST = 4,
    DEFINE_COST = 24
};

uint32_t whittle_token_cost(const whittle_token *token)
{
    if (token->kind == WHITTLE_TOKEN_BORDER)
        return FILE_COST;
    if ((token->flags & WHITTLE_IN_DIRECTIVE) && token->kind == WHITTLE_TOKEN_NAME &&
        whittle_token_opens_directive(token - 1))
        return whittle_token_is(token, "define")    ? DEFINE_COST
               : whittle_token_is(token, "include") ? WHITTLE_INCLUDE_COST
                                                    : 1;
    return token->kind != WHITTLE_TOKEN_COMMENT;
}

static void protect_regions(whittle_program *program, size_t file)
{
    const whittle_part *part = &program->parts[file];
    if (part->language == WHITTLE_LANGUAGE_BINARY ||
        !whittle_text_contains(program->files.items[file].text, "whittle:keep"))
        return;

    /* A marker is a comment in source code, and a whole line anywhere else. */
    bool source = whittle_language_is_source(part->language), inside = false;
    for (uint32_t first = part->border + 1, end; first < part->end; first = end) {
        end = first + 1;
        while (!source && end < part->end && !(program->tokens[end].flags & WHITTLE_STARTS_LINE))
            end++;
        bool may_mark = !source || program->tokens[first].kind == WHITTLE_TOKEN_COMMENT;
        whittle_text text = whittle_program_text(program, first, end);
        inside |= may_mark && whittle_text_contains(text, "whittle:keep");
        for (uint32_t i = first; inside && i < end; i++)
            program->tokens[i].flags |= WHITTLE_PROTECTED;
        inside &= !(may_mark && whittle_text_contains(text, "whittle:end"));
    }
}

whittle_assembly whittle_assembly_begin(whittle_arena *arena, size_t files, size_t tokens)
{
    whittle_assembly assembly = { .arena = arena, .program = WHITTLE_NEW(arena, whittle_program) };
    assembly.program->parts = WHITTLE_ARRAY(arena, whittle_part, files);
    assembly.tokens.items = WHITTLE_ARRAY(arena, whittle_token, tokens);
    assembly.tokens.capacity = tokens;
    return assembly;
}

void whittle_assembly_add(whittle_assembly *assembly, whittle_file file, whittle_language language)
{
    whittle_program *program = assembly->program;
    whittle_part *part = &program->parts[program->files.count];
    *part = (whittle_part){ .language = language, .border = (uint32_t)assembly->tokens.count };
    WHITTLE_PUSH(assembly->arena, &program->files, file);
    WHITTLE_PUSH(assembly->arena, &assembly->tokens,
                 (whittle_token){ .at = file.text.bytes, .flags = WHITTLE_STARTS_LINE });
    whittle_lex(assembly->arena, file.text, language, &assembly->tokens);
    part->end = (uint32_t)assembly->tokens.count;
}

whittle_program *whittle_assembly_end(whittle_assembly *assembly, uint32_t next_id)
{
    whittle_program *program = assembly->program;
    program->count = (uint32_t)assembly->tokens.count;
    WHITTLE_PUSH(assembly->arena, &assembly->tokens,
                 (whittle_token){ .at = "", .flags = WHITTLE_STARTS_LINE });
    program->tokens = assembly->tokens.items;
    program->bytes = whittle_fileset_bytes(&program->files);

    for (uint32_t i = 0; i < program->count; i++) {
        whittle_token *token = &program->tokens[i];
        if (!token->id)
            token->id = next_id++;
        program->cost += whittle_token_cost(token);

        /* A struct is plainer than a union, and void than int, although the words are longer. */
        if (token->keyword == WHITTLE_KEYWORD_TAG && token->at[0] == 'u')
            program->bytes += 2;
        if (token->keyword == WHITTLE_KEYWORD_TYPE && token->at[0] == 'v')
            program->bytes -= 2;
    }
    program->next_id = next_id;
    for (size_t file = 0; file < program->files.count; file++)
        protect_regions(program, file);
    return program;
}

whittle_program *whittle_program_new(whittle_arena *arena, const whittle_fileset *files, bool plain)
{
    whittle_assembly assembly =
        whittle_assembly_begin(arena, files->count, whittle_fileset_bytes(files) / 3 + 16);

    /* A header is in the language of the files that include it. */
    whittle_language dialect = WHITTLE_LANGUAGE_C;
    WHITTLE_EACH (file, files)
        if (whittle_language_is_source(whittle_file_language(file)))
            dialect = WHITTLE_MAX(dialect, whittle_file_language(file));

    WHITTLE_EACH (file, files) {
        whittle_language language = whittle_file_language(file);
        if (whittle_file_is_header(file))
            language = dialect;
        if (plain && whittle_language_is_source(language))
            language = WHITTLE_LANGUAGE_TEXT;
        whittle_assembly_add(&assembly, *file, language);
    }
    return whittle_assembly_end(&assembly, 1);
}

size_t whittle_fileset_tokens(whittle_arena *arena, const whittle_fileset *files)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    size_t count = whittle_program_tokens(whittle_program_new(scratch, files, false));
    whittle_arena_free(scratch);
    return count;
}

size_t whittle_program_tokens(const whittle_program *program)
{
    size_t counts[2] = { 0, 0 };
    bool any_source = false;
    for (size_t file = 0; file < program->files.count; file++) {
        const whittle_part *part = &program->parts[file];
        bool source = whittle_language_is_source(part->language);
        any_source |= source;
        for (uint32_t i = part->border + 1; i < part->end; i++)
            counts[source] += program->tokens[i].kind != WHITTLE_TOKEN_COMMENT;
    }
    return counts[any_source];
}

bool whittle_program_smaller(const whittle_program *a, const whittle_program *b)
{
    if (a->cost != b->cost)
        return a->cost < b->cost;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes;
    for (size_t i = 0; i < WHITTLE_MIN(a->files.count, b->files.count); i++) {
        whittle_text left = a->files.items[i].text, right = b->files.items[i].text;
        if (left.size != right.size)
            return left.size < right.size;
        int order = left.size ? memcmp(left.bytes, right.bytes, left.size) : 0;
        if (order)
            return order < 0;
    }
    return false;
}

size_t whittle_program_file_of(const whittle_program *program, uint32_t token)
{
    size_t low = 0, high = program->files.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(program->parts[middle].border <= token ? &low : &high) = middle;
    }
    return low;
}

size_t whittle_program_line_of(const whittle_program *program, uint32_t token)
{
    const whittle_file *file = &program->files.items[whittle_program_file_of(program, token)];
    size_t line = 1;
    for (const char *byte = file->text.bytes; byte < program->tokens[token].at; byte++)
        line += *byte == '\n';
    return line;
}

bool whittle_program_has_c(const whittle_program *program)
{
    for (size_t file = 0; file < program->files.count; file++)
        if (whittle_language_is_c(program->parts[file].language))
            return true;
    return false;
}

bool whittle_program_has_cxx(const whittle_program *program)
{
    for (size_t file = 0; file < program->files.count; file++)
        if (whittle_language_is_cxx(program->parts[file].language))
            return true;
    return false;
}

bool whittle_program_says(const whittle_program *program, uint32_t first, uint32_t end,
                          const char *words)
{
    for (uint32_t at = first; at < end; at++)
        if (whittle_wordlist_has(words, whittle_token_text(&program->tokens[at])))
            return true;
    return false;
}

bool whittle_part_has_directive(const whittle_program *program, const whittle_part *part,
                                const char *prefix)
{
    size_t size = strlen(prefix);
    for (uint32_t i = part->border + 1; i < part->end; i++) {
        const whittle_token *name = &program->tokens[i];
        if (whittle_token_opens_directive(name - 1) && (name->flags & WHITTLE_IN_DIRECTIVE) &&
            name->size >= size && memcmp(name->at, prefix, size) == 0)
            return true;
    }
    return false;
}

bool whittle_program_has_directive(const whittle_program *program, const char *prefix)
{
    return whittle_part_has_directive(program, &(whittle_part){ .end = program->count }, prefix);
}

const whittle_part *whittle_program_cxx_part(const whittle_program *program, const char *name)
{
    const whittle_file *file = whittle_fileset_find(&program->files, name);
    const whittle_part *part = file ? &program->parts[file - program->files.items] : NULL;
    return part && whittle_language_is_cxx(part->language) ? part : NULL;
}

uint32_t whittle_program_token_at(const whittle_program *program, size_t file, size_t offset)
{
    const char *start = program->files.items[file].text.bytes;
    uint32_t low = program->parts[file].border + 1, high = program->parts[file].end;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const whittle_token *token = &program->tokens[middle];
        if ((size_t)(token->at - start) + token->size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

whittle_text whittle_program_text(const whittle_program *program, uint32_t first, uint32_t end)
{
    if (first >= end)
        return (whittle_text){ "", 0 };
    const whittle_token *from = &program->tokens[first], *last = &program->tokens[end - 1];
    return (whittle_text){ from->at, (size_t)(last->at - from->at) + last->size };
}

static int by_first_token(const void *left, const void *right)
{
    const whittle_edit *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

void whittle_edits_sort(whittle_edits *edits)
{
    if (edits->count > 1)
        qsort(edits->items, edits->count, sizeof *edits->items, by_first_token);
}
