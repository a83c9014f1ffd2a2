/* What passes know about a program: a tree over its tokens, the thing that each name refers
 * to, and the types and values that libclang could supply.
 *
 * The lexical builder makes the tree from tokens alone. It follows C's grammar as far as the
 * text does, and keeps anything else as an opaque node whose names still count as uses. The
 * exact builder adds what libclang knows. Both have a twin for C++: see cxx.h. */
#ifndef WHITTLE_SYNTAX_SNAPSHOT_H
#define WHITTLE_SYNTAX_SNAPSHOT_H

#include "source/program.h"

/* After each kind: its children, and what `op` is. */
typedef enum whittle_node_kind {
    WHITTLE_NODE_UNIT,       /* a source file's items */
    WHITTLE_NODE_DIRECTIVE,  /* outside the tree; op: its name */
    WHITTLE_NODE_SPECIFIERS, /* any RECORD, ENUM, TYPEDEF_NAME, or operand of typeof */
    WHITTLE_NODE_TYPEDEF_NAME,
    WHITTLE_NODE_RECORD,      /* DECLARATIONs; op: the tag or 0 */
    WHITTLE_NODE_ENUM,        /* ENUMERATORs; op: the tag or 0 */
    WHITTLE_NODE_ENUMERATOR,  /* [INITIALIZER]; op: the name */
    WHITTLE_NODE_DECLARATOR,  /* PARAMETERS and BOUNDs, [WIDTH or INITIALIZER]; op: name or 0 */
    WHITTLE_NODE_PARAMETERS,  /* DECLARATIONs with one DECLARATOR, which may be empty */
    WHITTLE_NODE_BOUND,       /* [ [expression] ] */
    WHITTLE_NODE_WIDTH,       /* : expression */
    WHITTLE_NODE_INITIALIZER, /* = expression or LIST */
    WHITTLE_NODE_LIST,        /* { expressions, LISTs and DESIGNATIONs } */
    WHITTLE_NODE_DESIGNATION, /* the value; op: the `=` */
    WHITTLE_NODE_TYPE_NAME,   /* SPECIFIERS DECLARATOR */
    WHITTLE_NODE_GROUP,       /* brackets in opaque text: the PIECEs between its commas */
    WHITTLE_NODE_PIECE,       /* opaque text that is no item: GROUPs and BLOCKs */
    WHITTLE_NODE_ABSENT,      /* a clause that a `for` leaves out; has no tokens */

    /* Items of a unit, block or record. Each includes its closing `;`. */
    WHITTLE_NODE_FUNCTION,    /* SPECIFIERS DECLARATOR [old-style DECLARATIONs] BLOCK */
    WHITTLE_NODE_DECLARATION, /* SPECIFIERS DECLARATORs */
    WHITTLE_NODE_CXX,         /* a declaration of C++: its parameters, values and members */
    WHITTLE_NODE_OPAQUE,      /* GROUPs and BLOCKs */
    WHITTLE_NODE_BLOCK,
    WHITTLE_NODE_EVALUATE, /* expression ; */
    WHITTLE_NODE_EMPTY,
    WHITTLE_NODE_IF,     /* condition, then, [else] */
    WHITTLE_NODE_WHILE,  /* condition, body */
    WHITTLE_NODE_DO,     /* body, condition */
    WHITTLE_NODE_FOR,    /* first item, condition, step, body */
    WHITTLE_NODE_SWITCH, /* condition, body */
    WHITTLE_NODE_CASE,   /* [values], and its statement only if it is not directly in a block */
    WHITTLE_NODE_LABEL,  /* likewise; op: the name */
    WHITTLE_NODE_GOTO,   /* op: the label */
    WHITTLE_NODE_JUMP,   /* break or continue */
    WHITTLE_NODE_RETURN, /* [expression] */
    WHITTLE_NODE_ASM,    /* SECTIONs */

    /* Expressions; op: the operator. */
    WHITTLE_NODE_NAME,
    WHITTLE_NODE_LITERAL, /* adjacent strings are one */
    WHITTLE_NODE_PARENTHESES,
    WHITTLE_NODE_PREFIX,
    WHITTLE_NODE_POSTFIX,
    WHITTLE_NODE_BINARY, /* the comma too; a very long chain is grouped in halves */
    WHITTLE_NODE_ASSIGN,
    WHITTLE_NODE_CONDITIONAL,
    WHITTLE_NODE_CALL,            /* callee, arguments; op: the `(` */
    WHITTLE_NODE_INDEX,           /* op: the `[` */
    WHITTLE_NODE_MEMBER,          /* op: the name */
    WHITTLE_NODE_CAST,            /* TYPE_NAME, expression */
    WHITTLE_NODE_SIZEOF,          /* TYPE_NAME or expression */
    WHITTLE_NODE_COMPOUND,        /* TYPE_NAME LIST */
    WHITTLE_NODE_STATEMENT_VALUE, /* ( BLOCK ) */
    WHITTLE_NODE_EXPRESSION,      /* any other */

    WHITTLE_NODE_SECTION, /* of an asm, from its `:` on: OPERANDs */
    WHITTLE_NODE_OPERAND, /* [expression] */
    WHITTLE_NODE_KINDS
} whittle_node_kind;

typedef enum whittle_type_kind {
    WHITTLE_TYPE_OTHER,
    WHITTLE_TYPE_VOID,
    WHITTLE_TYPE_INTEGER,
    WHITTLE_TYPE_FLOAT,
    WHITTLE_TYPE_POINTER,
    WHITTLE_TYPE_ARRAY,
    WHITTLE_TYPE_RECORD,
    WHITTLE_TYPE_VECTOR,
    WHITTLE_TYPE_FUNCTION
} whittle_type_kind;

/* Canonical. Two types are the same, outer qualifiers aside, if their spellings are. */
typedef struct whittle_type {
    whittle_type_kind kind;
    const char *spelling; /* NULL if the type has no name to write */
    uint32_t size;        /* in bytes; 0 if not known */
    bool is_unsigned;
} whittle_type;

typedef struct whittle_entity whittle_entity;
typedef struct whittle_node whittle_node;
typedef struct whittle_decl whittle_decl;
typedef struct whittle_cxx whittle_cxx;

struct whittle_node {
    uint8_t kind;
    char derived;   /* DECLARATOR: whether the name is a '(' function, '[' array, '*' or 0 */
    bool has_body;  /* RECORD and ENUM */
    uint8_t height; /* of the tree below, up to 255; set by the lexical builder */
    uint32_t first, end, op;
    whittle_node *parent, *child, *next, *next_of_kind;
    whittle_entity *entity; /* declared or referred to; may be NULL */
    whittle_decl *decl;     /* in C++, the first that it declares; may be NULL */

    /* From libclang; each may be NULL. The declarator of a function has the type it returns. */
    const whittle_type *type;
    const char *value; /* of a constant expression or enumerator, as a literal */
};

typedef enum whittle_entity_kind {
    WHITTLE_ENTITY_VARIABLE,
    WHITTLE_ENTITY_PARAMETER,
    WHITTLE_ENTITY_FUNCTION,
    WHITTLE_ENTITY_TYPEDEF,
    WHITTLE_ENTITY_ENUMERATOR,
    WHITTLE_ENTITY_TAG,
    WHITTLE_ENTITY_FIELD,
    WHITTLE_ENTITY_LABEL,
    WHITTLE_ENTITY_MACRO
} whittle_entity_kind;

typedef WHITTLE_LIST(whittle_node *) whittle_nodes;
typedef WHITTLE_LIST(uint32_t) whittle_indices;

/* Something with a name. At file scope, one name is one entity in all files. */
struct whittle_entity {
    whittle_entity_kind kind;
    uint32_t index, symbol;

    /* The nodes whose `op` declares it. The definition is the one with the body or value, or
     * else the first. A tag that is only ever used has neither. */
    whittle_nodes declarations;
    whittle_node *definition;
    whittle_node *function; /* the FUNCTION that it is local to, or NULL */

    whittle_indices uses;  /* tokens, in order */
    uint32_t outside_uses; /* those not within its own definition */
    bool ambiguous;        /* a field that shares its name with others, told apart by guess */
};

typedef struct whittle_range {
    uint32_t first, end;
} whittle_range;

typedef WHITTLE_LIST(whittle_range) whittle_ranges;

/* What is known of one token. */
typedef struct whittle_token_facts {
    whittle_entity *entity; /* that it declares or uses */
    whittle_node *node;     /* whose name it is; NULL in opaque text */
    uint32_t symbol;        /* equal for equal names; 0 for other tokens */
    uint32_t partner;       /* the matching bracket, or 0 */
    bool holds;             /* a use from outside the entity's own definition */
} whittle_token_facts;

typedef struct whittle_snapshot {
    whittle_arena *arena;
    const whittle_program *program;
    const whittle_token *tokens;
    whittle_token_facts *facts; /* one for each token */
    whittle_node *first_of_kind[WHITTLE_NODE_KINDS];
    WHITTLE_LIST(whittle_entity *) entities;
    whittle_cxx *cxx; /* NULL if the grammar was C's; else only macros are entities */

    /* Symbols by their names' hashes: each slot is a token, or 0. */
    uint32_t *symbol_table, symbol_slots, symbol_count;

    /* From libclang. */
    bool exact;
    whittle_ranges skipped; /* from a directive to the one that ends its inactive branch */
    const char **borrowed;  /* for each file, what it uses of system headers; or NULL */
} whittle_snapshot;

/* The lexical builder. It accepts any program, which must outlive the snapshot. */
whittle_snapshot *whittle_snapshot_build(whittle_arena *arena, const whittle_program *program);

/* The symbol of a NAME token from any text, or 0 if the program has no such name. */
uint32_t whittle_snapshot_symbol(const whittle_snapshot *snapshot, const whittle_token *name);
uint32_t whittle_symbol_named(whittle_arena *arena, const whittle_snapshot *snapshot,
                              const char *name);

/* Whether both are spelt alike, token by token. */
bool whittle_ranges_equal(const whittle_snapshot *snapshot, whittle_range a, whittle_range b);

#define WHITTLE_EACH_NODE(node, snapshot, kind)                                                    \
    for (const whittle_node *(node) = (snapshot)->first_of_kind[kind]; (node);                     \
         (node) = (node)->next_of_kind)

#define WHITTLE_EACH_CHILD(node, parent)                                                           \
    for (const whittle_node *(node) = (parent)->child; (node); (node) = (node)->next)

/* `root` and all below it, parents first. */
#define WHITTLE_EACH_INSIDE(node, root)                                                            \
    for (const whittle_node *(node) = (root); (node); (node) = whittle_node_after(node, root))

whittle_node *whittle_node_after(const whittle_node *node, const whittle_node *root);

/* What holds `node` at file scope. */
const whittle_node *whittle_top_item(const whittle_node *node);

/* Each returns NULL if there is none, and accepts NULL. */
whittle_node *whittle_node_child(const whittle_node *node, size_t index);
whittle_node *whittle_node_last(const whittle_node *node);
whittle_node *whittle_node_find(const whittle_node *node, whittle_node_kind child_kind);
whittle_node *whittle_node_above(const whittle_node *node, whittle_node_kind kind);

size_t whittle_node_count(const whittle_node *node);
size_t whittle_node_position(const whittle_node *node);

/* Where the word stands in the node, outside any brackets; or 0. */
uint32_t whittle_node_word(const whittle_snapshot *snapshot, const whittle_node *node,
                           const char *word);

static inline uint32_t whittle_mark_at(const whittle_snapshot *snapshot, uint32_t token)
{
    return whittle_token_mark(&snapshot->tokens[token]);
}

/* The token after this one, or after its group if it opens one. */
static inline uint32_t whittle_skip(const whittle_snapshot *snapshot, uint32_t token)
{
    return WHITTLE_MAX(token, snapshot->facts[token].partner) + 1;
}

/* What lies between the commas in the brackets that open here. */
whittle_ranges whittle_list_pieces(whittle_arena *arena, const whittle_snapshot *snapshot,
                                   uint32_t open);

/* What a name's declaration spans: a function with its body, a record with its fields. */
const whittle_node *whittle_node_extent(const whittle_node *declaration);

static inline bool whittle_node_is(const whittle_node *node, whittle_node_kind kind)
{
    return node && node->kind == kind;
}

static inline bool whittle_node_is_item(const whittle_node *node)
{
    return node->kind >= WHITTLE_NODE_FUNCTION && node->kind <= WHITTLE_NODE_ASM;
}

static inline bool whittle_node_is_expression(const whittle_node *node)
{
    return node->kind >= WHITTLE_NODE_NAME && node->kind <= WHITTLE_NODE_EXPRESSION;
}

static inline bool whittle_node_holds(const whittle_node *node, uint32_t token)
{
    return node->first <= token && token < node->end;
}

/* How tightly a binary operator binds, from 1 for the comma; 0 for any other token. */
enum {
    WHITTLE_BINDS_COMMA = 1,
    WHITTLE_BINDS_ASSIGN,
    WHITTLE_BINDS_CONDITIONAL,
    WHITTLE_BINDS_PREFIX = 14,
    WHITTLE_BINDS_POSTFIX
};
int whittle_operator_binding(const whittle_token *token);

#endif
