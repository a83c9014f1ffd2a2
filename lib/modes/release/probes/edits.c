/* Edits of the source that lead to the place of a fault. See diagnose/sites.h. */
#include "modes/release/probes/probes.h"

#include "diagnose/sites.h"

#include <string.h>

static whittle_sites *new_sites(const whittle_plan *plan)
{
    whittle_sites *sites = WHITTLE_NEW(plan->arena, whittle_sites);
    sites->program = whittle_facts_of(plan)->snapshot->program;
    return sites;
}

/* The edit should cure the failing side, or make the working side fail. */
static whittle_probe *add_search(whittle_plan *plan, const char *name, int topic, whittle_side side,
                                 const whittle_sites *sites)
{
    return whittle_plan_add(
        plan, &(whittle_probe){ .name = name,
                                .topic = topic,
                                .question = side == WHITTLE_FAILING ? WHITTLE_ASK_CURE
                                                                    : WHITTLE_ASK_TRIGGER,
                                .setup = whittle_setup_of(plan->arena, side, "-w"),
                                .search = whittle_sites_search,
                                .context = sites });
}

/* assert(f())  ->  sizeof(f()) */
void whittle_plan_assert_site(whittle_plan *plan)
{
    const whittle_probe *setting =
        whittle_probe_with(plan->evidence, WHITTLE_TOPIC_SETTING, WHITTLE_PROBE_FOUND);

    if (!setting || !whittle_strings_contain(&setting->setup.override.add, "-DNDEBUG"))
        return;
    whittle_sites *sites = new_sites(plan);
    const whittle_token *tokens = sites->program->tokens;
    for (uint32_t at = 1; at < sites->program->count; at++)
        if (whittle_token_is(&tokens[at], "assert") && whittle_token_mark(&tokens[at + 1]) == '(' &&
            !whittle_token_is(&tokens[at - 1], "define"))
            whittle_sites_add(plan->arena, sites, at, at + 1, "sizeof");
    add_search(plan, "leaving out the assert", WHITTLE_TOPIC_ASSERT_SITE, WHITTLE_WORKING, sites);
}

/* A word of a type that the aliasing rules apply to. */
static bool is_type_word(const whittle_snapshot *snapshot, uint32_t at)
{
    const whittle_token *token = &snapshot->tokens[at];
    const whittle_token_facts *facts = &snapshot->facts[at];

    if (token->keyword == WHITTLE_KEYWORD_TYPE)
        return !whittle_token_is(token, "void") && !whittle_token_is(token, "char");
    return whittle_node_is(facts->node, WHITTLE_NODE_TYPEDEF_NAME) ||
           (facts->entity && facts->entity->kind == WHITTLE_ENTITY_TYPEDEF);
}

/* float *p  ->  __typeof__(float __attribute__((may_alias))) *p */
void whittle_plan_pointer_site(whittle_plan *plan)
{
    const whittle_snapshot *snapshot = whittle_facts_of(plan)->snapshot;
    const whittle_probe *basis = plan->verdict ? plan->verdict->basis : NULL;

    if (!basis || strcmp(basis->name, "-fno-strict-aliasing") != 0)
        return;
    whittle_sites *sites = new_sites(plan);
    for (uint32_t first = 1, end; first < sites->program->count; first = end + 1) {
        for (end = first; is_type_word(snapshot, end);)
            end++;
        uint32_t star = end + whittle_token_is(&snapshot->tokens[end], "const");
        if (end > first && whittle_token_mark(&snapshot->tokens[star]) == '*' &&
            !whittle_token_is(&snapshot->tokens[first - 1], "::"))
            whittle_sites_add(
                plan->arena, sites, first, end,
                whittle_format(plan->arena, "__typeof__(%.*s __attribute__((may_alias)))",
                               WHITTLE_SHOW(whittle_program_text(sites->program, first, end))));
    }
    add_search(plan, "may_alias", WHITTLE_TOPIC_POINTER_SITE, WHITTLE_FAILING, sites);
}

/* Whether a statement names the function beside one of the ways to install a signal handler. */
static bool is_handler(const whittle_snapshot *snapshot, const whittle_entity *function)
{
    WHITTLE_EACH (use, &function->uses) {
        const whittle_token *token = &snapshot->tokens[*use];
        if (whittle_token_mark(token + 1) == '(')
            continue;
        for (; token->kind != WHITTLE_TOKEN_BORDER && whittle_token_mark(token) != ';'; token--)
            if (whittle_token_is(token, "signal") || whittle_token_is(token, "sa_handler") ||
                whittle_token_is(token, "sa_sigaction"))
                return true;
    }
    return false;
}

static bool is_written(const whittle_snapshot *snapshot, const whittle_node *node)
{
    while (node->parent->child == node &&
           (node->parent->kind == WHITTLE_NODE_MEMBER || node->parent->kind == WHITTLE_NODE_INDEX))
        node = node->parent;

    const whittle_token *operator= & snapshot->tokens[node->parent->op];
    return (node->parent->kind == WHITTLE_NODE_ASSIGN && node->parent->child == node) ||
           whittle_token_is(operator, "++") || whittle_token_is(operator, "--");
}

static bool is_written_by_handler(const whittle_snapshot *snapshot, const whittle_entity *variable)
{
    WHITTLE_EACH (use, &variable->uses) {
        const whittle_node *name = snapshot->facts[*use].node;
        const whittle_node *declarator = whittle_node_find(
            whittle_node_above(name, WHITTLE_NODE_FUNCTION), WHITTLE_NODE_DECLARATOR);
        if (declarator && declarator->entity && is_written(snapshot, name) &&
            is_handler(snapshot, declarator->entity))
            return true;
    }
    return false;
}

static bool is_raced_for(const whittle_snapshot *snapshot, const whittle_entity *variable,
                         const whittle_probe *races)
{
    WHITTLE_EACH (defect, &races->seen.defects)
        if (defect->variable &&
            whittle_token_is(&snapshot->tokens[variable->definition->op], defect->variable))
            return true;
    return false;
}

/* int flag;  ->  volatile int flag;   for those that handlers write, or else that `races` names. */
static whittle_sites *volatile_sites(const whittle_plan *plan, const whittle_probe *races)
{
    const whittle_snapshot *snapshot = whittle_facts_of(plan)->snapshot;
    whittle_sites *sites = new_sites(plan);

    WHITTLE_EACH (each, &snapshot->entities) {
        const whittle_entity *variable = *each;
        if (variable->kind != WHITTLE_ENTITY_VARIABLE || variable->function ||
            !variable->definition ||
            !(races ? is_raced_for(snapshot, variable, races)
                    : is_written_by_handler(snapshot, variable)))
            continue;
        whittle_site site = { .token = variable->definition->op };
        WHITTLE_EACH (declarator, &variable->declarations) {
            uint32_t at =
                (*declarator)->derived == '*' ? (*declarator)->op : (*declarator)->parent->first;
            WHITTLE_PUSH(
                plan->arena, &site.edits,
                (whittle_edit){ .first = at, .end = at, .text = whittle_text_of("volatile ") });
        }
        WHITTLE_PUSH(plan->arena, &sites->list, site);
    }
    return sites;
}

void whittle_plan_volatile_site(whittle_plan *plan)
{
    const whittle_probe *races =
        whittle_probe_with(plan->evidence, WHITTLE_TOPIC_OPENMP_RACES, WHITTLE_PROBE_FOUND);

    if (plan->verdict || !whittle_plan_runs(plan))
        return;
    if (races)
        add_search(plan, "volatile", WHITTLE_TOPIC_VOLATILE_SITE, WHITTLE_FAILING,
                   volatile_sites(plan, races))
            ->meaning = "TSan reports a data race on it between OpenMP threads. Access it with "
                        "`#pragma omp atomic`, or make it _Atomic.";
    if (plan->evidence->features & WHITTLE_HAS_HIDDEN_FLOW)
        add_search(plan, "volatile", WHITTLE_TOPIC_VOLATILE_SITE, WHITTLE_FAILING,
                   volatile_sites(plan, NULL))
            ->meaning = "A signal handler writes it. Declare it volatile sig_atomic_t.";
}
