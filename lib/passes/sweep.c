/* Works out the consequences of a draft.
 *
 *     int g; static int h(void) { return g; } void f(void) { h(); }   ->   void f(void) { }
 *
 * Each token that goes lets go of what it names, and an entity that nothing holds any more is
 * dropped in its turn. The work grows with what goes, not with the program. */
#include "passes/cxx/reach.h"
#include "passes/idiom.h"
#include "passes/ledger.h"

#include <stdlib.h>
#include <string.h>

static void drop(whittle_draft *d, const whittle_node *node);

static bool is_gone(const whittle_draft *d, uint32_t token)
{
    return d->ledger->gone[token] == d->ledger->attempt;
}

static whittle_entity_marks *marks_of(const whittle_draft *d, const whittle_entity *entity)
{
    whittle_entity_marks *marks = &d->ledger->marks[entity->index];
    if (marks->counted != d->ledger->attempt) {
        marks->counted = d->ledger->attempt;
        marks->uses_left = entity->outside_uses;
    }
    return marks;
}

static bool is_held(const whittle_draft *d, const whittle_entity *entity)
{
    return entity && (marks_of(d, entity)->uses_left ||
                      d->ledger->pinned[entity->symbol] == d->ledger->offer);
}

static void apply(whittle_draft *d, whittle_edit edit)
{
    whittle_use_ledger *ledger = d->ledger;
    WHITTLE_PUSH(d->arena, &ledger->edits, edit);
    for (uint32_t k = ledger->holders_before[edit.first]; k < ledger->holders_before[edit.end];
         k++) {
        const whittle_entity *entity = d->facts[ledger->holders[k]].entity;
        if (!is_gone(d, ledger->holders[k]) && --marks_of(d, entity)->uses_left == 0)
            WHITTLE_PUSH(d->arena, &ledger->queue, entity);
        if (entity->kind == WHITTLE_ENTITY_VARIABLE && entity->function && edit.text.size <= 1 &&
            ledger->holders[k] == entity->uses.items[0] && !is_gone(d, ledger->holders[k]))
            WHITTLE_PUSH(d->arena, &ledger->unset, entity);
    }
    uint32_t *gone = ledger->gone, attempt = ledger->attempt;
    for (uint32_t i = edit.first; i < edit.end; i++)
        gone[i] = attempt;
}

static void cut(whittle_draft *d, uint32_t first, uint32_t end)
{
    if (first < end)
        apply(d, (whittle_edit){ .first = first, .end = end, .text = { "", 0 } });
}

/* Asked once for each enumerator that goes, so the last reason is tried first. */
static bool defines_held_type(whittle_draft *d, const whittle_node *specifiers)
{
    const whittle_node *last = d->ledger->held_part;
    if (last && whittle_node_holds(specifiers, last->first) && is_held(d, last->entity))
        return true;
    WHITTLE_EACH_INSIDE (node, specifiers) {
        if ((node->has_body || node->kind == WHITTLE_NODE_ENUMERATOR) && is_held(d, node->entity)) {
            d->ledger->held_part = node;
            return true;
        }
    }
    return false;
}

/* Once a declaration has no declarator left, only a type that it defines can keep it. */
static void settle(whittle_draft *d, const whittle_node *declaration)
{
    const whittle_node *specifiers = declaration->child;
    if (declaration->kind != WHITTLE_NODE_DECLARATION || is_gone(d, declaration->end - 1))
        return;
    for (const whittle_node *each = specifiers->next; each; each = each->next)
        if (each->first == each->end || !is_gone(d, each->op ? each->op : each->first) ||
            !is_gone(d, each->end - 1))
            return;

    if (defines_held_type(d, specifiers))
        cut(d, specifiers->first, specifiers->child->first);
    else
        drop(d, declaration);
}

static void drop_item(whittle_draft *d, const whittle_node *node)
{
    const whittle_node *parent = node->parent;
    if (parent->kind == WHITTLE_NODE_BLOCK)
        WHITTLE_PUSH(d->arena, &d->ledger->statements, node);
    if (parent->kind == WHITTLE_NODE_IF && node == whittle_node_child(parent, 2))
        cut(d, parent->child->next->end, node->end);
    else if (parent->kind <= WHITTLE_NODE_BLOCK && parent->kind != WHITTLE_NODE_OPAQUE)
        cut(d, node->first, node->end);
    else if (node->kind != WHITTLE_NODE_EMPTY)
        apply(d, (whittle_edit){ .first = node->first, .end = node->end, .text = { ";", 1 } });
}

static void drop(whittle_draft *d, const whittle_node *node)
{
    const whittle_node *parent = node->parent;
    if (node->first == node->end || whittle_is_locked(d, node->first, node->end))
        return;

    if (node->kind == WHITTLE_NODE_DIRECTIVE) {
        cut(d, node->first, node->end);
    } else if (node->kind == WHITTLE_NODE_LABEL) {
        cut(d, node->first, node->child ? node->child->first : node->end);
    } else if (node->kind == WHITTLE_NODE_RECORD || node->kind == WHITTLE_NODE_ENUM) {
        settle(d, parent->parent);
    } else if (whittle_node_is_item(node) && parent->kind != WHITTLE_NODE_PARAMETERS) {
        drop_item(d, node);
    } else if (parent->kind == WHITTLE_NODE_FUNCTION ||
               (node->kind == WHITTLE_NODE_DECLARATOR &&
                parent->parent->kind == WHITTLE_NODE_PARAMETERS)) {
        drop(d, parent);
    } else {
        cut(d, node->first, node->end);
        WHITTLE_PUSH(d->arena, &d->ledger->list_items, node);
        if (node->kind == WHITTLE_NODE_DECLARATOR && (!node->next || is_gone(d, node->next->first)))
            settle(d, parent);
    }
}

/* A compiler emits no code for a static function that nothing calls. */
static void keep_emitted(whittle_draft *d, const whittle_entity *function)
{
    WHITTLE_EACH (declaration, &function->declarations) {
        const whittle_node *specifiers = (*declaration)->parent->child;
        for (uint32_t i = specifiers->first; i < specifiers->end; i++)
            if (whittle_limits_linkage(&d->tokens[i]) && !whittle_is_locked(d, i, i + 1))
                cut(d, i, i + 1);
    }
}

/* Is it spared at the present reach? Notes what a shorter reach would spare. */
static bool is_spared(whittle_draft *d, const whittle_entity *entity)
{
    whittle_use_ledger *ledger = d->ledger;
    const whittle_node *extent = whittle_node_extent(entity->definition);
    if (is_gone(d, extent->end - 1))
        return false;
    bool function = extent->kind == WHITTLE_NODE_FUNCTION;
    if (function || (entity->function && whittle_has_effects(d, extent))) {
        ledger->swept_code = true;
        if (ledger->reach != WHITTLE_SWEEP_ALL && function && !entity->function &&
            !d->situation->runs)
            keep_emitted(d, entity);
        return ledger->reach != WHITTLE_SWEEP_ALL;
    }
    bool plain =
        extent->kind == WHITTLE_NODE_DECLARATOR && (!extent->child || extent->derived == '(');
    ledger->swept_substance |= !plain;
    return !plain && ledger->reach == WHITTLE_SWEEP_NOTHING;
}

static void sweep_entity(whittle_draft *d, const whittle_entity *entity)
{
    whittle_entity_marks *marks = marks_of(d, entity);
    uint32_t attempt = d->ledger->attempt;
    if (marks->swept == attempt || is_held(d, entity) || !entity->definition ||
        entity->kind == WHITTLE_ENTITY_PARAMETER || entity->kind == WHITTLE_ENTITY_FIELD ||
        (d->situation->runs && whittle_is_entry(d, entity)))
        return;
    marks->swept = attempt;
    if (marks->released != attempt && is_spared(d, entity))
        return;
    WHITTLE_EACH (each, &entity->declarations) {
        const whittle_node *node = *each;
        if (!is_gone(d, node->op))
            drop(d, node->kind == WHITTLE_NODE_ENUMERATOR ? node->parent : node);
    }
}

static void trim(whittle_draft *d, uint32_t first, uint32_t end, whittle_text text)
{
    if (is_gone(d, first) && is_gone(d, end - 1))
        return;
    d->ledger->swept_substance = true;
    apply(d, (whittle_edit){ .first = first, .end = end, .text = text });
}

static void repair_commas(whittle_draft *d, const whittle_node *item)
{
    uint32_t comma = item->end;
    if (whittle_token_mark(&d->tokens[comma]) != ',') {
        for (comma = item->first - 1; comma > item->parent->first && is_gone(d, comma);)
            comma--;
    }
    if (whittle_token_mark(&d->tokens[comma]) == ',')
        cut(d, comma, comma + 1);
}

/* Before C23 a label needs a statement after it. */
static void repair_label(whittle_draft *d, const whittle_node *statement)
{
    if (statement->next)
        return;
    uint32_t before = statement->first - 1;
    while (before > statement->parent->first && is_gone(d, before))
        before--;
    if (whittle_token_mark(&d->tokens[before]) == ':' && !is_gone(d, statement->parent->end - 1))
        apply(d,
              (whittle_edit){ .first = statement->end, .end = statement->end, .text = { ";", 1 } });
}

static bool is_stored_in(const whittle_draft *d, const whittle_node *node)
{
    while (node->parent->child == node &&
           (node->parent->kind == WHITTLE_NODE_INDEX || node->parent->kind == WHITTLE_NODE_MEMBER))
        node = node->parent;
    return whittle_is_operator(d, node->parent, WHITTLE_NODE_ASSIGN, "=") && node->next;
}

/* A local that has lost the store which gave it its first value starts at zero instead. */
static void repair_start(whittle_draft *d, const whittle_entity *local)
{
    const whittle_node *declarator = local->definition, *first = NULL;
    if (is_gone(d, declarator->op) || !declarator->type || whittle_initial_value(declarator) ||
        declarator->type->kind == WHITTLE_TYPE_POINTER ||
        d->ledger->pinned[local->symbol] == d->ledger->offer ||
        whittle_node_word(d->snapshot, whittle_specifiers(declarator), "static"))
        return;
    WHITTLE_EACH (use, &local->uses)
        if (!first && !is_gone(d, *use))
            first = d->facts[*use].node;
    if (!first || is_stored_in(d, first))
        return;
    bool scalar = whittle_is_scalar(declarator->type);
    d->ledger->zeroed_aggregate |= !scalar;
    apply(d, (whittle_edit){ .first = declarator->end,
                             .end = declarator->end,
                             .text = whittle_text_of(scalar ? "= 0" : "= {0}") });
}

static bool has_lost_main(const whittle_draft *d)
{
    const whittle_entity *entry = d->ledger->main;
    if (!entry || d->ledger->pinned[entry->symbol] == d->ledger->offer)
        return false;
    WHITTLE_EACH (declaration, &entry->declarations)
        if (!is_gone(d, (*declaration)->op))
            return false;
    return true;
}

/* By position, insertions first and then the longest. Of two equal ranges a deletion wins, and
 * two insertions go in the order of their texts, so that the result never depends on qsort. */
static int compare_edits(const void *a, const void *b)
{
    const whittle_edit *left = a, *right = b;
    if (left->first != right->first)
        return left->first < right->first ? -1 : 1;
    if (left->end != right->end)
        return left->end == left->first || (right->end != right->first && left->end > right->end)
                   ? -1
                   : 1;
    size_t shared = WHITTLE_MIN(left->text.size, right->text.size);
    int order = memcmp(left->text.bytes, right->text.bytes, shared);
    return order ? order : (left->text.size > shared) - (right->text.size > shared);
}

static bool normalise(whittle_draft *d)
{
    whittle_edits *edits = &d->ledger->edits;
    if (!edits->count)
        return false;
    qsort(edits->items, edits->count, sizeof *edits->items, compare_edits);

    size_t kept = 0;
    WHITTLE_EACH (edit, edits) {
        whittle_edit *last = kept ? &edits->items[kept - 1] : NULL;
        if (whittle_is_locked(d, edit->first, edit->end))
            return false;
        if (last && edit->first < last->end && edit->end <= last->end)
            continue;
        if (last && edit->first <= last->end && !edit->text.size && !last->text.size &&
            d->tokens[edit->first].kind != WHITTLE_TOKEN_BORDER)
            last->end = edit->end;
        else if (last && edit->first < last->end)
            return false;
        else
            edits->items[kept++] = *edit;
    }
    edits->count = kept;
    return true;
}

bool whittle_sweep(whittle_draft *d, whittle_reach reach)
{
    whittle_use_ledger *ledger = d->ledger;
    ledger->attempt++;
    ledger->reach = reach;
    ledger->swept_code = ledger->swept_substance = ledger->zeroed_aggregate = false;
    ledger->edits.count = ledger->queue.count = ledger->unset.count = 0;
    ledger->list_items.count = ledger->statements.count = 0;

    WHITTLE_EACH (edit, &ledger->asked)
        apply(d, *edit);
    bool follows_ties = d->graph && reach == WHITTLE_SWEEP_ALL;
    WHITTLE_EACH (node, &ledger->dropped)
        if (!follows_ties || !whittle_is_cxx_unit(d, *node))
            drop(d, *node);
    if (follows_ties && whittle_reach_rest(d))
        whittle_reach_trim(d, trim);
    WHITTLE_EACH (entity, &ledger->released) {
        marks_of(d, *entity)->released = ledger->attempt;
        WHITTLE_PUSH(d->arena, &ledger->queue, *entity);
    }
    for (size_t i = 0; i < ledger->queue.count; i++)
        sweep_entity(d, ledger->queue.items[i]);

    WHITTLE_EACH (item, &ledger->list_items)
        repair_commas(d, *item);
    WHITTLE_EACH (statement, &ledger->statements)
        repair_label(d, *statement);
    WHITTLE_EACH (local, &ledger->unset)
        if (d->situation->runs && reach == WHITTLE_SWEEP_ALL)
            repair_start(d, *local);
    return !has_lost_main(d) && normalise(d);
}
