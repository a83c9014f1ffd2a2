/* C leaves open in which order it evaluates arguments and operands, and runs constructors. These
 * rewrites decide:   f(g(), h())  ->  ({ a = g(); b = h(); f(a, b); }) */
#include "modes/release/rewrites/rewrites.h"

#include "syntax/cxx.h"
#include "syntax/definitions.h"

#include <stdlib.h>

/* An expression whose operands are not sequenced. */
typedef struct group {
    whittle_range whole;
    whittle_ranges operands;
    bool assigns; /* to the first operand */
} group;

typedef struct ordering {
    whittle_sites *sites;
    WHITTLE_LIST(group) groups; /* outer ones before those inside */
    bool backwards;
    whittle_buffer text;
} ordering;

static bool is_call(const whittle_sites *sites, uint32_t open)
{
    return whittle_mark_at(sites->snapshot, open) == '(' && sites->snapshot->facts[open].partner &&
           sites->snapshot->tokens[open - 1].kind == WHITTLE_TOKEN_NAME;
}

static bool has_effect(const whittle_sites *sites, whittle_range range)
{
    for (uint32_t at = range.first; at < range.end; at++)
        if (is_call(sites, at) || whittle_one_of_at(sites, at, "++ --") ||
            whittle_operator_binding(&sites->snapshot->tokens[at]) == WHITTLE_BINDS_ASSIGN)
            return true;
    return false;
}

static bool is_variable(const whittle_sites *sites, whittle_range range)
{
    for (uint32_t at = range.first; at < range.end; at++)
        if (sites->snapshot->tokens[at].kind == WHITTLE_TOKEN_NAME &&
            !whittle_one_of_at(sites, at, "NULL nullptr"))
            return true;
    return false;
}

static void add_operand(ordering *self, group *to, uint32_t first, uint32_t end)
{
    whittle_range range = { .first = first, .end = end };
    if (is_variable(self->sites, range))
        WHITTLE_PUSH(self->sites->arena, &to->operands, range);
}

static void add_group(ordering *self, const group *next)
{
    bool matters = false;

    for (uint32_t at = next->whole.first; at < next->whole.end; at++)
        if (self->sites->snapshot->tokens[at].flags & WHITTLE_IN_DIRECTIVE)
            return;
    WHITTLE_EACH (operand, &next->operands)
        matters |= has_effect(self->sites, *operand);
    if (matters && next->operands.count > 1)
        WHITTLE_PUSH(self->sites->arena, &self->groups, *next);
}

/* By tokens, since C++ has no tree here. */
static void add_call(ordering *self, uint32_t open)
{
    const whittle_sites *sites = self->sites;
    const whittle_snapshot *snapshot = sites->snapshot;
    const whittle_entity *callee = snapshot->facts[open - 1].entity;
    uint32_t close = snapshot->facts[open].partner, first = open - 1;

    while (whittle_one_of_at(sites, first - 1, ":: . ->")) {
        if (snapshot->tokens[first - 2].kind != WHITTLE_TOKEN_NAME)
            return;
        first -= 2;
    }
    const whittle_token *before = &snapshot->tokens[first - 1];
    if ((callee && callee->kind == WHITTLE_ENTITY_MACRO) || before->kind == WHITTLE_TOKEN_NAME ||
        before->keyword == WHITTLE_KEYWORD_TYPE)
        return;

    group call = { .whole = { .first = first, .end = close + 1 } };
    whittle_ranges arguments = whittle_list_pieces(sites->arena, snapshot, open);
    WHITTLE_EACH (argument, &arguments)
        add_operand(self, &call, argument->first, argument->end);
    add_group(self, &call);
}

static void add_operator(ordering *self, const whittle_node *node)
{
    const whittle_sites *sites = self->sites;
    bool assigns = node->kind == WHITTLE_NODE_ASSIGN;
    bool shifts = whittle_one_of_at(sites, node->op, "<< >>");
    group both = { .whole = { .first = node->first, .end = node->end }, .assigns = assigns };

    if (whittle_one_of_at(sites, node->op, "&& || ,") ||
        !whittle_node_above(node, WHITTLE_NODE_FUNCTION) ||
        ((assigns || shifts) && whittle_is_in_cxx(sites, node->op)) ||
        (assigns && node->child->kind != WHITTLE_NODE_INDEX &&
         node->child->kind != WHITTLE_NODE_PREFIX))
        return;
    WHITTLE_EACH_CHILD (operand, node)
        add_operand(self, &both, operand->first, operand->end);
    add_group(self, &both);
}

static int outer_first(const void *left, const void *right)
{
    const whittle_range *a = &((const group *)left)->whole, *b = &((const group *)right)->whole;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->end < b->end) - (a->end > b->end);
}

static void write_tokens(ordering *self, uint32_t first, uint32_t end)
{
    if (first < end)
        whittle_buffer_format(
            &self->text, " %.*s ",
            WHITTLE_SHOW(whittle_program_text(self->sites->snapshot->program, first, end)));
}

static void write_group(ordering *self, const group *outer);

static void write_operand(ordering *self, const group *outer, whittle_range range)
{
    const group *end = self->groups.items + self->groups.count;

    for (const group *inner = outer + 1; inner < end && inner->whole.first < range.end; inner++)
        if (inner->whole.first >= range.first && inner->whole.end <= range.end) {
            write_tokens(self, range.first, inner->whole.first);
            write_group(self, inner);
            range.first = inner->whole.end;
        }
    write_tokens(self, range.first, range.end);
}

static void write_group(ordering *self, const group *outer)
{
    bool cxx = whittle_is_in_cxx(self->sites, outer->whole.first);
    size_t count = outer->operands.count, number = (size_t)(outer - self->groups.items);
    uint32_t at = outer->whole.first;

    whittle_buffer_string(&self->text, "({ ");
    for (size_t step = 0; step < count; step++) {
        size_t i = self->backwards ? count - 1 - step : step;
        whittle_buffer_format(&self->text, "%s operand_%zu_%zu = %s",
                              cxx ? "auto &&" : "__auto_type", number, i,
                              cxx                        ? "("
                              : outer->assigns && i == 0 ? "&("
                                                         : "((void)0,");
        write_operand(self, outer, outer->operands.items[i]);
        whittle_buffer_string(&self->text, "); ");
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = whittle_format(self->sites->arena, "operand_%zu_%zu", number, i);
        write_tokens(self, at, outer->operands.items[i].first);
        if (cxx)
            whittle_buffer_format(&self->text, "static_cast<decltype(%s)>(%s)", name, name);
        else
            whittle_buffer_format(&self->text, "%s%s", outer->assigns && i == 0 ? "*" : "", name);
        at = outer->operands.items[i].end;
    }
    write_tokens(self, at, outer->whole.end);
    whittle_buffer_string(&self->text, "; })");
}

static whittle_edit ordered(ordering *self, const group *outer, bool backwards)
{
    self->backwards = backwards;
    self->text = (whittle_buffer){ .arena = self->sites->arena };
    write_group(self, outer);
    return (whittle_edit){ .first = outer->whole.first,
                           .end = outer->whole.end,
                           .text = whittle_buffer_view(&self->text) };
}

static void add_orders(whittle_sites *sites, bool backwards)
{
    whittle_definitions functions = whittle_definitions_of(sites->arena, sites->snapshot);
    ordering self = { .sites = sites };
    uint32_t done = 0;

    WHITTLE_EACH (function, &functions)
        for (uint32_t at = function->body.first; at < function->body.end; at++)
            if (is_call(sites, at))
                add_call(&self, at);
    WHITTLE_EACH_NODE (node, sites->snapshot, WHITTLE_NODE_BINARY)
        add_operator(&self, node);
    WHITTLE_EACH_NODE (node, sites->snapshot, WHITTLE_NODE_ASSIGN)
        add_operator(&self, node);
    if (self.groups.count > 1)
        qsort(self.groups.items, self.groups.count, sizeof *self.groups.items, outer_first);

    WHITTLE_EACH (outer, &self.groups) {
        if (outer->whole.first < done)
            continue;
        whittle_site *site = whittle_sites_add(sites, outer->whole.first);
        WHITTLE_PUSH(sites->arena, &site->edits, ordered(&self, outer, backwards));
        WHITTLE_PUSH(sites->arena, &site->control, ordered(&self, outer, !backwards));
        site->meaning = whittle_format(
            sites->arena,
            "The result depends on the order in which the parts of `%.120s` are evaluated, and "
            "each compiler may choose that. Evaluate them in statements of their own, from %s.",
            whittle_spelling(sites, outer->whole.first, outer->whole.end),
            backwards ? "left to right" : "right to left");
        done = outer->whole.end;
    }
}

void whittle_rewrite_left_first(whittle_sites *sites)
{
    add_orders(sites, false);
}

void whittle_rewrite_right_first(whittle_sites *sites)
{
    add_orders(sites, true);
}

/* constructor  ->  constructor(PRIORITY) */
static void add_priorities(whittle_sites *sites, int step)
{
    enum {
        MIDDLE = 30000
    };

    WHITTLE_EACH_SOURCE_TOKEN (at, sites) {
        if (!whittle_one_of_at(sites, at, "constructor __constructor__") ||
            whittle_mark_at(sites->snapshot, at + 1) != ')')
            continue;
        whittle_site *site = whittle_sites_add(sites, at);
        int offset = step * (int)sites->list.count;
        whittle_site_insert(sites, at + 1, whittle_format(sites->arena, "(%d)", MIDDLE - offset));
        site->control = site->edits;
        site->edits = (whittle_edits){ 0 };
        whittle_site_insert(sites, at + 1, whittle_format(sites->arena, "(%d)", MIDDLE + offset));
        site->meaning = "The result depends on the order in which constructor functions run, which "
                        "the linker may choose. Give them priorities.";
    }
}

void whittle_rewrite_constructors_forward(whittle_sites *sites)
{
    add_priorities(sites, 1);
}

void whittle_rewrite_constructors_backward(whittle_sites *sites)
{
    add_priorities(sites, -1);
}
