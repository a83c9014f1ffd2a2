/* The traits of functions: which built-in is called, and whether a function is called at all. */
#include "diagnose/conditions/census.h"

#include <string.h>

enum {
    MOST_SIBLINGS = 6
};

/* Functions that take the same arguments, the closest next to each other. */
static const char *const families[] = {
    "sin cos tan exp log sqrt fabs asin acos atan sinh cosh tanh exp2 log2 log10 cbrt erf rsqrt",
    "floor ceil trunc round rint nearbyint",
    "pow fmod atan2 hypot fmin fmax copysign remainder fdim",
    "fma mad mix clamp",
    "isnan isinf isfinite isnormal signbit",
    "abs popcount clz ctz ffs parity",
    "min max add_sat sub_sat hadd rhadd mul_hi rotate abs_diff mul24",
    "mad24 mad_hi mad_sat bitselect select",
    "add_overflow sub_overflow mul_overflow",
    "bswap16 bswap32 bswap64",
    "length normalize",
    "dot distance",
    "any all",
    "memcpy memmove",
    "strcpy strcat",
    "strchr strrchr",
    "atomic_add atomic_sub atomic_xchg atomic_min atomic_max atomic_and atomic_or atomic_xor",
    "atomic_inc atomic_dec",
    "atomic_fetch_add atomic_fetch_sub atomic_fetch_and atomic_fetch_or atomic_exchange",
    "work_group_reduce_add work_group_reduce_min work_group_scan_inclusive_add",
    "sub_group_reduce_add sub_group_reduce_min sub_group_scan_inclusive_add",
    "barrier mem_fence",
    "get_local_id get_global_id get_group_id",
    "get_local_size get_global_size get_num_groups",
};

/* What may surround a name in the table: __builtin_sinf, native_cos, __builtin_clzll. */
static const char *const prefixes[] = { "", "__builtin_", "native_", "half_", "fast_", "__" };
static const char *const suffixes[] = { "", "f", "l", "ll" };

static whittle_strings members_of(whittle_arena *arena, const char *family)
{
    whittle_strings names = { 0 };
    for (size_t size; (size = strcspn(family, " ")); family += size + (family[size] == ' '))
        WHITTLE_PUSH(arena, &names, whittle_format(arena, "%.*s", (int)size, family));
    return names;
}

/* The others of its family, from its own place on; none if it has no family. */
static whittle_strings siblings_of(whittle_arena *arena, const char *name, const char *prefix,
                                   const char *suffix)
{
    whittle_strings siblings = { 0 };
    size_t around = strlen(prefix) + strlen(suffix);
    if (strlen(name) <= around || !whittle_starts_with(name, prefix) ||
        !whittle_ends_with(name, suffix))
        return siblings;
    const char *stem =
        whittle_format(arena, "%.*s", (int)(strlen(name) - around), name + strlen(prefix));
    for (size_t f = 0; f < WHITTLE_COUNT(families); f++) {
        whittle_strings members =
            strstr(families[f], stem) ? members_of(arena, families[f]) : (whittle_strings){ 0 };
        if (!whittle_strings_contain(&members, stem))
            continue;
        WHITTLE_EACH (member, &members)
            if (strcmp(*member, stem) != 0 && siblings.count < MOST_SIBLINGS)
                WHITTLE_PUSH(arena, &siblings,
                             whittle_format(arena, "%s%s%s", prefix, *member, suffix));
    }
    return siblings;
}

/* Renames it everywhere, a prototype included. */
static void note_built_in(whittle_census *census, uint32_t token)
{
    const whittle_draft *d = census->d;
    const char *name = whittle_spell(d, token, token + 1);
    whittle_strings siblings = { 0 };
    for (size_t p = 0; p < WHITTLE_COUNT(prefixes); p++)
        for (size_t s = 0; s < WHITTLE_COUNT(suffixes) && !siblings.count; s++)
            siblings = siblings_of(d->arena, name, prefixes[p], suffixes[s]);

    whittle_census_open(census, "the built-in `%s`", name);
    WHITTLE_EACH (sibling, &siblings) {
        for (uint32_t i = 1; i < d->snapshot->program->count; i++)
            if (d->facts[i].symbol == d->facts[token].symbol)
                whittle_census_put(census, i, i + 1, *sibling);
        whittle_census_add(census, "`%s`", *sibling);
    }
}

void whittle_census_built_ins(whittle_census *census)
{
    const whittle_draft *d = census->d;
    bool *seen = WHITTLE_ARRAY(d->arena, bool, d->snapshot->symbol_count + 1);
    WHITTLE_EACH_NODE (call, d->snapshot, WHITTLE_NODE_CALL) {
        const whittle_node *callee = whittle_inner(call->child);
        const whittle_entity *entity = callee->entity;
        if (callee->kind != WHITTLE_NODE_NAME || seen[d->facts[callee->op].symbol] ||
            (entity && (entity->kind != WHITTLE_ENTITY_FUNCTION || whittle_function_of(entity))))
            continue;
        seen[d->facts[callee->op].symbol] = true;
        note_built_in(census, callee->op);
    }
}

static void note_called(whittle_census *census, const whittle_entity *entity, const char *name)
{
    const whittle_draft *d = census->d;
    if (!whittle_is_only_called(d, entity))
        return;
    whittle_census_open(census, "a call of `%s`", name);
    WHITTLE_EACH (use, &entity->uses) {
        const whittle_node *call = whittle_call_at(d, *use);
        whittle_census_put(census, call->first, call->end,
                           whittle_is_discarded(d, call) ? "(void)0" : whittle_zero(d, call->type));
    }
    whittle_census_add(census, "no call");
}

/* Adds a function with the same parameters that passes them on. */
static void note_uncalled(whittle_census *census, const whittle_node *function, const char *name)
{
    const whittle_draft *d = census->d;
    const whittle_node *parameters = whittle_parameters(function->child->next);
    if (!parameters)
        return;
    whittle_buffer arguments = { .arena = d->arena };
    for (size_t i = 0; i < whittle_node_count(parameters); i++) {
        const whittle_entity *parameter = whittle_parameter_entity(function, i);
        if (parameter)
            whittle_buffer_format(
                &arguments, "%s%s", arguments.size ? ", " : "",
                whittle_spell(d, parameter->definition->op, parameter->definition->op + 1));
    }
    unsigned counter = 0;
    bool opencl = whittle_language_at(d, function->first) == WHITTLE_LANGUAGE_OPENCL;
    whittle_census_open(census, "no call of `%s`", name);
    whittle_census_put(census, function->end - 1, function->end,
                       whittle_format(d->arena, "}\n%svoid %s%s { %s(%s); }",
                                      opencl ? "kernel " : "", whittle_fresh_name(d, &counter),
                                      whittle_source(d, parameters), name,
                                      whittle_buffer_view(&arguments).bytes));
    whittle_census_add(census, opencl ? "a call from a kernel" : "a call from another function");
}

void whittle_census_calls(whittle_census *census)
{
    const whittle_draft *d = census->d;
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION)) {
        const whittle_node *function = whittle_function_of(entity);
        if (!function || whittle_is_entry(d, entity))
            continue;
        const char *name = whittle_spell(d, entity->definition->op, entity->definition->op + 1);
        if (entity->outside_uses)
            note_called(census, entity, name);
        else if (!d->situation->runs)
            note_uncalled(census, function, name);
    }
}
