#include "modes/kernel/probes/features.h"

#include "modes/kernel/launch/launch.h"
#include "syntax/snapshot.h"

#include <string.h>

typedef enum place {
    ANYWHERE,
    IN_CONDITION, /* an #if or its like */
    REACHED,
    CALLED /* and reached */
} place;

/* A word shows the feature if it is listed. One that is listed with a * only has to start so. */
static const struct sign {
    unsigned feature;
    place where;
    const char *words;
} signs[] = {
    { WHITTLE_CL_OPTION_MACROS, ANYWHERE, WHITTLE_CL_OPTION_MACRO_NAMES },
    { WHITTLE_CL_FLOATS, ANYWHERE, "float* double* half*" },
    { WHITTLE_CL_DEVICE_MACROS, IN_CONDITION, "__* cl_* CL_* POCL_* FP_FAST*" },
    { WHITTLE_CL_UNIONS, ANYWHERE, "union" },
    { WHITTLE_CL_UNSPECIFIED, CALLED,
      "native_* half_* fast_* sub_group_* get_sub_group_* get_max_sub_group_size "
      "get_num_sub_groups" },
    { WHITTLE_CL_UNSPECIFIED, REACHED, "CLK_FILTER_LINEAR" },
    { WHITTLE_CL_INEXACT, CALLED,
      "acos* asin* atan* cbrt cos* cross distance dot erf* exp* hypot length lgamma* log* mad mix "
      "normalize pow* rootn rsqrt sin* smoothstep sqrt tan* tgamma" },
    { WHITTLE_CL_GROUPS, REACHED,
      "get_local_* get_enqueued_local_size get_group_id get_num_groups local __local "
      "work_group_*" },
    { WHITTLE_CL_RANGE, REACHED, "get_global_size get_num_groups get_global_linear_id" },
    { WHITTLE_CL_WORK_DIM, REACHED, "get_work_dim" },
};

/* Atomics of one row give the same memory in any order. */
static const char *const commuting[] = { "add sub inc dec", "min", "max", "and", "or", "xor" };

typedef struct survey {
    const whittle_snapshot *snapshot;
    bool *hidden; /* for each token: the kernel cannot reach it */
    whittle_cl_traits traits;
    unsigned atomics; /* a bit for each row of `commuting` */
} survey;

static bool is_listed(const char *words, whittle_text word)
{
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        bool prefix = words[size - 1] == '*';
        if ((prefix ? word.size >= size - 1 : word.size == size) &&
            memcmp(words, word.bytes, size - prefix) == 0)
            return true;
    }
    return false;
}

typedef struct definition {
    uint32_t symbol, first, end;
} definition;

typedef WHITTLE_LIST(definition) definitions;

/* Pasting can make any name, so then only other kernels are known to be out of reach. */
static definitions find_definitions(const whittle_snapshot *snapshot)
{
    definitions found = { 0 };
    bool pastes = false;
    for (uint32_t i = 0; i < snapshot->program->count; i++)
        pastes |= whittle_token_is(&snapshot->tokens[i], "##");
    WHITTLE_EACH_NODE (function, snapshot, WHITTLE_NODE_FUNCTION)
        if (!pastes || whittle_node_word(snapshot, function->child, "kernel") ||
            whittle_node_word(snapshot, function->child, "__kernel"))
            WHITTLE_PUSH(snapshot->arena, &found,
                         (definition){ snapshot->facts[function->child->next->op].symbol,
                                       function->first, function->end });
    WHITTLE_EACH_NODE (directive, snapshot, WHITTLE_NODE_DIRECTIVE)
        if (!pastes && whittle_token_is(&snapshot->tokens[directive->op], "define"))
            WHITTLE_PUSH(snapshot->arena, &found,
                         (definition){ snapshot->facts[directive->op + 1].symbol, directive->first,
                                       directive->end });
    return found;
}

static void set_hidden(const survey *self, const definition *part, bool hidden, bool *named)
{
    for (uint32_t i = part->first; i < part->end; i++) {
        self->hidden[i] = hidden;
        named[self->snapshot->facts[i].symbol] |= !hidden;
    }
}

static void hide_unreached(const survey *self, const char *kernel)
{
    const whittle_snapshot *snapshot = self->snapshot;
    definitions all = find_definitions(snapshot);
    bool *named = WHITTLE_ARRAY(snapshot->arena, bool, snapshot->symbol_count + 1), known = false;
    WHITTLE_EACH_NODE (function, snapshot, WHITTLE_NODE_FUNCTION) {
        uint32_t name = function->child->next->op;
        if (kernel && whittle_token_is(&snapshot->tokens[name], kernel))
            known = named[snapshot->facts[name].symbol] = true;
    }
    if (!known)
        return;

    WHITTLE_EACH (part, &all)
        set_hidden(self, part, true, named);
    for (uint32_t i = 0; i < snapshot->program->count; i++)
        named[snapshot->facts[i].symbol] |= !self->hidden[i];
    for (bool grown = true; grown;) {
        grown = false;
        for (size_t i = all.count; i-- > 0;) {
            if (!named[all.items[i].symbol])
                continue;
            set_hidden(self, &all.items[i], false, named);
            all.items[i] = all.items[--all.count];
            grown = true;
        }
    }
}

/* The order of atomics matters if their result is used, or if they do not commute. */
static void note_atomic(survey *self, uint32_t at)
{
    whittle_text name = whittle_token_text(&self->snapshot->tokens[at]);
    const whittle_node *callee = self->snapshot->facts[at].node;
    bool unused = callee && whittle_node_is(callee->parent, WHITTLE_NODE_CALL) &&
                  whittle_node_is(callee->parent->parent, WHITTLE_NODE_EVALUATE);
    const char *rest = whittle_text_copy(self->snapshot->arena, name).bytes;
    unsigned row = 0;
    while ((rest = strchr(rest, '_')) && !row) {
        rest++;
        for (size_t i = 0; i < WHITTLE_COUNT(commuting); i++)
            row |= (unsigned)is_listed(commuting[i], (whittle_text){ rest, strcspn(rest, "_") })
                   << i;
    }
    self->atomics |= row;
    if (!unused || !row || self->atomics != row)
        self->traits.features |= WHITTLE_CL_ORDER;
}

static void note_call(survey *self, uint32_t at)
{
    const whittle_token *token = &self->snapshot->tokens[at], *format = token + 2;
    whittle_text word = whittle_token_text(token);
    if (is_listed("atom_* atomic_*", word))
        note_atomic(self, at);

    /* Work-items that print a line in several calls get between each other. */
    while (format[0].kind == WHITTLE_TOKEN_STRING && format[1].kind == WHITTLE_TOKEN_STRING)
        format++;
    if (whittle_text_is(word, "printf") &&
        (format->size < 3 || memcmp(format->at + format->size - 3, "\\n\"", 3) != 0))
        self->traits.features |= WHITTLE_CL_ORDER;

    if (is_listed("get_global_id get_local_id get_group_id get_global_linear_id "
                  "get_local_linear_id",
                  word)) {
        size_t asked = whittle_token_is(token + 2, "2") ? 3 : whittle_token_is(token + 2, "1") + 1;
        self->traits.dimensions = WHITTLE_MAX(self->traits.dimensions, asked);
    }
}

whittle_cl_traits whittle_cl_traits_of(whittle_arena *arena, const whittle_fileset *files,
                                       const char *kernel)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_fileset sources = whittle_fileset_without(scratch, files, WHITTLE_LAUNCH_NAME);

    /* Any file may be included, whatever its name. */
    WHITTLE_EACH (file, &sources)
        file->name = whittle_format(scratch, "%s.cl", file->name);
    const whittle_program *program = whittle_program_new(scratch, &sources, false);
    survey self = { .snapshot = whittle_snapshot_build(scratch, program),
                    .hidden = WHITTLE_ARRAY(scratch, bool, program->count + 1) };
    hide_unreached(&self, kernel);

    bool in_condition = false;
    for (uint32_t i = 1; i < program->count; i++) {
        const whittle_token *token = &program->tokens[i];
        whittle_text word = whittle_token_text(token);
        if (whittle_token_opens_directive(token - 1))
            in_condition = is_listed("if* elif*", word);
        if (token->kind != WHITTLE_TOKEN_NAME && token->kind != WHITTLE_TOKEN_KEYWORD)
            continue;
        const bool holds[] = {
            [ANYWHERE] = true,
            [IN_CONDITION] = in_condition && (token->flags & WHITTLE_IN_DIRECTIVE),
            [REACHED] = !self.hidden[i],
            [CALLED] =
                !self.hidden[i] && i + 2 < program->count && whittle_token_mark(token + 1) == '(',
        };
        for (const struct sign *sign = signs; sign < signs + WHITTLE_COUNT(signs); sign++)
            if (holds[sign->where] && is_listed(sign->words, word))
                self.traits.features |= sign->feature;
        if (holds[CALLED])
            note_call(&self, i);
    }
    whittle_arena_free(scratch);
    return self.traits;
}
