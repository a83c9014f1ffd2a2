/* The lexical builder's recursive descent. Private to this folder.
 *
 * A rule reads from `at`, never past `limit`, and returns NULL if the text does not fit. The
 * nearest item or argument then starts over as opaque text, so a failure costs little. */
#ifndef WHITTLE_SYNTAX_GRAMMAR_H
#define WHITTLE_SYNTAX_GRAMMAR_H

#include "syntax/snapshot.h"

/* Deeper nesting stays opaque, which bounds every recursion over the tree. */
enum {
    WHITTLE_DEEPEST = 240
};

typedef enum whittle_meaning {
    WHITTLE_MEANS_UNKNOWN,
    WHITTLE_MEANS_TYPE,
    WHITTLE_MEANS_VALUE
} whittle_meaning;

typedef struct whittle_shadow {
    uint32_t symbol;
    uint8_t meaning;
} whittle_shadow;

typedef struct whittle_grammar {
    whittle_snapshot *snapshot;
    uint32_t at, limit;
    uint32_t taken; /* one past the last token read */
    unsigned depth;
    bool in_record;
    size_t failures, failures_allowed; /* tokens read in vain; past that, all items are opaque */
    uint8_t *meanings;                 /* by symbol */
    uint32_t *defined;                 /* by symbol: the name in its first #define, or 0 */
    WHITTLE_LIST(whittle_shadow) shadows;
    whittle_node **blocks; /* by opening token, so that starting over stays linear */

    /* For C++. */
    bool *no_angles; /* by token: a `<` that is known to open nothing */
    uint32_t record; /* the `{` of the class whose members are being read, or 0 */
    bool in_block, in_lambda_head;
} whittle_grammar;

/* Skips comments and directives. Past the limit lies an empty token. */
uint32_t whittle_grammar_next(const whittle_grammar *g, uint32_t token);
const whittle_token *whittle_grammar_token(const whittle_grammar *g, uint32_t token);
uint32_t whittle_grammar_mark(const whittle_grammar *g, uint32_t token);
whittle_meaning whittle_grammar_meaning(const whittle_grammar *g, uint32_t token);

/* Reads a token, or a whole bracketed group, and returns where it began. */
uint32_t whittle_grammar_take(whittle_grammar *g);
uint32_t whittle_grammar_skip(whittle_grammar *g);
bool whittle_grammar_accept(whittle_grammar *g, uint32_t mark);
bool whittle_grammar_accept_word(whittle_grammar *g, const char *word);

/* Skips up to the first of `marks` outside brackets, or else to the limit. */
void whittle_grammar_skip_to(whittle_grammar *g, const char *marks);

/* Goes back to a token that has been read. */
void whittle_grammar_rewind(whittle_grammar *g, uint32_t token);

/* Narrows the limit to the inside of the brackets at `at`, and returns the old limit; or 0 if
 * there is no closed `opener`. Leaving moves past the closer, and says if all was read. */
uint32_t whittle_grammar_enter(whittle_grammar *g, uint32_t opener);
bool whittle_grammar_leave(whittle_grammar *g, uint32_t outer_limit);

/* A node under construction. */
typedef struct whittle_growth {
    whittle_node *node, **tail;
} whittle_growth;

whittle_growth whittle_grammar_open(whittle_grammar *g, whittle_node_kind kind, uint32_t first);

/* False if `child` is NULL. */
bool whittle_grammar_add(whittle_growth *growth, whittle_node *child);
whittle_node *whittle_grammar_close(const whittle_grammar *g, const whittle_growth *growth);

typedef whittle_node *whittle_rule(whittle_grammar *g);

/* Adds what lies between the commas up to the limit, each by `rule` or else as a PIECE. */
void whittle_grammar_commas(whittle_grammar *g, whittle_growth *list, whittle_rule *rule);

/* The same for the inside of the brackets at `at`. False if there is no closed `opener`. */
bool whittle_grammar_commas_in(whittle_grammar *g, whittle_growth *list, uint32_t opener,
                               whittle_rule *rule);

/* Gives names back the meanings that they had when there were this many shadows. */
void whittle_grammar_end_scope(whittle_grammar *g, size_t shadows);

/* Adds items up to the limit. */
void whittle_grammar_items(whittle_grammar *g, whittle_growth *list);

whittle_rule whittle_grammar_block, whittle_grammar_opaque_item, whittle_grammar_piece;
whittle_rule whittle_grammar_declaration, whittle_grammar_type_name, whittle_grammar_initializer;
whittle_rule whittle_grammar_expression, whittle_grammar_assignment, whittle_grammar_constant;
whittle_rule whittle_grammar_argument, whittle_grammar_operand;

/* The values between these brackets, as a LIST. */
whittle_node *whittle_grammar_list(whittle_grammar *g, uint32_t opener);

/* A statement of this kind, whose first word is at hand. */
whittle_node *whittle_grammar_statement(whittle_grammar *g, whittle_node_kind kind,
                                        whittle_node_kind container);

/* False if there are none. */
bool whittle_grammar_skip_attributes(whittle_grammar *g);

bool whittle_grammar_starts_declaration(const whittle_grammar *g, bool in_block);
bool whittle_grammar_starts_type(const whittle_grammar *g, uint32_t token);

/* Makes the entities and facts for the finished trees of the units. */
void whittle_bind(whittle_snapshot *snapshot);

/* Orders the uses of each entity, and counts those that hold it. */
void whittle_count_uses(whittle_snapshot *snapshot);

/* For the exact builders. By token: the outermost expression that starts there, or NULL. */
whittle_node **whittle_expressions_by_start(whittle_arena *arena, const whittle_snapshot *snapshot);

/* The outermost node with just these tokens, among `node` and its first descendants; or NULL. */
whittle_node *whittle_node_spanning(whittle_node *node, uint32_t first, uint32_t end);

#endif
