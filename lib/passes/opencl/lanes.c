#include "passes/opencl/lanes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool parse_vector(const whittle_draft *d, whittle_text word, whittle_vector *out)
{
    size_t stem = word.size;
    while (stem && isdigit((unsigned char)word.bytes[stem - 1]))
        stem--;
    if (stem == word.size || word.bytes[0] == '_' ||
        whittle_keyword_of(word, WHITTLE_LANGUAGE_OPENCL) != WHITTLE_KEYWORD_TYPE)
        return false;
    char *copy = whittle_format(d->arena, "%.*s", WHITTLE_SHOW(word));
    *out = (whittle_vector){ .element = copy, .width = (unsigned)strtoul(copy + stem, NULL, 10) };
    copy[stem] = '\0';
    return true;
}

static bool vector_token(const whittle_draft *d, uint32_t token, whittle_vector *out)
{
    return d->tokens[token].keyword == WHITTLE_KEYWORD_TYPE &&
           parse_vector(d, whittle_token_text(&d->tokens[token]), out);
}

static bool vector_value(const whittle_draft *d, const whittle_node *node, whittle_vector *out)
{
    const whittle_type *type = whittle_inner(node)->type;
    return type && type->kind == WHITTLE_TYPE_VECTOR && type->spelling &&
           parse_vector(d, whittle_text_of(type->spelling), out);
}

/* What a swizzle picks from. Compilers allow `p->xy` for `(*p).xy`. */
static bool swizzled_vector(const whittle_draft *d, const whittle_node *member, whittle_vector *out)
{
    const whittle_node *base = whittle_inner(member->child);
    if (whittle_token_mark(&d->tokens[member->op - 1]) == '.')
        return vector_value(d, base, out);
    if (base->kind == WHITTLE_NODE_CAST)
        base = whittle_node_last(base->child);
    else
        base = base->entity ? base->entity->definition : NULL;
    const whittle_node *specifiers =
        whittle_node_is(base, WHITTLE_NODE_DECLARATOR) ? whittle_specifiers(base) : NULL;
    for (uint32_t i = specifiers ? specifiers->first : 0; specifiers && i < specifiers->end; i++)
        if (vector_token(d, i, out))
            return true;
    return false;
}

static bool matches(whittle_vector pattern, whittle_vector vector)
{
    return (!pattern.width || !vector.width || pattern.width == vector.width) &&
           (!pattern.element || !vector.element || strcmp(pattern.element, vector.element) == 0);
}

whittle_vectors whittle_vector_types(const whittle_draft *d)
{
    whittle_vectors found = { 0 };
    for (uint32_t i = 1; i < d->snapshot->program->count; i++) {
        whittle_vector vector;
        bool fresh = vector_token(d, i, &vector);
        WHITTLE_EACH (known, &found)
            fresh = fresh && !matches(*known, vector);
        if (fresh)
            WHITTLE_PUSH(d->arena, &found, vector);
    }
    return found;
}

unsigned whittle_vector_width(const whittle_draft *d, const whittle_node *node)
{
    whittle_vector vector;
    return vector_value(d, node, &vector) ? vector.width : 0;
}

/* A vector of three has the halves of a vector of four. */
static bool read_half(const char *name, whittle_swizzle *out)
{
    unsigned half = (out->source.width + 1) / 2;
    bool alternate = strcmp(name, "even") == 0 || strcmp(name, "odd") == 0;
    bool second = strcmp(name, "hi") == 0 || strcmp(name, "odd") == 0;
    if (!alternate && !second && strcmp(name, "lo") != 0)
        return false;
    for (; out->count < half; out->count++)
        out->lanes[out->count] = alternate ? 2 * out->count + second : out->count + second * half;
    return true;
}

static bool read_letters(const char *name, const char *alphabet, whittle_swizzle *out)
{
    for (out->count = 0; *name && out->count < WHITTLE_MOST_LANES; name++) {
        const char *at = strchr(alphabet, isdigit(*alphabet) ? tolower(*name) : *name);
        if (!at)
            return false;
        out->lanes[out->count++] = (uint8_t)(at - alphabet);
    }
    return !*name && out->count;
}

bool whittle_swizzle_read(const whittle_draft *d, const whittle_node *member, whittle_swizzle *out)
{
    whittle_vector vector = { 0 };
    if (whittle_language_at(d, member->op) != WHITTLE_LANGUAGE_OPENCL ||
        (!swizzled_vector(d, member, &vector) && member->entity))
        return false;
    *out = (whittle_swizzle){ .source = vector };
    const char *name = whittle_spell(d, member->op, member->op + 1);
    return read_half(name, out) || read_letters(name, "xyzw", out) ||
           read_letters(name, "rgba", out) ||
           (tolower(*name) == 's' && read_letters(name + 1, "0123456789abcdef", out));
}

const char *whittle_swizzle_absence(const whittle_draft *d, const whittle_node *member)
{
    return whittle_token_mark(&d->tokens[member->op - 1]) == '.' ? "" : "[0]";
}

const char *whittle_swizzle_spell(const whittle_draft *d, const whittle_swizzle *swizzle)
{
    bool named = swizzle->count <= 4;
    for (unsigned i = 0; i < swizzle->count; i++)
        named &= swizzle->lanes[i] < 4;
    char *name = WHITTLE_ARRAY(d->arena, char, WHITTLE_MOST_LANES + 2);
    name[0] = 's';
    for (unsigned i = 0; i < swizzle->count; i++)
        name[i + !named] = (named ? "xyzw" : "0123456789abcdef")[swizzle->lanes[i]];
    return name;
}

static void add_values(const whittle_draft *d, const whittle_node *node, whittle_items *values)
{
    if (whittle_is_operator(d, node, WHITTLE_NODE_BINARY, ",")) {
        add_values(d, node->child, values);
        node = node->child->next;
    }
    WHITTLE_PUSH(d->arena, values, node);
}

whittle_items whittle_literal_values(const whittle_draft *d, const whittle_node *cast)
{
    whittle_items values = { 0 };
    whittle_vector vector;
    const whittle_node *group = cast->child->next;

    /* The grammar reads `(float4)(a, b).x` as C does, with the swizzle inside the cast. */
    while (group->kind == WHITTLE_NODE_MEMBER || group->kind == WHITTLE_NODE_INDEX)
        group = group->child;
    if (group->kind == WHITTLE_NODE_PARENTHESES &&
        (vector_token(d, cast->child->end - 1, &vector) || vector_value(d, cast, &vector)))
        add_values(d, group->child, &values);
    return values;
}

typedef struct change {
    const whittle_draft *d;
    whittle_vector from, to;
    whittle_edits edits;
} change;

static void put(change *self, uint32_t first, uint32_t end, const char *text)
{
    WHITTLE_PUSH(self->d->arena, &self->edits,
                 (whittle_edit){ .first = first, .end = end, .text = whittle_text_of(text) });
}

static const char *changed_name(const change *self, whittle_vector vector)
{
    const char *element = self->to.element ? self->to.element : vector.element;
    unsigned width = self->to.width ? self->to.width : vector.width;
    return width == 1 ? element : whittle_format(self->d->arena, "%s%u", element, width);
}

/* A type, or a built-in that is named after one: convert_int4_sat, as_float4, vload4. */
static void change_word(change *self, uint32_t token)
{
    const whittle_draft *d = self->d;
    if (d->tokens[token].kind != WHITTLE_TOKEN_NAME &&
        d->tokens[token].kind != WHITTLE_TOKEN_KEYWORD)
        return;
    const char *word = whittle_spell(d, token, token + 1);
    bool converts = whittle_starts_with(word, "convert_") || whittle_starts_with(word, "as_");
    const char *type = converts ? strchr(word, '_') + 1 : word;
    size_t size = converts ? strcspn(type, "_") : strlen(type);
    whittle_vector vector;
    if ((converts ? parse_vector(d, (whittle_text){ type, size }, &vector)
                  : vector_token(d, token, &vector)) &&
        matches(self->from, vector))
        put(self, token, token + 1,
            whittle_format(d->arena, "%.*s%s%s", (int)(type - word), word,
                           changed_name(self, vector), type + size));

    size_t stem = strcspn(word, "0123456789");
    bool moves = whittle_starts_with(word, "vload") || whittle_starts_with(word, "vstore");
    if (moves && self->to.width > 1 && strtoul(word + stem, NULL, 10) == self->from.width)
        put(self, token, token + 1,
            whittle_format(d->arena, "%.*s%u", (int)stem, word, self->to.width));
}

static void change_literal(change *self, const whittle_node *cast)
{
    whittle_items values = whittle_literal_values(self->d, cast);
    whittle_vector vector;
    if (values.count < 2 ||
        !(vector_token(self->d, cast->child->end - 1, &vector) ||
          vector_value(self->d, cast, &vector)) ||
        !matches(self->from, vector))
        return;
    size_t kept =
        values.count == vector.width && self->to.width < vector.width ? self->to.width : 1;
    put(self, values.items[kept - 1]->end, values.items[values.count - 1]->end, "");
}

static void change_swizzle(change *self, const whittle_node *member)
{
    whittle_swizzle swizzle;
    if (!whittle_swizzle_read(self->d, member, &swizzle) || !matches(self->from, swizzle.source))
        return;
    if (self->to.width == 1) {
        put(self, member->op - 1, member->end, whittle_swizzle_absence(self->d, member));
        return;
    }

    /* One that yields the changed type has to follow it. */
    bool changed = swizzle.count > self->to.width;
    swizzle.count = WHITTLE_MIN(swizzle.count, self->to.width);
    for (unsigned i = 0; i < swizzle.count; i++) {
        changed |= swizzle.lanes[i] >= self->to.width;
        swizzle.lanes[i] %= self->to.width;
    }
    if (changed)
        put(self, member->op, member->end, whittle_swizzle_spell(self->d, &swizzle));
}

whittle_edits whittle_vectors_change(const whittle_draft *d, whittle_vector from, whittle_vector to)
{
    change self = { .d = d, .from = from, .to = to };
    for (uint32_t i = 1; i < d->snapshot->program->count; i++)
        change_word(&self, i);
    if (!to.width)
        return self.edits;
    WHITTLE_EACH_NODE (cast, d->snapshot, WHITTLE_NODE_CAST)
        change_literal(&self, cast);
    WHITTLE_EACH_NODE (member, d->snapshot, WHITTLE_NODE_MEMBER)
        change_swizzle(&self, member);
    WHITTLE_EACH_NODE (index, d->snapshot, WHITTLE_NODE_INDEX) {
        whittle_vector vector;
        if (to.width == 1 && vector_value(d, index->child, &vector) && matches(from, vector))
            put(&self, index->op, index->end, "");
    }
    return self.edits;
}
