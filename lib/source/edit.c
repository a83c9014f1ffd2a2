/* Applies edits. Each file is spliced as bytes and lexed again, and a token keeps its id if it
 * turns up where the splice put it. A lone token that is replaced passes its id on. */
#include "source/assembly.h"
#include "source/layout.h"

#include <string.h>

#define GONE UINT32_MAX

typedef struct splicer {
    const whittle_program *parent;
    whittle_buffer out;
    const char *from, *end; /* what is left of the old text */
    uint32_t token;         /* the first that is neither copied nor cut */
    uint32_t *places;       /* for each of the parent's tokens, its new offset or GONE */
} splicer;

static void append(splicer *s, whittle_text text)
{
    if (text.size && s->out.size &&
        (whittle_would_join(s->out.bytes[s->out.size - 1], text.bytes[0]) ||
         whittle_would_extend_number((whittle_text){ s->out.bytes, s->out.size }, text.bytes[0])))
        whittle_buffer_add(&s->out, " ", 1);
    whittle_buffer_text(&s->out, text);
}

static void copy_until(splicer *s, const char *stop, uint32_t token)
{
    stop = WHITTLE_MAX(stop, s->from);
    append(s, (whittle_text){ s->from, (size_t)(stop - s->from) });
    for (; s->token < token; s->token++)
        s->places[s->token] = s->out.size - (size_t)(stop - s->parent->tokens[s->token].at);
    s->from = stop;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static bool ends_in_splice(const char *text, size_t size)
{
    size -= size > 0;
    size -= size > 0 && text[size - 1] == '\r';
    return size > 0 && text[size - 1] == '\\';
}

/* After a deletion, leaves neither a double space nor an empty line. */
static void close_gap(splicer *s)
{
    size_t kept = s->out.size;
    while (kept && is_blank(s->out.bytes[kept - 1]))
        kept--;
    const char *next = s->from;
    while (next < s->end && is_blank(*next))
        next++;

    bool line_starts = kept == 0 || s->out.bytes[kept - 1] == '\n';
    if (next == s->end || *next == '\n') {
        s->out.size = kept;
        if (line_starts && !ends_in_splice(s->out.bytes, kept))
            s->from = next + (next < s->end);
    } else if (line_starts || kept < s->out.size) {
        s->from = next;
    }
}

/* A directive, a line marker and a `//` comment take the rest of their line. */
static bool takes_line(const whittle_token *token)
{
    return (token->flags & WHITTLE_IN_DIRECTIVE) ||
           (token->kind == WHITTLE_TOKEN_COMMENT && token->at[1] != '*');
}

static void end_line(splicer *s)
{
    if (s->out.size && s->out.bytes[s->out.size - 1] != '\n')
        whittle_buffer_add(&s->out, "\n", 1);
}

static void trim_blank_lines(splicer *s)
{
    char *bytes = s->out.bytes;
    size_t indent = s->out.size, kept;
    while (indent && bytes[indent - 1] != '\n')
        indent--;
    for (kept = indent; kept && (is_blank(bytes[kept - 1]) || bytes[kept - 1] == '\n');)
        kept--;
    while (kept && kept < indent && bytes[kept - 1] != '\n')
        kept++;
    if (kept < indent) {
        memmove(bytes + kept, bytes + indent, s->out.size - indent);
        s->out.size -= indent - kept;
    }
}

static void insert(splicer *s, const whittle_edit *edit)
{
    const whittle_token *next = &s->parent->tokens[edit->first];
    if (next->kind == WHITTLE_TOKEN_BORDER && takes_line(next - 1))
        end_line(s);
    append(s, edit->text);
    if (takes_line(next) && (next->flags & WHITTLE_STARTS_LINE))
        end_line(s);
}

static whittle_text splice_file(splicer *s, size_t file, const whittle_edit *edit,
                                const whittle_edit *stop)
{
    const whittle_part *part = &s->parent->parts[file];
    const whittle_token *tokens = s->parent->tokens;
    whittle_text old = s->parent->files.items[file].text;
    s->from = old.bytes ? old.bytes : "";
    s->end = s->from + old.size;
    s->token = part->border + 1;

    size_t room = old.size;
    for (const whittle_edit *each = edit; each < stop; each++)
        room += each->text.size + 2 - whittle_program_text(s->parent, each->first, each->end).size;
    whittle_buffer_reserve(&s->out, room);

    for (; edit < stop; edit++) {
        copy_until(s, edit->first < part->end ? tokens[edit->first].at : s->end, edit->first);
        if (edit->trims)
            trim_blank_lines(s);
        if (edit->first == edit->end) {
            insert(s, edit);
            continue;
        }
        append(s, edit->text);
        if (edit->text.size && edit->end == edit->first + 1)
            s->places[edit->first] = s->out.size - edit->text.size;
        s->from = tokens[edit->end - 1].at + tokens[edit->end - 1].size;
        s->token = edit->end;
        if (!edit->text.size)
            close_gap(s);
    }
    copy_until(s, s->end, part->end);
    return whittle_buffer_view(&s->out);
}

/* To the tokens at the offsets in `places`, in the file added last. */
static void carry_ids(const whittle_program *parent, const whittle_part *old,
                      whittle_assembly *assembly, const uint32_t *places)
{
    size_t file = assembly->program->files.count - 1;
    const whittle_part *part = &assembly->program->parts[file];
    const char *start = assembly->program->files.items[file].text.bytes;
    whittle_token *tokens = assembly->tokens.items;

    tokens[part->border].id = parent->tokens[old->border].id;
    uint32_t next = part->border + 1;
    for (uint32_t i = old->border + 1; i < old->end; i++) {
        if (places[i] == GONE)
            continue;
        while (next < part->end && tokens[next].at < start + places[i])
            next++;
        if (next < part->end && tokens[next].at == start + places[i])
            tokens[next].id = parent->tokens[i].id;
    }
}

whittle_program *whittle_program_apply(whittle_arena *arena, const whittle_program *parent,
                                       const whittle_edits *edits, bool lay_out)
{
    size_t guess = parent->count + 2;
    WHITTLE_EACH (edit, edits)
        guess += edit->text.size - (edit->end - edit->first);
    whittle_assembly assembly = whittle_assembly_begin(arena, parent->files.count, guess);
    uint32_t *places = WHITTLE_ARRAY(arena, uint32_t, parent->count + 1);
    memset(places, 0xff, parent->count * sizeof *places);

    const whittle_edit none = { 0 };
    const whittle_edit *next = edits->count ? edits->items : &none, *last = next + edits->count;
    for (size_t file = 0; file < parent->files.count; file++) {
        const whittle_part *old = &parent->parts[file];
        const whittle_edit *first = next;
        while (next < last && next->end <= old->end)
            next++;
        if (first < next && first->first == old->border)
            continue;

        splicer s = { .parent = parent, .out = { .arena = arena }, .places = places };
        whittle_file fresh = { .name = whittle_format(arena, "%s", parent->files.items[file].name),
                               .text = splice_file(&s, file, first, next),
                               .mode = parent->files.items[file].mode };
        size_t start = assembly.tokens.count + 1;
        whittle_assembly_add(&assembly, fresh, old->language);
        carry_ids(parent, old, &assembly, places);

        if (lay_out && whittle_language_is_source(old->language)) {
            whittle_fileset *files = &assembly.program->files;
            whittle_lay_out(arena, &files->items[files->count - 1].text,
                            assembly.tokens.items + start, assembly.tokens.count - start,
                            old->language);
        }
    }

    whittle_program *child = whittle_assembly_end(&assembly, parent->next_id);
    child->laid_out = lay_out;
    return child;
}

bool whittle_edits_merge(whittle_arena *arena, const whittle_edits *a, const whittle_edits *b,
                         whittle_edits *out)
{
    whittle_edits merged = { 0 };
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = j == b->count || (i < a->count && (a->items[i].first != b->items[j].first
                                                             ? a->items[i].first < b->items[j].first
                                                             : a->items[i].end <= b->items[j].end));
        whittle_edit edit = from_a ? a->items[i++] : b->items[j++];
        whittle_edit *previous = merged.count ? &merged.items[merged.count - 1] : NULL;
        if (!previous || previous->end <= edit.first)
            WHITTLE_PUSH(arena, &merged, edit);
        else if (previous->text.size || edit.text.size)
            return false;
        else
            previous->end = WHITTLE_MAX(previous->end, edit.end);
    }
    *out = merged;
    return true;
}

bool whittle_edits_overlap(const whittle_edits *a, const whittle_edits *b)
{
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const whittle_edit *left = &a->items[i], *right = &b->items[j];
        if (left->first == right->first || (left->first < right->end && right->first < left->end))
            return true;
        *(left->first < right->first ? &i : &j) += 1;
    }
    return false;
}

/* A hash table of positions, in which 0 is free. */
static uint32_t *place_for(uint32_t *places, size_t mask, const whittle_program *program,
                           uint32_t id)
{
    size_t i = (id * 0x9E3779B1U) & mask;
    while (places[i] && program->tokens[places[i] - 1].id != id)
        i = (i + 1) & mask;
    return &places[i];
}

whittle_move whittle_program_match(whittle_arena *arena, const whittle_program *from,
                                   const whittle_program *to)
{
    whittle_move move = { .to = WHITTLE_ARRAY(arena, uint32_t, from->count + 1),
                          .kept = WHITTLE_ARRAY(arena, bool, from->count + 1) };
    whittle_arena *scratch = whittle_arena_new(arena);
    size_t size = 2;
    while (size < 2 * (size_t)to->count)
        size *= 2;
    uint32_t *places = WHITTLE_ARRAY(scratch, uint32_t, size);
    for (uint32_t i = 0; i < to->count; i++)
        *place_for(places, size - 1, to, to->tokens[i].id) = i + 1;

    move.to[from->count] = to->count;
    move.kept[from->count] = true;
    for (uint32_t i = from->count; i-- > 0;) {
        uint32_t place = *place_for(places, size - 1, to, from->tokens[i].id);
        move.kept[i] = place && place <= move.to[i + 1];
        move.to[i] = move.kept[i] ? place - 1 : move.to[i + 1];
    }
    whittle_arena_free(scratch);
    return move;
}

whittle_edits whittle_edits_move(whittle_arena *arena, const whittle_edits *edits,
                                 const whittle_move *move)
{
    whittle_edits moved = { 0 };
    WHITTLE_EACH (edit, edits) {
        uint32_t end = edit->end;
        while (end > edit->first && !move->kept[end - 1])
            end--;
        if (end == edit->first && (edit->first < edit->end || !move->kept[end]))
            continue;
        uint32_t first = move->to[edit->first];
        WHITTLE_PUSH(arena, &moved,
                     (whittle_edit){ .first = first,
                                     .end = end > edit->first ? move->to[end - 1] + 1 : first,
                                     .text = whittle_text_copy(arena, edit->text),
                                     .trims = edit->trims });
    }
    return moved;
}
