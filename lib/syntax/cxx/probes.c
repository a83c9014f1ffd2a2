/* The exact builder for C++. libclang's interface shows little of what templates become, but its
 * warnings arise in every instantiation. So a copy of the program is given probes that warn:
 *
 *     function    an attribute, which warns at each call, implicit ones included
 *     class       an assertion that depends on the class, and so warns once it is instantiated
 *     parameter   an assertion whose warning spells the template's argument
 */
#include "syntax/cxx/grammar.h"
#include "syntax/parser.h"

#include <stdlib.h>
#include <string.h>

/* Above this many tokens, rewrites that need types and arguments are not due yet. */
enum {
    DETAILED_BELOW = 12000
};

static const char prelude[] =
    "template <int, class...> __attribute__((deprecated, host, device)) char __whittle_type();\n"
    "template <int, long long...> __attribute__((deprecated, host, device)) char "
    "__whittle_value();\n";

/* Stands for two answers that differ. */
static const char varies[] = "";

typedef struct prober {
    whittle_arena *arena;
    whittle_snapshot *s;
    bool detailed;
    whittle_edits edits;
    uint32_t *back; /* by token of the copy: the same or the next token of the program */
    bool *is_new;
} prober;

static void insert(prober *p, uint32_t token, const char *text)
{
    WHITTLE_PUSH(p->arena, &p->edits, (whittle_edit){ token, token, whittle_text_of(text) });
}

static void add_assertion(const prober *p, whittle_buffer *out, const whittle_decl *decl,
                          const char *format)
{
    const whittle_token *name = &p->s->tokens[decl->name];
    whittle_buffer_format(out, " _Static_assert(sizeof(::__whittle_%s<%u, ",
                          *format ? "value" : "type", decl->index);
    whittle_buffer_format(out, "%s%.*s%s>()), \"\");", format, (int)name->size, name->at,
                          decl->kind == WHITTLE_DECL_CLASS  ? " *)"
                          : decl->flags & WHITTLE_DECL_PACK ? "..."
                                                            : "");
}

static bool is_integer(const whittle_snapshot *s, const whittle_decl *parameter)
{
    const whittle_lookup *type = s->cxx->facts[parameter->type.end - 1].means;
    bool plain =
        parameter->declarator + !!(parameter->flags & WHITTLE_DECL_PACK) == parameter->name;
    return plain && parameter->type.first && !(parameter->flags & WHITTLE_DECL_DEDUCED) &&
           whittle_mark_at(s, parameter->type.end - 1) != '>' &&
           !(type && type->decls.items[0]->kind == WHITTLE_DECL_CLASS);
}

static void probe_body(prober *p, whittle_decl *decl)
{
    whittle_buffer text = { .arena = p->arena };
    if (decl->kind == WHITTLE_DECL_CLASS) {
        /* Nothing warns of a deprecation within what is deprecated itself. */
        whittle_text head = whittle_program_text(p->s->program, decl->start, decl->brace);
        whittle_text rest = whittle_program_text(p->s->program, decl->end, decl->node->end);
        decl->instantiated = !decl->name || !(decl->flags & WHITTLE_DECL_TEMPLATED) ||
                             whittle_text_contains(head, "deprecated") ||
                             whittle_text_contains(rest, "deprecated");
        if (!decl->instantiated)
            add_assertion(p, &text, decl, "sizeof(");
    }
    WHITTLE_EACH (each, &decl->template_parameters) {
        const whittle_decl *parameter = *each;
        if (!p->detailed || !parameter->name ||
            whittle_token_is(&p->s->tokens[parameter->start], "template"))
            continue;
        if (parameter->flags & WHITTLE_DECL_TAKES_TYPE)
            add_assertion(p, &text, parameter, "");
        else if (is_integer(p->s, parameter))
            add_assertion(p, &text, parameter, "(long long)");
    }
    if (text.size)
        insert(p, decl->brace + 1, whittle_buffer_view(&text).bytes);
}

static const whittle_program *instrument(prober *p, const whittle_units *units)
{
    const whittle_program *program = p->s->program;
    WHITTLE_EACH (unit, units) {
        const whittle_part *part = whittle_program_cxx_part(program, unit->name);
        if (part)
            insert(p, part->border + 1, prelude);
    }
    WHITTLE_EACH (each, &p->s->cxx->decls) {
        whittle_decl *decl = *each;
        if (!whittle_language_is_cxx(whittle_program_language(program, decl->node->first)))
            continue;
        if (decl->kind == WHITTLE_DECL_FUNCTION && decl->first == decl &&
            !(decl->flags & (WHITTLE_DECL_LOCAL | WHITTLE_DECL_INSTANTIATION)) &&
            (decl->brace || !(decl->flags & WHITTLE_DECL_FRIEND)))
            insert(p, decl->start,
                   whittle_format(p->arena,
                                  " __attribute__((diagnose_if(1, \"@%u\", \"warning\"))) ",
                                  decl->index));
        if (decl->brace &&
            (decl->kind == WHITTLE_DECL_FUNCTION || decl->kind == WHITTLE_DECL_CLASS))
            probe_body(p, decl);
    }

    /* Insertions at one token keep their order. No pragma may silence a probe. */
    const char **before = WHITTLE_ARRAY(p->arena, const char *, program->count + 1);
    WHITTLE_EACH (edit, &p->edits)
        before[edit->first] = whittle_format(
            p->arena, "%s%s", before[edit->first] ? before[edit->first] : "", edit->text.bytes);
    p->edits.count = 0;
    for (uint32_t i = 0; i <= program->count; i++)
        if (before[i])
            insert(p, i, before[i]);
        else if (i > 2 && whittle_token_is(&program->tokens[i], "diagnostic") &&
                 whittle_token_is(&program->tokens[i - 2], "pragma"))
            WHITTLE_PUSH(p->arena, &p->edits,
                         (whittle_edit){ i, i + 1, whittle_text_of("ignored") });

    const whittle_program *copy = whittle_program_apply(p->arena, program, &p->edits, false);
    whittle_move move = whittle_program_match(p->arena, program, copy);
    p->back = WHITTLE_ARRAY(p->arena, uint32_t, copy->count + 1);
    p->is_new = WHITTLE_ARRAY(p->arena, bool, copy->count + 1);
    for (uint32_t i = 0, old = 0; i <= copy->count; i++) {
        while (move.to[old] < i)
            old++;
        p->back[i] = old;
        p->is_new[i] = move.to[old] != i;
    }
    return copy;
}

static void agree(const char **known, const char *seen)
{
    if (!seen || strstr(seen, "(lambda") || strstr(seen, "(unnamed") || strstr(seen, "(anonymous"))
        *known = varies;
    else if (*known != varies)
        *known = !*known || strcmp(*known, seen) == 0 ? seen : varies;
}

static whittle_decl *decl_numbered(const prober *p, const char *digits, char **rest)
{
    size_t index = strtoul(digits, rest, 10);
    return index < p->s->cxx->decls.count ? p->s->cxx->decls.items[index] : NULL;
}

/* "'__whittle_type<7, int, char>' is deprecated", in which numbers have a suffix. */
static void take_arguments(const prober *p, const char *message)
{
    char *rest;
    const char *open = strchr(message, '<'), *close = strstr(message, ">' is deprecated");
    whittle_decl *decl = open && close ? decl_numbered(p, open + 1, &rest) : NULL;
    if (!decl || rest > close)
        return;
    decl->instantiated = true;
    if (decl->kind != WHITTLE_DECL_TEMPLATE_PARAMETER)
        return;
    whittle_buffer text = { .arena = p->s->arena };
    for (rest += strspn(rest, ", "); rest < close; rest++)
        if (*rest != 'L' || (decl->flags & WHITTLE_DECL_TAKES_TYPE))
            whittle_buffer_add(&text, rest, 1);
    agree(&decl->resolved, whittle_text_copy(p->s->arena, whittle_buffer_view(&text)).bytes);
}

static void doubt(const prober *p, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        p->s->cxx->facts[i].unsure = true;
}

static void take_diagnostic(const prober *p, const whittle_diagnostic *diagnostic)
{
    whittle_cxx *cxx = p->s->cxx;
    uint32_t token = p->back[diagnostic->token];
    const whittle_decl *within = cxx->facts[token].within;
    char *rest;
    if (diagnostic->is_error) {
        while (within && within->scope && (within->flags & WHITTLE_DECL_LOCAL))
            within = within->scope;
        if (within && !cxx->facts[token].unsure && within->kind != WHITTLE_DECL_CLASS &&
            within->kind != WHITTLE_DECL_NAMESPACE)
            doubt(p, within->node->first, within->node->end);
    } else if (whittle_starts_with(diagnostic->message, "'__whittle_")) {
        take_arguments(p, diagnostic->message);
    } else if (*diagnostic->message == '@') {
        whittle_decl *callee = decl_numbered(p, diagnostic->message + 1, &rest);
        for (size_t i = 0; callee && i < callee->callers.count; i++)
            callee = callee->callers.items[i] == token ? NULL : callee;
        if (callee)
            WHITTLE_PUSH(p->s->arena, &callee->callers, token);
        cxx->facts[token].calls = true;
    }
}

typedef struct agreement {
    whittle_node *node;
    const char *type, *value;
} agreement;

/* A node gets the type and the value on which all of its instantiations agree. */
static void take_cursors(const prober *p, const whittle_parse *parse)
{
    whittle_snapshot *s = p->s;
    uint32_t count = s->program->count;
    whittle_node **starting = whittle_expressions_by_start(p->arena, s);
    whittle_decl **declared = WHITTLE_ARRAY(p->arena, whittle_decl *, count + 1);
    WHITTLE_EACH (each, &s->cxx->decls)
        if ((*each)->kind != WHITTLE_DECL_TEMPLATE_PARAMETER)
            declared[(*each)->name] = *each;

    agreement *seen = WHITTLE_ARRAY(p->arena, agreement, count + 1); /* by `op` */
    WHITTLE_EACH (cursor, &parse->cursors) {
        if (!cursor->type || p->is_new[cursor->name])
            continue;
        whittle_decl *decl = declared[p->back[cursor->name]];
        if (cursor->role <= WHITTLE_ROLE_PARAMETER && decl)
            agree(&decl->resolved, cursor->type->spelling);
        uint32_t first = p->back[cursor->first], end = p->back[cursor->end - 1] + 1;
        whittle_node *node = whittle_node_spanning(starting[first], first, end);
        if (cursor->role != WHITTLE_ROLE_EXPRESSION || !node || !whittle_node_is_expression(node))
            continue;
        seen[node->op].node = node;
        node->type = cursor->type;
        agree(&seen[node->op].type, cursor->type->spelling);
        agree(&seen[node->op].value, cursor->value);
    }
    for (const agreement *each = seen; each < seen + count; each++) {
        if (each->node && each->type == varies)
            each->node->type = NULL;
        if (each->node && each->value != varies)
            each->node->value = each->value;
    }
}

whittle_status whittle_parser_snapshot_cxx(whittle_parser *parser, whittle_arena *arena,
                                           const whittle_program *program,
                                           const whittle_units *units, whittle_snapshot **out,
                                           whittle_error *error)
{
    whittle_snapshot *s = *out = whittle_snapshot_build_cxx(arena, program);
    prober p = { .arena = whittle_arena_new(arena),
                 .s = s,
                 .detailed = program->count < DETAILED_BELOW };
    const whittle_program *copy = instrument(&p, units);
    unsigned wishes = WHITTLE_WISH_PROBES | (whittle_wishes_for(program) & WHITTLE_WISH_HEADERS);
    whittle_parse parse;
    WHITTLE_TRY(whittle_parser_read(parser, p.detailed ? arena : p.arena, copy, units,
                                    wishes | (p.detailed ? WHITTLE_WISH_TREE : 0), &parse, error));
    s->exact = s->cxx->probed = !parse.crashed;
    WHITTLE_EACH (diagnostic, &parse.diagnostics)
        take_diagnostic(&p, diagnostic);
    WHITTLE_EACH (range, &parse.skipped) {
        WHITTLE_PUSH(arena, &s->skipped,
                     (whittle_range){ p.back[range->first], p.back[range->end] });
        doubt(&p, p.back[range->first], p.back[range->end]);
    }
    take_cursors(&p, &parse);
    WHITTLE_EACH (each, &s->cxx->decls)
        (*each)->resolved = (*each)->resolved == varies ? NULL : (*each)->resolved;
    whittle_arena_free(p.arena);
    return WHITTLE_OK;
}
