/* Deletes runs of comments and line markers. */
#include "passes/pass.h"

void whittle_pass_comments(whittle_draft *d)
{
    whittle_items comments = { 0 };
    for (uint32_t i = 1; i < d->snapshot->program->count; i++)
        if (d->tokens[i].kind == WHITTLE_TOKEN_COMMENT)
            whittle_add_range(d, &comments, i, i + 1);

    /* They weigh little in tokens, but stand in the way of other passes. */
    WHITTLE_EACH (comment, &comments)
        whittle_cut(d, (*comment)->first, (*comment)->end);
    whittle_offer_urgently(d);
    whittle_split(d, &comments, whittle_cut_chunk);
}
