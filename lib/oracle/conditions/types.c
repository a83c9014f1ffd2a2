/* The traits of types: qualifiers, address spaces, vectors and scalars. Declarations have to agree
 * with each other, so a spelling is changed wherever it occurs. */
#include "oracle/conditions/survey.h"
#include "passes/opencl/lanes.h"

#include <string.h>

static const char *const spaces[] = { "global", "local", "constant" };

static bool is_space(const char *word)
{
    return !strcmp(word, "global") || !strcmp(word, "local") || !strcmp(word, "constant") ||
           !strcmp(word, "private") || !strcmp(word, "generic");
}

/* The qualifier, storage class or attribute that starts here; empty if there is none. */
static whittle_node qualifier_at(const whittle_draft *d, uint32_t i)
{
    const whittle_token *token = &d->tokens[i];
    whittle_node range = { .first = i, .end = i, .op = i };
    if (token->keyword == WHITTLE_KEYWORD_ATTRIBUTE && whittle_token_mark(token + 1) == '(')
        range.end = whittle_skip(d->snapshot, i + 1);
    else if (token->keyword == WHITTLE_KEYWORD_QUALIFIER ||
             (token->keyword == WHITTLE_KEYWORD_STORAGE && !whittle_token_is(token, "typedef")))
        range.end = i + 1;
    return range;
}

/* Returns false, and puts nothing, if `model` is not the first of its spelling. */
static bool put_qualifiers(whittle_survey *survey, const whittle_node *model, const char *text)
{
    for (uint32_t i = 1; i < survey->d->snapshot->program->count; i++) {
        whittle_node other = qualifier_at(survey->d, i);
        if (!whittle_same_tokens(survey->d, model, &other))
            continue;
        if (i < model->first)
            return false;
        whittle_survey_put(survey, other.first, other.end, text);
    }
    return true;
}

void whittle_survey_qualifiers(whittle_survey *survey)
{
    const whittle_draft *d = survey->d;
    for (uint32_t i = 1; i < d->snapshot->program->count; i++) {
        whittle_node qualifier = qualifier_at(d, i);
        const char *word = whittle_spell(d, i, i + 1);
        word += strspn(word, "_");
        if (qualifier.first == qualifier.end || (d->situation->runs && !strcmp(word, "kernel")) ||
            !put_qualifiers(survey, &qualifier, ""))
            continue;
        const char *kind = is_space(word)                                      ? "address space"
                           : d->tokens[i].keyword == WHITTLE_KEYWORD_ATTRIBUTE ? "attribute"
                           : d->tokens[i].keyword == WHITTLE_KEYWORD_QUALIFIER ? "qualifier"
                                                                               : "keyword";
        whittle_survey_open(survey, "the %s %s", kind, whittle_survey_quote(survey, &qualifier));
        whittle_survey_add(survey, "no %s", kind);
        for (size_t k = 0; is_space(word) && k < WHITTLE_COUNT(spaces); k++) {
            if (strcmp(word, spaces[k]) != 0)
                put_qualifiers(survey, &qualifier, spaces[k]);
            whittle_survey_add(survey, "`%s`", spaces[k]);
        }
    }
}

void whittle_survey_vectors(whittle_survey *survey)
{
    static const unsigned widths[] = { 1, 2, 4, 3, 8, 16 };
    static const char *const elements[] = { "int", "float", "char", "long", "double" };
    whittle_vectors types = whittle_vector_types(survey->d);
    WHITTLE_EACH (type, &types) {
        whittle_survey_open(survey, "the vector width of `%s%u`", type->element, type->width);
        for (size_t i = 0; i < WHITTLE_COUNT(widths); i++) {
            if (widths[i] == type->width)
                continue;
            survey->edits =
                whittle_vectors_change(survey->d, *type, (whittle_vector){ .width = widths[i] });
            if (widths[i] == 1)
                whittle_survey_add(survey, "a scalar");
            else
                whittle_survey_add(survey, "`%s%u`", type->element, widths[i]);
        }

        whittle_survey_open(survey, "the element type of `%s%u`", type->element, type->width);
        for (size_t i = 0; i < WHITTLE_COUNT(elements); i++) {
            if (strcmp(elements[i], type->element) == 0)
                continue;
            survey->edits =
                whittle_vectors_change(survey->d, *type, (whittle_vector){ elements[i] });
            whittle_survey_add(survey, "`%s%u`", elements[i], type->width);
        }
    }
}

/* What main returns and what a library function takes are not the program's to choose. Nor, once a
 * launch has laid out the data, are the parameters of a kernel. */
static bool is_dictated(const whittle_draft *d, const whittle_node *specifiers)
{
    const whittle_node *item = whittle_top_item(specifiers), *head = item->child;
    head = head ? head->next : NULL;
    if (!whittle_node_is(head, WHITTLE_NODE_DECLARATOR) || !head->entity ||
        head->entity->kind != WHITTLE_ENTITY_FUNCTION || specifiers->first >= head->end)
        return false;
    if (whittle_token_is(&d->tokens[head->op], "main"))
        return true;
    return d->situation->runs &&
           (!whittle_function_of(head->entity) || whittle_is_entry(d, head->entity));
}

/* The words that name a built-in scalar type; empty if the specifiers have none. */
static whittle_node scalar_words(const whittle_draft *d, const whittle_node *specifiers)
{
    whittle_node words = { .first = specifiers->first };
    while (words.first < specifiers->end && d->tokens[words.first].keyword != WHITTLE_KEYWORD_TYPE)
        words.first = whittle_skip(d->snapshot, words.first);
    words.end = words.op = words.first;
    while (words.end < specifiers->end && d->tokens[words.end].keyword == WHITTLE_KEYWORD_TYPE)
        words.end++;
    const char *text = words.first < words.end ? whittle_source(d, &words) : "";
    bool vector = *text != '_' && strpbrk(text, "123468");
    if (vector || strstr(text, "void") || strstr(text, "_t") || is_dictated(d, specifiers))
        words.end = words.first;
    return words;
}

static bool put_scalars(whittle_survey *survey, const whittle_node *model, const char *type)
{
    WHITTLE_EACH_NODE (specifiers, survey->d->snapshot, WHITTLE_NODE_SPECIFIERS) {
        whittle_node other = scalar_words(survey->d, specifiers);
        if (!whittle_same_tokens(survey->d, model, &other))
            continue;
        if (other.first < model->first) {
            survey->edits.count = 0;
            return false;
        }
        whittle_survey_put(survey, other.first, other.end, type);
    }
    return true;
}

void whittle_survey_scalars(whittle_survey *survey)
{
    static const char *const integers[] = { "int", "long", "unsigned", "char", "short", NULL };
    static const char *const reals[] = { "float", "double", "int", NULL };
    const whittle_draft *d = survey->d;
    WHITTLE_EACH_NODE (specifiers, d->snapshot, WHITTLE_NODE_SPECIFIERS) {
        whittle_node words = scalar_words(d, specifiers);
        if (words.first == words.end)
            continue;
        const char *own = whittle_source(d, &words);
        bool real = strcasestr(own, "float") || strstr(own, "double") || strstr(own, "half");
        whittle_survey_open(survey, "the type %s", whittle_survey_quote(survey, &words));
        for (const char *const *type = real ? reals : integers; *type; type++)
            if (strcmp(own, *type) != 0 && put_scalars(survey, &words, *type))
                whittle_survey_add(survey, "`%s`", *type);
    }
}
