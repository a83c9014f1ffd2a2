/* Drops the operands of an asm statement, and empty sections at its end.
 *
 *     asm("" : "=r"(x) : "r"(y));   ->   asm("" : : "r"(y));   or   asm("" : "=r"(x));
 */
#include "passes/pass.h"

void whittle_pass_assembly(whittle_draft *d)
{
    WHITTLE_EACH_NODE (section, d->snapshot, WHITTLE_NODE_SECTION) {
        if (section == section->parent->child)
            continue;
        if (!section->next) {
            whittle_cut(d, section->first, section->end);
            whittle_offer(d, 1);
        }
        WHITTLE_EACH_CHILD (operand, section) {
            whittle_drop(d, operand);
            whittle_offer(d, 1);
        }
    }
}
