/* Writes a new main, for the passes that cut away the start of the computation. */
#include "passes/idiom.h"
#include "passes/values/values.h"

#include <string.h>

const whittle_node *whittle_find_main(const whittle_draft *d)
{
    WHITTLE_EACH_ENTITY (entity, d, WHITTLE_KIND(FUNCTION))
        if (whittle_is_entry(d, entity) &&
            whittle_language_at(d, entity->definition->op) == WHITTLE_LANGUAGE_C)
            return whittle_function_of(entity);
    return NULL;
}

const char *whittle_conversion_for(const whittle_type *type)
{
    return type->kind == WHITTLE_TYPE_FLOAT      ? "%a"
           : strstr(type->spelling, "long long") ? "%lld"
           : strstr(type->spelling, "long")      ? "%ld"
                                                 : "%d";
}

/* It goes last, where it sees every declaration of its file. */
void whittle_replace_main(whittle_draft *d, const whittle_node *entry, whittle_buffer *globals,
                          whittle_buffer *body)
{
    uint32_t end = entry->parent->end;
    whittle_cut(d, entry->first, entry->end);
    whittle_put(d, end, end, "\n%sint main() {\n%s}\n", whittle_buffer_view(globals).bytes,
                whittle_buffer_view(body).bytes);
    globals->size = body->size = 0;
}
