/* The rules that C++ adds to the grammar. Private to lib/syntax. */
#ifndef WHITTLE_SYNTAX_CXX_GRAMMAR_H
#define WHITTLE_SYNTAX_CXX_GRAMMAR_H

#include "syntax/cxx.h"
#include "syntax/grammar.h"

/* names.c */

/* Marks the reserved words. */
void whittle_cxx_begin(whittle_grammar *g, whittle_arena *scratch);

/* The WHITTLE_WORD flags of the token. */
unsigned whittle_cxx_word(const whittle_grammar *g, uint32_t token);
bool whittle_cxx_is_name(const whittle_grammar *g, uint32_t token); /* and not reserved */

/* Is the token at hand one of these words, which have spaces between them? */
bool whittle_cxx_at(const whittle_grammar *g, const char *words);

/* If a list of template arguments opens here, gives its brackets their partners. */
bool whittle_cxx_match_angles(whittle_grammar *g, uint32_t open);

typedef struct whittle_cxx_name {
    uint32_t last, arguments; /* `last` is `operator` in an operator's name, and 0 after decltype */
    bool qualified, destructor;
} whittle_cxx_name;

/* Reads a name with its qualifiers and template arguments. */
bool whittle_cxx_read_name(whittle_grammar *g, whittle_cxx_name *out);

/* Reads a type that has no parentheses of its own. True if it cannot be an expression. */
bool whittle_cxx_skip_type(whittle_grammar *g);
void whittle_cxx_skip_constraint(whittle_grammar *g);

/* declarator.c */

/* A declaration under construction. Each declarator starts as a copy of `shared`. */
typedef struct whittle_cxx_reading {
    whittle_growth node;
    whittle_decl shared, *last;
    bool typed, is_typedef;
} whittle_cxx_reading;

whittle_cxx_reading whittle_cxx_open(whittle_grammar *g, whittle_node_kind kind);
whittle_decl *whittle_cxx_declare(whittle_grammar *g, whittle_cxx_reading *r,
                                  whittle_decl_kind kind);

/* Lets the grammar know the declaration's name from here on. */
void whittle_cxx_learn(whittle_grammar *g, const whittle_decl *decl);

/* Adds one declarator, with its initialiser or body. Only a parameter needs no name. */
whittle_decl *whittle_cxx_declarator(whittle_grammar *g, whittle_cxx_reading *r,
                                     whittle_decl_kind kind);

/* Each adds the list at hand to the declaration. */
bool whittle_cxx_parameters(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl);
bool whittle_cxx_template_parameters(whittle_grammar *g, whittle_cxx_reading *r,
                                     whittle_decl *decl);

/* From after a function's parameters up to its `;`, or through its body. */
bool whittle_cxx_function_tail(whittle_grammar *g, whittle_cxx_reading *r, whittle_decl *decl);

/* declaration.c */

bool whittle_cxx_specifiers(whittle_grammar *g, whittle_cxx_reading *r, bool of_parameter);
whittle_rule whittle_cxx_declaration;

/* statement.c */

/* False if the item is for C's rules to read. Else `*out` is the item, or NULL if none fits. */
bool whittle_cxx_item(whittle_grammar *g, whittle_node_kind container, whittle_node **out);

/* Adds the block of each `catch` at hand. */
bool whittle_cxx_handlers(whittle_grammar *g, whittle_growth *node);

/* The inside of the parentheses of `if`, `while`, `switch` or a range's `for`. */
whittle_rule whittle_cxx_condition;

/* expression.c */

/* False if the operand is for C's rules to read. Else as above. */
bool whittle_cxx_operand(whittle_grammar *g, whittle_node **out);
bool whittle_cxx_prefixed(whittle_grammar *g, whittle_node **out);

/* Is the token at hand a suffix that C lacks, or reads otherwise? */
bool whittle_cxx_at_suffix(const whittle_grammar *g, const whittle_node *operand);
bool whittle_cxx_suffix(whittle_grammar *g, whittle_growth *node);

/* bind.c */

void whittle_cxx_bind(whittle_snapshot *snapshot);

#endif
