/* The lexical builder: symbols, brackets and directives first, then a tree for each file. */
#include "syntax/cxx/grammar.h"

static uint32_t *symbol_slot(const whittle_snapshot *snapshot, const whittle_token *name)
{
    for (uint32_t i = name->code;; i++) {
        uint32_t *slot = &snapshot->symbol_table[i & (snapshot->symbol_slots - 1)];
        const whittle_token *held = &snapshot->tokens[*slot];
        if (!*slot || (held->code == name->code &&
                       whittle_text_equal(whittle_token_text(held), whittle_token_text(name))))
            return slot;
    }
}

uint32_t whittle_snapshot_symbol(const whittle_snapshot *snapshot, const whittle_token *name)
{
    return snapshot->facts[*symbol_slot(snapshot, name)].symbol;
}

uint32_t whittle_symbol_named(whittle_arena *arena, const whittle_snapshot *snapshot,
                              const char *name)
{
    whittle_tokens lexed = { 0 };
    whittle_lex(arena, whittle_text_of(name), WHITTLE_LANGUAGE_C, &lexed);
    return whittle_snapshot_symbol(snapshot, lexed.items);
}

bool whittle_ranges_equal(const whittle_snapshot *snapshot, whittle_range a, whittle_range b)
{
    if (a.end - a.first != b.end - b.first)
        return false;
    for (; a.first < a.end; a.first++, b.first++)
        if (!whittle_text_equal(whittle_token_text(&snapshot->tokens[a.first]),
                                whittle_token_text(&snapshot->tokens[b.first])))
            return false;
    return true;
}

static void number_symbols(whittle_snapshot *snapshot)
{
    const whittle_program *program = snapshot->program;
    snapshot->symbol_slots = 4;
    while (snapshot->symbol_slots <= program->count)
        snapshot->symbol_slots *= 2;
    snapshot->symbol_table = WHITTLE_ARRAY(snapshot->arena, uint32_t, snapshot->symbol_slots);

    snapshot->symbol_count = 1;
    for (uint32_t i = 0; i < program->count; i++) {
        if (program->tokens[i].kind != WHITTLE_TOKEN_NAME)
            continue;
        uint32_t *slot = symbol_slot(snapshot, &program->tokens[i]);
        snapshot->facts[i].symbol =
            *slot ? snapshot->facts[*slot].symbol : snapshot->symbol_count++;
        *slot = *slot ? *slot : i;
    }
}

/* A closer that does not fit the innermost opener gives up a few openers if one further out
 * fits, and otherwise stays alone. */
static void match_bracket(whittle_snapshot *snapshot, whittle_indices *open, uint32_t token)
{
    uint32_t mark = whittle_token_mark(&snapshot->tokens[token]);
    if (mark == '(' || mark == '[' || mark == '{')
        WHITTLE_PUSH(snapshot->arena, open, token);
    uint32_t opener = mark == ')' ? '(' : mark == ']' ? '[' : mark == '}' ? '{' : 0;
    for (size_t i = open->count; opener && i > 0 && open->count - i < 8; i--) {
        uint32_t held = open->items[i - 1], held_mark = snapshot->tokens[held].code;
        if (held_mark == opener) {
            snapshot->facts[held].partner = token;
            snapshot->facts[token].partner = held;
            open->count = i - 1;
        }
        if (held_mark == opener || held_mark == '{')
            break;
    }
}

static void find_brackets_and_directives(whittle_snapshot *snapshot)
{
    whittle_indices in_code = { 0 }, in_directive = { 0 };
    whittle_node **tail = &snapshot->first_of_kind[WHITTLE_NODE_DIRECTIVE], *directive = NULL;

    for (uint32_t i = 0; i < snapshot->program->count; i++) {
        const whittle_token *token = &snapshot->tokens[i];
        if (token->kind == WHITTLE_TOKEN_BORDER)
            in_code.count = 0;
        if (whittle_token_opens_directive(token)) {
            directive = WHITTLE_NEW(snapshot->arena, whittle_node);
            *directive = (whittle_node){ .kind = WHITTLE_NODE_DIRECTIVE, .first = i };
            *tail = directive;
            tail = &directive->next_of_kind;
            in_directive.count = 0;
        }
        bool inside = directive && (token->flags & WHITTLE_IN_DIRECTIVE);
        if (inside) {
            directive->end = i + 1;
            directive->op = WHITTLE_MIN(directive->first + 1, i);
        }
        match_bracket(snapshot, inside ? &in_directive : &in_code, i);
    }
}

static whittle_snapshot *begin(whittle_arena *arena, const whittle_program *program)
{
    whittle_snapshot *snapshot = WHITTLE_NEW(arena, whittle_snapshot);
    *snapshot = (whittle_snapshot){ .arena = arena,
                                    .program = program,
                                    .tokens = program->tokens,
                                    .facts = WHITTLE_ARRAY(arena, whittle_token_facts,
                                                           program->count + 1) };
    number_symbols(snapshot);
    find_brackets_and_directives(snapshot);
    return snapshot;
}

static void finish(whittle_snapshot *snapshot, const whittle_nodes *units)
{
    whittle_node **tails[WHITTLE_NODE_KINDS];
    for (size_t kind = 0; kind < WHITTLE_NODE_KINDS; kind++)
        tails[kind] = &snapshot->first_of_kind[kind];
    WHITTLE_EACH (unit, units)
        for (whittle_node *node = *unit; node; node = whittle_node_after(node, *unit)) {
            *tails[node->kind] = node;
            tails[node->kind] = &node->next_of_kind;
        }
    whittle_bind(snapshot);
}

static whittle_node *parse_unit(whittle_grammar *g, const whittle_part *part)
{
    g->limit = part->end;
    g->at = whittle_grammar_next(g, part->border);
    g->taken = part->border + 1;
    whittle_growth unit = whittle_grammar_open(g, WHITTLE_NODE_UNIT, part->border + 1);
    whittle_grammar_items(g, &unit);
    unit.node->end = part->end;
    return unit.node;
}

static uint32_t *find_macros(whittle_arena *arena, const whittle_snapshot *snapshot)
{
    uint32_t *defined = WHITTLE_ARRAY(arena, uint32_t, snapshot->symbol_count);
    WHITTLE_EACH_NODE (directive, snapshot, WHITTLE_NODE_DIRECTIVE) {
        uint32_t name = directive->op + 1, symbol = snapshot->facts[name].symbol;
        if (name < directive->end && !defined[symbol] &&
            whittle_token_is(&snapshot->tokens[directive->op], "define"))
            defined[symbol] = name;
    }
    return defined;
}

static whittle_snapshot *build(whittle_arena *arena, const whittle_program *program, bool cxx)
{
    whittle_snapshot *snapshot = begin(arena, program);
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_grammar g = { .snapshot = snapshot,
                          .failures_allowed = 8 * (size_t)program->count + 1000,
                          .meanings = WHITTLE_ARRAY(scratch, uint8_t, snapshot->symbol_count),
                          .defined = find_macros(scratch, snapshot),
                          .blocks = WHITTLE_ARRAY(scratch, whittle_node *, program->count + 1) };
    if (cxx)
        whittle_cxx_begin(&g, scratch);

    /* Headers go first, so that their typedefs are known in the other files. */
    whittle_node **by_file = WHITTLE_ARRAY(scratch, whittle_node *, program->files.count);
    for (int headers = 1; headers >= 0; headers--)
        for (size_t file = 0; file < program->files.count; file++)
            if (whittle_language_is_source(program->parts[file].language) &&
                whittle_file_is_header(&program->files.items[file]) == headers)
                by_file[file] = parse_unit(&g, &program->parts[file]);

    whittle_nodes units = { 0 };
    for (size_t file = 0; file < program->files.count; file++)
        if (by_file[file])
            WHITTLE_PUSH(scratch, &units, by_file[file]);
    finish(snapshot, &units);

    /* Template arguments also stand in what was skipped. */
    g.limit = program->count;
    for (uint32_t i = 1; cxx && i < program->count; i++)
        if (!(program->tokens[i].flags & WHITTLE_IN_DIRECTIVE))
            whittle_cxx_match_angles(&g, i);
    if (cxx)
        whittle_cxx_bind(snapshot);
    whittle_arena_free(scratch);
    return snapshot;
}

whittle_snapshot *whittle_snapshot_build(whittle_arena *arena, const whittle_program *program)
{
    return build(arena, program, false);
}

whittle_snapshot *whittle_snapshot_build_cxx(whittle_arena *arena, const whittle_program *program)
{
    return build(arena, program, true);
}
