/* What a snapshot knows of C++ and CUDA, beyond its tree.
 *
 * Statements and expressions have the nodes of C. A declaration is a CXX node with a description
 * of its parts, as tokens. Names are bound as far as scopes decide without types: a token means
 * a set of declarations, of which libclang may say which functions it calls. */
#ifndef WHITTLE_SYNTAX_CXX_H
#define WHITTLE_SYNTAX_CXX_H

#include "syntax/snapshot.h"

typedef enum whittle_decl_kind {
    WHITTLE_DECL_OTHER,     /* text that fits no rule, a using-directive or a lone attribute */
    WHITTLE_DECL_NAMESPACE, /* `extern "C" { }` too */
    WHITTLE_DECL_CLASS,
    WHITTLE_DECL_ENUM,
    WHITTLE_DECL_ENUMERATOR,
    WHITTLE_DECL_FUNCTION,
    WHITTLE_DECL_VARIABLE, /* a field too */
    WHITTLE_DECL_ALIAS,    /* a typedef too */
    WHITTLE_DECL_CONCEPT,
    WHITTLE_DECL_USING,
    WHITTLE_DECL_ASSERTION, /* or a lone `;` */
    WHITTLE_DECL_ACCESS,
    WHITTLE_DECL_PARAMETER,
    WHITTLE_DECL_TEMPLATE_PARAMETER
} whittle_decl_kind;

enum {
    WHITTLE_DECL_FRIEND = 1 << 0,
    WHITTLE_DECL_STATIC = 1 << 1,
    WHITTLE_DECL_INLINE = 1 << 2,
    WHITTLE_DECL_CONSTEXPR = 1 << 3,
    WHITTLE_DECL_EXTERN = 1 << 4,
    WHITTLE_DECL_VIRTUAL = 1 << 5,
    WHITTLE_DECL_CONST = 1 << 6,
    WHITTLE_DECL_NAMELESS = 1 << 7, /* a function that is called without being named */
    WHITTLE_DECL_CONSTRUCTOR = 1 << 8,
    WHITTLE_DECL_DESTRUCTOR = 1 << 9,
    WHITTLE_DECL_DEFAULTED = 1 << 10,     /* = default, = delete or = 0 */
    WHITTLE_DECL_DEDUCED = 1 << 11,       /* its type is `auto` */
    WHITTLE_DECL_INSTANTIATION = 1 << 12, /* explicit */
    WHITTLE_DECL_PACK = 1 << 13,
    WHITTLE_DECL_TAKES_TYPE = 1 << 14, /* a template parameter that stands for a type */
    WHITTLE_DECL_LAMBDA = 1 << 15,
    WHITTLE_DECL_TEMPLATED = 1 << 16, /* a template parameter is in scope */
    WHITTLE_DECL_LOCAL = 1 << 17,     /* a parameter, or declared in a block */
    WHITTLE_DECL_OUT_OF_LINE = 1 << 18
};

typedef WHITTLE_LIST(whittle_decl *) whittle_decls;

/* The declarations that a name can mean at some place. */
typedef struct whittle_lookup {
    uint32_t index;
    whittle_decls decls;
    whittle_indices uses;
} whittle_lookup;

/* One declared name. Tokens that it lacks are 0.
 *
 *     template <class T> static const T &  A<T>::  f   <int> (T x) const -> R   : m(x) { }
 *              header    start  type    |  |       name |    open        arrow  tail   brace
 *                              declarator  qualified    arguments
 */
struct whittle_decl {
    whittle_decl_kind kind;
    uint32_t flags, index;
    whittle_node *node;
    whittle_decl *first, *next; /* those that share the node, as in `struct s {} a, b;` */
    whittle_decl *scope;        /* the declaration around it, or NULL */

    uint32_t header, start, declarator, qualified, name, arguments, open, arrow, tail, brace, end;
    whittle_range type;        /* the specifiers that make the type, or what an alias stands for */
    whittle_range returns;     /* after the arrow */
    whittle_ranges parts;      /* bases, or a constructor's initialisers */
    const whittle_node *value; /* the INITIALIZER, a concept's expression, or a function's BLOCK */

    /* A template parameter's `header` says to which of several headers it belongs. */
    whittle_decls template_parameters, parameters, members;

    whittle_lookup *namesakes; /* in its scope, with itself; NULL if no name finds it */
    const whittle_decl *owner; /* the class of a member, also if that is defined out of line */
    whittle_decls twins;       /* its other declarations; of a namespace, its first opening */

    /* From libclang. */
    bool instantiated;       /* a class */
    whittle_indices callers; /* tokens; 0 stands for a header outside the program */
    const char *resolved;    /* its type, or a template parameter's argument, if always the same */
};

/* What is known of a name wherever it stands. */
enum {
    WHITTLE_WORD_RESERVED = 1 << 0,
    WHITTLE_WORD_SPECIFIER = 1 << 1, /* reserved, as `friend` */
    WHITTLE_WORD_BUILT_IN = 1 << 2,  /* reserved, as `bool` */
    WHITTLE_WORD_TEMPLATE = 1 << 3,
    WHITTLE_WORD_TYPE = 1 << 4,
    WHITTLE_WORD_VALUE = 1 << 5,
    WHITTLE_WORD_CONCEPT = 1 << 6,
    WHITTLE_WORD_DECLARED = 1 << 7
};

typedef struct whittle_cxx_facts {
    whittle_decl *within;        /* the innermost declaration that holds the token */
    const whittle_lookup *means; /* NULL unless the token uses a name of the program */
    bool calls;                  /* it is among some function's callers */
    bool unsure;                 /* libclang has not seen what it calls */
} whittle_cxx_facts;

struct whittle_cxx {
    whittle_decls decls;       /* in order, the outer first */
    whittle_cxx_facts *facts;  /* by token */
    uint8_t *words;            /* by symbol */
    whittle_lookup **anywhere; /* by symbol: all that is not local */
    uint32_t lookup_count;
    bool probed; /* `instantiated` and `callers` are known */
};

/* The lexical builder, with the grammar of C++ for every source file. Angle brackets have
 * partners too. */
whittle_snapshot *whittle_snapshot_build_cxx(whittle_arena *arena, const whittle_program *program);

/* The last name of the qualifier before this name, as `b` in `a::b<T>::c`; or 0. */
uint32_t whittle_qualifier_of(const whittle_snapshot *snapshot, uint32_t name);

#define WHITTLE_EACH_DECL(decl, snapshot)                                                          \
    for (const whittle_decl *(decl) = whittle_decl_at(snapshot, 0); (decl);                        \
         (decl) = whittle_decl_at(snapshot, (decl)->index + 1))

static inline const whittle_decl *whittle_decl_at(const whittle_snapshot *snapshot, size_t index)
{
    return index < snapshot->cxx->decls.count ? snapshot->cxx->decls.items[index] : NULL;
}

static inline bool whittle_decl_is(const whittle_decl *decl, whittle_decl_kind kind)
{
    return decl && decl->kind == kind;
}

/* Has it the node to itself? */
static inline bool whittle_decl_is_alone(const whittle_decl *decl)
{
    return decl->first == decl && !decl->next;
}

/* Does a list of template arguments or parameters open here? */
static inline bool whittle_opens_angles(const whittle_snapshot *snapshot, uint32_t token)
{
    return whittle_mark_at(snapshot, token) == '<' && snapshot->facts[token].partner;
}

#define WHITTLE_SCOPE WHITTLE_PAIR(':', ':')
#define WHITTLE_ARROW WHITTLE_PAIR('-', '>')
#define WHITTLE_AND WHITTLE_PAIR('&', '&')
#define WHITTLE_DOTS WHITTLE_PAIR('.', WHITTLE_PAIR('.', '.'))

#endif
