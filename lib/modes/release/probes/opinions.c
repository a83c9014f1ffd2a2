#include "modes/release/probes/opinions.h"

#include "modes/release/probes/probes.h"

static whittle_opinion_list *list_for(whittle_opinions *all, const whittle_opinion *opinion)
{
    whittle_comparison optimised = opinion->optimised->seen.comparison;
    whittle_comparison unoptimised =
        opinion->unoptimised ? opinion->unoptimised->seen.comparison : WHITTLE_INCONCLUSIVE;

    if (unoptimised & WHITTLE_ANY_RUN & ~WHITTLE_WORKS)
        return &all->differs;
    if (optimised == WHITTLE_WORKS)
        return &all->right;
    if (unoptimised != WHITTLE_WORKS || !(optimised & WHITTLE_ANY_RUN))
        return NULL;
    return optimised == WHITTLE_SAME_FAILURE ? &all->fails_alike : &all->other;
}

whittle_opinions whittle_opinions_of(whittle_arena *arena, const whittle_evidence *evidence)
{
    whittle_opinions all = { .failing_unoptimised = WHITTLE_WORKS };

    WHITTLE_EACH (each, &evidence->probes) {
        const whittle_probe *probe = *each;
        if (probe->topic == WHITTLE_TOPIC_FAILING_COMPILER)
            all.failing_unoptimised =
                probe->seen.comparison ? probe->seen.comparison : WHITTLE_INCONCLUSIVE;
        if (probe->topic != WHITTLE_TOPIC_REFERENCE || !probe->context)
            continue;
        whittle_opinion opinion = *(const whittle_opinion *)probe->context;
        opinion.optimised = probe;
        whittle_opinion_list *list = list_for(&all, &opinion);
        if (list)
            WHITTLE_PUSH(arena, list, opinion);
        all.fixed_later |= list == &all.right && opinion.newer;
    }
    return all;
}

const whittle_opinion *whittle_opinions_unrelated(const whittle_opinion_list *list)
{
    WHITTLE_EACH (opinion, list)
        if (!opinion->kin)
            return opinion;
    return NULL;
}

const char *whittle_opinions_names(whittle_arena *arena, const whittle_opinion_list *list)
{
    whittle_strings names = { 0 };

    WHITTLE_EACH (opinion, list)
        WHITTLE_PUSH(arena, &names, opinion->name);
    return whittle_strings_phrase(arena, &names, " and ");
}
