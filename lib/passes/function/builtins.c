/* Calls a library function as the compiler's built-in, which needs no prototype. The check of
 * validity knows which names are built in.
 *
 *     int puts(const char *); ... puts(s)   ->   __builtin_puts(s)
 */
#include "passes/idiom.h"

void whittle_pass_builtins(whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION)) {
        uint32_t name = entity->definition->op;
        if (whittle_function_of(entity) || !entity->uses.count || d->tokens[name].size < 3 ||
            whittle_language_at(d, name) != WHITTLE_LANGUAGE_C)
            continue;
        whittle_replace_uses(
            d, entity, whittle_format(d->arena, "__builtin_%s", whittle_spell(d, name, name + 1)));
        whittle_offer(d, 1);
    }
}
