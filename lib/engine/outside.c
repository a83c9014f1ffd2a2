#include "engine/outside.h"

#include <stdlib.h>

static int by_position(const void *a, const void *b)
{
    const whittle_byte_edit *left = a, *right = b;
    if (left->file != right->file)
        return left->file < right->file ? -1 : 1;
    if (left->begin != right->begin)
        return left->begin < right->begin ? -1 : 1;
    return (left->end > right->end) - (left->end < right->end);
}

static size_t offset_of(const whittle_program *program, size_t file, uint32_t token)
{
    return (size_t)(program->tokens[token].at - program->files.items[file].text.bytes);
}

/* The tokens that hold the bytes. An edit that starts or ends in white space takes in the token
 * beyond. White space before the first token and after the last is out of reach. */
static whittle_edit widen(const whittle_program *program, const whittle_byte_edit *edit)
{
    const whittle_part *part = &program->parts[edit->file];
    uint32_t first = whittle_program_token_at(program, edit->file, edit->begin);
    if (first > part->border + 1 &&
        (first == part->end || offset_of(program, edit->file, first) > edit->begin))
        first--;
    uint32_t last = whittle_program_token_at(program, edit->file, edit->end - (edit->end > 0));
    return (whittle_edit){ .first = first,
                           .end = WHITTLE_MIN(WHITTLE_MAX(first, last) + 1, part->end) };
}

/* One edit of tokens for the byte edits from `*next` on that share tokens. */
static whittle_edit convert(whittle_arena *arena, const whittle_program *program,
                            const whittle_byte_edit **next, const whittle_byte_edit *stop)
{
    size_t file = (*next)->file;
    const char *bytes = program->files.items[file].text.bytes;
    whittle_edit whole = widen(program, *next);
    whittle_buffer text = { .arena = arena };
    size_t copied = whole.first < whole.end ? offset_of(program, file, whole.first) : SIZE_MAX;
    do {
        const whittle_byte_edit *edit = (*next)++;
        whole.end = WHITTLE_MAX(whole.end, widen(program, edit).end);
        if (copied < edit->begin)
            whittle_buffer_add(&text, bytes + copied, edit->begin - copied);
        whittle_buffer_text(&text, edit->text);
        copied = WHITTLE_MAX(copied, edit->end);
    } while (*next < stop && (*next)->file == file && widen(program, *next).first < whole.end);

    if (whole.first < whole.end) {
        size_t end = offset_of(program, file, whole.end - 1) + program->tokens[whole.end - 1].size;
        if (copied < end)
            whittle_buffer_add(&text, bytes + copied, end - copied);
    }
    whole.text = whittle_buffer_view(&text);
    return whole;
}

static bool is_sound(const whittle_program *program, const whittle_byte_edits *edits)
{
    WHITTLE_EACH (edit, edits) {
        if (edit->file >= program->files.count || edit->begin > edit->end ||
            edit->end > program->files.items[edit->file].text.size)
            return false;
        if (edit > edits->items && edit[-1].file == edit->file && edit[-1].end > edit->begin)
            return false;
    }
    return edits->count > 0;
}

static void propose(whittle_arena *arena, const whittle_program *program, uint32_t number,
                    const whittle_byte_edits *edits, whittle_proposals *out)
{
    whittle_proposal proposal = { .pass = number, .chance = 1 };
    double saved = 0;
    WHITTLE_EACH (edit, edits)
        saved += (double)(edit->end - edit->begin) - (double)edit->text.size;

    /* Whoever wrote the pass thinks it worth more than its bytes. */
    proposal.gain = (float)WHITTLE_MAX(saved / 3, 8);

    for (const whittle_byte_edit *next = edits->items, *stop = next + edits->count; next < stop;) {
        whittle_edit edit = convert(arena, program, &next, stop);
        for (uint32_t i = edit.first; i < edit.end; i++)
            if (program->tokens[i].flags & WHITTLE_PROTECTED)
                return;
        WHITTLE_PUSH(arena, &proposal.edits, edit);
    }
    WHITTLE_PUSH(arena, out, proposal);
}

whittle_status whittle_outside_propose(whittle_arena *arena, const whittle_outside_pass *pass,
                                       uint32_t number, const whittle_program *program,
                                       whittle_proposals *out, whittle_error *error)
{
    whittle_byte_candidates candidates = { 0 };
    whittle_status status = pass->propose(pass->context, arena, &program->files, &candidates);
    if (status != WHITTLE_OK)
        return whittle_fail(error, status, "the pass %s failed", pass->name);
    WHITTLE_EACH (edits, &candidates) {
        if (edits->count)
            qsort(edits->items, edits->count, sizeof *edits->items, by_position);
        if (is_sound(program, edits))
            propose(arena, program, number, edits, out);
    }
    return WHITTLE_OK;
}
