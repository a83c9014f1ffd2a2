/* Deletes runs of directives other than conditionals. A macro that is in use goes only together
 * with its uses. */
#include "passes/idiom.h"

static void draft(whittle_draft *d, const whittle_node *const *directives, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (directives[i]->entity && count > 1)
            whittle_release(d, directives[i]->entity);
        else
            whittle_drop(d, directives[i]);
    }
    whittle_offer(d, 1);
}

static void offer_without_uses(whittle_draft *d, const whittle_entity *macro)
{
    WHITTLE_EACH (use, &macro->uses) {
        const whittle_node *name = d->facts[*use].node;
        bool called = whittle_token_mark(&d->tokens[*use + 1]) == '(';
        if (whittle_node_is(name, WHITTLE_NODE_NAME))
            whittle_erase(d, name);
        else
            whittle_cut(d, *use, called ? whittle_skip(d->snapshot, *use + 1) : *use + 1);
    }
    whittle_offer(d, 0.5);
}

void whittle_pass_directives(whittle_draft *d)
{
    whittle_items directives = { 0 };
    WHITTLE_EACH_NODE (directive, d->snapshot, WHITTLE_NODE_DIRECTIVE) {
        const char *name = whittle_spell(d, directive->op, directive->op + 1);
        if (!whittle_starts_with(name, "if") && !whittle_starts_with(name, "el") &&
            !whittle_starts_with(name, "endif"))
            WHITTLE_PUSH(d->arena, &directives, directive);
    }
    whittle_split(d, &directives, draft);

    WHITTLE_EACH_ENTITY (macro, d, WHITTLE_KIND(MACRO))
        if (macro->outside_uses && whittle_is_worth(d, macro->definition))
            offer_without_uses(d, macro);
}
