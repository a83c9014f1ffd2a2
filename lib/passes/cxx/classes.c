/* Does away with a C++ class. One of a single field becomes that field's type; any other gives
 * its members to the scope around it, as if it had one object.
 *
 *     struct s { int m; void f() { m++; } }; void g(s a) { a.f(); }
 *         ->   int m; void f() { m++; } void g(int a) { f(); }
 */
#include "passes/cxx/idiom.h"

static bool is_special(const whittle_decl *member)
{
    return member->kind == WHITTLE_DECL_ACCESS || (member->flags & WHITTLE_DECL_NAMELESS);
}

static void free_member(whittle_draft *d, const whittle_decl *member)
{
    whittle_decls all = whittle_with_twins(d, member);
    WHITTLE_EACH (each, &all) {
        const whittle_decl *decl = *each;
        uint32_t close = decl->open ? whittle_skip(d->snapshot, decl->open) : 0;
        if (close && whittle_is_word(d, close, "const"))
            whittle_cut(d, close, close + 1);
        if (whittle_is_word(d, decl->start, "static virtual friend mutable"))
            whittle_cut(d, decl->start, decl->start + 1);
        if (decl->flags & WHITTLE_DECL_OUT_OF_LINE)
            whittle_cut(d, decl->qualified, decl->name);
    }
    for (const whittle_decl *decl = member; decl; decl = decl->next) {
        whittle_indices uses = whittle_uses_of(d, decl);
        WHITTLE_EACH (use, &uses)
            if (whittle_node_is(d->facts[*use].node, WHITTLE_NODE_MEMBER))
                whittle_cut(d, d->facts[*use].node->first, *use);
    }
}

static void offer_dissolved(whittle_draft *d, const whittle_decl *type)
{
    WHITTLE_EACH (other, &type->namesakes->decls)
        if (*other != type)
            whittle_cut_decl(d, *other);
    whittle_cut(d, type->node->first, type->brace + 1);
    whittle_cut(d, type->end - 1, type->node->end);
    WHITTLE_EACH (member, &type->members) {
        if (is_special(*member))
            whittle_cut_decl(d, *member);
        else
            free_member(d, *member);
    }
    WHITTLE_EACH (use, &type->namesakes->uses) {
        whittle_range phrase = whittle_phrase_of(d, *use);
        if (whittle_is_word(d, phrase.end, "::"))
            whittle_cut(d, phrase.first,
                        phrase.end + 1 + whittle_is_word(d, phrase.end + 1, "template"));
        else if (whittle_is_word(d, phrase.first - 1, ":") && whittle_is_word(d, phrase.end, "{"))
            whittle_cut(d, phrase.first - 1, phrase.end);
        else
            whittle_put(d, phrase.first, phrase.end, "int");
    }
    whittle_offer(d, 1);
}

static void offer_unwrapped(whittle_draft *d, const whittle_decl *type, const whittle_decl *field)
{
    uint32_t end = field->tail ? field->tail : field->end;
    whittle_put(d, type->start, type->name, "using");
    whittle_put(d, type->tail, field->type.first, "=");
    whittle_cut(d, field->name, field->name + 1);
    whittle_cut(d, end, type->end);
    whittle_indices uses = whittle_uses_of(d, field);
    WHITTLE_EACH (use, &uses) {
        const whittle_node *access = d->facts[*use].node;
        if (whittle_node_is(access, WHITTLE_NODE_MEMBER))
            whittle_put(d, access->child->end, access->end, "%s",
                        whittle_is_word(d, access->child->end, "->") ? "[0]" : "");
    }
    whittle_offer(d, 1.2);
}

void whittle_pass_classes(whittle_draft *d)
{
    WHITTLE_EACH_DECL (type, d->snapshot) {
        if (type->kind != WHITTLE_DECL_CLASS || !whittle_has_body(type) || !type->namesakes ||
            !type->members.count || type->parts.count || !whittle_is_worth(d, type->node))
            continue;
        const whittle_decl *field = type->members.items[0];
        if (type->members.count == 1 && field->kind == WHITTLE_DECL_VARIABLE && field->name &&
            whittle_decl_is_alone(field) && field->type.first && !type->arguments &&
            !(field->flags & WHITTLE_DECL_STATIC))
            offer_unwrapped(d, type, field);
        offer_dissolved(d, type);
    }
}
