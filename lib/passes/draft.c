/* Collects a candidate's edits, and turns them into proposals. */
#include "passes/cxx/reach.h"
#include "passes/idiom.h"
#include "passes/ledger.h"

#include <math.h>
#include <stdarg.h>
#include <xxhash.h>

/* Each use of a global carries an equal share of its bulk. A few rounds reach far enough. */
static void sum_bulk(whittle_draft *d)
{
    const whittle_snapshot *s = d->snapshot;
    float *bulk = d->ledger->bulk, *share = WHITTLE_ARRAY(d->arena, float, s->entities.count);
    for (int round = 0; round < 4; round++) {
        double sum = 0;
        for (uint32_t i = 0; i < s->program->count; i++) {
            sum += 1 + (s->facts[i].holds ? share[s->facts[i].entity->index] : 0);
            bulk[i + 1] = (float)sum;
        }
        WHITTLE_EACH (each, &s->entities) {
            const whittle_entity *entity = *each;
            if (entity->function || !entity->definition || !entity->outside_uses)
                continue;
            const whittle_node *extent = whittle_node_extent(entity->definition);
            share[entity->index] = (bulk[extent->end] - bulk[extent->first]) / entity->outside_uses;
        }
    }
}

static void sum_cxx_bulk(whittle_draft *d)
{
    float *bulk = d->ledger->bulk;
    whittle_graph_build(d);
    whittle_reach_begin(d, bulk + 1);
    double sum = 0;
    for (uint32_t i = 0; i < d->snapshot->program->count; i++) {
        sum += 1 + bulk[i + 1];
        bulk[i + 1] = (float)sum;
    }
}

whittle_draft *whittle_draft_new(whittle_arena *scratch, const whittle_snapshot *snapshot,
                                 const whittle_situation *situation, whittle_arena *lasting,
                                 whittle_proposals *out)
{
    const whittle_program *program = snapshot->program;
    whittle_use_ledger *ledger = WHITTLE_NEW(scratch, whittle_use_ledger);
    *ledger = (whittle_use_ledger){
        .lasting = lasting,
        .out = out,
        .offer = 1,
        .cost = WHITTLE_ARRAY(scratch, uint32_t, program->count + 1),
        .locked = WHITTLE_ARRAY(scratch, uint32_t, program->count + 1),
        .holders_before = WHITTLE_ARRAY(scratch, uint32_t, program->count + 1),
        .holders = WHITTLE_ARRAY(scratch, uint32_t, program->count + 1),
        .bulk = WHITTLE_ARRAY(scratch, float, program->count + 1),
        .pinned = WHITTLE_ARRAY(scratch, uint32_t, snapshot->symbol_count),
        .gone = WHITTLE_ARRAY(scratch, uint32_t, program->count + 1),
        .marks = WHITTLE_ARRAY(scratch, whittle_entity_marks, snapshot->entities.count),
    };
    for (size_t file = 0; file < program->files.count; file++) {
        bool frozen = whittle_strings_contain(&situation->frozen, program->files.items[file].name);
        for (uint32_t i = program->parts[file].border; i < program->parts[file].end; i++) {
            ledger->cost[i + 1] = ledger->cost[i] + whittle_token_cost(&program->tokens[i]);
            ledger->holders[ledger->holders_before[i]] = i;
            ledger->holders_before[i + 1] = ledger->holders_before[i] + snapshot->facts[i].holds;
            ledger->locked[i + 1] =
                ledger->locked[i] + (frozen || (program->tokens[i].flags & WHITTLE_PROTECTED));
        }
    }

    whittle_draft *d = WHITTLE_NEW(scratch, whittle_draft);
    *d = whittle_draft_reader(scratch, snapshot);
    d->situation = situation;
    d->ledger = ledger;
    WHITTLE_EACH_ENTITY (function, d, WHITTLE_KIND(FUNCTION))
        if (situation->runs && whittle_token_is(&d->tokens[function->definition->op], "main"))
            ledger->main = function;
    (snapshot->cxx ? sum_cxx_bulk : sum_bulk)(d);
    return d;
}

bool whittle_is_locked(const whittle_draft *d, uint32_t first, uint32_t end)
{
    const uint32_t *locked = d->ledger->locked;
    if (first == end)
        return first > 0 && first < d->snapshot->program->count &&
               locked[first + 1] - locked[first - 1] == 2;
    return locked[end] != locked[first];
}

double whittle_bulk(const whittle_draft *d, uint32_t first, uint32_t end)
{
    return WHITTLE_MAX(d->ledger->bulk[end] - d->ledger->bulk[first], (float)(end - first));
}

bool whittle_is_worth_range(const whittle_draft *d, uint32_t first, uint32_t end)
{
    return whittle_bulk(d, first, end) >= (double)d->situation->grain;
}

bool whittle_is_worth(const whittle_draft *d, const whittle_node *node)
{
    return whittle_is_worth_range(d, node->first, node->end);
}

void whittle_put_text(whittle_draft *d, uint32_t first, uint32_t end, whittle_text text)
{
    if (first < end || (first == end && text.size))
        WHITTLE_PUSH(d->arena, &d->ledger->asked,
                     (whittle_edit){ .first = first, .end = end, .text = text });
}

void whittle_cut(whittle_draft *d, uint32_t first, uint32_t end)
{
    whittle_put_text(d, first, end, (whittle_text){ "", 0 });
}

void whittle_cut_blank_lines(whittle_draft *d, uint32_t before)
{
    WHITTLE_PUSH(
        d->arena, &d->ledger->asked,
        (whittle_edit){ .first = before, .end = before, .text = { "", 0 }, .trims = true });
}

void whittle_put(whittle_draft *d, uint32_t first, uint32_t end, const char *format, ...)
{
    whittle_buffer text = { .arena = d->arena };
    va_list arguments;
    va_start(arguments, format);
    whittle_buffer_vformat(&text, format, arguments);
    va_end(arguments);
    whittle_put_text(d, first, end, whittle_buffer_view(&text));
}

void whittle_drop(whittle_draft *d, const whittle_node *node)
{
    WHITTLE_PUSH(d->arena, &d->ledger->dropped, node);
}

void whittle_release(whittle_draft *d, const whittle_entity *entity)
{
    if (entity)
        WHITTLE_PUSH(d->arena, &d->ledger->released, entity);
}

void whittle_hold(whittle_draft *d, const whittle_entity *entity)
{
    d->ledger->pinned[entity->symbol] = d->ledger->offer;
}

void whittle_keep_uses(whittle_draft *d, uint32_t first, uint32_t end)
{
    WHITTLE_PUSH(d->arena, &d->ledger->copied, (whittle_range){ first, end });
}

void whittle_keep_decl(whittle_draft *d, const whittle_decl *decl)
{
    d->ledger->kept = decl;
}

void whittle_discard(whittle_draft *d)
{
    d->ledger->kept = NULL;
    d->ledger->written.count = d->ledger->copied.count = 0;
    d->ledger->offer++;
    d->ledger->asked.count = d->ledger->dropped.count = d->ledger->released.count = 0;
}

static const whittle_tokens *lex_edit(whittle_draft *d, const whittle_edit *edit)
{
    d->ledger->lexed.count = 0;
    whittle_lex(d->arena, edit->text, d->graph ? WHITTLE_LANGUAGE_CXX : WHITTLE_LANGUAGE_C,
                &d->ledger->lexed);
    return &d->ledger->lexed;
}

static float gain_of(whittle_draft *d)
{
    const whittle_use_ledger *ledger = d->ledger;
    double cost = 0, bytes = 0;
    WHITTLE_EACH (edit, &ledger->edits) {
        cost += ledger->cost[edit->end] - ledger->cost[edit->first];
        bytes += (double)whittle_program_text(d->snapshot->program, edit->first, edit->end).size -
                 (double)edit->text.size;
        const whittle_tokens *added = lex_edit(d, edit);
        WHITTLE_EACH (token, added)
            cost -= whittle_token_opens_directive(token) ? 1 : whittle_token_cost(token);
    }
    return (float)(cost != 0 ? cost : bytes < -3 ? -0.5 : 0.1 + sqrt(fmax(bytes, 0)) / 20);
}

static uint64_t mix(uint64_t hash, uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t parts[] = { hash, a, b, c };
    return XXH3_64bits(parts, sizeof parts);
}

/* Of what the pass asked for. Consequences change with every success, and are left out. */
static uint64_t identity_of(const whittle_draft *d)
{
    const whittle_use_ledger *ledger = d->ledger;
    const whittle_token *tokens = d->tokens;
    uint64_t hash = ledger->reach + 1;
    if (ledger->kept)
        return mix(hash, tokens[ledger->kept->name].id, 0, 0);
    WHITTLE_EACH (edit, &ledger->asked)
        hash = mix(hash, tokens[edit->first].id, tokens[edit->end - 1].id,
                   XXH3_64bits(edit->text.bytes, edit->text.size));
    WHITTLE_EACH (node, &ledger->dropped)
        hash = mix(hash, tokens[(*node)->first].id, tokens[(*node)->end - 1].id, 0);
    WHITTLE_EACH (entity, &ledger->released)
        if ((*entity)->definition)
            hash = mix(hash, tokens[(*entity)->definition->op].id, 0, 0);
    return hash;
}

static void add_proposal(whittle_draft *d, double chance)
{
    whittle_use_ledger *ledger = d->ledger;
    size_t count = ledger->edits.count;
    whittle_edits edits = { .items = whittle_arena_copy(ledger->lasting, ledger->edits.items, count,
                                                        sizeof(whittle_edit)),
                            .count = count,
                            .capacity = count };
    WHITTLE_EACH (edit, &edits)
        if (edit->text.size)
            edit->text = whittle_text_copy(ledger->lasting, edit->text);
    WHITTLE_PUSH(ledger->lasting, ledger->out,
                 (whittle_proposal){ .edits = edits,
                                     .pass = ledger->pass,
                                     .gain = gain_of(d),
                                     .chance = (float)chance,
                                     .identity = identity_of(d) });
}

/* Unused code can be what triggers the failure, so a sweep is offered, never assumed. */
void whittle_offer(whittle_draft *d, double chance)
{
    whittle_use_ledger *ledger = d->ledger;
    WHITTLE_EACH (edit, &ledger->asked) {
        const whittle_tokens *added = lex_edit(d, edit);
        WHITTLE_EACH (token, added) {
            uint32_t symbol =
                token->kind == WHITTLE_TOKEN_NAME ? whittle_snapshot_symbol(d->snapshot, token) : 0;
            if (symbol && ledger->pinned[symbol] != ledger->offer) {
                ledger->pinned[symbol] = ledger->offer;
                WHITTLE_PUSH(d->arena, &ledger->written, symbol);
            }
        }
    }

    if (whittle_sweep(d, WHITTLE_SWEEP_ALL)) {
        add_proposal(d, chance);
        if ((ledger->swept_code || ledger->zeroed_aggregate) &&
            whittle_sweep(d, WHITTLE_SWEEP_DATA))
            add_proposal(d, chance * (d->situation->runs ? 0.1 : 0.9));
        if (ledger->swept_substance && !d->situation->runs && !d->situation->grain &&
            whittle_sweep(d, WHITTLE_SWEEP_NOTHING))
            add_proposal(d, chance * 0.03);
    }
    whittle_discard(d);
}

void whittle_offer_as_it_is(whittle_draft *d, double chance)
{
    if (whittle_sweep(d, WHITTLE_SWEEP_NOTHING))
        add_proposal(d, chance);
    whittle_discard(d);
}

void whittle_offer_to_the_end(whittle_draft *d)
{
    whittle_proposals *out = d->ledger->out;
    size_t first = out->count;
    whittle_offer(d, 1);
    for (size_t i = first; i < out->count; i++)
        out->items[i].is_due = true;
}

static float urgent_gain(const whittle_draft *d)
{
    return (float)d->snapshot->program->count / 4;
}

void whittle_offer_urgently(whittle_draft *d)
{
    whittle_proposals *out = d->ledger->out;
    size_t first = out->count;
    whittle_offer(d, 1);
    for (size_t i = first; i < out->count; i++)
        out->items[i].gain = WHITTLE_MAX(out->items[i].gain, urgent_gain(d));
}

void whittle_offer_once(whittle_draft *d, double chance, uint64_t identity)
{
    whittle_proposals *out = d->ledger->out;
    size_t first = out->count;
    whittle_offer(d, chance);
    if (first == out->count)
        return;
    out->count = first + 1;
    out->items[first].identity = mix(d->ledger->pass, identity, 0, 0);
}

void whittle_offer_leap(whittle_draft *d, double chance, uint64_t identity, uint32_t least)
{
    whittle_proposals *out = d->ledger->out;
    size_t first = out->count;
    whittle_offer_once(d, chance, identity);
    if (first < out->count && out->items[first].gain > (float)least)
        out->items[first].gain = WHITTLE_MAX(out->items[first].gain, 3 * urgent_gain(d));
    else
        out->count = first;
}

void whittle_offer_layout(whittle_draft *d)
{
    whittle_proposal layout = {
        .pass = d->ledger->pass, .gain = urgent_gain(d), .chance = 1, .lay_out = true
    };
    WHITTLE_PUSH(d->ledger->lasting, d->ledger->out, layout);
}
