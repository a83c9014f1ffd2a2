/* Has main call one function directly, with numbers that it was really given and with zeroed
 * objects behind its pointers. If the fault lies in that function, all the set-up goes at once.
 *
 *     int main() { load(); parse(); report(); }
 *     ->   struct role a; int main() { printf("%d", count_rights(&a)); }
 */
#include "passes/idiom.h"
#include "passes/values/values.h"

#include <string.h>

/* As last seen where the function first uses it. */
static const char *value_of(const whittle_draft *d, const whittle_entity *parameter)
{
    const whittle_node *use =
        parameter->uses.count ? d->facts[parameter->uses.items[0]].node : NULL;
    const whittle_trace *trace = use ? whittle_trace_at(d, use) : NULL;
    const char *value = trace ? whittle_sample_text(d, use, trace, WHITTLE_SAMPLES - 1) : NULL;
    return value ? value : "0";
}

static bool add_argument(whittle_draft *d, const whittle_entity *parameter, unsigned *names,
                         whittle_buffer *globals, whittle_buffer *call)
{
    const whittle_type *type = parameter ? parameter->definition->type : NULL;
    if (!type || !type->spelling || strpbrk(type->spelling, "(["))
        return false;
    const char *name = whittle_name_for(d, parameter->definition, names);
    if (type->kind != WHITTLE_TYPE_POINTER) {
        whittle_buffer_format(globals, "%s %s = %s;\n", type->spelling, name,
                              whittle_is_number(type) ? value_of(d, parameter) : "{0}");
    } else {
        const char *target = whittle_without_const(type->spelling);
        int length = (int)strlen(target) - 1;
        bool record = !strncmp(target, "struct", 6) || !strncmp(target, "union", 5);
        if (whittle_starts_with(target, "void *") && length == 5)
            target = "long ";
        whittle_buffer_format(globals, "%.*s %s[%d];\n", length, target, name, record ? 1 : 64);
    }
    whittle_buffer_string(call, name);
    return true;
}

static void offer_call(whittle_draft *d, const whittle_node *entry, const whittle_node *function)
{
    const whittle_node *head = function->child->next;
    whittle_buffer globals = { .arena = d->arena }, call = globals, body = globals;
    unsigned names = 0;
    whittle_buffer_format(&call, "%s(", whittle_spell(d, head->op, head->op + 1));
    for (size_t i = 0; i < whittle_node_count(whittle_parameters(head)); i++) {
        whittle_buffer_string(&call, i ? ", " : "");
        if (!add_argument(d, whittle_parameter_entity(function, i), &names, &globals, &call))
            return;
    }
    if (whittle_is_number(head->type))
        whittle_buffer_format(&body, "__builtin_printf(\"%s\", %s));\n",
                              whittle_conversion_for(head->type), whittle_buffer_view(&call).bytes);
    else
        whittle_buffer_format(&body, "%s);\n__builtin_printf(\"a\");\n",
                              whittle_buffer_view(&call).bytes);

    /* Optimisers do the most to loops. Code with no loop and no call is left to extraction. */
    double chance = 0;
    WHITTLE_EACH_INSIDE (node, function) {
        if (node->kind >= WHITTLE_NODE_WHILE && node->kind <= WHITTLE_NODE_FOR)
            chance = 1;
        else if (node->kind == WHITTLE_NODE_CALL && whittle_function_of(node->child->entity))
            chance = WHITTLE_MAX(chance, 0.4);
    }
    const whittle_node *start = whittle_node_last(function)->child;
    while (whittle_node_is(start, WHITTLE_NODE_DECLARATION))
        start = start->next;
    const whittle_trace *trace = start ? whittle_trace_at(d, start) : NULL;
    if (chance == 0 || (trace && !trace->count))
        return;

    /* Zeroed objects are only a guess at what the function was given. */
    WHITTLE_EACH_CHILD (parameter, whittle_parameters(head))
        if (!whittle_is_number(whittle_node_last(parameter)->type))
            chance *= 0.25;
    whittle_replace_main(d, entry, &globals, &body);
    whittle_offer_leap(d, chance, d->tokens[head->op].id, d->snapshot->program->count / 8);
}

void whittle_pass_shortcut(whittle_draft *d)
{
    const whittle_node *entry = d->situation->runs ? whittle_find_main(d) : NULL;
    WHITTLE_EACH_NODE (function, d->snapshot, WHITTLE_NODE_FUNCTION)
        if (entry && function != entry && function->child->next->entity->outside_uses)
            offer_call(d, entry, function);
}
