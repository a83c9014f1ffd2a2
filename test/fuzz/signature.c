/* Whatever a compiler prints, a signature is one line, and can be put into a script. */
#include "toolchain/signature/signature.h"
#include "fuzz.h"

#include <signal.h>
#include <string.h>

void whittle_fuzz(whittle_arena *arena, whittle_text input)
{
    static const whittle_signature_rules *rules;
    if (!rules)
        rules = whittle_signature_rules_new(whittle_fuzz_lasting());

    static const whittle_outcome endings[] = { { WHITTLE_EXITED, 1 },
                                               { WHITTLE_EXITED, 128 + SIGABRT },
                                               { WHITTLE_SIGNALLED, SIGSEGV } };
    whittle_outcome outcome = endings[whittle_fuzz_choose(&input, WHITTLE_COUNT(endings))];
    outcome.out = whittle_text_of("");
    outcome.err = input;
    whittle_signature signature;
    if (!whittle_signature_extract(arena, rules, &outcome, &signature))
        return;
    assert(!strchr(signature.text, '\n') && signature.unplaced <= strlen(signature.text));
    const char *condition = whittle_signature_condition(arena, &signature);
    assert(*condition);
}
