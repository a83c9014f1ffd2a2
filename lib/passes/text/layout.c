/* Offers our layout. Once the test has accepted it, every candidate has it, so the best so far
 * is always readable, and candidates that differ only in white space become the same. */
#include "passes/pass.h"

void whittle_pass_layout(whittle_draft *d)
{
    if (!d->snapshot->program->laid_out && d->snapshot->first_of_kind[WHITTLE_NODE_UNIT])
        whittle_offer_layout(d);
}
