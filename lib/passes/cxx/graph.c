/* Lists the units of a C++ program, and what ties each to others. */
#include "base/wordlist.h"
#include "passes/cxx/reach.h"

#include <string.h>

/* What a compiler looks up when it meets a word. */
static const struct {
    const char *words, *names;
} implied[] = {
    { "co_await co_yield co_return",
      "coroutine_traits coroutine_handle promise_type from_address address get_return_object "
      "initial_suspend final_suspend unhandled_exception return_value return_void yield_value "
      "await_transform await_ready await_suspend await_resume resume" },
    { "<=>", "strong_ordering weak_ordering partial_ordering less equal equivalent greater "
             "unordered" },
    { "typeid", "type_info" },
    { "auto [", "tuple_size tuple_element get value type" },
};

bool whittle_is_magic(const whittle_token *name)
{
    whittle_text text = whittle_token_text(name);
    return whittle_wordlist_has(implied[0].names, text) ||
           whittle_wordlist_has("std initializer_list strong_ordering weak_ordering "
                                "partial_ordering type_info tuple_size tuple_element",
                                text);
}

static bool is_unit(const whittle_decl *decl)
{
    return decl->first == decl && whittle_node_is_item(decl->node) &&
           (!(decl->flags & WHITTLE_DECL_LOCAL) || decl->node->parent->kind == WHITTLE_NODE_BLOCK);
}

static bool is_emitted(const whittle_draft *d, const whittle_decl *decl)
{
    const unsigned quiet = WHITTLE_DECL_TEMPLATED | WHITTLE_DECL_INLINE | WHITTLE_DECL_CONSTEXPR;
    unsigned flags = decl->flags;
    WHITTLE_EACH (twin, &decl->twins)
        flags |= (*twin)->flags & (decl->owner ? WHITTLE_DECL_INLINE : ~0U);
    if (flags & quiet)
        return false;
    if (decl->kind == WHITTLE_DECL_VARIABLE)
        return d->situation->runs
                   ? !(decl->flags & WHITTLE_DECL_EXTERN) &&
                         (decl->value || d->snapshot->cxx->facts[decl->name].calls ||
                          d->snapshot->cxx->facts[decl->name].unsure)
                   : !(flags & (WHITTLE_DECL_STATIC | WHITTLE_DECL_CONST | WHITTLE_DECL_EXTERN));
    if (decl->kind != WHITTLE_DECL_FUNCTION || !decl->brace)
        return false;
    if (d->situation->runs)
        return whittle_token_is(&d->tokens[decl->name], "main") ||
               whittle_text_contains(
                   whittle_program_text(d->snapshot->program, decl->node->first, decl->brace),
                   "constructor");
    return !(flags & WHITTLE_DECL_STATIC);
}

static bool is_root(const whittle_draft *d, const whittle_cxx_unit *unit)
{
    const whittle_decl *decl = unit->decl;
    if (whittle_is_locked(d, decl->node->first, decl->node->end))
        return true;
    if (unit->holder && unit->holder->decl->kind != WHITTLE_DECL_NAMESPACE)
        return false;
    if (decl->flags & WHITTLE_DECL_INSTANTIATION)
        return !(decl->flags & WHITTLE_DECL_EXTERN);

    /* What it belongs to lies in a header that is not ours, and may be used there. */
    bool is_stray =
        ((decl->flags & WHITTLE_DECL_OUT_OF_LINE) && !decl->owner && !decl->twins.count) ||
        (decl->arguments && decl->namesakes && decl->namesakes->decls.items[0] == decl);
    for (; decl; decl = decl->next)
        if (is_stray || decl->kind == WHITTLE_DECL_OTHER || is_emitted(d, decl))
            return true;
    return false;
}

static uint32_t patron_of(const whittle_draft *d, const whittle_decl *decl)
{
    if (whittle_decl_is(decl->scope, WHITTLE_DECL_CLASS))
        return d->facts[decl->scope->name].symbol;
    if (decl->flags & WHITTLE_DECL_CONSTRUCTOR)
        return d->facts[decl->name].symbol;
    for (uint32_t i = decl->open; i < d->facts[decl->open].partner; i++) {
        const whittle_lookup *means = d->snapshot->cxx->facts[i].means;
        if (means && means->decls.items[0]->kind == WHITTLE_DECL_CLASS)
            return d->facts[i].symbol;
    }
    return 0;
}

/* A deduction guide sets off no probe. It may serve wherever its template has no arguments. */
static void note_guide(whittle_draft *d, whittle_cxx_unit *guide)
{
    const whittle_cxx *cxx = d->snapshot->cxx;
    const whittle_lookup *type = cxx->anywhere[guide->patron];
    type = type ? type->decls.items[0]->namesakes : NULL;
    for (size_t i = 0; type && i < type->uses.count; i++) {
        uint32_t use = type->uses.items[i];
        const whittle_decl *within = cxx->facts[use].within;
        bool is_inside = false;
        for (; within; within = within->owner ? within->owner : within->scope)
            is_inside |= d->facts[within->name].symbol == guide->patron;
        guide->is_guide |= !is_inside && !whittle_opens_angles(d->snapshot, use + 1);
    }
}

static void list_units(whittle_draft *d, whittle_cxx_graph *g)
{
    WHITTLE_EACH_DECL (decl, d->snapshot) {
        whittle_cxx_unit *holder = decl->scope ? g->unit_of[decl->scope->index] : NULL;
        g->is_virtual[d->facts[decl->name].symbol] |= (decl->flags & WHITTLE_DECL_VIRTUAL) != 0;
        if (!is_unit(decl)) {
            g->unit_of[decl->index] = decl->first == decl ? holder : g->unit_of[decl->first->index];
            continue;
        }
        whittle_cxx_unit *unit = g->unit_of[decl->index] = WHITTLE_NEW(d->arena, whittle_cxx_unit);
        *unit = (whittle_cxx_unit){ .decl = decl, .holder = holder };
        unit->is_root = is_root(d, unit);
        WHITTLE_PUSH(d->arena, &g->units, unit);
        if (holder)
            WHITTLE_PUSH(d->arena, &holder->held, unit);
        if (decl->flags & WHITTLE_DECL_NAMELESS) {
            unit->patron = patron_of(d, decl);
            if (decl->arrow && (decl->flags & WHITTLE_DECL_CONSTRUCTOR))
                note_guide(d, unit);
            if (!decl->owner)
                WHITTLE_PUSH(d->arena, &g->clients[unit->patron], unit);
        }
    }
}

static void add_tie(whittle_draft *d, whittle_cxx_graph *g, whittle_tie tie)
{
    const whittle_decl *within = d->snapshot->cxx->facts[tie.token].within;
    whittle_cxx_unit *unit = within ? g->unit_of[within->index] : NULL;
    if (!unit || (d->tokens[tie.token].flags & WHITTLE_IN_DIRECTIVE)) {
        WHITTLE_PUSH(d->arena, &g->loose, tie);
    } else {
        bool in_body = whittle_has_body(unit->decl) && tie.token >= unit->decl->tail;
        WHITTLE_PUSH(d->arena, &unit->ties[in_body], tie);
        for (; tie.callee && unit && !unit->has_calls; unit = unit->holder)
            unit->has_calls = true;
    }
    WHITTLE_PUSH(d->arena, &g->ties, tie);
}

static whittle_grip grip_of(const whittle_draft *d, uint32_t token, bool evaluated)
{
    const whittle_cxx *cxx = d->snapshot->cxx;
    if (!cxx->probed || cxx->facts[token].unsure || (d->tokens[token].flags & WHITTLE_IN_DIRECTIVE))
        return WHITTLE_HOLDS_ALL;

    /* A call that fails or succeeds quietly, to choose among templates, sets off no probe. */
    const whittle_decl *within = cxx->facts[token].within;
    if (within && within->name == token)
        return within->kind == WHITTLE_DECL_USING || !within->twins.count ? WHITTLE_HOLDS_HEADS
                                                                          : WHITTLE_HOLDS_DATA;
    if (!evaluated)
        return WHITTLE_HOLDS_RESULTS;
    if (!whittle_node_above(d->facts[token].node, WHITTLE_NODE_BLOCK))
        return WHITTLE_HOLDS_CONSTANTS;
    return cxx->facts[token].calls ? WHITTLE_HOLDS_DATA : WHITTLE_HOLDS_HEADS;
}

static void add_implied(whittle_draft *d, whittle_cxx_graph *g, uint32_t token)
{
    const whittle_cxx *cxx = d->snapshot->cxx;
    const whittle_decl *within = cxx->facts[token].within;
    bool binds = within && within->name == token + 1 && whittle_mark_at(d->snapshot, token) == '[';
    if (!binds && d->tokens[token].size < 3)
        return;
    for (size_t i = 0; i < WHITTLE_COUNT(implied); i++) {
        if (binds != (*implied[i].words == 'a') ||
            !whittle_wordlist_has(implied[i].words, whittle_token_text(&d->tokens[token])))
            continue;
        whittle_tokens names = { 0 };
        whittle_lex(d->arena, whittle_text_of(implied[i].names), WHITTLE_LANGUAGE_C, &names);
        WHITTLE_EACH (name, &names) {
            const whittle_lookup *lookup =
                cxx->anywhere[whittle_snapshot_symbol(d->snapshot, name)];
            if (lookup)
                add_tie(
                    d, g,
                    (whittle_tie){ token, i ? WHITTLE_HOLDS_HEADS : WHITTLE_HOLDS_ALL, lookup });
        }
    }
}

/* Where the operand ends that this word leaves unevaluated, or 0. */
static uint32_t end_of_unevaluated(const whittle_draft *d, uint32_t word)
{
    const whittle_token *token = &d->tokens[word];
    const whittle_decl *within = d->snapshot->cxx->facts[word].within;
    if (within && within->node->first == word && whittle_token_is(token, "requires"))
        return within->node->end;
    bool is_operator =
        whittle_token_is(token, "decltype") || token->keyword == WHITTLE_KEYWORD_SIZEOF ||
        (whittle_token_is(token, "noexcept") && whittle_mark_at(d->snapshot, word - 1) == '(');
    return is_operator ? d->facts[word + 1].partner : 0;
}

static void list_ties(whittle_draft *d, whittle_cxx_graph *g)
{
    const whittle_snapshot *s = d->snapshot;
    typedef struct call {
        const whittle_decl *callee;
        struct call *next;
    } call;
    call **calls = WHITTLE_ARRAY(d->arena, call *, s->program->count + 1);
    WHITTLE_EACH_DECL (decl, s)
        WHITTLE_EACH (token, &decl->callers)
            calls[*token] =
                whittle_arena_copy(d->arena, &(call){ decl, calls[*token] }, 1, sizeof(call));

    for (uint32_t i = 0, unevaluated = 0; i < s->program->count; i++) {
        unevaluated = i < unevaluated ? unevaluated : end_of_unevaluated(d, i);
        const whittle_lookup *means = s->cxx->facts[i].means;
        const whittle_decl *first = means ? means->decls.items[0] : NULL;
        if (first && (!(first->flags & WHITTLE_DECL_LOCAL) || is_unit(first->first)))
            add_tie(d, g, (whittle_tie){ i, grip_of(d, i, i >= unevaluated), means });
        for (const call *each = calls[i]; each; each = each->next)
            add_tie(d, g, (whittle_tie){ .token = i, .callee = each->callee });
        if (!means && d->tokens[i].kind != WHITTLE_TOKEN_KEYWORD)
            add_implied(d, g, i);
        g->ties_before[i + 1] = (uint32_t)g->ties.count;
    }
}

bool whittle_is_cxx_unit(const whittle_draft *d, const whittle_node *node)
{
    const whittle_cxx_unit *unit = node->decl ? d->graph->unit_of[node->decl->index] : NULL;
    return unit && unit->decl == node->decl;
}

void whittle_graph_build(whittle_draft *d)
{
    const whittle_snapshot *s = d->snapshot;
    whittle_cxx_graph *g = d->graph = WHITTLE_NEW(d->arena, whittle_cxx_graph);
    g->unit_of = WHITTLE_ARRAY(d->arena, whittle_cxx_unit *, s->cxx->decls.count);
    g->clients = WHITTLE_ARRAY(d->arena, whittle_cxx_units, s->symbol_count);
    g->is_virtual = WHITTLE_ARRAY(d->arena, bool, s->symbol_count);
    g->ties_before = WHITTLE_ARRAY(d->arena, uint32_t, s->program->count + 1);
    g->grips = WHITTLE_ARRAY(d->arena, uint8_t, s->cxx->lookup_count + 1);
    list_units(d, g);
    list_ties(d, g);
}
