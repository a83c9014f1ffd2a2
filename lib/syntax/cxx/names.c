/* Reads the names of C++, and the types and constraints that are made of them.
 *
 * Whether `a <` opens template arguments depends on what `a` is. Each spelling is remembered as a
 * template, a value or both, whatever its scope, and the tokens that follow settle the doubts. */
#include "base/wordlist.h"
#include "syntax/cxx/grammar.h"

static const char specifiers[] =
    "friend explicit virtual mutable consteval constinit typename __global__ __device__ __host__ "
    "__shared__ __constant__ __managed__ __forceinline__ __noinline__";
static const char built_in[] = "bool wchar_t char8_t char16_t char32_t";
static const char reserved[] =
    "class namespace template using operator public private protected new delete throw try catch "
    "this true false nullptr noexcept decltype __decltype static_assert _Static_assert concept "
    "requires co_await co_yield co_return typeid static_cast const_cast dynamic_cast "
    "reinterpret_cast export not and or";

void whittle_cxx_begin(whittle_grammar *g, whittle_arena *scratch)
{
    whittle_snapshot *s = g->snapshot;
    s->cxx = WHITTLE_NEW(s->arena, whittle_cxx);
    s->cxx->words = WHITTLE_ARRAY(s->arena, uint8_t, s->symbol_count);
    g->no_angles = WHITTLE_ARRAY(scratch, bool, s->program->count + 1);
    for (uint32_t i = 0, seen = 0; i < s->program->count; i++) {
        if (s->facts[i].symbol <= seen)
            continue;
        whittle_text word = whittle_token_text(&s->tokens[i]);
        unsigned flags = whittle_wordlist_has(specifiers, word) ? WHITTLE_WORD_SPECIFIER
                         : whittle_wordlist_has(built_in, word) ? WHITTLE_WORD_BUILT_IN
                                                                : 0;
        seen = s->facts[i].symbol;
        if (flags || whittle_wordlist_has(reserved, word))
            s->cxx->words[seen] = flags | WHITTLE_WORD_RESERVED;
    }
}

unsigned whittle_cxx_word(const whittle_grammar *g, uint32_t token)
{
    return token < g->limit ? g->snapshot->cxx->words[g->snapshot->facts[token].symbol] : 0;
}

bool whittle_cxx_is_name(const whittle_grammar *g, uint32_t token)
{
    return whittle_grammar_token(g, token)->kind == WHITTLE_TOKEN_NAME &&
           !(whittle_cxx_word(g, token) & WHITTLE_WORD_RESERVED);
}

bool whittle_cxx_at(const whittle_grammar *g, const char *words)
{
    return whittle_wordlist_has(words, whittle_token_text(whittle_grammar_token(g, g->at)));
}

typedef enum opener {
    NEVER,
    UNLIKELY, /* the name is known as a value only, but a member template may come later */
    POSSIBLY,
    SURELY
} opener;

static opener opener_at(const whittle_grammar *g, uint32_t open)
{
    const whittle_token *name = &g->snapshot->tokens[open - 1];
    unsigned word = whittle_cxx_word(g, open - 1);
    if (name->kind != WHITTLE_TOKEN_NAME)
        return open > 2 && (whittle_token_is(name - 1, "operator") ||
                            whittle_token_is(name - 2, "operator"))
                   ? POSSIBLY
                   : NEVER;
    if (word & WHITTLE_WORD_RESERVED)
        return whittle_token_is(name, "template") ||
                       whittle_text_contains(whittle_token_text(name), "_cast")
                   ? SURELY
                   : NEVER;
    if (whittle_token_is(name - 1, "template"))
        return SURELY;
    if (word & WHITTLE_WORD_VALUE)
        return word & WHITTLE_WORD_TEMPLATE ? POSSIBLY : UNLIKELY;
    return word & WHITTLE_WORD_TEMPLATE ? SURELY : POSSIBLY;
}

static bool may_close(const whittle_grammar *g, uint32_t close, opener belief, bool has_logic)
{
    const whittle_token *next = whittle_grammar_token(g, whittle_grammar_next(g, close));
    uint32_t mark = whittle_token_mark(next);
    if (belief == UNLIKELY)
        return !has_logic && (mark == '(' || mark == WHITTLE_SCOPE);
    if (next->kind == WHITTLE_TOKEN_NUMBER || next->kind == WHITTLE_TOKEN_CHARACTER)
        return belief == SURELY;
    return belief == SURELY || !has_logic || next->kind != WHITTLE_TOKEN_NAME;
}

/* Returns the `>`, or the token that rules one out. */
static uint32_t scan_angles(whittle_grammar *g, uint32_t open, opener belief)
{
    whittle_token_facts *facts = g->snapshot->facts;
    bool has_logic = false;
    uint32_t i = g->depth++ < WHITTLE_DEEPEST ? whittle_grammar_next(g, open) : g->limit;
    for (; i < g->limit; i = whittle_grammar_next(g, i)) {
        uint32_t mark = whittle_grammar_mark(g, i);
        if (mark == '>' || mark == ';' || mark == ')' || mark == ']' || mark == '}' ||
            g->snapshot->tokens[i].kind == WHITTLE_TOKEN_BORDER)
            break;
        has_logic |= mark == WHITTLE_PAIR('|', '|') || mark == '?' ||
                     (mark == WHITTLE_AND && !whittle_grammar_mark(g, i + 1));
        if (mark == '<' && !facts[i].partner && !g->no_angles[i] && opener_at(g, i) >= POSSIBLY) {
            uint32_t stop = scan_angles(g, i, opener_at(g, i));
            if (whittle_grammar_mark(g, stop) != '>') {
                i = stop;
                break;
            }
        }
        i = WHITTLE_MAX(i, facts[i].partner);
    }
    g->depth--;
    if (whittle_grammar_mark(g, i) == '>' && !facts[i].partner &&
        may_close(g, i, belief, has_logic)) {
        facts[open].partner = i;
        facts[i].partner = open;
    } else {
        g->no_angles[open] = true;
    }
    return i;
}

bool whittle_cxx_match_angles(whittle_grammar *g, uint32_t open)
{
    if (whittle_grammar_mark(g, open) != '<')
        return false;
    if (!g->snapshot->facts[open].partner && !g->no_angles[open]) {
        opener belief = g->in_lambda_head ? SURELY : opener_at(g, open);
        if (belief != NEVER)
            scan_angles(g, open, belief);
    }
    return g->snapshot->facts[open].partner && g->snapshot->facts[open].partner < g->limit;
}

static bool skip_decltype(whittle_grammar *g)
{
    if ((whittle_grammar_token(g, g->at)->keyword != WHITTLE_KEYWORD_TYPEOF &&
         !whittle_cxx_at(g, "decltype __decltype __underlying_type")) ||
        whittle_grammar_mark(g, whittle_grammar_next(g, g->at)) != '(')
        return false;
    whittle_grammar_take(g);
    whittle_grammar_skip(g);
    return true;
}

static void skip_operator(whittle_grammar *g)
{
    const whittle_token *token = whittle_grammar_token(g, g->at);
    uint32_t mark = whittle_token_mark(token);
    if (mark == '(' || mark == '[') {
        whittle_grammar_skip(g);
    } else if (mark && mark != WHITTLE_SCOPE) {
        whittle_grammar_take(g);
        if (mark == '>')
            whittle_grammar_accept(g, '>');
    } else if (token->kind == WHITTLE_TOKEN_STRING || whittle_cxx_at(g, "new delete co_await")) {
        whittle_grammar_take(g);
        if (whittle_grammar_mark(g, g->at) == '[' || whittle_cxx_is_name(g, g->at))
            whittle_grammar_skip(g);
    } else if (g->depth < WHITTLE_DEEPEST) {
        g->depth++;
        whittle_cxx_skip_type(g);
        g->depth--;
    }
}

bool whittle_cxx_read_name(whittle_grammar *g, whittle_cxx_name *out)
{
    *out = (whittle_cxx_name){ .qualified = whittle_grammar_accept(g, WHITTLE_SCOPE) };
    for (;; out->qualified = true) {
        whittle_grammar_accept_word(g, "template");
        out->destructor = whittle_grammar_accept(g, '~');
        out->last = out->arguments = 0;
        bool is_operator = whittle_cxx_at(g, "operator");
        if (is_operator ||
            (whittle_cxx_is_name(g, g->at) && !whittle_cxx_at(g, "__underlying_type")))
            out->last = whittle_grammar_take(g);
        else if (!skip_decltype(g))
            return false;
        if (is_operator)
            skip_operator(g);
        if (out->last && whittle_cxx_match_angles(g, g->at))
            out->arguments = whittle_grammar_skip(g);
        if (is_operator || whittle_grammar_mark(g, g->at) != WHITTLE_SCOPE ||
            whittle_grammar_mark(g, whittle_grammar_next(g, g->at)) == '*')
            return true;
        whittle_grammar_take(g);
    }
}

bool whittle_cxx_skip_type(whittle_grammar *g)
{
    for (bool typed = false, surely = false;;) {
        const whittle_token *token = whittle_grammar_token(g, g->at);
        uint32_t mark = whittle_token_mark(token), start = g->at;
        whittle_cxx_name name;
        bool base = token->keyword == WHITTLE_KEYWORD_TYPE || whittle_token_is(token, "auto") ||
                    (whittle_cxx_word(g, g->at) & WHITTLE_WORD_BUILT_IN);
        if (base || token->keyword == WHITTLE_KEYWORD_QUALIFIER ||
            token->keyword == WHITTLE_KEYWORD_TAG || whittle_cxx_at(g, "typename class") ||
            (typed && (mark == '*' || mark == '&' || mark == WHITTLE_AND))) {
            whittle_grammar_take(g);
            typed |= base;
            surely = true;
        } else if (!typed && mark != '~' && whittle_cxx_read_name(g, &name)) {
            typed = true;
            unsigned word = whittle_cxx_word(g, name.last);
            surely |= !name.last || ((word & WHITTLE_WORD_TYPE) && !(word & WHITTLE_WORD_VALUE));
        } else {
            whittle_grammar_rewind(g, start);
            return surely && typed;
        }
    }
}

void whittle_cxx_skip_constraint(whittle_grammar *g)
{
    do {
        whittle_cxx_name name;
        whittle_grammar_accept(g, '!');
        if (whittle_grammar_accept_word(g, "requires")) {
            if (whittle_grammar_mark(g, g->at) == '(')
                whittle_grammar_skip(g);
            whittle_grammar_skip(g);
        } else if (whittle_grammar_mark(g, g->at) == '(' || !whittle_cxx_read_name(g, &name) ||
                   (!name.arguments && !name.qualified && whittle_grammar_mark(g, g->at) == '(')) {
            whittle_grammar_skip(g);
        }
    } while (whittle_grammar_accept(g, WHITTLE_AND) ||
             whittle_grammar_accept(g, WHITTLE_PAIR('|', '|')));
}

uint32_t whittle_qualifier_of(const whittle_snapshot *snapshot, uint32_t name)
{
    uint32_t before = name - 1;
    before -= whittle_mark_at(snapshot, before) == '~' ||
              whittle_token_is(&snapshot->tokens[before], "template");
    if (whittle_mark_at(snapshot, before) != WHITTLE_SCOPE)
        return 0;
    before--;
    if (whittle_mark_at(snapshot, before) == '>' && snapshot->facts[before].partner)
        before = snapshot->facts[before].partner - 1;
    uint32_t symbol = snapshot->facts[before].symbol;
    return symbol && !(snapshot->cxx->words[symbol] & WHITTLE_WORD_RESERVED) ? before : 0;
}
