/* Questions that many passes ask about C, and rewrites that many of them make. */
#ifndef WHITTLE_PASSES_IDIOM_H
#define WHITTLE_PASSES_IDIOM_H

#include "passes/pass.h"

/* Declares `entity` as each entity of that kind that has a declaration. */
#define WHITTLE_EACH_ENTITY(entity, d, wanted)                                                     \
    for (const whittle_entity *(entity) = whittle_entity_after(d, NULL, wanted); (entity);         \
         (entity) = whittle_entity_after(d, entity, wanted))

/* Declares `node` as each expression that is worth an edit at the present grain. */
#define WHITTLE_EACH_EXPRESSION(node, d)                                                           \
    for (const whittle_node *(node) = whittle_expression_after(d, NULL); (node);                   \
         (node) = whittle_expression_after(d, node))

#define WHITTLE_KIND(kind) (1U << WHITTLE_ENTITY_##kind)

const whittle_entity *whittle_entity_after(const whittle_draft *d, const whittle_entity *entity,
                                           unsigned kinds);
const whittle_node *whittle_expression_after(const whittle_draft *d, const whittle_node *node);

/* Text. */

const char *whittle_spell(const whittle_draft *d, uint32_t first, uint32_t end);
const char *whittle_source(const whittle_draft *d, const whittle_node *node);
bool whittle_same_tokens(const whittle_draft *d, const whittle_node *a, const whittle_node *b);
whittle_language whittle_language_at(const whittle_draft *d, uint32_t token);
bool whittle_is_directive(const whittle_draft *d, const whittle_node *directive, const char *name);

/* Is the token one of these words, which have spaces between them? */
bool whittle_is_word(const whittle_draft *d, uint32_t token, const char *words);

/* Counts `*counter` up to a name that the program does not have. */
const char *whittle_fresh_name(const whittle_draft *d, unsigned *counter);

/* A fresh name for what stands in for the node. Where names are kept it is made from the node's
 * own, such as `gain_1` for `s->gain[i]`, so that the author can find the place. */
const char *whittle_name_for(const whittle_draft *d, const whittle_node *node, unsigned *counter);

/* Expressions. Those that look at a node's place see through the parentheses around it. */

const whittle_node *whittle_inner(const whittle_node *node); /* without its parentheses */
const whittle_node *whittle_outer(const whittle_node *node); /* with those around it */
bool whittle_is_operator(const whittle_draft *d, const whittle_node *node, whittle_node_kind kind,
                         const char *spelling);
bool whittle_has_effects(const whittle_draft *d, const whittle_node *node);
bool whittle_is_discarded(const whittle_draft *d, const whittle_node *node);
bool whittle_is_scalar(const whittle_type *type);
const char *whittle_without_const(const char *type);

/* Is the expression or list made of nothing but literals and enumerators? */
bool whittle_is_constant(const whittle_node *node);

/* Has it a spelling, and one with no parentheses that a name would have to go into? Accepts NULL.
 */
bool whittle_is_declarable(const whittle_type *type);

/* Assigned, stepped, or its address taken. */
bool whittle_is_written(const whittle_draft *d, const whittle_node *node);

/* Could a plain value stand in its place? Not so for a callee, or the left of `=` or `.`. */
bool whittle_is_read(const whittle_draft *d, const whittle_node *node);

/* The statement `node = value;`, or NULL. */
const whittle_node *whittle_store_at(const whittle_draft *d, const whittle_node *node);

/* The CALL whose callee this token names, or NULL. */
const whittle_node *whittle_call_at(const whittle_draft *d, uint32_t token);

/* How tightly the expression binds, and how tightly anything in its place has to. */
int whittle_binding(const whittle_draft *d, const whittle_node *node);
int whittle_binding_needed(const whittle_draft *d, const whittle_node *node);

/* The expression's text, in parentheses if it binds less tightly than `needed`. */
const char *whittle_operand(const whittle_draft *d, const whittle_node *node, int needed);

/* "0", or a compound literal for a record. `type` may be NULL. */
const char *whittle_zero(const whittle_draft *d, const whittle_type *type);

/* These keep or add just the parentheses that the place needs. */
void whittle_replace(whittle_draft *d, const whittle_node *node, const char *text, int binding);
void whittle_replace_by_value(whittle_draft *d, const whittle_node *node, const char *literal);
void whittle_keep_only(whittle_draft *d, const whittle_node *whole, const whittle_node *part);

/* The text that `value` gives the place of `use`, and the node that it replaces: with `&x` for p,
 * `*p` becomes `x` and `p->f` becomes `x.f`. */
whittle_edit whittle_substitution(const whittle_draft *d, const whittle_node *use,
                                  const whittle_node *value);
void whittle_substitute(whittle_draft *d, const whittle_node *use, const whittle_node *value);

/* Repairs a use of something that is going: `a[i].x = f()` becomes `f()`, and a read, zero. */
void whittle_erase(whittle_draft *d, const whittle_node *use);

/* Declarations and statements. */

const whittle_node *whittle_specifiers(const whittle_node *declarator);
const whittle_node *whittle_initial_value(const whittle_node *declarator); /* or NULL */

/* Where the declarator ends, its initialiser or width aside. */
uint32_t whittle_declarator_end(const whittle_node *declarator);

/* The specifiers without storage class, attributes and the bodies of tagged types. */
const char *whittle_type_text(const whittle_draft *d, const whittle_node *declarator);

/* The declarator without its initialiser, under another name unless `name` is NULL. */
const char *whittle_declarator_text(const whittle_draft *d, const whittle_node *declarator,
                                    const char *name);

/* Declares a global before `place`, as part of a declaration of that type if there is one. */
void whittle_add_global(whittle_draft *d, const whittle_node *place, const char *type,
                        const char *declarator);

/* Puts statements before this one, in braces with it unless it stands in a block. */
void whittle_put_before(whittle_draft *d, const whittle_node *statement, const char *text);

void whittle_drop_declarations(whittle_draft *d, const whittle_entity *entity);
void whittle_replace_uses(whittle_draft *d, const whittle_entity *entity, const char *text);

/* Moves up the globals that `node` names and that are declared after `place`, where it is copied.
 */
void whittle_declare_before(whittle_draft *d, const whittle_node *node, const whittle_node *place);

/* The name that a local can have as a global. If that is a new one, its uses get it too. */
const char *whittle_name_as_global(whittle_draft *d, const whittle_entity *local);

/* Puts the type of `model`, a typedef's or field's declarator, in the place of `use`, a child of
 * some SPECIFIERS, and wraps the declarators there to match. */
void whittle_retype(whittle_draft *d, const whittle_node *use, const whittle_node *model,
                    const char *type);

/* The FUNCTION that defines the entity, or NULL. */
const whittle_node *whittle_function_of(const whittle_entity *entity);
const whittle_node *whittle_parameters(const whittle_node *function_declarator);
bool whittle_returns_void(const whittle_draft *d, const whittle_node *function);
bool whittle_is_entry(const whittle_draft *d, const whittle_entity *entity); /* main, a kernel */
bool whittle_limits_linkage(const whittle_token *token); /* static, inline, extern */

/* The entity of parameter `index` in the function's definition, or NULL. */
const whittle_entity *whittle_parameter_entity(const whittle_node *function, size_t index);

/* Is it a call, with arguments, of that library function or its built-in? */
bool whittle_calls_library(const whittle_draft *d, const whittle_node *call, const char *name);

/* Is every use of the function a direct call? */
bool whittle_is_only_called(const whittle_draft *d, const whittle_entity *function);

/* Has a declaration of it parameters, or a call of it arguments? */
bool whittle_takes_arguments(const whittle_draft *d, const whittle_entity *function);
bool whittle_is_variadic(const whittle_draft *d, const whittle_node *parameters);

/* Adds a last parameter to the definition alone. */
void whittle_add_parameter(whittle_draft *d, const whittle_node *function, const char *type,
                           const char *declarator);

/* Drops parameter `index` from every declaration, and its argument from every call. */
void whittle_drop_parameter(whittle_draft *d, const whittle_entity *function, size_t index);

/* Replaces the body by `;`. */
void whittle_make_prototype(whittle_draft *d, const whittle_node *function);

/* Drops each break and continue in `part` that belongs to the loop or switch `owner`. */
void whittle_drop_jumps(whittle_draft *d, const whittle_node *owner, const whittle_node *part);

/* The RECORD with a body that these specifiers name, through typedefs; or NULL. Adds the
 * dimensions of array typedefs on the way to `*dimensions`. */
const whittle_node *whittle_record_of(const whittle_node *specifiers, size_t *dimensions);

/* The declarator of the next field with a name, the first after NULL; or NULL. */
const whittle_node *whittle_field_after(const whittle_node *record, const whittle_node *field);

/* The elements of initialiser lists that give the field its value. */
const whittle_nodes *whittle_values_of_field(whittle_draft *d, const whittle_entity *field);

#endif
