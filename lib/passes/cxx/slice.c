/* Keeps of a C++ program what is really used, member by member and through instantiations.
 *
 *     template <class T> struct v { void a() {} void b() {} }; void f() { v<int>().a(); }
 *         ->   template <class T> struct v { void a() {} }; void f() { v<int>().a(); }
 */
#include "passes/cxx/slice.h"

#include "passes/cxx/reach.h"
#include "passes/ledger.h"

#include <string.h>

static void offer(whittle_draft *d, whittle_slicing slicing)
{
    whittle_reach_slice(d, slicing == WHITTLE_SLICE_CAUTIOUSLY);
    whittle_reach_trim(d, whittle_put_text);
    whittle_offer_as_it_is(d, 1);
}

void whittle_pass_slice(whittle_draft *d)
{
    for (whittle_slicing each = d->situation->slicing; each < WHITTLE_SLICE_NOT; each++)
        offer(d, each);
}

whittle_draft *whittle_slice_begin(whittle_arena *arena, const whittle_snapshot *snapshot,
                                   const whittle_situation *situation)
{
    return whittle_draft_new(arena, snapshot, situation, arena,
                             WHITTLE_NEW(arena, whittle_proposals));
}

const whittle_edits *whittle_slice_try(whittle_draft *d)
{
    d->ledger->out->count = 0;
    offer(d, d->situation->slicing);
    return d->ledger->out->count ? &d->ledger->out->items[0].edits : NULL;
}

typedef struct repair {
    whittle_draft *d;
    uint8_t *restored;
    bool *named; /* by symbol: anywhere in the errors */
    bool changed;
} repair;

static void restore(repair *r, const whittle_cxx_unit *unit, whittle_need need)
{
    uint8_t *level = &r->restored[unit->decl->index];
    const whittle_cxx_unit *holder = unit->holder;
    if (unit->need >= need || *level >= need ||
        (holder && holder->need < WHITTLE_DEFINED && holder->decl->kind != WHITTLE_DECL_NAMESPACE))
        return;
    *level = need;
    r->changed = true;
}

static void restore_named(repair *r, uint32_t symbol, bool needs_body)
{
    const whittle_lookup *lookup = r->d->snapshot->cxx->anywhere[symbol];
    for (size_t i = 0; lookup && i < lookup->decls.count; i++) {
        const whittle_decl *decl = lookup->decls.items[i];
        bool is_class = decl->kind == WHITTLE_DECL_CLASS;
        if (needs_body || (is_class && decl->instantiated))
            restore(r, r->d->graph->unit_of[decl->index], WHITTLE_DEFINED);
        else if (!is_class || !decl->arguments)
            restore(r, r->d->graph->unit_of[decl->index], WHITTLE_DECLARED);
    }
}

/* The subject of a line is the last name, arguments aside, in its first quotes. */
static uint32_t read_line(repair *r, whittle_text line)
{
    uint32_t subject = 0, quotes = 0, depth = 0;
    for (const char *at = line.bytes, *end = at + line.size; at < end;) {
        size_t size = strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        quotes += *at == '\'';
        depth += (*at == '<' || *at == '(') - ((*at == '>' || *at == ')') && depth);
        whittle_tokens lexed = { 0 };
        if (size && quotes % 2)
            whittle_lex(r->d->arena, (whittle_text){ at, size }, WHITTLE_LANGUAGE_C, &lexed);
        if (lexed.count && lexed.items->kind == WHITTLE_TOKEN_NAME) {
            uint32_t symbol = whittle_snapshot_symbol(r->d->snapshot, lexed.items);
            r->named[symbol] = true;
            subject = quotes == 1 && !depth ? symbol : subject;
        }
        at += WHITTLE_MAX(size, 1);
    }
    return subject;
}

static void restore_operator(repair *r, const whittle_token *word)
{
    WHITTLE_EACH (unit, &r->d->graph->units) {
        const whittle_token *name = &r->d->tokens[(*unit)->decl->name];
        if (whittle_token_is(name, "operator") && name[1].code == word[1].code)
            restore(r, *unit, WHITTLE_DECLARED);
    }
}

static void read_error(repair *r, const whittle_complaint *error)
{
    if (whittle_token_is(error->at, "operator"))
        restore_operator(r, error->at);
    else if (error->at->kind == WHITTLE_TOKEN_NAME)
        restore_named(r, whittle_snapshot_symbol(r->d->snapshot, error->at), false);
    for (whittle_text rest = whittle_text_of(error->message), line;
         whittle_text_next_line(&rest, &line);) {
        bool needs_body =
            whittle_text_contains(line, "undefined") || whittle_text_contains(line, "incomplete") ||
            whittle_text_contains(line, " defined") || whittle_text_contains(line, " before ");
        uint32_t subject = read_line(r, line);
        if (needs_body || line.bytes == error->message)
            restore_named(r, subject, needs_body);
    }
}

bool whittle_slice_repair(whittle_draft *d, const whittle_complaints *errors, uint8_t *restored)
{
    repair r = { d, restored, WHITTLE_ARRAY(d->arena, bool, d->snapshot->symbol_count) };
    WHITTLE_EACH (error, errors)
        read_error(&r, error);
    if (r.changed)
        return true;

    /* A missing constructor, operator or friend shows far away, in an error that only mentions its
     * class. The last resort is all that the errors mention, whole. */
    for (int whole = 0; whole <= 1 && !r.changed; whole++) {
        WHITTLE_EACH (each, &d->graph->units) {
            const whittle_cxx_unit *unit = *each;
            const whittle_decl *scope = unit->decl->scope;
            bool is_inside = whittle_decl_is(scope, WHITTLE_DECL_CLASS) && scope->name &&
                             r.named[d->facts[scope->name].symbol];
            if ((unit->patron && r.named[unit->patron]) ||
                (is_inside && (whole || (unit->decl->flags & WHITTLE_DECL_FRIEND))))
                restore(&r, unit, WHITTLE_DECLARED);
        }
        for (uint32_t symbol = 1; symbol < d->snapshot->symbol_count; symbol++)
            if (r.named[symbol])
                restore_named(&r, symbol, whole);
    }
    return r.changed;
}
