/* Follows the ties from the roots.
 *
 * A bold search trusts the probes, and needs no function that nothing was seen to call. A cautious
 * one keeps such functions as declarations, since they may decide between overloads. */
#include "passes/cxx/reach.h"

#include "passes/ledger.h"

#include <string.h>

/* A body this short may run in a constant expression although it was seen to call nothing. */
enum {
    SHORT_BODY = 24
};

typedef struct whittle_reached {
    whittle_cxx_unit *unit;
    bool body;
    uint32_t cause; /* the token that needed it, or 0 */
} reached;

typedef struct search {
    whittle_draft *d;
    whittle_cxx_graph *g;
    bool cautious, sweeping;
    uint32_t cause;
} search;

static bool is_gone(const search *s, uint32_t token)
{
    return s->sweeping && s->d->ledger->gone[token] == s->d->ledger->attempt;
}

static bool is_open(const whittle_cxx_unit *holder)
{
    return !holder || holder->need == WHITTLE_DEFINED ||
           holder->decl->kind == WHITTLE_DECL_NAMESPACE;
}

static void want(search *s, whittle_cxx_unit *unit, whittle_need need)
{
    const whittle_decl *decl = unit->decl;
    if (!need)
        return;

    /* A friend may have attributes and constraints only where it is defined. */
    if (whittle_has_body(decl)
            ? (unit->has_stuck_body && s->sweeping) || (decl->flags & WHITTLE_DECL_FRIEND)
            : decl->kind != WHITTLE_DECL_FUNCTION)
        need = WHITTLE_DEFINED;
    unit->wanted = WHITTLE_MAX(unit->wanted, need);
    if (unit->need >= need || !is_open(unit->holder) ||
        (is_gone(s, decl->node->end - 1) && is_gone(s, decl->node->first) && !unit->unwrapped))
        return;
    for (; unit->need < need; unit->need++)
        WHITTLE_PUSH(s->d->arena, &s->g->reached,
                     (reached){ unit, unit->need == WHITTLE_DECLARED, s->cause });
}

static bool is_instantiated(const search *s, const whittle_decl *decl)
{
    return decl->instantiated || !decl->brace || !s->d->snapshot->cxx->probed;
}

static bool grants_access(const whittle_decl *decl)
{
    return (decl->flags & WHITTLE_DECL_FRIEND) && !decl->brace;
}

/* No probe sees an explicit specialisation, but one whose methods nobody calls is seldom used. */
static bool seems_idle(const whittle_decl *type)
{
    bool has_methods = false;
    WHITTLE_EACH (member, &type->members) {
        if ((*member)->callers.count)
            return false;
        has_methods |= (*member)->kind == WHITTLE_DECL_FUNCTION;
    }
    return has_methods && type->arguments && !type->template_parameters.count;
}

static whittle_need need_by_name(const search *s, const whittle_decl *decl, whittle_grip grip)
{
    if (decl->kind == WHITTLE_DECL_CLASS && !s->cautious && grip < WHITTLE_HOLDS_ALL &&
        seems_idle(decl))
        return WHITTLE_UNNEEDED;
    if (decl->kind == WHITTLE_DECL_CLASS && !is_instantiated(s, decl))
        return decl->arguments ? WHITTLE_UNNEEDED : WHITTLE_DECLARED;
    if (decl->kind != WHITTLE_DECL_FUNCTION || grip == WHITTLE_HOLDS_ALL)
        return WHITTLE_DEFINED;
    unsigned runs = (grip >= WHITTLE_HOLDS_RESULTS ? WHITTLE_DECL_DEDUCED : 0) |
                    (grip >= WHITTLE_HOLDS_CONSTANTS ? WHITTLE_DECL_CONSTEXPR : 0);
    if (decl->brace && (decl->flags & runs) &&
        (s->g->unit_of[decl->index]->has_calls || decl->end - decl->brace < SHORT_BODY))
        return WHITTLE_DEFINED;
    return grip == WHITTLE_HOLDS_DATA && !grants_access(decl) ? WHITTLE_UNNEEDED : WHITTLE_DECLARED;
}

static bool is_definition_elsewhere(const whittle_decl *decl)
{
    return (decl->flags & WHITTLE_DECL_OUT_OF_LINE) && decl->twins.count;
}

static void follow(search *s, const whittle_tie *tie)
{
    s->cause = tie->token;
    if (tie->callee && is_definition_elsewhere(tie->callee)) {
        WHITTLE_EACH (twin, &tie->callee->twins)
            want(s, s->g->unit_of[(*twin)->index], WHITTLE_DEFINED);
    } else if (tie->callee) {
        want(s, s->g->unit_of[tie->callee->index], WHITTLE_DEFINED);
    } else {
        whittle_grip grip = WHITTLE_MAX(tie->grip, s->cautious ? WHITTLE_HOLDS_HEADS : 0);
        if (s->g->grips[tie->names->index] >= grip)
            return;
        s->g->grips[tie->names->index] = grip;
        WHITTLE_EACH (decl, &tie->names->decls)
            want(s, s->g->unit_of[(*decl)->index], need_by_name(s, *decl, grip));
    }
}

static whittle_need need_of_nameless(const search *s)
{
    return !s->d->snapshot->cxx->probed ? WHITTLE_DEFINED
           : s->cautious                ? WHITTLE_DECLARED
                                        : WHITTLE_UNNEEDED;
}

static bool has_effects(const whittle_draft *d, const whittle_cxx_unit *unit)
{
    for (const whittle_decl *decl = unit->decl; decl; decl = decl->next)
        for (uint32_t i = decl->tail; decl->kind == WHITTLE_DECL_VARIABLE && i && i < decl->end;
             i++)
            if (whittle_mark_at(d->snapshot, i) == '(' ||
                whittle_token_is(&d->tokens[i], "co_await"))
                return true;
    return unit->has_calls;
}

/* What a class or a body needs of the declarations in it, even if nothing names them. */
static whittle_need need_within(const search *s, const whittle_cxx_unit *unit)
{
    const whittle_decl *decl = unit->decl, *last = decl;
    while (last->next)
        last = last->next;
    if (unit->released)
        return WHITTLE_UNNEEDED;
    if (decl->kind == WHITTLE_DECL_OTHER || decl->kind == WHITTLE_DECL_ACCESS ||
        (decl->kind == WHITTLE_DECL_USING && (!decl->namesakes || decl->owner)) ||
        (decl->kind == WHITTLE_DECL_CLASS && !decl->name))
        return WHITTLE_DEFINED;
    if (last->kind == WHITTLE_DECL_VARIABLE)
        return (decl->owner ? !(last->flags & WHITTLE_DECL_STATIC) : has_effects(s->d, unit))
                   ? WHITTLE_DEFINED
                   : WHITTLE_UNNEEDED;
    if (decl->kind != WHITTLE_DECL_FUNCTION)
        return WHITTLE_UNNEEDED;
    bool overrides = s->g->is_virtual[s->d->facts[decl->name].symbol] &&
                     !(decl->flags & WHITTLE_DECL_NAMELESS) && decl->owner &&
                     decl->owner->parts.count;
    if (overrides || (decl->flags & (WHITTLE_DECL_VIRTUAL | WHITTLE_DECL_DESTRUCTOR)) ||
        ((decl->flags & WHITTLE_DECL_DEFAULTED) && (decl->flags & WHITTLE_DECL_NAMELESS)) ||
        whittle_token_is(&s->d->tokens[unit->holder->decl->name], "initializer_list"))
        return WHITTLE_DEFINED;
    if (grants_access(decl) && !decl->namesakes)
        return WHITTLE_DECLARED;
    return decl->flags & WHITTLE_DECL_NAMELESS ? need_of_nameless(s) : WHITTLE_UNNEEDED;
}

static void take_head(search *s, const whittle_cxx_unit *unit)
{
    const whittle_decl *decl = unit->decl;
    if (unit->holder && unit->holder->decl->kind == WHITTLE_DECL_NAMESPACE)
        want(s, unit->holder, WHITTLE_DEFINED);
    if (decl->kind == WHITTLE_DECL_CLASS && decl->name)
        WHITTLE_EACH (client, &s->g->clients[s->d->facts[decl->name].symbol])
            want(s, *client, (*client)->is_guide ? WHITTLE_DECLARED : need_of_nameless(s));
    if (decl->brace || is_definition_elsewhere(decl))
        WHITTLE_EACH (twin, &decl->twins)
            want(s, s->g->unit_of[(*twin)->index], WHITTLE_DECLARED);
}

static void take_body(search *s, const whittle_cxx_unit *unit)
{
    WHITTLE_EACH (twin, &unit->decl->twins)
        if ((*twin)->kind != WHITTLE_DECL_CLASS || is_instantiated(s, *twin))
            want(s, s->g->unit_of[(*twin)->index], WHITTLE_DEFINED);
    if (unit->decl->kind != WHITTLE_DECL_NAMESPACE)
        WHITTLE_EACH (each, &unit->held)
            want(s, *each, WHITTLE_MAX((*each)->wanted, need_within(s, *each)));
}

static bool is_unwrapped(const search *s, const whittle_cxx_unit *unit)
{
    if (unit->decl->kind != WHITTLE_DECL_CLASS || !is_gone(s, unit->decl->node->first))
        return false;
    WHITTLE_EACH (member, &unit->held)
        if (!is_gone(s, (*member)->decl->node->end - 1))
            return is_gone(s, unit->decl->brace);
    return false;
}

static void begin(search *s, const uint8_t *restored)
{
    whittle_cxx_graph *g = s->g;
    g->reached.count = 0;
    memset(g->grips, 0, s->d->snapshot->cxx->lookup_count);
    WHITTLE_EACH (unit, &g->units)
        (*unit)->need = (*unit)->wanted = WHITTLE_UNNEEDED;
    WHITTLE_EACH (each, &g->units) {
        whittle_cxx_unit *unit = *each;
        unit->unwrapped = is_unwrapped(s, unit);
        if ((unit->is_root || unit->unwrapped || (unit->is_stuck && s->sweeping)) &&
            !unit->released)
            want(s, unit, WHITTLE_DEFINED);
        else if (restored)
            want(s, unit, restored[unit->decl->index]);
    }
    WHITTLE_EACH (client, &g->clients[0])
        if (!(*client)->released)
            want(s, *client, need_of_nameless(s));
    WHITTLE_EACH (tie, &g->loose)
        if (!tie->token || !is_gone(s, tie->token))
            follow(s, tie);
}

static void finish(search *s)
{
    for (size_t i = 0; i < s->g->reached.count; i++) {
        reached next = s->g->reached.items[i];
        s->cause = next.body && next.unit->decl->brace ? next.unit->decl->brace
                                                       : next.unit->decl->node->first;
        (next.body ? take_body : take_head)(s, next.unit);
        WHITTLE_EACH (tie, &next.unit->ties[next.body])
            if (!is_gone(s, tie->token))
                follow(s, tie);
    }
}

static void weigh(const whittle_draft *d, float *bulk)
{
    const whittle_cxx_graph *g = d->graph;
    float *below = WHITTLE_ARRAY(d->arena, float, d->snapshot->cxx->decls.count);
    for (size_t i = g->reached.count; i-- > 0;) {
        const reached *each = &g->reached.items[i];
        const whittle_decl *decl = each->unit->decl;
        const whittle_decl *within = d->snapshot->cxx->facts[each->cause].within;
        if (!within || !g->unit_of[within->index] || decl->kind == WHITTLE_DECL_NAMESPACE)
            continue;
        uint32_t middle = whittle_has_body(decl) ? decl->tail : decl->node->end;
        uint32_t size = each->body ? decl->node->end - middle : middle - decl->node->first;
        float weight =
            below[decl->index] + (each->body && decl->kind == WHITTLE_DECL_CLASS ? 0 : (float)size);
        below[decl->index] = 0;
        bulk[each->cause] += weight;
        below[g->unit_of[within->index]->decl->index] += weight;
    }
}

void whittle_reach_begin(whittle_draft *d, float *bulk)
{
    search s = { .d = d, .g = d->graph, .cautious = true };
    begin(&s, NULL);
    finish(&s);
    WHITTLE_EACH (each, &s.g->units) {
        whittle_cxx_unit *unit = *each;
        unit->is_stuck =
            !unit->need && (unit->decl->kind != WHITTLE_DECL_NAMESPACE || !unit->held.count);
        unit->has_stuck_body = unit->need < WHITTLE_DEFINED;
    }
    weigh(d, bulk);
}

void whittle_reach_slice(whittle_draft *d, bool cautious)
{
    search s = { .d = d, .g = d->graph, .cautious = cautious };
    begin(&s, d->situation->restored);
    finish(&s);
}

static void release(const whittle_draft *d, bool released)
{
    WHITTLE_EACH (node, &d->ledger->dropped)
        if (whittle_is_cxx_unit(d, *node))
            d->graph->unit_of[(*node)->decl->index]->released = released;
}

bool whittle_reach_rest(whittle_draft *d)
{
    const whittle_use_ledger *ledger = d->ledger;
    search s = { .d = d, .g = d->graph, .cautious = true, .sweeping = true };
    bool loosens = false;
    WHITTLE_EACH (edit, &ledger->edits)
        loosens |= s.g->ties_before[edit->end] > s.g->ties_before[edit->first];
    WHITTLE_EACH (node, &ledger->dropped)
        loosens |= whittle_is_cxx_unit(d, *node);
    if (!loosens)
        return false;

    release(d, true);
    begin(&s, NULL);
    WHITTLE_EACH (range, &ledger->copied)
        for (uint32_t i = s.g->ties_before[range->first]; i < s.g->ties_before[range->end]; i++)
            follow(&s, &s.g->ties.items[i]);
    WHITTLE_EACH (edit, &ledger->asked)
        for (uint32_t i = s.g->ties_before[edit->first];
             edit->text.size && i < s.g->ties_before[edit->end]; i++)
            if (ledger->pinned[d->facts[s.g->ties.items[i].token].symbol] == ledger->offer)
                follow(&s, &s.g->ties.items[i]);
    if (ledger->kept)
        want(&s, s.g->unit_of[ledger->kept->index], WHITTLE_DEFINED);
    WHITTLE_EACH (symbol, &ledger->written)
        if (d->snapshot->cxx->anywhere[*symbol])
            follow(&s,
                   &(whittle_tie){ 0, WHITTLE_HOLDS_HEADS, d->snapshot->cxx->anywhere[*symbol] });
    finish(&s);
    release(d, false);
    return true;
}

void whittle_reach_trim(whittle_draft *d,
                        void (*edit)(whittle_draft *, uint32_t first, uint32_t end, whittle_text))
{
    const whittle_text nothing = { "", 0 };
    WHITTLE_EACH (each, &d->graph->units) {
        const whittle_cxx_unit *unit = *each;
        const whittle_decl *decl = unit->decl;
        const whittle_node *node = decl->node;
        if (unit->need == WHITTLE_DEFINED || !is_open(unit->holder) ||
            (unit->need && !whittle_has_body(decl)))
            continue;
        if (decl->kind == WHITTLE_DECL_NAMESPACE) {
            /* The directives within it may have their other halves outside. */
            edit(d, node->first, decl->brace + 1, nothing);
            edit(d, node->end - 1, node->end, nothing);
        } else if (!unit->need || is_definition_elsewhere(decl)) {
            edit(d, node->first, node->end, nothing);
        } else if (decl->kind == WHITTLE_DECL_CLASS) {
            edit(d, decl->tail, decl->end, nothing);
        } else {
            edit(d, decl->tail, decl->end, whittle_text_of(";"));
        }
    }
}
